/* The rules of `constraints` as JSON: the argument, and the same form in a fitted model. */
#include "pg/model/json_form.h"

#include "pg/keys.h"

/* A single name stands for a list of one, since that is what a row of a table of rules holds. */
static IrtKeyList
read_names(IrtHost *host, PgJson names, bool are_codes)
{
	if (!pg_json_present(names))
		return (IrtKeyList){0};

	const int n = names.value.type == jbvBinary ? pg_json_length(names) : 1;
	IrtKey *keys = IRT_NEW(host, IrtKey, n);

	if (n == 0)
		pg_json_reject(names, "is empty; leave it out to mean all");
	for (int i = 0; i < n; i++)
		keys[i] = (are_codes ? pg_json_code : pg_json_key)(
			names.value.type == jbvBinary ? pg_json_element(names, i) : names);
	if (are_codes)
		pg_keys_to_codes(keys, n);
	return (IrtKeyList){irt_keys_sort_unique(keys, n), keys};
}

static IrtRule
read_rule(IrtHost *host, PgJson object)
{
	static const char *const fields[] = {"rule",    "parameter",  "value", "items", "groups",
										 "factors", "categories", "terms", NULL};

	pg_json_allow_fields(object, fields);

	const PgJson parameter = pg_json_field(object, "parameter");
	const PgJson value = pg_json_field(object, "value");
	IrtRule rule = {(IrtRuleKind) pg_json_choice(pg_json_field(object, "rule"), irt_rule_names),
					pg_json_present(parameter) ? pg_json_string(parameter) : NULL};

	if (rule.kind == IRT_RULE_FIX)
		rule.value = pg_json_double(value);
	else if (pg_json_present(value))
		pg_json_reject(value, "is only for the rule \"fix\"");
	for (int list = 0; list < IRT_N_RULE_LISTS; list++)
		rule.lists[list] = read_names(host, pg_json_field(object, irt_rule_list_names[list]),
									  list == IRT_RULE_CATEGORIES);
	return rule;
}

IrtRules
pg_rules_from_json(IrtHost *host, PgJson array)
{
	const int n = pg_json_present(array) ? pg_json_length(array) : 0;

	if (n > IRT_MAX_RULES)
		pg_json_reject(array, "has more than a million rules");

	IrtRule *rules = IRT_NEW(host, IrtRule, n);

	for (int r = 0; r < n; r++)
	{
		host->poll(host);
		rules[r] = read_rule(host, pg_json_element(array, r));
	}
	return (IrtRules){n, rules};
}

void
pg_json_put_rules(StringInfo out, const char *name, const IrtRules *rules)
{
	if (rules->n == 0)
		return;
	pg_json_open(out, name, '[');
	for (const IrtRule *rule = rules->rules; rule < rules->rules + rules->n; rule++)
	{
		pg_json_open(out, NULL, '{');
		pg_json_put_string(out, "rule", irt_rule_names[rule->kind]);
		if (rule->parameter)
			pg_json_put_string(out, "parameter", rule->parameter);
		if (rule->kind == IRT_RULE_FIX)
			pg_json_put_double(out, "value", rule->value);
		for (int list = 0; list < IRT_N_RULE_LISTS; list++)
			pg_json_put_keys(out, irt_rule_list_names[list], rule->lists[list].keys,
							 rule->lists[list].n);
		pg_json_close(out, '}');
	}
	pg_json_close(out, ']');
}
