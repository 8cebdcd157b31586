-- Aggregates and functions that collect answers. A final function leaves its state as it was, so
-- the aggregates work over windows too.
--
-- A hash aggregate lets the groups that it has admitted grow without bound, and admits them by
-- SSPACE. So that is the size of a large chunk, and a GROUP BY that packs chunks holds few at a time.

CREATE FUNCTION irt_state_deserialize(bytea, internal) RETURNS internal
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION irt_state_deserialize(bytea, internal) IS 'aggregate deserial function';

CREATE FUNCTION irt_data_serialize(internal) RETURNS bytea
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION irt_data_serialize(internal) IS 'aggregate serial function';

CREATE FUNCTION irt_data_combine(internal, internal) RETURNS internal
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION irt_data_combine(internal, internal) IS 'aggregate combine function';

CREATE FUNCTION irt_data_final(internal) RETURNS irt_data
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION irt_data_final(internal) IS 'aggregate final function';

CREATE FUNCTION irt_responses_step(internal, "any", "any", "any") RETURNS internal
    AS 'MODULE_PATHNAME' LANGUAGE C STABLE PARALLEL SAFE;
COMMENT ON FUNCTION irt_responses_step(internal, "any", "any", "any")
    IS 'aggregate transition function';

CREATE AGGREGATE irt_responses(person "any", item "any", response "any") (
    SFUNC = irt_responses_step, STYPE = internal, SSPACE = 67108864, FINALFUNC = irt_data_final,
    COMBINEFUNC = irt_data_combine, SERIALFUNC = irt_data_serialize,
    DESERIALFUNC = irt_state_deserialize, PARALLEL = SAFE
);
COMMENT ON AGGREGATE irt_responses("any", "any", "any")
    IS 'collects a row per answer into irt_data';

CREATE FUNCTION irt_responses_step(internal, "any", "any", "any", float8) RETURNS internal
    AS 'MODULE_PATHNAME' LANGUAGE C STABLE PARALLEL SAFE;
COMMENT ON FUNCTION irt_responses_step(internal, "any", "any", "any", float8)
    IS 'aggregate transition function';

CREATE AGGREGATE irt_responses(person "any", item "any", response "any", weight float8) (
    SFUNC = irt_responses_step, STYPE = internal, SSPACE = 67108864, FINALFUNC = irt_data_final,
    COMBINEFUNC = irt_data_combine, SERIALFUNC = irt_data_serialize,
    DESERIALFUNC = irt_state_deserialize, PARALLEL = SAFE
);
COMMENT ON AGGREGATE irt_responses("any", "any", "any", float8)
    IS 'collects a row per answer into irt_data, with weights';

CREATE FUNCTION irt_responses_step(internal, "any", "any", "any", float8, "any") RETURNS internal
    AS 'MODULE_PATHNAME' LANGUAGE C STABLE PARALLEL SAFE;
COMMENT ON FUNCTION irt_responses_step(internal, "any", "any", "any", float8, "any")
    IS 'aggregate transition function';

CREATE AGGREGATE irt_responses(
    person "any", item "any", response "any", weight float8, group_id "any"
) (
    SFUNC = irt_responses_step, STYPE = internal, SSPACE = 67108864, FINALFUNC = irt_data_final,
    COMBINEFUNC = irt_data_combine, SERIALFUNC = irt_data_serialize,
    DESERIALFUNC = irt_state_deserialize, PARALLEL = SAFE
);
COMMENT ON AGGREGATE irt_responses("any", "any", "any", float8, "any")
    IS 'collects a row per answer into irt_data, with weights and groups';

CREATE FUNCTION irt_responses_step(internal, "any", "any", "any", float8, "any", "any")
    RETURNS internal
    AS 'MODULE_PATHNAME' LANGUAGE C STABLE PARALLEL SAFE;
COMMENT ON FUNCTION irt_responses_step(internal, "any", "any", "any", float8, "any", "any")
    IS 'aggregate transition function';

CREATE AGGREGATE irt_responses(
    person "any", item "any", response "any", weight float8, group_id "any", covariates "any"
) (
    SFUNC = irt_responses_step, STYPE = internal, SSPACE = 67108864, FINALFUNC = irt_data_final,
    COMBINEFUNC = irt_data_combine, SERIALFUNC = irt_data_serialize,
    DESERIALFUNC = irt_state_deserialize, PARALLEL = SAFE
);
COMMENT ON AGGREGATE irt_responses("any", "any", "any", float8, "any", "any")
    IS 'collects a row per answer into irt_data, with weights, groups and covariates';

CREATE FUNCTION irt_responses_step(
    internal, "any", "any", "any", float8, "any", "any", "any"
) RETURNS internal
    AS 'MODULE_PATHNAME' LANGUAGE C STABLE PARALLEL SAFE;
COMMENT ON FUNCTION irt_responses_step(
    internal, "any", "any", "any", float8, "any", "any", "any"
) IS 'aggregate transition function';

CREATE AGGREGATE irt_responses(
    person "any", item "any", response "any", weight float8, group_id anycompatible, covariates "any",
    cluster "any"
) (
    SFUNC = irt_responses_step, STYPE = internal, SSPACE = 67108864, FINALFUNC = irt_data_final,
    COMBINEFUNC = irt_data_combine, SERIALFUNC = irt_data_serialize,
    DESERIALFUNC = irt_state_deserialize, PARALLEL = SAFE
);
COMMENT ON AGGREGATE irt_responses("any", "any", "any", float8, anycompatible, "any", "any")
    IS 'collects a row per answer into irt_data, for a survey in clusters';

CREATE FUNCTION irt_responses_step(
    internal, "any", "any", "any", float8, "any", "any", "any", "any"
) RETURNS internal
    AS 'MODULE_PATHNAME' LANGUAGE C STABLE PARALLEL SAFE;
COMMENT ON FUNCTION irt_responses_step(
    internal, "any", "any", "any", float8, "any", "any", "any", "any"
) IS 'aggregate transition function';

CREATE AGGREGATE irt_responses(
    person "any", item "any", response "any", weight float8, group_id anycompatible, covariates "any",
    cluster "any", stratum "any"
) (
    SFUNC = irt_responses_step, STYPE = internal, SSPACE = 67108864, FINALFUNC = irt_data_final,
    COMBINEFUNC = irt_data_combine, SERIALFUNC = irt_data_serialize,
    DESERIALFUNC = irt_state_deserialize, PARALLEL = SAFE
);
COMMENT ON AGGREGATE irt_responses("any", "any", "any", float8, anycompatible, "any", "any", "any")
    IS 'collects a row per answer into irt_data, for a survey in clusters and strata';

CREATE FUNCTION irt_collect_step(internal, irt_pattern) RETURNS internal
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION irt_collect_step(internal, irt_pattern) IS 'aggregate transition function';

CREATE AGGREGATE irt_collect(pattern irt_pattern) (
    SFUNC = irt_collect_step, STYPE = internal, SSPACE = 67108864, FINALFUNC = irt_data_final,
    COMBINEFUNC = irt_data_combine, SERIALFUNC = irt_data_serialize,
    DESERIALFUNC = irt_state_deserialize, PARALLEL = SAFE
);
COMMENT ON AGGREGATE irt_collect(irt_pattern)
    IS 'collects a pattern per person into irt_data';

CREATE FUNCTION irt_collect_step(internal, irt_pattern, float8) RETURNS internal
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION irt_collect_step(internal, irt_pattern, float8)
    IS 'aggregate transition function';

CREATE AGGREGATE irt_collect(pattern irt_pattern, weight float8) (
    SFUNC = irt_collect_step, STYPE = internal, SSPACE = 67108864, FINALFUNC = irt_data_final,
    COMBINEFUNC = irt_data_combine, SERIALFUNC = irt_data_serialize,
    DESERIALFUNC = irt_state_deserialize, PARALLEL = SAFE
);
COMMENT ON AGGREGATE irt_collect(irt_pattern, float8)
    IS 'collects a pattern per person into irt_data, with weights';

CREATE FUNCTION irt_collect_step(internal, irt_pattern, float8, "any") RETURNS internal
    AS 'MODULE_PATHNAME' LANGUAGE C STABLE PARALLEL SAFE;
COMMENT ON FUNCTION irt_collect_step(internal, irt_pattern, float8, "any")
    IS 'aggregate transition function';

CREATE AGGREGATE irt_collect(pattern irt_pattern, weight float8, group_id "any") (
    SFUNC = irt_collect_step, STYPE = internal, SSPACE = 67108864, FINALFUNC = irt_data_final,
    COMBINEFUNC = irt_data_combine, SERIALFUNC = irt_data_serialize,
    DESERIALFUNC = irt_state_deserialize, PARALLEL = SAFE
);
COMMENT ON AGGREGATE irt_collect(irt_pattern, float8, "any")
    IS 'collects a pattern per person into irt_data, with weights and groups';

CREATE FUNCTION irt_collect_step(internal, irt_pattern, float8, "any", "any") RETURNS internal
    AS 'MODULE_PATHNAME' LANGUAGE C STABLE PARALLEL SAFE;
COMMENT ON FUNCTION irt_collect_step(internal, irt_pattern, float8, "any", "any")
    IS 'aggregate transition function';

CREATE AGGREGATE irt_collect(
    pattern irt_pattern, weight float8, group_id "any", covariates "any"
) (
    SFUNC = irt_collect_step, STYPE = internal, SSPACE = 67108864, FINALFUNC = irt_data_final,
    COMBINEFUNC = irt_data_combine, SERIALFUNC = irt_data_serialize,
    DESERIALFUNC = irt_state_deserialize, PARALLEL = SAFE
);
COMMENT ON AGGREGATE irt_collect(irt_pattern, float8, "any", "any")
    IS 'collects a pattern per person into irt_data, with weights, groups and covariates';

CREATE FUNCTION irt_collect_step(
    internal, irt_pattern, float8, "any", "any", "any"
) RETURNS internal
    AS 'MODULE_PATHNAME' LANGUAGE C STABLE PARALLEL SAFE;
COMMENT ON FUNCTION irt_collect_step(
    internal, irt_pattern, float8, "any", "any", "any"
) IS 'aggregate transition function';

CREATE AGGREGATE irt_collect(
    pattern irt_pattern, weight float8, group_id anycompatible, covariates "any",
    cluster "any"
) (
    SFUNC = irt_collect_step, STYPE = internal, SSPACE = 67108864, FINALFUNC = irt_data_final,
    COMBINEFUNC = irt_data_combine, SERIALFUNC = irt_data_serialize,
    DESERIALFUNC = irt_state_deserialize, PARALLEL = SAFE
);
COMMENT ON AGGREGATE irt_collect(irt_pattern, float8, anycompatible, "any", "any")
    IS 'collects a pattern per person into irt_data, for a survey in clusters';

CREATE FUNCTION irt_collect_step(
    internal, irt_pattern, float8, "any", "any", "any", "any"
) RETURNS internal
    AS 'MODULE_PATHNAME' LANGUAGE C STABLE PARALLEL SAFE;
COMMENT ON FUNCTION irt_collect_step(
    internal, irt_pattern, float8, "any", "any", "any", "any"
) IS 'aggregate transition function';

CREATE AGGREGATE irt_collect(
    pattern irt_pattern, weight float8, group_id anycompatible, covariates "any",
    cluster "any", stratum "any"
) (
    SFUNC = irt_collect_step, STYPE = internal, SSPACE = 67108864, FINALFUNC = irt_data_final,
    COMBINEFUNC = irt_data_combine, SERIALFUNC = irt_data_serialize,
    DESERIALFUNC = irt_state_deserialize, PARALLEL = SAFE
);
COMMENT ON AGGREGATE irt_collect(irt_pattern, float8, anycompatible, "any", "any", "any")
    IS 'collects a pattern per person into irt_data, for a survey in clusters and strata';

CREATE FUNCTION irt_pattern_serialize(internal) RETURNS bytea
    AS 'MODULE_PATHNAME', 'irt_pattern_final' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION irt_pattern_serialize(internal) IS 'aggregate serial function';

CREATE FUNCTION irt_pattern_combine(internal, internal) RETURNS internal
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION irt_pattern_combine(internal, internal) IS 'aggregate combine function';

CREATE FUNCTION irt_pattern_final(internal) RETURNS irt_pattern
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION irt_pattern_final(internal) IS 'aggregate final function';

CREATE FUNCTION irt_pattern_step(internal, "any", "any") RETURNS internal
    AS 'MODULE_PATHNAME' LANGUAGE C STABLE PARALLEL SAFE;
COMMENT ON FUNCTION irt_pattern_step(internal, "any", "any") IS 'aggregate transition function';

CREATE AGGREGATE irt_pattern(item "any", response "any") (
    SFUNC = irt_pattern_step, STYPE = internal, SSPACE = 64, FINALFUNC = irt_pattern_final,
    COMBINEFUNC = irt_pattern_combine, SERIALFUNC = irt_pattern_serialize,
    DESERIALFUNC = irt_state_deserialize, PARALLEL = SAFE
);
COMMENT ON AGGREGATE irt_pattern("any", "any")
    IS 'collects one person''s answers into a pattern';

-- Without this one, a quoted literal would fit both the jsonb and the record form.
CREATE FUNCTION irt_to_pattern(responses text) RETURNS irt_pattern
    IMMUTABLE STRICT PARALLEL SAFE RETURN responses::jsonb::irt_pattern;
COMMENT ON FUNCTION irt_to_pattern(text) IS 'a pattern from JSON text of responses by item';

-- Stable, because an enum's labels and a table's columns can be renamed.
CREATE FUNCTION irt_to_pattern(responses record, skip text[] DEFAULT '{}') RETURNS irt_pattern
    AS 'MODULE_PATHNAME', 'irt_pattern_from_record' LANGUAGE C STABLE PARALLEL SAFE;
COMMENT ON FUNCTION irt_to_pattern(record, text[])
    IS 'a pattern from a row with a column per item, leaving out the columns in skip';

CREATE FUNCTION irt_to_pattern(items anyarray, responses anycompatiblearray) RETURNS irt_pattern
    AS 'MODULE_PATHNAME', 'irt_pattern_from_arrays' LANGUAGE C STABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION irt_to_pattern(anyarray, anycompatiblearray)
    IS 'a pattern from an array of items and an array of their responses';
