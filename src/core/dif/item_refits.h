/*
 * The likelihood ratios of a long test, all from a few passes over the data.
 *
 * Freeing one item of many, or holding it equal, hardly moves the others. So each item is refitted
 * with the others at their base values. A person's likelihood then changes by the mean, over their
 * base posterior, of the answer's new probability over its old one.
 */
#ifndef IRT_DIF_ITEM_REFITS_H
#define IRT_DIF_ITEM_REFITS_H

#include "core/dif/pair.h"

typedef struct IrtItemRefit
{
	bool done; /* if not, the item needs a fit of the whole test */
	double chi2;
	IrtItem by_group[2]; /* free of each other */
} IrtItemRefit;

/*
 * By item of the base model, in which the pair's anchors are equal and its other tested items free.
 * The result belongs to the host. NULL after an error.
 */
const IrtItemRefit *irt_dif_refit_items(const IrtDifPair *pair, const IrtFit *base);

#endif
