
-- Fitting from chunks, on one server or on shards

CREATE FUNCTION irt_stats_census(data irt_data) RETURNS irt_stats
AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 10000;
COMMENT ON FUNCTION irt_stats_census(irt_data) IS
'one chunk''s counts by item, response and group, for the first pass of irt_fit_chunks';

CREATE FUNCTION irt_stats_answer(data irt_data, request bytea) RETURNS irt_stats
AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 10000;
COMMENT ON FUNCTION irt_stats_answer(irt_data, bytea) IS
'one chunk''s statistics for a later pass of irt_fit_chunks';

-- After the first, the arguments are those of irt_fit, and are read by position.
CREATE FUNCTION irt_fit_chunks(chunks regclass,
        model text DEFAULT NULL, item_models jsonb DEFAULT NULL,
        link text DEFAULT NULL, factors jsonb DEFAULT NULL, correlated boolean DEFAULT NULL,
        exploratory integer DEFAULT NULL, categories anycompatible DEFAULT NULL::jsonb,
        priors jsonb DEFAULT NULL, fixed irt_model DEFAULT NULL, start irt_model DEFAULT NULL,
        free_items irt_key[] DEFAULT NULL, reference_group irt_key DEFAULT NULL,
        weights text DEFAULT NULL, equivalent_groups boolean DEFAULT false, se text DEFAULT 'auto',
        tolerance float8 DEFAULT NULL, max_iterations integer DEFAULT 1000,
        constraints jsonb DEFAULT NULL, on_error text DEFAULT 'error',
        item_design jsonb DEFAULT NULL, steps_by text DEFAULT NULL, latent text DEFAULT 'normal',
        components float8 DEFAULT NULL)
RETURNS irt_model
AS 'MODULE_PATHNAME' LANGUAGE C VOLATILE PARALLEL UNSAFE COST 10000;
COMMENT ON FUNCTION irt_fit_chunks IS
'fits a model to a table of irt_data chunks, reading each where it is stored';

CREATE FUNCTION irt_explain_chunks(chunks regclass) RETURNS TABLE (plan text)
AS 'MODULE_PATHNAME' LANGUAGE C VOLATILE STRICT PARALLEL UNSAFE ROWS 20;
COMMENT ON FUNCTION irt_explain_chunks(regclass) IS 'the plan of one pass of irt_fit_chunks';
