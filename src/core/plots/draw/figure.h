/*
 * The drawing layer. A plot describes a figure, in the units of its data: panels, each with axes
 * and series. irt_draw_figure() lays it out and writes SVG, with no script, style sheet or id, so
 * that any number can stand in one page. Everything here belongs to the host.
 */
#ifndef IRT_PLOTS_DRAW_FIGURE_H
#define IRT_PLOTS_DRAW_FIGURE_H

#include "core/base/bytes.h"

typedef enum IrtSeriesKind
{
	IRT_CURVE,  /* NaN breaks it; it is cut at the top of its axis */
	IRT_DOTS,   /* a symbol at each point */
	IRT_BARS,   /* level, from x = 0; `thickness` is in the units of y */
	IRT_GUIDES, /* from each point to both axes */
	IRT_RANGES  /* upright, from y - size to y + size */
} IrtSeriesKind;

/* Colours count from 0 in a palette for colour-blind readers. These two stand outside it. */
#define IRT_GREY (-1)
#define IRT_FAINT (-2) /* for one of very many */

typedef struct IrtStyle
{
	int colour;
	int pattern; /* dashes or symbol, so that colour is never the only difference */
} IrtStyle;

/* The styles of this many series all differ. */
#define IRT_N_STYLES 35

static inline IrtStyle
irt_style(int index)
{
	return (IrtStyle){index, index};
}

typedef struct IrtSeries
{
	IrtSeriesKind kind;
	IrtStyle style;
	bool on_right_axis;
	const char *legend; /* or NULL. Curves and dots with the same words share an entry */
	const char *tip;    /* shown under the pointer; or NULL */

	/* What it shows, for programs: the element's class and data- attributes. All but role optional
	 */
	const char *role;
	const char *item;
	const char *group;
	const char *category;

	int n_points;
	const double *x;
	const double *y;
	const double *sizes;      /* of ranges; of dots, from 0 to 1, or NULL */
	double thickness;         /* of bars */
	const char *const *notes; /* one for a curve, or else one a point; shown if there is room */

	struct IrtSeries *next;
} IrtSeries;

typedef struct IrtAxis
{
	const char *label;
	double low; /* at the left or the bottom; may be the larger */
	double high;
	double step;              /* between ticks, doubled until they fit; 0 for any round one */
	const char *const *names; /* x only: for the places 0, 1, ... instead of numbers; or NULL */
	int n_names;
} IrtAxis;

typedef struct IrtPanel
{
	const char *title; /* or NULL */
	IrtAxis x;
	IrtAxis y;     /* without a label, it repeats its neighbour's and shows only a grid */
	IrtAxis right; /* there if it has a label */
	double share;  /* of the figure's width; 0 for an equal one */
	IrtSeries *first;
	IrtSeries *last;
} IrtPanel;

typedef struct IrtFigure
{
	const char *title;    /* or NULL */
	const char *subtitle; /* or NULL */
	const char *name;     /* for readers who cannot see it, if there is no title */
	double width;
	double panel_height; /* of the area inside the axes; 0 for one that suits the width */
	bool square;         /* as high as wide, if panel_height is 0 */
	bool legend_line;    /* keeps a line for a legend, to be level with a figure that has one */
	int n_panels;
	int n_columns;
	IrtPanel *panels;
} IrtFigure;

/* With as many columns of empty panels as suit the width. A NULL title is the name, and "" none. */
IrtFigure *irt_figure_new(IrtHost *host, int n_panels, double width, const char *name,
						  const char *title);

/* Adds a sentence to the subtitle. */
void irt_figure_remark(IrtHost *host, IrtFigure *figure, const char *sentence);

/* Adds a copy of the series, which borrows its arrays and text. */
void irt_panel_add(IrtHost *host, IrtPanel *panel, IrtSeries series);

/* 1, 2 or 5 times a power of ten: the smallest that cuts the span into at most this many steps. */
double irt_round_step(double span, double most_steps);

/* The decimals that show multiples of a round step. */
int irt_step_decimals(double step);

/* An axis from 0 to a round number that is at least `largest`. */
IrtAxis irt_axis_from_zero(const char *label, double largest);

/* The writer must have a host of its own, because `host` is released as the drawing goes. */
void irt_draw_figure(IrtHost *host, const IrtFigure *figure, IrtWriter *out);

#endif
