/* The inverse of a test characteristic curve. It belongs to the host and borrows the form. */
#ifndef IRT_CURVES_TRUE_SCORE_H
#define IRT_CURVES_TRUE_SCORE_H

#include "core/curves/form.h"

#define IRT_CURVE_KNOTS 241

typedef struct IrtTrueScores
{
	IrtForm form;
	/* The curve at knots that thin out towards thetas where it has reached its limits. */
	double thetas[IRT_CURVE_KNOTS];
	double expected[IRT_CURVE_KNOTS];
	int floor, ceiling; /* the knots where it is lowest and highest */
} IrtTrueScores;

/* NULL, after an error, if the curve does not rise. */
IrtTrueScores *irt_true_scores_new(IrtHost *host, const IrtForm *form);

/*
 * The thetas at which the curve rises through n scores; infinite for a score that it never passes.
 * Fails for a score outside the possible sums, or one that the curve rises through twice.
 */
bool irt_true_score_thetas(IrtHost *host, const IrtTrueScores *curve, const double *scores, int n,
						   double *thetas);

#endif
