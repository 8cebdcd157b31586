/*
 * Sums that compare the persons who were given some items with those who were not. Each such
 * division is a split, and one request holds many, as the bits of a mask. fitting/forms.c says
 * what they are for.
 */
#ifndef IRT_LIKELIHOOD_SPLITS_H
#define IRT_LIKELIHOOD_SPLITS_H

#include "core/model/binding.h"

#define IRT_N_SPLITS 32

/* The part that one group item plays. */
typedef struct IrtSplitItem
{
	uint32_t blocks; /* a person with half of their share of a split's block is on its side 1 */
	uint32_t links;  /* the mean score on these items compares the two sides */
	double scale;    /* an answer scores scale * irt_split_points() + offset */
	double offset;
	double share; /* of its block's takers, those who are given this item */
} IrtSplitItem;

/* Weighted sums over the persons on one side of a split who answered any of its links. */
enum
{
	IRT_SIDE_WEIGHT,
	IRT_SIDE_SQUARED_WEIGHT,
	IRT_SIDE_SCORE,
	IRT_SIDE_SQUARED_SCORE,
	IRT_SIDE_PRIOR,    /* the model's mean for the person, summed over the factors */
	IRT_SIDE_VARIANCE, /* its variance of that sum */
	IRT_SIDE_IN_BLOCK, /* answers to the block's items */
	IRT_SIDE_SUMS
};

static inline double
irt_split_points(const IrtItem *item, int category)
{
	return irt_family_is_ordered(item->family) ? category : irt_item_scoring(item, category);
}

/* Adds to a row of IRT_N_SPLITS for each group item: its takers who had any of the split's block.
 */
void irt_splits_count(IrtHost *host, const IrtBinding *binding, const IrtSplitItem *items,
					  double *together);

/* Adds to a row of IRT_SIDE_SUMS for each split, and each of its two sides. */
void irt_splits_compare(IrtHost *host, const IrtBinding *binding, const IrtModel *model,
						const IrtSplitItem *items, double *sides);

#endif
