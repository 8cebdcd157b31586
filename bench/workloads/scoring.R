# Scoring, beside the bare query that reads and groups the same rows.

load_and_fit_dense <- function() {
  answers <- dense_answers()
  load_answers(answers)
  execute(paste("CREATE TABLE fitted AS", fit_query("'2pl'")))
  answers
}

bare_query <- function(where = "") {
  sprintf("SELECT person, sum(item + response) AS total FROM answers %s GROUP BY 1", where)
}

score_query <- function(method, where = "") {
  sprintf("SELECT person, theta, se
           FROM (SELECT person, irt_pattern(item, response) AS pattern FROM answers %s GROUP BY 1) p,
                fitted, irt_score(model, pattern, method => '%s')", where, method)
}

workload("scoring", "EAP and WLE for the dense table", function() {
  answers <- load_and_fit_dense()
  bare <- time_sql(sprintf("SELECT sum(total) FROM (%s) q", bare_query()))
  report_time("bare GROUP BY", bare)

  limits <- c(eap = 1.3, wle = 2)
  for (method in names(limits)) {
    seconds <- time_sql(sprintf("SELECT sum(theta) FROM (%s) q", score_query(method)))
    report_time(paste("irt,", method), seconds)
    report_figure(paste(method, "/ bare"), seconds / bare, at_most = limits[[method]])
  }

  compare_scores <- function(label, method, job) {
    run <- time_job(job)
    ours <- query(paste(score_query(method), "ORDER BY person"))$theta
    report_time(label, run$seconds, sprintf("scores differ by at most %.2g", max(abs(run$value - ours))))
  }
  if (peers_wanted == "all") {
    use_package("mirt")
    use_package("TAM")
    by_mirt <- mirt_fit(answers)
    compare_scores("mirt, eap", "eap", function() fscores(by_mirt, full.scores.SE = TRUE)[, 1])
    by_tam <- tam_fit(answers)
    compare_scores("TAM, wle", "wle", function() tam.wle(by_tam, progress = FALSE)$theta)
  }
})

workload("one_person", "one person's EAP through an index, as a prepared statement", function() {
  n_persons <- nrow(load_and_fit_dense())
  execute("CREATE INDEX ON answers (person)", "ANALYZE fitted")
  bare <- time_prepared(bare_query("WHERE person = :id"), n_persons)
  ours <- time_prepared(score_query("eap", "WHERE person = :id"), n_persons)
  report_time("bare GROUP BY", bare)
  report_time("irt", ours)
  report_figure("irt / bare", ours / bare, at_most = 2)
})
