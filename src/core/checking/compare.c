/* The likelihood ratio of two fits, and what keeps it from being a test. */
#include "core/checking/compare.h"

#include <math.h>

#include "core/base/distributions.h"
#include "core/checking/nesting.h"
#include "core/model/parameter_map.h"

/* How far two converged log-likelihoods may be out of order. */
#define LOGLIK_SLACK 0.01
#define LOGLIK_SLACK_SEVERAL_FACTORS 0.2

/*
 * A parameter that n persons decide adds about 1 + EXCESS / n to the ratio (Bartlett, 1937). It is
 * about 1.5 for a Rasch item and 3 to 6 for others, but more for a slope if its factor has few
 * answers. A rejection must stand at three times that. test/calibration/invariance.sql holds these.
 */
#define EXCESS 4.0
#define FEW_ANSWERS 8.0
#define EXCESS_MARGIN 3.0

/* An excess of this many SDs of the chi-square turns 5% of false alarms into 6.5%. */
#define HARMLESS_EXCESS 0.13

#define LEVEL 0.05

/* By free parameter: the persons who answered the items that use it, or who are in its group. */
static const double *
count_persons(IrtHost *host, const IrtModel *model, const IrtParameterMap *map)
{
	double *persons = IRT_NEW(host, double, map->n_free);
	int *counted_to = IRT_NEW(host, int, map->n_free);

	for (int e = 0; e < model->n_group_items; e++)
		for (int i = map->first_full[e]; i < map->first_full[e + 1]; i++)
			for (int t = 0; t < map->rows[i].n; t++)
			{
				const int free = map->rows[i].free[t];

				persons[free] += counted_to[free] > e ? 0 : model->group_items[e].n;
				counted_to[free] = e + 1;
			}
	for (int g = 0; g < model->n_groups; g++)
		for (int free = map->first_free[model->n_group_items + g];
			 free < map->first_free[model->n_group_items + g + 1]; free++)
			persons[free] = model->group_n[g];
	return persons;
}

/* How much more than 1 each a model's parameters may be expected to add to the ratio, in all. */
static double
expected_excess(IrtHost *host, const IrtModel *model, double slope_factor)
{
	const IrtMark mark = irt_mark(host);
	const IrtParameterMap *map = irt_map_new(host, model);
	const double *persons = count_persons(host, model, map);
	double sum = 0;

	for (int free = 0; free < map->n_free; free++)
		if (persons[free] > 0)
			sum += (map->roles[free] == IRT_SLOPE ? slope_factor : 1) * EXCESS / persons[free];
	irt_release(host, mark);
	return sum;
}

static double
slope_factor(const IrtModel *model)
{
	double answers = 0;

	for (int e = 0; e < model->n_group_items; e++)
		answers += model->group_items[e].n / (model->fit->n_persons * model->n_factors);
	return pow(fmax(1, FEW_ANSWERS / answers), 2);
}

IrtComparison
irt_ratio_test(IrtHost *host, const IrtModel *small, const IrtModel *large, double df)
{
	const double chi2 = fmax(0, 2 * (large->fit->loglik - small->fit->loglik));
	const double p = irt_chi2_upper(chi2, df), factor = slope_factor(large);
	const double excess =
		expected_excess(host, large, factor) - expected_excess(host, small, factor);

	if (excess <= HARMLESS_EXCESS * sqrt(2 * df))
		return (IrtComparison){chi2, df, p};
	if (p >= LEVEL)
		return (IrtComparison){
			chi2, df, p,
			.reason = "there are few persons for so many parameters, so the true p is larger"};

	const double at_most = irt_chi2_upper(chi2 / (1 + EXCESS_MARGIN * excess / df), df);

	if (at_most < LEVEL)
		return (IrtComparison){
			chi2, df, at_most,
			.reason = "there are few persons for so many parameters, so p is an upper bound"};
	return (IrtComparison){chi2, df, NAN,
						   .reason = "there are too few persons for so many parameters: the ratio "
									 "is not chi-square, and may be this large by chance"};
}

bool
irt_is_regularized(const IrtModel *model)
{
	bool regularized = model->fit->latent_regularized;

	for (int e = 0; e < model->n_group_items; e++)
		regularized |= model->group_items[e].regularized;
	return regularized;
}

/* The items that a design lists and nobody answered are no part of the likelihood. */
static const IrtModel *
answered_part(IrtHost *host, const IrtModel *model)
{
	if (!model->design)
		return model;

	IrtModel *part = IRT_COPY(host, IrtModel, model, 1);

	part->keys = IRT_NEW_RAW(host, IrtKey, model->n_items);
	part->first_group_item = IRT_NEW(host, int, model->n_items + 1);
	part->group_items = IRT_NEW_RAW(host, IrtGroupItem, model->n_group_items);
	part->n_items = part->n_group_items = 0;
	for (int e = 0, last = -1; e < model->n_group_items; e++)
	{
		const IrtGroupItem *group_item = &model->group_items[e];

		if (group_item->n == 0)
			continue;
		if (group_item->key != last)
			part->keys[part->n_items++] = model->keys[last = group_item->key];
		part->group_items[part->n_group_items] = *group_item;
		part->group_items[part->n_group_items++].key = part->n_items - 1;
	}
	irt_model_index(part);
	return part->n_items > 0 ? part : model;
}

/* Why the likelihood ratio is no test, or NULL. */
static const char *
why_inadmissible(IrtHost *host, const IrtModel *small, const IrtModel *large, IrtNesting *nesting)
{
	const double slack = large->n_factors > 1 ? LOGLIK_SLACK_SEVERAL_FACTORS : LOGLIK_SLACK;

	if (small->fit->n_clusters > 0 || large->fit->n_clusters > 0)
		return "with clusters neither the likelihood ratio nor AIC and BIC apply; use the "
			   "parameters' errors, or irt_dif_irt";
	if (large->fit->weighting == IRT_SAMPLING_WEIGHTS)
		return "under sampling weights neither the likelihood ratio nor AIC and BIC apply; use "
			   "irt_item_fit and irt_model_fit";
	if (small->fit->n_parameters == large->fit->n_parameters)
		return "the models have the same number of parameters";
	if (!small->fit->converged || !large->fit->converged)
		return "a model did not converge";
	if (!(*nesting = irt_nesting(host, answered_part(host, small), answered_part(host, large)))
			 .nested)
		return "the models are not nested";
	if (irt_is_regularized(small) || irt_is_regularized(large))
		return "a model has regularized estimates, so its likelihood is not at a maximum";
	if (small->fit->log_prior != 0 || large->fit->log_prior != 0)
		return "a model was fitted under priors, so its likelihood is not at a maximum; fit with "
			   "priors => '{}'";
	if (large->fit->loglik < small->fit->loglik - slack)
		return "the larger model has the lower likelihood, so it stopped at a local maximum";
	return NULL;
}

bool
irt_check_compare(IrtHost *host, const IrtModel *a, const IrtModel *b, IrtComparison *result)
{
	if (!a->fit || !b->fit)
		return IRT_FAIL(
			host, IRT_BAD_ARGUMENT, "irt_fit(data, fixed => bank) gives a bank a likelihood.",
			"model %s is a bank, which has no likelihood to compare", a->fit ? "b" : "a");
	if (a->fit->data_digest != b->fit->data_digest || a->fit->n_responses != b->fit->n_responses)
		return IRT_FAIL(
			host, IRT_BAD_ARGUMENT, "Fit both to the same persons, answers and weights.",
			"the models were fitted to different data (%s)",
			a->fit->n_responses == b->fit->n_responses
				? "some answers or weights differ"
				: irt_format(host, "%lld and %lld responses", (long long) a->fit->n_responses,
							 (long long) b->fit->n_responses));
	if ((a->fit->weighting == IRT_SAMPLING_WEIGHTS) != (b->fit->weighting == IRT_SAMPLING_WEIGHTS))
		return IRT_FAIL(host, IRT_BAD_ARGUMENT, "Fit both with the same kind of weights.",
						"only one of the models was fitted with sampling weights");

	const IrtModel *small = a->fit->n_parameters <= b->fit->n_parameters ? a : b,
				   *large = small == a ? b : a;
	IrtNesting nesting = {0};

	*result = (IrtComparison){
		.chi2 = NAN, .df = NAN, .p = NAN, .reason = why_inadmissible(host, small, large, &nesting)};
	if (result->reason)
		return true;
	*result =
		irt_ratio_test(host, small, large, large->fit->n_parameters - small->fit->n_parameters);
	result->boundary = nesting.at_asymptote || small->n_factors < large->n_factors;

	/* Self and Liang (1987); Hayashi, Bentler and Yuan (2007). */
	if (nesting.loses_factors)
	{
		result->p = NAN;
		result->reason = "under the null the added factors' slopes are not identified, so the "
						 "ratio is not chi-square; compare by BIC, or by irt_model_fit";
	}
	else if (result->boundary && !result->reason)
		result->reason = "the null is on a boundary (an asymptote at 0 or 1, or a correlation at "
						 "1), so p is too large";
	return true;
}
