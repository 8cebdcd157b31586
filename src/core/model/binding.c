#include "core/model/binding.h"

#include "core/data/covariates.h"
#include "core/data/spelling.h"
#include "core/data/subset.h"

static bool
refuse_item(IrtHost *host, const IrtModel *model, IrtKey key, const char *hint)
{
	for (int i = 0; i < model->n_items; i++)
		if (irt_spelled_alike(model->keys[i], key))
			hint = irt_format(host, "Keys are case-sensitive, and the model has \"%s\".",
							  irt_key_text(host, model->keys[i]));
	return IRT_FAIL(host, IRT_UNKNOWN, hint, "item \"%s\" is not in the model",
					irt_key_text(host, key));
}

bool
irt_bind_answer(IrtHost *host, const IrtModel *model, IrtKey key, int item, int group, IrtKey value,
				const char *remedy, IrtAnswer *answer)
{
	*answer = (IrtAnswer){item < 0 ? -1 : irt_model_group_item(model, item, group), -1};
	if (item < 0)
		return !remedy || irt_model_constant(model, key) >= 0 ||
			   refuse_item(host, model, key, remedy);
	if (answer->group_item < 0 && group == IRT_ALL_GROUPS)
		return IRT_FAIL(host, IRT_BAD_ARGUMENT, "Pass the person's group_id.",
						"item \"%s\" has different parameters in each group",
						irt_key_text(host, key));
	if (answer->group_item < 0)
		return !remedy ||
			   IRT_FAIL(host, IRT_UNKNOWN, remedy, "item \"%s\" has no parameters for group \"%s\"",
						irt_key_text(host, key), irt_key_text(host, model->groups[group]));

	const IrtItem *parameters = &model->group_items[answer->group_item].item;

	answer->category = irt_key_find(parameters->categories, parameters->n_categories, value);
	if (answer->category >= 0 || !remedy)
		return true;

	const char *advice = irt_unknown_response_advice(
		host, key, value, value, (IrtKeyList){parameters->n_categories, parameters->categories});

	return IRT_FAIL(host, IRT_UNKNOWN, irt_format(host, "%s %s", advice, remedy),
					"item \"%s\" has the response %s, which is not one of its categories",
					irt_key_text(host, key), irt_key_text(host, value));
}

/* If items differ by group, the model need only know the cells that this group's persons use. */
static bool
bind_cells(IrtHost *host, IrtBinding *binding, int data_group, bool by_group)
{
	const IrtModel *model = binding->model;
	const IrtData *data = binding->data;
	const int *patterns = data->first_pattern + data_group;
	const bool *used = by_group ? irt_data_used_cells(host, data, patterns[0], patterns[1]) : NULL;
	IrtAnswer *answers = IRT_NEW_RAW(host, IrtAnswer, data->n_cells);

	host->poll(host);
	binding->answers[data_group] = answers;
	for (int cell = 0, item = -1; cell < data->n_cells; cell++)
	{
		const IrtKey key = data->items[data->cell_item[cell]];

		/* Both lists are in order, and mostly the same. */
		if (cell == 0 || data->cell_item[cell] != data->cell_item[cell - 1])
			item = item + 1 < model->n_items && irt_key_equal(model->keys[item + 1], key)
					   ? item + 1
					   : irt_key_find(model->keys, model->n_items, key);
		answers[cell] = (IrtAnswer){.group_item = -1};
		if ((!used || used[cell]) &&
			!irt_bind_answer(
				host, model, key, item, binding->groups[data_group], data->values[cell],
				"Collect only answers that the model has parameters for.", &answers[cell]))
			return false;
	}
	return true;
}

bool
irt_bind(IrtHost *host, const IrtModel *model, const IrtData *data, IrtBinding *binding)
{
	bool by_group = false;

	if (model->grouped && !data->grouped)
		return IRT_FAIL(host, IRT_BAD_DATA, "Pass group_id when collecting the data.",
						"the model has %d groups, but the data has none", model->n_groups);
	if (model->terms && data->terms)
		data = irt_data_map_covariates(
			host, data, &(IrtCovariateMap){model->n_covariates, model->terms, model->n_covariates});
	if (!data)
		return false;
	if (model->n_covariates > 0 && data->n_covariates != model->n_covariates)
		return IRT_FAIL(host, IRT_BAD_DATA, "Collect the covariates that the model was fitted on.",
						"the model has %d covariates, but the data has %d", model->n_covariates,
						data->n_covariates);
	for (int e = 0; e < model->n_group_items; e++)
		by_group |= model->group_items[e].group != IRT_ALL_GROUPS;

	*binding = (IrtBinding){.model = model,
							.data = data,
							.groups = IRT_NEW(host, int, data->n_groups),
							.answers = IRT_NEW(host, const IrtAnswer *, data->n_groups)};
	for (int g = 0; g < data->n_groups; g++)
	{
		if (model->grouped)
			binding->groups[g] = irt_key_find(model->groups, model->n_groups, data->groups[g]);
		if (binding->groups[g] < 0)
			return IRT_FAIL(host, IRT_UNKNOWN, "irt_latent(model) lists the model's groups.",
							"group \"%s\" is not in the model",
							irt_key_text(host, data->groups[g]));
		if (g > 0 && !by_group)
			binding->answers[g] = binding->answers[0];
		else if (!bind_cells(host, binding, g, by_group))
			return false;
	}
	return true;
}
