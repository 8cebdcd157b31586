/*
 * The shape of a trait that is not normal, apart from its mean and variance. It is a spline of
 * normal curves on evenly spaced knots (Komarek, Lesaffre and Hilton, 2005), moved and stretched to
 * mean 0 and variance 1. So any weights make a shape, and they are all that a model stores.
 * latent/mixture.h has its density. Only a model of one factor and no covariates has shapes.
 */
#ifndef IRT_MODEL_SHAPE_H
#define IRT_MODEL_SHAPE_H

#include "core/model/model.h"

#define IRT_MAX_KNOTS 1000

/* Each curve's SD, in gaps between knots. Equal weights then give a density level to 3e-5. */
#define IRT_KNOT_SD 0.75

typedef struct IrtShape
{
	int n; /* 0 for a normal trait */
	double *weights;

	/* These follow from the weights. Knot k lies at (k - mean) / sd. */
	double total;
	double mean;
	double sd;
} IrtShape;

/* Sets what follows from the weights. */
void irt_shape_update(IrtShape *shape);

/* NULL for a normal trait. */
static inline const IrtShape *
irt_shape_of(const IrtModel *model, int group)
{
	return model->shapes && model->shapes[group].n > 0 ? &model->shapes[group] : NULL;
}

/* Gives a group a shape, which keeps the weights; or with n of 0 a normal trait. */
void irt_model_set_shape(IrtHost *host, IrtModel *model, int group, double *weights, int n);

/* For a change of theta's sign. */
void irt_model_mirror_shapes(IrtModel *model);

bool irt_shapes_validate(IrtHost *host, const IrtModel *model);

/*
 * While a fit estimates a shape, the log weights are a sum of IRT_SHAPE_TERMS cosines, plus the
 * quadratic that keeps the knots in their places. Without cosines that is a normal trait. Their
 * coefficients are at the end of the latent array, by group. All groups have the same number of
 * knots.
 */
#define IRT_FITTED_KNOTS 61
#define IRT_MOST_FITTED_KNOTS 121

static inline double *
irt_shape_terms(const IrtModel *model, int group)
{
	return irt_latent_weights(model) + (size_t) group * IRT_SHAPE_TERMS;
}

/* Makes room for the coefficients, which are 0 and free, and gives every group their shape. */
void irt_model_free_shapes(IrtHost *host, IrtModel *model);

/* Gives those shapes n knots over the same range, and the cosines for those. */
void irt_model_set_knots(IrtHost *host, IrtModel *model, int n);

/* Sets the weights of such a shape from logs, which they hold at first, and that quadratic. */
void irt_shape_from_logs(IrtShape *shape);

/* Whether that quadratic was found, which it may not be for wild coefficients. */
bool irt_shape_in_place(const IrtShape *shape);

/* Brings the shapes up to date with the coefficients. */
void irt_model_update_shapes(IrtModel *model);

#endif
