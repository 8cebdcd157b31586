/*
 * The stored layout of items and models, shared by the encoder and the decoder. Counts are varints,
 * sets of flags are bits from the low end of each byte, and a part in brackets is there if its flag
 * is set.
 *
 *   item    header, n_factors, kind, parameters; its one section is the flags of unseen categories
 *   kind    family name, link, n_categories, categories
 *   model   header, model flags, n_items, n_group_items, n_factors, n_groups, n_covariates, name,
 *           factors, [groups], group_n, reference_group, latent, [latent_fixed], [latent_se],
 *           [population], [fit], group items, n_constant, constant items
 *   group item   group item flags, [key], [group], [kind], parameters, [n], [fixed], [unseen],
 *           [lower triangle of the covariance]
 *
 * The section of constraints lists the group items that have any, and then the latent array as if
 * it were one more: for each, how many were skipped since the last, and a row for each parameter.
 *
 *   row     n, [offset], n times (free, weight); the offset is there unless n is 0
 *
 * `free` is zigzag coded. An offset or weight is mostly a small integer, which is stored as twice
 * its zigzag code; any other is 1 and then a double.
 */
#ifndef IRT_MODEL_FORMAT_H
#define IRT_MODEL_FORMAT_H

/* The tags of a model's sections (see base/bytes.h). A new one goes last. */
enum
{
	SECTION_PRIORS,        /* of the roles after those in the body, up to the last that has one */
	SECTION_SPECIFICATION, /* family name, link, correlation, equivalent_groups */
	SECTION_CONSTRAINTS,
	SECTION_SCALE_ERROR,      /* its lower triangle */
	SECTION_CORRELATION_SE,   /* every value */
	SECTION_UNEQUAL_FORMS,    /* 1 */
	SECTION_STOPPED_BY,       /* an IrtStopCause */
	SECTION_SHAPES,           /* for each group, a count and that many weights */
	SECTION_RULES,            /* see rules.h */
	SECTION_CHANGE_SE,        /* every value */
	SECTION_DESIGN,           /* see item_design.h */
	SECTION_CLUSTERS,         /* their number, and the degrees of freedom */
	SECTION_TERMS,            /* a key for each covariate */
	SECTION_REGRESSION_ERROR, /* every value */
	SECTION_INHERITED_DF,
	SECTION_LINK_SE, /* two values for each group item */
	N_MODEL_SECTIONS
};

/* The body has a prior for each of the first five roles, however many there are by now. */
#define ROLES_IN_BODY 5

enum
{
	MODEL_GROUPED = 1 << 0,
	MODEL_EXPLORATORY = 1 << 1,
	MODEL_LATENT_FIXED = 1 << 2,
	MODEL_LATENT_SE = 1 << 3,
	MODEL_POPULATION = 1 << 4,
	MODEL_FIT = 1 << 5,
	MODEL_ALL_FLAGS = (1 << 6) - 1
};

/* A group item with no key or no kind has that of the group item before it. */
enum
{
	GROUP_ITEM_KEY = 1 << 0,
	GROUP_ITEM_GROUP = 1 << 1,
	GROUP_ITEM_KIND = 1 << 2,
	GROUP_ITEM_N = 1 << 3,
	GROUP_ITEM_FIXED = 1 << 4,
	GROUP_ITEM_COVARIANCE = 1 << 5,
	GROUP_ITEM_UNSEEN = 1 << 6,
	GROUP_ITEM_REGULARIZED = 1 << 7,
	GROUP_ITEM_ALL_FLAGS = (1 << 8) - 1
};

enum
{
	FIT_CONVERGED = 1 << 0,
	FIT_ACCEPTED = 1 << 1,
	FIT_PRIORS_GIVEN = 1 << 2,
	FIT_LATENT_REGULARIZED = 1 << 3,
	FIT_ALL_FLAGS = (1 << 4) - 1
};

#endif
