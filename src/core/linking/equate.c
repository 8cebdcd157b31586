#include "core/linking/equate.h"

#include <math.h>

#include "core/base/vector.h"
#include "core/curves/nesting.h"
#include "core/curves/true_score.h"
#include "core/linking/item_errors.h"
#include "core/linking/line_error.h"
#include "core/linking/one_scale.h"
#include "core/model/along.h"
#include "core/reporting/conversion_table.h"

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
	IrtEquated *rows = IRT_NEW_RAW(host, IrtEquated, scale.n_scores);

	if (!from)
		return NULL;
	for (int s = 0; s < scale.n_scores; s++)
	{
		IrtEquated *row = &rows[s];
		double rise;

		row->sum = scale.lowest + s * scale.step;
		if (!irt_true_score_theta(host, from, row->sum, &row->theta))
			return NULL;
		row->equated = isinf(row->theta) ? beyond_curve(host, to, from, row->sum, row->theta > 0)
										 : irt_form_expected(host, base, row->theta, &rise);
	}
	*n_rows = scale.n_scores;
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
	double *thetas = IRT_NEW_RAW(host, double, n);
	Curve curve = {host, NULL, thetas, n, IRT_NEW_RAW(host, double, n)};
	bool known = false;

	for (int s = 0; s < n; s++)
		thetas[s] = isfinite(rows[s].theta) ? rows[s].theta : 0;

	const Parts *to = parts_of(host, base, fresh, &curve, &known),
				*from = parts_of(host, fresh, base, &curve, &known);

	for (int s = 0; s < n; s++)
	{
		const double rise = irt_sum(from[s].rise, N_STANDINGS),
					 ratio = irt_sum(to[s].rise, N_STANDINGS) / rise;
		const double at[] = {1, thetas[s]},
					 anchors = to[s].variance[ANCHOR] + from[s].variance[ANCHOR];
		const double estimates = anchors > 0 ? anchors / pow(from[s].rise[ANCHOR], 2) : 0;
		const double drift = fmax(0, fabs(irt_line_error_between(apart, at, at)) - estimates);
		const double of_fresh = from[s].variance[OWN] + estimates * pow(from[s].rise[OWN], 2) +
								drift * pow(rise - from[s].rise[IDENTICAL], 2);
		const double variance =
			to[s].variance[OWN] + ratio * ratio * of_fresh +
			pow(1 - ratio, 2) * (to[s].variance[ANCHOR] + to[s].variance[IDENTICAL]);

		rows[s].se =
			known && isfinite(rows[s].theta + rows[s].equated + variance) ? sqrt(variance) : NAN;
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
