/* irt_assemble() */
#include "pg/model/model.h"

#include "pg/arguments.h"
#include "pg/assembly/rules.h"
#include "pg/entry.h"
#include "pg/curves/arguments.h"
#include "pg/rows.h"
#include "pg/model/item_list.h"

enum
{
	ARG_MODEL,
	ARG_LENGTH,
	ARG_THETA,
	ARG_TARGET,
	ARG_GOAL,
	ARG_FORMS,
	ARG_MAX_USES,
	ARG_MAX_OVERLAP,
	ARG_CONTENT,
	ARG_COUNTS,
	ARG_REQUIRED,
	ARG_EXCLUDED,
	ARG_ENEMIES,
	ARG_GROUP_ID,
	ARG_DIRECTION,
	ARG_SETS,
	ARG_TOTALS,
	ARG_EXPECTED,
	ARG_EXPECTED_WITHIN,
	ARG_LENGTHS
};

static const char *const goal_names[] = {"match", "maximize", NULL};

static Jsonb *
optional_jsonb(FunctionCallInfo fcinfo, int argument)
{
	return PG_ARGISNULL(argument) ? NULL : PG_GETARG_JSONB_P(argument);
}

/* The rows of an argument that has one for each form; 0 if it has not. */
static int
count_rows(FunctionCallInfo fcinfo, int argument, int n_dimensions)
{
	const ArrayType *array = PG_ARGISNULL(argument) ? NULL : PG_GETARG_ARRAYTYPE_P(argument);

	return array && ARR_NDIM(array) == n_dimensions ? ARR_DIMS(array)[0] : 0;
}

static int
read_n_forms(FunctionCallInfo fcinfo)
{
	const int n_rows =
		Max(Max(count_rows(fcinfo, ARG_LENGTHS, 1), count_rows(fcinfo, ARG_TARGET, 2)),
			count_rows(fcinfo, ARG_EXPECTED, 2));

	if (!PG_ARGISNULL(ARG_FORMS))
		return pg_arg_int(fcinfo, ARG_FORMS, "n_forms", 1, IRT_MAX_FORMS);
	if (n_rows > IRT_MAX_FORMS)
		ereport(ERROR, (errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
						errmsg("%d forms are more than the limit of %d", n_rows, IRT_MAX_FORMS)));
	return Max(n_rows, 1);
}

static void
read_lengths(FunctionCallInfo fcinfo, IrtBlueprint *blueprint)
{
	if (!PG_ARGISNULL(ARG_LENGTH) && !PG_ARGISNULL(ARG_LENGTHS))
		ereport(ERROR, (errcode(ERRCODE_INVALID_PARAMETER_VALUE),
						errmsg("length and lengths cannot both be given"),
						errhint("Pass a length for all forms, or lengths with one for each.")));
	if (PG_ARGISNULL(ARG_LENGTHS))
	{
		blueprint->length = pg_arg_int(fcinfo, ARG_LENGTH, "length", 1, IRT_MAX_ITEMS);
		return;
	}

	ArrayType *array = PG_GETARG_ARRAYTYPE_P(ARG_LENGTHS);

	if (count_rows(fcinfo, ARG_LENGTHS, 1) != blueprint->n_forms || array_contains_nulls(array))
		ereport(ERROR, (errcode(ERRCODE_INVALID_PARAMETER_VALUE),
						errmsg("lengths must be a list of %d numbers, one for each form",
							   blueprint->n_forms)));
	blueprint->lengths = (const int *) ARR_DATA_PTR(array);
	for (int f = 0; f < blueprint->n_forms; f++)
		if (blueprint->lengths[f] < 1 || blueprint->lengths[f] > IRT_MAX_ITEMS)
			ereport(ERROR, (errcode(ERRCODE_INVALID_PARAMETER_VALUE),
							errmsg("lengths must be from 1 to %d, but has %d", IRT_MAX_ITEMS,
								   blueprint->lengths[f])));
}

/* Forms x points, from one value for each point or a row of them for each form. */
static const double *
read_curves(IrtHost *host, FunctionCallInfo fcinfo, int argument, const char *name,
			const char *what, const IrtBlueprint *blueprint)
{
	const int n_points = blueprint->line.n_points;

	if (PG_ARGISNULL(argument) || count_rows(fcinfo, argument, 2) > 0)
		return pg_arg_matrix(fcinfo, argument, name, blueprint->n_forms, n_points);

	const PgDoubles curve = pg_arg_doubles(fcinfo, argument, name);

	if (curve.n != n_points)
		ereport(ERROR,
				(errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				 errmsg("thetas has length %d, but %s has length %d", n_points, name, curve.n),
				 errhint("Pass the %s wanted at each theta.", what)));

	double *curves = IRT_NEW_RAW(host, double, (size_t) blueprint->n_forms *n_points);

	for (int i = 0; i < blueprint->n_forms * n_points; i++)
		curves[i] = curve.values[i % n_points];
	return curves;
}

static void
read_targets(IrtHost *host, FunctionCallInfo fcinfo, const IrtModel *model, IrtBlueprint *blueprint)
{
	const PgDoubles theta =
		pg_doubles(DatumGetArrayTypeP(pg_arg_value(fcinfo, ARG_THETA, "thetas")), "thetas");

	blueprint->line =
		(IrtLine){theta.values, theta.n,
				  pg_arg_direction(host, fcinfo, ARG_DIRECTION, model->n_factors, true)};
	blueprint->target = read_curves(host, fcinfo, ARG_TARGET, "target", "information", blueprint);
	blueprint->expected =
		read_curves(host, fcinfo, ARG_EXPECTED, "expected", "sum score", blueprint);
	blueprint->expected_within = pg_arg_positive(fcinfo, ARG_EXPECTED_WITHIN, "expected_within");
	if (PG_ARGISNULL(ARG_GOAL))
		blueprint->goal = blueprint->target ? IRT_GOAL_MATCH : IRT_GOAL_MAXIMIZE;
	else
		blueprint->goal = pg_arg_choice(fcinfo, ARG_GOAL, "goal", goal_names);
}

static IrtBlueprint
read_blueprint(IrtHost *host, FunctionCallInfo fcinfo, const IrtModel *model)
{
	IrtBlueprint blueprint = {.n_forms = read_n_forms(fcinfo), .max_overlap = IRT_DISTINCT_FORMS};

	read_lengths(fcinfo, &blueprint);
	blueprint.max_uses = pg_arg_int(fcinfo, ARG_MAX_USES, "max_uses", 1, IRT_MAX_FORMS);
	if (!PG_ARGISNULL(ARG_MAX_OVERLAP))
		blueprint.max_overlap =
			pg_arg_int(fcinfo, ARG_MAX_OVERLAP, "max_overlap", 0, IRT_MAX_ITEMS);
	blueprint.group = pg_arg_group(fcinfo, ARG_GROUP_ID, model);
	blueprint.required.items =
		pg_arg_item_list(fcinfo, ARG_REQUIRED, "required", model, true, &blueprint.required.n);
	blueprint.excluded.items =
		pg_arg_item_list(fcinfo, ARG_EXCLUDED, "excluded", model, false, &blueprint.excluded.n);
	read_targets(host, fcinfo, model, &blueprint);
	pg_read_form_rules(
		host, model,
		(PgFormRules){optional_jsonb(fcinfo, ARG_CONTENT), optional_jsonb(fcinfo, ARG_COUNTS),
					  optional_jsonb(fcinfo, ARG_ENEMIES), optional_jsonb(fcinfo, ARG_SETS),
					  optional_jsonb(fcinfo, ARG_TOTALS)},
		&blueprint);
	return blueprint;
}

PG_MEMOIZED_ENTRY(irt_assemble, 1)
{
	if (PG_ARGISNULL(ARG_LENGTH) && PG_ARGISNULL(ARG_LENGTHS))
		return pg_no_result(fcinfo);

	IrtAssembly assembly;
	PgRows rows;
	const IrtModel *model = pg_cached_model(fcinfo, ARG_MODEL)->model;
	const IrtBlueprint blueprint = read_blueprint(host, fcinfo, model);
	const int n_points = blueprint.line.n_points;
	IrtKey *keys = IRT_NEW_RAW(host, IrtKey, model->n_items);

	pg_host_check(host, irt_assemble_forms(host, model, &blueprint, &assembly));
	pg_rows_begin(&rows, fcinfo);
	for (int f = 0; f < blueprint.n_forms; f++)
	{
		const IrtAssembledForm *form = &assembly.forms[f];
		const int length = irt_form_length(&blueprint, f);

		for (int i = 0; i < length; i++)
			keys[i] = model->keys[form->items[i]];
		pg_rows_int(&rows, f + 1);
		pg_rows_keys(&rows, keys, length);
		pg_rows_doubles(&rows, blueprint.line.thetas, n_points);
		pg_rows_doubles(&rows, blueprint.target ? blueprint.target + (size_t) f * n_points : NULL,
						n_points);
		pg_rows_doubles(&rows, form->information, n_points);
		pg_rows_doubles(&rows, assembly.bound, n_points);
		pg_rows_double(&rows, form->deviation);
		pg_rows_double(&rows, form->ratio);
		pg_rows_int(&rows, form->overlap);
		pg_rows_text(&rows, form->status);
		pg_rows_double(&rows, assembly.gap);
		pg_rows_doubles(&rows, form->expected, n_points);
		pg_rows_end_row(&rows);
	}
	PG_RETURN_VOID();
}
