/* The Wright map: persons and item difficulties on one scale. */
#include <math.h>
#include <stdlib.h>

#include "core/base/vector.h"
#include "core/plots/wright_facets.h"

#define MOST_BINS 48
#define PERSONS_SHARE 0.3   /* of the width */
#define NARROWEST_COLUMN 13 /* for an item and its name, in pixels */
#define LEAST_DENSITY 0.01  /* of the population's highest, which is three SDs out */
#define FARTHEST 0.5 /* that the scale grows at each end to take in items, in its own spans */

static void
choose_bins(const IrtPlotScope *scope, IrtWrightMap *map)
{
	const double first = scope->line.thetas[0], last = scope->line.thetas[1];
	const double reach = FARTHEST * (last - first);
	double low = first, high = last;

	for (int t = 0; t < map->n_thresholds; t++)
	{
		const double theta = map->thresholds[t].theta;

		if (isnan(scope->options->theta_min) && theta > first - reach)
			low = fmin(low, theta - reach / 20);
		if (isnan(scope->options->theta_max) && theta < last + reach)
			high = fmax(high, theta + reach / 20);
	}
	map->step = irt_round_step(high - low, MOST_BINS);
	if (map->step * MOST_BINS > 1.5 * (high - low))
		map->step /= 2;
	map->low = map->step * floor(low / map->step + 1e-9);
	map->n_bins = (int) ceil((high - map->low) / map->step - 1e-9);
}

bool
irt_wright_map(IrtHost *host, const IrtModel *model, const IrtData *data,
			   const IrtCheckOptions *check, const IrtPlotOptions *options, int factor,
			   IrtWrightMap *map)
{
	IrtPlotScope scope;

	if (!irt_scope_open(host, model, options, 2, &scope))
		return false;
	*map = (IrtWrightMap){.factor = factor};
	irt_wright_thresholds(host, model, scope.group_items, scope.n_group_items, map);
	choose_bins(&scope, map);
	return irt_wright_shares(host, model, options->group, data, check, map);
}

static void
show_persons(IrtHost *host, const IrtWrightMap *map, IrtPanel *panel)
{
	double *percents = IRT_NEW_RAW(host, double, map->n_bins);

	for (int b = 0; b < map->n_bins; b++)
		percents[b] = 100 * map->shares[b];

	const IrtAxis axis = irt_axis_from_zero("Percent", irt_max(percents, (size_t) map->n_bins));

	panel->title = map->of_population ? "Population" : "Persons (EAP)";
	panel->x = (IrtAxis){.label = axis.label, .low = axis.high, .high = 0};
	irt_wright_add_bars(host, map, "persons", irt_style(0), percents, panel);
}

static bool
is_shown(const IrtPanel *panel, const IrtThreshold *threshold)
{
	return threshold->theta >= panel->y.low && threshold->theta <= panel->y.high;
}

static void
show_item_counts(IrtHost *host, const IrtWrightMap *map, IrtPanel *panel)
{
	double *counts = IRT_NEW(host, double, map->n_bins);

	for (int t = 0; t < map->n_thresholds; t++)
		counts[irt_wright_bin(map, map->thresholds[t].theta)] +=
			is_shown(panel, &map->thresholds[t]);
	panel->x = irt_axis_from_zero("Number of difficulties",
								  fmax(5, irt_max(counts, (size_t) map->n_bins)));
	irt_wright_add_bars(host, map, "difficulties", irt_style(1), counts, panel);
}

/* A group item's thresholds. */
typedef struct Column
{
	const IrtThreshold *first;
	int n;
	double mean;
} Column;

static int
compare_columns(const void *a, const void *b)
{
	const Column *x = a, *y = b;

	return x->mean != y->mean ? (x->mean > y->mean) - (x->mean < y->mean)
							  : x->first->group_item - y->first->group_item;
}

/* From the easiest to the hardest. */
static Column *
list_columns(IrtHost *host, const IrtWrightMap *map, int *n_columns)
{
	Column *columns = IRT_NEW(host, Column, map->n_thresholds);

	*n_columns = 0;
	for (const IrtThreshold *t = map->thresholds; t < map->thresholds + map->n_thresholds; t++)
	{
		if (t == map->thresholds || t->group_item != t[-1].group_item)
			columns[(*n_columns)++].first = t;

		Column *column = &columns[*n_columns - 1];

		column->mean += (t->theta - column->mean) / ++column->n;
	}
	qsort(columns, (size_t) *n_columns, sizeof(Column), compare_columns);
	return columns;
}

static void
show_item_columns(const IrtPlotScope *scope, const Column *columns, int n, IrtPanel *panel)
{
	IrtHost *host = scope->host;
	const char **names = IRT_NEW_RAW(host, const char *, n);
	double *places = IRT_NEW_RAW(host, double, n);
	bool polytomous = false;

	for (int c = 0; c < n; c++)
		polytomous |= columns[c].n > 1;
	for (int c = 0; c < n; c++)
	{
		const IrtGroupItem *group_item = &scope->model->group_items[columns[c].first->group_item];
		/* The steps of a count or a bounded score are too many to tell apart. */
		const bool alike = irt_family_has_one_intercept(group_item->item.family);

		names[c] = irt_group_item_name(host, scope->model, group_item);
		places[c] = c;
		for (const IrtThreshold *t = columns[c].first; t < columns[c].first + columns[c].n; t++)
		{
			const IrtKey category = group_item->item.categories[t->category];
			IrtSeries dot = irt_group_item_series(scope, group_item, "difficulty");

			dot.kind = IRT_DOTS;
			dot.style = alike ? (IrtStyle){IRT_GREY, 0} : (IrtStyle){t->category, t->category - 1};
			dot.category = irt_key_text(host, category);
			dot.legend = polytomous && !alike
							 ? irt_format(host, "Into %s", irt_name_in_phrase(host, category))
							 : NULL;
			dot.tip = irt_format(host, "%s: %s", names[c], irt_number_text(host, t->theta, 2));
			dot.n_points = 1;
			dot.x = &places[c];
			dot.y = &t->theta;
			irt_panel_add(host, panel, dot);
		}
	}
	panel->x = (IrtAxis){"Item", -0.5, n - 0.5, .names = names, .n_names = n};
}

/* Cuts the scale down to the bars and dots, at each end that the options leave open. */
static void
trim_scale(const IrtPlotOptions *options, const IrtWrightMap *map, IrtFigure *figure)
{
	const IrtAxis whole = figure->panels[0].y;
	double low = INFINITY, high = -INFINITY;

	for (int p = 0; p < figure->n_panels; p++)
		for (const IrtSeries *series = figure->panels[p].first; series; series = series->next)
		{
			const double least = p == 0 && map->of_population
									 ? LEAST_DENSITY * irt_max(series->x, (size_t) series->n_points)
									 : 0;

			for (int i = 0; i < series->n_points; i++)
				if ((series->kind == IRT_DOTS || series->x[i] > least) &&
					series->y[i] >= whole.low && series->y[i] <= whole.high)
				{
					low = fmin(low, series->y[i] - 1.5 * map->step);
					high = fmax(high, series->y[i] + 1.5 * map->step);
				}
		}
	for (IrtPanel *panel = figure->panels; low < high && panel < figure->panels + figure->n_panels;
		 panel++)
	{
		panel->y.low = isnan(options->theta_min)
						   ? fmax(whole.low, map->step * floor(low / map->step + 1e-9))
						   : whole.low;
		panel->y.high = isnan(options->theta_max)
							? fmin(whole.high, map->step * ceil(high / map->step - 1e-9))
							: whole.high;
	}
}

IrtFigure *
irt_figure_wright(IrtHost *host, const IrtModel *model, const IrtPlotOptions *options,
				  const IrtWrightMap *map)
{
	IrtPlotScope scope;
	int n_columns, n_beyond = 0;

	if (!irt_scope_open(host, model, options, 2, &scope))
		return NULL;

	const int n_facets = irt_wright_n_facets(&scope);
	IrtFigure *figure = irt_scope_figure(&scope, 2 + n_facets, "Wright map");
	IrtPanel *persons = &figure->panels[0], *items = &figure->panels[1 + n_facets];
	const Column *columns = list_columns(host, map, &n_columns);

	figure->n_columns = figure->n_panels;
	figure->panel_height = options->height > 0 ? options->height : round(0.48 * options->width);
	items->title = "Item difficulties";
	items->y = (IrtAxis){.low = map->low, .high = map->low + map->n_bins * map->step};
	for (IrtPanel *panel = persons; panel <= items; panel++)
	{
		panel->y = items->y;
		panel->share = 1.0 / figure->n_panels;
	}
	if (n_facets == 0)
	{
		persons->share = PERSONS_SHARE;
		items->share = 1 - PERSONS_SHARE;
	}
	persons->y.label = irt_scope_axis(&scope, irt_factor_direction(host, model, map->factor)).label;
	show_persons(host, map, persons);
	irt_wright_show_facets(&scope, map, figure, persons + 1);
	if (n_columns > 0 && n_columns * NARROWEST_COLUMN < items->share * (options->width - 30))
		show_item_columns(&scope, columns, n_columns, items);
	else
		show_item_counts(host, map, items);

	for (int t = 0; t < map->n_thresholds; t++)
		n_beyond += !is_shown(items, &map->thresholds[t]);
	if (n_beyond > 0)
		irt_figure_remark(host, figure,
						  irt_format(host,
									 "Difficulties beyond the scale, and not shown: %d of %d.",
									 n_beyond, map->n_thresholds));
	trim_scale(options, map, figure);
	return figure;
}
