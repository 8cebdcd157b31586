# Fits with several factors, and EAP scores from them.

correlated_thetas <- function(n_persons, n_factors, correlation = 0.5) {
  sqrt(correlation) * rnorm(n_persons) + sqrt(1 - correlation) * matrix(rnorm(n_persons * n_factors), n_persons)
}

# irt_fit's option, and mirt's syntax, for items that each load on one of some correlated factors.
factors_option <- function(item_lists) {
  lists <- sprintf('"%d": [%s]', seq_along(item_lists), vapply(item_lists, toString, ""))
  sprintf("factors => '{%s}'", toString(lists))
}

mirt_syntax <- function(item_lists) {
  names <- paste0("F", seq_along(item_lists))
  paste(c(paste(names, "=", vapply(item_lists, toString, "")), paste("COV =", paste(names, collapse = "*"))),
        collapse = "\n")
}

# `by_mirt` fits the answers. Its model is kept, and its scores are timed beside ours from the long table.
# It is spared its errors, which take it minutes with several factors.
compare_factors <- function(answers, options, by_mirt, at_least, qmc = FALSE, tolerance = 0.05, errors_at_most = 2) {
  load_answers(answers)
  kept <- NULL
  peer <- function(answers, errors) {
    use_package("mirt")
    if (!errors) function() extract.mirt(kept <<- by_mirt(answers), "logLik")
  }
  compare_fit(answers, options, list(mirt = peer), c(mirt = at_least),
              evaluate = function() summary_of("converged")$loglik, tolerance = tolerance, errors_at_most = errors_at_most)
  report_figure("our integration error", summary_of("fitted")$integration_error, unit = "")

  ours <- time_sql(sprintf("SELECT sum(theta) FROM (%s) q", score_query("eap")))
  report_time("irt, eap", ours)
  if (is.null(kept)) return()
  run <- time_job(function() fscores(kept, full.scores.SE = TRUE, QMC = qmc))
  report_time("mirt, eap", run$seconds)
  report_figure("mirt / irt, eap", run$seconds / ours, at_least = 20)
}

workload("multi", "2PL, 5,000 x 30, 3 correlated factors", function() {
  factors <- rep(1:3, each = 10)
  items <- split(1:30, factors)
  compare_factors(simulate_answers(correlated_thetas(scaled(5000), 3), rep("2pl", 30), factors),
                  paste("'2pl',", factors_option(items)),
                  # mirt's own defaults are quicker here than the settings that suit one factor.
                  function(answers) mirt(answers, mirt_syntax(items), verbose = FALSE), 30)
})

workload("bifactor", "2PL, 10,000 x 40, a general factor and 8 specific ones", function() {
  n <- scaled(10000)
  specific <- rep(1:8, each = 5)
  thetas <- rnorm(n) + 0.7 * matrix(rnorm(n * 8), n)
  compare_factors(simulate_answers(thetas, rep("2pl", 40), specific),
                  paste("'2pl',", factors_option(c(list(1:40), split(1:40, specific)))),
                  function(answers) mirt_fit(answers, specific, fit = "bfactor"), 20, qmc = TRUE,
                  errors_at_most = 2)
})

workload("exploratory", "2PL, 5,000 x 30, 3 exploratory factors", function() {
  compare_factors(simulate_answers(correlated_thetas(scaled(5000), 3), rep("2pl", 30), rep(1:3, each = 10)),
                  "'2pl', exploratory => 3", function(answers) mirt_fit(answers, 3), 20)
})

workload("five_factors", "GRM, 5,000 x 25, 5 correlated factors", function() {
  factors <- rep(1:5, each = 5)
  items <- split(1:25, factors)
  compare_factors(simulate_answers(correlated_thetas(scaled(5000), 5), rep("grm", 25), factors),
                  paste("'grm',", factors_option(items)),
                  function(answers) mirt(answers, mirt_syntax(items), "graded", method = "MHRM", verbose = FALSE),
                  20, qmc = TRUE)
})

workload("factors_in_groups", "2PL, 4,000 x 18, 3 factors, 40 groups, 10 covariates, sampling weights", function() {
  n <- scaled(4000)
  factors <- rep(1:3, each = 6)
  group <- rep_len(seq_len(n %/% 100L), n)
  covariates <- matrix(round(rnorm(n * 10), 4), n)
  thetas <- correlated_thetas(n, 3) + rnorm(40, 0, 0.3)[group] + drop(covariates %*% rnorm(10, 0, 0.1))
  load_answers(simulate_answers(thetas, rep("2pl", 18), factors),
               data.frame(weight = rlnorm(n, 0, 0.5), group_id = group, x = sprintf("{%s}", apply(covariates, 1, toString))))
  execute("CREATE TABLE stored AS
           SELECT irt_responses(person, item, response, weight, group_id, x::float8[]) AS data FROM answers")
  time_with_and_without(paste("'2pl', weights => 'sampling',", factors_option(split(1:18, factors))), "data", "stored",
                        errors_at_most = 2)
})
