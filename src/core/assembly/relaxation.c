#include "core/assembly/relaxation.h"

#include <math.h>
#include <stdlib.h>

#include "core/assembly/solver/simplex.h"
#include "core/base/vector.h"

/* Classes compete for each unit in a row of its own, so many places leave room for one class only.
 */
#define MAX_PLACES_IN_CLASSES 1500
#define CENTRED 0.02 /* the tangents then miss by under 0.4% of the target */
#define MAX_WORK 2e10

static bool
are_alike(const IrtPool *pool, int a, int b)
{
	for (int k = 0; k < pool->n_points; k++)
		if (pool->target[a * pool->n_points + k] != pool->target[b * pool->n_points + k])
			return false;
	for (int r = 0; r < pool->n_rules; r++)
	{
		const IrtRange x = irt_rule_range(&pool->rules[r], a),
					   y = irt_rule_range(&pool->rules[r], b);

		if (x.low != y.low || x.high != y.high)
			return false;
	}
	return true;
}

static int
nearest_class(const IrtPool *pool, const int *first_form, int n_classes, int form)
{
	double least = INFINITY;
	int nearest = 0;

	for (int c = 0; c < n_classes; c++)
	{
		double distance = 0;

		for (int k = 0; k < pool->n_points; k++)
			distance += fabs(log(pool->target[form * pool->n_points + k] /
								 pool->target[first_form[c] * pool->n_points + k]));
		if (distance < least)
		{
			least = distance;
			nearest = c;
		}
	}
	return nearest;
}

IrtRelaxation
irt_relaxation_new(IrtHost *host, const IrtPool *pool)
{
	const int most = pool->n_places <= MAX_PLACES_IN_CLASSES ? IRT_MAX_FORM_CLASSES : 1;
	IrtRelaxation relaxation = {.all_alike = true};
	int first_form[IRT_MAX_FORM_CLASSES];

	/* Any forms may share a block, at the cost of a weaker bound. */
	for (int f = 0; f < pool->n_forms; f++)
	{
		int c = 0;

		while (c < relaxation.n_classes && !are_alike(pool, first_form[c], f))
			c++;
		relaxation.all_alike &= c == 0;
		if (c == relaxation.n_classes && c < most)
			first_form[relaxation.n_classes++] = f;
		relaxation.class_of[f] = c < most ? c : nearest_class(pool, first_form, most, f);
	}
	for (int c = 0; c < relaxation.n_classes; c++)
		relaxation.classes[c] = (IrtFormClass){
			IRT_NEW(host, double, pool->n_units), IRT_NEW(host, double, pool->n_units),
			IRT_NEW(host, double, pool->n_units), IRT_NEW(host, int, pool->n_units)};
	return relaxation;
}

void
irt_add_class_blocks(IrtSubproblem *subproblem, const IrtRelaxation *relaxation, int except,
					 bool whole)
{
	IrtBlock *blocks[IRT_MAX_FORM_CLASSES] = {0};

	for (int f = 0; f < subproblem->forms->pool->n_forms; f++)
	{
		IrtBlock **block = &blocks[relaxation->class_of[f]];

		if (f == except || subproblem->forms->forms[f].n > 0)
			continue;
		if (!*block)
			*block = irt_add_block(subproblem, whole, IRT_UNIT_FREE);
		(*block)->forms[(*block)->n_forms++] = f;
	}
}

int
irt_add_doubtful_block(IrtSubproblem *subproblem, const IrtRelaxation *relaxation, int form,
					   double score)
{
	const IrtPool *pool = subproblem->forms->pool;
	const double *margins = relaxation->classes[relaxation->class_of[form]].margins;
	IrtBlock *block = irt_add_form_block(subproblem, form, 0);
	int n = 0;

	for (int u = 0; u < pool->n_units; u++)
		if (relaxation->bound + fmin(margins[u], margins[pool->units[u].leader]) >= score)
		{
			block->counts[u] = IRT_UNIT_FREE;
			n++;
		}
	return n;
}

static int
by_falling_profit(const void *a, const void *b)
{
	const IrtRanked *x = a, *y = b;

	return x->profit != y->profit ? (x->profit < y->profit) - (x->profit > y->profit)
								  : x->unit - y->unit;
}

int
irt_rank_passage(const IrtPool *pool, const IrtPassage *passage, IrtRanked *units)
{
	int n = 0;

	qsort(units, (size_t) passage->units.n, sizeof(IrtRanked), by_falling_profit);
	for (int size = 0; n < passage->units.n && size < passage->high &&
					   (size < passage->low || units[n].profit > 0);
		 n++)
		size += pool->units[units[n].unit].size;
	return n;
}

static double
passage_profit(const IrtPool *pool, const IrtPassage *passage, const double *profits,
			   IrtRanked *scratch)
{
	double sum = 0;

	for (int i = 0; i < passage->units.n; i++)
		scratch[i] = (IrtRanked){profits[passage->units.items[i]], passage->units.items[i]};
	for (int i = 0, n = irt_rank_passage(pool, passage, scratch); i < n; i++)
		sum += scratch[i].profit;
	return sum;
}

static void
rank_units(IrtHost *host, const IrtPool *pool, double *profits, int *ranked, int *n_ranked)
{
	IrtRanked *order = IRT_NEW_RAW(host, IrtRanked, pool->n_units);
	int n = 0;

	for (int p = 0; p < pool->n_passages; p++)
		profits[pool->n_units - pool->n_passages + p] +=
			passage_profit(pool, &pool->passages[p], profits, order);
	for (int u = 0; u < pool->n_units; u++)
		if (pool->units[u].leader == u)
			order[n++] = (IrtRanked){profits[u], u};
	qsort(order, (size_t) n, sizeof(IrtRanked), by_falling_profit);
	for (int i = 0; i < n; i++)
		ranked[i] = order[i].unit;
	*n_ranked = n;
	host->poll(host);
}

/*
 * The simplex method spreads what a passage loses over the prices of its own rows, and leaves it a
 * margin near 0. Its profit is the whole loss, if no other row is lazy and its units are single
 * items.
 */
static void
tighten_margins(const IrtPool *pool, IrtFormClass *class)
{
	bool exact = pool->max_uses == 1;

	for (int r = 0; r < pool->blueprint->n_rules; r++)
		exact &= pool->blueprint->rules[r].kind != IRT_RULE_ENEMIES;
	for (int u = 0; u < pool->n_units; u++)
		exact &= pool->units[u].leader == u || pool->units[u].size == 1;
	for (int u = pool->n_units - pool->n_passages; exact && u < pool->n_units; u++)
		if (!pool->units[u].required)
			class->margins[u] = fmin(class->margins[u], class->profits[u]);
}

double
irt_relax(IrtHost *host, IrtRelaxation *relaxation, IrtForms *forms, uint64_t seed)
{
	const IrtMark mark = irt_mark(host);
	const IrtPool *pool = forms->pool;
	IrtSubproblem subproblem = irt_subproblem_new(host, forms, relaxation->n_classes);

	irt_add_class_blocks(&subproblem, relaxation, -1, false);
	irt_formulate(&subproblem, true);

	IrtSimplex simplex = irt_simplex_new(&subproblem.programme, seed);
	double *by_column = IRT_NEW_RAW(host, double, subproblem.programme.n_columns);

	irt_simplex_solve(&simplex, -INFINITY, MAX_WORK);
	irt_simplex_profits(&simplex, by_column);
	relaxation->bound = simplex.bound;
	for (int b = 0; b < subproblem.n_blocks && simplex.bound > -INFINITY; b++)
	{
		const IrtBlock *block = &subproblem.blocks[b];
		IrtFormClass *class = &relaxation->classes[relaxation->class_of[block->forms[0]]];

		for (int u = 0; u < pool->n_units; u++)
		{
			const bool is_free = block->counts[u] == IRT_UNIT_FREE;

			class->shares[u] = irt_block_count(block, simplex.values, u);
			class->margins[u] = is_free ? simplex.margins[block->columns[u]] : 0;
			class->profits[u] = is_free                ? by_column[block->columns[u]]
								: block->counts[u] > 0 ? 0
													   : -INFINITY;
		}
		rank_units(host, pool, class->profits, class->ranked, &relaxation->n_ranked);
		if (relaxation->n_classes == 1)
			tighten_margins(pool, class);
	}
	irt_release(host, mark);
	return simplex.basis.work + 2e4 + 200.0 * pool->n_units;
}

bool
irt_recentre(const IrtRelaxation *relaxation, IrtForms *forms)
{
	const IrtPool *pool = forms->pool;
	bool moved = false;

	for (int k = 0; k < pool->n_points; k++)
	{
		double differences[IRT_MAX_FORM_CLASSES] = {0};
		int n_forms[IRT_MAX_FORM_CLASSES] = {0};

		for (int c = 0; c < relaxation->n_classes; c++)
			differences[c] =
				irt_dot(relaxation->classes[c].shares,
						pool->information + (size_t) k * pool->n_units, (size_t) pool->n_units);
		for (int f = 0; f < pool->n_forms; f++)
		{
			differences[relaxation->class_of[f]] -= pool->target[f * pool->n_points + k];
			n_forms[relaxation->class_of[f]]++;
		}
		for (int f = 0; f < pool->n_forms; f++)
		{
			const int c = relaxation->class_of[f];
			const double centre = differences[c] / n_forms[c] / pool->scale;

			moved |= fabs(centre - forms->centres[f * pool->n_points + k]) > CENTRED;
			forms->centres[f * pool->n_points + k] = centre;
		}
	}
	return moved;
}
