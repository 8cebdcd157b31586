/* The pictures of a report. Widths are those at which the page's style shows them on a screen. */
#include <math.h>

#include "core/html_report/sections.h"
#include "core/plots/scope.h"

#define FULL_WIDTH 1040
#define PLOT_HEIGHT 240
#define MOST_WRIGHT_MAPS 6
#define MOST_GROUPS_DRAWN 6
#define MOST_ITEM_CURVES 14 /* in one panel */

static bool
write_figure(IrtHost *host, IrtFigure *figure, IrtWriter *out)
{
	if (!figure)
		return false;
	figure->legend_line = true;
	if (figure->panel_height == 0 && !figure->square)
		figure->panel_height = PLOT_HEIGHT;
	irt_markup(out, figure->width == FULL_WIDTH ? "<figure class=\"wide\">" : "<figure>");
	irt_draw_figure(host, figure, out);
	irt_markup(out, "</figure>");
	return true;
}

static IrtPlotOptions
sized(double width)
{
	IrtPlotOptions options = irt_plot_defaults();

	options.width = width;
	return options;
}

/* Discrimination against difficulty: a view of more items than their curves could show. */
static IrtFigure *
item_map(const IrtPage *page, double width)
{
	IrtHost *host = page->host;
	const IrtModel *model = page->model;
	IrtFigure *figure = irt_figure_new(host, 1, width, "Discrimination and difficulty", NULL);
	IrtPanel *panel = figure->panels;
	double easiest = INFINITY, hardest = -INFINITY, lowest = 0, highest = 0, low, high;
	bool beyond = false;

	irt_population_range(model, IRT_SDS_SHOWN + 1, &low, &high);
	for (int pass = 0; pass < 2; pass++)
		for (const IrtGroupItem *group_item = model->group_items;
			 group_item < model->group_items + model->n_group_items; group_item++)
		{
			const bool flagged = page->findings->kinds[group_item->key] != 0;

			if (flagged != pass || !page->tabled[group_item->key])
				continue;

			const IrtItemSummary summary = irt_group_item_summary(host, group_item);
			const double difficulty = summary.difficulty.value, y = summary.discrimination.value;
			const double x = fmax(low, fmin(difficulty, high));
			const double *point = IRT_COPY(host, double, ((double[]){x, y, 0.4}), 3);

			if (isnan(difficulty) || isnan(y))
				continue;
			beyond |= x != difficulty;
			easiest = fmin(easiest, x);
			hardest = fmax(hardest, x);
			lowest = fmin(lowest, y);
			highest = fmax(highest, y);
			irt_panel_add(host, panel,
						  (IrtSeries){IRT_DOTS,
									  {flagged, 2 * flagged},
									  .legend = flagged ? "Needs attention" : "No concern",
									  .tip = irt_group_item_name(host, model, group_item),
									  .role = "item",
									  .n_points = 1,
									  .x = point,
									  .y = point + 1,
									  .sizes = point + 2});
		}
	if (!panel->first)
		return NULL;

	const double margin = fmax(0.05 * (hardest - easiest), 0.1 + 1e-3 * fabs(hardest));

	if (beyond)
		irt_figure_remark(host, figure,
						  "Difficulties far beyond the persons are drawn at the edge.");
	panel->x = (IrtAxis){"Difficulty", easiest - margin, hardest + margin};
	panel->y = (IrtAxis){"Discrimination", 1.1 * lowest, 1.1 * highest + 1e-3};
	return figure;
}

static bool
write_wright_maps(IrtPage *page, IrtWriter *out, double width)
{
	IrtHost *host = page->host;
	const IrtModel *model = page->model;
	IrtPlotOptions options = sized(width);
	/* With several factors, scoring everybody for each map would cost more than all the rest. */
	const IrtData *data = model->n_factors == 1 ? page->findings->data : NULL;

	options.height = width == FULL_WIDTH ? 320 : PLOT_HEIGHT;
	for (int f = 0; f < IRT_MIN(model->n_factors, MOST_WRIGHT_MAPS); f++)
	{
		IrtWrightMap map;

		if (!irt_wright_map(host, model, data, &page->findings->check, &options, f, &map) ||
			!write_figure(host, irt_figure_wright(host, model, &options, &map), out))
			return false;
	}
	return true;
}

static bool
write_one_factor(IrtPage *page, IrtWriter *out)
{
	IrtHost *host = page->host;
	const IrtModel *model = page->model;
	/* The whole width, where that lets the Wright map name its items. */
	const bool wide = model->n_group_items > 24 && model->n_group_items <= 54;
	const IrtPlotOptions options = sized(wide ? FULL_WIDTH : FULL_WIDTH / 2.0);
	IrtFigure *items = model->n_group_items <= MOST_ITEM_CURVES
						   ? irt_figure_item_information(host, model, &options)
						   : item_map(page, options.width);

	if (items)
		write_figure(host, items, out);
	return write_wright_maps(page, out, items ? options.width : FULL_WIDTH);
}

static bool
write_several_factors(IrtPage *page, IrtWriter *out)
{
	IrtHost *host = page->host;
	const IrtModel *model = page->model;
	IrtPlotOptions half = sized(FULL_WIDTH / 2.0);
	IrtSurface surface;

	if (irt_items_differ_by_group(model))
		half.group = model->reference_group;
	return irt_surface(host, model, &half, (int[]){0, 1}, &surface) &&
		   write_figure(host, irt_figure_contour(host, model, &half, &surface, false), out) &&
		   write_figure(host, irt_figure_contour(host, model, &half, &surface, true), out) &&
		   write_wright_maps(page, out, half.width);
}

bool
irt_write_test_plots(IrtPage *page, IrtWriter *out)
{
	IrtHost *host = page->host;
	const IrtModel *model = page->model;
	const bool one_factor = model->n_factors == 1;
	IrtPlotOptions options = sized(one_factor ? FULL_WIDTH / 2.0 : FULL_WIDTH);
	const IrtNumbers none = {0};

	if (model->n_factors > MOST_WRIGHT_MAPS)
		irt_omit(page->findings, "report", "Wright maps of the later factors",
				 "call irt_plot_wright.");
	if (model->n_factors > 2)
		irt_omit(page->findings, "report", "Contours beyond the first two factors",
				 "call irt_plot_contour.");
	if (model->n_groups > MOST_GROUPS_DRAWN && irt_items_differ_by_group(model))
	{
		options.group = model->reference_group;
		irt_omit(page->findings, "report", "Test curves of all groups but the reference",
				 "call irt_plot_information and irt_plot_tcc with group_id.");
	}

	const IrtMark mark = irt_mark(host);

	irt_markup(out, "<section id=\"test-plots\"><h2>The test</h2>\n");
	if (!write_figure(host, irt_figure_test_information(host, model, &options, true, none, none),
					  out) ||
		!write_figure(host, irt_figure_tcc(host, model, &options, none, none), out) ||
		!(one_factor ? write_one_factor(page, out) : write_several_factors(page, out)))
		return false;
	irt_markup(out, "</section>\n");
	irt_release(host, mark);
	return true;
}

/* Three, if an item has many curves, or if they take no more rows than four would. */
static int
plots_to_a_row(const IrtModel *model)
{
	for (int e = 0; e < model->n_group_items; e++)
		if (model->group_items[e].item.n_categories > 4)
			return 3;
	return (model->n_items + 2) / 3 == (model->n_items + 3) / 4 ? 3 : 4;
}

static bool
write_item_plot(const IrtPage *page, const IrtObservations *observations, int item, int n_columns,
				IrtWriter *out)
{
	IrtHost *host = page->host;
	const IrtModel *model = page->model;
	const IrtMark mark = irt_mark(host);
	const IrtIccOptions icc = {.together = IRT_NO,
							   .observations = observations,
							   .by_group = (page->findings->kinds[item] & IRT_FOUND_ANY_DIF) != 0,
							   .terse = true};
	const bool wide = irt_icc_panels_an_item(&icc) > 1;
	IrtPlotOptions options = sized(wide ? FULL_WIDTH : (double) FULL_WIDTH / n_columns);

	options.items = &model->keys[item];
	options.n_items = 1;
	options.title = "";

	IrtFigure *figure = irt_figure_icc(host, model, &options, &icc);

	if (!figure)
		return false;
	figure->name = irt_key_text(host, model->keys[item]);
	irt_markup(out, "<figure id=\"plot-%d\"%s><figcaption><b>", item, wide ? " data-by-group" : "");
	irt_write_item_link(page, out, item, false);
	irt_markup(out, "</b>");
	irt_write_tags(out, page->findings->kinds[item]);
	irt_markup(out, "</figcaption>");
	irt_draw_figure(host, figure, out);
	irt_markup(out, "</figure>");
	irt_release(host, mark);
	return true;
}

/* NULL if there are none. */
static const IrtObservations *
observe(IrtPage *page)
{
	IrtHost *host = page->host;
	IrtObservations *observations = IRT_NEW(host, IrtObservations, 1);
	bool by_group = false;

	if (!page->findings->data)
		return NULL;
	for (int item = 0; item < page->model->n_items; item++)
		by_group |= page->plotted[item] && (page->findings->kinds[item] & IRT_FOUND_ANY_DIF) != 0;
	if (by_group && page->findings->data->n_groups > MOST_GROUPS_DRAWN)
	{
		by_group = false;
		irt_omit(page->findings, "report", "Observed proportions by group",
				 "there are too many groups for small plots. Call irt_plot_icc.");
	}
	if (irt_observe(host, page->model, page->findings->data, &page->findings->check, by_group, 0,
					observations))
		return observations;
	irt_omit(page->findings, "report", "Observed proportions",
			 irt_format(host, "%s.", host->error.message));
	return NULL;
}

bool
irt_write_item_plots(IrtPage *page, IrtWriter *out)
{
	const int n_items = page->model->n_items, most = page->options->max_plots;

	if (most == 0)
		return true;

	const IrtObservations *observations = observe(page);
	const int n_columns = plots_to_a_row(page->model);

	irt_markup(out,
			   "<section id=\"item-plots\" class=\"%s\"><h2>Item characteristic curves</h2>\n"
			   "<p class=\"quiet\">Curves are the model's.",
			   n_columns == 3 ? "thirds" : "quarters");
	if (observations)
		irt_markup(out, " Dots are observed, among persons placed by their other answers. Any bars "
						"show where the model expects 95%% of them.");
	if (n_items > most)
		irt_markup(out, " Of %d items, the %d that most need attention are shown.", n_items, most);
	irt_markup(out, "</p>\n<div>");
	for (int i = 0; i < IRT_MIN(n_items, most); i++)
		if (!write_item_plot(
				page, observations,
				(n_items > most ? page->findings->ranked : page->findings->in_order)[i], n_columns,
				out))
			return false;
	irt_markup(out, "</div></section>\n");
	return true;
}
