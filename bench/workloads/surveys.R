# Large-scale assessments: clustered errors, and a conditioning model with plausible values.

workload("clusters", "2PL, 50,000 x 40 in 2,000 schools, with standard errors", function() {
  school <- rep_len(1:2000, scaled(50000))
  load_answers(simulate_answers(rnorm(length(school), rnorm(2000, 0, 0.45)[school], 0.9), rep("2pl", 40)), data.frame(school))
  plain <- time_fit("'2pl'", "irt_responses(person, item, response, 1)")
  clustered <- time_fit("'2pl'", "irt_responses(person, item, response, 1, NULL, NULL, school)")
  report_time("unclustered", plain)
  report_time("clustered", clustered)
  report_figure("clustered / unclustered", clustered / plain, at_most = 1.2)
})

workload("domains", "three correlated domains in booklets, 5,000 x 170, 100 covariates, five plausible values", function() {
  n <- scaled(5000)
  covariates <- matrix(round(rnorm(n * 100), 4), n, dimnames = list(NULL, paste0("x", 1:100)))
  theta <- drop(covariates %*% rnorm(100, 0, 0.05)) + matrix(rnorm(n * 3), n) %*% chol(0.75 + 0.25 * diag(3))
  domain <- sort(rep_len(1:3, 170))
  answers <- do.call(cbind, lapply(1:3, function(d) simulate_answers(theta[, d], rep("2pl", sum(domain == d)))))
  colnames(answers) <- paste0("i", 1:170)
  answers[outer(1:n, 1:170, "+") %% 7 >= 2] <- NA
  load_answers(answers, data.frame(x = apply(covariates, 1, function(row) sprintf("{%s}", toString(row)))))
  execute("CREATE TABLE pupils AS SELECT person, irt_pattern(item, response) AS pattern, min(x)::float8[] AS x FROM answers GROUP BY 1")

  factors <- sprintf("{%s}", toString(sapply(1:3, function(d) sprintf('"d%d": [%s]', d, toString(which(domain == d))))))
  fit <- time_fit(sprintf("'2pl', factors => '%s'", factors), "irt_collect(pattern, 1, NULL, x)", "pupils")
  draws <- time_sql("SELECT avg(theta) FROM fitted, pupils, irt_plausible_values(model, pattern, person, covariates => x)")
  report_time("irt, fit with errors", fit, sprintf("loglik %.1f", summary_of("fitted")$loglik))
  report_time("irt, plausible values", draws)

  for (name in chosen_peers("TAM", "TAM")) {
    use_package("TAM")
    limit <- 40 * (fit + draws)
    setTimeLimit(elapsed = limit)
    seconds <- system.time(model <- try(silent = TRUE, {
      model <- tam.mml.2pl(answers, Y = covariates, Q = outer(domain, 1:3, "==") + 0, verbose = FALSE,
                           control = list(snodes = 2000, QMC = FALSE, acceleration = "Yu"))
      tam.pv(model, nplausible = 5, verbose = FALSE)
      model
    }))[["elapsed"]]
    setTimeLimit()
    stopped <- inherits(model, "try-error")
    if (stopped && seconds < limit) stop(model)
    note <- if (stopped) "stopped unfinished" else sprintf("loglik %.1f, no errors", -model$deviance / 2)
    report_time("TAM", seconds, note)
    report_figure("TAM / irt", seconds / (fit + draws), at_least = 30, note = note)
  }
})
