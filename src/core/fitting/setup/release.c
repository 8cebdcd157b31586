#include "core/fitting/setup/release.h"

#include <math.h>

#include "core/base/linalg.h"
#include "core/base/vector.h"
#include "core/model/scale_error.h"

/* The variance of a threshold that was only placed, once somebody has chosen its category. */
#define PLACED_VARIANCE 100.0

/* Added to a diagonal, in proportion, as constraints can make a covariance singular. */
#define RIDGE 1e-9

/* A share of the scale error, or of an item's answers, below this is taken as none. */
#define LEAST_SHARE 0.01

/* The number of expected answers is sought in steps of this ratio. */
#define ANSWERS_STEP 0.9

/* One item's n parameters, as linear in the n_own that it has to itself. */
typedef struct Release
{
	IrtHost *host;
	const IrtItem *item;
	int n;
	int n_own;
	bool *fixed;
	double *covariance;
	double *weights; /* n x n, of which n_own columns are used */
} Release;

/* The setup has freed what was placed for the categories that somebody has now chosen. */
static void
open_placed(Release *release, const IrtGroupItem *anchor)
{
	const IrtMapRow *rows = anchor->constraints;

	for (int i = 0; i < release->n; i++)
	{
		if (irt_parameter_fixed(anchor, i))
			continue;
		release->fixed[i] = false;
		for (int j = 0; j < release->n; j++)
			if (i == j ||
				(rows && rows[i].n > 0 && rows[j].n > 0 && rows[i].free[0] == rows[j].free[0]))
				release->covariance[i * release->n + j] += PLACED_VARIANCE;
	}
}

static void
find_own_parameters(Release *release, const IrtMapRow *constraints)
{
	const int n = release->n;
	int columns[IRT_MAX_ITEM_PARAMETERS] = {0}; /* by own parameter: its column + 1 */

	for (int i = 0; i < n; i++)
	{
		const IrtMapRow row = constraints ? constraints[i] : (IrtMapRow){0};

		if (release->fixed[i])
			continue;
		if (row.n == 0)
			release->weights[i * n + release->n_own++] = 1;
		for (int t = 0; t < row.n && row.free[t] < 0; t++)
		{
			int *column = &columns[IRT_OWN_PARAMETER(row.free[t])];

			if (*column == 0 && release->n_own < n)
				*column = ++release->n_own;
			if (*column > 0)
				release->weights[i * n + *column - 1] = row.weight[t];
		}
	}
}

/* The estimated parameter of the same role that lies nearest to one that is only placed, or -1. */
static int
leader_of(const Release *release, const bool *absent, int parameter)
{
	const IrtItem *item = release->item;
	const double *x = item->parameters;
	int leader = -1;

	if (!absent || irt_item_placement(item, absent, parameter) != IRT_PLACED)
		return -1;
	for (int i = 0; i < release->n; i++)
		if (!release->fixed[i] && irt_item_role(item, i) == irt_item_role(item, parameter) &&
			(leader < 0 || fabs(x[i] - x[parameter]) < fabs(x[leader] - x[parameter])))
			leader = i;
	return leader;
}

/* Lets the own parameters move from where they are. What is only placed keeps its neighbour's pace.
 */
static void
constrain(const Release *release, IrtGroupItem *group_item)
{
	IrtHost *host = release->host;
	const int n = release->n;
	const bool *absent = irt_item_absent(host, release->item);
	IrtMapRow *rows = IRT_NEW(host, IrtMapRow, n);
	int n_terms = 0;

	group_item->fixed = IRT_NEW(host, bool, n);
	for (int i = 0; i < n; i++)
	{
		const int source = release->fixed[i] ? leader_of(release, absent, i) : i;
		int free[IRT_MAX_ITEM_PARAMETERS], k = 0;
		double weight[IRT_MAX_ITEM_PARAMETERS];

		for (int own = release->n_own - 1; source >= 0 && own >= 0; own--)
		{
			free[k] = IRT_OWN_PARAMETER(own);
			weight[k] = release->weights[source * n + own];
			k += weight[k] != 0;
		}
		rows[i] = (IrtMapRow){k, IRT_COPY(host, int, free, k), IRT_COPY(host, double, weight, k),
							  release->item->parameters[i]};
		group_item->fixed[i] = k == 0;
		n_terms += k;
	}
	group_item->constraints = n_terms > release->n_own ? rows : NULL;
}

/* a b, for square matrices; with `transposed`, a b a'. */
static double *
product(IrtHost *host, const double *a, const double *b, int n, bool transposed)
{
	double *half = IRT_NEW_RAW(host, double, 2 * (size_t) n * n), *whole = half + (size_t) n * n;

	irt_multiply(n, n, n, 1, a, false, b, false, 0, half);
	if (!transposed)
		return half;
	irt_multiply(n, n, n, 1, half, false, a, true, 0, whole);
	irt_symmetrize(whole, n);
	return whole;
}

static double *
transpose(IrtHost *host, const double *a, int n)
{
	double *result = IRT_NEW_RAW(host, double, (size_t) n *n);

	for (int i = 0; i < n * n; i++)
		result[i] = a[i % n * n + i / n];
	return result;
}

/* The inverse of a + share * b, over the rows whose diagonal in a is not 0. NULL if not definite.
 */
static double *
inverse(IrtHost *host, const double *a, double share, const double *b, int n)
{
	double *sum = IRT_NEW_RAW(host, double, (size_t) n *n);

	for (size_t i = 0, size = (size_t) n; i < size; i++)
		for (size_t j = 0; j < size; j++)
			sum[i * size + j] =
				a[i * (size + 1)] > 0 && a[j * (size + 1)] > 0
					? a[i * size + j] * (1 + RIDGE * (i == j)) + (b ? share * b[i * size + j] : 0)
					: i == j;
	if (!irt_invert(sum, n))
		return NULL;
	for (size_t i = 0, size = (size_t) n; i < size; i++)
		sum[i * (size + 1)] *= a[i * (size + 1)] > 0;
	return sum;
}

static double *
scale_covariance(IrtHost *host, const IrtItem *item, const double *scale_error)
{
	const size_t n = (size_t) irt_item_n_parameters(item);
	double *covariance = IRT_NEW(host, double, n *n);

	irt_scale_error_add_to_item(host, item, scale_error, covariance);
	return covariance;
}

/*
 * Given the shared parameters, the own ones have the covariance (W' C^-1 W)^-1, for the weights W
 * and the covariance C, and generalized least squares reads them off the item's parameters.
 */
static bool
split_errors(const Release *release, const double *scale_error, IrtReleased *released,
			 double *precision)
{
	IrtHost *host = release->host;
	const int n = release->n;
	const size_t size = sizeof(double) * n * n;
	const double *whole = inverse(host, release->covariance, 0, NULL, n);
	const double *across = transpose(host, release->weights, n);
	const double *own =
		whole ? inverse(host, product(host, across, whole, n, true), 0, NULL, n) : NULL;

	if (!own)
		return false;

	const double *reader = product(host, own, product(host, across, whole, n, false), n, false);
	const double *of_scale =
		product(host, reader, scale_covariance(host, release->item, scale_error), n, true);
	double share = 1;

	/* An item that is older than the scale's last link has less than the whole of its error. */
	if (!inverse(host, own, -1, of_scale, n))
		for (share = 0.25; share > 0 && !inverse(host, own, -2 * share, of_scale, n);)
			share = share > LEAST_SHARE ? share / 2 : 0;

	const double *of_own = inverse(host, own, -share, of_scale, n);

	if (!of_own)
		return false;
	released->scale_share = share;
	memcpy(precision, product(host, transpose(host, reader, n), of_own, n, true), size);
	memcpy(released->projection, product(host, release->weights, reader, n, false), size);
	memcpy(released->shared, release->covariance, size);
	irt_add_scaled(released->shared, -1, product(host, release->weights, own, n, true),
				   (size_t) n * n);
	return true;
}

/* Takes as many of the item's answers out of the normal prior as leave that a peak. */
static IrtEarlierItem
expect_answers(const Release *release, const IrtEarlier *earlier, const IrtGroupItem *before,
			   double *precision)
{
	IrtHost *host = release->host;
	const IrtItem *item = &before->item;
	const int n = release->n;
	const IrtMark mark = irt_mark(host);
	double *of_one = IRT_NEW(host, double, (size_t) n *(n + 1)),
		   *unwanted = of_one + (size_t) n * n;
	const double loglik = irt_earlier_answers(
		earlier, item, irt_earlier_counts(host, earlier, item, 1), unwanted, of_one);
	const double *across = transpose(host, release->weights, n);
	const double *own = product(host, across, precision, n, true),
				 *own_of_one = product(host, across, of_one, n, true);
	double answers = before->n;

	while (answers > 0 && !inverse(host, own, -answers / ANSWERS_STEP, own_of_one, n))
		answers = answers > LEAST_SHARE * before->n ? answers * ANSWERS_STEP : 0;
	irt_add_scaled(precision, -answers, of_one, (size_t) n * n);
	irt_release(host, mark);
	return (IrtEarlierItem){item->parameters, precision,
							irt_earlier_counts(host, earlier, item, answers), answers * loglik};
}

IrtReleased
irt_release_item(const IrtSetup *setup, int e, const IrtGroupItem *before,
				 const double *scale_error, IrtEarlier *earlier)
{
	IrtHost *host = setup->host;
	IrtGroupItem *group_item = &setup->reduced->group_items[e];
	const int n = irt_item_n_parameters(&before->item);
	const size_t n_pairs = (size_t) n * n;

	if (!irt_group_item_estimated(before) || !before->covariance)
		return (IrtReleased){0};

	double *matrices = IRT_NEW(host, double, 5 * n_pairs);
	Release release = {.host = host,
					   .item = &group_item->item,
					   .n = n,
					   .fixed = IRT_COPY(host, bool, before->fixed, n),
					   .covariance = memcpy(matrices, before->covariance, n_pairs * sizeof(double)),
					   .weights = matrices + n_pairs};
	IrtReleased released = {release.fixed, matrices + 2 * n_pairs, matrices + 3 * n_pairs, 0};

	open_placed(&release, group_item);
	for (int i = 0; i < n; i++)
		release.fixed[i] |= !(release.covariance[i * n + i] > 0);
	find_own_parameters(&release, before->constraints);

	const IrtMark mark = irt_mark(host);
	const bool movable =
		release.n_own > 0 && split_errors(&release, scale_error, &released, matrices + 4 * n_pairs);

	irt_release(host, mark);
	if (!movable)
		return (IrtReleased){0};
	constrain(&release, group_item);
	earlier->items[e] = expect_answers(&release, earlier, before, matrices + 4 * n_pairs);
	return released;
}

void
irt_released_errors(IrtHost *host, const IrtReleased *released, const double *scale_error,
					IrtGroupItem *group_item)
{
	const IrtMark mark = irt_mark(host);
	const int n = irt_item_n_parameters(&group_item->item);
	const double *of_scale =
		product(host, released->projection, scale_covariance(host, &group_item->item, scale_error),
				n, true);
	double *covariance = group_item->covariance;

	for (int i = 0; i < n * n; i++)
		covariance[i] =
			released->fixed[i / n] || released->fixed[i % n]
				? 0
				: covariance[i] + released->shared[i] + released->scale_share * of_scale[i];
	irt_symmetrize(covariance, n);
	for (int i = 0; i < n; i++)
		covariance[i * n + i] = fmax(covariance[i * n + i], 0);
	irt_release(host, mark);
}
