-- A report is well-formed XML too, so its parts can be read back.
CREATE FUNCTION found(html text, path text) RETURNS SETOF text LANGUAGE sql AS $$
    SELECT words FROM XMLTABLE(path PASSING XMLPARSE(DOCUMENT html) COLUMNS words text PATH '.')
$$;
CREATE FUNCTION outline(html text) RETURNS TABLE (sections text, attention text, left_out text, pictures bigint)
LANGUAGE sql AS $$
    SELECT (SELECT string_agg(s, E'\n') FROM found(html, '//h2') s),
           (SELECT string_agg(s, E'\n') FROM found(html, '//section[@id="attention"]//li/b | //li[@class="fine"]') s),
           (SELECT string_agg(s, E'\n') FROM found(html, '//section[@id="left-out"]//li/b') s),
           (SELECT count(*) FROM found(html, '//*[local-name() = "svg"]'))
$$;

CREATE TABLE bank AS
SELECT irt_bank(i, irt_2pl(1.6, (i - 8) * 0.2)) AS model FROM generate_series(1, 15) i;
CREATE TABLE answers AS SELECT person, item, response, theta FROM bank, irt_simulate(model, 2000);
CREATE TABLE sound AS
SELECT data, irt_fit(data) AS model FROM (SELECT irt_responses(person, item, response) AS data FROM answers) d;

-- Data that the model made raises no alarm. The page runs nothing and fetches nothing.
SELECT o.* FROM sound, outline(irt_report(model, data)) o;
SELECT count(*) AS outside
FROM sound, found(irt_report(model, data), '//script | //link | //@src | //@href[not(starts-with(., "#"))]');

-- Its numbers are those of the functions that return rows.
SELECT count(*) AS items,
       bool_and(shown = format('%s (%s)|%s|%s|%s', discrimination::numeric(9, 2), discrimination_se::numeric(9, 2),
                               item_rest::numeric(9, 2), p_adjusted::numeric(9, 3), infit::numeric(9, 2))) AS agree
FROM sound,
     XMLTABLE('//section[@id="items"]//tbody/tr' PASSING XMLPARSE(DOCUMENT irt_report(model, data))
              COLUMNS item text PATH 'td[1]', shown text PATH 'concat(td[3], "|", td[6], "|", td[8], "|", td[9])') r
JOIN irt_items(model) i USING (item) JOIN irt_classical(data) c USING (item) JOIN irt_item_fit(model, data) f USING (item);
SELECT ARRAY(SELECT found(irt_report(model, data), '//section[@id="reliability"]//dd'))::numeric[]
       = ARRAY[marginal, empirical, alpha]::numeric(9, 3)[] AS agree
FROM sound, irt_reliability(model, data);

-- Planted faults are named first.
CREATE TABLE faulty AS
SELECT data, irt_fit(data) AS model
FROM (SELECT irt_responses(person, item, response, 1, CASE person % 2 WHEN 0 THEN '<A&>' ELSE 'B' END) AS data
      FROM (SELECT person, item, response FROM answers WHERE item::int <= 12
            UNION ALL SELECT person, 'miskeyed', 1 - response FROM answers WHERE item = '13'
            UNION ALL SELECT person, 'unfair', response * (person % 4 <> 1)::int FROM answers WHERE item = '14'
            UNION ALL SELECT person, 'hollow', (abs(theta) > 0.8)::int FROM answers WHERE item = '15'
            UNION ALL SELECT person, 'echo', CASE WHEN person % 3 = 0 THEN person / 6 % 2 ELSE response END
                      FROM answers WHERE item = '8'
            UNION ALL SELECT person, '<b>easy</b>', 1 FROM answers WHERE item = '1') a) d;
SELECT concern, string_agg(name, ', ' ORDER BY name) AS items
FROM faulty, XMLTABLE('//section[@id="attention"]//bdi[not(@class)]' PASSING XMLPARSE(DOCUMENT irt_report(model, data))
                      COLUMNS concern text PATH 'ancestor::li/b', name text PATH '.')
WHERE name !~ '^\d' GROUP BY 1 ORDER BY 1;

-- With little room, those items get it, and the page says what it left out.
SELECT o.*, ARRAY(SELECT found(html, '//figcaption//bdi')) @> '{miskeyed, unfair}' AS worst_drawn
FROM faulty, irt_report(model, data, max_plots => 3, max_rows => 5) html, outline(html) o;

-- Of many findings the worst is named first, and the table sorts items as people do.
SELECT (SELECT found(html, '//section[@id="attention"]//bdi') LIMIT 1) AS worst,
       (SELECT string_agg(s, ' ') FROM found(html, '//section[@id="items"]//tbody/tr/td[1]') s) AS items
FROM irt_report((SELECT irt_bank('q' || i, irt_2pl(-1 - (i = 9)::int, 0)) FROM generate_series(1, 21) i), max_plots => 0) html;

-- Methods are named for what they are.
SELECT (html ~ 'Mantel-Haenszel') = bool_and(matching = 'sum_score') AS dif_named,
       (html ~ 'along the latent trait') = (SELECT bool_or(method = 'latent') FROM faulty, irt_item_fit(model, data)) AS fit_named
FROM faulty, irt_report(model, data) html, irt_dif_mh(data) GROUP BY html;

-- A title is text.
SELECT found(irt_report(model, title => '</title><script>"&amp;'), '/html/head/title | //h1') AS title FROM bank;

-- A bank, alone and with data.
SELECT o.attention, o.left_out, o.pictures FROM bank, outline(irt_report(model)) o;
SELECT o.attention, o.left_out, o.pictures FROM bank, sound, outline(irt_report(bank.model, data)) o;

-- A fit that did not converge still gets its report, which says so first.
SET client_min_messages = error;
SELECT found(irt_report(irt_fit(data, max_iterations => 1), data), '//section[1]//li[1]/b') AS first FROM sound;
RESET client_min_messages;

-- Two factors, in a hybrid of binary, graded and nominal items.
CREATE TABLE two AS
SELECT data, irt_fit(data, item_models => '{"1": "grm", "7": "nrm"}',
                     factors => '{"<x>": [1, 2, 3, 4, 5, 6], "y": [7, 8, 9, 10, 11, 12]}') AS model
FROM (SELECT irt_bank(i, CASE WHEN i % 6 = 1 THEN irt_grm(slopes, '{1, -1}') ELSE irt_2pl(slopes, 0.5) END) AS bank
      FROM generate_series(1, 12) i, LATERAL (SELECT ARRAY[2 * (i <= 6)::int, 2 * (i > 6)::int]::float8[] AS slopes) s) b,
     LATERAL (SELECT irt_responses(person, item, response) AS data FROM irt_simulate(bank, 500)) d;
SELECT found(irt_report(model, data), '//section[@id="test-plots"]//@aria-label') AS plot FROM two;

-- The summary names covariates, and does not call an estimated shape normal.
SELECT found(irt_report(irt_fit(irt_responses(person, item, response, 1, NULL, jsonb_build_object('<side>', person % 2))), max_plots => 0),
             '//section[@id="summary"]//td[1]') AS term
FROM answers;
SELECT found(irt_report(irt_with_density(model, '{-1, 0, 1, 2}', '{5, 3, 1, 1}'), max_plots => 0), '//section[@id="summary"]/p') AS trait
FROM bank;

-- Clusters leave overall fit without a test, but with its RMSEA.
SELECT found(irt_report(bank.model, data, max_plots => 0), '//section[@id="fit"]//dt') AS shown
FROM bank, (SELECT irt_responses(person, item, response, 1, NULL, NULL, person / 20) AS data FROM answers) d;

-- A count or a bounded score has one curve, and its thresholds are given by their ends: 3 - ln 7 and 3 + ln 7 for the score.
SELECT ARRAY(SELECT found(html, '//td[@class="list"]')) AS thresholds,
       ARRAY(SELECT found(html, '//section[@id="item-plots"]//*[@data-item]/@class')) AS curves
FROM irt_report((SELECT irt_bank(key, item) FROM (VALUES (1, irt_continuous(1, 3, 1, 4)), (2, irt_grm(1, '{0.5, 1, 2}'))) v (key, item))) html;

-- A costly check waits to be asked for.
CREATE TABLE long AS
SELECT model, (SELECT irt_responses(person, item, response) FROM irt_simulate(model, 300)) AS data
FROM (SELECT irt_bank(i, irt_2pl(1.2, (i - 26) / 20.0)) AS model FROM generate_series(1, 51) i) b;
SELECT thorough, sections ~ 'Overall fit' AS has_overall_fit, left_out
FROM long, unnest('{f, t}'::bool[]) thorough, outline(irt_report(model, data, thorough => thorough));

SELECT irt_report(NULL) IS NULL AS no_model;
SELECT irt_report(bank.model, data) FROM bank, faulty;
SELECT irt_report(model, max_plots => -1) FROM bank;
