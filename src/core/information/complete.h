/* An item's expected curvature if theta were known: the first half of its observed information. */
#ifndef IRT_INFORMATION_COMPLETE_H
#define IRT_INFORMATION_COMPLETE_H

#include "core/likelihood/pass.h"

/*
 * Sets a square matrix over the item's parameters. The counts' nodes are given by `theta`, or else
 * by `eta`. Along eta, the counts come again for each factor that the item loads on, weighted by
 * that factor. They do not determine the part that has two slopes, which is left at 0. `scratch` is
 * from irt_counts_scratch().
 */
void irt_item_curvature(IrtHost *host, const IrtGroupItem *group_item, const IrtCounts *counts,
						double *scratch, double *curvature);

/* Every group item's, laid out as the statistics' information, from counts laid out as log_p. */
void irt_curvatures_on_grid(const IrtPass *pass, const IrtGrid *grid, const double *counts,
							double *curvatures);

#endif
