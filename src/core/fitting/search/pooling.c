/* The pooled prior as a function of the items' parameters, at given variances. */
#include <math.h>

#include "core/base/vector.h"
#include "core/fitting/search/pooling_options.h"
#include "core/fitting/search/pooling_terms.h"

/*
 * A weak prior on each centre, which decides only where a few items say next to nothing: a slope
 * within about half of the typical one, a difficulty within two logits of the persons, steps that
 * span 2 +- 2 logits, a blind choice among five options, and slips of 0.05. The last two are the
 * SDs of normals about 0, which the answer that default_priors.c adds turns into their modes.
 */
#define SLOPE_CENTRE_SHARE 0.5
#define LOCATION_CENTRE_SD 2.0
#define SPACING_CENTRE 2.0
#define GUESSING_CENTRE 0.2
#define SLIPPING_CENTRE 0.05

/*
 * Under flatter slopes than this, in logits per SD, that prior widens no further. Otherwise the
 * pull on a difficulty would gain without bound by taking every slope to 0.
 */
#define LEAST_MEAN_SLOPE 0.5

static double
centre_of(const IrtPooling *pooling, const IrtTerm *term)
{
	return term->centre < 0 ? 0
							: pooling->centres[term->centre].value +
								  pooling->centres[term->centre].trend * term->level;
}

void
irt_term_residual(const IrtPooling *pooling, int e, const IrtTerm *term, IrtTermResidual *residual)
{
	const double *parameters = pooling->model->group_items[e].item.parameters;
	const double centre = centre_of(pooling, term);
	double own = -term->target, rate = -term->offset;

	for (int i = 0, n = pooling->map->first_full[e + 1] - pooling->map->first_full[e]; i < n; i++)
	{
		own += term->own[i] * parameters[i];
		rate += term->rate[i] * parameters[i];
		residual->gradient[i] = term->own[i] + centre * term->rate[i];
	}
	residual->value = own + centre * rate;
	residual->centre_derivative = rate;
	residual->variance = pooling->variances[term->kind] + term->doubt;
}

/* Adds the terms of the pooled items to each centre's sums, or those of the other items. */
static void
sum_terms(IrtPooling *pooling, bool pooled)
{
	IrtTermResidual residual;

	for (int e = 0; e < pooling->model->n_group_items; e++)
	{
		if (pooling->pooled[e] != pooled || (!pooled && pooling->model->group_items[e].regularized))
			continue;
		for (int t = pooling->first_term[e]; t < pooling->first_term[e + 1]; t++)
		{
			if (pooling->terms[t].centre < 0)
				continue;
			irt_term_residual(pooling, e, &pooling->terms[t], &residual);

			IrtCentre *centre = &pooling->centres[pooling->terms[t].centre];
			IrtCentreSums *sums = pooled ? &centre->all : &centre->held;
			const double b = residual.centre_derivative, level = pooling->terms[t].level;
			const double a = residual.value - centre_of(pooling, &pooling->terms[t]) * b;
			const double product = (a / residual.variance + pooling->terms[t].reaction) * b;
			const double square = b * b / residual.variance;

			sums->products += product;
			sums->squares += square;
			sums->level_products += product * level;
			sums->levels += square * level;
			sums->level_squares += square * level * level;
		}
	}
}

static int
n_centres(const IrtPooling *pooling)
{
	return IRT_N_LEARNT_TERMS * pooling->model->n_factors;
}

/* What the value leaves of the precision of the trend. */
static double
trend_precision(const IrtCentreSums *sums)
{
	return sums->level_squares - sums->levels * sums->levels / sums->squares;
}

static double
best_trend(const IrtCentreSums *sums)
{
	return (sums->levels * sums->products / sums->squares - sums->level_products) /
		   trend_precision(sums);
}

static double
best_value(const IrtCentreSums *sums, double trend)
{
	return -(sums->products + trend * sums->levels) / sums->squares;
}

/* The log prior starts with what moving the centres costs the sums that are held. */
static void
fit_centres(IrtPooling *pooling)
{
	IrtCentre *const end = pooling->centres + n_centres(pooling);

	for (IrtCentre *centre = pooling->centres; centre < end; centre++)
		centre->all = centre->held;
	sum_terms(pooling, true);
	pooling->log_prior = 0;
	for (IrtCentre *centre = pooling->centres; centre < end; centre++)
	{
		const IrtCentreSums *held = &centre->held;

		centre->all.products += centre->pull;
		centre->trend = best_trend(&centre->all);
		centre->value = best_value(&centre->all, centre->trend);
		pooling->log_prior -= centre->pull * centre->value;
		pooling->log_prior -=
			held->squares / 2 * pow(centre->value - best_value(held, centre->trend), 2);
		pooling->log_prior -= trend_precision(held) / 2 * pow(centre->trend - best_trend(held), 2);
	}
}

static void
hold_centre(IrtPooling *pooling, IrtTermKind kind, int factor, double mean, double sd)
{
	pooling->centres[irt_centre_index(kind, factor)].held =
		(IrtCentreSums){-mean / (sd * sd), 1 / (sd * sd), .level_squares = 1 / (sd * sd)};
}

/* The mean size of the slopes on a factor. */
static double
mean_slope(const IrtModel *model, int factor)
{
	double sum = 0, n = 0;

	for (int e = 0; e < model->n_group_items; e++)
		if (irt_group_item_loads(&model->group_items[e], factor))
		{
			sum += fabs(model->group_items[e].item.parameters[factor]);
			n++;
		}
	return sum > 0 ? sum / n : 1;
}

void
irt_pooling_hold(IrtPooling *pooling)
{
	const IrtModel *model = pooling->model;

	for (int f = 0; f < model->n_factors; f++)
	{
		const int group = model->reference_group;
		const double *variance = &irt_latent_covariance(model, group)[f * model->n_factors + f];
		const double sd = sqrt(*variance);
		const bool sets_unit = model->latent_fixed[variance - model->latent];
		const double slope = fmax(mean_slope(model, f), sets_unit ? LEAST_MEAN_SLOPE / sd : 0);

		/* A slope's centre is the inverse of the bank's slope, so that its term is linear. */
		hold_centre(pooling, IRT_TERM_SLOPE, f, sd / IRT_TYPICAL_SLOPE,
					SLOPE_CENTRE_SHARE * sd / IRT_TYPICAL_SLOPE);
		hold_centre(pooling, IRT_TERM_LOCATION, f, irt_latent_mean(model, group)[f],
					LOCATION_CENTRE_SD / slope);
		hold_centre(pooling, IRT_TERM_SPACING, f, SPACING_CENTRE / slope, SPACING_CENTRE / slope);
		hold_centre(pooling, IRT_TERM_GUESSING, f, 0, GUESSING_CENTRE);
		hold_centre(pooling, IRT_TERM_SLIPPING, f, 0, SLIPPING_CENTRE);
	}
	sum_terms(pooling, false);
	fit_centres(pooling);
}

void
irt_add_prior_term(const double *direction, size_t n, double first, double second, double *gradient,
				   double *information)
{
	for (size_t i = 0; i < n; i++)
	{
		gradient[i] += first * direction[i];
		for (size_t j = 0; direction[i] != 0 && j < n; j++)
			information[i * n + j] += second * direction[i] * direction[j];
	}
}

static void
add_group_item(IrtPooling *pooling, int e, double *gradient, double *information)
{
	const IrtItem *item = &pooling->model->group_items[e].item;
	const size_t n = (size_t) (pooling->map->first_full[e + 1] - pooling->map->first_full[e]);
	const double *lifts = pooling->lifts + pooling->map->first_full[e];
	IrtTermResidual residual;

	for (int t = pooling->first_term[e]; t < pooling->first_term[e + 1]; t++)
	{
		irt_term_residual(pooling, e, &pooling->terms[t], &residual);

		const double pull = residual.value / residual.variance;

		pooling->log_prior -= residual.value * (pull / 2 + pooling->terms[t].reaction);
		irt_add_prior_term(residual.gradient, n, -pull - pooling->terms[t].reaction,
						   1 / residual.variance, gradient, information);
	}
	irt_add_scaled(gradient, 1, lifts, n);
	pooling->log_prior += irt_dot(lifts, item->parameters, n);
	if (!irt_thresholds_are_ordered(item))
		return;
	for (int k = 2; k < item->n_categories; k++)
	{
		memset(residual.gradient, 0, n * sizeof(double));
		residual.gradient[irt_item_find(item, IRT_INTERCEPT, k - 1)] = 1;
		residual.gradient[irt_item_find(item, IRT_INTERCEPT, k)] = -1;

		const double gap = irt_dot(residual.gradient, item->parameters, n);

		pooling->log_prior += IRT_GAP_ANSWERS * log(gap);
		irt_add_prior_term(residual.gradient, n, IRT_GAP_ANSWERS / gap,
						   IRT_GAP_ANSWERS / (gap * gap), gradient, information);
	}
}

/*
 * A centre is estimated, so the items can move together with it more cheaply than alone: their
 * information loses the outer product of this vector, and of another for the centre's trend.
 * The derivative of a term in both its item and its centre has a part that is proportional to the
 * residual. Without it the prior would seem to loosen theta's origin and unit, the more so the more
 * items there are, until the information is not definite.
 */
static bool
find_coupling(const IrtPooling *pooling, const IrtParameterMap *map, int centre, bool trend,
			  double *coupling)
{
	const IrtCentreSums *sums = &pooling->centres[centre].all;
	const double root = sqrt(trend ? trend_precision(sums) : sums->squares);
	bool any = false;
	IrtTermResidual residual;

	memset(coupling, 0, (size_t) map->n_free * sizeof(double));
	for (int e = 0; e < pooling->model->n_group_items; e++)
		for (int t = pooling->first_term[e]; t < pooling->first_term[e + 1]; t++)
			if (pooling->pooled[e] && pooling->terms[t].centre == centre)
			{
				const int n = map->first_full[e + 1] - map->first_full[e];
				const IrtTerm *term = &pooling->terms[t];

				irt_term_residual(pooling, e, term, &residual);

				const double scale = trend ? term->level - sums->levels / sums->squares : 1;
				const double pull = residual.value / residual.variance + term->reaction;

				for (int i = 0; i < n; i++)
					residual.gradient[i] =
						residual.gradient[i] *
							(scale * residual.centre_derivative / residual.variance / root) +
						scale * pull * term->rate[i] / root;
				irt_rows_add_gradient(map->rows + map->first_full[e], n, residual.gradient,
									  coupling);
				any = true;
			}
	return any;
}

bool
irt_pooling_level_coupling(const IrtPooling *pooling, int level, double *coupling)
{
	return find_coupling(pooling, pooling->map, IRT_TERM_GUESSING + level, false, coupling);
}

static void
free_centre(const IrtPooling *pooling, const IrtParameterMap *map, int centre, double *matrix)
{
	const size_t n_free = (size_t) map->n_free;
	const IrtMark mark = irt_mark(pooling->host);
	double *coupling = IRT_NEW_RAW(pooling->host, double, n_free);

	for (int trend = 0; trend <= (pooling->aims != NULL); trend++)
	{
		find_coupling(pooling, map, centre, trend, coupling);
		for (size_t i = 0; i < n_free; i++)
			if (coupling[i] != 0)
				irt_add_scaled(matrix + i * n_free, -coupling[i], coupling, i + 1);
	}
	irt_release(pooling->host, mark);
}

/* Into the lower triangle of a matrix over all the free parameters. */
static void
add_to_matrix(IrtPooling *pooling, const IrtParameterMap *map, double *matrix)
{
	double gradient[IRT_MAX_ITEM_PARAMETERS] = {0};

	for (int e = 0; e < pooling->model->n_group_items; e++)
		if (pooling->pooled[e])
		{
			const IrtMark mark = irt_mark(pooling->host);
			const int n = map->first_full[e + 1] - map->first_full[e];
			double *information = IRT_NEW(pooling->host, double, (size_t) n *n);

			add_group_item(pooling, e, gradient, information);
			irt_rows_add_matrix(map->rows + map->first_full[e], n, information, matrix,
								map->n_free);
			irt_release(pooling->host, mark);
		}
	for (int centre = 0; centre < n_centres(pooling); centre++)
		free_centre(pooling, map, centre, matrix);
}

void
irt_pooling_add(IrtPooling *pooling, const IrtParameterMap *map, IrtStats *stats)
{
	double unwanted[IRT_MAX_ITEM_PARAMETERS] = {0};

	fit_centres(pooling);
	for (int e = 0; stats->information && e < pooling->model->n_group_items; e++)
		if (pooling->pooled[e])
			add_group_item(pooling, e,
						   stats->gradient ? stats->gradient + map->first_full[e] : unwanted,
						   stats->information + map->first_pair[e]);
	for (int e = 0; stats->item_meat && e < pooling->model->n_group_items; e++)
		if (pooling->pooled[e])
			add_group_item(pooling, e, unwanted, stats->item_meat + map->first_pair[e]);
	if (stats->observed)
		add_to_matrix(pooling, map, stats->observed);
	if (stats->meat)
		add_to_matrix(pooling, map, stats->meat);
	else if (stats->observed)
		irt_options_free_axes(pooling, map, stats->observed);
}

double
irt_pooling_log_prior(const IrtPooling *pooling)
{
	return pooling->log_prior;
}
