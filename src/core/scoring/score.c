#include <math.h>

#include "core/scoring/scorer.h"
#include "core/latent/distribution.h"

/* Every item has reached its limit by this value of eta. */
#define FAR_ETA 1e9

/* As for a model's population. */
#define LEAST_PRIOR_SD 1e-6

const char *const irt_score_method_names[] = {"eap", "map", "ml", "wle", NULL};

const char *
irt_score_status_name(IrtScoreStatus status)
{
	static const char *const names[] = {
		[IRT_SCORE_OK] = "ok",
		[IRT_SCORE_NO_RESPONSES] = "no_responses",
		[IRT_SCORE_UNBOUNDED] = "unbounded",
		[IRT_SCORE_UNDETERMINED] = "undetermined",
		[IRT_SCORE_IMPRECISE] = "imprecise",
		[IRT_SCORE_INVALID] = "invalid",
	};

	return names[status];
}

static IrtScorer *
new_scorer(IrtHost *host, const IrtModel *model, bool among_many)
{
	static _Alignas(64) double shared_nodes[IRT_MAX_NODES];

	if (!irt_model_require_usable(host, model))
		return NULL;

	const size_t size = (size_t) model->n_factors * model->n_factors;
	IrtScorer *scorer = IRT_NEW(host, IrtScorer, 1);

	scorer->model = model;
	scorer->tables = irt_tables_new(host, model, among_many);
	scorer->nodes = among_many ? shared_nodes : IRT_NEW_RAW(host, double, IRT_MAX_NODES);
	scorer->precisions = IRT_NEW_RAW(host, double, size * model->n_groups);
	if (model->n_factors > 1)
		scorer->subset = IRT_NEW_RAW(host, IrtAnswer, model->n_items);
	for (int g = 0; g < model->n_groups; g++)
	{
		IrtPrecision precision;

		if (!irt_precision(model, g, NULL, model->n_factors, &precision))
		{
			irt_set_error(host, IRT_BAD_ARGUMENT, NULL,
						  "the model's latent covariance cannot be inverted");
			return NULL;
		}
		memcpy(scorer->precisions + g * size, precision.matrix, size * sizeof(double));
	}
	if (model->n_factors > 1)
		scorer->integrator = irt_integrator_new(host, model);
	return scorer;
}

IrtScorer *
irt_scorer_new(IrtHost *host, const IrtModel *model)
{
	return new_scorer(host, model, false);
}

IrtScorer *
irt_scorer_among_many(IrtHost *host, const IrtModel *model)
{
	return new_scorer(host, model, true);
}

void
irt_scorer_grow(IrtHost *host, IrtScorer *scorer)
{
	irt_tables_grow(host, scorer->tables);
}

bool
irt_score_require_method(IrtHost *host, const IrtModel *model, IrtScoreMethod method)
{
	if (method == IRT_WLE && model->n_factors > 1)
		return IRT_FAIL(host, IRT_UNSUPPORTED, "Use eap, map or ml.",
						"method \"wle\" needs a model with one factor, but this one has %d",
						model->n_factors);
	return true;
}

void
irt_score_clear(IrtScore *score, int n_factors, IrtScoreStatus status)
{
	for (int f = 0; f < n_factors; f++)
	{
		score->theta[f] = NAN;
		score->status[f] = status;
	}
	for (int i = 0; i < n_factors * n_factors; i++)
		score->covariance[i] = NAN;
}

static bool
prior_mean(IrtHost *host, const IrtModel *model, const IrtPerson *person, double *mean)
{
	irt_prior_mean(model, person->group, person->covariates, mean);
	for (int f = 0; f < model->n_factors; f++)
		if (!(fabs(mean[f]) <= IRT_MAX_PARAMETER))
			return IRT_FAIL(host, IRT_BAD_ARGUMENT,
							"Give the covariates in the units that the model was fitted on.",
							"the covariates put the prior mean at %g, beyond the limit of %g",
							mean[f], IRT_MAX_PARAMETER);
	return true;
}

static IrtPointScore
score_one_factor(IrtHost *host, IrtScorer *scorer, const IrtPerson *person, IrtScoreMethod method,
				 IrtTrait prior)
{
	const IrtLikelihood likelihood =
		irt_likelihood_of(host, scorer->tables, person->answers, person->n_answers);

	if (method == IRT_WLE)
		return irt_estimate_weighted(&likelihood, scorer->nodes);
	if (method == IRT_ML)
		return irt_estimate_mode(&likelihood, (IrtTrait){0}, scorer->nodes);
	if (method == IRT_MAP)
		return irt_estimate_mode(&likelihood, prior, scorer->nodes);

	const IrtPosterior posterior =
		irt_integrate_posterior(&likelihood, prior, 1, INFINITY, scorer->nodes);

	return (IrtPointScore){posterior.mean, posterior.variance,
						   posterior.imprecise ? IRT_SCORE_IMPRECISE : IRT_SCORE_OK};
}

static void
put_point(IrtPointScore estimate, IrtScore *score)
{
	score->theta[0] = estimate.theta;
	score->covariance[0] = estimate.variance;
	score->status[0] = estimate.status;
}

/* A person far outside the population gets nodes around their own mode. */
static void
factors_eap(IrtHost *host, IrtScorer *scorer, const IrtPerson *person, const double *mean,
			IrtScore *score)
{
	IrtIntegral integral = irt_integrator_moments(host, scorer->integrator, person, mean, score);

	if (integral == IRT_INTEGRAL_CUT_OFF)
	{
		irt_factors_map(host, scorer, person, mean, score);
		integral = irt_integrator_moments_around(host, scorer->integrator, person, mean, score);
	}

	const int n = scorer->model->n_factors;

	/* Where the integration leaves no positive variance, claim no more than the prior knows. */
	for (int f = 0; f < n; f++)
		if (!(score->covariance[f * n + f] >= 0))
		{
			memcpy(score->covariance, irt_latent_covariance(scorer->model, person->group),
				   (size_t) n * n * sizeof(double));
			integral = IRT_INTEGRAL_NOISY;
		}
	for (int f = 0; f < n; f++)
		score->status[f] = integral == IRT_INTEGRAL_PRECISE ? IRT_SCORE_OK : IRT_SCORE_IMPRECISE;
}

bool
irt_score_person(IrtHost *host, IrtScorer *scorer, const IrtPerson *person, IrtScoreMethod method,
				 IrtScore *score)
{
	const IrtModel *model = scorer->model;
	double mean[IRT_MAX_FACTORS];

	mean[0] = 0;
	if (!irt_score_require_method(host, model, method) ||
		(irt_method_uses_prior(method) && !prior_mean(host, model, person, mean)))
		return false;

	if (person->n_answers == 0)
		irt_score_clear(score, model->n_factors, IRT_SCORE_NO_RESPONSES);
	else if (model->n_factors == 1)
		put_point(score_one_factor(host, scorer, person, method,
								   irt_trait_prior(model, person->group, 0, mean)),
				  score);
	else if (method == IRT_MAP)
		irt_factors_map(host, scorer, person, mean, score);
	else if (method == IRT_ML)
		irt_factors_ml(host, scorer, person, score);
	else
		factors_eap(host, scorer, person, mean, score);
	return true;
}

bool
irt_score_from(IrtHost *host, IrtScorer *scorer, const IrtPerson *person, IrtScoreMethod method,
			   double theta, double se, IrtScore *score)
{
	if (!irt_model_require_one_factor(host, scorer->model, "a prior of the person's own"))
		return false;
	if (!(fabs(theta) <= IRT_MAX_PARAMETER && se >= LEAST_PRIOR_SD && se * se <= IRT_MAX_PARAMETER))
		return IRT_FAIL(host, IRT_BAD_ARGUMENT,
						"The theta is at most 1e6 in size, and the se from 1e-6 to 1000.",
						"a person's prior cannot have a theta of %g and an se of %g", theta, se);
	put_point(person->n_answers > 0
				  ? score_one_factor(host, scorer, person, method, irt_trait(theta, se * se))
				  : (IrtPointScore){theta, se * se, IRT_SCORE_NO_RESPONSES},
			  score);
	return true;
}

bool
irt_posterior(IrtHost *host, IrtScorer *scorer, const IrtPerson *person, int refinement,
			  double largest_step, IrtPosterior *posterior)
{
	double mean[IRT_MAX_FACTORS] = {0};

	if (!irt_model_require_one_factor(host, scorer->model, "a posterior on nodes") ||
		!prior_mean(host, scorer->model, person, mean))
		return false;

	const IrtLikelihood likelihood =
		irt_likelihood_of(host, scorer->tables, person->answers, person->n_answers);

	*posterior =
		irt_integrate_posterior(&likelihood, irt_trait_prior(scorer->model, person->group, 0, mean),
								refinement, largest_step, scorer->nodes);
	return true;
}

double
irt_log_likelihood_at(const IrtModel *model, const IrtAnswer *answers, int n_answers,
					  const double *theta)
{
	IrtAnswerBatch batch;
	bool infinite[IRT_ANSWER_BATCH] = {0};
	double sum = 0;

	for (int done = 0; done < n_answers; done += batch.n)
	{
		batch.n = IRT_MIN(n_answers - done, IRT_ANSWER_BATCH);
		for (int i = 0; i < batch.n; i++)
		{
			const IrtItem *item = &model->group_items[answers[done + i].group_item].item;
			const double eta = irt_eta_limit(item, theta);

			if (isnan(eta))
				return NAN;
			infinite[i] = isinf(eta);
			batch.items[i] = item;
			batch.categories[i] = answers[done + i].category;
			batch.eta[i] = infinite[i] ? copysign(FAR_ETA, eta) : eta;
		}
		irt_answers_evaluate(&batch);
		for (int i = 0; i < batch.n; i++)
			sum += infinite[i] && batch.first[i] * batch.eta[i] < 0 ? -INFINITY : batch.log_p[i];
	}
	return sum;
}
