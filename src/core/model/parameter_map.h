/*
 * Which numbers a fit estimates, and how a model's parameters follow from them.
 *
 * The "full" vector is every group item's parameters and then the model's latent array. The map has
 * a sparse row for each: empty if it is fixed, and otherwise linear in any number of "free"
 * parameters. The model's fixed flags and constraints determine the map, so it comes out the same
 * wherever the model is sent.
 *
 * Free parameters come in blocks: each group item's own, then each group's. Those that several
 * blocks share (a common slope, rating steps, regression weights) are last. A map belongs to the
 * host, and borrows weights from the model's constraints.
 */
#ifndef IRT_MODEL_PARAMETER_MAP_H
#define IRT_MODEL_PARAMETER_MAP_H

#include "core/model/model.h"

#define IRT_LATENT_ROLE IRT_N_ROLES

typedef struct IrtParameterMap
{
	int n_full;
	int *first_full;    /* n_group_items + 1; the last is where the latent array starts */
	size_t *first_pair; /* n_group_items + 1: where each one's square matrix starts, end to end */
	IrtMapRow *rows;    /* by full parameter */

	int n_free;
	int n_blocks;
	int *first_free; /* n_blocks + 1; the last is where the shared ones start */
	IrtRole *roles;  /* by free parameter: that of the first parameter that uses it */
	int *users;      /* by free parameter: the first group item that uses it, or -1 */
} IrtParameterMap;

IrtParameterMap *irt_map_new(IrtHost *host, const IrtModel *model);

/* How many full parameters start at first_full[e]. */
static inline int
irt_full_size(const IrtParameterMap *map, const IrtModel *model, int e)
{
	return (e < model->n_group_items ? map->first_full[e + 1] : map->n_full) - map->first_full[e];
}

/* The rows of a model's latent array. */
static inline const IrtMapRow *
irt_latent_rows(const IrtParameterMap *map, const IrtModel *model)
{
	return map->rows + map->first_full[model->n_group_items];
}

/* The free parameters nearest to a model's, by least squares. */
void irt_map_read(IrtHost *host, const IrtParameterMap *map, const IrtModel *model, double *free);

/* The same for changes of the full vector, which are replaced by what the map cannot follow. */
void irt_map_least_squares(IrtHost *host, const IrtParameterMap *map, double *residuals,
						   double *free);

void irt_map_write(const IrtParameterMap *map, const double *free, IrtModel *model);

/* Whether a model's parameters, fixed ones aside, are those of some free parameters. */
bool irt_map_holds(IrtHost *host, const IrtParameterMap *map, const IrtModel *model);

/* A copy whose free parameters are scattered, so that no two are equal by chance. */
IrtModel *irt_map_scatter(IrtHost *host, const IrtParameterMap *map, const IrtModel *model);

/* One more than the highest number of a shared parameter in a model's constraints. */
int irt_model_n_shared(const IrtModel *model);

/* The values that start at first_full[e]: a group item's, or after the last the latent array. */
static inline double *
irt_full_values(const IrtModel *model, int e)
{
	return e < model->n_group_items ? model->group_items[e].item.parameters : model->latent;
}

/* Sets n values from their rows; fixed ones stay. */
void irt_rows_apply(const IrtMapRow *rows, int n, const double *free, double *values);

/* The chain rule: adds a gradient in n full parameters to one in the free parameters. */
void irt_rows_add_gradient(const IrtMapRow *rows, int n, const double *full, double *free);

/* The same for one element of a matrix, into the lower triangle of one with n_free columns. */
static inline void
irt_rows_add_element(const IrtMapRow *row, const IrtMapRow *column, double value, double *free,
					 int n_free)
{
	for (int s = 0; s < row->n; s++)
		for (int t = 0; t < column->n; t++)
			if (column->free[t] <= row->free[s])
				free[(size_t) row->free[s] * n_free + column->free[t]] +=
					row->weight[s] * column->weight[t] * value;
}

/* The same for a symmetric n x n matrix. */
void irt_rows_add_matrix(const IrtMapRow *rows, int n, const double *full, double *free,
						 int n_free);

/* Whether a block's parameters are allowed: an admissible item, or a definite covariance. */
bool irt_block_admissible(const IrtModel *model, int block);

#endif
