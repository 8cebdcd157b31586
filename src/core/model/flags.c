#include "core/model/flags.h"

#include <math.h>

#include "core/base/distributions.h"
#include "core/base/vector.h"
#include "core/model/estimates.h"

/* A standard error, in logits per SD of the trait, that spans nearly all real slopes. */
#define WEAK_SE 2.0

/* The same for a group's mean, in SDs of the reference group, and for the log of its variance. */
#define WEAK_LATENT_SE 1.0

/* A binary item is thin too if fewer of its persons are expected to give its rarer answer. */
#define FEW_OF_ONE_ANSWER 3.0

/* In logits: about the error of a binary item's difficulty from IRT_FEW_ANSWERS answers. */
#define SE_OF_FEW_ANSWERS 0.4

/* Up to this many items, a model has every negative slope that its items have. */
#define ITEMS_PER_CHANCE 20.0

/* The largest standard error of an item's slopes, in logits per SD of the trait. */
static double
slope_error(const IrtModel *model, const IrtGroupItem *group_item)
{
	const IrtItem *item = &group_item->item;
	const int n = irt_item_n_parameters(item), n_factors = item->n_factors;
	const double *latent =
		irt_population(model, irt_group_item_group(model, group_item)) + n_factors;
	double most = 0;

	for (int i = 0; group_item->covariance && i < n; i++)
	{
		const IrtRole role = irt_item_role(item, i);
		const double variance = group_item->covariance[i * n + i];

		if (role == IRT_SLOPE)
			most =
				fmax(most, variance * latent[i * n_factors + i] * pow(irt_item_steepness(item), 2));
		if (role == IRT_SCORING)
			most = fmax(most, variance *
								  irt_quadratic_form(latent, item->parameters, (size_t) n_factors));
	}
	return sqrt(most);
}

/* A fixed item's error is that of another fit, and no concern of this one. */
static double
error_of(const IrtGroupItem *group_item, int parameter)
{
	const int n = irt_item_n_parameters(&group_item->item);

	return group_item->covariance && irt_group_item_estimated(group_item)
			   ? sqrt(group_item->covariance[parameter * n + parameter])
			   : 0;
}

/* By more than so many standard errors. A sign means nothing on factors that may be rotated. */
static bool
has_negative_slope(const IrtModel *model, const IrtGroupItem *group_item, double errors)
{
	const IrtItem *item = &group_item->item;

	if (!irt_family_is_monotone(item->family) || (model->exploratory && item->n_factors > 1))
		return false;
	for (int f = 0; f < item->n_factors; f++)
		if (item->parameters[f] < -errors * error_of(group_item, f))
			return true;
	return false;
}

/* Then the exact 95% limits of a difficulty, which is a ratio, are infinite (Fieller, 1954). */
static bool
is_flat(const IrtGroupItem *group_item)
{
	for (int f = 0; f < group_item->item.n_factors; f++)
		if (fabs(group_item->item.parameters[f]) > IRT_LIMIT_SES * error_of(group_item, f))
			return false;
	return true;
}

/*
 * For a binary item, about the logit of the share of its population who pass it. Averaged over a
 * normal population, a logistic curve is nearly a flatter logistic curve.
 */
static double
mean_logit(const IrtModel *model, const IrtGroupItem *group_item)
{
	const IrtItem *item = &group_item->item;
	const double steepness = irt_item_total_steepness(item);
	double mean, variance;

	irt_population_along(model, irt_group_item_group(model, group_item), item->parameters, &mean,
						 &variance);
	return steepness * (mean + item->parameters[irt_item_find(item, IRT_INTERCEPT, 1)]) /
		   sqrt(1 + variance * pow(steepness / IRT_OGIVE_SCALING, 2));
}

/* Under a design an item rests on the answers to others, so its error shows what it has. */
static bool
is_measured_by_design(const IrtModel *model, const IrtGroupItem *group_item)
{
	const IrtItem *item = &group_item->item;
	const int top = irt_item_find(item, IRT_INTERCEPT, item->n_categories - 1);

	return model->design && group_item->covariance && top >= 0 &&
		   error_of(group_item, top) < SE_OF_FEW_ANSWERS * (item->n_categories - 1);
}

static bool
is_thin(const IrtModel *model, const IrtGroupItem *group_item)
{
	return group_item->n < IRT_FEW_ANSWERS ||
		   (irt_item_n_shape(&group_item->item) == 1 && group_item->item.n_categories == 2 &&
			group_item->n < FEW_OF_ONE_ANSWER * (1 + exp(fabs(mean_logit(model, group_item)))));
}

static bool
is_at_bound(const IrtGroupItem *group_item, IrtRole role, double bound)
{
	const int i = irt_item_find(&group_item->item, role, -1);

	return i >= 0 && !irt_parameter_fixed(group_item, i) &&
		   fabs(group_item->item.parameters[i] - bound) < IRT_AT_BOUND;
}

unsigned
irt_group_item_flags(const IrtModel *model, const IrtGroupItem *group_item)
{
	const IrtItem *item = &group_item->item;
	unsigned flags = group_item->regularized ? IRT_FLAG_REGULARIZED : 0;

	if (has_negative_slope(model, group_item, IRT_LIMIT_SES))
		flags |= IRT_FLAG_NEGATIVE_SLOPE;
	if (item->unseen && memchr(item->unseen, true, (size_t) item->n_categories))
		flags |= IRT_FLAG_UNSEEN_CATEGORY;
	/* A fixed item that has errors was estimated by another fit, from its n answers. */
	if ((irt_group_item_estimated(group_item) || group_item->covariance) &&
		(group_item->n > 0 || model->design) && is_thin(model, group_item) &&
		!is_measured_by_design(model, group_item))
		flags |= IRT_FLAG_THIN;
	if (!irt_group_item_estimated(group_item))
		return flags;
	if (slope_error(model, group_item) > WEAK_SE)
		flags |= IRT_FLAG_WEAK;
	if (is_at_bound(group_item, IRT_GUESSING, 0) || is_at_bound(group_item, IRT_UPPER, 1))
		flags |= IRT_FLAG_AT_BOUND;
	if (is_flat(group_item))
		flags |= IRT_FLAG_FLAT;
	return flags;
}

static bool
has_weak_population(const IrtModel *model)
{
	const int n = model->n_factors;
	const double *reference = irt_population(model, model->reference_group) + n;

	for (int g = 0; model->latent_se && g < model->n_groups; g++)
		for (int f = 0; f < n; f++)
		{
			const double *errors = model->latent_se + (size_t) g * irt_group_size(model);
			const int diagonal = f * (n + 1);

			/* With covariates the mean is that at covariates of 0, which may be far from anybody.
			 */
			if ((model->n_covariates == 0 &&
				 errors[f] > WEAK_LATENT_SE * sqrt(reference[diagonal])) ||
				errors[n + diagonal] > WEAK_LATENT_SE * irt_latent_covariance(model, g)[diagonal])
				return true;
		}
	return false;
}

static unsigned
fit_flags(const IrtModel *model)
{
	unsigned flags = model->fit->converged ? 0 : IRT_FLAG_NOT_CONVERGED;

	if (model->fit->unequal_forms)
		flags |= IRT_FLAG_UNEQUAL_FORMS;
	if (model->fit->latent_regularized)
		flags |= IRT_FLAG_LATENT_REGULARIZED;
	else if (has_weak_population(model))
		flags |= IRT_FLAG_LATENT_WEAK;
	return flags;
}

unsigned
irt_model_flags(const IrtModel *model, int *n_flagged_items)
{
	/* Among thousands of slopes some lie two standard errors below 0 by chance. */
	const double errors = -irt_normal_quantile(0.025 * fmin(1, ITEMS_PER_CHANCE / model->n_items));
	unsigned flags =
		(model->n_constant > 0 ? IRT_FLAG_CONSTANT : 0) | (model->fit ? fit_flags(model) : 0);
	/* Under the default priors a thin item's slope is held, however wide its error. */
	const bool pooled = model->fit && !model->fit->priors.given &&
						model->fit->priors.by_role[IRT_INTERCEPT].kind != IRT_PRIOR_NONE;
	double flat_answers = 0, answers = 0;

	*n_flagged_items = model->n_constant;
	for (int i = 0; i < model->n_items; i++)
	{
		unsigned any = 0;

		for (int e = model->first_group_item[i]; e < model->first_group_item[i + 1]; e++)
		{
			const IrtGroupItem *group_item = &model->group_items[e];
			const unsigned own = irt_group_item_flags(model, group_item);
			/* A nominal item shares its answers out over several slopes. */
			const bool thin =
				own & IRT_FLAG_THIN ||
				(!irt_family_is_ordered(group_item->item.family) &&
				 group_item->n < IRT_FEW_ANSWERS * (group_item->item.n_categories - 1));

			any |= own;
			flags |= own & ~(IRT_FLAG_THIN | IRT_FLAG_AT_BOUND | IRT_FLAG_FLAT |
							 IRT_FLAG_NEGATIVE_SLOPE | (pooled && thin ? IRT_FLAG_WEAK : 0));
			if (!(own & IRT_FLAG_THIN) && has_negative_slope(model, group_item, errors))
				flags |= IRT_FLAG_NEGATIVE_SLOPE;
			answers += group_item->n;
			flat_answers += own & IRT_FLAG_FLAT ? group_item->n : 0;
		}
		*n_flagged_items += any != 0;
	}
	/* A flat item harms no score, but a test of mostly such items may measure nothing. */
	return 2 * flat_answers > answers ? flags | IRT_FLAG_FLAT : flags;
}

const char *
irt_flags_text(IrtHost *host, unsigned flags)
{
	static const char *const names[] = {"not_converged",  "latent_regularized",
										"constant",       "regularized",
										"negative_slope", "unseen_category",
										"weak",           "unequal_forms",
										"latent_weak",    "flat",
										"thin",           "at_bound"};
	const char *text = NULL;

	for (size_t bit = 0; bit < sizeof names / sizeof *names; bit++)
		if (flags >> bit & 1)
			text = text ? irt_format(host, "%s,%s", text, names[bit]) : names[bit];
	return text ? text : "ok";
}
