/*
 * Notices forms that were given to persons of unequal ability, where the model does not know it.
 * One population then shrinks the gap between them, and misplaces every item that is on one form.
 *
 * A block is some items that are given together. Its takers are compared with the other persons on
 * the items that both answered, its links. If booklets were dealt at random they score alike. If
 * answers chose the items, as in a routed or adaptive test, one population is right although they
 * do not; but a rule leaves the two sides of some block further apart than ability ever does.
 */
#ifndef IRT_FITTING_FORMS_H
#define IRT_FITTING_FORMS_H

#include "core/fitting/search/earlier.h"
#include "core/likelihood/source.h"

/* The block whose takers differ most surely. */
typedef struct IrtFormGap
{
	IrtKey item;        /* one of the block's */
	double gap;         /* in SDs of the score on the links; 0 if no forms are unequal */
	bool routed_groups; /* the model's groups are as far apart as routes are */
} IrtFormGap;

/*
 * `about` is any request about the fitted model that the source is prepared for. Complete data
 * costs no pass, a sparse bank one, and forms two; neither integrates. In an update, `earlier`
 * has placed its items already, so only forms of new ones count.
 */
bool irt_forms_compare(IrtHost *host, IrtSource *source, IrtRequest about, IrtWeighting weighting,
					   const IrtEarlier *earlier, IrtFormGap *found);

#endif
