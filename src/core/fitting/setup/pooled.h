/* Which items of a finished model were pooled towards their bank. The model does not store that. */
#ifndef IRT_FITTING_SETUP_POOLED_H
#define IRT_FITTING_SETUP_POOLED_H

#include "core/model/model.h"

/*
 * By item, from the host. For an updated model it is what one fit of all its answers would do. A
 * fixed item was estimated among other items, so only its own answers count.
 */
bool *irt_pooled_items(IrtHost *host, const IrtModel *model);

#endif
