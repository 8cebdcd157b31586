-- A worked example from end to end, whose simulated truth must be recovered.
\set ECHO none
\o /dev/null
CREATE TABLE answers (
    year int, person int, item text, response text,
    scored boolean NOT NULL DEFAULT false,
    PRIMARY KEY (year, person, item)
);
CREATE INDEX ON answers (year, person) WHERE NOT scored;

CREATE TABLE items (item text PRIMARY KEY, answer text);    -- NULL for an essay, whose response is its mark
CREATE VIEW answer_key AS SELECT jsonb_object_agg(item, answer) AS key FROM items;

CREATE TABLE calibrations (year int PRIMARY KEY, model irt_model NOT NULL);

CREATE TABLE scores (
    year int, person int, theta float8, se float8, status text, digest text,
    PRIMARY KEY (year, person)
);

CREATE TABLE truth AS
SELECT year, irt_with_latent(irt_bank('q' || i, CASE WHEN i % 10 = 0 THEN irt_grm(a, ARRAY[b, b + 1.5]) ELSE irt_2pl(a, b) END),
                             0.3 * (year - 1), 1) AS model
FROM generate_series(1, 2) year, generate_series(20 * year - 19, 20 * year + 10) i,
     LATERAL (SELECT 0.9 + i % 4 * 0.25 AS a, i % 7 / 2.5 - 1.2 - (year = 2 AND i = 25)::int AS b) parameters
GROUP BY year;

CREATE FUNCTION sheets(in_year int, n_persons int, first_person int DEFAULT 1) RETURNS TABLE (year int, person int, item text, response text)
BEGIN ATOMIC
    SELECT year, person, item, CASE WHEN i % 10 = 0 THEN response::text ELSE chr(65 + (i + (1 - response) * (1 + person::int % 3)) % 4) END
    FROM truth, irt_simulate(model, n_persons, seed => year, first_person => sheets.first_person), CAST(substr(item, 2) AS int) i
    WHERE year = in_year;
END;

INSERT INTO items SELECT 'q' || i, CASE WHEN i % 10 > 0 THEN chr(65 + (i + (i = 7)::int) % 4) END FROM generate_series(1, 50) i;
INSERT INTO answers SELECT * FROM sheets(1, 3000);

CREATE VIEW raw AS SELECT year, irt_responses(person, item, response) AS letters FROM answers GROUP BY year;

CREATE TABLE doubts AS
SELECT item, option, point_biserial, flag FROM raw, answer_key, irt_distractors(letters, key) WHERE year = 1 AND flag IS NOT NULL;

UPDATE items SET answer = 'D' WHERE item = 'q7';

INSERT INTO calibrations
SELECT year, irt_fit(irt_recode(letters, key), '2pl', item_models => '{"q10": "grm", "q20": "grm", "q30": "grm"}')
FROM raw, answer_key WHERE year = 1;

SELECT s.n_persons, s.n_items, s.converged, s.status FROM calibrations, irt_summary(model) s;

CREATE TABLE year1 AS
SELECT model, irt_recode(letters, key) AS data FROM raw JOIN calibrations USING (year), answer_key WHERE year = 1;

SELECT rmsea, srmsr, marginal AS reliability FROM year1, irt_model_fit(model, data), irt_reliability(model, data);
SELECT item, s_x2, p_adjusted FROM year1, irt_item_fit(model, data) WHERE p_adjusted < 0.01;
SELECT item1, item2, q3 FROM year1, irt_local_dependence(model, data) WHERE q3 > 0.2;

CREATE TABLE standards AS
SELECT ARRAY[irt_inverse_expected(model, 13), irt_inverse_expected(model, 24)] AS cuts FROM year1;

SELECT c.* FROM year1, standards, irt_classification(model, cuts) c;

CREATE PROCEDURE score_new_answers()
BEGIN ATOMIC
    WITH taken AS (
        UPDATE answers SET scored = true
        WHERE NOT scored AND year IN (SELECT year FROM calibrations)
        RETURNING year, person)
    INSERT INTO scores
    SELECT year, person, s.theta, s.se, s.status, irt_digest(model)
    FROM (SELECT DISTINCT year, person FROM taken) due
    CROSS JOIN LATERAL (SELECT irt_pattern(item, response) AS pattern
                        FROM answers a WHERE (a.year, a.person) = (due.year, due.person)) p
    JOIN calibrations USING (year), answer_key,
    irt_score(model, irt_recode(pattern, key), on_invalid => 'null') s
    ON CONFLICT (year, person) DO UPDATE
        SET (theta, se, status, digest) = (excluded.theta, excluded.se, excluded.status, excluded.digest);
END;

CALL score_new_answers();

INSERT INTO answers SELECT * FROM sheets(1, 20, first_person => 3001);
UPDATE answers SET response = '2', scored = false WHERE (year, person, item) = (1, 17, 'q10');

CALL score_new_answers();

INSERT INTO answers SELECT * FROM sheets(2, 3000);

CREATE TABLE year2 AS
SELECT base.model AS base, irt_rescale(new.model, slope, intercept, slope_se, intercept_se, correlation) AS linked, l.*
FROM (SELECT irt_fit(irt_recode(letters, key), '2pl', item_models => '{"q30": "grm", "q40": "grm", "q50": "grm"}') AS model
      FROM raw, answer_key WHERE year = 2) new,
     calibrations base, irt_link(base.model, new.model) l
WHERE base.year = 1;

SELECT slope, intercept, anchors_dropped FROM year2;

DO $$ BEGIN
    ASSERT (SELECT cardinality(anchors_used) >= 8 AND abs(slope - 1) < 0.1 FROM year2), 'review the link';
END $$;

INSERT INTO calibrations SELECT 2, linked FROM year2;
CALL score_new_answers();

SELECT sum_score, round(equated) AS in_year_1_points FROM year2, irt_equate(base, linked);

CREATE TABLE bank AS SELECT irt_merge(base, linked, replace => anchors_dropped) AS model FROM year2;

CREATE VIEW results AS
SELECT s.year, person, status,
       irt_scale_score(theta, 500, 100, lowest => 200, highest => 800, step => 1) AS scale_score,
       round(100 * se) AS standard_error,
       round(irt_percentile_rank(norms.model, theta)) AS percentile_rank,
       ('{basic, proficient, advanced}'::text[])[1 + width_bucket(theta, cuts)] AS level,
       digest = irt_digest(c.model) AS up_to_date
FROM scores s JOIN calibrations c USING (year), calibrations norms, standards
WHERE norms.year = 1;

SELECT * FROM results WHERE (year, person) = (2, 17);
SELECT year, count(*), round(avg(scale_score)) AS mean FROM results GROUP BY year ORDER BY year;

SELECT year, avg((theta >= cuts[2])::int) AS advanced
FROM (SELECT year, person, irt_pattern(item, response) AS pattern FROM answers GROUP BY year, person) p
JOIN calibrations USING (year), standards, answer_key, irt_plausible_values(model, irt_recode(pattern, key), person, seed => year)
GROUP BY year ORDER BY year;

DO $$ BEGIN
    ASSERT (SELECT array_agg(item || option || flag) = '{q7Dmiskey}' FROM doubts);
    ASSERT (SELECT anchors_dropped = '{q25}' FROM year2);
    ASSERT (SELECT count(*) = 6020 AND bool_and(up_to_date AND status = 'ok') FROM results);
    ASSERT (SELECT abs(avg(scale_score) FILTER (WHERE year = 2) - avg(scale_score) FILTER (WHERE year = 1) - 30) < 6 FROM results);
END $$;

\o
\echo Every assertion holds.
