/* An item design as JSON: the argument `item_design`, and the fitted design in a model. */
#include "pg/model/json_form.h"

#include <math.h>

#include "core/base/sort.h"
#include "core/model/item_design.h"
#include "pg/host.h"
#include "pg/keys.h"

/* A predictor's size, so that its square and its effect stay finite. */
#define LARGEST_PREDICTOR 1e30

typedef struct Field
{
	IrtKey key;
	PgJson json;
} Field;

static Field *
sorted_fields(PgJson object, int *n)
{
	const PgJson *given = pg_json_fields(object, n);
	Field *fields = palloc(sizeof(Field) * (*n + 1));

	for (int i = 0; i < *n; i++)
		fields[i] = (Field){pg_json_name_key(given[i]), given[i]};
	qsort(fields, (size_t) *n, sizeof(Field), irt_by_first_key);
	return fields;
}

static void __attribute__((noreturn))
reject_item(IrtKey item, const char *problem, IrtKey name, const char *hint)
{
	ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
			errmsg("item \"%s\" in item_design has %s \"%s\"", pg_key_to_cstring(item), problem,
				   pg_key_to_cstring(name)),
			errhint("%s", hint));
}

/* A field that some items lack is more likely misspelled than meant. */
static void
require_same_fields(const Field *items, int item, const Field *first, int n_first,
					const Field *fields, int n)
{
	for (int t = 0; t < IRT_MAX(n, n_first); t++)
	{
		const int order = t == n ? 1 : t == n_first ? -1 : irt_by_first_key(&fields[t], &first[t]);

		if (order != 0)
			reject_item(items[order > 0 ? item : 0].key, "no field",
						order > 0 ? first[t].key : fields[t].key,
						"Give every item the same fields, with null for a facet that does not "
						"apply to it.");
	}
}

static double
read_predictor(IrtKey item, const Field *field)
{
	const enum jbvType type = field->json.value.type;

	if (type == jbvBool)
		return pg_json_bool(field->json);
	if (type != jbvNumeric)
		reject_item(item, "no number for the predictor", field->key,
					"A predictor has a number for every item. Cast a facet's levels to text.");

	const double value = pg_json_double(field->json);

	if (fabs(value) > LARGEST_PREDICTOR)
		reject_item(item, "too large a value of", field->key, "Its size is at most 1e30.");
	return value;
}

static IrtDesignTerm
read_term(IrtHost *host, const IrtItemDesign *design, Field *const *rows, int t)
{
	IrtDesignTerm term = {rows[0][t].key, true, .values = IRT_NEW(host, double, design->n_items)};

	for (int i = 0; i < design->n_items; i++)
		term.is_facet &=
			rows[i][t].json.value.type != jbvNumeric && rows[i][t].json.value.type != jbvBool;
	if (!term.is_facet)
	{
		term.n_effects = 1;
		for (int i = 0; i < design->n_items; i++)
			term.values[i] = read_predictor(design->items[i], &rows[i][t]);
		return term;
	}

	IrtKey *levels = IRT_NEW_RAW(host, IrtKey, design->n_items);

	for (int i = 0; i < design->n_items; i++)
		if (pg_json_present(rows[i][t].json))
			levels[term.n_effects++] = pg_json_key(rows[i][t].json);
	term.n_effects = irt_keys_sort_unique(levels, term.n_effects);
	term.levels = levels;
	for (int i = 0; i < design->n_items; i++)
		term.values[i] = pg_json_present(rows[i][t].json)
							 ? irt_key_find(levels, term.n_effects, pg_json_key(rows[i][t].json))
							 : IRT_NO_LEVEL;
	return term;
}

IrtItemDesign *
pg_design_argument(IrtHost *host, PgJson object, const char *steps_by)
{
	IrtItemDesign *design = IRT_NEW(host, IrtItemDesign, 1);
	const Field *items = sorted_fields(object, &design->n_items);
	Field **rows = IRT_NEW(host, Field *, design->n_items + 1);

	if (design->n_items > 0)
		rows[0] = sorted_fields(items[0].json, &design->n_terms);
	pg_host_check(host, irt_design_validate_size(host, design->n_items, design->n_terms));
	design->items = IRT_NEW_RAW(host, IrtKey, design->n_items);
	design->terms = IRT_NEW_RAW(host, IrtDesignTerm, design->n_terms);
	for (int i = 0, n; i < design->n_items; i++)
	{
		host->poll(host);
		design->items[i] = items[i].key;
		rows[i] = sorted_fields(items[i].json, &n);
		require_same_fields(items, i, rows[0], design->n_terms, rows[i], n);
	}
	for (int t = 0; t < design->n_terms; t++)
	{
		host->poll(host);
		design->terms[t] = read_term(host, design, rows, t);
	}
	design->steps_by =
		steps_by ? irt_design_facet(host, design, irt_key_from_text(steps_by, strlen(steps_by)),
									"steps_by")
				 : -1;
	pg_host_check(host, !steps_by || design->steps_by >= 0);
	return design;
}

/* ---- In a model */

static IrtKey *
read_keys(IrtHost *host, PgJson array, int *n)
{
	IrtKey *keys = IRT_NEW(host, IrtKey, *n = pg_json_length(array));

	pg_json_keys(array, keys, *n);
	return keys;
}

static double *
read_numbers(IrtHost *host, PgJson array, int n)
{
	double *values = IRT_NEW(host, double, n);

	pg_json_doubles(array, values, n);
	return values;
}

static IrtDesignTerm
read_fitted_term(IrtHost *host, PgJson object, int n_items)
{
	static const char *const fields[] = {"name", "levels", "values", "effects", "se", NULL};

	pg_json_allow_fields(object, fields);

	const PgJson levels = pg_json_field(object, "levels"), errors = pg_json_field(object, "se");
	IrtDesignTerm term = {pg_json_key(pg_json_field(object, "name")), pg_json_present(levels), 1};

	if (term.is_facet)
		term.levels = read_keys(host, levels, &term.n_effects);
	term.values = read_numbers(host, pg_json_field(object, "values"), n_items);
	term.effects = read_numbers(host, pg_json_field(object, "effects"), term.n_effects);
	term.errors = pg_json_present(errors) ? read_numbers(host, errors, term.n_effects) : NULL;
	return term;
}

const IrtItemDesign *
pg_design_from_json(IrtHost *host, PgJson object)
{
	static const char *const fields[] = {"items", "terms", "steps_by", NULL};

	if (!pg_json_present(object))
		return NULL;
	pg_json_allow_fields(object, fields);

	IrtItemDesign *design = IRT_NEW(host, IrtItemDesign, 1);
	const PgJson terms = pg_json_field(object, "terms"),
				 steps_by = pg_json_field(object, "steps_by");

	design->items = read_keys(host, pg_json_field(object, "items"), &design->n_items);
	design->n_terms = pg_json_length(terms);
	pg_host_check(host, irt_design_validate_size(host, design->n_items, design->n_terms));
	design->terms = IRT_NEW(host, IrtDesignTerm, design->n_terms);
	for (int t = 0; t < design->n_terms; t++)
		design->terms[t] = read_fitted_term(host, pg_json_element(terms, t), design->n_items);
	design->steps_by = pg_json_present(steps_by)
						   ? irt_design_facet(host, design, pg_json_key(steps_by), "steps_by")
						   : -1;
	pg_host_check(host, !pg_json_present(steps_by) || design->steps_by >= 0);
	return design;
}

void
pg_json_put_design(StringInfo out, const char *name, const IrtItemDesign *design)
{
	if (!design)
		return;
	pg_json_open(out, name, '{');
	pg_json_put_keys(out, "items", design->items, design->n_items);
	pg_json_open(out, "terms", '[');
	for (const IrtDesignTerm *term = design->terms; term < design->terms + design->n_terms; term++)
	{
		pg_json_open(out, NULL, '{');
		pg_json_put_key(out, "name", term->name);
		pg_json_put_keys(out, "levels", term->levels, term->n_effects);
		pg_json_put_doubles(out, "values", term->values, design->n_items);
		pg_json_put_doubles(out, "effects", term->effects, term->n_effects);
		pg_json_put_doubles(out, "se", term->errors, term->n_effects);
		pg_json_close(out, '}');
	}
	pg_json_close(out, ']');
	if (design->steps_by >= 0)
		pg_json_put_key(out, "steps_by", design->terms[design->steps_by].name);
	pg_json_close(out, '}');
}
