/* The sections about the whole test: the fit, the population, reliability and overall fit. */
#include <math.h>

#include "core/data/covariates.h"
#include "core/html_report/sections.h"

#define MOST_LATENT_ROWS 200

static void
write_fact(IrtWriter *out, const char *name, const char *value)
{
	irt_markup(out, "<div><dt>%s</dt><dd>%s</dd></div>\n", name, value);
}

/* Nothing for NaN. */
static void
write_figure(IrtHost *host, IrtWriter *out, const char *name, double value, int decimals)
{
	if (!isnan(value))
		write_fact(out, name, irt_number_text(host, value, decimals));
}

static void
write_fit_facts(IrtHost *host, const IrtFitSummary *fit, IrtWriter *out)
{
	write_figure(host, out, "Persons", fit->n_persons, 0);
	write_figure(host, out, "Responses", (double) fit->n_responses, 0);
	if (fit->weighting != IRT_UNWEIGHTED)
		write_fact(out, "Weights",
				   fit->weighting == IRT_SAMPLING_WEIGHTS ? "sampling" : "frequency");
	write_figure(host, out, "Parameters", fit->n_parameters, 0);
	write_figure(host, out, "Log-likelihood", fit->loglik, 2);
	write_figure(host, out, "AIC", irt_fit_aic(fit), 1);
	write_figure(host, out, "BIC", irt_fit_bic(fit), 1);
	write_fact(out, "Converged", fit->converged ? "yes" : "no");
	write_figure(host, out, "Iterations", fit->iterations, 0);
	write_fact(out, "Standard errors", fit->se_method);
}

static void
write_latent_row(IrtHost *host, const IrtModel *model, const IrtLatentParameter *row,
				 IrtWriter *out)
{
	irt_markup(out, "<tr>");
	if (model->grouped && row->group >= 0)
		irt_name_cell(host, out, model->groups[row->group]);
	else if (model->grouped)
		irt_markup(out, "<td class=\"words\">all</td>");
	irt_markup(out, "<td class=\"words\">%s", row->name);
	if (row->covariate >= 0)
		irt_markup(out, " of %s<bdi>%s</bdi>", model->terms ? "" : "covariate ",
				   irt_key_text(host, irt_term_name(model->terms, row->covariate)));
	if (model->n_factors > 1)
		irt_markup(out, ": <bdi>%s</bdi>", irt_key_text(host, model->factors[row->factor]));
	if (row->other_factor >= 0 && row->other_factor != row->factor)
		irt_markup(out, " and <bdi>%s</bdi>",
				   irt_key_text(host, model->factors[row->other_factor]));
	irt_markup(out, "</td>");
	irt_number_cell(host, out, row->estimate.value, 3);
	if (row->estimate.fixed)
		irt_markup(out, "<td class=\"quiet\">fixed</td>");
	else
		irt_number_cell(host, out, row->estimate.se, 3);
	irt_markup(out, "</tr>\n");
}

/* A fixed mean or correlation of 0 and a fixed variance of 1 go without saying. */
static bool
worth_a_row(const IrtLatentParameter *row)
{
	const double standard = strcmp(row->name, "variance") == 0;

	return strcmp(row->name, "covariance") != 0 &&
		   !(row->estimate.fixed && row->estimate.value == standard);
}

static void
write_latent(IrtHost *host, const IrtModel *model, IrtWriter *out)
{
	int n, n_rows = 0;
	const IrtLatentParameter *rows = irt_latent_parameters(host, model, &n);

	for (int i = 0; i < n; i++)
	{
		if (!worth_a_row(&rows[i]) || n_rows++ >= MOST_LATENT_ROWS)
			continue;
		if (n_rows == 1)
		{
			irt_markup(out, "<div class=\"table\"><table><thead><tr>");
			if (model->grouped)
				irt_markup(out, "<th class=\"words\">Group</th>");
			irt_markup(out, "<th class=\"words\">Latent distribution</th><th>Estimate</th>"
							"<th>SE</th></tr></thead><tbody>\n");
		}
		write_latent_row(host, model, &rows[i], out);
	}
	if (n_rows > 0)
		irt_markup(out, "</tbody></table></div>");
	irt_markup(out, "<p class=\"quiet\">");
	if (n_rows > MOST_LATENT_ROWS)
		irt_markup(out, "%d more rows were left out: see irt_latent.", n_rows - MOST_LATENT_ROWS);
	else if (model->shapes)
		irt_markup(out, "The latent distribution has a shape of its own: see irt_density. A mean "
						"that is not listed is 0, and a variance 1.");
	else
		irt_markup(out, "%s standard normal.",
				   n_rows > 0 ? "In all else the latent distribution is"
							  : "The latent distribution is");
	if (model->grouped)
		irt_markup(out, " The reference group is <bdi>%s</bdi>.",
				   irt_key_text(host, model->groups[model->reference_group]));
	irt_markup(out, "</p>\n");
}

void
irt_write_summary(const IrtPage *page, IrtWriter *out)
{
	IrtHost *host = page->host;
	const IrtModel *model = page->model;
	const IrtData *data = page->findings->data;

	irt_markup(out, "<section id=\"summary\"><h2>Summary</h2><dl>\n");
	write_fact(out, "Model", model->name);
	write_figure(host, out, "Items", model->n_items + model->n_constant, 0);
	write_figure(host, out, "Factors", model->n_factors > 1 ? model->n_factors : NAN, 0);
	write_figure(host, out, "Groups", model->grouped ? model->n_groups : NAN, 0);
	if (model->fit)
		write_fit_facts(host, model->fit, out);
	irt_markup(out, "</dl>\n");
	if (data && (!model->fit || model->fit->n_responses != data->n_responses))
		irt_markup(out, "<p>The checks use %s responses of %s persons.</p>\n",
				   irt_number_text(host, (double) data->n_responses, 0),
				   irt_number_text(host, (double) data->n_persons, 0));
	write_latent(host, model, out);
	irt_markup(out, "</section>\n");
}

static void
write_model_fit(IrtHost *host, const IrtModelFit *fit, IrtWriter *out)
{
	irt_markup(out, "<section id=\"fit\"><h2>Overall fit</h2><dl>\n");
	if (!isnan(fit->p))
	{
		write_figure(host, out,
					 irt_format(host, "%c%s", fit->statistic[0] - 'a' + 'A', fit->statistic + 1),
					 fit->m2, 1);
		write_figure(host, out, "df", fit->df, 0);
		write_fact(out, "p", irt_p_text(host, fit->p));
	}
	write_figure(host, out, "RMSEA", fit->rmsea, 3);
	if (!isnan(fit->p))
		write_fact(out, "Its 90% interval",
				   irt_format(host, "%s to %s", irt_number_text(host, fit->rmsea_lower, 3),
							  irt_number_text(host, fit->rmsea_upper, 3)));
	write_figure(host, out, "SRMSR", fit->srmsr, 3);
	write_figure(host, out, "CFI", fit->cfi, 3);
	write_figure(host, out, "TLI", fit->tli, 3);
	irt_markup(out, "</dl>\n");
	if (fit->reason && !isnan(fit->p))
		irt_markup(out, "<p class=\"quiet\">Note: %s.</p>\n", fit->reason);
	irt_markup(out, "</section>\n");
}

void
irt_write_reliability(const IrtPage *page, IrtWriter *out)
{
	IrtHost *host = page->host;
	const IrtModel *model = page->model;

	irt_markup(out, "<section id=\"reliability\"><h2>Reliability</h2>\n");
	for (int f = 0; page->findings->reliability && f < model->n_factors; f++)
	{
		const IrtReliability *reliability = &page->findings->reliability[f];

		irt_markup(out, "<dl>");
		if (model->n_factors > 1)
			irt_markup(out, "<div><dt>Factor</dt><dd><bdi>%s</bdi></dd></div>",
					   irt_key_text(host, model->factors[f]));
		write_figure(host, out, "Marginal", reliability->marginal, 3);
		write_figure(host, out, "Empirical", reliability->empirical, 3);
		write_figure(host, out, "Cronbach's alpha", reliability->alpha, 3);
		irt_markup(out, "</dl>\n");
		if (page->findings->data && reliability->reason)
			irt_markup(out, "<p class=\"quiet\">Note: %s.</p>\n", reliability->reason);
	}
	if (!page->findings->reliability)
		irt_markup(out, "<p>Left out.</p>");
	irt_markup(out, "</section>\n");
	if (page->findings->model_fit &&
		!(isnan(page->findings->model_fit->p) && isnan(page->findings->model_fit->srmsr)))
		write_model_fit(host, page->findings->model_fit, out);
}
