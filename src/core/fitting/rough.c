#include "core/fitting/rough.h"

#include <math.h>

#include "core/base/vector.h"
#include "core/fitting/accuracy.h"
#include "core/fitting/directions.h"
#include "core/fitting/errors.h"
#include "core/fitting/group_means.h"
#include "core/fitting/orient.h"
#include "core/fitting/outliers.h"
#include "core/fitting/setup/design.h"
#include "core/fitting/setup/rules.h"

/* The gain in log-likelihood below which a rough search hands over, and its most iterations. */
#define ROUGH_TOLERANCE 0.05
#define ROUGH_ITERATIONS 100

/*
 * An adaptive test gives everybody items that they pass half the time, so its answers show next to
 * no association. Where items with this share of the answers were turned round in an incomplete
 * design, the start in the order of the codes is therefore tried too, for so many iterations.
 */
#define DOUBTFUL_SHARE 0.03
#define RIVAL_ITERATIONS 30

/* Names each group item's part of the design, as persons alone link it. */
static bool
link_design(const IrtObjective *objective, IrtSetup *setup, int *parts)
{
	const IrtMark mark = irt_mark(objective->host);
	const IrtRequest request = {.question = IRT_ASK_LINKS,
								.model = setup->reduced,
								.map = irt_map_new(objective->host, setup->reduced),
								.fraction = 1};
	IrtStats stats = irt_stats_new(objective->host, &request);

	if (!irt_errors_check(objective->host, setup->options, request.map) ||
		!irt_source_ask_once(objective->source, objective->host, &request, &stats))
		return false;
	for (int e = 0; e < setup->reduced->n_group_items; e++)
		parts[e] = irt_links_root(stats.links, e);
	if (!irt_setup_link(setup, stats.links))
		return false;
	irt_release(objective->host, mark);
	return true;
}

static bool
begin(IrtSearch *search, const IrtFitOptions *options)
{
	IrtObjective *objective = &search->objective;

	irt_search_begin(search, &options->priors);
	/* The final accuracy decides between a grid and sampling, and the source prepares for that. */
	irt_accuracy_set(objective, false);
	if (objective->quadrature.method != IRT_GRID)
		irt_accuracy_set(objective, true);

	const IrtRequest request = irt_objective_request(objective, IRT_ASK_GRADIENT);

	return objective->source->prepare(objective->source, objective->host, &request);
}

/* Gets near a maximum cheaply: on a sample of the patterns, and with few nodes. */
static bool
approach(IrtSearch *search, double fraction, int max_iterations)
{
	IrtObjective *objective = &search->objective;

	objective->fraction = fraction;
	irt_accuracy_set(objective, true);

	/* A sample's own maximum is about n_free / 2 fraction below the whole data's. */
	const IrtOutcome outcome = irt_search_maximize(
		search, fraction < 1 ? objective->map->n_free / fraction / 100 : ROUGH_TOLERANCE,
		IRT_MIN(max_iterations, ROUGH_ITERATIONS), true);

	objective->fraction = 1;
	return outcome != IRT_FAILED;
}

static void
move_to(IrtSearch *search, const IrtModel *values)
{
	IrtModel *model = search->objective.model;

	for (int e = 0; e < model->n_group_items; e++)
		if (irt_group_item_estimated(&model->group_items[e]))
			memcpy(model->group_items[e].item.parameters, values->group_items[e].item.parameters,
				   irt_item_n_parameters(&model->group_items[e].item) * sizeof(double));
	memcpy(model->latent, values->latent, irt_latent_size(model) * sizeof(double));
	irt_search_restart(search);
	irt_objective_write(&search->objective, search->at.x);
}

/*
 * The pooled prior lets each item take either direction for nothing, which among hundreds of thin
 * items would fit noise. So a maximum is judged with the log probability of its directions.
 */
static double
merit(const IrtSearch *search)
{
	const IrtModel *model = search->objective.model;
	double counts[2] = {1, 1};

	for (int e = 0; search->objective.pooling && e < model->n_group_items; e++)
	{
		const IrtItem *item = &model->group_items[e].item;

		if (search->objective.pooled[e] && irt_family_is_monotone(item->family))
			counts[irt_sum(item->parameters, (size_t) item->n_factors) < 0]++;
	}
	return search->at.value + counts[0] * log(counts[0] / (counts[0] + counts[1])) +
		   counts[1] * log(counts[1] / (counts[0] + counts[1]));
}

/* Approaches a maximum from another start too, and stays at the higher. */
static bool
try_rival(IrtSearch *search, const IrtModel *rival, double fraction, int max_iterations)
{
	const IrtMark mark = irt_mark(search->objective.host);
	const IrtModel *first = irt_model_copy(search->objective.host, search->objective.model);
	const double value = merit(search) + search->at.noise;
	const int iterations = search->iterations;

	search->iterations = 0;
	move_to(search, rival);
	if (!approach(search, fraction, IRT_MIN(max_iterations, RIVAL_ITERATIONS)))
		return false;
	if (!(merit(search) > value))
	{
		move_to(search, first);
		search->iterations = iterations;
	}
	irt_release(search->objective.host, mark);
	return true;
}

bool
irt_search_roughly(IrtSearch *search, IrtSetup *setup, int max_iterations)
{
	IrtObjective *objective = &search->objective;
	IrtModel *model = objective->model;
	const IrtFitOptions *options = setup->options;
	int *parts = IRT_NEW_RAW(objective->host, int, model->n_group_items);
	double turned = 0;

	if (!link_design(objective, setup, parts) ||
		!(setup->uncentred || irt_find_outliers(objective)))
		return false;

	IrtModel *as_coded = irt_is_complete(objective) ? NULL : irt_model_copy(objective->host, model);
	/* A lognormal prior gives every slope its sign. */
	const bool directed =
		setup->warm || options->priors.by_role[IRT_SLOPE].kind == IRT_PRIOR_LOGNORMAL;

	/* Estimates of another family tell nothing of this one's priors. */
	search->warm = setup->warm && setup->start && !objective->earlier &&
				   strcmp(setup->start->name, model->name) == 0;
	if (!directed && !irt_start_directions(objective, parts, &turned))
		return false;
	if (as_coded && model->n_groups > 2 && !setup->start && !options->fixed &&
		!options->constraints && options->rules.n == 0)
	{
		irt_start_group_means(objective->host, setup->margins, model);
		irt_start_group_means(objective->host, setup->margins, as_coded);
	}
	if (!irt_rules_settle(setup) || !begin(search, options))
		return false;
	irt_design_regularize(setup, objective->map, objective->penalty.weak);

	const double fraction = irt_accuracy_sample(objective);
	const bool doubtful = as_coded && turned > DOUBTFUL_SHARE;

	if (!setup->warm && (fraction < 1 || model->n_factors > 1 || doubtful) &&
		!approach(search, fraction, max_iterations))
		return false;
	if (doubtful && !try_rival(search, as_coded, fraction, max_iterations))
		return false;
	if (!model->exploratory)
		return true;
	irt_orient_echelon(objective->host, model);
	return begin(search, options);
}
