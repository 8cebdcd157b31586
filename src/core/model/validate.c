#include "core/model/validate.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>

#include "core/base/linalg.h"
#include "core/model/shape.h"
#include "core/model/regression_error.h"

#define MAX_NAME_BYTES 63

/* Its size follows the unit of its covariate. The prior mean that results is checked when used. */
#define LARGEST_REGRESSION_WEIGHT 1e100
#define SMALLEST_CONSTRAINT_WEIGHT 1e-12
#define SYMMETRY_TOLERANCE 1e-9
#define SMALLEST_LATENT_SD 1e-6 /* of a factor, given those before it */

/*
 * A dump is text, and text is read through jsonb, which holds under 256 MB. These bound what each
 * part takes in either form: a byte of a key may print as \u0001.
 */
#define MAX_TEXT_MEGABYTES 250
#define TEXT_PER_GROUP_ITEM 300
#define TEXT_PER_NUMBER 28
#define TEXT_PER_CONSTRAINT 100
#define TEXT_PER_FLAG 7
#define TEXT_PER_KEY_BYTE 6

#define INVALID(host, hint, ...) IRT_FAIL(host, IRT_BAD_ARGUMENT, hint, __VA_ARGS__)

/* Puts the item's name before the host's error. Always false. */
static bool
blame_item(IrtHost *host, IrtKey key)
{
	const IrtError cause = host->error;

	return IRT_FAIL(host, cause.status, cause.hint, "item \"%s\": %s", irt_key_text(host, key),
					cause.message);
}

static bool
validate_count(IrtHost *host, int64_t count, int least, int most, const char *what)
{
	if (count < least)
		return INVALID(host, NULL, "the model has no %s", what);
	if (count > most)
		return IRT_FAIL(host, IRT_TOO_LARGE, "Split it into several models.",
						"the model has %" PRId64 " %s; the limit is %d", count, what, most);
	return true;
}

bool
irt_model_validate_counts(IrtHost *host, int64_t n_items, int n_factors, int n_groups,
						  int n_covariates)
{
	return validate_count(host, n_items, 1, IRT_MAX_ITEMS, "items") &&
		   validate_count(host, n_factors, 1, IRT_MAX_FACTORS, "factors") &&
		   validate_count(host, n_groups, 1, IRT_MAX_GROUPS, "groups") &&
		   validate_count(host, n_covariates, 0, IRT_MAX_COVARIATES, "covariates");
}

/* NULL passes; NaN does not. */
static bool
validate_range(IrtHost *host, const double *values, int n, double low, double high,
			   const char *what)
{
	for (int i = 0; values && i < n; i++)
		if (!(values[i] >= low && values[i] <= high))
			return INVALID(host, NULL, "%s cannot be %g", what, values[i]);
	return true;
}

static bool
validate_name(IrtHost *host, const char *name, const char *what)
{
	return (name && *name && strlen(name) <= MAX_NAME_BYTES) ||
		   INVALID(host, NULL, "%s must take from 1 to %d bytes", what, MAX_NAME_BYTES);
}

static bool
validate_order(IrtHost *host, IrtKey before, IrtKey key, const char *what)
{
	const int order = irt_key_compare(before, key);

	return order < 0 ||
		   IRT_FAIL(host, order == 0 ? IRT_DUPLICATE : IRT_BAD_ARGUMENT,
					"List each once, in ascending order: integers first, then text by its bytes.",
					"%s \"%s\" is %s", what, irt_key_text(host, key),
					order == 0 ? "given twice" : "out of order");
}

/* n rows, which may use n_own free parameters of their own. NULL passes. */
static bool
validate_constraints(IrtHost *host, const IrtMapRow *rows, int n, int n_own)
{
	for (const IrtMapRow *row = rows; rows && row < rows + n; row++)
	{
		if (!validate_range(host, &row->offset, 1, -IRT_MAX_PARAMETER, IRT_MAX_PARAMETER,
							"a constraint's offset"))
			return false;
		for (int t = 0; t < row->n; t++)
		{
			const int lowest = t > 0 ? row->free[t - 1] + 1 : -n_own;
			const double size = fabs(row->weight[t]);

			if (row->free[t] < lowest || row->free[t] >= IRT_MAX_SHARED_PARAMETERS)
				return INVALID(host, "A constraint lists its free parameters in ascending order.",
							   "a constraint has free parameter %d where it takes %d to %d",
							   row->free[t], lowest, IRT_MAX_SHARED_PARAMETERS - 1);
			if (!(size >= SMALLEST_CONSTRAINT_WEIGHT && size <= IRT_MAX_PARAMETER))
				return INVALID(host, "Its size is from 1e-12 to 1e6.",
							   "a constraint's weight cannot be %g", row->weight[t]);
		}
	}
	return true;
}

/* The n x n covariance of some estimates. NULL passes. */
static bool
validate_errors(IrtHost *host, const double *covariance, int n)
{
	for (int i = 0; covariance && i < n; i++)
	{
		const double *row = covariance + (size_t) i * n;

		if (!validate_range(host, row, i, -DBL_MAX, DBL_MAX, "a covariance of estimates") ||
			!validate_range(host, row + i, 1, 0, DBL_MAX, "the variance of an estimate"))
			return false;
	}
	return true;
}

static bool
validate_group_item(IrtHost *host, const IrtModel *model, const IrtGroupItem *group_item)
{
	const IrtItem *item = &group_item->item;

	if (item->n_factors != model->n_factors)
		return INVALID(host, "Give every item a slope for each factor, with 0 where it has none.",
					   "the number of slopes is %d, but the number of factors is %d",
					   item->n_factors, model->n_factors);
	if (!irt_item_validate(host, item) ||
		!validate_range(host, &group_item->n, 1, 0, DBL_MAX, "n") ||
		!validate_range(host, group_item->link_se, 2, 0, IRT_MAX_PARAMETER, "link_se"))
		return false;

	const int n = irt_item_n_parameters(item);

	return validate_errors(host, group_item->covariance, n) &&
		   validate_constraints(host, group_item->constraints, n, n);
}

static bool
validate_group_items(IrtHost *host, const IrtModel *model, int item)
{
	const int first = model->first_group_item[item], end = model->first_group_item[item + 1];

	if (first >= end)
		return INVALID(host, NULL, "it has no parameters");
	for (int e = first; e < end; e++)
	{
		const IrtGroupItem *group_item = &model->group_items[e];
		const bool in_order = group_item->group == IRT_ALL_GROUPS
								  ? end - first == 1
								  : model->grouped && group_item->group < model->n_groups &&
										group_item->group > (e > first ? group_item[-1].group : -1);

		if (group_item->key != item || !in_order)
			return INVALID(host, NULL, "it must be given once for all groups, or once a group");
		if (!validate_group_item(host, model, group_item))
			return false;
	}
	return true;
}

static bool
validate_items(IrtHost *host, const IrtModel *model)
{
	for (int i = 0; i < model->n_items; i++)
	{
		if (i > 0 && !validate_order(host, model->keys[i - 1], model->keys[i], "item"))
			return false;
		if (!validate_group_items(host, model, i))
			return blame_item(host, model->keys[i]);
	}
	for (int c = 0; c < model->n_constant; c++)
	{
		const IrtConstantItem *item = &model->constant[c];

		if (c > 0 && !validate_order(host, item[-1].key, item->key, "constant item"))
			return false;
		if (irt_key_find(model->keys, model->n_items, item->key) >= 0)
			return INVALID(host, NULL, "item \"%s\" is constant and also has parameters",
						   irt_key_text(host, item->key));
		if (!validate_range(host, &item->n, 1, 0, DBL_MAX, "n"))
			return blame_item(host, item->key);
	}
	return true;
}

static bool
validate_covariance(IrtHost *host, const double *covariance, int n)
{
	double factor[IRT_MAX_FACTORS * IRT_MAX_FACTORS];

	for (int f = 0; f < n; f++)
		for (int g = 0; g < f; g++)
			if (fabs(covariance[f * n + g] - covariance[g * n + f]) >
				SYMMETRY_TOLERANCE * sqrt(fabs(covariance[f * n + f] * covariance[g * n + g])))
				return INVALID(host, "Give the whole matrix.",
							   "the latent covariance is not symmetric: %g and %g",
							   covariance[g * n + f], covariance[f * n + g]);
	memcpy(factor, covariance, sizeof(double) * n * n);

	bool definite = irt_cholesky(factor, n);

	for (int f = 0; f < n; f++)
		definite = definite && factor[f * n + f] >= SMALLEST_LATENT_SD;
	if (!definite && n == 1)
		return INVALID(host, "A variance is at least 1e-12.", "the latent variance cannot be %g",
					   covariance[0]);
	return definite ||
		   INVALID(host, "Variances are positive, and no factor is a combination of the others.",
				   "the latent covariance is not positive definite");
}

static bool
validate_latent(IrtHost *host, const IrtModel *model)
{
	const int n = model->n_factors, n_latent = irt_latent_size(model);
	const int n_weights = n * model->n_covariates;
	const double largest = IRT_MAX_PARAMETER;

	for (int f = 0; f < n; f++)
		for (int g = 0; g < f; g++)
			if (irt_key_compare(model->factors[f], model->factors[g]) == 0)
				return IRT_FAIL(host, IRT_DUPLICATE, "Give each factor a name of its own.",
								"factor \"%s\" is given twice",
								irt_key_text(host, model->factors[f]));
	if (!validate_range(host, model->latent, n_latent - n_weights, -largest, largest,
						"a latent parameter") ||
		!validate_range(host, irt_latent_weights(model), n_weights, -LARGEST_REGRESSION_WEIGHT,
						LARGEST_REGRESSION_WEIGHT, "a regression weight") ||
		!validate_range(host, model->latent_se, n_latent, 0, DBL_MAX, "a standard error") ||
		!validate_range(host, model->change_se, irt_correlations_size(model), 0, DBL_MAX,
						"the standard error of a change") ||
		!validate_range(host, model->correlation_se, irt_correlations_size(model), 0, DBL_MAX,
						"a standard error") ||
		!validate_range(host, model->regression_error, irt_regression_error_size(model), -1e100,
						1e100, "a regression error") ||
		!validate_errors(host, model->scale_error, irt_scale_size(model)) ||
		!validate_range(host, model->population, model->n_groups * irt_group_size(model), -largest,
						largest, "a population parameter"))
		return false;
	for (int g = 0; g < model->n_groups; g++)
		if (!validate_covariance(host, irt_latent_covariance(model, g), n) ||
			(model->population && !validate_covariance(host, irt_population(model, g) + n, n)))
			return false;
	for (int i = 0; model->latent_constraints && i < n_latent; i++)
		if (model->latent_constraints[i].n > 0 && irt_latent_mirror(model, i) != i)
			return INVALID(host, "Constrain the element above it.",
						   "a latent covariance has a constraint below its diagonal");
	return validate_constraints(host, model->latent_constraints, n_latent, 0);
}

static bool
validate_groups(IrtHost *host, const IrtModel *model)
{
	if (!model->grouped && model->n_groups > 1)
		return INVALID(host, NULL, "the model's %d groups have no keys", model->n_groups);
	if (model->reference_group < 0 || model->reference_group >= model->n_groups)
		return INVALID(host, NULL, "the reference group is not one of the model's groups");
	for (int g = 1; g < model->n_groups; g++)
		if (!validate_order(host, model->groups[g - 1], model->groups[g], "group"))
			return false;
	return validate_range(host, model->group_n, model->n_groups, 0, DBL_MAX, "a group's size");
}

static bool
validate_fit(IrtHost *host, const IrtFitSummary *fit)
{
	for (int role = 0; role < IRT_N_ROLES; role++)
	{
		const IrtPrior *prior = &fit->priors.by_role[role];
		const double lowest = prior->kind == IRT_PRIOR_BETA ? DBL_MIN : -DBL_MAX;

		if (prior->kind != IRT_PRIOR_NONE &&
			!(validate_range(host, prior->arguments, 1, lowest, DBL_MAX, "a prior's argument") &&
			  validate_range(host, prior->arguments + 1, 1, DBL_MIN, DBL_MAX, "a prior's spread")))
			return false;
	}
	if (fit->n_clusters > IRT_MAX_CLUSTERS || fit->design_df > IRT_MAX(fit->n_clusters - 1, 0))
		return INVALID(host, NULL, "design_df must be below n_clusters, which is at most %d",
					   IRT_MAX_CLUSTERS);
	if (fit->n_responses < 0 || fit->n_parameters < 0 || fit->iterations < 0 || fit->n_nodes < 0)
		return INVALID(host, NULL, "a count in the summary of the fit is negative");
	return irt_rules_validate(host, &fit->specification.rules, IRT_CORRUPT) &&
		   validate_range(host, &fit->n_persons, 1, DBL_MIN, DBL_MAX, "n_persons") &&
		   validate_range(host, &fit->loglik, 1, -DBL_MAX, DBL_MAX, "loglik") &&
		   validate_range(host, &fit->log_prior, 1, -DBL_MAX, DBL_MAX, "log_prior") &&
		   validate_range(host, &fit->integration_error, 1, 0, DBL_MAX, "integration_error") &&
		   validate_name(host, fit->se_method, "se_method") &&
		   validate_name(host, fit->integration, "integration");
}

static double
key_text_size(IrtKey key)
{
	return TEXT_PER_NUMBER + (key.text ? TEXT_PER_KEY_BYTE * (double) key.number : 0);
}

static double
constraints_text_size(const IrtMapRow *rows, int n)
{
	double size = 0;

	for (int i = 0; rows && i < n; i++)
		size += rows[i].n > 0 ? TEXT_PER_CONSTRAINT + 2.0 * TEXT_PER_NUMBER * rows[i].n
							  : TEXT_PER_NUMBER;
	return size;
}

static double
group_item_text_size(const IrtModel *model, const IrtGroupItem *group_item)
{
	const double n = irt_item_n_parameters(&group_item->item);
	double size = TEXT_PER_GROUP_ITEM + key_text_size(model->keys[group_item->key]) +
				  (TEXT_PER_NUMBER + TEXT_PER_FLAG) * n +
				  TEXT_PER_FLAG * group_item->item.n_categories +
				  constraints_text_size(group_item->constraints, (int) n);

	if (group_item->group != IRT_ALL_GROUPS)
		size += key_text_size(model->groups[group_item->group]);
	for (int k = 0; k < group_item->item.n_categories; k++)
		size += key_text_size(group_item->item.categories[k]);
	return size + (group_item->covariance ? TEXT_PER_NUMBER * n * (n + 3) / 2 : 0);
}

static double
rules_text_size(const IrtRules *rules)
{
	double size = 0;

	for (int r = 0; r < rules->n; r++)
		for (int list = 0; list < IRT_N_RULE_LISTS; list++)
		{
			size += TEXT_PER_NUMBER;
			for (int i = 0; i < rules->rules[r].lists[list].n; i++)
				size += key_text_size(rules->rules[r].lists[list].keys[i]);
		}
	return size + TEXT_PER_CONSTRAINT * (double) rules->n;
}

static double
design_text_size(const IrtItemDesign *design)
{
	double size = (double) TEXT_PER_NUMBER * design->n_items * design->n_terms;

	for (int i = 0; i < design->n_items; i++)
		size += key_text_size(design->items[i]);
	for (const IrtDesignTerm *term = design->terms; term < design->terms + design->n_terms; term++)
	{
		size += TEXT_PER_GROUP_ITEM + key_text_size(term->name);
		for (int level = 0; term->is_facet && level < term->n_effects; level++)
			size += 2 * TEXT_PER_NUMBER + key_text_size(term->levels[level]);
	}
	return size;
}

static bool
validate_text_size(IrtHost *host, const IrtModel *model)
{
	/* The latent values, their flags, the populations, and three kinds of errors. */
	double size = (5.0 * TEXT_PER_NUMBER + TEXT_PER_FLAG) * irt_latent_size(model) +
				  constraints_text_size(model->latent_constraints, irt_latent_size(model));

	for (int e = 0; e < model->n_group_items; e++)
		size += group_item_text_size(model, &model->group_items[e]);
	for (int c = 0; c < model->n_constant; c++)
		size += TEXT_PER_GROUP_ITEM + key_text_size(model->constant[c].key);
	for (int g = 0; model->shapes && g < model->n_groups; g++)
		size += TEXT_PER_NUMBER * (1 + model->shapes[g].n);
	size += model->fit ? rules_text_size(&model->fit->specification.rules) : 0;
	size += model->design ? design_text_size(model->design) : 0;
	size /= 1024 * 1024;
	return size <= MAX_TEXT_MEGABYTES ||
		   IRT_FAIL(host, IRT_TOO_LARGE,
					"Fit with se => 'none', use shorter keys, or split it into several models.",
					"the model could take %.0f MB as text; the limit is %d MB", size,
					MAX_TEXT_MEGABYTES);
}

bool
irt_model_validate(IrtHost *host, const IrtModel *model)
{
	return validate_count(host, model->n_items, 1, IRT_MAX_ITEMS, "items") &&
		   irt_model_validate_counts(host, (int64_t) model->n_items + model->n_constant,
									 model->n_factors, model->n_groups, model->n_covariates) &&
		   validate_name(host, model->name, "the model's name") && validate_groups(host, model) &&
		   validate_latent(host, model) && irt_shapes_validate(host, model) &&
		   validate_items(host, model) && (!model->fit || validate_fit(host, model->fit)) &&
		   (!model->design || irt_design_validate(host, model->design)) &&
		   validate_text_size(host, model);
}
