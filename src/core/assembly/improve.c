/* Better forms and a tighter bound, by solving parts of the programme or all that is in doubt. */
#include "core/assembly/search.h"

/*
 * The gap that is accepted grows with the work done, and has these values after the usual work. The
 * search also ends when it has gone on for the usual work and so many times that of its last gain.
 * Work is for one form; several have the root of their number times as much.
 */
#define LAST_GAP_OF_ONE 0.005
#define LAST_GAP_OF_SEVERAL 0.015
#define USUAL_WORK 1.5e9
#define PLACES_A_USUAL_WORK 6.0
#define PATIENCE 3
#define LEAST_GAIN 0.0005 /* as a gap */
#define MAX_WORK 3e10

#define SMALLEST_SHORTFALL 1e-7 /* in the score, that the solver can tell from none */

#define WORK_A_PART 4e6
#define FIRST_FREED 16.0
#define CANDIDATES_A_FREED 3.0
#define MOST_PASSED_OVER 0.7
#define FREED_STEP 1.15
#define WORK_TO_SHAKE 2e8 /* for each form, with no change */

#define FIRST_WHOLE_WORK 2e7
#define TINY_COLUMNS 100 /* so few are solved to the end, whatever the gap */
#define WHOLE_COLUMNS_OF_SEVERAL 400
#define WHOLE_COLUMNS_OF_ONE 500
#define MAX_WHOLE_SIZE 1e7 /* units x forms x forms, which is what overlaps cost to write */
#define WORK_A_FURTHER_COLUMN 1e6

#define FIRST_BOUND_WORK 3e8
#define BOUND_STEP 0.002 /* as a gap */

/* The units that are free when forms are solved again in part. */
typedef struct Part
{
	double n_freed;      /* of each form; twice as likely if the relaxation would not take them */
	double n_candidates; /* from the bank */
	double passed_over;  /* the share of better candidates that are left out at random */
	bool shakes;         /* a unit of the first form must go, even if the result is worse */
} Part;

double
irt_score_gap(const IrtPool *pool, double score, double bound)
{
	const int n = pool->n_forms * pool->n_points;

	if (bound <= score)
		return 0;
	return irt_pool_maximizes(pool)
			   ? bound / score - 1
			   : (sqrt(-score / n) - sqrt(fmax(-bound, 0) / n)) * pool->scale / pool->height;
}

static int
draw(IrtFormSearch *search, int n)
{
	return (int) (irt_random_bits(&search->random) % (uint64_t) n);
}

/* Solves for the forms of the blocks, which keep their units unless others are found. */
static IrtBranchResult
solve_again(IrtFormSearch *search, IrtSubproblem *subproblem, bool only_better, double tolerance,
			double work)
{
	IrtForms *forms = &search->forms;
	int sizes[IRT_MAX_FORMS] = {0}, which[IRT_MAX_FORMS] = {0};
	const int n = subproblem->n_blocks;
	double score = NAN;

	for (int b = 0; b < n; b++)
	{
		which[b] = subproblem->blocks[b].forms[0];
		sizes[b] = forms->forms[which[b]].n;
		score = irt_join_scores(search->pool, score, forms->forms[which[b]].score);
		irt_form_empty(forms, which[b]);
	}

	const IrtBranchResult result =
		irt_solve_subproblem(subproblem, true,
							 (IrtBranchOptions){only_better ? score : -INFINITY, tolerance, work, 0,
												irt_random_bits(&search->random)});

	for (int b = 0; !result.values && b < n; b++)
		irt_form_fill(forms, which[b], sizes[b]);
	if (result.values && !irt_pool_maximizes(search->pool))
		search->work += irt_exchange_units(search->host, forms, which, n);
	search->work += result.work;
	return result;
}

/* The items of a passage that stays are free too: that costs no rows, and lets counts be mended. */
static void
free_flagged(const IrtPool *pool, const bool *flags, int *counts)
{
	for (int u = 0; u < pool->n_units; u++)
	{
		const int leader = pool->units[u].leader;

		if ((flags && flags[leader]) || (leader != u && counts[leader] == 1))
			counts[u] = IRT_UNIT_FREE;
	}
}

double
irt_try_leaders(IrtFormSearch *search, IrtSubproblem *subproblem)
{
	for (int b = 0; b < subproblem->n_blocks; b++)
		free_flagged(search->pool, NULL, subproblem->blocks[b].counts);
	return solve_again(search, subproblem, true, 0, WORK_A_PART).best;
}

/* Returns whether the part was solved to the end. */
static bool
solve_part(IrtFormSearch *search, const int *which, int n, Part part, double tolerance, double work)
{
	const IrtMark mark = irt_mark(search->host);
	const IrtPool *pool = search->pool;
	IrtSubproblem subproblem = irt_subproblem_new(search->host, &search->forms, n);
	bool *flags = IRT_NEW(search->host, bool, pool->n_units);
	bool *held = IRT_NEW(search->host, bool, pool->n_units);

	for (int b = 0; b < n; b++)
	{
		const IrtFormUnits *form = &search->forms.forms[which[b]];
		const double *shares = search->root.classes[search->root.class_of[which[b]]].shares;
		IrtBlock *block = irt_add_form_block(&subproblem, which[b], 0);

		for (int i = 0; i < form->n; i++)
		{
			block->counts[form->units[i]] = 1;
			held[form->units[i]] = true;
			flags[form->units[i]] |= irt_random_uniform(&search->random) * form->n <
									 part.n_freed * (shares[form->units[i]] > 0.99 ? 1 : 2);
		}
	}
	for (int b = 0; b < n; b++)
		if (b == 0 || search->root.class_of[which[b]] != search->root.class_of[which[0]])
			irt_flag_candidates(search, &search->root, search->root.class_of[which[b]], held,
								part.n_candidates, part.passed_over, flags);
	for (int b = 0; b < n; b++)
		free_flagged(pool, flags, subproblem.blocks[b].counts);

	if (part.shakes)
	{
		const IrtFormUnits *form = &search->forms.forms[which[0]];
		const int leader = pool->units[form->units[draw(search, form->n)]].leader;

		for (int u = 0; u < pool->n_units; u++)
			if (pool->units[u].leader == leader)
				subproblem.blocks[0].counts[u] = 0;
	}

	const IrtBranchResult result = solve_again(search, &subproblem, !part.shakes, tolerance, work);

	irt_release(search->host, mark);
	return result.bound < result.best + tolerance + SMALLEST_SHORTFALL;
}

/*
 * The whole programme, without the units whose margins show that they are in no better forms. So
 * its bound holds for all forms. False if it has too many columns.
 */
static bool
solve_whole(IrtFormSearch *search, double tolerance, double work, int max_columns)
{
	const IrtMark mark = irt_mark(search->host);
	const IrtPool *pool = search->pool;
	const double score = irt_forms_score(&search->forms);
	IrtSubproblem subproblem = irt_subproblem_new(search->host, &search->forms, pool->n_forms);
	int n_columns = 0;

	for (int f = 0; f < pool->n_forms && n_columns <= max_columns; f++)
		n_columns += irt_add_doubtful_block(&subproblem, &search->root, f, score + tolerance);
	if (n_columns <= max_columns)
		search->bound =
			fmin(search->bound, fmax(solve_again(search, &subproblem, true, tolerance, work).bound,
									 score + tolerance));
	irt_release(search->host, mark);
	return n_columns <= max_columns;
}

/* The worst form, alone or with another; or any form alone, whose gain the worst can later share.
 * `n_freed` follows what can be solved, for each of those.
 */
static void
improve_worst(IrtFormSearch *search, double *n_freed, double gap, double work)
{
	const int n_forms = search->pool->n_forms;
	const int n = n_forms > 1 && draw(search, 3) > 0 ? 2 : 1;
	int which[2] = {n == 1 && draw(search, 2) ? draw(search, n_forms)
											  : irt_worst_form(&search->forms)};

	if (n == 2)
		which[1] = irt_other_form(search, which[0]);

	const double tolerance = irt_gap_as_score(search, gap / 20, n);
	const Part part = {n_freed[n - 1], CANDIDATES_A_FREED * n_freed[n - 1],
					   MOST_PASSED_OVER * irt_random_uniform(&search->random)};

	n_freed[n - 1] *=
		solve_part(search, which, n, part, tolerance, work) ? FREED_STEP : 1 / FREED_STEP;
	n_freed[n - 1] = fmin(fmax(n_freed[n - 1], 3), search->pool->n_units);
}

/* The whole programme; or if that is too large for the work, all of the worst form with the best
 * candidates. */
static void
solve_widely(IrtFormSearch *search, double gap, double work)
{
	const IrtPool *pool = search->pool;
	const double tolerance = irt_gap_as_score(search, gap / 2, pool->n_forms);

	if (work <= 0 || (double) pool->n_forms * pool->n_forms * pool->n_units > MAX_WHOLE_SIZE)
		return;
	const int max_columns = pool->n_forms > 1
								? WHOLE_COLUMNS_OF_SEVERAL
								: WHOLE_COLUMNS_OF_ONE + (int) (work / WORK_A_FURTHER_COLUMN);
	const int worst = irt_worst_form(&search->forms);
	const Part part = {INFINITY, CANDIDATES_A_FREED * irt_form_length(pool->blueprint, worst), 0};

	if (!solve_whole(search, tolerance, work, max_columns))
		solve_part(search, &worst, 1, part, tolerance / 2 / pool->n_forms, work / pool->n_forms);
}

/*
 * Lowers the bound a step at a time, until the gap will be accepted or the work is spent. Returns
 * whether it has ever come down by half a step, and so is worth more work.
 */
static bool
lower_bound(IrtFormSearch *search, double score, double work)
{
	const double step = irt_gap_as_score(search, BOUND_STEP, 1);
	const double enough = score * (1 + LAST_GAP_OF_SEVERAL);

	for (double wanted = search->bound;
		 search->bound <= wanted + SMALLEST_SHORTFALL && wanted > enough && work > 0;)
	{
		wanted = fmax(wanted - step, enough);

		const IrtBranchResult result = irt_bound_by_one_form(search, wanted, work);

		search->bound = fmin(search->bound, result.bound);
		work -= result.work;
	}
	return search->bound < search->root.bound - step / 2;
}

/* Leaves forms that no part improves, by making two of them do without a unit each. */
static void
shake(IrtFormSearch *search)
{
	const int worst = irt_worst_form(&search->forms);
	const int which[2] = {irt_other_form(search, worst), worst};
	const Part part = {FIRST_FREED, CANDIDATES_A_FREED * FIRST_FREED * 2, MOST_PASSED_OVER / 2,
					   true};

	for (int i = 0; i < 2; i++)
		solve_part(search, &which[i], 1, part, 0, FIRST_WHOLE_WORK);
}

/* None is accepted while the target may lie within it. */
static double
accepted_gap(const IrtFormSearch *search, double score, double share_of_work)
{
	const IrtPool *pool = search->pool;
	const bool maximizes = irt_pool_maximizes(pool);

	if (maximizes && irt_may_reach_target(search) && score * pool->scale < 1 - IRT_ROW_TOLERANCE)
		return 0;
	return (maximizes && pool->n_forms > 1 ? LAST_GAP_OF_SEVERAL : LAST_GAP_OF_ONE) *
		   pow(fmin(share_of_work, 1), 0.25);
}

/* Where forms that keep the rules are rare, better ones come late, and later if they are long. */
static double
least_work(const IrtPool *pool, bool rare)
{
	return USUAL_WORK * fmax(pool->n_forms, rare * pool->n_places / PLACES_A_USUAL_WORK);
}

void
irt_improve_forms(IrtFormSearch *search)
{
	const IrtPool *pool = search->pool;
	const double scale = sqrt(pool->n_forms), start = search->work, end = start + MAX_WORK * scale;

	double n_freed[2] = {FIRST_FREED, FIRST_FREED}, whole_work = FIRST_WHOLE_WORK, in_parts = 0;
	bool bounding = pool->n_forms > 1, rare = false;
	double last_gain = 0, at_last_gain = -INFINITY;
	double last_change = 0, best = -INFINITY, before = -INFINITY;
	IrtForms best_forms = irt_forms_new(search->host, pool);
	int all[IRT_MAX_FORMS];

	for (int f = 0; f < pool->n_forms; f++)
		all[f] = f;
	if (!irt_pool_maximizes(pool))
		search->work += irt_exchange_units(search->host, &search->forms, all, pool->n_forms);
	if (pool->n_forms * pool->n_units <= TINY_COLUMNS)
		solve_whole(search, 0, 5 * FIRST_WHOLE_WORK, TINY_COLUMNS);
	for (double spent = 0; search->work < end; spent = search->work - start)
	{
		const double score = irt_forms_score(&search->forms),
					 shortfall = search->bound - fmax(score, best);
		const double gap =
			accepted_gap(search, fmax(score, best), search->work / (USUAL_WORK * scale));

		if (score != before)
			last_change = spent;
		before = score;
		if (score > best)
		{
			irt_forms_copy(&best_forms, &search->forms);
			best = score;
		}
		if (best > at_last_gain + irt_gap_as_score(search, LEAST_GAIN, pool->n_forms))
		{
			last_gain = spent;
			at_last_gain = best;
		}
		if (shortfall <= irt_gap_as_score(search, gap, pool->n_forms) + SMALLEST_SHORTFALL ||
			spent > least_work(pool, rare) + PATIENCE * last_gain)
			break;
		if (pool->n_forms > 1 && spent - last_change > WORK_TO_SHAKE * pool->n_forms)
		{
			shake(search);
			last_change = spent;
			continue;
		}
		if (in_parts > whole_work)
		{
			if (whole_work > FIRST_WHOLE_WORK && irt_walk_suits(search))
			{
				irt_forms_copy(&search->forms, &best_forms);
				rare = irt_walk_forms(search, irt_worst_form(&best_forms),
									  fmin((rare ? 2 : 1) * whole_work, end - search->work));
			}
			solve_widely(search, gap, fmin(whole_work, end - search->work));
			if (bounding && whole_work > FIRST_BOUND_WORK)
				bounding = lower_bound(search, best, fmin(whole_work, end - search->work));
			whole_work *= 2;
			in_parts = 0;
			continue;
		}
		improve_worst(search, n_freed, gap, WORK_A_PART + (spent - last_change) / 30);
		in_parts += search->work - start - spent;
	}
	if (best > irt_forms_score(&search->forms))
		irt_forms_copy(&search->forms, &best_forms);
}
