/* Every scoring method against plain integration and search, on seeded banks of every family. */
#include "check.h"
#include "test_host.h"

#include "core/scoring/score.h"

#define MAX_CATEGORIES 5
#define GRID 4001
#define TOLERANCE 1e-5

static IrtHost host;
static uint64_t seed;
static const IrtKey codes[MAX_CATEGORIES] = {{NULL, 0}, {NULL, 1}, {NULL, 2}, {NULL, 3}, {NULL, 4}};

static double
uniform(double low, double high)
{
	return low + (high - low) * (double) (irt_mix(++seed) >> 11) * 0x1p-53;
}

static IrtItem
random_item(const char *family, IrtLink link, int n_factors, const double *slopes, double intercept)
{
	IrtItem item = {irt_family_named(&host, family), link, n_factors, 2, codes};

	if (!irt_family_takes_link(item.family, IRT_PROBIT))
		item.link = IRT_LOGIT;
	if (irt_family_most_categories(item.family) > 2)
		item.n_categories = (int) uniform(3, MAX_CATEGORIES + 1);
	item.parameters = IRT_NEW(&host, double, irt_item_n_parameters(&item));
	memcpy(item.parameters, slopes, (size_t) n_factors * sizeof(double));
	for (int p = n_factors, k = 1; p < irt_item_n_parameters(&item); p++, k++)
		if (irt_item_role(&item, p) == IRT_GUESSING)
			item.parameters[p] = uniform(0.05, 0.3);
		else if (irt_item_role(&item, p) == IRT_UPPER)
			item.parameters[p] = uniform(0.85, 0.99);
		else if (irt_item_role(&item, p) == IRT_SCORING)
			item.parameters[p] = uniform(-1.5, 1.5);
		else if (strstr(item.family->name, "pcm") || strstr(item.family->name, "rsm"))
			item.parameters[p] = k * intercept + uniform(-1, 1);
		else
			item.parameters[p] = intercept - (k - 1) + uniform(0, 0.9);
	CHECK(irt_item_validate(&host, &item));
	return item;
}

static IrtModel *
empty_bank(int n_items, int n_factors)
{
	IrtModel *model = irt_model_new(&host, n_items, n_items, n_factors, 1, 0);

	for (int i = 0; i < n_items; i++)
	{
		model->keys[i] = irt_key_integer(i);
		model->group_items[i] = (IrtGroupItem){.key = i, .group = IRT_ALL_GROUPS};
	}
	irt_model_index(model);
	return model;
}

static int
random_category(const IrtItem *item, const double *theta)
{
	double eta = irt_item_eta(item, theta), p[MAX_CATEGORIES], left = uniform(0, 1);
	int k = 0;

	irt_item_probabilities(item, &eta, 1, p, 1);
	while (k + 1 < item->n_categories && (left -= p[k]) > 0)
		k++;
	return k;
}

/* Answers to one item in `every`, of which a share `careless` are drawn blindly. */
static IrtPerson
random_person(const IrtModel *model, const double *theta, int every, double careless)
{
	IrtAnswer *answers = IRT_NEW(&host, IrtAnswer, model->n_items / every + 1);
	int n = 0;

	for (int e = (int) uniform(0, every); e < model->n_items; e += every)
	{
		const IrtItem *item = &model->group_items[e].item;

		answers[n++] =
			(IrtAnswer){e, uniform(0, 1) < careless ? (int) uniform(0, item->n_categories)
													: random_category(item, theta)};
	}
	return (IrtPerson){.answers = answers, .n_answers = n};
}

static IrtScore
scored(IrtScorer *scorer, const IrtPerson *person, IrtScoreMethod method)
{
	IrtScore score;

	CHECK(irt_score_person(&host, scorer, person, method, &score));
	return score;
}

/* ---- One factor */

typedef struct Sums
{
	double value, score, curvature, information, warm_j;
} Sums;

static Sums
sums_at(const IrtModel *model, const IrtPerson *person, double precision, double theta)
{
	const double distance = theta - model->latent[0];
	Sums sums = {-precision * distance * distance / 2, -precision * distance, precision};

	for (int i = 0; i < person->n_answers; i++)
	{
		const IrtItem *item = &model->group_items[person->answers[i].group_item].item;
		const double a = item->parameters[0], eta = a * theta;
		const int chosen = person->answers[i].category;
		double log_p[MAX_CATEGORIES], first[MAX_CATEGORIES], second[MAX_CATEGORIES];

		irt_item_evaluate(item, &eta, 1, &(IrtItemValues){1, log_p, first, second});
		sums.value += log_p[chosen];
		sums.score += a * first[chosen];
		sums.curvature -= a * a * second[chosen];
		for (int k = 0; k < item->n_categories; k++)
		{
			sums.information += a * a * exp(log_p[k]) * first[k] * first[k];
			sums.warm_j += a * a * a * exp(log_p[k]) * first[k] * (first[k] * first[k] + second[k]);
		}
	}
	return sums;
}

/* The log density at GRID points; returns the highest. */
static double
fill_grid(const IrtModel *model, const IrtPerson *person, double precision, double low, double high,
		  double *theta, double *values)
{
	static double eta[GRID], log_p[MAX_CATEGORIES * GRID];
	double highest = -INFINITY;

	for (int q = 0; q < GRID; q++)
	{
		theta[q] = low + (high - low) * q / (GRID - 1);
		values[q] = -precision * pow(theta[q] - model->latent[0], 2) / 2;
	}
	for (int i = 0; i < person->n_answers; i++)
	{
		const IrtItem *item = &model->group_items[person->answers[i].group_item].item;

		for (int q = 0; q < GRID; q++)
			eta[q] = item->parameters[0] * theta[q];
		irt_item_evaluate(item, eta, GRID, &(IrtItemValues){GRID, log_p});
		for (int q = 0; q < GRID; q++)
			values[q] += log_p[person->answers[i].category * GRID + q];
	}
	for (int q = 0; q < GRID; q++)
		highest = fmax(highest, values[q]);
	return highest;
}

static void
check_eap_and_map(IrtScorer *scorer, const IrtModel *model, const IrtPerson *person)
{
	static double theta[GRID], values[GRID];
	const double precision = 1 / model->latent[1], reach = 60 * sqrt(model->latent[1]);
	double highest = fill_grid(model, person, precision, model->latent[0] - reach,
							   model->latent[0] + reach, theta, values);
	int first = 0, last = GRID - 1;

	while (values[first + 1] < highest - 30)
		first++;
	while (values[last - 1] < highest - 30)
		last--;
	highest = fill_grid(model, person, precision, theta[first], theta[last], theta, values);

	double total = 0, mean = 0, variance = 0;

	for (int q = 0; q < GRID; q++)
		total += values[q] = exp(values[q] - highest);
	for (int q = 0; q < GRID; q++)
		mean += values[q] / total * theta[q];
	for (int q = 0; q < GRID; q++)
		variance += values[q] / total * pow(theta[q] - mean, 2);

	const IrtScore eap = scored(scorer, person, IRT_EAP), map = scored(scorer, person, IRT_MAP);
	const Sums at = sums_at(model, person, precision, map.theta[0]);
	IrtPosterior posterior;

	CHECK(eap.status[0] == IRT_SCORE_OK && map.status[0] == IRT_SCORE_OK);
	CHECK_NEAR(eap.theta[0], mean, TOLERANCE);
	CHECK_NEAR(sqrt(eap.covariance[0]), sqrt(variance), TOLERANCE);
	CHECK(irt_posterior(&host, scorer, person, 1, 0.05, &posterior) && posterior.step <= 0.05);
	CHECK_NEAR(posterior.mean, mean, TOLERANCE);
	CHECK_NEAR(posterior.log_marginal,
			   highest + log(total * (theta[1] - theta[0]) * sqrt(precision / (2 * M_PI))),
			   TOLERANCE);
	CHECK(at.value >= highest - 1e-8);
	CHECK_NEAR(at.score / at.curvature, 0, TOLERANCE);
	CHECK_NEAR(sqrt(map.covariance[0] * at.curvature), 1, TOLERANCE);
}

static double
warm_function(const IrtModel *model, const IrtPerson *person, double theta)
{
	const Sums at = sums_at(model, person, 0, theta);

	return at.score + at.warm_j / (2 * at.information);
}

static void
check_ml_and_wle(IrtScorer *scorer, const IrtModel *model, const IrtPerson *person)
{
	static double theta[GRID], values[GRID];
	const double highest = fill_grid(model, person, 0, -60, 60, theta, values);
	const IrtScore ml = scored(scorer, person, IRT_ML), wle = scored(scorer, person, IRT_WLE);

	CHECK(irt_log_likelihood_at(model, person->answers, person->n_answers, ml.theta) >=
		  highest - 1e-6);
	CHECK(ml.status[0] == (isinf(ml.theta[0]) ? IRT_SCORE_UNBOUNDED : IRT_SCORE_OK));
	/* Where the likelihood is level to rounding, no point is better than another. */
	if (ml.covariance[0] < 1e8)
	{
		const Sums at = sums_at(model, person, 0, ml.theta[0]);

		CHECK_NEAR(at.score / at.curvature, 0, TOLERANCE * fmax(1, sqrt(ml.covariance[0])));
		CHECK_NEAR(sqrt(ml.covariance[0] * at.curvature), 1, TOLERANCE);
	}

	const double margin = TOLERANCE * fmax(1, sqrt(wle.covariance[0]));

	CHECK(wle.status[0] == IRT_SCORE_OK);
	CHECK(warm_function(model, person, wle.theta[0] - margin) > 0);
	CHECK(warm_function(model, person, wle.theta[0] + margin) < 0);
	CHECK_NEAR(sqrt(wle.covariance[0] * sums_at(model, person, 0, wle.theta[0]).information), 1,
			   TOLERANCE);
}

static void
check_one_factor(int trial)
{
	static const char *const families[] = {"2pl", "3pl", "4pl", "grm", "gpcm", "nrm"};
	static const double odd_slopes[] = {0, 0.01, -1.5, 8, 50};
	static const int lengths[] = {1, 2, 5, 20, 80};
	const int family = trial % 7, n_items = lengths[trial / 7 % 5], kind = trial / 35 % 4;
	const IrtLink link = trial / 140 % 2 ? IRT_PROBIT : IRT_LOGIT;
	IrtModel *model = empty_bank(n_items, 1);

	/* Kinds: usual; odd slopes; difficulties far from the prior; a prior far from N(0, 1). */
	for (int i = 0; i < n_items; i++)
	{
		const double slope =
			kind == 1 && i % 3 == 1 ? odd_slopes[(int) uniform(0, 5)] : uniform(0.4, 2.5);

		model->group_items[i].item =
			random_item(families[family < 6 ? family : i % 6], link, 1, &slope,
						-slope * (uniform(-2.5, 2.5) + (kind == 2 ? 12 : 0)));
	}
	if (kind == 3)
	{
		model->latent[0] = uniform(-20, 20);
		model->latent[1] = exp(uniform(-2, 3));
	}

	IrtScorer *scorer = irt_scorer_new(&host, model);

	for (int p = 0; p < 2; p++)
	{
		const double theta = uniform(-4, 4) + (kind == 2 ? 12 : 0);
		const IrtPerson person = random_person(model, &theta, 1, p == 1 && kind != 1 ? 0.5 : 0);
		const int failed_before = checks_failed;

		check_eap_and_map(scorer, model, &person);
		check_ml_and_wle(scorer, model, &person);
		if (checks_failed > failed_before)
			fprintf(stderr, "    in trial %d, person %d\n", trial, p);
	}
}

/* One right answer to a 2PL item, wherever it lies: Warm's estimate is b + log(3) / a. */
static void
check_far_item(void)
{
	const double slope = exp(uniform(-7, 7)) * (uniform(0, 1) < 0.5 ? -1 : 1);
	const double intercept = exp(uniform(0, 13)) * uniform(-1, 1);
	const IrtPerson person = {.answers = &(IrtAnswer){0, 1}, .n_answers = 1};
	IrtModel *model = empty_bank(1, 1);

	model->group_items[0].item = random_item("2pl", IRT_LOGIT, 1, &slope, 0);
	model->group_items[0].item.parameters[1] = intercept;

	IrtScorer *scorer = irt_scorer_new(&host, model);
	const double map = scored(scorer, &person, IRT_MAP).theta[0];
	const Sums at = sums_at(model, &person, 1, map);

	CHECK_NEAR(slope * scored(scorer, &person, IRT_WLE).theta[0] + intercept, log(3), TOLERANCE);
	CHECK(scored(scorer, &person, IRT_ML).theta[0] == copysign(INFINITY, slope));
	CHECK_NEAR(at.score / at.curvature, 0, TOLERANCE);
}

/* Banks that are kept whole, that overflow the tables, and that are too large to keep at all. */
static void
check_same_bits(int n_items, int every, int n_persons)
{
	IrtModel *model = empty_bank(n_items, 1);

	for (int i = 0; i < n_items; i++)
		model->group_items[i].item = random_item(i % 2 ? "3pl" : "2pl", IRT_LOGIT, 1,
												 &(double){uniform(0.2, 4)}, uniform(-4, 4));

	IrtScorer *used = irt_scorer_among_many(&host, model);

	for (int p = 0; p < n_persons; p++)
	{
		const IrtMark mark = irt_mark(&host);
		const IrtPerson person = random_person(model, &(double){uniform(-4, 4)}, every, 0);
		const IrtScore batch = scored(used, &person, p % 4);

		if (p % 25 == 0)
		{
			const IrtScore alone = scored(irt_scorer_new(&host, model), &person, p % 4);

			CHECK(batch.theta[0] == alone.theta[0] && batch.covariance[0] == alone.covariance[0]);
			check_eap_and_map(used, model, &person);
		}
		irt_release(&host, mark);
		irt_scorer_grow(&host, used);
	}
}

/* ---- Several factors */

#define FACTORS 3

static double
log_density(const IrtModel *model, const IrtPerson *person, bool prior, const double *at, int f,
			double shift_f, int g, double shift_g)
{
	double theta[FACTORS] = {at[0], at[1], at[2]}, squares = 0, total = 0;

	theta[f] += shift_f;
	theta[g] += shift_g;
	for (int k = 0; k < FACTORS; k++)
	{
		squares += theta[k] * theta[k];
		total += theta[k];
	}
	/* The inverse of a 3 x 3 matrix of correlations 0.5 is 2 I - 0.5. */
	return irt_log_likelihood_at(model, person->answers, person->n_answers, theta) -
		   (prior ? (2 * squares - 0.5 * total * total) / 2 : 0);
}

/* By finite differences: the Newton step is 0, and covariance times curvature is the identity. */
static void
check_peak(const IrtModel *model, const IrtPerson *person, bool prior, const IrtScore *score)
{
	const double h = 1e-3;
	double gradient[FACTORS], curvature[FACTORS][FACTORS] = {0};

	for (int f = 0; f < FACTORS; f++)
	{
		CHECK(score->status[f] == IRT_SCORE_OK);
		gradient[f] = (log_density(model, person, prior, score->theta, f, h, f, 0) -
					   log_density(model, person, prior, score->theta, f, -h, f, 0)) /
					  (2 * h);
		for (int g = 0; g < FACTORS; g++)
			for (int a = -1; a <= 1; a += 2)
				for (int b = -1; b <= 1; b += 2)
					curvature[f][g] -=
						a * b / (4 * h * h) *
						log_density(model, person, prior, score->theta, f, a * h, g, b * h);
	}
	for (int f = 0; f < FACTORS; f++)
	{
		const double *row = score->covariance + (size_t) f * FACTORS;

		CHECK_NEAR(row[0] * gradient[0] + row[1] * gradient[1] + row[2] * gradient[2], 0,
				   TOLERANCE);
		for (int g = 0; g < FACTORS; g++)
			CHECK_NEAR(row[0] * curvature[0][g] + row[1] * curvature[1][g] +
						   row[2] * curvature[2][g],
					   f == g, 1e-4);
	}
}

static void
check_factors(int trial)
{
	static const char *const families[] = {"2pl", "grm", "gpcm", "3pl"};
	IrtModel *model = empty_bank(60, FACTORS);

	for (int i = 0; i < FACTORS * FACTORS; i++)
		irt_latent_covariance(model, 0)[i] = i % (FACTORS + 1) ? 0.5 : 1;
	for (int i = 0; i < model->n_items; i++)
	{
		double slopes[FACTORS] = {0};

		slopes[i % FACTORS] = uniform(0.6, 2);
		slopes[(i + 1) % FACTORS] = trial % 2 ? uniform(-0.5, 0.8) : 0;
		model->group_items[i].item =
			random_item(families[i % (trial % 4 < 2 ? 3 : 4)], trial % 3 ? IRT_LOGIT : IRT_PROBIT,
						FACTORS, slopes, uniform(-1, 1));
	}

	IrtScorer *scorer = irt_scorer_new(&host, model);
	const double theta[FACTORS] = {uniform(-1, 1), uniform(-1, 1), uniform(-1, 1)};
	const IrtPerson person = random_person(model, theta, 1, 0);
	const IrtScore map = scored(scorer, &person, IRT_MAP), ml = scored(scorer, &person, IRT_ML);

	check_peak(model, &person, true, &map);
	check_peak(model, &person, false, &ml);
}

int
main(void)
{
	host = test_host();
	for (int trial = 0; trial < 280; trial++)
	{
		check_one_factor(trial);
		check_far_item();
		irt_release(&host, NULL);
	}
	for (int trial = 0; trial < 36; trial++)
		check_factors(trial);
	check_same_bits(30, 1, 400);
	check_same_bits(20000, 400, 400);
	check_same_bits(100000, 3000, 100);
	irt_release(&host, NULL);
	return check_status();
}
