# Timing a fit, and checking that it reached the maximum.

long_table <- "irt_responses(person, item, response)"

# The query for a fit. `options` are irt_fit's further arguments, as SQL; `se` is at its default.
fit_query <- function(options, data = long_table, from = "answers", se = "auto") {
  sprintf("SELECT irt_fit(%s, %s, se => '%s') AS model FROM %s", data, options, se, from)
}

# Seconds from the table to a stored model, which is left in the table "fitted".
time_fit <- function(...) {
  execute("CREATE TABLE IF NOT EXISTS fitted (model irt_model)")
  time_sql(paste("INSERT INTO fitted", fit_query(...)), before = "DELETE FROM fitted")
}

summary_of <- function(table) query(sprintf("SELECT s.* FROM %s t, irt_summary(t.model) s", table))

# The log-likelihood of the one-factor model in the table "converged", integrated here on a fine
# grid. `mean` and `sd` give the latent distribution, for all persons or for each.
integrate_loglik <- function(answers, mean = 0, sd = 1) {
  step <- if (max(rowSums(!is.na(answers))) > 100) 0.025 else 0.1
  grid <- seq(-8, 8, by = step)
  curves <- query(sprintf(
    "SELECT item::int, k - 1 AS response, ln(p) AS log_p
     FROM converged, irt_items(model), unnest('{%s}'::float8[]) theta,
          unnest(irt_probabilities(parameters, theta)) WITH ORDINALITY AS c (p, k)
     ORDER BY 1, 2, theta", toString(grid)))
  log_p <- matrix(curves$log_p, ncol = length(grid), byrow = TRUE)
  cells <- unique(curves[c("item", "response")])
  n <- nrow(answers)
  mean <- rep_len(mean, n)
  sd <- rep_len(sd, n)

  sum(vapply(split(seq_len(n), seq_len(n) %/% 2000), function(rows) {
    chosen <- sweep(answers[rows, cells$item, drop = FALSE], 2, cells$response, "==")
    chosen[is.na(chosen)] <- FALSE
    joint <- chosen %*% log_p + dnorm(rep(grid, each = length(rows)), mean[rows], sd[rows], log = TRUE)
    top <- apply(joint, 1, max)
    sum(top + log(step * rowSums(exp(joint - top))))
  }, numeric(1)))
}

# Our fit by default and without errors, and the ratio of the two. The first stays in "fitted".
time_with_and_without <- function(..., errors_at_most = NA) {
  without <- time_fit(..., se = "none")
  with <- time_fit(...)
  fitted <- summary_of("fitted")
  report_time("irt", with, sprintf("%d iterations, errors: %s", fitted$iterations, fitted$se_method))
  report_time("irt, no errors", without)
  report_figure("with errors / without", with / without, at_most = errors_at_most)
  if (fitted$converged != "t" || fitted$se_method == "none") report_fault("our fit has not converged, or has no errors")
  c(with = with, without = without)
}

# Times our fit of the loaded table "answers" and the peers' fits of the same matrix, with standard
# errors and without, and holds every log-likelihood against the converged value: that of a refit to
# a far tighter tolerance, as computed by `evaluate`. `at_least` names the peers that a target is
# about: c(mirt = 30). Returns each peer's seconds, with errors and without.
compare_fit <- function(answers, options, peers, at_least, data = long_table,
                        evaluate = function() integrate_loglik(answers),
                        tolerance = if (ncol(answers) >= 100) 0.05 else 0.002, errors_at_most = NA) {
  force(answers)
  ours <- time_with_and_without(options, data, errors_at_most = errors_at_most)
  execute(paste("CREATE TABLE converged AS",
                fit_query(paste0(options, ", tolerance => 1e-8, max_iterations => 2000"), data, se = "none")))
  converged <- evaluate()
  exact <- function(loglik) isTRUE(abs(loglik - converged) <= tolerance)

  off <- summary_of("fitted")$loglik - converged
  report_figure("our loglik - converged", off, unit = "")
  if (!exact(converged + off)) report_fault("our log-likelihood is not the converged one")

  sapply(chosen_peers(names(peers), names(at_least)), simplify = FALSE, function(name) {
    without <- time_job(peers[[name]](answers, errors = FALSE))
    with <- time_with_errors(peers[[name]](answers, errors = TRUE), without$seconds)
    gap <- if (!exact(without$value)) sprintf("its loglik is %+.2g off", without$value - converged)
    report_time(name, with$seconds, toString(with$note))
    report_time(paste0(name, ", no errors"), without$seconds, sprintf("loglik %+.4f", without$value - converged))
    report_figure(paste(name, "/ irt"), with$seconds / ours[["with"]], at_least = unname(at_least[name]),
                  note = toString(c(with$note, gap)))
    report_figure(paste(name, "/ irt, no errors"), without$seconds / ours[["without"]],
                  at_least = unname(at_least[name]), note = toString(gap))
    c(with = with$seconds, without = without$seconds)
  })
}
