#include "core/fitting/search/pooling_skew.h"

#include <float.h>
#include <math.h>

#include "core/base/vector.h"
#include "core/fitting/search/pooling_evidence.h"
#include "core/items/link.h"

/*
 * Seven takers, by what their other answers tell: at steps of 0.9 of its SD, each with that times
 * the normal density for a share. They are the lanes of a vector, whose last is idle.
 */
static const IrtLanes taker_places = {-2.7, -1.8, -0.9, 0, 0.9, 1.8, 2.7, 0};
static const IrtLanes taker_shares = {
	0.009378841332980331, 0.07105514247080474, 0.23947672490887936,  0.35904805236128945,
	0.23947672490887936,  0.07105514247080474, 0.009378841332980331, 0};

/* Each taker's theta has three points, by the rule of Gauss and Hermite. */
#define N_INNER 3
#define N_POINTS (IRT_LANES * N_INNER)
static const double inner_places[N_INNER] = {-1.7320508075688772, 0, 1.7320508075688772};
static const double inner_weights[N_INNER] = {1.0 / 6, 2.0 / 3, 1.0 / 6};

/* A location's posterior has five, the middle one first, unless its variance is NEARLY_NORMAL. */
#define N_NODES 5
static const double node_places[N_NODES] = {0, -2.8569700138728056, -1.3556261799742659,
											1.3556261799742659, 2.8569700138728056};
static const double node_weights[N_NODES] = {8.0 / 15, 0.011257411327720689, 0.22207592200561266,
											 0.22207592200561266, 0.011257411327720689};
#define NEARLY_NORMAL 0.05

/* The takers' mean and SD are sought in so many steps, in SDs of the population. */
#define TAKER_STEPS 6
#define TAKER_TOLERANCE 0.05
#define LEAST_TAKER_SD 0.1
#define MOST_TAKER_SD 2.0

/* The work grows as the cube of an item's shape parameters. With more, it stays at its mode. */
#define MOST_SHAPE 12

/*
 * The expansion overstates a strong skew, so a shift of s posterior SDs is divided by
 * sqrt(1 + DAMPING s^2). It also overstates that of a slope under guessing, whose curve saturates,
 * of a common guessing, of thresholds that must stay in order, and of an item whose takers were
 * chosen for it. test/calibration/coverage_{families,guessing,adaptive,thin}.sql chose these.
 */
#define DAMPING 2.5
#define SHARE_FOR_GUESSED_SLOPE 0.9
#define SHARE_FOR_COMMON_GUESSING 0.93
#define SHARE_IF_BOUNDED 0.7   /* graded items, and targeted ones with guessing */
#define SHARE_IF_TARGETED 0.15 /* the others */

/*
 * Under guessing, what the takers show of a term would make a sparse bank's slopes too steep, and
 * the information at the mode too flat. The first has this share (coverage_thin.sql).
 */
#define MEASURED_UNDER_GUESSING 0.75

/* In logits an SD. A steeper curve falls between the takers, so what they show is faded out. */
#define STEEPEST 3.5

/* Second derivatives are differences over this share of a posterior SD. */
#define DIFFERENCE 1e-6

/* Keeps the information finite where a category has no probability. */
#define LEAST_PROBABILITY 1e-4

/* A place z is in SDs of the item's eta from its mean in the population. */
typedef struct Takers
{
	double eta_mean;
	double eta_sd;
	double origin[IRT_MAX_FACTORS]; /* theta is origin + z * direction */
	double direction[IRT_MAX_FACTORS];
	double mean; /* of the takers' z */
	double sd;
	IrtLanes z[N_INNER];
} Takers;

/* The mean and variance of z over the takers, weighted by their information. */
static bool
weigh_takers(const Takers *takers, const IrtItem *item, double *mean, double *variance)
{
	const IrtLanes etas =
		takers->eta_mean + takers->eta_sd * (takers->mean + takers->sd * taker_places);
	double total = 0, sum = 0, squares = 0;
	IrtItemMoments moments[IRT_LANES];

	irt_item_moments(item, (const double *) &etas, IRT_LANES, moments);
	for (int t = 0; t < IRT_LANES; t++)
	{
		const double weight = taker_shares[t] * moments[t].information;

		total += weight;
		sum += weight * taker_places[t];
		squares += weight * taker_places[t] * taker_places[t];
	}
	*mean = takers->mean + takers->sd * sum / total;
	*variance = takers->sd * takers->sd * (squares / total - pow(sum / total, 2));
	return total > 0 && *variance > 0;
}

/*
 * A form, a group or an adaptive test gives an item takers who are not the whole population. They
 * are put where those two moments are what the answers show.
 */
static void
place_takers(Takers *takers, const IrtItem *item, const double *information)
{
	const size_t n = (size_t) irt_item_n_parameters(item);
	double rates[IRT_MAX_ITEM_PARAMETERS], sum = 0, squares = 0, step = INFINITY, mean, variance;

	for (size_t i = 0; i < n; i++)
		rates[i] = irt_item_shift_rate(item, (int) i);
	for (int f = 0; f < item->n_factors; f++)
	{
		sum += item->parameters[f] * irt_dot(information + f * n, rates, n);
		squares += item->parameters[f] * irt_item_eta(item, information + f * n);
	}

	const double total = irt_quadratic_form(information, rates, n);
	const double seen_mean = (sum / total - takers->eta_mean) / takers->eta_sd;
	const double seen_variance =
		fmax(squares / total - pow(sum / total, 2), 0) / pow(takers->eta_sd, 2);

	for (int i = 0; total > 0 && i < TAKER_STEPS && step > TAKER_TOLERANCE &&
					weigh_takers(takers, item, &mean, &variance);
		 i++)
	{
		const double before = takers->sd;
		/* The weighted mean follows the takers' by the ratio of the two variances. */
		const double shift = fmin(fmax((seen_mean - mean) * before * before / variance, -1), 1);

		takers->mean += shift;
		takers->sd =
			fmin(fmax(before * sqrt(seen_variance / variance), LEAST_TAKER_SD), MOST_TAKER_SD);
		step = fmax(fabs(shift), fabs(takers->sd - before));
	}
}

/* False if the item has no slope. */
static bool
find_takers(const IrtModel *model, int e, const double *information, double reliability,
			Takers *takers)
{
	const IrtItem *item = &model->group_items[e].item;
	const int n = model->n_factors, group = irt_group_item_group(model, &model->group_items[e]);
	const double *population = irt_population(model, group);
	double variance;

	irt_population_along(model, group, item->parameters, &takers->eta_mean, &variance);
	if (!(variance > 0))
		return false;
	takers->eta_sd = sqrt(variance);
	takers->mean = 0;
	takers->sd = 1;
	for (int f = 0; f < n; f++)
	{
		takers->origin[f] = population[f];
		takers->direction[f] =
			irt_item_eta(item, population + (size_t) (1 + f) * n) / takers->eta_sd;
	}
	place_takers(takers, item, information);

	const double unknown = fmin(1 - reliability, takers->sd * takers->sd);
	const double told = sqrt(fmax(takers->sd * takers->sd - unknown, 0));

	for (int q = 0; q < N_INNER; q++)
		takers->z[q] = takers->mean + told * taker_places + sqrt(unknown) * inner_places[q];
	return true;
}

/*
 * A "cell" is one category for the takers, and has a row of derivatives of its probability: one for
 * each of the item's parameters, then one for each move. The last element is the probability.
 */
typedef struct Cells
{
	size_t n_parameters;
	size_t width;
	size_t n;
	IrtLanes *scratch;
	IrtLanes moved[N_INNER][IRT_N_MOVES]; /* how each move changes the log of a point's weight */
} Cells;

IRT_VECTORIZED static void
start_cells(IrtHost *host, const IrtModel *model, const IrtItem *item, const Takers *takers,
			Cells *cells)
{
	/* Where there are groups, an item's takers stand for theirs. */
	const double centre = model->n_groups > 1 ? takers->mean : 0;
	const IrtLanes middle = takers->z[1] - centre, step = takers->z[1] - takers->z[0];

	cells->n_parameters = (size_t) irt_item_n_parameters(item);
	cells->width = cells->n_parameters + IRT_N_MOVES + 1;
	cells->n = (size_t) item->n_categories;
	cells->scratch = IRT_NEW_RAW(host, IrtLanes, cells->n * N_INNER * (2 + irt_item_n_shape(item)));
	for (int q = 0; q < N_INNER; q++)
	{
		const IrtLanes z = takers->z[q] - centre;

		cells->moved[q][IRT_MOVE_ORIGIN] = z - middle;
		cells->moved[q][IRT_MOVE_UNIT] = z * z - middle * middle - step * step / 3;
	}
}

IRT_VECTORIZED static void
evaluate_cells(const Cells *cells, const Takers *takers, const IrtItem *item, IrtLanes *rows)
{
	const size_t n_factors = (size_t) item->n_factors, n_shape = cells->n_parameters - n_factors;
	IrtLanes *const p = cells->scratch, *const first = p + cells->n * N_INNER;
	IrtLanes *const shape = first + cells->n * N_INNER;
	const double mean = irt_item_eta(item, takers->origin);
	const double sd = irt_item_eta(item, takers->direction);
	IrtLanes etas[N_INNER];

	for (int q = 0; q < N_INNER; q++)
		etas[q] = mean + sd * takers->z[q];
	irt_item_evaluate_unlogged(
		item, (const double *) etas, N_POINTS,
		&(IrtItemValues){N_POINTS, (double *) p, (double *) first, NULL, (double *) shape});
	memset(rows, 0, cells->n * cells->width * sizeof(IrtLanes));
	for (size_t k = 0; k < cells->n; k++, rows += cells->width)
		for (size_t q = 0; q < N_INNER; q++)
		{
			const IrtLanes part = inner_weights[q] * p[k * N_INNER + q];

			for (size_t f = 0; f < n_factors; f++)
				rows[f] += part * first[k * N_INNER + q] *
						   (takers->origin[f] + takers->z[q] * takers->direction[f]);
			for (size_t s = 0; s < n_shape; s++)
				rows[n_factors + s] += part * shape[(k * n_shape + s) * N_INNER + q];
			for (size_t m = 0; m < IRT_N_MOVES; m++)
				rows[cells->n_parameters + m] += part * cells->moved[q][m];
			rows[cells->width - 1] += part;
		}
}

/*
 * The answers' information: a row over the parameters for each parameter and then each move.
 * `weights` become answers over probability.
 */
IRT_VECTORIZED static void
weigh_cells(const Cells *cells, const IrtLanes *rows, double n_answers, IrtLanes *weights,
			double *information)
{
	const size_t n = cells->n_parameters;

	for (size_t c = 0; c < cells->n; c++)
		weights[c] =
			n_answers * taker_shares / (rows[(c + 1) * cells->width - 1] + LEAST_PROBABILITY);
	for (size_t i = 0; i < n + IRT_N_MOVES; i++)
		for (size_t j = 0; j < n && j <= i; j++)
		{
			IrtLanes sum = {0};

			for (size_t c = 0; c < cells->n; c++)
				sum += weights[c] * rows[c * cells->width + i] * rows[c * cells->width + j];
			information[i * n + j] = irt_lanes_sum(&sum);
			if (i < n)
				information[j * n + i] = information[i * n + j];
		}
}

/* A term's variance if the item's direction were known. */
static double
directed_variance(const IrtPooling *pooling, const IrtTerm *term)
{
	return pooling->variances[term->kind] + irt_directed_doubt(term);
}

/* Of the item's posterior, if its direction were known. */
static IrtOwnRoot
posterior_root(const IrtPooling *pooling, int e, size_t n, const double *of_cells)
{
	double *information = IRT_NEW(pooling->host, double, n *(n + 1)),
		   *unwanted = information + n * n;
	IrtTermResidual residual;

	memcpy(information, of_cells, n * n * sizeof(double));
	for (int t = pooling->first_term[e]; t < pooling->first_term[e + 1]; t++)
	{
		irt_term_residual(pooling, e, &pooling->terms[t], &residual);
		irt_add_prior_term(residual.gradient, n, 0,
						   1 / directed_variance(pooling, &pooling->terms[t]), unwanted,
						   information);
	}
	return irt_own_root(pooling, e, information);
}

/* A row for each own parameter: a posterior SD along it, after whitening. */
static double *
posterior_axes(IrtHost *host, const IrtOwnRoot *root)
{
	const size_t n = (size_t) root->n_full;
	double *axes = IRT_NEW(host, double, (root->n_own + 2) * n);
	double *unit = axes + root->n_own * n, *column = unit + n;

	for (size_t i = 0; i < n; i++)
	{
		unit[i] = 1;
		irt_own_whiten(root, unit, column);
		unit[i] = 0;
		for (size_t j = 0; j < (size_t) root->n_own; j++)
			axes[j * n + i] = column[j];
	}
	return axes;
}

/*
 * With p a cell's probability, ' a derivative along the axis and _i any other, the expected third
 * derivative is the sum of (2 p'^2 p_i / p - p'' p_i - 2 p' p'_i) / p.
 */
IRT_VECTORIZED static void
add_along_axis(const Cells *cells, const IrtLanes *rows, const IrtLanes *stepped,
			   const IrtLanes *weights, const double *axis, double *skew)
{
	for (size_t c = 0; c < cells->n; c++)
	{
		const IrtLanes *row = rows + c * cells->width, *next = stepped + c * cells->width;
		IrtLanes first = {0}, second = {0};

		for (size_t i = 0; i < cells->n_parameters; i++)
		{
			first += axis[i] * row[i];
			second += axis[i] * (next[i] - row[i]);
		}

		const IrtLanes common = first * first / (row[cells->width - 1] + LEAST_PROBABILITY) -
								second * (0.5 / DIFFERENCE);

		for (size_t i = 0; i < cells->width - 1; i++)
		{
			const IrtLanes terms =
				weights[c] * (common * row[i] - first * (1 / DIFFERENCE) * (next[i] - row[i]));

			skew[i] += irt_lanes_sum(&terms);
		}
	}
}

/* How well the takers stand for an item's curve, from 0 to 1. */
static double
resolution(const IrtItem *item, const Takers *takers)
{
	const double squared = pow(takers->eta_sd * irt_item_steepness(item) / STEEPEST, 2);

	return 1 / (1 + pow(squared * squared, 2));
}

/* The centres take up one item's worth of it, since they are fitted to the same items. */
static double
share_of_skew(const IrtPooling *pooling, const IrtItem *item, const Takers *takers,
			  double squared_shift)
{
	const bool guesses = irt_family_has(item->family, IRT_GUESSING);
	const double share = pooling->aims ? (guesses ? SHARE_IF_BOUNDED : SHARE_IF_TARGETED)
									   : (irt_thresholds_are_ordered(item) ? SHARE_IF_BOUNDED : 1);

	return share * (1 - 1.0 / pooling->model->n_items) / sqrt(1 + DAMPING * squared_shift) *
		   resolution(item, takers);
}

/*
 * The item stays at its mode. So the part of the skew that would move it by `shift` to its mean
 * goes to the centres of its terms instead.
 */
static void
pull_centres(const IrtPooling *pooling, int e, const double *shift, double share, double *skew,
			 double *pulls)
{
	const IrtItem *item = &pooling->model->group_items[e].item;
	const size_t n = (size_t) irt_item_n_parameters(item);
	IrtTermResidual residual;

	for (int t = pooling->first_term[e]; t < pooling->first_term[e + 1]; t++)
	{
		IrtTerm *term = &pooling->terms[t];
		const double variance = directed_variance(pooling, term);

		irt_term_residual(pooling, e, term, &residual);
		term->skew = irt_dot(residual.gradient, shift, n);
		irt_add_scaled(skew, -term->skew / variance, residual.gradient, n);
		term->skew *= share;
		if (term->kind == IRT_TERM_SLOPE && irt_family_has(item->family, IRT_GUESSING))
			term->skew *= SHARE_FOR_GUESSED_SLOPE;
		if (term->centre < 0)
			continue;

		/* A slope in doubt has little say in the bank's, but a skew either way in its asymptotes.
		 */
		const double pull = term->skew * residual.centre_derivative /
							(term->kind == IRT_TERM_SLOPE ? residual.variance : variance);

		pulls[term->centre] += pull;
	}
}

/*
 * A few answers leave a location far from normal. Laplace's method would put the variance of a thin
 * bank's locations at little over half of what it is, and the slopes would follow. So it is
 * integrated, with the expected log-likelihood about the mode. `variance` is the normal one, given
 * the item's other parameters. Sets the term's skew, and returns the true variance.
 */
IRT_VECTORIZED static double
integrate_location(const IrtPooling *pooling, const IrtItem *item, const Takers *takers,
				   double n_answers, double variance, IrtTerm *term)
{
	const size_t n_points = (size_t) N_NODES * N_POINTS;
	const size_t n_cells = (size_t) item->n_categories * N_NODES;
	IrtLanes *p = IRT_NEW_RAW(pooling->host, IrtLanes, n_cells * (N_INNER + 2));
	IrtLanes *cells = p + n_cells * N_INNER, *logs = cells + n_cells;
	IrtLanes etas[N_NODES][N_INNER];
	double ratios[IRT_LANES] = {0}, total = 0, sum = 0, squares = 0;
	const double sd = sqrt(variance), step = sd / irt_link_steepness(item->link);
	const double of_answers = 1 - variance / directed_variance(pooling, term);

	for (size_t node = 0; node < N_NODES; node++)
		for (size_t q = 0; q < N_INNER; q++)
			etas[node][q] =
				takers->eta_mean + takers->eta_sd * takers->z[q] + node_places[node] * step;
	irt_item_probabilities(item, (const double *) etas, (int) n_points, (double *) p, n_points);
	for (size_t c = 0; c < n_cells; c++, p += N_INNER)
		logs[c] = cells[c] = inner_weights[0] * (p[0] + p[2]) + inner_weights[1] * p[1] + DBL_MIN;
	irt_log((double *) logs, n_cells * IRT_LANES);
	for (size_t node = 1; node < N_NODES; node++)
	{
		IrtLanes gains = {0};

		for (size_t c = 0; c < n_cells; c += N_NODES)
			gains += taker_shares * cells[c] * (logs[c + node] - logs[c]);
		ratios[node] = n_answers * irt_lanes_sum(&gains) +
					   node_places[node] * node_places[node] * of_answers / 2;
	}
	irt_exp(ratios, IRT_LANES);
	for (size_t node = 0; node < N_NODES; node++)
	{
		const double place = node_places[node], weight = node_weights[node] * ratios[node];

		total += weight;
		sum += weight * place;
		squares += weight * place * place;
	}
	term->skew += resolution(item, takers) * (sd * sum / total - term->skew);
	return variance * (squares / total - pow(sum / total, 2));
}

/* Of a location, if the item's other parameters were known. */
static double
variance_alone(const IrtPooling *pooling, const IrtItem *item, const IrtTerm *term,
			   const double *of_cells)
{
	const int n = irt_item_n_parameters(item);
	double rates[IRT_MAX_ITEM_PARAMETERS];

	for (int i = 0; i < n; i++)
		rates[i] = irt_item_shift_rate(item, i) / irt_link_steepness(item->link);
	return 1 /
		   (1 / directed_variance(pooling, term) + irt_quadratic_form(of_cells, rates, (size_t) n));
}

/* Of a term's residual. */
static double
posterior_variance(const IrtPooling *pooling, int e, const IrtTerm *term, const IrtOwnRoot *root)
{
	IrtTermResidual residual;
	double own[IRT_MAX_ITEM_PARAMETERS];

	irt_term_residual(pooling, e, term, &residual);
	irt_own_whiten(root, residual.gradient, own);
	return irt_dot(own, own, (size_t) root->n_own);
}

/* Notes what the answers tell of an item's slopes and location, given their takers' errors. */
static void
measure_terms(const IrtPooling *pooling, int e, const Takers *takers, const IrtOwnRoot *root,
			  const double *of_cells, double n_answers)
{
	const IrtItem *item = &pooling->model->group_items[e].item;

	for (IrtTerm *term = pooling->terms + pooling->first_term[e];
		 term < pooling->terms + pooling->first_term[e + 1]; term++)
		if (term->kind == IRT_TERM_SLOPE || term->kind == IRT_TERM_LOCATION)
		{
			double variance = posterior_variance(pooling, e, term, root);

			if (term->kind == IRT_TERM_LOCATION && variance > NEARLY_NORMAL)
			{
				const double alone = variance_alone(pooling, item, term, of_cells);

				variance +=
					integrate_location(pooling, item, takers, n_answers, alone, term) - alone;
			}
			if (variance > 0)
			{
				term->precision = fmax(1 / variance - 1 / directed_variance(pooling, term), 0);
				term->measured =
					resolution(item, takers) *
					(irt_family_has(item->family, IRT_GUESSING) ? MEASURED_UNDER_GUESSING : 1);
			}
		}
}

bool
irt_item_skew(const IrtPooling *pooling, int e, double n_answers, const double *of_answers,
			  double reliability, double *gradient, double *pulls)
{
	IrtHost *host = pooling->host;
	const IrtItem *item = &pooling->model->group_items[e].item;
	Takers takers;
	Cells cells;

	if (irt_item_n_shape(item) > MOST_SHAPE ||
		!find_takers(pooling->model, e, of_answers, reliability, &takers))
		return false;

	start_cells(host, pooling->model, item, &takers, &cells);

	const size_t n = cells.n_parameters, size = cells.n * cells.width;
	IrtLanes *rows = IRT_NEW_RAW(host, IrtLanes, 2 * size + cells.n), *stepped = rows + size;
	IrtLanes *weights = stepped + size;
	double *of_cells = IRT_NEW_RAW(host, double, (n + IRT_N_MOVES) * n);

	evaluate_cells(&cells, &takers, item, rows);
	weigh_cells(&cells, rows, n_answers, weights, of_cells);

	const IrtOwnRoot root = posterior_root(pooling, e, n, of_cells);

	if (!root.definite)
		return false;

	const double *axes = posterior_axes(host, &root), *end = axes + root.n_own * n;
	const IrtItem near = irt_item_copy(host, item);
	double *shift = IRT_NEW(host, double, n + cells.width), *skew = shift + n;

	for (const double *axis = axes; axis < end; axis += n)
	{
		for (size_t i = 0; i < n; i++)
			near.parameters[i] = item->parameters[i] + DIFFERENCE * axis[i];
		if (!irt_item_admissible(&near))
			return false;
		evaluate_cells(&cells, &takers, &near, stepped);
		add_along_axis(&cells, rows, stepped, weights, axis, skew);
	}
	for (const double *axis = axes; axis < end; axis += n)
		irt_add_scaled(shift, irt_dot(axis, skew, n), axis, n);

	const double share = share_of_skew(pooling, item, &takers, irt_dot(shift, skew, n));

	/* What the answers would take up of that shift. */
	for (size_t i = 0; i < n + IRT_N_MOVES; i++)
		skew[i] -= irt_dot(of_cells + i * n, shift, n);
	pull_centres(pooling, e, shift, share, skew, pulls);
	/* With a common guessing or an upper asymptote, it would raise those and the slopes too far. */
	if (irt_family_restriction(item->family, IRT_GUESSING) != IRT_SHARED &&
		!irt_family_has(item->family, IRT_UPPER))
		measure_terms(pooling, e, &takers, &root, of_cells, n_answers);
	for (size_t i = 0; i < cells.width - 1; i++)
		gradient[i] = share * skew[i];
	if (irt_family_restriction(item->family, IRT_GUESSING) == IRT_SHARED)
		gradient[irt_item_find(item, IRT_GUESSING, -1)] *= SHARE_FOR_COMMON_GUESSING;
	return true;
}
