/* A tracker as rows: its summary, questions, skills, learning curves and dynamics. */
#include "pg/tracking/tracking.h"

#include "core/tracking/describe.h"
#include "pg/arguments.h"
#include "pg/rows.h"

#define MOST_CURVE_ATTEMPTS 1000

static void
put_value(PgRows *rows, IrtTrackedValue value)
{
	pg_rows_double(rows, value.value);
	pg_rows_double(rows, value.se);
}

static void
put_skill(PgRows *rows, const IrtTracker *tracker, int skill)
{
	pg_rows_key_at(rows, tracker->outline.skills, skill < tracker->outline.n_skills ? skill : -1);
}

PG_MEMOIZED_ENTRY(irt_tracker_summary, 1)
{
	const IrtTracker *tracker = pg_cached_tracker(fcinfo)->tracker;
	PgRows rows;

	pg_rows_begin(&rows, fcinfo);
	pg_rows_int(&rows, tracker->outline.n_students);
	pg_rows_int(&rows, tracker->outline.n_attempts);
	pg_rows_int(&rows, tracker->outline.n_items);
	pg_rows_int(&rows, tracker->outline.n_skills);
	pg_rows_double(&rows, tracker->log_loss);
	pg_rows_text(&rows, tracker->outline.time_kind == IRT_TIME_CLOCK ? "seconds" : "number");
	pg_rows_int(&rows, tracker->iterations);
	pg_rows_text(&rows, tracker->converged ? "ok" : "not_converged");
	pg_rows_end_row(&rows);
	PG_RETURN_VOID();
}

PG_ENTRY(irt_tracker_items, 1)
{
	const IrtTracker *tracker = pg_cached_tracker(fcinfo)->tracker;
	PgRows rows;

	pg_rows_begin(&rows, fcinfo);
	for (int i = 0; i < tracker->outline.n_items; i++)
	{
		const IrtTrackedItem *item = &tracker->catalogue.items[i];

		pg_rows_key(&rows, tracker->outline.items[i]);
		put_skill(&rows, tracker, tracker->item_skills[i]);
		pg_rows_int(&rows, tracker->item_attempts[i]);
		put_value(&rows, (IrtTrackedValue){item->slope, sqrt(item->slope_variance)});
		put_value(&rows, irt_tracked_difficulty(tracker, i));
		pg_rows_end_row(&rows);
	}
	PG_RETURN_VOID();
}

PG_ENTRY(irt_tracker_skills, 1)
{
	const IrtTracker *tracker = pg_cached_tracker(fcinfo)->tracker;
	PgRows rows;

	pg_rows_begin(&rows, fcinfo);
	for (int k = 0; k < tracker->outline.n_skills; k++)
	{
		put_skill(&rows, tracker, k);
		pg_rows_int(&rows, tracker->skill_attempts[k]);
		put_value(&rows, irt_skill_difficulty(tracker, k));
		put_value(&rows, irt_skill_gain(tracker, k));
		pg_rows_end_row(&rows);
	}
	PG_RETURN_VOID();
}

PG_ENTRY(irt_learning_curves, 1)
{
	const int n_attempts = pg_arg_int(fcinfo, 1, "n_attempts", 1, MOST_CURVE_ATTEMPTS);
	const IrtIndexedTracker *indexed = pg_cached_tracker(fcinfo);
	const IrtTracker *tracker = indexed->tracker;
	PgRows rows;

	pg_rows_begin(&rows, fcinfo);
	for (int k = 0; k <= tracker->outline.n_skills; k++)
		for (int attempt = 1; attempt <= n_attempts && tracker->skill_attempts[k] > 0; attempt++)
		{
			double gain;

			put_skill(&rows, tracker, k);
			pg_rows_int(&rows, attempt);
			pg_rows_double(&rows, irt_learning_curve(indexed, k, attempt, &gain));
			pg_rows_double(&rows, gain);
			pg_rows_end_row(&rows);
		}
	PG_RETURN_VOID();
}

PG_ENTRY(irt_dynamics, 1)
{
	const IrtTracker *tracker = pg_cached_tracker(fcinfo)->tracker;
	PgRows rows;

	pg_rows_begin(&rows, fcinfo);
	for (int s = 0; s < IRT_N_SETTINGS; s++)
	{
		const IrtTrackedValue setting = irt_tracked_setting(tracker, (IrtSetting) s);

		if (isnan(setting.value))
			continue;
		pg_rows_text(&rows, irt_setting_rules[s].name);
		put_value(&rows, setting);
		pg_rows_end_row(&rows);
	}
	PG_RETURN_VOID();
}
