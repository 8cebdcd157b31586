#include "core/curves/curves.h"

#include <float.h>
#include <math.h>

#include "core/base/linalg.h"
#include "core/base/vector.h"
#include "core/base/solve.h"

/* Far beyond any intercept, yet small enough that adding one keeps seven digits of it. */
#define LARGEST_ETA (1000 * IRT_MAX_PARAMETER)

#define GRID_DECIMALS 1e12
#define CROSSING_TOLERANCE 1e-11 /* as a share of the bracket */
#define RUN 32                   /* items evaluated together */

bool
irt_require_factor_length(IrtHost *host, const char *name, int length, int n_factors)
{
	return length == n_factors ||
		   IRT_FAIL(host, IRT_BAD_ARGUMENT, "Pass a float8[] with an element for each factor.",
					"%s has length %d, but the number of factors is %d", name, length, n_factors);
}

bool
irt_unit_direction(IrtHost *host, const double *vector, int n_factors, double *direction)
{
	double length = 0;

	for (int f = 0; f < n_factors; f++)
		length = hypot(length, vector[f]);
	if (length == 0 || isinf(length))
		return IRT_FAIL(host, IRT_BAD_ARGUMENT, "ARRAY[1, 0] is along the first of two factors.",
						"direction has length %g", length);
	for (int f = 0; f < n_factors; f++)
		direction[f] = vector[f] / length;
	return true;
}

static bool
check_grid(IrtHost *host, double low, double high, double step)
{
	if (!(step > 0))
		return IRT_FAIL(host, IRT_BAD_ARGUMENT, NULL, "step must be positive, but is %g", step);
	if (low > high)
		return IRT_FAIL(host, IRT_BAD_ARGUMENT, NULL, "theta_min %g is above theta_max %g", low,
						high);
	return (high - low) / step < IRT_MAX_CURVE_POINTS ||
		   IRT_FAIL(host, IRT_TOO_LARGE, "Use a larger step.",
					"%g to %g by %g is more than the limit of %d points", low, high, step,
					IRT_MAX_CURVE_POINTS);
}

double *
irt_theta_grid(IrtHost *host, double low, double high, double step, int *n_points)
{
	if (!check_grid(host, low, high, step))
		return NULL;
	*n_points = 1 + (int) floor((high - low) / step + 1e-9);

	double *thetas = IRT_NEW_RAW(host, double, *n_points);

	for (int i = 0; i < *n_points; i++)
	{
		thetas[i] = low + i * step;
		/* Rounding makes -4 + 43 * 0.1 the same number as 0.3, so a query can pick that row. */
		if (fabs(thetas[i]) < 1000 && step > 1e-6)
			thetas[i] = round(thetas[i] * GRID_DECIMALS) / GRID_DECIMALS + 0.0;
	}
	return thetas;
}

static double
clamp_eta(double eta)
{
	return IRT_MAX(-LARGEST_ETA, IRT_MIN(eta, LARGEST_ETA));
}

bool
irt_curve_eta(IrtHost *host, const IrtItem *item, const double *theta, double *eta)
{
	const double sum = irt_eta_limit(item, theta);

	*eta = clamp_eta(sum);
	return !isnan(sum) ||
		   IRT_FAIL(host, IRT_BAD_ARGUMENT, "Use EAP or MAP scores, which are finite.",
					"the curve has no limit here: theta is infinite on factors that pull an item "
					"opposite ways");
}

double
irt_information_weight(const IrtItem *item, const double *direction)
{
	const double along = irt_item_eta(item, direction ? direction : item->parameters);

	return direction ? along * along : along;
}

void
irt_add_information(const IrtItem *item, double information, double *matrix)
{
	const int n = item->n_factors;

	for (int f = 0; f < n; f++)
		for (int g = 0; item->parameters[f] != 0 && g < n; g++)
			matrix[f * n + g] += item->parameters[f] * item->parameters[g] * information;
}

void
irt_cumulate(const IrtItem *item, double *p, size_t stride)
{
	for (int k = item->n_categories - 2; k > 0; k--)
		p[k * stride] = fmin(1, p[k * stride] + p[(k + 1) * stride]);
	p[0] = 1;
}

double *
irt_factor_direction(IrtHost *host, const IrtModel *model, int factor)
{
	double *direction = IRT_NEW(host, double, model->n_factors);

	direction[factor] = 1;
	return direction;
}

IrtItem
irt_item_along(IrtHost *host, const IrtItem *item, const double *direction)
{
	IrtItem along = *item;

	along.n_factors = 1;
	along.parameters = IRT_COPY(host, double, irt_item_shape(item) - 1, 1 + irt_item_n_shape(item));
	along.parameters[0] = direction ? irt_item_eta(item, direction) : item->parameters[0];
	return along;
}

void
irt_line_etas(const IrtItem *item, const IrtLine *line, double *etas)
{
	const double slope =
		line->direction ? irt_item_eta(item, line->direction) : item->parameters[0];

	for (int i = 0; i < line->n_points; i++)
		etas[i] = slope == 0 ? 0 : clamp_eta(slope * line->thetas[i]);
}

bool
irt_items_differ_by_group(const IrtModel *model)
{
	for (int e = 0; model->grouped && e < model->n_group_items; e++)
		if (model->group_items[e].group != IRT_ALL_GROUPS)
			return true;
	return false;
}

bool
irt_require_curve_group(IrtHost *host, const IrtModel *model, int group)
{
	return group != IRT_ALL_GROUPS || !irt_items_differ_by_group(model) ||
		   IRT_FAIL(host, IRT_BAD_ARGUMENT, "Pass group_id.",
					"the model's items differ by group, so its curves do too");
}

/*
 * An item whose shape is one intercept, which moves one for one with eta, depends only on their
 * sum. So neighbours of one kind are a single item at several points, which the vector code
 * evaluates together. Returns how many group items from `first` on can go so, and at least 1. A
 * decoded model shares equal categories.
 */
static int
run_length(const IrtModel *model, int first, int group)
{
	const IrtGroupItem *group_items = model->group_items + first;
	const IrtItem *item = &group_items[0].item;
	const bool plain =
		irt_item_n_shape(item) == 1 && irt_item_shift_rate(item, item->n_factors) == 1;
	const int most = plain ? IRT_MIN(RUN, model->n_group_items - first) : 1;
	int n = 1;

	while (n < most && irt_group_item_serves(&group_items[n], group) &&
		   group_items[n].item.family == item->family && group_items[n].item.link == item->link &&
		   group_items[n].item.categories == item->categories &&
		   group_items[n].item.n_categories == 2)
		n++;
	return n;
}

static bool
run_moments(IrtHost *host, const IrtGroupItem *group_items, int n, const double *theta,
			IrtItemMoments *moments)
{
	static const double zeros[IRT_MAX_FACTORS + 1];
	IrtItem item = group_items[0].item;
	double etas[RUN];

	for (int i = 0; i < n; i++)
		if (!irt_curve_eta(host, &group_items[i].item, theta, &etas[i]))
			return false;
	if (n > 1)
	{
		item.parameters = (double *) zeros;
		for (int i = 0; i < n; i++)
			etas[i] += irt_item_shape(&group_items[i].item)[0];
	}
	irt_item_moments(&item, etas, n, moments);
	return true;
}

/* Adds to the gradient of the expected score, and to the information. Either may be NULL. */
static bool
test_at(IrtHost *host, const IrtModel *model, int group, const double *theta, double *expected,
		double *gradient, double *information)
{
	*expected = 0;
	for (int e = 0, n = 1; e < model->n_group_items; e += n, n = 1)
	{
		const IrtGroupItem *group_items = model->group_items + e;
		IrtItemMoments moments[RUN];

		if (!irt_group_item_serves(group_items, group))
			continue;
		n = run_length(model, e, group);
		if (!run_moments(host, group_items, n, theta, moments))
			return false;
		for (int i = 0; i < n; i++)
			*expected += moments[i].expected;
		for (int f = 0; gradient && f < model->n_factors; f++)
			for (int i = 0; i < n; i++)
				gradient[f] += group_items[i].item.parameters[f] * moments[i].derivative;
		for (int i = 0; information && i < n; i++)
			irt_add_information(&group_items[i].item, moments[i].information, information);
		host->poll(host);
	}
	return true;
}

bool
irt_test_at(IrtHost *host, const IrtModel *model, int group, const double *theta, double *expected,
			double *information)
{
	memset(information, 0, sizeof(double) * model->n_factors * model->n_factors);
	return test_at(host, model, group, theta, expected, NULL, information);
}

double
irt_test_expected(IrtHost *host, const IrtModel *model, int group, const double *direction,
				  double theta, double *rise)
{
	double point[IRT_MAX_FACTORS] = {theta}, gradient[IRT_MAX_FACTORS] = {0};
	double expected;

	for (int f = 0; direction && f < model->n_factors; f++)
		point[f] = theta * direction[f];
	test_at(host, model, group, point, &expected, gradient, NULL);
	*rise = direction ? irt_dot(gradient, direction, (size_t) model->n_factors) : gradient[0];
	return expected;
}

typedef struct Crossing
{
	IrtHost *host;
	const IrtModel *model;
	int group;
	const double *direction;
	double score;
	double sign; /* -1 where the curve falls */
} Crossing;

static double
excess_score(void *context, double theta, double *rise)
{
	const Crossing *at = context;
	const double expected =
		irt_test_expected(at->host, at->model, at->group, at->direction, theta, rise);

	*rise *= at->sign;
	return at->sign * (expected - at->score);
}

double
irt_test_crossing(IrtHost *host, const IrtModel *model, int group, const IrtLine *line,
				  const double *expected, double score)
{
	const double low = line->thetas[0], width = line->thetas[1] - low,
				 gain = expected[1] - expected[0];
	Crossing crossing = {host, model, group, line->direction, score, copysign(1, gain)};

	return irt_find_root(excess_score, &crossing, low, line->thetas[1],
						 low + width * (score - expected[0]) / gain,
						 CROSSING_TOLERANCE * width + 4 * DBL_EPSILON * fabs(low));
}

void
irt_test_curves(IrtHost *host, const IrtModel *model, int group, const IrtLine *line,
				double *expected, double *information)
{
	const IrtMark mark = irt_mark(host);
	const int n = line->n_points;
	double *etas = IRT_NEW_RAW(host, double, n);
	IrtItemMoments *moments = IRT_NEW_RAW(host, IrtItemMoments, n);

	memset(expected, 0, n * sizeof(double));
	memset(information, 0, n * sizeof(double));
	for (int e = 0; e < model->n_group_items; e++)
	{
		const IrtItem *item = &model->group_items[e].item;
		const double weight = irt_information_weight(item, line->direction);

		if (!irt_group_item_serves(&model->group_items[e], group))
			continue;
		irt_line_etas(item, line, etas);
		irt_item_moments(item, etas, n, moments);
		for (int i = 0; i < n; i++)
		{
			expected[i] += moments[i].expected;
			information[i] += weight * moments[i].information;
		}
		host->poll(host);
	}
	irt_release(host, mark);
}

void
irt_test_surface(IrtHost *host, const IrtModel *model, int group, IrtSurface *surface)
{
	const int side = surface->n, n = side * side;
	double *etas = IRT_NEW_RAW(host, double, n);
	IrtItemMoments *moments = IRT_NEW_RAW(host, IrtItemMoments, n);

	surface->expected = IRT_NEW(host, double, n);
	surface->information = IRT_NEW(host, double, n);
	for (int e = 0; e < model->n_group_items; e++)
	{
		const IrtItem *item = &model->group_items[e].item;
		const double across = item->parameters[surface->factors[0]];
		const double up = item->parameters[surface->factors[1]];

		if (!irt_group_item_serves(&model->group_items[e], group))
			continue;
		for (int row = 0; row < side; row++)
			for (int i = 0; i < side; i++)
				etas[row * side + i] = across * surface->thetas[i] + up * surface->thetas[row];
		irt_item_moments(item, etas, n, moments);
		for (int i = 0; i < n; i++)
		{
			surface->expected[i] += moments[i].expected;
			surface->information[i] += (across * across + up * up) * moments[i].information;
		}
		host->poll(host);
	}
}

double
irt_information_along(const double *matrix, int n_factors, const double *direction)
{
	const size_t n = (size_t) n_factors;
	double sum = 0;

	for (size_t f = 0; f < n; f++)
		sum += direction ? direction[f] * irt_dot(matrix + f * n, direction, n) : matrix[f * n + f];
	return fmax(sum, 0);
}

double
irt_measurement_error(IrtHost *host, const double *matrix, int n_factors, const double *direction)
{
	const size_t n = (size_t) n_factors;
	double vectors[IRT_MAX_FACTORS * IRT_MAX_FACTORS], values[IRT_MAX_FACTORS];
	double variance = 0;

	if (n == 1)
		return 1 / sqrt(matrix[0]);

	/* Not an inverse: a factor with no information leaves the errors of the others finite. */
	memcpy(vectors, matrix, sizeof(double) * n * n);
	if (!irt_eigen(host, vectors, n_factors, values))
		return INFINITY;
	for (size_t f = 0; f < n; f++)
	{
		const double share = pow(irt_dot(vectors + f * n, direction, n), 2);

		if (values[f] > 100 * DBL_EPSILON * values[n - 1])
			variance += share / values[f];
		else if (share > DBL_EPSILON)
			return INFINITY;
	}
	return sqrt(variance);
}

double
irt_error_on_line(IrtHost *host, const IrtModel *model, int group, const IrtLine *line, int point,
				  double information)
{
	double theta[IRT_MAX_FACTORS] = {0}, matrix[IRT_MAX_FACTORS * IRT_MAX_FACTORS], expected;
	const double distance = fmax(-IRT_MAX_PARAMETER, fmin(line->thetas[point], IRT_MAX_PARAMETER));

	if (model->n_factors == 1)
		return irt_measurement_error(host, &information, 1, NULL);

	/* With several factors the error needs the whole information matrix. */
	for (int f = 0; f < model->n_factors; f++)
		theta[f] = distance * line->direction[f];
	return irt_test_at(host, model, group, theta, &expected, matrix)
			   ? irt_measurement_error(host, matrix, model->n_factors, line->direction)
			   : NAN;
}
