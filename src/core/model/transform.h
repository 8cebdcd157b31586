/* Puts a model on other axes, without changing any probability. */
#ifndef IRT_MODEL_TRANSFORM_H
#define IRT_MODEL_TRANSFORM_H

#include "core/model/model.h"

/*
 * Old theta is matrix * new theta, and `inverse` is that matrix's inverse. The model changes in
 * place, and loses its standard errors.
 */
void irt_model_change_axes(IrtHost *host, IrtModel *model, const double *matrix,
						   const double *inverse);

/* Adds to one factor's theta, in place. Standard errors stay as they were. */
void irt_model_move_origin(IrtModel *model, int factor, double move);

#endif
