# Appends the results of models, tests and tables to /capture/results, one JSON object on each line, as
# run-case's captured_results.cpp reads them. Each process has its own file, named by its start time.

max_result_count <- 10000
max_results_per_call_site <- 2000
max_replicate_count <- 20
max_consecutive_drop_count <- 100
max_result_row_count <- 500

result_state <- new.env()
result_state$count <- 0
written_result_keys <- new.env()

get_results_path <- function() {
  if (!identical(result_state$process_id, Sys.getpid())) {
    result_state$process_id <- Sys.getpid()
    result_state$path <- sprintf("/capture/results/%.0f-%d", 1e6 * as.double(Sys.time()), Sys.getpid())
  }
  result_state$path
}

# Counts the results with this `signature` that `site` has computed with random draws between them, as in a
# bootstrap, and returns the count.
count_replicates <- function(site, signature) {
  seed <- globalenv()$.Random.seed
  if (is.null(seed)) return(0)
  key <- substr(paste(c("signature", signature), collapse = " "), 1, 1000)
  previous <- site$replicates[[key]]
  count <- sum(previous$count, site$is_in_boot || !identical(previous$seed, seed))
  site$replicates[[key]] <- list(seed = seed, count = count)
  count
}

# Returns TRUE if the running hook may write a result whose outcome and labels are `signature`. Otherwise, if
# `is_counted` is TRUE, counts the result in /capture/dropped_results.
reserve_result <- function(signature, is_counted = TRUE) {
  site <- get_call_site()
  is_available <- result_state$count < max_result_count && site$result_count < max_results_per_call_site &&
    count_replicates(site, signature) <= max_replicate_count
  if (is_available) {
    site$consecutive_drop_count <- 0
    site$result_count <- site$result_count + 1
    result_state$count <- result_state$count + 1
  } else {
    site$consecutive_drop_count <- site$consecutive_drop_count + 1
    site$is_counted <- is_counted
    if (site$consecutive_drop_count >= max_consecutive_drop_count) hook_state$has_exhausted_site <- TRUE
    if (is_counted) cat(".", file = "/capture/dropped_results", append = TRUE)
  }
  is_available
}

# Returns TRUE if the running hook's call site has dropped so many results that its hooks no longer run. The
# fit is then counted in /capture/skipped.
skip_exhausted_site <- function() {
  site <- get_call_site()
  is_exhausted <- site$consecutive_drop_count >= max_consecutive_drop_count
  if (is_exhausted && site$is_counted) cat(".", file = "/capture/skipped", append = TRUE)
  is_exhausted
}

# Returns a checksum of the numbers `values`, which ignores rounding errors in their last digits.
make_value_key <- function(values) {
  values <- values[is.finite(values)]
  sprintf("%.10g %.10g", sum(values), sum(abs(values) / seq_along(values)))
}

# Returns TRUE the first time that it is called with `key`. In a traced run, that is for each statement, since
# run-case discards the results of a statement that depends on a failure.
is_new_result <- function(key) {
  key <- paste(key, Sys.getenv("REFEREE_STATEMENT"))
  is_new <- is.null(written_result_keys[[key]])
  written_result_keys[[key]] <- TRUE
  is_new
}

# Formats the named list `fields` of character vectors as JSON members. The fields in `array_names` are
# arrays, and a NULL field is omitted.
format_string_members <- function(fields, array_names) {
  fields <- fields[!vapply(fields, is.null, NA)]
  elements <- format_json_strings(unlist(fields, use.names = FALSE))
  counts <- lengths(fields)
  ends <- cumsum(counts)
  values <- elements[pmax.int(ends, 1L)]
  for (index in which(names(fields) %in% array_names)) {
    indexes <- ends[[index]] - counts[[index]] + seq_len(counts[[index]])
    values[[index]] <- sprintf("[%s]", paste(elements[indexes], collapse = ","))
  }
  paste(sprintf('"%s":%s', names(fields), values), collapse = ",")
}

result_array_names <- c("columns", "labels", "statistic_names", "fixed_effects", "clusters", "data_columns")

# Writes the numeric matrix `table`. `description` is a list that may have the strings `name`, `class`,
# `estimator`, `outcome`, `weights`, `subset` and `fit_key`, the character vectors `fixed_effects`, `clusters`
# and `data_columns`, and the named numbers `statistics`. `is_fit` is TRUE if the hooked call fitted the model
# or computed the test, and `directory` is the one that holds its rows.
write_result <- function(kind, table, description = NULL, is_fit = FALSE, directory = NULL) {
  if (nrow(table) > max_result_row_count) table <- table[seq_len(max_result_row_count), , drop = FALSE]
  location <- get_call_site()$location
  statistics <- description$statistics
  description$statistics <- NULL
  fit_key <- c(description$fit_key, "")[[1]]
  description$fit_key <- NULL
  strings <- c(description, list(
    kind = kind,
    file = location$file,
    directory = directory,
    columns = as.character(dimnames(table)[[2]]),
    labels = as.character(dimnames(table)[[1]]),
    statistic_names = as.character(names(statistics))
  ))
  # Consecutive results of a loop often differ only in their numbers.
  if (!identical(strings, result_state$strings)) {
    result_state$string_members <- format_string_members(strings, result_array_names)
    result_state$strings <- strings
  }
  positions <- format_json_numbers(c(c(location$line, NA)[[1]], c(get_statement_id(), NA)[[1]]))
  line <- sprintf(
    '{%s,"fit_key":"%s","line":%s,"traced_statement":%s,"is_fit":%s,"statistics":[%s],"values":[%s]}',
    result_state$string_members,
    fit_key,
    positions[[1]],
    positions[[2]],
    if (is_fit) "true" else "false",
    paste(format_json_numbers(statistics), collapse = ","),
    paste(format_json_numbers(table), collapse = ",")
  )
  connection <- file(get_results_path(), "ab")
  on.exit(close(connection))
  writeLines(line, connection, useBytes = TRUE)
}
