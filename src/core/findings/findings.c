#include "core/findings/findings.h"

#include <math.h>
#include <stdio.h>

#include "core/base/distributions.h"
#include "core/base/false_discovery.h"
#include "core/checking/dependence.h"
#include "core/data/key_table.h"
#include "core/findings/normality.h"
#include "core/latent/trait.h"
#include "core/linking/anchored.h"
#include "core/model/estimates.h"

/* Past these a check costs more than the fit. They are counts, so load never changes a report. */
#define MOST_ITEMS_FOR_MODEL_FIT 50
#define MOST_GROUPS_FOR_MODEL_FIT 30
#define MOST_GROUPS_FOR_NORMALITY 10
#define MOST_ITEMS_FOR_NORMALITY 500
#define MOST_PRODUCTS_FOR_Q3 2e10 /* items squared, times patterns */

void
irt_omit(IrtFindings *findings, const char *check, const char *what, const char *why)
{
	if (findings->n_omissions < IRT_MOST_OMISSIONS)
		findings->omissions[findings->n_omissions++] = (IrtOmission){check, what, why};
}

/* After a check has failed: frees what it left, and gives its error as the reason. */
static void
omit_failed(IrtFindings *findings, const char *check, const char *what, IrtMark mark)
{
	const IrtError *error = &findings->host->error;
	char hint[IRT_MESSAGE_SIZE];

	/* The hint may be in the memory that is freed. */
	(void) snprintf(hint, sizeof(hint), "%s", error->hint ? error->hint : "");
	irt_release(findings->host, mark);
	irt_omit(findings, check, what,
			 irt_format(findings->host, "%s.%s%s", error->message, *hint ? " " : "", hint));
}

/* The check's name is that of its SQL function. */
static void
omit_costly(IrtFindings *findings, const char *check, const char *what, int n, const char *things)
{
	irt_omit(findings, check, what,
			 irt_format(findings->host,
						"too costly for %d %s. Pass thorough => true, or call irt_%s.", n, things,
						check));
}

/* The list may move, so no mark may be open. */
static void
add(IrtFindings *findings, IrtFinding row)
{
	findings->rows =
		irt_extend(findings->host, findings->rows, (size_t) findings->n_rows, sizeof row);
	findings->rows[findings->n_rows++] = row;
}

/* A finding for each flag, at the item and group of `row`. */
static void
add_flags(IrtFindings *findings, unsigned flags, IrtFinding row)
{
	static const struct
	{
		unsigned flag;
		IrtFindingKind kind;
	} kinds[] = {{IRT_FLAG_NOT_CONVERGED, IRT_FOUND_NOT_CONVERGED},
				 {IRT_FLAG_LATENT_REGULARIZED, IRT_FOUND_LATENT_REGULARIZED},
				 {IRT_FLAG_UNEQUAL_FORMS, IRT_FOUND_UNEQUAL_FORMS},
				 {IRT_FLAG_REGULARIZED, IRT_FOUND_REGULARIZED},
				 {IRT_FLAG_NEGATIVE_SLOPE, IRT_FOUND_NEGATIVE_SLOPE},
				 {IRT_FLAG_UNSEEN_CATEGORY, IRT_FOUND_UNSEEN_CATEGORY},
				 {IRT_FLAG_LATENT_WEAK, IRT_FOUND_LATENT_WEAK},
				 {IRT_FLAG_FLAT, IRT_FOUND_FLAT},
				 {IRT_FLAG_THIN, IRT_FOUND_THIN},
				 {IRT_FLAG_WEAK, IRT_FOUND_WEAK}};

	for (size_t k = 0; k < sizeof(kinds) / sizeof(kinds[0]); k++)
		if (flags & kinds[k].flag)
		{
			row.kind = kinds[k].kind;
			add(findings, row);
			flags &= ~kinds[k].flag;
		}
	if (flags)
		add(findings, (IrtFinding){IRT_FOUND_STATUS, irt_flags_text(findings->host, flags), NAN, 0,
								   row.item, .group = row.group});
}

static void
check_estimates(IrtFindings *findings)
{
	const IrtModel *model = findings->model;
	unsigned of_items = IRT_FLAG_CONSTANT;
	int n_flagged;

	for (const IrtGroupItem *group_item = model->group_items;
		 group_item < model->group_items + model->n_group_items; group_item++)
	{
		const unsigned flags = irt_group_item_flags(model, group_item);
		const double *slopes = group_item->item.parameters;
		const double steepness =
			irt_trait_along(model, irt_group_item_group(model, group_item), slopes).sd;
		IrtFinding row = {IRT_FOUND_LOW_SLOPE,
						  "slope_per_sd",
						  model->n_factors == 1 ? copysign(steepness, slopes[0]) : steepness,
						  -steepness,
						  &model->keys[group_item->key],
						  .group = group_item->group == IRT_ALL_GROUPS
									   ? NULL
									   : &model->groups[group_item->group]};
		const bool low =
			irt_family_is_monotone(group_item->item.family) && steepness < IRT_LOW_SLOPE;

		if (low)
			add(findings, row);
		add_flags(findings, low ? 0 : flags & IRT_FLAG_FLAT, row);
		row.size = steepness;
		add_flags(findings, flags & ~(IRT_FLAG_FLAT | IRT_FLAG_THIN), row);
		add_flags(findings, flags & IRT_FLAG_THIN,
				  (IrtFinding){0, "answers", group_item->n, -group_item->n, row.item,
							   .group = row.group});
		of_items |= flags;
	}
	for (int c = 0; c < model->n_constant; c++)
		add(findings, (IrtFinding){IRT_FOUND_CONSTANT, NULL, NAN, 0, &model->constant[c].key});
	add_flags(findings, irt_model_flags(model, &n_flagged) & ~of_items, (IrtFinding){.value = NAN});
}

static void
check_reliability(IrtFindings *findings)
{
	const IrtModel *model = findings->model;

	for (int f = 0; f < model->n_factors; f++)
	{
		const IrtReliability *of = &findings->reliability[f];
		const double value = isnan(of->empirical) ? of->marginal : of->empirical;

		if (value < IRT_LOW_RELIABILITY)
			add(findings,
				(IrtFinding){IRT_FOUND_LOW_RELIABILITY,
							 isnan(of->empirical) ? "marginal" : "empirical", value, -value,
							 .factor = model->n_factors > 1 ? &model->factors[f] : NULL});
	}
}

/* A code for "missing" is rare but serves many items, so they are also tested together. */
static void
check_end(IrtFindings *findings, int end)
{
	const IrtModel *model = findings->model;
	double sum = 0, n = 0;

	for (int i = 0; i < model->n_items; i++)
	{
		sum += findings->item_fit[i].reversals[end].z;
		n += findings->item_fit[i].reversals[end].code != NULL;
	}

	const bool together = sum > -irt_normal_quantile(IRT_REVERSAL_P) * sqrt(n);
	const double least_z = together ? 0 : -irt_normal_quantile(IRT_REVERSAL_P / fmax(n, 1));

	for (int i = 0; i < model->n_items; i++)
	{
		const IrtReversal *found = &findings->item_fit[i].reversals[end];

		if (found->gap > IRT_REVERSAL && found->z > least_z)
			add(findings, (IrtFinding){IRT_FOUND_MISSING_CODE, "reversal", found->gap, found->gap,
									   &model->keys[i], .option = found->code});
	}
}

static void
check_items(IrtFindings *findings)
{
	IrtHost *host = findings->host;
	const IrtModel *model = findings->model;
	const IrtMark mark = irt_mark(host);
	const char *reason = NULL;
	int n_untested = 0;

	findings->item_fit =
		irt_check_item_fit(host, model, findings->data, &findings->check, IRT_ITEM_FIT_AUTO);
	if (!findings->item_fit)
	{
		omit_failed(findings, "item_fit", "Item fit", mark);
		return;
	}
	for (int i = 0; i < model->n_items; i++)
	{
		const IrtItemFit *fit = &findings->item_fit[i];

		if (fit->p_adjusted < IRT_SIGNIFICANT && fit->rmsea >= IRT_MISFIT_RMSEA)
			add(findings,
				(IrtFinding){IRT_FOUND_MISFIT, "rmsea", fit->rmsea, fit->rmsea, &model->keys[i]});
		if (fit->infit > IRT_NOISY_INFIT)
			add(findings,
				(IrtFinding){IRT_FOUND_NOISY, "infit", fit->infit, fit->infit, &model->keys[i]});
		if (isnan(fit->p) && fit->reason && n_untested++ == 0)
			reason = fit->reason;
	}
	check_end(findings, 0);
	check_end(findings, 1);
	if (reason)
		irt_omit(findings, "item_fit",
				 irt_format(host, "The test of fit for %d of %d items", n_untested, model->n_items),
				 irt_format(host, "%s.", reason));
}

static void
check_model(IrtFindings *findings)
{
	IrtHost *host = findings->host;
	const IrtModel *model = findings->model;
	IrtModelFit *fit = IRT_NEW(host, IrtModelFit, 1);
	const IrtMark mark = irt_mark(host);

	if (model->n_items > MOST_ITEMS_FOR_MODEL_FIT && !findings->thorough)
		omit_costly(findings, "model_fit", "Overall fit", model->n_items, "items");
	else if (model->n_groups > MOST_GROUPS_FOR_MODEL_FIT && !findings->thorough)
		omit_costly(findings, "model_fit", "Overall fit", model->n_groups, "groups");
	else if (!irt_check_model_fit(host, model, findings->data, &findings->check, IRT_MODEL_FIT_AUTO,
								  fit))
		omit_failed(findings, "model_fit", "Overall fit", mark);
	else
		findings->model_fit = fit;
	if (!findings->model_fit || fit->p >= IRT_SIGNIFICANT)
		return;
	if (isnan(fit->p) && fit->reason)
		irt_omit(findings, "model_fit", "The test of overall fit",
				 irt_format(host, "%s.", fit->reason));
	if (fit->rmsea > IRT_POOR_RMSEA)
		add(findings, (IrtFinding){IRT_FOUND_POOR_FIT, "rmsea", fit->rmsea, 1});
	if (fit->srmsr > IRT_POOR_SRMSR)
		add(findings, (IrtFinding){IRT_FOUND_POOR_FIT, "srmsr", fit->srmsr, 0});
}

static void
check_normality(IrtFindings *findings)
{
	IrtHost *host = findings->host;
	const IrtData *data = findings->data;
	const IrtMark mark = irt_mark(host);
	IrtNormality test;

	if (data->n_covariates > 0)
		irt_omit(findings, "normality", "The shape of the trait",
				 "it cannot be estimated beside covariates. Check a fit without them.");
	else if (!findings->thorough && (data->n_groups > MOST_GROUPS_FOR_NORMALITY ||
									 findings->model->n_items > MOST_ITEMS_FOR_NORMALITY))
		irt_omit(findings, "normality", "The shape of the trait",
				 "too costly for so many items or groups. Pass thorough => true.");
	else if (!irt_test_normality(host, findings->model, data, findings->check.weighting, &test))
		omit_failed(findings, "normality", "The shape of the trait", mark);
	else if (test.p < IRT_NOT_NORMAL_P && test.rank_shift >= IRT_NOT_NORMAL_RANKS)
		add(findings,
			(IrtFinding){IRT_FOUND_NOT_NORMAL, "rank_shift", test.rank_shift, test.rank_shift,
						 .group = data->grouped ? &data->groups[test.group] : NULL});
}

static void
add_pair(IrtFindings *findings, IrtItemPair pair)
{
	int place = IRT_MIN(findings->n_dependent_pairs, IRT_PAIRS_LISTED);

	findings->n_dependent_pairs++;

	for (; place > 0 && findings->pairs[place - 1].q3 < pair.q3; place--)
		if (place < IRT_PAIRS_LISTED)
			findings->pairs[place] = findings->pairs[place - 1];
	if (place < IRT_PAIRS_LISTED)
		findings->pairs[place] = pair;
}

static void
check_dependence(IrtFindings *findings)
{
	IrtHost *host = findings->host;
	const int n = findings->model->n_items;
	const IrtMark mark = irt_mark(host);
	IrtDependence dependence;

	if ((double) n * n * findings->data->n_patterns > MOST_PRODUCTS_FOR_Q3 &&
		n <= IRT_MAX_PAIRED_ITEMS && !findings->thorough)
	{
		omit_costly(findings, "local_dependence", "Local dependence", n, "items");
		return;
	}
	if (!irt_check_dependence(host, findings->model, findings->data, &findings->check, &dependence))
	{
		omit_failed(findings, "local_dependence", "Local dependence", mark);
		return;
	}
	for (int i = 0; i < n; i++)
		for (int j = i + 1; j < n; j++)
		{
			const IrtItemPair pair = {i, j, dependence.adjusted[i * n + j],
									  dependence.n[i * n + j]};

			if (pair.q3 > IRT_DEPENDENT_Q3 && pair.q3 * sqrt(pair.n) > IRT_DEPENDENT_SES)
				add_pair(findings, pair);
		}
	irt_release(host, mark);

	/* In a long test most items are in some pair, so only the strongest are listed. */
	for (int i = 0; i < IRT_MIN(findings->n_dependent_pairs, IRT_PAIRS_LISTED); i++)
	{
		const IrtItemPair *pair = &findings->pairs[i];
		const IrtKey *keys = findings->model->keys;

		add(findings, (IrtFinding){IRT_FOUND_DEPENDENCE, "q3_adjusted", pair->q3, pair->q3,
								   &keys[pair->first], &keys[pair->second]});
	}
	if (findings->n_dependent_pairs > IRT_PAIRS_LISTED)
		irt_omit(findings, "local_dependence",
				 irt_format(host, "%d more dependent pairs",
							findings->n_dependent_pairs - IRT_PAIRS_LISTED),
				 "only the strongest are listed. Call irt_local_dependence.");
}

bool
irt_dif_matters(const IrtDifRow *row)
{
	return row->test.p_adjusted < IRT_SIGNIFICANT && row->mantel.ets_class &&
		   strcmp(row->mantel.ets_class, "A") != 0;
}

/* ETS class C starts at a delta of 1.5, and with more than two categories at an effect size of
 * 0.25. */
double
irt_dif_size(const IrtDifRow *row)
{
	return fabs(isnan(row->mantel.ets_delta) ? row->mantel.effect_size / 0.25
											 : row->mantel.ets_delta / 1.5);
}

static void
check_dif(IrtFindings *findings)
{
	IrtHost *host = findings->host;
	const IrtModel *model = findings->model;
	const IrtData *data = findings->data;
	IrtDifOptions options = {.weighting = findings->check.weighting};
	IrtDif *dif = IRT_NEW(host, IrtDif, 1);
	const IrtMark mark = irt_mark(host);
	const char *reason = NULL;
	int n_untested = 0;

	if (model->grouped &&
		irt_key_find(data->groups, data->n_groups, model->groups[model->reference_group]) >= 0)
		options.reference_group = &model->groups[model->reference_group];
	if (!irt_dif_mantel(host, data, &options, dif))
	{
		omit_failed(findings, "dif", "DIF", mark);
		return;
	}
	findings->dif = dif;

	bool *unanchored = IRT_NEW(host, bool, data->n_groups);

	for (const IrtDifRow *row = dif->rows; row < dif->rows + dif->n_rows; row++)
	{
		const bool binary = !isnan(row->mantel.ets_delta);

		unanchored[row->group] |=
			row->purification && strcmp(row->purification, "no_majority") == 0;
		if (irt_dif_matters(row))
			add(findings, (IrtFinding){*row->mantel.ets_class == 'C' ? IRT_FOUND_LARGE_DIF
																	 : IRT_FOUND_MODERATE_DIF,
									   binary ? "ets_delta" : "effect_size",
									   binary ? row->mantel.ets_delta : row->mantel.effect_size,
									   irt_dif_size(row), &data->items[row->item],
									   .group = &data->groups[row->group]});
		if (isnan(row->test.p) && row->reason &&
			irt_model_constant(model, data->items[row->item]) < 0 && n_untested++ == 0)
			reason = row->reason;
	}
	for (int g = 0; g < data->n_groups; g++)
		if (unanchored[g])
			add(findings,
				(IrtFinding){IRT_FOUND_NO_DIF_ANCHORS, NULL, NAN, .group = &data->groups[g]});
	if (reason)
		irt_omit(findings, "dif",
				 irt_format(host, "%d of %d tests of DIF", n_untested, dif->n_rows),
				 irt_format(host, "%s.", reason));
}

/* A fit with anchors cannot show their drift itself. A job may alert on this, so p is adjusted. */
static void
check_drift(IrtFindings *findings)
{
	IrtHost *host = findings->host;
	const IrtMark mark = irt_mark(host);
	IrtAnchors anchors;

	if (!irt_screen_held_items(host, findings->model, findings->data, findings->check.weighting,
							   NAN, &anchors))
	{
		omit_failed(findings, "drift", "Drift of the fixed items", mark);
		return;
	}

	double *p = IRT_NEW_RAW(host, double, anchors.n);

	for (int a = 0; a < anchors.n; a++)
		p[a] = anchors.list[a].p;
	irt_adjust_false_discovery(host, p, anchors.n);
	for (int a = 0; a < anchors.n; a++)
	{
		const IrtAnchor *anchor = &anchors.list[a];

		if (anchor->weight == 0 && !(p[a] >= IRT_SIGNIFICANT))
			add(findings,
				(IrtFinding){IRT_FOUND_DRIFT, "drift", anchor->drift, anchor->drift, &anchor->key});
	}
}

/* The model places the persons if it is one of the keyed answers, with one factor. */
static bool
check_options(IrtFindings *findings, const IrtData *given, const IrtData *keyed,
			  const IrtRecoding *marking)
{
	static const IrtFindingKind kinds[] = {[IRT_OPTION_MISKEY] = IRT_FOUND_MISKEY,
										   [IRT_OPTION_ATTRACTIVE] = IRT_FOUND_ATTRACTIVE,
										   [IRT_OPTION_UNCHOSEN] = IRT_FOUND_UNCHOSEN_KEY};
	IrtHost *host = findings->host;
	const bool suits = findings->data == keyed && findings->model->n_factors == 1;
	const IrtDistractorRequest request = {*marking, keyed, suits ? findings->model : NULL,
										  findings->check.weighting, .curves = true};
	IrtDistractors *result = IRT_NEW(host, IrtDistractors, 1);

	if (!irt_analyse_distractors(host, given, &request, result))
		return false;
	findings->distractors = result;
	if (result->no_thetas)
		irt_omit(findings, "distractors", "The key", irt_format(host, "%s.", result->no_thetas));
	for (const IrtItemOptions *item = result->items; item < result->items + result->n_items; item++)
		for (const IrtOption *option = item->options; option < item->options + item->n_options;
			 option++)
			if (option->flag != IRT_OPTION_FINE)
				add(findings, (IrtFinding){kinds[option->flag],
										   isnan(option->point_biserial) ? NULL : "point_biserial",
										   option->point_biserial, fmax(option->point_biserial, 0),
										   &item->item, .option = &option->value});
	return true;
}

/* Whether the model is one of the options themselves, and not of their points. */
static bool
models_options(const IrtModel *model, const IrtAnswerKey *key)
{
	for (int i = 0; i < model->n_items; i++)
	{
		const IrtItemKey *entry = irt_item_key(key, model->keys[i]);

		if (entry && entry->n_options > 0)
			return !irt_family_is_ordered(
				model->group_items[model->first_group_item[i]].item.family);
	}
	return false;
}

static const IrtModel *
accepted(IrtHost *host, const IrtModel *model)
{
	IrtModel *copy = IRT_COPY(host, IrtModel, model, 1);

	copy->fit = IRT_COPY(host, IrtFitSummary, model->fit, 1);
	if (copy->fit)
		copy->fit->accepted = true;
	return copy;
}

bool
irt_gather_findings(IrtHost *host, const IrtModel *model, const IrtData *given,
					const IrtRecoding *marking, IrtWeighting weighting, bool thorough,
					IrtFindings *findings)
{
	if ((marking->key && !given) || (marking->n_blank > 0 && !marking->key))
		return IRT_FAIL(host, IRT_BAD_ARGUMENT, NULL, "%s",
						marking->key ? "a key needs data" : "blank needs a key");

	const IrtData *keyed = marking->key ? irt_keyed_data(host, marking, given) : NULL;
	const IrtData *data = keyed && !models_options(model, marking->key) ? keyed : given;

	if (marking->key && !keyed)
		return false;
	*findings = (IrtFindings){.host = host,
							  .model = accepted(host, model),
							  .data = data,
							  .thorough = thorough,
							  .check = {.weighting = weighting},
							  .rows = IRT_NEW(host, IrtFinding, 0)};
	if (weighting == IRT_UNWEIGHTED && model->fit && data && data->weights)
		findings->check.weighting = model->fit->weighting;

	/* The first check also finds out whether the data belongs to the model. */
	findings->reliability = irt_check_reliability(host, findings->model, data, &findings->check);
	if (!findings->reliability && data)
		return false;
	if (findings->reliability)
		check_reliability(findings);
	else
		omit_failed(findings, "reliability", "Reliability", irt_mark(host));

	check_estimates(findings);
	if (keyed && !check_options(findings, given, keyed, marking))
		return false;
	if (data)
	{
		check_items(findings);
		check_model(findings);
		if (model->fit && !model->shapes && model->n_factors == 1)
			check_normality(findings);
		check_dependence(findings);
		if (data->grouped && data->n_groups > 1)
			check_dif(findings);
		if (model->fit && irt_held_items(model, data, NULL) > 0)
			check_drift(findings);
	}
	else
		irt_omit(findings, "data", "Fit, dependence and DIF", "they need data.");
	irt_order_findings(findings);
	return true;
}
