# Writes the rows of models, for a refit, to /capture, in the layout that run-case's captured.cpp reads:
# N/model.json and N/rows.frame for model N, and N/K.json for its Kth set of standard errors, with N/K.frame
# if that set adds cluster columns.

max_model_count <- 500
max_models_per_call_site <- 60
max_error_set_count <- 30
max_cell_count <- 5e7
max_row_name_count <- 1e5

capture_state <- new.env()
capture_state$model_number <- 0

# Replaces the characters that cannot occur between backticks in a formula.
sanitize_names <- function(names) gsub("[`\\\\]", "'", names)

quote_names <- function(names) paste0("`", names, "`")[seq_along(names)]

join_terms <- function(...) paste(c(...), collapse = " + ")

write_strings <- function(strings, connection) {
  writeBin(as.double(length(strings)), connection)
  writeBin(enc2utf8(as.character(strings)), connection)
}

# Appends the named list `columns` to the frame file at `path`. A new file starts with the row count and
# `row_names`. A factor is stored as its levels and its zero-based codes.
append_columns <- function(columns, path, row_names = NULL) {
  is_new <- !file.exists(path)
  connection <- file(path, "ab")
  on.exit(close(connection))
  if (is_new) {
    writeBin(as.double(length(columns[[1]])), connection)
    write_strings(if (length(row_names) < max_row_name_count) row_names, connection)
  }
  for (name in names(columns)) {
    column <- columns[[name]]
    if (is.character(column) || is.logical(column)) column <- factor(column)
    write_strings(name, connection)
    write_strings(if (is.factor(column)) c("factor", levels(column)) else "double", connection)
    writeBin(as.double(unclass(column)) - is.factor(column), connection)
  }
}

# Returns the directory for the next model. Returns NULL, and counts the model in /capture/dropped, if there
# are too many in total or from this call site, as in a bootstrap.
create_model_directory <- function() {
  site <- get_call_site()
  site$model_count <- site$model_count + 1
  while (site$model_count <= max_models_per_call_site && capture_state$model_number < max_model_count) {
    capture_state$model_number <- capture_state$model_number + 1
    directory <- file.path("/capture", capture_state$model_number)
    # Another process may have taken the number.
    if (dir.create(directory, showWarnings = FALSE)) return(directory)
  }
  cat(".", file = "/capture/dropped", append = TRUE)
  NULL
}

# `model` is a list with the fields of CapturedModel, and `columns` holds the variables of its formula.
# Returns the model's directory, or NULL if the model was dropped, in which case no argument is evaluated.
write_model <- function(model, columns = NULL, row_names = NULL, directory = create_model_directory()) {
  if (is.null(directory)) return(NULL)
  if (length(columns) && length(columns) * as.double(length(columns[[1]])) <= max_cell_count) {
    append_columns(columns, file.path(directory, "rows.frame"), row_names)
  }
  for (key in c("variables", "terms", "estimate")) model[[key]] <- as_json_array(model[[key]])
  model$errors <- as_json_array(NULL)
  model$traced_statement <- get_statement_id()
  model$formula <- paste0(model$formula, "")
  writeLines(format_json(model), file.path(directory, "model.json"), useBytes = TRUE)
  directory
}

# Adds a set of standard errors to the model in `directory`. `source` names the call that computed them. Each
# vector has one element for each term. `clusters` is a named list with a vector for each cluster dimension.
write_error_set <- function(directory, source, std_error = NULL, statistic = NULL, p = NULL, df = NULL,
                            df2 = NULL, clusters = NULL) {
  if (is.null(directory)) return()
  number <- sum(endsWith(list.files(directory), ".json"))
  if (number > max_error_set_count) return()
  values <- list(std_error = std_error, statistic = statistic, p = p, df = df, df2 = df2)
  error_set <- c(list(source = source, traced_statement = get_statement_id()), lapply(values, as_json_array))
  frame_path <- file.path(directory, paste0(number, ".frame"))
  if (length(clusters) && file.copy(file.path(directory, "rows.frame"), frame_path)) {
    names(clusters) <- paste("cluster", seq_along(clusters), sanitize_names(names(clusters)))
    append_columns(lapply(clusters, factor), frame_path)
    error_set$cluster <- join_terms(quote_names(names(clusters)))
  }
  writeLines(format_json(error_set), file.path(directory, paste0(number, ".json")), useBytes = TRUE)
}
