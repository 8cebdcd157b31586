#include "core/fitting/update.h"

#include <math.h>

#include "core/data/spelling.h"
#include "core/fitting/fold.h"
#include "core/latent/nodes.h"
#include "core/likelihood/pass.h"
#include "core/model/estimates.h"
#include "core/model/scale_error.h"
#include "core/model/sharing.h"

#define REFUSE(host, hint, ...) IRT_FAIL(host, IRT_UNSUPPORTED, hint, __VA_ARGS__)

static bool
require_updatable(IrtHost *host, const IrtModel *model, const IrtMargins *margins)
{
	static const char refit[] = "Fit all the answers again, with start => the model.";
	bool any_known = false;

	if (!irt_model_require_usable(host, model))
		return false;
	if (model->n_covariates > 0 || margins->n_covariates > 0)
		return REFUSE(host, refit, "an update cannot have covariates");
	if (model->design)
		return REFUSE(host, refit, "a model with an item design cannot be updated");
	if (model->shapes)
		return REFUSE(host, refit, "an update needs a model whose trait is normal");
	if (model->grouped != margins->grouped)
		return IRT_FAIL(host, IRT_BAD_ARGUMENT, "Collect the new answers as the earlier ones were.",
						"the %s has groups, but the %s has none", model->grouped ? "model" : "data",
						model->grouped ? "data" : "model");
	for (int e = 0; e < model->n_group_items; e++)
	{
		const IrtGroupItem *group_item = &model->group_items[e];
		const IrtKey key = model->keys[group_item->key];

		if (group_item->group != IRT_ALL_GROUPS)
			return REFUSE(host, refit,
						  "item \"%s\" differs between groups, so it cannot be updated",
						  irt_key_text(host, key));
		if (irt_group_item_estimated(group_item) && !group_item->covariance)
			return IRT_FAIL(
				host, IRT_NOT_READY,
				model->n_factors > 1
					? "Fit the model without se => 'none', and update it before any irt_rotate."
					: "Fit the model without se => 'none'.",
				"item \"%s\" has no standard errors to say how far it may move",
				irt_key_text(host, key));
		any_known = any_known || irt_key_find(margins->items, margins->n_items, key) >= 0;
	}
	return any_known ||
		   IRT_FAIL(host, IRT_BAD_DATA,
					"Items match by key. If all are new, keep these answers for the next update.",
					"none of the data's items, such as \"%s\", is in the model",
					irt_key_text(host, margins->items[0]));
}

static bool
require_known_codes(IrtHost *host, const IrtModel *model, const IrtMargins *margins)
{
	for (int i = 0; i < margins->n_items; i++)
	{
		const int found = irt_key_find(model->keys, model->n_items, margins->items[i]);
		const IrtItem *item = found < 0 ? NULL : &model->group_items[found].item;

		for (int cell = margins->first_cell[i]; item && cell < margins->first_cell[i + 1]; cell++)
			if (irt_key_find(item->categories, item->n_categories, margins->values[cell]) < 0)
				return IRT_FAIL(
					host, IRT_BAD_DATA,
					irt_format(host,
							   "%s If it is a real category, fit all the answers again, and "
							   "declare the codes with the categories option.",
							   irt_unknown_response_advice(
								   host, margins->items[i], margins->values[cell],
								   margins->values[margins->first_cell[i]],
								   (IrtKeyList){item->n_categories, item->categories})),
					"item \"%s\" has the response %s, which is not one of its categories in the "
					"model",
					irt_key_text(host, margins->items[i]),
					irt_key_text(host, margins->values[cell]));
	}
	return true;
}

/* The setup takes the earlier items as exact anchors: their errors go into the prior instead. */
static IrtFitOptions
anchored_options(const IrtUpdate *update, IrtFitOptions options)
{
	const IrtFitSummary *fit = update->base->fit;
	IrtModel *anchors = irt_model_copy(update->host, update->base);

	for (int e = 0; e < anchors->n_group_items; e++)
		anchors->group_items[e].covariance = NULL;
	options.fixed = anchors;
	options.updating = true;
	options.link_open = true;
	options.equivalent_groups = true;
	options.se = IRT_SE_AUTO;
	if (fit)
		options.correlation = fit->specification.correlation;
	if (fit && fit->priors.given)
		options.priors = fit->priors;
	return options;
}

static bool
require_same_factors(const IrtSetup *setup)
{
	for (int f = 0; f < setup->n_factors; f++)
		if (setup->anchor_factors[f] != f)
			return REFUSE(setup->host, "irt_latent(model) lists a model's factors.",
						  "an update cannot add or reorder factors, as with \"%s\"",
						  irt_key_text(setup->host, setup->factors[f]));
	return true;
}

static void
count_directions(const IrtModel *base, IrtEarlier *earlier)
{
	for (const IrtGroupItem *group_item = base->group_items;
		 group_item < base->group_items + base->n_group_items; group_item++)
		for (int f = 0; f < base->n_factors; f++)
		{
			const double slope = group_item->item.parameters[f],
						 *covariance = group_item->covariance;
			const size_t diagonal = (size_t) f * (irt_item_n_parameters(&group_item->item) + 1);
			const double limit = covariance ? IRT_LIMIT_SES * sqrt(covariance[diagonal]) : 0;

			earlier->n_forwards += slope > limit;
			earlier->n_reversed += slope < -limit;
		}
}

static const double *
population_rows(IrtHost *host, const IrtModel *model)
{
	const IrtNodes points =
		irt_population_points(host, model, model->reference_group, IRT_EARLIER_POINTS);
	double *rows = IRT_NEW_RAW(host, double, model->n_factors *IRT_EARLIER_POINTS);

	for (int i = 0; i < model->n_factors * IRT_EARLIER_POINTS; i++)
		rows[i] = points.thetas[i % IRT_EARLIER_POINTS * model->n_factors + i / IRT_EARLIER_POINTS];
	return rows;
}

/* Starts each group where it was. A factor without items stays apart, as the setup has it. */
static void
release_populations(IrtUpdate *update, const IrtModel *model)
{
	const int n = model->n_factors, size = irt_group_size(model);

	for (int f = 0; f < n; f++)
	{
		bool measured = false;

		for (int e = 0; e < model->n_group_items; e++)
			measured |= irt_group_item_loads(&model->group_items[e], f);
		update->unmeasured |= (uint32_t) !measured << f;
	}
	for (int g = 0; g < model->n_groups; g++)
	{
		const double *values =
			irt_latent_mean(update->base, irt_update_group_before(update, model, g));
		bool *fixed = model->latent_fixed + (size_t) g * size;

		for (int i = 0; i < size; i++)
		{
			const bool is_covariance = i >= n && (i - n) % (n + 1) != 0;

			fixed[i] = irt_update_is_unmeasured(update, i) ||
					   (is_covariance && (fixed[i] || irt_update_holds_zero(update, i)));
			if (!fixed[i])
				model->latent[g * size + i] = values[i];
			else if (is_covariance)
				model->latent[g * size + i] = 0;
		}
	}
}

/* Frees the anchors under their priors. */
static const IrtEarlier *
release(IrtUpdate *update, IrtSetup *setup)
{
	const IrtModel *base = update->base;
	IrtModel *model = setup->reduced;
	IrtEarlier *earlier = IRT_NEW(update->host, IrtEarlier, 1);

	earlier->items = IRT_NEW(update->host, IrtEarlierItem, model->n_group_items);
	earlier->thetas = population_rows(update->host, base);
	earlier->scratch = irt_counts_scratch(update->host, model);
	update->released = IRT_NEW(update->host, IrtReleased, model->n_group_items);
	for (int e = 0; e < model->n_group_items; e++)
	{
		const IrtGroupItem *before = irt_update_before(update, model, e);

		update->host->poll(update->host);
		if (before)
			update->released[e] = irt_release_item(setup, e, before, update->scale_error, earlier);
	}
	release_populations(update, model);
	earlier->latent = IRT_COPY(update->host, double, model->latent, irt_latent_size(model));
	count_directions(base, earlier);
	setup->warm = true;
	return earlier;
}

bool
irt_update_model(IrtHost *host, IrtSource *source, const IrtModel *earlier,
				 const IrtFitOptions *options, IrtFit *fit)
{
	if (!require_updatable(host, earlier, source->margins) ||
		!require_known_codes(host, earlier, source->margins))
		return false;

	IrtUpdate update = {.host = host,
						.base = irt_model_copy(host, earlier),
						.scale_error = irt_scale_error(host, earlier)};

	if (!irt_model_has_constraints(update.base))
		irt_share_within_families(host, update.base);

	IrtFitOptions anchored = anchored_options(&update, *options);
	IrtSetup setup;

	anchored.start = anchored.fixed;
	if (!irt_setup(host, source->margins, &anchored, &setup) || !require_same_factors(&setup) ||
		!irt_estimate_setup(source, &setup, release(&update, &setup), fit))
		return false;
	/* A model without errors could never be updated again. */
	if (fit->no_errors)
		return IRT_FAIL(host, IRT_BAD_DATA, "Keep these answers for the next update.",
						"the updated model would have no standard errors: %s", fit->no_errors);
	update.fresh = fit->model;
	update.map = fit->map;
	return (fit->model = irt_update_fold(&update)) != NULL;
}

bool
irt_update_repeats(const IrtModel *earlier, const IrtMargins *margins)
{
	return earlier->fit && (earlier->fit->data_digest == margins->digest ||
							earlier->fit->data_digest == (margins->digest ^ IRT_UPDATED_DIGEST));
}
