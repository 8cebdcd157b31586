#include "core/assembly/assemble.h"

#include <math.h>

#include "core/assembly/search.h"
#include "core/base/sort.h"

static bool
check_target(IrtHost *host, const IrtBlueprint *blueprint)
{
	const int n_points = blueprint->line.n_points;

	if (n_points == 0)
		return IRT_FAIL(host, IRT_BAD_ARGUMENT, "List the points at which information matters.",
						"thetas is empty");
	if (n_points > IRT_MAX_TARGET_POINTS)
		return IRT_FAIL(host, IRT_TOO_LARGE, "Information is smooth: five to nine points fix it.",
						"thetas has %d points, more than the limit of %d", n_points,
						IRT_MAX_TARGET_POINTS);
	if (!blueprint->target && blueprint->goal == IRT_GOAL_MATCH)
		return IRT_FAIL(host, IRT_BAD_ARGUMENT, "Pass the information wanted at each theta.",
						"goal \"match\" needs a target");
	for (int k = 0; blueprint->target && k < blueprint->n_forms * n_points; k++)
		if (!(blueprint->target[k] > 0 && blueprint->target[k] <= IRT_MAX_TARGET))
			return IRT_FAIL(host, IRT_BAD_ARGUMENT, "A standard error s is information 1 / s^2.",
							"target must be above 0 and at most %g, but is %g at theta %g",
							IRT_MAX_TARGET, blueprint->target[k],
							blueprint->line.thetas[k % n_points]);
	return true;
}

static bool
check_size(IrtHost *host, const IrtPool *pool)
{
	int n_items = 0;

	for (int u = 0; u < pool->n_units; u++)
		if (irt_unit_is_offered(pool, u) && !pool->units[u].required)
			n_items += pool->units[u].size;
	return (double) pool->n_places * n_items <= IRT_MAX_ASSEMBLY_SIZE ||
		   IRT_FAIL(host, IRT_TOO_LARGE, "Assemble some forms first, and exclude their items.",
					"%d forms times length %d times %d items is more than the limit of %g",
					pool->n_forms, (pool->n_places + pool->n_forms - 1) / pool->n_forms, n_items,
					IRT_MAX_ASSEMBLY_SIZE);
}

/* The mean over the forms, were they filled with the items that are best at this point alone. */
static double
information_bound(IrtHost *host, const IrtPool *pool, int point)
{
	const IrtMark mark = irt_mark(host);
	const double *information = pool->item_information + (size_t) point * pool->model->n_items;
	double *values = IRT_NEW(host, double, pool->model->n_items), base = 0, sum = 0;
	int n = 0;

	for (int i = 0; i < pool->model->n_items; i++)
		if (pool->units[pool->unit_of[i]].required)
			base += information[i];
		else if (irt_unit_is_offered(pool, pool->unit_of[i]))
			values[n++] = information[i];
	qsort(values, (size_t) n, sizeof(double), irt_ascending_doubles);
	for (int place = 0; place < pool->n_places - pool->n_forms * pool->n_required; place++)
		sum += values[n - 1 - place / pool->max_uses];
	irt_release(host, mark);
	host->poll(host);
	return base + sum / pool->n_forms;
}

/* `out_of_reach` says that no forms are all ok, by a proof. Returns whether this one is. */
static bool
compare_with_target(const IrtPool *pool, int index, bool out_of_reach, IrtAssembledForm *form)
{
	const double *targets = pool->blueprint->target;
	const double slack = irt_pool_maximizes(pool) ? 0 : IRT_MATCH_TOLERANCE;
	bool below = false, above = false;
	double squares = 0;

	for (int k = 0; targets && k < pool->n_points; k++)
	{
		const double target = targets[index * pool->n_points + k], reached = form->information[k];
		const double rounding = 2 * IRT_ROW_TOLERANCE * pool->most[k];

		squares += (reached - target) * (reached - target);
		form->deviation = sqrt(squares / pool->n_points);
		form->ratio = fmin(form->ratio, reached / target);
		below |= reached < target * (1 - slack) - rounding;
		above |= reached > target * (1 + slack) + rounding && !irt_pool_maximizes(pool);
	}
	if (below)
		form->status = out_of_reach ? "out_of_reach" : "below_target";
	else
		form->status = above ? "above_target" : "ok";
	return !below && !above;
}

static IrtAssembledForm
describe_form(IrtHost *host, const IrtForms *forms, int index, bool *held)
{
	const IrtPool *pool = forms->pool;
	const size_t n_items = (size_t) pool->model->n_items;
	IrtAssembledForm form = {.items =
								 IRT_NEW_RAW(host, int, irt_form_length(pool->blueprint, index)),
							 .information = IRT_NEW(host, double, pool->n_points),
							 .expected = IRT_NEW(host, double, pool->n_points),
							 .deviation = NAN,
							 .ratio = NAN};

	memset(held, 0, (size_t) pool->n_units * sizeof(bool));
	for (int i = 0; i < forms->forms[index].n; i++)
		held[forms->forms[index].units[i]] = true;
	for (int i = 0, n = 0; i < pool->model->n_items; i++)
	{
		if (!held[pool->unit_of[i]])
			continue;
		form.items[n++] = i;
		for (int k = 0; k < pool->n_points; k++)
		{
			form.information[k] += pool->item_information[k * n_items + i];
			form.expected[k] += pool->item_expected[k * n_items + i];
		}
	}
	for (int other = 0; other < pool->n_forms; other++)
		if (other != index)
			form.overlap = IRT_MAX(form.overlap, irt_form_overlap(forms, other, held));
	host->poll(host);
	return form;
}

/* Returns whether all are ok. */
static bool
describe_forms(IrtHost *host, const IrtForms *forms, double bound, bool out_of_reach,
			   IrtAssembly *assembly)
{
	const IrtPool *pool = forms->pool;
	bool *held = IRT_NEW_RAW(host, bool, pool->n_units), all_ok = true;

	assembly->gap = irt_score_gap(pool, irt_forms_score(forms), bound);
	assembly->forms = IRT_NEW_RAW(host, IrtAssembledForm, pool->n_forms);
	for (int f = 0; f < pool->n_forms; f++)
	{
		assembly->forms[f] = describe_form(host, forms, f, held);
		all_ok &= compare_with_target(pool, f, out_of_reach, &assembly->forms[f]);
	}
	return all_ok;
}

/* For forms that miss their target: makes it a rule, and so meets it or proves that none can. */
static void
hold_to_target(IrtHost *host, const IrtFormSearch *first, IrtAssembly *assembly)
{
	const IrtPool *pool = first->pool;
	IrtFillOutcome outcome = IRT_NO_FRACTIONS;
	IrtFormSearch second;

	pool->waived[IRT_PART_TARGET] = false;
	if (!irt_pool_maximizes(pool) || irt_may_reach_target(first))
		outcome = irt_fill_forms(host, pool, &second);
	if (outcome == IRT_FILLED)
	{
		irt_improve_forms(&second);
		describe_forms(host, &second.forms, first->bound, false, assembly);
	}
	else if (outcome != IRT_GAVE_UP)
		describe_forms(host, &first->forms, first->bound, true, assembly);
}

bool
irt_assemble_forms(IrtHost *host, const IrtModel *model, const IrtBlueprint *blueprint,
				   IrtAssembly *assembly)
{
	IrtPool pool;
	IrtFormSearch search;

	if (!irt_model_require_usable(host, model) ||
		!irt_require_curve_group(host, model, blueprint->group) || !check_target(host, blueprint) ||
		!irt_pool_build(host, model, blueprint, &pool) || !irt_require_supply(host, &pool) ||
		!check_size(host, &pool))
		return false;

	const IrtFillOutcome outcome = irt_fill_forms(host, &pool, &search);

	if (outcome != IRT_FILLED)
	{
		irt_explain_failure(&search, outcome);
		return false;
	}
	irt_improve_forms(&search);
	if (!describe_forms(host, &search.forms, search.bound, false, assembly))
		hold_to_target(host, &search, assembly);
	assembly->bound = IRT_NEW_RAW(host, double, pool.n_points);
	for (int k = 0; k < pool.n_points; k++)
		assembly->bound[k] = information_bound(host, &pool, k);
	return true;
}
