/*
 * A family is one kernel and one line of the table. This one is unlike any that is built in: an
 * ideal-point item, whose curve has a peak and whose parameters all belong to the whole item.
 *
 * The response is a binomial count, in which a trial has the odds of `upper` divided by
 * cosh(eta + intercept): the hyperbolic cosine model of Andrich and Luo (1993).
 */
#include "kernel_checks.h"
#include "study.h"

#include "core/items/kernel.h"
#include "core/linking/merge.h"
#include "core/model/codec.h"
#include "core/model/estimates.h"
#include "core/model/validate.h"
#include "core/scoring/score.h"

static void
evaluate(const IrtItem *item, const double *eta, int n, const IrtItemValues *out)
{
	const double intercept = irt_item_shape(item)[0], upper = irt_item_shape(item)[1];
	const int trials = item->n_categories - 1;

	for (int q = 0; q < n; q++)
	{
		const double z = eta[q] + intercept, rate = -tanh(z);
		const double logit = log(2 * upper / (1 - upper)) - fabs(z) - log1p(exp(-2 * fabs(z)));
		const double log_miss = -log1p(exp(logit)), p = exp(logit + log_miss);
		double ways = 1;

		for (int k = 0; k <= trials; ways *= (trials - k) / (k + 1.0), k++)
		{
			const size_t at = k * out->stride + q;
			const double residual = k - trials * p;

			out->log_p[at] = log(ways) + k * logit + trials * log_miss;
			if (out->first)
				out->first[at] = residual * rate;
			if (out->second)
				out->second[at] = residual * (rate * rate - 1) - trials * p * (1 - p) * rate * rate;
			if (out->shape)
			{
				out->shape[at + k * out->stride] = residual * rate;
				out->shape[at + (k + 1) * out->stride] = residual / (upper * (1 - upper));
			}
		}
	}
}

static void
start(IrtItem *item, const double *counts, double eta_variance)
{
	irt_item_shape(item)[0] = 0;
	irt_item_shape(item)[1] = 0.7;
}

static const char *
why_inadmissible(const IrtItem *item)
{
	return irt_item_shape(item)[1] > 0 && irt_item_shape(item)[1] < 1
			   ? NULL
			   : "the peak must be a probability";
}

/* How far from the ideal point the odds have halved. */
static void
describe(const IrtItem *item, IrtDescription *description)
{
	const double width = acosh(2) / item->parameters[0];

	irt_description_add(description, "half_width", -1, width,
						(double[]){-width / item->parameters[0], 0, 0});
}

static const IrtKernel kernel = {.by_item = {2, {IRT_INTERCEPT, IRT_UPPER}},
								 .evaluate = evaluate,
								 .scoring = irt_rank_scoring,
								 .start = start,
								 .why_inadmissible = why_inadmissible,
								 .describe = describe};

static const IrtFamily ideal_point = {"ideal_point", &kernel};

/* This program has its own copy of the table, with one more line. */
#define irt_family_at built_in_family_at
const IrtFamily *irt_family_at(int index);
#include "core/items/families.c" /* NOLINT(bugprone-suspicious-include) */
#undef irt_family_at

const IrtFamily *
irt_family_at(int index)
{
	return index == 0 ? &ideal_point : built_in_family_at(index - 1);
}

#define N_ITEMS 10
#define N_CATEGORIES 4
#define N_PERSONS 4000

/* Two groups and a covariate. If rough, an item knows only on which side of the middle it lies. */
static IrtModel *
new_model(IrtHost *host, bool rough)
{
	IrtModel *model = study_truth(
		host, &(Design){"ideal_point", IRT_LOGIT, N_CATEGORIES, N_ITEMS, 0, 1, .varied = true});

	for (int j = 0; j < N_ITEMS; j++)
	{
		double *parameters = model->group_items[j].item.parameters;
		const double location = -2 + 5.0 * j / (N_ITEMS - 1);

		parameters[0] = rough ? 1 : parameters[0];
		parameters[1] = rough ? (j < N_ITEMS / 2 ? 1 : -1) : -parameters[0] * location;
		parameters[2] = rough ? 0.7 : 0.75 + 0.05 * (j % 4);
	}
	return model;
}

/* The covariate has a mean of 1, so the fit has to move the origin there and back. */
static IrtModel *
check_fit(IrtHost *host, IrtModel *truth)
{
	Study study = {.options = {.family = &ideal_point, .start = new_model(host, true)}};
	IrtBuilder *builder = IRT_NEW(host, IrtBuilder, 1);
	IrtRandom random = irt_random_seed(3);
	double squares = 0;

	builder->host = host;
	for (int first = 0; first < N_PERSONS; first += 10)
	{
		const int group = first / 10 % 2;
		const double covariate = 1 + irt_random_normal(&random);

		CHECK(irt_simulate_into(builder, irt_simulator_new(host, truth, group, &covariate, 3, 10),
								first, 10,
								&(IrtAttributes){1, &truth->groups[group], 1, &covariate}));
	}
	CHECK(irt_builder_finish(host, builder, &study.data));

	IrtModel *model = study_fit(host, &study).model;

	for (int j = 0; j < N_ITEMS; j++)
	{
		const IrtGroupItem *fitted = &model->group_items[j];

		CHECK(irt_group_item_flags(model, fitted) == 0);
		for (int i = 0; i < 3; i++)
		{
			const double error =
				fitted->item.parameters[i] - truth->group_items[j].item.parameters[i];

			CHECK_NEAR(error, 0, fmin(4 * sqrt(fitted->covariance[i * 3 + i]), 0.5));
			squares += error * error / fitted->covariance[i * 3 + i] / (3 * N_ITEMS);
		}
	}
	CHECK(squares > 0.3 && squares < 2.5);
	return model;
}

static void
check_description(IrtHost *host, const IrtGroupItem *fitted)
{
	static const char *const names[] = {"slope",          "intercept", "upper",
										"discrimination", "location",  "half_width"};
	const double *x = fitted->item.parameters, *v = fitted->covariance, b = -x[1] / x[0];
	const double values[] = {x[0], x[1], x[2], x[0], b, acosh(2) / x[0]};
	int n;
	const IrtQuantity *quantities = irt_item_describe(host, &fitted->item, v, &n);

	CHECK(n == 6);
	for (int i = 0; i < 6; i++)
		CHECK(strcmp(quantities[i].name, names[i]) == 0 &&
			  fabs(quantities[i].value - values[i]) < 1e-12);
	CHECK_NEAR(quantities[4].se, sqrt(b * b * v[0] + 2 * b * v[1] + v[4]) / x[0], 1e-12);
	CHECK_NEAR(quantities[5].se, values[5] / x[0] * sqrt(v[0]), 1e-12);
	CHECK_NEAR(irt_group_item_summary(host, fitted).difficulty.value, b, 1e-12);
}

static double
log_likelihood(const IrtModel *model, const IrtPerson *person, double theta)
{
	double sum = 0;

	for (const IrtAnswer *a = person->answers; a < person->answers + person->n_answers; a++)
	{
		const IrtItem *item = &model->group_items[a->group_item].item;

		sum += values_at(item, item->parameters[0] * theta).log_p[a->category];
	}
	return sum;
}

/* EAP, MAP and ML against a fine grid. Returns whether the likelihood has several peaks. */
static bool
check_person(IrtHost *host, const IrtModel *model, IrtScorer *scorer, const IrtPerson *person)
{
	const double mean = irt_latent_mean(model, 0)[0], variance = irt_latent_covariance(model, 0)[0];
	double mass = 0, moment = 0, best[2] = {-INFINITY, -INFINITY}, last = -INFINITY;
	int n_peaks = 0;
	bool rising = false;
	IrtScore eap, map, ml;

	for (int q = -1500; q <= 1500; q++)
	{
		const double theta = q / 100.0, value = log_likelihood(model, person, theta);
		const double posterior = value - pow(theta - mean, 2) / variance / 2;

		mass += exp(posterior);
		moment += exp(posterior) * theta;
		best[0] = fmax(best[0], value);
		best[1] = fmax(best[1], posterior);
		n_peaks += rising && value < last;
		rising = value > last;
		last = value;
	}
	CHECK(irt_score_person(host, scorer, person, IRT_EAP, &eap) &&
		  irt_score_person(host, scorer, person, IRT_MAP, &map) &&
		  irt_score_person(host, scorer, person, IRT_ML, &ml));
	CHECK_NEAR(eap.theta[0], moment / mass, 1e-5);
	CHECK(log_likelihood(model, person, map.theta[0]) -
			  pow(map.theta[0] - mean, 2) / variance / 2 >=
		  best[1] - 1e-8);
	/* Somebody who rejects every item may lie at either end. */
	if (log_likelihood(model, person, 1e3) > -1e-9)
		CHECK(ml.status[0] == IRT_SCORE_UNDETERMINED);
	else
		CHECK(log_likelihood(model, person, ml.theta[0]) >= best[0] - 1e-8);
	return n_peaks > 1;
}

static void
check_scores(IrtHost *host, const IrtModel *model)
{
	IrtScorer *scorer = irt_scorer_new(host, model);
	IrtRandom random = irt_random_seed(5);
	int n_with_peaks = 0;

	for (int trial = 0; trial < 200; trial++)
	{
		IrtAnswer answers[N_ITEMS];
		IrtPerson person = {answers, 0, 0, (double[]){0}};

		for (int j = 0; j < N_ITEMS; j++)
			if (j == trial % N_ITEMS || irt_random_uniform(&random) < 0.25)
				answers[person.n_answers++] =
					(IrtAnswer){j, (int) (N_CATEGORIES * irt_random_uniform(&random))};
		n_with_peaks += check_person(host, model, scorer, &person);
	}
	CHECK(n_with_peaks > 40);
}

static void
check_stored_and_rescaled(IrtHost *host, const IrtModel *model)
{
	const IrtPerson person = {(IrtAnswer[]){{1, 3}, {4, 0}, {8, 2}}, 3};
	IrtWriter writer = {.host = host};

	irt_model_encode(&writer, model);

	IrtModel *copy = irt_model_decode(host, writer.bytes, writer.size);

	if (!CHECK(copy && irt_model_validate(host, copy)))
		return;
	CHECK(log_likelihood(copy, &person, 0.3) == log_likelihood(model, &person, 0.3));
	CHECK(irt_model_rescale(host, copy, 0, 100, 500));
	CHECK_NEAR(log_likelihood(copy, &person, 530), log_likelihood(model, &person, 0.3), 1e-10);
	CHECK_NEAR(irt_group_item_summary(host, &copy->group_items[2]).difficulty.se,
			   100 * irt_group_item_summary(host, &model->group_items[2]).difficulty.se, 1e-6);
}

int
main(void)
{
	IrtHost host = test_host();
	IrtRandom random = irt_random_seed(1);

	check_family(&host, &ideal_point, &random);

	const IrtModel *model = check_fit(&host, new_model(&host, false));

	check_description(&host, &model->group_items[0]);
	check_scores(&host, model);
	check_stored_and_rescaled(&host, model);

	/* Steep items have peaks so close that a search for only one would often miss the highest. */
	for (int j = 0; j < N_ITEMS; j++)
		irt_item_apply_scaling(&model->group_items[j].item, 4);
	check_scores(&host, model);
	irt_release(&host, NULL);
	return check_status();
}
