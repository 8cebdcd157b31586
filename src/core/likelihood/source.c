#include "core/likelihood/source.h"

#include "core/base/vector.h"

static size_t
count_categories(const IrtModel *model)
{
	size_t n = 0;

	for (int e = 0; e < model->n_group_items; e++)
		n += (size_t) model->group_items[e].item.n_categories;
	return n;
}

size_t
irt_request_n_scores(const IrtRequest *request)
{
	return count_categories(request->model) * request->n_scores;
}

static void
lay_out(const IrtRequest *request, IrtStats *stats)
{
	const IrtModel *model = request->model;
	const IrtParameterMap *map = request->map;
	const IrtQuestion question = request->question;
	const bool gradient = question == IRT_ASK_GRADIENT;
	const bool by_item = request->by_item && irt_asks_matrix(question);
	const bool predicts = model->n_factors > 1 && model->population;
	const size_t n_pairs = (size_t) map->n_free * map->n_free;
	const bool associations = question == IRT_ASK_ASSOCIATIONS || question == IRT_ASK_LEVELS;
	const size_t n_categories = associations ? count_categories(model) : 0;
	const size_t n_products =
		(size_t) model->n_groups * (1 + model->n_covariates) * (1 + model->n_covariates);
	const struct
	{
		double **view;
		bool wanted;
		size_t size;
	} parts[] = {
		{&stats->takers, question == IRT_ASK_TAKERS,
		 (size_t) model->n_group_items * IRT_SKETCH_SIZE},
		{&stats->together, question == IRT_ASK_TOGETHER,
		 (size_t) model->n_group_items * IRT_N_SPLITS},
		{&stats->sides, question == IRT_ASK_SIDES, (size_t) IRT_N_SPLITS * 2 * IRT_SIDE_SUMS},
		{&stats->totals, associations, n_categories * request->n_scores},
		{&stats->squares, associations, n_categories},
		{&stats->choices, associations, n_categories},
		{&stats->products, question == IRT_ASK_COVARIATES, n_products},
		{&stats->within, question == IRT_ASK_COVARIATES, (size_t) model->n_covariates},
		{&stats->loglik, question == IRT_ASK_LOGLIK || gradient, 1},
		{&stats->gradient, gradient, (size_t) map->first_full[model->n_group_items]},
		{&stats->information, gradient || by_item, map->first_pair[model->n_group_items]},
		{&stats->moments, gradient, model->n_groups * irt_moments_size(model)},
		{&stats->outlying, gradient && request->limits, n_products},
		{&stats->cluster_totals, request->clusters.n > 0,
		 request->clusters.n * irt_cluster_width(request)},
		{&stats->cluster_predictions, predicts && request->clusters.n > 0,
		 (size_t) request->clusters.n * model->n_groups * model->n_factors},
		{&stats->item_meat, by_item && question == IRT_ASK_SANDWICH,
		 map->first_pair[model->n_group_items]},
		{&stats->observed, irt_asks_matrix(question), n_pairs},
		{&stats->meat, question == IRT_ASK_SANDWICH, n_pairs},
		{&stats->prediction_meat, predicts && question == IRT_ASK_SANDWICH,
		 (size_t) irt_correlations_size(model)},
	};

	stats->n_values = 0;
	for (size_t i = 0; i < sizeof parts / sizeof *parts; i++)
	{
		*parts[i].view = parts[i].wanted && stats->values ? stats->values + stats->n_values : NULL;
		stats->n_values += parts[i].wanted ? parts[i].size : 0;
	}
}

size_t
irt_stats_size(const IrtRequest *request)
{
	IrtStats stats = {0};

	lay_out(request, &stats);
	return stats.n_values;
}

IrtStats
irt_stats_new(IrtHost *host, const IrtRequest *request)
{
	IrtStats stats = {0};

	lay_out(request, &stats);
	stats.values = IRT_NEW_RAW(host, double, stats.n_values);
	lay_out(request, &stats);
	if (request->question == IRT_ASK_LINKS)
	{
		stats.n_links = request->model->n_group_items;
		stats.links = IRT_NEW_RAW(host, int, stats.n_links);
	}
	return stats;
}

void
irt_stats_clear(IrtStats *stats)
{
	memset(stats->values, 0, stats->n_values * sizeof(double));
	irt_links_clear(stats->links, stats->n_links);
}

bool
irt_source_ask_once(IrtSource *source, IrtHost *host, const IrtRequest *request, IrtStats *stats)
{
	const IrtMark mark = irt_mark(host);

	if (!source->prepare(source, host, request) || !source->answer(source, host, request, stats))
		return false;
	irt_release(host, mark);
	return true;
}

void
irt_stats_scale(IrtStats *stats, double scale)
{
	for (double *value = stats->values; scale != 1 && value < stats->values + stats->n_values;
		 value++)
	{
		const bool is_meat =
			(stats->meat && value >= stats->meat) ||
			(stats->item_meat && value >= stats->item_meat && value < stats->observed);

		*value *= is_meat ? scale * scale : scale;
	}
}

void
irt_stats_gradient(IrtHost *host, const IrtRequest *request, const IrtStats *stats,
				   double *gradient)
{
	const IrtModel *model = request->model;
	const IrtParameterMap *map = request->map;
	const IrtMark mark = irt_mark(host);
	double *latent = IRT_NEW(host, double, irt_latent_size(model));

	memset(gradient, 0, map->n_free * sizeof(double));
	irt_rows_add_gradient(map->rows, map->first_full[model->n_group_items], stats->gradient,
						  gradient);
	for (int g = 0; g < model->n_groups; g++)
		irt_moments_add_gradient(model, g, irt_moments(model, stats->moments, g), latent);
	irt_rows_add_gradient(irt_latent_rows(map, model), irt_latent_size(model), latent, gradient);
	irt_release(host, mark);
}
