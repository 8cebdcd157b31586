#include "core/fitting/memory.h"

/* The values that irt_terms_on_grid() tabulates: derivatives, log-probabilities and counts. */
static size_t
table_values(const IrtModel *model, const IrtQuadrature *quadrature)
{
	size_t n_rows = 0;

	for (int e = 0; model->n_factors == 1 && e < model->n_group_items; e++)
	{
		const IrtItem *item = &model->group_items[e].item;

		if (irt_group_item_estimated(&model->group_items[e]))
			n_rows += (size_t) item->n_categories * (irt_item_n_parameters(item) + 2);
	}
	return n_rows * irt_quadrature_size(model, quadrature) / IRT_MAX(quadrature->interpolated, 1);
}

void
irt_errors_require_memory(const IrtObjective *objective, const IrtFitOptions *options)
{
	const IrtModel *model = objective->model;
	const size_t n = (size_t) objective->map->n_free;
	const bool whole = options->se != IRT_SE_AUTO ||
					   n <= (model->n_factors > 1 ? IRT_AUTO_OBSERVED_PARAMETERS_SEVERAL
												  : IRT_AUTO_OBSERVED_PARAMETERS);
	const bool sandwich =
		objective->source->margins->clusters.n > 0 || options->weighting == IRT_SAMPLING_WEIGHTS;
	const size_t matrix = whole ? n * n : 0, tables = table_values(model, &objective->quadrature);
	const IrtMark mark = irt_mark(objective->host);

	/* A sandwich has a second matrix in the pass, and a third once the tables are gone. */
	if (options->se != IRT_SE_NONE)
		irt_alloc_raw(objective->host,
					  sandwich ? 2 * matrix + IRT_MAX(matrix, tables) : matrix + tables,
					  sizeof(double));
	irt_release(objective->host, mark);
}
