/* The inside of pooling.h, for the other pooling_ files. */
#ifndef IRT_FITTING_SEARCH_POOLING_TERMS_H
#define IRT_FITTING_SEARCH_POOLING_TERMS_H

#include "core/fitting/search/pooling.h"

/* The slope, in logits per SD, that a binary item's is measured against. */
#define IRT_TYPICAL_SLOPE 1.2

/*
 * This much of an answer in each inner category keeps a graded item's thresholds apart. More would
 * make all items' gaps alike, and with them the slopes of thin ones.
 */
#define IRT_GAP_ANSWERS 0.1

/* Terms of one kind have one variance. All are in logits, but for the last two. */
typedef enum IrtTermKind
{
	IRT_TERM_SLOPE,    /* slope / the bank's size of slope - the item's direction */
	IRT_TERM_LOCATION, /* mean step + the bank's difficulty * slope */
	IRT_TERM_SPACING,  /* a contrast of the steps - the bank's spacing * the size of the slope */
	IRT_TERM_GUESSING, /* a probability - the bank's */
	IRT_TERM_SLIPPING, /* the same for 1 - upper */
	IRT_N_LEARNT_TERMS,

	/* Unordered categories and rotatable factors have no direction for a bank to share. */
	IRT_TERM_LOOSE_SLOPE = IRT_N_LEARNT_TERMS,
	IRT_TERM_LOOSE_INTERCEPT,
	IRT_TERM_OPTION, /* a contrast of a nominal item's slopes; see pooling_options.h */
	IRT_N_TERMS
} IrtTermKind;

/*
 * In an item's parameters x, the residual (own . x - target) + centre * (rate . x - offset) is
 * normal about 0. It is linear in x for a given centre, and in the centre for a given x.
 */
typedef struct IrtTerm
{
	IrtTermKind kind;
	int centre; /* an index, or -1 */
	double *own;
	double *rate;
	double target;
	double offset;
	double level;      /* of a location, the item's IrtAim level; of a slope, its exposure */
	double even;       /* of a spacing: the contrast of steps that fall evenly by 1 */
	double undirected; /* and its offset for a slope of the bank's size, in either direction */
	double direction;  /* of a slope: the mean of 1 for forwards and -1 for reversed */
	double doubt;      /* the variance of that, which adds to the variance of the term's kind */
	double skew;       /* the residual's posterior mean less its mode, where that is allowed for */
	double precision;  /* what the answers tell of it, as found with the skew */
	double measured;   /* how far that holds, from 0 to 1 */
	double reaction;   /* the log prior also loses this times the residual */
} IrtTerm;

/* The part of a term's variance that is not learnt, and stays once the direction is known. */
static inline double
irt_directed_doubt(const IrtTerm *term)
{
	return term->kind == IRT_TERM_LOCATION || term->kind == IRT_TERM_SPACING ? term->doubt : 0;
}

/* A least-squares problem: to minimise the sum of weight (a + (value + trend * level) * b)^2. */
typedef struct IrtCentreSums
{
	double products;       /* of a and b */
	double squares;        /* of b */
	double level_products; /* the products times the level */
	double levels;         /* the squares times the level */
	double level_squares;  /* and times its square */
} IrtCentreSums;

/* A term's centre is value + trend * its level. */
typedef struct IrtCentre
{
	double value;
	double trend;
	IrtCentreSums held; /* of the items that are not pooled, and of a weak prior on the centre */
	IrtCentreSums all;
	double pull; /* what the items' means instead of their modes would add to the products */
} IrtCentre;

struct IrtPooling
{
	IrtHost *host;
	const IrtModel *model;
	const IrtParameterMap *map;
	const bool *pooled;
	bool sparse; /* the data are incomplete, and most answers are to thin items */

	IrtTerm *terms;
	int *first_term; /* n_group_items + 1 */
	IrtCentre centres[IRT_N_LEARNT_TERMS * IRT_MAX_FACTORS];
	double variances[IRT_N_TERMS];
	double *lifts; /* by full parameter: a linear term of the log prior; see pooling_lifts.h */
	bool lifts_stale;
	struct IrtOptions *options; /* NULL unless there are such terms */
	double log_prior;
	int n_forwards; /* votes from other data */
	int n_reversed;
	bool misdirected;
	const IrtAim *aims; /* by group item; NULL unless items differ in their takers */
	int rounds;         /* of learning so far */
};

/* Each factor has its own centres, except that asymptotes use the first. */
static inline int
irt_centre_index(IrtTermKind kind, int factor)
{
	return factor * IRT_N_LEARNT_TERMS + (int) kind;
}

/* The first factor that a group item loads on. A nominal item's scoring stands in for its slope. */
static inline int
irt_first_factor(const IrtGroupItem *group_item)
{
	int f = 0;

	while (f < group_item->item.n_factors - 1 && !irt_group_item_loads(group_item, f))
		f++;
	return f;
}

/* Whether an ordered item's intercepts add up its steps, rather than being a threshold each. */
static inline bool
irt_intercepts_accumulate(const IrtItem *item)
{
	return item->n_categories > 2 && !irt_family_has_one_intercept(item->family) &&
		   irt_item_scoring(item, 2) != irt_item_scoring(item, 1);
}

/* Whether an item has thresholds that must stay in order. */
static inline bool
irt_thresholds_are_ordered(const IrtItem *item)
{
	return item->n_categories > 2 && !irt_family_has_one_intercept(item->family) &&
		   !irt_intercepts_accumulate(item) && irt_family_is_ordered(item->family);
}

/* The moves of a population: of its mean, and of its log SD. */
typedef enum IrtAxisMove
{
	IRT_MOVE_ORIGIN,
	IRT_MOVE_UNIT,
	IRT_N_MOVES
} IrtAxisMove;

/* The change of an item that does what a shift of a factor does, or a stretch about its mean. */
void irt_item_move(const IrtModel *model, int e, int factor, IrtAxisMove kind, double *move);

/* Fills in `terms` and `first_term`. */
void irt_pooling_make_terms(IrtPooling *pooling);

/* Adapts a group item's other terms to the direction of its slope. */
void irt_pooling_follow_direction(IrtPooling *pooling, int e);

/* A term at the model's values. */
typedef struct IrtTermResidual
{
	double value;
	double variance;
	double gradient[IRT_MAX_ITEM_PARAMETERS];
	double centre_derivative;
} IrtTermResidual;

void irt_term_residual(const IrtPooling *pooling, int e, const IrtTerm *term,
					   IrtTermResidual *residual);

/* Adds a function of direction . x to a gradient and information, given minus its second
 * derivative. */
void irt_add_prior_term(const double *direction, size_t n, double first, double second,
						double *gradient, double *information);

/* Takes the items that are not pooled as they now stand, and fits the centres. */
void irt_pooling_hold(IrtPooling *pooling);

#endif
