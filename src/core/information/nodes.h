/*
 * What at_nodes.c and specific.c share: a grid of several factors, and scores at some of its nodes.
 *
 * Given the primary factors, the specific ones are independent. So a score's posterior covariance
 * is that of its means at the primary nodes, plus the mean of its covariance at each, which has a
 * block for each specific factor. Both depend only on the answers within that factor, a subpattern,
 * and are found once for all who gave them. Everything belongs to the host.
 */
#ifndef IRT_INFORMATION_NODES_H
#define IRT_INFORMATION_NODES_H

#include "core/information/blocks.h"
#include "core/information/points.h"

typedef struct IrtNodeSlot
{
	_Alignas(IrtLanes) IrtPointScores scores;
	int *nodes;  /* by point: its primary node, */
	int *layers; /* and any specific one */
	double *weights;
	double *theta;

	IrtPatternReader reader;
	uint32_t *grid_rows;
	double *prior;
	IrtPosteriorTiles posterior;
	double *conditional; /* as irt_specific_integrate() leaves it */
} IrtNodeSlot;

/* The subpatterns of a stretch of patterns. */
typedef struct IrtSubpatterns
{
	int most;
	int most_rows; /* of one's scores: its items', and two for its factor's mean and variance */
	int most_answers;
	int n;
	struct IrtScoredSubpattern *list;
	size_t mask; /* of a hash table of places in the list, plus 1 */
	int *places;
	IrtPatternReader reader;
	IrtAnswer *sorted; /* its answers, most_answers apart for each specific factor */

	int first_pattern;
	int *of_pattern; /* for each specific factor, a place in the list */
} IrtSubpatterns;

typedef struct IrtNodeTerms
{
	const IrtPass *pass;
	const IrtGrid *grid;
	IrtGradientRows **tables; /* along each group item's eta at the nodes */
	IrtPrecision *precisions; /* by group, over the primary factors */
	const double *least;      /* by group: the share of a posterior below which a node is light */
	int most_points;

	/* The sums are counts: laid out as the grid's log_p, and then a row for each subpattern. */
	IrtTermsBlocks blocks;
	size_t n_counts;
	IrtNodeSlot *slots;
	IrtSubpatterns subpatterns;
} IrtNodeTerms;

static inline uint64_t
irt_answer_hash(IrtAnswer answer)
{
	return irt_mix((uint64_t) answer.group_item * IRT_MAX_CATEGORIES + answer.category + 1);
}

/* Makes the slot's first n nodes its points, and returns the total that their weights had. */
double irt_nodes_take(const IrtNodeTerms *job, IrtNodeSlot *slot, int n);

/* Adds the rows of an answer's scores at them, given where each lies in the item's table. */
void irt_nodes_add_answer(const IrtNodeTerms *job, IrtNodeSlot *slot, IrtAnswer answer,
						  const int *places);

IRT_INLINE void
irt_nodes_gather(const double *restrict row, const int *at, size_t n, double *restrict values)
{
	for (size_t m = 0; m < n; m += IRT_LANES, at += IRT_LANES)
		*(IrtLanes *) (values + m) = (IrtLanes){row[at[0]], row[at[1]], row[at[2]], row[at[3]],
												row[at[4]], row[at[5]], row[at[6]], row[at[7]]};
}

typedef struct IrtScoredSubpattern
{
	IrtScoreTerms terms; /* of the first pattern that has it; the rows are its items' */
	int specific;
	int n_answers;
	IrtAnswer *answers;
	int *parameters;
	double *marginal; /* by primary node: the log-likelihood, */
	double *means;    /* and the means of the scores, a row each */
} IrtScoredSubpattern;

IrtSubpatterns irt_subpatterns_new(const IrtPass *pass, const IrtGrid *grid);

/* About how many nanoseconds one takes. */
double irt_subpattern_cost(const IrtNodeTerms *job);

/* Finds and scores the subpatterns of as many patterns as there is room for. Returns their end. */
int irt_subpatterns_begin(IrtNodeTerms *job, int first, int end);

/* Once those patterns are counted: hands over the terms within the specific factors. */
void irt_subpatterns_finish(IrtNodeTerms *job);

/* The row for a specific factor's mean, and a new one for its variance, or NULL if that is fixed.
 */
double *irt_specific_rows(IrtPointScores *scores, int factor, double **of_variance);

#endif
