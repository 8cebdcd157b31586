/*
 * Data rewritten for passes on a grid, as short lists of table rows.
 *
 * Neighbouring items that most persons took form an item block, whose joint answers select one row
 * of ready sums: six binary items then cost one addition, not six. A person's answers within a
 * specific factor also select one row, which is worked out once for everybody who gave them.
 * Patterns are cut into blocks, each with a table of its own. Everything belongs to the host.
 */
#ifndef IRT_LIKELIHOOD_ITEM_BLOCKS_H
#define IRT_LIKELIHOOD_ITEM_BLOCKS_H

#include "core/integrate/quadrature.h"
#include "core/model/binding.h"

/* A table of more values than this is not in the cache. */
#define IRT_CACHED_VALUES 250000

/* A member is one digit of its item block's row number. The first member is the lowest digit. */
typedef struct IrtMember
{
	int group_item;
	int skips;       /* 1 if the digit 0 means "not taken", and the categories follow it */
	uint32_t first;  /* the item block's first row */
	uint32_t stride; /* rows that the members before it span */
} IrtMember;

/* The item blocks of one group of the data. */
typedef struct IrtItemBlocks
{
	int n_members;
	IrtMember *members;
	int n_item_blocks;
	uint32_t n_rows; /* 0 if no item block has two members: rows are then the grid's own */
} IrtItemBlocks;

typedef struct IrtSubpattern
{
	int specific;
	int pattern; /* the first that has it; with covariates, the only one */
	int n_answers;
	const IrtAnswer *answers;
} IrtSubpattern;

typedef struct IrtPatternBlock
{
	int group; /* of the data */
	int first_pattern;
	int n_patterns;
	uint32_t *starts; /* into rows; n_patterns + 1 */
	uint32_t *rows;   /* the item blocks' rows come first in the table, then the subpatterns' */
	int n_subpatterns;
	IrtSubpattern *subpatterns;
} IrtPatternBlock;

typedef struct IrtBlockedData
{
	IrtItemBlocks *groups;
	int n_blocks;
	IrtPatternBlock *blocks;
	size_t most_rows; /* of any block's table */
} IrtBlockedData;

IrtBlockedData *irt_blocked_data_new(IrtHost *host, const IrtBinding *binding,
									 const IrtQuadrature *quadrature);

#endif
