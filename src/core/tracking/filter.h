/*
 * One step of the model of a learner. An answer follows a 2PL, between a guessing and a slipping
 * rate, whose logit is
 *
 *     slope * (ability + form + skill + practice) + intercept + memory + repetition
 *
 * Ability is a slow random walk about a trend. Form returns to 0 within some answers, or over a
 * break. Skill is the student's standing on this skill, and memory that on this question; both fade
 * with disuse. Practice and repetition are gains in the log of the earlier attempts at the skill
 * and the question, and bonuses that fade like them.
 *
 * The four states are taken as normal after each answer: assumed-density filtering (Opper, 1998).
 * Ability, form and the present skill have a full covariance. A skill that is left keeps its
 * regression on ability, so that what is learned about ability meanwhile carries over to it.
 *
 * Nothing here allocates, and all of it is inline because a fit runs it for many settings at once.
 */
#ifndef IRT_TRACKING_FILTER_H
#define IRT_TRACKING_FILTER_H

#include <math.h>

#include "core/base/vector.h"
#include "core/tracking/dynamics.h"

/* ---- What is known of an attempt under any settings */

/* A student's attempts so far: in all, at one skill or at one question. Zeros are none. */
typedef struct IrtVisits
{
	double n;
	double log_n; /* of 1 + n */
	double at;    /* of the latest */
} IrtVisits;

static inline void
irt_visit(IrtVisits *visits, double at)
{
	*visits = (IrtVisits){visits->n + 1, visits->n > 0 ? log(visits->n + 2) : M_LN2, at};
}

typedef struct IrtRecall
{
	bool seen;
	int gap; /* its code */
	double log_n;
} IrtRecall;

static inline IrtRecall
irt_recall(const IrtVisits *visits, double at, double time_unit)
{
	const bool seen = visits->n > 0;

	return (IrtRecall){seen, seen ? irt_gap_code((at - visits->at) / time_unit) : 0, visits->log_n};
}

typedef struct IrtOccasion
{
	IrtRecall overall;
	IrtRecall skill;
	IrtRecall item;
	bool has_skill;
	bool same_skill; /* as at the attempt before */
} IrtOccasion;

/* ---- Parameters */

typedef struct IrtTrackedItem
{
	double slope;
	double intercept;
	double slope_variance; /* of the estimates */
	double intercept_variance;
} IrtTrackedItem;

/* How a skill's learning curve differs from the usual one. */
typedef struct IrtSkillCurve
{
	double gain;
	double offset; /* to the logit, so that the curve turns about its middle */
} IrtSkillCurve;

/* ---- States */

typedef struct IrtAbility
{
	double mean; /* less the trend */
	double variance;
	double trend;
	double drift; /* all the variance that it has gained */
	double form;
	double form_variance;
	double with_form;       /* covariance */
	double form_with_skill; /* the latest one */
} IrtAbility;

typedef struct IrtSkillState
{
	double mean;
	double variance;
	double with_ability;
	/* The ability when the skill was left: */
	double ability_mean;
	double ability_variance;
	double ability_drift;
} IrtSkillState;

typedef struct IrtMemory
{
	double mean;
	double variance;
} IrtMemory;

typedef struct IrtStates
{
	IrtAbility *ability;
	IrtSkillState *skill; /* a spare one if the attempt has no skill */
	IrtMemory *memory;
} IrtStates;

IRT_INLINE void
irt_return_to_skill(IrtAbility *ability, IrtSkillState *skill)
{
	const double slope =
		skill->with_ability / (skill->ability_variance + (ability->drift - skill->ability_drift));

	skill->mean += slope * (ability->mean - skill->ability_mean);
	skill->variance += slope * (slope * ability->variance - skill->with_ability);
	skill->with_ability = slope * ability->variance;
	ability->form_with_skill = slope * ability->with_form;
}

IRT_INLINE void
irt_move_ability(const IrtDynamics *dynamics, IrtRecall recall, IrtAbility *ability)
{
	const double *values = dynamics->values, elapsed = dynamics->elapsed[recall.gap];
	const double drift = values[IRT_DRIFT_PER_ANSWER] + values[IRT_DRIFT_PER_TIME] * elapsed;
	const double kept = dynamics->form_kept[recall.gap];

	if (!recall.seen)
	{
		*ability = (IrtAbility){.variance = values[IRT_ABILITY_VARIANCE],
								.form_variance = values[IRT_FORM_VARIANCE]};
		return;
	}
	ability->trend += values[IRT_TREND] * elapsed;
	ability->variance += drift;
	ability->drift += drift;
	ability->form *= kept;
	ability->form_variance +=
		(1 - kept * kept) * (values[IRT_FORM_VARIANCE] - ability->form_variance);
	ability->with_form *= kept;
	ability->form_with_skill *= kept;
}

/*
 * Memory is a share of the logistic noise, whose variance counts as 8 / pi, so a first attempt
 * follows the 2PL whatever that share is. The error in the item's intercept also lasts through a
 * student's attempts at it, and so belongs here.
 */
IRT_INLINE double
irt_memory_variance(const IrtDynamics *dynamics, const IrtTrackedItem *item)
{
	return 8 / M_PI * dynamics->values[IRT_MEMORY_SHARE] + item->intercept_variance;
}

/* Brings the states to the time of an attempt. */
IRT_INLINE void
irt_filter_move(const IrtDynamics *dynamics, const IrtOccasion *occasion,
				const IrtTrackedItem *item, IrtStates states)
{
	const double *values = dynamics->values;
	IrtSkillState *skill = states.skill;
	IrtMemory *memory = states.memory;
	const double memory_variance = irt_memory_variance(dynamics, item);
	const double skill_kept = dynamics->skill_kept[occasion->skill.gap];
	const double memory_kept = dynamics->memory_kept[occasion->item.gap];

	if (occasion->skill.seen && !occasion->same_skill)
		irt_return_to_skill(states.ability, skill);
	irt_move_ability(dynamics, occasion->overall, states.ability);
	if (occasion->skill.seen)
	{
		skill->mean *= skill_kept;
		skill->variance +=
			(1 - skill_kept * skill_kept) * (values[IRT_SKILL_VARIANCE] - skill->variance) +
			values[IRT_SKILL_DRIFT];
		skill->with_ability *= skill_kept;
		states.ability->form_with_skill *= skill_kept;
	}
	else
	{
		*skill = (IrtSkillState){.variance = occasion->has_skill ? values[IRT_SKILL_VARIANCE] : 0};
		states.ability->form_with_skill = 0;
	}
	if (occasion->item.seen)
	{
		memory->mean *= memory_kept;
		memory->variance += (1 - memory_kept * memory_kept) * (memory_variance - memory->variance);
	}
	else
		*memory = (IrtMemory){0, memory_variance};
}

/* Ability, with its trend and its growth over log_n attempts. */
IRT_INLINE double
irt_ability_level(const IrtDynamics *dynamics, const IrtAbility *ability, double log_n)
{
	return ability->mean + ability->trend + dynamics->values[IRT_GROWTH] * log_n;
}

/* What a skill adds to that. */
IRT_INLINE double
irt_skill_level(const IrtDynamics *dynamics, const IrtSkillCurve *curve, const IrtSkillState *skill,
				IrtRecall recall)
{
	return skill->mean + (dynamics->values[IRT_SKILL_GAIN] + curve->gain) * recall.log_n +
		   recall.seen * dynamics->values[IRT_SKILL_RECENCY] * dynamics->skill_kept[recall.gap];
}

typedef struct IrtForecast
{
	double probability;
	double derivative; /* of that in the logit's mean */
	double level;      /* what the slope multiplies */
	double level_variance;
	double logit;     /* its mean */
	double shrinkage; /* of the logit, for its variance */
	/* The logit's covariances: */
	double with_ability;
	double with_form;
	double with_skill;
} IrtForecast;

/* From states that have been moved. */
IRT_INLINE IrtForecast
irt_filter_forecast(const IrtDynamics *dynamics, const IrtOccasion *occasion,
					const IrtTrackedItem *item, const IrtSkillCurve *curve, IrtStates states)
{
	const double *values = dynamics->values;
	const IrtAbility *ability = states.ability;
	const double with_ability = ability->variance + ability->with_form + states.skill->with_ability;
	const double with_form = ability->with_form + ability->form_variance + ability->form_with_skill;
	const double with_skill =
		states.skill->with_ability + ability->form_with_skill + states.skill->variance;
	const double level_variance = IRT_MAX(with_ability + with_form + with_skill, 0);
	const double level = irt_ability_level(dynamics, ability, occasion->overall.log_n) +
						 ability->form +
						 irt_skill_level(dynamics, curve, states.skill, occasion->skill);
	const double logit = item->slope * level + item->intercept + curve->offset +
						 states.memory->mean + values[IRT_REPEAT_GAIN] * occasion->item.log_n +
						 occasion->item.seen * values[IRT_REPEAT_RECENCY] *
							 dynamics->memory_kept[occasion->item.gap];
	const double variance = item->slope * item->slope * level_variance + states.memory->variance +
							item->slope_variance * (level * level + level_variance);
	/* The mean of a logistic curve under a normal density (MacKay, 1992). */
	const double shrinkage = 1 / sqrt(1 - values[IRT_MEMORY_SHARE] + M_PI / 8 * variance);
	const double known = 1 / (1 + exp(-IRT_MAX(-30, IRT_MIN(shrinkage * logit, 30))));
	const double range = 1 - values[IRT_GUESS] - values[IRT_SLIP];

	return (IrtForecast){.probability = values[IRT_GUESS] + range * known,
						 .derivative = range * known * (1 - known) * shrinkage,
						 .level = level,
						 .level_variance = level_variance,
						 .logit = logit,
						 .shrinkage = shrinkage,
						 .with_ability = item->slope * with_ability,
						 .with_form = item->slope * with_form,
						 .with_skill = item->slope * with_skill};
}

/* An answer's score and expected information about the logit's mean. */
typedef struct IrtEvidence
{
	double score;
	double information;
} IrtEvidence;

IRT_INLINE IrtEvidence
irt_evidence(const IrtForecast *forecast, bool correct)
{
	const double p = forecast->probability, weight = forecast->derivative / (p * (1 - p));

	return (IrtEvidence){weight * (correct - p), weight * forecast->derivative};
}

/* Takes in the answer. */
IRT_INLINE void
irt_filter_update(const IrtForecast *forecast, bool correct, IrtStates states)
{
	const IrtEvidence evidence = irt_evidence(forecast, correct);
	const double score = evidence.score, information = evidence.information;
	IrtAbility *ability = states.ability;
	IrtSkillState *skill = states.skill;
	IrtMemory *memory = states.memory;

	ability->mean += forecast->with_ability * score;
	ability->variance -= information * forecast->with_ability * forecast->with_ability;
	ability->form += forecast->with_form * score;
	ability->form_variance -= information * forecast->with_form * forecast->with_form;
	ability->with_form -= information * forecast->with_ability * forecast->with_form;
	ability->form_with_skill -= information * forecast->with_form * forecast->with_skill;
	skill->mean += forecast->with_skill * score;
	skill->variance -= information * forecast->with_skill * forecast->with_skill;
	skill->with_ability -= information * forecast->with_ability * forecast->with_skill;
	skill->ability_mean = ability->mean;
	skill->ability_variance = ability->variance;
	skill->ability_drift = ability->drift;
	memory->mean += memory->variance * score;
	memory->variance -= information * memory->variance * memory->variance;
}

#endif
