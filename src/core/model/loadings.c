#include "core/model/loadings.h"

#include <math.h>

#include "core/base/linalg.h"
#include "core/base/random.h"
#include "core/base/vector.h"
#include "core/model/transform.h"

#define N_STARTS 12
#define MAX_ITERATIONS 5000
#define MAX_HALVINGS 40
#define TOLERANCE 1e-7
/* A step need only fall below the highest of this many last values (Grippo et al., 1986). */
#define N_RECENT 10
#define LEAST_FALL 1e-4 /* as a share of what the gradient promises */

#define MOST_SQUARE (IRT_MAX_FACTORS * IRT_MAX_FACTORS)

double
irt_standard_loadings(const IrtModel *model, const IrtGroupItem *group_item, double *loadings)
{
	const size_t n = (size_t) model->n_factors;
	const double *covariance = irt_population(model, irt_group_item_group(model, group_item)) + n;
	const IrtItem *item = &group_item->item;
	/* A nominal item's steepness spans all its options. By the step, it loads as a gpcm would. */
	const int n_steps = irt_family_is_ordered(item->family) ? 1 : item->n_categories - 1;
	const double scale = irt_item_steepness(item) / n_steps / IRT_OGIVE_SCALING;
	const double common = scale * scale * irt_quadratic_form(covariance, item->parameters, n);

	for (size_t f = 0; f < n; f++)
		loadings[f] = scale * item->parameters[f] * sqrt(covariance[f * n + f] / (1 + common));
	return common / (1 + common);
}

typedef struct Rotation
{
	IrtHost *host;
	bool oblique;
	int n_items;
	int n;
	double *unrotated; /* on uncorrelated factors */
	double *rotated;
	double *slopes; /* of the criterion, in the rotated loadings */
} Rotation;

/* The rows of `axes` are the new factors, of unit length, in terms of the uncorrelated ones. */
typedef struct Candidate
{
	double axes[MOST_SQUARE];
	double inverse[MOST_SQUARE];
	double gradient[MOST_SQUARE];
	double criterion;
} Candidate;

/* Quartimin, which is oblimin with gamma 0, or minus varimax. */
IRT_VECTORIZED static double
criterion(const Rotation *rotation)
{
	const size_t n = (size_t) rotation->n, n_items = (size_t) rotation->n_items;
	double mean_squares[IRT_MAX_FACTORS] = {0}, values[IRT_MAX_FACTORS] = {0};

	for (size_t i = 0; !rotation->oblique && i < n_items; i++)
		for (size_t f = 0; f < n; f++)
			mean_squares[f] += pow(rotation->rotated[i * n + f], 2) / (double) n_items;
	for (size_t i = 0; i < n_items; i++)
	{
		const double *row = rotation->rotated + i * n;
		const double total = irt_dot(row, row, n);

		IRT_SIMD
		for (size_t f = 0; f < n; f++)
		{
			const double square = row[f] * row[f];
			const double against = (rotation->oblique ? total : mean_squares[f]) - square;

			values[f] += square * against / 4;
			rotation->slopes[i * n + f] = row[f] * against;
		}
	}
	return irt_sum(values, n);
}

/* Puts the axes back on the constraint, and evaluates them. */
static void
evaluate(const Rotation *rotation, Candidate *candidate)
{
	const int n = rotation->n;
	double gram[MOST_SQUARE], moments[MOST_SQUARE];

	for (int axis = 0; axis < n; axis++)
	{
		double *row = candidate->axes + (size_t) axis * n;

		for (const double *earlier = candidate->axes; !rotation->oblique && earlier < row;
			 earlier += n)
			irt_add_scaled(row, -irt_dot(row, earlier, (size_t) n), earlier, (size_t) n);

		const double length = sqrt(irt_dot(row, row, (size_t) n));

		for (int f = 0; f < n; f++)
			row[f] /= length;
	}
	candidate->criterion = INFINITY;
	irt_multiply(n, n, n, 1, candidate->axes, false, candidate->axes, true, 0, gram);
	if (!irt_invert(gram, n))
		return;
	irt_multiply(n, n, n, 1, candidate->axes, true, gram, false, 0, candidate->inverse);
	irt_multiply(rotation->n_items, n, n, 1, rotation->unrotated, false, candidate->inverse, false,
				 0, rotation->rotated);
	candidate->criterion = criterion(rotation);
	irt_multiply(n, n, rotation->n_items, -1, rotation->rotated, true, rotation->slopes, false, 0,
				 moments);

	/* Only the part of the gradient that keeps the constraint counts. */
	if (!rotation->oblique)
		for (int f = 0; f < n; f++)
			for (int g = 0; g <= f; g++)
			{
				moments[f * n + g] = (moments[f * n + g] - moments[g * n + f]) / 2;
				moments[g * n + f] = -moments[f * n + g];
			}
	irt_multiply(n, n, n, 1, moments, false, candidate->inverse, true, 0, candidate->gradient);
	for (size_t f = 0; f < (size_t) n; f++)
		irt_add_scaled(candidate->gradient + f * n,
					   -irt_dot(candidate->gradient + f * n, candidate->axes + f * n, (size_t) n),
					   candidate->axes + f * n, (size_t) n);
}

/* The length of Barzilai and Borwein (1988), from how the gradient changed along the last step. */
static double
next_length(const Candidate *from, const Candidate *to, size_t size, double length)
{
	double along = 0, squares = 0;

	for (size_t i = 0; i < size; i++)
	{
		const double change = to->gradient[i] - from->gradient[i];

		along += change * (to->axes[i] - from->axes[i]);
		squares += change * change;
	}
	return along > 0 ? along / squares : 2 * length;
}

static void
descend(const Rotation *rotation, Candidate *at)
{
	const size_t size = (size_t) rotation->n * rotation->n;
	Candidate next;
	double length = 2, recent[N_RECENT];

	evaluate(rotation, at);
	for (int i = 0; i < N_RECENT; i++)
		recent[i] = at->criterion;
	for (int iteration = 0; iteration < MAX_ITERATIONS && isfinite(at->criterion); iteration++)
	{
		const double steepness = irt_dot(at->gradient, at->gradient, size);
		int halvings = 0;

		rotation->host->poll(rotation->host);
		if (steepness < TOLERANCE * TOLERANCE)
			return;
		for (; halvings < MAX_HALVINGS; halvings++, length /= 2)
		{
			memcpy(next.axes, at->axes, size * sizeof(double));
			irt_add_scaled(next.axes, -length, at->gradient, size);
			evaluate(rotation, &next);
			if (irt_max(recent, N_RECENT) - next.criterion > LEAST_FALL * length * steepness)
				break;
		}
		if (halvings == MAX_HALVINGS)
			return;
		length = next_length(at, &next, size, length);
		recent[iteration % N_RECENT] = next.criterion;
		*at = next;
	}
}

static void
find_best(const Rotation *rotation, Candidate *best)
{
	const int n = rotation->n;
	Candidate candidate = {0};
	IrtRandom random = irt_random_seed(1);

	for (int start = 0; start < N_STARTS; start++)
	{
		for (int i = 0; i < n * n; i++)
			candidate.axes[i] = start == 0 ? i % (n + 1) == 0 : irt_random_uniform(&random) - 0.5;
		descend(rotation, &candidate);
		if (start == 0 || candidate.criterion < best->criterion - 1e-9)
			*best = candidate;
	}
}

/* Signs and sorts the factors. */
static void
arrange(const Rotation *rotation, Candidate *best)
{
	const size_t n = (size_t) rotation->n;
	double sums[IRT_MAX_FACTORS] = {0}, squares[IRT_MAX_FACTORS] = {0}, axes[MOST_SQUARE] = {0};

	evaluate(rotation, best);
	for (size_t i = 0; i < rotation->n_items * n; i++)
	{
		sums[i % n] += rotation->rotated[i];
		squares[i % n] += pow(rotation->rotated[i], 2);
	}
	for (size_t place = 0; place < n; place++)
	{
		size_t largest = 0;

		for (size_t f = 1; f < n; f++)
			largest = squares[f] > squares[largest] ? f : largest;
		squares[largest] = -1;
		irt_add_scaled(axes + place * n, sums[largest] < 0 ? -1 : 1, best->axes + largest * n, n);
	}
	memcpy(best->axes, axes, n * n * sizeof(double));
	evaluate(rotation, best);
}

/* Makes the factors uncorrelated, with unit variances, in the reference group's population. */
static void
whiten(IrtHost *host, IrtModel *model)
{
	const int n = model->n_factors;
	double root[MOST_SQUARE], inverse[MOST_SQUARE];

	memcpy(root, irt_population(model, model->reference_group) + n, sizeof(double) * n * n);
	irt_cholesky(root, n);
	for (int i = 0; i < n * n; i++)
		inverse[i] = root[i % n * n + i / n];
	irt_cholesky_solve(root, n, inverse, n);
	irt_model_change_axes(host, model, root, inverse);
}

bool
irt_model_rotate(IrtHost *host, IrtModel *model, IrtRotation kind)
{
	if (kind == IRT_UNROTATED || model->n_factors == 1)
		return true;
	if (!model->exploratory)
		return IRT_FAIL(host, IRT_UNSUPPORTED,
						"Only a fit with the exploratory option can be rotated.",
						"the model's %d factors are confirmatory", model->n_factors);

	const IrtMark mark = irt_mark(host);
	const size_t n = (size_t) model->n_factors;
	Rotation rotation = {.host = host,
						 .oblique = kind == IRT_OBLIMIN,
						 .n_items = model->n_group_items,
						 .n = model->n_factors,
						 .unrotated = IRT_NEW_RAW(host, double, model->n_group_items *n),
						 .rotated = IRT_NEW_RAW(host, double, model->n_group_items *n),
						 .slopes = IRT_NEW_RAW(host, double, model->n_group_items *n)};
	Candidate best;

	whiten(host, model);
	for (int e = 0; e < model->n_group_items; e++)
	{
		IrtGroupItem in_reference = model->group_items[e];

		in_reference.group = IRT_ALL_GROUPS;
		irt_standard_loadings(model, &in_reference, rotation.unrotated + e * n);
	}
	find_best(&rotation, &best);
	arrange(&rotation, &best);
	irt_model_change_axes(host, model, best.inverse, best.axes);
	irt_release(host, mark);
	return true;
}

void
irt_factor_correlations(const IrtModel *model, int group, int factor, double *correlations)
{
	const int n = model->n_factors;
	const double *covariance = irt_population(model, group) + n;

	for (int g = 0; g < n; g++)
		correlations[g] = covariance[factor * n + g] /
						  sqrt(covariance[factor * n + factor] * covariance[g * n + g]);
}
