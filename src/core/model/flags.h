/*
 * What may need attention in a model, as bits. An item's flags describe its estimates. A model's
 * are for a job to alert on, so they leave out what any healthy bank has in some of its items.
 */
#ifndef IRT_MODEL_FLAGS_H
#define IRT_MODEL_FLAGS_H

#include "core/model/model.h"

/* With fewer answers than 30, most of what is known about an item comes from its bank. */
#define IRT_FEW_ANSWERS 29.5

/* Guessing hides hard items' slopes, so an answer counts for less
 * (test/calibration/coverage_*.sql). */
#define IRT_WORTH_UNDER_GUESSING 0.25

/* An asymptote this near to 0 or 1 is on its bound. */
#define IRT_AT_BOUND 1e-6

enum
{
	IRT_FLAG_NOT_CONVERGED = 1 << 0,
	IRT_FLAG_LATENT_REGULARIZED = 1 << 1,
	IRT_FLAG_CONSTANT = 1 << 2,
	IRT_FLAG_REGULARIZED = 1 << 3,
	IRT_FLAG_NEGATIVE_SLOPE = 1 << 4,
	IRT_FLAG_UNSEEN_CATEGORY = 1 << 5,
	IRT_FLAG_WEAK = 1 << 6, /* the data leave a slope all but open */
	IRT_FLAG_UNEQUAL_FORMS = 1 << 7,
	IRT_FLAG_LATENT_WEAK = 1 << 8, /* the same for a group's mean or variance */
	IRT_FLAG_FLAT = 1 << 9,        /* the slope may be 0, so the difficulty may be anything */
	IRT_FLAG_THIN = 1 << 10,       /* few answers, in all or on one side of a binary item */
	IRT_FLAG_AT_BOUND = 1 << 11    /* an asymptote is estimated as 0 or 1 */
};

unsigned irt_group_item_flags(const IrtModel *model, const IrtGroupItem *group_item);

/* Those of the fit, and those of its items that bear on the whole; and how many items have any. */
unsigned irt_model_flags(const IrtModel *model, int *n_flagged_items);

/* "ok", or the flags' names with commas between. */
const char *irt_flags_text(IrtHost *host, unsigned flags);

#endif
