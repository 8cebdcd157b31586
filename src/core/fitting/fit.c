/* The stages of a fit, in order. */
#include "core/fitting/fit.h"

#include <math.h>

#include "core/base/vector.h"
#include "core/fitting/accuracy.h"
#include "core/fitting/clustered.h"
#include "core/fitting/conditioning.h"
#include "core/fitting/errors.h"
#include "core/fitting/orient.h"
#include "core/fitting/rough.h"
#include "core/fitting/smooth.h"
#include "core/fitting/local_source.h"

/* The maximum, with each factor pointing forwards unless an earlier fit gave its direction. */
static IrtOutcome
maximize_and_orient(IrtSearch *search, double tolerance, int max_iterations)
{
	const IrtOutcome outcome = irt_search_maximize(search, tolerance, max_iterations, false);

	if (outcome == IRT_FAILED || search->objective.earlier ||
		!irt_orient_factors(search->objective.host, search->objective.model))
		return outcome;
	irt_search_restart(search);
	return irt_search_maximize(search, tolerance, max_iterations, false);
}

/* A tolerance of 0 means the default. */
static bool
search_finely(IrtSearch *search, const IrtFitOptions *options, int max_iterations,
			  IrtFitSummary *summary)
{
	IrtOutcome outcome = IRT_STOPPED;
	bool again = true;

	irt_accuracy_set(&search->objective, false);
	if (!irt_search_learn_priors(search, max_iterations))
		return false;
	while (again)
	{
		const double tolerance =
			options->tolerance > 0 && !options->or_default
				? options->tolerance
				: fmax(options->tolerance, irt_accuracy_tolerance(&search->objective));

		again = false;
		if ((outcome = maximize_and_orient(search, tolerance, max_iterations)) == IRT_FAILED ||
			!irt_accuracy_measure(&search->objective, &search->at, &summary->loglik,
								  &summary->integration_error) ||
			(outcome == IRT_CONVERGED && !irt_accuracy_refine(&search->objective, &search->at,
															  summary->integration_error, &again)))
			return false;
	}
	summary->converged = outcome == IRT_CONVERGED &&
						 irt_accuracy_suffices(&search->objective, summary->integration_error);
	if (outcome != IRT_CONVERGED)
		summary->stopped_by =
			search->iterations >= max_iterations ? IRT_CAUSE_ITERATIONS : IRT_CAUSE_STALLED;
	else if (!summary->converged)
		summary->stopped_by = IRT_CAUSE_INTEGRATION;
	return true;
}

static void
summarize(const IrtSearch *search, const IrtFitOptions *options, IrtFitSummary *summary)
{
	const IrtModel *model = search->objective.model;
	const IrtMargins *margins = search->objective.source->margins;

	summary->specification =
		(IrtSpecification){options->family, options->link, options->correlation,
						   options->equivalent_groups, .rules = options->rules};
	summary->n_persons = options->weighting == IRT_FREQUENCY_WEIGHTS ? irt_margins_weight(margins)
																	 : (double) margins->n_persons;
	summary->n_responses = margins->n_responses;
	summary->n_parameters = search->objective.map->n_free;
	summary->log_prior = search->at.details->log_prior;
	summary->iterations = search->iterations;
	summary->weighting = options->weighting;
	summary->priors = search->objective.pooling ? irt_pooling_priors(search->objective.pooling)
					  : options->priors.given   ? options->priors
												: (IrtPriors){0};
	summary->latent_regularized =
		search->objective.penalty.weak_locations ||
		irt_sum(search->objective.penalty.latent_weak, (size_t) model->n_groups) > 0;
	summary->integration = irt_quadrature_name(model, &search->objective.quadrature);
	summary->n_nodes = irt_quadrature_size(model, &search->objective.quadrature);
	summary->n_clusters = margins->clusters.n;
	summary->design_df = irt_clusters_df(&margins->clusters);
	summary->data_digest = margins->digest;
	if (options->smooth)
		irt_smooth_summarize(search, summary);
}

static bool
compare_forms(const IrtObjective *objective, const IrtFitOptions *options, IrtFit *fit)
{
	return (objective->earlier
				? options->fixed->fit && options->fixed->fit->specification.equivalent_groups
				: options->equivalent_groups) ||
		   irt_forms_compare(objective->host, objective->source,
							 irt_objective_request(objective, IRT_ASK_LOGLIK), options->weighting,
							 objective->earlier, &fit->forms);
}

bool
irt_estimate_setup(IrtSource *source, IrtSetup *setup, const IrtEarlier *earlier, IrtFit *fit)
{
	IrtHost *host = setup->host;
	const IrtFitOptions *options = setup->options;
	IrtModel *model = setup->reduced;
	IrtFitSummary *summary = IRT_NEW(host, IrtFitSummary, 1);
	IrtSearch *search = IRT_NEW(host, IrtSearch, 1);
	const int max_iterations =
		options->max_iterations > 0 ? options->max_iterations : IRT_DEFAULT_ITERATIONS;

	if (source->margins->clusters.n > 0 && options->se != IRT_SE_NONE)
		source = irt_clustered_source(host, source);
	if (!source)
		return false;
	search->objective =
		(IrtObjective){.host = host,
					   .source = source,
					   .model = model,
					   .centre = setup->centre,
					   .centred = irt_centre_margins(host, source->margins, setup->centre),
					   .pooled = setup->pooled,
					   .earlier = earlier,
					   .weight_scale = setup->weight_scale,
					   .fraction = 1};
	irt_errors_require_memory(search, setup);
	if (!irt_search_roughly(search, setup, max_iterations) ||
		(options->smooth && !irt_smooth_search(search, setup, max_iterations)) ||
		!search_finely(search, options, max_iterations, summary))
		return false;
	summarize(search, options, summary);
	*fit = (IrtFit){
		.model = setup->reported, .reduced = model, .map = search->objective.map, .search = search};
	if (!compare_forms(&search->objective, options, fit) ||
		!irt_errors_report(search, setup, fit, &summary->se_method))
		return false;
	summary->unequal_forms = fit->forms.gap != 0;
	fit->model->fit = model->fit = summary;
	return true;
}

bool
irt_estimate(IrtHost *host, IrtSource *source, const IrtFitOptions *options, IrtFit *fit)
{
	IrtConditioning *conditioning = irt_conditioning(host, source, options->components);
	IrtSetup setup;

	/* A smooth trait must also refuse the covariates that would be left out. */
	if (!conditioning ||
		!irt_setup(host, options->smooth ? source->margins : conditioning->source.margins, options,
				   &setup) ||
		!irt_estimate_setup(&conditioning->source, &setup, NULL, fit))
		return false;
	irt_conditioning_finish(host, conditioning, fit->model, fit->regression,
							fit->search->objective.centre);
	fit->left_out = conditioning->left_out;
	/* The new answers to a fixed item add nothing to those that it was estimated from. */
	for (int e = 0; options->fixed && e < fit->model->n_group_items; e++)
	{
		const IrtGroupItem *anchor = setup.items[irt_setup_item_of(&setup, e)].anchor;

		if (anchor && anchor->n > 0)
			fit->model->group_items[e].n = anchor->n;
	}
	return true;
}

bool
irt_estimate_data(IrtHost *host, const IrtData *data, const IrtFitOptions *options, IrtFit *fit)
{
	return irt_estimate(host, irt_local_source(host, data, irt_margins(host, data)), options, fit);
}
