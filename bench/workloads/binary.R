# Fits of binary items.

compare_2pl <- function(answers, at_least, ...) {
  load_answers(answers)
  compare_fit(answers, "'2pl'", list(OpenMx = openmx_peer(), mirt = mirt_peer(), TAM = tam_peer()), at_least, ...)
}

bank_answers <- function() keep_random_items(simulate_answers(rnorm(scaled(30000)), rep("2pl", 600)), 30)
wide_answers <- function() simulate_answers(rnorm(scaled(1000)), rep("2pl", 1000))

workload("small", "2PL, 1,000 x 20", function() {
  compare_2pl(simulate_answers(rnorm(1000), rep("2pl", 20)), c(OpenMx = 20), errors_at_most = 1.5)
})

workload("dense", "2PL, 100,000 x 50, from the long table and from stored irt_data", function() {
  peers <- compare_2pl(dense_answers(), c(OpenMx = 6), errors_at_most = 1.5)

  execute(sprintf("CREATE TABLE stored AS SELECT %s AS data FROM answers", long_table))
  from_table <- summary_of("fitted")$loglik
  stored <- c(with = time_fit("'2pl'", data = "data", from = "stored"),
              without = time_fit("'2pl'", data = "data", from = "stored", se = "none"))
  if (summary_of("fitted")$loglik != from_table) report_fault("the fit from stored data differs")
  for (errors in names(stored)) {
    label <- c(with = "irt, stored", without = "irt, stored, no errors")[[errors]]
    report_time(label, stored[[errors]])
    if ("OpenMx" %in% names(peers)) {
      report_figure(paste("OpenMx /", label), peers$OpenMx[[errors]] / stored[[errors]], at_least = 15)
    }
  }
  report_time("sum() over the table", time_sql("SELECT sum(person + item + response) FROM answers"))
})

workload("bank", "2PL, 30,000 persons, 30 of 600 items each", function() {
  compare_2pl(bank_answers(), c(OpenMx = 20), errors_at_most = 2)
})

workload("wide", "2PL, 1,000 x 1,000", function() {
  compare_2pl(wide_answers(), c(OpenMx = 20))
})

workload("guess", "3PL, 30,000 x 40, with the same prior on guessing", function() {
  answers <- simulate_answers(rnorm(scaled(30000)), rep("3pl", 40))
  load_answers(answers)
  compare_fit(answers, "'3pl', priors => '{\"guessing\": {\"logit_normal\": [-1.4, 1]}}'",
              list(mirt = mirt_peer("F = 1-40\nPRIOR = (1-40, g, norm, -1.4, 1)", itemtype = "3PL")),
              c(mirt = 40))
})
