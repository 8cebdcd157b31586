#include "core/fitting/search/pooling_skew.h"

#include <float.h>
#include <math.h>

#include "core/base/vector.h"
#include "core/fitting/search/pooling_evidence.h"
#include "core/items/link.h"

/* The takers, by what their other answers tell: at even steps of its SD, out to 2.7 SDs. */
#define N_TAKERS 7
#define TAKER_STEP 0.9

/* Each taker's theta has three points, by the rule of Gauss and Hermite. */
#define N_INNER 3
#define N_POINTS (N_TAKERS * N_INNER)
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
 * Under guessing, what the takers show of a term would make a sparse bank's slopes a tenth too
 * steep, and the information at the mode a tenth too flat. Each has this share.
 */
#define MEASURED_UNDER_GUESSING 0.5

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
	double shares[N_TAKERS];
	double z[N_POINTS];
} Takers;

static double
taker_place(int taker)
{
	return (taker - (N_TAKERS - 1) / 2.0) * TAKER_STEP;
}

/* The mean and variance of z over the takers, weighted by their information. */
static bool
weigh_takers(const Takers *takers, const IrtItem *item, double *mean, double *variance)
{
	double etas[N_TAKERS], total = 0, sum = 0, squares = 0;
	IrtItemMoments moments[N_TAKERS];

	for (int t = 0; t < N_TAKERS; t++)
		etas[t] = takers->eta_mean + takers->eta_sd * (takers->mean + takers->sd * taker_place(t));
	irt_item_moments(item, etas, N_TAKERS, moments);
	for (int t = 0; t < N_TAKERS; t++)
	{
		const double weight = takers->shares[t] * moments[t].information;

		total += weight;
		sum += weight * taker_place(t);
		squares += weight * taker_place(t) * taker_place(t);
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
	for (int t = 0; t < N_TAKERS; t++)
		takers->shares[t] = TAKER_STEP * exp(-pow(taker_place(t), 2) / 2) / sqrt(2 * M_PI);
	place_takers(takers, item, information);

	const double unknown = fmin(1 - reliability, takers->sd * takers->sd);
	const double told = sqrt(fmax(takers->sd * takers->sd - unknown, 0));

	for (int q = 0; q < N_POINTS; q++)
		takers->z[q] = takers->mean + told * taker_place(q / N_INNER) +
					   sqrt(unknown) * inner_places[q % N_INNER];
	return true;
}

/*
 * A "cell" is one category for one taker, and has a row of derivatives of its probability: one for
 * each of the item's parameters, then one for each move. The last element is the probability.
 */
typedef struct Cells
{
	size_t n_parameters;
	size_t width;
	size_t n;
	double *scratch;
	double moved[N_POINTS][IRT_N_MOVES]; /* how each move changes the log of a point's weight */
} Cells;

static Cells
new_cells(IrtHost *host, const IrtModel *model, const IrtItem *item, const Takers *takers)
{
	const size_t n = (size_t) irt_item_n_parameters(item);
	Cells cells = {
		n, n + IRT_N_MOVES + 1, (size_t) item->n_categories * N_TAKERS,
		IRT_NEW_RAW(host, double,
					(size_t) item->n_categories *N_POINTS *(2 + irt_item_n_shape(item)))};
	/* Where there are groups, an item's takers stand for theirs. */
	const double centre = model->n_groups > 1 ? takers->mean : 0;

	for (int q = 0; q < N_POINTS; q++)
	{
		const double middle = takers->z[q - q % N_INNER + 1], z = takers->z[q];
		const double variance = pow(takers->z[1] - takers->z[0], 2) / 3;

		cells.moved[q][IRT_MOVE_ORIGIN] = z - middle;
		cells.moved[q][IRT_MOVE_UNIT] = pow(z - centre, 2) - pow(middle - centre, 2) - variance;
	}
	return cells;
}

static void
evaluate_cells(const Cells *cells, const Takers *takers, const IrtItem *item, double *rows)
{
	const size_t n_factors = (size_t) item->n_factors, n_shape = cells->n_parameters - n_factors;
	const size_t size = cells->n * N_INNER;
	const IrtItemValues values = {N_POINTS, cells->scratch, cells->scratch + size, NULL,
								  cells->scratch + 2 * size};
	const double mean = irt_item_eta(item, takers->origin);
	const double sd = irt_item_eta(item, takers->direction);
	double etas[N_POINTS];

	for (int q = 0; q < N_POINTS; q++)
		etas[q] = mean + sd * takers->z[q];
	irt_item_evaluate(item, etas, N_POINTS, &values);
	irt_exp(values.log_p, size);
	memset(rows, 0, cells->n * cells->width * sizeof(double));
	for (size_t k = 0; k < (size_t) item->n_categories; k++)
		for (size_t q = 0; q < N_POINTS; q++)
		{
			double *row = rows + (k * N_TAKERS + q / N_INNER) * cells->width;
			const double p = inner_weights[q % N_INNER] * values.log_p[k * N_POINTS + q];

			for (size_t f = 0; f < n_factors; f++)
				row[f] += p * values.first[k * N_POINTS + q] *
						  (takers->origin[f] + takers->z[q] * takers->direction[f]);
			for (size_t s = 0; s < n_shape; s++)
				row[n_factors + s] += p * values.shape[(k * n_shape + s) * N_POINTS + q];
			for (size_t m = 0; m < IRT_N_MOVES; m++)
				row[cells->n_parameters + m] += p * cells->moved[q][m];
			row[cells->width - 1] += p;
		}
}

/* A term's variance if the item's direction were known. */
static double
directed_variance(const IrtPooling *pooling, const IrtTerm *term)
{
	return pooling->variances[term->kind] + irt_directed_doubt(term);
}

/* Of the item's posterior, if its direction were known. `weights` are answers over probability. */
static IrtOwnRoot
posterior_root(const IrtPooling *pooling, int e, const Cells *cells, const double *rows,
			   const double *weights)
{
	const size_t n = cells->n_parameters;
	double *information = IRT_NEW(pooling->host, double, n *(n + 1)),
		   *unwanted = information + n * n;
	IrtTermResidual residual;

	for (size_t c = 0; c < cells->n; c++)
		irt_add_prior_term(rows + c * cells->width, n, 0, weights[c], unwanted, information);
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
static void
add_along_axis(const Cells *cells, const double *rows, const double *stepped, const double *weights,
			   const double *axis, double *skew)
{
	for (size_t c = 0; c < cells->n; c++)
	{
		const double *row = rows + c * cells->width, *next = stepped + c * cells->width;
		double first = 0, second = 0;

		for (size_t i = 0; i < cells->n_parameters; i++)
		{
			first += axis[i] * row[i];
			second += axis[i] * (next[i] - row[i]) / DIFFERENCE;
		}

		const double common =
			first * first / (row[cells->width - 1] + LEAST_PROBABILITY) - second / 2;

		for (size_t i = 0; i < cells->width - 1; i++)
			skew[i] += weights[c] * (common * row[i] - first / DIFFERENCE * (next[i] - row[i]));
	}
}

/* How well the takers stand for an item's curve, from 0 to 1. */
static double
resolution(const IrtItem *item, const Takers *takers)
{
	return 1 / (1 + pow(takers->eta_sd * irt_item_steepness(item) / STEEPEST, 8));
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
static double
integrate_location(const IrtPooling *pooling, const IrtItem *item, const Takers *takers,
				   double n_answers, double variance, IrtTerm *term)
{
	const size_t n_points = (size_t) N_NODES * N_POINTS;
	const size_t n_cells = (size_t) item->n_categories * N_NODES * N_TAKERS;
	double *p = IRT_NEW_RAW(pooling->host, double, n_cells *(N_INNER + 2));
	double *cells = p + n_cells * N_INNER, *logs = cells + n_cells;
	double etas[N_NODES * N_POINTS], logliks[N_NODES] = {0}, total = 0, sum = 0, squares = 0;
	const double sd = sqrt(variance), step = sd / irt_link_steepness(item->link);

	for (size_t node = 0; node < N_NODES; node++)
		for (size_t q = 0; q < N_POINTS; q++)
			etas[node * N_POINTS + q] =
				takers->eta_mean + takers->eta_sd * takers->z[q] + node_places[node] * step;
	irt_item_probabilities(item, etas, (int) n_points, p, n_points);
	for (size_t c = 0; c < n_cells; c++, p += N_INNER)
		logs[c] = cells[c] = inner_weights[0] * (p[0] + p[2]) + inner_weights[1] * p[1] + DBL_MIN;
	irt_log(logs, n_cells);
	for (size_t c = 0; c < n_cells; c += (size_t) N_NODES * N_TAKERS)
		for (size_t node = 0; node < N_NODES; node++)
			for (size_t t = 0; t < N_TAKERS; t++)
				logliks[node] += takers->shares[t] * cells[c + t] * logs[c + node * N_TAKERS + t];
	for (size_t node = 0; node < N_NODES; node++)
	{
		const double place = node_places[node];
		const double weight =
			node_weights[node] *
			exp(n_answers * (logliks[node] - logliks[0]) +
				place * place * (1 - variance / directed_variance(pooling, term)) / 2);

		total += weight;
		sum += weight * place;
		squares += weight * place * place;
	}
	term->skew += resolution(item, takers) * (sd * sum / total - term->skew);
	return variance * (squares / total - pow(sum / total, 2));
}

/* Of a location, if the item's other parameters were known. `weights` are as above. */
static double
variance_alone(const IrtPooling *pooling, const IrtItem *item, const IrtTerm *term,
			   const Cells *cells, const double *rows, const double *weights)
{
	double rates[IRT_MAX_ITEM_PARAMETERS], precision = 1 / directed_variance(pooling, term);

	for (size_t i = 0; i < cells->n_parameters; i++)
		rates[i] = irt_item_shift_rate(item, (int) i) / irt_link_steepness(item->link);
	for (size_t c = 0; c < cells->n; c++)
	{
		const double change = irt_dot(rows + c * cells->width, rates, cells->n_parameters);

		precision += weights[c] * change * change;
	}
	return 1 / precision;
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
			  const Cells *cells, const double *rows, const double *weights, double n_answers)
{
	const IrtItem *item = &pooling->model->group_items[e].item;

	for (IrtTerm *term = pooling->terms + pooling->first_term[e];
		 term < pooling->terms + pooling->first_term[e + 1]; term++)
		if (term->kind == IRT_TERM_SLOPE || term->kind == IRT_TERM_LOCATION)
		{
			double variance = posterior_variance(pooling, e, term, root);

			if (term->kind == IRT_TERM_LOCATION && variance > NEARLY_NORMAL)
			{
				const double alone = variance_alone(pooling, item, term, cells, rows, weights);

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

	if (irt_item_n_shape(item) > MOST_SHAPE ||
		!find_takers(pooling->model, e, of_answers, reliability, &takers))
		return false;

	const Cells cells = new_cells(host, pooling->model, item, &takers);
	const size_t n = cells.n_parameters, size = cells.n * cells.width;
	double *rows = IRT_NEW_RAW(host, double, 2 * size + cells.n), *stepped = rows + size;
	double *weights = stepped + size;

	evaluate_cells(&cells, &takers, item, rows);
	for (size_t c = 0; c < cells.n; c++)
		weights[c] = n_answers * takers.shares[c % N_TAKERS] /
					 (rows[(c + 1) * cells.width - 1] + LEAST_PROBABILITY);

	const IrtOwnRoot root = posterior_root(pooling, e, &cells, rows, weights);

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
	for (size_t c = 0; c < cells.n; c++)
		irt_add_scaled(skew, -weights[c] * irt_dot(rows + c * cells.width, shift, n),
					   rows + c * cells.width, cells.width - 1);
	pull_centres(pooling, e, shift, share, skew, pulls);
	measure_terms(pooling, e, &takers, &root, &cells, rows, weights, n_answers);
	for (size_t i = 0; i < cells.width - 1; i++)
		gradient[i] = share * skew[i];
	if (irt_family_restriction(item->family, IRT_GUESSING) == IRT_SHARED)
		gradient[irt_item_find(item, IRT_GUESSING, -1)] *= SHARE_FOR_COMMON_GUESSING;
	return true;
}
