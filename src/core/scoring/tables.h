/*
 * Sums over a person's answers of what each contributes at equally spaced values of theta.
 *
 * Node k of level L is theta = k / 2^L, for every person alike, so an item's values are computed
 * once and kept. They are kept by pages of 16 nodes, filled item by item on first use until
 * their fixed share of memory is full, and forgotten if they then serve badly. A sum never depends
 * on what was kept.
 *
 * Theta is the one factor that an item loads on: every answer in a sum must be on the same factor.
 * Tables belong to the host, borrow the model, and serve one thread. The host is only polled.
 */
#ifndef IRT_SCORING_TABLES_H
#define IRT_SCORING_TABLES_H

#include "core/model/binding.h"
#include "core/scoring/profile.h"

#define IRT_PAGE_NODES 16

typedef enum IrtLikelihoodTerm
{
	IRT_TERM_LOG_P,
	IRT_TERM_SCORE,       /* d log P / d theta */
	IRT_TERM_CURVATURE,   /* -d2 log P / d theta2 */
	IRT_TERM_INFORMATION, /* the item's, whatever the answer */
	IRT_TERM_WARM_J       /* the sum of P' P'' / P over the item's categories */
} IrtLikelihoodTerm;

/* How quickly a log-likelihood can change, which decides the spacing of nodes. */
typedef struct IrtRoughness
{
	double steepness; /* of the steepest log odds, per unit of theta; 0 if all items are flat */
	double curvature; /* no second derivative is below minus this */
	bool concave;     /* there is at most one peak */
} IrtRoughness;

typedef struct IrtTables IrtTables;

/* Small tables take more of their share only in irt_tables_grow(), and if they have lacked room. */
IrtTables *irt_tables_new(IrtHost *host, const IrtModel *model, bool small);
void irt_tables_grow(IrtHost *host, IrtTables *tables);

/* The factor that a group item loads on, IRT_NO_FACTOR or IRT_SEVERAL_FACTORS. */
int irt_tables_factor(const IrtTables *tables, int group_item);

/* One person's answers on one factor: all that the one-dimensional methods work from. */
typedef struct IrtLikelihood
{
	IrtHost *host;
	IrtTables *tables;
	const IrtAnswer *answers;
	int n_answers;
	IrtRoughness roughness;
} IrtLikelihood;

IrtLikelihood irt_likelihood_of(IrtHost *host, IrtTables *tables, const IrtAnswer *answers,
								int n_answers);

/* Writes the sum of a term at n nodes, from node `first` on. */
void irt_likelihood_sum(const IrtLikelihood *likelihood, IrtLikelihoodTerm term, int level,
						int64_t first, int n, double *sums);

/* The same for the three terms of Warm's estimate at once. */
void irt_likelihood_warm_sums(const IrtLikelihood *likelihood, int level, int64_t first, int n,
							  double *score, double *information, double *warm_j);

/* The log-likelihood as theta falls and rises without bound. Minus infinity is some huge number. */
void irt_likelihood_limits(const IrtLikelihood *likelihood, double limits[2]);

/* A range of theta outside which the log-likelihood is concave. */
void irt_likelihood_nonconcave_range(const IrtLikelihood *likelihood, double *low, double *high);

/* The steepness of only those items that are still changing somewhere in a range of theta. */
double irt_likelihood_steepness_between(const IrtLikelihood *likelihood, double low, double high);

/* The distance between a level's nodes. */
static inline double
irt_level_step(int level)
{
	const uint64_t bits = (uint64_t) (1023 - level) << 52;
	double step;

	memcpy(&step, &bits, sizeof step);
	return step;
}

/* The coarsest level that has at least this many nodes to a unit of theta. */
static inline int
irt_level_for(double density)
{
	uint64_t bits;

	memcpy(&bits, &density, sizeof bits);
	return density > 0x1p-100 ? IRT_MIN((int) ((bits - 1) >> 52) - 1022, 100) : -100;
}

/* The first node of the page that holds a node. On coarse levels one page reaches both ways from 0.
 */
static inline int64_t
irt_page_start(int level, int64_t node)
{
	const int64_t shift = level <= 1 ? IRT_PAGE_NODES / 2 : 0;

	return ((node + shift) & -(int64_t) IRT_PAGE_NODES) - shift;
}

#endif
