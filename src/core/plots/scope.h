/* What the plots share: the items and the stretch of theta to show, and the words for them. */
#ifndef IRT_PLOTS_SCOPE_H
#define IRT_PLOTS_SCOPE_H

#include "core/curves/curves.h"
#include "core/plots/draw/markup.h"
#include "core/plots/draw/text.h"
#include "core/plots/plot.h"

#define IRT_THETA "\u03b8"
#define IRT_SDS_SHOWN 4

typedef struct IrtPlotScope
{
	IrtHost *host;
	const IrtModel *model;
	const IrtPlotOptions *options;
	int n_group_items; /* at least 1 */
	int *group_items;  /* of the chosen items and group; an item's are together */
	int n_items;
	IrtLine line; /* equally spaced, from one end of the axis to the other */
} IrtPlotScope;

/*
 * So many SDs of every group on every factor, to round numbers. A scale that is nearly standard
 * gets -sds to sds.
 */
void irt_population_range(const IrtModel *model, double sds, double *low, double *high);

bool irt_scope_open(IrtHost *host, const IrtModel *model, const IrtPlotOptions *options,
					int n_points, IrtPlotScope *scope);

static inline const IrtGroupItem *
irt_scope_group_item(const IrtPlotScope *scope, int i)
{
	return &scope->model->group_items[scope->group_items[i]];
}

/* The place after the last group item of the item that starts at `first`. */
int irt_scope_item_end(const IrtPlotScope *scope, int first);

/* Refuses more than IRT_MAX_PLOTTED_ITEMS. */
bool irt_scope_require_few(const IrtPlotScope *scope);

/* The chosen group items as a model, for the functions of curves.h alone. */
IrtModel irt_scope_test(const IrtPlotScope *scope);

/* With the title from the options, or else this one. */
IrtFigure *irt_scope_figure(const IrtPlotScope *scope, int n_panels, const char *title);

/* Theta along a direction, which may be NULL if there is one factor. */
IrtAxis irt_scope_axis(const IrtPlotScope *scope, const double *direction);

/* A series that carries a group item's names and has the scope's thetas for x. */
IrtSeries irt_group_item_series(const IrtPlotScope *scope, const IrtGroupItem *group_item,
								const char *role);

/* "q1", or "q1, group 2" for a group item of one group. */
const char *irt_group_item_name(IrtHost *host, const IrtModel *model,
								const IrtGroupItem *group_item);
const char *irt_group_name(IrtHost *host, IrtKey group);

#endif
