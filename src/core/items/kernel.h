/*
 * What a family's file provides: the curve, and all that follows from its parameters. Families
 * that differ only in what a fit holds equal (1pl and 2pl, say) share a kernel. This header is for
 * this folder only: everything else goes through item.h.
 *
 * A field that is left out claims nothing, which may cost time but never gives a wrong result.
 * test/core/kernel_checks.h checks the claims that a kernel does make.
 */
#ifndef IRT_ITEMS_KERNEL_H
#define IRT_ITEMS_KERNEL_H

#include "core/base/vector.h"
#include "core/items/item.h"

/* The most points that a kernel is given at once, so that its scratch fits on the stack. */
#define IRT_KERNEL_BATCH 128

typedef struct IrtRoles
{
	int n;
	IrtRole roles[3];
} IrtRoles;

typedef struct IrtDescription IrtDescription;

typedef struct IrtKernel
{
	/*
	 * The shape: for each role in `by_category` (two at most), one parameter for every category
	 * but the lowest; then one for each role in `by_item`. No role comes twice. One must be the
	 * intercept, which takes up a shift of eta: an item's own is added to eta, and a category's to
	 * its scoring times eta.
	 */
	IrtRoles by_category;
	IrtRoles by_item;

	/* These three are required. For `scoring`, see irt_item_scoring(); the category is not 0. */
	void (*evaluate)(const IrtItem *item, const double *eta, int n, const IrtItemValues *out);
	double (*scoring)(const IrtItem *item, int category);
	void (*start)(IrtItem *item, const double *counts, double eta_variance);

	bool binary;    /* it takes exactly two categories */
	bool unordered; /* categories have no order, and may be text */
	bool has_link;  /* it takes the probit link as well as the logit */
	bool adjacent;  /* the slope and the difficulties are those of steps between neighbours */
	bool concave;   /* every log-probability is concave in eta */
	bool monotone;  /* the expected score increases with eta */
	bool loglinear; /* a category's log odds against the lowest are scoring * eta + intercept */

	/* The kernels that this one includes, and that it equals when it has two categories. */
	const struct IrtKernel *special_case;
	const struct IrtKernel *dichotomous;

	/* Why finite parameters are still not allowed, or NULL if they are. */
	const char *(*why_inadmissible)(const IrtItem *item);

	/* With one intercept: what the step or threshold into a category adds to it. */
	double (*step_offset)(const IrtItem *item, int category);

	/* Less than the total steepness, where that is known to be enough. */
	double (*step_steepness)(const IrtItem *item);

	/* How many logits later than a logistic curve the item's curves reach their limits. */
	double (*tail_logits)(const IrtItem *item);

	/*
	 * Sets the unseen categories' parameters, each rarer the larger its distance. The seen ones
	 * are set already, relative to the lowest of them. Without this, a fit keeps every category.
	 */
	void (*place_unseen)(IrtItem *item, const bool *unseen, const double *distance);

	/* Reports more about the item than its layout implies, through irt_description_add(). */
	void (*describe)(const IrtItem *item, IrtDescription *description);

	/* A faster way to irt_item_evaluate_unlogged() under the logit link, for any n. */
	void (*evaluate_unlogged)(const IrtItem *item, const double *eta, int n,
							  const IrtItemValues *out);

	/* A faster way to the answers at these places of a batch, which all have the logit link. */
	void (*evaluate_answers)(IrtAnswerBatch *batch, const int *places, int n);
} IrtKernel;

extern const IrtKernel irt_binary_kernel, irt_binomial_kernel, irt_continuous_kernel;

/* The scoring of a kernel whose boundaries all have the item's slope, and of one that counts. */
double irt_unit_scoring(const IrtItem *item, int category);
double irt_rank_scoring(const IrtItem *item, int category);

/* The why_inadmissible of a kernel whose categories are points on a line. */
const char *irt_why_uneven(const IrtItem *item);

/* Adds a quantity with its gradient in the item's parameters: at most one for each parameter. */
void irt_description_add(IrtDescription *description, const char *name, int category, double value,
						 const double *gradient);

#endif
