# Records small tables at full precision, when they are passed to a function that prints or writes them.

max_table_row_count <- 100
max_table_column_count <- 40
max_table_count <- 2000
max_tables_per_call_site <- 200
identifier_column_pattern <- paste0(
  "(?i)(^|[_. ])(id|e?mail|phone|address|ssn|dob|ip|(first|last|full|sur|user)[_. ]?name|birth\\w*)$",
  "|(?-i)[a-z](Id|ID)$"
)

table_state <- new.env()
table_state$count <- 0
# The names of the columns of the data that the process has read.
table_state$input_column_names <- character()

record_input_columns <- function(data) {
  if (is.data.frame(data)) {
    table_state$input_column_names <- union(table_state$input_column_names, names(data))
  }
}

is_numeric_column <- function(column) {
  is.numeric(column) && is.null(dim(column)) && !inherits(column, "integer64")
}

list_columns <- function(table) {
  if (is.data.frame(table)) as.list(table) else split_columns(unclass(table))
}

# Returns the numeric columns of a data frame or matrix, as a matrix whose row names are `labels`.
make_numeric_matrix <- function(table, labels) {
  columns <- Filter(is_numeric_column, list_columns(table))
  values <- as.double(unlist(lapply(columns, unclass), use.names = FALSE))
  matrix(values, nrow(table), dimnames = list(labels, if (length(columns)) names(columns)))
}

# Returns each row's name, unless that is a number, and its text cells, joined by spaces.
make_row_labels <- function(table) {
  row_names <- rownames(table)
  is_text <- function(column) {
    (is.character(column) || is.factor(column) || is.logical(column)) && is.null(dim(column))
  }
  parts <- c(
    if (!is.data.frame(table) || !all(grepl("^[0-9]+$", row_names))) list(row_names),
    lapply(Filter(is_text, list_columns(table)), as.character)
  )
  parts <- unname(Filter(length, parts))
  if (length(parts)) substr(do.call(paste, parts), 1, 200) else character(nrow(table))
}

# Whether the rows of `table` may be observations: it has an identifier, or the columns of an input. A
# correlation matrix and a table of descriptive statistics have those columns too.
may_be_raw_data <- function(table) {
  column_names <- colnames(table)
  has_statistic_rows <- any(tolower(rownames(table)) %in% c("mean", "median", "sd"))
  if (has_statistic_rows || identical(column_names, rownames(table))) return(FALSE)
  is_input <- column_names %in% table_state$input_column_names
  is_numeric <- vapply(list_columns(table), is_numeric_column, NA)
  any(grepl(identifier_column_pattern, column_names, perl = TRUE)) || sum(is_input & is_numeric) > 1 ||
    all(is_input[is_numeric]) || sum(is_input) > 3
}

# Converts a named vector or a one-way table to a matrix with one column. Returns NULL for a value that is
# neither of those, a labelled numeric matrix, or a data frame.
as_labelled_table <- function(value) {
  if (is.data.frame(value)) return(value)
  if (!is.numeric(value) || isS4(value)) return(NULL)
  if (length(dim(value)) == 2) return(if (!is.null(colnames(value))) unclass(value))
  # The names of residuals and predictions are row numbers.
  is_labelled <- !is.null(names(value)) && (is.table(value) || !all(grepl("^[0-9]+$", names(value))))
  if (is_labelled) matrix(unclass(value), dimnames = list(names(value), ""))
}

# A hook for a function whose first argument is a table.
record_table <- function(value, frame) {
  if (NROW(value) > max_table_row_count || NCOL(value) > max_table_column_count) return()
  table <- as_labelled_table(value)
  if (!NROW(table) || table_state$count >= max_table_count) return()
  site <- get_call_site()
  site$table_count <- sum(site$table_count, 1)
  if (site$is_in_print_method || site$table_count > max_tables_per_call_site || may_be_raw_data(table)) {
    return()
  }
  values <- make_numeric_matrix(table, make_row_labels(table))
  if (!length(values) || !is_new_result(paste("table", make_value_key(values)))) return()
  table_state$count <- table_state$count + 1
  write_result("table", values, list(name = if (!is.null(frame)) format_call(get_hooked_call())))
}

# A hook for a function whose first argument is a table or a list of them.
record_tables <- function(value, frame) {
  lapply(if (identical(class(value), "list")) value else list(value), record_table, frame)
}

wrap_functions(baseenv(), c("print.data.frame", "print.default"), wrap_with_entry_hook, record_table)
