-- Seeded answers from a model.

CREATE FUNCTION irt_simulate(model irt_model, n_persons integer, seed bigint DEFAULT 1,
        group_id anycompatible DEFAULT NULL::text, covariates float8[] DEFAULT NULL,
        first_person integer DEFAULT 1)
    RETURNS TABLE (person integer, item text, response integer, theta float8, label text,
        theta_by_factor float8[])
    AS 'MODULE_PATHNAME' LANGUAGE C STABLE PARALLEL SAFE ROWS 10000;
COMMENT ON FUNCTION irt_simulate(irt_model, integer, bigint, anycompatible, float8[], integer)
    IS 'seeded answers to every item by persons drawn from the latent distribution';

CREATE FUNCTION irt_simulate_data(model irt_model, n_persons integer, seed bigint DEFAULT 1,
        group_id anycompatible DEFAULT NULL::text, covariates float8[] DEFAULT NULL,
        first_person integer DEFAULT 1)
    RETURNS irt_data
    AS 'MODULE_PATHNAME' LANGUAGE C VOLATILE PARALLEL SAFE COST 10000;
COMMENT ON FUNCTION irt_simulate_data(irt_model, integer, bigint, anycompatible, float8[], integer)
    IS 'the answers of irt_simulate, packed without passing through rows';

CREATE FUNCTION irt_simulate_at(model irt_model, theta float8, person irt_key,
        seed bigint DEFAULT 1, group_id anycompatible DEFAULT NULL::text)
    RETURNS TABLE (item text, response integer, label text)
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE PARALLEL SAFE COST 100 ROWS 50;
COMMENT ON FUNCTION irt_simulate_at(irt_model, float8, irt_key, bigint, anycompatible)
    IS 'seeded answers to every item by one person of a given theta';

CREATE FUNCTION irt_simulate_at(model irt_model, theta float8[], person irt_key,
        seed bigint DEFAULT 1, group_id anycompatible DEFAULT NULL::text)
    RETURNS TABLE (item text, response integer, label text)
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE PARALLEL SAFE COST 100 ROWS 50;
COMMENT ON FUNCTION irt_simulate_at(irt_model, float8[], irt_key, bigint, anycompatible)
    IS 'seeded answers to every item by one person with a given value on each factor';
