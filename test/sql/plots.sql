-- Every picture is parsed as XML, and read as a person would: through the numbers on its axes.
CREATE FUNCTION ticks(svg text)
RETURNS TABLE (panel int, axis text, pixel float8, value float8) LANGUAGE sql AS $$
    SELECT panel, axis, CASE axis WHEN 'x-ticks' THEN x ELSE y END, translate(label, U&'\2212,', '-')::float8
    FROM XMLTABLE(XMLNAMESPACES('http://www.w3.org/2000/svg' AS s),
                  '/s:svg/s:g/s:g[contains(@class, "ticks")]/s:text' PASSING XMLPARSE(DOCUMENT svg)
                  COLUMNS panel int PATH 'count(../../preceding-sibling::s:g) + 1', axis text PATH '../@class',
                          x float8 PATH '@x', y float8 PATH '@y', label text PATH '.')
$$;

-- Each plotted point in the units of its axes, and the size of a pixel in those units.
CREATE FUNCTION points(svg text)
RETURNS TABLE (panel int, role text, item text, group_id text, category text, tip text,
               x float8, y float8, x_pixel float8, y_pixel float8) LANGUAGE sql AS $$
    WITH scale AS (SELECT panel, axis, regr_slope(value, pixel) AS slope, regr_intercept(value, pixel) AS origin
                   FROM ticks(svg) GROUP BY 1, 2)
    SELECT s.panel, role, item, group_id, category, tip,
           across.origin + across.slope * pair[1]::float8, up.origin + up.slope * pair[2]::float8,
           abs(across.slope), abs(up.slope)
    FROM XMLTABLE(XMLNAMESPACES('http://www.w3.org/2000/svg' AS s),
                  '/s:svg/s:g/s:path[@class != "grid"]' PASSING XMLPARSE(DOCUMENT svg)
                  COLUMNS panel int PATH 'count(../preceding-sibling::s:g) + 1', role text PATH '@class',
                          item text PATH '@data-item', group_id text PATH '@data-group',
                          category text PATH '@data-category', tip text PATH 's:title', d text PATH '@d') s
    CROSS JOIN regexp_matches(d, '([\d.]+),([\d.]+)', 'g') pair
    LEFT JOIN scale across ON (across.panel, across.axis) = (s.panel, 'x-ticks'),
    LATERAL (SELECT * FROM scale WHERE scale.panel <= s.panel
                                   AND axis = CASE role WHEN 'error' THEN 'right-ticks' ELSE 'y-ticks' END
             ORDER BY scale.panel DESC LIMIT 1) up
$$;

CREATE FUNCTION words(svg text, class text) RETURNS SETOF text LANGUAGE sql AS $$
    SELECT words FROM XMLTABLE('//*[local-name() = "text"]' PASSING XMLPARSE(DOCUMENT svg)
                               COLUMNS kind text PATH '@class', words text PATH '.') WHERE kind = class
$$;

-- Curves have a point every 0.05 from -4 to 4.
CREATE FUNCTION node(x float8) RETURNS float8 RETURN round(x * 20) / 20;
CREATE FUNCTION near(drawn float8, exact float8, pixel float8) RETURNS bool RETURN abs(drawn - exact) < 0.15 * pixel;

CREATE TABLE bank AS
SELECT irt_bank(key, item) AS model
FROM (VALUES ('a', irt_2pl(1.5, 0.5)), ('b', irt_3pl(1.2, -1, 0.2)), ('c', irt_2pl(-0.8, 1)),
             ('graded', irt_grm(1.3, '{-1.5, 0, 1}', categories => '{1, 2, 3, 4}')),
             ('partial', irt_gpcm(0.9, '{0.5, -0.5}')),
             ('nominal', irt_nrm('{0, 1, 2}', '{0, 0.5, -1}'))) v (key, item);
CREATE TABLE curves AS SELECT c.* FROM bank, irt_curves(model, step => 0.05) c;

-- Characteristic curves are those of irt_curves, to a fraction of a pixel.
SELECT kind, role, count(DISTINCT (p.item, p.category)) AS curves, count(*) AS points,
       bool_and(near(x, node(x), x_pixel) AND near(y, exact, y_pixel) AND exact IS NOT NULL) AS agree
FROM bank, unnest('{auto, category, boundary, expected}'::text[]) kind, points(irt_plot_icc(model, curves => kind)) p,
     LATERAL (SELECT max(CASE role WHEN 'category' THEN probability WHEN 'boundary' THEN cumulative ELSE expected END) AS exact
              FROM curves c
              WHERE (c.item, c.theta, c.category) = (p.item, node(x), coalesce(p.category, c.category))) c
GROUP BY 1, 2 ORDER BY 1, 2;

-- Binary items share a panel, in the order asked for. A 3PL's difficulty is halfway from guessing to 1.
SELECT words(irt_plot_icc(model, '{c, a, b, a}'), 'legend') AS legend FROM bank;
SELECT DISTINCT panel, item, category, round(x::numeric, 2) AS theta, round(y::numeric, 2) AS probability
FROM bank, points(irt_plot_icc(model, '{a, b, c, graded}', curves => 'Boundary', marks => true, together => true))
WHERE role = 'difficulty' ORDER BY 2, 3;

-- Information of items and of the test; the error leaves through the top of its axis.
SELECT count(*) AS points, bool_and(near(y, information, y_pixel)) AS agree
FROM bank, points(irt_plot_information(model, by_item => true)) p
JOIN (SELECT DISTINCT item, theta, information FROM curves) c ON (c.item, c.theta) = (p.item, node(x));

SELECT role, count(*) > 100 AS many,
       bool_and(near(y, CASE role WHEN 'error' THEN sem WHEN 'information' THEN information ELSE expected END,
                     y_pixel)) AS agree
FROM bank, unnest(ARRAY[irt_plot_information(model), irt_plot_tcc(model)]) svg, points(svg),
     irt_test_curves(model, thetas => ARRAY[node(x)])
WHERE near(x, node(x), x_pixel / 2) GROUP BY 1 ORDER BY 1;

-- A form of two items against a target.
SELECT bool_and(near(y, irt_information(irt_item(model, 'a'), node(x)) + irt_information(irt_item(model, 'b'), node(x)),
                     y_pixel)) FILTER (WHERE role = 'information') AS agree,
       array_agg((round(x::numeric, 1), round(y::numeric, 2))) FILTER (WHERE role = 'target') AS target
FROM bank, points(irt_plot_information(model, '{a, b}', se => false, thetas => '{-1, 1}', target => '{0.4, 0.9}'));

-- Marks on the test's curve: 1 / (1 + exp(-1.5 (theta - 0.5))) is 0.32 at 0, and 0.9 at 1.96.
SELECT words(irt_plot_tcc(model, '{a}', thetas => '{0}', sum_scores => '{0.9}'), 'note') AS note FROM bank;

-- A curve that falls and then rises is marked at both places: 1 / (1 + exp(-2 (2.6 - 1.5))) is 0.9. The inverse takes the rising one.
SELECT ARRAY(SELECT words(irt_plot_tcc(model, sum_scores => '{0.9}'), 'note')) AS notes,
       round(irt_inverse_expected(model, 0.9)::numeric, 2) AS inverse
FROM (SELECT irt_bank(side, irt_2pl(2 * side, 1.5 * side)) AS model FROM unnest('{-1, 1}'::int[]) side) opposed;

-- The scale follows the population.
SELECT min(value), max(value) FROM bank, ticks(irt_plot_tcc(irt_rescale(model, 100, 500))) WHERE axis = 'x-ticks';

-- Two groups, for one of which q1 is harder.
CREATE TABLE answers AS
SELECT g, s.*
FROM (VALUES ('ref', 0, 1), ('z', 1, 601)) groups (g, shift, first),
     LATERAL (SELECT irt_bank('q' || i, irt_2pl(1.4, (i - 4) * 0.4 + shift * (i = 1)::int)) AS model
              FROM generate_series(1, 8) i) b,
     irt_simulate(model, 600, first_person => first) s;
CREATE TABLE fitted AS
SELECT data, irt_fit(data, free_items => '{q1}') AS model
FROM (SELECT irt_responses(person, item, response, 1, g) AS data FROM answers) d;

SELECT p.item, p.group_id, count(*) AS points, bool_and(near(y, probability, y_pixel)) AS agree
FROM fitted, points(irt_plot_icc(model, '{q1, q2}')) p, irt_curves(model, thetas => ARRAY[node(x)]) c
WHERE (c.item, c.group_id, c.category) IS NOT DISTINCT FROM (p.item, p.group_id, p.category)
GROUP BY 1, 2 ORDER BY 1, 2;

SELECT p.group_id, count(*) AS points, bool_and(near(y, expected, y_pixel)) AS agree
FROM fitted, points(irt_plot_tcc(model)) p, irt_test_curves(model, thetas => ARRAY[node(x)], group_id => p.group_id)
GROUP BY 1 ORDER BY 1;

-- Dots are the rows of irt_observed_curves, for everybody or by group.
SELECT by_group, p.item, p.group_id, count(*) AS dots, count(o.item) AS matched
FROM fitted, unnest('{f, t}'::bool[]) by_group,
     points(irt_plot_icc(model, '{q1, q2}', data, by_group => by_group, n_bins => 4)) p
LEFT JOIN LATERAL (SELECT * FROM irt_observed_curves(model, data, 4, by_group) o
                   WHERE (o.item, o.group_id, o.category) IS NOT DISTINCT FROM (p.item, p.group_id, p.category)
                     AND near(x, theta, x_pixel) AND near(y, observed, y_pixel)) o ON true
WHERE role = 'observed' GROUP BY 1, 2, 3 ORDER BY 1, 2, 3;

-- More than two groups get a panel each, where a curve of a group's own lies over the reference's.
CREATE TABLE three AS
SELECT data, irt_fit(data, free_items => '{q1}') AS model
FROM (SELECT irt_responses(person, item, response, 1, CASE WHEN person > 900 THEN 'second half' ELSE g END) AS data FROM answers) d;
SELECT words(irt_plot_icc(model, '{q1, q2}', data, by_group => true), 'panel-title') AS title FROM three;
SELECT panel, p.item, array_agg(DISTINCT p.group_id) FILTER (WHERE role = 'boundary') AS curves,
       array_agg(DISTINCT p.group_id) FILTER (WHERE role = 'observed') AS dots, count(o.item) AS matched
FROM three, points(irt_plot_icc(model, '{q1, q2}', data, by_group => true, n_bins => 4)) p
LEFT JOIN LATERAL (SELECT * FROM irt_observed_curves(model, data, 4, true) o
                   WHERE role = 'observed' AND (o.item, o.group_id, o.category) = (p.item, p.group_id, p.category)
                     AND near(x, theta, x_pixel) AND near(y, observed, y_pixel)) o ON true
GROUP BY 1, 2 ORDER BY 1, 2;

-- The Wright map's scale ends near its last bars and dots, unless it is given.
SELECT low, min(value), max(value)
FROM fitted, unnest('{NULL, -4}'::float8[]) low, ticks(irt_plot_wright(model, data => data, theta_min => low))
WHERE axis = 'y-ticks' GROUP BY 1 ORDER BY 1;
SELECT (SELECT count(*) FROM points(irt_plot_wright(model, data => data)) WHERE role = 'persons') =
       (SELECT count(*) FROM irt_wright_map(model, data => data) WHERE side = 'persons' AND share > 0) AS all_bars
FROM fitted;

-- The Wright map: its rows against scores and difficulties, and its picture against its rows.
WITH scores AS (SELECT theta FROM (SELECT g, irt_pattern(item, response) AS pattern FROM answers GROUP BY person, g) p,
                                  fitted, irt_score(model, pattern, group_id => g))
SELECT bool_and(abs(share * 1200 - (SELECT count(*) FROM scores s WHERE abs(s.theta - w.theta) < 0.1)) < 1e-6) AS persons_agree,
       round(sum(share)::numeric, 9) AS total
FROM fitted, irt_wright_map(model, data => data) w WHERE side = 'persons';

SELECT count(*) AS difficulties, bool_and(abs(w.theta - i.difficulty) < 1e-12 AND near(y, w.theta, y_pixel)) AS agree
FROM fitted, irt_wright_map(model) w, irt_items(model) i, points(irt_plot_wright(model)) p
WHERE (w.item, w.group_id) IS NOT DISTINCT FROM (i.item, i.group_id)
  AND (w.item, w.group_id) IS NOT DISTINCT FROM (p.item, p.group_id);

SELECT count(*) > 10 AS bars, bool_and(near(x, 100 * share, x_pixel)) AS agree
FROM fitted, points(irt_plot_wright(model, data => data, group_id => 'z')) p,
     irt_wright_map(model, data => data, group_id => 'z') w
WHERE role = 'persons' AND side = 'persons' AND near(y, theta, y_pixel);

-- The steps of counts and bounded scores are no parameters, but the map and the marks show them all the same.
SELECT DISTINCT w.item, w.category, round(w.theta::numeric, 4) AS theta, abs(w.theta - i.thresholds[w.category::int]) < 1e-12 AS as_listed,
       near(x, w.theta, x_pixel) AS marked
FROM (SELECT irt_bank(key, item) AS model FROM (VALUES ('count', irt_binomial(2, 1, 3)), ('score', irt_continuous(2, -1, 1, 3))) v (key, item)) b,
     irt_wright_map(model) w, irt_items(model) i, points(irt_plot_icc(model, marks => true)) p
WHERE w.item = i.item AND (w.item, w.category, 'difficulty') = (p.item, p.category, p.role) ORDER BY 1, 2;

-- Without data it shows the population: a standard normal has 0.07926 between 0 and 0.2.
SELECT round(share::numeric, 5) AS share FROM bank, irt_wright_map(model) WHERE abs(theta - 0.1) < 1e-9;

-- Several factors.
CREATE TABLE plane AS
SELECT irt_bank(key, irt_2pl(slopes, intercept)) AS model
FROM (VALUES ('first', ARRAY[1.2, 0], 0.5), ('second', ARRAY[0, 0.9], 0), ('both', ARRAY[0.6, 0.8], -1))
     v (key, slopes, intercept);

SELECT count(*) AS points, max(abs(expected - irt_expected(model, ARRAY[theta1, theta2]))) < 1e-12 AS expected_agrees,
       max(abs(information - irt_information(model, ARRAY[theta1, theta2]))) < 1e-12 AS information_agrees
FROM plane, irt_surface(model);

-- Along a contour the surface has the contour's value.
SELECT surface, count(DISTINCT tip) AS levels,
       max(abs(tip::float8 - CASE surface WHEN 'expected' THEN irt_expected(model, ARRAY[y, x])
                                          ELSE irt_information(model, ARRAY[y, x]) END)) < 0.005 AS agree
FROM plane, unnest('{expected, information}'::text[]) surface,
     points(irt_plot_contour(model, factors => '{2, 1}', surface => surface))
GROUP BY 1 ORDER BY 1;

-- An item is drawn along its own slopes, and the test along each factor.
SELECT words(irt_plot_icc(model), 'x-label') AS label FROM plane;
SELECT bool_and(near(y, irt_icc(irt_item(model, 'both'), ARRAY[0.6 * node(x), 0.8 * node(x)]), y_pixel)) AS agree
FROM plane, points(irt_plot_icc(model, '{both}'));
SELECT panel, bool_and(near(y, sem, y_pixel)) AS agree
FROM plane, points(irt_plot_information(model)),
     irt_test_curves(model, thetas => ARRAY[node(x)], direction => ARRAY[2 - panel, panel - 1])
WHERE role = 'error' AND near(x, node(x), x_pixel / 2) GROUP BY 1 ORDER BY 1;

-- Names stay text, wherever they stand. Only controls that XML forbids change: into their symbols.
CREATE TABLE names (name, shown) AS
SELECT name, translate(name, U&'\0001\001B\0085\FFFF', U&'\2401\241B\FFFD\FFFD')
FROM unnest(ARRAY['</text><script>alert(1)</script>', $$a & b &amp; "c" 'd' ]]> <!-- %s %n$$, E'two  spaces\tand\nlines',
                  U&'\0001\001B\0085\FFFF', U&'\05E9\05D0\05DC\05D4 1', U&'\202Eoverride', U&'\6570\5B66\+01F600',
                  repeat('long name ', 99) || 'end', repeat('W', 1000)]) name;
SELECT count(*) AS names,
       bool_and(words = ARRAY[shown, shown, shown, shown]) AS as_typed, bool_and(icc ~ '^[\n -~]*$') AS ascii
FROM names, LATERAL (SELECT irt_bank(key, irt_2pl(1, 0)) AS model FROM unnest(ARRAY[name]) key) b,
     irt_plot_icc(model, title => name) icc,
     LATERAL (SELECT ARRAY[(SELECT words(icc, 'title')), (SELECT words(icc, 'panel-title')),
                           (SELECT words(irt_plot_information(model, ARRAY[name]), 'legend')),
                           (SELECT item FROM points(irt_plot_wright(model)) WHERE role = 'difficulty')] AS words) w;

-- Extreme items and ranges still give whole pictures.
SELECT count(*) AS pictures, bool_and(xml_is_well_formed_document(svg) AND svg !~* '\mnan\M|\minf\M|\d{8}[,. ]') AS sound
FROM (VALUES (irt_2pl(ARRAY[0], 0)), (irt_2pl(1000, 0.01)), (irt_2pl(1e-9, 5)), (irt_2pl(1, 900)),
             (irt_2pl(1, 0, categories => '{100000000000000000, 100000000000000001}')),
             (irt_grm(1, ARRAY(SELECT generate_series(-49, 49) / 10.0)))) v (item),
     LATERAL (SELECT irt_bank(key, item) AS model FROM unnest('{x}'::text[]) key) b,
     (VALUES (NULL::float8, NULL::float8, 720), (-1e5, 1e5, 240), (3, 3.01, 240)) r (low, high, width),
     unnest(ARRAY[irt_plot_icc(model, marks => true, theta_min => low, theta_max => high, width => width),
                  irt_plot_information(model, theta_min => low, theta_max => high, width => width),
                  irt_plot_tcc(model, theta_min => low, theta_max => high, width => width),
                  irt_plot_wright(model, theta_min => low, theta_max => high, width => width)]) svg;

SELECT irt_plot_icc(NULL) IS NULL AS icc, irt_plot_wright(NULL) IS NULL AS wright,
       (SELECT count(*) FROM irt_surface(NULL)) AS rows;

-- Refusals.
SELECT irt_plot_icc(model, '{a, missing}') FROM bank;
SELECT irt_plot_icc(model, '{}') FROM bank;
SELECT irt_plot_icc(model, '{a, NULL}') FROM bank;
SELECT irt_plot_icc(model, curves => 'pie') FROM bank;
SELECT irt_plot_icc(model, theta_min => 5) FROM bank;
SELECT irt_plot_icc(model, theta_max => 'NaN') FROM bank;
SELECT irt_plot_icc(model, width => 10) FROM bank;
SELECT irt_plot_icc(bank.model, data => data) FROM bank, fitted;
SELECT irt_plot_icc(model, group_id => 'nobody') FROM fitted;
SELECT irt_plot_icc(model, together => true) FROM plane;
SELECT irt_plot_icc(irt_bank(i, irt_rasch(0))) FROM generate_series(1, 2001) i;
SELECT irt_plot_information(model, thetas => '{0, 1}', target => '{1}') FROM bank;
SELECT irt_plot_tcc(model, '{a}', sum_scores => '{2}') FROM bank;
SELECT irt_plot_contour(model) FROM bank;
SELECT irt_plot_contour(model, factors => '{1, 3}') FROM plane;
