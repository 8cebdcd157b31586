/* Inverts the observed information of the joint parameters (see errors/joint.h). */
#include "core/fitting/errors.h"

#include <math.h>

#include "core/base/linalg.h"
#include "core/base/vector.h"
#include "core/fitting/errors/anchors.h"
#include "core/fitting/errors/store.h"
#include "core/fitting/errors/scale.h"
#include "core/fitting/setup/design.h"
#include "core/information/terms.h"

/*
 * With several factors, the points of all patterns' samples together, and the limits for one
 * pattern. Mostly these leave standard errors within 1% of the exact ones.
 */
#define ALL_POINTS 1e5
#define LEAST_POINTS 128
#define LEAST_POINTS_PER_FACTOR 16
#define MOST_POINTS 8192

/*
 * Where they do not, a sample grows until no standard error seems to be off by this share: to at
 * most so many times its size, or so many while the information stays singular.
 */
#define SAMPLING_TOLERANCE 0.04
#define MOST_GROWTH 64
#define SINGULAR_GROWTH 8

/* Answers depend on each other, which leaves them less entropy than their margins show. */
#define SHARE_OF_ENTROPY 0.85

/* That estimate gives way to the count, where a few patterns have large frequency weights. */
#define MOST_PER_PATTERN 4

/* A variance this many times what it would be with all else known means a singular matrix. */
#define MOST_INFLATION 1e8

/*
 * Theta is not known, which leaves about this share of the information on a common guessing near 0
 * (test/calibration/coverage_guessing.sql).
 */
#define SHARE_AT_BOUND 0.25

#define ROWS_PER_POLL 128

/*
 * Errors take at most this many times a matrix and a table of the items' information by node, and
 * these bytes. That only decides whether to try their memory out, which takes so many patterns.
 */
#define MOST_COPIES 5
#define MOST_BUFFERS 1e8
#define TRIAL_PATTERNS 200.0

typedef struct Estimation
{
	IrtMaximum maximum;
	IrtAnchorErrors anchors;
	IrtJoint joint;
	IrtStats stats;
	size_t n;           /* joint parameters */
	double *covariance; /* of those; NULL if there are no errors */
} Estimation;

bool
irt_errors_check(IrtHost *host, const IrtFitOptions *options, const IrtParameterMap *map)
{
	if (options->se == IRT_SE_OBSERVED && map->n_free > IRT_MAX_OBSERVED_PARAMETERS)
		return IRT_FAIL(host, IRT_TOO_LARGE, "Use se => 'auto' or 'none'.",
						"the model has %d parameters; the limit for observed information is %d",
						map->n_free, IRT_MAX_OBSERVED_PARAMETERS);
	return true;
}

static bool
is_by_clusters(const IrtObjective *objective, const IrtFitOptions *options)
{
	return options->se == IRT_SE_AUTO &&
		   objective->map->n_free > (objective->model->n_factors > 1
										 ? IRT_AUTO_OBSERVED_PARAMETERS_SEVERAL
										 : IRT_AUTO_OBSERVED_PARAMETERS);
}

static bool
is_sandwich(const IrtObjective *objective, const IrtFitOptions *options)
{
	return objective->source->margins->clusters.n > 0 || options->weighting == IRT_SAMPLING_WEIGHTS;
}

/*
 * About how many different patterns the persons have, from the collision entropy of the answers.
 * Unlike a count of them, it is the same however the persons are divided among chunks.
 */
static double
effective_patterns(const IrtSetup *setup)
{
	const IrtMargins *margins = setup->margins;
	const double weight = irt_margins_weight(margins);
	double entropy = 0;

	for (int i = 0; i < margins->n_items; i++)
	{
		const double *counts = setup->totals + margins->first_cell[i];
		const size_t n = (size_t) (margins->first_cell[i + 1] - margins->first_cell[i]);
		const double total = irt_sum(counts, n);

		entropy -= total / weight * log(irt_dot(counts, counts, n) / total / total);
	}
	return fmin(fmin(exp(SHARE_OF_ENTROPY * entropy), weight * setup->weight_scale),
				MOST_PER_PATTERN * (double) margins->n_patterns);
}

static int
points_per_pattern(const IrtSetup *setup)
{
	const double wanted =
		fmax(ALL_POINTS / effective_patterns(setup), LEAST_POINTS_PER_FACTOR * setup->n_factors);
	int n = LEAST_POINTS;

	while (n < wanted && n < MOST_POINTS)
		n *= 2;
	return n;
}

static bool
ask(Estimation *job, const IrtObjective *objective, const IrtSetup *setup, double fraction,
	int n_points)
{
	const bool sandwich = is_sandwich(objective, setup->options);
	IrtRequest request =
		irt_objective_request(objective, sandwich ? IRT_ASK_SANDWICH : IRT_ASK_OBSERVED);

	request.fraction = fraction;
	request.model = job->joint.model;
	request.map = job->joint.map;
	request.by_item = job->joint.n_clusters > 0;
	request.quadrature.n_points = n_points;
	job->n = (size_t) request.map->n_free;
	job->stats = irt_stats_new(objective->host, &request);
	return irt_objective_ask(objective, request, &job->stats);
}

/* Adds a curvature for each of the fit's free parameters that is a joint one. */
static void
add_diagonal(const Estimation *job, const double *curvatures, double *matrix)
{
	for (int i = 0; i < job->maximum.map->n_free; i++)
		if (job->joint.indexes[i] >= 0)
			matrix[job->joint.indexes[i] * (job->n + 1)] += curvatures[i];
}

/* Also fills in the upper triangle. */
static void
add_priors(const Estimation *job, double *matrix)
{
	const IrtMaximum *maximum = &job->maximum;
	const IrtParameterMap *map = job->joint.map;
	IrtObjective objective = *maximum->objective;

	add_diagonal(job, maximum->priors, matrix);
	for (int e = 0; job->joint.by_clusters && e < maximum->model->n_group_items; e++)
	{
		const IrtMark mark = irt_mark(maximum->host);

		irt_rows_add_matrix(map->rows + map->first_full[e], irt_maximum_size(maximum, e),
							irt_own_with_priors(maximum, e, NULL), matrix, map->n_free);
		irt_release(maximum->host, mark);
	}
	objective.map = map;
	irt_add_latent_prior_curvature(&objective, matrix);
	irt_symmetrize(matrix, map->n_free);
}

/* Takes the anchors' modes out of a matrix, and returns their rows, cluster after cluster. */
static double *
hold_anchors(const Estimation *job, double *matrix)
{
	const size_t n = job->n;
	int *held = IRT_NEW_RAW(job->maximum.host, int, n), n_held = 0;

	for (int c = 0; c < job->joint.n_clusters; c++)
		for (int m = 0; job->joint.clusters[c].anchors && m < job->joint.clusters[c].n_modes; m++)
			held[n_held++] = job->joint.indexes[job->joint.clusters[c].first + m];

	double *rows = IRT_NEW(job->maximum.host, double, n_held *n);

	for (int i = 0; i < n_held; i++)
		for (size_t j = 0; held[i] >= 0 && j < n; j++)
		{
			rows[i * n + j] = matrix[held[i] * n + j];
			matrix[held[i] * n + j] = matrix[j * n + held[i]] = j == (size_t) held[i];
		}
	return rows;
}

static bool
invert(const Estimation *job, double *matrix)
{
	const size_t n = job->n;
	double *diagonal = IRT_NEW_RAW(job->maximum.host, double, n);

	for (size_t i = 0; i < n; i++)
		diagonal[i] = matrix[i * n + i];
	if (!irt_invert_large(job->maximum.host, matrix, (int) n))
		return false;
	for (size_t i = 0; i < n; i++)
		if (!(matrix[i * n + i] * diagonal[i] < MOST_INFLATION))
			return false;
	return true;
}

/*
 * A common asymptote that had to be held takes its variance from the expected information. The
 * other estimates follow it as their covariances with it say, but to one side only, which halves
 * that part.
 */
static void
release_common_bounds(const Estimation *job, double *covariance)
{
	const IrtMaximum *maximum = &job->maximum;
	const IrtParameterMap *map = maximum->map;
	const size_t n = job->n;

	for (int i = map->first_free[map->n_blocks]; i < map->n_free; i++)
	{
		const int at = job->joint.indexes[i];
		const double information =
			maximum->bounds[i] > 0 && at >= 0 ? irt_shared_information(maximum, i) : 0;

		if (!(information > 0 && maximum->bounds[i] > information))
			continue;

		const double *held = IRT_COPY(maximum->host, double, covariance + at * n, n);

		for (size_t j = 0; j < n; j++)
			irt_add_scaled(covariance + j * n, held[j] / (2 * information * held[at] * held[at]),
						   held, n);
		covariance[at * (n + 1)] = 1 / (SHARE_AT_BOUND * information);
	}
}

/*
 * An asymptote at its bound is as uncertain as the likelihood says. Only if that is no maximum in
 * all parameters is it taken as held there.
 */
static bool
invert_information(const Estimation *job, double *matrix)
{
	const IrtMaximum *maximum = &job->maximum;
	const size_t n_free = (size_t) maximum->map->n_free;
	const double *given = irt_dot(maximum->bounds, maximum->bounds, n_free) > 0
							  ? IRT_COPY(maximum->host, double, matrix, job->n * job->n)
							  : NULL;

	if (invert(job, matrix))
		return true;
	if (!given)
		return false;
	add_diagonal(job, maximum->bounds, memcpy(matrix, given, job->n * job->n * sizeof(double)));
	if (!invert(job, matrix))
		return false;
	release_common_bounds(job, matrix);
	return true;
}

/* product = beta product + rows matrix, in steps between which it can be cancelled. */
static void
multiply(const Estimation *job, const double *rows, int n_rows, int depth, const double *matrix,
		 double beta, double *product)
{
	for (size_t row = 0; row < (size_t) n_rows; row += ROWS_PER_POLL)
	{
		job->maximum.host->poll(job->maximum.host);
		irt_multiply(IRT_MIN(ROWS_PER_POLL, n_rows - (int) row), (int) job->n, depth, 1,
					 rows + row * depth, false, matrix, false, beta, product + row * job->n);
	}
}

/* White (1982): bread meat bread. The result replaces the meat. */
static double *
make_sandwich(const Estimation *job, const double *bread, double *meat)
{
	const int n = (int) job->n;
	double *half = IRT_NEW_RAW(job->maximum.host, double, job->n * job->n);

	add_priors(job, meat);
	multiply(job, bread, n, n, meat, 0, half);
	multiply(job, half, n, n, bread, 0, meat);
	irt_symmetrize(meat, n);
	return meat;
}

/*
 * The estimates follow a change of the anchors by the bread times their joint information (Gong and
 * Samaniego, 1981). `rows` are from hold_anchors(), and are destroyed.
 */
static void
add_anchor_errors(const Estimation *job, const double *bread, double *rows)
{
	const IrtMaximum *maximum = &job->maximum;
	const double drift = irt_anchor_drift(maximum, &job->anchors, &job->stats);
	int n_held = 0;

	for (int c = 0; c < job->joint.n_clusters; c++)
		n_held += job->joint.clusters[c].anchors ? job->joint.clusters[c].n_modes : 0;

	double *follow = IRT_NEW_RAW(maximum->host, double, n_held * job->n);
	double *columns = IRT_NEW_RAW(maximum->host, double, n_held * job->n);
	size_t done = 0;

	multiply(job, rows, n_held, (int) job->n, bread, 0, follow);
	for (const IrtClusterModes *cluster = job->joint.clusters;
		 cluster < job->joint.clusters + job->joint.n_clusters; cluster++)
		if (cluster->anchors)
		{
			multiply(job, irt_anchor_modes_covariance(maximum, &job->anchors, cluster, drift),
					 cluster->n_modes, cluster->n_modes, follow + done, 0, rows + done);
			done += cluster->n_modes * job->n;
		}
	for (size_t i = 0; i < n_held * job->n; i++)
		columns[i % job->n * n_held + i / job->n] = follow[i];
	multiply(job, columns, (int) job->n, n_held, rows, 1, job->covariance);
	irt_symmetrize(job->covariance, (int) job->n);
}

/* Leaves it NULL if the information is singular. */
static void
find_covariance(Estimation *job)
{
	double *bread = job->stats.observed;

	add_priors(job, bread);

	double *of_anchors = hold_anchors(job, bread);

	job->covariance = NULL;
	if (!invert_information(job, bread))
		return;
	job->covariance = job->stats.meat ? make_sandwich(job, bread, job->stats.meat) : bread;
	if (job->anchors.covariances)
		add_anchor_errors(job, bread, of_anchors);
}

/* Replaces the errors by the covariance's, or 0s, and returns their largest relative change. */
static double
update_errors(const Estimation *job, double *errors)
{
	double change = 0;

	for (size_t i = 0; i < job->n; i++)
	{
		const double error = job->covariance ? sqrt(job->covariance[i * (job->n + 1)]) : 0;

		if (error != errors[i])
			change = fmax(change, fabs(error - errors[i]) / fmin(error, errors[i]));
		errors[i] = error;
	}
	return change;
}

/*
 * A sample's error is magnified in whatever the data hardly determine: the unit that one group of
 * many sets, or a factor that others nearly stand in for. One group on a grid, with one loading an
 * item, has only correlations of that kind, and irt_points_wanted() provides for those.
 */
static bool
needs_check(const Estimation *job)
{
	const IrtModel *model = job->joint.model;
	const IrtRequest request = {.model = model, .quadrature = job->maximum.objective->quadrature};
	int n_loadings = 0;

	for (int e = 0; e < model->n_group_items; e++)
		for (int f = 0; f < model->n_factors; f++)
			n_loadings += job->maximum.model->group_items[e].item.parameters[f] != 0;
	return irt_terms_pass(&request) == irt_terms_by_sampling &&
		   (model->n_groups > 1 || request.quadrature.method != IRT_GRID ||
			n_loadings > model->n_group_items);
}

/*
 * That error falls about as 1 / points, so a smaller sample shows how large it is. The points grow
 * by 2 and 4 in turn: a short step measures it best, and a long one wastes least.
 */
static bool
find_settled_covariance(Estimation *job, const IrtSetup *setup)
{
	IrtHost *host = job->maximum.host;
	const int usual = points_per_pattern(setup);
	const bool checks = needs_check(job);
	const int most = checks ? IRT_MIN(MOST_GROWTH * usual, MOST_POINTS) : usual;
	double *errors = IRT_NEW(host, double, job->joint.map->n_free);
	IrtObjective objective = *job->maximum.objective;

	if (checks && !(objective.source = irt_exact_scale_source(&job->maximum, &job->joint)))
		return false;
	for (int n = checks ? usual / 2 : usual, step = 4;; n *= step)
	{
		const IrtMark mark = irt_mark(host);

		if (!ask(job, &objective, setup, 1, n))
			return false;
		find_covariance(job);

		const bool agrees = update_errors(job, errors) / (step - 1) <= SAMPLING_TOLERANCE;

		/* Small samples that agree on a singular matrix may only lack points. */
		if (n == most || (agrees && n >= (job->covariance ? 1 : SINGULAR_GROWTH) * usual))
			return true;
		step = IRT_MIN(step == 2 ? 4 : 2, most / n);
		irt_release(host, mark);
	}
}

/* The covariance of the fit's free parameters, which must all be joint ones. */
static const double *
free_covariance(const Estimation *job)
{
	const size_t n = (size_t) job->maximum.map->n_free;
	const int *indexes = job->joint.indexes;

	if (job->joint.map == job->maximum.map)
		return job->covariance;

	double *covariance = IRT_NEW_RAW(job->maximum.host, double, n *n);

	for (size_t i = 0; i < n * n; i++)
		covariance[i] = job->covariance[indexes[i / n] * job->n + indexes[i % n]];
	return covariance;
}

static bool
has_too_many_latent(const IrtObjective *objective, const IrtFitOptions *options)
{
	const IrtParameterMap *map = objective->map;

	return is_by_clusters(objective, options) &&
		   map->n_free - map->first_free[objective->model->n_group_items] >
			   IRT_MAX_AUTO_LATENT_PARAMETERS;
}

static bool
find_joint(Estimation *job, const IrtSetup *setup)
{
	IrtJoint joint;

	job->anchors = irt_anchor_errors(&job->maximum, setup);
	if (!irt_joint_new(&job->maximum, is_by_clusters(job->maximum.objective, setup->options),
					   job->anchors.covariances, &joint))
		return false;
	job->joint = joint;
	return true;
}

static bool
may_lack_memory(const IrtObjective *objective, const IrtFitOptions *options, double n_nodes)
{
	const IrtParameterMap *map = objective->map;
	const int n_items = objective->model->n_group_items;
	const double n = is_by_clusters(objective, options)
						 ? IRT_AUTO_OBSERVED_PARAMETERS + map->n_free - map->first_free[n_items]
						 : map->n_free;
	const double n_values = n * n + (double) map->first_pair[n_items] * n_nodes;

	return (double) objective->host->used + MOST_BUFFERS + MOST_COPIES * n_values * sizeof(double) >
		   (double) objective->host->limit;
}

typedef struct MemoryTrial
{
	const IrtSetup *setup;
	int n_nodes; /* the most so far */
} MemoryTrial;

static void
try_memory(const IrtSearch *search, void *observer)
{
	MemoryTrial *trial = observer;
	const IrtObjective *objective = &search->objective;
	const IrtSetup *setup = trial->setup;
	const int n_nodes = irt_quadrature_size(objective->model, &objective->quadrature) /
						IRT_MAX(objective->quadrature.interpolated, 1);

	if (n_nodes <= trial->n_nodes || has_too_many_latent(objective, setup->options) ||
		!may_lack_memory(objective, setup->options, n_nodes))
		return;
	trial->n_nodes = n_nodes;

	const IrtMark mark = irt_mark(objective->host);
	IrtSearch copy = *search;

	/* A question would move the pooled prior's centres, and with them the last bits of the fit. */
	copy.objective.pooling = NULL;

	Estimation job = {.maximum = irt_maximum(&copy)};

	/* A question that so few persons cannot answer is no fault of the data. */
	if (find_joint(&job, setup) &&
		ask(&job, &copy.objective, setup,
			fmin(1, TRIAL_PATTERNS / (double) setup->margins->n_patterns),
			points_per_pattern(setup)) &&
		job.stats.meat)
		irt_alloc_raw(objective->host, job.n * job.n, sizeof(double)); /* for make_sandwich() */
	irt_release(objective->host, mark);
}

void
irt_errors_require_memory(IrtSearch *search, const IrtSetup *setup)
{
	if (setup->options->se == IRT_SE_NONE)
		return;
	search->observe = try_memory;
	search->observer = IRT_COPY(setup->host, MemoryTrial, &(MemoryTrial){setup}, 1);
}

static bool
estimate(Estimation *job, const IrtSetup *setup, IrtFit *fit, const char **method)
{
	const IrtMaximum *maximum = &job->maximum;
	const bool clustered = setup->margins->clusters.n > 0;
	const bool sandwich = is_sandwich(maximum->objective, setup->options);
	const bool by_clusters = is_by_clusters(maximum->objective, setup->options);

	if (maximum->host->progress)
		maximum->host->progress(maximum->host, "irt_fit: standard errors");
	if (has_too_many_latent(maximum->objective, setup->options))
	{
		fit->no_errors = "the model has too many latent and shared parameters";
		return true;
	}
	if (!find_joint(job, setup) || !find_settled_covariance(job, setup))
		return false;
	if (!job->covariance)
	{
		fit->no_errors =
			"the information matrix is singular: the data do not identify every parameter";
		return true;
	}
	irt_errors_store(maximum, &job->joint, job->covariance, &job->stats);
	fit->regression = irt_errors_of_regression(maximum, &job->joint, job->covariance);
	fit->covariance = by_clusters ? NULL : free_covariance(job);
	if (clustered)
		*method = by_clusters ? "clustered_item_blocks" : "clustered";
	else if (by_clusters)
		*method = sandwich ? "sandwich_item_blocks" : "item_blocks";
	else
		*method = sandwich ? "sandwich" : "observed";
	return true;
}

bool
irt_errors_report(const IrtSearch *search, const IrtSetup *setup, IrtFit *fit, const char **method)
{
	Estimation job = {.maximum = irt_maximum(search)};
	IrtModel *model = job.maximum.model;

	*method = "none";
	if (setup->options->se != IRT_SE_NONE && !estimate(&job, setup, fit, method))
		return false;
	if (model->n_covariates > 0)
	{
		model = irt_model_copy(setup->host, model);
		if (job.covariance)
			irt_errors_uncentre(&job.maximum, &job.joint, job.covariance, model);
		irt_centre_move(model, search->objective.centre, 1, irt_origins(model));
	}
	irt_setup_restore(setup, model);
	setup->reported->change_se = model->change_se;
	irt_anchor_errors_pass_on(setup->host, &job.anchors, setup->reported);
	fit->model = irt_design_report(setup, job.maximum.map, search->objective.values,
								   (IrtFreeCovariance){job.covariance, job.n, job.joint.indexes});
	return true;
}
