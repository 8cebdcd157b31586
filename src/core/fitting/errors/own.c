#include "core/fitting/errors/own.h"

#include <math.h>

#include "core/base/linalg.h"
#include "core/base/vector.h"

/* Added to a diagonal, in proportion, so that a direction without information still inverts. */
#define RIDGE 1e-10
#define LEAST_SQUARED_JACOBIAN 1e-60

/* The search's scale bends. Under a prior that bend is part of the posterior's curvature. */
IrtMaximum
irt_maximum(const IrtSearch *search)
{
	const IrtObjective *objective = &search->objective;
	const struct IrtPointDetails *details = search->at.details;
	const int n = objective->map->n_free;
	IrtMaximum maximum = {.host = objective->host,
						  .objective = objective,
						  .model = objective->model,
						  .map = objective->map,
						  .stats = &details->stats,
						  .priors = IRT_NEW(objective->host, double, n),
						  .bounds = IRT_NEW(objective->host, double, n)};

	for (int i = 0; i < n; i++)
	{
		const double jacobian = irt_objective_jacobian(objective, search->at.x, i);
		double *curvatures = details->prior_curvature[i] != 0 ? maximum.priors : maximum.bounds;

		curvatures[i] = (details->prior_curvature[i] + details->transform_curvature[i]) /
						fmax(jacobian * jacobian, LEAST_SQUARED_JACOBIAN);
	}
	return maximum;
}

/* A prior goes on the first full parameter that depends on its free one alone. */
double *
irt_own_with_priors(const IrtMaximum *maximum, int e, const double *matrix)
{
	const IrtParameterMap *map = maximum->map;
	const IrtMapRow *rows = map->rows + map->first_full[e];
	const size_t n = (size_t) irt_maximum_size(maximum, e);
	double *sum = irt_earlier_information(maximum->host, maximum->objective->earlier,
										  maximum->model, e, matrix);

	for (int own = map->first_free[e]; own < map->first_free[e + 1]; own++)
		for (size_t i = 0; maximum->priors[own] > 0 && i < n; i++)
			if (rows[i].n == 1 && rows[i].free[0] == own)
			{
				sum[i * n + i] += maximum->priors[own] / pow(rows[i].weight[0], 2);
				break;
			}
	return sum;
}

void
irt_add_transformed(IrtHost *host, double *sum, double scale, const double *outer, int m, int n,
					const double *inner)
{
	const IrtMark mark = irt_mark(host);
	double *half = IRT_NEW_RAW(host, double, (size_t) m *n);

	irt_multiply(m, n, n, 1, outer, false, inner, false, 0, half);
	irt_multiply(m, m, n, scale, half, false, outer, true, 1, sum);
	irt_release(host, mark);
}

double *
irt_own_covariance(const IrtMaximum *maximum, int e, const double *information)
{
	const IrtParameterMap *map = maximum->map;
	const IrtMapRow *rows = map->rows + map->first_full[e];
	const int n = irt_maximum_size(maximum, e), first = map->first_free[e];
	const int n_own = map->first_free[e + 1] - first;
	double *covariance = IRT_NEW(maximum->host, double, (size_t) n *(n + 3 * n_own));
	double *by_full = covariance + (size_t) n * n, *by_own = by_full + (size_t) n * n_own;
	double *inverse = by_own + (size_t) n * n_own;

	for (int i = 0; i < n; i++)
		for (int t = 0; t < rows[i].n; t++)
		{
			const int own = rows[i].free[t] - first;

			if (own >= 0 && own < n_own)
				by_full[i * n_own + own] = by_own[own * n + i] = rows[i].weight[t];
		}
	irt_add_transformed(maximum->host, inverse, 1, by_own, n_own, n,
						irt_own_with_priors(maximum, e, information));
	for (int own = 0; own < n_own; own++)
		inverse[own * n_own + own] += RIDGE * (fabs(inverse[own * n_own + own]) + RIDGE);
	if (!irt_invert(inverse, n_own))
		return NULL;
	irt_add_transformed(maximum->host, covariance, 1, by_full, n, n_own, inverse);
	return covariance;
}

double *
irt_own_fisher_covariance(const IrtMaximum *maximum, int e)
{
	const size_t n = (size_t) irt_maximum_size(maximum, e);
	double *covariance = irt_own_covariance(maximum, e, irt_fisher_information(maximum, e));

	return covariance ? covariance : IRT_NEW(maximum->host, double, n *n);
}

double
irt_shared_information(const IrtMaximum *maximum, int free)
{
	double total = 0;

	for (int e = 0; e < maximum->model->n_group_items; e++)
	{
		const IrtMapRow *rows = maximum->map->rows + maximum->map->first_full[e];
		const size_t n = (size_t) irt_maximum_size(maximum, e);

		for (size_t i = 0; i < n; i++)
			if (rows[i].n == 1 && rows[i].free[0] == free)
			{
				const IrtMark mark = irt_mark(maximum->host);
				const double *row = irt_fisher_information(maximum, e) + i * n;

				total +=
					pow(rows[i].weight[0], 2) *
					(row[i] - irt_quadratic_form(irt_own_fisher_covariance(maximum, e), row, n));
				irt_release(maximum->host, mark);
			}
	}
	return total;
}

void
irt_covariance_repair(double *matrix, int n)
{
	for (size_t i = 0, size = (size_t) n; i < size; i++)
	{
		matrix[i * size + i] = fmax(matrix[i * size + i], 0);
		for (size_t j = 0; j < i; j++)
		{
			const double most = sqrt(matrix[i * size + i]) * sqrt(matrix[j * size + j]);

			matrix[i * size + j] = matrix[j * size + i] =
				fmin(fmax(matrix[i * size + j], -most), most);
		}
	}
}
