/*
 * The plots of a model, as figures for irt_draw_figure(). Each returns NULL after an error.
 * Figures belong to the host.
 */
#ifndef IRT_PLOTS_PLOT_H
#define IRT_PLOTS_PLOT_H

#include "core/checking/observed.h"
#include "core/plots/draw/figure.h"
#include "core/curves/curves.h"
#include "core/reporting/wright_map.h"

#define IRT_MAX_PLOTTED_ITEMS 2000 /* that have curves of their own in one figure */

/* What every plot takes. Start from irt_plot_defaults(). */
typedef struct IrtPlotOptions
{
	const IrtKey *items; /* in the order to show them; NULL for all */
	int n_items;
	int group;        /* of the model, or IRT_ALL_GROUPS */
	double theta_min; /* NaN: the population's mean less four SDs */
	double theta_max;
	const double *direction; /* a unit vector; NULL: each item's own, or each factor in turn */
	const char *title;       /* NULL for the plot's own, "" for none */
	double width;
	double height; /* as IrtFigure's panel_height */
} IrtPlotOptions;

IrtPlotOptions irt_plot_defaults(void);

/* A choice that a plot makes by itself unless it is told. */
typedef enum IrtChoice
{
	IRT_AUTOMATIC,
	IRT_NO,
	IRT_YES
} IrtChoice;

/* ---- Item characteristic curves */

typedef enum IrtCurveKind
{
	IRT_CURVES_AUTO,
	IRT_CURVES_CATEGORY,
	IRT_CURVES_BOUNDARY,
	IRT_CURVES_EXPECTED
} IrtCurveKind;

/* In the order of IrtCurveKind, then NULL. */
extern const char *const irt_curve_kind_names[];

typedef struct IrtIccOptions
{
	IrtCurveKind curves;
	IrtChoice together;                  /* all items in one panel */
	bool marks;                          /* at the difficulties */
	const IrtObservations *observations; /* or NULL */
	bool by_group;                       /* needs observations->by_group */
	bool terse;                          /* for a small plot, which the page around it explains */
} IrtIccOptions;

/* The dots of more than two groups would hide one another, so each group gets a panel. */
int irt_icc_panels_an_item(const IrtIccOptions *icc);

IrtFigure *irt_figure_icc(IrtHost *host, const IrtModel *model, const IrtPlotOptions *options,
						  const IrtIccOptions *icc);

/* ---- Information, and the test characteristic curve */

typedef struct IrtNumbers
{
	const double *values;
	int n;
} IrtNumbers;

IrtFigure *irt_figure_item_information(IrtHost *host, const IrtModel *model,
									   const IrtPlotOptions *options);

/* The target is information at some thetas; both may be empty. */
IrtFigure *irt_figure_test_information(IrtHost *host, const IrtModel *model,
									   const IrtPlotOptions *options, bool with_error,
									   IrtNumbers target_thetas, IrtNumbers target);

/* Marks the curve at these thetas, and wherever it passes these scores. */
IrtFigure *irt_figure_tcc(IrtHost *host, const IrtModel *model, const IrtPlotOptions *options,
						  IrtNumbers thetas, IrtNumbers scores);

/* ---- Persons beside items */

/* The map of the chosen items, in bins that suit a picture. data may be NULL. */
bool irt_wright_map(IrtHost *host, const IrtModel *model, const IrtData *data,
					const IrtCheckOptions *check, const IrtPlotOptions *options, int factor,
					IrtWrightMap *map);

IrtFigure *irt_figure_wright(IrtHost *host, const IrtModel *model, const IrtPlotOptions *options,
							 const IrtWrightMap *map);

/* ---- Two factors */

/* The test is the chosen items. */
bool irt_surface(IrtHost *host, const IrtModel *model, const IrtPlotOptions *options,
				 const int factors[2], IrtSurface *surface);

IrtFigure *irt_figure_contour(IrtHost *host, const IrtModel *model, const IrtPlotOptions *options,
							  const IrtSurface *surface, bool of_information);

#endif
