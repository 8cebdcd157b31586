/*
 * Carries the error of an item's estimates into anything computed from them, by the delta method.
 * Results belong to the host.
 */
#ifndef IRT_LINKING_ITEM_ERRORS_H
#define IRT_LINKING_ITEM_ERRORS_H

#include "core/model/model.h"

/* Of an item's variance: what is left once the scale's is taken out cannot be trusted below it. */
#define IRT_LEAST_OWN_SHARE 0.05

/* Computes some numbers from an item. */
typedef void IrtItemFunction(void *context, const IrtItem *item, double *values);

typedef struct IrtItemErrors
{
	int n_parameters;
	const double *covariance; /* of the parameters; NULL if nothing is known of their error */
	bool with_scale;          /* it includes the error that all the model's items share */
	double *values;
	double *gradients; /* values x parameters */
} IrtItemErrors;

/* With one factor, an item without standard errors gets rough ones, from its number of answers. */
IrtItemErrors irt_item_errors(IrtHost *host, const IrtModel *model, const IrtGroupItem *group_item,
							  IrtItemFunction *function, void *context, int n_values);

/* The covariance of two of the values. */
double irt_errors_between(const IrtItemErrors *errors, int first, int second);

#endif
