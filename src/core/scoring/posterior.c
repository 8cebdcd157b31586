/*
 * The posterior along one factor, by the trapezoid rule. For a smooth density that rule's error
 * falls exponentially with the step h (Trefethen and Weideman, 2014): as exp(-2 pi^2 sd^2 / h^2)
 * for a normal one, and as exp(-2 pi^2 / (a h)) for a logistic factor of slope a.
 */
#include <math.h>

#include "core/base/vector.h"
#include "core/scoring/one_factor.h"

/* Each of these leaves an error of about 1e-7. */
#define STEPS_PER_SD 0.9
#define STEPS_PER_LOGIT 0.85
#define NEGLIGIBLE_DROP 17.0

/* With guessing or a shape there may be a second peak far off, where little mass adds much
 * variance. */
#define NEGLIGIBLE_DROP_WITH_GUESSING 24.0

IRT_VECTORIZED static IrtPosterior
summarize(const IrtWindow *window, IrtTrait prior)
{
	const double step = irt_level_step(window->level);
	double *weights = window->values, total = 0, centre = 0, spread = 0;
	const int n = window->n;

	for (int q = 0; q < n; q++)
		weights[q] -= window->highest;
	irt_exp(weights, (size_t) n);
	for (int q = 0; q < n; q++)
	{
		total += weights[q];
		centre += weights[q] * q;
	}

	const double scale = 1 / total;

	centre *= scale;
	for (int q = 0; q < n; q++)
	{
		weights[q] *= scale;
		spread += weights[q] * (q - centre) * (q - centre);
	}
	return (IrtPosterior){.n_nodes = n,
						  .first = (double) window->first * step,
						  .step = step,
						  .weights = weights,
						  .mean = ((double) window->first + centre) * step,
						  .variance = spread * step * step,
						  .log_marginal =
							  window->highest + irt_trait_log_peak(&prior) + log(total * step)};
}

IrtPosterior
irt_integrate_posterior(const IrtLikelihood *likelihood, IrtTrait prior, int refinement,
						double largest_step, double *buffer)
{
	const IrtRoughness *roughness = &likelihood->roughness;
	const double for_width = STEPS_PER_SD * sqrt(roughness->curvature + prior.precision);
	const double for_slopes = STEPS_PER_LOGIT * roughness->steepness;
	const int needed = irt_level_for(IRT_MAX(for_width, for_slopes));
	const int asked =
		irt_level_for(IRT_MAX(refinement * irt_level_step(-needed), 1 / largest_step));
	const IrtWindowRequest request = {.likelihood = likelihood,
									  .prior = prior,
									  .max_nodes = IRT_MAX_NODES,
									  .drop = roughness->concave && !prior.shape
												  ? NEGLIGIBLE_DROP
												  : NEGLIGIBLE_DROP_WITH_GUESSING,
									  .level = asked};
	const IrtWindow window = irt_window_find(&request, buffer);
	IrtPosterior posterior = summarize(&window, prior);

	posterior.imprecise = window.level < needed;
	return posterior;
}
