#include "core/data/covariates.h"
#include "core/marking/tally.h"

#include "core/base/vector.h"
#include "core/data/subset.h"
#include "core/fitting/fit.h"

/* A fit that stopped short still orders the persons. NULL after an error. */
static const IrtModel *
fit_keyed(IrtHost *host, const IrtData *keyed, IrtWeighting weighting)
{
	IrtFitOptions options = {.se = IRT_SE_NONE};
	IrtFit fit;

	if (keyed->weights)
		options.weighting = weighting == IRT_UNWEIGHTED ? IRT_SAMPLING_WEIGHTS : weighting;
	for (int c = 0; c < keyed->n_cells; c++)
		if (keyed->values[c].number != 0 && keyed->values[c].number != 1)
			options.family = irt_family_named(host, "gpcm");
	if (!irt_estimate_data(host, keyed, &options, &fit))
		return NULL;
	fit.model->fit->accepted = true;
	return fit.model;
}

static const IrtPosteriors *
posteriors_of(IrtHost *host, const IrtModel *model, const IrtData *keyed, IrtWeighting weighting)
{
	IrtCohort *cohort = IRT_NEW(host, IrtCohort, 1);

	if (!irt_model_require_one_factor(host, model, "the analysis of options") ||
		!irt_cohort_open(host, model, keyed, &(IrtCheckOptions){weighting}, false, cohort) ||
		!irt_cohort_score(host, cohort))
		return NULL;

	const IrtPosteriors posteriors = irt_posteriors_new(host, cohort);

	return IRT_COPY(host, IrtPosteriors, &posteriors, 1);
}

/* By cell of the data as given: the same cell of the keyed data, or -1. */
static const int *
keyed_cells(IrtHost *host, const IrtOptionTally *tally, const IrtData *keyed)
{
	int *cells = IRT_NEW_RAW(host, int, tally->data->n_cells);

	for (int c = 0; c < tally->data->n_cells; c++)
	{
		const IrtResponse *response = &tally->recoded[c].response;
		const int i = irt_key_find(keyed->items, keyed->n_items, response->item);
		const int *first = keyed->first_cell + IRT_MAX(i, 0);

		cells[c] = tally->recoded[c].marking != IRT_MARKED
					   ? -1
					   : first[0] + irt_key_find(keyed->values + first[0], first[1] - first[0],
												 response->value);
	}
	return cells;
}

/* The posterior without an answer is the whole posterior divided by that answer's probability. */
IRT_VECTORIZED static double
theta_without(const IrtItemNodes *line, size_t width, int category, IrtNodeWeights window)
{
	const IrtLanes *p = (const IrtLanes *) (line->p + category * width + window.first);
	IrtLanes total = {0}, moment = {0};

	for (size_t q = 0; q < window.n / IRT_LANES; q++)
	{
		const IrtLanes without =
			((const IrtLanes *) window.weights)[q] / (p[q] + IRT_LEAST_PROBABILITY);

		total += without;
		moment += without * ((const IrtLanes *) (line->nodes + window.first))[q];
	}
	return irt_lanes_sum(&moment) / irt_lanes_sum(&total);
}

/* `answers` go with the cells, and those of the person leave out the items that were set aside. */
static void
add_thetas(const IrtOptionTally *tally, const IrtPerson *person, const int *cells,
		   const IrtAnswer *answers, int n, double weight)
{
	const IrtPosteriors *posteriors = tally->posteriors;
	const IrtItemNodes *any = NULL;
	IrtNodeWeights window = {0};
	double theta = irt_population(posteriors->cohort->model, person->group)[0];

	if (person->n_answers > 0)
	{
		any = &posteriors->lines[person->answers[0].group_item];
		window = irt_posterior_window(posteriors, person, tally->row);
		theta = irt_dot(window.weights, any->nodes + window.first, window.n);
	}
	for (int a = 0; a < n; a++)
	{
		const IrtItemNodes *line =
			answers[a].group_item < 0 ? NULL : &posteriors->lines[answers[a].group_item];
		const double rest =
			line ? theta_without(line, posteriors->width, answers[a].category, window) : theta;
		double *sums = tally->sums[cells[a]];

		sums[THETA] += weight * theta;
		sums[REST_THETA] += weight * rest;
		sums[REST_THETA_SQUARED] += weight * rest * rest;
		if (!tally->bins || !any)
			continue;

		const double place = NARROW_BINS * (1 + (rest - any->center) / BIN_REACH / any->spread) / 2;
		const int bin = place > 0 ? (int) IRT_MIN(place, NARROW_BINS - 1) : 0;

		tally->bins[cells[a]][bin] += weight;
		tally->bin_thetas[tally->data->cell_item[cells[a]]][bin] += weight * rest;
	}
}

/* Leaves the pattern's marked cells in the cohort's scratch, and returns their number. */
static int
add_sums(IrtHost *host, const IrtOptionTally *tally, const IrtCohort *cohort, int pattern)
{
	const int n_cells = irt_cohort_cells(host, cohort, pattern);
	const double weight = irt_cohort_weight(cohort, pattern);
	const double variance_weight = irt_cohort_variance_weight(cohort, pattern);
	int *cells = cohort->cells, n = 0;
	double total = 0;

	for (int a = 0; a < n_cells; a++)
		if (tally->recoded[cells[a]].marking == IRT_MARKED)
			total += irt_key_value(tally->recoded[cells[n++] = cells[a]].response.value);
	for (int a = 0; a < n; a++)
	{
		const double rest = total - irt_key_value(tally->recoded[cells[a]].response.value);
		double *sums = tally->sums[cells[a]];

		sums[WEIGHT] += weight;
		sums[VARIANCE_WEIGHT] += variance_weight;
		sums[REST_SUM] += weight * rest;
		sums[REST_SUM_SQUARED] += weight * rest * rest;
	}
	return n;
}

/* Each pattern's covariates in the model's order of terms. The data may lack levels, or have other
 * variables. */
static const double *
model_covariates(IrtHost *host, const IrtData *data, const IrtModel *model)
{
	const IrtCovariateMap map = {model->n_covariates, model->terms, model->n_covariates};

	/* This cannot fail: the model has read the keyed data, which has the same terms. */
	return model->n_covariates > 0 ? irt_data_map_covariates(host, data, &map)->covariates : NULL;
}

static void
add_persons(IrtHost *host, const IrtOptionTally *tally, const IrtData *keyed,
			IrtWeighting weighting)
{
	const IrtData *data = tally->data;
	const IrtCohort cohort = irt_cohort_of_data(host, data, &(IrtCheckOptions){weighting});
	const int *as_keyed = keyed_cells(host, tally, keyed);
	IrtAnswer *answers = IRT_NEW_RAW(host, IrtAnswer, 2 * (size_t) data->n_items);
	IrtAnswer *modelled = answers + data->n_items;
	const IrtModel *model = tally->posteriors ? tally->posteriors->cohort->model : NULL;
	const double *covariates = model ? model_covariates(host, data, model) : NULL;

	for (int p = 0; p < data->n_patterns; p++)
	{
		const int n = add_sums(host, tally, &cohort, p);

		if (!model || n == 0)
			continue;

		const IrtBinding *binding = &tally->posteriors->cohort->binding;
		const int group = data->grouped ? irt_key_find(keyed->groups, keyed->n_groups,
													   data->groups[irt_pattern_group(data, p)])
										: 0;
		IrtPerson person = {modelled, 0, binding->groups[group],
							covariates ? covariates + (size_t) p * model->n_covariates : NULL};

		for (int a = 0; a < n; a++)
		{
			answers[a] = binding->answers[group][as_keyed[cohort.cells[a]]];
			if (answers[a].group_item >= 0)
				modelled[person.n_answers++] = answers[a];
		}
		add_thetas(tally, &person, cohort.cells, answers, n, irt_cohort_weight(&cohort, p));
	}
}

bool
irt_tally_options(IrtHost *host, const IrtData *data, const IrtDistractorRequest *request,
				  IrtOptionTally *tally)
{
	const IrtData *keyed =
		request->keyed ? request->keyed : irt_keyed_data(host, &request->recoding, data);
	const IrtModel *model = request->model;

	if (!keyed)
		return false;
	*tally = (IrtOptionTally){data, irt_recode_cells(host, &request->recoding, data),
							  irt_alloc(host, (size_t) data->n_cells, sizeof *tally->sums)};
	if (!model)
	{
		keyed = irt_data_without_covariates(host, keyed);
		model = fit_keyed(host, keyed, request->weighting);
	}
	if (model)
	{
		tally->posteriors = posteriors_of(host, model, keyed, request->weighting);
		if (!tally->posteriors)
			return false;
		tally->row = IRT_NEW(host, double, tally->posteriors->width);
	}
	else
		tally->no_thetas =
			irt_format(host, "the keyed answers cannot be fitted: %s", host->error.message);
	if (model && request->curves)
	{
		tally->bins = irt_alloc(host, (size_t) data->n_cells, sizeof *tally->bins);
		tally->bin_thetas = irt_alloc(host, (size_t) data->n_items, sizeof *tally->bin_thetas);
	}
	add_persons(host, tally, keyed, request->weighting);
	return true;
}
