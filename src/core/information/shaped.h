/*
 * The information about a group's mean, variance and shape. Their scores bend too sharply for a few
 * terms (terms.h) to hold their posterior covariance with any other score, so they have term 0
 * alone. A covariance is the mean of the products, which the nodes' counts give for all persons at
 * once, less the product of the means.
 */
#ifndef IRT_INFORMATION_SHAPED_H
#define IRT_INFORMATION_SHAPED_H

#include "core/information/terms.h"

/* It belongs to the host. */
typedef struct IrtShapedTerms
{
	int group;
	const IrtPass *pass;
	const IrtGrid *grid;
	const IrtShapeScores *scores; /* by node */
} IrtShapedTerms;

IrtShapedTerms irt_shaped_terms_new(const IrtPass *pass, const IrtGrid *grid, int group);

/*
 * Fills in the values of the last IRT_SHAPE_SCORES rows of a pattern's first terms, and adds to the
 * `information` with each full parameter.
 */
void irt_shaped_terms_add(const IrtShapedTerms *shaped, const IrtPosteriorTiles *posterior,
						  const IrtScoreTerms *terms, IrtLanes *values,
						  IrtShapeScores *information);

/*
 * Adds to the observed information, given those sums, which are destroyed, and the group's persons
 * at each node: in all, and by category as in the grid's log_p. `tables` are each group item's,
 * from irt_gradient_table().
 */
void irt_shaped_terms_finish(const IrtShapedTerms *shaped, IrtGradientRows *const *tables,
							 const double *total, const double *counts,
							 IrtShapeScores *information);

#endif
