#include "core/linking/equate.h"

#include <math.h>

#include "core/base/polynomial.h"
#include "core/base/vector.h"
#include "core/curves/nesting.h"
#include "core/curves/true_score.h"
#include "core/linking/item_errors.h"
#include "core/linking/line_error.h"
#include "core/linking/one_scale.h"
#include "core/model/along.h"
#include "core/reporting/conversion_table.h"

/* So many Chebyshev points give five digits of the errors over so many of an item's logits. */
#define RUN_POINTS 8
#define RUN_LOGITS 1.25

/*
 * A sum that no theta expects, such as one below chance, goes on the line from the two forms' end
 * scores to where their curves give out (Kolen, 1981).
 */
static double
beyond_curve(IrtHost *host, const IrtTrueScores *base, const IrtTrueScores *fresh, double sum,
			 bool above)
{
	const int knot = above ? fresh->ceiling : fresh->floor;
	const double from_end = above ? fresh->form.highest : fresh->form.lowest;
	const double to_end = above ? base->form.highest : base->form.lowest;
	double rise;

	if (sum == from_end)
		return to_end;
	return to_end + (sum - from_end) / (fresh->expected[knot] - from_end) *
						(irt_form_expected(host, &base->form, fresh->thetas[knot], &rise) - to_end);
}

static IrtEquated *
equate_true_scores(IrtHost *host, const IrtForm *base, const IrtForm *fresh, int *n_rows)
{
	IrtSumScale scale;

	/* Each score costs a few dozen times what one step of the recursion does. */
	if (!irt_form_sum_scale(host, fresh, 1000, &scale))
		return NULL;

	const IrtTrueScores *to = irt_true_scores_new(host, base);
	const IrtTrueScores *from = to ? irt_true_scores_new(host, fresh) : NULL;
	const int n = scale.n_scores;
	IrtEquated *rows = IRT_NEW_RAW(host, IrtEquated, n);
	double *sums = IRT_NEW_RAW(host, double, n), *thetas = IRT_NEW_RAW(host, double, n);
	double *expected = IRT_NEW_RAW(host, double, n), *rises = IRT_NEW_RAW(host, double, n);

	for (int s = 0; s < n; s++)
		sums[s] = scale.lowest + s * scale.step;
	if (!from || !irt_true_score_thetas(host, from, sums, n, thetas))
		return NULL;
	for (int s = 0; s < n; s++)
	{
		rows[s] = (IrtEquated){.sum = sums[s], .theta = thetas[s]};
		thetas[s] = isinf(thetas[s]) ? 0 : thetas[s];
	}
	irt_form_curve(host, base, thetas, n, expected, rises);
	for (int s = 0; s < n; s++)
		rows[s].equated = isinf(rows[s].theta)
							  ? beyond_curve(host, to, from, sums[s], rows[s].theta > 0)
							  : expected[s];
	*n_rows = n;
	return rows;
}

/* The score with this share of persons below it, or above it, each sum spread over its step. */
static double
quantile(const IrtSumScores *scores, double share, bool above)
{
	const int n = scores->scale.n_scores;
	int low = 0, high = n - 1; /* counted from the end that the share is at */

	while (low < high)
	{
		const int middle = (low + high + 1) / 2;

		if ((above ? scores->rows[n - 1 - middle].above : scores->rows[middle].below) < share)
			low = middle;
		else
			high = middle - 1;
	}

	const IrtSumScore *row = &scores->rows[above ? n - 1 - low : low];
	const double inside = share - (above ? row->above : row->below);
	const double fraction = row->probability > 0 ? fmin(inside / row->probability, 1) : 0.5;

	return row->sum + (above ? -1 : 1) * (fraction - 0.5) * scores->scale.step;
}

/* Leaves each sum's posterior mean in `theta`. */
static IrtEquated *
equate_observed_scores(IrtHost *host, const IrtForm *base, const IrtForm *fresh, int *n_rows)
{
	IrtForm target = *base;
	IrtSumScores from, to;

	target.population = fresh->population;
	if (!irt_form_sum_scores(host, fresh, &from) || !irt_form_sum_scores(host, &target, &to))
		return NULL;

	IrtEquated *rows = IRT_NEW_RAW(host, IrtEquated, from.scale.n_scores);

	for (int s = 0; s < from.scale.n_scores; s++)
	{
		const IrtSumScore *row = &from.rows[s];
		const double tail = fmin(row->below, row->above) + row->probability / 2;

		rows[s] = (IrtEquated){
			row->sum, tail > IRT_RAREST_SUM ? quantile(&to, tail, row->above < row->below) : NAN,
			row->theta};
	}
	*n_rows = from.scale.n_scores;
	return rows;
}

typedef struct Curve
{
	IrtHost *host;
	const IrtForm *form;
	const double *thetas;
	int n;
	double *rises;
} Curve;

static void
expected_scores(void *context, const IrtItem *item, double *values)
{
	Curve *curve = context;

	memset(values, 0, curve->n * sizeof(double));
	memset(curve->rises, 0, curve->n * sizeof(double));
	irt_form_add_expected(curve->host, curve->form, item, curve->thetas, curve->n, values,
						  curve->rises);
}

static const IrtModel *
on_its_factor(IrtHost *host, const IrtForm *form)
{
	return irt_model_along(host, form->model, irt_form_factor(form));
}

/* How a form's item stands to the other form. */
typedef enum Standing
{
	OWN,
	ANCHOR,    /* in both, from two calibrations */
	IDENTICAL, /* in both, from one */
	N_STANDINGS
} Standing;

static Standing
standing_in(const IrtForm *other, IrtKey key, const IrtItem *item)
{
	const int i = irt_key_find(other->model->keys, other->model->n_items, key);
	const int e = i < 0 ? -1 : irt_model_group_item(other->model, i, other->group);
	const IrtItem *twin = e < 0 ? NULL : &other->model->group_items[e].item;
	const int n = irt_item_n_parameters(item);

	if (!twin)
		return OWN;
	return n == irt_item_n_parameters(twin) &&
				   memcmp(item->parameters, twin->parameters, n * sizeof(double)) == 0
			   ? IDENTICAL
			   : ANCHOR;
}

/* A form's expected sum at one theta, by standing: its derivative, and the variance from each
 * item's own error. */
typedef struct Parts
{
	double rise[N_STANDINGS];
	double variance[N_STANDINGS];
} Parts;

/*
 * A specific factor's error moves all its items at once. `moved` sums, by theta, standing and
 * factor, what that does to the items so far. This adds the new item's covariance with them.
 */
static void
add_specific_error(const IrtForm *form, int j, const Curve *curve, const double *scale_error,
				   Standing standing, double *moved, Parts *parts)
{
	const IrtItem *item = &irt_form_group_item(form, j)->item;
	const int n = item->n_factors, general = irt_form_factor(form);
	const double slope = form->items[j]->parameters[0];

	for (int f = 0; f < n && slope != 0; f++)
	{
		if (f == general || item->parameters[f] == 0)
			continue;

		const IrtLineError error = irt_specific_error(form->model, scale_error, general, f);

		for (int s = 0; s < curve->n; s++)
		{
			const double rate = curve->rises[s] * item->parameters[f] / slope;
			const double at[] = {1, curve->thetas[s]};
			double *before = &moved[((size_t) s * N_STANDINGS + standing) * n + f];

			parts[s].variance[standing] +=
				2 * rate * *before * irt_line_error_between(error, at, at);
			*before += rate;
		}
	}
}

static Parts *
parts_of(IrtHost *host, const IrtForm *form, const IrtForm *other, Curve *curve, bool *known)
{
	const IrtModel *model = form->model;
	const IrtLineError shared = irt_line_error_of(host, on_its_factor(host, form));
	const int n = curve->n;
	Parts *parts = IRT_NEW(host, Parts, n);
	const double *scale_error = irt_scale_error(host, model);
	double *moved = IRT_NEW(host, double, (size_t) n *N_STANDINGS * model->n_factors);

	curve->form = form;
	for (int j = 0; j < form->n_items; j++)
	{
		const IrtMark mark = irt_mark(host);
		const IrtGroupItem *group_item = irt_form_group_item(form, j);
		const Standing standing = standing_in(other, model->keys[form->keys[j]], &group_item->item);
		const IrtItemErrors errors =
			irt_item_errors(host, model, group_item, expected_scores, curve, n);

		/* The rises are left at parameters that differ from the item's by a negligible step. */
		for (int s = 0; s < n; s++)
		{
			const double rise = curve->rises[s];
			const double rates[] = {rise, rise * curve->thetas[s]};

			parts[s].rise[standing] += rise;
			parts[s].variance[standing] +=
				fmax(0, irt_errors_between(&errors, s, s) -
							(errors.with_scale ? irt_line_error_between(shared, rates, rates) : 0));
		}
		add_specific_error(form, j, curve, scale_error, standing, moved, parts);
		*known |= errors.covariance != NULL;
		irt_release(host, mark);
		host->poll(host);
	}
	return parts;
}

/* How a sum's parts follow from those at some neighbouring points of the curve. */
typedef struct Reading
{
	int first;
	int n;
	double weights[RUN_POINTS];
} Reading;

static double
steepness(const IrtForm *form)
{
	double most = 0;

	for (int j = 0; j < form->n_items; j++)
		most = fmax(most,
					fabs(form->items[j]->parameters[0]) * irt_item_total_steepness(form->items[j]));
	return most;
}

/*
 * The sums of a long test lie far closer together than any item's curve bends. So a run of them
 * shares a few points, and any other sum has its own. Returns the number of points, at most n.
 */
static int
place_points(const double *thetas, int n, double width, double *points, Reading *readings)
{
	int n_points = 0;

	for (int s = 0; s < n;)
	{
		const double low = thetas[s];
		double unit[RUN_POINTS];
		int end = s + 1;

		while (end < n && thetas[end] > thetas[end - 1] && thetas[end] - low <= width)
			end++;
		if (end - s <= RUN_POINTS)
		{
			readings[s++] = (Reading){n_points, 1, {1}};
			points[n_points++] = low;
			continue;
		}
		for (int i = 0; i < RUN_POINTS; i++)
		{
			unit[i] = (1 - cos(M_PI * (i + 0.5) / RUN_POINTS)) / 2;
			points[n_points + i] = low + unit[i] * (thetas[end - 1] - low);
		}
		for (; s < end; s++)
		{
			readings[s] = (Reading){n_points, RUN_POINTS};
			irt_lagrange_weights(unit, RUN_POINTS, (thetas[s] - low) / (thetas[end - 1] - low),
								 readings[s].weights);
		}
		n_points += RUN_POINTS;
	}
	return n_points;
}

static Parts
read_parts(const Parts *at_points, const Reading *reading)
{
	Parts parts = {0};

	for (int i = 0; i < reading->n; i++)
	{
		irt_add_scaled(parts.rise, reading->weights[i], at_points[reading->first + i].rise,
					   N_STANDINGS);
		irt_add_scaled(parts.variance, reading->weights[i], at_points[reading->first + i].variance,
					   N_STANDINGS);
	}
	return parts;
}

/*
 * The delta method. An error of the scale that both forms share changes no equated score, so only
 * what one has beyond the other counts: that is the linking's. As far as it comes from the anchors'
 * estimates it cancels on the anchors themselves, and moves only the new form's own items.
 */
static void
add_errors(IrtHost *host, const IrtForm *base, const IrtForm *fresh, IrtEquated *rows, int n)
{
	const IrtLineError apart =
		irt_line_error_sum(irt_line_error_of(host, on_its_factor(host, fresh)), -1,
						   irt_line_error_of(host, on_its_factor(host, base)));
	double *thetas = IRT_NEW_RAW(host, double, n), *points = IRT_NEW_RAW(host, double, n);
	Reading *readings = IRT_NEW_RAW(host, Reading, n);
	Curve curve = {host, NULL, points, 0, IRT_NEW_RAW(host, double, n)};
	bool known = false;

	for (int s = 0; s < n; s++)
		thetas[s] = isfinite(rows[s].theta) ? rows[s].theta : 0;
	curve.n = place_points(thetas, n, RUN_LOGITS / fmax(steepness(base), steepness(fresh)), points,
						   readings);

	const Parts *of_base = parts_of(host, base, fresh, &curve, &known),
				*of_new = parts_of(host, fresh, base, &curve, &known);

	for (int s = 0; s < n; s++)
	{
		const Parts to = read_parts(of_base, &readings[s]), from = read_parts(of_new, &readings[s]);
		const double rise = irt_sum(from.rise, N_STANDINGS),
					 ratio = irt_sum(to.rise, N_STANDINGS) / rise;
		const double at[] = {1, thetas[s]}, anchors = to.variance[ANCHOR] + from.variance[ANCHOR];
		const double estimates = anchors > 0 ? anchors / pow(from.rise[ANCHOR], 2) : 0;
		const double drift = fmax(0, fabs(irt_line_error_between(apart, at, at)) - estimates);
		const double of_fresh = from.variance[OWN] + estimates * pow(from.rise[OWN], 2) +
								drift * pow(rise - from.rise[IDENTICAL], 2);
		const double variance = to.variance[OWN] + ratio * ratio * of_fresh +
								pow(1 - ratio, 2) * (to.variance[ANCHOR] + to.variance[IDENTICAL]);

		rows[s].se = known && isfinite(rows[s].theta + rows[s].equated + variance)
						 ? sqrt(fmax(variance, 0))
						 : NAN;
	}
}

IrtEquated *
irt_equate_models(IrtHost *host, const IrtModel *base, const IrtModel *fresh,
				  const IrtEquating *how, int *n_rows)
{
	IrtForm to, from;

	if (!irt_form_on_factor(host, base, how->base_group, true, how->factor, "equating", &to) ||
		!irt_form_on_factor(host, fresh, how->fresh_group, !how->observed_scores, how->factor,
							"equating", &from) ||
		!irt_require_whole_sums(host, base) || !irt_require_whole_sums(host, fresh) ||
		(how->check_scale &&
		 !irt_require_one_scale(host, on_its_factor(host, &to), on_its_factor(host, &from))))
		return NULL;

	IrtEquated *rows = (how->observed_scores ? equate_observed_scores
											 : equate_true_scores)(host, &to, &from, n_rows);

	if (rows)
		add_errors(host, &to, &from, rows, *n_rows);
	for (int s = 0; rows && how->observed_scores && s < *n_rows; s++)
		rows[s].theta = NAN;
	return rows;
}
