/*
 * A person's score for a bend is its mean over their posterior. Its variance comes from the values
 * that it would have had with each other category, given their other answers. A score is kept as a
 * combination of the bends, and their covariance matrix makes scores independent of each other.
 *
 * The parameters that a fit has estimated come first. Taking the rest's regression on them out
 * (Neyman, 1959) allows for that estimation, with or without priors. The constants here are held
 * by test/calibration/fit_checks.sql.
 */
#include "core/checking/item_fit/latent_fit.h"

#include <math.h>

#include "core/base/linalg.h"
#include "core/base/vector.h"
#include "core/checking/persons/residuals.h"
#include "core/data/key_table.h"

#define SAMPLED_ANSWERS 300

/* A score with less than this share of its variance outside the earlier ones is no new one. */
#define LEAST_NEW_VARIANCE 1e-6

/* A score is too far from normal to test if it rests on fewer surprising answers than this. */
#define LEAST_EVENTS 4.0

/*
 * Answers keep about reliability^d of what known thetas would say of a bend of degree d. Past the
 * cube, one that keeps less than this would only dilute the test.
 */
#define LEAST_SHARE_KEPT 0.45
#define HIGHEST_DEGREE 5

/* The scores whose kurtosis one pass over the sample finds. */
#define SCORES_AT_ONCE 32

/* The bends that follow the slope and the shape parameters. x is theta, squeezed into -1 .. 1. */
enum
{
	BEND_SQUARE,                      /* eta gains x^2; the higher powers follow */
	BEND_SPREAD = HIGHEST_DEGREE - 1, /* the answers' spread grows with x */
	BEND_INFIT,
	BEND_OUTFIT,
	N_BENDS
};

typedef struct Kept
{
	IrtNodeWeights window;
	int category;
	double weight; /* the variance weight that it stands for */
} Kept;

struct IrtAnswerSample
{
	double seen;
	double step;
	int n;
	Kept *kept;
};

static void
keep_answers(IrtHost *host, void *context, const IrtVisit *visit)
{
	const double *original = NULL, *copy = NULL;

	for (int a = 0; a < visit->person.n_answers; a++)
	{
		IrtAnswerSample *sample = (IrtAnswerSample *) context + visit->person.answers[a].group_item;
		const double weight = irt_even_sample(&sample->seen, visit->variance_weight, sample->step);
		const IrtNodeWeights window = visit->windows[a];

		if (weight == 0)
			continue;
		if (window.weights != original)
			copy = IRT_COPY(host, double, original = window.weights, window.n);
		sample->kept = irt_extend(host, sample->kept, (size_t) sample->n, sizeof(Kept));
		sample->kept[sample->n++] =
			(Kept){{window.first, window.n, copy}, visit->person.answers[a].category, weight};
	}
}

const IrtAnswerSample *
irt_sample_answers(IrtHost *host, const IrtPosteriors *posteriors)
{
	const int n = posteriors->cohort->model->n_group_items;
	IrtAnswerSample *samples = IRT_NEW(host, IrtAnswerSample, n);

	for (int e = 0; e < n; e++)
		if (posteriors->lines[e].variance_weight > SAMPLED_ANSWERS)
			samples[e].step = posteriors->lines[e].variance_weight / SAMPLED_ANSWERS;
	irt_posteriors_pass(host, posteriors, keep_answers, samples);
	return samples;
}

typedef struct Test
{
	const IrtItemNodes *line;
	size_t width;
	int n_own;     /* the slope along the line, and the shape parameters */
	size_t stride; /* those and the bends, padded */
	double *bends; /* categories x nodes x stride */

	/* There is an entry for each sampled answer and category. */
	size_t length;
	double *weights;
	double *entries;    /* a row of the bends for each, times the root of its weight */
	double *covariance; /* of the bends */
	double *sums;       /* as they were observed */

	/* The independent scores so far, each with a variance of 1, and their covariances with the
	 * bends. */
	int rank;
	double *basis;
	double *covariances;
} Test;

static void
find_takers(const Test *test, double *mean, double *sd)
{
	const IrtItemNodes *line = test->line;
	double first = 0, second = 0;

	for (size_t q = 0; q < test->width; q++)
	{
		const double share = irt_line_total(line, test->width, q) / line->n;

		first += share * line->nodes[q];
		second += share * line->nodes[q] * line->nodes[q];
	}
	*mean = first;
	*sd = sqrt(fmax(second - first * first, 1e-12));
}

static int
highest_degree(const IrtItemNodes *line)
{
	const double reliability = 1 / (1 + pow(line->error / line->spread, 2));
	int degree = 3;

	while (degree < HIGHEST_DEGREE && pow(reliability, degree + 1) >= LEAST_SHARE_KEPT)
		degree++;
	return degree;
}

static void
tabulate_bends(IrtHost *host, const Test *test)
{
	const IrtItemNodes *line = test->line;
	const size_t width = test->width, n_categories = (size_t) line->item->n_categories;
	const size_t size = n_categories * width, n_shape = (size_t) test->n_own - 1;
	const int degree = highest_degree(line);
	double *etas = IRT_NEW_RAW(host, double, width), mean, sd;
	const IrtItemValues values = {.stride = width,
								  .log_p = IRT_NEW_RAW(host, double, size),
								  .first = IRT_NEW_RAW(host, double, size),
								  .shape = IRT_NEW(host, double, size *n_shape)};

	for (size_t q = 0; q < width; q++)
		etas[q] = line->eta_per_unit * line->nodes[q];
	irt_item_evaluate(line->item, etas, (int) width, &values);
	find_takers(test, &mean, &sd);
	for (size_t q = 0; q < width; q++)
	{
		const double z = (line->nodes[q] - mean) / sd, x = z / sqrt(4 + z * z);
		const IrtResidual lowest = irt_residual(line->p + q, width, (int) n_categories, 0);

		for (size_t k = 0; k < n_categories; k++)
		{
			double *own = test->bends + (k * width + q) * test->stride, *bends = own + test->n_own;
			const double first = values.first[k * width + q], residual = (double) k + lowest.value;
			const double excess = residual * residual - lowest.variance;

			own[0] = first * line->nodes[q];
			for (size_t s = 0; s < n_shape; s++)
				own[1 + s] = values.shape[(k * n_shape + s) * width + q];
			bends[BEND_SQUARE] = first * x * x;
			for (int d = 1; d <= degree - 2; d++)
				bends[BEND_SQUARE + d] = bends[BEND_SQUARE + d - 1] * x;
			bends[BEND_SPREAD] = n_categories > 2 ? excess * x : 0;
			bends[BEND_INFIT] = excess;
			bends[BEND_OUTFIT] = excess / IRT_MAX(lowest.variance, IRT_LEAST_VARIANCE);
		}
	}
}

/* Sets an entry to `scale` times the sum of a category's bends over a window. */
IRT_INLINE void
set_entries(const Test *test, size_t entry, size_t category, IrtNodeWeights window, double scale)
{
	const double *bends = test->bends + (category * test->width + window.first) * test->stride;

	for (size_t b = 0; b < test->stride; b += IRT_LANES)
	{
		IrtLanes even = {0}, odd = {0};

		for (size_t q = 0; q < window.n; q += 2)
		{
			even += window.weights[q] * *(const IrtLanes *) (bends + q * test->stride + b);
			odd += window.weights[q + 1] * *(const IrtLanes *) (bends + (q + 1) * test->stride + b);
		}
		*(IrtLanes *) (test->entries + entry * test->stride + b) = scale * (even + odd);
	}
}

/* The posterior without an answer is the whole posterior divided by that answer's probability. */
IRT_VECTORIZED static void
add_answer(const Test *test, const Kept *kept, size_t entry, double *without, double *with)
{
	const size_t n = kept->window.n;
	const double *p = test->line->p + kept->window.first;

	IRT_SIMD
	for (size_t q = 0; q < n; q++)
		without[q] =
			kept->window.weights[q] / (p[kept->category * test->width + q] + IRT_LEAST_PROBABILITY);

	const double scale = 1 / irt_sum(without, n);

	for (size_t k = 0; k < (size_t) test->line->item->n_categories; k++, entry++)
	{
		IRT_SIMD
		for (size_t q = 0; q < n; q++)
			with[q] = scale * without[q] * p[k * test->width + q];

		const double probability = irt_sum(with, n) + IRT_LEAST_PROBABILITY;

		test->weights[entry] = kept->weight * probability;
		set_entries(test, entry, k, (IrtNodeWeights){kept->window.first, n, with},
					sqrt(kept->weight / probability));
	}
}

static void
find_scores(IrtHost *host, const Test *test, const IrtAnswerSample *sample)
{
	const size_t n_categories = (size_t) test->line->item->n_categories;
	double *scratch = IRT_NEW_RAW(host, double, 2 * test->width);

	tabulate_bends(host, test);
	for (int i = 0; i < sample->n; i++)
	{
		host->poll(host);
		add_answer(test, &sample->kept[i], i * n_categories, scratch, scratch + test->width);
	}
	irt_add_outer_products(test->covariance, (int) test->stride, 1, test->entries,
						   (int) test->length);
	irt_symmetrize(test->covariance, (int) test->stride);
	for (size_t cell = 0; cell < n_categories * test->width; cell++)
		if (test->line->counts[cell] > 0)
			irt_add_scaled(test->sums, test->line->counts[cell], test->bends + cell * test->stride,
						   test->stride);
}

/* Takes a score's regression on the basis out of it, and returns the variance that is left. */
static double
take_out_basis(const Test *test, double *score)
{
	const size_t n = test->stride;

	for (size_t r = 0; r < (size_t) test->rank; r++)
		irt_add_scaled(score, -irt_dot(score, test->covariances + r * n, n), test->basis + r * n,
					   n);
	return irt_quadratic_form(test->covariance, score, n);
}

/* Adds what is new in a score to the basis, and returns its z. NaN if nothing is added. */
static double
extend_basis(Test *test, const double *score)
{
	const size_t n = test->stride;
	double *unit = memcpy(test->basis + test->rank * n, score, n * sizeof(double));
	const double variance = take_out_basis(test, unit), scale = 1 / sqrt(variance);

	if (!(variance > LEAST_NEW_VARIANCE * irt_quadratic_form(test->covariance, score, n)))
		return NAN;
	for (size_t b = 0; b < n; b++)
		unit[b] *= scale;
	for (size_t b = 0; b < n; b++)
		test->covariances[test->rank * n + b] = irt_dot(test->covariance + b * n, unit, n);
	test->rank++;
	return irt_dot(unit, test->sums, n);
}

/* Of the basis from `first` on. That of a count of rare events is 1 / their expected number. */
IRT_VECTORIZED static void
find_excess_kurtoses(IrtHost *host, const Test *test, int first, double *kurtoses)
{
	const IrtMark mark = irt_mark(host);
	const int n = test->rank - first;
	double *values = IRT_NEW_RAW(host, double, n * test->length);

	host->poll(host);
	irt_multiply(n, (int) test->length, (int) test->stride, 1, test->basis + first * test->stride,
				 false, test->entries, true, 0, values);
	for (int s = 0; s < n; s++, values += test->length)
	{
		IRT_SIMD
		for (size_t i = 0; i < test->length; i++)
			values[i] = values[i] * values[i] * values[i] * values[i] / test->weights[i];
		kurtoses[s] = irt_sum(values, test->length);
	}
	irt_release(host, mark);
}

typedef struct Outcome
{
	double z; /* NaN if the score was not added */
	double kurtosis;
} Outcome;

/*
 * Adds n scores to the basis in turn, but for those that rest on too few events. Several are added
 * before that is known, so the ones after such a score are added again.
 */
static const Outcome *
add_scores(IrtHost *host, Test *test, const double *scores, int n, double least_events)
{
	Outcome *outcomes = IRT_NEW(host, Outcome, n);

	for (int next = 0; next < n;)
	{
		const int first = test->rank;
		int added[SCORES_AT_ONCE], n_added = 0;
		double kurtoses[SCORES_AT_ONCE];

		for (; next < n && n_added < SCORES_AT_ONCE; next++)
			if (!isnan(outcomes[next].z = extend_basis(test, scores + next * test->stride)))
				added[n_added++] = next;
		find_excess_kurtoses(host, test, first, kurtoses);
		for (int a = 0; a < n_added; a++)
		{
			outcomes[added[a]].kurtosis = kurtoses[a];
			if (kurtoses[a] * least_events > 1)
			{
				outcomes[added[a]].z = NAN;
				test->rank = first + a;
				next = added[a] + 1;
				break;
			}
		}
	}
	return outcomes;
}

/* The scores of a group item's free parameters. All slopes count as the one along the line. */
static const double *
free_scores(IrtHost *host, const Test *test, const IrtParameterMap *map, int e)
{
	const IrtItem *item = test->line->item;
	const IrtMapRow *rows = map->rows + map->first_full[e];
	const int first = map->first_free[e], end = map->first_free[e + 1];
	double *scores = IRT_NEW(host, double, (end - first) * test->stride);

	for (int j = 0; j < irt_item_n_parameters(item); j++)
		for (int t = 0; t < rows[j].n; t++)
			if (rows[j].free[t] >= first && rows[j].free[t] < end)
				scores[(rows[j].free[t] - first) * test->stride +
					   IRT_MAX(0, j + 1 - item->n_factors)] += rows[j].weight[t];
	return scores;
}

static void
add_z(double z, IrtItemChi2 *chi2)
{
	if (isnan(z))
		return;
	chi2->value += z * z;
	chi2->df++;
}

/*
 * Estimates from other persons are tested too. Their error adds to the variance of their scores in
 * the ratio of the two samples' sizes.
 *
 * Where estimates are far from the best for these persons, the regression on their scores leaves a
 * second-order term: half the square of the first. Returns the variance that this may add to the z
 * of another score.
 */
static double
add_free_parameters(IrtHost *host, Test *test, int e, const IrtCalibration *calibration,
					IrtItemChi2 *chi2)
{
	const IrtParameterMap *map = calibration->map;
	const double variance = 1 + calibration->persons_ratio;
	const int n = map->first_free[e + 1] - map->first_free[e];
	const Outcome *outcomes = add_scores(host, test, free_scores(host, test, map, e), n, 0);
	double second_order = 0;

	for (const Outcome *of = outcomes; of < outcomes + n; of++)
	{
		if (isnan(of->z))
			continue;
		second_order += pow(of->z * of->z * sqrt(of->kurtosis) / 2, 2);
		if (!calibration->same_persons && of->kurtosis * LEAST_EVENTS <= variance)
			add_z(of->z / sqrt(variance), chi2);
	}
	return second_order;
}

/* The basis holds the free parameters alone. The score is destroyed. */
static IrtExcess
excess_of(const Test *test, double *score, const IrtCalibration *calibration)
{
	const IrtExcess whole = {irt_dot(score, test->sums, test->stride),
							 irt_quadratic_form(test->covariance, score, test->stride)};
	const double left = take_out_basis(test, score);

	if (!calibration->same_persons)
		return (IrtExcess){whole.value,
						   whole.variance + calibration->persons_ratio * (whole.variance - left)};
	return left > LEAST_NEW_VARIANCE * whole.variance
			   ? (IrtExcess){irt_dot(score, test->sums, test->stride), left}
			   : (IrtExcess){0};
}

IrtLatentFit
irt_latent_fit(IrtHost *host, const IrtPosteriors *posteriors, const IrtAnswerSample *sample,
			   int group_item, const IrtCalibration *calibration)
{
	const IrtMark mark = irt_mark(host);
	const IrtItemNodes *line = &posteriors->lines[group_item];
	const size_t n_categories = (size_t) line->item->n_categories;
	const int n_own = 1 + irt_item_n_shape(line->item);
	Test test = {.line = line,
				 .width = posteriors->width,
				 .n_own = n_own,
				 .stride = (size_t) irt_pad(n_own + N_BENDS),
				 .length = sample[group_item].n * n_categories};
	IrtLatentFit fit = {.chi2.n = line->n};

	test.bends = IRT_NEW(host, double, n_categories *test.width *test.stride);
	test.weights = IRT_NEW_RAW(host, double, test.length);
	test.entries = IRT_NEW_RAW(host, double, test.length *test.stride);
	test.covariance = IRT_NEW(host, double, test.stride *test.stride);
	test.sums = IRT_NEW(host, double, test.stride);
	test.basis = IRT_NEW_RAW(host, double, test.stride *test.stride);
	test.covariances = IRT_NEW_RAW(host, double, test.stride *test.stride);
	find_scores(host, &test, &sample[group_item]);

	const double variance =
		1 + (calibration->map ? add_free_parameters(host, &test, group_item, calibration, &fit.chi2)
							  : 0);

	double *single = IRT_NEW(host, double, test.stride *test.stride); /* each bend as a score */

	for (size_t b = 0; b < test.stride; b++)
		single[b * test.stride + b] = 1;
	fit.infit = excess_of(&test, single + (n_own + BEND_INFIT) * test.stride, calibration);
	fit.outfit = excess_of(&test, single + (n_own + BEND_OUTFIT) * test.stride, calibration);
	if (calibration->same_persons)
	{
		fit.infit.variance *= variance;
		fit.outfit.variance *= variance;
	}

	const Outcome *outcomes = add_scores(host, &test, single, n_own + BEND_INFIT, LEAST_EVENTS);

	for (int b = 0; b < n_own + BEND_INFIT; b++)
		add_z(outcomes[b].z / sqrt(variance), &fit.chi2);
	irt_release(host, mark);
	return fit;
}
