# Fits of ordered, nominal and mixed items.

polytomous_answers <- function(n_persons, families) {
  answers <- simulate_answers(rnorm(scaled(n_persons)), families)
  load_answers(answers)
  answers
}

workload("likert", "GRM, 50,000 x 30, 5 categories", function() {
  compare_fit(polytomous_answers(50000, rep("grm", 30)), "'grm'",
              list(OpenMx = openmx_peer(5), mirt = mirt_peer(itemtype = "graded")), c(OpenMx = 5),
              errors_at_most = 1.5)
})

workload("gpcm", "GPCM, 50,000 x 30, 5 categories", function() {
  compare_fit(polytomous_answers(50000, rep("gpcm", 30)), "'gpcm'",
              list(mirt = mirt_peer(itemtype = "gpcm"), TAM = tam_peer(irtmodel = "GPCM")), c(mirt = 30))
})

workload("nrm", "NRM, 50,000 x 30, 4 options", function() {
  # With Newton-Raphson M-steps mirt can stop thousands of log-likelihood units short here.
  compare_fit(polytomous_answers(50000, rep("nrm", 30)), "'nrm'",
              list(mirt = mirt_peer(itemtype = "nominal", optimizer = "BFGS")), c(mirt = 30))
})

workload("hybrid", "50,000 persons; 20 2PL, 10 GRM and 10 GPCM items", function() {
  counts <- c(20, 10, 10)
  families <- rep(c("2pl", "grm", "gpcm"), counts)
  item_models <- toString(sprintf('"%d": "%s"', seq_along(families), families))
  compare_fit(polytomous_answers(50000, families), sprintf("'2pl', item_models => '{%s}'", item_models),
              list(mirt = mirt_peer(itemtype = rep(c("2PL", "graded", "gpcm"), counts))), c(mirt = 30))
})
