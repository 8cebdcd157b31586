/*
 * The density of a shape (model/shape.h), at z in SDs from the mean. A share of 1 in 100,000 is
 * standard normal whatever the shape. So no theta is impossible, a long test can overrule the
 * prior, and the tails are those that the quadratures expect.
 */
#ifndef IRT_LATENT_MIXTURE_H
#define IRT_LATENT_MIXTURE_H

#include "core/base/random.h"
#include "core/model/shape.h"

/* The log density, and its first two derivatives. */
typedef struct IrtLogDensity
{
	double value;
	double first;
	double second;
} IrtLogDensity;

IrtLogDensity irt_mixture_at(const IrtShape *shape, double z);

/* Adds the log density plus a constant at n values of theta = mean + sd z. */
void irt_mixture_add_logs(const IrtShape *shape, double mean, double sd, double constant,
						  const double *thetas, size_t n, double *sums);

/* A bound on the log density at z and beyond it, where `side` is -1 for below and 1 for above. */
double irt_mixture_log_bound(const IrtShape *shape, double z, int side);

/* The most that the log density curves downwards anywhere. */
static inline double
irt_mixture_precision(const IrtShape *shape)
{
	return shape->sd * shape->sd / (IRT_KNOT_SD * IRT_KNOT_SD);
}

/* How far one must go to the side of -1 or 1 to leave out as little as `sds` leave of a normal. */
double irt_mixture_reach(const IrtShape *shape, double sds, int side);

/* That to either side, and at least `sds`. */
double irt_mixture_radius(const IrtShape *shape, double sds);

double irt_mixture_cdf(const IrtShape *shape, double z);
double irt_mixture_quantile(const IrtShape *shape, double share);
double irt_mixture_draw(const IrtShape *shape, IrtRandom *random);

/*
 * The derivatives of the log weights in the coefficients of a basis. Both have a row of
 * IRT_SHAPE_TERMS for each knot.
 */
void irt_mixture_effects(const IrtShape *shape, const double *basis, double *effects);

/* Adds the derivatives of the log density at z in those coefficients. */
void irt_mixture_add_scores(const IrtShape *shape, const double *effects, double z, double *scores);

#endif
