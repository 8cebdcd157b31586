/* The checks that every stored model has passed, so that any of them is safe to use and print. */
#ifndef IRT_MODEL_VALIDATE_H
#define IRT_MODEL_VALIDATE_H

#include "core/model/model.h"

/* The limits on a model's counts, for a caller that is about to allocate one. */
bool irt_model_validate_counts(IrtHost *host, int64_t n_items, int n_factors, int n_groups,
							   int n_covariates);

/* Checks everything about a model; the arrays must be as long as its counts say. */
bool irt_model_validate(IrtHost *host, const IrtModel *model);

#endif
