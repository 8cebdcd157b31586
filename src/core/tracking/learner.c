#include "core/tracking/learner.h"

IrtIndexedTracker *
irt_index_tracker(IrtHost *host, const IrtTracker *tracker)
{
	IrtIndexedTracker *indexed = IRT_NEW_RAW(host, IrtIndexedTracker, 1);
	const IrtLogOutline *outline = &tracker->outline;

	indexed->tracker = tracker;
	indexed->items = irt_key_table_of(host, outline->items, (uint32_t) outline->n_items);
	indexed->skills = irt_key_table_of(host, outline->skills, (uint32_t) outline->n_skills);
	irt_dynamics_set(&indexed->dynamics, tracker->settings, tracker->longest_gap);
	return indexed;
}

/* NULL if the item is new, or mostly had no skill. */
static const IrtKey *
usual_skill(const IrtTracker *tracker, int item)
{
	return item >= 0 && tracker->item_skills[item] < tracker->outline.n_skills
			   ? &tracker->outline.skills[tracker->item_skills[item]]
			   : NULL;
}

/* Gives what was never seen its prior. */
static IrtTrackedItem
find_parameters(const IrtIndexedTracker *indexed, int item, const IrtKey *skill_key,
				IrtSkillCurve *curve)
{
	const IrtTracker *tracker = indexed->tracker;
	const IrtCatalogue *catalogue = &tracker->catalogue;
	const IrtSpread *spread = &catalogue->spread;
	const int number =
		skill_key ? irt_key_table_find(&indexed->skills, *skill_key) : tracker->outline.n_skills;
	const IrtTrackedSkill skill =
		number >= 0 ? catalogue->skills[number]
					: (IrtTrackedSkill){.intercept = spread->intercept,
										.intercept_variance = spread->between_skills};

	*curve = skill.curve;
	return item >= 0 ? catalogue->items[item] : irt_new_tracked_item(spread, &skill);
}

bool
irt_refuse_earlier(IrtHost *host, const IrtQuestionAsked *asked, double latest)
{
	return IRT_FAIL(host, IRT_BAD_DATA,
					"Take each student's attempts in order of time, as in OVER (PARTITION BY "
					"student ORDER BY at).",
					"the attempt at question \"%s\" is earlier than the one before it, by %g%s",
					irt_key_text(host, asked->item), latest - asked->at,
					asked->time_kind == IRT_TIME_CLOCK ? " seconds" : "");
}

static bool
check_question(const IrtTracker *tracker, const IrtLearner *learner, const IrtQuestionAsked *asked)
{
	static const char *const kinds[] = {"a number", "a timestamp or date"};
	const bool begun = learner->visits.n > 0;

	if (asked->time_kind != tracker->outline.time_kind)
		return IRT_FAIL(learner->host, IRT_BAD_ARGUMENT,
						"Give times as they were given to irt_attempts.",
						"at is %s, but the tracker was fitted on %s", kinds[asked->time_kind],
						kinds[tracker->outline.time_kind]);
	if (begun && asked->time_kind != learner->time_kind)
		return IRT_FAIL(learner->host, IRT_BAD_ARGUMENT,
						"Make the learner again from its attempts.",
						"at is %s, but the learner's attempts had %s", kinds[asked->time_kind],
						kinds[learner->time_kind]);
	if (asked->skill && tracker->outline.n_skills == 0)
		return IRT_FAIL(learner->host, IRT_BAD_ARGUMENT,
						"Pass skill to irt_attempts too, or leave it out here.",
						"the skill \"%s\" was given, but the tracker was fitted without skills",
						irt_key_text(learner->host, *asked->skill));
	return !begun || asked->at >= learner->visits.at ||
		   irt_refuse_earlier(learner->host, asked, learner->visits.at);
}

/* The number of a key, with a zeroed record in the array if it is new. */
static inline int
find_record(IrtHost *host, IrtKeyTable *keys, IrtKey key, uint32_t guess, void **records,
			size_t size)
{
	const uint32_t n = keys->n, number = irt_key_table_number(host, keys, key, guess);

	if (number == n)
	{
		*records = irt_extend(host, *records, n, size);
		memset((char *) *records + n * size, 0, size);
	}
	return (int) number;
}

int
irt_learner_item(IrtLearner *learner, IrtKey key)
{
	void *records = learner->items;
	const int number = find_record(learner->host, &learner->item_keys, key, UINT32_MAX, &records,
								   sizeof(IrtLearnedItem));

	learner->items = records;
	return number;
}

int
irt_learner_skill(IrtLearner *learner, IrtKey key)
{
	void *records = learner->skills;
	const int number =
		find_record(learner->host, &learner->skill_keys, key, (uint32_t) learner->latest_skill - 1,
					&records, sizeof(IrtLearnedSkill));

	learner->skills = records;
	return number;
}

static IrtStates
states_of(IrtEncounter *encounter)
{
	return (IrtStates){&encounter->ability, &encounter->skill_state, &encounter->memory};
}

/* The errors take in those of the scale's origin and of the growth that all students share. */
static void
report(const IrtIndexedTracker *indexed, IrtEncounter *encounter)
{
	const IrtDynamics *dynamics = &indexed->dynamics;
	const double log_n = encounter->occasion.overall.log_n;
	const double origin =
		dynamics->values[IRT_ABILITY_VARIANCE] / indexed->tracker->outline.n_students;
	const double growth = indexed->tracker->setting_variances[IRT_GROWTH] * log_n * log_n;
	const IrtAbility *ability = &encounter->ability;
	const IrtSkillState *skill = &encounter->skill_state;

	encounter->theta = irt_ability_level(dynamics, ability, log_n);
	encounter->se = sqrt(IRT_MAX(ability->variance, 0) + origin + growth);
	encounter->skill_theta = encounter->skill_se = NAN;
	if (encounter->skill < 0)
		return;
	encounter->skill_theta = encounter->theta + irt_skill_level(dynamics, &encounter->curve, skill,
																encounter->occasion.skill);
	encounter->skill_se =
		sqrt(IRT_MAX(ability->variance + 2 * skill->with_ability + skill->variance, 0) + origin);
}

/* Whether an update, which squares these, will leave every state in range. */
static bool
is_sound(const IrtEncounter *encounter)
{
	const IrtForecast *forecast = &encounter->forecast;

	return fabs(forecast->logit) + fabs(forecast->level) + fabs(forecast->with_ability) +
				   fabs(forecast->with_form) + fabs(forecast->with_skill) +
				   fabs(encounter->memory.variance) <
			   1e80 &&
		   forecast->probability > 0 && forecast->probability < 1 && isfinite(forecast->derivative);
}

bool
irt_encounter(const IrtIndexedTracker *indexed, IrtLearner *learner, const IrtQuestionAsked *asked,
			  IrtEncounter *encounter)
{
	static const IrtLearnedSkill no_skill = {0};
	const double unit = indexed->tracker->outline.time_unit, at = asked->at;
	const int known = irt_key_table_find(&indexed->items, asked->item);
	const IrtKey *skill_key = asked->skill ? asked->skill : usual_skill(indexed->tracker, known);

	__builtin_prefetch(indexed->tracker->catalogue.items + IRT_MAX(known, 0));
	if (!check_question(indexed->tracker, learner, asked))
		return false;
	learner->time_kind = asked->time_kind;
	encounter->at = at;
	encounter->item = irt_learner_item(learner, asked->item);
	encounter->skill = skill_key ? irt_learner_skill(learner, *skill_key) : -1;

	const IrtTrackedItem parameters = find_parameters(indexed, known, skill_key, &encounter->curve);
	const IrtLearnedItem *item = &learner->items[encounter->item];
	const IrtLearnedSkill *skill = skill_key ? &learner->skills[encounter->skill] : &no_skill;

	encounter->occasion =
		(IrtOccasion){.overall = irt_recall(&learner->visits, at, unit),
					  .skill = irt_recall(&skill->visits, at, unit),
					  .item = irt_recall(&item->visits, at, unit),
					  .has_skill = skill_key != NULL,
					  .same_skill = encounter->skill + 1 == learner->latest_skill};
	encounter->ability = learner->ability;
	encounter->skill_state = skill->state;
	encounter->memory = item->memory;
	irt_filter_move(&indexed->dynamics, &encounter->occasion, &parameters, states_of(encounter));
	encounter->forecast = irt_filter_forecast(&indexed->dynamics, &encounter->occasion, &parameters,
											  &encounter->curve, states_of(encounter));
	encounter->probability =
		irt_corrected(indexed->tracker->corrections, encounter->forecast.probability);
	report(indexed, encounter);
	return is_sound(encounter) || IRT_FAIL(learner->host, IRT_CORRUPT,
										   "Make the tracker and the learner again from the log.",
										   "the learner's state is out of range");
}

bool
irt_learner_note_skill(IrtLearner *learner, const IrtEncounter *encounter)
{
	IrtLearnedItem *item = &learner->items[encounter->item];
	const IrtKey *skills = learner->skill_keys.keys;
	const int noted = item->noted_skill - 2;

	if (item->noted_skill > 0 && item->noted_at == encounter->at && noted != encounter->skill)
		return irt_refuse_two_skills(learner->host, learner->item_keys.keys[encounter->item],
									 noted < 0 ? NULL : &skills[noted],
									 encounter->skill < 0 ? NULL : &skills[encounter->skill]);
	item->noted_at = encounter->at;
	item->noted_skill = encounter->skill + 2;
	return true;
}

void
irt_encounter_answer(const IrtIndexedTracker *indexed, IrtEncounter *encounter, bool correct)
{
	irt_filter_update(&encounter->forecast, correct, states_of(encounter));
	report(indexed, encounter);
}

void
irt_learner_keep(IrtLearner *learner, const IrtEncounter *encounter)
{
	irt_visit(&learner->visits, encounter->at);
	learner->ability = encounter->ability;
	learner->latest_skill = encounter->skill + 1;
	irt_visit(&learner->items[encounter->item].visits, encounter->at);
	learner->items[encounter->item].memory = encounter->memory;
	if (encounter->skill < 0)
		return;
	irt_visit(&learner->skills[encounter->skill].visits, encounter->at);
	learner->skills[encounter->skill].state = encounter->skill_state;
}
