/*
 * Makes sampled information exact along the factors' origins and units.
 *
 * Only the reference group knows a unit: for everybody else, steeper slopes and narrower traits are
 * the same model. So it is with an origin. But everybody's sample errs in those directions, and
 * many groups' errors swamp what one group knows. The gradient does not err so, since its points
 * move with the posteriors. So its differences replace what the sample says there.
 */
#ifndef IRT_FITTING_ERRORS_SCALE_H
#define IRT_FITTING_ERRORS_SCALE_H

#include "core/fitting/errors/joint.h"

/*
 * A source that answers as the fit's does, with the joint parameters' information corrected. It is
 * the fit's own where that would gain little, and NULL on failure. It belongs to the host.
 */
IrtSource *irt_exact_scale_source(const IrtMaximum *maximum, const IrtJoint *joint);

#endif
