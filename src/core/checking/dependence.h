/* Local dependence between pairs of items, by Yen's (1984) Q3. See options.h for results. */
#ifndef IRT_CHECKING_DEPENDENCE_H
#define IRT_CHECKING_DEPENDENCE_H

#include "core/checking/persons/options.h"
#include "core/checking/persons/pairs.h"

/* A correlation over fewer persons is nearly always close to 1 or -1. */
#define IRT_LEAST_PAIRED_PERSONS 5

typedef struct IrtDependence
{
	/* Symmetric matrices over the model's keys. */
	double *q3;         /* NaN on the diagonal, and where too few persons took both */
	double *adjusted;   /* q3 as if both items ran the same way, less the mean of that */
	double *n;          /* who took both */
	const char *method; /* complete or pairwise */
} IrtDependence;

bool irt_check_dependence(IrtHost *host, const IrtModel *model, const IrtData *data,
						  const IrtCheckOptions *options, IrtDependence *result);

/* Why a pair of items has no Q3; NULL if it has one. */
const char *irt_dependence_reason(double q3, double n);

#endif
