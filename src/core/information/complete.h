/* An item's expected curvature if theta were known: the first half of its observed information. */
#ifndef IRT_INFORMATION_COMPLETE_H
#define IRT_INFORMATION_COMPLETE_H

#include "core/information/terms.h"

/*
 * Sets group item e's matrix among `curvatures`, which are laid out as the statistics' information.
 * The counts' nodes are given by `theta`, or else by `eta`. Along eta, the counts come again for
 * each factor that the item loads on, weighted by that factor. They do not determine the part that
 * has two slopes, which is left at 0. `table` is from irt_gradient_table() at those nodes, and
 * `scratch` from irt_counts_scratch().
 */
void irt_item_curvature(const IrtPass *pass, int e, const IrtGradientRows *table,
						const IrtCounts *counts, double *scratch, double *curvatures);

/* That matrix alone. No shape parameters further apart than `reach` act on one category. */
void irt_counts_curvature(IrtHost *host, const IrtGroupItem *group_item, int reach,
						  const IrtCounts *counts, double *scratch, double *curvature);

/* Every group item's, from counts laid out as the grid's log_p. */
void irt_curvatures_on_grid(const IrtPass *pass, const IrtGrid *grid,
							IrtGradientRows *const *tables, const double *counts,
							double *curvatures);

#endif
