
-- Person scores

CREATE FUNCTION irt_score(model irt_model, pattern irt_pattern, method text DEFAULT 'eap',
                          group_id anycompatible DEFAULT NULL::text,
                          covariates float8[] DEFAULT NULL, on_invalid text DEFAULT 'error')
RETURNS TABLE (factor text, theta float8, se float8, n_items integer, n_skipped integer,
               status text, covariance float8[])
AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE PARALLEL SAFE COST 50 ROWS 1;
COMMENT ON FUNCTION irt_score(irt_model, irt_pattern, text, anycompatible, float8[], text) IS
'a person''s score and its standard error by eap, map, ml or wle, a row per factor';

CREATE FUNCTION irt_rescore(model irt_model, pattern irt_pattern, theta float8, se float8,
                            method text DEFAULT 'eap', group_id anycompatible DEFAULT NULL::text,
                            covariates float8[] DEFAULT NULL, on_invalid text DEFAULT 'error')
RETURNS TABLE (factor text, theta float8, se float8, n_items integer, n_skipped integer,
               status text, covariance float8[])
AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE PARALLEL SAFE COST 50 ROWS 1;
COMMENT ON FUNCTION irt_rescore IS
'a person''s score after new answers, with their earlier score and its error as the prior';

CREATE FUNCTION irt_likelihood(model irt_model, pattern irt_pattern, theta float8,
                               group_id anycompatible DEFAULT NULL::text)
RETURNS float8
AS 'MODULE_PATHNAME' LANGUAGE C STABLE PARALLEL SAFE COST 100;
COMMENT ON FUNCTION irt_likelihood(irt_model, irt_pattern, float8, anycompatible) IS
'the probability of a person''s answers at theta';

CREATE FUNCTION irt_likelihood(model irt_model, pattern irt_pattern, theta float8[],
                               group_id anycompatible DEFAULT NULL::text)
RETURNS float8
AS 'MODULE_PATHNAME' LANGUAGE C STABLE PARALLEL SAFE COST 100;
COMMENT ON FUNCTION irt_likelihood(irt_model, irt_pattern, float8[], anycompatible) IS
'the probability of a person''s answers at a theta with a value for each factor';

CREATE FUNCTION irt_log_likelihood(model irt_model, pattern irt_pattern, theta float8,
                                   group_id anycompatible DEFAULT NULL::text)
RETURNS float8
AS 'MODULE_PATHNAME' LANGUAGE C STABLE PARALLEL SAFE COST 100;
COMMENT ON FUNCTION irt_log_likelihood(irt_model, irt_pattern, float8, anycompatible) IS
'the log of the probability of a person''s answers at theta';

CREATE FUNCTION irt_log_likelihood(model irt_model, pattern irt_pattern, theta float8[],
                                   group_id anycompatible DEFAULT NULL::text)
RETURNS float8
AS 'MODULE_PATHNAME' LANGUAGE C STABLE PARALLEL SAFE COST 100;
COMMENT ON FUNCTION irt_log_likelihood(irt_model, irt_pattern, float8[], anycompatible) IS
'the log of the probability of a person''s answers at a theta with a value for each factor';
