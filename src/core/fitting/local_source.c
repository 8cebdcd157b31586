#include "core/fitting/local_source.h"

#include "core/data/subset.h"
#include "core/fitting/far_persons.h"
#include "core/information/observed.h"
#include "core/likelihood/associations.h"

#define PATTERNS_PER_POLL 4096

typedef struct LocalSource
{
	IrtSource source;
	const IrtData *data;
	IrtBinding binding;
	const IrtBlockedData *blocked;
} LocalSource;

static const IrtData *
centred(IrtHost *host, const IrtData *data, const double *centre)
{
	const size_t n = (size_t) data->n_covariates;
	IrtData *copy = IRT_COPY(host, IrtData, data, 1);
	double *covariates = IRT_NEW_RAW(host, double, data->n_patterns *n);

	for (size_t p = 0; p < (size_t) data->n_patterns; p++)
		for (size_t c = 0; c < n; c++)
			covariates[p * n + c] = data->covariates[p * n + c] - centre[c];
	copy->covariates = covariates;
	return copy;
}

static bool
prepare(IrtSource *source, IrtHost *host, const IrtRequest *request)
{
	LocalSource *local = (LocalSource *) source;
	const IrtData *data = request->covariates
							  ? irt_data_map_covariates(host, local->data, request->covariates)
							  : local->data;

	if (!data || !irt_bind(host, request->model, data, &local->binding))
		return false;
	if (request->centre && request->model->n_covariates > 0)
		local->binding.data = centred(host, local->binding.data, request->centre);
	if (request->quadrature.method == IRT_GRID && irt_asks_posteriors(request->question) &&
		!irt_asks_matrix(request->question))
		local->blocked = irt_blocked_data_new(host, &local->binding, &request->quadrature);
	return true;
}

static void
find_links(const IrtPass *pass)
{
	const IrtData *data = pass->binding->data;
	int *cells = IRT_NEW_RAW(pass->host, int, data->n_items);
	IrtAnswer *answers = IRT_NEW_RAW(pass->host, IrtAnswer, data->n_items);
	int n_parts = pass->request->model->n_group_items;

	for (int g = 0; g < data->n_groups; g++)
		for (int p = data->first_pattern[g]; n_parts > 1 && p < data->first_pattern[g + 1]; p++)
		{
			if (p % PATTERNS_PER_POLL == 0)
				pass->host->poll(pass->host);
			for (int n = irt_binding_answers(pass->binding, g, p, cells, answers); n-- > 1;)
				n_parts -= irt_links_join(pass->stats->links, answers[0].group_item,
										  answers[n].group_item);
		}
}

/* As in the population, a covariate's outliers count as 0. */
static void
find_prediction(const IrtPass *pass, int group, int pattern, double *prediction)
{
	const IrtModel *model = pass->request->model;
	const double *limits = pass->request->limits, *covariates = irt_pass_covariates(pass, pattern);
	double within[IRT_MAX_COVARIATES];

	for (int c = 0; c < model->n_covariates; c++)
		within[c] = limits && fabs(covariates[c]) > limits[c] ? 0 : covariates[c];
	irt_prior_mean(model, group, within, prediction);
	irt_add_scaled(prediction, -1, irt_population(model, group), (size_t) model->n_factors);
}

static void
add_predictions(const IrtPass *pass)
{
	const IrtData *data = pass->binding->data;
	const IrtStats *stats = pass->stats;
	const size_t n = (size_t) pass->request->model->n_factors;
	const size_t width = n * pass->request->model->n_groups;
	double prediction[IRT_MAX_FACTORS];

	for (int g = 0; g < data->n_groups; g++)
		for (int p = data->first_pattern[g]; p < data->first_pattern[g + 1]; p++)
		{
			const int group = pass->binding->groups[g];
			const double each = data->weights ? data->weights[p] : 1;

			if (p % PATTERNS_PER_POLL == 0)
				pass->host->poll(pass->host);
			find_prediction(pass, group, p, prediction);
			for (size_t f = 0; stats->prediction_meat && f < n; f++)
				irt_add_scaled(stats->prediction_meat + (group * n + f) * n,
							   each * irt_data_weight(data, p) * prediction[f], prediction, n);
			for (int64_t i = 0; stats->cluster_predictions && i < data->counts[p]; i++)
				irt_add_scaled(stats->cluster_predictions + group * n +
								   data->person_clusters[data->first_person[p] + i] * width,
							   each, prediction, n);
		}
}

static bool
answer(IrtSource *source, IrtHost *host, const IrtRequest *request, IrtStats *stats)
{
	const LocalSource *local = (const LocalSource *) source;
	IrtBinding binding = local->binding;
	const IrtPass pass = {host, &binding, local->blocked, request, stats};
	void (*const integrate)(const IrtPass *) =
		irt_asks_matrix(request->question) ? irt_pass_observed : irt_pass_run;
	const IrtMark mark = irt_mark(host);
	const IrtData *part = binding.data;

	irt_stats_clear(stats);
	if (irt_asks_matrix(request->question) && request->fraction < 1)
		part = irt_data_sample(host, part, request->fraction);
	if (request->clusters.n > 0)
		part = irt_data_of_clusters(host, part, &request->clusters);
	if (part != binding.data)
	{
		if (part->n_patterns == 0)
		{
			irt_release(host, mark);
			return true;
		}
		if (!irt_bind(host, binding.model, part, &binding))
			return false;
	}
	if (request->question == IRT_ASK_LINKS)
		find_links(&pass);
	else if (request->question == IRT_ASK_TAKERS)
		irt_pass_takers(&pass);
	else if (request->question == IRT_ASK_TOGETHER)
		irt_splits_count(host, &local->binding, request->splits, stats->together);
	else if (request->question == IRT_ASK_SIDES)
		irt_splits_compare(host, &local->binding, request->model, request->splits, stats->sides);
	else if (request->question == IRT_ASK_ASSOCIATIONS || request->question == IRT_ASK_LEVELS)
		irt_pass_associations(&pass);
	else if (request->question == IRT_ASK_COVARIATES)
		irt_pass_covariates_within_limits(&pass);
	else if (request->model->n_covariates > 0)
		irt_pass_near_and_far(&pass, integrate);
	else
		integrate(&pass);
	if (stats->cluster_predictions || stats->prediction_meat)
		add_predictions(&pass);
	irt_release(host, mark);
	return true;
}

IrtSource *
irt_local_source(IrtHost *host, const IrtData *data, const IrtMargins *margins)
{
	LocalSource *local = IRT_NEW(host, LocalSource, 1);

	local->source = (IrtSource){.margins = margins, .prepare = prepare, .answer = answer};
	local->data = data;
	return &local->source;
}
