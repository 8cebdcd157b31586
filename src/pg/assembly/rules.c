#include "pg/assembly/rules.h"

#include <math.h>

#include "pg/model/item_list.h"

#define MAX_VALUE 1e15

static const IrtRange unlimited = {-INFINITY, INFINITY}, at_most_one = {-INFINITY, 1};

/* The rules of `counts`, sorted by label, which come first among the blueprint's. */
typedef struct Labels
{
	IrtKey *keys;
	IrtFormRule *rules;
	int n;
} Labels;

static int
compare_fields(const void *a, const void *b)
{
	return irt_key_compare(pg_json_name_key(*(const PgJson *) a),
						   pg_json_name_key(*(const PgJson *) b));
}

/* Adds to a palloc'ed set, whose room doubles each time its size is a power of two. */
static void
add_to_set(IrtItemSet *set, int item)
{
	if (!set->items)
		set->items = palloc(sizeof(int));
	if (item < 0)
		return;
	if (set->n > 0 && (set->n & (set->n - 1)) == 0)
		set->items = repalloc(set->items, sizeof(int) * 2 * set->n);
	set->items[set->n++] = item;
}

static double
read_value(PgJson json)
{
	const double value = pg_json_double(json);

	if (fabs(value) > MAX_VALUE)
		pg_json_reject(json, psprintf("has %g, which is beyond %g", value, MAX_VALUE));
	return value;
}

static double
read_limit(PgJson json, bool whole, double least)
{
	if (whole)
		return (double) pg_json_int(json, (int64) fmax(least, 0), IRT_MAX_ITEMS);
	if (read_value(json) < least)
		pg_json_reject(json, psprintf("has the range from %g down to %g", least, read_value(json)));
	return read_value(json);
}

/* A number, or [least, most] in which null is no limit. */
static IrtRange
read_range(PgJson json, bool whole)
{
	IrtRange range = unlimited;

	if (!pg_json_is_array(json))
	{
		range.low = range.high = read_limit(json, whole, -INFINITY);
		return range;
	}
	pg_json_require_length(json, 2);
	if (pg_json_present(pg_json_element(json, 0)))
		range.low = read_limit(pg_json_element(json, 0), whole, -INFINITY);
	if (pg_json_present(pg_json_element(json, 1)))
		range.high = read_limit(pg_json_element(json, 1), whole, range.low);
	return range;
}

/* One range for all forms, or an array of [least, most] with one for each. */
static void
read_ranges(IrtHost *host, PgJson json, int n_forms, IrtFormRule *rule)
{
	const bool whole = rule->kind == IRT_RULE_CONTENT;

	rule->by_form = pg_json_is_array(json) && pg_json_length(json) > 0 &&
					pg_json_is_array(pg_json_element(json, 0));
	if (rule->by_form && pg_json_length(json) != n_forms)
		pg_json_reject(json, psprintf("has ranges for %d forms, but there are %d",
									  pg_json_length(json), n_forms));

	IrtRange *ranges = IRT_NEW_RAW(host, IrtRange, rule->by_form ? n_forms : 1);

	for (int f = 0; f < (rule->by_form ? n_forms : 1); f++)
		ranges[f] = read_range(rule->by_form ? pg_json_element(json, f) : json, whole);
	rule->ranges = ranges;
}

/* Puts an item or a set into the rules of its labels. Other labels have no limit. */
static void
read_labels(const Labels *labels, PgJson json, int index, bool is_set)
{
	const bool several = pg_json_is_array(json);

	for (int j = 0; j < (several ? pg_json_length(json) : 1); j++)
	{
		const PgJson label = several ? pg_json_element(json, j) : json;
		const int r =
			pg_json_present(label) ? irt_key_find(labels->keys, labels->n, pg_json_key(label)) : -1;

		if (r >= 0)
			add_to_set(is_set ? &labels->rules[r].sets : &labels->rules[r].set, index);
	}
}

static IrtItemSet
read_items(const IrtModel *model, PgJson list, const char *argument)
{
	IrtItemSet set = {0};

	for (int i = 0; i < pg_json_length(list); i++)
		add_to_set(&set, pg_listed_item(model, pg_json_key(pg_json_element(list, i)), argument));
	return set;
}

static IrtFormRule
read_enemies(const IrtModel *model, PgJson list)
{
	if (!pg_json_is_array(list))
		ereport(ERROR, (errcode(ERRCODE_INVALID_PARAMETER_VALUE),
						errmsg("enemies must be an array of arrays of items"),
						errhint("Write [[\"q1\", \"q2\"], [\"q7\", \"q8\", \"q9\"]].")));
	return (IrtFormRule){IRT_RULE_ENEMIES, .set = read_items(model, list, "enemies"),
						 .ranges = &at_most_one};
}

/* An array of items that go together, or an object with items, count and content. */
static IrtLinkedSet
read_set(const IrtModel *model, PgJson json, const Labels *labels, int index)
{
	static const char *const fields[] = {"items", "count", "content", NULL};

	if (pg_json_is_array(json))
		return (IrtLinkedSet){.set = read_items(model, json, "sets")};
	if (json.value.type != jbvBinary)
		ereport(ERROR, (errcode(ERRCODE_INVALID_PARAMETER_VALUE),
						errmsg("each of sets must be an array of items, or an object"),
						errhint("Write {\"part\": [\"q1\", \"q2\"], \"passage\": {\"items\": "
								"[\"q7\", \"q8\", \"q9\"], \"count\": [2, 3]}}.")));
	pg_json_allow_fields(json, fields);

	IrtLinkedSet set = {.set = read_items(model, pg_json_field(json, "items"), "sets"),
						.is_passage = pg_json_present(pg_json_field(json, "count"))};

	if (set.is_passage)
	{
		const IrtRange range = read_range(pg_json_field(json, "count"), true);

		set.low = (int) fmax(range.low, 1);
		set.high = (int) fmin(range.high, IRT_MAX_ITEMS);
	}
	read_labels(labels, pg_json_field(json, "content"), index, true);
	return set;
}

/* Sets are named by their fields, or in an array by their places. */
static void
read_sets(IrtHost *host, const IrtModel *model, Jsonb *jsonb, const Labels *labels,
		  IrtBlueprint *blueprint)
{
	const PgJson root = pg_json_root(jsonb, "sets");
	int n = pg_json_is_array(root) ? pg_json_length(root) : 0;
	const PgJson *fields = pg_json_is_array(root) ? NULL : pg_json_fields(root, &n);
	IrtLinkedSet *sets = IRT_NEW(host, IrtLinkedSet, n);

	for (int s = 0; s < n; s++)
	{
		sets[s] = read_set(model, fields ? fields[s] : pg_json_element(root, s), labels, s);
		sets[s].label = fields ? irt_key_text(host, pg_json_name_key(fields[s]))
							   : irt_format(host, "%d", s + 1);
		host->poll(host);
	}
	blueprint->sets = sets;
	blueprint->n_sets = n;
}

/* An item with no value would look free of cost, and be preferred, so each must have one. */
static const double *
read_values(IrtHost *host, const IrtModel *model, PgJson json, const IrtBlueprint *blueprint,
			const char *label)
{
	double *values = IRT_NEW(host, double, model->n_items);
	bool *known = IRT_NEW(host, bool, model->n_items);
	int n;
	const PgJson *fields = pg_json_fields(json, &n);

	for (int i = 0; i < n; i++)
	{
		const int item = pg_listed_item(model, pg_json_name_key(fields[i]), "totals");

		if (item >= 0 && (known[item] = pg_json_present(fields[i])))
			values[item] = read_value(fields[i]);
	}
	for (int i = 0; i < blueprint->excluded.n; i++)
		known[blueprint->excluded.items[i]] = true;
	for (int i = 0; i < model->n_items; i++)
		if (!known[i] && irt_model_group_item(model, i, blueprint->group) >= 0)
			ereport(ERROR, (errcode(ERRCODE_INVALID_PARAMETER_VALUE),
							errmsg("total \"%s\" has no value for item \"%s\"", label,
								   pg_key_to_cstring(model->keys[i])),
							errhint("Give the item a value, which may be 0, or exclude it.")));
	host->poll(host);
	return values;
}

/* An object with values and range; or for "points", which the model knows, a range alone. */
static IrtFormRule
read_total(IrtHost *host, const IrtModel *model, PgJson json, const IrtBlueprint *blueprint)
{
	static const char *const fields[] = {"values", "range", NULL};
	const char *label = pg_key_to_cstring(pg_json_name_key(json));
	const bool is_object = json.value.type == jbvBinary && !pg_json_is_array(json);
	IrtFormRule rule = {IRT_RULE_TOTAL, .label = irt_key_text(host, pg_json_name_key(json))};

	if (is_object)
		pg_json_allow_fields(json, fields);
	if (is_object && pg_json_present(pg_json_field(json, "values")))
		rule.values = read_values(host, model, pg_json_field(json, "values"), blueprint, label);
	else if (strcmp(label, "points") != 0)
		ereport(ERROR, (errcode(ERRCODE_INVALID_PARAMETER_VALUE),
						errmsg("total \"%s\" needs a value for each item", label),
						errhint("Write {\"minutes\": {\"values\": {\"q1\": 1.5, ...}, \"range\": "
								"[50, 60]}}. Only \"points\" is known from the model.")));
	read_ranges(host, is_object ? pg_json_field(json, "range") : json, blueprint->n_forms, &rule);
	return rule;
}

static PgJson *
fields_of(Jsonb *jsonb, const char *what, int *n)
{
	*n = 0;
	return jsonb ? pg_json_fields(pg_json_root(jsonb, what), n) : NULL;
}

void
pg_read_form_rules(IrtHost *host, const IrtModel *model, PgFormRules given, IrtBlueprint *blueprint)
{
	if ((given.content && !given.counts) || (given.counts && !given.content && !given.sets))
		ereport(ERROR, (errcode(ERRCODE_INVALID_PARAMETER_VALUE),
						errmsg("content and counts must be given together"),
						errhint("content labels the items, as in {\"q1\": \"algebra\"}, and counts "
								"says how many a form has, as in {\"algebra\": [10, 12]}.")));

	int n_counts, n_totals, n_labelled;
	PgJson *counts = fields_of(given.counts, "counts", &n_counts);
	const PgJson *totals = fields_of(given.totals, "totals", &n_totals);
	const PgJson enemies = given.enemies ? pg_json_root(given.enemies, "enemies") : (PgJson){0};
	const int n_enemies = given.enemies ? pg_json_length(enemies) : 0;
	IrtFormRule *rules = IRT_NEW(host, IrtFormRule, (size_t) n_counts + n_totals + n_enemies);
	const Labels labels = {IRT_NEW(host, IrtKey, n_counts), rules, n_counts};

	if (n_counts > 0)
		qsort(counts, n_counts, sizeof(PgJson), compare_fields);
	for (int r = 0; r < n_counts; r++)
	{
		labels.keys[r] = pg_json_name_key(counts[r]);
		rules[r] = (IrtFormRule){IRT_RULE_CONTENT, .label = irt_key_text(host, labels.keys[r])};
		read_ranges(host, counts[r], blueprint->n_forms, &rules[r]);
	}

	const PgJson *labelled = fields_of(given.content, "content", &n_labelled);

	for (int i = 0; i < n_labelled; i++)
		read_labels(&labels, labelled[i],
					pg_listed_item(model, pg_json_name_key(labelled[i]), "content"), false);
	if (given.sets)
		read_sets(host, model, given.sets, &labels, blueprint);
	for (int r = 0; r < n_counts; r++)
		if (!rules[r].set.items && !rules[r].sets.items)
			ereport(ERROR, (errcode(ERRCODE_UNDEFINED_OBJECT),
							errmsg("counts names \"%s\", but no item in content has that label",
								   pg_key_to_cstring(labels.keys[r])),
							errhint("Labels match exactly, in letter case too.")));
	for (int r = 0; r < n_totals; r++)
		rules[n_counts + r] = read_total(host, model, totals[r], blueprint);
	for (int r = 0; r < n_enemies; r++)
		rules[n_counts + n_totals + r] = read_enemies(model, pg_json_element(enemies, r));
	blueprint->rules = rules;
	blueprint->n_rules = n_counts + n_totals + n_enemies;
}
