/*
 * A bound on parallel forms from branching on just one of them.
 *
 * Put any prices on the units. The forms together cannot pay more than the whole bank costs, so one
 * of them pays no more than its share of that, and the worst form is no better than the best that
 * this share buys. At the relaxation's prices such a form has the relaxation's bound if fractions
 * are allowed, and branching then lowers it: surrogate duality (Glover, 1975).
 */
#include "core/assembly/search.h"

static void
limit_spending(IrtSubproblem *subproblem, const double *profits)
{
	const IrtPool *pool = subproblem->forms->pool;
	const IrtBlock *block = &subproblem->blocks[0];
	double highest = 0, total = 0;

	for (int u = 0; u < pool->n_units; u++)
		highest = fmax(highest, profits[u]);
	for (int u = 0; u < pool->n_units; u++)
		if (pool->units[u].leader == u && block->counts[u] == IRT_UNIT_FREE && profits[u] > 0)
		{
			irt_add_term(&subproblem->programme, block->columns[u], profits[u] / highest);
			total += profits[u] / highest;
		}
	irt_add_row(&subproblem->programme, -INFINITY, total * pool->max_uses / pool->n_forms, false);
}

IrtBranchResult
irt_bound_by_one_form(const IrtFormSearch *search, double wanted, double work)
{
	const IrtPool *pool = search->pool;

	if (!irt_pool_maximizes(pool) || !search->root.all_alike)
		return (IrtBranchResult){.bound = INFINITY};

	const IrtMark mark = irt_mark(search->host);
	IrtForms empty = irt_forms_new(search->host, pool);
	IrtSubproblem subproblem = irt_subproblem_new(search->host, &empty, 1);

	irt_add_doubtful_block(&subproblem, &search->root, 0, wanted);
	irt_formulate(&subproblem, true);
	limit_spending(&subproblem, search->root.classes[0].profits);

	const IrtBranchResult result = irt_branch_and_bound(
		&subproblem.programme, &(IrtBranchOptions){wanted, 0, work, 0, 0, empty.pseudocosts});

	irt_release(search->host, mark);
	return (IrtBranchResult){.bound = fmax(result.bound, wanted), .work = result.work};
}
