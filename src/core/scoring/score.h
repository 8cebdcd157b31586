/*
 * Scores one person at a time, from a list of answers: see lookup.h for a stored pattern's, and
 * irt_binding_answers() for those in an IrtData.
 *
 * A scorer takes all its memory when it is made, from the host, and borrows the model. It keeps
 * item values between persons, so use one for many; results never depend on what it has kept. It
 * serves one thread. The host of a later call is used for errors, polling and passing scratch.
 */
#ifndef IRT_SCORING_SCORE_H
#define IRT_SCORING_SCORE_H

#include "core/model/binding.h"

typedef enum IrtScoreMethod
{
	IRT_EAP,
	IRT_MAP,
	IRT_ML,
	IRT_WLE
} IrtScoreMethod;

/* In the order of IrtScoreMethod, then NULL. */
extern const char *const irt_score_method_names[];

typedef enum IrtScoreStatus
{
	IRT_SCORE_OK,
	IRT_SCORE_NO_RESPONSES,
	IRT_SCORE_UNBOUNDED,    /* the likelihood rises for ever: theta is infinite */
	IRT_SCORE_UNDETERMINED, /* the likelihood does not depend on this factor, or not on it alone */
	IRT_SCORE_IMPRECISE,    /* the numerical method reached its limit first */
	IRT_SCORE_INVALID       /* set by a caller that could not read the answers */
} IrtScoreStatus;

const char *irt_score_status_name(IrtScoreStatus status);

typedef struct IrtPerson
{
	const IrtAnswer *answers; /* none set aside; in the order of the items, for repeatable bits */
	int n_answers;
	int group;                /* of the model; 0 if it has no groups */
	const double *covariates; /* the model's n_covariates; unused by ML and WLE */
} IrtPerson;

/* Only the model's factors are written. A number that does not exist is NaN. */
typedef struct IrtScore
{
	double theta[IRT_MAX_FACTORS];
	double covariance[IRT_MAX_FACTORS * IRT_MAX_FACTORS]; /* n_factors x n_factors, no gaps */
	IrtScoreStatus status[IRT_MAX_FACTORS];
} IrtScore;

typedef struct IrtScorer IrtScorer;

/* NULL, after an error, for a model that did not converge and was not accepted. */
IrtScorer *irt_scorer_new(IrtHost *host, const IrtModel *model);

/*
 * The same for a program that keeps many scorers on one thread. They share their scratch, so a
 * posterior lasts until the next call on any of them. Each starts small: call irt_scorer_grow()
 * between persons, with the host that it was made by.
 */
IrtScorer *irt_scorer_among_many(IrtHost *host, const IrtModel *model);
void irt_scorer_grow(IrtHost *host, IrtScorer *scorer);

static inline bool
irt_method_uses_prior(IrtScoreMethod method)
{
	return method == IRT_EAP || method == IRT_MAP;
}

/* Refuses a method that does not apply to the model. */
bool irt_score_require_method(IrtHost *host, const IrtModel *model, IrtScoreMethod method);

/* Fails as irt_score_require_method() does, or if covariates put the prior out of range. */
bool irt_score_person(IrtHost *host, IrtScorer *scorer, const IrtPerson *person,
					  IrtScoreMethod method, IrtScore *score);

/*
 * With one factor: the score under a normal prior of the person's own, such as an earlier score
 * with its error. The group and covariates then play no part, and without answers the score is that
 * prior.
 */
bool irt_score_from(IrtHost *host, IrtScorer *scorer, const IrtPerson *person,
					IrtScoreMethod method, double theta, double se, IrtScore *score);

/* Gives every factor NaN and this status. */
void irt_score_clear(IrtScore *score, int n_factors, IrtScoreStatus status);

/* A posterior on equally spaced nodes that cover all but about 1e-8 of it. */
typedef struct IrtPosterior
{
	int n_nodes;
	double first;          /* node q is first + q * step */
	double step;           /* a power of two, of which `first` is a multiple */
	const double *weights; /* they sum to 1, and last until the scorer's next call */
	double mean;
	double variance;
	double log_marginal; /* of the answers, with theta integrated out */
	bool imprecise;
} IrtPosterior;

/*
 * For a model with one factor. With no answers it is the prior. The step is fine enough for the
 * mean and variance: about one SD. To integrate anything rougher, or to draw from the posterior,
 * divide it by a `refinement` or bound it by `largest_step`; otherwise pass 1 and INFINITY.
 */
bool irt_posterior(IrtHost *host, IrtScorer *scorer, const IrtPerson *person, int refinement,
				   double largest_step, IrtPosterior *posterior);

/* The log-likelihood of answers at theta, where an infinite theta gives the limit. */
double irt_log_likelihood_at(const IrtModel *model, const IrtAnswer *answers, int n_answers,
							 const double *theta);

#endif
