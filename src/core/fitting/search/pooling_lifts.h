/*
 * Takes the bias of joint modes out of what pooled items share.
 *
 * An item is estimated at its posterior mode, as if it were then known. For one item that hardly
 * matters. But the bank's centres, a common slope or guessing, and the origin and unit of theta add
 * up the error of all items, so slopes and guessing would come out too low however many there are.
 *. They should maximize the likelihood with the items integrated out.
 * Linear terms of the log prior have this effect: a "pull" on each centre, and a "lift" on each
 * parameter. That of a latent variance multiplies its log.
 */
#ifndef IRT_FITTING_SEARCH_POOLING_LIFTS_H
#define IRT_FITTING_SEARCH_POOLING_LIFTS_H

#include "core/fitting/search/pooling_terms.h"

/* Sets the lifts from irt_answers_information(), and returns a measure of their change. */
double irt_pooling_lift(IrtPooling *pooling, const double *of_answers);

bool irt_pooling_has_asymptotes(const IrtPooling *pooling);

/* Adds the latent lifts to a gradient over the free parameters; returns their log prior. */
double irt_pooling_lift_latent(const IrtPooling *pooling, double *gradient);

#endif
