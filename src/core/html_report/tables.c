/* The tables of a report: items, the effects of a design, DIF and dependent pairs. */
#include <math.h>
#include <stdlib.h>

#include "core/base/sort.h"
#include "core/curves/curves.h"
#include "core/facets/effects.h"
#include "core/html_report/sections.h"

#define FEWEST_DIF_ROWS 10
#define MOST_DIF_ROWS 50

/* The optional columns of the table of items. */
typedef struct Columns
{
	bool group;
	bool family;
	bool n;
	bool slopes;
	bool classical_form;
	bool thresholds;
	bool guessing;
	bool upper;
	bool notes;
} Columns;

static Columns
choose_columns(const IrtPage *page)
{
	const IrtModel *model = page->model;
	Columns columns = {.group = irt_items_differ_by_group(model),
					   .n = model->fit || page->findings->data,
					   .slopes = model->n_factors > 1};

	for (const IrtGroupItem *group_item = model->group_items;
		 group_item < model->group_items + model->n_group_items; group_item++)
	{
		const IrtFamily *family = group_item->item.family;

		columns.family |= family != model->group_items[0].item.family || !model->fit;
		columns.slopes |= !irt_family_is_ordered(family);
		columns.classical_form |= irt_family_is_ordered(family);
		columns.thresholds |= group_item->item.n_categories > 2 || !irt_family_is_ordered(family);
		columns.guessing |= irt_family_has(family, IRT_GUESSING);
		columns.upper |= irt_family_has(family, IRT_UPPER);
		columns.notes |= page->findings->kinds[group_item->key] != 0;
	}
	return columns;
}

static void
write_item_heading(const IrtPage *page, Columns columns, IrtWriter *out)
{
	const struct
	{
		const char *name;
		bool shown;
		bool words;
	} headings[] = {
		{"Item", true, true},
		{"Group", columns.group, true},
		{"Model", columns.family, true},
		{"N", columns.n},
		{"Discrimi\u00adnation", columns.classical_form},
		{"Difficulty", columns.classical_form},
		{"Slopes", columns.slopes},
		{"Thresholds", columns.thresholds},
		{"Guessing", columns.guessing},
		{"Upper", columns.upper},
		{"Mean", page->classical != NULL},
		{"Item-rest\u00a0r", page->classical != NULL},
		{"Fit \u03c7\u00b2 (df)", page->findings->item_fit != NULL},
		{"Adj.\u00a0p", page->findings->item_fit != NULL},
		{"Infit", page->findings->item_fit != NULL},
		{"Outfit", page->findings->item_fit != NULL},
		{"Notes", columns.notes, true},
	};

	irt_markup(out, "<div class=\"table\"><table><thead><tr>");
	for (size_t i = 0; i < sizeof(headings) / sizeof(headings[0]); i++)
		if (headings[i].shown)
			irt_markup(out, headings[i].words ? "<th class=\"words\">%s</th>" : "<th>%s</th>",
					   headings[i].name);
	irt_markup(out, "</tr></thead><tbody>\n");
}

/* By factor, and for a nominal item by category. */
static void
write_slopes(IrtHost *host, const IrtModel *model, const IrtGroupItem *group_item, IrtWriter *out)
{
	int n, n_written = 0;
	const IrtItemParameter *parameters = irt_group_item_parameters(host, group_item, &n);

	irt_markup(out, "<td class=\"list\">");
	for (const IrtItemParameter *slope = parameters; slope < parameters + n; slope++)
	{
		if (strcmp(slope->name, "slope") != 0 || !irt_group_item_loads(group_item, slope->factor) ||
			(model->n_factors == 1 && slope->category < 0))
			continue;
		irt_markup(out, "%s", n_written++ > 0 ? ", " : "");
		if (model->n_factors > 1)
			irt_markup(out, "<small><bdi>%s</bdi>:</small>&#160;",
					   irt_key_text(host, model->factors[slope->factor]));
		irt_markup(out, "%s", irt_number_text(host, slope->estimate.value, 2));
	}
	irt_markup(out, "</td>");
}

/* Those of a count or a bounded score follow from the first and the last. */
static void
write_thresholds(IrtHost *host, const IrtItem *item, const double *thresholds, IrtWriter *out)
{
	const int n = item->n_categories - 1;

	irt_markup(out, "<td class=\"list\">");
	if (n > 2 && irt_family_has_one_intercept(item->family))
		irt_markup(out, "%s to %s", irt_number_text(host, thresholds[0], 2),
				   irt_number_text(host, thresholds[n - 1], 2));
	else if (n > 1 || !irt_family_is_ordered(item->family))
		for (int k = 0; k < n; k++)
			irt_markup(out, "%s%s", k > 0 ? ", " : "", irt_number_text(host, thresholds[k], 2));
	irt_markup(out, "</td>");
}

static void
write_parameters(const IrtPage *page, Columns columns, const IrtGroupItem *group_item,
				 IrtWriter *out)
{
	IrtHost *host = page->host;
	const IrtItemSummary summary = irt_group_item_summary(host, group_item);

	if (columns.classical_form)
	{
		irt_estimate_cell(host, out, summary.discrimination);
		irt_estimate_cell(host, out, summary.difficulty);
	}
	if (columns.slopes)
		write_slopes(host, page->model, group_item, out);
	if (columns.thresholds)
		write_thresholds(host, &group_item->item, summary.thresholds, out);
	if (columns.guessing)
		irt_estimate_cell(host, out, summary.guessing);
	if (columns.upper)
		irt_estimate_cell(host, out, summary.upper);
}

static IrtClassicalItem
classical_item(const IrtPage *page, int item)
{
	const IrtData *data = page->findings->data;
	const int found = data && page->classical
						  ? irt_key_find(data->items, data->n_items, page->model->keys[item])
						  : -1;

	return found >= 0 ? page->classical->items[found]
					  : (IrtClassicalItem){.mean = NAN, .item_rest = NAN};
}

/* These are of the item in all groups together. */
static void
write_checks(const IrtPage *page, Columns columns, int item, IrtWriter *out)
{
	IrtHost *host = page->host;

	if (page->classical)
	{
		const IrtClassicalItem classical = classical_item(page, item);
		const bool ordered = irt_family_is_ordered(
			page->model->group_items[page->model->first_group_item[item]].item.family);

		irt_number_cell(host, out, ordered ? classical.mean : NAN, 2);
		irt_number_cell(host, out, ordered ? classical.item_rest : NAN, 2);
	}
	if (page->findings->item_fit)
	{
		const IrtItemFit *fit = &page->findings->item_fit[item];

		irt_markup(out, "<td>%s", irt_number_text(host, fit->s_x2, 1));
		if (!isnan(fit->p))
			irt_markup(out, " <small>(%s)</small>", irt_number_text(host, fit->df, 0));
		irt_markup(out, "</td><td>%s</td>", irt_p_text(host, fit->p_adjusted));
		irt_number_cell(host, out, fit->infit, 2);
		irt_number_cell(host, out, fit->outfit, 2);
	}
	if (columns.notes)
	{
		irt_markup(out, "<td class=\"words\">");
		irt_write_tags(out, page->findings->kinds[item]);
		irt_markup(out, "</td>");
	}
}

static void
write_group_item(const IrtPage *page, Columns columns, int e, IrtWriter *out)
{
	IrtHost *host = page->host;
	const IrtModel *model = page->model;
	const IrtGroupItem *group_item = &model->group_items[e];
	const bool first = e == model->first_group_item[group_item->key];
	const int n_checks = 2 * !!page->classical + 4 * !!page->findings->item_fit + columns.notes;

	if (first)
	{
		irt_markup(out, "<tr id=\"item-%d\"><td class=\"words\">", group_item->key);
		irt_write_item_link(page, out, group_item->key, true);
		irt_markup(out, "</td>");
	}
	else
		irt_markup(out, "<tr class=\"more\"><td></td>");
	if (group_item->group != IRT_ALL_GROUPS)
		irt_name_cell(host, out, model->groups[group_item->group]);
	else if (columns.group)
		irt_markup(out, "<td class=\"words quiet\">all</td>");
	if (columns.family)
		irt_markup(out, "<td class=\"words\">%s%s</td>", group_item->item.family->name,
				   group_item->item.link == IRT_PROBIT ? " probit" : "");
	if (columns.n)
		irt_number_cell(host, out,
						model->fit ? group_item->n : classical_item(page, group_item->key).n, 0);
	write_parameters(page, columns, group_item, out);
	if (first)
		write_checks(page, columns, group_item->key, out);
	else if (n_checks > 0)
		irt_markup(out, "<td colspan=\"%d\"></td>", n_checks);
	irt_markup(out, "</tr>\n");
}

static const char *
fit_method(const IrtPage *page)
{
	int n_latent = 0, n_summed = 0;

	for (int i = 0; i < page->model->n_items; i++)
	{
		const char *method = page->findings->item_fit[i].method;

		if (method)
			++*(strcmp(method, "latent") == 0 ? &n_latent : &n_summed);
	}
	if (n_summed == 0)
		return "along the latent trait";
	return n_latent == 0 ? "by S\u2011X\u00b2"
						 : "by S\u2011X\u00b2 or along the latent trait (see irt_item_fit)";
}

static void
explain_items(const IrtPage *page, Columns columns, IrtWriter *out)
{
	const IrtModel *model = page->model;

	irt_markup(out, "<p class=\"quiet\">");
	if (columns.classical_form && model->group_items[0].covariance)
		irt_markup(out, "Standard errors are in brackets. ");
	if (columns.classical_form && columns.thresholds)
		irt_markup(out, "An ordered item's difficulty is the mean of its thresholds. ");
	if (model->n_factors > 1)
		irt_markup(out, "Discrimination is the length of the slopes, and difficulties lie along "
						"them. ");
	if (model->exploratory)
		irt_markup(out, "Slopes are not rotated: see irt_loadings. ");
	if (page->findings->item_fit)
		irt_markup(
			out,
			"Fit is tested %s, and its p is adjusted for the false discovery rate over the items. ",
			fit_method(page));
	if (page->findings->item_fit && columns.group)
		irt_markup(out, "Mean and the columns after it cover all groups.");
	irt_markup(out, "</p>\n");
}

void
irt_write_items(const IrtPage *page, IrtWriter *out)
{
	IrtHost *host = page->host;
	const IrtModel *model = page->model;
	const Columns columns = choose_columns(page);

	irt_markup(out, "<section id=\"items\"><h2>Items</h2>\n");
	explain_items(page, columns, out);
	write_item_heading(page, columns, out);
	for (int i = 0; i < model->n_items; i++)
	{
		const IrtMark mark = irt_mark(host);
		const int item = page->findings->in_order[i];

		for (int e = model->first_group_item[item];
			 page->tabled[item] && e < model->first_group_item[item + 1]; e++)
			write_group_item(page, columns, e, out);
		irt_release(host, mark);
		host->poll(host);
	}
	irt_markup(out, "</tbody></table></div></section>\n");
}

/* Without answers, a level calls for attention by its size alone. */
static double
attention_of(const IrtEffect *effect)
{
	return isnan(effect->infit) ? fabs(effect->estimate) : effect->infit;
}

/* The least attention that earns one of a term's effects a row. */
static double
least_attention(IrtPage *page, const IrtDesignTerm *term, const IrtEffect *effects)
{
	IrtHost *host = page->host;
	const int n = term->n_effects, most = page->options->max_rows;
	double *values = IRT_NEW_RAW(host, double, n);

	if (n <= most)
		return -INFINITY;
	for (int level = 0; level < n; level++)
		values[level] = attention_of(&effects[level]);
	qsort(values, (size_t) n, sizeof(double), irt_ascending_doubles);
	irt_omit(page->findings, "report",
			 irt_format(host, "Some rows of the %s levels of \"%s\"", irt_number_text(host, n, 0),
						irt_key_text(host, term->name)),
			 "those that most need attention are shown. Raise max_rows for more.");
	return nextafter(values[n - 1 - most], INFINITY);
}

static void
write_effect(const IrtPage *page, const IrtDesignTerm *term, int level, const IrtEffect *effect,
			 IrtWriter *out)
{
	IrtHost *host = page->host;

	irt_markup(out, "<tr>");
	irt_name_cell(host, out, term->name);
	if (term->is_facet)
		irt_name_cell(host, out, term->levels[level]);
	else
		irt_markup(out, "<td class=\"words quiet\">per unit</td>");
	irt_estimate_cell(host, out, (IrtEstimate){effect->estimate, effect->se});
	irt_number_cell(host, out, effect->n, 0);
	irt_number_cell(host, out, effect->fair_average, 2);
	if (page->findings->item_fit)
	{
		irt_markup(out,
				   effect->infit > IRT_NOISY_INFIT ? "<td><mark>%s</mark></td>" : "<td>%s</td>",
				   irt_number_text(host, effect->infit, 2));
		irt_number_cell(host, out, effect->outfit, 2);
	}
	irt_markup(out, "</tr>\n");
}

bool
irt_write_effects(IrtPage *page, IrtWriter *out)
{
	const IrtItemDesign *design = page->model->design;
	const IrtFindings *findings = page->findings;

	if (!design)
		return true;

	IrtEffect **effects = irt_design_effects(
		page->host, page->model, findings->item_fit ? findings->data : NULL, &findings->check);

	if (!effects)
		return false;
	irt_markup(out,
			   "<section id=\"effects\"><h2>Effects</h2>\n<p class=\"quiet\">A positive "
			   "estimate is harder, as for a severe rater. Those of a facet add to 0. The fair "
			   "average is the expected mark of an average person, all else being average.</p>\n"
			   "<div class=\"table\"><table><thead><tr><th class=\"words\">Facet</th>"
			   "<th class=\"words\">Level</th><th>Estimate</th><th>N</th><th>Fair average</th>");
	irt_markup(out, findings->item_fit ? "<th>Infit</th><th>Outfit</th></tr></thead><tbody>\n"
									   : "</tr></thead><tbody>\n");
	for (int t = 0; t < design->n_terms; t++)
	{
		const double least = least_attention(page, &design->terms[t], effects[t]);

		for (int level = 0; level < design->terms[t].n_effects; level++)
			if (attention_of(&effects[t][level]) >= least)
				write_effect(page, &design->terms[t], level, &effects[t][level], out);
	}
	irt_markup(out, "</tbody></table></div></section>\n");
	return true;
}

/* Those that matter first, and then by size. */
static int
compare_dif(const void *a, const void *b)
{
	const IrtDifRow *x = a, *y = b;
	const double size_x = fmax(irt_dif_size(x), -1);
	const double size_y = fmax(irt_dif_size(y), -1);

	if (irt_dif_matters(x) != irt_dif_matters(y))
		return irt_dif_matters(y) - irt_dif_matters(x);
	if (size_x != size_y)
		return (size_x < size_y) - (size_x > size_y);
	return x->item != y->item ? x->item - y->item : x->group - y->group;
}

static void
write_dif_row(const IrtPage *page, const IrtDifRow *row, IrtWriter *out)
{
	IrtHost *host = page->host;
	const char *class = row->mantel.ets_class ? row->mantel.ets_class : "";

	irt_markup(out, "<tr>");
	irt_name_cell(host, out, page->findings->data->items[row->item]);
	irt_name_cell(host, out, page->findings->data->groups[row->group]);
	irt_number_cell(host, out, row->test.chi2, 1);
	irt_markup(out, "<td>%s</td>", irt_p_text(host, row->test.p_adjusted));
	irt_number_cell(host, out, row->mantel.odds_ratio, 2);
	irt_number_cell(host, out, row->mantel.ets_delta, 2);
	irt_number_cell(host, out, row->mantel.effect_size, 2);
	irt_markup(out, irt_dif_matters(row) ? "<td><mark>%s</mark></td></tr>\n" : "<td>%s</td></tr>\n",
			   class);
}

static const char *
dif_method(const IrtDif *dif)
{
	for (const IrtDifRow *row = dif->rows; row < dif->rows + dif->n_rows; row++)
		if (row->matching && strcmp(row->matching, "latent_score") == 0)
			return "Tests of persons matched on the latent score";
	return "Mantel-Haenszel tests of persons matched on the sum score";
}

void
irt_write_dif(const IrtPage *page, IrtWriter *out)
{
	IrtHost *host = page->host;
	const IrtDif *dif = page->findings->dif;
	int n_shown = 0;

	if (!dif)
		return;

	IrtDifRow *rows = IRT_COPY(host, IrtDifRow, dif->rows, dif->n_rows);

	qsort(rows, (size_t) dif->n_rows, sizeof(IrtDifRow), compare_dif);
	while (n_shown < IRT_MIN(dif->n_rows, MOST_DIF_ROWS) &&
		   (n_shown < FEWEST_DIF_ROWS || irt_dif_matters(&rows[n_shown])))
		n_shown++;
	irt_markup(out,
			   "<section id=\"dif\"><h2>Differential item functioning</h2>\n<p class=\"quiet\">"
			   "%s, against group <bdi>%s</bdi>. A positive delta or effect size "
			   "favours the group named. ETS class A is negligible, B moderate and C large.",
			   dif_method(dif),
			   irt_key_text(host, page->findings->data->groups[dif->reference_group]));
	if (n_shown < dif->n_rows)
		irt_markup(out, " The %d largest of %d are shown; irt_dif_mh gives all.", n_shown,
				   dif->n_rows);
	irt_markup(out, "</p>\n<div class=\"table\"><table><thead><tr><th class=\"words\">Item</th>"
					"<th class=\"words\">Group</th><th>Chi-square</th><th>Adj. p</th>"
					"<th>Odds ratio</th><th>ETS delta</th><th>Effect size</th><th>Class</th></tr>"
					"</thead><tbody>\n");
	for (int i = 0; i < n_shown; i++)
		write_dif_row(page, &rows[i], out);
	irt_markup(out, "</tbody></table></div></section>\n");
}

void
irt_write_dependence(const IrtPage *page, IrtWriter *out)
{
	IrtHost *host = page->host;
	const int n = page->findings->n_dependent_pairs;

	if (n == 0)
		return;
	irt_markup(
		out,
		"<section id=\"dependence\"><h2>Local dependence</h2>\n<p class=\"quiet\">Pairs whose "
		"Q3, the correlation of their residuals, is above the mean by more than %s "
		"and more than %s/&#8730;N.",
		irt_number_text(host, IRT_DEPENDENT_Q3, 1), irt_number_text(host, IRT_DEPENDENT_SES, 0));
	irt_markup(out, " Its sign is reversed for items with opposite slopes.");
	if (n > IRT_PAIRS_LISTED)
		irt_markup(out,
				   " The %d largest of %s are shown, and marked among the items; "
				   "irt_local_dependence gives all.",
				   IRT_PAIRS_LISTED, irt_number_text(host, n, 0));
	irt_markup(
		out,
		"</p>\n<div class=\"table\"><table><thead><tr><th class=\"words\">Item</th>"
		"<th class=\"words\">Item</th><th>Q3 less the mean</th><th>N</th></tr></thead><tbody>\n");
	for (int i = 0; i < IRT_MIN(n, IRT_PAIRS_LISTED); i++)
	{
		irt_markup(out, "<tr>");
		irt_name_cell(host, out, page->model->keys[page->findings->pairs[i].first]);
		irt_name_cell(host, out, page->model->keys[page->findings->pairs[i].second]);
		irt_number_cell(host, out, page->findings->pairs[i].q3, 2);
		irt_number_cell(host, out, page->findings->pairs[i].n, 0);
		irt_markup(out, "</tr>\n");
	}
	irt_markup(out, "</tbody></table></div></section>\n");
}
