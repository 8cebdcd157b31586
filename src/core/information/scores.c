#include "core/information/scores.h"

/* Mostly only the first terms have anything for the means. */
IRT_INLINE bool
has_means(const IrtScoreTerms *terms, const IrtModel *model)
{
	const double *means = (const double *) (terms->values + terms->n_item_rows);

	return terms->first == 0 || (model->n_factors > 1 &&
								 irt_dot(means, means, (size_t) model->n_factors * IRT_LANES) > 0);
}

/* A regression weight's score is that of its factor's mean, times its covariate. */
IRT_VECTORIZED void
irt_terms_map(const IrtPass *pass, const IrtScoreTerms *terms, IrtSparseLanes *vectors)
{
	const IrtModel *model = pass->request->model;
	const IrtParameterMap *map = pass->request->map;
	const IrtMapRow *weight =
		map->rows + map->n_full - (size_t) model->n_factors * model->n_covariates;
	const double *covariates = irt_pass_covariates(pass, terms->pattern);

	irt_sparse_lanes_clear(vectors);

	/* Copies stay in registers, which the stores below would otherwise seem to change. */
	IrtSparseLanes sums = *vectors;
	const IrtScoreTerms given = *terms;
	const IrtMapRow *rows = map->rows;

	for (int r = 0; r < given.n_rows; r++)
		irt_sparse_lanes_add(&sums, &rows[given.parameters[r]], &given.values[r]);
	vectors->n = sums.n;
	for (int f = 0; model->n_covariates > 0 && has_means(terms, model) && f < model->n_factors; f++)
		for (int c = 0; c < model->n_covariates; c++)
		{
			const IrtLanes values = terms->values[terms->n_item_rows + f] * covariates[c];

			irt_sparse_lanes_add(vectors, weight++, &values);
		}
}
