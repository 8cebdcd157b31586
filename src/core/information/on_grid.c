/* Terms with one factor: projections on polynomials that are orthonormal under the posterior. */
#include "core/information/basis.h"
#include "core/information/blocks.h"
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

/* Of a typical pattern: its terms, and the nanoseconds that finding them takes for each row. */
#define TYPICAL_TERMS 4
#define ROW_COST 8

/* So many patterns are begun together, unless their grid has more nodes than the next. */
#define BATCH 4
#define MOST_BATCHED_NODES 256

typedef struct Pattern
{
	IrtScoreTerms terms;
	double prior_mean;
	int n_answers;
	uint32_t *grid_rows;
	const double **rows; /* of the items' scores */
	int *parameters;
} Pattern;

typedef struct Slot
{
	_Alignas(IrtLanes) IrtPatternReader reader;
	int group; /* of the prior */
	IrtPrecision precision;
	double prior_mean;
	double *prior;
	IrtLanes *coarse_tests;
	IrtLanes *values;

	Pattern patterns[BATCH];
	IrtPosteriorTiles posteriors[BATCH];
	IrtBasis bases[BATCH]; /* on the fine nodes, if the grid is interpolated */
} Slot;

typedef struct GridTerms
{
	const IrtPass *pass;
	const IrtModel *model;
	const IrtGrid *grid;
	IrtGradientRows **tables;
	IrtGradientRows *by_row;   /* the same, by row of the grid */
	double tolerance_per_pair; /* of a pattern's rows */
	IrtShapedTerms shaped;     /* of the group in hand, while a fit estimates shapes */

	/* The sums are counts laid out as the grid's log_p, their total, and a shape's information. */
	IrtTermsBlocks blocks;
	size_t n_counts;
	int batch;
	Slot *slots;
} GridTerms;

static IrtShapeScores *
shape_information(const GridTerms *job, double *sums)
{
	return (IrtShapeScores *) (sums + job->n_counts + job->grid->width);
}

/* Lists the pattern's rows: in the grid's table, and of its scores. */
IRT_VECTORIZED static void
list_rows(const GridTerms *job, const IrtPatternReader *reader, Pattern *pattern)
{
	const IrtBinding *binding = job->pass->binding;
	const IrtParameterMap *map = job->pass->request->map;
	const int mean = map->first_full[job->model->n_group_items] + 2 * pattern->terms.group;
	const int *cells = reader->cells;
	const int n_cells = irt_data_cells(binding->data, pattern->terms.pattern, reader->cells);
	const IrtAnswer *by_cell = binding->answers[reader->data_group];
	const uint32_t *first_row = job->grid->first_row;
	const IrtGradientRows *by_row = job->by_row;
	const double **values = pattern->rows;
	uint32_t *grid_rows = pattern->grid_rows;
	int *parameters = pattern->parameters, n = 0, n_answers = 0;

	for (int c = 0; c < n_cells; c++)
	{
		const IrtAnswer answer = by_cell[cells[c]];

		if (answer.group_item >= 0)
			grid_rows[n_answers++] = first_row[answer.group_item] + answer.category;
	}
	/* Copying too many costs less than a branch on how many there are. */
	for (int a = 0; a < n_answers; a++)
	{
		const IrtGradientRows rows = by_row[grid_rows[a]];
		int i = 0;

		do
		{
			memcpy(values + n + i, rows.values + i, IRT_GRADIENT_BATCH * sizeof(double *));
			memcpy(parameters + n + i, rows.parameters + i, IRT_GRADIENT_BATCH * sizeof(int));
		} while ((i += IRT_GRADIENT_BATCH) < rows.n);
		n += rows.n;
	}
	pattern->terms.n_item_rows = n;
	pattern->terms.n_rows = n + 1 + (map->rows[mean + 1].n > 0);
	pattern->parameters[n] = mean;
	pattern->parameters[n + 1] = mean + 1;
	for (int i = 0; job->shaped.scores && i < IRT_SHAPE_SCORES; i++)
	{
		pattern->parameters[n++] = map->first_full[job->model->n_group_items] +
								   irt_shape_place(job->model, pattern->terms.group, i);
		pattern->terms.n_rows = n;
	}
	pattern->n_answers = n_answers;
}

/* Fills in the values, and sums their squares over the items. */
IRT_VECTORIZED static void
project(const GridTerms *job, Slot *slot, int p, double precision, IrtLanes *squares)
{
	const Pattern *pattern = &slot->patterns[p];
	const IrtBasis *basis = &slot->bases[p];
	const int n = pattern->terms.n_item_rows;
	IrtLanes of_mean = {0}, of_variance = {0};
	IrtBasis on_grid = *basis;

	if (job->grid->interpolation)
	{
		on_grid.tests = slot->coarse_tests;
		on_grid.n_nodes = irt_coarsen(job->grid, basis->tests, &on_grid.first_node, basis->n_nodes,
									  on_grid.tests);
	}
	irt_basis_project(&on_grid, pattern->rows, n, slot->values, squares);
	if (job->shaped.scores)
		return;
	for (int q = 0; q < basis->n_nodes; q++)
	{
		const double mean_score =
			(basis->grid->theta[0][basis->first_node + q] - pattern->prior_mean) * precision;

		of_mean += basis->tests[q] * mean_score;
		of_variance += basis->tests[q] * ((mean_score * mean_score - precision) / 2);
	}
	slot->values[n] = of_mean;
	slot->values[n + 1] = of_variance;
}

/* The scale's information is about the items' covariance times the posterior's share of variance.
 */
static void
visit_terms(const GridTerms *job, int slot_index, int p)
{
	Slot *slot = &job->slots[slot_index];
	IrtScoreTerms *terms = &slot->patterns[p].terms;
	const double precision = 1 / *irt_latent_covariance(job->model, terms->group);
	const double tolerance =
		fmin(MOST_TOLERANCE, job->tolerance_per_pair * terms->n_rows * terms->n_rows) *
		slot->bases[p].variance * precision * (job->shaped.scores ? SHAPE_TOLERANCE : 1);
	double total = 0;

	for (terms->first = 0; (terms->n_lanes = irt_basis_advance(&slot->bases[p])) > 0;
		 terms->first += IRT_LANES)
	{
		const int least = terms->first == 0 ? LEAST_TERMS : 0;
		IrtLanes squares;

		project(job, slot, p, precision, &squares);
		for (int lane = terms->first == 0; lane < terms->n_lanes; lane++)
			total += squares[lane];
		while (terms->n_lanes > least && squares[terms->n_lanes - 1] <= tolerance * total)
			terms->n_lanes--;
		if (job->shaped.scores && terms->first == 0)
			irt_shaped_terms_add(&job->shaped, &slot->posteriors[p], terms,
								 slot->values + terms->n_item_rows,
								 shape_information(job, job->blocks.sums[slot_index]));
		if (terms->n_lanes > 0)
			job->blocks.visitor->visit(job->blocks.visitor, slot_index, terms);
		if (job->shaped.scores)
			terms->n_rows = terms->n_item_rows;
		/* One small term may be chance, as every other one vanishes under symmetry. */
		if (terms->n_lanes < IRT_LANES - 1 || slot->bases[p].n_polynomials % IRT_LANES > 0)
			return;
	}
}

static void
begin_pattern(const GridTerms *job, Slot *slot, int p, int index)
{
	Pattern *pattern = &slot->patterns[p];

	irt_start_pattern(&slot->reader, index, &pattern->terms);
	list_rows(job, &slot->reader, pattern);

	const int group = pattern->terms.group;

	if (group != slot->group)
		irt_precision(job->model, group, NULL, 1, &slot->precision);
	if (group != slot->group || job->model->n_covariates > 0)
	{
		irt_prior_mean(job->model, group, irt_pass_covariates(job->pass, index), &slot->prior_mean);
		irt_grid_prior(job->grid, &slot->precision, &slot->prior_mean, slot->prior);
	}
	slot->group = group;
	pattern->prior_mean = slot->prior_mean;
	irt_grid_posterior_begin(job->grid, slot->prior, job->grid->log_p, pattern->grid_rows,
							 pattern->n_answers, &slot->posteriors[p]);
}

static int
visit_patterns(const void *argument, int slot_index, int first, int end)
{
	const GridTerms *job = argument;
	const IrtGrid *grid = job->grid;
	const int n = IRT_MIN(job->batch, end - first);
	Slot *slot = &job->slots[slot_index];
	double *counts = job->blocks.sums[slot_index];
	IrtPosteriorTiles fine[BATCH];

	for (int p = 0; p < n; p++)
		begin_pattern(job, slot, p, first + p);
	irt_grid_posteriors_finish(grid, slot->posteriors, n);
	for (int p = 0; p < n; p++)
	{
		const Pattern *pattern = &slot->patterns[p];

		irt_grid_add_counts(grid, &slot->posteriors[p], pattern->terms.weight,
							counts + job->n_counts, counts, pattern->grid_rows, pattern->n_answers);
		if (grid->interpolation)
			fine[p] = irt_fine_posterior(grid, slot->bases->grid, &slot->posteriors[p]);
	}
	irt_bases_start(slot->bases, grid->interpolation ? fine : slot->posteriors, n);
	for (int p = 0; p < n; p++)
		visit_terms(job, slot_index, p);
	return n;
}

/* A shape needs its own group's counts. Returns those of all groups. */
static const double *
visit_shaped_groups(GridTerms *job)
{
	const IrtBinding *binding = job->pass->binding;
	double *counts = IRT_NEW(job->pass->host, double, job->n_counts), *sums = job->blocks.total;

	for (int g = 0; g < binding->data->n_groups; g++)
	{
		const IrtMark mark = irt_mark(job->pass->host);

		job->shaped = irt_shaped_terms_new(job->pass, job->grid, binding->groups[g]);
		irt_terms_run_patterns(&job->blocks, binding->data->first_pattern[g],
							   binding->data->first_pattern[g + 1], visit_patterns, job);
		irt_shaped_terms_finish(&job->shaped, job->tables, sums + job->n_counts, sums,
								shape_information(job, sums));
		irt_add_scaled(counts, 1, sums, job->n_counts);
		memset(sums, 0, job->blocks.n_sums * sizeof(double));
		irt_release(job->pass->host, mark);
	}
	return counts;
}

static void
make_slots(GridTerms *job)
{
	IrtHost *host = job->pass->host;
	const IrtGrid *grid = job->grid;
	const IrtGrid *fine = grid->interpolation ? irt_fine_nodes(host, grid) : grid;
	const int n_full = job->pass->request->map->n_full;

	job->batch = fine->width <= MOST_BATCHED_NODES ? BATCH : 1;
	job->slots = IRT_NEW(host, Slot, job->blocks.n_slots);
	for (Slot *slot = job->slots; slot < job->slots + job->blocks.n_slots; slot++)
	{
		slot->reader = irt_pattern_reader_new(job->pass);
		slot->group = -1;
		slot->prior = IRT_NEW_RAW(host, double, grid->width);
		slot->coarse_tests = IRT_NEW_RAW(host, IrtLanes, grid->width);
		slot->values = IRT_NEW_RAW(host, IrtLanes, n_full + IRT_BASIS_BATCH);
		for (int p = 0; p < job->batch; p++)
		{
			int *parameters = IRT_NEW_RAW(host, int, n_full + IRT_GRADIENT_BATCH);

			slot->patterns[p] = (Pattern){
				.terms = {.parameters = parameters, .values = slot->values},
				.grid_rows = IRT_NEW_RAW(host, uint32_t, job->pass->binding->data->n_items),
				.rows = IRT_NEW_RAW(host, const double *, n_full + IRT_GRADIENT_BATCH),
				.parameters = parameters};
			slot->posteriors[p] = irt_posterior_tiles_new(host, grid);
			slot->bases[p] = irt_basis_new(host, fine);
		}
	}
}

void
irt_terms_on_grid(const IrtPass *pass, IrtTermsVisitor *visitor, double *curvatures)
{
	IrtHost *host = pass->host;
	const IrtModel *model = pass->request->model;
	const IrtData *data = pass->binding->data;
	const double n_persons = irt_sum(model->group_n, (size_t) model->n_groups);
	const size_t n_shaped = model->shape_basis ? (size_t) pass->request->map->n_full : 0;
	IrtQuadrature quadrature = pass->request->quadrature;

	if (2.0 * model->n_group_items * irt_quadrature_size(model, &quadrature) <= MOST_FINE_VALUES)
		quadrature.interpolated = 0;

	const IrtGrid *grid = irt_grid_new(host, model, &quadrature);
	GridTerms job = {.pass = pass,
					 .model = model,
					 .grid = grid,
					 .tables = IRT_NEW_RAW(host, IrtGradientRows *, model->n_group_items),
					 .by_row =
						 IRT_NEW_RAW(host, IrtGradientRows, grid->first_row[model->n_group_items]),
					 .tolerance_per_pair = TOLERANCE_PER_WORK * fmin(n_persons, LARGE_SAMPLE),
					 .n_counts = grid->first_row[model->n_group_items] * grid->width};

	for (int e = 0; e < model->n_group_items; e++)
		job.tables[e] =
			memcpy(job.by_row + grid->first_row[e],
				   irt_gradient_table(pass, e, 0, grid->theta[0], grid->width),
				   (grid->first_row[e + 1] - grid->first_row[e]) * sizeof(IrtGradientRows));
	job.blocks = irt_terms_blocks(pass, visitor, (IrtPatternCost){ROW_COST, TYPICAL_TERMS},
								  job.n_counts + grid->width +
									  n_shaped * sizeof(IrtShapeScores) / sizeof(double));
	make_slots(&job);
	if (!model->shape_basis)
		irt_terms_run_patterns(&job.blocks, data->first_pattern[0],
							   data->first_pattern[data->n_groups], visit_patterns, &job);
	irt_curvatures_on_grid(pass, grid, job.tables,
						   model->shape_basis ? visit_shaped_groups(&job) : job.blocks.total,
						   curvatures);
}
