/*
 * Fits a tracker, by taking turns at two things.
 *
 * A pass over the log gathers what the answers say about each item and skill (sites.h). Then the
 * settings take a step of Fisher scoring on the log-likelihood of each answer given the student's
 * earlier ones. Its derivatives come from running the filter with each setting moved a little. Both
 * see a student's items only as the other folds estimate them, so rare items are not overfitted.
 */
#include "core/base/linalg.h"
#include "core/tracking/history.h"
#include "core/tracking/sites.h"

/* The origin and unit of the intercepts move with the settings, or the two turns would zigzag. */
enum
{
	SHIFT = IRT_N_SETTINGS,
	STRETCH,
	N_MOVES
};

#define MAX_ITERATIONS 60
#define NUDGE 1e-5 /* of a prior SD */

/*
 * It ends when twice running the log-likelihood has not gained this much, or this much an answer.
 * Being out of sample, it may fall a little; by many times the tolerance, the search has not
 * settled.
 */
#define TOLERANCE 0.5
#define TOLERANCE_PER_ANSWER 2e-5
#define MOST_LOST 10

/* The settings are estimated from the first students of each fold, if they have this much. */
#define ENOUGH_ATTEMPTS 500000
#define ENOUGH_STUDENTS 2000

/* Room for one student's states under several settings, those of one slot side by side. */
typedef struct Learners
{
	IrtAbility abilities[1 + N_MOVES];
	IrtSkillState *skills;
	IrtMemory *memories;
} Learners;

typedef struct Fit
{
	IrtHost *host;
	IrtTracker *tracker;
	IrtHistories *histories;
	IrtLogPlace folds[IRT_FOLDS + 1];
	int sample_ends[IRT_FOLDS];
	IrtFoldedSites folded;
	Learners learners;
	double *taken_up; /* by skill slot: see add_to_gain() */

	double centres[N_MOVES]; /* of the priors */
	double prior_sds[N_MOVES];
	int n_moves; /* those that the log can tell anything about */
	int moves[N_MOVES];
	IrtDynamics *dynamics; /* as they are, and then after each move */
} Fit;

/* ---- Before the search */

typedef struct LogCounts
{
	int *pair_attempts;
	double *middles;
	double mean_gap;
	int most_items; /* of one student */
	int most_skills;
	bool any_repeat;
} LogCounts;

static void
cut_folds(Fit *fit, const IrtAttempts *attempts, LogCounts *counts)
{
	const IrtLogOutline *outline = &attempts->outline;
	const double share = fmax((double) ENOUGH_ATTEMPTS / outline->n_attempts,
							  (double) ENOUGH_STUDENTS / outline->n_students);
	const uint8_t *next = attempts->bytes;

	fit->folds[0] = (IrtLogPlace){0, next};
	for (int fold = 0, s = 0; fold < IRT_FOLDS; fold++)
	{
		const int end = (int) ((int64_t) outline->n_students * (fold + 1) / IRT_FOLDS);

		fit->sample_ends[fold] = s + (int) ceil((end - s) * fmin(share, 1));
		for (; s < end; s++)
		{
			fit->host->poll(fit->host);
			for (int i = 0; i < attempts->lengths[s]; i++)
			{
				const IrtAttempt attempt = irt_take_attempt(&next);

				counts->pair_attempts[attempt.pair]++;
				counts->mean_gap += irt_gap_length(attempt.gap) / outline->n_attempts;
				fit->tracker->longest_gap = IRT_MAX(fit->tracker->longest_gap, attempt.gap);
			}
		}
		fit->folds[fold + 1] = (IrtLogPlace){end, next};
	}
}

static LogCounts
count_log(Fit *fit, const IrtAttempts *attempts)
{
	IrtHost *host = fit->host;
	IrtTracker *tracker = fit->tracker;
	LogCounts counts = {IRT_NEW(host, int, attempts->n_pairs),
						IRT_NEW(host, double, attempts->outline.n_skills + 1)};

	cut_folds(fit, attempts, &counts);
	for (int p = 0, most = 0; p < attempts->n_pairs; p++)
	{
		const IrtItemSkill pair = attempts->pairs[p];

		if (p == 0 || pair.item != attempts->pairs[p - 1].item || counts.pair_attempts[p] > most)
		{
			most = counts.pair_attempts[p];
			tracker->item_skills[pair.item] = pair.skill;
		}
		tracker->item_attempts[pair.item] += counts.pair_attempts[p];
		tracker->skill_attempts[pair.skill] += counts.pair_attempts[p];
	}
	for (IrtHistories *h = fit->histories; irt_histories_next(host, h);)
	{
		counts.middles[h->skill] += h->occasion.skill.log_n / tracker->skill_attempts[h->skill];
		counts.most_items = IRT_MAX(counts.most_items, h->items.n);
		counts.most_skills = IRT_MAX(counts.most_skills, h->skills.n);
		counts.any_repeat |= h->occasion.item.seen;
	}
	return counts;
}

static void
begin_settings(Fit *fit, const LogCounts *counts)
{
	for (int s = 0; s < IRT_N_SETTINGS; s++)
	{
		const IrtSettingRule *rule = &irt_setting_rules[s];
		/* A typical rate is for the time that passes with an answer, breaks included. */
		const double unit = rule->time_power < 0 ? 1 / fmax(counts->mean_gap, 1) : 1;
		const bool of_skills = s >= IRT_SKILL_VARIANCE && s <= IRT_SKILL_RECENCY;
		const bool of_repeats = s >= IRT_MEMORY_SHARE && s <= IRT_REPEAT_RECENCY;

		fit->centres[s] = irt_setting_searched((IrtSetting) s, rule->typical * unit);
		fit->prior_sds[s] = rule->prior_sd * (rule->scale == IRT_ANY_NUMBER ? unit : 1);
		fit->tracker->settings[s] = fit->centres[s];
		if ((!of_skills || fit->tracker->outline.n_skills > 0) &&
			(!of_repeats || counts->any_repeat))
			fit->moves[fit->n_moves++] = s;
	}
	for (int move = SHIFT; move < N_MOVES; move++)
	{
		fit->prior_sds[move] = move == SHIFT ? 1 : 0.3;
		fit->moves[fit->n_moves++] = move;
	}
}

/* ---- Items and skills */

static inline IrtStates
states_of(Fit *fit, int n_settings, int setting)
{
	return (IrtStates){
		&fit->learners.abilities[setting],
		&fit->learners.skills[(size_t) fit->histories->skill_slot * n_settings + setting],
		&fit->learners.memories[(size_t) fit->histories->item_slot * n_settings + setting]};
}

/* `novelty` is the share of a change in the item that the student's memory has not taken up. */
static inline void
add_to_item(IrtItemSite *site, const IrtTrackedItem *item, const IrtForecast *forecast,
			IrtEvidence evidence, double novelty)
{
	/* A steeper item also has a less certain logit. */
	const double by_slope = forecast->level - M_PI / 8 * forecast->shrinkage * forecast->shrinkage *
												  forecast->logit * item->slope *
												  forecast->level_variance;
	const double information = evidence.information * novelty * novelty;
	/* The forecast allowed for the item's own error, which the site must not. */
	const double undone = 1 / (1 - information * item->intercept_variance);
	const double precision = information * undone;
	const double estimate =
		evidence.score * novelty * undone + precision * (item->intercept + by_slope * item->slope);

	site->intercept_precision += precision;
	site->cross_precision += precision * by_slope;
	site->slope_precision += precision * by_slope * by_slope;
	site->intercept += estimate;
	site->slope += estimate * by_slope;
}

/* The student's state on a skill takes up part of any change in its gain, which then cannot show.
 */
static inline void
add_to_gain(Fit *fit, IrtGainSite *site, const IrtTrackedItem *item, const IrtSkillCurve *curve,
			const IrtForecast *forecast, IrtEvidence evidence)
{
	const IrtHistories *h = fit->histories;
	double *taken_up = &fit->taken_up[h->skill_slot];

	*taken_up =
		h->occasion.skill.seen ? *taken_up * fit->dynamics->skill_kept[h->occasion.skill.gap] : 0;

	const double by_gain =
		item->slope * (h->occasion.skill.log_n - *taken_up) - fit->folded.middles[h->skill];
	const double precision = evidence.information * by_gain * by_gain;

	site->precision += precision;
	site->gain += evidence.score * by_gain + precision * curve->gain;
	*taken_up += forecast->with_skill * evidence.information * by_gain;
}

/* Returns the log-likelihood of the fold's answers. */
static double
gather_fold(Fit *fit, int fold, IrtCorrectionSums *correction)
{
	const IrtSites sites = irt_sites_take(&fit->folded, fold);
	const IrtCatalogue *catalogue = &fit->folded.catalogue;
	IrtHistories *h = fit->histories;
	double loglik = 0;

	irt_sites_solve(&fit->folded, IRT_ALL_FOLDS);
	irt_histories_seek(h, fit->folds[fold], fit->folds[fold + 1].student);
	while (irt_histories_next(fit->host, h))
	{
		const IrtTrackedItem *item = &catalogue->items[h->item];
		const IrtSkillCurve *curve = &catalogue->skills[h->skill].curve;
		const IrtStates states = states_of(fit, 1, 0);

		irt_filter_move(fit->dynamics, &h->occasion, item, states);

		const IrtForecast forecast =
			irt_filter_forecast(fit->dynamics, &h->occasion, item, curve, states);
		const IrtEvidence evidence = irt_evidence(&forecast, h->correct);

		add_to_item(&sites.items[h->item], item, &forecast, evidence,
					states.memory->variance / irt_memory_variance(fit->dynamics, item));
		add_to_gain(fit, &sites.gains[h->skill], item, curve, &forecast, evidence);
		irt_filter_update(&forecast, h->correct, states);
		irt_correction_add(correction, forecast.probability, h->correct);
		loglik += log(h->correct ? forecast.probability : 1 - forecast.probability);
	}
	irt_sites_put_back(&fit->folded, fold);
	return loglik;
}

static double
estimate_items(Fit *fit)
{
	IrtCorrectionSums correction = {0};
	double loglik = 0;

	irt_dynamics_set(fit->dynamics, fit->tracker->settings, fit->tracker->longest_gap);
	for (int fold = 0; fold < IRT_FOLDS; fold++)
		loglik += gather_fold(fit, fold, &correction);
	irt_correction_solve(correction, fit->tracker->corrections);
	for (int round = 0; round < 2; round++)
	{
		irt_sites_solve(&fit->folded, IRT_ALL_FOLDS);
		irt_sites_learn_spread(&fit->folded);
	}
	return loglik;
}

/* ---- Settings */

/* The gradient and information of the moves, each in units of its prior SD. */
typedef struct Scoring
{
	double gradient[N_MOVES];
	double information[N_MOVES * N_MOVES];
} Scoring;

IRT_VECTORIZED static void
score_attempt(Fit *fit, Scoring *scoring)
{
	const IrtHistories *h = fit->histories;
	const IrtTrackedItem *estimated = &fit->folded.catalogue.items[h->item];
	const IrtSkillCurve *curve = &fit->folded.catalogue.skills[h->skill].curve;
	const int n = fit->n_moves;
	double p[1 + N_MOVES] = {0}, derivatives[N_MOVES];
	IrtForecast forecasts[1 + N_MOVES];

	for (int m = 0; m <= n; m++)
	{
		const IrtStates states = states_of(fit, 1 + n, m);
		IrtTrackedItem item = *estimated;

		if (m >= n - 1)
			item.intercept +=
				NUDGE * fit->prior_sds[fit->moves[m - 1]] * (m == n ? item.intercept : 1);
		irt_filter_move(&fit->dynamics[m], &h->occasion, &item, states);
		forecasts[m] = irt_filter_forecast(&fit->dynamics[m], &h->occasion, &item, curve, states);
		p[m] = forecasts[m].probability;
	}
	for (int m = 0; m <= n; m++)
		irt_filter_update(&forecasts[m], h->correct, states_of(fit, 1 + n, m));

	const double weight = 1 / (p[0] * (1 - p[0]));

	for (int m = 0; m < n; m++)
		derivatives[m] = (p[1 + m] - p[0]) * (1 / NUDGE);
	for (int m = 0; m < n; m++)
	{
		const double scaled = weight * derivatives[m];

		scoring->gradient[m] += scaled * (h->correct - p[0]);
		IRT_SIMD
		for (int other = 0; other < n; other++)
			scoring->information[m * n + other] += scaled * derivatives[other];
	}
}

static Scoring
score_settings(Fit *fit)
{
	const int n = fit->n_moves;
	Scoring scoring = {0};

	for (int m = 0; m < n; m++)
	{
		const int move = fit->moves[m];
		double settings[N_MOVES] = {0};

		memcpy(settings, fit->tracker->settings, sizeof fit->tracker->settings);
		scoring.gradient[m] = (fit->centres[move] - settings[move]) / fit->prior_sds[move];
		scoring.information[m * n + m] = 1;
		settings[move] += NUDGE * fit->prior_sds[move];
		irt_dynamics_set(&fit->dynamics[1 + m], settings, fit->tracker->longest_gap);
	}
	for (int fold = 0; fold < IRT_FOLDS; fold++)
	{
		irt_sites_solve(&fit->folded, fold);
		irt_histories_seek(fit->histories, fit->folds[fold], fit->sample_ends[fold]);
		while (irt_histories_next(fit->host, fit->histories))
			score_attempt(fit, &scoring);
	}
	return scoring;
}

/* Levenberg's damping, until no setting moves by more than half its prior SD. */
static void
damped_step(const Scoring *scoring, int n, double *step)
{
	for (double damping = 0;; damping = 2 * damping + 1)
	{
		double factor[N_MOVES * N_MOVES], longest = 0;

		memcpy(factor, scoring->information, sizeof factor);
		memcpy(step, scoring->gradient, sizeof scoring->gradient);
		for (int m = 0; m < n; m++)
			factor[m * n + m] += damping;
		irt_cholesky_small(factor, n);
		irt_cholesky_solve(factor, n, step, 1);
		for (int m = 0; m < n; m++)
			longest = fmax(longest, fabs(step[m]));
		if (longest <= 0.5)
			return;
	}
}

static void
estimate_settings(Fit *fit)
{
	const int n = fit->n_moves;
	IrtTracker *tracker = fit->tracker;
	Scoring scoring = score_settings(fit);
	double step[N_MOVES], changes[N_MOVES] = {0};

	damped_step(&scoring, n, step);
	irt_invert(scoring.information, n);
	for (int m = 0; m < n; m++)
	{
		const int move = fit->moves[m];
		const double sd = fit->prior_sds[move];

		changes[move] = step[m] * sd;
		if (move >= IRT_N_SETTINGS)
			continue;
		tracker->settings[move] =
			fmax(-IRT_MAX_SETTING, fmin(tracker->settings[move] + changes[move], IRT_MAX_SETTING));
		tracker->setting_variances[move] = scoring.information[m * n + m] * sd * sd;
	}
	irt_sites_move(&fit->folded, changes[SHIFT], 1 + changes[STRETCH]);
}

void
irt_tracker_fit(IrtHost *host, const IrtAttempts *attempts, IrtTracker *tracker)
{
	const IrtLogOutline *outline = &attempts->outline;
	const double tolerance = fmax(TOLERANCE, TOLERANCE_PER_ANSWER * outline->n_attempts);
	Fit fit = {host, tracker, irt_histories_new(host, attempts)};

	*tracker = (IrtTracker){.outline = *outline,
							.item_skills = IRT_NEW(host, int, outline->n_items),
							.item_attempts = IRT_NEW(host, int, outline->n_items),
							.skill_attempts = IRT_NEW(host, int, outline->n_skills + 1)};

	const LogCounts counts = count_log(&fit, attempts);

	begin_settings(&fit, &counts);
	fit.folded = irt_sites_new(host, tracker, counts.middles);
	fit.learners.skills =
		IRT_NEW_RAW(host, IrtSkillState, (size_t) counts.most_skills * (1 + fit.n_moves));
	fit.learners.memories =
		IRT_NEW_RAW(host, IrtMemory, (size_t) counts.most_items * (1 + fit.n_moves));
	fit.taken_up = IRT_NEW_RAW(host, double, counts.most_skills);
	fit.dynamics = IRT_NEW_RAW(host, IrtDynamics, 1 + fit.n_moves);
	estimate_items(&fit);

	double loglik = estimate_items(&fit), best = -INFINITY;

	for (int n_level = 0; !tracker->converged && tracker->iterations < MAX_ITERATIONS;
		 tracker->iterations++)
	{
		estimate_settings(&fit);
		loglik = estimate_items(&fit);
		n_level = loglik < best + tolerance ? n_level + 1 : 0;
		best = fmax(best, loglik);
		tracker->converged = n_level >= 2 && loglik > best - MOST_LOST * tolerance;
	}
	irt_sites_solve(&fit.folded, IRT_ALL_FOLDS);
	tracker->catalogue = fit.folded.catalogue;
	tracker->log_loss = -loglik / outline->n_attempts;
}
