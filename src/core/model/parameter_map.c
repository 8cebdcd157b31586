#include "core/model/parameter_map.h"

#include "core/base/linalg.h"
#include "core/base/random.h"
#include "core/base/vector.h"
#include "core/model/shape.h"
#include "core/model/sharing.h"

/* Least squares stops where the sum of squares could fall by only this share of the values'. */
#define LEAST_SQUARES_TOLERANCE 1e-26
#define LEAST_SQUARES_STEPS 1000

/* A value that is further than this from its row, in proportion, is not there by rounding. */
#define OFF_THE_MAP 1e-8

/* Numbers the free parameters in the order of their first use. */
typedef struct Builder
{
	IrtParameterMap *map;
	int *indexes; /* room for the rows' `free` */
	int *shared;  /* by a shared parameter's number in the constraints: its index + 1, or 0 */
	int own[IRT_MAX_ITEM_PARAMETERS]; /* the same for the present group item's own */
	int next_own;
	int next_shared;
} Builder;

static int
new_free_parameter(Builder *builder, bool shared, IrtRole role, int user)
{
	const int index = shared ? builder->next_shared++ : builder->next_own++;

	builder->map->roles[index] = role;
	builder->map->users[index] = user;
	return index;
}

static IrtMapRow
identity_row(Builder *builder, int index)
{
	static const double one = 1;

	*builder->indexes = index;
	return (IrtMapRow){.n = 1, .free = builder->indexes++, .weight = &one};
}

static IrtMapRow
constrained_row(Builder *builder, IrtMapRow constraint, IrtRole role, int user)
{
	for (int t = 0; t < constraint.n; t++)
	{
		const int number = constraint.free[t];
		int *known = number >= 0 ? &builder->shared[number] : &builder->own[-1 - number];

		if (*known == 0)
			*known = 1 + new_free_parameter(builder, number >= 0, role, user);
		builder->indexes[t] = *known - 1;
	}
	constraint.free = builder->indexes;
	builder->indexes += constraint.n;
	return constraint;
}

static void
add_group_item(Builder *builder, const IrtGroupItem *group_item, int e)
{
	IrtMapRow *rows = builder->map->rows + builder->map->first_full[e];
	const int n = irt_item_n_parameters(&group_item->item);

	builder->map->first_free[e] = builder->next_own;
	memset(builder->own, 0, n * sizeof(int));
	for (int i = 0; i < n; i++)
	{
		const IrtRole role = irt_item_role(&group_item->item, i);

		if (irt_parameter_fixed(group_item, i))
			continue;
		rows[i] = group_item->constraints && group_item->constraints[i].n > 0
					  ? constrained_row(builder, group_item->constraints[i], role, e)
					  : identity_row(builder, new_free_parameter(builder, false, role, e));
	}
}

static void
add_latent(Builder *builder, const IrtModel *model)
{
	const int size = irt_group_size(model);
	IrtMapRow *rows = builder->map->rows + builder->map->first_full[model->n_group_items];

	for (int i = 0; i < irt_latent_size(model); i++)
	{
		const bool is_weight = i >= model->n_groups * size;

		if (!is_weight && i % size == 0)
			builder->map->first_free[model->n_group_items + i / size] = builder->next_own;
		if (irt_latent_mirror(model, i) != i)
			rows[i] = rows[irt_latent_mirror(model, i)];
		else if (!model->latent_fixed || model->latent_fixed[i])
			continue;
		else if (model->latent_constraints && model->latent_constraints[i].n > 0)
			rows[i] = constrained_row(builder, model->latent_constraints[i], IRT_LATENT_ROLE, -1);
		else
			rows[i] =
				identity_row(builder, new_free_parameter(builder, is_weight, IRT_LATENT_ROLE, -1));
	}
}

/* Adds n constraints' lengths to n_terms, and raises n_shared past the numbers that they use. */
static void
measure(const IrtMapRow *constraints, int n, size_t *n_terms, int *n_shared)
{
	for (int i = 0; constraints && i < n; i++)
		if (constraints[i].n > 0)
		{
			*n_terms += (size_t) constraints[i].n;
			*n_shared = IRT_MAX(*n_shared, constraints[i].free[constraints[i].n - 1] + 1);
		}
}

static void
measure_model(const IrtModel *model, size_t *n_terms, int *n_shared)
{
	for (int e = 0; e < model->n_group_items; e++)
		measure(model->group_items[e].constraints,
				irt_item_n_parameters(&model->group_items[e].item), n_terms, n_shared);
	measure(model->latent_constraints, irt_latent_size(model), n_terms, n_shared);
}

int
irt_model_n_shared(const IrtModel *model)
{
	size_t n_terms = 0;
	int n_shared = 0;

	measure_model(model, &n_terms, &n_shared);
	return n_shared;
}

static void
add_rows(IrtHost *host, const IrtModel *model, IrtParameterMap *map)
{
	size_t n_terms = (size_t) map->n_full;
	int n_shared = 0;

	measure_model(model, &n_terms, &n_shared);
	map->roles = IRT_NEW(host, IrtRole, n_terms);
	map->users = IRT_NEW(host, int, n_terms);

	int *indexes = IRT_NEW(host, int, n_terms);

	/* The first pass only counts, as the shared parameters follow all the others. */
	for (int pass = 0; pass < 2; pass++)
	{
		Builder builder = {.map = map,
						   .indexes = indexes,
						   .shared = IRT_NEW(host, int, n_shared),
						   .next_shared = map->first_free[map->n_blocks]};

		for (int e = 0; e < model->n_group_items; e++)
			add_group_item(&builder, &model->group_items[e], e);
		add_latent(&builder, model);
		map->first_free[map->n_blocks] = builder.next_own;
		map->n_free = builder.next_shared;
	}
}

IrtParameterMap *
irt_map_new(IrtHost *host, const IrtModel *model)
{
	IrtParameterMap *map = IRT_NEW(host, IrtParameterMap, 1);
	IrtModel constrained = *model;

	if (!irt_model_has_constraints(model))
	{
		constrained.group_items =
			IRT_COPY(host, IrtGroupItem, model->group_items, model->n_group_items);
		irt_share_within_families(host, &constrained);
	}
	map->first_full = IRT_NEW(host, int, model->n_group_items + 1);
	map->first_pair = IRT_NEW(host, size_t, model->n_group_items + 1);
	for (int e = 0; e < model->n_group_items; e++)
	{
		const int n = irt_item_n_parameters(&model->group_items[e].item);

		map->first_full[e + 1] = map->first_full[e] + n;
		map->first_pair[e + 1] = map->first_pair[e] + (size_t) n * n;
	}
	map->n_full = map->first_full[model->n_group_items] + irt_latent_size(model);
	map->n_blocks = model->n_group_items + model->n_groups;
	map->rows = IRT_NEW(host, IrtMapRow, map->n_full);
	map->first_free = IRT_NEW(host, int, map->n_blocks + 1);
	add_rows(host, &constrained, map);
	return map;
}

static double
row_times(const IrtMapRow *row, const double *free, double start)
{
	for (int t = 0; t < row->n; t++)
		start += row->weight[t] * free[row->free[t]];
	return start;
}

/*
 * Conjugate gradients on the normal equations, scaled by their diagonal.
 * It starts from each free parameter's own regression, which is exact where no row has two.
 */
void
irt_map_least_squares(IrtHost *host, const IrtParameterMap *map, double *residuals, double *free)
{
	const size_t n = (size_t) map->n_free, n_rows = (size_t) map->n_full;
	const double small = LEAST_SQUARES_TOLERANCE * irt_dot(residuals, residuals, n_rows);
	double *diagonal = IRT_NEW(host, double, 3 * n + n_rows), *gradient = diagonal + n;
	double *direction = gradient + n, *change = direction + n, last_gain = 0;

	for (const IrtMapRow *row = map->rows; row < map->rows + n_rows; row++)
		for (int t = 0; t < row->n; t++)
			diagonal[row->free[t]] += row->weight[t] * row->weight[t];
	memset(free, 0, n * sizeof(double));
	for (int step = 0; step < LEAST_SQUARES_STEPS; step++)
	{
		double gain = 0;

		host->poll(host);
		memset(gradient, 0, n * sizeof(double));
		irt_rows_add_gradient(map->rows, map->n_full, residuals, gradient);
		for (size_t i = 0; i < n; i++)
			gain += gradient[i] * gradient[i] / diagonal[i];
		if (step > 0 && !(gain > small))
			return;
		for (size_t i = 0; i < n; i++)
			direction[i] =
				gradient[i] / diagonal[i] + (step > 1 ? gain / last_gain * direction[i] : 0);
		for (size_t i = 0; i < n_rows; i++)
			change[i] = row_times(&map->rows[i], direction, 0);

		const double length = step > 0 ? gain / irt_dot(change, change, n_rows) : 1;

		irt_add_scaled(free, length, direction, n);
		irt_add_scaled(residuals, -length, change, n_rows);
		last_gain = gain;
	}
}

void
irt_map_read(IrtHost *host, const IrtParameterMap *map, const IrtModel *model, double *free)
{
	const IrtMark mark = irt_mark(host);
	double *values = IRT_NEW_RAW(host, double, map->n_full);

	for (int e = 0; e < model->n_group_items; e++)
		memcpy(values + map->first_full[e], model->group_items[e].item.parameters,
			   (map->first_full[e + 1] - map->first_full[e]) * sizeof(double));
	memcpy(values + map->first_full[model->n_group_items], model->latent,
		   irt_latent_size(model) * sizeof(double));
	for (int i = 0; i < map->n_full; i++)
		values[i] = map->rows[i].n > 0 ? values[i] - map->rows[i].offset : 0;
	irt_map_least_squares(host, map, values, free);
	irt_release(host, mark);
}

bool
irt_map_holds(IrtHost *host, const IrtParameterMap *map, const IrtModel *model)
{
	const IrtMark mark = irt_mark(host);
	double *free = IRT_NEW_RAW(host, double, map->n_free);
	bool holds = true;

	irt_map_read(host, map, model, free);
	for (int e = 0; e <= model->n_group_items; e++)
		for (int i = 0; i < irt_full_size(map, model, e); i++)
		{
			const IrtMapRow *row = &map->rows[map->first_full[e] + i];
			const double value = irt_full_values(model, e)[i];

			holds &= row->n == 0 || fabs(row_times(row, free, row->offset) - value) <=
										OFF_THE_MAP * (1 + fabs(value));
		}
	irt_release(host, mark);
	return holds;
}

IrtModel *
irt_map_scatter(IrtHost *host, const IrtParameterMap *map, const IrtModel *model)
{
	IrtModel *copy = irt_model_copy(host, model);
	double *free = IRT_NEW_RAW(host, double, map->n_free);
	IrtRandom random = irt_random_seed(0);

	irt_map_read(host, map, model, free);
	for (int i = 0; i < map->n_free; i++)
		free[i] += irt_random_uniform(&random);
	irt_map_write(map, free, copy);
	return copy;
}

void
irt_rows_apply(const IrtMapRow *rows, int n, const double *free, double *values)
{
	for (int i = 0; i < n; i++)
		if (rows[i].n > 0)
			values[i] = row_times(&rows[i], free, rows[i].offset);
}

void
irt_map_write(const IrtParameterMap *map, const double *free, IrtModel *model)
{
	for (int e = 0; e < model->n_group_items; e++)
		irt_rows_apply(map->rows + map->first_full[e], map->first_full[e + 1] - map->first_full[e],
					   free, model->group_items[e].item.parameters);
	irt_rows_apply(irt_latent_rows(map, model), irt_latent_size(model), free, model->latent);
	irt_model_update_shapes(model);
}

void
irt_rows_add_gradient(const IrtMapRow *rows, int n, const double *full, double *free)
{
	for (int i = 0; i < n; i++)
		for (int t = 0; t < rows[i].n; t++)
			free[rows[i].free[t]] += rows[i].weight[t] * full[i];
}

void
irt_rows_add_matrix(const IrtMapRow *rows, int n, const double *full, double *free, int n_free)
{
	for (int i = 0; i < n; i++)
		for (int j = 0; rows[i].n > 0 && j < n; j++)
			irt_rows_add_element(&rows[i], &rows[j], full[(size_t) i * n + j], free, n_free);
}

bool
irt_block_admissible(const IrtModel *model, int block)
{
	if (block < model->n_group_items)
		return irt_item_admissible(&model->group_items[block].item);

	const int n = model->n_factors;
	double factor[IRT_MAX_FACTORS * IRT_MAX_FACTORS];

	memcpy(factor, irt_latent_covariance(model, block - model->n_group_items),
		   sizeof(double) * n * n);
	return irt_cholesky_small(factor, n) &&
		   (!model->shape_basis ||
			irt_shape_in_place(&model->shapes[block - model->n_group_items]));
}
