/*
 * What a fit maximizes: the log-likelihood from a source of statistics, plus the log priors. Its
 * argument x is the free parameters, with asymptotes transformed to a scale without bounds. It
 * applies whatever priors it is given; policy.h chooses them. Everything belongs to the host.
 */
#ifndef IRT_FITTING_SEARCH_OBJECTIVE_H
#define IRT_FITTING_SEARCH_OBJECTIVE_H

#include "core/fitting/search/earlier.h"
#include "core/fitting/search/pooling.h"
#include "core/fitting/search/shapes.h"
#include "core/optimize/lbfgs.h"

typedef struct IrtPenalty
{
	IrtPrior *priors;    /* by free parameter */
	IrtPrior *weak;      /* the same: added where an estimate diverged */
	double *latent_weak; /* by group: the strength of the weak prior on its covariance */
	/* That prior is strength * (log determinant - the sum of variance / mode), by factor. */
	double latent_modes[IRT_MAX_FACTORS];
	bool weak_locations; /* a latent mean or regression weight has a weak prior */
} IrtPenalty;

/* The source's last answer. Learning a prior changes the objective, but not that. */
typedef struct IrtLastPass
{
	double *x;
	double *values;  /* NULL if it is not kept */
	double fraction; /* 0 if there is none on the present quadrature */
} IrtLastPass;

typedef struct IrtObjective
{
	/* The inputs. */
	IrtHost *host;
	IrtSource *source;
	IrtModel *model;           /* at the x last written or evaluated */
	const double *centre;      /* of the covariates */
	const IrtMargins *centred; /* the source's margins, less that */
	const double *limits;      /* past which those leave a value out (outliers.h); or NULL */
	const bool *pooled;        /* by group item */
	const IrtEarlier *earlier; /* the prior of an update, or NULL */
	double weight_scale;
	double fraction; /* of the patterns to read */

	const IrtParameterMap *map;
	IrtPenalty penalty;
	IrtPooling *pooling;   /* NULL if no item is pooled */
	IrtShapeState *shapes; /* by group, while shapes are estimated; or NULL */
	double *values;        /* scratch: the free parameters on their own scales */

	IrtAccuracy accuracy;
	IrtQuadrature quadrature; /* made anew when the model outgrows it */
	double error_limit;       /* of the log-likelihood, on a grid */
	IrtLastPass last;
} IrtObjective;

struct IrtPointDetails
{
	double loglik;
	double log_prior;
	double *prior_curvature;     /* by free parameter */
	double *transform_curvature; /* what the transform adds to the log-likelihood's curvature */
	IrtStats stats;
};

/* Maps the model's parameters. There are no priors and no quadrature yet. */
void irt_objective_begin(IrtObjective *objective);

IrtPoint irt_point_new(const IrtObjective *objective);

/* Takes an x from the model, and puts one into it. */
void irt_objective_read(const IrtObjective *objective, double *x);
void irt_objective_write(IrtObjective *objective, const double *x);

/* d value / d x */
double irt_objective_jacobian(const IrtObjective *objective, const double *x, int parameter);

/*
 * An asymptote at its bound has no gradient in x, even if it would now gain by leaving. This moves
 * any such a little way in, and returns whether there was one.
 */
bool irt_objective_leave_bounds(const IrtObjective *objective, IrtPoint *at);

/* A request about the model as it stands, on the present quadrature. The caller may alter it. */
IrtRequest irt_objective_request(const IrtObjective *objective, IrtQuestion question);

/* The source's answer, scaled to the whole sample, with the pooled prior in its derivatives. */
bool irt_objective_ask(const IrtObjective *objective, IrtRequest request, IrtStats *stats);

/* Moves the model to point->x, and fills in the rest of the point. */
bool irt_objective_evaluate(IrtObjective *objective, IrtPoint *point);

#endif
