/* Scales, grids and the labels around a panel. */
#include <math.h>

#include "core/plots/draw/canvas.h"

#define TICK_GAP 6.0
#define NAME_ROOM 150.0 /* for the names along an x axis, which stand on end */
#define LABEL_ROOM (IRT_LABEL_SIZE * IRT_LINE_SPACING + 4)
#define MOST_Y_STEPS 8
#define SMALLEST_AXIS 1e-6

double
irt_round_step(double span, double most_steps)
{
	const double least = fabs(span) / most_steps * (1 - 1e-9);
	const double power = pow(10, floor(log10(least)));

	return power * (least <= power ? 1 : least <= 2 * power ? 2 : least <= 5 * power ? 5 : 10);
}

int
irt_step_decimals(double step)
{
	return (int) fmax(0, ceil(-log10(step) - 1e-9));
}

IrtAxis
irt_axis_from_zero(const char *label, double largest)
{
	largest = largest > SMALLEST_AXIS ? largest : largest > 0 ? SMALLEST_AXIS : 1;

	const double step = irt_round_step(largest, MOST_Y_STEPS);

	return (IrtAxis){.label = label, .high = step * ceil(largest / step - 1e-9), .step = step};
}

typedef struct Ticks
{
	double first; /* in steps */
	double step;
	int n;
	int decimals;
} Ticks;

static Ticks
ticks_of(const IrtAxis *axis, double most_steps)
{
	const double low = fmin(axis->low, axis->high), high = fmax(axis->low, axis->high);

	/* Category codes can be so large that a double cannot tell them apart. */
	if (!(high > low))
		return (Ticks){0};

	const double crowding = axis->step > 0 ? (high - low) / axis->step / most_steps : 0;
	const double step = axis->step > 0 ? axis->step * exp2(fmax(0, ceil(log2(crowding) - 1e-9)))
									   : irt_round_step(high - low, most_steps);
	const double first = ceil(low / step - 1e-6);

	return (Ticks){first, step, (int) (floor(high / step + 1e-6) - first) + 1,
				   irt_step_decimals(axis->step > 0 ? axis->step : step)};
}

static double
tick_value(Ticks ticks, int i)
{
	return (ticks.first + i) * ticks.step;
}

static const char *
tick_text(IrtHost *host, Ticks ticks, int i)
{
	return irt_number_text(host, tick_value(ticks, i), ticks.decimals);
}

static double
widest_tick(IrtHost *host, const IrtAxis *axis)
{
	const Ticks ticks = ticks_of(axis, MOST_Y_STEPS);

	return fmax(irt_text_width(tick_text(host, ticks, 0), IRT_SMALL_SIZE),
				irt_text_width(tick_text(host, ticks, ticks.n - 1), IRT_SMALL_SIZE));
}

/* Without an axis on a side, half of the outermost number on the x axis still needs room. */
static double
room_beside(IrtHost *host, const IrtPanel *panel, const IrtAxis *axis)
{
	const double overhang = panel->x.names ? 0 : widest_tick(host, &panel->x) / 2 + 2;

	return fmax(overhang, axis->label ? LABEL_ROOM + widest_tick(host, axis) + TICK_GAP : 0);
}

double
irt_room_left(IrtHost *host, const IrtPanel *panel)
{
	return room_beside(host, panel, &panel->y);
}

double
irt_room_right(IrtHost *host, const IrtPanel *panel)
{
	return room_beside(host, panel, &panel->right);
}

static double
widest_name(const IrtAxis *axis)
{
	double widest = 0;

	for (int i = 0; i < axis->n_names; i++)
		widest = fmax(widest, irt_text_width(axis->names[i], IRT_SMALL_SIZE));
	return widest;
}

static bool
names_stand_on_end(const IrtAxis *axis, double width)
{
	return axis->names && widest_name(axis) + TICK_GAP > width / axis->n_names;
}

static double
x_ticks_height(const IrtAxis *axis, double width)
{
	return TICK_GAP + 4 +
		   (names_stand_on_end(axis, width) ? fmin(widest_name(axis), NAME_ROOM) : IRT_SMALL_SIZE);
}

static IrtTextBlock
x_label(const IrtAxis *axis, double width)
{
	return (IrtTextBlock){"x-label", axis->label, IRT_LABEL_SIZE, width, .centred = true};
}

double
irt_room_below(const IrtPanel *panel, double width)
{
	const IrtTextBlock label = x_label(&panel->x, width);

	return x_ticks_height(&panel->x, width) + irt_block_height(&label);
}

static void
draw_names(const IrtCanvas *canvas)
{
	const IrtAxis *axis = &canvas->panel->x;
	const bool on_end = names_stand_on_end(axis, canvas->area.right - canvas->area.left);
	const double top = canvas->area.bottom + TICK_GAP;

	irt_markup(canvas->out, "<g class=\"names\" text-anchor=\"%s\">", on_end ? "end" : "middle");
	for (int i = 0; i < axis->n_names; i++)
	{
		const double x = irt_canvas_x(canvas, i);

		irt_markup(canvas->out, "<g><title>%s</title><text ", axis->names[i]);
		if (on_end)
			irt_markup(canvas->out, "transform=\"translate(%g %g) rotate(-90)\"", x + 4, top);
		else
			irt_markup(canvas->out, "x=\"%g\" y=\"%g\"", x, top + IRT_SMALL_SIZE - 2);
		irt_markup(canvas->out, " style=\"unicode-bidi:plaintext\">%s</text></g>",
				   irt_text_shortened(canvas->host, axis->names[i], IRT_SMALL_SIZE, NAME_ROOM));
	}
	irt_markup(canvas->out, "</g>");
}

static void
draw_x_numbers(const IrtCanvas *canvas, Ticks ticks)
{
	irt_markup(canvas->out, "<g class=\"x-ticks\" text-anchor=\"middle\">");
	for (int i = 0; i < ticks.n; i++)
		irt_markup(canvas->out, "<text x=\"%g\" y=\"%g\">%s</text>",
				   irt_canvas_x(canvas, tick_value(ticks, i)),
				   canvas->area.bottom + TICK_GAP + IRT_SMALL_SIZE - 2,
				   tick_text(canvas->host, ticks, i));
	irt_markup(canvas->out, "</g>");
}

static Ticks
y_ticks(const IrtCanvas *canvas, const IrtAxis *axis)
{
	return ticks_of(axis, fmin(MOST_Y_STEPS, (canvas->area.bottom - canvas->area.top) / 18));
}

/* side is -1 for the left and 1 for the right. */
static void
draw_y_axis(const IrtCanvas *canvas, const IrtAxis *axis, int side)
{
	const IrtBox *area = &canvas->area;
	const Ticks ticks = y_ticks(canvas, axis);
	const double x = (side < 0 ? area->left : area->right) + side * TICK_GAP;
	const double label_x = x + side * (widest_tick(canvas->host, axis) + 4 + LABEL_ROOM / 2) + 4;

	irt_markup(canvas->out, "<g class=\"%s\" text-anchor=\"%s\">",
			   side < 0 ? "y-ticks" : "right-ticks", side < 0 ? "end" : "start");
	for (int i = 0; i < ticks.n; i++)
		irt_markup(canvas->out, "<text x=\"%g\" y=\"%g\" dy=\"4\">%s</text>", x,
				   irt_canvas_y(canvas, axis, tick_value(ticks, i)),
				   tick_text(canvas->host, ticks, i));
	irt_markup(canvas->out,
			   "</g><text class=\"y-label\" transform=\"translate(%g %g) rotate(-90)\" "
			   "text-anchor=\"middle\" font-size=\"%g\">%s</text>",
			   label_x, (area->top + area->bottom) / 2, IRT_LABEL_SIZE,
			   irt_text_shortened(canvas->host, axis->label, IRT_LABEL_SIZE,
								  area->bottom - area->top + 2 * LABEL_ROOM));
}

static void
draw_grid(const IrtCanvas *canvas, Ticks across)
{
	const IrtBox *area = &canvas->area;
	const IrtPanel *panel = canvas->panel;
	const Ticks up = y_ticks(canvas, &panel->y);

	irt_markup(canvas->out, "<path class=\"grid\" fill=\"none\" stroke=\"#e6e8eb\" d=\"");
	for (int i = 0; i < across.n; i++)
		irt_markup(canvas->out, "M%g,%gV%g", irt_canvas_x(canvas, tick_value(across, i)), area->top,
				   area->bottom);
	for (int i = 0; i < up.n; i++)
		irt_markup(canvas->out, "M%g,%gH%g", area->left,
				   irt_canvas_y(canvas, &panel->y, tick_value(up, i)), area->right);
	irt_markup(canvas->out,
			   "\"/><rect class=\"frame\" x=\"%g\" y=\"%g\" width=\"%g\" height=\"%g\" "
			   "fill=\"none\" stroke=\"#9aa1a9\"/>",
			   area->left, area->top, area->right - area->left, area->bottom - area->top);
}

void
irt_draw_axes(const IrtCanvas *canvas)
{
	const IrtPanel *panel = canvas->panel;
	const double width = canvas->area.right - canvas->area.left;
	const double spacing = widest_tick(canvas->host, &panel->x) + 16;
	const Ticks across = panel->x.names ? (Ticks){0, 1, panel->x.n_names}
										: ticks_of(&panel->x, fmin(10, fmax(2, width / spacing)));
	const IrtTextBlock label = x_label(&panel->x, width);

	draw_grid(canvas, across);
	if (panel->x.names)
		draw_names(canvas);
	else
		draw_x_numbers(canvas, across);
	irt_draw_block(canvas->out, &label, canvas->area.left,
				   canvas->area.bottom + x_ticks_height(&panel->x, width));
	if (panel->y.label)
		draw_y_axis(canvas, &panel->y, -1);
	if (panel->right.label)
		draw_y_axis(canvas, &panel->right, 1);
}
