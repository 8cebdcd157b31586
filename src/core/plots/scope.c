#include "core/plots/scope.h"

#include <math.h>

#include "core/latent/trait.h"

#define DEFAULT_WIDTH 720
#define NARROWEST_RANGE 1e-3
#define LONGEST_CODE 2 /* in bytes: a group's name that does not speak for itself */

IrtPlotOptions
irt_plot_defaults(void)
{
	return (IrtPlotOptions){
		.group = IRT_ALL_GROUPS, .theta_min = NAN, .theta_max = NAN, .width = DEFAULT_WIDTH};
}

static void
choose_item(IrtPlotScope *scope, int item)
{
	const IrtModel *model = scope->model;
	const int group = scope->options->group, before = scope->n_group_items;

	for (int e = model->first_group_item[item]; e < model->first_group_item[item + 1]; e++)
		if (group == IRT_ALL_GROUPS || irt_group_item_serves(&model->group_items[e], group))
			scope->group_items[scope->n_group_items++] = e;
	scope->n_items += scope->n_group_items > before;
}

/* An item that was set aside as constant has no curves, and is passed over. */
static bool
choose_items(IrtPlotScope *scope)
{
	IrtHost *host = scope->host;
	const IrtModel *model = scope->model;
	const IrtKey *keys = scope->options->items;
	const int n = keys ? scope->options->n_items : model->n_items;
	size_t room = keys ? 0 : (size_t) model->n_group_items;

	for (int i = 0; keys && i < n; i++)
		room = IRT_MIN(room + model->n_groups, (size_t) model->n_group_items);
	scope->group_items = IRT_NEW_RAW(host, int, room);

	bool *chosen = IRT_NEW(host, bool, model->n_items);

	for (int i = 0; i < n; i++)
	{
		const int item = keys ? irt_key_find(model->keys, model->n_items, keys[i]) : i;

		if (item < 0 && !irt_model_require_item(host, model, keys[i], "the model"))
			return false;
		if (item >= 0 && !chosen[item])
		{
			chosen[item] = true;
			choose_item(scope, item);
		}
	}
	return scope->n_group_items > 0 ||
		   IRT_FAIL(host, IRT_BAD_ARGUMENT,
					"A constant item has no curves, nor has an item in a group that never took it. "
					"Leave items out to draw them all.",
					"there is no item to draw");
}

void
irt_population_range(const IrtModel *model, double sds, double *low, double *high)
{
	const int n = model->n_factors;

	*low = INFINITY;
	*high = -INFINITY;
	for (int g = 0; g < model->n_groups; g++)
		for (int f = 0; f < n; f++)
		{
			const IrtTrait trait = irt_trait_population(model, g, f);
			const double sd = trait.sd;
			const double reach = sds * (sd < 1 && (sd > 0.2 || model->fit) ? 1 : sd);

			*low = fmin(*low, trait.mean - fmax(reach, NARROWEST_RANGE));
			*high = fmax(*high, trait.mean + fmax(reach, NARROWEST_RANGE));
		}

	const double step = irt_round_step(*high - *low, 12);

	*low = step * round(*low / step);
	*high = step * round(*high / step);
}

static bool
choose_thetas(IrtPlotScope *scope, int n_points)
{
	const IrtPlotOptions *options = scope->options;
	double low, high;

	irt_population_range(scope->model, IRT_SDS_SHOWN, &low, &high);
	low = isnan(options->theta_min) ? low : options->theta_min;
	high = isnan(options->theta_max) ? high : options->theta_max;
	if (fabs(options->theta_min) > IRT_MAX_PARAMETER ||
		fabs(options->theta_max) > IRT_MAX_PARAMETER)
		return IRT_FAIL(scope->host, IRT_BAD_ARGUMENT, NULL,
						"theta from %g to %g goes beyond the limit of %g", low, high,
						IRT_MAX_PARAMETER);
	if (high - low < NARROWEST_RANGE)
		return IRT_FAIL(scope->host, IRT_BAD_ARGUMENT, NULL,
						"theta_max %g must be at least %g above theta_min %g", high,
						NARROWEST_RANGE, low);

	double *thetas = IRT_NEW_RAW(scope->host, double, n_points);

	for (int i = 0; i < n_points; i++)
		thetas[i] = (low * (n_points - 1 - i) + high * i) / (n_points - 1);
	scope->line = (IrtLine){thetas, n_points, options->direction};
	return true;
}

bool
irt_scope_open(IrtHost *host, const IrtModel *model, const IrtPlotOptions *options, int n_points,
			   IrtPlotScope *scope)
{
	*scope = (IrtPlotScope){.host = host, .model = model, .options = options};
	return choose_items(scope) && choose_thetas(scope, n_points);
}

int
irt_scope_item_end(const IrtPlotScope *scope, int first)
{
	int end = first + 1;

	while (end < scope->n_group_items &&
		   irt_scope_group_item(scope, end)->key == irt_scope_group_item(scope, first)->key)
		end++;
	return end;
}

bool
irt_scope_require_few(const IrtPlotScope *scope)
{
	return scope->n_group_items <= IRT_MAX_PLOTTED_ITEMS ||
		   IRT_FAIL(scope->host, IRT_TOO_LARGE, "Choose some with items or group_id.",
					"%d items are more than the limit of %d in one picture", scope->n_group_items,
					IRT_MAX_PLOTTED_ITEMS);
}

IrtModel
irt_scope_test(const IrtPlotScope *scope)
{
	IrtModel test = *scope->model;

	test.first_group_item = NULL;
	test.n_group_items = scope->n_group_items;
	test.group_items = IRT_NEW_RAW(scope->host, IrtGroupItem, scope->n_group_items);
	for (int i = 0; i < scope->n_group_items; i++)
		test.group_items[i] = *irt_scope_group_item(scope, i);
	return test;
}

IrtFigure *
irt_scope_figure(const IrtPlotScope *scope, int n_panels, const char *title)
{
	const IrtPlotOptions *options = scope->options;
	const IrtModel *model = scope->model;
	IrtFigure *figure =
		irt_figure_new(scope->host, n_panels, options->width, title, options->title);

	figure->panel_height = options->height;
	if (model->grouped && options->group != IRT_ALL_GROUPS)
		irt_figure_remark(scope->host, figure,
						  irt_format(scope->host, "%s.",
									 irt_group_name(scope->host, model->groups[options->group])));
	if (model->fit && !model->fit->converged && !model->fit->accepted)
		irt_figure_remark(scope->host, figure, "The fit did not converge.");
	return figure;
}

static const char *
direction_label(IrtHost *host, const IrtModel *model, const double *direction)
{
	const char *blend = NULL;

	if (model->n_factors == 1)
		return direction && direction[0] < 0 ? "Latent trait, reversed" : "Latent trait " IRT_THETA;
	for (int f = 0; f < model->n_factors; f++)
	{
		const IrtKey factor = model->factors[f];
		const char *name = irt_format(host, "%s%s", factor.text ? "" : "factor ",
									  irt_name_in_phrase(host, factor));

		if (direction[f] > 1 - 1e-12)
			return irt_format(host, IRT_THETA " on %s", name);
		if (direction[f] != 0)
			blend = irt_format(host, "%s%s%s %s", blend ? blend : IRT_THETA " along ",
							   blend ? ", " : "", irt_number_text(host, direction[f], 2), name);
	}
	return blend;
}

IrtAxis
irt_scope_axis(const IrtPlotScope *scope, const double *direction)
{
	return (IrtAxis){.label = direction_label(scope->host, scope->model, direction),
					 .low = scope->line.thetas[0],
					 .high = scope->line.thetas[scope->line.n_points - 1]};
}

IrtSeries
irt_group_item_series(const IrtPlotScope *scope, const IrtGroupItem *group_item, const char *role)
{
	const IrtModel *model = scope->model;

	return (IrtSeries){.role = role,
					   .item = irt_key_text(scope->host, model->keys[group_item->key]),
					   .group = group_item->group == IRT_ALL_GROUPS
									? NULL
									: irt_key_text(scope->host, model->groups[group_item->group]),
					   .n_points = scope->line.n_points,
					   .x = scope->line.thetas};
}

const char *
irt_group_item_name(IrtHost *host, const IrtModel *model, const IrtGroupItem *group_item)
{
	if (group_item->group == IRT_ALL_GROUPS)
		return irt_key_text(host, model->keys[group_item->key]);
	return irt_format(host, "%s, group %s", irt_name_in_phrase(host, model->keys[group_item->key]),
					  irt_name_in_phrase(host, model->groups[group_item->group]));
}

const char *
irt_group_name(IrtHost *host, IrtKey group)
{
	const bool is_word = group.text && strlen(irt_key_text(host, group)) > LONGEST_CODE;

	return irt_format(host, "%s%s", is_word ? "" : "Group ", irt_name_in_phrase(host, group));
}
