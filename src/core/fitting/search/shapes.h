/*
 * What the objective keeps for each group while it estimates shapes: their information, and a prior
 * on the group's unit. The unit is its SD in logits: the SD of theta times the size of the slopes.
 * It belongs to the host.
 */
#ifndef IRT_FITTING_SEARCH_SHAPES_H
#define IRT_FITTING_SEARCH_SHAPES_H

#include "core/likelihood/source.h"
#include "core/latent/statistics.h"

typedef struct IrtShapeState
{
	double unit_precision; /* of a normal prior about 0 */
	/* From irt_shape_information(), near the point last evaluated; and where it was found. */
	double information[IRT_SHAPE_SCORES * IRT_SHAPE_SCORES];
	double variance;
	double squared_unit;
	int n_knots;
	double weights[IRT_MOST_FITTED_KNOTS];
} IrtShapeState;

/* Whether a group has moved so far that its information must be found again. */
bool irt_shapes_moved(const IrtModel *model, const IrtShapeState *states);

/* Takes the information from statistics that were asked for it. */
void irt_shapes_keep(IrtHost *host, const IrtModel *model, const IrtStats *stats,
					 IrtShapeState *states);

/* Whether a step may lead from a shape with these weights to this one. */
bool irt_shape_within_step(const double *weights, const IrtShape *shape);

double irt_squared_unit(const IrtModel *model, int group);

/* Adds to the gradient over the free parameters. Returns the log priors, less their values at 0. */
double irt_add_unit_priors(const IrtModel *model, const IrtParameterMap *map,
						   const IrtShapeState *states, double *gradient);

#endif
