/*
 * Runs every check that applies, and lists what needs attention, worst first. irt_findings returns
 * that list, and the HTML report is drawn from it. Everything belongs to the host.
 */
#ifndef IRT_FINDINGS_FINDINGS_H
#define IRT_FINDINGS_FINDINGS_H

#include "core/checking/item_fit/item_fit.h"
#include "core/checking/model_fit/model_fit.h"
#include "core/checking/reliability.h"
#include "core/dif/dif.h"
#include "core/marking/distractors.h"

/* What calls for attention. kinds.c states each rule to the user. */
#define IRT_SIGNIFICANT 0.05  /* an adjusted p */
#define IRT_MISFIT_RMSEA 0.02 /* of an item */
#define IRT_NOISY_INFIT 1.3
#define IRT_REVERSAL 0.2 /* of an end category, in SDs of the trait */
#define IRT_REVERSAL_P 0.005
#define IRT_LOW_SLOPE 0.35    /* per SD; "very low" in Baker (2001) */
#define IRT_DEPENDENT_Q3 0.2  /* above the mean; Christensen, Makransky and Horton (2017) */
#define IRT_DEPENDENT_SES 4.0 /* and this many times 1 / sqrt(n) */
#define IRT_POOR_RMSEA 0.05
#define IRT_POOR_SRMSR 0.08
#define IRT_LOW_RELIABILITY 0.7
#define IRT_NOT_NORMAL_P 0.01
#define IRT_NOT_NORMAL_RANKS 3 /* percentile points */

#define IRT_PAIRS_LISTED 10
#define IRT_MOST_OMISSIONS 24

/* Worst first. Sets of kinds are the bits 1 << kind. */
typedef enum IrtFindingKind
{
	IRT_FOUND_NOT_CONVERGED,
	IRT_FOUND_LATENT_REGULARIZED,
	IRT_FOUND_UNEQUAL_FORMS,
	IRT_FOUND_LATENT_WEAK,
	IRT_FOUND_MISKEY,
	IRT_FOUND_UNCHOSEN_KEY,
	IRT_FOUND_MISSING_CODE,
	IRT_FOUND_REGULARIZED,
	IRT_FOUND_NO_DIF_ANCHORS,
	IRT_FOUND_LARGE_DIF,
	IRT_FOUND_DRIFT,
	IRT_FOUND_NEGATIVE_SLOPE,
	IRT_FOUND_WEAK,
	IRT_FOUND_STATUS, /* any other flag of the model or an item */
	IRT_FOUND_ATTRACTIVE,
	IRT_FOUND_MODERATE_DIF,
	IRT_FOUND_NOT_NORMAL,
	IRT_FOUND_MISFIT,
	IRT_FOUND_NOISY,
	IRT_FOUND_LOW_SLOPE,
	IRT_FOUND_FLAT,
	IRT_FOUND_DEPENDENCE,
	IRT_FOUND_POOR_FIT,
	IRT_FOUND_LOW_RELIABILITY,
	IRT_FOUND_THIN,
	IRT_FOUND_CONSTANT,
	IRT_FOUND_UNSEEN_CATEGORY,
	IRT_N_FINDING_KINDS
} IrtFindingKind;

#define IRT_FOUND_ANY_DIF (1U << IRT_FOUND_LARGE_DIF | 1U << IRT_FOUND_MODERATE_DIF)

typedef struct IrtFindingWords
{
	const char *severity; /* serious, warning or note */
	const char *name;     /* for programs */
	const char *tag;      /* a word or two beside an item */
	const char *heading;
	const char *advice; /* the rule, and what to do */
} IrtFindingWords;

extern const IrtFindingWords irt_finding_words[IRT_N_FINDING_KINDS];

/* A pointer is NULL where the finding has no such part. */
typedef struct IrtFinding
{
	IrtFindingKind kind;
	const char *statistic; /* the name of `value`; or without a value, the flags that were found */
	double value;          /* or NaN */
	double size;           /* orders the findings of one kind, largest first */
	const IrtKey *item;
	const IrtKey *other_item;
	const IrtKey *group;
	const IrtKey *factor;
	const IrtKey *option;
} IrtFinding;

typedef struct IrtItemPair
{
	int first;
	int second;
	double q3; /* adjusted, as in dependence.h */
	double n;
} IrtItemPair;

/* Something that was not checked or drawn. */
typedef struct IrtOmission
{
	const char *check; /* its name for programs */
	const char *what;
	const char *why;
} IrtOmission;

/* A pointer is NULL where its check did not run. */
typedef struct IrtFindings
{
	IrtHost *host;
	const IrtModel *model; /* accepted, so that the checks take it even if it did not converge */
	const IrtData *data;   /* or NULL */
	bool thorough;         /* checks that are costly at this size ran too */
	IrtCheckOptions check;

	const IrtReliability *reliability; /* by factor */
	const IrtItemFit *item_fit;        /* by key */
	const IrtModelFit *model_fit;
	const IrtDif *dif;
	const IrtDistractors *distractors;
	int n_dependent_pairs;
	IrtItemPair pairs[IRT_PAIRS_LISTED]; /* the most dependent of them, first */

	int n_rows;
	IrtFinding *rows;

	unsigned *kinds; /* by key: those that were found in the item */
	int *ranked;     /* the keys, worst first */
	int *in_order;   /* the keys as people sort them: q2 before q10 */

	int n_omissions;
	IrtOmission omissions[IRT_MOST_OMISSIONS];
} IrtFindings;

/* If `marking` has a key, the data holds the answers as they were given. */
bool irt_gather_findings(IrtHost *host, const IrtModel *model, const IrtData *data,
						 const IrtRecoding *marking, IrtWeighting weighting, bool thorough,
						 IrtFindings *findings);

void irt_omit(IrtFindings *findings, const char *check, const char *what, const char *why);

/* Whether a row's DIF is significant, and of ETS class B or C. */
bool irt_dif_matters(const IrtDifRow *row);

/* The size of its effect, as a multiple of the least that is large; or NaN. */
double irt_dif_size(const IrtDifRow *row);

/* A finding in whole sentences, for a log or an alert. */
const char *irt_finding_message(IrtHost *host, const IrtFinding *finding);

/* For this folder: sorts the rows, and fills in the three arrays of keys. */
void irt_order_findings(IrtFindings *findings);

#endif
