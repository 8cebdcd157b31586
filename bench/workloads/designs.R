# Designs that were once slow: chains of forms, banks with rare items, and more items than persons.

# Stores answers to 2PL items, given each row's person and item, as the long table "answers".
load_rows <- function(rows, theta) {
  slopes <- rlnorm(max(rows$item), 0.1, 0.25)
  difficulties <- runif(max(rows$item), -1.5, 1.5)
  rows$response <- answer_item[["2pl"]](slopes[rows$item] * (theta[rows$person] - difficulties[rows$item]))
  copy_rows(rows)
}

# Seconds a response for the table "answers", with errors and without.
cost_a_response <- function(label) {
  cat(" ", label, "\n")
  time_with_and_without("'2pl'") / summary_of("fitted")$n_responses
}

report_costs <- function(label, ratios) {
  report_figure(label, ratios[["with"]], at_most = 5)
  report_figure(paste0(label, ", no errors"), ratios[["without"]], at_most = 5)
}

workload("chains", "2PL; 48 and 150 forms of 20 items, each sharing 5 with the next, for 300 persons each", function() {
  for (chain in list(c(forms = 48L, iterations = 40L), c(forms = 150L, iterations = 60L))) {
    form <- rep(seq_len(chain[["forms"]]), each = 300)
    rows <- data.frame(person = rep(seq_along(form), each = 20), form = rep(form, each = 20))
    rows$item <- 15L * (rows$form - 1L) + 1:20
    load_rows(rows, rnorm(length(form), rnorm(max(form), 0, 0.3)[form]))
    time_with_and_without("'2pl'", "irt_responses(person, item, response, 1, form)")
    report_figure(paste("iterations,", max(form), "forms"), summary_of("fitted")$iterations,
                  at_most = chain[["iterations"]], unit = "")
  }
})

workload("zipf", "2PL banks of 10,000 and 50,000 items with Zipf exposure, 20 draws a person, against `bank`", function() {
  load_answers(bank_answers())
  even <- cost_a_response("bank")
  for (n_items in c(scaled(10000), scaled(50000))) {
    person <- rep(seq_len(2L * n_items), each = 20)
    rows <- data.frame(person, item = sample.int(n_items, length(person), replace = TRUE, prob = 1 / seq_len(n_items)))
    load_rows(rows[!duplicated(as.numeric(person) * n_items + rows$item), ], rnorm(max(person)))
    report_costs(paste(n_items, "items / bank"), cost_a_response(paste(n_items, "items")) / even)
  }
})

workload("many_items", "2PL, 100 x 20,000 against `wide`, and 100 x 100,000 in default memory", function() {
  load_answers(wide_answers())
  wide <- cost_a_response("wide")
  execute("DROP TABLE answers")
  load_answers(simulate_answers(rnorm(100), rep("2pl", scaled(20000))))
  report_costs("a response / wide", cost_a_response(paste(scaled(20000), "items")) / wide)

  execute("DROP TABLE answers, fitted")
  load_answers(simulate_answers(rnorm(100), rep("2pl", scaled(100000))))
  seconds <- time_each(paste("CREATE TABLE fitted AS", fit_query("'2pl'")))
  report_time(paste(scaled(100000), "items"), seconds, paste("status", summary_of("fitted")$status))
})

# Ten times the size may cost twelve times as much. `seconds` has a column for each size.
report_growth <- function(seconds, sizes, at_most = 12) {
  for (job in rownames(seconds)) {
    report_time(paste0(job, ", ", sizes[2]), seconds[job, 2])
    report_figure(sprintf("%s, %d / %d", job, sizes[2], sizes[1]), seconds[job, 2] / seconds[job, 1], at_most = at_most)
  }
}

workload("growth_in_groups", "2PL, 20,000 x 30 in 20 and 200 groups", function() {
  sizes <- c(20L, 200L)
  report_growth(sizes = sizes, sapply(sizes, function(n_groups) {
    group <- rep_len(seq_len(n_groups), max(scaled(20000), 4000))
    rows <- expand.grid(item = 1:30, person = seq_along(group))
    load_rows(cbind(rows, group_id = group[rows$person]), rnorm(length(group), rnorm(n_groups, 0, 0.3)[group]))
    data <- "irt_responses(person, item, response, 1, group_id)"
    c(fit = time_fit("'2pl'", data), "no errors" = time_fit("'2pl'", data, se = "none"))
  }))
})

workload("growth_in_categories", "5,000 x 10 with 10 and 100 categories", function() {
  sizes <- c(10L, 100L)
  families <- c(grm = "'grm'", gpcm = "'gpcm'", nrm = "'nrm'")
  theta <- rnorm(5000)
  seconds <- sapply(sizes, function(n_categories) {
    rows <- expand.grid(item = 1:10, person = seq_along(theta))
    latent <- rlnorm(10, 0.1, 0.25)[rows$item] * theta[rows$person] + rlogis(nrow(rows))
    rows$response <- findInterval(latent, quantile(latent, seq_len(n_categories - 1) / n_categories))
    copy_rows(rows)
    c(sapply(families, time_fit), setNames(sapply(families, time_fit, se = "none"), paste(names(families), "without errors")))
  })
  # The covariances of an item's parameters grow with the square, so errors have no target.
  report_growth(seconds[1:3, ], sizes, at_most = NA)
  report_growth(seconds[4:6, ], sizes)
})
