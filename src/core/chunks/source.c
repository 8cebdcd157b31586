#include "core/chunks/source.h"

#include "core/chunks/chunk.h"
#include "core/chunks/request.h"

typedef struct ChunksSource
{
	IrtSource source;
	IrtAskChunks ask;
	void *chunks;
	const IrtFitOptions *options;
	int64_t n_chunks;
} ChunksSource;

/* Chunks keep nothing between passes. Errors that could not travel are refused before the search.
 */
static bool
prepare(IrtSource *source, IrtHost *host, const IrtRequest *request)
{
	const IrtFitOptions *options = ((const ChunksSource *) source)->options;
	IrtRequest last = *request;

	last.question =
		options->weighting == IRT_SAMPLING_WEIGHTS ? IRT_ASK_SANDWICH : IRT_ASK_OBSERVED;
	return options->se != IRT_SE_OBSERVED || irt_totals_check_size(host, irt_answer_n_sums(&last));
}

static bool
refuse_stray_answer(IrtHost *host)
{
	return IRT_FAIL(host, IRT_CORRUPT, "Install the same version of irt on every shard.",
					"the chunks' statistics do not answer the question that was asked");
}

static bool
answer(IrtSource *source, IrtHost *host, const IrtRequest *request, IrtStats *stats)
{
	const ChunksSource *own = (const ChunksSource *) source;
	const IrtMark mark = irt_mark(host);
	IrtWriter writer = {.host = host};
	IrtTotals total;

	irt_request_encode(&writer, request);
	if (!own->ask(own->chunks, host, writer.bytes, writer.size, &total))
		return false;
	if (total.kind != (stats->links ? IRT_TOTALS_LINKS : IRT_TOTALS_ANSWER) ||
		total.subject != irt_hash_bytes(writer.bytes, writer.size) ||
		total.n_sums != irt_answer_n_sums(request))
		return refuse_stray_answer(host);
	if (total.n_chunks != own->n_chunks || total.margins.n_persons != source->margins->n_persons ||
		total.margins.n_patterns != source->margins->n_patterns ||
		total.margins.n_responses != source->margins->n_responses)
		return IRT_FAIL(host, IRT_BAD_DATA,
						"They are read many times, so a view must give the same rows each time.",
						"the chunks changed during the fit");
	irt_totals_answer(&total, request, stats);
	irt_release(host, mark);
	return true;
}

IrtSource *
irt_chunks_source(IrtHost *host, IrtAskChunks ask, void *chunks, const IrtFitOptions *options)
{
	ChunksSource *own = IRT_NEW(host, ChunksSource, 1);
	IrtTotals total;

	if (!ask(chunks, host, NULL, 0, &total) ||
		(total.kind != IRT_TOTALS_MARGINS && !refuse_stray_answer(host)))
		return NULL;
	*own = (ChunksSource){.source = {.margins = irt_totals_margins(host, &total),
									 .prepare = prepare,
									 .answer = answer},
						  .ask = ask,
						  .chunks = chunks,
						  .options = options,
						  .n_chunks = total.n_chunks};
	return &own->source;
}
