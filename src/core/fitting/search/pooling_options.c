#include "core/fitting/search/pooling_options.h"

#include <math.h>

#include "core/base/linalg.h"
#include "core/base/vector.h"
#include "core/fitting/search/pooling_evidence.h"

/*
 * A prior as narrow as the bank's slopes would flatten those of 40 answers by an eighth. With this
 * multiple of their SD it about offsets the outward bias of maximum likelihood, as Firth's (1993)
 * does. test/calibration/coverage_thin.sql checks it.
 */
#define WIDENING 1.9

/* Of the bank's contrasts, in logits per SD: before any item is seen, and its limits. */
#define USUAL_SD 1.0
#define LEAST_SD 0.3
#define MOST_SD 1.5

typedef struct IrtOptions
{
	IrtSource source;
	IrtSource *plain;
	double precisions[IRT_MAX_FACTORS];
	bool in_errors; /* it would misstate those of latent parameters, so only if none is free */
} IrtOptions;

static double
trait_variance(const IrtModel *model, int factor)
{
	return irt_latent_covariance(model, model->reference_group)[factor * (model->n_factors + 1)];
}

/* Twice the log prior that a group item's option slopes lose. */
static double
pull_of_item(const IrtPooling *pooling, int e)
{
	double pull = 0;
	IrtTermResidual residual;

	for (int t = pooling->first_term[e]; t < pooling->first_term[e + 1]; t++)
		if (pooling->terms[t].kind == IRT_TERM_OPTION)
		{
			irt_term_residual(pooling, e, &pooling->terms[t], &residual);
			pull += residual.value * residual.value / residual.variance;
		}
	return pull;
}

/* How hard the prior resists a stretch of a factor's slopes. */
static double
pull_of_factor(const IrtPooling *pooling, int factor)
{
	double pull = 0;

	for (int e = 0; e < pooling->model->n_group_items; e++)
		if (irt_first_factor(&pooling->model->group_items[e]) == factor)
			pull += pull_of_item(pooling, e);
	return pull;
}

/* Multiplies each column of an n-row matrix by a square one. */
static void
multiply_columns(const double *square, int n, double *matrix, int n_columns)
{
	double column[IRT_MAX_FACTORS];

	for (int c = 0; c < n_columns; c++)
	{
		for (int f = 0; f < n; f++)
			column[f] = matrix[f * n_columns + c];
		for (int f = 0; f < n; f++)
			matrix[f * n_columns + c] = irt_dot(square + (size_t) f * n, column, (size_t) n);
	}
}

static bool
prepare_narrowed(IrtSource *source, IrtHost *host, const IrtRequest *request)
{
	IrtSource *plain = ((IrtOptions *) source)->plain;

	return plain->prepare(plain, host, request);
}

/*
 * Each person's prior is multiplied by a normal curve about its mean. That gives a narrower normal
 * prior, and a factor by which the log-likelihood and the scores of the mean differ from that
 * one's.
 */
static bool
answer_narrowed(IrtSource *source, IrtHost *host, const IrtRequest *request, IrtStats *stats)
{
	const IrtOptions *options = (const IrtOptions *) source;
	const IrtModel *model = request->model;

	if (request->question != IRT_ASK_GRADIENT &&
		!(irt_asks_matrix(request->question) && options->in_errors))
		return options->plain->answer(options->plain, host, request, stats);

	const IrtMark mark = irt_mark(host);
	const int n = model->n_factors;
	IrtModel narrow = *model;
	IrtRequest of_narrow = *request;
	IrtPrecision before, after;

	narrow.latent = IRT_COPY(host, double, model->latent, (size_t) irt_latent_size(model));
	of_narrow.model = &narrow;
	for (int g = 0; g < model->n_groups; g++)
	{
		irt_precision(model, g, NULL, n, &before);
		for (int f = 0; f < n; f++)
			before.matrix[f * n + f] += options->precisions[f];
		if (irt_invert(before.matrix, n))
			memcpy(irt_latent_covariance(&narrow, g), before.matrix, sizeof(double) * n * n);
	}
	if (!options->plain->answer(options->plain, host, &of_narrow, stats))
		return false;
	for (int g = 0; request->question == IRT_ASK_GRADIENT && g < model->n_groups; g++)
	{
		const IrtMoments moments = irt_moments(model, stats->moments, g);

		irt_precision(model, g, NULL, n, &before);
		irt_precision(&narrow, g, NULL, n, &after);
		*stats->loglik += *moments.n * (before.log_constant - after.log_constant);
		multiply_columns(irt_latent_covariance(model, g), n, after.matrix, n);
		multiply_columns(after.matrix, n, moments.first, 1);
		multiply_columns(after.matrix, n, moments.covariates, model->n_covariates);
	}
	irt_release(host, mark);
	return true;
}

/* Makes the persons give up what the prior pulls, and returns the relative change of the unit. */
static double
balance(IrtPooling *pooling)
{
	const IrtModel *model = pooling->model;
	const double n_persons = irt_sum(model->group_n, (size_t) model->n_groups);
	double *precisions = pooling->options->precisions, change = 0;

	for (int f = 0; f < model->n_factors; f++)
	{
		const double variance = trait_variance(model, f);
		const double next = pull_of_factor(pooling, f) / n_persons;

		change = fmax(change, fabs(log((1 + next) / (1 + precisions[f] * variance))) / 2);
		precisions[f] = next / variance;
	}
	return change;
}

bool
irt_options_narrow(const IrtObjective *objective)
{
	return objective->source->answer == answer_narrowed;
}

void
irt_options_begin(IrtObjective *objective)
{
	const IrtModel *model = objective->model;
	IrtPooling *pooling = objective->pooling;
	const IrtMapRow *latent = irt_latent_rows(objective->map, model);
	bool any = false, in_errors = true;

	if (irt_options_narrow(objective))
		objective->source = ((IrtOptions *) objective->source)->plain;
	for (int t = 0; pooling && t < pooling->first_term[model->n_group_items]; t++)
		any |= pooling->terms[t].kind == IRT_TERM_OPTION;
	if (!any)
		return;
	for (int i = 0; i < irt_latent_size(model); i++)
		in_errors &= latent[i].n == 0;
	pooling->options = IRT_NEW(objective->host, IrtOptions, 1);
	*pooling->options =
		(IrtOptions){{objective->source->margins, prepare_narrowed, answer_narrowed},
					 objective->source,
					 .in_errors = in_errors};
	objective->source = &pooling->options->source;
	pooling->variances[IRT_TERM_OPTION] = pow(WIDENING * USUAL_SD, 2) / trait_variance(model, 0);
	balance(pooling);
}

bool
irt_options_loglik(const IrtObjective *objective, double *loglik)
{
	if (!irt_options_narrow(objective))
		return true;

	const IrtMark mark = irt_mark(objective->host);
	const IrtRequest request = irt_objective_request(objective, IRT_ASK_LOGLIK);
	IrtStats stats = irt_stats_new(objective->host, &request);

	if (!irt_objective_ask(objective, request, &stats))
		return false;
	*loglik = *stats.loglik;
	irt_release(objective->host, mark);
	return true;
}

/*
 * An estimate of reliability r has the variance r^2 s + r (1 - r) v, where s is the bank's and v
 * the prior's. Only sums over an item's contrasts are used, since those do not depend on its
 * labels.
 */
double
irt_options_learn(IrtPooling *pooling, const double *information)
{
	if (!pooling->options)
		return 0;

	const IrtModel *model = pooling->model;
	const double before = pooling->variances[IRT_TERM_OPTION];
	const double unit = trait_variance(model, 0);
	double squares = USUAL_SD * USUAL_SD / unit, weights = 1;

	for (int e = 0; e < model->n_group_items; e++)
	{
		const IrtMark mark = irt_mark(pooling->host);
		const IrtOwnRoot root = irt_own_root(pooling, e, information + pooling->map->first_pair[e]);
		double own[IRT_MAX_ITEM_PARAMETERS], unknown = 0, n = 0;

		for (int t = pooling->first_term[e]; root.definite && t < pooling->first_term[e + 1]; t++)
			if (pooling->terms[t].kind == IRT_TERM_OPTION)
			{
				irt_own_whiten(&root, pooling->terms[t].own, own);
				unknown += irt_dot(own, own, (size_t) root.n_own) / before;
				n++;
			}

		const double r = n > 0 ? 1 - unknown / n : 0;

		squares += r * r * before * (pull_of_item(pooling, e) - r * unknown);
		weights += pow(r, 4) * n;
		irt_release(pooling->host, mark);
	}

	const double sd = sqrt(fmax(squares / weights * unit, LEAST_SD * LEAST_SD));

	pooling->variances[IRT_TERM_OPTION] = pow(WIDENING * fmin(sd, MOST_SD), 2) / unit;
	return fmax(balance(pooling), fabs(log(pooling->variances[IRT_TERM_OPTION] / before)) / 2);
}

/* Adds to the variance of a move of all items, by the formula of Sherman and Morrison. */
static void
add_variance(const IrtPooling *pooling, const IrtParameterMap *map, int factor, IrtAxisMove kind,
			 double variance, double *matrix)
{
	const IrtMark mark = irt_mark(pooling->host);
	const size_t n = (size_t) map->n_free;
	double *move = IRT_NEW(pooling->host, double, 3 * n), *squares = move + n, *force = squares + n;
	double of_item[IRT_MAX_ITEM_PARAMETERS];

	/* Each free parameter moves by least squares. */
	for (int e = 0; e < pooling->model->n_group_items; e++)
	{
		const IrtMapRow *rows = map->rows + map->first_full[e];
		const int size = irt_full_size(map, pooling->model, e);

		irt_item_move(pooling->model, e, factor, kind, of_item);
		irt_rows_add_gradient(rows, size, of_item, move);
		for (int i = 0; i < size; i++)
			for (int t = 0; t < rows[i].n; t++)
				squares[rows[i].free[t]] += rows[i].weight[t] * rows[i].weight[t];
	}
	for (size_t i = 0; i < n; i++)
	{
		move[i] = squares[i] > 0 ? move[i] / squares[i] : 0;
		force[i] = irt_dot(matrix + i * n, move, i + 1);
		irt_add_scaled(force, move[i], matrix + i * n, i);
	}

	const double scale = variance / (1 + variance * fmax(irt_dot(force, move, n), 0));

	for (size_t i = 0; i < n; i++)
		irt_add_scaled(matrix + i * n, -scale * force[i], force, i + 1);
	irt_release(pooling->host, mark);
}

/* With N persons the origin has the information N, and the log of the unit 2 N. */
void
irt_options_free_axes(const IrtPooling *pooling, const IrtParameterMap *map, double *matrix)
{
	const IrtModel *model = pooling->model;
	const double n = irt_sum(model->group_n, (size_t) model->n_groups);
	bool anchored = false;

	for (int e = 0; e < model->n_group_items; e++)
		anchored |= !irt_group_item_estimated(&model->group_items[e]);
	for (int f = 0; pooling->options && !anchored && f < model->n_factors; f++)
	{
		const double pull = pull_of_factor(pooling, f);
		const bool narrowed = pooling->options->in_errors;

		add_variance(pooling, map, f, IRT_MOVE_UNIT,
					 1 / (2 * n) - 1 / (2 * n + (narrowed ? 4 : 1) * pull), matrix);
		if (narrowed)
			add_variance(pooling, map, f, IRT_MOVE_ORIGIN,
						 trait_variance(model, f) * (1 / n - 1 / (n + pull)), matrix);
	}
}
