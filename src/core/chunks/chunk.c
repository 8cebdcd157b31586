#include "core/chunks/chunk.h"

#include <math.h>

#include "core/chunks/request.h"
#include "core/data/subset.h"
#include "core/model/codec.h"
#include "core/fitting/local_source.h"

/* For a finished model, with one factor and with several: at least what a fit asks of its grid. */
static const IrtAccuracy accuracies[] = {{.exponent = 26, .radius = 8},
										 {.exponent = 12, .radius = 6, .n_points = 2048}};

static IrtTotals
begin_totals(const IrtData *data, IrtTotalsKind kind, uint64_t subject)
{
	double weight = data->weights ? 0 : (double) data->n_persons;

	for (int p = 0; data->weights && p < data->n_patterns; p++)
		weight += irt_data_weight(data, p);
	return (IrtTotals){.kind = kind,
					   .subject = subject,
					   .n_chunks = 1,
					   .margins = {.n_persons = data->n_persons,
								   .n_patterns = data->n_patterns,
								   .n_responses = data->n_responses},
					   .weight = irt_sum_of(weight),
					   .loglik = irt_sum_of(NAN),
					   .n_sampled = data->n_sampled,
					   .sampled_persons = data->sampled_persons};
}

/* ---- Margins */

bool
irt_chunk_margins(IrtHost *host, const IrtData *data, IrtTotals *totals)
{
	const IrtMargins *margins = irt_margins(host, data);
	const size_t n = irt_margins_n_sums(margins),
				 n_counts = (size_t) data->n_groups * data->n_cells;

	if (!irt_totals_check_size(host, n))
		return false;

	IrtSum *sums = IRT_NEW_RAW(host, IrtSum, n);

	for (size_t i = 0; i < n; i++)
		sums[i] = irt_sum_of(i < n_counts ? margins->counts[i] : margins->products[i - n_counts]);
	*totals = begin_totals(data, IRT_TOTALS_MARGINS, 0);
	totals->margins = *margins;
	totals->margins.counts = totals->margins.products = NULL;
	totals->n_sums = n;
	totals->sums = sums;
	return true;
}

IrtMargins *
irt_totals_margins(IrtHost *host, const IrtTotals *totals)
{
	IrtMargins *margins = IRT_COPY(host, IrtMargins, &totals->margins, 1);

	margins->counts = IRT_NEW_RAW(host, double, totals->n_sums);
	margins->products = margins->counts + (size_t) margins->n_groups * margins->n_cells;
	for (size_t i = 0; i < totals->n_sums; i++)
		margins->counts[i] = irt_sum_value(&totals->sums[i]);
	return margins;
}

/* ---- Answers */

size_t
irt_answer_n_sums(const IrtRequest *request)
{
	const size_t n = (size_t) request->map->n_free;
	const size_t n_matrices =
		irt_asks_matrix(request->question) + (request->question == IRT_ASK_SANDWICH);

	if (request->question == IRT_ASK_LINKS)
		return (size_t) request->model->n_group_items;
	return irt_stats_size(request) - n_matrices * (n * (n - 1) / 2);
}

/* The index of the next value that travels. The matrices come last, and only by lower triangles. */
static size_t
next_value(const IrtStats *stats, size_t n_free, size_t i)
{
	if (!stats->observed || stats->values + i < stats->observed)
		return i + 1;

	const size_t at = (size_t) (stats->values + i - stats->observed), column = at % n_free;

	return i + (column == at / n_free % n_free ? n_free - column : 1);
}

void
irt_totals_answer(const IrtTotals *totals, const IrtRequest *request, IrtStats *stats)
{
	irt_stats_clear(stats);
	for (size_t s = 0, i = 0; s < totals->n_sums; s++)
	{
		if (stats->links)
			stats->links[i] = (int) irt_sum_value(&totals->sums[s]);
		else
			stats->values[i] = irt_sum_value(&totals->sums[s]);
		i = next_value(stats, (size_t) request->map->n_free, i);
	}
}

/* Reads only the request's fraction, so that it does not pay for preparing the rest. */
static bool
ask(IrtHost *host, const IrtData *data, const IrtRequest *request, IrtStats *stats)
{
	const IrtMark mark = irt_mark(host);
	const IrtData *part =
		request->fraction < 1 ? irt_data_sample(host, data, request->fraction) : data;
	IrtSource *source = irt_local_source(host, part, NULL);
	IrtRequest whole = *request;

	whole.fraction = 1;
	if (part->n_patterns == 0)
		irt_stats_clear(stats);
	else if (!source->prepare(source, host, &whole) || !source->answer(source, host, &whole, stats))
		return false;
	irt_release(host, mark);
	return true;
}

static bool
answer(IrtHost *host, const IrtData *data, const IrtRequest *request, uint64_t subject,
	   IrtTotals *totals)
{
	const size_t n = irt_answer_n_sums(request);

	if (!irt_totals_check_size(host, n))
		return false;

	IrtStats stats = irt_stats_new(host, request);

	if (!ask(host, data, request, &stats))
		return false;

	IrtSum *sums = IRT_NEW_RAW(host, IrtSum, n);

	for (size_t s = 0, i = 0; s < n; s++)
	{
		sums[s] = irt_sum_of(stats.links ? irt_links_root(stats.links, (int) i) : stats.values[i]);
		i = next_value(&stats, (size_t) request->map->n_free, i);
	}
	*totals = begin_totals(data, stats.links ? IRT_TOTALS_LINKS : IRT_TOTALS_ANSWER, subject);
	totals->loglik = irt_sum_of(stats.loglik ? *stats.loglik : NAN);
	totals->n_sums = n;
	totals->sums = sums;
	return true;
}

bool
irt_chunk_answer(IrtHost *host, const IrtData *data, const void *request, size_t size,
				 IrtTotals *totals)
{
	IrtRequest decoded;

	if (!irt_request_decode(host, request, size, &decoded) ||
		!answer(host, data, &decoded, irt_hash_bytes(request, size), totals))
		return false;
	totals->n_sampled = 0;
	return true;
}

/* ---- Finished models */

static uint64_t
model_hash(IrtHost *host, const IrtModel *model)
{
	IrtWriter writer = {.host = host};

	irt_model_encode(&writer, model);
	return irt_hash_bytes(writer.bytes, writer.size);
}

static IrtRequest
request_about(IrtHost *host, const IrtModel *model)
{
	return (IrtRequest){.question = IRT_ASK_GRADIENT,
						.model = model,
						.map = irt_map_new(host, model),
						.fraction = 1};
}

/* The grid need only resolve the chunk's own items, in a test twice as long as its longest. */
static double *
find_exposure(IrtHost *host, const IrtData *data, const IrtModel *model)
{
	double *exposure = IRT_NEW(host, double, model->n_group_items);
	uint32_t longest = 0; /* in bytes, of which an answer takes at least one */

	for (int p = 0; p < data->n_patterns; p++)
		longest = IRT_MAX(longest, data->offsets[p + 1] - data->offsets[p]);
	for (int e = 0; e < model->n_group_items; e++)
		if (irt_key_find(data->items, data->n_items, model->keys[model->group_items[e].key]) >= 0)
			exposure[e] = fmin(1, 2.0 * longest / data->n_items);
	return exposure;
}

bool
irt_chunk_under_model(IrtHost *host, const IrtData *data, const IrtModel *model, IrtTotals *totals)
{
	IrtRequest request = request_about(host, model);
	IrtAccuracy accuracy = accuracies[model->n_factors > 1];

	accuracy.exposure = find_exposure(host, data, model);
	irt_quadrature_update(host, model, &accuracy, &request.quadrature);
	return answer(host, data, &request, model_hash(host, model), totals);
}

bool
irt_totals_under_model(IrtHost *host, const IrtTotals *totals, const IrtModel *model,
					   IrtStats *stats)
{
	const IrtRequest request = request_about(host, model);

	if (totals->kind != IRT_TOTALS_ANSWER || totals->subject != model_hash(host, model) ||
		totals->n_sums != irt_answer_n_sums(&request))
		return IRT_FAIL(host, IRT_BAD_ARGUMENT, "Pass the model that was given to irt_stats.",
						"the statistics are not for this model");
	*stats = irt_stats_new(host, &request);
	irt_totals_answer(totals, &request, stats);
	return true;
}

bool
irt_pooled_posterior(const IrtModel *model, const IrtStats *stats, int group, int factor,
					 double *mean, double *variance)
{
	const IrtMoments moments = irt_moments(model, stats->moments, group);
	const double shift = moments.first[factor] / *moments.n;

	*mean = irt_latent_mean(model, group)[factor] + shift;
	*variance = moments.second[factor * model->n_factors + factor] / *moments.n - shift * shift;
	return *moments.n > 0;
}
