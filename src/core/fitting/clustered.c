#include "core/fitting/clustered.h"

#include "core/base/linalg.h"
#include "core/base/vector.h"

/* How many totals one question asks for, unless its matrix is larger anyway. */
#define TOTALS_PER_QUESTION 4000000
#define ROWS_PER_UPDATE 128

typedef struct ClusteredSource
{
	IrtSource source;
	IrtSource *persons;
} ClusteredSource;

typedef struct Meat
{
	const IrtRequest *request;
	IrtStats *stats;
	IrtClusterSpread spread;
	IrtClusterSpread of_predictions;
	int *n_clusters; /* by group */
} Meat;

static void
add_by_item(const Meat *meat, const double *deviations)
{
	const IrtParameterMap *map = meat->request->map;

	for (int e = 0; e < meat->request->model->n_group_items; e++)
	{
		const double *own = deviations + map->first_full[e];
		const int n = map->first_full[e + 1] - map->first_full[e];
		double *matrix = meat->stats->item_meat + map->first_pair[e];

		for (int i = 0; i < n; i++)
			for (int j = 0; j < n; j++)
				matrix[i * n + j] += own[i] * own[j];
	}
}

/* Takes the next n clusters' totals, which are destroyed. */
static void
add_clusters(IrtHost *host, Meat *meat, double *totals, int n)
{
	const size_t n_free = (size_t) meat->request->map->n_free;
	double *rows = IRT_NEW_RAW(host, double, ROWS_PER_UPDATE *n_free);

	for (int c = 0, n_rows = 0; c < n; c++, totals += irt_cluster_width(meat->request))
	{
		for (int g = 0; g < meat->request->model->n_groups; g++)
			meat->n_clusters[g] += totals[meat->spread.width + g] > 0;
		if (irt_cluster_spread_next(&meat->spread, totals))
		{
			memcpy(rows + n_rows++ * n_free, totals, n_free * sizeof(double));
			if (meat->stats->item_meat)
				add_by_item(meat, totals + n_free);
		}
		if (n_free > 0 && n_rows > 0 && (n_rows == ROWS_PER_UPDATE || c == n - 1))
		{
			host->poll(host);
			irt_add_outer_products(meat->stats->meat, (int) n_free, 1, rows, n_rows);
			n_rows = 0;
		}
	}
}

/* The same for the totals of their predictions. */
static void
add_predictions(Meat *meat, double *totals, int n)
{
	const size_t n_factors = (size_t) meat->request->model->n_factors;
	const size_t width = meat->of_predictions.width;

	for (int c = 0; c < n; c++, totals += width)
		if (irt_cluster_spread_next(&meat->of_predictions, totals))
			for (size_t i = 0; i < width; i++)
				irt_add_scaled(meat->stats->prediction_meat + i * n_factors, totals[i],
							   totals + i - i % n_factors, n_factors);
}

/* A group's scores add up to 0, so in one cluster they would give its mean no error at all. */
static bool
check_groups(IrtHost *host, const Meat *meat)
{
	const IrtModel *model = meat->request->model;

	for (int g = 0; model->grouped && g < model->n_groups; g++)
		if (meat->n_clusters[g] == 1)
			return IRT_FAIL(
				host, IRT_BAD_DATA,
				"Join it with another group, or pass se => 'none'. To describe the "
				"clusters themselves, pass them as group_id alone.",
				"group \"%s\" lies in one cluster, so its sampling error cannot be known",
				irt_key_text(host, model->groups[g]));
	return true;
}

static bool
answer(IrtSource *source, IrtHost *host, const IrtRequest *request, IrtStats *stats)
{
	IrtSource *persons = ((ClusteredSource *) source)->persons;

	if (request->question != IRT_ASK_SANDWICH)
		return persons->answer(persons, host, request, stats);

	const IrtMark mark = irt_mark(host);
	const IrtClusters *all = &source->margins->clusters;
	const size_t width = irt_cluster_width(request), n_groups = (size_t) request->model->n_groups;
	const size_t n_pairs = (size_t) request->map->n_free * request->map->n_free;
	const int step = (int) (IRT_MAX(TOTALS_PER_QUESTION, n_pairs / 2) / width) + 1;
	Meat meat = {request, stats, irt_cluster_spread(host, all, width - n_groups),
				 irt_cluster_spread(host, all, n_groups * request->model->n_factors),
				 IRT_NEW(host, int, n_groups)};
	IrtRequest some = *request;

	irt_stats_clear(stats);
	some.question = IRT_ASK_OBSERVED;
	for (int first = 0; first < all->n; first += step)
	{
		const IrtMark inner = irt_mark(host);

		some.clusters =
			(IrtClusters){IRT_MIN(step, all->n - first), all->stratified, all->list + first};

		IrtStats part = irt_stats_new(host, &some);

		if (!persons->answer(persons, host, &some, &part))
			return false;
		irt_add_scaled(stats->observed, 1, part.observed, n_pairs);
		if (part.information)
			irt_add_scaled(stats->information, 1, part.information,
						   request->map->first_pair[request->model->n_group_items]);
		add_clusters(host, &meat, part.cluster_totals, some.clusters.n);
		if (part.cluster_predictions)
			add_predictions(&meat, part.cluster_predictions, some.clusters.n);
		irt_release(host, inner);
	}
	if (!check_groups(host, &meat))
		return false;
	irt_release(host, mark);
	return true;
}

static bool
prepare(IrtSource *source, IrtHost *host, const IrtRequest *request)
{
	IrtSource *persons = ((ClusteredSource *) source)->persons;

	return persons->prepare(persons, host, request);
}

IrtSource *
irt_clustered_source(IrtHost *host, IrtSource *persons)
{
	ClusteredSource *own = IRT_NEW(host, ClusteredSource, 1);

	*own = (ClusteredSource){{.margins = persons->margins, .prepare = prepare, .answer = answer},
							 persons};
	return irt_clusters_require_pairs(host, &persons->margins->clusters) ? &own->source : NULL;
}
