#include "core/information/blocks.h"

#include "core/base/parallel.h"
#include "core/information/outer_sum.h"

/* In nanoseconds. Adding up a block's sums takes about one for each value. */
#define LEAST_BLOCK_COST 4e6
#define COST_PER_SUM 16

/* Any more would make blocks too long to be cancelled, and take over 24 MB for each thread. */
#define MOST_SUMS 3e6

/* With fewer blocks of that cost, making the slots would take too much of the time. */
#define LEAST_BLOCKS 6

typedef struct Round
{
	const IrtTermsBlocks *blocks;
	IrtTermsWork *work;
	const void *job;
	const int *starts;
} Round;

/* An answer takes at least a byte, and seldom more than two. */
static double
pattern_cost(const IrtTermsBlocks *blocks, uint32_t n_bytes)
{
	const IrtModel *model = blocks->pass->request->model;
	const IrtParameterMap *map = blocks->pass->request->map;
	const double per_item = (double) map->first_full[model->n_group_items] / model->n_group_items;
	const double n_rows = n_bytes * per_item + model->n_factors * (1 + model->n_covariates);

	return n_rows * blocks->cost.per_row +
		   blocks->cost.n_terms * irt_outer_sum_cost(map->n_free, n_rows);
}

/* Goes on from *pattern until the cost is `enough`, and returns what it is. */
static double
take_patterns(const IrtTermsBlocks *blocks, int *pattern, int end, double enough)
{
	const uint32_t *offsets = blocks->pass->binding->data->offsets;
	uint32_t n_bytes = UINT32_MAX;
	double total = 0, each = 0;
	int p = *pattern;

	for (; p < end && total < enough; p++, total += each)
		if (offsets[p + 1] - offsets[p] != n_bytes)
			each = pattern_cost(blocks, n_bytes = offsets[p + 1] - offsets[p]);
	*pattern = p;
	return total;
}

IrtTermsBlocks
irt_terms_blocks(const IrtPass *pass, IrtTermsVisitor *visitor, IrtPatternCost cost, size_t n_sums)
{
	IrtHost *host = pass->host;
	const IrtData *data = pass->binding->data;
	const double n_values = (double) (n_sums + irt_stats_size(pass->request));
	const double block_cost = fmax(LEAST_BLOCK_COST, COST_PER_SUM * n_values);
	IrtTermsBlocks blocks = {.pass = pass,
							 .visitor = visitor,
							 .cost = cost,
							 .n_sums = n_sums,
							 .total = IRT_NEW(host, double, n_sums)};
	const double all = cost.besides + take_patterns(&blocks, &(int){data->first_pattern[0]},
													data->first_pattern[data->n_groups], INFINITY);

	blocks.in_place =
		n_values > MOST_SUMS || all < fmax(2 * block_cost, LEAST_BLOCKS * COST_PER_SUM * n_values);
	blocks.block_cost = blocks.in_place ? LEAST_BLOCK_COST : block_cost;
	blocks.n_slots = blocks.in_place
						 ? 1
						 : irt_parallel_slots(host, (int) fmin(ceil(all / block_cost), INT32_MAX));
	blocks.sums = IRT_NEW_RAW(host, double *, blocks.n_slots);
	for (int s = 0; s < blocks.n_slots; s++)
		blocks.sums[s] = blocks.in_place ? blocks.total : IRT_NEW(host, double, n_sums);
	visitor->begin(visitor, blocks.n_slots, blocks.in_place);
	return blocks;
}

static void
run_block(void *argument, int block, int slot)
{
	const Round *round = argument;
	IrtTermsVisitor *visitor = round->blocks->visitor;

	for (int i = round->starts[block]; i < round->starts[block + 1];)
		i += round->work(round->job, slot, i, round->starts[block + 1]);
	if (!round->blocks->in_place)
		visitor->flush(visitor, slot);
}

static void
reduce_block(void *argument, int block, int slot)
{
	const IrtTermsBlocks *blocks = ((const Round *) argument)->blocks;

	blocks->visitor->reduce(blocks->visitor, slot);
	irt_add_scaled(blocks->total, 1, blocks->sums[slot], blocks->n_sums);
	memset(blocks->sums[slot], 0, blocks->n_sums * sizeof(double));
}

/* With a cost of 0, the indexes are patterns. */
static void
run(const IrtTermsBlocks *blocks, int first, int end, double cost, IrtTermsWork *work,
	const void *job)
{
	int starts[blocks->n_slots + 1];

	while (first < end)
	{
		int n = 0;

		for (starts[0] = first; n < blocks->n_slots && first < end; starts[++n] = first)
			if (cost > 0)
				first = (int) fmin(first + ceil(blocks->block_cost / cost), end);
			else
				take_patterns(blocks, &first, end, blocks->block_cost);
		irt_parallel(blocks->pass->host, n, run_block, blocks->in_place ? NULL : reduce_block,
					 &(Round){blocks, work, job, starts});
	}
}

void
irt_terms_run_patterns(const IrtTermsBlocks *blocks, int first, int end, IrtTermsWork *work,
					   const void *job)
{
	run(blocks, first, end, 0, work, job);
}

void
irt_terms_run(const IrtTermsBlocks *blocks, int n, double cost, IrtTermsWork *work, const void *job)
{
	run(blocks, 0, n, cost, work, job);
}

IrtPatternReader
irt_pattern_reader_new(const IrtPass *pass)
{
	const int n_items = pass->binding->data->n_items;

	return (IrtPatternReader){.binding = pass->binding,
							  .cells = IRT_NEW_RAW(pass->host, int, n_items),
							  .answers = IRT_NEW_RAW(pass->host, IrtAnswer, n_items)};
}
