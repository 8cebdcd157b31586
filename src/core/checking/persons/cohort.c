#include "core/checking/persons/cohort.h"

#include <math.h>

#include "core/data/margins.h"

#define PATTERNS_PER_POLL 16

IrtCohort
irt_cohort_of_data(IrtHost *host, const IrtData *data, const IrtCheckOptions *options)
{
	const IrtCheckOptions given = options ? *options : (IrtCheckOptions){0};
	IrtCohort cohort = {.data = data,
						.options = given,
						.first = given.one_group ? data->first_pattern[given.group] : 0,
						.end = given.one_group ? data->first_pattern[given.group + 1]
											   : data->n_patterns,
						.scale = 1,
						.cells = IRT_NEW_RAW(host, int, data->n_items)};
	double n_weighted = 0, lightest = INFINITY, heaviest = 0;

	for (int p = cohort.first; p < cohort.end; p++)
	{
		const double each = data->weights ? data->weights[p] : 1;

		if (each == 0)
			continue;
		cohort.n += irt_data_weight(data, p);
		n_weighted += data->counts[p];
		lightest = IRT_MIN(lightest, each);
		heaviest = IRT_MAX(heaviest, each);
	}
	if (cohort.n > 0 && data->weights && given.weighting != IRT_FREQUENCY_WEIGHTS)
	{
		cohort.sampling = lightest < heaviest;
		cohort.scale = n_weighted / cohort.n;
		cohort.n = n_weighted;
	}
	return cohort;
}

bool
irt_cohort_open(IrtHost *host, const IrtModel *model, const IrtData *data,
				const IrtCheckOptions *options, bool for_test, IrtCohort *cohort)
{
	IrtCheckOptions settled = options ? *options : (IrtCheckOptions){0};

	if (settled.weighting == IRT_UNWEIGHTED && model->fit)
		settled.weighting = model->fit->weighting;
	if (for_test && data->weights && settled.weighting == IRT_UNWEIGHTED)
		return IRT_FAIL(host, IRT_BAD_ARGUMENT,
						"Pass weights => 'frequency' if a weight counts persons, or 'sampling' "
						"for survey weights.",
						"the data has weights, but their kind is not given");
	*cohort = irt_cohort_of_data(host, data, &settled);
	cohort->model = model;
	cohort->answers = IRT_NEW_RAW(host, IrtAnswer, data->n_items);
	cohort->modelled = IRT_NEW_RAW(host, bool, data->n_items);
	for (int i = 0; i < data->n_items; i++)
		cohort->modelled[i] = irt_key_find(model->keys, model->n_items, data->items[i]) >= 0;
	return irt_model_require_usable(host, model) && irt_bind(host, model, data, &cohort->binding);
}

IrtDesign
irt_cohort_design(IrtHost *host, const IrtCohort *cohort)
{
	return irt_design(host, cohort->data, cohort->first, cohort->end,
					  cohort->model && cohort->model->grouped,
					  cohort->options.weighting == IRT_FREQUENCY_WEIGHTS);
}

bool
irt_cohort_is_of_fit(IrtHost *host, const IrtCohort *cohort)
{
	const uint64_t digest = cohort->options.digest;

	return cohort->model->fit && (digest ? digest : irt_margins(host, cohort->data)->digest) ==
									 cohort->model->fit->data_digest;
}

static bool
visit(IrtHost *host, const IrtCohort *cohort, int pattern)
{
	if (pattern % PATTERNS_PER_POLL == 0)
		host->poll(host);
	return irt_cohort_weight(cohort, pattern) > 0;
}

int
irt_cohort_cells(IrtHost *host, const IrtCohort *cohort, int pattern)
{
	return visit(host, cohort, pattern) ? irt_data_cells(cohort->data, pattern, cohort->cells) : 0;
}

IrtPerson
irt_cohort_person(IrtHost *host, const IrtCohort *cohort, int pattern)
{
	const IrtData *data = cohort->data;
	const int group = irt_pattern_group(data, pattern);
	IrtPerson person = {.answers = cohort->answers, .group = cohort->binding.groups[group]};

	if (visit(host, cohort, pattern))
		person.n_answers =
			irt_binding_answers(&cohort->binding, group, pattern, cohort->cells, cohort->answers);
	if (cohort->model->n_covariates > 0)
		person.covariates =
			cohort->binding.data->covariates + (size_t) pattern * cohort->model->n_covariates;
	return person;
}

static bool
score_person(IrtHost *host, IrtCohort *cohort, IrtScorer *scorer, const IrtPerson *person,
			 double *theta, double *variances)
{
	const int n = cohort->model->n_factors;
	IrtPosterior posterior;
	IrtScore score;

	for (int f = 0; f < n; f++)
		variances[f] = NAN;
	if (person->n_answers == 0)
		return true;
	if (n > 1)
	{
		if (!irt_score_person(host, scorer, person, IRT_EAP, &score))
			return false;
		for (int f = 0; f < n; f++)
		{
			theta[f] = score.theta[f];
			variances[f] = score.covariance[f * n + f];
		}
		return true;
	}
	if (!irt_posterior(host, scorer, person, 1, INFINITY, &posterior))
		return false;
	*theta = posterior.mean;
	*variances = posterior.variance;
	cohort->low = IRT_MIN(cohort->low, posterior.first);
	cohort->high = IRT_MAX(cohort->high, posterior.first + posterior.n_nodes * posterior.step);
	cohort->step = IRT_MIN(cohort->step, posterior.step);
	return true;
}

bool
irt_cohort_score(IrtHost *host, IrtCohort *cohort)
{
	const size_t n_factors = (size_t) cohort->model->n_factors;

	cohort->thetas = IRT_NEW(host, double, (cohort->end - cohort->first) * n_factors);
	cohort->variances = IRT_NEW_RAW(host, double, (cohort->end - cohort->first) * n_factors);
	cohort->low = cohort->step = INFINITY;
	cohort->high = -INFINITY;

	const IrtMark mark = irt_mark(host);
	IrtScorer *scorer = irt_scorer_new(host, cohort->model);

	if (!scorer)
		return false;
	for (int p = cohort->first; p < cohort->end; p++)
	{
		const IrtPerson person = irt_cohort_person(host, cohort, p);
		const size_t at = (p - cohort->first) * n_factors;

		if (!score_person(host, cohort, scorer, &person, cohort->thetas + at,
						  cohort->variances + at))
			return false;
	}
	irt_release(host, mark);
	return true;
}
