/*
 * The items that two one-factor models share, and how far apart their curves lie once the new model
 * is put on the base scale. Anchors belong to the host and borrow the models.
 */
#ifndef IRT_LINKING_ANCHORS_H
#define IRT_LINKING_ANCHORS_H

#include "core/latent/trait.h"

/* Curves are compared from -4 to 4 SDs of the base population, by 0.1. */
#define IRT_LINK_NODES 81
#define IRT_LINK_NODE_STEP 0.1

/* Base theta = slope * new theta + intercept. */
typedef struct IrtLinking
{
	double slope;
	double intercept;
} IrtLinking;

typedef enum IrtLinkMethod
{
	IRT_MEAN_MEAN,
	IRT_MEAN_SIGMA,
	IRT_HAEBARA,
	IRT_STOCKING_LORD
} IrtLinkMethod;

typedef struct IrtAnchor
{
	IrtKey key;
	const IrtItem *base;
	const IrtItem *fresh;
	const IrtGroupItem *sides[2]; /* the same two, with their errors */
	double *base_p;               /* categories x nodes */
	double *points; /* by category: a score whose expectation rises with the base theta */
	double weight;  /* in a criterion; 0 for an anchor that was dropped */
	double drift;   /* as irt_anchors_measure() left it */
	double p;       /* of the screen's test; NaN without one */
} IrtAnchor;

typedef struct IrtAnchors
{
	const IrtModel *models[2]; /* the base and the new */
	const IrtModel *wholes[2]; /* the same two with all their factors */
	int factors[2];            /* the linked one in each */
	IrtAnchor *list;           /* by key */
	int n;
	bool unit_slopes;    /* all are of Rasch families, whose slopes fix the linking slope */
	IrtTrait population; /* the base model's */
	double thetas[IRT_LINK_NODES];
	double weights[IRT_LINK_NODES]; /* sum to 1 */
} IrtAnchors;

/* Where a node lies, in SDs from the base mean. */
static inline double
irt_link_node(int q)
{
	return (q - (IRT_LINK_NODES - 1) / 2.0) * IRT_LINK_NODE_STEP;
}

/* On the logit scale, whatever the link. */
static inline double
irt_anchor_steepness(const IrtItem *item)
{
	return fabs(item->parameters[0]) * irt_item_step_steepness(item);
}

/*
 * With NULL keys, every item that has one set of parameters in each model; there may be none.
 * Refuses an anchor that is missing from a model, or whose categories differ.
 */
bool irt_anchors_find(IrtHost *host, const IrtModel *base, const IrtModel *fresh,
					  const IrtKey *keys, int n_keys, bool normal_weights, IrtAnchors *anchors);

/* The same on the factor of this name, which may be NULL if each model has only one. */
bool irt_anchors_on_factor(IrtHost *host, const IrtModel *base, const IrtModel *fresh,
						   const IrtKey *factor, const IrtKey *keys, int n_keys,
						   bool normal_weights, IrtAnchors *anchors);

/*
 * Sets each anchor's drift: the root mean square gap between its curves, which for a binary item is
 * that between its two probabilities of a right answer.
 */
void irt_anchors_measure(IrtHost *host, IrtAnchors *anchors, IrtLinking linking);

/* The derivative in the base theta of each category's curve in the new model, by node. */
void irt_anchor_rises(const IrtAnchors *anchors, const IrtAnchor *anchor, IrtLinking linking,
					  double *rises);

/*
 * Improves a linking until the weighted squared gaps are least: between the anchors' category
 * curves (Haebara, 1980), or between their summed scores (Stocking and Lord, 1983). False if the
 * criterion has no minimum nearby; the host's error is not set.
 */
bool irt_anchors_match(IrtHost *host, const IrtAnchors *anchors, bool summed, IrtLinking *linking);

#endif
