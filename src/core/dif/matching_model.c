#include "core/dif/matching_model.h"

#include <math.h>

#include "core/data/subset.h"
#include "core/dif/widen.h"
#include "core/fitting/local_source.h"

/* Matching needs no exact estimates, but one wild slope would make the score that item's alone. */
#define TOLERANCE 0.05
#define MAX_ITERATIONS 100
static const IrtPriors priors = {true,
								 {[IRT_SLOPE] = {IRT_PRIOR_NORMAL, {0, 3}},
								  [IRT_GUESSING] = {IRT_PRIOR_BETA, {2, 10}},
								  [IRT_UPPER] = {IRT_PRIOR_BETA, {10, 2}}}};

/* A sample has at least this many persons of each group. */
#define FEWEST_SAMPLED 2000

/* The information about theta in a typical binary answer. */
#define TYPICAL_INFORMATION 0.28

/*
 * An error in a slope passes for DIF of that error times the gap and the posterior variance. On
 * a sample of this size, it adds under 5% to a test's variance at a gap of one SD. Incomplete
 * data is fitted whole, since there the free items' estimates count too.
 */
static int
persons_for_each_fitted(const IrtDifPair *pair)
{
	const double variance = 1 / (1 + TYPICAL_INFORMATION * pair->data->n_items);
	const double smaller =
		fmin(irt_margins_products(pair->margins, 0)[0], irt_margins_products(pair->margins, 1)[0]);

	if (!irt_data_complete(pair->data) || pair->data->weights)
		return 1;
	return (int) fmin(1 / (12 * variance * variance), smaller / FEWEST_SAMPLED);
}

/* Every item has the values that it was seen to take, whether or not the sample has them all. */
static IrtFitOptions
first_options(const IrtDifPair *pair)
{
	IrtHost *host = pair->host;
	const IrtData *data = pair->data;
	IrtItemFamily *families = IRT_NEW(host, IrtItemFamily, data->n_items);
	IrtNamedList *categories = IRT_NEW(host, IrtNamedList, data->n_items);
	IrtFitOptions options = {.family = irt_family_named(host, "nrm"),
							 .item_families = families,
							 .item_categories = categories,
							 .priors = priors,
							 .reference_group = &data->groups[pair->reference],
							 .weighting = pair->options->weighting,
							 .equivalent_groups = true,
							 .se = IRT_SE_NONE,
							 .tolerance = TOLERANCE,
							 .max_iterations = MAX_ITERATIONS};

	for (int i = 0; i < data->n_items; i++)
	{
		const IrtKeyList values = {data->first_cell[i + 1] - data->first_cell[i],
								   data->values + data->first_cell[i]};

		if (values.n < 2)
			continue;
		categories[options.n_item_categories++] = (IrtNamedList){data->items[i], values};
		if (!pair->unordered[i])
			families[options.n_item_families++] = (IrtItemFamily){
				data->items[i], irt_family_named(host, values.n == 2 ? "2pl" : "gpcm")};
	}
	return options;
}

bool
irt_matching_model_fit(const IrtDifPair *pair, const bool *equal, IrtMatchingModel *matching)
{
	IrtHost *host = pair->host;
	const IrtData *data = pair->data;
	IrtFitOptions *options = &matching->options;
	IrtKey *free_items = IRT_NEW(host, IrtKey, data->n_items);
	IrtFit fit;

	if (!matching->model)
	{
		const int nth = persons_for_each_fitted(pair);

		*options = first_options(pair);
		matching->sample = nth > 1 ? irt_data_every_nth(host, data, nth) : data;
		matching->margins = nth > 1 ? irt_margins(host, matching->sample) : pair->margins;
	}
	options->start = matching->model;
	options->free_items = (IrtKeyList){0, free_items};
	for (int i = 0; i < data->n_items; i++)
		if (pair->tested[i] && !equal[i])
			free_items[options->free_items.n++] = data->items[i];

	IrtSource *source = irt_local_source(host, matching->sample, matching->margins);

	if (!irt_estimate(host, source, options, &fit) ||
		(!matching->model && !irt_widen_families(host, source, options, &fit)))
		return false;
	matching->model = fit.model;
	return true;
}
