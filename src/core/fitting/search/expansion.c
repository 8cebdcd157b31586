#include "core/fitting/search/expansion.h"

/*
 * A shape's block is the observed information, since theta would tell far more of it than answers
 * do. This share of a normal trait's keeps it definite in a group with few different patterns.
 */
#define SHARE_OF_NORMAL 0.05

void
irt_block_rows(const IrtObjective *objective, int block, IrtMapRow *rows)
{
	const IrtModel *model = objective->model;
	const IrtParameterMap *map = objective->map;
	const IrtMapRow *latent = irt_latent_rows(map, model);
	const size_t n = (size_t) irt_block_size(model, block),
				 n_group = (size_t) irt_group_size(model);

	if (block < model->n_group_items)
	{
		memcpy(rows, map->rows + map->first_full[block], n * sizeof(IrtMapRow));
		return;
	}
	memcpy(rows, latent + (block - model->n_group_items) * n_group, n_group * sizeof(IrtMapRow));
	memcpy(rows + n_group,
		   latent + model->n_groups * n_group +
			   (size_t) (block - model->n_group_items) * irt_shape_size(model),
		   (n - n_group) * sizeof(IrtMapRow));
}

void
irt_group_information(const IrtObjective *objective, int group, double share, double weight,
					  const IrtStats *stats, double *information)
{
	const IrtModel *model = objective->model;
	const size_t n = (size_t) model->n_factors, width = 1 + (size_t) model->n_covariates;
	const size_t size = (size_t) irt_block_size(model, model->n_group_items + group);
	const double *products = irt_margins_products(objective->centred, group);
	const double *outlying = stats ? stats->outlying : NULL;
	IrtPrecision precision;

	irt_precision(model, group, NULL, (int) n, &precision);
	memset(information, 0, size * size * sizeof(double));
	for (size_t f = 0; f < n; f++)
		for (size_t g = 0; g < n; g++)
		{
			const double value = precision.matrix[f * n + g];

			/* The mean is the regression weight of a covariate that is always 1. */
			for (size_t c = 0; value != 0 && c < width; c++)
				for (size_t d = 0; d < width; d++)
					information[(c ? n + n * n + f * (width - 1) + c - 1 : f) * size +
								(d ? n + n * n + g * (width - 1) + d - 1 : g)] =
						value * share *
						(products[c * width + d] * objective->weight_scale +
						 (outlying ? outlying[(group * width + c) * width + d] : 0));
			for (size_t h = 0; value != 0 && h < n; h++)
				for (size_t k = 0; k < n; k++)
					information[(n + f * n + h) * size + n + g * n + k] =
						weight * value * precision.matrix[h * n + k];
		}
	for (size_t i = 0; stats && objective->shapes && i < size * size; i++)
		information[i] = SHARE_OF_NORMAL * information[i] + objective->shapes[group].information[i];
}
