/* The complete-data information of one block over its full parameters. For curvature.c. */
#ifndef IRT_FITTING_SEARCH_EXPANSION_H
#define IRT_FITTING_SEARCH_EXPANSION_H

#include "core/fitting/search/objective.h"
#include "core/model/axes.h"

/* The rows of a block's full parameters. */
void irt_block_rows(const IrtObjective *objective, int block, IrtMapRow *rows);

/* For a group: the mean from `share` of its persons, and the covariance with this `weight`.
 * `stats` are those of the present point, or NULL for none of the persons. */
void irt_group_information(const IrtObjective *objective, int group, double share, double weight,
						   const IrtStats *stats, double *information);

#endif
