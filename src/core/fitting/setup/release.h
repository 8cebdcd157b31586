/*
 * Turns the anchors of a setup into estimated items, whose prior is what their own fit found.
 *
 * An item's stored covariance has three parts: the error of parameters that it shares with other
 * items, the error of the scale, and its own. New answers to one item reduce only the last. So
 * shared parameters are held, the prior has the own error, and the other two are added back
 * afterwards. Everything belongs to the host.
 */
#ifndef IRT_FITTING_SETUP_RELEASE_H
#define IRT_FITTING_SETUP_RELEASE_H

#include "core/fitting/search/earlier.h"
#include "core/fitting/setup/setup.h"

/* The matrices are square, over the item's parameters. */
typedef struct IrtReleased
{
	bool *fixed;        /* as the item is to be stored; NULL if it was not released */
	double *shared;     /* the covariance that its shared parameters give it */
	double *projection; /* onto the ways in which it can move alone */
	double scale_share; /* of the scale error, which its covariance was found to include */
} IrtReleased;

/*
 * Releases one group item, which `before` stands for in the earlier model, and sets its prior. An
 * item without an error of its own stays an anchor.
 */
IrtReleased irt_release_item(const IrtSetup *setup, int e, const IrtGroupItem *before,
							 const double *scale_error, IrtEarlier *earlier);

/* Adds to an updated item's covariance what was left out of its prior. */
void irt_released_errors(IrtHost *host, const IrtReleased *released, const double *scale_error,
						 IrtGroupItem *group_item);

#endif
