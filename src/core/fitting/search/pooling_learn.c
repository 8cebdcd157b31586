/*
 * Learns the pooled prior's variances, and which items are reversed.
 *
 * On the evidence alone, the variances follow by the fixed-point iteration of MacKay (1992): the
 * sum of squared residuals over their effective number.
 */
#include <math.h>

#include "core/base/vector.h"
#include "core/fitting/search/pooling_evidence.h"
#include "core/fitting/search/pooling_options.h"
#include "core/fitting/search/pooling_lifts.h"
#include "core/model/flags.h"

/*
 * The SDs that a bank is given until its items say otherwise, and how many items that opinion is
 * worth. test/calibration/coverage_*.sql checks them.
 */
static const double usual_sds[IRT_N_TERMS] = {
	[IRT_TERM_SLOPE] = 0.35,       [IRT_TERM_LOCATION] = 1.5,  [IRT_TERM_SPACING] = 0.5,
	[IRT_TERM_GUESSING] = 0.02,    [IRT_TERM_SLIPPING] = 0.02, [IRT_TERM_LOOSE_SLOPE] = 1.5,
	[IRT_TERM_LOOSE_INTERCEPT] = 4};
#define USUAL_ITEMS 1.0
#define USUAL_SD_ABOUT_AIM 0.5 /* of a location, given its takers' level */

/*
 * Asymptotes differ more, the further their level is from its bound: like shares of so many
 * answers. Guessing has an SD of 0.074 about 0.24 in the median of 103 NAEP assessments (R's
 * NAEPirtparams), and of no less than 0.049 in any. The figure for slips is a judgement.
 */
#define GUESSING_ANSWERS 34.0
#define SLIPPING_ANSWERS 70.0

/* Slopes that spread further than this share of their size would no longer have a direction. */
#define MOST_SLOPE_SD 0.5

/*
 * An item can explain a lone wrong answer away by flattening its slope, at a cost that has a bound
 * however able the person is. In a bank of such items the modes would favour infinite abilities. So
 * an answer allows the slopes their widest variance only if its item has many more than this.
 */
#define ANSWERS_FOR_SPREAD 5.0

/*
 * From a few answers each, the evidence on asymptotes grows with the SD that they are given, which
 * then runs off with their level and the slopes. So that SD has a limit, which rises from the first
 * of these to the second as items get well past so many answers.
 */
#define MOST_THIN_ASYMPTOTE_SD 0.07
#define MOST_ASYMPTOTE_SD 0.3
#define ANSWERS_FOR_ASYMPTOTES 500.0

/* The first search doubts every direction this much, so that no start holds an item back. */
#define FIRST_DOUBT 0.25

/*
 * An item votes on its bank's direction once its slope is about this many standard errors from 0,
 * since the evidence of a few answers is not normal enough. Each side starts with a trace of a
 * vote.
 */
#define CLEAR_DIRECTION 3.0
#define TRACE_OF_VOTE 0.02

/*
 * Reversed items that are too thin to vote flatten the bank's slopes, and doubting them all would
 * run away. So such a bank is only flagged: if this share of them fits clearly better, and by more
 * for each item than the evidence errs in a sound bank (test/calibration/coverage_thin.sql).
 */
#define HIDDEN_SHARE 0.2
#define CLEAR_GAIN 5.0
#define GAIN_PER_ITEM 0.02

/*
 * In a sparse bank of thin items, the flattened slopes hide most of that gain. The reversed ones
 * still make slopes vary more than the prior says. Such a bank is flagged unless that excess, as a
 * share of the squared slope, is surely below what sound banks show. Spacings presume a direction
 * and take up most of it.
 */
#define MOSTLY_THIN 0.45
#define SOUND_EXCESS 0.7
#define SOUND_EXCESS_WITH_SPACINGS 0.15

#define VARIANCE_STEPS 30
#define VARIANCE_TOLERANCE 1e-4
#define SETTLING_ROUNDS 10
#define SETTLING_TOLERANCE 1e-3

/* The share of a term's posterior precision that is the evidence's. */
static double
reliability_of(const IrtEvidence *evidence, double variance)
{
	return 1 - 1 / (1 + evidence->precision * variance);
}

/*
 * A prior about 0 pulls on the unit of the scale, and only the persons pull back. So it widens with
 * the well-measured slopes for each person.
 */
static double
loose_slope_variance(const IrtPooling *pooling)
{
	const IrtModel *model = pooling->model;
	const int n = model->n_factors;
	double pull = 0;

	for (int e = 0; e < model->n_group_items; e++)
		for (int t = pooling->first_term[e]; t < pooling->first_term[e + 1]; t++)
			if (pooling->pooled[e] && pooling->terms[t].kind == IRT_TERM_LOOSE_SLOPE)
				pull += model->group_items[e].n / (model->group_items[e].n + 20);
	return fmax(pow(usual_sds[IRT_TERM_LOOSE_SLOPE], 2),
				10 * pull / n / irt_sum(model->group_n, (size_t) model->n_groups)) /
		   *irt_latent_covariance(model, model->reference_group);
}

/* The share of all answers whose items have many more than these, or are not pooled. */
static double
share_well_answered(const IrtPooling *pooling, double enough)
{
	double well = 0, answers = 0;

	for (int e = 0; e < pooling->model->n_group_items; e++)
	{
		const double n = pooling->model->group_items[e].n;

		well += pooling->pooled[e] ? n * n / (n + enough) : n;
		answers += n;
	}
	return well / answers;
}

/*
 * What a few answers say about the spread of slopes errs the same way for every item, so no number
 * of thin items shows that it is less than the usual one.
 */
static double
least_variance(const IrtPooling *pooling, IrtTermKind kind)
{
	const double enough =
		IRT_FEW_ANSWERS / (irt_pooling_has_asymptotes(pooling) ? IRT_WORTH_UNDER_GUESSING : 1);

	return kind == IRT_TERM_SLOPE
			   ? pow(usual_sds[kind], 2) * (1 - share_well_answered(pooling, enough))
			   : 0;
}

static double
most_variance(const IrtPooling *pooling, IrtTermKind kind)
{
	if (kind == IRT_TERM_SLOPE)
		return MOST_SLOPE_SD * MOST_SLOPE_SD * share_well_answered(pooling, ANSWERS_FOR_SPREAD);
	if (kind < IRT_TERM_GUESSING)
		return INFINITY;
	return pow(MOST_THIN_ASYMPTOTE_SD + (MOST_ASYMPTOTE_SD - MOST_THIN_ASYMPTOTE_SD) *
											share_well_answered(pooling, ANSWERS_FOR_ASYMPTOTES),
			   2);
}

IrtPooling *
irt_pooling_new(IrtHost *host, const IrtModel *model, const IrtParameterMap *map,
				const bool *pooled, bool complete)
{
	if (!pooled || !memchr(pooled, true, (size_t) model->n_group_items))
		return NULL;

	IrtPooling *pooling = IRT_NEW(host, IrtPooling, 1);

	*pooling = (IrtPooling){.host = host, .model = model, .map = map, .pooled = pooled};
	pooling->sparse = !complete && share_well_answered(pooling, IRT_FEW_ANSWERS) < MOSTLY_THIN;
	pooling->lifts = IRT_NEW(host, double, map->n_full);
	irt_pooling_make_terms(pooling);
	for (int kind = 0; kind < IRT_N_TERMS; kind++)
		pooling->variances[kind] = usual_sds[kind] * usual_sds[kind];
	pooling->variances[IRT_TERM_SLOPE] =
		fmin(pooling->variances[IRT_TERM_SLOPE], most_variance(pooling, IRT_TERM_SLOPE));
	pooling->variances[IRT_TERM_LOOSE_SLOPE] = loose_slope_variance(pooling);
	for (int e = 0; e < model->n_group_items; e++)
		for (int t = pooling->first_term[e]; t < pooling->first_term[e + 1]; t++)
			if (pooling->terms[t].kind == IRT_TERM_SLOPE)
				pooling->terms[t].doubt =
					FIRST_DOUBT * fmin(1, model->group_items[e].n / IRT_FEW_ANSWERS);
	irt_pooling_restart(pooling);
	pooling->lifts_stale = true;
	return pooling;
}

void
irt_pooling_count_votes(IrtPooling *pooling, int n_forwards, int n_reversed)
{
	pooling->n_forwards = n_forwards;
	pooling->n_reversed = n_reversed;
}

void
irt_pooling_restart(IrtPooling *pooling)
{
	const IrtModel *model = pooling->model;

	for (int e = 0; e < model->n_group_items; e++)
	{
		for (int t = pooling->first_term[e]; t < pooling->first_term[e + 1]; t++)
		{
			IrtTerm *term = &pooling->terms[t];

			if (term->direction * irt_item_eta(&model->group_items[e].item, term->rate) < 0)
			{
				term->direction = -term->direction;
				term->target = -term->target;
			}
		}
		irt_pooling_follow_direction(pooling, e);
	}
	irt_pooling_hold(pooling);
	/* Rival starts, which come before any learning, must be compared under the same lifts. */
	pooling->lifts_stale |= pooling->rounds > 0;
}

/* The evidence of all the terms of one kind. */
typedef struct Sample
{
	IrtEvidence **evidence;
	int n;
	double variance;
} Sample;

static double
posterior_variance(const Sample *sample, int i)
{
	return sample->variance / (1 + sample->evidence[i]->precision * sample->variance);
}

static double
vote(double linear, double precision)
{
	return precision > 0 ? fmin(fmax(linear / sqrt(precision) - CLEAR_DIRECTION + 0.5, 0), 1) : 0;
}

/*
 * Among n items some reach odds of n to 1 by chance, so a vote takes more. The bank as a whole has
 * a vote too, for when no item has.
 */
static double
log_odds_forwards(const IrtPooling *pooling, const Sample *sample)
{
	double forwards = pooling->n_forwards, reversed = pooling->n_reversed, linear = 0,
		   precision = 0;

	for (int i = 0; i < sample->n; i++)
	{
		const IrtEvidence *evidence = sample->evidence[i];
		const double beyond_chance =
			fmax(2 * fabs(evidence->undirected_linear) - log(sample->n), 0);

		forwards +=
			fmin(vote(evidence->undirected_linear, evidence->undirected_precision), beyond_chance);
		reversed +=
			fmin(vote(-evidence->undirected_linear, evidence->undirected_precision), beyond_chance);
		linear += evidence->undirected_linear;
		precision += evidence->undirected_precision;
	}

	const double clarity =
		precision > 0 ? linear * linear / precision / pow(CLEAR_DIRECTION, 2) : 0;
	/* Doubt about every item of a sparse bank would add up to a runaway (see ANSWERS_FOR_SPREAD).
	 */
	const double trace = TRACE_OF_VOTE / fmax(clarity, 1);

	forwards += vote(linear, precision);
	reversed += vote(-linear, precision);
	/* For the same reason such a bank takes a side even without a clear vote. */
	if (pooling->sparse)
		*(linear < 0 ? &reversed : &forwards) += fmax(1 - forwards - reversed, 0);
	return log((trace + forwards) / (trace + reversed));
}

/* That an item is not reversed, by its own answers. */
static double
own_log_odds(const IrtEvidence *evidence, double variance)
{
	return 2 * evidence->undirected_linear / (1 + evidence->undirected_precision * variance);
}

static double
share_reversed(double bank_log_odds)
{
	return 1 / (1 + exp(fabs(bank_log_odds)));
}

/* Whether the items together show many reversed ones that no single item's vote does. */
static bool
has_hidden_reversals(const Sample *sample, double bank_log_odds)
{
	const double voted = share_reversed(bank_log_odds);
	double gain = 0;

	for (int i = 0; voted < HIDDEN_SHARE && i < sample->n; i++)
	{
		const double against = 1 / (1 + exp(copysign(1, bank_log_odds) *
											own_log_odds(sample->evidence[i], sample->variance)));

		gain += log((HIDDEN_SHARE * against + (1 - HIDDEN_SHARE) * (1 - against)) /
					(voted * against + (1 - voted) * (1 - against)));
	}
	return gain > CLEAR_GAIN + GAIN_PER_ITEM * sample->n;
}

static bool
has_spacings(const IrtPooling *pooling)
{
	for (int t = 0; t < pooling->first_term[pooling->model->n_group_items]; t++)
		if (pooling->terms[t].kind == IRT_TERM_SPACING)
			return true;
	return false;
}

/* By the upper limit of one scoring step for the slopes' variance, as if none were reversed. */
static bool
may_hide_reversals(const IrtPooling *pooling, const Sample *sample, double bank_log_odds)
{
	double score = 0, information = 0;

	if (!pooling->sparse || share_reversed(bank_log_odds) >= HIDDEN_SHARE / 2)
		return false;
	for (int i = 0; i < sample->n; i++)
	{
		const double precision = sample->evidence[i]->undirected_precision;
		const double linear = copysign(1, bank_log_odds) * sample->evidence[i]->undirected_linear;
		const double shrinkage = 1 / (1 + precision * sample->variance);

		score += (pow(linear - precision, 2) * shrinkage - precision) * shrinkage;
		information += pow(precision * shrinkage, 2);
	}
	return score + 2 * sqrt(2 * information) >
		   information * (has_spacings(pooling) ? SOUND_EXCESS_WITH_SPACINGS : SOUND_EXCESS);
}

static void
find_directions(Sample *sample, double bank_log_odds)
{
	for (int i = 0; i < sample->n; i++)
	{
		IrtEvidence *evidence = sample->evidence[i];

		evidence->forwards =
			1 / (1 + exp(-bank_log_odds - own_log_odds(evidence, sample->variance)));
	}
}

/*
 * Terms count by their reliability, since normal evidence from a few answers understates the
 * variance, unless it was integrated. A slope in doubt lies between its two
 * peaks, and its evidence there overstates it.
 */
static double
next_variance(const Sample *sample, IrtTermKind kind, double usual_sd)
{
	double squares = USUAL_ITEMS * usual_sd * usual_sd, n = USUAL_ITEMS;
	double cubes = 0, informing = USUAL_ITEMS;

	for (int i = 0; i < sample->n; i++)
	{
		const IrtEvidence *evidence = sample->evidence[i];
		const double posterior = posterior_variance(sample, i);
		const double shift = kind == IRT_TERM_SLOPE ? evidence->precision : 0;
		const double reliability = evidence->precision * posterior;

		const double weight = kind == IRT_TERM_SLOPE
								  ? reliability * pow(2 * evidence->forwards - 1, 2)
								  : reliability + evidence->integrated * (1 - reliability);

		squares += weight * posterior * posterior *
				   (evidence->forwards * pow(evidence->linear - shift, 2) +
					(1 - evidence->forwards) * pow(evidence->linear + shift, 2));
		n += weight * reliability;
		cubes += reliability * reliability * reliability;
		informing += reliability;
	}
	/* Only a few hard or easy items show an asymptote, and its centre takes up about one of them.
	 */
	return squares / (kind >= IRT_TERM_GUESSING ? n - cubes / informing : n);
}

/*
 * A few answers cannot tell an item's direction, nor can many tell it where guessing hides a hard
 * item's slope, so it has to come from the bank. Without such items each chooses its own, and
 * reversing one then changes nothing else at all.
 */
static bool
needs_votes(const IrtPooling *pooling)
{
	for (int e = 0; e < pooling->model->n_group_items; e++)
		if (pooling->pooled[e] &&
			(pooling->model->group_items[e].n < IRT_FEW_ANSWERS ||
			 irt_family_has(pooling->model->group_items[e].item.family, IRT_GUESSING)))
			return true;
	return false;
}

static double
usual_sd_of(const IrtPooling *pooling, IrtTermKind kind)
{
	const double level = pooling->centres[kind].value;
	const double answers = kind == IRT_TERM_GUESSING ? GUESSING_ANSWERS : SLIPPING_ANSWERS;

	if (kind >= IRT_TERM_GUESSING)
		return sqrt(fmax(level * (1 - level) / answers, pow(usual_sds[kind], 2)));
	return kind == IRT_TERM_LOCATION && pooling->aims ? USUAL_SD_ABOUT_AIM : usual_sds[kind];
}

/* Returns the relative change of the SD. */
static double
learn_variance(IrtPooling *pooling, IrtTermKind kind, IrtEvidence *evidence)
{
	const int n_terms = pooling->first_term[pooling->model->n_group_items];
	const double before = pooling->variances[kind];
	const double usual_sd = usual_sd_of(pooling, kind);
	const double least = least_variance(pooling, kind), most = most_variance(pooling, kind);
	Sample sample = {IRT_NEW_RAW(pooling->host, IrtEvidence *, n_terms), 0, before};
	double change = INFINITY;

	for (int t = 0; t < n_terms; t++)
		if (pooling->terms[t].kind == kind)
			sample.evidence[sample.n++] = &evidence[t];

	const double log_odds =
		kind == IRT_TERM_SLOPE && needs_votes(pooling) ? log_odds_forwards(pooling, &sample) : 0;

	for (int step = 0; step < VARIANCE_STEPS && change > VARIANCE_TOLERANCE; step++)
	{
		if (kind == IRT_TERM_SLOPE)
			find_directions(&sample, log_odds);

		const double next = fmin(fmax(next_variance(&sample, kind, usual_sd), least), most);

		change = fabs(log(next / sample.variance));
		sample.variance = next;
		pooling->host->poll(pooling->host);
	}
	pooling->variances[kind] = sample.variance;
	if (kind == IRT_TERM_SLOPE)
		pooling->misdirected = has_hidden_reversals(&sample, log_odds) ||
							   may_hide_reversals(pooling, &sample, log_odds);
	return fabs(log(sample.variance / before)) / 2;
}

/*
 * A slope is about +1 or -1 times the bank's. One normal term with the same mean and variance
 * stands for the two, so that the objective keeps one peak and an error shows the doubt.
 *
 * A mode that is shrunk lies nearer the centre than the slope does, and least squares on modes
 * would put the bank's slope too high by their variance. Each target is raised by its own part of
 * that, which is next to nothing for the thinnest items. Returns the root mean square change.
 */
static double
aim_slopes(IrtPooling *pooling, const IrtEvidence *evidence)
{
	const double variance = pooling->variances[IRT_TERM_SLOPE];
	/* An item that swings between the two settles in doubt, as later rounds are averaged. */
	const double share = 1.0 / IRT_MAX(1, pooling->rounds - 2);
	double squares = 0, n = 1;

	for (int t = 0; t < pooling->first_term[pooling->model->n_group_items]; t++)
	{
		IrtTerm *term = &pooling->terms[t];
		const double direction =
			term->direction + share * (2 * evidence[t].forwards - 1 - term->direction);
		const double doubt = 1 - direction * direction;

		if (term->kind != IRT_TERM_SLOPE)
			continue;
		squares += pow(direction - term->direction, 2) + pow(doubt - term->doubt, 2);
		n++;
		term->direction = direction;
		term->doubt = doubt;
		term->target = direction * (1 + variance * reliability_of(&evidence[t], variance));
	}
	return sqrt(squares / n);
}

/* An item that may be reversed may have its two asymptotes the other way round. */
static void
doubt_asymptotes(IrtPooling *pooling, int e)
{
	IrtTerm *const first = pooling->terms + pooling->first_term[e];
	const double gap =
		pooling->centres[IRT_TERM_GUESSING].value - pooling->centres[IRT_TERM_SLIPPING].value;

	if (!irt_family_has(pooling->model->group_items[e].item.family, IRT_UPPER))
		return;
	for (IrtTerm *term = first; term < pooling->terms + pooling->first_term[e + 1]; term++)
		if (first->kind == IRT_TERM_SLOPE &&
			(term->kind == IRT_TERM_GUESSING || term->kind == IRT_TERM_SLIPPING))
			term->doubt = (1 - fabs(first->direction)) / 2 * gap * gap;
}

/*
 * A test that seeks information prefers steep items, so a slope's centre follows its exposure. What
 * is not known of an item's level adds to the variance of its location.
 */
static void
aim_locations(IrtPooling *pooling, const IrtAim *aims)
{
	IrtTermResidual residual;

	for (int e = 0; e < pooling->model->n_group_items; e++)
		for (int t = pooling->first_term[e]; t < pooling->first_term[e + 1]; t++)
			if (pooling->terms[t].kind == IRT_TERM_LOCATION)
				pooling->terms[t].level = aims[e].level;
			else if (pooling->terms[t].kind == IRT_TERM_SLOPE)
				pooling->terms[t].level = aims[e].exposure;
	irt_pooling_hold(pooling);
	for (int e = 0; e < pooling->model->n_group_items; e++)
		for (IrtTerm *term = pooling->terms + pooling->first_term[e];
			 term < pooling->terms + pooling->first_term[e + 1]; term++)
			if (term->kind == IRT_TERM_LOCATION && term->centre >= 0)
			{
				irt_term_residual(pooling, e, term, &residual);
				term->doubt =
					aims[e].blind * pow(usual_sds[IRT_TERM_LOCATION], 2) +
					aims[e].variance *
						pow(pooling->centres[term->centre].trend * residual.centre_derivative, 2);
			}
}

double
irt_pooling_learn(IrtPooling *pooling, const IrtStats *stats, const IrtAim *aims)
{
	const IrtMark mark = irt_mark(pooling->host);
	const double *of_answers = irt_answers_information(pooling, stats->information);

	pooling->rounds++;
	pooling->aims = aims;

	/*
	 * The lifts also find the items' posteriors, so they come first. But asymptotes run off unless
	 * theirs are those of the new variances.
	 */
	const bool lift_last = irt_pooling_has_asymptotes(pooling);
	double change = lift_last ? 0 : irt_pooling_lift(pooling, of_answers);
	IrtEvidence *evidence =
		irt_pooling_evidence(pooling, stats, irt_mean_reliability(pooling, of_answers));

	for (int kind = 0; kind < IRT_N_LEARNT_TERMS; kind++)
		change = fmax(change, learn_variance(pooling, kind, evidence));
	change = fmax(change, irt_options_learn(pooling, stats->information));
	change = fmax(change, aim_slopes(pooling, evidence));
	pooling->variances[IRT_TERM_LOOSE_SLOPE] = loose_slope_variance(pooling);
	for (int e = 0; e < pooling->model->n_group_items; e++)
	{
		irt_pooling_follow_direction(pooling, e);
		doubt_asymptotes(pooling, e);
	}
	if (aims)
		aim_locations(pooling, aims);
	irt_pooling_hold(pooling);
	if (lift_last)
		change = fmax(change, irt_pooling_lift(pooling, of_answers));
	irt_release(pooling->host, mark);
	return change;
}

bool
irt_pooling_misdirected(const IrtPooling *pooling)
{
	return pooling->misdirected;
}

void
irt_pooling_settle(IrtPooling *pooling, IrtStats *stats, const IrtAim *aims)
{
	const IrtMark mark = irt_mark(pooling->host);
	const size_t n = stats->n_values;
	double *of_answers = IRT_COPY(pooling->host, double, stats->values, n), change = INFINITY;

	memset(stats->values, 0, n * sizeof(double));
	irt_pooling_add(pooling, pooling->map, stats);
	irt_add_scaled(of_answers, -1, stats->values, n);
	irt_add_scaled(stats->values, 1, of_answers, n);
	for (int round = 0; round < SETTLING_ROUNDS && change > SETTLING_TOLERANCE; round++)
	{
		change = irt_pooling_learn(pooling, stats, aims);
		/* The data may be new, so what is learnt later must not be averaged with this. */
		pooling->rounds = 1;
		memcpy(stats->values, of_answers, n * sizeof(double));
		irt_pooling_add(pooling, pooling->map, stats);
	}
	irt_release(pooling->host, mark);
}
