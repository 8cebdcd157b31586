/*
 * The error of a model's scale, which all its estimates share.
 *
 * A fit takes the origin and unit of theta from a sample of persons, or from anchors that were
 * themselves estimated. So on each factor its theta is the true theta + shift + stretch * theta.
 * That error does not average out over items, and whatever is linked to the model inherits it. The
 * scale error is the covariance of the shifts and stretches: factor f's are at 2 f and 2 f + 1.
 * An item's stored covariance includes it. Results belong to the host.
 *
 * Items that are merged into a bank of one factor also share the error of their link to its scale.
 * Each keeps that as `link_se`: a shift in the population's SDs, and a stretch about its mean.
 */
#ifndef IRT_MODEL_SCALE_ERROR_H
#define IRT_MODEL_SCALE_ERROR_H

#include "core/model/model.h"

/* How each shift and stretch moves an item: irt_scale_size() rows of its parameters. */
void irt_scale_directions(const IrtItem *item, double *directions);

/*
 * A copy of the model's scale error. A fit that has standard errors but stored none gets that of
 * its reference group's sample. A model without standard errors has zeros.
 */
double *irt_scale_error(IrtHost *host, const IrtModel *model);

/* Adds what items with this `link_se` share to a scale error of the model. */
void irt_scale_error_add_link(const IrtModel *model, const double link_se[2], double *error);

/* Gives a group item of `source` the `link_se` that it has in `bank`. */
void irt_scale_error_set_link(IrtHost *host, const IrtModel *bank, const IrtModel *source,
							  IrtGroupItem *group_item);

/* Adds to the covariance of an item's parameters what a scale error gives them. */
void irt_scale_error_add_to_item(IrtHost *host, const IrtItem *item, const double *error,
								 double *covariance);

/*
 * Adds an independent error of the scale, or takes one off if it is negative. It goes in place
 * into the scale error, each item's covariance, and the errors of the free latent parameters.
 */
void irt_scale_error_add(IrtHost *host, IrtModel *model, const double *error);

#endif
