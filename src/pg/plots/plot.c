/* Plots as SVG text, their numbers as rows, and the report. */
#include "pg/model/model.h"

#include <math.h>

#include "utils/builtins.h"
#include "utils/memutils.h"

#include "core/html_report/page.h"
#include "core/model/along.h"
#include "core/plots/options.h"
#include "core/plots/plot.h"
#include "core/plots/progress.h"
#include "pg/arguments.h"
#include "pg/curves/arguments.h"
#include "pg/entry.h"
#include "pg/loading/data.h"
#include "pg/keys.h"
#include "pg/marking/answer_key.h"
#include "pg/rows.h"
#include "pg/tracking/tracking.h"

#define NARROWEST 240
#define LOWEST 100
#define LARGEST_SIZE 10000

/* Every plot of a model starts with these. */
enum
{
	MODEL,
	ITEMS
};

/* These follow each function's own arguments. Those that return rows stop before TITLE. */
enum
{
	GROUP_ID,
	THETA_MIN,
	THETA_MAX,
	TITLE,
	WIDTH,
	HEIGHT,
	DIRECTION
};

typedef struct Request
{
	IrtHost *host;
	const IrtModel *model;
	IrtPlotOptions options;
	const IrtData *data; /* or NULL */
	IrtCheckOptions check;
} Request;

/* The title, and the width and height that follow it. */
static void
read_frame(FunctionCallInfo fcinfo, int title, IrtPlotOptions *options)
{
	options->title = pg_arg_text(fcinfo, title);
	options->width = pg_arg_int(fcinfo, title + 1, "width", NARROWEST, LARGEST_SIZE);
	if (!PG_ARGISNULL(title + 2))
		options->height = pg_arg_int(fcinfo, title + 2, "height", LOWEST, LARGEST_SIZE);
}

/* `shared` is the place of group_id. */
static void
read_request(FunctionCallInfo fcinfo, IrtHost *host, int shared, Request *request)
{
	IrtPlotOptions *options = &request->options;

	*request =
		(Request){host, pg_cached_model(fcinfo, MODEL)->model, .options = irt_plot_defaults()};
	options->items = pg_arg_keys(fcinfo, ITEMS, "items", &options->n_items);
	options->group = pg_arg_group(fcinfo, shared + GROUP_ID, request->model);
	options->theta_min = pg_arg_double_or(fcinfo, shared + THETA_MIN, "theta_min", NAN);
	options->theta_max = pg_arg_double_or(fcinfo, shared + THETA_MAX, "theta_max", NAN);
	if (PG_NARGS() <= shared + TITLE)
		return;
	read_frame(fcinfo, shared + TITLE, options);
	if (pg_arg_given(fcinfo, shared + DIRECTION))
		options->direction = pg_arg_direction(request->host, fcinfo, shared + DIRECTION,
											  request->model->n_factors, false);
}

/* group_id also picks the persons of data that has groups. */
static void
read_data(FunctionCallInfo fcinfo, int argument, int group_argument, Request *request)
{
	if (PG_ARGISNULL(argument))
		return;
	request->data = pg_get_data(request->host, PG_GETARG_DATUM(argument));
	if (PG_ARGISNULL(group_argument) || (!request->data->grouped && request->model->grouped))
		return;

	const IrtKey key = pg_arg_key(fcinfo, group_argument, "group_id");

	request->check.one_group = true;
	request->check.group = request->data->grouped
							   ? irt_key_find(request->data->groups, request->data->n_groups, key)
							   : -1;
	if (request->check.group < 0)
		ereport(ERROR, (errcode(ERRCODE_UNDEFINED_OBJECT),
						errmsg("the data has no group \"%s\"", pg_key_to_cstring(key))));
}

static IrtChoice
optional_choice(FunctionCallInfo fcinfo, int argument)
{
	return PG_ARGISNULL(argument) ? IRT_AUTOMATIC : PG_GETARG_BOOL(argument) ? IRT_YES : IRT_NO;
}

static IrtNumbers
numbers(FunctionCallInfo fcinfo, int argument, const char *name)
{
	const PgDoubles doubles = pg_arg_doubles(fcinfo, argument, name);

	return (IrtNumbers){doubles.values, doubles.n};
}

static int
factor_named(const Request *request, IrtKey key)
{
	const int factor = irt_factor_named(request->host, request->model, &key, NULL);

	pg_host_check(request->host, factor >= 0);
	return factor;
}

/* The markup is ASCII, so it needs no conversion. */
static Datum
page_datum(const IrtWriter *page)
{
	if (page->size > MaxAllocSize - VARHDRSZ)
		ereport(ERROR,
				(errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
				 errmsg("the page has %zu bytes, more than a text value holds", page->size)));
	return PointerGetDatum(cstring_to_text_with_len((const char *) page->bytes, (int) page->size));
}

static Datum
svg_datum(IrtHost *host, const IrtFigure *figure)
{
	IrtHost page_host;
	IrtWriter page = {.host = &page_host};

	pg_host_check(host, figure != NULL);
	pg_host_init(&page_host);
	irt_draw_figure(host, figure, &page);
	return page_datum(&page);
}

PG_MEMOIZED_ENTRY(irt_plot_icc, 1)
{
	enum
	{
		DATA = ITEMS + 1,
		CURVES,
		BY_GROUP,
		TOGETHER,
		MARKS,
		BINS,
		WEIGHTS,
		SHARED
	};
	Request request;
	IrtObservations observations;

	read_request(fcinfo, host, SHARED, &request);
	read_data(fcinfo, DATA, SHARED + GROUP_ID, &request);
	request.check.weighting = pg_arg_weights(fcinfo, WEIGHTS);

	const IrtIccOptions icc = {.curves =
								   pg_arg_choice(fcinfo, CURVES, "curves", irt_curve_kind_names),
							   .together = optional_choice(fcinfo, TOGETHER),
							   .marks = pg_arg_bool(fcinfo, MARKS, "marks"),
							   .observations = request.data ? &observations : NULL,
							   .by_group = pg_arg_bool(fcinfo, BY_GROUP, "by_group")};
	const int n_bins =
		PG_ARGISNULL(BINS) ? 0 : pg_arg_int(fcinfo, BINS, "n_bins", 2, IRT_MAX_OBSERVED_BINS);

	if (request.data)
		pg_host_check(host, irt_observe(host, request.model, request.data, &request.check,
										icc.by_group, n_bins, &observations));
	return svg_datum(host, irt_figure_icc(host, request.model, &request.options, &icc));
}

PG_MEMOIZED_ENTRY(irt_plot_options, 2)
{
	enum
	{
		DATA,
		KEY,
		CHOSEN,
		BLANK,
		WEIGHTS,
		FRAME
	};
	const IrtDistractorRequest request = {.recoding = pg_arg_marking(host, fcinfo, KEY, BLANK),
										  .weighting = pg_arg_weights(fcinfo, WEIGHTS),
										  .curves = true};
	IrtPlotOptions options = irt_plot_defaults();
	IrtDistractors distractors;

	options.items = pg_arg_keys(fcinfo, CHOSEN, "items", &options.n_items);
	read_frame(fcinfo, FRAME, &options);
	pg_host_check(host, irt_analyse_distractors(host, pg_get_data(host, PG_GETARG_DATUM(DATA)),
												&request, &distractors));
	return svg_datum(host, irt_figure_options(host, &distractors, &options));
}

PG_MEMOIZED_ENTRY(irt_plot_information, 1)
{
	enum
	{
		BY_ITEM = ITEMS + 1,
		SE,
		THETAS,
		TARGET,
		SHARED
	};
	Request request;

	read_request(fcinfo, host, SHARED, &request);

	const IrtNumbers thetas = numbers(fcinfo, THETAS, "thetas");
	const IrtNumbers target = numbers(fcinfo, TARGET, "target");
	const bool targeted = thetas.n + target.n > 0;
	const bool by_item =
		PG_ARGISNULL(BY_ITEM) ? request.options.items && !targeted : PG_GETARG_BOOL(BY_ITEM);

	if (by_item && targeted)
		ereport(ERROR, (errcode(ERRCODE_INVALID_PARAMETER_VALUE),
						errmsg("a target is for a whole test, so it cannot go with by_item")));
	if (by_item)
		return svg_datum(host, irt_figure_item_information(host, request.model, &request.options));
	return svg_datum(host,
					 irt_figure_test_information(host, request.model, &request.options,
												 pg_arg_bool(fcinfo, SE, "se"), thetas, target));
}

PG_MEMOIZED_ENTRY(irt_plot_tcc, 1)
{
	enum
	{
		THETAS = ITEMS + 1,
		SCORES,
		SHARED
	};
	Request request;

	read_request(fcinfo, host, SHARED, &request);
	return svg_datum(host, irt_figure_tcc(host, request.model, &request.options,
										  numbers(fcinfo, THETAS, "thetas"),
										  numbers(fcinfo, SCORES, "sum_scores")));
}

PG_MEMOIZED_ENTRY(irt_plot_progress, 2)
{
	const IrtAttempts attempts = pg_get_attempts(host, PG_GETARG_DATUM(1));
	const int width = pg_arg_int(fcinfo, 3, "width", NARROWEST, LARGEST_SIZE);
	const char *title = pg_arg_text(fcinfo, 2);
	IrtProgress progress;

	pg_host_check(host, irt_progress(host, pg_cached_tracker(fcinfo), &attempts, &progress));
	return svg_datum(host, irt_figure_progress(host, &progress, title, width));
}

static void
read_wright_map(FunctionCallInfo fcinfo, IrtHost *host, Request *request, IrtWrightMap *map)
{
	enum
	{
		DATA = ITEMS + 1,
		FACTOR,
		SHARED
	};

	read_request(fcinfo, host, SHARED, request);
	read_data(fcinfo, DATA, SHARED + GROUP_ID, request);

	const int factor =
		PG_ARGISNULL(FACTOR) ? 0 : factor_named(request, pg_arg_key(fcinfo, FACTOR, "factor"));

	pg_host_check(host, irt_wright_map(host, request->model, request->data, &request->check,
									   &request->options, factor, map));
}

PG_MEMOIZED_ENTRY(irt_plot_wright, 1)
{
	Request request;
	IrtWrightMap map;

	read_wright_map(fcinfo, host, &request, &map);
	return svg_datum(host, irt_figure_wright(host, request.model, &request.options, &map));
}

PG_MEMOIZED_ENTRY(irt_wright_rows, 1)
{
	Request request;
	IrtWrightMap map;
	PgRows rows;

	pg_rows_begin(&rows, fcinfo);
	read_wright_map(fcinfo, host, &request, &map);
	for (int b = 0; b < map.n_bins; b++)
	{
		pg_rows_text(&rows, "persons");
		pg_rows_double(&rows, map.low + (b + 0.5) * map.step);
		pg_rows_double(&rows, map.shares[b]);
		pg_rows_nulls(&rows, 3);
		pg_rows_end_row(&rows);
	}
	for (const IrtThreshold *t = map.thresholds; t < map.thresholds + map.n_thresholds; t++)
	{
		const IrtGroupItem *group_item = &request.model->group_items[t->group_item];

		pg_rows_text(&rows, "items");
		pg_rows_double(&rows, t->theta);
		pg_rows_null(&rows);
		pg_rows_key(&rows, request.model->keys[group_item->key]);
		pg_rows_key_at(&rows, request.model->groups, group_item->group);
		pg_rows_key(&rows, group_item->item.categories[t->category]);
		pg_rows_end_row(&rows);
	}
	PG_RETURN_VOID();
}

/* `factors` follows `items`. */
static void
read_surface(FunctionCallInfo fcinfo, IrtHost *host, int shared, Request *request,
			 IrtSurface *surface)
{
	int factors[2] = {0, 1}, n;

	read_request(fcinfo, host, shared, request);
	if (!PG_ARGISNULL(ITEMS + 1))
	{
		const IrtKey *keys = pg_arg_keys(fcinfo, ITEMS + 1, "factors", &n);

		if (n != 2)
			ereport(ERROR, (errcode(ERRCODE_INVALID_PARAMETER_VALUE),
							errmsg("factors must name two, but names %d", n)));
		factors[0] = factor_named(request, keys[0]);
		factors[1] = factor_named(request, keys[1]);
	}
	pg_host_check(host, irt_surface(host, request->model, &request->options, factors, surface));
}

PG_MEMOIZED_ENTRY(irt_plot_contour, 1)
{
	enum
	{
		SURFACE = ITEMS + 2,
		SHARED
	};
	static const char *const surfaces[] = {"expected", "information", NULL};
	Request request;
	IrtSurface surface;

	read_surface(fcinfo, host, SHARED, &request, &surface);
	return svg_datum(host,
					 irt_figure_contour(host, request.model, &request.options, &surface,
										pg_arg_choice(fcinfo, SURFACE, "surface", surfaces) == 1));
}

PG_MEMOIZED_ENTRY(irt_surface_rows, 1)
{
	Request request;
	IrtSurface surface;
	PgRows rows;

	pg_rows_begin(&rows, fcinfo);
	read_surface(fcinfo, host, ITEMS + 2, &request, &surface);
	for (int i = 0; i < surface.n * surface.n; i++)
	{
		pg_rows_double(&rows, surface.thetas[i % surface.n]);
		pg_rows_double(&rows, surface.thetas[i / surface.n]);
		pg_rows_double(&rows, surface.expected[i]);
		pg_rows_double(&rows, surface.information[i]);
		pg_rows_end_row(&rows);
	}
	PG_RETURN_VOID();
}

PG_MEMOIZED_ENTRY(irt_report, 1)
{
	enum
	{
		DATA = MODEL + 1,
		HEADING,
		MAX_PLOTS,
		MAX_ROWS,
		THOROUGH,
		WEIGHTS,
		KEY,
		BLANK
	};
	IrtHost page_host;
	IrtWriter page = {.host = &page_host};

	pg_host_init(&page_host);

	const IrtModel *model = pg_cached_model(fcinfo, MODEL)->model;
	const IrtData *data = PG_ARGISNULL(DATA) ? NULL : pg_get_data(host, PG_GETARG_DATUM(DATA));
	const IrtReportOptions options = {
		.title = pg_arg_text(fcinfo, HEADING),
		.max_plots = pg_arg_int(fcinfo, MAX_PLOTS, "max_plots", 0, IRT_MAX_ITEMS),
		.max_rows = pg_arg_int(fcinfo, MAX_ROWS, "max_rows", 1, IRT_MAX_ITEMS),
		.thorough = pg_arg_bool(fcinfo, THOROUGH, "thorough"),
		.weighting = pg_arg_weights(fcinfo, WEIGHTS),
		.marking = pg_arg_marking(host, fcinfo, KEY, BLANK)};

	pg_host_check(host, irt_write_report(host, model, data, &options, &page));
	return page_datum(&page);
}
