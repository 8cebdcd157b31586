/* The end of an update: one model from the earlier one and the fit of the new answers. */
#ifndef IRT_FITTING_FOLD_H
#define IRT_FITTING_FOLD_H

#include "core/fitting/setup/release.h"

/* An updated model was not fitted to its last answers alone, so its digest differs from theirs. */
#define IRT_UPDATED_DIGEST UINT64_C(0x9e3779b97f4a7c15)

typedef struct IrtUpdate
{
	IrtHost *host;
	IrtModel *base; /* a copy of the earlier model, with its families' constraints written out */
	const double *scale_error;  /* of that */
	IrtModel *fresh;            /* fitted to the new answers */
	const IrtParameterMap *map; /* of that fit */
	IrtReleased *released;      /* by its group items */
	uint32_t unmeasured;        /* a bit for each factor that has no item in the new answers */
} IrtUpdate;

/* Whether a place in a group's distribution is that of a covariance which the model holds at 0. */
bool irt_update_holds_zero(const IrtUpdate *update, int place);

/* Whether such a place is about an unmeasured factor. */
bool irt_update_is_unmeasured(const IrtUpdate *update, int place);

/* The earlier distribution of a group of the new fit, or else the reference group's. */
int irt_update_group_before(const IrtUpdate *update, const IrtModel *model, int group);

/* The earlier model's version of a group item of the new fit, or NULL. */
IrtGroupItem *irt_update_before(const IrtUpdate *update, const IrtModel *model, int e);

/* Uses up both models. The result belongs to the host; NULL after an error. */
IrtModel *irt_update_fold(const IrtUpdate *update);

#endif
