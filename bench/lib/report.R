# Prints measurements as they come, and at the end every target beside its result.

targets <- data.frame()
faults <- character()

format_seconds <- function(seconds) {
  if (seconds < 1) sprintf("%.3g ms", 1000 * seconds) else sprintf("%.3g s", seconds)
}

report_time <- function(label, seconds, note = "") {
  cat(sprintf("  %-32s %10s  %s\n", label, format_seconds(seconds), note))
}

# A figure, with at most one of the two bounds as its target.
report_figure <- function(label, value, at_least = NA, at_most = NA, unit = "x", note = "") {
  result <- paste0(format(signif(value, 3), big.mark = ","), unit)
  target <- verdict <- ""
  if (!is.na(at_least) || !is.na(at_most)) {
    target <- if (is.na(at_most)) paste0(">= ", at_least, unit) else paste0("<= ", at_most, unit)
    verdict <- if (isTRUE(value >= at_least) || isTRUE(value <= at_most)) "met" else "MISSED"
    targets <<- rbind(targets, data.frame(workload = current_workload, measure = label, result,
                                          target, verdict, note))
  }
  cat(sprintf("  %-32s %10s  %s\n", label, result, trimws(paste(target, verdict))))
}

# A wrong result or an error. Unlike a missed target, it makes the run fail.
report_fault <- function(message) {
  faults <<- c(faults, paste0(current_workload, ": ", message))
  cat("  FAULT:", message, "\n")
}

report_summary <- function() {
  if (nrow(targets) > 0) {
    cat("\n")
    options(width = 160)
    print(targets, row.names = FALSE, right = FALSE)
  }
  cat(sprintf("\n%d targets met, %d missed\n", sum(targets$verdict == "met"), sum(targets$verdict == "MISSED")))
  cat(sprintf("FAULT in %s\n", faults), sep = "")
}
