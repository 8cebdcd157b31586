#include "core/scoring/mode.h"

#include <math.h>

#include "core/base/linalg.h"
#include "core/base/solve.h"

#define MAX_ITERATIONS 200
#define MAX_HALVINGS 60
/* A step must gain this share of what its slope promises (Armijo, 1966). */
#define SUFFICIENT_GAIN 0.1
#define ROUNDING 1e-14

typedef struct Point
{
	double theta[IRT_MAX_FACTORS];
	double value;
	double gradient[IRT_MAX_FACTORS];
	double curvature[IRT_MAX_FACTORS * IRT_MAX_FACTORS]; /* the lower triangle */
} Point;

static void
evaluate_prior(const IrtModeProblem *problem, Point *point)
{
	const int n = problem->n_factors;

	point->value = 0;
	memcpy(point->curvature, problem->prior_precision, (size_t) n * n * sizeof(double));
	for (int f = 0; f < n; f++)
	{
		double slope = 0;

		for (int g = 0; g < n; g++)
			slope +=
				problem->prior_precision[f * n + g] * (problem->prior_mean[g] - point->theta[g]);
		point->gradient[f] = slope;
		point->value += slope * (point->theta[f] - problem->prior_mean[f]) / 2;
	}
}

static void
add_batch(const IrtAnswerBatch *batch, int n, bool concave_only, Point *point)
{
	for (int i = 0; i < batch->n; i++)
	{
		const double *slopes = batch->items[i]->parameters;
		const double curvature = concave_only && batch->second[i] > 0 ? 0 : -batch->second[i];

		point->value += batch->log_p[i];
		for (int f = 0; f < n; f++)
		{
			if (slopes[f] == 0)
				continue;
			point->gradient[f] += batch->first[i] * slopes[f];
			for (int g = 0; g <= f; g++)
				point->curvature[f * n + g] += curvature * slopes[f] * slopes[g];
		}
	}
}

static void
evaluate(const IrtModeProblem *problem, bool concave_only, Point *point)
{
	IrtAnswerBatch batch;

	evaluate_prior(problem, point);
	for (int done = 0; done < problem->n_answers; done += batch.n)
	{
		batch.n = IRT_MIN(problem->n_answers - done, IRT_ANSWER_BATCH);
		for (int i = 0; i < batch.n; i++)
		{
			batch.items[i] = &problem->group_items[problem->answers[done + i].group_item].item;
			batch.categories[i] = problem->answers[done + i].category;
			batch.eta[i] = irt_item_eta(batch.items[i], point->theta);
		}
		irt_answers_evaluate(&batch);
		add_batch(&batch, problem->n_factors, concave_only, point);
	}
}

static bool
factorize(const double *matrix, int n, double *factor)
{
	return irt_cholesky_small(memcpy(factor, matrix, sizeof(double) * n * n), n);
}

typedef struct Trial
{
	const IrtModeProblem *problem;
	Point *point;
} Trial;

static double
log_density_at(void *context, const double *theta)
{
	const Trial *trial = context;

	memcpy(trial->point->theta, theta, trial->problem->n_factors * sizeof(double));
	evaluate(trial->problem, false, trial->point);
	return trial->point->value;
}

bool
irt_mode_find(const IrtModeProblem *problem, IrtMode *mode)
{
	const int n = problem->n_factors;
	const size_t size = (size_t) n * sizeof(double);
	Point points[2];

	memcpy(points[0].theta, mode->theta, size);
	evaluate(problem, false, &points[0]);
	for (int iteration = 0;; iteration++)
	{
		Point *point = &points[iteration % 2], *next = &points[1 - iteration % 2];
		double step[IRT_MAX_FACTORS], theta[IRT_MAX_FACTORS], rate = 0;

		if (!factorize(point->curvature, n, mode->factor))
		{
			evaluate(problem, true, point);
			factorize(point->curvature, n, mode->factor);
		}
		memcpy(mode->theta, point->theta, size);
		mode->log_density = point->value;

		memcpy(step, point->gradient, size);
		irt_cholesky_solve(mode->factor, n, step, 1);
		for (int f = 0; f < n; f++)
			rate += step[f] * point->gradient[f];
		if (rate <= problem->tolerance * problem->tolerance)
			return true;

		const double least = point->value - ROUNDING * (1 + fabs(point->value));
		const IrtStep newton = {n, point->theta, step, least, SUFFICIENT_GAIN * rate, MAX_HALVINGS};

		if (iteration == MAX_ITERATIONS || !isfinite(rate) ||
			!irt_halve_step(log_density_at, &(Trial){problem, next}, newton, theta))
			return false;
	}
}

void
irt_mode_covariance(const IrtMode *mode, int n_factors, double *covariance)
{
	for (int f = 0; f < n_factors; f++)
	{
		double *row = covariance + (size_t) f * n_factors;

		for (int g = 0; g < n_factors; g++)
			row[g] = f == g;
		irt_cholesky_solve(mode->factor, n_factors, row, 1);
		for (int g = 0; g < f; g++)
			row[g] = covariance[g * n_factors + f];
	}
}
