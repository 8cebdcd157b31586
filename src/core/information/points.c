#include "core/information/points.h"

#include "core/information/outer_sum.h"

/*
 * See irt_points_wanted(). This many keep the information definite in the small groups of
 * test/sql/fitting_errors.sql. A pattern, and a group's persons together, have limits.
 */
#define POINTS_PER_RATIO 400
#define MOST_GROUP_POINTS 4e6

/* Of the tolerance. The information about a variance can be a hundredth of its score's variance. */
#define LATENT_SHARE 0.01

/* What a step of a typical item tells, at a slope of 1. */
#define STEP_INFORMATION 0.2

/*
 * Where a factor is nearly a sum of the others, its prior is many times as precise as the answers.
 * The information about the covariance is then a small difference of large sums. Its error grows
 * with the square of that ratio, and falls with the points to the power 4/3, and with the persons.
 */
int
irt_points_wanted(const IrtRequest *request, int group)
{
	const IrtModel *model = request->model;
	const size_t n = (size_t) model->n_factors;
	const IrtMapRow *rows = irt_latent_rows(request->map, model) +
							(irt_latent_covariance(model, group) - model->latent);
	const double n_persons = irt_sum(model->group_n, (size_t) model->n_groups);
	double information[IRT_MAX_FACTORS] = {0}, ratio = 0;
	int n_points = 2 * IRT_LANES;
	IrtPrecision precision;

	irt_precision(model, group, NULL, model->n_factors, &precision);
	for (const IrtGroupItem *given = model->group_items;
		 given < model->group_items + model->n_group_items; given++)
		for (size_t f = 0; f < n; f++)
			information[f] += STEP_INFORMATION * given->n / n_persons *
							  pow(given->item.parameters[f], 2) * irt_item_steepness(&given->item) *
							  irt_item_total_steepness(&given->item);
	for (size_t i = 0; i < n * n; i++)
		if (rows[i].n > 0)
			ratio = fmax(ratio, precision.matrix[i / n * (n + 1)] / information[i / n]);

	const double wanted = POINTS_PER_RATIO * pow(ratio, 1.5) / pow(model->group_n[group], 0.25);

	while (n_points < fmin(wanted, IRT_MOST_POINTS) &&
		   2 * n_points * model->group_n[group] <= MOST_GROUP_POINTS)
		n_points *= 2;
	return n_points;
}

int
irt_points_most_rows(const IrtPass *pass)
{
	const IrtModel *model = pass->request->model;
	const IrtData *data = pass->binding->data;
	int most = 0, all = 0;
	uint32_t longest = 0; /* in bytes, of which an answer takes at least one */

	for (int e = 0; e < model->n_group_items; e++)
	{
		int n = irt_item_n_shape(&model->group_items[e].item);

		for (int f = 0; f < model->n_factors; f++)
			n += irt_group_item_loads(&model->group_items[e], f);
		most = IRT_MAX(most, n);
		all += n;
	}
	for (int p = data->first_pattern[0]; p < data->first_pattern[data->n_groups]; p++)
		longest = IRT_MAX(longest, data->offsets[p + 1] - data->offsets[p]);
	return (int) fmin(all, (double) most * longest) + model->n_factors * (model->n_factors + 3) / 2;
}

IrtPointScores
irt_points_new(const IrtPass *pass, int most_points, int most_rows)
{
	IrtHost *host = pass->host;
	const size_t n = irt_points_stride(most_points), n_rows = (size_t) most_rows;

	return (IrtPointScores){.request = pass->request,
							.parameters = IRT_NEW_RAW(host, int, n_rows),
							.rows = IRT_NEW_RAW(host, double, n_rows *n),
							.values = IRT_NEW_RAW(host, IrtLanes, n_rows * (n / IRT_LANES + 1)),
							.scratch = IRT_NEW_RAW(host, double, n + 2 * n_rows)};
}

/* With P the precision, the means' scores are u = P (theta - mean), and the others (u u' - P) / 2.
 */
IRT_VECTORIZED void
irt_points_add_latent(IrtPointScores *scores, const IrtPrecision *precision, const int *factors,
					  const double *mean)
{
	const IrtModel *model = scores->request->model;
	const IrtParameterMap *map = scores->request->map;
	const size_t n = irt_points_stride(scores->n_points);
	const int first = irt_points_first_latent(scores), k = precision->n;
	double *of_means = scores->rows + scores->terms.n_rows * n;

	scores->terms.n_item_rows = scores->terms.n_rows;
	for (int f = 0; f < model->n_factors; f++)
		memset(irt_points_add_row(scores, first + f), 0, n * sizeof(double));
	for (int i = 0; i < k * k; i++)
	{
		const int f = factors ? factors[i / k] : i / k, g = factors ? factors[i % k] : i % k;
		const double *theta = scores->theta + g * n, centre = mean[g],
					 weight = precision->matrix[i];

		IRT_SIMD
		for (size_t m = 0; m < n; m++)
			of_means[f * n + m] += weight * (theta[m] - centre);
	}
	for (int i = 0; i < k * k; i++)
	{
		const int f = factors ? factors[i / k] : i / k, g = factors ? factors[i % k] : i % k;
		const int parameter = first + (1 + f) * model->n_factors + g;

		if (g < f || map->rows[parameter].n == 0)
			continue;

		/* An element above the diagonal stands for the one below it too. */
		double *row = irt_points_add_row(scores, parameter);
		const double share = f == g ? 0.5 : 1, expected = precision->matrix[i];

		IRT_SIMD
		for (size_t m = 0; m < n; m++)
			row[m] = share * (of_means[f * n + m] * of_means[g * n + m] - expected);
	}
}

/*
 * Puts the means in the first values. Each row's deviations from its mean, times the roots of the
 * weights, then become the next values if the points are to be terms. Otherwise they replace the
 * row.
 */
IRT_INLINE void
centre_rows(const IrtPointScores *scores, const bool as_terms, double *variances)
{
	const size_t n = irt_points_stride(scores->n_points), n_tiles = n / IRT_LANES;
	const size_t n_rows = (size_t) scores->terms.n_rows;
	const IrtLanes *weights = (const IrtLanes *) scores->weights;
	const IrtLanes *roots = (const IrtLanes *) scores->scratch;
	IrtLanes *row = (IrtLanes *) scores->rows, *values = scores->values;

	IRT_SIMD
	for (size_t m = 0; m < n; m++)
		scores->scratch[m] = sqrt(scores->weights[m]);
	for (size_t r = 0; r < n_rows; r++, row += n_tiles)
	{
		IrtLanes sum = {0}, other = {0}, squares = {0};

		for (size_t t = 0; t < n_tiles; t += 2)
		{
			sum += weights[t] * row[t];
			other += weights[t + 1] * row[t + 1];
		}
		sum += other;

		const double mean = irt_lanes_sum(&sum);

		values[r] = (IrtLanes){mean};
		for (size_t t = 0; as_terms && t < n_tiles; t++)
			values[(1 + t) * n_rows + r] = (row[t] - mean) * roots[t];
		for (size_t t = 0; !as_terms && t < n_tiles; t++)
		{
			row[t] = (row[t] - mean) * roots[t];
			squares += row[t] * row[t];
		}
		if (!as_terms)
			variances[r] = irt_lanes_sum(&squares);
	}
}

/* An item that hardly varies here need be no more exact than a typical one. */
static void
set_limits(const IrtScoreTerms *terms, double tolerance, const double *variances, double *limits)
{
	const double typical =
		irt_sum(variances, (size_t) terms->n_item_rows) / IRT_MAX(terms->n_item_rows, 1);

	for (int r = 0; r < terms->n_rows; r++)
		limits[r] = tolerance * (r < terms->n_item_rows ? IRT_MAX(variances[r], typical)
														: LATENT_SHARE * variances[r]);
}

/* The means go first. After them, the row that is furthest past its limit, or -1 for none. */
static int
choose_pivot(const IrtPointScores *scores, const IrtScoreTerms *terms, const double *residuals,
			 const double *limits)
{
	double worst = 1;
	int pivot = -1;

	for (int r = terms->n_item_rows; r < terms->n_item_rows + scores->request->model->n_factors;
		 r++)
		if (residuals[r] > 0)
			return r;
	for (int r = 0; r < terms->n_rows; r++)
		if (residuals[r] > worst * limits[r])
		{
			worst = residuals[r] / limits[r];
			pivot = r;
		}
	return pivot;
}

/* Each row's covariance with the pivot, less what the earlier terms explain. */
IRT_INLINE void
add_term(const IrtPointScores *scores, size_t n_rows, int term, int pivot, IrtLanes *values,
		 double *residuals)
{
	const size_t n_tiles = irt_points_stride(scores->n_points) / IRT_LANES, last = term / IRT_LANES;
	const IrtLanes *rows = (const IrtLanes *) scores->rows, *own = rows + pivot * n_tiles;
	const double root = sqrt(residuals[pivot]), scale = 1 / root;
	IrtLanes first = values[pivot], *out = values + last * n_rows;

	first[0] = 0; /* the mean */
	residuals[pivot] = 0;
	for (size_t r = 0; r < n_rows; r++)
	{
		if (residuals[r] == 0)
			continue;

		const IrtLanes *row = rows + r * n_tiles;
		IrtLanes sum = -first * values[r], other = {0};

		for (size_t t = 0; t < n_tiles; t += 2)
		{
			sum += row[t] * own[t];
			other += row[t + 1] * own[t + 1];
		}
		for (size_t later = n_rows; later <= last * n_rows; later += n_rows)
			other -= values[later + pivot] * values[later + r];
		sum += other;

		const double value = irt_lanes_sum(&sum) * scale;

		((double *) &out[r])[term % IRT_LANES] = value;
		residuals[r] = IRT_MAX(residuals[r] - value * value, 0);
	}
	out[pivot][term % IRT_LANES] = root;
}

/* Returns the number of terms. */
IRT_INLINE int
factorize(const IrtPointScores *scores, double tolerance)
{
	const IrtScoreTerms *terms = &scores->terms;
	const size_t n_rows = (size_t) terms->n_rows;
	double *residuals = scores->scratch + irt_points_stride(scores->n_points);
	double *limits = residuals + n_rows;
	int n_terms = 1;

	centre_rows(scores, false, residuals);
	set_limits(terms, tolerance, residuals, limits);
	for (; n_terms < scores->n_points; n_terms++)
	{
		const int pivot = choose_pivot(scores, terms, residuals, limits);

		if (pivot < 0)
			break;
		if (n_terms % IRT_LANES == 0)
			memset(scores->values + n_terms / IRT_LANES * n_rows, 0, n_rows * sizeof(IrtLanes));
		add_term(scores, n_rows, n_terms, pivot, scores->values, residuals);
	}
	return n_terms;
}

/*
 * Whether a factorization would cost more than the terms that it saves. It needs about three for
 * each of the quadratics in the factors.
 */
static bool
points_are_terms(const IrtPointScores *scores, int n_dimensions)
{
	const IrtModel *model = scores->request->model;
	const int n_rows = scores->terms.n_rows, n_free = scores->request->map->n_free;
	const int n_terms = IRT_MIN(3 * n_dimensions * (n_dimensions + 3) / 2, n_rows);
	const double finding = n_rows * (3 + scores->n_points / 32.0); /* nanoseconds, for one term */

	return scores->n_points *
			   irt_outer_sum_cost(n_free, n_rows + model->n_factors * model->n_covariates) <=
		   n_terms * (finding + irt_outer_sum_cost(n_free, n_rows));
}

IRT_VECTORIZED void
irt_points_visit(const IrtPointScores *scores, int n_dimensions, double tolerance,
				 IrtTermsVisitor *visitor, int slot)
{
	IrtScoreTerms some = scores->terms;
	const bool as_terms = points_are_terms(scores, n_dimensions);
	const int n = as_terms ? IRT_LANES + scores->n_points : factorize(scores, tolerance);

	if (as_terms)
		centre_rows(scores, true, NULL);
	some.parameters = scores->parameters;
	some.values = scores->values;
	for (int done = 0; done < n; done += IRT_LANES, some.first += IRT_LANES)
	{
		some.n_lanes = as_terms && done == 0 ? 1 : IRT_MIN(IRT_LANES, n - done);
		visitor->visit(visitor, slot, &some);
		some.values += some.n_rows;
	}
}
