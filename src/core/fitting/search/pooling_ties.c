#include "core/fitting/search/pooling_ties.h"

/* The group item whose terms stand for a parameter that rules tie to others, or -1. */
static int
tie_holder(const IrtPooling *pooling, const IrtMapRow *row)
{
	const IrtParameterMap *map = pooling->map;

	return pooling->model->latent_constraints && row->n == 1 && row->weight[0] == 1 &&
				   row->free[0] >= map->first_free[map->n_blocks]
			   ? map->users[row->free[0]]
			   : -1;
}

/* The first of a group item's parameters that is one free parameter by itself, or -1. */
static int
place_of_tie(const IrtPooling *pooling, int e, int free)
{
	const IrtParameterMap *map = pooling->map;

	for (int i = map->first_full[e]; i < map->first_full[e + 1]; i++)
		if (tie_holder(pooling, &map->rows[i]) == e && map->rows[i].free[0] == free)
			return i - map->first_full[e];
	return -1;
}

int
irt_pooling_original(const IrtPooling *pooling, int e)
{
	const IrtGroupItem *group_items = pooling->model->group_items;
	const IrtMapRow *rows = pooling->map->rows + pooling->map->first_full[e];
	const int n = irt_full_size(pooling->map, pooling->model, e);
	int holder = e;

	for (int i = 0; i < n; i++)
		if (rows[i].n > 0)
		{
			holder = holder == e ? tie_holder(pooling, &rows[i]) : holder;
			if (holder < 0 || holder == e || place_of_tie(pooling, holder, rows[i].free[0]) != i)
				return e;
		}
	if (irt_full_size(pooling->map, pooling->model, holder) != n)
		return e;
	for (int i = 0; i < n; i++)
		if (group_items[e].item.parameters[i] != group_items[holder].item.parameters[i])
			return e;
	return holder;
}

IrtStats
irt_pooling_gather_ties(const IrtPooling *pooling, const IrtStats *stats)
{
	const IrtParameterMap *map = pooling->map;
	const int n_items = pooling->model->n_group_items;
	IrtStats all = *stats;

	if (!pooling->model->latent_constraints)
		return all;
	all.gradient = IRT_COPY(pooling->host, double, stats->gradient, map->first_full[n_items]);
	all.information = IRT_COPY(pooling->host, double, stats->information, map->first_pair[n_items]);
	for (int e = 0; e < n_items; e++)
	{
		const IrtMapRow *rows = map->rows + map->first_full[e];
		const size_t n = (size_t) irt_full_size(map, pooling->model, e);
		int holders[IRT_MAX_ITEM_PARAMETERS], places[IRT_MAX_ITEM_PARAMETERS];

		for (size_t i = 0; i < n; i++)
		{
			holders[i] = tie_holder(pooling, &rows[i]);
			places[i] = holders[i] < 0 || holders[i] == e
							? -1
							: place_of_tie(pooling, holders[i], rows[i].free[0]);
		}
		for (size_t i = 0; i < n; i++)
		{
			if (places[i] < 0)
				continue;

			double *row = all.information + map->first_pair[holders[i]] +
						  (size_t) places[i] * irt_full_size(map, pooling->model, holders[i]);

			all.gradient[map->first_full[holders[i]] + places[i]] +=
				stats->gradient[map->first_full[e] + i];
			for (size_t j = 0; j < n; j++)
				if (places[j] >= 0 && holders[j] == holders[i])
					row[places[j]] += stats->information[map->first_pair[e] + i * n + j];
		}
	}
	return all;
}

IrtMapRow *
irt_pooling_own_rows(const IrtPooling *pooling, int e, int *n_places)
{
	const IrtParameterMap *map = pooling->map;
	const int n = map->first_full[e + 1] - map->first_full[e];
	IrtMapRow *rows = IRT_COPY(pooling->host, IrtMapRow, map->rows + map->first_full[e], n);

	*n_places = map->first_free[e + 1] - map->first_free[e];
	for (IrtMapRow *row = rows; row < rows + n; row++)
	{
		int *free = IRT_NEW_RAW(pooling->host, int, row->n), n_own = 0;
		double *weight = IRT_NEW_RAW(pooling->host, double, row->n);
		const int tie = tie_holder(pooling, row) == e ? place_of_tie(pooling, e, row->free[0]) : -1;

		for (int t = 0; t < row->n; t++)
			if (tie >= 0 || row->free[t] < map->first_free[e + 1])
			{
				free[n_own] = tie < 0             ? row->free[t] - map->first_free[e]
							  : rows + tie == row ? (*n_places)++
												  : rows[tie].free[0];
				weight[n_own++] = row->weight[t];
			}
		*row = (IrtMapRow){n_own, free, weight, 0};
	}
	return rows;
}
