/* What a user can ask of a fit. The keys and models belong to the caller. */
#ifndef IRT_FITTING_SETUP_OPTIONS_H
#define IRT_FITTING_SETUP_OPTIONS_H

#include "core/model/model.h"
#include "core/model/rules.h"

/* An item with its categories, or a factor with its items. */
typedef struct IrtNamedList
{
	IrtKey name;
	IrtKeyList list;
} IrtNamedList;

typedef struct IrtItemFamily
{
	IrtKey item;
	const IrtFamily *family;
} IrtItemFamily;

typedef enum IrtErrorMethod
{
	IRT_SE_AUTO,
	IRT_SE_OBSERVED,
	IRT_SE_NONE
} IrtErrorMethod;

/* The search inverts one matrix over all their shapes at every step. */
#define IRT_MAX_SMOOTH_GROUPS 50

/* Zero is the default for everything. */
typedef struct IrtFitOptions
{
	const IrtFamily *family; /* NULL: that of the fixed items, or else 2pl */
	int n_item_families;
	const IrtItemFamily *item_families;
	IrtLink link;
	bool link_open; /* new items take that of the fixed items, if there are any */

	int n_factors;
	const IrtNamedList *factors;
	IrtCorrelation correlation;
	int exploratory;

	IrtKeyList categories; /* of all items */
	int n_item_categories;
	const IrtNamedList *item_categories;

	IrtPriors priors;
	const IrtModel *fixed;
	const IrtModel *start;
	/*
	 * A model whose fixed parameters and constraints the items of the same key take. If it has any
	 * constraints, they replace all that families share.
	 */
	const IrtModel *constraints;
	const IrtItemDesign *design; /* replaces what they say of intercepts; or NULL */
	IrtRules rules;              /* on top of those */

	IrtKeyList free_items;
	const IrtKey *reference_group;
	IrtWeighting weighting;
	double components; /* the share of the covariates' variance to condition on; or 0 */
	bool equivalent_groups;
	bool updating; /* the fixed model is the prior, so a factor of it needs no items */
	bool smooth;   /* the trait has a shape to estimate */

	IrtErrorMethod se;
	double tolerance; /* the gain in log-likelihood that is still expected at the end */
	bool or_default;  /* the default serves where it is looser, as it is under sampling */
	int max_iterations;
} IrtFitOptions;

#endif
