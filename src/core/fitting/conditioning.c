#include "core/fitting/conditioning.h"

#include <math.h>

#include "core/base/linalg.h"
#include "core/base/vector.h"
#include "core/fitting/setup/centre.h"
#include "core/model/regression_error.h"

/* What is left of a covariate's sum of squares, as a share, once others explain it. */
#define COLLINEAR 1e-11

/* Products about each group's own mean, since every group has an intercept. */
static double *
products_within(IrtHost *host, const IrtMargins *margins, double *raw_squares)
{
	const size_t n = (size_t) margins->n_covariates;
	double *within = IRT_NEW(host, double, n *n);

	for (int g = 0; g < margins->n_groups; g++)
	{
		const double *sums = irt_margins_products(margins, g);

		host->poll(host);
		for (size_t i = 0; i < n; i++)
		{
			const double *row = sums + (i + 1) * (n + 1);

			raw_squares[i] += row[i + 1];
			for (size_t j = 0; j < n; j++)
				within[i * n + j] += row[j + 1] - row[0] * sums[j + 1] / sums[0];
		}
	}
	return within;
}

static bool
is_level(const IrtKey *terms, int c)
{
	return terms && !irt_key_equal(irt_term_variable(terms[c]), terms[c]);
}

static bool
same_variable(const IrtKey *terms, int c, int other)
{
	return terms && irt_key_equal(irt_term_variable(terms[c]), irt_term_variable(terms[other]));
}

/* The term that holds the numbers of term c's variable, or -1. */
static int
number_term(const IrtMargins *margins, int c)
{
	return irt_key_find(margins->terms, margins->n_covariates,
						irt_term_variable(margins->terms[c]));
}

/* Whether it is the first of several levels, against which the others are measured. */
static bool
is_reference(const IrtMargins *margins, int c)
{
	const IrtKey *terms = margins->terms;
	int n_others = 0;

	if (!is_level(terms, c) || irt_term_is_missing(terms[c]) || number_term(margins, c) >= 0)
		return false;
	for (int other = 0; other < margins->n_covariates; other++)
		if (other != c && same_variable(terms, c, other))
		{
			if (other < c && !irt_term_is_missing(terms[other]))
				return false;
			n_others++;
		}
	return n_others > 0;
}

/* Gives a column to each covariate that the groups and those before it do not explain. */
static const int *
choose_columns(IrtHost *host, IrtConditioning *own, const double *products, const double *raw)
{
	const IrtMargins *margins = own->data->margins;
	const size_t n = (size_t) margins->n_covariates;
	double *left = IRT_COPY(host, double, products, n *n);
	int *columns = IRT_NEW_RAW(host, int, n);
	IrtKey *left_out = IRT_NEW_RAW(host, IrtKey, n);

	own->left_out.keys = left_out;
	for (size_t i = 0; i < n; i++)
	{
		columns[i] = -1;
		if (is_reference(margins, (int) i))
			continue;
		if (!(left[i * n + i] > COLLINEAR * raw[i]))
		{
			left_out[own->left_out.n++] = irt_term_name(margins->terms, (int) i);
			continue;
		}
		columns[i] = own->map.n_columns++;
		for (size_t j = i + 1; j < n; j++)
			irt_add_scaled(left + j * n, -left[j * n + i] / left[i * n + i], left + i * n, n);
	}
	return columns;
}

/* map products map', for a map of n_rows x n and a symmetric matrix. */
static double *
transform(IrtHost *host, const double *map, int n_rows, int n, const double *products)
{
	double *half = IRT_NEW(host, double, (size_t) n_rows *n);
	double *result = IRT_NEW(host, double, (size_t) n_rows *n_rows);

	host->poll(host);
	if (n_rows == 0 || n == 0)
		return result;
	irt_multiply(n_rows, n, n, 1, map, false, products, false, 0, half);
	irt_multiply(n_rows, n_rows, n, 1, half, false, map, true, 0, result);
	irt_symmetrize(result, n_rows);
	return result;
}

/* A missing number is stored as 0. As the mean, it no longer depends on the variable's origin. */
static void
impute_means(IrtHost *host, const IrtConditioning *own, double *matrix)
{
	const IrtMargins *margins = own->data->margins;
	const double *means = irt_centre_of(host, margins);

	for (int c = 0; margins->terms && c < margins->n_covariates; c++)
	{
		const int number = irt_term_is_missing(margins->terms[c]) ? number_term(margins, c) : -1;

		if (number >= 0 && own->columns[number] >= 0)
			matrix[own->columns[number] * margins->n_covariates + c] =
				means[number] / (1 - means[c]);
	}
}

/* The first principal components of the columns' correlations, each with a variance of 1. */
static bool
take_components(IrtHost *host, IrtConditioning *own, const double *within, double *matrix,
				double share)
{
	const int n = own->map.n_columns, n_terms = own->map.n_terms;
	const double weight = irt_margins_weight(own->data->margins);
	double *scales = IRT_NEW_RAW(host, double, n), *values = IRT_NEW_RAW(host, double, n);
	double *components = IRT_NEW(host, double, (size_t) n *n_terms), kept = 0;
	int k = 0;

	impute_means(host, own, matrix);

	double *vectors = transform(host, matrix, n, n_terms, within);

	for (int i = 0; i < n; i++)
		scales[i] = 1 / sqrt(vectors[i * n + i]);
	for (int i = 0; i < n * n; i++)
		vectors[i] *= scales[i / n] * scales[i % n];
	if (!irt_eigen(host, vectors, n, values))
		return IRT_FAIL(host, IRT_BAD_DATA, "Leave out components.",
						"the covariates' principal components cannot be found");
	for (int v = n - 1; v >= 0 && kept < share * n && values[v] > COLLINEAR;
		 kept += values[v--], k++)
		for (int i = 0; i < n; i++)
			irt_add_scaled(components + (size_t) k * n_terms,
						   vectors[v * n + i] * scales[i] * sqrt(weight / values[v]),
						   matrix + (size_t) i * n_terms, (size_t) n_terms);

	/* Components have no correlations, so these are the covariates' regressions on them. */
	double *inverse = IRT_NEW(host, double, (size_t) k *n_terms);

	irt_multiply(k, n_terms, n_terms, 1 / weight, components, false, within, false, 0, inverse);
	own->inverse = inverse;
	own->map.n_columns = k;
	own->map.matrix = components;
	own->columns = NULL;
	return true;
}

/* The map from n_same values and then the covariates, to the same values and then the columns. */
static double *
bordered(IrtHost *host, const IrtCovariateMap *map, int n_same)
{
	const size_t width = (size_t) n_same + map->n_terms;
	double *matrix = IRT_NEW(host, double, (n_same + map->n_columns) * width);

	for (int i = 0; i < n_same; i++)
		matrix[i * (width + 1)] = 1;
	for (size_t k = 0; k < (size_t) map->n_columns; k++)
		memcpy(matrix + (n_same + k) * width + n_same, map->matrix + k * map->n_terms,
			   map->n_terms * sizeof(double));
	return matrix;
}

/* Kept covariates keep their names, so that rules still find them. */
static const IrtMargins *
margins_of_columns(IrtHost *host, const IrtConditioning *own)
{
	const IrtMargins *given = own->data->margins;
	const int n = own->map.n_columns;
	const size_t size = (size_t) (1 + n) * (1 + n);
	const double *matrix = bordered(host, &own->map, 1);
	IrtMargins *margins = IRT_COPY(host, IrtMargins, given, 1);
	IrtKey *names = IRT_NEW_RAW(host, IrtKey, n);

	for (int c = 0; own->columns && c < given->n_covariates; c++)
		if (own->columns[c] >= 0)
			names[own->columns[c]] = irt_term_name(given->terms, c);
	for (int k = 0; !own->columns && k < n; k++)
	{
		const char *name = irt_format(host, "component %03d", k + 1);

		names[k] = irt_key_from_text(name, strlen(name));
	}
	margins->n_covariates = n;
	margins->terms = n > 0 ? names : NULL;
	margins->products = IRT_NEW_RAW(host, double, given->n_groups *size);
	for (int g = 0; g < given->n_groups; g++)
	{
		const IrtMark mark = irt_mark(host);

		memcpy(
			irt_margins_products(margins, g),
			transform(host, matrix, 1 + n, 1 + given->n_covariates, irt_margins_products(given, g)),
			size * sizeof(double));
		irt_release(host, mark);
	}
	return margins;
}

static IrtRequest
with_map(const IrtConditioning *own, const IrtRequest *request)
{
	IrtRequest mapped = *request;

	mapped.covariates = own->map.terms || own->map.matrix ? &own->map : NULL;
	return mapped;
}

static bool
prepare(IrtSource *source, IrtHost *host, const IrtRequest *request)
{
	const IrtConditioning *own = (const IrtConditioning *) source;
	const IrtRequest mapped = with_map(own, request);

	return own->data->prepare(own->data, host, &mapped);
}

static bool
answer(IrtSource *source, IrtHost *host, const IrtRequest *request, IrtStats *stats)
{
	const IrtConditioning *own = (const IrtConditioning *) source;
	const IrtRequest mapped = with_map(own, request);

	return own->data->answer(own->data, host, &mapped, stats);
}

IrtConditioning *
irt_conditioning(IrtHost *host, IrtSource *data, double components)
{
	const int n = data->margins->n_covariates;
	IrtConditioning *own = IRT_NEW(host, IrtConditioning, 1);
	double *raw = IRT_NEW(host, double, n);
	const double *within = products_within(host, data->margins, raw);

	if (components > 0 && n == 0)
	{
		irt_set_error(host, IRT_BAD_ARGUMENT, "Pass covariates when collecting the data.",
					  "components is given, but the data has no covariates");
		return NULL;
	}
	*own = (IrtConditioning){{.margins = data->margins, .prepare = prepare, .answer = answer},
							 data,
							 {n, data->margins->terms}};
	own->columns = choose_columns(host, own, within, raw);
	if (own->map.n_columns == n && components == 0)
		return own;

	double *matrix = IRT_NEW(host, double, (size_t) n *n);

	for (int c = 0; c < n; c++)
		if (own->columns[c] >= 0)
			matrix[own->columns[c] * n + c] = 1;
	own->map.matrix = own->inverse = matrix;
	if (components > 0 && own->map.n_columns > 0 &&
		!take_components(host, own, within, matrix, components))
		return NULL;
	own->source.margins = margins_of_columns(host, own);
	return own;
}

/* ---- Back to the covariates */

/* Multiplies each factor's block of rows by the transposed map. The groups' rows come first. */
static double *
expand_rows(IrtHost *host, const IrtCovariateMap *map, const IrtModel *model, const double *rows,
			size_t width)
{
	const size_t n_groups = (size_t) model->n_groups;
	double *expanded = IRT_NEW(host, double, model->n_factors *(n_groups + map->n_terms) * width);

	for (int f = 0; f < model->n_factors; f++)
	{
		const double *from = rows + f * (n_groups + map->n_columns) * width;
		double *to = expanded + f * (n_groups + map->n_terms) * width;

		host->poll(host);
		memcpy(to, from, n_groups * width * sizeof(double));
		if (map->n_columns > 0)
			irt_multiply(map->n_terms, (int) width, map->n_columns, 1, map->matrix, true,
						 from + n_groups * width, false, 0, to + n_groups * width);
	}
	return expanded;
}

static double *
expand_covariance(IrtHost *host, const IrtCovariateMap *map, const IrtModel *model,
				  const double *covariance)
{
	const size_t narrow = (size_t) model->n_factors * (model->n_groups + map->n_columns);
	const size_t wide = (size_t) model->n_factors * (model->n_groups + map->n_terms);
	const double *half = expand_rows(host, map, model, covariance, narrow);
	double *turned = IRT_NEW_RAW(host, double, narrow *wide);

	for (size_t i = 0; i < wide * narrow; i++)
		turned[i % narrow * wide + i / narrow] = half[i];
	return expand_rows(host, map, model, turned, wide);
}

/* A longer copy of an array that is laid out as the latent one, with zeros for the weights. */
static void *
widen(IrtHost *host, const IrtModel *model, const void *values, size_t size)
{
	return values ? memcpy(irt_alloc(host, (size_t) irt_latent_size(model), size), values,
						   size * model->n_groups * irt_group_size(model))
				  : NULL;
}

/*
 * The weights' errors also have that of the fixed items' unit, which `covariance` lacks. It adds
 * this share of its square to the variance of each of a factor's weights.
 */
static double
unit_variance(const IrtModel *model, const double *covariance, int factor)
{
	const size_t n = (size_t) irt_regression_rows(model);
	double excess = 0, squares = 0;

	for (size_t row = (size_t) model->n_groups; row < n; row++)
	{
		const int place = irt_regression_place(model, factor, (int) row);

		excess += pow(model->latent_se[place], 2) -
				  covariance[(factor * n + row) * (model->n_factors * n + 1)];
		squares += model->latent_fixed[place] ? 0 : pow(model->latent[place], 2);
	}
	return excess > 0 && squares > 0 ? excess / squares : 0;
}

/* A covariate that was left out has a fixed weight of 0. Returns the expanded covariance. */
static double *
expand_weights(IrtHost *host, const IrtConditioning *own, IrtModel *model, const double *of_columns)
{
	const IrtModel narrow = *model;
	double *covariance = of_columns ? expand_covariance(host, &own->map, model, of_columns) : NULL;
	const int n = model->n_covariates = own->map.n_terms, n_groups = model->n_groups;
	const size_t n_rows = (size_t) model->n_factors * irt_regression_rows(model);
	IrtMapRow *constraints = widen(host, model, narrow.latent_constraints, sizeof(IrtMapRow));

	model->latent = widen(host, model, narrow.latent, sizeof(double));
	model->latent_fixed = widen(host, model, narrow.latent_fixed, sizeof(bool));
	model->latent_se = widen(host, model, narrow.latent_se, sizeof(double));
	model->latent_constraints = constraints;
	for (int f = 0; f < model->n_factors; f++)
	{
		const double of_unit = covariance ? unit_variance(&narrow, of_columns, f) : 0;

		for (int c = 0; c < n; c++)
		{
			const int to = irt_regression_place(model, f, n_groups + c);
			const int first = irt_regression_place(&narrow, f, n_groups);
			const size_t row = (size_t) f * (n_groups + n) + n_groups + c;
			bool fixed = true;

			for (int k = 0; k < narrow.n_covariates; k++)
			{
				model->latent[to] += own->map.matrix[k * n + c] * narrow.latent[first + k];
				fixed &= own->map.matrix[k * n + c] == 0 || narrow.latent_fixed[first + k];
			}
			model->latent_fixed[to] = fixed;
			if (covariance && !fixed)
				model->latent_se[to] = sqrt(fmax(covariance[row * (n_rows + 1)], 0) +
											of_unit * pow(model->latent[to], 2));
			if (constraints && own->columns && own->columns[c] >= 0)
				constraints[to] = narrow.latent_constraints[first + own->columns[c]];
		}
	}
	if (!model->population)
		model->population =
			IRT_COPY(host, double, model->latent, (size_t) n_groups *irt_group_size(model));
	return covariance;
}

/* The covariates nearest to their means whose columns are at this centre. */
static const double *
expand_centre(IrtHost *host, const IrtConditioning *own, const double *centre)
{
	const size_t n = (size_t) own->map.n_terms;
	const double *means = irt_centre_of(host, own->source.margins);
	double *covariates = irt_centre_of(host, own->data->margins);

	for (int k = 0; k < own->map.n_columns; k++)
		irt_add_scaled(covariates, centre[k] - means[k], own->inverse + k * n, n);
	return covariates;
}

void
irt_conditioning_finish(IrtHost *host, const IrtConditioning *conditioning, IrtModel *model,
						double *covariance, const double *centre)
{
	if (conditioning->map.matrix)
	{
		covariance = expand_weights(host, conditioning, model, covariance);
		centre = expand_centre(host, conditioning, centre);
	}
	model->terms = conditioning->map.terms;
	if (covariance)
		irt_regression_error_set(host, model, covariance, centre);
}
