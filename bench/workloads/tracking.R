# Practice logs, against a running sum over the same window.

load_log <- function(n_students, n_attempts) {
  execute("SELECT setseed(0.3)", "DROP TABLE IF EXISTS log",
          sprintf("CREATE TABLE log AS
                   SELECT student, q AS question, q %% 50 AS skill,
                          timestamptz '2026-01-01' + n / 10 * interval '1 day' + n * interval '30 s' AS at,
                          (random() < 1 / (1 + exp(-(1.4 * sin(student) + 0.2 * ln(n) - sin(q * q)))))::int AS correct
                   FROM (SELECT student, n, (student + n / 5) %% 50 + 50 * floor(200 * random() ^ 2)::int AS q
                         FROM generate_series(1, %d) student, generate_series(1, %d) n) a ORDER BY at", n_students, n_attempts),
          "VACUUM ANALYZE log")
}

workload("tracking", "5,000 students x 100 attempts at 10,000 questions of 50 skills", function() {
  load_log(scaled(5000), 100)
  fit_sql <- "SELECT irt_fit_tracker(irt_attempts(student, question, correct, at, skill)) AS tracker FROM log"
  execute(paste("CREATE TABLE trackers AS", fit_sql))
  window <- "OVER (PARTITION BY student ORDER BY at)"
  bare <- time_sql(sprintf("SELECT avg(s) FROM (SELECT sum(correct) %s AS s FROM log) w", window))
  time_track <- function() {
    time_sql(sprintf("SELECT avg(probability + theta + se + skill_theta + skill_se)
                      FROM (SELECT (irt_track((SELECT tracker FROM trackers), question, correct, at, skill) %s).* FROM log) w",
                     window))
  }
  track <- time_track()
  fit <- time_sql(sprintf("SELECT tracker IS NULL FROM (%s) f", fit_sql))
  report_time("sum() over the window", bare)
  report_time("irt_track", track)
  report_time("irt_fit_tracker", fit)
  report_figure("irt_track / sum()", track / bare, at_most = 2)
  report_figure("irt_fit_tracker / sum()", fit / bare, at_most = 30)
  # As many rows from a tenth of the students: 12x for each history is 1.2x for all.
  load_log(scaled(500), 1000)
  report_figure("histories ten times as long", time_track() / track, at_most = 1.2)
})
