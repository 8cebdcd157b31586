# A fit that also estimates the trait's density. The two programs maximize over different densities,
# so they are held against the true slopes, and not against one log-likelihood.

# Each has mean 0 and variance 1. The floor holds 30%, 4 SDs of the others below those.
skewed_thetas <- function(n) (rlnorm(n, -0.08, 0.4) - 1) / sqrt(exp(0.16) - 1)
floor_thetas <- function(n) (ifelse(runif(n) < 0.3, -4, rnorm(n)) + 1.2) / sqrt(4.06)

# Each gives true slopes and answers. The clinical scale has steep items that ask of the upper half only.
ability_test <- function(theta) {
  slopes <- rlnorm(20, 0.2, 0.25)
  list(slopes = slopes, answers = sapply(slopes, function(slope) answer_item[["2pl"]](slope * (theta - runif(1, -1.5, 1.5)))))
}
clinical_scale <- function(theta) {
  slopes <- runif(10, 1.5, 3)
  list(slopes = slopes, answers = sapply(slopes, function(slope) {
    findInterval(theta + rlogis(length(theta)) / slope, runif(1, 0.2, 1.4) + c(-0.7, 0, 0.7))
  }))
}

our_slopes <- function() query("SELECT discrimination FROM fitted, irt_items(model) ORDER BY item::int")[[1]]

histogram_slopes <- function(answers) {
  use_package("mirt")
  coef(mirt(as.data.frame(answers), 1, dentype = "empiricalhist_Woods", optimizer = "NR", verbose = FALSE), simplify = TRUE)$items[, "a1"]
}

workload("skewed", "2PL, 20,000 x 20, a skewed trait, with latent => 'smooth'", function() {
  test <- ability_test(skewed_thetas(scaled(20000)))
  load_answers(test$answers)
  ours <- time_with_and_without("'2pl', latent => 'smooth'")
  for (name in chosen_peers("mirt", "mirt")) {
    use_package("mirt")
    run <- time_job(function() histogram_slopes(test$answers))
    report_time("mirt, no errors", run$seconds)
    report_figure("mirt / irt", run$seconds / ours[["with"]], at_least = 30, note = "at least: mirt is timed without errors")
  }
})

workload("recovery", "slopes under latent => 'smooth' and mirt's histogram, in ten samples of 5,000 for each trait", function() {
  traits <- list(skew = list(family = "2pl", draw = function(n) ability_test(skewed_thetas(n))),
                 floor = list(family = "grm", draw = function(n) clinical_scale(floor_thetas(n))))
  for (name in names(traits)) {
    tests <- replicate(10, traits[[name]]$draw(scaled(5000)), simplify = FALSE)
    rmse <- function(estimate) sqrt(mean(sapply(tests, function(test) (estimate(test$answers) - test$slopes)^2)))
    ours <- rmse(function(answers) {
      execute("DROP TABLE IF EXISTS answers, fitted")
      load_answers(answers)
      execute(paste("CREATE TABLE fitted AS", fit_query(sprintf("'%s', latent => 'smooth'", traits[[name]]$family))))
      our_slopes()
    })
    report_figure(paste0(name, ", our RMSE"), ours, unit = "")
    for (peer in chosen_peers("mirt", "mirt"))
      report_figure(paste0(name, ", ours / mirt's"), ours / suppressMessages(rmse(histogram_slopes)), at_most = 1)
  }
})
