#include "core/linking/merge.h"

#include <math.h>

#include "core/base/linalg.h"
#include "core/base/sort.h"
#include "core/model/along.h"
#include "core/model/bank.h"
#include "core/model/shape.h"
#include "core/model/placed.h"
#include "core/model/rescale_rows.h"
#include "core/model/regression_error.h"

/* The change is linear in each parameter alone, so unit differences are its exact Jacobian. */
static void
carry_covariance(IrtHost *host, const IrtItem *before, const IrtItem *after, const double *stretch,
				 const double *shift, double *covariance)
{
	const IrtMark mark = irt_mark(host);
	const int n = irt_item_n_parameters(before);
	double *columns = IRT_NEW_RAW(host, double, (size_t) n *n);
	double *product = IRT_NEW_RAW(host, double, (size_t) n *n);

	for (int i = 0; i < n; i++)
	{
		IrtItem moved = *before;

		moved.parameters = memcpy(columns + (size_t) i * n, before->parameters, n * sizeof(double));
		moved.parameters[i] += 1;
		irt_item_transform(&moved, stretch, shift);
		for (int j = 0; j < n; j++)
			moved.parameters[j] -= after->parameters[j];
	}
	irt_multiply(n, n, n, 1, columns, true, covariance, false, 0, product);
	irt_multiply(n, n, n, 1, product, false, columns, false, 0, covariance);
	irt_symmetrize(covariance, n);
	for (int i = 0; i < n; i++)
		covariance[i * n + i] = fmax(covariance[i * n + i], 0);
	irt_release(host, mark);
}

/* Means and covariances by group and then regression weights, or the standard errors of those. */
static void
rescale_latent(const IrtModel *model, double *values, int n_weights, int factor, double slope,
			   double intercept)
{
	const int n = model->n_factors;

	if (!values)
		return;
	for (int g = 0; g < model->n_groups; g++, values += irt_group_size(model))
	{
		values[factor] = slope * values[factor] + intercept;
		for (int i = 0; i < n * n; i++)
			values[n + i] *= (i / n == factor ? slope : 1) * (i % n == factor ? slope : 1);
	}
	for (int c = 0; c < n_weights; c++)
		values[factor * n_weights + c] *= slope;
}

static IrtLineError
error_of_factor(IrtHost *host, const IrtModel *model, int factor)
{
	return irt_line_error_of(host, irt_model_along(host, model, factor));
}

/* A copy of a scale error, or of zeros for NULL, in which a factor has this one, unrelated to the
 * rest. */
static double *
with_error(IrtHost *host, const IrtModel *model, const double *others, int factor,
		   IrtLineError error)
{
	const int size = irt_scale_size(model);
	double *matrix = IRT_NEW(host, double, (size_t) size *size);
	double *own = matrix + (size_t) 2 * factor * (size + 1);

	for (int i = 0; others && i < size * size; i++)
		matrix[i] = i / size / 2 == factor || i % size / 2 == factor ? 0 : others[i];
	own[0] = error.shift;
	own[1] = own[size] = error.both;
	own[size + 1] = error.stretch;
	return matrix;
}

bool
irt_model_rescale(IrtHost *host, IrtModel *model, int factor, double slope, double intercept)
{
	if (slope == 0)
		return IRT_FAIL(host, IRT_BAD_ARGUMENT, "The new theta is slope * theta + intercept.",
						"slope must not be 0");

	const size_t n = (size_t) model->n_factors;
	double *stretch = IRT_NEW(host, double, n *(n + 1)), *shift = stretch + n * n;

	for (size_t f = 0; f < n; f++)
		stretch[f * n + f] = f == (size_t) factor ? 1 / slope : 1;
	shift[factor] = -intercept / slope;
	irt_rescale_constraints(host, model, factor, slope, intercept);
	for (int e = 0; e < model->n_group_items; e++)
	{
		IrtGroupItem *group_item = &model->group_items[e];
		const IrtItem before = group_item->item;

		host->poll(host);
		group_item->item = irt_item_copy(host, &before);
		irt_item_transform(&group_item->item, stretch, shift);
		if (group_item->covariance)
			carry_covariance(host, &before, &group_item->item, stretch, shift,
							 group_item->covariance);
	}
	rescale_latent(model, model->latent, model->n_covariates, factor, slope, intercept);
	if (slope < 0)
		irt_model_mirror_shapes(model);
	rescale_latent(model, model->population, 0, factor, slope, intercept);
	rescale_latent(model, model->latent_se, model->n_covariates, factor, fabs(slope), 0);
	/* A change has a meaning again once both its factors are rescaled alike, and each does half. */
	for (size_t i = 0; model->change_se && i < (size_t) irt_correlations_size(model); i++)
		if (i / n % n == (size_t) factor || i % n == (size_t) factor)
			model->change_se[i] *= sqrt(fabs(slope));
	for (int i = 0, size = irt_regression_error_size(model) / (int) n;
		 model->regression_error && i < size; i++)
		model->regression_error[factor * size + i] *= slope;
	if (model->scale_error)
		model->scale_error = with_error(
			host, model, model->scale_error, factor,
			irt_line_error_moved(error_of_factor(host, model, factor), slope, intercept));
	return true;
}

/*
 * A linking's error includes that of the model's own scale, which the linking undoes. So the model
 * loses that error and gains the rest. What the fit held to fix its scale has the whole.
 */
void
irt_model_add_link_error(IrtHost *host, IrtModel *model, int factor, double slope, double intercept,
						 IrtConstantErrors errors)
{
	/* These are about the intercept, where shift and stretch are least related. */
	const double stretch_se = errors.slope_se / slope;
	const IrtLineError link = {pow(errors.intercept_se, 2),
							   errors.correlation * errors.intercept_se * stretch_se,
							   pow(stretch_se, 2)};
	const IrtLineError own = error_of_factor(host, model, factor);
	const IrtLineError undone = irt_line_error_moved(own, 1, -intercept);
	IrtLineError rest = irt_line_error_sum(link, -1, undone);

	rest.shift = fmax(rest.shift, 0);
	rest.stretch = fmax(rest.stretch, 0);
	rest.both = copysign(fmin(fabs(rest.both), sqrt(rest.shift * rest.stretch)), rest.both);
	model->scale_error = with_error(host, model, irt_scale_error(host, model), factor, own);
	irt_scale_error_add(
		host, model,
		with_error(host, model, NULL, factor,
				   irt_line_error_sum(irt_line_error_moved(rest, 1, intercept), -1, own)));
	if (!model->latent_fixed)
		return;
	if (!model->latent_se)
		model->latent_se = IRT_NEW(host, double, irt_latent_size(model));
	for (int place = 0; place < 2 * model->n_groups; place++)
	{
		const bool mean = place % 2 == 0;
		const int i = place / 2 * irt_group_size(model) + factor +
					  (mean ? 0 : model->n_factors * (1 + factor));
		const double rates[] = {mean, mean ? model->latent[i] - intercept : 2 * model->latent[i]};
		double variance = irt_line_error_between(link, rates, rates);

		/* After an earlier linking, that one's sample of persons counts as well. */
		if (model->latent_se[i] > 0)
			variance +=
				pow(model->latent_se[i], 2) - 2 * irt_line_error_between(undone, rates, rates);
		if (model->latent_fixed[i])
			model->latent_se[i] = sqrt(fmax(variance, 0));
	}
}

/* A bank of these items with everything else from the model, whose fit no longer describes it. */
static IrtModel *
with_items(IrtHost *host, const IrtModel *model, IrtKeyedGroupItem *group_items, int n_group_items,
		   IrtConstantItem *constant, int n_constant)
{
	const IrtModel *items = irt_bank(host, group_items, n_group_items, 1, 0);

	if (!items)
		return NULL;

	IrtModel *bank = IRT_COPY(host, IrtModel, model, 1);

	bank->name = items->name;
	irt_model_inherit_df(bank, model);
	bank->fit = NULL;
	bank->n_items = items->n_items;
	bank->keys = items->keys;
	bank->first_group_item = items->first_group_item;
	bank->n_group_items = items->n_group_items;
	bank->group_items = items->group_items;
	bank->n_constant = n_constant;
	bank->constant = constant;
	qsort(constant, (size_t) n_constant, sizeof *constant, irt_by_first_key);
	return bank;
}

static bool
require_same_factors(IrtHost *host, const IrtModel *base, const IrtModel *fresh)
{
	bool same = base->n_factors == fresh->n_factors;

	for (int f = 0; same && base->n_factors > 1 && f < base->n_factors; f++)
		same = irt_key_compare(base->factors[f], fresh->factors[f]) == 0;
	return same || IRT_FAIL(host, IRT_BAD_ARGUMENT, "irt_latent(model) lists a model's factors.",
							"the two models do not have the same factors");
}

/* A group item of the new model, under the base model's number for its group. */
static bool
adopt(IrtHost *host, const IrtModel *base, const IrtModel *fresh, IrtGroupItem group_item,
	  IrtKeyedGroupItem *adopted)
{
	const IrtKey key = fresh->keys[group_item.key];

	if (group_item.group != IRT_ALL_GROUPS)
	{
		const IrtKey group = fresh->groups[group_item.group];

		group_item.group = base->grouped ? irt_key_find(base->groups, base->n_groups, group) : -1;
		if (group_item.group < 0)
			return IRT_FAIL(host, IRT_UNKNOWN, "Leave the item out with irt_form.",
							"item \"%s\" has parameters for group \"%s\", which is not in the base "
							"model",
							irt_key_text(host, key), irt_key_text(host, group));
	}
	irt_scale_error_set_link(host, base, fresh, &group_item);
	*adopted = (IrtKeyedGroupItem){key, group_item};
	return true;
}

/* Whether the new model has estimated a threshold that the base model only placed. */
static bool
is_completed(IrtHost *host, const IrtModel *base, int item, const IrtModel *fresh)
{
	const IrtGroupItem *before = &base->group_items[base->first_group_item[item]];
	const int found =
		before->item.unseen ? irt_key_find(fresh->keys, fresh->n_items, base->keys[item]) : -1;
	const IrtGroupItem *now =
		found < 0 ? NULL : &fresh->group_items[fresh->first_group_item[found]];

	return now && before->group == IRT_ALL_GROUPS && now->group == IRT_ALL_GROUPS &&
		   irt_estimates_more(host, &now->item, &before->item);
}

IrtModel *
irt_model_merge(IrtHost *host, const IrtModel *base, const IrtModel *fresh, const IrtKey *replaced,
				int n_replaced)
{
	if (!irt_model_require_usable(host, base) || !irt_model_require_usable(host, fresh) ||
		!require_same_factors(host, base, fresh))
		return NULL;

	IrtKeyedGroupItem *items =
		IRT_NEW_RAW(host, IrtKeyedGroupItem, base->n_group_items + fresh->n_group_items);
	IrtConstantItem *constant =
		IRT_NEW_RAW(host, IrtConstantItem, base->n_constant + fresh->n_constant);
	int n = 0, n_constant = 0;
	bool *outdated = IRT_NEW(host, bool, base->n_items);

	for (int i = 0; i < base->n_items; i++)
		outdated[i] = is_completed(host, base, i, fresh);
	for (int i = 0; i < n_replaced; i++)
	{
		const int item = irt_key_find(base->keys, base->n_items, replaced[i]);

		if (!irt_model_require_item(host, fresh, replaced[i], "the new model"))
			return NULL;
		if (item >= 0)
			outdated[item] = irt_model_constant(fresh, replaced[i]) < 0;
	}
	for (int e = 0; e < base->n_group_items; e++)
		if (!outdated[base->group_items[e].key])
			items[n++] =
				(IrtKeyedGroupItem){base->keys[base->group_items[e].key], base->group_items[e]};
	for (int e = 0; e < fresh->n_group_items; e++)
	{
		const int item =
			irt_key_find(base->keys, base->n_items, fresh->keys[fresh->group_items[e].key]);

		if ((item < 0 || outdated[item]) &&
			!adopt(host, base, fresh, fresh->group_items[e], &items[n++]))
			return NULL;
	}
	for (int c = 0; c < base->n_constant; c++)
		if (irt_key_find(fresh->keys, fresh->n_items, base->constant[c].key) < 0)
			constant[n_constant++] = base->constant[c];
	for (int c = 0; c < fresh->n_constant; c++)
		if (irt_key_find(base->keys, base->n_items, fresh->constant[c].key) < 0 &&
			irt_model_constant(base, fresh->constant[c].key) < 0)
			constant[n_constant++] = fresh->constant[c];

	IrtModel *merged = with_items(host, base, items, n, constant, n_constant);

	if (!merged)
		return NULL;
	/* The two models number their shared parameters independently. */
	irt_model_drop_constraints(merged);
	irt_model_inherit_df(merged, fresh);
	return merged;
}

IrtModel *
irt_model_subset(IrtHost *host, const IrtModel *model, const IrtKey *keys, int n_keys)
{
	if (!irt_model_require_usable(host, model))
		return NULL;

	IrtKey *wanted = IRT_COPY(host, IrtKey, keys, n_keys);
	const int n_wanted = n_keys > 0 ? irt_keys_sort_unique(wanted, n_keys) : 0;
	IrtKeyedGroupItem *items = IRT_NEW_RAW(host, IrtKeyedGroupItem, model->n_group_items);
	IrtConstantItem *constant = IRT_NEW_RAW(host, IrtConstantItem, model->n_constant);
	int n = 0, n_constant = 0;

	for (int i = 0; i < n_wanted; i++)
	{
		const int item = irt_key_find(model->keys, model->n_items, wanted[i]);

		if (!irt_model_require_item(host, model, wanted[i], "the model"))
			return NULL;
		if (item < 0)
			constant[n_constant++] = model->constant[irt_model_constant(model, wanted[i])];
		else
			for (int e = model->first_group_item[item]; e < model->first_group_item[item + 1]; e++)
				items[n++] = (IrtKeyedGroupItem){wanted[i], model->group_items[e]};
	}
	return with_items(host, model, items, n, constant, n_constant);
}
