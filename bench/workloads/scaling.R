# What a fit costs beside another fit of ours: cores, memory, size, number.

workload("two_cores", "the dense fit on two cores", function() {
  load_answers(dense_answers())
  # INSERT ... SELECT never has a parallel plan, so the model is stored by CREATE TABLE AS.
  seconds <- vapply(0:1, function(workers) {
    time_sql(paste("CREATE TABLE fitted AS", fit_query("'2pl'")),
             setup = paste("SET max_parallel_workers_per_gather =", workers),
             before = "DROP TABLE IF EXISTS fitted")
  }, numeric(1))
  report_time("one core", seconds[1])
  report_time("two cores", seconds[2])
  report_figure("one core / two", seconds[1] / seconds[2], at_least = 1.6)
})

workload("memory", "peak memory of the dense fit, its tables included", function() {
  answers <- dense_answers()
  load_answers(answers)
  status <- function(field) {
    sprintf("substring(pg_read_file('/proc/self/status'), '%s:\\s*(\\d+)')::float8 * 1024", field)
  }
  # A scan and a tiny fit first map the shared buffers and the libraries, which are the server's own.
  bytes <- query(
    "SELECT sum(response) FROM answers \\g /dev/null\n",
    paste(fit_query("'2pl'", from = "answers WHERE person <= 200"), "\\g /dev/null\n"),
    sprintf("SELECT %s AS resident \\gset\n", status("VmRSS")),
    paste("CREATE TABLE fitted AS", fit_query("'2pl'")),
    sprintf("SELECT %s - :resident", status("VmHWM")))[[1]]
  report_figure("above the server's own", bytes / 2^20, unit = " MB")
  report_figure("memory a response", bytes / length(answers), at_most = 16, unit = " bytes")
})

workload("growth", "2PL, 30,000 x 50 and 300,000 x 50", function() {
  answers <- simulate_answers(rnorm(10 * scaled(30000)), rep("2pl", 50))
  load_answers(answers[seq_len(nrow(answers) / 10), ], table = "tenth")
  load_answers(answers)
  tenth <- time_fit("'2pl'", from = "tenth")
  whole <- time_fit("'2pl'")
  report_time("a tenth of the rows", tenth)
  report_time("all rows", whole)
  report_figure("all / a tenth", whole / tenth, at_most = 11)
})

workload("many_fits", "1,000 2PL fits of 300 x 10 under one GROUP BY", function() {
  subjects <- seq_len(max(10, round(1000 * size_scale)))
  answers <- do.call(rbind, lapply(subjects, function(s) simulate_answers(rnorm(300), rep("2pl", 10))))
  load_answers(answers, data.frame(subject = rep(subjects, each = 300)))
  together <- time_fit("'2pl'", from = "answers GROUP BY subject") / length(subjects)

  # Alone, each subject has a table of its own, so that it pays for no search.
  some <- head(subjects, 50)
  execute(sprintf("CREATE TABLE subject%d AS SELECT * FROM answers WHERE subject = %d", some, some),
          sprintf("VACUUM (FREEZE, ANALYZE) subject%d", some))
  time_alone <- function(ending) {
    fits <- paste("INSERT INTO fitted", fit_query("'2pl'", from = paste0("subject", some, ending)))
    mean(tail(time_each(rep(fits, 2)), length(fits)))
  }
  alone <- time_alone(" GROUP BY subject")
  ungrouped <- time_alone("")

  report_time("a fit among many", together)
  report_time("the same statement, alone", alone)
  report_time("alone, without GROUP BY", ungrouped)
  report_figure("among many / alone", together / alone, at_most = 1)
  report_figure("among many / without GROUP BY", together / ungrouped)

  # Few subjects fit in work_mem, so the server sorts the table on disk unless an index gives the order.
  execute("CREATE INDEX ON answers (subject)")
  indexed <- time_fit("'2pl'", from = "answers GROUP BY subject") / length(subjects)
  report_figure("with an index / alone", indexed / alone)
})
