# The many-facet model.

# TAM's EM takes seconds an iteration here. It is stopped early, so the ratio is a lower bound.
facets_peer_iterations <- as.integer(Sys.getenv("TAM_ITERATIONS", "20"))

# Items are criteria within raters. Each essay is marked from 0 to 3 on every criterion by two raters.
simulate_ratings <- function(n_essays, items) {
  n_raters <- max(items$rater)
  difficulty <- seq(-0.5, 0.5, length.out = max(items$criterion))[items$criterion] + rnorm(n_raters, 0, 0.5)[items$rater]
  theta <- rnorm(n_essays, 0, 1.3)
  raters <- replicate(n_essays, sample(n_raters, 2))
  answers <- matrix(NA_integer_, n_essays, nrow(items), dimnames = list(NULL, paste0("i", seq_len(nrow(items)))))
  for (i in seq_len(nrow(items))) {
    essays <- which(colSums(raters == items$rater[i]) > 0)
    odds <- exp(outer(theta[essays] - difficulty[i], 0:3) + rep(c(0, 1.5, 1.5, 0), each = length(essays)))
    below <- odds %*% upper.tri(diag(4), diag = TRUE)
    answers[essays, i] <- as.integer(rowSums(runif(length(essays)) * below[, 4] > below))
  }
  answers
}

# With its design matrix given, TAM spends none of its time in building one from a formula.
tam_facets_peer <- function(items) function(answers, errors) {
  if (errors) return(NULL)
  use_package("TAM")
  effects <- model.matrix(~ factor(criterion) + factor(rater), items)
  design <- array(0, c(nrow(items), 4, ncol(effects) + 2), list(colnames(answers), NULL, paste0("x", seq_len(ncol(effects) + 2))))
  for (k in 1:3) design[, k + 1, ] <- cbind(-k * effects, -(k == 1), -(k == 2))
  scores <- array(rep(0:3, each = nrow(items)), c(nrow(items), 4, 1))
  control <- list(maxiter = facets_peer_iterations, acceleration = "Yu")
  function() -tam.mml(answers, A = design, B = scores, item.elim = FALSE, verbose = FALSE, control = control)$deviance / 2
}

workload("facets", "rating scale, 20,000 essays x 5 criteria, each by 2 of 200 raters", function() {
  items <- expand.grid(criterion = 1:5, rater = 1:200)
  answers <- simulate_ratings(scaled(20000), items)
  load_answers(answers)
  design <- toString(sprintf('"%d": {"criterion": "k%d", "rater": "r%d"}', seq_len(nrow(items)), items$criterion, items$rater))
  options <- sprintf("'rsm', item_design => '{%s}'", design)
  compare_fit(answers, options, list(TAM = tam_facets_peer(items)), c(TAM = 30), tolerance = 0.002,
              evaluate = function() integrate_loglik(answers, sd = sqrt(converged_latent("variance"))))
})
