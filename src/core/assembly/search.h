/*
 * The search for the best forms. The whole programme is too large to branch on, so:
 *
 * 1. Its relaxation gives a bound, and shows which units are worth a look.
 * 2. The forms are filled one by one, each beside the relaxation of those still empty (fill.c).
 * 3. One or two forms at a time are solved again with some of their units free (Shaw, 1998), and
 *    where the relaxation leaves few units in doubt, the whole programme is (improve.c).
 * 4. Where that is too large, a random walk looks further afield (walk.c), and branching on one of
 *    the forms lowers the bound (bound.c).
 *
 * Effort is counted in operations, never in time, so that results repeat. The constants that share
 * it out were chosen on the banks of the benchmark `assembly_optimum`. No claim rests on them.
 */
#ifndef IRT_ASSEMBLY_SEARCH_H
#define IRT_ASSEMBLY_SEARCH_H

#include "core/assembly/relaxation.h"
#include "core/base/random.h"

/* Everything belongs to the host. */
typedef struct IrtFormSearch
{
	IrtHost *host;
	const IrtPool *pool;
	IrtForms forms;
	IrtRelaxation root; /* of all the forms */
	double bound;       /* proven, on their score */
	double work;
	IrtRandom random;
} IrtFormSearch;

typedef enum IrtFillOutcome
{
	IRT_FILLED,
	IRT_NO_FRACTIONS, /* even the relaxation has no solution */
	IRT_NO_FORMS,     /* proven by branching */
	IRT_GAVE_UP
} IrtFillOutcome;

/* Starts a search, and looks for forms that keep every rule. */
IrtFillOutcome irt_fill_forms(IrtHost *host, const IrtPool *pool, IrtFormSearch *search);

/* Improves filled forms and the bound, until they are close or the effort is spent. */
void irt_improve_forms(IrtFormSearch *search);

/* Whether the goal is to maximize, under not too many rules, for one form or forms of few sets. */
bool irt_walk_suits(const IrtFormSearch *search);

/*
 * Spends so much work on a random walk, for better forms in place of the worst and maybe another.
 * Returns whether it seldom met forms that have the exact counts.
 */
bool irt_walk_forms(IrtFormSearch *search, int worst, double work);

/* Gives the blocks' forms the leaders that are held, if that is better. Returns their score. */
double irt_try_leaders(IrtFormSearch *search, IrtSubproblem *subproblem);

/*
 * A proven bound on the score, no lower than `wanted`, and the work that it took. It is infinite
 * unless the forms are alike and their goal is to maximize.
 */
IrtBranchResult irt_bound_by_one_form(const IrtFormSearch *search, double wanted, double work);

/* To maximize: whether there is a target, and the bound does not rule it out. */
static inline bool
irt_may_reach_target(const IrtFormSearch *search)
{
	return search->pool->blueprint->target &&
		   search->bound * search->pool->scale > 1 - IRT_ROW_TOLERANCE;
}

/* Any form but this one, at random. */
static inline int
irt_other_form(IrtFormSearch *search, int form)
{
	const int n = search->pool->n_forms;

	return (form + 1 + (int) (irt_random_bits(&search->random) % (uint64_t) (n - 1))) % n;
}

/* IrtAssembly's gap, between a score of all the forms and a bound on it. */
double irt_score_gap(const IrtPool *pool, double score, double bound);

/* The loss in the score of so many forms that would open this gap below the search's bound. */
double irt_gap_as_score(const IrtFormSearch *search, double gap, int n_forms);

/*
 * Flags about `wanted` units that are left, in the order of a class's ranking, passing over those
 * in `skipped` and a random share of the others. Flags are by leader.
 */
void irt_flag_candidates(IrtFormSearch *search, const IrtRelaxation *relaxation, int class,
						 const bool *skipped, double wanted, double share, bool *flags);

/* Whether so much work proves that no forms keep the rules. With `fill`, forms found are kept. */
bool irt_prove_no_forms(IrtFormSearch *search, bool fractions, double work, bool fill);

/* Refuses, with the numbers, a blueprint that needs more items of some kind than the bank has. */
bool irt_require_supply(IrtHost *host, const IrtPool *pool);

/* Sets the error for a search that did not fill the forms. It changes what the pool waives. */
void irt_explain_failure(IrtFormSearch *search, IrtFillOutcome outcome);

#endif
