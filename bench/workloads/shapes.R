# Data as warehouses hold it, beside the bare query that reads the same rows.

report_beside_bare <- function(label, ours, bare, at_most = NA) {
  seconds <- time_sql(ours)
  report_time(label, seconds)
  report_figure(paste(label, "/ bare"), seconds / time_sql(bare), at_most = at_most)
}

grouped_query <- function(aggregate, from, by = "person") {
  sprintf("SELECT count(value) FROM (SELECT %s AS value FROM %s GROUP BY %s) q", aggregate, from, by)
}

workload("keys_and_order", "collecting 30,000 x 50 by integer and by uuid and text, in two orders", function() {
  load_answers(dense_answers(30000), table = "integers")
  execute("CREATE TABLE uuids AS
           SELECT md5(person::text)::uuid AS person, 'item_' || item AS item, response FROM integers",
          "SELECT setseed(0)",
          "CREATE TABLE integers_shuffled AS SELECT * FROM integers ORDER BY random()",
          "CREATE TABLE uuids_shuffled AS SELECT * FROM uuids ORDER BY random()",
          "VACUUM (FREEZE, ANALYZE) uuids, integers_shuffled, uuids_shuffled")
  for (table in c("integers", "uuids", "integers_shuffled", "uuids_shuffled")) {
    cat(" ", table, "\n")
    report_beside_bare("irt_responses", sprintf("SELECT %s IS NULL FROM %s", long_table, table),
                       paste("SELECT sum(response) FROM", table))
    report_beside_bare("irt_pattern", grouped_query("irt_pattern(item, response)", table),
                       grouped_query("sum(response)", table))
  }
})

workload("wide_table", "100,000 rows with a column for each of 50 items", function() {
  load_answers(dense_answers())
  execute(sprintf("CREATE TABLE sheets AS SELECT person, %s FROM answers GROUP BY 1",
                  toString(sprintf("max(response) FILTER (WHERE item = %d) AS q%d", 1:50, 1:50))),
          "VACUUM (FREEZE, ANALYZE) sheets")
  data <- "irt_collect(irt_to_pattern(sheets, '{person}'))"
  bare <- sprintf("SELECT sum(%s) FROM sheets", paste0("q", 1:50, collapse = " + "))
  report_beside_bare("irt_collect", sprintf("SELECT %s IS NULL FROM sheets", data), bare)
  report_time("fit", time_fit("'2pl'", data = data, from = "sheets"))
  report_beside_bare("irt_score", "SELECT sum(theta) FROM sheets, fitted,
                                   irt_score(model, irt_to_pattern(sheets, '{person}'))", bare, at_most = 4)
})

workload("many_models", "EAP for 50,000 x 50 through a view over 500 models", function() {
  answers <- dense_answers(50000)
  load_answers(answers, data.frame(subject = seq_len(nrow(answers)) %% 500L))
  execute("SELECT setseed(0)",
          "CREATE TABLE models AS
           SELECT subject, irt_bank(item, irt_2pl(0.5 + random(), 3 * random() - 1.5)) AS model
           FROM generate_series(0, 499) subject, generate_series(1, 50) item GROUP BY 1",
          "ANALYZE models",
          "CREATE VIEW scores AS SELECT subject, person, theta
           FROM (SELECT subject, person, irt_pattern(item, response) AS pattern
                 FROM answers GROUP BY 1, 2) p
           JOIN models USING (subject), irt_score(model, pattern)")
  report_beside_bare("the view", "SELECT sum(theta) FROM scores",
                     grouped_query("sum(item + response)", "answers", by = "subject, person"))
})

workload("growth_in_items", "2PL, 1,000 x 200 and 1,000 x 2,000", function() {
  seconds <- sapply(c(200, 2000), function(n_items) {
    execute("DROP TABLE IF EXISTS answers")
    load_answers(simulate_answers(rnorm(scaled(1000)), rep("2pl", n_items)))
    c(fit = time_fit("'2pl'"), "fit, no errors" = time_fit("'2pl'", se = "none"),
      eap = time_sql(sprintf("SELECT sum(theta) FROM (%s) q", score_query("eap"))))
  })
  for (job in rownames(seconds)) {
    report_time(paste0(job, ", 2,000 items"), seconds[job, 2])
    report_figure(paste0(job, ", 2,000 / 200"), seconds[job, 2] / seconds[job, 1], at_most = 11)
  }
})
