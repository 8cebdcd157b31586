# Runs the workloads named on the command line, or all of them. Start it through bench/run.

workloads <- list()

# Registers a workload: a function that simulates data, times it and calls report_*().
workload <- function(name, about, run) workloads[[name]] <<- list(about = about, run = run)

for (file in Sys.glob(c("lib/*.R", "workloads/*.R"))) source(file)

chosen <- commandArgs(trailingOnly = TRUE)
if (length(chosen) == 0) chosen <- names(workloads)
if (!all(chosen %in% names(workloads))) {
  stop("the workloads are: ", paste(names(workloads), collapse = " "), call. = FALSE)
}

cat(sprintf("%s, PostgreSQL %s\n",
            sub(".*: ", "", grep("^model name", readLines("/proc/cpuinfo"), value = TRUE)[1]),
            query("SHOW server_version")[[1]]))
if (size_scale != 1) cat("Sizes are scaled by", size_scale, "and the targets are for full size.\n")

for (name in chosen) {
  cat(sprintf("\n%s: %s\n", name, workloads[[name]]$about))
  execute("DROP SCHEMA IF EXISTS bench CASCADE", "CREATE SCHEMA bench")
  current_workload <- name
  set.seed(1)
  took <- system.time(tryCatch(workloads[[name]]$run(), error = function(e) report_fault(conditionMessage(e))))
  cat(sprintf("  (%.0f s)\n", took[["elapsed"]]))
}

report_summary()
quit(status = length(faults) > 0)
