#include "core/facets/effects.h"

#include <math.h>

#include "core/base/vector.h"
#include "core/checking/item_fit/mean_squares.h"

static const char no_errors[] = "the model has no standard errors";

const IrtItemDesign *
irt_model_require_design(IrtHost *host, const IrtModel *model)
{
	if (!model->design)
		irt_set_error(host, IRT_UNSUPPORTED,
					  "Pass item_design to irt_fit. A model that is built from another's items, or "
					  "whose rules free all items of a level, does not keep it.",
					  "the model has no item design");
	return model->design;
}

int *
irt_design_places(IrtHost *host, const IrtModel *model)
{
	int *places = IRT_NEW_RAW(host, int, model->n_items);

	for (int i = 0; i < model->n_items; i++)
		places[i] = irt_key_find(model->design->items, model->design->n_items, model->keys[i]);
	return places;
}

/*
 * Slopes are 1 after the fit, and rescaling changes them alike. A rule may have changed a few, so
 * this takes that of the majority (Boyer and Moore, 1991).
 */
double
irt_theta_per_logit(const IrtModel *model)
{
	double slope = 1;

	for (int e = 0, lead = 0; e < model->n_group_items; e++)
	{
		slope = lead == 0 ? model->group_items[e].item.parameters[0] : slope;
		lead += model->group_items[e].item.parameters[0] == slope ? 1 : -1;
	}
	return model->n_factors == 1 && fabs(slope) > 1 / IRT_MAX_PARAMETER ? 1 / slope : 1;
}

/* ---- Fair averages (Linacre, 1989) */

/* An item that stands for all with its steps, and the logits by which it is harder than average. */
typedef struct Scale
{
	const IrtItem *item;
	int steps_level;
	double excess;
	double mean_eta; /* over the model's persons */
	double location; /* of the average item, in logits */
	double n;
} Scale;

typedef struct Scales
{
	int n;
	Scale *scales;
	double unit;   /* irt_theta_per_logit() */
	double *means; /* by term: of a predictor's effect, over the answers; 0 for a facet */
} Scales;

static double
mean_eta(const IrtModel *model, const IrtItem *item)
{
	const double total = irt_sum(model->group_n, (size_t) model->n_groups);
	double eta = 0;

	for (int g = 0; g < model->n_groups; g++)
		eta += (total > 0 ? model->group_n[g] / total : 1.0 / model->n_groups) *
			   irt_item_eta(item, irt_population(model, g));
	return eta;
}

static Scale
new_scale(const IrtModel *model, const Scales *scales, const IrtItem *item, int place, int level)
{
	const int top = irt_item_find(item, IRT_INTERCEPT, item->n_categories - 1);
	Scale scale = {item, level, .mean_eta = mean_eta(model, item)};

	for (int t = 0; t < model->design->n_terms; t++)
		scale.excess += irt_term_effect(&model->design->terms[t], place) - scales->means[t];
	scale.location = -item->parameters[top] / (item->n_categories - 1) - scale.excess;
	return scale;
}

static double *
predictor_means(IrtHost *host, const IrtModel *model, const int *places)
{
	double *means = IRT_NEW(host, double, model->design->n_terms), total = 0;

	for (int e = 0; e < model->n_group_items; e++)
	{
		const int place = places[model->group_items[e].key];
		const double n = place < 0 ? 0 : model->group_items[e].n;

		total += n;
		for (int t = 0; n > 0 && t < model->design->n_terms; t++)
			if (!model->design->terms[t].is_facet)
				means[t] +=
					(irt_term_effect(&model->design->terms[t], place) - means[t]) * n / total;
	}
	return means;
}

/* An item that a rule freed has parameters of its own, and so stands for no other. */
static bool
has_own_parameters(const IrtModel *model, const IrtGroupItem *group_item)
{
	const IrtItem *item = &group_item->item;
	const int top = irt_item_find(item, IRT_INTERCEPT, item->n_categories - 1);
	const IrtMapRow *row = group_item->constraints ? &group_item->constraints[top] : NULL;

	return model->latent_constraints && !irt_parameter_fixed(group_item, top) &&
		   (!row || row->n == 0 || row->free[0] < 0);
}

static Scales
find_scales(IrtHost *host, const IrtModel *model, const int *places)
{
	const IrtItemDesign *design = model->design;
	Scales scales = {0, IRT_NEW_RAW(host, Scale, model->n_group_items), irt_theta_per_logit(model),
					 predictor_means(host, model, places)};

	for (const IrtGroupItem *group_item = model->group_items;
		 group_item < model->group_items + model->n_group_items; group_item++)
	{
		const int place = places[group_item->key];
		int s = 0;

		if (place < 0 || group_item->n == 0 || has_own_parameters(model, group_item))
			continue;

		const int level =
			design->steps_by < 0 ? 0 : irt_term_level(&design->terms[design->steps_by], place);

		while (s < scales.n &&
			   (scales.scales[s].steps_level != level ||
				!irt_item_same_categories(scales.scales[s].item, &group_item->item)))
			s++;
		host->poll(host);
		if (s == scales.n)
			scales.scales[scales.n++] = new_scale(model, &scales, &group_item->item, place, level);
		scales.scales[s].n += group_item->n;
	}
	return scales;
}

/* Over the scales, by their answers. A level that has steps of its own takes only those. */
static void
place_level(const IrtModel *model, const Scales *scales, int t, int level, IrtEffect *effect)
{
	const double logits = model->design->terms[t].effects[level];
	double total = 0, expected = 0, location = 0;

	for (const Scale *scale = scales->scales; scale < scales->scales + scales->n; scale++)
	{
		const double eta = scale->mean_eta + scale->excess - logits;
		IrtItemMoments moments;

		if (t == model->design->steps_by && scale->steps_level != level)
			continue;
		irt_item_moments(scale->item, &eta, 1, &moments);
		total += scale->n;
		expected += scale->n * moments.expected;
		location += scale->n * (scale->location + logits);
	}
	effect->fair_average = expected / total;
	effect->location = location / total * scales->unit;
}

/* ---- Sums over a level's items */

static IrtMeanSquares *
mean_squares(IrtHost *host, const IrtModel *model, const IrtData *data,
			 const IrtCheckOptions *options)
{
	IrtCohort cohort;

	if (!irt_cohort_open(host, model, data, options, false, &cohort) ||
		!irt_cohort_score(host, &cohort))
		return NULL;

	const IrtPosteriors posteriors = irt_posteriors_new(host, &cohort);

	irt_posteriors_pass(host, &posteriors, NULL, NULL);
	return irt_mean_squares(host, &posteriors);
}

/* `by_key` is NULL without data. */
static void
sum_levels(IrtHost *host, const IrtModel *model, const IrtDesignTerm *term, const int *places,
		   const IrtMeanSquares *by_key, IrtEffect *effects)
{
	double *variances = IRT_NEW(host, double, term->n_effects);
	bool *has_items = IRT_NEW(host, bool, term->n_effects);

	for (int level = 0; level < term->n_effects; level++)
		effects[level].extreme = true;
	for (int i = 0; i < model->n_items; i++)
	{
		const int level = places[i] < 0 ? IRT_NO_LEVEL : irt_term_level(term, places[i]);

		if (level < 0)
			continue;
		has_items[level] = true;
		for (int e = model->first_group_item[i]; e < model->first_group_item[i + 1]; e++)
		{
			effects[level].n += by_key ? 0 : model->group_items[e].n;
			effects[level].extreme &= model->group_items[e].regularized;
		}
		if (!by_key)
			continue;
		effects[level].n += by_key[i].n;
		effects[level].infit += by_key[i].infit.value;
		effects[level].outfit += by_key[i].outfit.value;
		variances[level] += by_key[i].variances;
	}
	for (int level = 0; level < term->n_effects; level++)
	{
		const bool applies = term->is_facet && variances[level] > 0;

		effects[level].extreme &= has_items[level];
		effects[level].infit = applies ? 1 + effects[level].infit / variances[level] : NAN;
		effects[level].outfit = applies ? 1 + effects[level].outfit / effects[level].n : NAN;
	}
}

static const char *
find_reason(const IrtDesignTerm *term, const IrtEffect *effect, bool with_data)
{
	if (!term->is_facet)
		return "a predictor has no levels to average or fit";
	if (effect->extreme)
		return "its answers were all lowest or all highest, so a weak prior decides the estimate";
	if (!term->errors)
		return no_errors;
	if (isnan(effect->fair_average))
		return "the model has no answered item with it";
	if (isnan(effect->infit))
		return with_data ? "the data has no answers with it" : "infit and outfit need data";
	return NULL;
}

IrtEffect **
irt_design_effects(IrtHost *host, const IrtModel *model, const IrtData *data,
				   const IrtCheckOptions *options)
{
	const IrtItemDesign *design = irt_model_require_design(host, model);
	const IrtMeanSquares *by_key = design && data ? mean_squares(host, model, data, options) : NULL;

	if (!design || (data && !by_key))
		return NULL;

	const int *places = irt_design_places(host, model);
	const Scales scales = find_scales(host, model, places);
	const double unit = scales.unit;
	IrtEffect **effects = IRT_NEW(host, IrtEffect *, design->n_terms);

	for (int t = 0; t < design->n_terms; t++)
	{
		const IrtDesignTerm *term = &design->terms[t];

		effects[t] = IRT_NEW(host, IrtEffect, term->n_effects);
		sum_levels(host, model, term, places, by_key, effects[t]);
		for (int level = 0; level < term->n_effects; level++)
		{
			IrtEffect *effect = &effects[t][level];

			host->poll(host);
			effect->estimate = unit * term->effects[level];
			effect->se = term->errors ? fabs(unit) * term->errors[level] : NAN;
			effect->fair_average = effect->location = NAN;
			if (term->is_facet)
				place_level(model, &scales, t, level, effect);
			effect->reason = find_reason(term, effect, data != NULL);
		}
	}
	return effects;
}

/* Effects that add to 0 have n - 1 degrees of freedom, and errors that are smaller to match. */
IrtSeparation
irt_facet_separation(const IrtModel *model, const IrtDesignTerm *facet)
{
	const size_t n = (size_t) facet->n_effects;
	const double unit = fabs(irt_theta_per_logit(model));

	if (n < 2)
		return (IrtSeparation){NAN, NAN, NAN, NAN, NAN, NAN, "the facet has fewer than two levels"};

	const double df = (double) n - 1, variance = irt_dot(facet->effects, facet->effects, n) / df;
	const double error = facet->errors ? irt_dot(facet->errors, facet->errors, n) / df : 0;
	const double true_variance = fmax(variance - error, 0), ratio = sqrt(true_variance / error);

	if (!isfinite(ratio))
		return (IrtSeparation){unit * sqrt(variance),
							   NAN,
							   NAN,
							   NAN,
							   NAN,
							   NAN,
							   facet->errors ? "its effects were fixed" : no_errors};
	return (IrtSeparation){unit * sqrt(variance),      unit * sqrt(error),
						   unit * sqrt(true_variance), ratio,
						   (4 * ratio + 1) / 3,        true_variance / (true_variance + error)};
}
