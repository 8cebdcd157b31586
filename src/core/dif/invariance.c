/*
 * Where a step is rejected, its items are freed one at a time, the worst first, as in the partial
 * invariance of Byrne, Shavelson and Muthen (1989). Each is tested anew once the worse ones are
 * free, so that they do not make fair items look biased.
 */
#include "core/dif/invariance.h"

#include <math.h>
#include <stdlib.h>

#include "core/checking/compare.h"
#include "core/dif/dif.h"

enum
{
	CONFIGURAL,
	METRIC,
	SCALAR
};

typedef struct Ladder
{
	IrtHost *host;
	IrtSource *source;
	IrtFitOptions options;
	const IrtModel *items; /* the scalar fit, whose items the arrays below go by */
	int *breaks;           /* by item: the step that it breaks, or 0 */
} Ladder;

typedef struct Test
{
	int item;
	IrtComparison ratio;
} Test;

static const IrtComparison no_test = {NAN, NAN, NAN};

static IrtRule
freeing(const char *parameter, const IrtKey *item)
{
	return (IrtRule){IRT_RULE_FREE, parameter, .lists[IRT_RULE_ITEMS] = {item != NULL, item}};
}

static const IrtGroupItem *
group_item_of(const Ladder *ladder, int item)
{
	return &ladder->items->group_items[ladder->items->first_group_item[item]];
}

/* The rules of a step, in which the items that break it or an earlier one are free if `partial`. */
static IrtRules
rules_of(const Ladder *ladder, int step, bool partial)
{
	const IrtRules *own = &ladder->options.rules;
	const int n_items = partial ? ladder->items->n_items : 0;
	IrtRule *rules = IRT_NEW(ladder->host, IrtRule, own->n + 1 + 2 * n_items);
	int n = 0;

	for (; n < own->n; n++)
		rules[n] = own->rules[n];
	if (step != SCALAR)
		rules[n++] = freeing(step == METRIC ? "intercept" : NULL, NULL);
	for (int i = 0; step != CONFIGURAL && i < n_items; i++)
	{
		const IrtKey *key = &ladder->items->keys[i];
		const bool shares_steps = irt_family_restriction(group_item_of(ladder, i)->item.family,
														 IRT_INTERCEPT) == IRT_SHARED_STEPS;

		if (ladder->breaks[i] == METRIC)
			rules[n++] = freeing("slope", key);
		if (ladder->breaks[i] > 0 && step == SCALAR)
			rules[n++] = freeing(shares_steps ? "location" : "intercept", key);
	}
	return (IrtRules){n, rules};
}

static const IrtModel *
fit_step(const Ladder *ladder, int step, bool partial, const IrtModel *start)
{
	IrtFitOptions options = ladder->options;
	IrtFit fit;

	options.rules = rules_of(ladder, step, partial);
	options.start = start;
	return irt_estimate(ladder->host, ladder->source, &options, &fit) ? fit.model : NULL;
}

/* A category that only some groups never chose has parameters there too, which are infinite. */
static int
count_parameters(IrtHost *host, const IrtModel *model)
{
	int n = model->fit->n_parameters;

	for (int i = 0; i < model->n_items; i++)
	{
		const int begin = model->first_group_item[i], end = model->first_group_item[i + 1];
		const IrtItem *item = &model->group_items[begin].item;
		int n_absent[IRT_MAX_CATEGORIES] = {0};

		for (int e = begin; e < end; e++)
		{
			const bool *absent = irt_item_absent(host, &model->group_items[e].item);

			for (int k = 0; absent && k < item->n_categories; k++)
				n_absent[k] += absent[k];
		}
		for (int k = 0; k < item->n_categories; k++)
			n += n_absent[k] % (end - begin) * (1 + irt_family_has(item->family, IRT_SCORING));
	}
	return n;
}

static IrtComparison
ratio_test(IrtHost *host, const IrtModel *small, const IrtModel *large)
{
	const double df = count_parameters(host, large) - count_parameters(host, small);

	return df > 0 && small->fit->converged && large->fit->converged
			   ? irt_ratio_test(host, small, large, df)
			   : no_test;
}

static bool
can_break(const Ladder *ladder, int step, int item)
{
	const IrtGroupItem *group_item = group_item_of(ladder, item);
	const IrtRestriction slopes = irt_family_restriction(group_item->item.family, IRT_SLOPE);

	return ladder->breaks[item] == 0 && irt_group_item_estimated(group_item) &&
		   (step == SCALAR || slopes == IRT_FREE || slopes == IRT_FIRST_UNIT);
}

/* Fits with one more item free. An item whose rules keep it tied has no test. */
static bool
test_item(const Ladder *ladder, int step, const IrtModel *present, Test *test,
		  const IrtModel **freed)
{
	const int item = test->item;

	ladder->breaks[item] = step;
	*freed = fit_step(ladder, step, true, present);
	ladder->breaks[item] = 0;
	test->ratio = *freed ? ratio_test(ladder->host, present, *freed) : no_test;
	return *freed || ladder->host->error.status == IRT_BAD_ARGUMENT;
}

static int
compare_tests(const void *first, const void *second)
{
	const Test *a = first, *b = second;

	if (a->ratio.p != b->ratio.p)
		return a->ratio.p < b->ratio.p ? -1 : 1;
	return a->ratio.chi2 != b->ratio.chi2 ? (a->ratio.chi2 > b->ratio.chi2 ? -1 : 1)
										  : a->item - b->item;
}

/* Bonferroni's, over the items and the steps that test them. */
static double
item_level(const Ladder *ladder)
{
	return IRT_DIF_LEVEL / ((IRT_N_INVARIANCE_STEPS - 1) * ladder->items->n_items);
}

/* Tests every item, and frees in turn those that stay significant. */
static bool
free_worst_items(const Ladder *ladder, int step, const IrtModel **present,
				 IrtInvarianceStep *result)
{
	const int n_items = ladder->items->n_items;
	const double level = item_level(ladder);
	Test *tests = IRT_NEW_RAW(ladder->host, Test, n_items);
	const IrtModel *freed;
	int n = 0, n_free = 0;

	for (int i = 0; i < n_items; i++)
	{
		const IrtMark mark = irt_mark(ladder->host);

		tests[n] = (Test){i, no_test};
		if (can_break(ladder, step, i) && !test_item(ladder, step, *present, &tests[n], &freed))
			return false;
		n += tests[n].ratio.p < level;
		n_free += ladder->breaks[i] > 0;
		irt_release(ladder->host, mark);
	}
	qsort(tests, (size_t) n, sizeof(Test), compare_tests);
	/* Only a majority of the items can say what the scale is. */
	for (int t = 0; t < n && 2 * (n_free + 1) < n_items; t++)
	{
		const IrtMark mark = irt_mark(ladder->host);

		if (!test_item(ladder, step, *present, &tests[t], &freed))
			return false;
		if (!freed || !(tests[t].ratio.p < level))
		{
			irt_release(ladder->host, mark);
			continue;
		}
		ladder->breaks[tests[t].item] = step;
		result->items[result->n_items++] = ladder->items->keys[tests[t].item];
		*present = freed;
		n_free++;
	}
	return true;
}

/* An item that was freed early may only have stood in for those that were freed after it. */
static bool
tie_again(const Ladder *ladder, int step, const IrtModel **present, IrtInvarianceStep *result)
{
	const int n = result->n_items;

	result->n_items = 0;
	for (int t = 0; t < n; t++)
	{
		const int item =
			irt_key_find(ladder->items->keys, ladder->items->n_items, result->items[t]);

		ladder->breaks[item] = 0;

		const IrtModel *tied = fit_step(ladder, step, true, *present);

		if (!tied)
			return false;

		const IrtComparison test = ratio_test(ladder->host, tied, *present);

		if (!isnan(test.chi2) && !(test.p < item_level(ladder)))
		{
			*present = tied;
			continue;
		}
		ladder->breaks[item] = step;
		result->items[result->n_items++] = result->items[t];
	}
	return true;
}

/* `present` is the step's fit with the earlier steps' items free, and gains its own. */
static bool
find_items(const Ladder *ladder, int step, const IrtModel *before, const IrtModel **present,
		   IrtInvarianceStep *result)
{
	result->items = IRT_NEW(ladder->host, IrtKey, ladder->items->n_items);
	result->partial_p = ratio_test(ladder->host, *present, before).p;
	for (int n_before = -1; result->partial_p < IRT_DIF_LEVEL && result->n_items > n_before;)
	{
		n_before = result->n_items;
		if (!free_worst_items(ladder, step, present, result))
			return false;
		result->partial_p = ratio_test(ladder->host, *present, before).p;
	}
	if (result->n_items > 1 && !tie_again(ladder, step, present, result))
		return false;
	result->partial_p = ratio_test(ladder->host, *present, before).p;
	return true;
}

static const char *
find_reason(const IrtModel *model, const IrtModel *before, const IrtComparison *test,
			const IrtInvarianceStep *result)
{
	if (!model->fit->converged || (before && !before->fit->converged))
		return "a fit did not converge";
	if (!before)
		return "the other steps are tested against this model; irt_model_fit tests it";
	if (test->reason)
		return test->reason;
	if (isnan(test->p))
		return "the model has nothing more to hold equal in this step";
	if (irt_is_regularized(model) || irt_is_regularized(before) || model->fit->log_prior != 0)
		return "some estimates are held by priors, so p is approximate";
	if (result->partial_p < IRT_DIF_LEVEL)
		return result->n_items > 0 ? "the step still fails with these items free"
								   : "the step fails, but no single item stands out";
	return NULL;
}

static bool
check_request(IrtHost *host, const IrtMargins *margins, const IrtFitOptions *options)
{
	if (margins->n_groups < 2)
		return IRT_FAIL(host, IRT_BAD_DATA, "Pass group_id when collecting the data.",
						"invariance needs at least two groups, but the data has one");
	if (options->weighting == IRT_SAMPLING_WEIGHTS || margins->clusters.n > 0)
		return IRT_FAIL(host, IRT_UNSUPPORTED,
						"Test the items by irt_dif_irt(model, data, method => 'wald').",
						"a likelihood ratio test is not valid %s",
						margins->clusters.n > 0 ? "with clusters" : "under sampling weights");
	return margins->n_items <= IRT_DIF_MAX_RATIO_FITS ||
		   IRT_FAIL(host, IRT_TOO_LARGE, "Fit the steps with constraints, and use irt_compare.",
					"%d items would each need a fit of their own; the limit is %d",
					margins->n_items, IRT_DIF_MAX_RATIO_FITS);
}

bool
irt_invariance_steps(IrtHost *host, IrtSource *source, const IrtFitOptions *options,
					 IrtInvarianceStep steps[IRT_N_INVARIANCE_STEPS])
{
	static const char *const names[] = {"configural", "metric", "scalar"};
	Ladder ladder = {host, source, *options};
	const IrtModel *fits[IRT_N_INVARIANCE_STEPS], *start = options->start;

	if (!check_request(host, source->margins, options))
		return false;
	ladder.options.priors.given = true;
	ladder.options.se = IRT_SE_NONE;
	ladder.options.tolerance = IRT_DIF_TOLERANCE;
	ladder.options.or_default = true;
	for (int step = SCALAR; step >= CONFIGURAL; step--)
		if (!(start = fits[step] = fit_step(&ladder, step, false, start)))
			return false;
	ladder.items = fits[SCALAR];
	ladder.breaks = IRT_NEW(host, int, ladder.items->n_items);

	const IrtModel *before = NULL;

	for (int step = CONFIGURAL; step <= SCALAR; step++)
	{
		const IrtComparison test =
			step == CONFIGURAL ? no_test : ratio_test(host, fits[step], fits[step - 1]);
		const IrtModel *present = step == SCALAR && steps[METRIC].n_items > 0
									  ? fit_step(&ladder, step, true, fits[step])
									  : fits[step];

		steps[step] = (IrtInvarianceStep){names[step], *fits[step]->fit, test.chi2,
										  test.df,     test.p,           .partial_p = NAN};
		if (!present || (before && !find_items(&ladder, step, before, &present, &steps[step])))
			return false;
		steps[step].rules = rules_of(&ladder, step, true);
		steps[step].reason =
			find_reason(fits[step], before ? fits[step - 1] : NULL, &test, &steps[step]);
		before = present;
	}
	return true;
}
