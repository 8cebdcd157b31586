/* A model's curves: at one theta, and as rows along a line. */
#include "pg/model/model.h"

#include <math.h>

#include "core/curves/curves.h"
#include "pg/arguments.h"
#include "pg/entry.h"
#include "pg/curves/arguments.h"
#include "pg/rows.h"

typedef struct TestPoint
{
	int n_factors;
	double expected;
	double information[IRT_MAX_FACTORS * IRT_MAX_FACTORS];
} TestPoint;

/* From the arguments model, theta and group_id. */
static void
read_point(FunctionCallInfo fcinfo, IrtHost *host, TestPoint *at)
{
	const IrtModel *model = pg_cached_model(fcinfo, 0)->model;
	const double *theta = pg_arg_theta(host, fcinfo, 1, model->n_factors);
	const int group = pg_arg_group(fcinfo, 2, model);

	at->n_factors = model->n_factors;
	pg_host_check(host, irt_require_curve_group(host, model, group) &&
							irt_test_at(host, model, group, theta, &at->expected, at->information));
}

PG_ENTRY(irt_model_expected, 2)
{
	TestPoint at;

	read_point(fcinfo, host, &at);
	PG_RETURN_FLOAT8(at.expected);
}

PG_ENTRY(irt_model_information, 2)
{
	TestPoint at;

	read_point(fcinfo, host, &at);
	PG_RETURN_FLOAT8(irt_information_along(at.information, at.n_factors,
										   pg_arg_direction(host, fcinfo, 3, at.n_factors, false)));
}

PG_ENTRY(irt_model_information_matrix, 2)
{
	TestPoint at;

	read_point(fcinfo, host, &at);
	return pg_matrix_datum(at.information, at.n_factors, at.n_factors);
}

PG_ENTRY(irt_sem, 2)
{
	TestPoint at;

	read_point(fcinfo, host, &at);

	const double *direction = pg_arg_direction(host, fcinfo, 3, at.n_factors, true);

	PG_RETURN_FLOAT8(irt_measurement_error(host, at.information, at.n_factors, direction));
}

/* The arguments of irt_curves and irt_test_curves. */
enum
{
	MODEL,
	THETA_MIN,
	THETA_MAX,
	STEP,
	THETAS,
	GROUP_ID,
	DIRECTION
};

static IrtLine
read_line(IrtHost *host, FunctionCallInfo fcinfo, const IrtModel *model)
{
	const PgDoubles thetas = pg_arg_thetas(fcinfo, THETAS, "thetas");
	IrtLine line = {thetas.values, thetas.n,
					pg_arg_direction(host, fcinfo, DIRECTION, model->n_factors, true)};

	if (thetas.n > IRT_MAX_CURVE_POINTS)
		ereport(ERROR, (errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
						errmsg("thetas has %d elements; the limit is %d", thetas.n,
							   IRT_MAX_CURVE_POINTS)));
	if (!line.thetas)
		line.thetas = irt_theta_grid(host, pg_arg_double(fcinfo, THETA_MIN, "theta_min"),
									 pg_arg_double(fcinfo, THETA_MAX, "theta_max"),
									 pg_arg_double(fcinfo, STEP, "step"), &line.n_points);
	pg_host_check(host, line.thetas != NULL);
	return line;
}

static void
put_item_curves(PgRows *rows, IrtHost *host, const IrtModel *model, const IrtGroupItem *group_item,
				const IrtLine *line)
{
	const IrtMark mark = irt_mark(host);
	const IrtItem *item = &group_item->item;
	const size_t n = (size_t) line->n_points, n_cells = n * item->n_categories;
	const double weight = irt_information_weight(item, line->direction);
	double *etas = IRT_NEW_RAW(host, double, n), *p = IRT_NEW_RAW(host, double, n_cells);
	IrtItemMoments *moments = IRT_NEW_RAW(host, IrtItemMoments, n);

	irt_line_etas(item, line, etas);
	irt_item_probabilities(item, etas, line->n_points, p, n);
	irt_item_moments(item, etas, line->n_points, moments);

	double *cumulative = IRT_COPY(host, double, p, n_cells);

	for (size_t i = 0; i < n; i++)
	{
		irt_cumulate(item, cumulative + i, n);
		for (int k = 0; k < item->n_categories; k++)
		{
			pg_rows_key(rows, model->keys[group_item->key]);
			pg_rows_key_at(rows, model->groups, group_item->group);
			pg_rows_double(rows, line->thetas[i]);
			pg_rows_key(rows, item->categories[k]);
			pg_rows_double(rows, p[k * n + i]);
			pg_rows_double(rows,
						   !irt_family_is_ordered(item->family) ? NAN : cumulative[k * n + i]);
			pg_rows_double(rows, moments[i].expected);
			pg_rows_double(rows, weight * moments[i].information);
			pg_rows_end_row(rows);
		}
	}
	irt_release(host, mark);
}

static void
put_test_curves(PgRows *rows, IrtHost *host, const IrtModel *model, int group, const IrtLine *line)
{
	const IrtMark mark = irt_mark(host);
	double *expected = IRT_NEW_RAW(host, double, line->n_points);
	double *information = IRT_NEW_RAW(host, double, line->n_points);

	irt_test_curves(host, model, group, line, expected, information);
	for (int i = 0; i < line->n_points; i++)
	{
		pg_rows_key_at(rows, model->groups, model->grouped ? group : IRT_ALL_GROUPS);
		pg_rows_double(rows, line->thetas[i]);
		pg_rows_double(rows, expected[i]);
		pg_rows_double(rows, information[i]);
		pg_rows_double(rows, irt_error_on_line(host, model, group, line, i, information[i]));
		pg_rows_end_row(rows);
	}
	irt_release(host, mark);
}

PG_ENTRY(irt_curves, 1)
{
	const IrtModel *model = pg_cached_model(fcinfo, MODEL)->model;
	const IrtLine line = read_line(host, fcinfo, model);
	const int group = pg_arg_group(fcinfo, GROUP_ID, model);
	PgRows rows;

	pg_rows_begin(&rows, fcinfo);
	for (int e = 0; e < model->n_group_items; e++)
		if (group == IRT_ALL_GROUPS || irt_group_item_serves(&model->group_items[e], group))
			put_item_curves(&rows, host, model, &model->group_items[e], &line);
	PG_RETURN_VOID();
}

PG_MEMOIZED_ENTRY(irt_test_curve_rows, 1)
{
	const IrtModel *model = pg_cached_model(fcinfo, MODEL)->model;
	const IrtLine line = read_line(host, fcinfo, model);
	const int group = pg_arg_group(fcinfo, GROUP_ID, model);
	PgRows rows;

	pg_rows_begin(&rows, fcinfo);
	if (group == IRT_ALL_GROUPS && irt_items_differ_by_group(model))
		for (int g = 0; g < model->n_groups; g++)
			put_test_curves(&rows, host, model, g, &line);
	else
		put_test_curves(&rows, host, model, group, &line);
	PG_RETURN_VOID();
}
