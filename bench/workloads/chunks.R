# Fits from chunks: past the size of one value, and on shards.

chunk_persons <- 50000
chunk_items <- 50

# Simulates straight into a table of chunks, at a byte a response. Returns the number of responses.
make_chunks <- function(table, n_chunks) {
  execute(sprintf(
    "CREATE TABLE %s AS
     SELECT c %% 2 AS shard, irt_simulate_data(model, %d, first_person => c * %d) AS data
     FROM (SELECT irt_bank(i, irt_2pl(0.8 + i %% 5 * 0.25, 4.0 * i / %d - 2)) AS model
           FROM generate_series(1, %d) i) bank, generate_series(1, %d) c",
    table, chunk_persons, chunk_persons, chunk_items, chunk_items, n_chunks),
    paste("VACUUM (FREEZE)", table))
  n_chunks * chunk_persons * chunk_items
}

fit_chunks_query <- function(table, se = "auto") sprintf("SELECT irt_fit_chunks('%s', se => '%s') AS model", table, se)

workload("chunks", "2PL from chunks of 50,000 x 50: 10^7 and 10^9 responses", function() {
  n_small <- make_chunks("small", 4)
  n_large <- make_chunks("large", max(4, round(400 * size_scale)))
  small <- time_sql(fit_chunks_query("small"))
  one_value <- time_sql("SELECT irt_fit(data) FROM whole", setup = sprintf(
    "CREATE TEMP TABLE whole AS SELECT irt_simulate_data(model, %d) AS data FROM (%s) fit",
    4 * chunk_persons, fit_chunks_query("small")))

  # The backend's peak, less the shared buffers that it has touched.
  status <- function(field) sprintf("substring(status, '%s:\\s*(\\d+)')::float8", field)
  large <- query(
    "SELECT clock_timestamp() AS started \\gset\n",
    paste("CREATE TABLE fitted AS", fit_chunks_query("large")),
    sprintf("SELECT extract(epoch FROM clock_timestamp() - :'started') AS seconds, %s - %s AS kilobytes
             FROM pg_read_file('/proc/self/status') status", status("VmHWM"), status("RssShmem")))
  summary <- summary_of("fitted")
  slope_error <- query("SELECT max(abs(discrimination - 0.8 - item::int % 5 * 0.25)) FROM fitted, irt_items(model)")[[1]]
  if (summary$converged != "t" || slope_error > 25 / sqrt(summary$n_persons)) {
    report_fault("the large fit did not recover the simulated slopes")
  }

  report_time(sprintf("%g responses, one value", n_small), one_value)
  report_time(sprintf("%g responses", n_small), small)
  report_time(sprintf("%g responses", n_large), large$seconds, paste(summary$iterations, "iterations"))
  report_figure("cost a response, large/small", large$seconds / n_large / (small / n_small), at_most = 1.5)
  report_figure("peak backend memory", large$kilobytes / 1024, at_most = 1024, unit = " MB")
})

# Each shard is a backend of this same server, with one thread, reached through postgres_fdw.
workload("shards", "2PL from 10^8 responses on one shard and on two", function() {
  make_chunks("held", 2 * max(2, round(20 * size_scale)))
  make_chunks("few", 2)
  spread <- function(table, source) {
    execute(
      sprintf("CREATE TABLE %s (shard int, data irt_data) PARTITION BY LIST (shard)", table),
      sprintf("CREATE VIEW %s_view%d AS SELECT * FROM %s WHERE shard = %d", table, 0:1, source, 0:1),
      sprintf("CREATE FOREIGN TABLE %s%d PARTITION OF %s FOR VALUES IN (%d) SERVER shard%d
               OPTIONS (table_name '%s_view%d')", table, 0:1, table, 0:1, 0:1, table, 0:1))
  }
  execute(
    "CREATE EXTENSION postgres_fdw",
    sprintf("CREATE SERVER shard%d FOREIGN DATA WRAPPER postgres_fdw
             OPTIONS (host '%s', port '%s', dbname '%s', extensions 'irt', async_capable 'true')",
            0:1, Sys.getenv("PGHOST"), Sys.getenv("PGPORT"), Sys.getenv("PGDATABASE")),
    sprintf("CREATE USER MAPPING FOR CURRENT_USER SERVER shard%d", 0:1),
    "CREATE FOREIGN TABLE one_shard (data irt_data) SERVER shard0 OPTIONS (table_name 'held')")
  spread("two_shards", "held")
  spread("two_small_shards", "few")

  # The largest request and answer after the census, from the fit's debug messages.
  bytes_a_pass <- function(table) {
    log <- system2("psql", c("-X", "-q", "-o", "/dev/null"), stdout = TRUE, stderr = TRUE,
                   input = c("SET client_min_messages = debug1;", fit_chunks_query(table)))
    passes <- regmatches(log, regexec("request of ([1-9]\\d*) bytes brought statistics of (\\d+)", log))
    max(vapply(Filter(length, passes), function(sizes) sum(as.numeric(sizes[-1])), numeric(1)))
  }

  one <- time_sql(fit_chunks_query("one_shard"))
  two <- time_sql(fit_chunks_query("two_shards"))
  bytes <- bytes_a_pass("two_shards")
  report_time("one shard", one)
  report_time("two shards", two)
  report_figure("one shard / two", one / two, at_least = 1.6)
  report_figure("bytes a pass", bytes, unit = " bytes")
  report_figure("bytes, all / two chunks", bytes / bytes_a_pass("two_small_shards"), at_most = 1)
})
