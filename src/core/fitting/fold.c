#include "core/fitting/fold.h"

#include <math.h>

#include "core/base/linalg.h"
#include "core/base/vector.h"
#include "core/latent/distribution.h"
#include "core/model/bank.h"
#include "core/model/flags.h"
#include "core/model/scale_error.h"

/* How far, in SDs, new persons may lie from where their other factors put them on one. */
#define UNMEASURED_ERROR 0.5

IrtGroupItem *
irt_update_before(const IrtUpdate *update, const IrtModel *model, int e)
{
	const IrtModel *base = update->base;
	const int item =
		irt_key_find(base->keys, base->n_items, model->keys[model->group_items[e].key]);

	return item < 0 ? NULL : &base->group_items[item];
}

int
irt_update_group_before(const IrtUpdate *update, const IrtModel *model, int group)
{
	const IrtModel *base = update->base;
	const int found =
		base->grouped ? irt_key_find(base->groups, base->n_groups, model->groups[group]) : -1;

	return found < 0 ? base->reference_group : found;
}

bool
irt_update_holds_zero(const IrtUpdate *update, int place)
{
	const IrtModel *base = update->base;
	const int i = base->reference_group * irt_group_size(base) + place;

	return place >= base->n_factors && !base->exploratory && base->latent_fixed &&
		   base->latent_fixed[i] && base->latent[i] == 0;
}

bool
irt_update_is_unmeasured(const IrtUpdate *update, int place)
{
	const int n = update->base->n_factors;

	return (update->unmeasured >> place % n & 1) ||
		   (place >= n && update->unmeasured >> (place / n - 1) & 1);
}

/* Both models number their shared parameters from 0. */
static const IrtMapRow *
renumbered(IrtHost *host, const IrtGroupItem *group_item, int first)
{
	const int n = irt_item_n_parameters(&group_item->item);
	IrtMapRow *rows = IRT_COPY(host, IrtMapRow, group_item->constraints, n);

	for (IrtMapRow *row = rows; rows && row < rows + n; row++)
	{
		int *free = IRT_COPY(host, int, row->free, row->n);

		for (int t = 0; t < row->n; t++)
			free[t] += free[t] >= 0 ? first : 0;
		row->free = free;
	}
	return rows;
}

/*
 * The error of a link that the new persons share: that of their best linked item, unless too few of
 * them answered it.
 */
static double
link_error_of(const IrtUpdate *update, int part)
{
	double best = INFINITY, worst = 0;

	for (int e = 0; e < update->fresh->n_group_items; e++)
	{
		const IrtGroupItem *before = irt_update_before(update, update->fresh, e);

		if (!before)
			continue;
		if (update->fresh->group_items[e].n >= IRT_FEW_ANSWERS)
			best = fmin(best, before->link_se[part]);
		worst = fmax(worst, before->link_se[part]);
	}
	return fmin(best, worst);
}

static void
revise_item(const IrtUpdate *update, int e, const double link_se[2], IrtGroupItem *before)
{
	const IrtReleased *released = &update->released[e];
	IrtGroupItem now = update->fresh->group_items[e];

	if (!released->fixed)
	{
		/* An error belongs with the number of answers that gave it. */
		before->n += before->covariance ? 0 : now.n;
		return;
	}
	irt_released_errors(update->host, released, update->scale_error, &now);
	now.fixed = released->fixed;
	now.constraints = before->constraints;
	now.regularized |= before->regularized && now.n < before->n;
	now.n += before->n;
	/* Answers beside better linked items make up for the rest of its own link's error. */
	for (int i = 0; i < 2; i++)
		now.link_se[i] = before->link_se[i] - fmax(before->link_se[i] - link_se[i], 0) *
												  (1 - fmin(sqrt(before->n / now.n), 1));
	*before = now;
}

/* The earlier items, revised, and the new ones. Returns the number of parameters that joined. */
static int
gather_items(const IrtUpdate *update, IrtKeyedGroupItem *items, int *n)
{
	const IrtModel *base = update->base, *fresh = update->fresh;
	const int first_shared = irt_model_n_shared(base);
	const double link_se[2] = {link_error_of(update, 0), link_error_of(update, 1)};
	int n_joined = 0;

	for (int e = 0; e < fresh->n_group_items; e++)
	{
		IrtGroupItem *before = irt_update_before(update, fresh, e), item = fresh->group_items[e];

		if (before)
		{
			revise_item(update, e, link_se, before);
			continue;
		}
		irt_scale_error_add_to_item(update->host, &item.item, update->scale_error, item.covariance);
		for (int i = 0, size = irt_item_n_parameters(&item.item); i < size * size; i++)
			item.covariance[i] *= !item.fixed[i / size] && !item.fixed[i % size];
		memcpy(item.link_se, link_se, sizeof link_se);
		item.constraints = renumbered(update->host, &item, first_shared);
		n_joined += update->map->first_free[e + 1] - update->map->first_free[e];
		items[(*n)++] = (IrtKeyedGroupItem){fresh->keys[item.key], item};
	}
	for (int e = 0; e < base->n_group_items; e++)
		/* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): a model has group items */
		items[(*n)++] = (IrtKeyedGroupItem){base->keys[e], base->group_items[e]};
	return n_joined;
}

/* Items that have only ever had one answer, or at most one in each update. */
static void
gather_constants(const IrtUpdate *update, IrtModel *model)
{
	const IrtModel *a = update->base, *b = update->fresh;

	model->constant = IRT_NEW(update->host, IrtConstantItem, a->n_constant + b->n_constant);
	for (int i = 0, j = 0; i < a->n_constant || j < b->n_constant;)
	{
		const int order = i == a->n_constant ? 1
						  : j == b->n_constant
							  ? -1
							  : irt_key_compare(a->constant[i].key, b->constant[j].key);
		IrtConstantItem item = order <= 0 ? a->constant[i++] : b->constant[j++];

		if (order == 0)
			item.n += b->constant[j++].n;
		if (irt_key_find(model->keys, model->n_items, item.key) < 0)
			model->constant[model->n_constant++] = item;
	}
}

/* Adds a scale error to the errors of the populations alone, or takes it off. */
static void
add_to_populations(IrtHost *host, const IrtModel *model, double sign, const double *scale_error)
{
	const size_t n_pairs = (size_t) irt_scale_size(model) * irt_scale_size(model);
	double *error = IRT_NEW(host, double, n_pairs);
	IrtModel populations = *model;

	irt_add_scaled(error, sign, scale_error, n_pairs);
	populations.n_group_items = 0;
	irt_scale_error_add(host, &populations, error);
}

static double
mixed_error(double before, const double *errors, size_t place, double share)
{
	return hypot((1 - share) * before, errors ? share * errors[place] : 0);
}

/* A group's distribution becomes that of its earlier and its new persons together. */
static void
add_persons(IrtModel *model, const IrtModel *part, int from)
{
	const int g =
		model->grouped ? irt_key_find(model->groups, model->n_groups, part->groups[from]) : 0;
	const size_t n = (size_t) model->n_factors, size = (size_t) irt_group_size(model);
	const double share =
		model->group_n[g] > 0 ? part->group_n[from] / (model->group_n[g] + part->group_n[from]) : 1;
	const double *added = irt_latent_mean(part, from);
	double *values = irt_latent_mean(model, g);

	for (size_t i = 0; i < n * n; i++)
	{
		values[n + i] +=
			share * (added[n + i] - values[n + i]) +
			share * (1 - share) * (added[i / n] - values[i / n]) * (added[i % n] - values[i % n]);
		if (model->correlation_se)
			model->correlation_se[g * n * n + i] =
				mixed_error(model->correlation_se[g * n * n + i], part->correlation_se,
							from * n * n + i, share);
	}
	for (size_t f = 0; f < n; f++)
		values[f] += share * (added[f] - values[f]);
	for (size_t i = 0; i < size; i++)
		model->latent_se[g * size + i] =
			mixed_error(model->latent_se[g * size + i], part->latent_se, from * size + i, share);
	model->group_n[g] += part->group_n[from];
}

/*
 * The factors that new persons were not measured on follow the others, by the earlier regression.
 * That is a linear map of what has changed in the means and covariances.
 */
static void
regress_unmeasured(const IrtUpdate *update, int group)
{
	const IrtModel *base = update->base, *fresh = update->fresh;
	const int n = base->n_factors, from = irt_update_group_before(update, fresh, group);
	const double *before = irt_latent_mean(base, from);
	double *now = irt_latent_mean(fresh, group);
	double *errors = fresh->latent_se + (now - fresh->latent);
	double *change = IRT_NEW(update->host, double, n *(3 * n + 1));
	double *weights = change + irt_group_size(base), *weighted = weights + (size_t) n * n;
	int measured[IRT_MAX_FACTORS], m = 0;
	IrtPrecision precision;

	for (int f = 0; f < n; f++)
		if (!(update->unmeasured >> f & 1))
			measured[m++] = f;
	if (m > 0)
		irt_precision(base, from, measured, m, &precision);
	for (int f = 0; f < n; f++)
		for (int i = 0; i < m * m; i++)
			weights[f * n + measured[i % m]] +=
				before[n + f * n + measured[i / m]] * precision.matrix[i];
	for (int i = 0; i < irt_group_size(base); i++)
		change[i] = now[i] - before[i];
	for (size_t i = 0; i < (size_t) n * n; i++)
		weighted[i] = irt_dot(weights + i / n * n, change + n + i % n * n, (size_t) n);
	for (size_t i = 0; i < (size_t) irt_group_size(base); i++)
	{
		if (!irt_update_is_unmeasured(update, (int) i) || irt_update_holds_zero(update, (int) i))
			continue;

		const size_t f = i % n;
		const bool is_mean = i < (size_t) n;

		now[i] = before[i] + irt_dot(weights + f * n, is_mean ? change : weighted + (i / n - 1) * n,
									 (size_t) n);
		errors[i] = UNMEASURED_ERROR * sqrt(before[n + f * (n + 1)] *
											(is_mean ? 1 : before[n + (i / n - 1) * (n + 1)]));
		fresh->latent_fixed[now + i - fresh->latent] = false;
		if (!is_mean && i / n - 1 != f)
			fresh->correlation_se[(size_t) group * n * n + i - n] = UNMEASURED_ERROR;
	}
	irt_symmetrize(now + n, n);
}

static void
gather_populations(const IrtUpdate *update, IrtModel *model)
{
	IrtHost *host = update->host;
	const IrtModel *base = update->base, *fresh = update->fresh;
	const int n = model->n_factors, size = irt_group_size(model);

	model->latent_se = IRT_NEW(host, double, irt_latent_size(model));
	model->latent_fixed = IRT_NEW(host, bool, irt_latent_size(model));
	model->correlation_se = n > 1 ? IRT_NEW(host, double, irt_correlations_size(model)) : NULL;
	add_to_populations(host, base, -1, update->scale_error);
	for (int g = 0; g < base->n_groups; g++)
		add_persons(model, base, g);
	for (int g = 0; update->unmeasured && g < fresh->n_groups; g++)
		regress_unmeasured(update, g);
	for (int g = 0; g < fresh->n_groups; g++)
		add_persons(model, fresh, g);
	/* What the fit holds, such as a correlation of 0, is the same in all its groups. */
	for (int i = 0; i < irt_latent_size(model); i++)
		if (fresh->latent_fixed[i % size])
		{
			model->latent_fixed[i] = true;
			model->latent[i] = fresh->latent[i % size];
		}
	add_to_populations(host, model, 1, update->scale_error);
}

/* What the updated items' errors have in common is the scale's, as far as they are the bank. */
static double *
gather_scale_error(const IrtUpdate *update, const IrtModel *model)
{
	const size_t n_pairs = (size_t) irt_scale_size(model) * irt_scale_size(model);
	double *error = IRT_COPY(update->host, double, update->scale_error, n_pairs);
	double updated = 0, all = 0;

	for (int e = 0; e < update->fresh->n_group_items; e++)
		updated += update->released[e].fixed ? irt_update_before(update, update->fresh, e)->n : 0;
	for (int e = 0; e < model->n_group_items; e++)
		all += model->group_items[e].n;
	if (updated > 0)
		irt_add_scaled(error, pow(updated / all, 2), update->fresh->scale_error, n_pairs);
	return error;
}

/*
 * The errors are a mixture of the two samples', with degrees of freedom by Satterthwaite (1946). A
 * person who was sampled alone counts as a cluster. A new item has only the last sample's.
 */
static void
gather_clusters(const IrtFitSummary *before, IrtFitSummary *summary, bool any_new)
{
	const IrtFitSummary *const parts[] = {before, summary};
	double n_clusters = 0, inverse_df = 0;

	if (before->n_clusters == 0 && summary->n_clusters == 0)
		return;
	for (int i = 0; i < 2; i++)
	{
		const double n = parts[i]->n_persons;

		n_clusters += parts[i]->n_clusters > 0 ? parts[i]->n_clusters : ceil(n);
		if (parts[i]->design_df > 0)
			inverse_df +=
				pow(n / (before->n_persons + summary->n_persons), 2) / parts[i]->design_df;
	}
	summary->n_clusters = (int) fmin(n_clusters, IRT_MAX_CLUSTERS);

	const int df = (int) fmin(round(1 / inverse_df), summary->n_clusters - 1);

	summary->design_df = any_new && summary->design_df > 0 ? IRT_MIN(df, summary->design_df) : df;
}

/* The counts and the log-likelihoods add up. The rest describes the last search. */
static IrtFitSummary *
gather_summary(const IrtUpdate *update, int n_joined)
{
	const IrtFitSummary *before = update->base->fit;
	IrtFitSummary *summary = update->fresh->fit;

	summary->data_digest ^= IRT_UPDATED_DIGEST;
	summary->latent_regularized = false;
	if (!before)
		return summary;
	gather_clusters(before, summary, n_joined > 0);
	summary->specification = before->specification;
	summary->n_persons += before->n_persons;
	summary->n_responses += before->n_responses;
	summary->n_parameters = before->n_parameters + n_joined;
	summary->loglik += before->loglik;
	summary->log_prior += before->log_prior;
	summary->weighting = IRT_MAX(summary->weighting, before->weighting);
	summary->unequal_forms |= before->unequal_forms;
	if (summary->priors.by_role[IRT_INTERCEPT].kind == IRT_PRIOR_NONE)
		summary->priors = before->priors;
	return summary;
}

IrtModel *
irt_update_fold(const IrtUpdate *update)
{
	IrtHost *host = update->host;
	const IrtModel *base = update->base, *fresh = update->fresh;
	IrtKeyedGroupItem *items =
		IRT_NEW_RAW(host, IrtKeyedGroupItem, base->n_group_items + fresh->n_group_items);
	IrtKey *groups = IRT_NEW_RAW(host, IrtKey, base->n_groups + fresh->n_groups);
	int n = 0;
	const int n_joined = gather_items(update, items, &n);

	memcpy(groups, base->groups, base->n_groups * sizeof(IrtKey));
	memcpy(groups + base->n_groups, fresh->groups, fresh->n_groups * sizeof(IrtKey));

	const int n_groups =
		base->grouped ? irt_keys_sort_unique(groups, base->n_groups + fresh->n_groups) : 1;
	IrtModel *model = irt_bank(host, items, n, n_groups, 0);

	if (!model)
		return NULL;
	model->name = strcmp(fresh->name, "hybrid") == 0 ? fresh->name : base->name;
	model->factors = base->factors;
	model->exploratory = base->exploratory;
	model->grouped = base->grouped;
	model->groups = groups;
	model->reference_group = irt_key_find(groups, n_groups, base->groups[base->reference_group]);
	gather_constants(update, model);
	gather_populations(update, model);
	model->scale_error = gather_scale_error(update, model);
	model->inherited_df = base->inherited_df;
	model->fit = gather_summary(update, n_joined);
	return model;
}
