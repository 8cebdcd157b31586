#include "core/linking/anchored.h"

#include "core/fitting/refit.h"
#include "core/linking/linking.h"

int
irt_held_items(const IrtModel *model, const IrtData *data, IrtKey *keys)
{
	int n = 0;

	for (const IrtGroupItem *held = model->group_items;
		 held < model->group_items + model->n_group_items; held++)
		if (!irt_group_item_estimated(held) && held->group == IRT_ALL_GROUPS &&
			irt_key_find(data->items, data->n_items, model->keys[held->key]) >= 0)
		{
			if (keys)
				keys[n] = model->keys[held->key];
			n++;
		}
	return n;
}

bool
irt_screen_held_items(IrtHost *host, const IrtModel *model, const IrtData *data,
					  IrtWeighting weighting, double tolerance, IrtAnchors *anchors)
{
	IrtKey *keys = IRT_NEW_RAW(host, IrtKey, model->n_items);
	const int n_held = irt_held_items(model, data, keys);
	IrtFitOptions options;
	IrtFit fit;
	int n = 0;

	if (n_held == 0)
		return IRT_FAIL(
			host, IRT_BAD_ARGUMENT,
			"Pass a bank or a fit with fixed items, or compare two fits with irt_drift(base, new).",
			"the model holds none of the data's items fixed");
	if (!irt_model_require_one_factor(host, model, "the screen for drift") ||
		!irt_refit_options(host, model,
						   &(IrtMargins){.n_items = data->n_items, .items = data->items}, &options))
		return false;
	options.fixed = options.start = NULL;
	if (weighting != IRT_UNWEIGHTED || !data->weights)
		options.weighting = weighting;
	if (!irt_estimate_data(host, data, &options, &fit))
		return false;

	/* The free fit sets aside an item that everybody answered alike. */
	for (int i = 0; i < n_held; i++)
		if (irt_model_constant(fit.model, keys[i]) < 0)
			keys[n++] = keys[i];
	return irt_anchors_find(host, model, fit.model, keys, n, true, anchors) &&
		   irt_link_screen(host, anchors, tolerance);
}
