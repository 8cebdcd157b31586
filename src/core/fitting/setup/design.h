/*
 * From `item_design` to a model's constraints (Fischer, 1973; Linacre, 1989), and from the
 * estimates back to the design's effects.
 *
 * An item's difficulty is linear in the design's "variables": a constant, the levels and the
 * predictors. If a facet's effects added to 0 in the map, one level's row would hold all the
 * others. So the fit holds one level of each facet at 0, which keeps every row short, and the
 * effects are centred afterwards. Without a design each step does nothing. Everything belongs to
 * the host.
 */
#ifndef IRT_FITTING_SETUP_DESIGN_H
#define IRT_FITTING_SETUP_DESIGN_H

#include "core/fitting/setup/setup.h"
#include "core/model/equations.h"
#include "core/model/item_design.h"

#define IRT_DESIGN_CONSTANT 0 /* its variable */

/* How a term is written in the variables. */
typedef struct IrtTermCoding
{
	int first;     /* variable */
	int reference; /* the level that is held at 0, or IRT_NO_LEVEL */
	double mean;   /* a predictor is standardized */
	double sd;
} IrtTermCoding;

/* Items that share their categories and steps. */
typedef struct IrtStepSet
{
	int item;       /* one of them, among the margins' */
	double *counts; /* by category, over all of them */
} IrtStepSet;

typedef struct IrtDesignSetup
{
	IrtItemDesign design; /* without the levels that the data lack, and their items */
	int *places;          /* by item of the margins: its place in that design */
	int *sets;            /* by item of the margins: its step set */
	int n_sets;
	IrtStepSet *step_sets;

	IrtTermCoding *codings; /* by term */
	int n_variables;
	bool *extreme;    /* by variable: a level whose answers are all lowest, or all highest */
	int first_shared; /* the number of the first variable as a shared parameter */
	int end_shared;   /* past those of the steps */
	bool links_parts; /* it puts parts that no person links on one scale */
} IrtDesignSetup;

/* ---- The steps, in order. */

/* Refuses what a design cannot go with, and chooses a family if none was named. */
bool irt_design_options(IrtSetup *setup);

/* Gives items their step set's categories, so none is constant or pooled. Refuses collinearity. */
bool irt_design_prepare(IrtSetup *setup);

/* Replaces a group item's counts by those of its step set. */
void irt_design_widen_counts(const IrtSetup *setup, int item, double *counts);

/* Writes the rows of the reduced model's intercepts. */
void irt_design_apply(const IrtSetup *setup);

/* Joins the parts of the data if the design puts them on one scale, and otherwise refuses them. */
bool irt_design_link(const IrtSetup *setup, int *links);

/* Sets a weak prior, among those by free parameter, for extreme levels and unchosen steps, and
 * flags their items. */
void irt_design_regularize(const IrtSetup *setup, const IrtParameterMap *map, IrtPrior *weak);

/* The covariance of a fit's free parameters, within a matrix that may have others too. */
typedef struct IrtFreeCovariance
{
	const double *matrix; /* or NULL */
	size_t n;
	const int *indexes; /* by free parameter: its row, or -1 */
} IrtFreeCovariance;

/* The reported model, with the design's effects and its items that nobody answered. */
IrtModel *irt_design_report(const IrtSetup *setup, const IrtParameterMap *map, const double *free,
							IrtFreeCovariance covariance);

/* ---- What those steps share. */

/* The difficulty of the design's item. The arrays need room for one more than the terms. */
IrtMapRow irt_design_row(const IrtDesignSetup *state, int item, int *variables, double *weights);

/*
 * Equations in the variables and n_more after them. Those are solved for first or else last. In
 * between come large facets before small ones, which keeps the solutions short.
 */
IrtEquations *irt_design_equations(const IrtSetup *setup, int n_more, bool more_first);

/* Adds the difficulty of the design's item to the form. */
void irt_form_add_difficulty(IrtEquations *equations, const IrtDesignSetup *state, int item,
							 double weight);

/* Makes the step sets, and refuses one whose answers are all alike. */
bool irt_design_find_steps(const IrtSetup *setup);

/* The lowest or the highest category that anybody chose in an item's step set. */
const IrtKey *irt_design_scale_end(const IrtSetup *setup, int item, bool highest);

bool irt_design_check_rank(const IrtSetup *setup);

#endif
