/*
 * The default prior, which is estimated from the items themselves (empirical Bayes: Mislevy, 1986).
 *
 * It says that the items of a bank are alike. Their slopes lie about one size, forwards or
 * reversed; their difficulties about one place; their steps about one spacing; their asymptotes
 * about one level. Each of these statements is a normal "term" in an item's parameters.
 *
 * The centres are fitted by least squares at every evaluation. So the prior follows the items when
 * theta's origin or unit changes, and cannot pull on either: without that, thousands of items
 * would stretch the scale of a few persons. The variances, and the direction of each item, are
 * learnt between searches. Only pooled items feel the prior, but all items inform it.
 * Everything belongs to the host.
 */
#ifndef IRT_FITTING_SEARCH_POOLING_H
#define IRT_FITTING_SEARCH_POOLING_H

#include "core/likelihood/source.h"

/* Who took an item (targeting.h), in SDs of the reference population on its main factor. */
typedef struct IrtAim
{
	double takers;   /* their mean, from the population's */
	double level;    /* the same, from that of all items' takers */
	double variance; /* of the level, as an estimate of where the item was aimed */
	double spread;   /* the variance of the trait among them */
	double blind;    /* the probability that the item was given regardless of the trait */
	double exposure; /* from -1 to 1: how often it was given, against the usual item */
} IrtAim;

typedef struct IrtPooling IrtPooling;

/* `pooled` is by group item. NULL if none is. It follows the model's values from then on. */
IrtPooling *irt_pooling_new(IrtHost *host, const IrtModel *model, const IrtParameterMap *map,
							const bool *pooled, bool complete);

/* Tells it the directions of items that other data measured. */
void irt_pooling_count_votes(IrtPooling *pooling, int n_forwards, int n_reversed);

/* Goes on from the model, after its axes changed. */
void irt_pooling_restart(IrtPooling *pooling);

/* Adds the prior to whatever gradient and information the statistics have, which are over `map`. */
void irt_pooling_add(IrtPooling *pooling, const IrtParameterMap *map, IrtStats *stats);

/* At the last irt_pooling_add(), less its value at the centres. */
double irt_pooling_log_prior(const IrtPooling *pooling);

/* Whether its correction for the bias of modes (pooling_lifts.h) is missing or out of date. */
bool irt_pooling_needs_lifts(const IrtPooling *pooling);

/* Finds that correction alone, from the statistics of a gradient that need not be near a maximum.
 */
void irt_pooling_start_lifts(IrtPooling *pooling, const IrtStats *stats);

/*
 * The asymptotes of all items can move with their centre more cheaply than each alone. This sets
 * the vector over the free parameters whose outer product the prior's information loses by that,
 * for guessing (level 0) or slips (1). False if no item has the level.
 */
bool irt_pooling_level_coupling(const IrtPooling *pooling, int level, double *coupling);

#define IRT_POOLED_LEVELS 2

/*
 * Estimates the variances and directions anew, near a maximum. `stats` are those of a gradient
 * there, with the prior in them. `aims` may be NULL, and must outlive the pooling. Returns the
 * largest relative change.
 */
double irt_pooling_learn(IrtPooling *pooling, const IrtStats *stats, const IrtAim *aims);

/*
 * Learns again and again at one point, until nothing changes, and leaves the new prior in `stats`.
 * At another fit's estimates this finds that fit's prior, without a pass over the data.
 */
void irt_pooling_settle(IrtPooling *pooling, IrtStats *stats, const IrtAim *aims);

/* Whether, at the last learning, far more items may be reversed than the prior allows for. */
bool irt_pooling_misdirected(const IrtPooling *pooling);

/* The prior of a binary item on the first factor, in the form that users give one. */
IrtPriors irt_pooling_priors(const IrtPooling *pooling);

#endif
