# Every function but the fits, on inputs that grow tenfold in five directions; see sweep.sql.

workload("sweep", "every function at ten times the persons, items, groups, categories and factors", function() {
  execute("\\i workloads/sweep.sql",
          "SET statement_timeout = '10s'",
          "SELECT format('INSERT INTO times SELECT %1$L, %3$L, * FROM measure(%1$L, %2$L, %3$L)', call, rows, scene)
           FROM calls, sizes ORDER BY scene",
          "\\gexec")
  growth <- query("SELECT * FROM growth ORDER BY ratio / target DESC")
  missed <- growth[growth$ratio > growth$target | growth$stopped == "t", ]
  for (k in seq_len(nrow(missed))) {
    with(missed[k, ], report_time(paste(sub("\\(.*", "", call), direction), large,
                                  sprintf("%s%.0fx, for a target of %.0fx: %s", if (stopped == "t") "over " else "", ratio, target, call)))
  }
  report_figure("pairs of sizes", nrow(growth), unit = "")
  report_figure("past their target", nrow(missed), at_most = 0, unit = "")
  never <- query("SELECT call FROM times GROUP BY 1 HAVING count(seconds) = 0 ORDER BY 1")$call
  for (call in never) report_fault(paste(call, "was refused on every input"))
})
