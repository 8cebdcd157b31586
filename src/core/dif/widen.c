#include "core/dif/widen.h"

#include "core/base/distributions.h"

/*
 * A misfit that is too small to show at this level, over all items together, is also too small to
 * show in the test of one of them (test/calibration/dif.sql).
 */
#define LEVEL 0.02

/*
 * A trial needs only to show its gain. One that is still behind after the first iterations is
 * creeping back to the present family, as guessing does to 0, and is given up.
 */
#define TRIAL_TOLERANCE 0.1
#define FIRST_ITERATIONS 5
#define TRIAL_ITERATIONS 30

/* In the order of trying, so a step can follow from one above it. */
static const struct
{
	const char *from[5];
	const char *to;
} steps[] = {
	{{"rasch", "1pl"}, "2pl"}, {{"2pl"}, "3pl_common"},
	{{"3pl_common"}, "3pl"},   {{"3pl"}, "4pl"},
	{{"grm"}, "gpcm"},         {{"pcm", "pcm_common", "rsm", "rsm_common"}, "gpcm"},
	{{"gpcm"}, "grm"},
};

/* The items' families after a step, or NULL if it changes none. Fixed items have their own. */
static const IrtItemFamily *
take_step(IrtHost *host, const IrtFitOptions *options, int step)
{
	const IrtFamily *to = irt_family_named(host, steps[step].to);
	const IrtModel *fixed = options->fixed;
	IrtItemFamily *families =
		IRT_COPY(host, IrtItemFamily, options->item_families, options->n_item_families);
	bool changed = false;

	for (IrtItemFamily *item = families; item < families + options->n_item_families; item++)
		for (const char *const *from = steps[step].from; *from; from++)
			if (strcmp(item->family->name, *from) == 0 &&
				!(fixed && irt_key_find(fixed->keys, fixed->n_items, item->item) >= 0))
			{
				item->family = to;
				changed = true;
			}
	return changed && irt_family_takes_link(to, options->link) ? families : NULL;
}

/* Two families with as many parameters are held to the bar of one more. */
static bool
fits_better(const IrtFitSummary *trial, const IrtFitSummary *present)
{
	const double chi2 = 2 * (trial->loglik - present->loglik);

	return chi2 > 0 &&
		   irt_chi2_upper(chi2, IRT_MAX(trial->n_parameters - present->n_parameters, 1)) < LEVEL;
}

static bool
try_families(IrtHost *host, IrtSource *source, IrtFitOptions wider, const IrtModel *present,
			 IrtFit *trial)
{
	wider.start = present;
	wider.tolerance = TRIAL_TOLERANCE;
	wider.max_iterations = FIRST_ITERATIONS;
	wider.se = IRT_SE_NONE;
	if (!irt_estimate(host, source, &wider, trial))
		return false;

	const IrtFitSummary *so_far = trial->model->fit;

	wider.start = trial->model;
	wider.max_iterations = TRIAL_ITERATIONS;
	return so_far->converged || so_far->loglik < present->fit->loglik ||
		   fits_better(so_far, present->fit) || irt_estimate(host, source, &wider, trial);
}

bool
irt_widen_families(IrtHost *host, IrtSource *source, IrtFitOptions *options, IrtFit *fit)
{
	for (int step = 0; step < (int) (sizeof steps / sizeof *steps); step++)
	{
		IrtFitOptions wider = *options;
		IrtFit trial;

		wider.item_families = take_step(host, options, step);
		if (!wider.item_families)
			continue;
		if (!try_families(host, source, wider, fit->model, &trial))
			return false;
		if (!fits_better(trial.model->fit, fit->model->fit))
			continue;
		/* A short search has not learnt its priors, and may owe its gain to that. */
		wider.start = trial.model;
		if (!irt_estimate(host, source, &wider, &trial))
			return false;
		if (!fits_better(trial.model->fit, fit->model->fit))
			continue;
		*options = wider;
		*fit = trial;
	}
	return true;
}
