#include "core/likelihood/item_blocks.h"

#include <math.h>

#include "core/base/parallel.h"
#include "core/integrate/grid.h"

/*
 * Two choices here rest on rough counts of vector operations. They change the time and the order of
 * additions, and depend on the data and the quadrature alone, never on the number of threads.
 *
 * Which items share an item block: each further member saves an addition for every pattern that
 * has it, at the nodes that a posterior touches, but multiplies the rows that must be built at all
 * nodes. So an item block grows while each row is still read READS_PER_ROW times. A table also has
 * a copy of every item that stands alone, so there is none unless it saves READS_PER_COPY for each
 * row.
 *
 * How many blocks of patterns: more of them spread better over threads, but each builds its own
 * table. So a block's work is kept at WORK_PER_OVERHEAD times that overhead or more.
 */
#define READS_PER_ROW 64
#define READS_PER_COPY 4
#define WORK_PER_OVERHEAD 20

/* Counts that are not in the cache take so many times as long to move. */
#define UNCACHED_COST 16

#define MOST_ITEM_BLOCK_ROWS 128 /* seven binary items */
#define MOST_TABLE_VALUES 4e6    /* 32 MB for each thread */

/* Items that less than this share of the persons took are seldom taken together. */
#define RARE_SHARE 0.1

/* In vector operations: enough to pay for a thread, and little enough to be cancelled promptly. */
#define BLOCK_WORK 3e6
#define LEAST_SHARED_WORK 5e5
#define MOST_BLOCK_WORK 4e7

/* Where a cell leads: a row of an item block or, if item_block is negative, nowhere. */
typedef struct Route
{
	int item_block;
	uint32_t first;
	uint32_t offset;
} Route;

/* In complete data an item block is one stretch of every pattern, which stops before `end`. */
typedef struct Stretch
{
	uint32_t first;
	int end;
} Stretch;

/* Finds a block's equal subpatterns. */
typedef struct SubpatternTable
{
	size_t mask;
	int *places; /* subpattern + 1, or 0 */
	IrtAnswer *next_answer;
} SubpatternTable;

typedef struct Blocker
{
	IrtHost *host;
	const IrtBinding *binding;
	IrtBlockedData *result;
	const int *specific_of;
	int n_specifics;
	double nodes;            /* of the primary factors */
	double depth;            /* nodes of a specific one */
	double touched;          /* nodes at which a person's rows are read */
	Route **routes;          /* by group and cell */
	Stretch **stretches;     /* by group and item block; NULL unless the data is complete */
	SubpatternTable *tables; /* by block */
	int *cells;              /* by slot */
} Blocker;

/* How many of a group's patterns have each group item. */
static int *
count_exposure(const Blocker *blocker, int group)
{
	const IrtBinding *binding = blocker->binding;
	const IrtData *data = binding->data;
	const IrtAnswer *answers = binding->answers[group];
	const int first = data->first_pattern[group], end = data->first_pattern[group + 1];
	int *exposure = IRT_NEW(blocker->host, int, binding->model->n_group_items + 1) + 1;

	if (irt_data_complete(data))
		for (int cell = 0; cell < data->n_cells; cell++)
			exposure[answers[cell].group_item] = end - first;
	else
		for (int p = first; p < end; p++)
			for (int n = irt_data_cells(data, p, blocker->cells); n-- > 0;)
				exposure[answers[blocker->cells[n]].group_item]++;
	return exposure;
}

static void
form_item_blocks(const Blocker *blocker, int group, IrtItemBlocks *item_blocks, int *member_of)
{
	const IrtModel *model = blocker->binding->model;
	const int *bounds = blocker->binding->data->first_pattern + group;
	const int n_patterns = bounds[1] - bounds[0];
	const int *exposure = count_exposure(blocker, group);
	/* An item block of this many rows holds about four group items. */
	const double affordable =
		fmin(MOST_ITEM_BLOCK_ROWS, 4 * MOST_TABLE_VALUES / blocker->nodes / model->n_group_items);
	uint32_t first = 0, span = 0;
	double room = 0, saved = 0;

	for (int e = 0; e < model->n_group_items; e++)
	{
		member_of[e] = -1;
		if (exposure[e] == 0 || blocker->specific_of[e] >= 0)
			continue;

		const int skips = exposure[e] < n_patterns;
		const uint32_t radix = (uint32_t) (model->group_items[e].item.n_categories + skips);
		/* A row must be read often enough to repay building it at every node. */
		const double most_rows =
			exposure[e] < RARE_SHARE * n_patterns
				? 0
				: fmin(affordable, exposure[e] * blocker->touched / blocker->nodes / READS_PER_ROW);

		room = fmin(room, most_rows);
		if (span == 0 || span * radix > room)
		{
			item_blocks->n_item_blocks++;
			first += span;
			span = 1;
			room = most_rows;
		}
		saved += span > 1 ? exposure[e] * blocker->touched / blocker->nodes : 0;
		member_of[e] = item_blocks->n_members;
		item_blocks->members[item_blocks->n_members++] = (IrtMember){e, skips, first, span};
		span *= radix;
	}
	item_blocks->n_rows = first + span;
	if (saved > READS_PER_COPY * item_blocks->n_rows || blocker->n_specifics > 0)
		return;
	item_blocks->n_item_blocks = item_blocks->n_members;
	item_blocks->n_rows = first = 0;
	for (int e = 0; e < model->n_group_items; first += model->group_items[e++].item.n_categories)
		if (member_of[e] >= 0)
			item_blocks->members[member_of[e]] = (IrtMember){e, 0, first, 1};
}

static void
route_group(Blocker *blocker, int group)
{
	IrtHost *host = blocker->host;
	const IrtBinding *binding = blocker->binding;
	IrtItemBlocks *item_blocks = &blocker->result->groups[group];
	Route *routes = IRT_NEW_RAW(host, Route, binding->data->n_cells);

	blocker->routes[group] = routes;
	item_blocks->members = IRT_NEW_RAW(host, IrtMember, binding->data->n_items);

	const IrtMark mark = irt_mark(host);
	int *member_of = IRT_NEW_RAW(host, int, binding->model->n_group_items);

	host->poll(host);
	form_item_blocks(blocker, group, item_blocks, member_of);
	for (int cell = 0; cell < binding->data->n_cells; cell++)
	{
		const IrtAnswer answer = binding->answers[group][cell];

		routes[cell] = (Route){.item_block = -1};
		if (answer.group_item >= 0 && member_of[answer.group_item] >= 0)
		{
			const IrtMember *member = &item_blocks->members[member_of[answer.group_item]];

			routes[cell] = (Route){(int) member->first, member->first,
								   member->stride * (uint32_t) (answer.category + member->skips)};
		}
	}
	irt_release(host, mark);
}

static Stretch *
find_stretches(const Blocker *blocker, int group)
{
	const IrtData *data = blocker->binding->data;
	const Route *routes = blocker->routes[group];
	Stretch *stretches =
		IRT_NEW(blocker->host, Stretch, blocker->result->groups[group].n_item_blocks);

	for (int cell = 0, n = 0; cell < data->n_cells; cell++)
		if (routes[cell].item_block >= 0)
		{
			n += n == 0 || routes[cell].first != stretches[n - 1].first;
			stretches[n - 1] = (Stretch){routes[cell].first, data->cell_item[cell] + 1};
		}
	return stretches;
}

static int
count_blocks(const Blocker *blocker, int group)
{
	const IrtData *data = blocker->binding->data;
	const IrtItemBlocks *item_blocks = &blocker->result->groups[group];
	const int n_patterns = data->first_pattern[group + 1] - data->first_pattern[group];
	const double n_answers = (double) data->n_responses / (double) data->n_persons;
	/*
	 * A pattern reads and counts one row for each item block, and its exponentials cost about ten
	 * more. With specific factors each answer is summed twice and counted once, at every node and
	 * depth.
	 */
	const double work =
		n_patterns / (double) IRT_LANES *
		(blocker->n_specifics > 0
			 ? 3 * n_answers * blocker->nodes * blocker->depth
			 : (1.5 * fmin(n_answers, item_blocks->n_item_blocks) + 10) * blocker->touched);
	/* Every block builds and distributes the table anew, and repeats the commonest subpatterns. */
	const double overhead =
		(4.0 * item_blocks->n_rows + 4.0 * item_blocks->n_members) * blocker->nodes / IRT_LANES *
		(item_blocks->n_members * blocker->nodes > IRT_CACHED_VALUES ? UNCACHED_COST : 1);
	const double wanted =
		blocker->n_specifics > 0 ? INFINITY : fmax(BLOCK_WORK, WORK_PER_OVERHEAD * overhead);
	const double each = fmin(wanted, fmax(MOST_BLOCK_WORK, overhead));

	if (work < fmax(LEAST_SHARED_WORK, 4 * overhead))
		return 1;
	/* An even number keeps two threads busy to the end. */
	return (int) fmin(2 * ceil(work / each / 2), n_patterns);
}

static void
cut_block(Blocker *blocker, int index, int group, int first, int end)
{
	IrtHost *host = blocker->host;
	const IrtData *data = blocker->binding->data;
	const size_t n_patterns = (size_t) (end - first);
	const size_t n_answers = data->offsets[end] - data->offsets[first]; /* at most */
	const size_t n_subpatterns = IRT_MIN(n_answers, n_patterns * blocker->n_specifics);
	const size_t n_rows = n_patterns * blocker->result->groups[group].n_item_blocks + n_subpatterns;
	SubpatternTable *table = &blocker->tables[index];

	blocker->result->blocks[index] =
		(IrtPatternBlock){.group = group,
						  .first_pattern = first,
						  .n_patterns = end - first,
						  .starts = IRT_NEW_RAW(host, uint32_t, n_patterns + 1),
						  .rows = IRT_NEW_RAW(host, uint32_t, IRT_MIN(n_rows, n_answers) + 1),
						  .subpatterns = IRT_NEW_RAW(host, IrtSubpattern, n_subpatterns)};
	if (n_subpatterns == 0)
		return;
	while (table->mask < 2 * n_subpatterns)
		table->mask = 2 * table->mask + 1;
	table->places = IRT_NEW(host, int, table->mask + 1);
	table->next_answer = IRT_NEW_RAW(host, IrtAnswer, n_answers);
}

/* The number of a subpattern, which is added to the block if it is new. */
static int
find_subpattern(IrtPatternBlock *block, SubpatternTable *table, IrtSubpattern wanted,
				bool shareable)
{
	const size_t size = wanted.n_answers * sizeof(IrtAnswer);

	for (size_t at = irt_hash_bytes(wanted.answers, size); shareable; at++)
	{
		int *place = &table->places[at & table->mask];

		if (*place == 0)
		{
			*place = block->n_subpatterns + 1;
			break;
		}

		const IrtSubpattern *known = &block->subpatterns[*place - 1];

		if (known->n_answers == wanted.n_answers &&
			memcmp(known->answers, wanted.answers, size) == 0)
			return *place - 1;
	}
	table->next_answer += wanted.n_answers;
	block->subpatterns[block->n_subpatterns] = wanted;
	return block->n_subpatterns++;
}

static uint32_t *
add_specific_rows(const Blocker *blocker, int index, int pattern, const int *cells, int n_cells,
				  uint32_t *rows)
{
	IrtPatternBlock *block = &blocker->result->blocks[index];
	SubpatternTable *table = &blocker->tables[index];
	const IrtAnswer *by_cell = blocker->binding->answers[block->group];

	for (int t = 0; t < blocker->n_specifics; t++)
	{
		IrtSubpattern subpattern = {
			.specific = t, .pattern = pattern, .answers = table->next_answer};

		for (int i = 0; i < n_cells; i++)
			if (by_cell[cells[i]].group_item >= 0 &&
				blocker->specific_of[by_cell[cells[i]].group_item] == t)
				table->next_answer[subpattern.n_answers++] = by_cell[cells[i]];
		if (subpattern.n_answers > 0)
			*rows++ = blocker->result->groups[block->group].n_rows +
					  (uint32_t) find_subpattern(block, table, subpattern,
												 blocker->binding->model->n_covariates == 0);
	}
	return rows;
}

/* A chunk is blocked anew in every pass, so the commonest case has a loop of its own. */
static void
fill_complete_block(void *argument, int index, int slot)
{
	const Blocker *blocker = argument;
	const IrtData *data = blocker->binding->data;
	const IrtPatternBlock *block = &blocker->result->blocks[index];
	const Stretch *stretches = blocker->stretches[block->group];
	const int n_item_blocks = blocker->result->groups[block->group].n_item_blocks;
	uint32_t *next = block->rows;

	for (int i = 0; i < block->n_patterns; i++)
	{
		const uint8_t *distances = data->bytes + data->offsets[block->first_pattern + i];
		const Route *route = blocker->routes[block->group];

		block->starts[i] = (uint32_t) (next - block->rows);
		for (int b = 0, item = 0; b < n_item_blocks; b++)
		{
			uint32_t row = stretches[b].first;

			for (; item < stretches[b].end; item++)
			{
				route += distances[item];
				row += route->offset;
			}
			*next++ = row;
		}
	}
	block->starts[block->n_patterns] = (uint32_t) (next - block->rows);
}

static void
fill_block(void *argument, int index, int slot)
{
	const Blocker *blocker = argument;
	const IrtData *data = blocker->binding->data;
	IrtPatternBlock *block = &blocker->result->blocks[index];
	const Route *routes = blocker->routes[block->group];
	int *cells = blocker->cells + (size_t) slot * irt_pad(data->n_items + IRT_LANES * 2);
	uint32_t *next = block->rows;

	for (int i = 0; i < block->n_patterns; i++)
	{
		const int n_cells = irt_data_cells(data, block->first_pattern + i, cells);
		int item_block = -1;
		uint32_t row = 0;

		block->starts[i] = (uint32_t) (next - block->rows);
		for (int c = 0; c < n_cells; c++)
		{
			const Route route = routes[cells[c]];

			if (route.item_block < 0)
				continue;
			next += route.item_block != item_block;
			row = (route.item_block != item_block ? route.first : row) + route.offset;
			next[-1] = row;
			item_block = route.item_block;
		}
		next = add_specific_rows(blocker, index, block->first_pattern + i, cells, n_cells, next);
	}
	block->starts[block->n_patterns] = (uint32_t) (next - block->rows);
}

static void
measure_block(void *argument, int index, int slot)
{
	IrtBlockedData *result = ((const Blocker *) argument)->result;
	const IrtPatternBlock *block = &result->blocks[index];

	result->most_rows = IRT_MAX(result->most_rows, result->groups[block->group].n_rows +
													   (size_t) block->n_subpatterns);
}

IrtBlockedData *
irt_blocked_data_new(IrtHost *host, const IrtBinding *binding, const IrtQuadrature *quadrature)
{
	const IrtModel *model = binding->model;
	const IrtData *data = binding->data;
	IrtBlockedData *result = IRT_NEW(host, IrtBlockedData, 1);
	Blocker blocker = {
		.host = host,
		.binding = binding,
		.result = result,
		.specific_of = irt_grid_specific_map(host, model, quadrature),
		.n_specifics = model->n_factors - quadrature->n_primary,
		.routes = IRT_NEW(host, Route *, data->n_groups),
		.cells =
			IRT_NEW_RAW(host, int, (size_t) host->threads *irt_pad(data->n_items + IRT_LANES * 2))};

	blocker.depth =
		blocker.n_specifics > 0 ? irt_quadrature_axis_size(quadrature, quadrature->n_primary) : 1;
	blocker.nodes = irt_quadrature_size(model, quadrature) / blocker.depth /
					IRT_MAX(quadrature->interpolated, 1);
	/* A small grid is read whole, and a large one only where the posterior is: about a quarter. */
	blocker.touched = fmin(blocker.nodes, 48 + blocker.nodes / 4);
	result->groups = IRT_NEW(host, IrtItemBlocks, data->n_groups);
	/* Everybody answered everything, and each answer takes one byte. */
	if (blocker.n_specifics == 0 && irt_data_complete(data) &&
		data->offsets[data->n_patterns] == (int64_t) data->n_patterns * data->n_items)
		blocker.stretches = IRT_NEW(host, Stretch *, data->n_groups);
	for (int g = 0; g < data->n_groups; g++)
	{
		route_group(&blocker, g);
		if (blocker.stretches)
			blocker.stretches[g] = find_stretches(&blocker, g);
		result->n_blocks += count_blocks(&blocker, g);
	}
	result->blocks = IRT_NEW(host, IrtPatternBlock, result->n_blocks);
	blocker.tables = IRT_NEW(host, SubpatternTable, result->n_blocks);
	for (int g = 0, index = 0; g < data->n_groups; g++)
	{
		const int64_t first = data->first_pattern[g], n = data->first_pattern[g + 1] - first;
		const int n_blocks = count_blocks(&blocker, g);

		for (int b = 0; b < n_blocks; b++)
			cut_block(&blocker, index++, g, (int) (first + n * b / n_blocks),
					  (int) (first + n * (b + 1) / n_blocks));
	}
	irt_parallel(host, result->n_blocks, blocker.stretches ? fill_complete_block : fill_block,
				 measure_block, &blocker);
	return result;
}
