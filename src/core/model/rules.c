#include "core/model/rules.h"

#include <math.h>

#define NAMES_SHOWN 3
#define SMALLEST_STORED_RULE (2 + IRT_N_RULE_LISTS)

const char *const irt_rule_names[] = {"fix", "equal", "free", NULL};
const char *const irt_rule_list_names[] = {"items",      "groups", "factors",
										   "categories", "terms",  NULL};

static const char *const subject_names[IRT_ON_NOTHING] = {
	[IRT_ON_DIFFICULTY] = "difficulty",   [IRT_ON_LOCATION] = "location",
	[IRT_ON_THRESHOLD] = "threshold",     [IRT_ON_MEAN] = "mean",
	[IRT_ON_VARIANCE] = "variance",       [IRT_ON_COVARIANCE] = "covariance",
	[IRT_ON_CORRELATION] = "correlation", [IRT_ON_WEIGHT] = "weight"};

/* Scoring coefficients are reported as slopes, so they have no name here. */
static IrtRole
role_named(const char *name)
{
	for (int role = 0; role < IRT_N_ROLES; role++)
		if (role != IRT_SCORING && strcmp(name, irt_role_name((IrtRole) role)) == 0)
			return (IrtRole) role;
	return strcmp(name, "discrimination") == 0 ? IRT_SLOPE : IRT_N_ROLES;
}

IrtSubject
irt_rule_subject(const IrtRule *rule)
{
	if (!rule->parameter)
		return IRT_ON_ITEM;
	for (int subject = IRT_ON_DIFFICULTY; subject < IRT_ON_NOTHING; subject++)
		if (strcmp(rule->parameter, subject_names[subject]) == 0)
			return (IrtSubject) subject;
	return role_named(rule->parameter) < IRT_N_ROLES ? IRT_ON_ROLE : IRT_ON_NOTHING;
}

IrtRole
irt_rule_role(const IrtRule *rule)
{
	const IrtSubject subject = irt_rule_subject(rule);

	if (subject == IRT_ON_ROLE)
		return role_named(rule->parameter);
	return subject == IRT_ON_ITEM || subject >= IRT_ON_MEAN ? IRT_N_ROLES : IRT_INTERCEPT;
}

const char *
irt_rule_text(IrtHost *host, const IrtRules *rules, int index)
{
	static const char *const links[] = {" of ", " in ", " on ", " for category ", " for term "};
	const IrtRule *rule = &rules->rules[index];
	const char *text =
		irt_format(host, "%s%s%.40s", irt_rule_names[rule->kind], rule->parameter ? " " : "",
				   rule->parameter ? rule->parameter : "");

	for (int list = 0; list < IRT_N_RULE_LISTS; list++)
		for (int i = 0; i < rule->lists[list].n && i <= NAMES_SHOWN; i++)
			text =
				irt_format(host, "%s%s%s", text,
						   i > 0                                        ? ", "
						   : list == IRT_RULE_ITEMS && !rule->parameter ? " "
																		: links[list],
						   i < NAMES_SHOWN ? irt_key_text(host, rule->lists[list].keys[i]) : "...");
	if (rule->kind == IRT_RULE_FIX)
		text = irt_format(host, "%s at %g", text, rule->value);
	return irt_format(host, "rule %d (%s)", index + 1, text);
}

static bool
takes_list(const IrtRule *rule, IrtRuleList list)
{
	const IrtSubject subject = irt_rule_subject(rule);

	if (list == IRT_RULE_ITEMS)
		return subject < IRT_ON_MEAN;
	if (list == IRT_RULE_CATEGORIES)
		return subject < IRT_ON_MEAN && subject != IRT_ON_ITEM && subject != IRT_ON_LOCATION;
	if (list == IRT_RULE_GROUPS)
		return subject != IRT_ON_WEIGHT;
	return list == IRT_RULE_FACTORS || subject == IRT_ON_WEIGHT;
}

static bool
is_in_range(const IrtRule *rule)
{
	const IrtSubject subject = irt_rule_subject(rule);
	const IrtRole role = irt_rule_role(rule);
	const double value = rule->value;

	if (role == IRT_GUESSING)
		return value >= 0 && value < 1;
	if (role == IRT_UPPER)
		return value > 0 && value <= 1;
	if (subject == IRT_ON_CORRELATION)
		return fabs(value) < 1;
	return fabs(value) <= IRT_MAX_PARAMETER && (subject != IRT_ON_VARIANCE || value > 0);
}

/* What is wrong with a rule, or NULL. */
static const char *
find_fault(IrtHost *host, const IrtRule *rule, const char **hint)
{
	*hint = "Name one as irt_parameters or irt_latent do, such as slope, intercept, difficulty, "
			"guessing, mean, variance, correlation or weight.";
	if (irt_rule_subject(rule) == IRT_ON_NOTHING)
		return "names an unknown parameter";
	if (rule->kind == IRT_RULE_FIX && !rule->parameter)
		return "names no parameter";
	*hint = "Free the intercept, which frees an item's thresholds with its location.";
	if (rule->kind == IRT_RULE_FREE && irt_rule_subject(rule) == IRT_ON_THRESHOLD)
		return "cannot free thresholds alone";
	*hint = NULL;
	if (rule->kind == IRT_RULE_FIX && !is_in_range(rule))
		return "has a value that the parameter cannot take";
	for (int list = 0; list < IRT_N_RULE_LISTS; list++)
	{
		const IrtKeyList *names = &rule->lists[list];

		if (names->n > 0 && !takes_list(rule, (IrtRuleList) list))
			return irt_format(host, "cannot have \"%s\" with %s parameter",
							  irt_rule_list_names[list], rule->parameter ? "that" : "no");
		for (int i = 1; i < names->n; i++)
			if (irt_key_compare(names->keys[i - 1], names->keys[i]) >= 0)
				return "has its names out of order";
	}
	return NULL;
}

bool
irt_rules_validate(IrtHost *host, const IrtRules *rules, IrtStatus status)
{
	for (int r = 0; r < rules->n; r++)
	{
		const char *hint, *fault = find_fault(host, &rules->rules[r], &hint);

		if (fault)
			return IRT_FAIL(host, status, hint, "%s %s", irt_rule_text(host, rules, r), fault);
	}
	return true;
}

void
irt_rules_write(IrtWriter *writer, const IrtRules *rules)
{
	if (rules->n > 0)
		irt_write_varint(writer, rules->n);
	for (int r = 0; r < rules->n; r++)
	{
		const IrtRule *rule = &rules->rules[r];

		irt_write_varint(writer, rule->kind);
		irt_write_varint(writer, rule->parameter != NULL);
		if (rule->parameter)
			irt_write_string(writer, rule->parameter);
		if (rule->kind == IRT_RULE_FIX)
			irt_write_double(writer, rule->value + 0.0); /* adding 0 turns -0 into 0 */
		for (int list = 0; list < IRT_N_RULE_LISTS; list++)
		{
			irt_write_varint(writer, rule->lists[list].n);
			irt_write_keys(writer, rule->lists[list].keys, rule->lists[list].n);
		}
	}
}

IrtRules
irt_rules_read(IrtReader *reader)
{
	const int64_t room = (int64_t) irt_reader_left(reader) / SMALLEST_STORED_RULE;
	const int n = irt_read_count(reader, (int) IRT_MIN(room, IRT_MAX_RULES));
	IrtRule *rules = IRT_NEW(reader->host, IrtRule, n);

	irt_reader_require(reader, n > 0);
	for (IrtRule *rule = rules; rule < rules + n; rule++)
	{
		rule->kind = (IrtRuleKind) irt_read_count(reader, IRT_RULE_FREE);
		rule->parameter = irt_read_count(reader, 1) ? irt_read_string(reader) : NULL;
		rule->value = rule->kind == IRT_RULE_FIX ? irt_read_double(reader) : 0;
		for (int list = 0; list < IRT_N_RULE_LISTS; list++)
		{
			const int n_keys = irt_read_count(reader, (int) irt_reader_left(reader));
			IrtKey *keys = n_keys > 0 ? IRT_NEW(reader->host, IrtKey, n_keys) : NULL;

			for (int i = 0; i < n_keys; i++)
				keys[i] =
					list == IRT_RULE_CATEGORIES ? irt_read_code(reader) : irt_read_key(reader);
			rule->lists[list] = (IrtKeyList){n_keys, keys};
		}
	}
	return (IrtRules){n, rules};
}
