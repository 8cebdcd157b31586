/*
 * Differential item functioning: whether an item behaves differently for persons of equal standing
 * in different groups. Each focal group is compared with the reference, on their persons alone.
 *
 * Results belong to the host. A number that cannot be had is NaN, and the row's reason says why.
 * Every signed effect is positive where the item favours the focal group; only the odds ratio runs
 * the other way.
 */
#ifndef IRT_DIF_DIF_H
#define IRT_DIF_DIF_H

#include "core/fitting/fit.h"

/* The level of the tests behind an effect class, and the most rounds of a search for anchors. */
#define IRT_DIF_LEVEL 0.05
#define IRT_DIF_MAX_ROUNDS 10

/* The log-likelihood that a fit may leave, far below what moves a p-value. */
#define IRT_DIF_TOLERANCE 2e-5

/* Most items that irt_dif_irt() tests by a fit of their own. */
#define IRT_DIF_MAX_RATIO_FITS 1000
#define IRT_DIF_MAX_WALD_FITS 300

typedef enum IrtDifMatching
{
	IRT_MATCH_AUTO, /* the latent score */
	IRT_MATCH_SUM_SCORE,
	IRT_MATCH_LATENT_SCORE
} IrtDifMatching;

/* In the order of IrtDifMatching, then NULL. */
extern const char *const irt_dif_matching_names[];

typedef enum IrtDifIrtMethod
{
	IRT_DIF_LIKELIHOOD_RATIO, /* refused under sampling weights */
	IRT_DIF_WALD
} IrtDifIrtMethod;

typedef enum IrtDifPurify
{
	IRT_PURIFY_AUTO, /* unless anchors are named */
	IRT_PURIFY_NO,
	IRT_PURIFY_YES /* test the anchors too, and drop those that show DIF */
} IrtDifPurify;

/* Zero is the default for everything. */
typedef struct IrtDifOptions
{
	IrtKeyList anchors; /* none: all items */
	IrtDifPurify purify;
	const IrtKey *reference_group; /* NULL: the model's, or else the lowest key */
	IrtWeighting weighting;        /* needed for data with weights, unless a model gives it */
	IrtDifMatching matching;       /* of Mantel-Haenszel and logistic tests */
	bool keep_families;            /* of a model, even where wider ones fit better */
} IrtDifOptions;

typedef struct IrtDifTest
{
	double chi2;
	int df; /* 0 where there is no test */
	double p;
	double p_adjusted; /* Benjamini and Hochberg (1995), over all rows */
} IrtDifTest;

typedef struct IrtDifMantel
{
	double odds_ratio; /* binary items; above 1 favours the reference; may be 0 or infinite */
	double lower;      /* its 95% interval */
	double upper;
	double ets_delta;
	const char *ets_class; /* "A", "B", "C" or NULL */
	double smd;            /* focal minus matched reference mean, in the item's codes */
	double effect_size;    /* smd over the item's pooled SD */
} IrtDifMantel;

typedef struct IrtDifLogistic
{
	IrtDifTest uniform;
	IrtDifTest nonuniform;
	double beta_group;       /* in the model without the interaction */
	double beta_interaction; /* per unit of the matching score */
	double uniform_r2;       /* gains in Nagelkerke's R2 */
	double nonuniform_r2;
	double delta_r2;          /* their sum */
	const char *effect_class; /* "A", "B", "C" or NULL */
} IrtDifLogistic;

/* Focal minus reference expected score, averaged over the focal group's latent distribution. */
typedef struct IrtDifExpected
{
	double signed_difference;
	double unsigned_difference;
	double effect_size; /* signed_difference over the item's SD in the focal group */
	double
		test_signed_difference; /* of the sum over the tested items; the same in a group's rows */
	double test_unsigned_difference;
	const char *effect_class; /* "A", "B", "C" or NULL */
} IrtDifExpected;

typedef struct IrtDifRow
{
	int item;  /* index into the data's items */
	int group; /* the focal one; index into the data's groups */
	double n_reference;
	double n_focal;
	bool anchor;     /* in the last round */
	IrtDifTest test; /* for logistic regression, of both kinds of DIF together */
	double joint_p;  /* of no DIF in any group, by Simes (1986); the same in an item's rows */
	double joint_p_adjusted; /* over the items */

	/* Only the part of the method that ran is filled in. */
	IrtDifMantel mantel;
	IrtDifLogistic logistic;
	IrtDifExpected expected;

	/* Strings, or NULL: */
	const char *method;
	const char *matching;     /* sum_score, latent_score, model or wider_model */
	const char *purification; /* converged, no_majority or not_converged */
	const char *reason;
	int rounds;
} IrtDifRow;

typedef struct IrtDif
{
	int reference_group; /* index into the data's groups */
	int n_rows;
	IrtDifRow *rows; /* by item, then by focal group */
} IrtDif;

/* All fail on data with fewer than two groups. */
bool irt_dif_mantel(IrtHost *host, const IrtData *data, const IrtDifOptions *options, IrtDif *dif);
bool irt_dif_regression(IrtHost *host, const IrtData *data, const IrtDifOptions *options,
						IrtDif *dif);

/* The model, with or without groups, gives the structure and the starting values of the refits. */
bool irt_dif_model(IrtHost *host, const IrtModel *model, const IrtData *data,
				   IrtDifIrtMethod method, const IrtDifOptions *options, IrtDif *dif);

#endif
