/*
 * Marginal maximum likelihood: from a source of statistics and the user's options to a model.
 * The result belongs to the host, and borrows keys from the source's margins and the options.
 */
#ifndef IRT_FITTING_FIT_H
#define IRT_FITTING_FIT_H

#include "core/fitting/forms.h"
#include "core/fitting/search/earlier.h"
#include "core/fitting/setup/setup.h"

#define IRT_DEFAULT_ITERATIONS 1000

/* Most free parameters for which `auto` inverts all their information, and for which anything does.
 */
#define IRT_AUTO_OBSERVED_PARAMETERS 3000
#define IRT_AUTO_OBSERVED_PARAMETERS_SEVERAL 1000 /* with several factors */
#define IRT_MAX_OBSERVED_PARAMETERS 12000

/* Past those, the most latent and shared parameters for which `auto` gives errors. */
#define IRT_MAX_AUTO_LATENT_PARAMETERS 6000

typedef struct IrtFit
{
	IrtModel *model;

	/* The model as it was estimated, with centred covariates and without unseen categories, and its
	 * free parameters. */
	const IrtModel *reduced;
	const IrtParameterMap *map;
	const struct IrtSearch *search; /* as it ended, with its priors */
	const double *covariance;       /* n_free x n_free; NULL without observed information */
	double *regression;             /* for irt_conditioning_finish(); NULL without errors */

	IrtKeyList left_out;   /* covariates that the groups and the others explain */
	const char *no_errors; /* why there are no standard errors, if they were wanted */
	IrtFormGap forms;
} IrtFit;

/* A fit that does not converge still succeeds: see model->fit->converged. */
bool irt_estimate(IrtHost *host, IrtSource *source, const IrtFitOptions *options, IrtFit *fit);

/* The same from a finished setup. `earlier` is the prior of an update, or NULL. */
bool irt_estimate_setup(IrtSource *source, IrtSetup *setup, const IrtEarlier *earlier, IrtFit *fit);

/* The same for data in memory. */
bool irt_estimate_data(IrtHost *host, const IrtData *data, const IrtFitOptions *options,
					   IrtFit *fit);

#endif
