/* The likelihood-ratio test between two fits to the same data. A missing number is NaN. */
#ifndef IRT_CHECKING_COMPARE_H
#define IRT_CHECKING_COMPARE_H

#include "core/model/model.h"

typedef struct IrtComparison
{
	double chi2;
	double df;
	double p;
	bool boundary;      /* the smaller model lies on the edge of the larger */
	const char *reason; /* why there is no test, or what qualifies it; or NULL */
} IrtComparison;

/*
 * The test of two nested fits. Where few persons stand behind each added parameter, the ratio is
 * larger than a chi-square. There is then a reason, and no p unless that leaves the verdict plain.
 */
IrtComparison irt_ratio_test(IrtHost *host, const IrtModel *small, const IrtModel *large,
							 double df);

/* Whether a weak prior holds an estimate that would run off. */
bool irt_is_regularized(const IrtModel *model);

/* In either order. Fails on a bank, and on fits to different data. */
bool irt_check_compare(IrtHost *host, const IrtModel *a, const IrtModel *b, IrtComparison *result);

#endif
