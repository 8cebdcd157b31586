/* The types irt_attempts, irt_tracker and irt_learner, and the arguments that describe an attempt.
 */
#ifndef IRT_PG_TRACKING_TRACKING_H
#define IRT_PG_TRACKING_TRACKING_H

#include "pg/entry.h"

#include "core/tracking/learner.h"
#include "pg/keys.h"

/* These belong to the host, and borrow from the detoasted value. NULL gives a new learner. */
IrtAttempts pg_get_attempts(IrtHost *host, Datum value);
IrtLearner pg_get_learner(IrtHost *host, NullableDatum value);

/* From the backend's cache, on the terms of pg_cached_model(). It is the first argument. */
const IrtIndexedTracker *pg_cached_tracker(FunctionCallInfo fcinfo);

Datum pg_attempts_datum(IrtHost *host, const IrtAttempts *attempts);
Datum pg_tracker_datum(IrtHost *host, const IrtTracker *tracker);
Datum pg_learner_datum(IrtHost *host, const IrtLearner *learner);

/* Where a function has the arguments of an attempt, and their types. One that it lacks is -1. */
typedef struct PgAttemptArguments
{
	int item;
	int at;
	int skill;
	PgKeyType item_type;
	PgKeyType response_type;
	PgKeyType skill_type;
	Oid at_type;
	IrtTimeKind time_kind;
} PgAttemptArguments;

/*
 * The arguments follow each other from `first`; the response is the second, if there is one.
 * Given `for_text`, the time may be text, which is read as that tracker's kind of time.
 */
PgAttemptArguments pg_attempt_arguments(FunctionCallInfo fcinfo, int first, bool has_response,
										const IrtIndexedTracker *for_text);

/* 0 or 1; -1 if there is no answer. */
int pg_right_or_wrong(const PgKeyType *type, NullableDatum response);

/* The result may point to `skill`. */
IrtQuestionAsked pg_attempt_question(FunctionCallInfo fcinfo, const PgAttemptArguments *arguments,
									 IrtKey *skill);

#endif
