/*
 * Given theta the items are independent, so the mean of a product of two moments is the product of
 * their means, plus a term for each item that they share, plus one if they share both. Each of the
 * first two is a sum of outer products over nodes.
 */
#include "core/checking/model_fit/implied.h"

#include <math.h>

#include "core/base/gram.h"
#include "core/base/linalg.h"
#include "core/base/vector.h"
#include "core/integrate/quadrature.h"
#include "core/latent/nodes.h"
#include "core/latent/statistics.h"

#define NODES_PER_PART 384

/* An item at some nodes. Each array has rows over them. */
typedef struct Curves
{
	double *p;     /* by category */
	double *means; /* by feature */
	double *first; /* their derivatives in eta */
	double *shape; /* and in each shape parameter */
} Curves;

typedef struct Part
{
	const IrtGroupAnswers *answers;
	const IrtMomentList *list;
	const IrtParameterMap *map;
	const IrtImplied *implied;
	IrtNodes nodes;
	const IrtFeatures *items; /* with only the features that some moment holds */
	Curves *curves;           /* by item */
	double *ones;
} Part;

IRT_VECTORIZED static void
multiply_rows(double *product, const double *x, const double *y, size_t n)
{
	IRT_SIMD
	for (size_t q = 0; q < n; q++)
		product[q] = x[q] * y[q];
}

/* From a row for each category to one for each feature. */
static void
sum_categories(const IrtFeatures *features, const double *rows, size_t width, double *sums)
{
	irt_multiply(features->n, (int) width, features->item->n_categories, 1, features->values, false,
				 rows, false, 0, sums);
}

static Curves
evaluate(IrtHost *host, const IrtFeatures *features, const IrtNodes *nodes, bool derivatives)
{
	const IrtItem *item = features->item;
	const size_t n = (size_t) nodes->n, n_categories = (size_t) item->n_categories;
	const size_t n_shape = derivatives ? (size_t) irt_item_n_shape(item) : 0;
	const Curves curves = {IRT_NEW_RAW(host, double, n_categories *n),
						   IRT_NEW_RAW(host, double, features->n *n),
						   IRT_NEW_RAW(host, double, features->n *n),
						   IRT_NEW_RAW(host, double, features->n *n_shape *n)};
	const IrtMark mark = irt_mark(host);
	const IrtItemValues at = {
		n, curves.p, derivatives ? IRT_NEW_RAW(host, double, n_categories *n) : NULL,
		.shape = derivatives ? IRT_NEW(host, double, n_categories *n_shape *n) : NULL};
	double etas[NODES_PER_PART];

	irt_nodes_etas(nodes, item, etas);
	irt_item_evaluate(item, etas, nodes->n, &at);
	irt_exp(curves.p, n_categories * n);
	sum_categories(features, curves.p, n, curves.means);
	if (derivatives)
	{
		multiply_rows(at.first, at.first, curves.p, n_categories * n);
		for (size_t row = 0; row < n_categories * n_shape; row++)
			multiply_rows(at.shape + row * n, at.shape + row * n, curves.p + row / n_shape * n, n);
		sum_categories(features, at.first, n, curves.first);
		sum_categories(features, at.shape, n_shape * n, curves.shape);
	}
	irt_release(host, mark);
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

/* Rows over the nodes, by free parameter. Their products with a moment's row are its derivatives.
 */
typedef struct Scores
{
	size_t width;
	int n;
	int *free;
	double *rows;
} Scores;

static Scores
scores_new(IrtHost *host, const IrtMapRow *map_rows, int n_full, size_t width)
{
	size_t n_terms = 0;

	for (int i = 0; i < n_full; i++)
		n_terms += map_rows[i].n;
	return (Scores){width, 0, IRT_NEW_RAW(host, int, n_terms),
					IRT_NEW_RAW(host, double, n_terms *width)};
}

/* The chain rule, for one full parameter's row. */
static void
add_score(Scores *scores, const IrtMapRow *map_row, const double *row)
{
	for (int t = 0; t < map_row->n; t++)
	{
		int place = 0;

		while (place < scores->n && scores->free[place] != map_row->free[t])
			place++;

		double *sum = scores->rows + place * scores->width;

		if (place == scores->n)
		{
			scores->free[scores->n++] = map_row->free[t];
			memset(sum, 0, scores->width * sizeof(double));
		}
		irt_add_scaled(sum, map_row->weight[t], row, scores->width);
	}
}

/* `moments` is NULL for all, in order. */
static void
add_derivatives(IrtHost *host, const Part *part, const Scores *scores, const double *rows,
				const int *moments, int n_moments)
{
	double *derivatives = IRT_NEW_RAW(host, double, (size_t) scores->n *n_moments);

	irt_multiply(scores->n, n_moments, (int) scores->width, 1, scores->rows, false, rows, true, 0,
				 derivatives);
	for (int i = 0; i < scores->n; i++, derivatives += n_moments)
	{
		double *row = part->implied->jacobian +
					  (size_t) part->implied->row_of[scores->free[i]] * part->list->n;

		for (int a = 0; a < n_moments; a++)
			row[moments ? moments[a] : a] += derivatives[a];
	}
}

/* A moment's derivative in a latent parameter is its covariance with that parameter's score. */
static void
add_latent_derivatives(IrtHost *host, const Part *part, const double *roots, const double *rows,
					   size_t width)
{
	const IrtModel *model = part->answers->cohort->model;
	const int group = part->answers->group, size = irt_group_size(model), n_nodes = part->nodes.n;
	const IrtMapRow *map_rows = irt_latent_rows(part->map, model) + (size_t) group * size;
	const IrtLatentScores all = irt_latent_scores_new(host, model, group, &part->nodes);
	Scores scores = scores_new(host, map_rows, size, width);
	double row[NODES_PER_PART] = {0};

	for (int i = 0; i < size; i++)
	{
		for (int q = 0; map_rows[i].n > 0 && q < n_nodes; q++)
			row[q] = roots[q] * irt_latent_score(&all, q, i);
		add_score(&scores, &map_rows[i], row);
	}
	add_derivatives(host, part, &scores, rows, NULL, part->list->n);
}

static void
add_products_of_means(IrtHost *host, const Part *part)
{
	const IrtMark mark = irt_mark(host);
	const size_t n = (size_t) part->list->n, n_nodes = (size_t) part->nodes.n,
				 width = (size_t) irt_pad(part->nodes.n);
	double *rows = IRT_NEW(host, double, (n + IRT_GRAM_SPARE_ROWS) * width), roots[NODES_PER_PART];

	for (size_t q = 0; q < n_nodes; q++)
		roots[q] = sqrt(part->nodes.weights[q]);
	for (size_t a = 0; a < n; a++)
	{
		double *row = rows + a * width;

		multiply_rows(row, roots, side_means(part, &part->list->moments[a], 0), n_nodes);
		multiply_rows(row, row, side_means(part, &part->list->moments[a], 1), n_nodes);
		part->implied->expected[a] += irt_dot(roots, row, n_nodes);
	}
	irt_add_gram(part->implied->covariance, 1,
				 &(IrtGramRows){(int) n, rows, rows, .length = width * sizeof(double),
								.stride = width * sizeof(double)});
	host->poll(host);
	add_latent_derivatives(host, part, roots, rows, width);
	irt_release(host, mark);
}

/* At each node, the covariance of two of an item's features. */
IRT_VECTORIZED static void
feature_covariance(const Part *part, int i, int f, int g, double *covariance)
{
	const IrtFeatures *features = &part->items[i];
	const Curves *curves = &part->curves[i];
	const size_t n = (size_t) part->nodes.n, n_categories = (size_t) features->item->n_categories;
	const double *x = features->values + f * n_categories, *y = features->values + g * n_categories;

	IRT_SIMD
	for (size_t q = 0; q < n; q++)
		covariance[q] = -curves->means[f * n + q] * curves->means[g * n + q];
	for (size_t k = 0; k < n_categories; k++)
	{
		const double product = x[k] * y[k], *p = curves->p + k * n;

		IRT_SIMD
		for (size_t q = 0; q < n; q++)
			covariance[q] += product * p[q];
	}
}

/* The moments that hold one item, in the order of its features. */
typedef struct Holders
{
	int *first; /* by feature, and one more */
	int *moments;
	double *others; /* by moment and node: the mean of its other side */
} Holders;

static Holders
holders_of(IrtHost *host, const Part *part, int i)
{
	const int n_features = part->items[i].n;
	const size_t n_nodes = (size_t) part->nodes.n;
	const IrtMoment *moments = part->list->moments;
	int *held = IRT_NEW_RAW(host, int, part->list->n), n_held = 0;

	for (int a = 0; a < part->list->n; a++)
		if (moments[a].items[0] == i || moments[a].items[1] == i)
			held[n_held++] = a;

	const Holders found = {IRT_NEW(host, int, n_features + 1), IRT_NEW_RAW(host, int, n_held),
						   IRT_NEW_RAW(host, double, n_held *n_nodes)};

	for (int f = 0, t = 0; f < n_features; found.first[++f] = t)
		for (const int *a = held; a < held + n_held; a++)
		{
			const int side = moments[*a].items[1] == i;

			if (moments[*a].features[side] != f)
				continue;
			memcpy(found.others + t * n_nodes, side_means(part, &moments[*a], !side),
				   n_nodes * sizeof(double));
			found.moments[t++] = *a;
		}
	return found;
}

/* The derivatives of the moments that hold feature f, from those of its mean at each node. */
static void
add_item_derivatives(IrtHost *host, const Part *part, int i, int f, const Holders *holders)
{
	const IrtFeatures *features = &part->items[i];
	const IrtItem *item = features->item;
	const Curves *curves = &part->curves[i];
	const IrtMapRow *map_rows = part->map->rows + part->map->first_full[features->group_item];
	const int n_factors = item->n_factors, n_shape = irt_item_n_shape(item),
			  first = holders->first[f];
	const size_t n_nodes = (size_t) part->nodes.n;
	Scores scores = scores_new(host, map_rows, n_factors + n_shape, n_nodes);
	double row[NODES_PER_PART];

	for (int j = 0; j < n_factors + n_shape; j++)
	{
		if (map_rows[j].n == 0)
			continue;
		multiply_rows(row, part->nodes.weights,
					  j < n_factors ? curves->first + f * n_nodes
									: curves->shape + (f * n_shape + j - n_factors) * n_nodes,
					  n_nodes);
		for (size_t q = 0; j < n_factors && q < n_nodes; q++)
			row[q] *= part->nodes.thetas[q * n_factors + j];
		add_score(&scores, &map_rows[j], row);
	}
	add_derivatives(host, part, &scores, holders->others + first * n_nodes,
					holders->moments + first, holders->first[f + 1] - first);
}

/* Adds the covariances of the moments that hold feature f with those that hold it or an earlier
 * one. */
static void
add_shared_feature(IrtHost *host, const Part *part, int i, int f, const Holders *holders)
{
	const int first = holders->first[f], end = holders->first[f + 1];
	const size_t n_nodes = (size_t) part->nodes.n;
	double *weighted = IRT_NEW_RAW(host, double, end *n_nodes), covariance[NODES_PER_PART];
	double *block = IRT_NEW_RAW(host, double, (size_t) (end - first) * end);

	for (int g = 0; g <= f; g++)
	{
		feature_covariance(part, i, f, g, covariance);
		multiply_rows(covariance, covariance, part->nodes.weights, n_nodes);
		for (int u = holders->first[g]; u < holders->first[g + 1]; u++)
			multiply_rows(weighted + u * n_nodes, covariance, holders->others + u * n_nodes,
						  n_nodes);
	}
	irt_multiply(end - first, end, part->nodes.n, 1, holders->others + first * n_nodes, false,
				 weighted, true, 0, block);
	for (int t = first; t < end; t++, block += end)
		for (int u = 0; u <= t; u++)
		{
			const size_t a = (size_t) holders->moments[t], b = (size_t) holders->moments[u];

			part->implied->covariance[IRT_MAX(a, b) * part->list->n + IRT_MIN(a, b)] += block[u];
		}
}

static void
add_shared_item(IrtHost *host, const Part *part, int i)
{
	const IrtMark start = irt_mark(host);
	const Holders holders = holders_of(host, part, i);
	const IrtMark mark = irt_mark(host);

	for (int f = 0; f < part->items[i].n; f++)
	{
		if (holders.first[f] == holders.first[f + 1])
			continue;
		host->poll(host);
		add_shared_feature(host, part, i, f, &holders);
		add_item_derivatives(host, part, i, f, &holders);
		irt_release(host, mark);
	}
	irt_release(host, start);
}

static void
add_shared_pairs(IrtHost *host, const Part *part)
{
	const IrtMoment *moments = part->list->moments;
	const size_t n_nodes = (size_t) part->nodes.n;
	double x[NODES_PER_PART], y[NODES_PER_PART];

	for (int a = 0; a < part->list->n; a++)
	{
		host->poll(host);
		for (int b = a; b >= 0 && moments[a].items[1] >= 0 && moments[b].slot == moments[a].slot;
			 b--)
		{
			feature_covariance(part, moments[a].items[0], moments[a].features[0],
							   moments[b].features[0], x);
			feature_covariance(part, moments[a].items[1], moments[a].features[1],
							   moments[b].features[1], y);
			multiply_rows(x, x, y, n_nodes);
			part->implied->covariance[(size_t) a * part->list->n + b] +=
				irt_dot(part->nodes.weights, x, n_nodes);
		}
	}
}

static const IrtFeatures *
features_held(IrtHost *host, const IrtGroupAnswers *answers, const IrtMomentList *list)
{
	IrtFeatures *items = IRT_COPY(host, IrtFeatures, answers->items, answers->n_items);

	for (int i = 0; i < answers->n_items; i++)
		items[i].n = 1;
	for (const IrtMoment *moment = list->moments; moment < list->moments + list->n; moment++)
		for (int side = 0; side < 2 && moment->items[side] >= 0; side++)
			items[moment->items[side]].n =
				IRT_MAX(items[moment->items[side]].n, moment->features[side] + 1);
	return items;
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
				 .items = features_held(host, answers, list),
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
			part.curves[i] = evaluate(host, &part.items[i], &part.nodes, true);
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
