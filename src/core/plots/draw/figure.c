/* Lays out a figure: its titles, legends and rows of panels. */
#include <math.h>

#include "core/plots/draw/canvas.h"

#define MARGIN 8.0
#define PANEL_GAP 10.0
#define NARROWEST_PANEL 225.0
#define TITLE_SIZE 15.0
#define MOST_LEGEND_ENTRIES (2 * IRT_N_STYLES)

IrtFigure *
irt_figure_new(IrtHost *host, int n_panels, double width, const char *name, const char *title)
{
	IrtFigure *figure = IRT_NEW(host, IrtFigure, 1);
	const int most_columns = IRT_MAX(1, (int) (width / NARROWEST_PANEL));
	const int n_rows = (n_panels + most_columns - 1) / most_columns;

	figure->name = name;
	figure->title = !title ? name : title[0] ? title : NULL;
	figure->width = width;
	figure->n_panels = n_panels;
	figure->n_columns = (n_panels + n_rows - 1) / n_rows;
	figure->panels = IRT_NEW(host, IrtPanel, n_panels);
	return figure;
}

void
irt_figure_remark(IrtHost *host, IrtFigure *figure, const char *sentence)
{
	figure->subtitle =
		figure->subtitle ? irt_format(host, "%s %s", figure->subtitle, sentence) : sentence;
}

void
irt_panel_add(IrtHost *host, IrtPanel *panel, IrtSeries series)
{
	IrtSeries *copy = IRT_COPY(host, IrtSeries, &series, 1);

	copy->next = NULL;
	*(panel->last ? &panel->last->next : &panel->first) = copy;
	panel->last = copy;
}

double
irt_block_height(const IrtTextBlock *block)
{
	return irt_count_lines(block->text, block->size, block->width) * block->size * IRT_LINE_SPACING;
}

/* With no writer, this and the functions below only measure. */
double
irt_draw_block(IrtWriter *out, const IrtTextBlock *block, double x, double top)
{
	if (!out || !block->text)
		return irt_block_height(block);

	const bool bidirectional = irt_text_is_bidirectional(block->text);
	double y = top + block->size;

	irt_markup(out, "<text class=\"%s\" font-size=\"%g\"", block->role, block->size);
	if (block->bold)
		irt_markup(out, " font-weight=\"bold\" fill=\"#1a1d21\"");
	irt_markup(out, block->centred ? " text-anchor=\"middle\">" : ">");
	for (const char *line = block->text; *line;)
	{
		const size_t length = irt_line_length(line, block->size, block->width);

		irt_markup(out, "<tspan x=\"%g\" y=\"%g\"", x + (block->centred ? block->width / 2 : 0), y);
		if (bidirectional)
			irt_markup(out, " style=\"unicode-bidi:plaintext\"");
		irt_markup(out, " xml:space=\"preserve\">%.*s</tspan>", (int) length, line);
		line += length;
		y += block->size * IRT_LINE_SPACING;
	}
	irt_markup(out, "</text>");
	return y - block->size - top;
}

/* Bold letters are wider. */
static IrtTextBlock
heading(const char *role, const char *text, double size, double width)
{
	return (IrtTextBlock){role, text, size, width / 1.08, .bold = true};
}

typedef struct Legend
{
	int n;
	const IrtSeries *entries[MOST_LEGEND_ENTRIES];
} Legend;

static bool
same_entry(const IrtSeries *a, const IrtSeries *b)
{
	return a->style.colour == b->style.colour && a->style.pattern == b->style.pattern &&
		   strcmp(a->legend, b->legend) == 0;
}

static Legend
legend_of(const IrtPanel *panel)
{
	Legend legend = {0};

	for (const IrtSeries *series = panel->first; series; series = series->next)
	{
		bool wanted = series->legend && legend.n < MOST_LEGEND_ENTRIES;

		for (int i = 0; wanted && i < legend.n; i++)
			wanted = !same_entry(series, legend.entries[i]);
		if (wanted)
			legend.entries[legend.n++] = series;
	}
	return legend;
}

static bool
panels_share_legend(const IrtFigure *figure)
{
	const Legend first = legend_of(&figure->panels[0]);

	for (int p = 1; p < figure->n_panels; p++)
	{
		const Legend other = legend_of(&figure->panels[p]);

		if (other.n != first.n)
			return false;
		for (int i = 0; i < first.n; i++)
			if (!same_entry(first.entries[i], other.entries[i]))
				return false;
	}
	return true;
}

/* An entry's first series, and the first of another kind that shares it. */
static void
draw_samples(IrtWriter *out, const IrtSeries *first, double left, double y)
{
	const IrtSeries *other = first->next;

	while (other && !(other->legend && other->kind != first->kind && same_entry(first, other)))
		other = other->next;
	irt_draw_sample(out, first, left, y);
	if (other)
		irt_draw_sample(out, other, left, y);
}

/* Entries flow like words. Returns the height. */
static double
draw_legend(IrtWriter *out, const IrtPanel *panel, double left, double top, double width)
{
	const Legend legend = legend_of(panel);

	double x = 0, y = 0, row_height = 0;

	for (int i = 0; i < legend.n; i++)
	{
		const IrtSeries *series = legend.entries[i];
		const double spare = series->kind == IRT_DOTS ? IRT_SAMPLE_WIDTH / 2 - 6 : 0;
		const double indent = IRT_SAMPLE_WIDTH - 2 * spare + 4;
		const IrtTextBlock words = {"legend", series->legend, IRT_SMALL_SIZE, width - indent};
		const double extent = indent + irt_text_width(words.text, words.size);

		if (x > 0 && x + extent > width)
		{
			y += row_height;
			x = row_height = 0;
		}
		if (out)
			draw_samples(out, series, left + x - spare, top + y + 0.65 * words.size);
		row_height = fmax(row_height, irt_draw_block(out, &words, left + x + indent, top + y) + 2);
		x += extent + 11;
	}
	return y + row_height;
}

typedef struct Layout
{
	IrtHost *host;
	const IrtFigure *figure;
	bool shared_legend;
	double *room_left; /* by column, so that the axes line up down the figure */
	double *room_right;
} Layout;

/* The sides of a panel's area, and the right edge of its cell. */
static IrtBox
panel_sides(const Layout *layout, int p, double *cell_right)
{
	const IrtFigure *figure = layout->figure;
	const int column = p % figure->n_columns;
	const double width = figure->width - 2 * MARGIN + PANEL_GAP;
	double left = MARGIN, right = MARGIN - PANEL_GAP;

	for (const IrtPanel *panel = figure->panels + p - column; panel <= figure->panels + p; panel++)
	{
		left = right + PANEL_GAP;
		right += width * (panel->share > 0 ? panel->share : 1.0 / figure->n_columns);
	}
	*cell_right = right;
	left = round(left + layout->room_left[column]);
	return (IrtBox){.left = left,
					.right = fmax(left + 20, round(right - layout->room_right[column]))};
}

static double
draw_panel_head(const Layout *layout, IrtWriter *out, int p, double top)
{
	const IrtPanel *panel = &layout->figure->panels[p];
	double right;
	const double left = panel_sides(layout, p, &right).left;
	const IrtTextBlock title = heading("panel-title", panel->title, IRT_LABEL_SIZE, right - left);
	double height = irt_draw_block(out, &title, left, top);

	if (!layout->shared_legend)
		height += draw_legend(out, panel, left, top + height, right - left);
	return height;
}

static double
area_height(const IrtFigure *figure, double width)
{
	if (figure->panel_height > 0)
		return figure->panel_height;
	return figure->square ? width : round(fmax(130, fmin(0.5 * width + 25, 0.62 * width)));
}

/* Returns the bottom of the row that starts with this panel. */
static double
draw_row(const Layout *layout, IrtWriter *out, int first, double top)
{
	const IrtFigure *figure = layout->figure;
	const int end = IRT_MIN(first + figure->n_columns, figure->n_panels);
	double head = figure->legend_line ? IRT_SMALL_SIZE * IRT_LINE_SPACING + 2 : 0;
	double foot = 0, height = 0, cell_right;

	for (int p = first; p < end; p++)
	{
		const IrtBox sides = panel_sides(layout, p, &cell_right);

		head = fmax(head, draw_panel_head(layout, NULL, p, top));
		foot = fmax(foot, irt_room_below(&figure->panels[p], sides.right - sides.left));
		height = fmax(height, area_height(figure, sides.right - sides.left));
	}

	const double area_top = round(top + head + 6);

	for (int p = first; out && p < end; p++)
	{
		const IrtMark mark = irt_mark(layout->host);
		const double spare = head - draw_panel_head(layout, NULL, p, top);
		IrtCanvas canvas = {layout->host, out, &figure->panels[p],
							panel_sides(layout, p, &cell_right)};

		canvas.area.top = area_top;
		canvas.area.bottom = area_top + height;
		irt_markup(out, "\n<g class=\"panel\">");
		/* Titles are level, unless that would leave one far above its panel. */
		draw_panel_head(layout, out, p, top + (spare > 2 * IRT_LABEL_SIZE ? spare : 0));
		irt_draw_axes(&canvas);
		irt_draw_series(&canvas);
		irt_markup(out, "</g>");
		irt_release(layout->host, mark);
	}
	return area_top + height + foot;
}

/* Returns the height. */
static double
draw_content(const Layout *layout, IrtWriter *out)
{
	const IrtFigure *figure = layout->figure;
	const double width = figure->width - 2 * MARGIN;
	const IrtTextBlock title = heading("title", figure->title, TITLE_SIZE, width);
	const IrtTextBlock subtitle = {"subtitle", figure->subtitle, IRT_LABEL_SIZE, width};
	double y = MARGIN;

	y += irt_draw_block(out, &title, MARGIN, y);
	y += irt_draw_block(out, &subtitle, MARGIN, y);
	y += y > MARGIN ? 6 : 0;
	if (layout->shared_legend)
		y += draw_legend(out, &figure->panels[0], MARGIN, y, width) + 2;
	for (int p = 0; p < figure->n_panels; p += figure->n_columns)
		y = draw_row(layout, out, p, y) + PANEL_GAP;
	return ceil(y - PANEL_GAP + MARGIN);
}

void
irt_draw_figure(IrtHost *host, const IrtFigure *figure, IrtWriter *out)
{
	const IrtMark mark = irt_mark(host);
	const Layout layout = {host, figure, figure->n_panels > 1 && panels_share_legend(figure),
						   IRT_NEW(host, double, figure->n_columns),
						   IRT_NEW(host, double, figure->n_columns)};

	for (int p = 0; p < figure->n_panels; p++)
	{
		const IrtPanel *panel = &figure->panels[p];
		const int column = p % figure->n_columns;

		layout.room_left[column] = fmax(layout.room_left[column], irt_room_left(host, panel));
		layout.room_right[column] = fmax(layout.room_right[column], irt_room_right(host, panel));
	}

	const double height = draw_content(&layout, NULL);

	irt_markup(out,
			   "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%g\" height=\"%g\" "
			   "viewBox=\"0 0 %g %g\" role=\"img\" aria-label=\"%s\" "
			   "font-family=\"Helvetica,Arial,sans-serif\" font-size=\"%g\" fill=\"#3d434b\">"
			   "<rect width=\"100%%\" height=\"100%%\" fill=\"#fff\"/>",
			   figure->width, height, figure->width, height,
			   figure->title ? figure->title : figure->name, IRT_SMALL_SIZE);
	draw_content(&layout, out);
	irt_markup(out, "\n</svg>");
	irt_release(host, mark);
}
