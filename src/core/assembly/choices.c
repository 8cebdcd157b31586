#include "core/assembly/choices.h"

#include "core/base/vector.h"

#define EMPTY_DRAWS 3072

static IrtItemSet
members_of(const IrtPool *pool, int leader)
{
	return pool->units[leader].size > 0 ? (IrtItemSet){0} : irt_passage_of(pool, leader)->units;
}

/* A passage counts once more for each unit that could as well be in as out. */
static double
log_weight(const IrtForms *forms, const double *profits, int leader)
{
	const IrtPool *pool = forms->pool;

	if (pool->units[leader].leader != leader ||
		!(pool->units[leader].required || irt_unit_is_left(forms, leader)))
		return -INFINITY;

	const IrtItemSet members = members_of(pool, leader);
	double sum = fmin(profits[leader], 0);

	for (int i = 0; i < members.n; i++)
		sum += log1p(exp(-fabs(profits[members.items[i]])));
	return sum;
}

/* A passage takes the units that are best once their profits have logistic noise. */
static int
draw_units(IrtFormSearch *search, const double *profits, int leader, IrtRanked *ranked, int *units)
{
	const IrtPool *pool = search->pool;
	const IrtItemSet members = members_of(pool, leader);

	for (int i = 0; i < members.n; i++)
	{
		const double u = irt_random_uniform(&search->random);

		ranked[i] = (IrtRanked){profits[members.items[i]] + log(u / (1 - u)), members.items[i]};
	}

	const int n = members.n > 0 ? irt_rank_passage(pool, irt_passage_of(pool, leader), ranked) : 0;

	units[0] = leader;
	for (int i = 0; i < n; i++)
		units[1 + i] = ranked[i].unit;
	search->work += 100.0 * members.n;
	return 1 + n;
}

IrtChoices
irt_draw_choices(IrtFormSearch *search, const double *profits)
{
	IrtHost *host = search->host;
	const int n_units = search->pool->n_units;
	IrtChoices all = {IRT_NEW(host, IrtItemSet, IRT_CHOICE_DRAWS), 1,
					  IRT_NEW(host, uint16_t, IRT_CHOICE_DRAWS)};
	uint64_t *hashes = IRT_NEW(host, uint64_t, IRT_CHOICE_DRAWS);
	IrtRanked *ranked = IRT_NEW_RAW(host, IrtRanked, n_units);
	double *shares = IRT_NEW_RAW(host, double, n_units), due = EMPTY_DRAWS;
	int *units = IRT_NEW_RAW(host, int, n_units), n_drawn = EMPTY_DRAWS;

	for (int u = 0; u < n_units; u++)
		shares[u] = log_weight(&search->forms, profits, u);
	irt_normalize_logs(shares, (size_t) n_units);
	for (int u = 0; u < n_units; u++)
	{
		const int first = all.n;

		for (due += shares[u] * (IRT_CHOICE_DRAWS - EMPTY_DRAWS); n_drawn + 0.5 < due; n_drawn++)
		{
			const int n = draw_units(search, profits, u, ranked, units);
			int c = first;

			hashes[all.n] = 0;
			for (int i = 0; i < n; i++)
				hashes[all.n] += irt_mix((uint64_t) units[i] + 1);
			while (hashes[c] != hashes[all.n])
				c++;
			if (c == all.n)
				all.choices[all.n++] = (IrtItemSet){IRT_COPY(host, int, units, n), n};
			all.draws[n_drawn] = (uint16_t) c;
			host->poll(host);
		}
	}
	return all;
}
