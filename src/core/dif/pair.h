/*
 * What the DIF methods share: one focal group beside the reference, and the loop that takes a
 * method through every such pair. Everything belongs to the host, and a pair's memory is released
 * when its rows are done.
 */
#ifndef IRT_DIF_PAIR_H
#define IRT_DIF_PAIR_H

#include "core/dif/dif.h"

typedef struct IrtDifPair
{
	IrtHost *host;
	const IrtDifOptions *options;
	const IrtData *data; /* of the two groups, with only the items and values that they gave */
	const IrtMargins *margins;
	int reference; /* 0 or 1; the other group is the focal one */
	double weight_scale;
	bool purify;
	double design_df; /* of a variance between clusters; infinite without them */

	/* By item of the pair's data: */
	bool *anchors;   /* both groups took these, and answered in more than one way */
	bool *tested;    /* the same holds */
	bool *unordered; /* its values are labels */
	bool *apart;     /* it measures another trait than the anchors do, so its test is void */
	IrtDifRow *rows;

	/* For all its rows: */
	const char *matching;
	const char *purification;
	int rounds;
} IrtDifPair;

/* With no item in any role. */
IrtDifPair irt_dif_pair(IrtHost *host, const IrtDifOptions *options, const IrtData *data,
						int reference);

/* The weight of the persons of group 0 or 1 who answered an item. */
double irt_dif_answered(const IrtDifPair *pair, int group, int item);

typedef struct IrtDifMethod
{
	const char *name;
	const void *argument;

	/*
	 * Once for each pair that has an anchor and an item to test. It may change which these are,
	 * and fills in the tested items' rows, but for what depends on other rows.
	 */
	bool (*test)(IrtDifPair *pair, const void *argument);
} IrtDifMethod;

bool irt_dif_analyse(IrtHost *host, const IrtData *data, const IrtDifOptions *options,
					 const IrtDifMethod *method, IrtDif *dif);

/* A row with no statistics. */
extern const IrtDifRow irt_dif_blank_row;

/* A chi-square test. A value just below 0 is rounding, and counts as 0. */
IrtDifTest irt_dif_test(double chi2, int df);

/* Wald's test with a covariance of so many degrees of freedom. With too few there is none. */
IrtDifTest irt_dif_wald_test(double chi2, int df, double design_df);

/* Whether variances must be found from the persons' or the clusters' totals. */
static inline bool
irt_dif_linearized(const IrtDifOptions *options, const IrtData *data)
{
	return options->weighting == IRT_SAMPLING_WEIGHTS || data->clusters.n > 0;
}

#define IRT_DIF_FEW_CLUSTERS "a group lies in too few clusters for a test"
#define IRT_DIF_NO_OTHER_ANCHOR "no other anchor to match on"

#endif
