# Hooks the functions that read data. It records the names of their columns for tables.R, and in a canary run
# it changes the data of binary files, as plan-canary's editable_table.cpp changes text files.
#
# run-case's read_changes.cpp writes the request to /canary, and reads the report in /capture/changes.

max_sampled_row_count <- 20000
min_data_row_count <- 8
max_protected_row_count <- 200
# working_copy.cpp gives every file of the package this modification time.
source_modification_time <- 946684800
key_column_pattern <- "(?i)^(?:|\\.\\.\\.1|index|key|name)$|(?:^|[_. ])id$|(?-i:[a-z](?:Id|ID))$"

# Returns the tab-separated fields of each line of /canary/NAME.
read_request_lines <- function(name) {
  connection <- file(file.path("/canary", name), "r", encoding = "native.enc")
  on.exit(close(connection))
  strsplit(readLines(connection, encoding = "UTF-8"), "\t", fixed = TRUE)
}

change_request <- if (dir.exists("/canary")) {
  list(
    paths = unlist(read_request_lines("files")),
    variable_lists = read_request_lines("variables"),
    protected_ranges = lapply(read_request_lines("protected"), as.double),
    result_column_pattern = read_request_lines("result_column_pattern")[[1]]
  )
}

is_protected_value <- function(values) {
  is_in_range <- function(range) abs(values) >= range[[1]] & abs(values) <= range[[2]]
  Reduce(`|`, lapply(change_request$protected_ranges, is_in_range), FALSE)
}

# Returns the indexes of the `rows` of `column` to change, and the index of the `source` row of their new
# value.
plan_column_change <- function(column, changes_extremes) {
  values <- if (is.character(column)) {
    match(column, unique(column))
  } else {
    as.double(unclass(column))
  }
  sampled_rows <- which(!is.na(values[seq_len(min(length(values), max_sampled_row_count))]))
  sampled_rows <- sampled_rows[order(values[sampled_rows])]
  count <- length(sampled_rows)
  if (count == 0) return(NULL)
  median <- values[[sampled_rows[[count %/% 2 + 1]]]]
  candidates <- sampled_rows[c(if (changes_extremes) ((count - 1) * 3) %/% 4, ((count - 1) * 9) %/% 10) + 1]
  source <- c(candidates[values[candidates] != median], sampled_rows[[count]])[[1]]
  is_selected <- ((seq_along(values) + 1) * 0.6180339887) %% 1 < 0.36
  tail_count <- count %/% 10 + 1
  if (changes_extremes && !is.character(column) && !is.factor(column) && count > 2 * tail_count) {
    bounds <- values[sampled_rows[c(tail_count + 1, count - tail_count)]]
    is_selected <- is_selected | values < bounds[[1]] | values > bounds[[2]]
  }
  if (is.numeric(column) && length(values) <= max_protected_row_count) {
    is_selected <- is_selected & !is_protected_value(values)
  }
  list(rows = which(is_selected & values != values[[source]]), source = source)
}

# Returns the indexes of the columns of `data` to change: the first variable of each list that it has, or
# without lists, every column except keys.
select_changed_columns <- function(data) {
  if (length(change_request$variable_lists)) {
    find_first <- function(variables) Find(Negate(is.na), match(variables, names(data)))
    return(unique(unlist(lapply(change_request$variable_lists, find_first))))
  }
  is_key <- grepl(key_column_pattern, names(data), perl = TRUE) & !vapply(data, anyDuplicated, 0L)
  which(!is_key)
}

# Stored results must not move with the data.
may_be_stored_results <- function(data) {
  length(data[[1]]) < min_data_row_count ||
    any(grepl(change_request$result_column_pattern, names(data), perl = TRUE))
}

report_change <- function(path, column_name, row_count) {
  change <- list(file = sub("^/work/", "", path), column = column_name, rows = row_count)
  connection <- file("/capture/changes", "ab")
  on.exit(close(connection))
  writeLines(format_json(change), connection, useBytes = TRUE)
}

# Returns the list of columns `data`, which was read from `path`, with changed values and the same attributes.
change_columns <- function(data, path) {
  if (!length(data) || may_be_stored_results(data)) return(data)
    columns <- unclass(data)
  row_counts <- integer(length(columns))
  for (index in select_changed_columns(columns)) {
    column <- columns[[index]]
    is_plain <- is.atomic(column) && is.null(dim(column))
    change <- if (is_plain) try_or_null(plan_column_change(column, !length(change_request$variable_lists)))
    if (!length(change$rows)) next
    values <- unclass(column)
    values[change$rows] <- values[[change$source]]
    columns[[index]] <- `oldClass<-`(values, oldClass(column))
    row_counts[[index]] <- length(change$rows)
  }
  # A data.table's key and indexes no longer describe its rows.
  attributes(columns)[c("sorted", "index")] <- NULL
  changed <- `oldClass<-`(columns, oldClass(data))
  if (inherits(data, "data.table") && isNamespaceLoaded("data.table")) {
        changed <- data.table::setalloccol(changed)
  }
  # After an error the script gets the original data, so nothing is reported before this point.
  for (index in which(row_counts > 0)) report_change(path, names(columns)[[index]], row_counts[[index]])
  changed

}

# Returns the absolute path of `source`, a path or a connection, if its data are to be changed.
find_requested_path <- function(source) {
  if (is.null(change_request)) return(NULL)
  if (inherits(source, "connection")) source <- summary(source)$description
  path <- if (is.character(source) && length(source) == 1) normalizePath(source, mustWork = FALSE)
  is_requested <- isTRUE(path %in% change_request$paths) &&
    as.double(file.mtime(path)) == source_modification_time
  if (is_requested) path
}

# Records the models in `value`, if `source` came with the package, so that no hook takes them for this run's.
record_stored_models <- function(source, value) {
  if (inherits(source, "connection")) source <- summary(source)$description
  if (is.character(source) && isTRUE(as.double(file.mtime(source)) == source_modification_time)) {
    hook_state$stored_model_keys <- c(hook_state$stored_model_keys, list_model_keys(value))
  }
}

# Processes a data frame, or those in a plain list. `path` is NULL if they are not to be changed.
process_input <- function(value, path) {
  record_input_columns(value)
  # foreign::read.spss() returns a list of columns.
  is_table <- is.data.frame(value) || (is.list(value) && !is.null(attr(value, "label.table")))
  if (is_table) return(if (is.null(path)) value else change_columns(value, path))
  if (!identical(class(value), "list")) return(value)
  is_data_frame <- vapply(value, is.data.frame, NA)
  if (is.null(path)) {
    lapply(value[is_data_frame], record_input_columns)
  } else {
    value[is_data_frame] <- lapply(value[is_data_frame], process_input, path)
  }
  value
}

process_read_value <- function(source, value) {
  record_stored_models(source, value)
  process_input(value, find_requested_path(source))
}

# Wraps a function whose first argument is a file and which returns its data.
wrap_reader <- function(original) {
  wrap_with_argument_hook(original, process_read_value, !is.null(change_request))
}

process_loaded_variables <- function(variable_names, frame) {
  path <- find_requested_path(frame$file)
  for (name in variable_names) {
        record_stored_models(frame$file, frame$envir[[name]])
    value <- process_input(frame$envir[[name]], path)
    if (!is.null(path)) assign(name, value, frame$envir)
  }
}

wrap_functions(baseenv(), "readRDS", wrap_reader)
wrap_functions(baseenv(), "load", wrap_with_exit_hook, process_loaded_variables)

# An assertion about the original data would stop a run on changed data. This masks stopifnot() for scripts,
# and not for libraries. Its arguments are still evaluated, since they may have effects.
if (nzchar(Sys.getenv("REFEREE_CHANGED_DATA"))) {
  assign("stopifnot", envir = .AutoloadEnv, function(...) {
    call <- sys.call()
    call[[1]] <- base::stopifnot
    frame <- parent.frame()
    try_or_null(eval(call, frame))
    invisible()
  })
}
