-- Keys as arguments, and the labels of volatility.
--
-- A list of keys is declared irt_key[]. An array of any key type but an enum becomes one by the casts
-- below, and a quoted literal or a driver's untyped parameter is read as one. Pseudo-types do less:
-- "any" refuses an untyped parameter, and anycompatiblearray must match the type of group_id.
--
-- A function with a key of a pseudo-type is at most STABLE, as an enum's labels can be renamed. But one
-- that gives rows about a person is IMMUTABLE: Citus joins no other to a distributed table, and no index or
-- generated column can hold a function that returns rows. One that builds a model, data or a page is
-- VOLATILE, so that in a WITH query or a subquery it runs once and not for each row joined to it.

CREATE TYPE irt_key;

CREATE FUNCTION irt_key_in(cstring) RETURNS irt_key
    AS 'textin' LANGUAGE internal IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION irt_key_in(cstring) IS 'text input';

CREATE FUNCTION irt_key_out(irt_key) RETURNS cstring
    AS 'textout' LANGUAGE internal IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION irt_key_out(irt_key) IS 'text output';

CREATE FUNCTION irt_key_recv(internal) RETURNS irt_key
    AS 'textrecv' LANGUAGE internal STABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION irt_key_recv(internal) IS 'binary input';

CREATE FUNCTION irt_key_send(irt_key) RETURNS bytea
    AS 'textsend' LANGUAGE internal STABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION irt_key_send(irt_key) IS 'binary output';

CREATE TYPE irt_key (
    INPUT = irt_key_in, OUTPUT = irt_key_out, RECEIVE = irt_key_recv, SEND = irt_key_send, LIKE = text
);
COMMENT ON TYPE irt_key IS 'a key as an argument; integers, text and uuids are cast to it unasked';

CREATE FUNCTION irt_key_cast(anyelement) RETURNS irt_key
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION irt_key_cast(anyelement) IS 'cast to a key';

CREATE CAST (text AS irt_key) WITHOUT FUNCTION AS IMPLICIT;
CREATE CAST (varchar AS irt_key) WITHOUT FUNCTION AS IMPLICIT;
CREATE CAST (smallint AS irt_key) WITH FUNCTION irt_key_cast(anyelement) AS IMPLICIT;
CREATE CAST (integer AS irt_key) WITH FUNCTION irt_key_cast(anyelement) AS IMPLICIT;
CREATE CAST (bigint AS irt_key) WITH FUNCTION irt_key_cast(anyelement) AS IMPLICIT;
CREATE CAST (numeric AS irt_key) WITH FUNCTION irt_key_cast(anyelement) AS IMPLICIT;
CREATE CAST (float4 AS irt_key) WITH FUNCTION irt_key_cast(anyelement) AS IMPLICIT;
CREATE CAST (float8 AS irt_key) WITH FUNCTION irt_key_cast(anyelement) AS IMPLICIT;
CREATE CAST (boolean AS irt_key) WITH FUNCTION irt_key_cast(anyelement) AS IMPLICIT;
CREATE CAST (uuid AS irt_key) WITH FUNCTION irt_key_cast(anyelement) AS IMPLICIT;
CREATE CAST (bpchar AS irt_key) WITH FUNCTION irt_key_cast(anyelement) AS IMPLICIT;
CREATE CAST (name AS irt_key) WITH FUNCTION irt_key_cast(anyelement) AS IMPLICIT;
CREATE CAST ("char" AS irt_key) WITH FUNCTION irt_key_cast(anyelement) AS IMPLICIT;
