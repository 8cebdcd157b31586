/*
 * Effect sizes in expected scores (Meade, 2010), averaged over evenly spread points of the focal
 * group's latent distribution. The sums belong to the host.
 */
#ifndef IRT_DIF_EXPECTED_H
#define IRT_DIF_EXPECTED_H

#include "core/dif/dif.h"

typedef struct IrtDifCurves IrtDifCurves;

IrtDifCurves *irt_dif_curves_new(IrtHost *host, int n_factors);

/* Sets the effects of a tested item in a model of two groups, and adds it to the test's. */
void irt_dif_curves_add(IrtDifCurves *curves, const IrtModel *model, const IrtItem by_group[2],
						IrtDifRow *row);

/* Sets the effects of the whole test, once every item was added. */
void irt_dif_curves_total(const IrtDifCurves *curves, IrtDifExpected *effects);

#endif
