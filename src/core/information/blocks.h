/*
 * Finds and visits terms on the host's threads. Each slot has sums of its own, as has the visitor,
 * and they are added up after every block. Where they are too large for that, or the work is too
 * little, one slot adds to the totals in place. Those choices depend on the data and the request
 * alone, so the number of threads changes no bit. Everything belongs to the host.
 */
#ifndef IRT_INFORMATION_BLOCKS_H
#define IRT_INFORMATION_BLOCKS_H

#include "core/information/terms.h"

typedef struct IrtPatternCost
{
	double per_row; /* nanoseconds to find the terms */
	double n_terms;
	double besides; /* nanoseconds in all, for irt_terms_run() */
} IrtPatternCost;

typedef struct IrtTermsBlocks
{
	const IrtPass *pass;
	IrtTermsVisitor *visitor;
	IrtPatternCost cost;
	double block_cost;
	bool in_place;
	int n_slots;
	size_t n_sums;
	double **sums; /* by slot */
	double *total;
} IrtTermsBlocks;

/* Also begins the visitor. */
IrtTermsBlocks irt_terms_blocks(const IrtPass *pass, IrtTermsVisitor *visitor, IrtPatternCost cost,
								size_t n_sums);

/* Works on an index, on any thread, and perhaps on the next ones before `end`. Returns how many. */
typedef int IrtTermsWork(const void *job, int slot, int index, int end);

/* Works on the patterns from `first` up to `end`. */
void irt_terms_run_patterns(const IrtTermsBlocks *blocks, int first, int end, IrtTermsWork *work,
							const void *job);

/* Works on n other things, each of which takes about so many nanoseconds. */
void irt_terms_run(const IrtTermsBlocks *blocks, int n, double cost, IrtTermsWork *work,
				   const void *job);

/* Unpacks patterns, which must come in ascending order. */
typedef struct IrtPatternReader
{
	const IrtBinding *binding;
	int data_group;
	int *cells;
	IrtAnswer *answers;
} IrtPatternReader;

IrtPatternReader irt_pattern_reader_new(const IrtPass *pass);

/* Starts the pattern's terms, with no rows. */
static inline void
irt_start_pattern(IrtPatternReader *reader, int pattern, IrtScoreTerms *terms)
{
	const IrtBinding *binding = reader->binding;

	while (pattern >= binding->data->first_pattern[reader->data_group + 1])
		reader->data_group++;
	terms->pattern = pattern;
	terms->group = binding->groups[reader->data_group];
	terms->weight = irt_data_weight(binding->data, pattern);
	terms->first = terms->n_rows = 0;
}

/* Also unpacks its answers, and returns how many they are. */
static inline int
irt_read_pattern(IrtPatternReader *reader, int pattern, IrtScoreTerms *terms)
{
	irt_start_pattern(reader, pattern, terms);
	return irt_binding_answers(reader->binding, reader->data_group, pattern, reader->cells,
							   reader->answers);
}

#endif
