# Test assembly and adaptive testing, from banks stored in a table.

# The table "items", and the table "banks" with one row. `family` is "3pl", or "hybrid" for a bank
# in which every fifth item is graded.
load_bank <- function(n_items, family = "3pl") {
  execute(
    "SET client_min_messages = warning", "DROP TABLE IF EXISTS items, banks", "SELECT setseed(0.5)",
    sprintf("CREATE TABLE items AS
             SELECT item, 'topic ' || item %% 6 AS topic,
                    CASE WHEN %s AND item %% 5 = 0 THEN irt_grm(a, ARRAY[b - 1, b, b + 1]) ELSE irt_3pl(a, b, c) END AS parameters
             FROM (SELECT item, 0.6 + random() + random() AS a, 3 * (random() - random()) AS b, 0.25 * random() AS c
                   FROM generate_series(1, %d) item) p", family == "hybrid", n_items),
    "CREATE TABLE banks AS SELECT irt_bank(item, parameters) AS model FROM items",
    "ANALYZE items, banks")
}

workload("assembly", "four 60-item forms from 5,000 items, beside the dense fit", function() {
  load_answers(dense_answers())
  dense <- time_fit("'2pl'", se = "none")
  report_time("dense fit, no errors", dense)

  load_bank(5000, "hybrid")
  constraints <- "content => (SELECT jsonb_object_agg(item, topic) FROM items),
                  counts => (SELECT jsonb_object_agg(DISTINCT topic, 10) FROM items),
                  enemies => (SELECT jsonb_agg(ARRAY[i, i + 1]) FROM generate_series(1, 1000, 2) i)"
  for (goal in c("match", "maximize")) {
    forms <- sprintf("SELECT ratio, status FROM banks, irt_assemble(model, 60, '{-2, -1, 0, 1, 2}', '{10, 20, 25, 20, 10}',
                      goal => '%s', n_forms => 4, %s)", goal, constraints)
    seconds <- time_sql(forms)
    reached <- query(forms)
    if (any(reached$status != "ok")) report_fault("a form missed its target")
    report_time(paste("irt,", goal), seconds, sprintf("at least %.3f of the target", min(reached$ratio)))
    report_figure(paste(goal, "/ dense fit"), seconds / dense, at_most = 1)
  }
})

workload("next_item", "the score and the next item from 10,000, as a prepared statement", function() {
  load_bank(10000)
  # Adaptive tests of simulated persons, caught after 0 to 29 answers.
  execute(
    "SELECT setseed(0.5)",
    "CREATE UNIQUE INDEX ON items (item)",
    "CREATE TABLE sittings AS
     WITH RECURSIVE step AS (
         SELECT id, sqrt(-2 * ln(1 - random())) * cos(2 * pi() * random()) AS ability, '{}'::irt_pattern AS pattern, 0 AS n
         FROM generate_series(1, 3000) id
         UNION ALL
         SELECT id, ability, irt_add_answer(pattern, i.item, random() < irt_icc(parameters, ability)), n + 1
         FROM step, banks, irt_next_item(model, pattern, top => 5, seed => id) next, items i
         WHERE n < id % 30 AND i.item = next.item::int)
     SELECT id, pattern FROM step WHERE n = id % 30",
    "ALTER TABLE sittings ADD PRIMARY KEY (id)", "VACUUM ANALYZE sittings")

  bare <- time_prepared("SELECT id FROM sittings WHERE id = :id", 3000, runs = 20000)
  report_time("primary-key lookup", bare)
  for (criterion in c("information", "variance")) {
    ours <- time_prepared(sprintf("SELECT item, theta, se FROM sittings, banks, irt_next_item(model, pattern, '%s')
                                   WHERE id = :id", criterion), 3000, runs = 20000)
    report_time(paste("irt,", criterion), ours)
    report_figure(paste(criterion, "/ lookup"), ours / bare, at_most = 10)
  }

  # The same items with errors, under every rule at once.
  execute(
    "CREATE TABLE calibrated AS
     SELECT jsonb_set(model::jsonb, '{items}', items)::irt_model AS model, content
     FROM banks, LATERAL (
         SELECT jsonb_object_agg(i ->> 'item', (i ->> 'item')::int % 3) AS content,
                jsonb_agg(i || (SELECT jsonb_build_object('fixed', jsonb_agg(false), 'covariance',
                                                          jsonb_agg(array_fill(0::numeric, ARRAY[k - 1]) || 0.01 ORDER BY k))
                                FROM generate_series(1, 1 + jsonb_array_length(i -> 'intercepts') + (i ? 'guessing')::int) k)) AS items
         FROM jsonb_array_elements(model::jsonb -> 'items') i) e")
  ours <- time_prepared("SELECT item, theta, se FROM sittings, calibrated,
                         irt_next_item(model, pattern, min_items => 30, cut => 0.5, max_exposure => 0.2, seed => id, content => content,
                                       counts => '{\"0\": 10, \"1\": 10, \"2\": 10}')
                         WHERE id = :id", 3000, runs = 20000)
  report_time("irt, all rules", ours)
  report_figure("all rules / lookup", ours / bare, at_most = 10)
})
