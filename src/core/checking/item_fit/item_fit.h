/* Whether each item behaves as the model says. See options.h for results. */
#ifndef IRT_CHECKING_ITEM_FIT_ITEM_FIT_H
#define IRT_CHECKING_ITEM_FIT_ITEM_FIT_H

#include "core/checking/persons/options.h"

typedef enum IrtItemFitMethod
{
	IRT_ITEM_FIT_AUTO,      /* the latent test */
	IRT_ITEM_FIT_SUM_SCORE, /* S-X2, within booklets and groups */
	IRT_ITEM_FIT_LATENT     /* a score test over the persons' posteriors */
} IrtItemFitMethod;

/* How far the choosers of an item's lowest or highest code lie on the wrong side of the next's. */
typedef struct IrtReversal
{
	const IrtKey *code; /* NULL if there is no such pair to compare */
	double gap;         /* in SDs of the trait among the item's persons */
	double z;
} IrtReversal;

typedef struct IrtItemFit
{
	double s_x2;
	double df;
	double p;
	double p_adjusted; /* for the false discovery rate over the items */
	double rmsea;      /* the size of the misfit that s_x2 shows */
	double infit;
	double outfit;
	double infit_z;
	double outfit_z;
	double rmsd;
	double md; /* the signed mean deviation: above 0 if answers are higher than expected */
	double n;
	IrtReversal reversals[2]; /* at the lower and the upper end */
	const char *method;       /* of s_x2: sum_score, booklets or latent */
	const char *reason;
} IrtItemFit;

/* One for each of the model's keys; NULL after an error. */
IrtItemFit *irt_check_item_fit(IrtHost *host, const IrtModel *model, const IrtData *data,
							   const IrtCheckOptions *options, IrtItemFitMethod method);

#endif
