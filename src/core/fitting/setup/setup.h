/*
 * From the data's margins and the options to a model that is ready to be estimated: its families,
 * categories, loadings, fixed parameters and starting values. Bad data and contradictory options
 * end here. Everything belongs to the host.
 */
#ifndef IRT_FITTING_SETUP_SETUP_H
#define IRT_FITTING_SETUP_SETUP_H

#include "core/fitting/setup/options.h"
#include "core/likelihood/source.h"
#include "core/fitting/setup/centre.h"

/* What is decided about one of the margins' items. */
typedef struct IrtItemSetup
{
	const IrtFamily *family;
	const IrtGroupItem *anchor; /* in the fixed model, or NULL */
	IrtKeyList declared;
	bool free_by_group;
	bool constant;
	bool pooled;
	int n_categories;
	const IrtKey *categories;
	uint32_t loads; /* a bit for each factor */

	/* What the rules decide (see rules.h): */
	bool split;      /* it has a group item for each group, equal but for what they free */
	uint32_t ruled;  /* a bit for each factor on which they fix or equate its slope */
	bool *apart;     /* if split, by group: its categories' parameters are all its own */
	bool *estimable; /* by category: they give it an estimate though nobody chose it; or NULL */
} IrtItemSetup;

typedef struct IrtSetup
{
	IrtHost *host;
	const IrtMargins *margins;
	const IrtFitOptions *options; /* with the family and link that were left open filled in */
	double weight_scale;          /* makes sampling weights average 1 */
	const double *centre;         /* of the covariates, which the reduced model takes as centred */
	bool uncentred;               /* constraints keep that centre at 0 */
	const IrtModel *start;        /* the option's, on that scale */
	double *totals;               /* by cell: the margins' counts over all groups */
	IrtItemSetup *items;
	struct IrtDesignSetup *design; /* see design.h; or NULL */

	int n_factors;
	IrtKey factors[IRT_MAX_FACTORS];
	int anchor_factors[IRT_MAX_FACTORS]; /* each one's place in the fixed model, or -1 */
	uint32_t correlated; /* a bit for each factor that may correlate with the others */

	IrtModel *reported; /* with every category */
	IrtModel *reduced;  /* without those that nobody chose */
	IrtModel *held;     /* with rules, a copy of that with the values that they fix */
	bool **absent;      /* by group item: the categories that have no estimate, or NULL */
	bool *pooled;       /* by group item */
	bool warm;          /* every parameter starts from an earlier fit */
} IrtSetup;

bool irt_setup(IrtHost *host, const IrtMargins *margins, const IrtFitOptions *options,
			   IrtSetup *setup);

/* Refuses forms or groups that nothing links, or takes them as equivalent if the user said so. */
bool irt_setup_link(IrtSetup *setup, int *links);

/* Carries the estimates to the reported model, from a copy of the reduced one that is not centred.
 */
void irt_setup_restore(const IrtSetup *setup, const IrtModel *estimates);

/* ---- The steps of irt_setup(), in order. */

bool irt_setup_options(IrtSetup *setup);
bool irt_setup_categories(IrtSetup *setup);
void irt_setup_pooled(IrtSetup *setup);
bool irt_setup_factors(IrtSetup *setup);

/* Makes a group item of the reduced model from the reported one's, given the count of each
 * category. */
void irt_setup_narrow(IrtSetup *setup, int e, double *counts);

/* Frees what was only placed in a fixed item, for the categories that somebody has now chosen. */
void irt_setup_estimate_placed(const IrtSetup *setup, int e);

void irt_setup_start_latent(IrtSetup *setup);

/* `counts` are of the reduced group item's categories. False if it does not start from an earlier
 * fit.
 */
bool irt_setup_start_group_item(const IrtSetup *setup, int group_item, const double *counts);

/* The values that an item has in the data; and its answers with one of them, or for NULL with any.
 */
IrtKeyList irt_setup_observed(const IrtSetup *setup, int item);
double irt_setup_answers(const IrtSetup *setup, int item, const IrtKey *value);

/* The count of each of an item's categories, from counts by the margins' cells. */
void irt_setup_count(const IrtSetup *setup, int item, const double *by_cell, double *counts);

/* Whether any of a group's persons answered a group item. */
bool irt_setup_group_took(const IrtSetup *setup, int group, int e);

/* Whether a parameter of the reduced model only closes a category that nobody chose. */
bool irt_setup_closes(const IrtSetup *setup, int e, int parameter);

/* The margins' item of a group item. */
int irt_setup_item_of(const IrtSetup *setup, int e);

/* The margins' item with this key; -1 after an error that names the option. */
int irt_setup_find_item(const IrtSetup *setup, IrtKey key, const char *option);

#endif
