#include "core/information/shaped.h"

#include "core/likelihood/shape_scores.h"

#define N IRT_SHAPE_SCORES

IrtShapedTerms
irt_shaped_terms_new(const IrtPass *pass, const IrtGrid *grid, int group)
{
	return (IrtShapedTerms){
		group, pass, grid,
		irt_shape_scores(pass->host, grid->model, group, grid->theta[0], grid->width)};
}

IRT_VECTORIZED void
irt_shaped_terms_add(const IrtShapedTerms *shaped, const IrtPosteriorTiles *posterior,
					 const IrtScoreTerms *terms, IrtLanes *values, IrtShapeScores *information)
{
	IrtShapeScores person;

	irt_person_shape_scores(posterior, shaped->scores, 0, &person);
	for (int i = 0; i < N; i++)
		values[i] = (IrtLanes){person.values[i]};
	for (int r = 0; r < terms->n_rows; r++)
		irt_add_shape_scores(&information[terms->parameters[r]],
							 terms->weight * terms->values[r][0], &person);
}

static void
subtract_item_products(const IrtShapedTerms *shaped, int e, const IrtGradientRows *table,
					   const double *counts, IrtShapeScores *information)
{
	const IrtGrid *grid = shaped->grid;

	for (int k = 0; k < grid->model->group_items[e].item.n_categories; k++)
		for (int r = 0; r < table[k].n; r++)
			for (size_t q = 0; q < grid->width; q++)
				irt_add_shape_scores(&information[table[k].parameters[r]],
									 -counts[irt_grid_row(grid, e, k) * grid->width + q] *
										 table[k].values[r][q],
									 &shaped->scores[q]);
}

void
irt_shaped_terms_finish(const IrtShapedTerms *shaped, IrtGradientRows *const *tables,
						const double *total, const double *counts, IrtShapeScores *information)
{
	const IrtPass *pass = shaped->pass;
	const IrtGrid *grid = shaped->grid;
	const IrtParameterMap *map = pass->request->map;
	const int first_latent = map->first_full[grid->model->n_group_items];
	double matrix[N * N];
	IrtMapRow rows[N];

	irt_shape_curvature(pass->host, grid->model, shaped->group, grid->theta[0], total, grid->width,
						matrix);
	for (size_t i = 0; i < N; i++)
	{
		const int place = first_latent + irt_shape_place(grid->model, shaped->group, (int) i);

		rows[i] = map->rows[place];
		for (size_t q = 0; q < grid->width; q++)
			irt_add_shape_scores(&information[place], -total[q] * shaped->scores[q].values[i],
								 &shaped->scores[q]);
		irt_add_scaled(matrix + i * N, 1, information[place].values, N);
	}
	irt_rows_add_matrix(rows, N, matrix, pass->stats->observed, map->n_free);
	for (int e = 0; e < grid->model->n_group_items; e++)
	{
		pass->host->poll(pass->host);
		subtract_item_products(shaped, e, tables[e], counts, information);
	}
	for (int place = 0; place < first_latent; place++)
		for (int i = 0; i < N; i++)
		{
			const double value = information[place].values[i];

			irt_rows_add_element(&map->rows[place], &rows[i], value, pass->stats->observed,
								 map->n_free);
			irt_rows_add_element(&rows[i], &map->rows[place], value, pass->stats->observed,
								 map->n_free);
		}
}
