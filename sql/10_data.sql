-- The types that hold answers.

CREATE TYPE irt_pattern;

CREATE FUNCTION irt_pattern_in(cstring) RETURNS irt_pattern
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION irt_pattern_in(cstring) IS 'text input';

CREATE FUNCTION irt_pattern_out(irt_pattern) RETURNS cstring
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION irt_pattern_out(irt_pattern) IS 'text output';

CREATE FUNCTION irt_pattern_recv(internal) RETURNS irt_pattern
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION irt_pattern_recv(internal) IS 'binary input';

CREATE FUNCTION irt_pattern_send(irt_pattern) RETURNS bytea
    AS 'byteasend' LANGUAGE internal IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION irt_pattern_send(irt_pattern) IS 'binary output';

CREATE TYPE irt_pattern (
    INPUT = irt_pattern_in, OUTPUT = irt_pattern_out, RECEIVE = irt_pattern_recv, SEND = irt_pattern_send,
    STORAGE = extended
);
COMMENT ON TYPE irt_pattern IS 'one person''s answers by item key';

CREATE FUNCTION irt_pattern_to_jsonb(irt_pattern) RETURNS jsonb
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION irt_pattern_to_jsonb(irt_pattern)
    IS 'a pattern as an object of responses by item';

CREATE FUNCTION irt_to_pattern(responses jsonb) RETURNS irt_pattern
    AS 'MODULE_PATHNAME', 'irt_pattern_from_jsonb' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION irt_to_pattern(jsonb) IS 'a pattern from an object of responses by item';

CREATE CAST (irt_pattern AS jsonb) WITH FUNCTION irt_pattern_to_jsonb(irt_pattern) AS ASSIGNMENT;
CREATE CAST (jsonb AS irt_pattern) WITH FUNCTION irt_to_pattern(jsonb) AS IMPLICIT;

CREATE TYPE irt_data;

CREATE FUNCTION irt_data_in(cstring) RETURNS irt_data
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION irt_data_in(cstring) IS 'text input';

CREATE FUNCTION irt_data_out(irt_data) RETURNS cstring
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION irt_data_out(irt_data) IS 'text output';

CREATE FUNCTION irt_data_recv(internal) RETURNS irt_data
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION irt_data_recv(internal) IS 'binary input';

CREATE FUNCTION irt_data_send(irt_data) RETURNS bytea
    AS 'byteasend' LANGUAGE internal IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION irt_data_send(irt_data) IS 'binary output';

CREATE TYPE irt_data (
    INPUT = irt_data_in, OUTPUT = irt_data_out, RECEIVE = irt_data_recv, SEND = irt_data_send,
    STORAGE = external
);
COMMENT ON TYPE irt_data IS 'many persons'' answers, packed for fitting';

CREATE FUNCTION irt_data_summary(data irt_data)
    RETURNS TABLE (n_persons bigint, n_items integer, n_responses bigint, n_patterns integer,
        n_groups integer, n_covariates integer, total_weight float8)
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE ROWS 1;
COMMENT ON FUNCTION irt_data_summary(irt_data) IS 'counts of what the data holds';
