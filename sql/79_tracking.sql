-- Practice logs: ability over time.

CREATE FUNCTION irt_attempts_final(internal) RETURNS irt_attempts
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION irt_attempts_final(internal) IS 'aggregate final function';

CREATE FUNCTION irt_attempts_step(internal, "any", "any", "any", "any") RETURNS internal
    AS 'MODULE_PATHNAME' LANGUAGE C STABLE PARALLEL SAFE;
COMMENT ON FUNCTION irt_attempts_step(internal, "any", "any", "any", "any") IS 'aggregate transition function';

CREATE AGGREGATE irt_attempts(student "any", question "any", correct "any", at "any") (
    SFUNC = irt_attempts_step, STYPE = internal, SSPACE = 65536, FINALFUNC = irt_attempts_final, PARALLEL = SAFE
);
COMMENT ON AGGREGATE irt_attempts("any", "any", "any", "any") IS 'collects a row per attempt';

CREATE FUNCTION irt_attempts_step(internal, "any", "any", "any", "any", "any") RETURNS internal
    AS 'MODULE_PATHNAME' LANGUAGE C STABLE PARALLEL SAFE;
COMMENT ON FUNCTION irt_attempts_step(internal, "any", "any", "any", "any", "any") IS 'aggregate transition function';

CREATE AGGREGATE irt_attempts(student "any", question "any", correct "any", at "any", skill anycompatible) (
    SFUNC = irt_attempts_step, STYPE = internal, SSPACE = 65536, FINALFUNC = irt_attempts_final, PARALLEL = SAFE
);
COMMENT ON AGGREGATE irt_attempts("any", "any", "any", "any", anycompatible) IS 'collects a row per attempt, with its skill';

CREATE FUNCTION irt_fit_tracker(attempts irt_attempts) RETURNS irt_tracker
    AS 'MODULE_PATHNAME' LANGUAGE C VOLATILE PARALLEL SAFE COST 10000;
COMMENT ON FUNCTION irt_fit_tracker IS 'estimates the questions, skills and dynamics of a practice log';

CREATE FUNCTION irt_track(tracker irt_tracker, question "any", correct "any", at "any", skill anycompatible DEFAULT NULL::text)
    RETURNS irt_tracked
    AS 'MODULE_PATHNAME' LANGUAGE C WINDOW STABLE PARALLEL SAFE COST 2;
COMMENT ON FUNCTION irt_track IS 'over a student''s attempts: the forecast of each answer, and ability after it';

CREATE FUNCTION irt_learn(tracker irt_tracker, learner irt_learner, item "any", response "any", at anycompatible,
        skill "any" DEFAULT NULL::text)
    RETURNS irt_learner
    AS 'MODULE_PATHNAME' LANGUAGE C STABLE PARALLEL SAFE COST 50;
COMMENT ON FUNCTION irt_learn IS 'a student''s state after one more answer';

CREATE FUNCTION irt_forecast(tracker irt_tracker, learner irt_learner, item "any", at anycompatible,
        skill "any" DEFAULT NULL::text)
    RETURNS irt_tracked
    AS 'MODULE_PATHNAME' LANGUAGE C STABLE PARALLEL SAFE COST 50;
COMMENT ON FUNCTION irt_forecast IS 'the probability that a student gets a question right, and their ability at that time';

CREATE FUNCTION irt_tracker_summary(tracker irt_tracker)
    RETURNS TABLE (n_students integer, n_attempts integer, n_items integer, n_skills integer, log_loss float8,
        time_unit text, iterations integer, status text)
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE ROWS 1;
COMMENT ON FUNCTION irt_tracker_summary IS 'one row about a tracker and its fit';

CREATE FUNCTION irt_tracker_items(tracker irt_tracker)
    RETURNS TABLE (item text, skill text, n integer, discrimination float8, discrimination_se float8,
        difficulty float8, difficulty_se float8)
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE ROWS 1000;
COMMENT ON FUNCTION irt_tracker_items IS 'a row for each question of a tracker';

CREATE FUNCTION irt_tracker_skills(tracker irt_tracker)
    RETURNS TABLE (skill text, n integer, difficulty float8, difficulty_se float8, gain float8, gain_se float8)
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE ROWS 50;
COMMENT ON FUNCTION irt_tracker_skills IS 'each skill''s difficulty and rate of learning';

CREATE FUNCTION irt_learning_curves(tracker irt_tracker, n_attempts integer DEFAULT 20)
    RETURNS TABLE (skill text, attempt integer, probability float8, gain float8)
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE PARALLEL SAFE ROWS 1000;
COMMENT ON FUNCTION irt_learning_curves IS 'how success at each skill grows with practice';

CREATE FUNCTION irt_dynamics(tracker irt_tracker)
    RETURNS TABLE (parameter text, estimate float8, se float8)
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE ROWS 20;
COMMENT ON FUNCTION irt_dynamics IS 'how much students differ, drift, learn and forget';

CREATE FUNCTION irt_plot_progress(tracker irt_tracker, attempts irt_attempts, title text DEFAULT NULL,
        width integer DEFAULT 720)
    RETURNS text
    AS 'MODULE_PATHNAME' LANGUAGE C VOLATILE PARALLEL SAFE COST 10000;
COMMENT ON FUNCTION irt_plot_progress IS 'one student''s ability and forecasts over their attempts, as SVG';

CREATE FUNCTION irt_evaluate_step(internal, float8, "any") RETURNS internal
    AS 'MODULE_PATHNAME' LANGUAGE C STABLE PARALLEL SAFE;
COMMENT ON FUNCTION irt_evaluate_step(internal, float8, "any") IS 'aggregate transition function';

CREATE FUNCTION irt_evaluate_final(internal) RETURNS irt_evaluation
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION irt_evaluate_final(internal) IS 'aggregate final function';

CREATE AGGREGATE irt_evaluate(probability float8, correct "any") (
    SFUNC = irt_evaluate_step, STYPE = internal, SSPACE = 65536, FINALFUNC = irt_evaluate_final, PARALLEL = SAFE
);
COMMENT ON AGGREGATE irt_evaluate(float8, "any") IS 'the log loss, AUC and calibration of forecasts';
