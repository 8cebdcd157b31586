/*
 * What each pattern's posterior says about its complete-data score: the gradient that it would have
 * if theta were known.
 *
 * That score is a function of theta, and is written as a sum of terms: vectors times functions that
 * are orthonormal under the posterior. Term 0 goes with the constant, so it is the posterior mean,
 * which is the pattern's own score (Fisher's identity). The outer products of the other terms add
 * up to the posterior covariance. Scores are smooth, so a few terms carry nearly all of it.
 *
 * Terms are handed over a pattern at a time, so memory does not grow with the patterns. Everything
 * belongs to the host.
 */
#ifndef IRT_INFORMATION_TERMS_H
#define IRT_INFORMATION_TERMS_H

#include "core/likelihood/pass.h"

/* Up to IRT_LANES of a pattern's terms, one in each lane, without the pattern's weight. */
typedef struct IrtScoreTerms
{
	int pattern;
	int group;     /* of the model */
	double weight; /* the pattern's; or the total of several, if they share terms past the first */
	int first;     /* the term in lane 0 */
	int n_lanes;

	/*
	 * A row is one full parameter. The items' come first, an item at a time. Then come the group's
	 * means, free or not, and the free elements of its covariance on and above the diagonal.
	 */
	int n_item_rows;
	int n_rows;
	const int *parameters;
	const IrtLanes *values;

	/* NULL, or what to add to the terms' covariance: a square matrix for those last elements. */
	const double *correction;
} IrtScoreTerms;

/* Terms come in blocks, each in a slot and on its thread: see blocks.h. */
typedef struct IrtTermsVisitor
{
	/* With `in_place` there is one slot, which may add straight to the result. */
	void (*begin)(struct IrtTermsVisitor *visitor, int n_slots, bool in_place);

	/* The terms last until the next call. */
	void (*visit)(struct IrtTermsVisitor *visitor, int slot, const IrtScoreTerms *terms);

	/* Unless in place, these follow each block: on its thread, and in order on the main one. */
	void (*flush)(struct IrtTermsVisitor *visitor, int slot);
	void (*reduce)(struct IrtTermsVisitor *visitor, int slot);
} IrtTermsVisitor;

/*
 * Visits all patterns. `curvatures` gets a square matrix for each group item, laid out as the
 * statistics' information: the expected curvature if theta were known.
 */
typedef void IrtTermsPass(const IrtPass *pass, IrtTermsVisitor *visitor, double *curvatures);

/* With one factor; with several, where the next function says so; and with any number. */
IrtTermsPass irt_terms_on_grid, irt_terms_at_nodes, irt_terms_by_sampling;

bool irt_terms_suit_nodes(const IrtRequest *request);

static inline IrtTermsPass *
irt_terms_pass(const IrtRequest *request)
{
	return request->model->n_factors == 1  ? irt_terms_on_grid
		   : irt_terms_suit_nodes(request) ? irt_terms_at_nodes
										   : irt_terms_by_sampling;
}

/* So many parameters and rows past a table's last may be read. */
#define IRT_GRADIENT_BATCH 4

/* Rows of the derivatives of one category's log-probability, without those that are all 0. */
typedef struct IrtGradientRows
{
	int n;
	int *parameters;       /* full ones, ascending */
	const double **values; /* categories may share a row */
} IrtGradientRows;

/*
 * Such rows for each category of group item e and its free parameters, at nodes of the one factor
 * that it loads on. With a factor of -1 the nodes are of eta, and in place of the slopes come the
 * first and second derivatives in eta, which are listed as parameter -1.
 */
IrtGradientRows *irt_gradient_table(const IrtPass *pass, int e, int factor, const double *nodes,
									size_t width);

#endif
