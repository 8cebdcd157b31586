/* irt_scoring_sql(): EAP scoring as the text of a query that needs no extension. */
#include "pg/model/model.h"

#include "lib/stringinfo.h"
#include "miscadmin.h"
#include "utils/builtins.h"

#include "core/reporting/export_table.h"
#include "pg/arguments.h"
#include "pg/entry.h"
#include "pg/keys.h"

enum
{
	ARG_MODEL,
	ARG_TABLE_NAME,
	ARG_PERSON_COLUMN,
	ARG_ITEM_COLUMN,
	ARG_RESPONSE_COLUMN,
	ARG_SCHEMA_NAME,
	ARG_GROUP_ID
};

/* Always in quotes, as the server that runs the query may reserve other words than this one. */
static const char *
quoted_name(FunctionCallInfo fcinfo, int argument, const char *role)
{
	const char *name = TextDatumGetCString(pg_arg_value(fcinfo, argument, role));

	if (!*name)
		ereport(ERROR,
				(errcode(ERRCODE_INVALID_PARAMETER_VALUE), errmsg("%s must not be empty", role)));

	const char *quoted = quote_identifier(name);

	return *quoted == '"' ? quoted : psprintf("\"%s\"", name);
}

static const char *
quoted_key(IrtKey key)
{
	return quote_literal_cstr(pg_key_to_cstring(key));
}

/* The user's table is read first, where none of the query's own names can hide it. */
static void
put_answers(StringInfo sql, FunctionCallInfo fcinfo, const IrtForm *form)
{
	bool fractions = false;
	const char *table = quoted_name(fcinfo, ARG_TABLE_NAME, "table_name");

	for (int j = 0; j < form->n_items; j++)
		fractions |= irt_item_has_fractions(form->items[j]);
	if (!PG_ARGISNULL(ARG_SCHEMA_NAME))
		table = psprintf("%s.%s", quoted_name(fcinfo, ARG_SCHEMA_NAME, "schema_name"), table);
	appendStringInfo(
		sql,
		"WITH given AS (\n"
		"  SELECT person, item::text COLLATE \"C\" AS item,\n"
		"         CASE WHEN pg_typeof(response) = 'boolean'::regtype\n"
		"              THEN CASE response::text WHEN 'true' THEN '1' WHEN 'false' THEN '0' END\n"
		"              ELSE nullif(btrim(response::text, E' \\t\\n\\r\\f\\x0b'), '')\n"
		"         END COLLATE \"C\" AS code\n"
		"  FROM (SELECT t.%s AS person, t.%s AS item, t.%s AS response FROM %s t) source\n"
		"), answers AS (\n"
		"  SELECT person, item, count(code) AS n_rows,\n"
		"         CASE WHEN min(code) ~ '^[+-]?[0-9]+([.]0*)?$' THEN "
		"trunc(min(code)::numeric)::text\n"
		"%s              ELSE min(code) END AS code\n"
		"  FROM given GROUP BY person, item\n",
		quoted_name(fcinfo, ARG_PERSON_COLUMN, "person_column"),
		quoted_name(fcinfo, ARG_ITEM_COLUMN, "item_column"),
		quoted_name(fcinfo, ARG_RESPONSE_COLUMN, "response_column"), table,
		fractions
			? "              WHEN min(code) ~ '^-?[0-9]+[.][0-9]+$' THEN rtrim(min(code), '0')\n"
			: "");
}

static void
put_categories(StringInfo sql, IrtHost *host, const IrtModel *model, const IrtForm *form,
			   const IrtScoreTable *table)
{
	appendStringInfoString(sql, "), categories (item, code, log_p) AS (VALUES");
	for (int j = 0; j < form->n_items; j++)
	{
		const IrtMark mark = irt_mark(host);
		const IrtItem *item = form->items[j];
		const double *log_p = irt_score_table_item(host, table, item);

		CHECK_FOR_INTERRUPTS();
		for (int k = 0; k < item->n_categories; k++)
		{
			appendStringInfo(sql, "%s\n  (%s, %s, '", j + k > 0 ? "," : "",
							 quoted_key(model->keys[form->keys[j]]),
							 quoted_key(item->categories[k]));
			for (int i = 0; i < table->n_knots; i++)
				appendStringInfo(sql, "%c%.8f", i > 0 ? ',' : '{', *log_p++);
			appendStringInfoString(sql, "}'::float8[])");
		}
		irt_release(host, mark);
	}
}

static void
put_persons(StringInfo sql, const IrtModel *model, const IrtScoreTable *table)
{
	appendStringInfoString(sql,
						   "\n), persons AS (\n"
						   "  SELECT person, count(log_p)::integer AS n_items,\n"
						   "         (count(code) - count(log_p))::integer AS n_skipped,\n"
						   "         bool_or(n_rows > 1) AS duplicate,\n"
						   "         bool_or(person IS NULL OR item IS NULL OR code IS NOT NULL"
						   " AND log_p IS NULL");
	for (int c = 0; c < model->n_constant; c++)
		appendStringInfo(sql, "%s%s%s", c > 0 ? ", " : " AND item NOT IN (",
						 quoted_key(model->constant[c].key), c + 1 < model->n_constant ? "" : ")");
	appendStringInfoString(sql, ") AS invalid,\n         ARRAY[");
	for (int i = 1; i <= table->n_knots; i++)
		appendStringInfo(sql, "%ssum(log_p[%d])", i > 1 ? ", " : "", i);
	appendStringInfoString(sql, "] AS log_likelihood\n"
								"  FROM answers LEFT JOIN categories USING (item, code)"
								" GROUP BY person\n");
}

/* A node is a knot and a phase; its logs are weighted sums over the next few knots. */
static void
put_nodes(StringInfo sql, const IrtForm *form, const IrtScoreTable *table)
{
	appendStringInfo(sql,
					 "), nodes AS (\n"
					 "  SELECT knot, weights, (%.17g)::float8 + (knot - 1 + place) * %.17g AS z,\n"
					 "         0",
					 (table->first - form->population.mean) / form->population.sd,
					 table->step / form->population.sd);
	for (int i = 0; i < table->n_taps; i++)
		appendStringInfo(sql, " + weights[%d] * logs[knot + %d]", i + 1, i);
	appendStringInfoString(sql, " AS log_prior\n  FROM (VALUES ('");
	for (int i = 0; i < table->n_knots; i++)
		appendStringInfo(sql, "%c%.17g", i > 0 ? ',' : '{',
						 irt_trait_log_kernel(&form->population, table->first + i * table->step));
	appendStringInfo(sql,
					 "}'::float8[])) prior (logs),\n       generate_series(1, %d) knot, (VALUES",
					 table->n_knots - table->n_taps + 1);
	for (int phase = 0; phase < table->refinement; phase++)
	{
		double weights[IRT_TABLE_TAPS];
		const double place = irt_score_table_taps(table, phase, weights);

		appendStringInfo(sql, "%s\n    (%.17g::float8, '", phase > 0 ? "," : "", place);
		for (int i = 0; i < table->n_taps; i++)
			appendStringInfo(sql, "%c%.17g", i > 0 ? ',' : '{', weights[i]);
		appendStringInfoString(sql, "}'::float8[])");
	}
	appendStringInfoString(sql, ") phases (place, weights)\n"
								"  OFFSET 0\n)\n");
}

/* Densities are taken relative to the highest, and exp() never sees what would underflow. */
static void
put_scores(StringInfo sql, const IrtForm *form, const IrtScoreTable *table)
{
	appendStringInfo(
		sql,
		"SELECT person, (%.17g)::float8 + %.17g * mean AS theta,\n"
		"       %.17g * sqrt(abs(square - mean * mean)) AS se, n_items, n_skipped,\n"
		"       CASE WHEN duplicate THEN 'duplicate' WHEN invalid THEN 'invalid'\n"
		"            WHEN n_items = 0 THEN 'no_responses' ELSE 'ok' END AS status\n"
		"FROM persons, LATERAL (\n"
		"  SELECT sum(density * z) / sum(density) AS mean,"
		" sum(density * z * z) / sum(density) AS square\n"
		"  FROM (SELECT z, exp(greatest(log_density - max(log_density) OVER (), -100)) AS density\n"
		"        FROM (SELECT z, log_prior",
		form->population.mean, form->population.sd, form->population.sd);
	for (int i = 0; i < table->n_taps; i++)
		appendStringInfo(sql, " + weights[%d] * log_likelihood[knot + %d]", i + 1, i);
	appendStringInfoString(sql, " AS log_density\n"
								"              FROM nodes WHERE n_items > 0 AND NOT duplicate AND"
								" NOT invalid OFFSET 0) logs) densities\n"
								") posterior");
}

PG_MEMOIZED_ENTRY(irt_scoring_sql, 2)
{
	StringInfoData sql;
	IrtScoreTable table;
	IrtForm form;
	const IrtModel *model = pg_get_model(host, PG_GETARG_DATUM(ARG_MODEL));

	if (model->n_covariates > 0)
		ereport(ERROR, (errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
						errmsg("irt_scoring_sql needs a model without covariates"),
						errhint("Make a bank of its items with irt_bank, and give that a prior "
								"with irt_with_latent.")));
	pg_host_check(host, irt_form_of(host, model, pg_arg_population(fcinfo, ARG_GROUP_ID, model),
									"irt_scoring_sql", &form) &&
							irt_score_table_plan(host, &form, &table));
	initStringInfo(&sql);
	put_answers(&sql, fcinfo, &form);
	put_categories(&sql, host, model, &form, &table);
	put_persons(&sql, model, &table);
	put_nodes(&sql, &form, &table);
	put_scores(&sql, &form, &table);
	PG_RETURN_TEXT_P(cstring_to_text_with_len(sql.data, sql.len));
}
