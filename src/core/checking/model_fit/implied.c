/*
 * Given theta the items are independent, so the mean of a product of two moments is the product of
 * their means, plus a term for each item that they share, plus one if they share both. Each of the
 * first two is a sum of outer products over nodes, which BLAS does.
 */
#include "core/checking/model_fit/implied.h"

#include <math.h>

#include "core/base/linalg.h"
#include "core/base/vector.h"
#include "core/integrate/quadrature.h"
#include "core/latent/nodes.h"
#include "core/latent/statistics.h"

#define NODES_PER_PART 128

/* An item at some nodes. Each array has rows over them. */
typedef struct Curves
{
	double *p;     /* by category */
	double *first; /* as in IrtItemValues */
	double *shape;
	double *means; /* by feature */
} Curves;

typedef struct Part
{
	const IrtGroupAnswers *answers;
	const IrtMomentList *list;
	const IrtParameterMap *map;
	const IrtImplied *implied;
	IrtNodes nodes;
	Curves *curves; /* by item */
	double *ones;
} Part;

static Curves
evaluate(IrtHost *host, const IrtFeatures *features, const IrtNodes *nodes, bool derivatives)
{
	const IrtItem *item = features->item;
	const size_t n = (size_t) nodes->n, size = item->n_categories * n;
	const Curves curves = {
		.p = IRT_NEW_RAW(host, double, size),
		.first = derivatives ? IRT_NEW_RAW(host, double, size) : NULL,
		.shape = derivatives ? IRT_NEW(host, double, size *irt_item_n_shape(item)) : NULL,
		.means = IRT_NEW_RAW(host, double, features->n *n)};
	double etas[NODES_PER_PART];

	irt_nodes_etas(nodes, item, etas);
	irt_item_evaluate(
		item, etas, nodes->n,
		&(IrtItemValues){
			.stride = n, .log_p = curves.p, .first = curves.first, .shape = curves.shape});
	irt_exp(curves.p, size);
	irt_multiply(features->n, nodes->n, item->n_categories, 1, features->values, false, curves.p,
				 false, 0, curves.means);
	return curves;
}

/* The mean at each node of one side of a moment. */
static const double *
side_means(const Part *part, const IrtMoment *moment, int side)
{
	if (moment->items[side] < 0)
		return part->ones;
	return part->curves[moment->items[side]].means +
		   (size_t) moment->features[side] * part->nodes.n;
}

/*
 * The chain rule. `scores` has a row for each of the n full parameters that are not fixed, whose
 * product with `rows` is its derivative of these moments (NULL for all, in order).
 */
static void
add_derivatives(IrtHost *host, const Part *part, const IrtMapRow *map_rows, int n,
				const double *scores, int depth, const double *rows, const int *moments,
				int n_moments)
{
	double *derivatives = IRT_NEW_RAW(host, double, (size_t) n *n_moments);

	irt_multiply(n, n_moments, depth, 1, scores, false, rows, false, 0, derivatives);
	for (const IrtMapRow *map_row = map_rows; n > 0; map_row++)
	{
		if (map_row->n == 0)
			continue;
		for (int t = 0; t < map_row->n; t++)
		{
			double *row = part->implied->jacobian +
						  (size_t) part->implied->row_of[map_row->free[t]] * part->list->n;

			for (int a = 0; a < n_moments; a++)
				row[moments ? moments[a] : a] += map_row->weight[t] * derivatives[a];
		}
		derivatives += n_moments;
		n--;
	}
}

/* A moment's derivative in a latent parameter is its covariance with that parameter's score. */
static void
add_latent_derivatives(IrtHost *host, const Part *part, const double *rows)
{
	const IrtModel *model = part->answers->cohort->model;
	const int group = part->answers->group, size = irt_group_size(model), n_nodes = part->nodes.n;
	const IrtMapRow *map_rows = irt_latent_rows(part->map, model) + (size_t) group * size;
	const IrtLatentScores all = irt_latent_scores_new(host, model, group, &part->nodes);
	double *scores = IRT_NEW_RAW(host, double, (size_t) size *n_nodes);
	int n = 0;

	for (int i = 0; i < size; i++)
	{
		if (map_rows[i].n == 0)
			continue;
		for (int q = 0; q < n_nodes; q++)
			scores[n * n_nodes + q] = sqrt(part->nodes.weights[q]) * irt_latent_score(&all, q, i);
		n++;
	}
	add_derivatives(host, part, map_rows, n, scores, n_nodes, rows, NULL, part->list->n);
}

static void
add_products_of_means(IrtHost *host, const Part *part)
{
	const size_t n = (size_t) part->list->n;
	double *rows = IRT_NEW_RAW(host, double, part->nodes.n *n), roots[NODES_PER_PART];

	for (int q = 0; q < part->nodes.n; q++)
		roots[q] = sqrt(part->nodes.weights[q]);
	for (size_t a = 0; a < n; a++)
	{
		const double *x = side_means(part, &part->list->moments[a], 0),
					 *y = side_means(part, &part->list->moments[a], 1);

		for (int q = 0; q < part->nodes.n; q++)
		{
			rows[q * n + a] = roots[q] * x[q] * y[q];
			part->implied->expected[a] += roots[q] * rows[q * n + a];
		}
	}
	irt_add_outer_products(part->implied->covariance, part->list->n, 1, rows, part->nodes.n);
	add_latent_derivatives(host, part, rows);
}

/* The moments that hold one item, and how far each lies from its mean by category and node. */
typedef struct Departures
{
	int n;
	int *moments;
	int n_rows;    /* categories x nodes */
	double *roots; /* of each row's probability */
	double *rows;  /* n_rows x n, times the roots */
} Departures;

static Departures
departures_of(IrtHost *host, const Part *part, int i)
{
	const IrtFeatures *features = &part->answers->items[i];
	const int n_categories = features->item->n_categories, n_nodes = part->nodes.n;
	Departures found = {.moments = IRT_NEW_RAW(host, int, part->list->n),
						.n_rows = n_categories * n_nodes};

	for (int a = 0; a < part->list->n; a++)
		if (part->list->moments[a].items[0] == i || part->list->moments[a].items[1] == i)
			found.moments[found.n++] = a;
	found.roots = IRT_NEW_RAW(host, double, found.n_rows);
	found.rows = IRT_NEW_RAW(host, double, (size_t) found.n_rows *found.n);
	for (int row = 0; row < found.n_rows; row++)
		found.roots[row] = sqrt(part->nodes.weights[row % n_nodes] * part->curves[i].p[row]);
	for (int t = 0; t < found.n; t++)
	{
		const IrtMoment *moment = &part->list->moments[found.moments[t]];
		const int side = moment->items[1] == i;
		const double *values = features->values + (size_t) moment->features[side] * n_categories;
		const double *own = side_means(part, moment, side),
					 *other = side_means(part, moment, !side);

		for (int k = 0, row = 0; k < n_categories; k++)
			for (int q = 0; q < n_nodes; q++, row++)
				found.rows[(size_t) row * found.n + t] =
					found.roots[row] * (values[k] - own[q]) * other[q];
	}
	return found;
}

static void
add_item_derivatives(IrtHost *host, const Part *part, int i, const Departures *departures)
{
	const IrtItem *item = part->answers->items[i].item;
	const Curves *curves = &part->curves[i];
	const IrtMapRow *map_rows =
		part->map->rows + part->map->first_full[part->answers->items[i].group_item];
	const int n_factors = item->n_factors, n_shape = irt_item_n_shape(item),
			  n_nodes = part->nodes.n;
	double *scores = IRT_NEW_RAW(host, double, (size_t) (n_factors + n_shape) * departures->n_rows);
	double *score = scores;
	int n = 0;

	for (int j = 0; j < n_factors + n_shape; j++)
	{
		if (map_rows[j].n == 0)
			continue;
		for (int k = 0, row = 0; k < item->n_categories; k++)
			for (int q = 0; q < n_nodes; q++, row++)
				*score++ =
					departures->roots[row] *
					(j < n_factors ? curves->first[row] * part->nodes.thetas[q * n_factors + j]
								   : curves->shape[(k * n_shape + j - n_factors) * n_nodes + q]);
		n++;
	}
	add_derivatives(host, part, map_rows, n, scores, departures->n_rows, departures->rows,
					departures->moments, departures->n);
}

static void
add_shared_item(IrtHost *host, const Part *part, int i)
{
	const IrtMark mark = irt_mark(host);
	const Departures departures = departures_of(host, part, i);
	const size_t n = (size_t) departures.n;
	double *block = IRT_NEW(host, double, n *n);

	host->poll(host);
	irt_add_outer_products(block, departures.n, 1, departures.rows, departures.n_rows);
	for (size_t t = 0; t < n; t++)
		for (size_t u = 0; u <= t; u++)
			part->implied->covariance[(size_t) departures.moments[t] * part->list->n +
									  departures.moments[u]] += block[t * n + u];
	add_item_derivatives(host, part, i, &departures);
	irt_release(host, mark);
}

/* At each node, the covariance of the features that two moments have on one side. */
static void
side_covariance(const Part *part, const IrtMoment *a, const IrtMoment *b, int side,
				double *covariance)
{
	const IrtFeatures *features = &part->answers->items[a->items[side]];
	const size_t n = (size_t) part->nodes.n, n_categories = (size_t) features->item->n_categories;
	const double *x = features->values + a->features[side] * n_categories,
				 *y = features->values + b->features[side] * n_categories;
	const double *x_means = side_means(part, a, side), *y_means = side_means(part, b, side);

	for (size_t q = 0; q < n; q++)
		covariance[q] = -x_means[q] * y_means[q];
	for (size_t k = 0; k < n_categories; k++)
		irt_add_scaled(covariance, x[k] * y[k], part->curves[a->items[side]].p + k * n, n);
}

static void
add_shared_pairs(IrtHost *host, const Part *part)
{
	const IrtMoment *moments = part->list->moments;
	double x[NODES_PER_PART], y[NODES_PER_PART];

	for (int a = 0; a < part->list->n; a++)
	{
		host->poll(host);
		for (int b = a; b >= 0 && moments[a].items[1] >= 0 && moments[b].slot == moments[a].slot;
			 b--)
		{
			double sum = 0;

			side_covariance(part, &moments[a], &moments[b], 0, x);
			side_covariance(part, &moments[a], &moments[b], 1, y);
			for (int q = 0; q < part->nodes.n; q++)
				sum += part->nodes.weights[q] * x[q] * y[q];
			part->implied->covariance[(size_t) a * part->list->n + b] += sum;
		}
	}
}

void
irt_implied_moments(IrtHost *host, const IrtGroupAnswers *answers, const IrtMomentList *list,
					const IrtParameterMap *map, const IrtImplied *implied)
{
	const IrtModel *model = answers->cohort->model;
	const IrtNodes nodes = irt_population_nodes(host, model, answers->group, NULL, 0);
	Part part = {answers,
				 list,
				 map,
				 implied,
				 .curves = IRT_NEW(host, Curves, answers->n_items),
				 .ones = IRT_NEW_RAW(host, double, NODES_PER_PART)};
	const IrtMark mark = irt_mark(host);

	for (int q = 0; q < NODES_PER_PART; q++)
		part.ones[q] = 1;
	for (int first = 0; first < nodes.n; first += NODES_PER_PART)
	{
		part.nodes = irt_nodes_part(&nodes, model->n_factors, first, NODES_PER_PART);
		for (int i = 0; i < answers->n_items; i++)
		{
			host->poll(host);
			part.curves[i] = evaluate(host, &answers->items[i], &part.nodes, true);
		}
		add_products_of_means(host, &part);
		for (int i = 0; i < answers->n_items; i++)
			add_shared_item(host, &part, i);
		add_shared_pairs(host, &part);
		irt_release(host, mark);
	}
	irt_add_outer_products(implied->covariance, list->n, -1, implied->expected, 1);
}

void
irt_implied_correlations(IrtHost *host, const IrtGroupAnswers *answers, double *correlations)
{
	const IrtModel *model = answers->cohort->model;
	const IrtNodes nodes = irt_population_nodes(host, model, answers->group, NULL, 0);
	const size_t n = (size_t) answers->n_items;
	double *means = IRT_NEW(host, double, n), *squares = IRT_NEW(host, double, n);
	double *rows = IRT_NEW_RAW(host, double, NODES_PER_PART *n);
	const IrtMark mark = irt_mark(host);

	for (int first = 0; first < nodes.n; first += NODES_PER_PART)
	{
		const IrtNodes part = irt_nodes_part(&nodes, model->n_factors, first, NODES_PER_PART);

		host->poll(host);
		for (size_t i = 0; i < n; i++)
		{
			const IrtFeatures *features = &answers->items[i];
			const Curves curves = evaluate(host, features, &part, false);

			for (int q = 0; q < part.n; q++)
				rows[q * n + i] = sqrt(part.weights[q]) * curves.means[q];
			means[i] += irt_dot(part.weights, curves.means, (size_t) part.n);
			for (int k = 0; k < features->item->n_categories; k++)
				squares[i] +=
					pow(features->values[k], 2) *
					irt_dot(part.weights, curves.p + (size_t) k * part.n, (size_t) part.n);
			irt_release(host, mark);
		}
		irt_add_outer_products(correlations, answers->n_items, 1, rows, part.n);
	}
	for (size_t i = 0; i < n; i++)
		for (size_t j = 0; j < i; j++)
			correlations[i * n + j] =
				(correlations[i * n + j] - means[i] * means[j]) /
				sqrt((squares[i] - means[i] * means[i]) * (squares[j] - means[j] * means[j]));
}
