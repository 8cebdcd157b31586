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
add_total(const IrtPass *pass, const int *categories, int n, double weight)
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
add_levels(const IrtPass *pass, const int *categories, int n, double weight)
{
	const IrtLanes *scores = (const IrtLanes *) pass->request->scores;
	double linear = 0, precision = 0;

	for (int i = 0; i < n; i++)
	{
		linear += scores[categories[i]][IRT_LEVEL_LINEAR];
		precision += scores[categories[i]][IRT_LEVEL_PRECISION];
	}
	for (const int *k = categories; k < categories + n; k++)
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

void
irt_pass_associations(const IrtPass *pass)
{
	IrtHost *host = pass->host;
	const IrtModel *model = pass->request->model;
	const IrtData *data = pass->binding->data;
	const int *first = irt_first_categories(host, model), *factors = irt_main_factors(host, model);
	int *cells = IRT_NEW_RAW(host, int, data->n_items);
	IrtAnswer *answers = IRT_NEW_RAW(host, IrtAnswer, data->n_items);

	for (int g = 0; g < data->n_groups; g++)
		for (int p = data->first_pattern[g], end = irt_pass_end(pass, g); p < end; p++)
		{
			const int n_answers = irt_binding_answers(pass->binding, g, p, cells, answers);

			if (p % PATTERNS_PER_POLL == 0)
				host->poll(host);
			for (int f = 0; f < model->n_factors; f++)
			{
				int n = 0;

				for (int i = 0; i < n_answers; i++)
				{
					cells[n] = first[answers[i].group_item] + answers[i].category;
					n += factors[answers[i].group_item] == f;
				}
				(pass->request->question == IRT_ASK_LEVELS ? add_levels : add_total)(
					pass, cells, n, irt_data_weight(data, p));
			}
		}
}
