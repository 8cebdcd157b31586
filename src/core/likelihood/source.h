/*
 * All that a fit learns from its data: questions about a model, whose answers add up over persons,
 * and the source that answers them. One value in memory is a source; so are chunks on other
 * servers. Statistics belong to the host.
 */
#ifndef IRT_LIKELIHOOD_SOURCE_H
#define IRT_LIKELIHOOD_SOURCE_H

#include "core/base/links.h"
#include "core/data/covariates.h"
#include "core/data/margins.h"
#include "core/integrate/quadrature.h"
#include "core/model/parameter_map.h"
#include "core/latent/statistics.h"
#include "core/likelihood/splits.h"

typedef enum IrtQuestion
{
	IRT_ASK_LINKS,    /* which group items are joined through persons */
	IRT_ASK_LOGLIK,   /* the log-likelihood alone */
	IRT_ASK_GRADIENT, /* with gradient, information and moments */
	IRT_ASK_TAKERS,   /* a sketch of who took each group item; see information/takers.c */
	IRT_ASK_OBSERVED, /* the observed information of all free parameters */
	IRT_ASK_SANDWICH, /* that, and the meat */
	IRT_ASK_TOGETHER, /* how often each group item was given with some blocks of items; see splits.h
					   */
	IRT_ASK_SIDES,    /* the scores of those who had such a block, and of the others */
	IRT_ASK_ASSOCIATIONS, /* see associations.h */
	IRT_ASK_COVARIATES,   /* the products of those within their limits */
	IRT_ASK_LEVELS,       /* where each group item's takers stand; see associations.h */
	IRT_N_QUESTIONS
} IrtQuestion;

static inline bool
irt_asks_splits(IrtQuestion question)
{
	return question == IRT_ASK_TOGETHER || question == IRT_ASK_SIDES;
}

/* Whether it is asked before the search, when the model has no population yet. */
static inline bool
irt_asks_before_search(IrtQuestion question)
{
	return question == IRT_ASK_LINKS || question == IRT_ASK_ASSOCIATIONS ||
		   question == IRT_ASK_COVARIATES;
}

/* Whether the answer takes a quadrature. */
static inline bool
irt_asks_posteriors(IrtQuestion question)
{
	return !irt_asks_before_search(question) && !irt_asks_splits(question) &&
		   question != IRT_ASK_TAKERS && question != IRT_ASK_LEVELS;
}

/* Whether the answer has the whole matrix of observed information. */
static inline bool
irt_asks_matrix(IrtQuestion question)
{
	return question == IRT_ASK_OBSERVED || question == IRT_ASK_SANDWICH;
}

#define IRT_MOST_SCORES 32
#define IRT_SKETCH_SIZE 8

typedef struct IrtRequest
{
	IrtQuestion question;
	const IrtModel *model;
	const IrtParameterMap *map;
	IrtQuadrature quadrature;
	const double *centre;       /* taken off every person's covariates; or NULL */
	double fraction;            /* of the patterns to read; the answer is not scaled up */
	const IrtSplitItem *splits; /* by group item, for the questions about them */
	const double *limits; /* of the centred covariates, past which a value is an outlier; or NULL */
	const double *scores; /* for associations: n_scores for each category, aligned */
	int n_scores;         /* a multiple of IRT_LANES */
	bool by_item;         /* with the observed matrix, also each group item's own part of it */
	bool shape_information; /* with the gradient, also that in each group's moments */
	/* If there are any: the observed matrix is of their persons only, and comes with their totals.
	 */
	IrtClusters clusters;
	const IrtCovariateMap *covariates; /* NULL if the data's are the model's */
} IrtRequest;

/* A cluster's totals are its scores in the free parameters, then in these, then its groups'
 * weights. */
static inline size_t
irt_cluster_item_columns(const IrtRequest *request)
{
	return request->by_item ? (size_t) request->map->first_full[request->model->n_group_items] : 0;
}

static inline size_t
irt_cluster_width(const IrtRequest *request)
{
	return (size_t) request->map->n_free + irt_cluster_item_columns(request) +
		   (size_t) request->model->n_groups;
}

/* One array, with views of the parts that the question asked for. The others are NULL. */
typedef struct IrtStats
{
	int n_links;
	int *links; /* the sets of group items that persons join. They are not summed. */

	size_t n_values;
	double *values;

	double *takers; /* IRT_SKETCH_SIZE weighted sums for each group item, aligned */
	double *together;
	double *sides;
	double *totals;   /* associations, by category: n_scores sums of its persons' totals, */
	double *squares;  /* the sum of those totals' squared lengths, */
	double *choices;  /* and the persons' weight */
	double *products; /* by group, a lower triangle as in IrtMargins; outliers count as 0 */
	double *within;   /* by covariate: the weight of the values that are no outliers */
	double *loglik;
	double *gradient; /* in the group items' full parameters */
	/* A square matrix for each group item: as if theta were known, or by_item the observed. */
	double *information;
	double *moments;  /* see irt_moments() */
	double *outlying; /* with limits: the products of persons with outliers, by what they tell */
	double *cluster_totals; /* a row of irt_cluster_width() for each of the request's clusters */
	double *item_meat;      /* by_item: the meat, laid out as `information` */
	double *observed;       /* n_free x n_free, in the lower triangle */
	double *meat;           /* the same for the persons' weighted scores */
	/*
	 * With several factors, what the covariates add to a person's prior means beyond their group's:
	 * its totals by cluster, group and factor; and its meat, a square matrix for each group.
	 */
	double *cluster_predictions;
	double *prediction_meat;
} IrtStats;

IrtStats irt_stats_new(IrtHost *host, const IrtRequest *request);

/* The n_values that it would have. */
size_t irt_stats_size(const IrtRequest *request);

/* Makes it the answer for no persons. */
void irt_stats_clear(IrtStats *stats);

/* As if every person's weight were multiplied. */
void irt_stats_scale(IrtStats *stats, double scale);

/* The gradient of the log-likelihood in the free parameters. */
void irt_stats_gradient(IrtHost *host, const IrtRequest *request, const IrtStats *stats,
						double *gradient);

typedef struct IrtSource
{
	const IrtMargins *margins;

	/* Readies the source for models of this structure. It may keep what it allocates. */
	bool (*prepare)(struct IrtSource *source, IrtHost *host, const IrtRequest *request);

	/* Fills in statistics made for the request, and releases whatever else it allocates. */
	bool (*answer)(struct IrtSource *source, IrtHost *host, const IrtRequest *request,
				   IrtStats *stats);
} IrtSource;

/* Prepares, answers, and releases all that this took. The source must be prepared again after. */
bool irt_source_ask_once(IrtSource *source, IrtHost *host, const IrtRequest *request,
						 IrtStats *stats);

/* How many scores a request for associations has. */
size_t irt_request_n_scores(const IrtRequest *request);

#endif
