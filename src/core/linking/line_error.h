/*
 * Arithmetic on the scale error (model/scale_error.h) of one factor: the covariance of the shift
 * and the stretch in theta + shift + stretch * theta. A linking's error is one too.
 */
#ifndef IRT_LINKING_LINE_ERROR_H
#define IRT_LINKING_LINE_ERROR_H

#include <math.h>

#include "core/latent/trait.h"
#include "core/model/scale_error.h"

typedef struct IrtLineError
{
	double shift, both, stretch;
} IrtLineError;

/* The same error, on the scale slope * theta + intercept. */
static inline IrtLineError
irt_line_error_moved(IrtLineError e, double slope, double intercept)
{
	return (IrtLineError){slope * slope * e.shift - 2 * slope * intercept * e.both +
							  intercept * intercept * e.stretch,
						  slope * e.both - intercept * e.stretch, e.stretch};
}

static inline IrtLineError
irt_line_error_sum(IrtLineError a, double times, IrtLineError b)
{
	return (IrtLineError){a.shift + times * b.shift, a.both + times * b.both,
						  a.stretch + times * b.stretch};
}

/* The covariance of two quantities, given how a shift and a stretch move each. */
static inline double
irt_line_error_between(IrtLineError e, const double *a, const double *b)
{
	return a[0] * b[0] * e.shift + (a[0] * b[1] + a[1] * b[0]) * e.both + a[1] * b[1] * e.stretch;
}

/* A model's. The scale of a fit without standard errors is still that of a sample. */
static inline IrtLineError
irt_line_error_of(IrtHost *host, const IrtModel *model)
{
	IrtModel sampled = *model;

	if (!model->latent_se && model->latent_fixed)
		sampled.latent_se = IRT_NEW(host, double, irt_latent_size(model));

	const double *error = irt_scale_error(host, &sampled);

	return (IrtLineError){error[0], error[1], error[3]};
}

/*
 * What the items of a specific factor share, as an error of the general factor's line for an item
 * with the same slope on both. The fit holds at 0 the regression of the one on the other, but in
 * the sample its height and its slope are off by chance. `scale_error` is the model's.
 */
static inline IrtLineError
irt_specific_error(const IrtModel *model, const double *scale_error, int general, int specific)
{
	const IrtTrait trait = irt_trait_population(model, model->reference_group, general);
	const double height = scale_error[2 * (size_t) specific * (irt_scale_size(model) + 1)];

	return irt_line_error_moved((IrtLineError){height, 0, height / (trait.sd * trait.sd)}, 1,
								trait.mean);
}

/* How it is shown: as the errors of the two constants of a line onto this scale. */
typedef struct IrtConstantErrors
{
	double slope_se, intercept_se, correlation;
} IrtConstantErrors;

static inline IrtConstantErrors
irt_constant_errors(IrtLineError error, double slope, double intercept)
{
	const IrtLineError e = irt_line_error_moved(error, 1, -intercept);
	const double product = sqrt(e.shift * e.stretch);

	return (IrtConstantErrors){fabs(slope) * sqrt(e.stretch), sqrt(e.shift),
							   product == 0 ? 0 : copysign(1, slope) * e.both / product};
}

#endif
