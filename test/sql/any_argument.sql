-- Whatever is passed to whichever function, the answer is a result without NaN or an error meant for users.
\pset format unaligned
\set ECHO none
\i test/sql/lib/calls.sql
\i test/sql/lib/scenes.sql
\set ECHO all

CREATE TABLE odd (type text, value text);
INSERT INTO odd
SELECT type, format('%L::%s', literal, coalesce(held_as, type))
FROM (VALUES
    ('double precision', NULL, ARRAY['NaN', 'Infinity', '-Infinity', '0', '-1', '1e308', '-1e308', '5e-324', '1e6']),
    ('double precision[]', NULL, ARRAY['{}', '{NULL}', '{NaN}', '{Infinity}', '{-Infinity}', '{0}', '{1e308}', '{5e-324}', '[5:5]={1}',
                                       '{{1}}', '{{1, 2}, {3, 4}}', '{1, NULL}', '{1, NaN}', '{0, 0}', '{-Infinity, Infinity}',
                                       '{1e308, -1e308}']),
    ('integer', NULL, ARRAY['0', '-1', '1', '2', '2147483647', '-2147483648']),
    ('bigint', NULL, ARRAY['0', '9223372036854775807', '-9223372036854775808']),
    ('boolean', NULL, ARRAY['true', 'false']),
    ('text', NULL, ARRAY['', ' ', '%s%n<&"', repeat('x', 2000)]),
    ('bytea', NULL, ARRAY['', '\xffffffffffffffff']),
    ('integer[]', NULL, ARRAY['{}', '{NULL}', '{0}', '{1, 2}', '{{1}, {2}}', '[5:6]={1, 2}', '{2147483647}']),
    ('regclass', NULL, ARRAY['0', '1', 'answers', 'scenes_pkey', 'ordinary_rank_seq']),
    ('text[]|irt_key[]|anyarray|anycompatiblearray', 'text[]', ARRAY['{}', '{NULL}', '{1, NULL}', '{""}', '{1}', '{1, 1}', '{none}', '[5:6]={1, 2}',
                                                          '{{1, 2}, {3, 4}}', '{1, 2, 3, 4, 5, 6}']),
    ('anyarray|anycompatiblearray|"any"|anycompatible|irt_key[]', 'float8[]', ARRAY['{}', '{1, NaN}', '{0, NULL}', '{{0, 1}}']),
    ('"any"|anycompatible|anyelement|irt_key', 'float8', ARRAY['NaN', 'Infinity', '1e308']),
    ('"any"|anycompatible|anyelement|irt_key', 'numeric', ARRAY['NaN', '-Infinity', '0.5', '1e100']),
    ('"any"|anycompatible|anyelement|irt_key', 'bigint', ARRAY['-9223372036854775808', '2147483648']),
    ('"any"|anycompatible|anyelement|irt_key', 'text', ARRAY['', 'none']),
    ('jsonb|"any"|anycompatible', 'jsonb', ARRAY['null', '1', '"a"', '{}', '[]', '[null]', '[[]]', '[[null]]', '[{}]', '{"1": null}', '{"1": []}', '{"1": {}}',
                                   '{"1": [null]}', '{"1": [[1]]}', '{"1": 1e400}', '{"": ""}', '{"slope": {"normal": [1e308, 1e-308]}}']),
    ('irt_pattern', NULL, ARRAY['{}', '{"none": 1}', '{"1": 2147483647}', '{"1": "A"}']),
    ('irt_model|irt_data|irt_item|irt_stats|irt_attempts|irt_tracker|irt_learner|record', '', '{}')) v (types, held_as, literals),
    string_to_table(types, '|') type, unnest(literals || NULL::text) literal;
UPDATE odd SET value = value || type WHERE value = 'NULL::';

-- Each word that an option takes.
CREATE TABLE words (name text, word text);
INSERT INTO words
SELECT name, string_to_table(words, ' ')
FROM (VALUES ('method', 'map ml wle wald latent sum_score haebara mean_mean mean_sigma observed_score'), ('on_invalid', 'skip null'),
             ('rotation', 'none varimax'), ('criterion', 'variance'), ('weights', 'frequency sampling'),
             ('surface', 'information'), ('matching', 'sum_score latent_score')) v (name, words);

-- Ordinary arguments and each option in every scene; odd values; then models and data that do not belong together.
CREATE TABLE trials AS
SELECT scene, function, call_of(function) AS call
FROM scenes, (SELECT DISTINCT function FROM arguments) f
UNION ALL
SELECT scene, function, call_of(function, position, quote_literal(word))
FROM scenes, arguments JOIN words USING (name) WHERE proname NOT LIKE 'irt_fit%'
UNION ALL
SELECT scene, function, call_of(function, position, odd.value)
FROM scenes, arguments JOIN odd USING (type)
WHERE scene = 'plain' OR scene IN ('two factors', 'covariates') AND name ~ 'theta|direction|covariates|group'
UNION ALL
SELECT 'plain', function, call_of(function, position, format('(SELECT %s FROM scenes WHERE scene = %L)', substr(type, 5), scene))
FROM scenes, arguments WHERE type IN ('irt_model', 'irt_data')
  AND function IN (SELECT function FROM arguments WHERE type IN ('irt_model', 'irt_data') GROUP BY 1 HAVING count(*) > 1);

CREATE TABLE outcomes AS SELECT * FROM trials, attempt(call, scene);

SELECT scene, left(call, 200) AS call, state, left(result, 200) AS result
FROM outcomes WHERE NOT acceptable(state, result) ORDER BY call COLLATE "C", scene;

-- The sweep gets past the argument checks: every type has odd values, and every function gave some result.
SELECT DISTINCT type AS untested FROM arguments WHERE type NOT IN (SELECT type FROM odd);
SELECT function AS never_answered FROM outcomes GROUP BY 1 HAVING NOT bool_or(state = '00000');
