#include "core/plots/options.h"

#include <math.h>

#include "core/plots/scope.h"

/* Rarer options, such as stray double marks, would only thicken the axis. */
#define LEAST_SHARE 0.01

/* The palette's black, solid and with dots, is kept for the key. */
#define KEY_COLOUR 4
#define N_OTHER_COLOURS 6
#define N_DASHES 4

bool
irt_option_shown(const IrtOption *option)
{
	return option->is_key || option->flag != IRT_OPTION_FINE || option->share >= LEAST_SHARE;
}

/* An option has one style in all panels: by its letter or its number, or else by its place. */
static IrtStyle
style_of(const IrtOption *option, int place)
{
	const IrtKey value = option->value;
	const int n = !value.text         ? (int) ((uint64_t) (value.number - 1) % IRT_N_STYLES)
				  : value.number == 1 ? (value.text[0] - 1) & 31
									  : place;
	const int colour = n % N_OTHER_COLOURS;

	if (option->is_key)
		return (IrtStyle){KEY_COLOUR, 0};
	return (IrtStyle){colour + (colour >= KEY_COLOUR), 1 + n % N_DASHES};
}

static void
add_option(IrtHost *host, const IrtItemOptions *item, int k, IrtPanel *panel)
{
	static const double small[] = {0.15, 0.15, 0.15, 0.15, 0.15, 0.15, 0.15, 0.15};
	_Static_assert(sizeof small == IRT_MOST_OPTION_BINS * sizeof(double), "a size for each bin");
	const IrtOption *option = &item->options[k];
	const char *name = irt_name_in_phrase(host, option->value);
	const char *note = irt_format(host, "%s%s", name,
								  option->is_key                      ? " (key)"
								  : option->flag == IRT_OPTION_MISKEY ? " (key?)"
																	  : "");
	IrtSeries series = {IRT_CURVE,
						style_of(option, k),
						.legend = note,
						.tip = note,
						.role = option->is_key ? "key" : "distractor",
						.item = irt_key_text(host, item->item),
						.category = irt_key_text(host, option->value),
						.n_points = item->n_bins,
						.x = item->thetas,
						.y = option->curve};

	irt_panel_add(host, panel, series);
	series.kind = IRT_DOTS;
	series.sizes = small;
	if (option->is_key || item->n_bins == 1)
		irt_panel_add(host, panel, series);
}

static void
fill_panel(IrtHost *host, const IrtItemOptions *item, IrtPanel *panel)
{
	const double low = item->n_bins > 0 ? item->thetas[0] : 0;
	const double high = item->n_bins > 0 ? item->thetas[item->n_bins - 1] : 0;
	const double margin = 0.1 + 0.05 * (high - low) + 1e-3 * fabs(high);

	host->poll(host);
	panel->title = irt_key_text(host, item->item);
	panel->x = (IrtAxis){IRT_THETA " on the other items", low - margin, high + margin};
	panel->y = (IrtAxis){"Share", 0, 1};

	/* The key goes first, in the legend. */
	for (int key = 1; key >= 0; key--)
		for (int k = 0; k < item->n_options && item->n_bins > 0; k++)
			if (item->options[k].is_key == key && irt_option_shown(&item->options[k]))
				add_option(host, item, k, panel);
}

IrtFigure *
irt_figure_options(IrtHost *host, const IrtDistractors *distractors, const IrtPlotOptions *options)
{
	const IrtKey *chosen = options->items;
	const int n = chosen ? options->n_items : distractors->n_items;

	if (distractors->no_thetas)
		irt_set_error(host, IRT_BAD_DATA, NULL, "%s", distractors->no_thetas);
	else if (n < 1 || n > IRT_MAX_PLOTTED_ITEMS)
		irt_set_error(host, n < 1 ? IRT_BAD_ARGUMENT : IRT_TOO_LARGE, "Choose some with items.",
					  "a plot of options takes from 1 to %d items, not %d", IRT_MAX_PLOTTED_ITEMS,
					  n);
	if (distractors->no_thetas || n < 1 || n > IRT_MAX_PLOTTED_ITEMS)
		return NULL;

	IrtFigure *figure =
		irt_figure_new(host, n, options->width, "Options by ability", options->title);

	figure->panel_height = options->height;
	for (int i = 0; i < n; i++)
	{
		const IrtItemOptions *item =
			chosen ? irt_options_of(distractors, chosen[i]) : &distractors->items[i];

		if (chosen && !item)
		{
			irt_set_error(host, IRT_UNKNOWN, "irt_distractors lists the items that have both.",
						  "item \"%s\" has no options in the key, or no answers",
						  irt_key_text(host, chosen[i]));
			return NULL;
		}
		fill_panel(host, item, &figure->panels[i]);
	}
	return figure;
}
