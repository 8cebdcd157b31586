#include "core/likelihood/associations.h"

#include <math.h>

#define PATTERNS_PER_POLL 256

int *
irt_first_categories(IrtHost *host, const IrtModel *model)
{
	int *first = IRT_NEW(host, int, model->n_group_items + 1);

	for (int e = 0; e < model->n_group_items; e++)
		first[e + 1] = first[e] + model->group_items[e].item.n_categories;
	return first;
}

int *
irt_main_factors(IrtHost *host, const IrtModel *model)
{
	int *factors = IRT_NEW(host, int, model->n_group_items), sizes[IRT_MAX_FACTORS] = {0};

	for (int e = 0; e < model->n_group_items; e++)
		for (int f = 0; f < model->n_factors; f++)
			sizes[f] += irt_group_item_loads(&model->group_items[e], f);
	for (int e = 0; e < model->n_group_items; e++)
		for (int f = 0, most = 0; f < model->n_factors; f++)
			if (irt_group_item_loads(&model->group_items[e], f) && sizes[f] > most)
				most = sizes[factors[e] = f];
	return factors;
}

/* Adds the total of some categories' scores to each of them. */
IRT_VECTORIZED static void
add_total(const IrtPass *pass, const uint32_t *categories, int n, double weight)
{
	const size_t n_tiles = (size_t) pass->request->n_scores / IRT_LANES;
	const IrtLanes *scores = (const IrtLanes *) pass->request->scores;
	IrtLanes *totals = (IrtLanes *) pass->stats->totals, squares = {0};

	for (size_t t = 0; t < n_tiles; t++)
	{
		IrtLanes total = {0};

		for (int i = 0; i < n; i++)
			total += scores[categories[i] * n_tiles + t];
		squares += total * total;
		total *= weight;
		for (int i = 0; i < n; i++)
			totals[categories[i] * n_tiles + t] += total;
	}

	const double square = weight * irt_lanes_sum(&squares);

	for (int i = 0; i < n; i++)
	{
		pass->stats->choices[categories[i]] += weight;
		pass->stats->squares[categories[i]] += square;
	}
}

static void
add_levels(const IrtPass *pass, const uint32_t *categories, int n, double weight)
{
	const IrtLanes *scores = (const IrtLanes *) pass->request->scores;
	double linear = 0, precision = 0;

	for (int i = 0; i < n; i++)
	{
		linear += scores[categories[i]][IRT_LEVEL_LINEAR];
		precision += scores[categories[i]][IRT_LEVEL_PRECISION];
	}
	for (const uint32_t *k = categories; k < categories + n; k++)
	{
		const double variance = 1 / (1 + fabs(precision - scores[*k][IRT_LEVEL_PRECISION]));
		const double mean = variance * (linear - scores[*k][IRT_LEVEL_LINEAR]);
		double *totals = pass->stats->totals + (size_t) *k * IRT_LANES;

		totals[IRT_LEVEL_MEAN] += weight * mean;
		totals[IRT_LEVEL_VARIANCE] += weight * variance;
		pass->stats->squares[*k] += weight * mean * mean;
		pass->stats->choices[*k] += weight;
	}
}

/* Where a cell of the data leads. Its factor is -1 if the model has no such category. */
typedef struct Route
{
	uint32_t category;
	int factor;
} Route;

static void
route_cells(const IrtAnswer *by_cell, int n_cells, const int *first, const int *factors,
			Route *routes)
{
	for (int cell = 0; cell < n_cells; cell++)
	{
		const int e = by_cell[cell].group_item;

		routes[cell] = e < 0 ? (Route){.factor = -1}
							 : (Route){(uint32_t) (first[e] + by_cell[cell].category), factors[e]};
	}
}

/* One person's categories on one factor. */
typedef struct Choices
{
	uint32_t *categories;
	int n;
	double weight;
} Choices;

IRT_INLINE void
prefetch_choices(const IrtPass *pass, const Choices *choices)
{
	const size_t width = (size_t) pass->request->n_scores, n = (size_t) choices->n;

	irt_prefetch_rows(pass->request->scores, width, choices->categories, n);
	irt_prefetch_rows(pass->stats->totals, width, choices->categories, n);
	irt_prefetch_rows(pass->stats->squares, 1, choices->categories, n);
	irt_prefetch_rows(pass->stats->choices, 1, choices->categories, n);
}

static void
add_choices(const IrtPass *pass, const Choices *choices)
{
	(pass->request->question == IRT_ASK_LEVELS ? add_levels : add_total)(
		pass, choices->categories, choices->n, choices->weight);
}

/* Each person waits until the next one's rows have been asked for. */
void
irt_pass_associations(const IrtPass *pass)
{
	IrtHost *host = pass->host;
	const IrtModel *model = pass->request->model;
	const IrtData *data = pass->binding->data;
	const int *first = irt_first_categories(host, model), *factors = irt_main_factors(host, model);
	/* A complete design reads the rows in order, which the processor foresees. */
	const bool prefetches =
		(size_t) first[model->n_group_items] * pass->request->n_scores > IRT_CACHED_VALUES &&
		!irt_data_complete(data);
	int *cells = IRT_NEW_RAW(host, int, data->n_items);
	Route *routes = IRT_NEW_RAW(host, Route, data->n_cells);
	Choices waiting = {IRT_NEW_RAW(host, uint32_t, data->n_items)};
	uint32_t *categories = IRT_NEW_RAW(host, uint32_t, data->n_items);

	for (int g = 0; g < data->n_groups; g++)
	{
		const IrtAnswer *by_cell = pass->binding->answers[g];

		if (g == 0 || by_cell != pass->binding->answers[g - 1])
			route_cells(by_cell, data->n_cells, first, factors, routes);
		for (int p = data->first_pattern[g], end = irt_pass_end(pass, g); p < end; p++)
		{
			const int n_cells = irt_data_cells(data, p, cells);

			if (p % PATTERNS_PER_POLL == 0)
				host->poll(host);
			for (int f = 0; f < model->n_factors; f++)
			{
				Choices next = {categories, 0, irt_data_weight(data, p)};

				for (int i = 0; i < n_cells; i++)
				{
					categories[next.n] = routes[cells[i]].category;
					next.n += routes[cells[i]].factor == f;
				}
				if (prefetches)
					prefetch_choices(pass, &next);
				add_choices(pass, &waiting);
				categories = waiting.categories;
				waiting = next;
			}
		}
	}
	add_choices(pass, &waiting);
}
