/*
 * Finds the most informative items at a theta without looking at the whole bank. Theta is cut into
 * narrow intervals. On first use an interval ranks the items by an upper bound on their information
 * inside it, and a search goes down that list until no bound can beat what it has. So it is exact.
 * Rankings belong to the host and borrow the model.
 */
#ifndef IRT_ADAPTIVE_RANKING_H
#define IRT_ADAPTIVE_RANKING_H

#include "core/adaptive/shortlist.h"

typedef struct IrtRankings IrtRankings;

IrtRankings *irt_rankings_new(IrtHost *host, const IrtModel *model);

/* Fills the list from the group items that are not closed, and closes those that it looks at. */
void irt_shortlist_by_information(IrtHost *host, IrtRankings *rankings, double theta, bool *closed,
								  IrtShortlist *list);

#endif
