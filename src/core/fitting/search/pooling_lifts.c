#include "core/fitting/search/pooling_lifts.h"

#include <math.h>

#include "core/base/linalg.h"
#include "core/base/vector.h"
#include "core/fitting/search/pooling_evidence.h"
#include "core/fitting/search/pooling_skew.h"
#include "core/fitting/search/pooling_ties.h"

/* The shifts of a general factor and of its specific ones move the items alike. */
#define RIDGE 1e-6

/* Lifts that swing from round to round settle, since those after so many rounds are averaged. */
#define UNAVERAGED_ROUNDS 5

typedef struct Lifting
{
	const IrtPooling *pooling;
	const double *of_answers;
	/* By group item, and laid out as `of_answers`: those of its copies too, and none for a copy. */
	double *n_answers;
	double *of_all_answers;
	double *lifts;     /* by full parameter */
	double *reactions; /* by term */
	/* By factor: what the lifts are to add to the score of its mean, and of its log SD. */
	double scores[IRT_MAX_FACTORS][IRT_N_MOVES];
	double pulls[IRT_N_LEARNT_TERMS * IRT_MAX_FACTORS];
} Lifting;

/* From the first threshold of a pooled graded item to its last; or 0. */
static double
span_of(const IrtPooling *pooling, int e)
{
	const IrtItem *item = &pooling->model->group_items[e].item;

	if (!pooling->pooled[e] || !irt_thresholds_are_ordered(item))
		return 0;
	return item->parameters[irt_item_find(item, IRT_INTERCEPT, 1)] -
		   item->parameters[irt_item_find(item, IRT_INTERCEPT, item->n_categories - 1)];
}

/*
 * The answers of IRT_GAP_ANSWERS push every gap between thresholds wider, and in a thin bank the
 * slopes would follow. This gives that prior a mode near the mean gap.
 */
static void
lift_gaps(Lifting *job)
{
	const IrtModel *model = job->pooling->model;
	double n_gaps = 0, spans = 1;

	for (int e = 0; e < model->n_group_items; e++)
		if (span_of(job->pooling, e) > 0)
		{
			n_gaps += model->group_items[e].item.n_categories - 2;
			spans += span_of(job->pooling, e);
		}
	for (int e = 0; e < model->n_group_items; e++)
		if (span_of(job->pooling, e) > 0)
		{
			const IrtItem *item = &model->group_items[e].item;
			double *lifts = job->lifts + job->pooling->map->first_full[e];

			lifts[irt_item_find(item, IRT_INTERCEPT, 1)] -= IRT_GAP_ANSWERS * n_gaps / spans;
			lifts[irt_item_find(item, IRT_INTERCEPT, item->n_categories - 1)] +=
				IRT_GAP_ANSWERS * n_gaps / spans;
		}
}

/*
 * Guessing always has its skew allowed for. Other items wait for the first learning, when their
 * directions are known. They stay as they are under a prior that is wide on purpose, since that
 * overstates their errors.
 */
static bool
has_skew(const IrtPooling *pooling, int e)
{
	const IrtFamily *family = pooling->model->group_items[e].item.family;

	return pooling->pooled[e] &&
		   (irt_family_has(family, IRT_GUESSING) ||
			(pooling->rounds > 0 && !pooling->model->exploratory && irt_family_is_ordered(family)));
}

/* An item that rules repeat in several groups is integrated out once, given all its answers. */
static void
gather_copies(const Lifting *job)
{
	const size_t *first = job->pooling->map->first_pair;

	for (int e = 0; e < job->pooling->model->n_group_items; e++)
	{
		const int original = irt_pooling_original(job->pooling, e);

		job->n_answers[original] += job->pooling->model->group_items[e].n;
		irt_add_scaled(job->of_all_answers + first[original], 1, job->of_answers + first[e],
					   first[e + 1] - first[e]);
	}
}

static void
lift_item(Lifting *job, int e, double reliability)
{
	const IrtPooling *pooling = job->pooling;
	const IrtModel *model = pooling->model;
	const IrtItem *item = &model->group_items[e].item;
	const size_t n = (size_t) irt_item_n_parameters(item), n_factors = (size_t) model->n_factors;
	const double *covariance =
		irt_population(model, irt_group_item_group(model, &model->group_items[e])) + n_factors;
	const double variance = irt_quadratic_form(covariance, item->parameters, n_factors);
	double gradient[IRT_MAX_ITEM_PARAMETERS + IRT_N_MOVES];

	if (!irt_item_skew(pooling, e, job->n_answers[e],
					   job->of_all_answers + pooling->map->first_pair[e], reliability, gradient,
					   job->pulls))
		return;
	memcpy(job->lifts + pooling->map->first_full[e], gradient, n * sizeof(double));
	for (size_t f = 0; f < n_factors; f++)
	{
		job->scores[f][IRT_MOVE_ORIGIN] +=
			gradient[n + IRT_MOVE_ORIGIN] * item->parameters[f] / sqrt(variance);
		job->scores[f][IRT_MOVE_UNIT] += gradient[n + IRT_MOVE_UNIT] * item->parameters[f] *
										 irt_item_eta(item, covariance + f * n_factors) / variance;
	}
}

/* What the pulls on a factor's centres add to the score of a move, as the centres follow it. */
static double
score_of_pulls(const Lifting *job, int factor, IrtAxisMove kind)
{
	const IrtModel *model = job->pooling->model;
	const double *pulls = job->pulls + irt_centre_index(0, factor);
	const IrtCentre *centres = job->pooling->centres + irt_centre_index(0, factor);
	double score = pulls[IRT_TERM_LOCATION];

	if (kind == IRT_MOVE_ORIGIN)
		return score;
	score *= -irt_population(model, model->reference_group)[factor];
	for (int c = 0; c < IRT_TERM_GUESSING; c++)
		score += pulls[c] * centres[c].value;
	return score;
}

/* Rows for each factor's moves: how they change an item, and then those times its information. */
static double *
find_moves(const Lifting *job, int e)
{
	const IrtPooling *pooling = job->pooling;
	const size_t n = (size_t) irt_full_size(pooling->map, pooling->model, e);
	const size_t n_moves = (size_t) IRT_N_MOVES * pooling->model->n_factors;
	double *moves = IRT_NEW_RAW(pooling->host, double, 2 * n_moves * n);

	for (size_t m = 0; m < n_moves; m++)
	{
		irt_item_move(pooling->model, e, (int) m / IRT_N_MOVES, m % IRT_N_MOVES, moves + m * n);
		for (size_t i = 0; i < n; i++)
			moves[(n_moves + m) * n + i] =
				irt_dot(job->of_answers + pooling->map->first_pair[e] + i * n, moves + m * n, n);
	}
	return moves;
}

/*
 * What moves an item also moves its takers, and through them the other items. So these bear a
 * reaction, each by its information along the moves, until every move has the score that it should.
 */
static void
react(Lifting *job)
{
	const IrtPooling *pooling = job->pooling;
	const IrtModel *model = pooling->model;
	const size_t n_moves = (size_t) IRT_N_MOVES * model->n_factors;
	double *information = IRT_NEW(pooling->host, double, n_moves *n_moves);
	double wanted[IRT_N_MOVES * IRT_MAX_FACTORS] = {0}, amounts[IRT_N_MOVES * IRT_MAX_FACTORS];

	for (size_t m = 0; m < n_moves; m++)
		wanted[m] = job->scores[m / IRT_N_MOVES][m % IRT_N_MOVES] -
					score_of_pulls(job, (int) m / IRT_N_MOVES, m % IRT_N_MOVES);
	for (int e = 0; e < model->n_group_items; e++)
	{
		const IrtMark mark = irt_mark(pooling->host);
		const size_t n = (size_t) irt_full_size(pooling->map, model, e);
		const double *moves = find_moves(job, e), *lifts = job->lifts + pooling->map->first_full[e];

		for (size_t m = 0; m < n_moves; m++)
		{
			wanted[m] -= irt_dot(lifts, moves + m * n, n);
			for (size_t other = 0; other <= m; other++)
				information[m * n_moves + other] +=
					irt_dot(moves + m * n, moves + (n_moves + other) * n, n);
		}
		irt_release(pooling->host, mark);
	}
	for (size_t m = 0; m < n_moves; m++)
		information[m * (n_moves + 1)] += RIDGE * (information[m * (n_moves + 1)] + 1);
	if (!irt_invert(information, (int) n_moves))
		return;
	for (size_t m = 0; m < n_moves; m++)
		amounts[m] = irt_dot(information + m * n_moves, wanted, n_moves);
	for (int e = 0; e < model->n_group_items; e++)
	{
		const IrtMark mark = irt_mark(pooling->host);
		const size_t n = (size_t) irt_full_size(pooling->map, model, e);
		const double *forces = find_moves(job, e) + n_moves * n;

		for (size_t m = 0; pooling->pooled[e] && m < n_moves; m++)
			irt_add_scaled(job->lifts + pooling->map->first_full[e], amounts[m], forces + m * n, n);
		irt_release(pooling->host, mark);
	}
}

/* Moves the part of an item's lifts that acts along `along` into a term, and off its centre's pull.
 */
static void
absorb(Lifting *job, int e, const IrtTerm *term, const double *along)
{
	const size_t n = (size_t) irt_full_size(job->pooling->map, job->pooling->model, e);
	double *lifts = job->lifts + job->pooling->map->first_full[e];
	IrtTermResidual residual;

	irt_term_residual(job->pooling, e, term, &residual);
	if (term->centre < 0 || irt_dot(residual.gradient, along, n) == 0)
		return;

	const double reaction = -irt_dot(lifts, along, n) / irt_dot(residual.gradient, along, n);

	job->reactions[term - job->pooling->terms] = reaction;
	irt_add_scaled(lifts, reaction, residual.gradient, n);
	job->pulls[term->centre] -= reaction * residual.centre_derivative;
}

/*
 * Terms do not depend on theta's origin or unit, but lifts and pulls do. Those of thousands of
 * items cancel only where they were found, and would outweigh a few persons elsewhere. So the lifts
 * on locations and slopes go into terms, which leaves the gradient as it is.
 */
static void
absorb_lifts(Lifting *job, int e)
{
	const IrtPooling *pooling = job->pooling;
	const IrtItem *item = &pooling->model->group_items[e].item;
	IrtTerm *const first = pooling->terms + pooling->first_term[e];
	IrtTerm *const end = pooling->terms + pooling->first_term[e + 1];
	double rates[IRT_MAX_ITEM_PARAMETERS];

	for (int i = 0; i < irt_item_n_parameters(item); i++)
		rates[i] = irt_item_shift_rate(item, i);
	for (IrtTerm *term = first; term < end; term++)
		if (term->kind == IRT_TERM_LOCATION)
			absorb(job, e, term, rates);
	/* A common slope has no term of its own, but the first spacing is in its units. */
	for (IrtTerm *term = first; term < end; term++)
		if (term->kind == IRT_TERM_SLOPE || (term->kind == IRT_TERM_SPACING && term == first + 1 &&
											 first->kind == IRT_TERM_LOCATION))
			absorb(job, e, term, term->rate);
}

/* Each group takes its share of the scores. No lift may draw a variance to 0, so none lowers one.
 */
static void
lift_populations(Lifting *job)
{
	const IrtModel *model = job->pooling->model;
	const double n_persons = irt_sum(model->group_n, (size_t) model->n_groups);
	const int n = model->n_factors;

	for (int g = 0; g < model->n_groups; g++)
	{
		const double share = model->group_n[g] / n_persons;
		double *lifts = job->lifts + job->pooling->map->first_full[model->n_group_items] +
						(size_t) g * irt_group_size(model);

		for (int f = 0; f < n; f++)
		{
			lifts[f] = share * job->scores[f][IRT_MOVE_ORIGIN];
			lifts[n + f * (n + 1)] = share * fmax(job->scores[f][IRT_MOVE_UNIT], 0) / 2;
		}
	}
}

/* Of the lifts on guessing for each item, or of those on the unit for each person. */
static double
change_of(const Lifting *job)
{
	const IrtPooling *pooling = job->pooling;
	const IrtModel *model = pooling->model;
	double guessing = pooling->centres[IRT_TERM_GUESSING].pull - job->pulls[IRT_TERM_GUESSING];
	double unit = 0;

	for (int e = 0; e < model->n_group_items; e++)
	{
		const IrtItem *item = &model->group_items[e].item;
		const int first = pooling->map->first_full[e];

		for (int i = 0; i < irt_item_n_parameters(item); i++)
		{
			const double change = job->lifts[first + i] - pooling->lifts[first + i];
			const IrtRole role = irt_item_role(item, i);

			guessing += role == IRT_GUESSING ? change : 0;
			unit += role == IRT_SLOPE || role == IRT_SCORING ? change * item->parameters[i] : 0;
		}
	}
	for (int c = 0; c < IRT_N_LEARNT_TERMS * model->n_factors; c++)
		if (c % IRT_N_LEARNT_TERMS == IRT_TERM_SLOPE || c % IRT_N_LEARNT_TERMS == IRT_TERM_SPACING)
			unit += (job->pulls[c] - pooling->centres[c].pull) * pooling->centres[c].value;
	return fmax(fabs(guessing) / model->n_items,
				fabs(unit) / irt_sum(model->group_n, (size_t) model->n_groups)) /
		   2;
}

double
irt_pooling_lift(IrtPooling *pooling, const double *of_answers)
{
	IrtHost *host = pooling->host;
	const IrtModel *model = pooling->model;
	const IrtMark mark = irt_mark(host);
	const double reliability = irt_mean_reliability(pooling, of_answers);
	Lifting job = {pooling,
				   of_answers,
				   IRT_NEW(host, double, model->n_group_items),
				   IRT_NEW(host, double, pooling->map->first_pair[model->n_group_items]),
				   IRT_NEW(host, double, pooling->map->n_full),
				   IRT_NEW(host, double, pooling->first_term[model->n_group_items])};

	gather_copies(&job);
	for (int e = 0; e < model->n_group_items; e++)
	{
		const IrtMark inner = irt_mark(host);

		host->poll(host);
		for (int t = pooling->first_term[e]; t < pooling->first_term[e + 1]; t++)
			pooling->terms[t].skew = pooling->terms[t].measured = 0;
		if (has_skew(pooling, e) && job.n_answers[e] > 0)
			lift_item(&job, e, reliability);
		irt_release(host, inner);
	}
	lift_gaps(&job);
	/* Rival starts differ in their directions, so only what has none is lifted before learning. */
	if (pooling->rounds > 0)
	{
		react(&job);
		for (int e = 0; e < model->n_group_items; e++)
			if (pooling->pooled[e])
				absorb_lifts(&job, e);
		lift_populations(&job);
	}

	const double share =
		pooling->lifts_stale ? 1 : 1.0 / IRT_MAX(1, pooling->rounds + 1 - UNAVERAGED_ROUNDS);
	const double change = share * change_of(&job);

	for (int c = 0; c < IRT_N_LEARNT_TERMS * model->n_factors; c++)
		if (pooling->rounds > 0 || c % IRT_N_LEARNT_TERMS >= IRT_TERM_GUESSING)
			pooling->centres[c].pull += share * (job.pulls[c] - pooling->centres[c].pull);
	for (int t = 0; t < pooling->first_term[model->n_group_items]; t++)
		pooling->terms[t].reaction += share * (job.reactions[t] - pooling->terms[t].reaction);
	for (int i = 0; i < pooling->map->n_full; i++)
		pooling->lifts[i] += share * (job.lifts[i] - pooling->lifts[i]);
	pooling->lifts_stale = false;
	irt_release(host, mark);
	return change;
}

double
irt_pooling_lift_latent(const IrtPooling *pooling, double *gradient)
{
	const IrtModel *model = pooling->model;
	const double *lifts = pooling->lifts + pooling->map->first_full[model->n_group_items];
	double log_prior = 0;

	for (int i = 0; i < irt_latent_size(model); i++)
		if (lifts[i] != 0)
		{
			const bool is_mean = i % irt_group_size(model) < model->n_factors;
			const double derivative = is_mean ? lifts[i] : lifts[i] / model->latent[i];

			log_prior += lifts[i] * (is_mean ? model->latent[i] : log(model->latent[i]));
			irt_rows_add_gradient(irt_latent_rows(pooling->map, model) + i, 1, &derivative,
								  gradient);
		}
	return log_prior;
}

bool
irt_pooling_has_asymptotes(const IrtPooling *pooling)
{
	for (int e = 0; e < pooling->model->n_group_items; e++)
		if (pooling->pooled[e] &&
			irt_family_has(pooling->model->group_items[e].item.family, IRT_GUESSING))
			return true;
	return false;
}

bool
irt_pooling_needs_lifts(const IrtPooling *pooling)
{
	return pooling->lifts_stale && (pooling->rounds > 0 || irt_pooling_has_asymptotes(pooling));
}

void
irt_pooling_start_lifts(IrtPooling *pooling, const IrtStats *stats)
{
	const IrtMark mark = irt_mark(pooling->host);

	irt_pooling_lift(pooling, irt_answers_information(pooling, stats->information));
	irt_release(pooling->host, mark);
}
