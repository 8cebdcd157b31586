/*
 * One item: a family, its categories and its parameters.
 *
 * In every family the trait acts through one number, eta = slopes . theta, and the remaining
 * "shape" parameters turn eta into category probabilities. The parameter vector is the slopes (one
 * a factor) and then the shape. The family's kernel lays the shape out (see kernel.h), so other
 * code asks for a parameter by its role, and never assumes its place. The shapes so far are:
 *
 *   binary          intercept; then guessing, and upper, as probabilities, if the family has them
 *   graded          P(X >= k) = F(eta + intercept k)
 *   partial credit  P(k) is proportional to exp(k eta + intercept k)
 *   nominal         P(k) is proportional to exp(scoring k * eta + intercept k); the scoring
 *                   coefficients follow the intercepts
 *   binomial        one intercept; each trial succeeds with the probability F(eta + intercept)
 *   continuous      one intercept and a spacing, which give a graded item's intercepts
 *
 * An item borrows its arrays. Only the functions that take a host allocate; the rest may run on
 * any thread.
 */
#ifndef IRT_ITEMS_ITEM_H
#define IRT_ITEMS_ITEM_H

#include "core/base/key.h"
#include "core/base/limits.h"

#define IRT_MAX_SHAPE (2 * (IRT_MAX_CATEGORIES - 1))
#define IRT_MAX_ITEM_PARAMETERS (IRT_MAX_FACTORS + IRT_MAX_SHAPE)

/* A normal ogive is within 0.01 of the logistic curve this much steeper (Haley, 1952). */
#define IRT_OGIVE_SCALING 1.702

typedef enum IrtLink
{
	IRT_LOGIT,
	IRT_PROBIT
} IrtLink;

typedef enum IrtRole
{
	IRT_SLOPE,
	IRT_INTERCEPT, /* it takes up a shift of eta */
	IRT_GUESSING,  /* this and the next are probabilities */
	IRT_UPPER,
	IRT_SCORING, /* its category's irt_item_scoring() */
	IRT_SPACING, /* of a bounded score's thresholds, for each logit of the score */
	IRT_N_ROLES
} IrtRole;

/* What a fit of a family does with the parameters of one role. */
typedef enum IrtRestriction
{
	IRT_FREE,
	IRT_UNIT,        /* slopes are all 1; the latent variance is free instead */
	IRT_FIRST_UNIT,  /* an item's first slope is 1; its scoring coefficients are free instead */
	IRT_SHARED,      /* each is equal over all the family's items */
	IRT_SHARED_STEPS /* intercepts follow from one set of steps, about each item's own location */
} IrtRestriction;

/* A kernel, and what a fit holds equal or fixed. Only the name is for use outside this folder. */
typedef struct IrtFamily
{
	const char *name;
	const struct IrtKernel *kernel;
	IrtRestriction restrictions[IRT_N_ROLES];
} IrtFamily;

typedef struct IrtItem
{
	const IrtFamily *family;
	IrtLink link;
	int n_factors;
	int n_categories;
	const IrtKey *categories; /* the user's codes, ascending */
	double *parameters;
	const bool *unseen; /* by category: nobody chose it in the item's fit. NULL: all were seen */
} IrtItem;

/* The families in turn, then NULL. */
const IrtFamily *irt_family_at(int index);

/* By name, in any letter case. NULL after an error that lists the choices. */
const IrtFamily *irt_family_named(IrtHost *host, const char *name);
bool irt_link_named(IrtHost *host, const char *name, IrtLink *link);
const char *irt_link_name(IrtLink link);
const char *irt_role_name(IrtRole role);

static inline IrtRestriction
irt_family_restriction(const IrtFamily *family, IrtRole role)
{
	return family->restrictions[role];
}

/* Whether the family's items have parameters of this role. */
bool irt_family_has(const IrtFamily *family, IrtRole role);

/* Whether one intercept serves all categories, which are then evenly spaced counts or scores. */
bool irt_family_has_one_intercept(const IrtFamily *family);

bool irt_family_takes_link(const IrtFamily *family, IrtLink link);
int irt_family_most_categories(const IrtFamily *family);

/* Categories without an order may be text, and have no sum score or cumulative curves. */
bool irt_family_is_ordered(const IrtFamily *family);

/* Whether the expected score increases with eta, so that the sign of a slope has a meaning. */
bool irt_family_is_monotone(const IrtFamily *family);

/* Whether every log-probability is concave in eta, so that a likelihood has one peak at most. */
bool irt_family_is_concave(const IrtFamily *family);

/*
 * Whether each category's log odds against the lowest are its scoring times eta, plus an intercept
 * of its own. The curvature in the shape is then its information, whatever the answer.
 */
bool irt_family_is_loglinear(const IrtFamily *family);

/* Whether the parameters that two families both have mean the same in each. */
bool irt_families_comparable(const IrtFamily *a, const IrtFamily *b);

int irt_item_n_shape(const IrtItem *item);

static inline int
irt_item_n_parameters(const IrtItem *item)
{
	return item->n_factors + irt_item_n_shape(item);
}

static inline double *
irt_item_shape(const IrtItem *item)
{
	return item->parameters + item->n_factors;
}

typedef struct IrtParameterKind
{
	IrtRole role;
	int category; /* from 1, or -1 for a parameter of the whole item */
} IrtParameterKind;

IrtParameterKind irt_item_parameter(const IrtItem *item, int parameter);

static inline IrtRole
irt_item_role(const IrtItem *item, int parameter)
{
	return irt_item_parameter(item, parameter).role;
}

/* The shape parameter of a role that serves a category, its own or the whole item's; or -1. */
int irt_item_find(const IrtItem *item, IrtRole role, int category);

static inline double
irt_item_eta(const IrtItem *item, const double *theta)
{
	double eta = 0;

	for (int f = 0; f < item->n_factors; f++)
		eta += item->parameters[f] * theta[f];
	return eta;
}

/* The number that a category adds to a sum score: its code, or its rank if it is a label. */
static inline double
irt_item_points(const IrtItem *item, int category)
{
	return item->categories[item->n_categories - 1].text
			   ? category
			   : irt_key_value(item->categories[category]);
}

static inline bool
irt_item_has_fractions(const IrtItem *item)
{
	for (int k = 0; k < item->n_categories; k++)
		if (irt_key_is_fraction(item->categories[k]))
			return true;
	return false;
}

bool irt_item_same_categories(const IrtItem *a, const IrtItem *b);

/* A copy with parameters of its own. */
IrtItem irt_item_copy(IrtHost *host, const IrtItem *item);

/* Whether the parameters are in range and in order. */
bool irt_item_admissible(const IrtItem *item);

/*
 * Whether the curves that `outer` can take, were all its parameters free, include those of `inner`
 * when n_seen of its categories were chosen.
 */
bool irt_item_nests(const IrtItem *inner, const IrtItem *outer, int n_seen);

/* Checks everything about an item; the arrays must be as long as its counts say. */
bool irt_item_validate(IrtHost *host, const IrtItem *item);

/*
 * An item's values at n points of eta. Each array has a row of `stride` doubles per category.
 * Only log_p is required. Any finite eta gives finite values.
 */
typedef struct IrtItemValues
{
	size_t stride;
	double *log_p;
	double *first;  /* d log P / d eta */
	double *second; /* d2 log P / d eta2; needs `first` */
	double *shape;  /* d log P(k) / d shape s, in row k * n_shape + s; needs `first` */
} IrtItemValues;

void irt_item_evaluate(const IrtItem *item, const double *eta, int n, const IrtItemValues *out);

/* The same with the probabilities themselves in the place of log_p, and without `second`. */
void irt_item_evaluate_unlogged(const IrtItem *item, const double *eta, int n,
								const IrtItemValues *out);

#define IRT_ANSWER_BATCH 32

/* Answers to n items, each at its own eta. irt_answers_evaluate() fills in the last three. */
typedef struct IrtAnswerBatch
{
	int n;
	const IrtItem *items[IRT_ANSWER_BATCH];
	int categories[IRT_ANSWER_BATCH];
	double eta[IRT_ANSWER_BATCH];
	double log_p[IRT_ANSWER_BATCH];
	double first[IRT_ANSWER_BATCH];
	double second[IRT_ANSWER_BATCH];
} IrtAnswerBatch;

void irt_answers_evaluate(IrtAnswerBatch *batch);

/* The probabilities themselves, in rows of `stride` doubles. */
void irt_item_probabilities(const IrtItem *item, const double *eta, int n, double *p,
							size_t stride);

/* What the item is expected to do at one point, all per unit of eta. */
typedef struct IrtItemMoments
{
	double expected;    /* of irt_item_points() */
	double variance;    /* of the same */
	double derivative;  /* d expected / d eta */
	double information; /* times slope^2 for information about theta */
} IrtItemMoments;

void irt_item_moments(const IrtItem *item, const double *eta, int n, IrtItemMoments *out);

/*
 * The steepest change of any log odds per unit of eta, on the logit scale: between neighbouring
 * categories (which sets how fine a grid must be), and across the whole item.
 */
double irt_item_step_steepness(const IrtItem *item);
double irt_item_total_steepness(const IrtItem *item);

/* The logits per unit of eta that one slope stands for: the total, or its share for each step. */
double irt_item_steepness(const IrtItem *item);

/*
 * The scoring function: the change per unit of eta in a category's log odds against the lowest.
 * Where that is not constant, it is the largest (for a graded item, that of each boundary).
 */
double irt_item_scoring(const IrtItem *item, int category);

/* For a family with one intercept: what the step into a category adds to it. NaN if not known. */
double irt_item_step_offset(const IrtItem *item, int category);

/* The log odds of one category against a lower one are about rate * eta + offset. */
typedef struct IrtLogOdds
{
	double rate;
	double offset;
	double reach; /* with all such lines further than this from 0, the item is at its limits */
} IrtLogOdds;

IrtLogOdds irt_item_log_odds(const IrtItem *item, int lower, int upper);

/* How many logits lie between a value of eta and the place that an intercept marks. */
double irt_item_logits_from(const IrtItem *item, int parameter, double eta);

/* Rewrites the shape so that the item does at eta what it did at eta + eta_shift. */
void irt_item_shift(IrtItem *item, double eta_shift);

/* How far each unit of that shift moves a parameter. */
double irt_item_shift_rate(const IrtItem *item, int parameter);

/*
 * Rewrites the parameters for a new theta, where old theta = matrix * new theta + shift. The
 * matrix is factors x factors.
 */
void irt_item_transform(IrtItem *item, const double *matrix, const double *shift);

/* A slope to start a fit from, on a trait with a variance of 1. */
double irt_item_typical_slope(const IrtItem *item);

/* Sets the shape from the count of each category, given slopes whose eta has this variance. */
void irt_item_start(IrtItem *item, const double *counts, double eta_variance);

/* Multiplies the slopes and intercepts by a scaling constant, such as IRT_OGIVE_SCALING. */
void irt_item_apply_scaling(IrtItem *item, double scaling);

/* Sets a one-factor item's intercepts from its slope. Each difficulty is location + its offset. */
void irt_item_set_difficulties(IrtItem *item, double location, const double *offsets);

typedef struct IrtNominalCategory
{
	IrtKey code;
	double slope;
	double intercept;
} IrtNominalCategory;

/* Sets a nominal item's categories and shape from Bock's (1972) form, which is sorted in place. */
void irt_item_set_nominal(IrtHost *host, IrtItem *item, IrtNominalCategory *categories,
						  double scaling);

/*
 * The unseen categories that a fit does without, and then only places: they score, but are no
 * estimates. NULL if there are none.
 */
bool *irt_item_absent(IrtHost *host, const IrtItem *item);

/* What is known of a parameter after such a fit. */
typedef enum IrtPlacement
{
	IRT_ESTIMATED,
	IRT_PLACED,
	IRT_ESTIMATED_BUT_FOR_BASE /* it is relative to the lowest category, which was placed */
} IrtPlacement;

IrtPlacement irt_item_placement(const IrtItem *item, const bool *absent, int parameter);

/*
 * The item as it is for persons who keep to the other categories. Where ranks matter, an absent
 * category between those stays, unseen and with no probability.
 */
IrtItem irt_item_without(IrtHost *host, const IrtItem *item, const bool *absent);

/* The parameter of that copy which one of the whole item's follows, or -1. */
int irt_item_counterpart(const IrtItem *whole, const IrtItem *part, const bool *absent,
						 int parameter);

#define IRT_RESTORE_NODES 32

/*
 * Sets the parameters of `whole` from such a copy. Each absent category keeps its place in the
 * order, and gets the probability `rarity` in a population given as IRT_RESTORE_NODES weighted
 * etas.
 */
void irt_item_restore(IrtItem *whole, const IrtItem *part, const bool *absent, double rarity,
					  const double *etas, const double *weights);

/* One number that is reported about an item. */
typedef struct IrtQuantity
{
	/* slope, intercept, guessing, upper, discrimination, difficulty, location or threshold */
	const char *name;
	int factor;   /* or -1 */
	int category; /* the one it leads into, or -1 */
	double value; /* NaN for a difficulty under a slope of 0, or one that was only placed */
	double se;    /* by the delta method; NaN without a covariance, 0 for a fixed quantity */
} IrtQuantity;

/*
 * The item's parameters and their classical forms. With several factors, discrimination is the
 * length of the slope vector and difficulties lie along it (Reckase, 2009). An ordered item's
 * location is the mean of its estimated difficulties. covariance may be NULL.
 */
IrtQuantity *irt_item_describe(IrtHost *host, const IrtItem *item, const double *covariance,
							   int *n_quantities);

#endif
