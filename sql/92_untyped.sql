-- Overloads for a driver's parameters that have no type: all of node-postgres's, and psycopg's strings.
--
-- "any" and anyarray refuse such a parameter. anycompatible reads it as text, but serves only one
-- argument of a function. So the others have an overload on irt_untyped. Nothing is cast to that type
-- unasked, so typed arguments never choose it. It is a string type, so untyped ones always do.

CREATE TYPE irt_untyped;

CREATE FUNCTION irt_untyped_in(cstring) RETURNS irt_untyped
    AS 'textin' LANGUAGE internal IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION irt_untyped_in(cstring) IS 'text input';

CREATE FUNCTION irt_untyped_out(irt_untyped) RETURNS cstring
    AS 'textout' LANGUAGE internal IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION irt_untyped_out(irt_untyped) IS 'text output';

CREATE TYPE irt_untyped (INPUT = irt_untyped_in, OUTPUT = irt_untyped_out, LIKE = text, CATEGORY = 'S');
COMMENT ON TYPE irt_untyped IS 'a quoted literal, or a parameter without a type, as an argument';

-- Each listed argument doubles a function's overloads, so that typed and untyped arguments can be mixed.
-- A copy drops the argument's default, or a call that leaves it out would fit both.
DO $$
DECLARE
    routine name;
    argument text;
    definition text;
BEGIN
    FOR routine, argument IN VALUES
        ('irt_item', 'key'), ('irt_plausible_values', 'person'), ('irt_icc', 'category'), ('irt_cumulative', 'category'),
        ('irt_to_pattern', 'items'), ('irt_to_pattern', 'responses'), ('irt_add_answer', 'item'), ('irt_add_answer', 'response'),
        ('irt_learn', 'item'), ('irt_learn', 'response'), ('irt_learn', 'skill'), ('irt_forecast', 'item'), ('irt_forecast', 'skill')
    LOOP
        FOR definition IN
            SELECT pg_catalog.format('%s; COMMENT ON FUNCTION %I(%s) IS %L',
                pg_catalog.regexp_replace(pg_catalog.pg_get_functiondef(p.oid), declared || '( DEFAULT NULL::text)?', untyped), routine,
                pg_catalog.regexp_replace(pg_catalog.pg_get_function_identity_arguments(p.oid), declared, untyped),
                pg_catalog.obj_description(p.oid, 'pg_proc'))
            FROM pg_catalog.pg_proc p
            JOIN pg_catalog.pg_depend d ON d.classid = p.tableoid AND d.objid = p.oid AND d.deptype = 'e'
            JOIN pg_catalog.pg_extension e ON e.oid = d.refobjid AND e.extname = 'irt',
                 (VALUES (argument || ' ("any"|any\w*array)'::text, argument || ' irt_untyped'::text)) forms (declared, untyped)
            WHERE p.proname = routine AND pg_catalog.pg_get_function_identity_arguments(p.oid) ~ declared
        LOOP
            EXECUTE definition;
        END LOOP;
    END LOOP;
END $$;

CREATE FUNCTION irt_covariates(model irt_model, covariates irt_untyped) RETURNS float8[]
    STABLE PARALLEL SAFE RETURN irt_covariates(model, covariates::jsonb);
COMMENT ON FUNCTION irt_covariates(irt_model, irt_untyped)
    IS 'JSON text as the array of covariates that scoring takes';

-- Without this one, the first argument could be a pattern or data.
CREATE FUNCTION irt_recode(pattern irt_untyped, key jsonb DEFAULT NULL, reverse irt_key[] DEFAULT NULL,
        omitted text DEFAULT 'missing', item_order irt_key[] DEFAULT NULL,
        not_reached text DEFAULT 'missing', scale irt_key[] DEFAULT NULL, blank irt_key[] DEFAULT NULL)
    RETURNS irt_pattern IMMUTABLE PARALLEL SAFE
    RETURN irt_recode(pattern::irt_pattern, key, reverse, omitted, item_order, not_reached, scale, blank);
COMMENT ON FUNCTION irt_recode(irt_untyped, jsonb, irt_key[], text, irt_key[], text, irt_key[], irt_key[])
    IS 'a person''s answers marked by a key, reversed, or with omitted items wrong';

-- These aggregates keep their "any" forms too, which users' materialized views hold.

CREATE AGGREGATE irt_bank(key irt_untyped, item irt_item) (
    SFUNC = irt_bank_step, STYPE = internal, SSPACE = 4096, FINALFUNC = irt_bank_final, PARALLEL = SAFE
);
COMMENT ON AGGREGATE irt_bank(irt_untyped, irt_item) IS 'a model made of one item with known parameters';

CREATE AGGREGATE irt_responses(person "any", item "any", response "any", weight float8, group_id irt_untyped) (
    SFUNC = irt_responses_step, STYPE = internal, SSPACE = 67108864, FINALFUNC = irt_data_final,
    COMBINEFUNC = irt_data_combine, SERIALFUNC = irt_data_serialize, DESERIALFUNC = irt_state_deserialize, PARALLEL = SAFE
);
COMMENT ON AGGREGATE irt_responses("any", "any", "any", float8, irt_untyped)
    IS 'collects a row per answer into irt_data, with weights and one group';

CREATE AGGREGATE irt_responses(person "any", item "any", response "any", weight float8, group_id irt_untyped, covariates "any") (
    SFUNC = irt_responses_step, STYPE = internal, SSPACE = 67108864, FINALFUNC = irt_data_final,
    COMBINEFUNC = irt_data_combine, SERIALFUNC = irt_data_serialize, DESERIALFUNC = irt_state_deserialize, PARALLEL = SAFE
);
COMMENT ON AGGREGATE irt_responses("any", "any", "any", float8, irt_untyped, "any")
    IS 'collects a row per answer into irt_data, with weights, one group and covariates';

CREATE AGGREGATE irt_collect(pattern irt_pattern, weight float8, group_id irt_untyped) (
    SFUNC = irt_collect_step, STYPE = internal, SSPACE = 67108864, FINALFUNC = irt_data_final,
    COMBINEFUNC = irt_data_combine, SERIALFUNC = irt_data_serialize, DESERIALFUNC = irt_state_deserialize, PARALLEL = SAFE
);
COMMENT ON AGGREGATE irt_collect(irt_pattern, float8, irt_untyped)
    IS 'collects a pattern per person into irt_data, with weights and one group';

CREATE AGGREGATE irt_collect(pattern irt_pattern, weight float8, group_id irt_untyped, covariates "any") (
    SFUNC = irt_collect_step, STYPE = internal, SSPACE = 67108864, FINALFUNC = irt_data_final,
    COMBINEFUNC = irt_data_combine, SERIALFUNC = irt_data_serialize, DESERIALFUNC = irt_state_deserialize, PARALLEL = SAFE
);
COMMENT ON AGGREGATE irt_collect(irt_pattern, float8, irt_untyped, "any")
    IS 'collects a pattern per person into irt_data, with weights, one group and covariates';
