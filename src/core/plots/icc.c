/* Item characteristic curves: of categories, boundaries or expected scores. */
#include <math.h>

#include "core/model/estimates.h"
#include "core/plots/icc_view.h"

#define MOST_TERSE_CURVES 12
#define SDS_AROUND_DOTS 3         /* in a small panel, where four would crowd them */
#define NARROWEST_GROUP_PANEL 170 /* in pixels */

const char *const irt_curve_kind_names[] = {"auto", "category", "boundary", "expected", NULL};

/* With several factors: the one factor that it loads on, or else the way it rises fastest. */
static void
choose_direction(IrtView *view, const IrtItem *item)
{
	IrtHost *host = view->scope->host;
	int n_loadings = 0, factor = 0;

	view->direction = view->scope->options->direction;
	if (view->direction || item->n_factors == 1)
		return;
	for (int f = 0; f < item->n_factors; f++)
		if (item->parameters[f] != 0)
		{
			n_loadings++;
			factor = f;
		}

	double *direction = irt_factor_direction(host, view->scope->model, factor);

	if (n_loadings > 1)
		(void) irt_unit_direction(host, item->parameters, item->n_factors, direction);
	view->direction = direction;
	view->reversed = n_loadings == 1 && item->parameters[factor] < 0;
}

static bool
splits_dots(const IrtIccOptions *icc)
{
	return icc->by_group && icc->observations && icc->observations->by_group;
}

static IrtView
view_at(const IrtPlotScope *scope, const IrtIccOptions *icc, int first)
{
	const IrtItem *item = &irt_scope_group_item(scope, first)->item;
	const bool ordered = irt_family_is_ordered(item->family), two = item->n_categories == 2;
	IrtView view = {scope, icc, first, irt_scope_item_end(scope, first), .kind = icc->curves};

	view.grouped = view.end > first + 1 || splits_dots(icc);

	/* A curve for each category of each group, or for each count or score, would be too many. */
	const bool summed = view.grouped || irt_family_has_one_intercept(item->family);

	if (view.kind == IRT_CURVES_AUTO)
		view.kind = two && ordered      ? IRT_CURVES_BOUNDARY
					: summed && ordered ? IRT_CURVES_EXPECTED
										: IRT_CURVES_CATEGORY;
	if (view.kind == IRT_CURVES_BOUNDARY && !ordered)
		view.kind = IRT_CURVES_CATEGORY;
	view.lowest = view.kind == IRT_CURVES_BOUNDARY;
	view.n_curves = view.kind == IRT_CURVES_EXPECTED ? 1 : item->n_categories - view.lowest;
	choose_direction(&view, item);
	return view;
}

double *
irt_view_rows(const IrtView *view, const IrtItem *item, double *p, int n)
{
	for (int i = 0; i < n && view->kind == IRT_CURVES_BOUNDARY; i++)
		irt_cumulate(item, p + i, (size_t) n);
	for (int i = 0; i < n && view->kind == IRT_CURVES_EXPECTED; i++)
	{
		p[i] *= irt_item_points(item, 0);
		for (int k = 1; k < item->n_categories; k++)
			p[i] += p[k * n + i] * irt_item_points(item, k);
	}
	return p + view->lowest * n;
}

static double *
curves_at(const IrtView *view, const IrtItem *along, const double *thetas, int n)
{
	double *etas = IRT_NEW_RAW(view->scope->host, double, n);
	double *p = IRT_NEW_RAW(view->scope->host, double, n * along->n_categories);

	irt_line_etas(along, &(IrtLine){thetas, n, NULL}, etas);
	irt_item_probabilities(along, etas, n, p, (size_t) n);
	return irt_view_rows(view, along, p, n);
}

IrtSeries
irt_view_series(const IrtView *view, const IrtGroupItem *group_item, int curve, const char *role)
{
	IrtSeries series = irt_group_item_series(view->scope, group_item, role);

	if (view->kind != IRT_CURVES_EXPECTED)
		series.category =
			irt_key_text(view->scope->host, group_item->item.categories[view->lowest + curve]);
	return series;
}

const char *
irt_view_legend(const IrtView *view, const IrtItem *item, int curve, const char *name)
{
	IrtHost *host = view->scope->host;

	if (view->n_curves == 1)
		return name;
	return irt_format(host, "%s%s%s%s", name ? name : "", name ? ": " : "",
					  view->kind == IRT_CURVES_BOUNDARY ? "\u2265 " : "",
					  irt_name_in_phrase(host, item->categories[view->lowest + curve]));
}

/* In a panel of its own, colour follows the group if there is one curve, and else the category. */
IrtStyle
irt_view_style(const IrtView *view, int curve, int group)
{
	if (view->n_curves * (view->end - view->first) >
		(view->icc->terse ? MOST_TERSE_CURVES : IRT_N_STYLES))
		return (IrtStyle){IRT_FAINT, 0};
	if (!view->grouped)
		return irt_style(curve);
	if (view->n_curves > 1)
		return (IrtStyle){curve, IRT_MAX(group, 0)};
	return group == IRT_ALL_GROUPS ? (IrtStyle){IRT_GREY, 0} : irt_style(group);
}

static void
add_marks(const IrtView *view, const IrtGroupItem *group_item, const IrtItem *along,
		  const IrtStyle *styles, IrtPanel *panel)
{
	IrtHost *host = view->scope->host;
	const double *thresholds =
		irt_group_item_summary(host, &(IrtGroupItem){.item = *along}).thresholds;
	const int decimals = 2 + irt_step_decimals(irt_round_step(panel->x.high - panel->x.low, 10));

	for (int k = 1; k < along->n_categories; k++)
	{
		const int curve = view->kind == IRT_CURVES_EXPECTED ? 0 : k - view->lowest;
		IrtSeries mark = irt_group_item_series(view->scope, group_item, "difficulty");

		if (!isfinite(thresholds[k - 1]))
			continue;

		const char *note = irt_number_text(host, thresholds[k - 1], decimals);

		mark.kind = IRT_GUIDES;
		mark.style = styles[curve];
		mark.category = irt_key_text(host, along->categories[k]);
		mark.n_points = 1;
		mark.x = &thresholds[k - 1];
		mark.y = curves_at(view, along, mark.x, 1) + curve;
		mark.notes = IRT_COPY(host, const char *, &note, 1);
		irt_panel_add(host, panel, mark);
	}
}

/* `styles` has one for each of the view's curves, and `name` starts their legends. */
static void
add_curves(const IrtView *view, const IrtGroupItem *group_item, const IrtStyle *styles,
		   const char *name, IrtPanel *panel)
{
	IrtHost *host = view->scope->host;
	const IrtLine *line = &view->scope->line;
	const IrtItem along = irt_item_along(host, &group_item->item, view->direction);
	const double *values = curves_at(view, &along, line->thetas, line->n_points);

	for (int c = 0; c < view->n_curves; c++)
	{
		IrtSeries series = irt_view_series(view, group_item, c, irt_curve_kind_names[view->kind]);

		series.style = styles[c];
		series.y = values + c * line->n_points;
		series.tip = irt_view_legend(view, &along, c, name);
		series.legend = styles[c].colour == IRT_FAINT ? NULL : series.tip;
		irt_panel_add(host, panel, series);
	}
	if (view->icc->marks)
		add_marks(view, group_item, &along, styles, panel);
	host->poll(host);
}

/* Where items share a panel, `next_style` counts their curves; it is IRT_FAINT for too many. */
static void
add_item(const IrtView *view, int *next_style, IrtPanel *panel)
{
	const IrtPlotScope *scope = view->scope;
	const IrtObservations *observations = view->icc->observations;
	IrtStyle styles[IRT_MAX_CATEGORIES] = {{0}};

	for (int i = view->first; i < view->end; i++)
	{
		const IrtGroupItem *group_item = irt_scope_group_item(scope, i);
		const bool shared = group_item->group == IRT_ALL_GROUPS;
		const char *name = NULL;

		for (int c = 0; c < view->n_curves; c++)
			styles[c] = !next_style                ? irt_view_style(view, c, group_item->group)
						: *next_style == IRT_FAINT ? (IrtStyle){IRT_FAINT, 0}
												   : irt_style((*next_style)++);
		if (next_style)
			name = irt_group_item_name(scope->host, scope->model, group_item);
		else if (view->grouped && !shared)
			name = irt_group_name(scope->host, scope->model->groups[group_item->group]);
		else if (view->grouped && view->n_curves == 1 && !view->icc->terse)
			name = "All groups";
		add_curves(view, group_item, styles, name, panel);

		if (splits_dots(view->icc))
			irt_view_add_dots_by_group(view, i, panel);
		else if (observations)
			irt_view_add_dots(view, group_item, &observations->pooled[scope->group_items[i]],
							  styles, name, NULL, panel);
	}
}

/* The curves and dots of one group of the data, over the reference group's curve if that differs.
 */
static void
add_item_in_group(IrtView view, int g, IrtPanel *panel)
{
	const IrtPlotScope *scope = view.scope;
	const IrtModel *model = scope->model;
	const IrtObservations *observations = view.icc->observations;
	const IrtKey *key = &observations->data->groups[g];
	const int group = model->grouped ? irt_key_find(model->groups, model->n_groups, *key) : 0;
	const int first = view.first, end = view.end;
	IrtStyle styles[IRT_MAX_CATEGORIES] = {{0}};

	view.grouped = false;
	view.end = first + 1;
	for (int c = 0; c < view.n_curves; c++)
		styles[c] = irt_view_style(&view, c, group);
	for (int i = first; i < end; i++)
	{
		const IrtGroupItem *group_item = irt_scope_group_item(scope, i);

		if (irt_group_item_serves(group_item, group))
		{
			add_curves(&view, group_item, styles, NULL, panel);
			irt_view_add_dots(&view, group_item, &observations->by_group[g][scope->group_items[i]],
							  styles, NULL, key, panel);
		}
		else if (view.n_curves == 1 && irt_group_item_serves(group_item, model->reference_group))
			add_curves(&view, group_item, &(IrtStyle){IRT_GREY, 1}, "Reference group", panel);
	}
}

/* Makes the panel's y axis wide enough for one more item. */
static void
extend_axis(const IrtView *view, IrtPanel *panel)
{
	const IrtItem *item = &irt_scope_group_item(view->scope, view->first)->item;
	const bool scores = view->kind == IRT_CURVES_EXPECTED;
	const double low = scores ? irt_item_points(item, 0) : 0;
	const double high = scores ? irt_item_points(item, item->n_categories - 1) : 1;
	const char *label = scores ? "Expected score" : "Probability";

	if (!panel->y.label)
		panel->y = (IrtAxis){.label = label, .low = low, .high = high};
	else if (strcmp(panel->y.label, label) != 0)
		panel->y.label = "Expected score";
	panel->y.low = fmin(panel->y.low, low);
	panel->y.high = fmax(panel->y.high, high);
}

static bool
check_request(const IrtPlotScope *scope, const IrtIccOptions *icc)
{
	const double *direction = scope->options->direction;

	if (icc->observations && direction)
		return IRT_FAIL(scope->host, IRT_BAD_ARGUMENT, "Leave out direction or data.",
						"observed proportions lie along each item's own direction");
	if (icc->together == IRT_YES && icc->by_group)
		return IRT_FAIL(scope->host, IRT_BAD_ARGUMENT, NULL,
						"by_group needs a panel for each item, so it cannot go with together");
	if (icc->together == IRT_YES && scope->model->n_factors > 1 && !direction)
		return IRT_FAIL(scope->host, IRT_BAD_ARGUMENT,
						"Pass direction: ARRAY[1, 0] is along the first of two factors.",
						"items of several factors share a panel only along one direction");
	return irt_scope_require_few(scope);
}

static void
explain(const IrtPlotScope *scope, const IrtIccOptions *icc, IrtFigure *figure)
{
	bool ranges = false;

	for (int p = 0; p < figure->n_panels; p++)
		for (const IrtSeries *series = figure->panels[p].first; series; series = series->next)
			ranges |= series->kind == IRT_RANGES;
	if (icc->observations)
		irt_figure_remark(scope->host, figure, "Dots: observed.");
	if (ranges)
		irt_figure_remark(scope->host, figure, "Bars: where the model expects 95% of them.");
	if (icc->marks)
		irt_figure_remark(scope->host, figure, "Dotted lines: difficulties.");
}

int
irt_icc_panels_an_item(const IrtIccOptions *icc)
{
	return splits_dots(icc) && icc->observations->data->n_groups > 2
			   ? icc->observations->data->n_groups
			   : 1;
}

static bool
dots_lie_within(const IrtPlotScope *scope, const IrtIccOptions *icc, double low, double high)
{
	const IrtObservations *observations = icc->observations;
	bool within = true;

	for (int g = 0; g < (splits_dots(icc) ? observations->data->n_groups : 1); g++)
		for (int i = 0; i < scope->n_group_items; i++)
		{
			const IrtObservedCurve *seen =
				(splits_dots(icc) ? observations->by_group[g] : observations->pooled) +
				scope->group_items[i];

			for (int b = 0; b < seen->n_bins; b++)
				within &= seen->bins[b].theta > low && seen->bins[b].theta < high;
		}
	return within;
}

/* Small panels show less of theta, if that loses no dots. `narrowed` must outlive the scope. */
static bool
close_in_on_dots(IrtPlotScope *scope, const IrtIccOptions *icc, IrtPlotOptions *narrowed)
{
	*narrowed = *scope->options;
	if (!icc->observations || !isnan(narrowed->theta_min) || !isnan(narrowed->theta_max) ||
		(!icc->terse && scope->n_items * irt_icc_panels_an_item(icc) == 1))
		return true;
	irt_population_range(scope->model, SDS_AROUND_DOTS, &narrowed->theta_min, &narrowed->theta_max);
	return !dots_lie_within(scope, icc, narrowed->theta_min, narrowed->theta_max) ||
		   irt_scope_open(scope->host, scope->model, narrowed, scope->line.n_points, scope);
}

static const char *
panel_title(const IrtView *view, bool split, int g)
{
	IrtHost *host = view->scope->host;
	const IrtKey item =
		view->scope->model->keys[irt_scope_group_item(view->scope, view->first)->key];
	const char *group =
		split ? irt_group_name(host, view->icc->observations->data->groups[g]) : NULL;

	if (view->icc->terse)
		return group;
	return group ? irt_format(host, "%s: %s", irt_name_in_phrase(host, item), group)
				 : irt_key_text(host, item);
}

IrtFigure *
irt_figure_icc(IrtHost *host, const IrtModel *model, const IrtPlotOptions *options,
			   const IrtIccOptions *icc)
{
	static const char *const titles[] = {"Item characteristic curves",
										 "Category characteristic curves",
										 "Boundary characteristic curves", "Expected item scores"};
	IrtPlotOptions narrowed;
	IrtPlotScope scope;

	if (!irt_scope_open(host, model, options, icc->terse ? 81 : 161, &scope) ||
		!check_request(&scope, icc) || !close_in_on_dots(&scope, icc, &narrowed))
		return NULL;

	IrtView *views = IRT_NEW_RAW(host, IrtView, scope.n_items);
	int n_curves = 0;

	for (int i = 0, first = 0; i < scope.n_items; first = views[i++].end)
	{
		views[i] = view_at(&scope, icc, first);
		n_curves += views[i].n_curves * (views[i].end - first);
	}

	const bool simple = n_curves == scope.n_items && n_curves > 1 && !icc->observations &&
						(model->n_factors == 1 || options->direction);
	const bool together = icc->together == IRT_AUTOMATIC ? simple : icc->together == IRT_YES;
	const bool split = irt_icc_panels_an_item(icc) > 1 &&
					   scope.n_items * irt_icc_panels_an_item(icc) <= IRT_MAX_PLOTTED_ITEMS;
	const int n_each = split ? irt_icc_panels_an_item(icc) : 1;
	IrtFigure *figure =
		irt_scope_figure(&scope, together ? 1 : scope.n_items * n_each, titles[icc->curves]);
	int next_style = n_curves > IRT_N_STYLES ? IRT_FAINT : 0;

	if (split && (icc->terse || scope.n_items > 1) &&
		n_each * NARROWEST_GROUP_PANEL <= options->width)
		figure->n_columns = n_each;
	for (int p = 0; p < scope.n_items * n_each; p++)
	{
		const IrtView *view = &views[p / n_each];
		IrtPanel *panel = &figure->panels[together ? 0 : p];

		panel->title = together ? NULL : panel_title(view, split, p % n_each);
		panel->x = irt_scope_axis(&scope, view->direction);
		extend_axis(view, panel);
		if (split)
			add_item_in_group(*view, p % n_each, panel);
		else
			add_item(view, together ? &next_style : NULL, panel);
	}
	if (icc->terse)
		figure->subtitle = NULL;
	else
		explain(&scope, icc, figure);
	return figure;
}
