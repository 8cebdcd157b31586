-- Reporting scores.

CREATE FUNCTION irt_sum_scores(model irt_model, group_id anycompatible DEFAULT NULL::text,
        factor irt_key DEFAULT NULL)
    RETURNS TABLE (sum_score bigint, theta float8, se float8, probability float8,
        percentile_rank float8)
    AS 'MODULE_PATHNAME' LANGUAGE C STABLE PARALLEL SAFE COST 10000 ROWS 50;
COMMENT ON FUNCTION irt_sum_scores(irt_model, anycompatible, irt_key)
    IS 'the EAP score for each sum score, and how common that sum is';

CREATE FUNCTION irt_inverse_expected(model irt_model, sum_score float8,
        group_id anycompatible DEFAULT NULL::text, factor irt_key DEFAULT NULL)
    RETURNS float8
    AS 'MODULE_PATHNAME' LANGUAGE C STABLE PARALLEL SAFE COST 1000;
COMMENT ON FUNCTION irt_inverse_expected(irt_model, float8, anycompatible, irt_key)
    IS 'the theta at which a sum score is expected';

CREATE FUNCTION irt_scale_score(theta float8, mean float8, sd float8, lowest float8 DEFAULT NULL,
        highest float8 DEFAULT NULL, step float8 DEFAULT NULL, theta_mean float8 DEFAULT 0,
        theta_sd float8 DEFAULT 1)
    RETURNS float8
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION irt_scale_score(float8, float8, float8, float8, float8, float8, float8, float8)
    IS 'theta on a reporting scale, rounded and bounded';

CREATE FUNCTION irt_percentile_rank(model irt_model, theta float8,
        group_id anycompatible DEFAULT NULL::text)
    RETURNS float8
    AS 'MODULE_PATHNAME' LANGUAGE C STABLE PARALLEL SAFE COST 10;
COMMENT ON FUNCTION irt_percentile_rank(irt_model, float8, anycompatible)
    IS 'the percentage of the latent distribution below theta';

CREATE FUNCTION irt_levels(model irt_model, pattern irt_pattern, cuts float8[],
        group_id anycompatible DEFAULT NULL::text, covariates float8[] DEFAULT NULL,
        on_invalid text DEFAULT 'error')
    RETURNS TABLE (level integer, lower float8, upper float8, probability float8)
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE PARALLEL SAFE COST 100 ROWS 3;
COMMENT ON FUNCTION irt_levels(irt_model, irt_pattern, float8[], anycompatible, float8[], text)
    IS 'a person''s posterior probability of each level that the cuts make';

CREATE FUNCTION irt_classification(model irt_model, cuts float8[], method text DEFAULT 'sum_score',
        group_id anycompatible DEFAULT NULL::text, factor irt_key DEFAULT NULL)
    RETURNS TABLE (cut float8, sum_score bigint, accuracy float8, too_high float8, too_low float8,
        consistency float8, kappa float8)
    AS 'MODULE_PATHNAME' LANGUAGE C STABLE PARALLEL SAFE COST 10000 ROWS 3;
COMMENT ON FUNCTION irt_classification(irt_model, float8[], text, anycompatible, irt_key)
    IS 'accuracy and consistency at each cut, and over all levels';

CREATE FUNCTION irt_plausible_values(model irt_model, pattern irt_pattern, person "any",
        n_draws integer DEFAULT 5, seed bigint DEFAULT 1, group_id anycompatible DEFAULT NULL::text,
        covariates float8[] DEFAULT NULL, on_invalid text DEFAULT 'error')
    RETURNS TABLE (draw integer, factor text, theta float8, n_items integer)
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE PARALLEL SAFE COST 100 ROWS 5;
COMMENT ON FUNCTION irt_plausible_values(irt_model, irt_pattern, "any", integer, bigint,
        anycompatible, float8[], text)
    IS 'seeded draws from a person''s posterior';

CREATE FUNCTION irt_predict(model irt_model, pattern irt_pattern, items irt_key[] DEFAULT NULL,
        group_id anycompatible DEFAULT NULL::text, covariates float8[] DEFAULT NULL,
        on_invalid text DEFAULT 'error')
    RETURNS TABLE (item text, probability float8, expected float8, categories text[],
        probabilities float8[], status text)
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE PARALLEL SAFE COST 500 ROWS 20;
COMMENT ON FUNCTION irt_predict(irt_model, irt_pattern, irt_key[], anycompatible, float8[], text)
    IS 'a person''s probabilities on items not yet answered';

CREATE FUNCTION irt_digest(model irt_model)
    RETURNS text
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION irt_digest(irt_model)
    IS '32 hexadecimal digits that identify a model';

CREATE FUNCTION irt_scoring_sql(model irt_model, table_name text,
        person_column text DEFAULT 'person', item_column text DEFAULT 'item',
        response_column text DEFAULT 'response', schema_name text DEFAULT NULL,
        group_id anycompatible DEFAULT NULL::text)
    RETURNS text
    AS 'MODULE_PATHNAME' LANGUAGE C VOLATILE PARALLEL SAFE COST 10000;
COMMENT ON FUNCTION irt_scoring_sql(irt_model, text, text, text, text, text, anycompatible)
    IS 'a query that gives EAP scores on a server without this extension';
