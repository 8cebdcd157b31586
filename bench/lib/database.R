# SQL through psql. Every call is a new connection, so settings go in `setup`.

Sys.setenv(PGOPTIONS = "-c search_path=bench,public -c client_min_messages=warning")

# Runs statements and psql commands, one an argument. Returns the lines of output.
execute <- function(...) {
  lines <- c(...)
  lines <- ifelse(startsWith(lines, "\\"), lines, paste0(lines, ";"))
  output <- suppressWarnings(
    system2("psql", c("-X", "-q", "--csv", "-v", "ON_ERROR_STOP=1"), input = lines, stdout = TRUE))
  if (!is.null(attr(output, "status"))) stop("a statement failed")
  invisible(output)
}

# The rows of the one query among these statements, as a data frame.
query <- function(...) read.csv(text = execute(...))

# Seconds, as the client sees them, for each of the statements. `before` is not timed.
time_each <- function(statements, setup = NULL, before = NULL) {
  timed <- lapply(statements, function(statement) c(before, "\\timing on", statement, "\\timing off"))
  output <- execute("\\o /dev/null", setup, unlist(timed))
  as.numeric(sub("^Time: ([0-9.]+) ms.*", "\\1", grep("^Time: ", output, value = TRUE))) / 1000
}

# The median seconds for a statement on a warm connection, over 3 to 25 runs.
time_sql <- function(statement, setup = NULL, before = NULL) {
  first <- time_each(statement, setup, before)
  runs <- min(25, max(3, floor(1 / first)))
  median(time_each(rep(statement, 1 + runs), setup, before)[-1])
}

# Mean seconds for a prepared statement, with :id drawn from 1 to `ids`.
time_prepared <- function(statement, ids, runs = 5000) {
  output <- system2("pgbench", c("-n", "-M", "prepared", "--random-seed=1", "-t", runs, "-f", "-"),
                    input = c(sprintf("\\set id random(1, %d)", ids), statement),
                    stdout = TRUE, stderr = TRUE)
  if (!is.null(attr(output, "status"))) stop(paste(output, collapse = "\n"))
  1 / as.numeric(sub("^tps = ([0-9.]+).*", "\\1", grep("^tps = ", output, value = TRUE)))
}

# Stores a matrix of one-digit answers as the long table (person, item, response), in order of
# person. `persons` is a data frame of further columns, a row per person. The table is unlogged, so
# that no checkpoint runs beside what is timed.
load_answers <- function(answers, persons = NULL, table = "answers") {
  bytes <- rbind(t(answers) + utf8ToInt("0"), utf8ToInt("\n"))
  bytes[is.na(bytes)] <- utf8ToInt(".")
  rows <- data.frame(person = seq_len(nrow(answers)),
                     digits = strsplit(rawToChar(as.raw(bytes)), "\n", fixed = TRUE)[[1]])
  if (!is.null(persons)) rows <- cbind(rows, persons)
  file <- tempfile()
  on.exit(unlink(file))
  write.csv(rows, file, row.names = FALSE)

  types <- c(integer = "int", numeric = "float8", character = "text")[sapply(rows, class)]
  execute(
    sprintf("CREATE TEMP TABLE wide (%s)", paste(names(rows), types, collapse = ", ")),
    sprintf("\\copy wide FROM '%s' CSV HEADER", file),
    sprintf("CREATE UNLOGGED TABLE %s AS SELECT %s
             FROM wide, unnest(string_to_array(digits, NULL, '.')) WITH ORDINALITY AS c (response, item)
             WHERE response IS NOT NULL",
            table, toString(c("person", "item::int", "response::int", names(persons)))),
    sprintf("VACUUM (FREEZE, ANALYZE) %s", table))
}

# Replaces the table "answers" by a data frame of integers.
copy_rows <- function(rows) {
  file <- tempfile()
  on.exit(unlink(file))
  write.csv(rows, file, row.names = FALSE)
  execute("DROP TABLE IF EXISTS answers",
          sprintf("CREATE UNLOGGED TABLE answers (%s)", toString(paste(names(rows), "int"))),
          sprintf("\\copy answers FROM '%s' CSV HEADER", file),
          "VACUUM (FREEZE, ANALYZE) answers")
}
