/*
 * A model: items by key, a latent distribution for each group, and what the fit found.
 * Its arrays belong to the host.
 */
#ifndef IRT_MODEL_MODEL_H
#define IRT_MODEL_MODEL_H

#include "core/items/item.h"
#include "core/model/item_design.h"
#include "core/model/rules.h"

#define IRT_ALL_GROUPS (-1)

/* A parameter as a function of free ones: offset + the sum of weight[t] * free parameter free[t].
 */
typedef struct IrtMapRow
{
	int n;
	const int *free;
	const double *weight;
	double offset;
} IrtMapRow;

/*
 * A model's constraints are such rows, one for each parameter, with `free` ascending. A number from
 * 0 up names a free parameter that all the model's rows share. IRT_OWN_PARAMETER(k) names one that
 * only this group item's rows use; k is below its number of parameters. A parameter whose row is
 * empty is free by itself, and one that is flagged as fixed stays fixed whatever its row.
 */
#define IRT_OWN_PARAMETER(k) (-1 - (k))
#define IRT_MAX_SHARED_PARAMETERS 1000000

/* One item's parameters, for all groups or for one. */
typedef struct IrtGroupItem
{
	int key;   /* index into the model's keys */
	int group; /* index, or IRT_ALL_GROUPS */
	IrtItem item;
	double n;                     /* persons who answered it; 0 in a bank */
	bool regularized;             /* had no estimate without the weak prior */
	bool *fixed;                  /* by parameter, or NULL; read it with the functions below */
	double *covariance;           /* of item.parameters, with zeros for fixed ones; or NULL */
	const IrtMapRow *constraints; /* by parameter, or NULL */
	double link_se[2];            /* of an item that was merged into a bank: see scale_error.h */
} IrtGroupItem;

/* False for an item whose parameters were all given: an anchor, or an item of a bank. */
static inline bool
irt_group_item_estimated(const IrtGroupItem *group_item)
{
	return group_item->fixed != NULL;
}

static inline bool
irt_parameter_fixed(const IrtGroupItem *group_item, int parameter)
{
	return !irt_group_item_estimated(group_item) || group_item->fixed[parameter];
}

/* Whether an item depends on a factor, or may come to in the course of a fit. */
static inline bool
irt_group_item_loads(const IrtGroupItem *group_item, int factor)
{
	return group_item->item.parameters[factor] != 0 || !irt_parameter_fixed(group_item, factor);
}

/* Whether a group's persons take it. */
static inline bool
irt_group_item_serves(const IrtGroupItem *group_item, int group)
{
	return group_item->group == IRT_ALL_GROUPS || group_item->group == group;
}

/*
 * An item's eta at a theta that may be infinite. A slope of 0 ignores its factor, however far off.
 * NaN where infinite factors move eta in opposite ways.
 */
static inline double
irt_eta_limit(const IrtItem *item, const double *theta)
{
	double eta = 0;

	for (int f = 0; f < item->n_factors; f++)
		if (item->parameters[f] != 0)
			eta += item->parameters[f] * theta[f];
	return eta;
}

/* An item that was set aside because everybody gave the same answer. */
typedef struct IrtConstantItem
{
	IrtKey key;
	const IrtFamily *family;
	double n;
} IrtConstantItem;

typedef enum IrtPriorKind
{
	IRT_PRIOR_NONE,
	IRT_PRIOR_NORMAL,      /* mean, SD */
	IRT_PRIOR_LOGNORMAL,   /* mean and SD of the log */
	IRT_PRIOR_BETA,        /* two shapes; a density in the probability */
	IRT_PRIOR_LOGIT_NORMAL /* mean and SD of the logit; a density in the logit */
} IrtPriorKind;

typedef struct IrtPrior
{
	IrtPriorKind kind;
	double arguments[2];
} IrtPrior;

typedef struct IrtPriors
{
	bool given; /* false: each family's defaults */
	IrtPrior by_role[IRT_N_ROLES];
} IrtPriors;

typedef enum IrtWeighting
{
	IRT_UNWEIGHTED,
	IRT_FREQUENCY_WEIGHTS,
	IRT_SAMPLING_WEIGHTS /* scaled to a mean of 1 */
} IrtWeighting;

typedef enum IrtCorrelation
{
	IRT_CORRELATED_BY_STRUCTURE, /* all factors but those nested in another */
	IRT_CORRELATED,
	IRT_UNCORRELATED
} IrtCorrelation;

/* What was asked of a fit, beyond what its items, constraints, priors and weighting show. */
typedef struct IrtSpecification
{
	const IrtFamily *family; /* of items that were given no other; NULL in a model of format 1 */
	IrtLink link;
	IrtCorrelation correlation;
	bool equivalent_groups;
	IrtRules rules;
} IrtSpecification;

/* Why a fit did not converge. */
typedef enum IrtStopCause
{
	IRT_CAUSE_UNKNOWN, /* it did converge, or was stored without the cause */
	IRT_CAUSE_ITERATIONS,
	IRT_CAUSE_STALLED, /* no step gained, though the gradient promised more */
	IRT_CAUSE_INTEGRATION
} IrtStopCause;

typedef struct IrtFitSummary
{
	IrtSpecification specification;
	double n_persons; /* the sum of frequency weights; otherwise a count */
	int64_t n_responses;
	int n_parameters;
	double loglik;
	double log_prior;
	bool converged;
	IrtStopCause stopped_by;
	bool accepted; /* by the user, though not converged */
	int iterations;
	IrtWeighting weighting;
	int n_clusters; /* in which the persons were sampled; or 0 */
	int design_df;  /* those less their strata */
	IrtPriors priors;
	bool latent_regularized; /* a latent parameter ran off without the weak prior */
	bool unequal_forms;    /* their takers differ in ability, which the model does not allow for */
	const char *se_method; /* as docs/methods.md lists them */
	const char *integration; /* the method's name */
	int n_nodes;
	double integration_error; /* estimated, in log-likelihood units */
	uint64_t data_digest;     /* of the answers and weights, not the groups or covariates */
} IrtFitSummary;

typedef struct IrtModel
{
	const char *name; /* a family's, "hybrid" or "bank" */

	int n_items;
	IrtKey *keys;          /* ascending */
	int *first_group_item; /* n_items + 1 */
	/* By key: one group item for all groups, or one for each group that took it, in group order. */
	int n_group_items;
	IrtGroupItem *group_items;
	int n_constant;
	IrtConstantItem *constant; /* ascending by key; none is in `keys` */

	int n_factors;
	IrtKey *factors;  /* names, in the order of the slopes */
	bool exploratory; /* the factors may be rotated */

	bool grouped; /* if not, there is one group and its key means nothing */
	int n_groups;
	IrtKey *groups; /* ascending */
	double *group_n;
	int reference_group;
	int n_covariates;
	const IrtKey *terms; /* their names, ascending (see data/covariates.h); or NULL */

	/*
	 * For each group its means and its whole covariance matrix; then the regression weights,
	 * factors x covariates. Read it with the functions below.
	 */
	double *latent;
	bool *latent_fixed; /* laid out as latent; NULL: none was estimated */
	double *latent_se;  /* laid out as latent, with zeros for fixed values; or NULL */
	const IrtMapRow *latent_constraints; /* laid out as latent, or NULL; see irt_latent_mirror() */
	/* With covariates: each group's means and covariance over its persons' covariates. Or NULL. */
	double *population;

	/* By group, or NULL if every trait is normal; see shape.h. */
	struct IrtShape *shapes;
	const double *shape_basis; /* only while a fit estimates them: knots x IRT_SHAPE_TERMS */

	double *regression_error; /* see regression_error.h; or NULL */
	double *scale_error;      /* see scale_error.h; or NULL */
	/* With several factors, for each group a matrix of its correlations' errors; or NULL. */
	double *correlation_se;
	/* The same for changes between factors that share an origin (see reporting/change.c); or NULL.
	 */
	double *change_se;

	/* The fewest degrees of freedom of any earlier clustered fit that its errors come from; or 0.
	 */
	int inherited_df;

	const IrtItemDesign *design; /* with its effects; or NULL */

	IrtFitSummary *fit; /* NULL for a bank */
} IrtModel;

static inline int
irt_group_size(const IrtModel *model)
{
	return model->n_factors * (1 + model->n_factors);
}

#define IRT_SHAPE_TERMS 22 /* with the mean and variance, three vectors */

/* How many coefficients a group's shape has in the latent array. */
static inline int
irt_shape_size(const IrtModel *model)
{
	return model->shape_basis ? IRT_SHAPE_TERMS : 0;
}

static inline int
irt_latent_size(const IrtModel *model)
{
	return model->n_groups * (irt_group_size(model) + irt_shape_size(model)) +
		   model->n_factors * model->n_covariates;
}

/* The rows of the scale error: a shift and a stretch for each factor. */
static inline int
irt_scale_size(const IrtModel *model)
{
	return 2 * model->n_factors;
}

static inline int
irt_correlations_size(const IrtModel *model)
{
	return model->n_groups * model->n_factors * model->n_factors;
}

static inline double *
irt_latent_mean(const IrtModel *model, int group)
{
	return model->latent + (size_t) group * irt_group_size(model);
}

static inline double *
irt_latent_covariance(const IrtModel *model, int group)
{
	return irt_latent_mean(model, group) + model->n_factors;
}

static inline double *
irt_latent_weights(const IrtModel *model)
{
	return irt_latent_mean(model, model->n_groups);
}

/*
 * The place in the latent array that decides the value at place i. That is i itself, except below
 * the diagonal of a covariance matrix, where it is the element above.
 */
static inline int
irt_latent_mirror(const IrtModel *model, int i)
{
	const int n = model->n_factors, group = i / irt_group_size(model);
	const int covariance = group * irt_group_size(model) + n;
	const int row = (i - covariance) / n, column = (i - covariance) % n;

	return group < model->n_groups && i >= covariance && column < row
			   ? covariance + column * n + row
			   : i;
}

/* A group's means, then its covariance, for a person whose covariates are not known. */
static inline const double *
irt_population(const IrtModel *model, int group)
{
	return model->population ? model->population + (size_t) group * irt_group_size(model)
							 : irt_latent_mean(model, group);
}

/* The mean of a person's prior. covariates may be NULL if the model has none. */
static inline void
irt_prior_mean(const IrtModel *model, int group, const double *covariates, double *mean)
{
	const double *weights = irt_latent_weights(model);

	for (int f = 0; f < model->n_factors; f++)
	{
		mean[f] = irt_latent_mean(model, group)[f];
		for (int c = 0; c < model->n_covariates; c++)
			mean[f] += weights[f * model->n_covariates + c] * covariates[c];
	}
}

/* The group that stands for a group item's persons: its own, or else the reference. */
static inline int
irt_group_item_group(const IrtModel *model, const IrtGroupItem *group_item)
{
	return group_item->group == IRT_ALL_GROUPS ? model->reference_group : group_item->group;
}

/* The mean and variance of direction . theta in a group's population. */
void irt_population_along(const IrtModel *model, int group, const double *direction, double *mean,
						  double *variance);

/* The index of the group item that a group uses for an item, or -1 if the group never took it. */
int irt_model_group_item(const IrtModel *model, int item, int group);

/* The position of a key among the constant items, or -1. */
int irt_model_constant(const IrtModel *model, IrtKey key);

/*
 * A model with room for its items, every group N(0, I), and factors named "theta" if there is one
 * and 1, 2, ... otherwise. The caller fills in keys, group items and group keys, and then indexes
 * it.
 */
IrtModel *irt_model_new(IrtHost *host, int n_items, int n_group_items, int n_factors, int n_groups,
						int n_covariates);

/* Fills in first_group_item from the group items. */
void irt_model_index(IrtModel *model);

/* A copy with numbers and flags of its own. Keys, categories, names and constraints stay shared. */
IrtModel *irt_model_copy(IrtHost *host, const IrtModel *model);

/* The degrees of freedom of its errors, or 0 if their limits are normal. */
int irt_model_df(const IrtModel *model);

/* Adds those of another model, some of whose errors it has taken. That may be the model itself. */
void irt_model_inherit_df(IrtModel *model, const IrtModel *earlier);

/* A model without any constraints has those of its families (see sharing.h). */
bool irt_model_has_constraints(const IrtModel *model);

/* For a change after which they would no longer hold. */
void irt_model_drop_constraints(IrtModel *model);

/* What to do about a fit that did not converge. */
const char *irt_stop_hint(IrtStopCause stop);

/* Refuses a fit that neither converged nor was accepted. */
bool irt_model_require_usable(IrtHost *host, const IrtModel *model);

/* Turns IRT_ALL_GROUPS into the only group, and refuses it if there are several. */
bool irt_model_require_group(IrtHost *host, const IrtModel *model, int *group);

/* Refuses a key that the model neither has nor set aside. `whose` names the model. */
bool irt_model_require_item(IrtHost *host, const IrtModel *model, IrtKey key, const char *whose);

/* Refuses a model with several factors, naming what was asked of it. */
bool irt_model_require_one_factor(IrtHost *host, const IrtModel *model, const char *what);

#endif
