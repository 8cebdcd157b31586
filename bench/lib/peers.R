# The other software, with the fastest settings found that keep its default accuracy.
# Each *_peer() gives a function from a matrix of answers, and whether standard errors are wanted,
# to a job; only the job is timed, and it returns the log-likelihood. A peer gives NULL for errors
# that it is spared.

peers_wanted <- Sys.getenv("PEERS", "targets")
if (!peers_wanted %in% c("targets", "all", "none")) stop("PEERS is targets, all or none", call. = FALSE)

# Which of the available peers to run, given those that a target names.
chosen_peers <- function(available, targeted = character()) {
  switch(peers_wanted, all = available, targets = intersect(available, targeted), none = character())
}

# The median seconds of a job, and its value. A quick job is repeated, which leaves out the cost
# of its first call. Packages are loaded beforehand.
time_job <- function(job) {
  force(job)
  seconds <- c()
  while (length(seconds) < 5 && sum(seconds) < 4) {
    seconds <- c(seconds, system.time(value <- suppressMessages(job()))[["elapsed"]])
  }
  list(seconds = if (length(seconds) == 2) min(seconds) else median(seconds), value = value)
}

peer_seconds <- as.numeric(Sys.getenv("PEER_SECONDS", "30"))

# The seconds of a peer's job with errors, given those without. It runs in a process of its own,
# which is stopped once the errors have had PEER_SECONDS. A note says when the time is a lower bound.
time_with_errors <- function(job, without) {
  if (is.null(job)) return(list(seconds = without, note = "at least: the peer gives no errors here"))
  limit <- without + peer_seconds
  child <- parallel::mcparallel(time_job(job))
  run <- parallel::mccollect(child, wait = FALSE, timeout = limit)[[1]]
  if (inherits(run, "try-error")) stop(run)
  if (!is.null(run)) return(run)
  tools::pskill(child$pid, tools::SIGKILL)
  suppressWarnings(parallel::mccollect(child))
  list(seconds = limit, note = "at least: the peer's errors were stopped")
}

use_package <- function(name) suppressMessages(library(name, character.only = TRUE))

# `fit` is mirt::mirt or one of its relatives, by name.
mirt_fit <- function(answers, model = 1, ..., fit = "mirt", optimizer = "NR") {
  get(fit)(answers, model, ..., optimizer = optimizer, accelerate = "squarem", verbose = FALSE)
}

# Cross products are over three times as quick as mirt's observed information (Oakes), and within
# about 1% of it at tens of thousands of persons.
mirt_peer <- function(..., method = "crossprod") function(answers, errors) {
  use_package("mirt")
  function() extract.mirt(mirt_fit(answers, ..., SE = errors, SE.type = method), "logLik")
}

tam_fit <- function(answers, ...) {
  tam.mml.2pl(answers, ..., verbose = FALSE, control = list(acceleration = "Yu"))
}

# TAM's errors take each parameter alone, and come with its fit.
tam_peer <- function(...) function(answers, errors) {
  use_package("TAM")
  if (!errors) function() -tam_fit(answers, ...)$deviance / 2
}

# Graded items, which with two categories are 2PL items. The errors are from observed information
# (Oakes), as ours are; OpenMx's cross products take about as long.
openmx_peer <- function(n_categories = 2) function(answers, errors) {
  use_package("OpenMx")
  frame <- mxFactor(as.data.frame(answers), levels = seq_len(n_categories) - 1)
  start <- c(1, qlogis((n_categories - 1):1 / n_categories))
  items <- matrix(start, n_categories, ncol(answers),
                  dimnames = list(c("theta", paste0("d", 2:n_categories)), colnames(answers)))
  specification <- rep(list(rpf::rpf.grm(outcomes = n_categories)), ncol(answers))
  em <- function(...) mxComputeEM("expectation", "scores", mxComputeNewtonRaphson(), ...)
  plan <- if (!errors) em() else {
    mxComputeSequence(list(em(information = "oakes1999", infoArgs = list(fitfunction = "fitfunction")),
                           mxComputeStandardError()))
  }
  function() {
    model <- mxModel("model", mxMatrix(name = "item", values = items, free = TRUE),
                     mxData(frame, "raw"), mxExpectationBA81(specification), mxFitFunctionML(), plan)
    -mxRun(model, silent = TRUE)$output$fit / 2
  }
}
