#include "core/assembly/formulate.h"

#include <math.h>

/*
 * To match, a square is bounded from below by its tangents at a centre, and at distances from it
 * that grow by this ratio. They miss by under 2.8% of the squared distance, and branching on the
 * true score closes the rest.
 */
#define FIRST_TANGENT 0.001
#define TANGENT_RATIO 1.4
#define MAX_TANGENTS 48

/* Beyond this many places, the rows that count a block's overlaps would not fit in the basis. */
#define MAX_PLACES_WITH_OVERLAP 3000

IrtSubproblem
irt_subproblem_new(IrtHost *host, IrtForms *forms, int max_blocks)
{
	return (IrtSubproblem){forms, IRT_NEW(host, IrtBlock, max_blocks), .programme.host = host,
						   .fills = true};
}

IrtBlock *
irt_add_block(IrtSubproblem *subproblem, bool whole, int count)
{
	const int n_units = subproblem->forms->pool->n_units;
	IrtBlock *block = &subproblem->blocks[subproblem->n_blocks++];

	block->whole = whole;
	block->counts = IRT_NEW_RAW(subproblem->programme.host, int, n_units);
	block->columns = IRT_NEW_RAW(subproblem->programme.host, int, n_units);
	for (int u = 0; u < n_units; u++)
		block->counts[u] = count;
	return block;
}

IrtBlock *
irt_add_form_block(IrtSubproblem *subproblem, int form, int count)
{
	IrtBlock *block = irt_add_block(subproblem, true, count);

	block->forms[block->n_forms++] = form;
	return block;
}

static int
uses_left(const IrtForms *forms, int unit)
{
	const IrtPool *pool = forms->pool;

	return pool->units[unit].required || pool->waived[IRT_PART_MAX_USES]
			   ? pool->n_forms
			   : pool->max_uses - forms->uses[unit];
}

static void
add_unit_columns(IrtSubproblem *subproblem, IrtBlock *block)
{
	const IrtPool *pool = subproblem->forms->pool;

	for (int u = 0; u < pool->n_units; u++)
	{
		const IrtUnit *unit = &pool->units[u];

		if (unit->required && !pool->waived[IRT_PART_REQUIRED])
			block->counts[u] = block->n_forms;
		if (block->counts[u] == 0)
			continue;

		const int most = irt_unit_is_offered(pool, u)
							 ? IRT_MIN(block->n_forms, uses_left(subproblem->forms, u))
							 : 0;

		/* A choice of passage, or of a large set, decides more than that of an item. */
		const int priority = !block->whole ? 0 : unit->size == 1 ? 1 : 2;

		subproblem->programme.impossible |= block->counts[u] > most;
		if (most == 0)
			block->counts[u] = 0;
		else if (block->counts[u] == IRT_UNIT_FREE)
			block->columns[u] =
				irt_add_column(&subproblem->programme, (IrtColumn){0, 0, most, priority, 1 + u});
	}
}

/* Adds a unit to the open row if it is free. Returns what it adds as a constant. */
static inline double
add_unit(IrtProgramme *programme, const IrtBlock *block, int unit, double value)
{
	if (block->counts[unit] != IRT_UNIT_FREE)
		return block->counts[unit] * value;
	irt_add_term(programme, block->columns[unit], value);
	return 0;
}

static void
add_rules(IrtSubproblem *subproblem, const IrtBlock *block)
{
	const IrtPool *pool = subproblem->forms->pool;

	for (const IrtPoolRule *rule = pool->rules; rule < pool->rules + pool->n_rules; rule++)
	{
		double held = 0, low = 0, high = 0;

		if (pool->waived[rule->part])
			continue;
		for (int i = 0; i < rule->n; i++)
			held += add_unit(&subproblem->programme, block, rule->units[i], rule->values[i]);
		for (int i = 0; i < (rule->by_form ? block->n_forms : 1); i++)
		{
			low += irt_rule_range(rule, block->forms[i]).low * (rule->by_form ? 1 : block->n_forms);
			high +=
				irt_rule_range(rule, block->forms[i]).high * (rule->by_form ? 1 : block->n_forms);
		}
		irt_add_row(&subproblem->programme, low - held, high - held, rule->lazy);
	}
	subproblem->programme.host->poll(subproblem->programme.host);
}

/* Adds to the open row the segments that measure a difference in one direction, up to `reach`. */
static void
add_tangents(IrtProgramme *programme, int n_forms, double centre, double sign, double reach)
{
	double at = 0, start = 0;

	for (int i = 1; start < reach; i++)
	{
		const double next = fmax(at * TANGENT_RATIO, FIRST_TANGENT);
		const double end = i == MAX_TANGENTS ? reach : fmin((at + next) / 2, reach);

		irt_add_term(programme,
					 irt_add_column(programme, (IrtColumn){-2 * (at + sign * centre), 0,
														   n_forms * (end - start)}),
					 -sign);
		start = end;
		at = next;
	}
}

/* `level` is the column of the lowest ratio, to maximize. */
static void
add_goal(IrtSubproblem *subproblem, const IrtBlock *block, int point, int level)
{
	const IrtPool *pool = subproblem->forms->pool;
	IrtProgramme *programme = &subproblem->programme;
	const double *information = pool->information + (size_t) point * pool->n_units;
	double target = 0, most = 0, centre = 0, held = 0;

	for (int i = 0; i < block->n_forms; i++)
	{
		target += pool->target[block->forms[i] * pool->n_points + point] / block->n_forms;
		centre +=
			subproblem->forms->centres[block->forms[i] * pool->n_points + point] / block->n_forms;
		most +=
			irt_form_length(pool->blueprint, block->forms[i]) * pool->most[point] / block->n_forms;
	}

	/* A point where the target is far below the bank's information is not scaled up further. */
	const double scale = 1 / (level >= 0 ? fmax(target, pool->most[point]) : pool->scale);

	for (int u = 0; u < pool->n_units - pool->n_passages; u++)
		held += add_unit(programme, block, u, scale * information[u]);
	if (level >= 0)
	{
		irt_add_term(programme, level, -block->n_forms * scale * target);
		irt_add_row(programme, -held, INFINITY, false);
		return;
	}

	const double wanted = block->n_forms * (scale * target + centre) - held;

	add_tangents(programme, block->n_forms, centre, 1,
				 scale * (most - target) - centre + FIRST_TANGENT);
	add_tangents(programme, block->n_forms, centre, -1, scale * target + centre + FIRST_TANGENT);
	irt_add_row(programme, wanted, wanted, false);
	irt_add_column(programme, (IrtColumn){-block->n_forms * centre * centre, 1, 1});
}

/*
 * A whole column for the free units that serve the first point more than the last. The two ends
 * are often the lowest, and without it each like unit in turn would take up the same fraction.
 * Passages are too unlike for that.
 */
static void
add_side(IrtSubproblem *subproblem, const IrtBlock *block)
{
	const IrtPool *pool = subproblem->forms->pool;
	const int last = pool->n_points - 1, length = irt_form_length(pool->blueprint, block->forms[0]);
	const double *target = pool->target + (size_t) block->forms[0] * pool->n_points;
	const double *at_last = pool->information + (size_t) last * pool->n_units;

	for (int u = 0; u < pool->n_units; u++)
		if (pool->information[u] / target[0] > at_last[u] / target[last])
			add_unit(&subproblem->programme, block, u, 1);
	irt_add_term(&subproblem->programme,
				 irt_add_column(&subproblem->programme, (IrtColumn){0, 0, length, 2}), -1);
	irt_add_row(&subproblem->programme, 0, 0, false);
}

static int
add_level(IrtSubproblem *subproblem)
{
	const IrtPool *pool = subproblem->forms->pool;
	double highest = INFINITY;

	for (int b = 0; b < subproblem->n_blocks; b++)
		for (int i = 0; i < subproblem->blocks[b].n_forms; i++)
		{
			const int f = subproblem->blocks[b].forms[i];

			for (int k = 0; k < pool->n_points; k++)
				highest = fmin(highest, irt_form_length(pool->blueprint, f) * pool->most[k] /
											pool->target[f * pool->n_points + k]);
		}
	return irt_add_column(&subproblem->programme, (IrtColumn){1, 0, fmin(highest, 1e6)});
}

static void
add_uses(IrtSubproblem *subproblem)
{
	for (int u = 0; u < subproblem->forms->pool->n_units; u++)
	{
		double held = 0;
		bool used = false;

		for (int b = 0; b < subproblem->n_blocks; b++)
		{
			used |= subproblem->blocks[b].counts[u] != 0;
			held += add_unit(&subproblem->programme, &subproblem->blocks[b], u, 1);
		}
		if (used)
			irt_add_row(&subproblem->programme, -INFINITY, uses_left(subproblem->forms, u) - held,
						true);
	}
}

static void
add_overlaps_with_filled(IrtSubproblem *subproblem, const IrtBlock *block)
{
	const IrtPool *pool = subproblem->forms->pool;

	for (int f = 0; f < pool->n_forms; f++)
	{
		const IrtFormUnits *filled = &subproblem->forms->forms[f];
		double limit = 0;

		for (int i = 0; i < block->n_forms; i++)
			limit += irt_overlap_limit(pool, f, block->forms[i]);
		for (int i = 0; i < filled->n; i++)
		{
			const IrtUnit *unit = &pool->units[filled->units[i]];

			if (!unit->required && unit->size > 0)
				limit -= add_unit(&subproblem->programme, block, filled->units[i], unit->size);
		}
		irt_add_row(&subproblem->programme, -INFINITY, limit, true);
	}
}

/*
 * A unit in t forms is shared by t (t - 1) / 2 pairs of them, which is at least j t - j (j + 1) / 2
 * for every whole j. Returns a column for that number, or -1 and the number itself.
 */
static int
add_pair_count(IrtSubproblem *subproblem, const IrtBlock *const *blocks, int n, int unit,
			   double *pairs)
{
	IrtProgramme *programme = &subproblem->programme;
	int held = 0, most = 0;
	bool whole = true;

	for (int b = 0; b < n; b++)
	{
		held += IRT_MAX(blocks[b]->counts[unit], 0);
		most +=
			blocks[b]->counts[unit] == IRT_UNIT_FREE ? blocks[b]->n_forms : blocks[b]->counts[unit];
		whole &= blocks[b]->whole;
	}
	most = IRT_MIN(most, uses_left(subproblem->forms, unit));
	*pairs = held * (held - 1) / 2.0;
	if (most < 2 || most <= held)
		return -1;

	const int column = irt_add_column(programme, (IrtColumn){0, 0, most * (most - 1) / 2.0, whole});

	for (int j = 1; j < most; j += 1 + j / 4)
	{
		for (int b = 0; b < n; b++)
			add_unit(programme, blocks[b], unit, 1);
		irt_add_term(programme, column, -1.0 / j);
		irt_add_row(programme, -INFINITY, (j + 1) / 2.0 - held, true);
	}
	return column;
}

/* Limits the sum of the overlaps among the forms of these blocks. For two forms that is exact. */
static void
add_overlaps_among(IrtSubproblem *subproblem, const IrtBlock *const *blocks, int n)
{
	const IrtPool *pool = subproblem->forms->pool;
	int *columns = IRT_NEW_RAW(subproblem->programme.host, int, pool->n_units);
	int forms[IRT_MAX_FORMS], n_forms = 0;
	double limit = 0, pairs = 0;

	for (int b = 0; b < n; b++)
		for (int i = 0; i < blocks[b]->n_forms; i++)
			forms[n_forms++] = blocks[b]->forms[i];
	for (int a = 0; a < n_forms; a++)
		for (int b = 0; b < a; b++)
			limit += irt_overlap_limit(pool, forms[a], forms[b]);
	for (int u = 0; u < pool->n_units; u++)
	{
		columns[u] = -1;
		if (pool->units[u].required || pool->units[u].size == 0)
			continue;
		columns[u] = add_pair_count(subproblem, blocks, n, u, &pairs);
		limit -= columns[u] < 0 ? pairs * pool->units[u].size : 0;
	}
	for (int u = 0; u < pool->n_units; u++)
		if (columns[u] >= 0)
			irt_add_term(&subproblem->programme, columns[u], pool->units[u].size);
	irt_add_row(&subproblem->programme, -INFINITY, limit, false);
	subproblem->programme.host->poll(subproblem->programme.host);
}

static bool
is_exact(const IrtSubproblem *subproblem)
{
	for (int b = 0; b < subproblem->n_blocks; b++)
		if (!subproblem->blocks[b].whole || subproblem->blocks[b].n_forms > 1)
			return false;
	return true;
}

static void
add_overlaps(IrtSubproblem *subproblem)
{
	const IrtPool *pool = subproblem->forms->pool;
	const IrtBlock *blocks[IRT_MAX_FORMS];

	for (int b = 0; b < subproblem->n_blocks; b++)
	{
		blocks[b] = &subproblem->blocks[b];
		add_overlaps_with_filled(subproblem, blocks[b]);
	}
	if (is_exact(subproblem))
		for (int a = 0; a < subproblem->n_blocks; a++)
			for (int b = 0; b < a; b++)
				add_overlaps_among(subproblem, (const IrtBlock *[]){blocks[a], blocks[b]}, 2);
	else if (pool->blueprint->max_overlap != IRT_DISTINCT_FORMS &&
			 pool->n_places <= MAX_PLACES_WITH_OVERLAP)
		add_overlaps_among(subproblem, blocks, subproblem->n_blocks);
}

void
irt_formulate(IrtSubproblem *subproblem, bool with_goal)
{
	const IrtPool *pool = subproblem->forms->pool;
	const int level = with_goal && irt_pool_maximizes(pool) ? add_level(subproblem) : -1;

	for (int b = 0; b < subproblem->n_blocks; b++)
	{
		add_unit_columns(subproblem, &subproblem->blocks[b]);
		for (int k = 0; with_goal && k < pool->n_points; k++)
			add_goal(subproblem, &subproblem->blocks[b], k, level);
		if (level >= 0 && pool->n_points > 1 && pool->n_passages == 0 &&
			subproblem->blocks[b].whole && subproblem->blocks[b].n_forms == 1)
			add_side(subproblem, &subproblem->blocks[b]);
		add_rules(subproblem, &subproblem->blocks[b]);
	}
	if (subproblem->n_blocks > 1)
		add_uses(subproblem);
	if (pool->max_uses > 1 && !pool->waived[IRT_PART_MAX_OVERLAP])
		add_overlaps(subproblem);
}

static int
list_units(const IrtPool *pool, const IrtBlock *block, const double *values, int *units)
{
	int n = 0;

	for (int u = 0; u < pool->n_units; u++)
		if (block->counts[u] != 0 && irt_block_count(block, values, u) > 0.5)
			units[n++] = u;
	return n;
}

static double
true_score(void *context, const double *values)
{
	const IrtSubproblem *subproblem = context;
	const IrtPool *pool = subproblem->forms->pool;
	IrtHost *host = subproblem->programme.host;
	const IrtMark mark = irt_mark(host);
	int *units = IRT_NEW_RAW(host, int, pool->n_units);
	double information[IRT_MAX_TARGET_POINTS], score = NAN;

	for (int b = 0; b < subproblem->n_blocks; b++)
	{
		const IrtBlock *block = &subproblem->blocks[b];

		irt_units_information(pool, units, list_units(pool, block, values, units), information);
		score = irt_join_scores(pool, score, irt_form_score(pool, block->forms[0], information));
	}
	irt_release(host, mark);
	return score;
}

IrtBranchResult
irt_solve_subproblem(IrtSubproblem *subproblem, bool with_goal, IrtBranchOptions options)
{
	IrtForms *forms = subproblem->forms;

	irt_formulate(subproblem, with_goal);
	options.worth = with_goal && is_exact(subproblem) ? true_score : NULL;
	options.context = subproblem;
	options.pseudocosts = forms->pseudocosts;

	IrtBranchResult result = irt_branch_and_bound(&subproblem->programme, &options);

	for (int b = 0; b < subproblem->n_blocks; b++)
	{
		const IrtBlock *block = &subproblem->blocks[b];
		const int f = block->forms[0];

		result.work += 1e4 + 15.0 * forms->pool->n_rules + 30.0 * forms->pool->n_units;
		if (result.values && subproblem->fills && block->whole && block->n_forms == 1)
			irt_form_fill(forms, f,
						  list_units(forms->pool, block, result.values, forms->forms[f].units));
	}
	return result;
}
