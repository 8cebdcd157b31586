/* Terms with one factor: projections on polynomials that are orthonormal under the posterior. */
#include "core/information/basis.h"
#include "core/information/complete.h"
#include "core/information/shaped.h"
#include "core/integrate/interpolation.h"

/*
 * What a term that is left out may add to the information about the scale, as a share of it. A term
 * costs the square of a pattern's rows, so the tolerance falls with that, and in small samples.
 */
#define MOST_TOLERANCE 5e-3
#define TOLERANCE_PER_WORK 5e-11
#define LARGE_SAMPLE 1e4

/* A table of log-probabilities at every node may take this many values before it is interpolated.
 */
#define MOST_FINE_VALUES 4e6

#define LEAST_TERMS 3 /* the latent parameters' scores are quadratics */

/* A shape is known far less well than the scale, so what is left out matters more to it. */
#define SHAPE_TOLERANCE 0.1

#define ROWS_PER_POLL 20000

typedef struct GridTerms
{
	const IrtPass *pass;
	const IrtModel *model;
	const IrtGrid *grid;
	IrtGradientRows **tables;
	IrtTermsVisitor *visit;
	void *context;
	double tolerance_per_pair; /* of a pattern's rows */
	double *counts;            /* laid out as the grid's log_p; or NULL */

	IrtShapedTerms shaped; /* of the group in hand, while a fit estimates shapes */

	/* The pattern in hand. */
	IrtScoreTerms terms;
	double prior_mean;
	IrtBasis basis; /* on the fine nodes, if the grid is interpolated */
	IrtLanes *coarse_tests;
	const double **rows; /* of the items' scores */
	int *parameters;
	IrtLanes *values;
} GridTerms;

IRT_VECTORIZED static void
list_rows(GridTerms *job, const IrtAnswer *answers, int n_answers)
{
	const IrtParameterMap *map = job->pass->request->map;
	const int mean = map->first_full[job->model->n_group_items] + 2 * job->terms.group;
	const size_t width = job->grid->width;
	IrtGradientRows *const *tables = job->tables;
	const double **values = job->rows;
	int *parameters = job->parameters, n = 0;

	/* Copying too many costs less than a branch on how many there are. */
	for (const IrtAnswer *answer = answers; answer < answers + n_answers; answer++)
	{
		const IrtGradientRows rows = tables[answer->group_item][answer->category];
		int i = 0;

		do
		{
#pragma GCC unroll 4
			for (int j = 0; j < IRT_GRADIENT_BATCH; j++)
				values[n + i + j] = rows.values + (i + j) * width;
			memcpy(parameters + n + i, rows.parameters + i, IRT_GRADIENT_BATCH * sizeof(int));
		} while ((i += IRT_GRADIENT_BATCH) < rows.n);
		n += rows.n;
	}
	job->terms.n_item_rows = n;
	job->terms.n_rows = n + 1 + (map->rows[mean + 1].n > 0);
	job->parameters[n] = mean;
	job->parameters[n + 1] = mean + 1;
	for (int i = 0; job->shaped.scores && i < IRT_SHAPE_SCORES; i++)
	{
		job->parameters[n++] = map->first_full[job->model->n_group_items] +
							   irt_shape_place(job->model, job->terms.group, i);
		job->terms.n_rows = n;
	}
}

/* Fills in the values, and sums their squares over the items. */
IRT_VECTORIZED static void
project(GridTerms *job, double precision, IrtLanes *squares)
{
	const IrtBasis *basis = &job->basis;
	const int n = job->terms.n_item_rows;
	IrtLanes of_mean = {0}, of_variance = {0}, sum = {0};
	const IrtLanes *values = job->values;
	IrtBasis on_grid = *basis;

	if (job->grid->interpolation)
	{
		on_grid.tests = job->coarse_tests;
		on_grid.n_nodes = irt_coarsen(job->grid, basis->tests, &on_grid.first_node, basis->n_nodes,
									  on_grid.tests);
	}
	irt_basis_project(&on_grid, job->rows, n, job->values);
	if (n % 2)
		sum = values[0] * values[0];
	for (int r = n % 2; r < n; r += 2)
		sum += values[r] * values[r] + values[r + 1] * values[r + 1];
	*squares = sum;
	if (job->shaped.scores)
		return;
	for (int q = 0; q < basis->n_nodes; q++)
	{
		const double mean_score =
			(basis->grid->theta[0][basis->first_node + q] - job->prior_mean) * precision;

		of_mean += basis->tests[q] * mean_score;
		of_variance += basis->tests[q] * ((mean_score * mean_score - precision) / 2);
	}
	job->values[n] = of_mean;
	job->values[n + 1] = of_variance;
}

/* The scale's information is about the items' covariance times the posterior's share of variance.
 */
static void
visit_pattern(GridTerms *job, const IrtPosteriorTiles *posterior)
{
	IrtScoreTerms *terms = &job->terms;
	const double precision = 1 / *irt_latent_covariance(job->model, terms->group);
	const double tolerance =
		fmin(MOST_TOLERANCE, job->tolerance_per_pair * terms->n_rows * terms->n_rows) *
		job->basis.variance * precision * (job->shaped.scores ? SHAPE_TOLERANCE : 1);
	double total = 0;

	for (terms->first = 0; (terms->n_lanes = irt_basis_advance(&job->basis)) > 0;
		 terms->first += IRT_LANES)
	{
		const int least = terms->first == 0 ? LEAST_TERMS : 0;
		IrtLanes squares;

		project(job, precision, &squares);
		for (int lane = terms->first == 0; lane < terms->n_lanes; lane++)
			total += squares[lane];
		while (terms->n_lanes > least && squares[terms->n_lanes - 1] <= tolerance * total)
			terms->n_lanes--;
		if (job->shaped.scores && terms->first == 0)
			irt_shaped_terms_add(&job->shaped, posterior, terms, job->values + terms->n_item_rows);
		if (terms->n_lanes > 0)
			job->visit(job->context, terms);
		if (job->shaped.scores)
			terms->n_rows = terms->n_item_rows;
		/* One small term may be chance, as every other one vanishes under symmetry. */
		if (terms->n_lanes < IRT_LANES - 1 || job->basis.n_polynomials % IRT_LANES > 0)
			return;
	}
}

static void
visit_group(GridTerms *job, int data_group)
{
	const IrtPass *pass = job->pass;
	IrtHost *host = pass->host;
	const IrtData *data = pass->binding->data;
	const IrtGrid *grid = job->grid;
	const IrtMark mark = irt_mark(host);
	const int group = job->terms.group = pass->binding->groups[data_group];
	int *cells = IRT_NEW_RAW(host, int, data->n_items);
	IrtAnswer *answers = IRT_NEW_RAW(host, IrtAnswer, data->n_items);
	uint32_t *rows = IRT_NEW_RAW(host, uint32_t, data->n_items);
	double *prior = IRT_NEW(host, double, 2 * grid->width), *total = prior + grid->width;
	/* A shape needs its own group's counts. */
	const size_t n_counts = grid->first_row[job->model->n_group_items] * grid->width;
	double *counts =
		job->counts && job->model->shape_basis ? IRT_NEW(host, double, n_counts) : job->counts;
	IrtPosteriorTiles tiles = irt_posterior_tiles_new(host, grid);
	IrtPrecision precision;
	int work = 0;

	irt_precision(job->model, group, NULL, 1, &precision);
	if (job->model->shape_basis)
		job->shaped = irt_shaped_terms_new(pass, grid, group);
	for (int p = data->first_pattern[data_group]; p < data->first_pattern[data_group + 1]; p++)
	{
		const int n = irt_binding_answers(pass->binding, data_group, p, cells, answers);

		for (int a = 0; a < n; a++)
			rows[a] = grid->first_row[answers[a].group_item] + answers[a].category;
		irt_prior_mean(job->model, group, irt_pass_covariates(pass, p), &job->prior_mean);
		if (job->model->n_covariates > 0 || p == data->first_pattern[data_group])
			irt_grid_prior(grid, &precision, &job->prior_mean, prior);
		irt_grid_posterior(grid, prior, grid->log_p, rows, n, &tiles);
		if (counts)
			irt_grid_add_counts(grid, &tiles, irt_data_weight(data, p), total, counts, rows, n);

		const IrtPosteriorTiles fine =
			grid->interpolation ? irt_fine_posterior(grid, job->basis.grid, &tiles) : tiles;

		irt_basis_take_posterior(&job->basis, &fine);
		job->terms.pattern = p;
		list_rows(job, answers, n);
		visit_pattern(job, &tiles);
		if ((work += n + job->terms.n_rows + job->model->n_covariates) > ROWS_PER_POLL)
		{
			host->poll(host);
			work = 0;
		}
	}
	if (counts != job->counts)
	{
		irt_shaped_terms_finish(&job->shaped, job->tables, total, counts);
		irt_add_scaled(job->counts, 1, counts, n_counts);
	}
	irt_release(host, mark);
}

static void
find_curvatures(const GridTerms *job, double *curvatures)
{
	const IrtGrid *grid = job->grid;
	double *scratch = irt_counts_scratch(job->pass->host, job->model);

	for (int e = 0; e < job->model->n_group_items; e++)
	{
		const IrtAxisCounts counts = {.n = grid->n_tiles * IRT_LANES,
									  .nodes = grid->theta[0],
									  .stride = grid->width,
									  .counts = job->counts + grid->first_row[e] * grid->width};

		irt_item_curvature(job->pass->host, &job->model->group_items[e], &counts, scratch,
						   curvatures + job->pass->request->map->first_pair[e]);
	}
}

void
irt_terms_on_grid(const IrtPass *pass, IrtTermsVisitor *visit, void *context, double *curvatures)
{
	IrtHost *host = pass->host;
	const IrtModel *model = pass->request->model;
	const int n_full = pass->request->map->n_full;
	const double n_persons = irt_sum(model->group_n, (size_t) model->n_groups);
	IrtQuadrature quadrature = pass->request->quadrature;

	if (2.0 * model->n_group_items * irt_quadrature_size(model, &quadrature) <= MOST_FINE_VALUES)
		quadrature.interpolated = 0;

	const IrtGrid *grid = irt_grid_new(host, model, &quadrature);
	GridTerms job = {
		.pass = pass,
		.model = model,
		.grid = grid,
		.tables = IRT_NEW_RAW(host, IrtGradientRows *, model->n_group_items),
		.visit = visit,
		.context = context,
		.tolerance_per_pair = TOLERANCE_PER_WORK * fmin(n_persons, LARGE_SAMPLE),
		.basis = irt_basis_new(host, grid->interpolation ? irt_fine_nodes(host, grid) : grid),
		.coarse_tests = IRT_NEW_RAW(host, IrtLanes, grid->width),
		.rows = IRT_NEW_RAW(host, const double *, n_full + IRT_GRADIENT_BATCH),
		.parameters = IRT_NEW_RAW(host, int, n_full + IRT_GRADIENT_BATCH),
		.values = IRT_NEW_RAW(host, IrtLanes, n_full + IRT_BASIS_BATCH)};

	job.terms = (IrtScoreTerms){.parameters = job.parameters, .values = job.values};
	if (curvatures)
		job.counts = IRT_NEW(host, double, grid->first_row[model->n_group_items] * grid->width);
	for (int e = 0; e < model->n_group_items; e++)
		job.tables[e] = irt_gradient_table(pass, e, 0, grid->theta[0], grid->width);
	for (int g = 0; g < pass->binding->data->n_groups; g++)
		visit_group(&job, g);
	if (curvatures)
		find_curvatures(&job, curvatures);
}
