#include "core/linking/link_error.h"

#include "core/base/distributions.h"
#include "core/base/vector.h"
#include "core/linking/item_errors.h"
#include "core/model/estimates.h"

#define NODES IRT_LINK_NODES
#define STEP 1e-6 /* of a forward difference, in base SDs */

/* The study `drift` chose these. Items mostly shift, so the shift gets most of the test's level. */
#define LEVEL 0.05
#define SHIFT_SHARE 0.8
#define LEAST_DRIFT 0.02 /* smaller gaps between probabilities do not matter */
#define LEAST_RATIO 1.5  /* to the median drift, for when all anchors move a little */
#define GROSS_DRIFT 0.05 /* with the next, the rule for drift that the test cannot see */
#define GROSS_RATIO 3.0

/*
 * A dropped anchor may be the far end of random drift. So it counts towards that, as if it lay no
 * further off than this many errors, or times the furthest kept one. Chosen by the study `linking`.
 */
#define FURTHEST_SES 3.0
#define FURTHEST_RATIO 2.0

#define LEAST_VARIANCE 1e-10

/* Moves of the scale, in base SDs and about the base mean. */
enum
{
	SHIFT,
	STRETCH
};

/* How a method turns an item, once it is on the base scale, into two numbers. */
typedef struct Summary
{
	IrtHost *host;
	const IrtAnchors *anchors;
	IrtLinkMethod method;
	double mean_difficulty; /* for the moment methods */
	double total_rise[NODES];
	double *weights; /* for the others: categories x nodes */
	IrtLinking to_base;
} Summary;

static void
summarise(void *context, const IrtItem *item, double *values)
{
	const Summary *summary = context;
	const IrtLinking to_base = summary->to_base;
	const IrtMark mark = irt_mark(summary->host);

	values[0] = values[1] = 0;
	if (summary->method >= IRT_HAEBARA)
	{
		double etas[NODES], p[IRT_MAX_CATEGORIES * NODES];

		for (int q = 0; q < NODES; q++)
			etas[q] = item->parameters[0] * (summary->anchors->thetas[q] - to_base.intercept) /
					  to_base.slope;
		irt_item_probabilities(item, etas, NODES, p, NODES);
		for (int q = 0; q < NODES; q++)
		{
			double sum = 0;

			for (int k = 0; k < item->n_categories; k++)
				sum += summary->weights[k * NODES + q] * p[k * NODES + q];
			values[0] += sum;
			values[1] += sum * irt_link_node(q);
		}
		return;
	}

	const double *thresholds =
		irt_group_item_summary(summary->host, &(IrtGroupItem){.item = *item}).thresholds;

	for (int k = 0; k < item->n_categories - 1; k++)
	{
		const double deviation =
			to_base.slope * thresholds[k] + to_base.intercept - summary->mean_difficulty;

		values[0] += isnan(deviation) ? 0 : deviation;
		values[1] += isnan(deviation) ? 0 : deviation * deviation;
	}
	if (summary->method == IRT_MEAN_MEAN)
		values[1] = irt_anchor_steepness(item) / fabs(to_base.slope);
	irt_release(summary->host, mark);
}

/* One anchor's two gaps: the new item's summary less the base item's. */
typedef struct Gaps
{
	double values[2];
	double rates[2][2];      /* by gap, and by move of the new item */
	double covariance[2][2]; /* without the error that each model's items share */
	bool known;              /* either model says something of that */
} Gaps;

/* An error of one model's scale, as one of those moves. */
static IrtLineError
as_moves(const IrtAnchors *anchors, int side, IrtLinking linking, IrtLineError error)
{
	const IrtTrait *unit = &anchors->population;

	if (side == 1)
		error = irt_line_error_moved(error, linking.slope, linking.intercept);
	return irt_line_error_moved(error, 1 / unit->sd, -unit->mean / unit->sd);
}

/* What one model's items share, where they have this error of a link to its scale. */
static IrtLineError
shared_error(IrtHost *host, const IrtAnchors *anchors, int side, IrtLinking linking,
			 const double link_se[2])
{
	double link[4] = {0};

	irt_scale_error_add_link(anchors->models[side], link_se, link);
	return as_moves(anchors, side, linking,
					irt_line_error_sum(irt_line_error_of(host, anchors->models[side]), 1,
									   (IrtLineError){link[0], link[1], link[3]}));
}

static void
add_side(Summary *summary, const IrtAnchor *anchor, int side, IrtLinking linking, Gaps *gaps)
{
	const IrtTrait *unit = &summary->anchors->population;
	const IrtLineError shared =
		shared_error(summary->host, summary->anchors, side, linking, anchor->sides[side]->link_se);
	const IrtLinking from = summary->to_base = side == 1 ? linking : (IrtLinking){1, 0};
	const IrtLinking moved[] = {
		{from.slope, from.intercept + STEP * unit->sd},
		{from.slope * (1 + STEP), from.intercept + STEP * (from.intercept - unit->mean)}};
	const IrtItemErrors errors = irt_item_errors(summary->host, summary->anchors->models[side],
												 anchor->sides[side], summarise, summary, 2);
	double own[2][2];

	for (int move = SHIFT; move <= STRETCH; move++)
	{
		double values[2];

		summary->to_base = moved[move];
		summarise(summary, &anchor->sides[side]->item, values);
		for (int i = 0; i < 2; i++)
			gaps->rates[i][move] = (values[i] - errors.values[i]) / STEP;
	}
	for (int i = 0; i < 2; i++)
		for (int j = 0; j < 2; j++)
		{
			const double total = irt_errors_between(&errors, i, j);

			own[i][j] = total - (errors.with_scale ? irt_line_error_between(shared, gaps->rates[i],
																			gaps->rates[j])
												   : 0);
			if (i == j)
				own[i][i] = fmax(own[i][i], IRT_LEAST_OWN_SHARE * total);
		}

	const double most = (1 - IRT_LEAST_OWN_SHARE / 2) * sqrt(own[0][0] * own[1][1]);

	for (int i = 0; i < 2; i++)
	{
		gaps->values[i] += side == 1 ? errors.values[i] : -errors.values[i];
		gaps->covariance[i][i] += own[i][i];
		gaps->covariance[i][1 - i] += fmax(-most, fmin(own[0][1], most));
	}
	gaps->known |= errors.covariance != NULL;
}

/* What the summaries need from all the kept anchors together. */
static void
prepare(Summary *summary, IrtLinking linking)
{
	const IrtAnchors *anchors = summary->anchors;
	int n_difficulties = 0;
	double total = 0, values[2];

	summary->to_base = (IrtLinking){1, 0};
	for (const IrtAnchor *anchor = anchors->list; anchor < anchors->list + anchors->n; anchor++)
		if (anchor->weight > 0 && summary->method == IRT_STOCKING_LORD)
		{
			irt_anchor_rises(anchors, anchor, linking, summary->weights);
			for (size_t k = 0; k < (size_t) anchor->base->n_categories; k++)
				irt_add_scaled(summary->total_rise, anchor->points[k], summary->weights + k * NODES,
							   NODES);
		}
		else if (anchor->weight > 0 && summary->method == IRT_MEAN_SIGMA)
		{
			summarise(summary, anchor->base, values);
			total += values[0];
			n_difficulties += anchor->base->n_categories - 1;
		}
	summary->mean_difficulty = n_difficulties > 0 ? total / n_difficulties : 0;
}

static Gaps *
measure_gaps(IrtHost *host, const IrtAnchors *anchors, IrtLinkMethod method, IrtLinking linking)
{
	Gaps *gaps = IRT_NEW(host, Gaps, anchors->n);
	Summary summary = {host, anchors, method,
					   .weights = IRT_NEW_RAW(host, double, IRT_MAX_CATEGORIES *NODES)};

	prepare(&summary, linking);
	for (int a = 0; a < anchors->n; a++)
	{
		const IrtAnchor *anchor = &anchors->list[a];
		const IrtMark mark = irt_mark(host);

		host->poll(host);
		if (method == IRT_HAEBARA)
			irt_anchor_rises(anchors, anchor, linking, summary.weights);
		for (int i = 0; i < anchor->base->n_categories * NODES; i++)
			summary.weights[i] =
				anchors->weights[i % NODES] *
				(method == IRT_HAEBARA ? summary.weights[i]
									   : anchor->points[i / NODES] * summary.total_rise[i % NODES]);

		/* The new side comes last, and leaves its rates. */
		add_side(&summary, anchor, 0, linking, &gaps[a]);
		add_side(&summary, anchor, 1, linking, &gaps[a]);

		/* A fit's scale error includes the mean of its anchors' errors. Theirs do not. */
		if (anchors->models[0]->fit && !irt_group_item_estimated(anchor->sides[0]) &&
			anchor->sides[0]->covariance && anchors->n > 1)
			for (int i = 0; i < 4; i++)
				gaps[a].covariance[i / 2][i % 2] *= anchors->n / (anchors->n - 1.0);
		irt_release(host, mark);
	}
	return gaps;
}

/* A move that an anchor alone shows. It estimates along[SHIFT] * shift + along[STRETCH] * stretch.
 */
typedef struct Move
{
	double value;
	double precision; /* 0 if it shows nothing */
	double along[2];
} Move;

/* The two moves that would close an anchor's gaps. The shift is taken where their errors are
 * unrelated. */
static void
find_moves(const Gaps *gaps, bool unit_slopes, Move *moves)
{
	const double(*r)[2] = gaps->rates, determinant = r[0][0] * r[1][1] - r[0][1] * r[1][0];
	const double stretch[] = {-r[1][0] / determinant, r[0][0] / determinant};
	double shift[] = {1 / r[0][0], 0}, towards[2];

	for (int i = 0; i < 2; i++)
		towards[i] = irt_dot(gaps->covariance[i], stretch, 2);

	const double variance = irt_dot(stretch, towards, 2);

	if (!unit_slopes && variance > LEAST_VARIANCE)
		irt_add_scaled(shift, -irt_dot(shift, towards, 2) / variance, stretch, 2);
	moves[SHIFT] =
		(Move){irt_dot(shift, gaps->values, 2),
			   1 / fmax(irt_quadratic_form(&gaps->covariance[0][0], shift, 2), LEAST_VARIANCE),
			   {1, unit_slopes ? 0 : shift[0] * r[0][1] + shift[1] * r[1][1]}};
	moves[STRETCH] =
		(Move){irt_dot(stretch, gaps->values, 2), 1 / fmax(variance, LEAST_VARIANCE), {0, 1}};
	for (int m = SHIFT; m <= STRETCH; m++)
		if (!isfinite(moves[m].value + moves[m].along[STRETCH]) || (unit_slopes && m == STRETCH))
			moves[m] = (Move){0};
}

/* The normal equations of the line through the kept anchors' moves. */
typedef struct Line
{
	double matrix[2][2];
	double sums[2];
} Line;

typedef struct Scatter
{
	const Gaps *gaps;
	Move (*moves)[2];
	Line line;
} Scatter;

static void
weigh_in(Line *line, const Move *moves, double sign)
{
	for (const Move *move = moves; move < moves + 2; move++)
		for (int i = 0; i < 2; i++)
		{
			line->sums[i] += sign * move->precision * move->along[i] * move->value;
			for (int j = 0; j < 2; j++)
				line->matrix[i][j] += sign * move->precision * move->along[i] * move->along[j];
		}
}

/* How far a move lies from the line, and the variance of the line there. */
static double
residual(const Line *line, const Move *move, double *variance)
{
	const double(*m)[2] = line->matrix, determinant = m[0][0] * m[1][1] - m[0][1] * m[1][0];
	const double solved[] = {(m[1][1] * move->along[0] - m[0][1] * move->along[1]) / determinant,
							 (m[0][0] * move->along[1] - m[1][0] * move->along[0]) / determinant};

	*variance = irt_dot(solved, move->along, 2);
	return move->value - irt_dot(solved, line->sums, 2);
}

static Scatter
scatter_of(IrtHost *host, const IrtAnchors *anchors, IrtLinking linking)
{
	Scatter scatter = {measure_gaps(host, anchors, IRT_HAEBARA, linking),
					   irt_alloc(host, anchors->n, sizeof(Move[2]))};

	/* Under unit slopes nothing is along the stretch, which this holds at 0. */
	scatter.line.matrix[STRETCH][STRETCH] = anchors->unit_slopes;
	for (int a = 0; a < anchors->n; a++)
	{
		find_moves(&scatter.gaps[a], anchors->unit_slopes, scatter.moves[a]);
		if (anchors->list[a].weight > 0)
			weigh_in(&scatter.line, scatter.moves[a], 1);
	}
	return scatter;
}

/* Tests an anchor against the other kept ones. Returns its larger squared z, which orders tiny p.
 */
static double
test(const Scatter *scatter, IrtAnchors *anchors, int a)
{
	IrtAnchor *anchor = &anchors->list[a];
	Line others = scatter->line;
	double largest = 0;

	if (anchor->weight > 0)
		weigh_in(&others, scatter->moves[a], -1);
	anchor->p = NAN;
	for (int m = SHIFT; m <= STRETCH && scatter->gaps[a].known && anchors->n > 1; m++)
	{
		const Move *move = &scatter->moves[a][m];
		const double share = anchors->unit_slopes ? 1 : m == SHIFT ? SHIFT_SHARE : 1 - SHIFT_SHARE;
		double variance;
		const double off = residual(&others, move, &variance),
					 square = off * off / (variance + 1 / move->precision);

		if (!(square >= 0))
			continue;
		anchor->p = fmin(fmin(anchor->p, 1), 2 * irt_normal_cdf(-sqrt(square)) / share);
		largest = fmax(largest, square + 2 * log(share));
	}
	return largest;
}

static bool
has_drifted(const IrtAnchor *anchor, double median_drift)
{
	/* An item with more than a slope and an intercept can also change in other ways. */
	const bool untested = isnan(anchor->p) || irt_item_n_parameters(anchor->base) > 2;

	return (anchor->p < LEVEL && anchor->drift > fmax(LEAST_DRIFT, LEAST_RATIO * median_drift)) ||
		   (untested && anchor->drift > fmax(GROSS_DRIFT, GROSS_RATIO * median_drift));
}

void
irt_drop_drifted(IrtHost *host, IrtAnchors *anchors, IrtLinking linking, double median_drift,
				 double tolerance)
{
	for (int a = 0; a < anchors->n; a++)
		anchors->list[a].weight = 1;

	Scatter scatter = scatter_of(host, anchors, linking);

	/* The worst goes first, since it pulls the line away from sound anchors. A majority stays. */
	for (int n_kept = anchors->n;; n_kept--)
	{
		int worst = -1;
		double largest = -1;

		host->poll(host);
		for (int a = 0; a < anchors->n; a++)
		{
			const IrtAnchor *anchor = &anchors->list[a];
			const double square = test(&scatter, anchors, a);
			const double size = isnan(tolerance) ? square + anchor->drift : anchor->drift;

			if (anchor->weight > 0 && size > largest &&
				(isnan(tolerance) ? has_drifted(anchor, median_drift) : anchor->drift > tolerance))
			{
				worst = a;
				largest = size;
			}
		}
		if (worst < 0 || 2 * (n_kept - 1) <= anchors->n)
			return;
		anchors->list[worst].weight = 0;
		weigh_in(&scatter.line, scatter.moves[worst], -1);
	}
}

/*
 * The variance of random drift in one move. It rests on few anchors, and so is widened until limits
 * of 1.96 errors are about those of Student's t (the first terms of Fisher's 1925 expansion).
 */
static double
random_drift(const Scatter *scatter, const IrtAnchors *anchors, int m)
{
	double furthest = 0, excess = 0, weight = 0, variance;
	const double df = anchors->n - 1;

	for (int a = 0; a < anchors->n; a++)
		if (anchors->list[a].weight > 0 && scatter->moves[a][m].precision > 0)
			furthest =
				fmax(furthest, fabs(residual(&scatter->line, &scatter->moves[a][m], &variance)));
	for (int a = 0; a < anchors->n; a++)
	{
		const Move *move = &scatter->moves[a][m];
		const double off =
			fmin(fabs(residual(&scatter->line, move, &variance)),
				 fmax(FURTHEST_RATIO * furthest, FURTHEST_SES / sqrt(move->precision)));
		const double free = 1 - (anchors->list[a].weight > 0 ? variance * move->precision : 0);

		if (move->precision == 0)
			continue;
		excess += move->precision * off * off - free;
		weight += move->precision * free;
	}
	return df > 0 && excess > 0 && weight > 0
			   ? excess / weight * pow(1 + 1.21 / df + 1.44 / (df * df), 2)
			   : 0;
}

/* Adds the covariances between the gaps of anchors that share a specific factor in one model. */
static void
add_specific_noise(IrtHost *host, const IrtAnchors *anchors, const Gaps *gaps, int side,
				   IrtLinking linking, double noise[2][2])
{
	const IrtModel *model = anchors->wholes[side];
	const int general = anchors->factors[side];
	const double *scale_error = irt_scale_error(host, model);

	for (int f = 0; f < model->n_factors; f++)
	{
		const IrtLineError error =
			as_moves(anchors, side, linking, irt_specific_error(model, scale_error, general, f));
		double before[2][2] = {{0}};

		for (int a = 0; f != general && a < anchors->n; a++)
		{
			const int item = irt_key_find(model->keys, model->n_items, anchors->list[a].key);
			const double *slopes =
				model->group_items[model->first_group_item[item]].item.parameters;
			const double loading = anchors->list[a].weight > 0 ? slopes[f] / slopes[general] : 0;

			for (int i = 0; i < 2; i++)
				for (int j = 0; j < 2; j++)
					noise[i][j] +=
						loading * (irt_line_error_between(error, gaps[a].rates[i], before[j]) +
								   irt_line_error_between(error, before[i], gaps[a].rates[j]));
			for (int i = 0; i < 2; i++)
				irt_add_scaled(before[i], loading, gaps[a].rates[i], 2);
		}
	}
}

IrtLineError
irt_link_error(IrtHost *host, const IrtAnchors *anchors, IrtLinkMethod method, IrtLinking linking)
{
	const Scatter scatter = scatter_of(host, anchors, linking);
	const Gaps *gaps =
		method == IRT_HAEBARA ? scatter.gaps : measure_gaps(host, anchors, method, linking);
	const double drift[] = {random_drift(&scatter, anchors, SHIFT),
							random_drift(&scatter, anchors, STRETCH)};
	double r[2][2] = {{0}}, noise[2][2] = {{0}};
	bool known = anchors->n > 1;
	int n_kept = 0;

	for (int a = 0; a < anchors->n; a++)
	{
		if (anchors->list[a].weight == 0)
			continue;

		/* An anchor that drifts stretches about its own centre. */
		const double centre = scatter.moves[a][SHIFT].along[STRETCH];
		const double(*rates)[2] = gaps[a].rates;

		for (int i = 0; i < 2; i++)
			for (int j = 0; j < 2; j++)
			{
				r[i][j] += rates[i][j];
				noise[i][j] += gaps[a].covariance[i][j] +
							   drift[SHIFT] * rates[i][SHIFT] * rates[j][SHIFT] +
							   drift[STRETCH] * (rates[i][STRETCH] - centre * rates[i][SHIFT]) *
								   (rates[j][STRETCH] - centre * rates[j][SHIFT]);
			}
		known |= gaps[a].known;
		n_kept++;
	}
	if (!known)
		return (IrtLineError){NAN, NAN, NAN};
	for (int side = 0; side < 2; side++)
		add_specific_noise(host, anchors, gaps, side, linking, noise);

	/* The rows of the inverse of the rates. Under unit slopes only the first gap counts. */
	const double determinant = r[0][0] * r[1][1] - r[0][1] * r[1][0];
	const bool held = anchors->unit_slopes;
	const double shift[] = {held ? 1 / r[0][0] : r[1][1] / determinant,
							held ? 0 : -r[0][1] / determinant};
	const double stretch[] = {held ? 0 : -r[1][0] / determinant, held ? 0 : r[0][0] / determinant};
	const double towards[] = {irt_dot(noise[0], stretch, 2), irt_dot(noise[1], stretch, 2)};

	/* Which anchors are dropped is partly chance, as with a trimmed mean. */
	const double trimming = (double) anchors->n / n_kept;
	IrtLineError error = {trimming * irt_quadratic_form(&noise[0][0], shift, 2),
						  trimming * irt_dot(shift, towards, 2),
						  trimming * irt_dot(stretch, towards, 2)};

	for (int side = 0; side < 2; side++)
	{
		double link_se[2] = {0};

		for (const IrtAnchor *anchor = anchors->list; anchor < anchors->list + anchors->n; anchor++)
			if (anchor->weight > 0)
				irt_add_scaled(link_se, 1.0 / n_kept, anchor->sides[side]->link_se, 2);
		error = irt_line_error_sum(error, 1, shared_error(host, anchors, side, linking, link_se));
	}
	if (held)
		error.both = error.stretch = 0;
	return irt_line_error_moved(error, anchors->population.sd, anchors->population.mean);
}
