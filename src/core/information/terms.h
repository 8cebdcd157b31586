/*
 * What each pattern's posterior says about its complete-data score: the gradient that it would have
 * if theta were known.
 *
 * That score is a function of theta, and is written as a sum of terms: vectors times functions that
 * are orthonormal under the posterior. Term 0 goes with the constant, so it is the posterior mean,
 * which is the pattern's own score (Fisher's identity). The outer products of the other terms add
 * up to the posterior covariance. Scores are smooth, so a few terms carry nearly all of it.
 *
 * Terms are handed over a pattern at a time, in order and on the main thread, so memory does not
 * grow with the patterns. Everything belongs to the host.
 */
#ifndef IRT_INFORMATION_TERMS_H
#define IRT_INFORMATION_TERMS_H

#include "core/likelihood/pass.h"

/* Up to IRT_LANES of a pattern's terms, one in each lane, without the pattern's weight. */
typedef struct IrtScoreTerms
{
	int pattern;
	int group; /* of the model */
	int first; /* the term in lane 0 */
	int n_lanes;

	/*
	 * A row is one full parameter. The items' come first, an item at a time. Then come the group's
	 * means, free or not, and the free elements of its covariance on and above the diagonal.
	 */
	int n_item_rows;
	int n_rows;
	const int *parameters;
	const IrtLanes *values;
} IrtScoreTerms;

/* The terms last until the next call. */
typedef void IrtTermsVisitor(void *context, const IrtScoreTerms *terms);

/*
 * Visits all patterns. Unless it is NULL, `curvatures` gets a square matrix for each group item,
 * laid out as the statistics' information: the expected curvature if theta were known.
 */
typedef void IrtTermsPass(const IrtPass *pass, IrtTermsVisitor *visit, void *context,
						  double *curvatures);

/* With one factor; and with several, whatever the request's method of quadrature. */
IrtTermsPass irt_terms_on_grid, irt_terms_by_sampling;

static inline IrtTermsPass *
irt_terms_pass(const IrtModel *model)
{
	return model->n_factors == 1 ? irt_terms_on_grid : irt_terms_by_sampling;
}

/* So many parameters past a table's last may be read. */
#define IRT_GRADIENT_BATCH 4

/* Rows of the derivatives of one category's log-probability, without those that are all 0. */
typedef struct IrtGradientRows
{
	int n;
	int *parameters; /* full ones, ascending */
	double *values;
} IrtGradientRows;

/*
 * Such rows for each category of group item e and its free parameters, at nodes of the one factor
 * that it loads on. With a factor of -1 the nodes are of eta, and in place of the slopes come the
 * first and second derivatives in eta, which are listed as parameter -1.
 */
IrtGradientRows *irt_gradient_table(const IrtPass *pass, int e, int factor, const double *nodes,
									size_t width);

#endif
