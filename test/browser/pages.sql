-- Writes the pages that layout.sh opens, into the current directory.
\pset tuples_only on
\pset format unaligned

CREATE TABLE names AS
SELECT name, i
FROM unnest(ARRAY['</bdi><img src=x> & "quoted"', U&'\05E9\05D0\05DC\05D4 1 (\05E7\05E9\05D4)',
                  U&'\6570\5B66\306E\554F\984C', repeat('A long item name ', 12), repeat('W', 60)])
     WITH ORDINALITY AS u (name, i);

CREATE TABLE few AS
SELECT data, irt_fit(data, 'grm', free_items => ARRAY(SELECT name FROM names WHERE i <= 2)) AS model
FROM (SELECT irt_bank(name, irt_grm(1 + i * 0.2, ARRAY[i * 0.2 - 1.5, i * 0.2])) AS bank FROM names) b,
     LATERAL (SELECT irt_responses(person, item, response, 1, CASE person % 2 WHEN 0 THEN '<i>' ELSE U&'\05D0\05D1' END) AS data
              FROM irt_simulate(bank, 800)) d;

SELECT irt_report(model, data, '<u>Five</u> & more') FROM few \g few.html

SELECT irt_report(model, (SELECT irt_responses(person, item, response) FROM irt_simulate(model, 200)))
FROM (SELECT irt_bank('word' || i, irt_2pl(1 + i % 7 * 0.2, (i - 350) / 200.0)) AS model
      FROM generate_series(1, 700) i) b \g many.html

SELECT concat('<!DOCTYPE html><style>svg{max-width:100%}</style>',
              irt_plot_icc(model, data => data, marks => true),
              (SELECT irt_plot_icc(bank, data => irt_responses(person, item, response, 1, name), by_group => true)
               FROM (SELECT irt_bank(name, irt_2pl(1, i - 3)) AS bank FROM names) b, irt_simulate(bank, 600)
               JOIN names ON i = person % 4 + 1 GROUP BY bank),
              irt_plot_icc(model, curves => 'boundary', together => true, marks => true, title => repeat('A long title ', 20)),
              irt_plot_information(model, thetas => '{0}', target => '{3}', width => 300),
              irt_plot_information(model, by_item => true),
              irt_plot_tcc(model, thetas => '{-0.1, 0, 0.1, 4}'),
              irt_plot_tcc(irt_rescale(model, 100, 1000), width => 240),
              irt_plot_wright(model, data => data),
              irt_plot_contour((SELECT irt_bank(name, irt_2pl(ARRAY[i * 0.4, 2 - i * 0.3], i - 3)) FROM names),
                               surface => 'information'))
FROM few \g plots.html
