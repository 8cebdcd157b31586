
-- Change between occasions

CREATE FUNCTION irt_mean_change(model irt_model, from_factor text DEFAULT NULL,
        to_factor text DEFAULT NULL)
    RETURNS TABLE (group_id text, first_factor text, second_factor text, change float8, se float8,
        lower float8, upper float8, sd float8, reason text)
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE PARALLEL SAFE ROWS 2;
COMMENT ON FUNCTION irt_mean_change
    IS 'each group''s mean change between two occasions, with its standard error';

CREATE FUNCTION irt_change(model irt_model, pattern irt_pattern, from_factor text DEFAULT NULL,
        to_factor text DEFAULT NULL, method text DEFAULT 'eap',
        group_id anycompatible DEFAULT NULL::text, covariates float8[] DEFAULT NULL,
        on_invalid text DEFAULT 'error')
    RETURNS TABLE (change float8, se float8, lower float8, upper float8, theta_from float8,
        theta_to float8, status text)
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE PARALLEL SAFE COST 50 ROWS 1;
COMMENT ON FUNCTION irt_change IS 'a person''s change between two occasions, with its standard error';
