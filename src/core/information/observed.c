/*
 * Observed information by Louis (1982): the curvature that the log-likelihood would have if theta
 * were known, less each pattern's posterior covariance of the score.
 */
#include "core/information/observed.h"

#include "core/base/linalg.h"
#include "core/information/cluster_totals.h"

/* A group's products so far; see irt_add_latent_curvature(). */
typedef struct LatentProducts
{
	int group;
	double *values;
} LatentProducts;

typedef struct Slot
{
	_Alignas(IrtLanes) IrtPass pass; /* with its own statistics, unless they are made in place */
	IrtStats stats;
	int *indexes; /* of the terms in hand */
	IrtSparseLanes vectors;
	IrtOuterSum missing;
	IrtOuterSum meat;
	LatentProducts products;
} Slot;

typedef struct Observed
{
	IrtTermsVisitor visitor;
	const IrtPass *pass;
	const IrtModel *model;
	const IrtParameterMap *map;
	int *owners; /* by full parameter of an item: its group item */
	int *twins;  /* by full parameter: the free one that is the same and has no other use, or -1 */
	bool items_alone; /* whether the free parameters are just the items' full ones */
	size_t n_products;
	LatentProducts products;
	Slot *slots;
} Observed;

/* Goes on to a group, or with -1 to none, once the last one's curvature is in the statistics. */
static void
turn_to_group(const Observed *job, LatentProducts *products, int group, const IrtStats *stats)
{
	if (group == products->group)
		return;
	if (products->group >= 0)
		irt_add_latent_curvature(job->model, job->map, products->group, products->values,
								 stats->observed);
	memset(products->values, 0, job->n_products * sizeof(double));
	products->group = group;
}

IRT_VECTORIZED static void
add_latent_products(const Observed *job, Slot *slot, const IrtScoreTerms *terms,
					const IrtLanes *weights)
{
	const size_t n_known = 1 + (size_t) job->model->n_covariates;
	const size_t n = (size_t) irt_latent_products_size(job->model);
	const IrtLanes *of_means = terms->values + terms->n_item_rows;
	double z[1 + IRT_MAX_COVARIATES + IRT_MAX_FACTORS];

	turn_to_group(job, &slot->products, terms->group, &slot->stats);
	for (size_t f = n_known; f < n; f++)
		for (size_t g = n_known; g <= f; g++)
		{
			const IrtLanes products = *weights * of_means[f - n_known] * of_means[g - n_known];

			slot->products.values[f * n + g] += irt_lanes_sum(&products);
		}
	for (size_t i = 0; terms->first == 0 && i < n; i++)
	{
		z[i] = i == 0        ? 1
			   : i < n_known ? irt_pass_covariates(job->pass, terms->pattern)[i - 1]
							 : of_means[i - n_known][0];
		IRT_SIMD
		for (size_t j = 0; j < IRT_MIN(i + 1, n_known); j++)
			slot->products.values[i * n + j] += (*weights)[0] * z[i] * z[j];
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

static void
add_correction(const Observed *job, const IrtScoreTerms *terms, double *observed)
{
	const int first = terms->n_item_rows + job->model->n_factors, n = terms->n_rows - first;
	const int *parameters = terms->parameters + first;

	for (int a = 0; a < n; a++)
		for (int b = 0; b < n; b++)
			irt_rows_add_element(&job->map->rows[parameters[a]], &job->map->rows[parameters[b]],
								 -terms->weight * terms->correction[a * n + b], observed,
								 job->map->n_free);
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
map_terms(const Observed *job, Slot *slot, const IrtScoreTerms *terms)
{
	const int n_rows = terms->n_rows, *parameters = terms->parameters, *twins = job->twins;
	int n = 0, *indexes = slot->indexes;
	bool as_they_are = job->model->n_covariates == 0;

	if (job->items_alone)
		return (IrtSparseLanes){terms->n_item_rows, (int *) parameters, (IrtLanes *) terms->values};
	while (n < n_rows && (indexes[n] = twins[parameters[n]]) >= 0)
		n++;
	for (int r = n; as_they_are && r < n_rows; r++)
		as_they_are = job->map->rows[parameters[r]].n == 0;
	if (as_they_are)
		return (IrtSparseLanes){.n = n, .indexes = indexes, .values = (IrtLanes *) terms->values};
	irt_terms_map(job->pass, terms, &slot->vectors);
	return slot->vectors;
}

static void
add_terms(IrtTermsVisitor *visitor, int slot_index, const IrtScoreTerms *terms)
{
	const Observed *job = (const Observed *) visitor;
	Slot *slot = &job->slots[slot_index];
	const IrtStats *stats = &slot->stats;
	const IrtData *data = job->pass->binding->data;
	const double weight = terms->weight;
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
		add_latent_products(job, slot, terms, &of_all);
	if (terms->correction && has_score)
		add_correction(job, terms, stats->observed);

	const IrtSparseLanes vectors = map_terms(job, slot, terms);

	irt_outer_sum_add(&slot->missing, &vectors, has_score, terms->n_lanes, weight);
	if (stats->cluster_totals && has_score)
		irt_cluster_totals_add(&slot->pass, terms, &vectors);
	if (stats->meat && has_score)
		irt_outer_sum_add(&slot->meat, &vectors, 0, 1, of_score[0]);
}

static void
begin(IrtTermsVisitor *visitor, int n_slots, bool in_place)
{
	Observed *job = (Observed *) visitor;
	IrtHost *host = job->pass->host;
	const int n_free = job->map->n_free;

	job->slots = IRT_NEW(host, Slot, n_slots);
	for (Slot *slot = job->slots; slot < job->slots + n_slots; slot++)
	{
		slot->stats = in_place ? *job->pass->stats : irt_stats_new(host, job->pass->request);
		if (!in_place)
			irt_stats_clear(&slot->stats);
		slot->pass = *job->pass;
		slot->pass.stats = &slot->stats;
		slot->indexes = IRT_NEW_RAW(host, int, job->map->n_full);
		slot->vectors = irt_sparse_lanes_new(host, n_free);
		slot->missing = irt_outer_sum_new(host, slot->stats.observed, n_free, -1, true);
		slot->meat = irt_outer_sum_new(host, slot->stats.meat, n_free, 1, false);
		slot->products = (LatentProducts){-1, IRT_NEW(host, double, job->n_products)};
	}
}

static void
flush(IrtTermsVisitor *visitor, int slot)
{
	irt_outer_sum_flush(&((Observed *) visitor)->slots[slot].missing);
	irt_outer_sum_flush(&((Observed *) visitor)->slots[slot].meat);
}

static void
reduce(IrtTermsVisitor *visitor, int slot_index)
{
	Observed *job = (Observed *) visitor;
	Slot *slot = &job->slots[slot_index];
	const IrtStats *stats = job->pass->stats;

	irt_add_scaled(stats->values, 1, slot->stats.values, stats->n_values);
	irt_stats_clear(&slot->stats);
	if (slot->products.group < 0)
		return;
	turn_to_group(job, &job->products, slot->products.group, stats);
	irt_add_scaled(job->products.values, 1, slot->products.values, job->n_products);
	slot->products.group = -1;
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
	const size_t side = (size_t) irt_latent_products_size(model);
	double *curvatures = IRT_NEW_RAW(host, double, map->first_pair[model->n_group_items]);
	Observed job = {.visitor = {begin, add_terms, flush, reduce},
					.pass = pass,
					.model = model,
					.map = map,
					.owners = IRT_NEW_RAW(host, int, map->n_full),
					.twins = find_twins(host, map),
					.n_products = side * side,
					.products = {-1, IRT_NEW(host, double, side *side)}};

	job.items_alone = map->n_free == map->first_full[model->n_group_items];
	for (int e = 0; e < model->n_group_items; e++)
		for (int i = map->first_full[e]; i < map->first_full[e + 1]; i++)
		{
			job.owners[i] = e;
			job.items_alone &= job.twins[i] == i;
		}
	irt_terms_pass(pass->request)(pass, &job.visitor, curvatures);
	/* One of these has the rest: the slot that worked in place, or the total of the blocks. */
	flush(&job.visitor, 0);
	turn_to_group(&job, &job.slots->products, -1, pass->stats);
	turn_to_group(&job, &job.products, -1, pass->stats);
	for (int e = 0; e < model->n_group_items; e++)
		add_item_curvature(&job, e, curvatures + map->first_pair[e]);
}
