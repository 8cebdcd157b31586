
-- Adaptive tests

CREATE FUNCTION irt_next_item(model irt_model, pattern irt_pattern DEFAULT NULL,
                              criterion text DEFAULT 'information',
                              target_se float8 DEFAULT NULL, min_items integer DEFAULT NULL,
                              max_items integer DEFAULT NULL,
                              excluded irt_key[] DEFAULT NULL, eligible irt_key[] DEFAULT NULL,
                              top integer DEFAULT 1, seed bigint DEFAULT NULL,
                              method text DEFAULT 'eap', group_id anycompatible DEFAULT NULL::text,
                              covariates float8[] DEFAULT NULL, max_exposure float8 DEFAULT NULL,
                              content jsonb DEFAULT NULL, counts jsonb DEFAULT NULL,
                              cut float8 DEFAULT NULL, confidence float8 DEFAULT 0.95,
                              direction float8[] DEFAULT NULL)
RETURNS TABLE (item text, information float8, theta float8, se float8, n_items integer,
               status text, score_status text, decision text, pass_probability float8,
               thetas float8[], ses float8[])
AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE PARALLEL SAFE COST 200 ROWS 1;
COMMENT ON FUNCTION irt_next_item IS
'the score so far in an adaptive test, and the next item or the reason to stop';

CREATE FUNCTION irt_add_answer(pattern irt_pattern, item "any", response "any")
RETURNS irt_pattern
AS 'MODULE_PATHNAME' LANGUAGE C STABLE PARALLEL SAFE;
COMMENT ON FUNCTION irt_add_answer(irt_pattern, "any", "any") IS 'a pattern with one more answer';
