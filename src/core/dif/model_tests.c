/*
 * The likelihood ratio test of Thissen, Steinberg and Wainer (1993), and Lord's (1980) Wald test
 * with both groups fitted at once.
 *
 * The base fit holds the anchors equal across the groups and frees every other item. A further fit
 * differs from it in one item: it frees an anchor, or holds another item equal. On a long test most
 * likelihood ratios need no such fit (item_refits.h).
 */
#include <math.h>

#include "core/base/linalg.h"
#include "core/base/vector.h"
#include "core/data/subset.h"
#include "core/dif/anchors.h"
#include "core/dif/expected.h"
#include "core/dif/item_refits.h"
#include "core/dif/widen.h"
#include "core/fitting/local_source.h"
#include "core/fitting/refit.h"

/* Two items that disagree cannot say which of them is right. */
#define FEWEST_TO_CHOOSE_FROM 3

#define NOT_CONVERGED "a fit did not converge"

typedef struct Request
{
	const IrtModel *model;
	IrtDifIrtMethod method;
} Request;

typedef struct Refitter
{
	IrtDifPair *pair;
	IrtDifIrtMethod method;
	IrtFitOptions options;
	IrtKey *free_items;
	uint32_t *loads;            /* by item: a bit for each factor */
	bool *common;               /* by item: an anchor, or tested */
	const IrtItemRefit *refits; /* for likelihood ratios, by item of the base fit */
} Refitter;

static bool
needs_own_fit(const Refitter *refitter, int item)
{
	const IrtDifPair *pair = refitter->pair;

	return pair->tested[item] &&
		   (pair->anchors[item] || refitter->method == IRT_DIF_LIKELIHOOD_RATIO);
}

/* A metric or configural model frees every item, which says nothing of which are anchors. */
static bool
has_common_item(const IrtModel *model)
{
	for (int e = 0; e < model->n_group_items; e++)
		if (model->group_items[e].group == IRT_ALL_GROUPS)
			return true;
	return false;
}

/* A rule on a difficulty or threshold may have no meaning in a wider family. */
static bool
rules_allow_widening(const IrtRules *rules)
{
	for (int r = 0; r < rules->n; r++)
		if (irt_rule_role(&rules->rules[r]) == IRT_INTERCEPT &&
			irt_rule_subject(&rules->rules[r]) != IRT_ON_ROLE)
			return false;
	return true;
}

/* What the model says of an item's role: it may have been fixed, or free already. */
static void
adopt_role(Refitter *refitter, const IrtModel *model, int item)
{
	const IrtDifPair *pair = refitter->pair;
	const IrtModel *fixed = refitter->options.fixed;
	const IrtKey key = pair->data->items[item];
	const int found = irt_key_find(model->keys, model->n_items, key);

	refitter->common[item] = pair->anchors[item] || pair->tested[item];
	refitter->loads[item] = found < 0;
	if (found < 0 || !refitter->common[item])
		return;

	const IrtGroupItem *group_item = &model->group_items[model->first_group_item[found]];

	pair->unordered[item] = !irt_family_is_ordered(group_item->item.family);
	for (int f = 0; f < model->n_factors; f++)
		refitter->loads[item] |= (uint32_t) irt_group_item_loads(group_item, f) << f;
	if (fixed && irt_key_find(fixed->keys, fixed->n_items, key) >= 0)
	{
		pair->anchors[item] = true;
		pair->tested[item] = false;
		pair->rows[item].reason = "fixed in the model";
	}
	else if (group_item->group != IRT_ALL_GROUPS && pair->options->anchors.n == 0 &&
			 has_common_item(model))
		pair->anchors[item] = false;
}

static bool
begin(Refitter *refitter, const Request *request)
{
	IrtDifPair *pair = refitter->pair;
	const int n_items = pair->data->n_items;
	const int most_fits =
		request->method == IRT_DIF_WALD ? IRT_DIF_MAX_WALD_FITS : IRT_DIF_MAX_RATIO_FITS;
	int n_fits = 0;

	if (!irt_refit_options(pair->host, request->model, pair->margins, &refitter->options))
		return false;
	pair->matching = "model";
	refitter->method = request->method;
	refitter->free_items = IRT_NEW(pair->host, IrtKey, n_items);
	refitter->loads = IRT_NEW(pair->host, uint32_t, n_items);
	refitter->common = IRT_NEW(pair->host, bool, n_items);
	refitter->options.reference_group = &pair->data->groups[pair->reference];
	refitter->options.rules = irt_refit_rules(pair->host, request->model, pair->margins,
											  refitter->options.reference_group);
	refitter->options.weighting = pair->options->weighting;
	refitter->options.tolerance = IRT_DIF_TOLERANCE;
	refitter->options.or_default = true;
	for (int i = 0; i < n_items; i++)
	{
		adopt_role(refitter, request->model, i);
		n_fits += needs_own_fit(refitter, i);
	}
	return n_fits <= most_fits ||
		   IRT_FAIL(pair->host, IRT_TOO_LARGE,
					"Name anchors and pass method => 'wald', which tests all other items in one "
					"fit. irt_dif_mh can find anchors.",
					"%d items would each need a fit of their own; the limit is %d", n_fits,
					most_fits);
}

/* Finds the anchors among the items that load on just these factors, by their answers alone. */
static bool
find_anchors_on(const Refitter *refitter, uint32_t factors)
{
	IrtDifPair *pair = refitter->pair;
	IrtHost *host = pair->host;
	const int n_items = pair->data->n_items;
	bool *chosen = IRT_NEW(host, bool, n_items);
	int *items = IRT_NEW(host, int, n_items), n = 0, n_anchors = 0;

	for (int i = 0; i < n_items; i++)
		if (refitter->common[i] && refitter->loads[i] == factors)
		{
			chosen[items[n++] = i] = true;
			n_anchors += pair->anchors[i];
		}
	if (n_anchors < FEWEST_TO_CHOOSE_FROM)
		return true;

	const IrtData *data =
		irt_data_of_items(host, irt_data_without_covariates(host, pair->data), chosen);
	IrtDifPair part = irt_dif_pair(host, pair->options, data, pair->reference);

	for (int i = 0; i < n; i++)
	{
		part.anchors[i] = pair->anchors[items[i]];
		part.tested[i] = pair->tested[items[i]];
		part.unordered[i] = pair->unordered[items[i]];
	}
	if (!irt_dif_find_anchors(&part, NULL))
		return false;
	for (int i = 0; i < n; i++)
	{
		pair->anchors[items[i]] = part.anchors[i];
		pair->apart[items[i]] = part.apart[i];
	}
	pair->rounds = IRT_MAX(pair->rounds, part.rounds);
	if (strcmp(part.purification, "converged") != 0)
		pair->purification = part.purification;
	return true;
}

/* The groups may differ by another amount on each factor, so each has a search of its own. */
static bool
find_anchors(const Refitter *refitter)
{
	IrtDifPair *pair = refitter->pair;
	const IrtMark mark = irt_mark(pair->host);

	pair->purification = "converged";
	pair->rounds = 1;
	for (int i = 0; i < pair->data->n_items; i++)
	{
		int first = 0;

		while (refitter->loads[first] != refitter->loads[i])
			first++;
		if (first == i && !find_anchors_on(refitter, refitter->loads[i]))
			return false;
		irt_release(pair->host, mark);
	}
	return true;
}

/* The options for a fit with the role of one item reversed, or of none if it is -1. */
static IrtFitOptions
options_for(const Refitter *refitter, int reversed, const IrtModel *start, bool with_errors)
{
	const IrtDifPair *pair = refitter->pair;
	IrtFitOptions options = refitter->options;

	options.free_items.keys = refitter->free_items;
	for (int i = 0; i < pair->data->n_items; i++)
		if (refitter->common[i] && pair->anchors[i] == (i == reversed))
			refitter->free_items[options.free_items.n++] = pair->data->items[i];
	options.start = start;
	options.se = with_errors ? IRT_SE_OBSERVED : IRT_SE_NONE;
	return options;
}

static bool
refit(const Refitter *refitter, int reversed, const IrtModel *start, bool with_errors, IrtFit *fit)
{
	const IrtDifPair *pair = refitter->pair;
	const IrtFitOptions options = options_for(refitter, reversed, start, with_errors);

	if (irt_estimate(pair->host, irt_local_source(pair->host, pair->data, pair->margins), &options,
					 fit))
		return true;
	if (pair->host->error.status == IRT_TOO_LARGE && with_errors)
		pair->host->error.hint = "Test fewer items at a time.";
	return false;
}

/* The base fit, in the families that all later fits then have. */
static bool
fit_base(Refitter *refitter, bool with_errors, IrtFit *base)
{
	IrtDifPair *pair = refitter->pair;
	IrtFitOptions options = options_for(refitter, -1, refitter->options.start, with_errors);

	if (!refit(refitter, -1, options.start, with_errors, base) ||
		(!pair->options->keep_families && rules_allow_widening(&options.rules) &&
		 !irt_widen_families(pair->host, irt_local_source(pair->host, pair->data, pair->margins),
							 &options, base)))
		return false;
	if (options.item_families != refitter->options.item_families)
		pair->matching = "wider_model";
	refitter->options.item_families = options.item_families;
	return true;
}

/* The factors that some anchor other than this item measures. */
static uint32_t
anchored_factors(const Refitter *refitter, int except)
{
	const IrtDifPair *pair = refitter->pair;
	uint32_t factors = 0;

	for (int i = 0; i < pair->data->n_items; i++)
		factors |= pair->anchors[i] && i != except ? refitter->loads[i] : 0;
	return factors;
}

static int
n_own_parameters(const IrtFit *fit, int group_item)
{
	return fit->map->first_free[group_item + 1] - fit->map->first_free[group_item];
}

/* Whether two groups' estimates of an item exist and mean the same. */
static bool
comparable(const IrtGroupItem *one, const IrtGroupItem *other)
{
	if (one->regularized || other->regularized ||
		one->item.n_categories != other->item.n_categories)
		return false;
	for (int k = 0; k < one->item.n_categories; k++)
		if (irt_key_compare(one->item.categories[k], other->item.categories[k]) != 0)
			return false;
	for (int i = 0; i < irt_item_n_parameters(&one->item); i++)
		if (one->fixed[i] != other->fixed[i] ||
			(one->fixed[i] && one->item.parameters[i] != other->item.parameters[i]))
			return false;
	return true;
}

/* The item's two group items are neighbours, and so are their free parameters. */
static void
wald_test(const IrtDifPair *pair, const IrtFit *fit, int item, IrtDifRow *row)
{
	IrtHost *host = pair->host;
	const int group_item = fit->reduced->first_group_item[item],
			  df = n_own_parameters(fit, group_item);
	const size_t n = (size_t) fit->map->n_free, first = (size_t) fit->map->first_free[group_item];

	if (!comparable(&fit->reduced->group_items[group_item],
					&fit->reduced->group_items[group_item + 1]))
	{
		row->reason = "one group lacks a category or a finite estimate; use method 'lr'";
		return;
	}
	row->reason = "the information matrix is singular";
	if (!fit->covariance)
		return;

	double *values = IRT_NEW(host, double, n), *difference = IRT_NEW(host, double, df);
	double *covariance = IRT_NEW(host, double, (size_t) df *df);

	irt_map_read(host, fit->map, fit->reduced, values);
	for (int i = 0; i < df; i++)
	{
		const double *one = fit->covariance + (first + i) * n + first, *other = one + df * n;

		difference[i] = values[first + i] - values[first + df + i];
		for (int j = 0; j < df; j++)
			covariance[i * df + j] = one[j] - one[df + j] - other[j] + other[df + j];
	}
	if (!irt_invert(covariance, df))
		return;
	row->test = irt_dif_wald_test(irt_quadratic_form(covariance, difference, (size_t) df), df,
								  pair->design_df);
	row->reason = row->test.df > 0 ? NULL : IRT_DIF_FEW_CLUSTERS;
}

static bool
test_item(Refitter *refitter, const IrtFit *base, int item, IrtDifCurves *curves)
{
	const IrtDifPair *pair = refitter->pair;
	const bool wald = refitter->method == IRT_DIF_WALD;
	IrtDifRow *row = &pair->rows[item];
	IrtFit own = *base;

	*row = irt_dif_blank_row;
	if (refitter->loads[item] & ~anchored_factors(refitter, item))
	{
		row->reason = IRT_DIF_NO_OTHER_ANCHOR;
		return true;
	}

	const int place =
		irt_key_find(base->model->keys, base->model->n_items, pair->data->items[item]);

	const int n_own = n_own_parameters(base, base->reduced->first_group_item[place]);

	if (n_own == 0)
	{
		row->reason = "the model's constraints fix all its parameters, or tie them to other items'";
		return true;
	}
	if (!wald && refitter->refits[place].done)
	{
		row->test = irt_dif_test(refitter->refits[place].chi2, n_own);
		irt_dif_curves_add(curves, base->model, refitter->refits[place].by_group, row);
		return true;
	}
	/* No likelihood ratio can be taken against a base fit that did not converge. */
	if (needs_own_fit(refitter, item) && (wald || base->model->fit->converged) &&
		!refit(refitter, item, base->model, wald, &own))
		return false;

	const IrtFit *freed = pair->anchors[item] ? &own : base;
	const IrtFit *equal = pair->anchors[item] ? base : &own;

	if (!own.model->fit->converged)
	{
		row->reason = NOT_CONVERGED;
		return true;
	}
	/* The degrees of freedom also count a category that one group never chose. */
	if (wald)
		wald_test(pair, freed, place, row);
	else
		row->test = irt_dif_test(2 * (freed->model->fit->loglik - equal->model->fit->loglik),
								 n_own_parameters(equal, equal->reduced->first_group_item[place]));

	IrtItem by_group[2];

	for (int g = 0; g < 2; g++)
		by_group[g] = freed->model->group_items[irt_model_group_item(freed->model, place, g)].item;
	irt_dif_curves_add(curves, freed->model, by_group, row);
	return true;
}

static bool
test_items(Refitter *refitter)
{
	const IrtDifPair *pair = refitter->pair;
	const int n_items = pair->data->n_items, n_factors = refitter->options.start->n_factors;
	IrtDifCurves *curves = irt_dif_curves_new(pair->host, n_factors);
	const bool linked = __builtin_popcount(anchored_factors(refitter, -1)) == n_factors;
	bool with_errors = false;
	IrtFit base;

	for (int i = 0; i < n_items; i++)
	{
		with_errors |= pair->tested[i] && !needs_own_fit(refitter, i);
		if (pair->tested[i] && !linked)
			pair->rows[i].reason = "a factor has no anchor that both groups took";
	}
	if (!linked)
		return true;
	if (!fit_base(refitter, with_errors, &base) ||
		(refitter->method == IRT_DIF_LIKELIHOOD_RATIO &&
		 !(refitter->refits = irt_dif_refit_items(pair, &base))))
		return false;

	const IrtMark mark = irt_mark(pair->host);
	IrtDifExpected total = {.test_signed_difference = NAN, .test_unsigned_difference = NAN};

	for (int i = 0; i < n_items; i++)
	{
		pair->host->poll(pair->host);
		if (pair->tested[i] && !test_item(refitter, &base, i, curves))
			return false;
		irt_release(pair->host, mark);
	}
	irt_dif_curves_total(curves, &total);
	for (int i = 0; i < n_items; i++)
	{
		pair->rows[i].expected.test_signed_difference = total.test_signed_difference;
		pair->rows[i].expected.test_unsigned_difference = total.test_unsigned_difference;
	}
	return true;
}

static bool
test_pair(IrtDifPair *pair, const void *argument)
{
	Refitter refitter = {pair};

	return begin(&refitter, argument) && (!pair->purify || find_anchors(&refitter)) &&
		   test_items(&refitter);
}

bool
irt_dif_model(IrtHost *host, const IrtModel *model, const IrtData *data, IrtDifIrtMethod method,
			  const IrtDifOptions *options, IrtDif *dif)
{
	const Request request = {model, method};
	const IrtKey *reference = &model->groups[model->reference_group];
	IrtDifOptions own = *options;

	if (own.weighting == IRT_UNWEIGHTED && model->fit)
		own.weighting = model->fit->weighting;
	if (!own.reference_group && model->grouped &&
		irt_key_find(data->groups, data->n_groups, *reference) >= 0)
		own.reference_group = reference;
	if (!irt_model_require_usable(host, model))
		return false;
	if (model->exploratory)
		return IRT_FAIL(
			host, IRT_UNSUPPORTED, "Fit a confirmatory model, with factors.",
			"DIF is not defined for an exploratory model, whose factors can be rotated");

	const bool sampled = irt_dif_linearized(&own, data), wald = method == IRT_DIF_WALD;
	const char *name = !wald ? "lr" : sampled ? "wald_sandwich" : "wald";

	if (sampled && !wald)
		return IRT_FAIL(host, IRT_UNSUPPORTED,
						"Pass method => 'wald', which uses the sandwich covariance.",
						"a likelihood ratio test is not valid %s",
						data->clusters.n > 0 ? "with clusters" : "under sampling weights");
	return irt_dif_analyse(host, data, &own, &(IrtDifMethod){name, &request, test_pair}, dif);
}
