/*
 * Observed information by Louis (1982): the curvature that the log-likelihood would have if theta
 * were known, less each pattern's posterior covariance of the score.
 */
#include "core/information/observed.h"

#include "core/base/linalg.h"
#include "core/information/cluster_totals.h"

typedef struct Observed
{
	const IrtPass *pass;
	const IrtModel *model;
	const IrtParameterMap *map;
	int *owners;  /* by full parameter of an item: its group item */
	int *twins;   /* by full parameter: the free one that is the same and has no other use, or -1 */
	int *indexes; /* of the terms in hand */
	IrtSparseLanes vectors;
	IrtOuterSum missing;
	IrtOuterSum meat;
	int group;
	double *products; /* of that group so far; see irt_add_latent_curvature() */
} Observed;

static void
finish_group(Observed *job)
{
	const size_t n = (size_t) irt_latent_products_size(job->model);

	if (job->products[0] > 0)
		irt_add_latent_curvature(job->model, job->map, job->group, job->products,
								 job->pass->stats->observed);
	memset(job->products, 0, n * n * sizeof(double));
}

IRT_VECTORIZED static void
add_latent_products(Observed *job, const IrtScoreTerms *terms, const IrtLanes *weights)
{
	const size_t n_known = 1 + (size_t) job->model->n_covariates;
	const size_t n = (size_t) irt_latent_products_size(job->model);
	const IrtLanes *of_means = terms->values + terms->n_item_rows;
	double z[1 + IRT_MAX_COVARIATES + IRT_MAX_FACTORS];

	if (terms->group != job->group)
		finish_group(job);
	job->group = terms->group;
	for (size_t f = n_known; f < n; f++)
		for (size_t g = n_known; g <= f; g++)
		{
			const IrtLanes products = *weights * of_means[f - n_known] * of_means[g - n_known];

			job->products[f * n + g] += irt_lanes_sum(&products);
		}
	for (size_t i = 0; terms->first == 0 && i < n; i++)
	{
		z[i] = i == 0        ? 1
			   : i < n_known ? irt_pass_covariates(job->pass, terms->pattern)[i - 1]
							 : of_means[i - n_known][0];
		IRT_SIMD
		for (size_t j = 0; j < IRT_MIN(i + 1, n_known); j++)
			job->products[i * n + j] += (*weights)[0] * z[i] * z[j];
	}
}

/* Adds the lanes' weighted outer products to the lower triangle of each group item's matrix. */
IRT_VECTORIZED static void
add_by_item(const Observed *job, const IrtScoreTerms *terms, const IrtLanes *weights,
			double *matrices)
{
	for (int r = 0; r < terms->n_item_rows; r++)
	{
		const int e = job->owners[terms->parameters[r]], first = job->map->first_full[e];
		const size_t n = (size_t) (job->map->first_full[e + 1] - first);
		double *row = matrices + job->map->first_pair[e] + (terms->parameters[r] - first) * n;
		const IrtLanes left = terms->values[r] * *weights;

		for (int s = r; s >= 0 && job->owners[terms->parameters[s]] == e; s--)
		{
			const IrtLanes products = left * terms->values[s];

			row[terms->parameters[s] - first] += irt_lanes_sum(&products);
		}
	}
}

static int *
find_twins(IrtHost *host, const IrtParameterMap *map)
{
	int *twins = IRT_NEW_RAW(host, int, map->n_full), *n_uses = IRT_NEW(host, int, map->n_free);

	for (const IrtMapRow *row = map->rows; row < map->rows + map->n_full; row++)
		for (int t = 0; t < row->n; t++)
			n_uses[row->free[t]]++;
	for (int i = 0; i < map->n_full; i++)
	{
		const IrtMapRow *row = &map->rows[i];

		twins[i] =
			row->n == 1 && row->weight[0] == 1 && n_uses[row->free[0]] == 1 ? row->free[0] : -1;
	}
	return twins;
}

/* The terms in the free parameters. Mostly their rows are those already, but for some fixed last
 * ones. */
static IrtSparseLanes
map_terms(Observed *job, const IrtScoreTerms *terms)
{
	const int n_rows = terms->n_rows, *parameters = terms->parameters, *twins = job->twins;
	int n = 0, *indexes = job->indexes;
	bool as_they_are = job->model->n_covariates == 0;

	while (n < n_rows && (indexes[n] = twins[parameters[n]]) >= 0)
		n++;
	for (int r = n; as_they_are && r < n_rows; r++)
		as_they_are = job->map->rows[parameters[r]].n == 0;
	if (as_they_are)
		return (IrtSparseLanes){.n = n, .indexes = indexes, .values = (IrtLanes *) terms->values};
	irt_terms_map(job->pass, terms, &job->vectors);
	return job->vectors;
}

static void
add_terms(void *context, const IrtScoreTerms *terms)
{
	Observed *job = context;
	const IrtStats *stats = job->pass->stats;
	const IrtData *data = job->pass->binding->data;
	const double weight = irt_data_weight(data, terms->pattern);
	/* A pattern's weight is the total of its persons', who are independent of each other. */
	const IrtLanes of_score = {weight * weight / data->counts[terms->pattern]};
	const bool has_score = terms->first == 0;
	IrtLanes of_all = {0}, of_covariance = {0};

	for (int lane = 0; lane < terms->n_lanes; lane++)
	{
		of_all[lane] = weight;
		of_covariance[lane] = lane >= has_score ? -weight : 0;
	}
	if (stats->information)
		add_by_item(job, terms, &of_covariance, stats->information);
	if (stats->item_meat && has_score)
		add_by_item(job, terms, &of_score, stats->item_meat);
	if (!job->model->shape_basis)
		add_latent_products(job, terms, &of_all);

	const IrtSparseLanes vectors = map_terms(job, terms);

	irt_outer_sum_add(&job->missing, &vectors, has_score, terms->n_lanes, weight);
	if (stats->cluster_totals && has_score)
		irt_cluster_totals_add(job->pass, terms, &vectors);
	if (stats->meat && has_score)
		irt_outer_sum_add(&job->meat, &vectors, 0, 1, of_score[0]);
}

static void
add_item_curvature(const Observed *job, int e, const double *curvature)
{
	const IrtStats *stats = job->pass->stats;
	const int first = job->map->first_full[e], n = job->map->first_full[e + 1] - first;

	irt_rows_add_matrix(job->map->rows + first, n, curvature, stats->observed, job->map->n_free);
	if (stats->information)
	{
		irt_symmetrize(stats->information + job->map->first_pair[e], n);
		irt_add_scaled(stats->information + job->map->first_pair[e], 1, curvature, (size_t) n * n);
	}
	if (stats->item_meat)
		irt_symmetrize(stats->item_meat + job->map->first_pair[e], n);
}

void
irt_pass_observed(const IrtPass *pass)
{
	IrtHost *host = pass->host;
	const IrtModel *model = pass->request->model;
	const IrtParameterMap *map = pass->request->map;
	const size_t n_products = (size_t) irt_latent_products_size(model);
	double *curvatures = IRT_NEW_RAW(host, double, map->first_pair[model->n_group_items]);
	Observed job = {.pass = pass,
					.model = model,
					.map = map,
					.owners = IRT_NEW_RAW(host, int, map->n_full),
					.twins = find_twins(host, map),
					.indexes = IRT_NEW_RAW(host, int, map->n_full),
					.vectors = irt_sparse_lanes_new(host, map->n_free),
					.missing =
						irt_outer_sum_new(host, pass->stats->observed, map->n_free, -1, true),
					.meat = irt_outer_sum_new(host, pass->stats->meat, map->n_free, 1, false),
					.products = IRT_NEW(host, double, n_products *n_products)};

	for (int e = 0; e < model->n_group_items; e++)
		for (int i = map->first_full[e]; i < map->first_full[e + 1]; i++)
			job.owners[i] = e;
	irt_terms_pass(model)(pass, add_terms, &job, curvatures);
	finish_group(&job);
	irt_outer_sum_flush(&job.missing);
	irt_outer_sum_flush(&job.meat);
	for (int e = 0; e < model->n_group_items; e++)
		add_item_curvature(&job, e, curvatures + map->first_pair[e]);
}
