# Evaluates code statement by statement, continues after an error, and writes the events that run-case's
# trace.hpp defines.

trace_state <- new.env()
trace_state$last_event_number <- 0L
trace_state$session <- paste("R", get_statement_id(), Sys.getpid())
trace_state$open_statement_ids <- integer()

max_path_count <- 50

flush_connections <- function() {
  for (number in getAllConnections()) {
    try(if (isOpen(getConnection(number), "write")) flush(getConnection(number)), silent = TRUE)
  }
}

# Returns the event's number. A child process may have used the numbers after this process's last one.
write_event <- function(event) {
  flush_connections()
  event$output_offsets <- I(file.size(c("/capture/trace/stdout", "/capture/trace/stderr")))
  text <- format_json(event)
  number <- max(trace_state$last_event_number, get_statement_id()) + 1L
  while (file.exists(file.path("/capture/trace", number))) number <- number + 1L
  writeLines(text, file.path("/capture/trace", number), useBytes = TRUE)
  trace_state$last_event_number <- number
  number
}

record_warning <- function(warning) trace_state$last_warning <- conditionMessage(warning)

describe_error <- function(error, last_warning) {
  text <- tryCatch(conditionMessage(error), error = function(unused) error$message)
  if (grepl("reached elapsed time limit", text)) return("it used half of the time that was left (--timeout)")
  # Only the warning names the file or the library.
  if (grepl("cannot open", text) && !is.null(last_warning)) return(last_warning)
  call <- conditionCall(error)
  name <- if (is.call(call)) get_function_name(call) else ""
  is_informative <- grepl("^[[:alpha:]]", name) && !name %in% c("eval", "withVisible", "doTryCatch", "FUN") &&
    !grepl(name, text, fixed = TRUE)
  paste0(if (is_informative) paste0("Error in ", name, "(): "), text)
}

# Returns the strings of a character vector or a plain list, if they are few and short enough to be paths.
list_possible_paths <- function(value) {
  if (identical(class(value), "list")) value <- unlist(Filter(is.character, value))
  is_path_like <- is.character(value) && length(value) <= max_path_count &&
    isTRUE(all(nchar(value, "bytes") < max_string_bytes))
  if (is_path_like) I(as.character(value))
}

# Returns the fields `unbound` and `variables` of a failed statement that was to assign `writes` in `envir`.
describe_variables <- function(writes, envir) {
  is_bound <- function(name) {
    exists(name, envir, inherits = FALSE) || (exists(name, envir) && !is.function(get(name, envir)))
  }
  # format_json() does not escape keys.
  values <- mget(grep('["\\\\]', ls(envir), value = TRUE, invert = TRUE), envir)
  list(
    unbound = I(as.character(Filter(Negate(is_bound), writes[nzchar(writes)]))),
    variables = Filter(length, lapply(values, list_possible_paths))
  )
}

# Limits a statement to half of the remaining time, so that one long bootstrap leaves time for the others.
set_statement_timeout <- function() {
  remaining_seconds <- as.numeric(Sys.getenv("REFEREE_DEADLINE")) - as.numeric(Sys.time())
  setTimeLimit(elapsed = min(1e8, max(1, remaining_seconds / 2)))
}

# Returns a function that lists the variables of `envir` that have been assigned since this call.
watch_assignments <- function(envir, calls) {
  previous_names <- names(envir)
  may_overwrite <- any(c("load", "list2env", "assign") %in% calls)
  previous_values <- if (may_overwrite) mget(previous_names, envir)
  function() {
    is_changed <- function(name) !identical(previous_values[[name]], envir[[name]])
    attached_names <- if ("attach" %in% calls) ls(pos = 2)
    c(setdiff(names(envir), previous_names), Filter(is_changed, names(previous_values)), attached_names)
  }
}

# Calls `evaluate()` as one statement of the trace. Returns its value, or NULL if it failed.
trace_statement <- function(location, effects, envir, evaluate) {
  parent_id <- get_statement_id()
  begin <- list(parent = parent_id, session = trace_state$session, scope = format(envir), effects = effects)
  id <- write_event(list(begin = c(location, begin)))
  Sys.setenv(REFEREE_STATEMENT = id)
  trace_state$open_statement_ids <- c(id, trace_state$open_statement_ids)
  trace_state$last_warning <- NULL
  list_assigned_names <- watch_assignments(envir, effects$calls)
  end <- list(statement = id)
  on.exit({
    set_statement_timeout()
    if (is.null(end$error)) end$assigned <- I(list_assigned_names())
    trace_state$open_statement_ids <- trace_state$open_statement_ids[-1]
    write_event(list(end = end))
    Sys.setenv(REFEREE_STATEMENT = parent_id)
  })
  record_failure <- function(error) {
    end$error <<- describe_error(error, trace_state$last_warning)
    variables <- tryCatch(
      describe_variables(as.character(effects$writes), envir),
      error = function(unused) NULL
    )
    end <<- c(end, variables)
    cat(location$file, ":", location$line, ": ", end$error, "\n", sep = "", file = stderr())
    NULL
  }
  set_statement_timeout()
  tryCatch(withCallingHandlers(evaluate(), warning = record_warning), error = record_failure)
}

# Parses the longest prefix of `lines` that is valid. Returns its `line_count`, its `statements`, their
# `source_references`, and the `syntax_error` of the whole text, or NULL.
parse_valid_prefix <- function(lines) {
  parse_lines <- function(line_count, keep_source = TRUE) {
    tryCatch(parse(text = lines[seq_len(line_count)], keep.source = keep_source), error = identity)
  }
  line_count <- length(lines)
  parsed <- parse_lines(line_count)
  syntax_error <- if (inherits(parsed, "error")) conditionMessage(parsed)
  if (!is.null(syntax_error)) {
    error_line <- sub("(?s)^<text>:(\\d+):.*", "\\1", syntax_error, perl = TRUE)
    line_count <- min(line_count, suppressWarnings(as.integer(error_line)), na.rm = TRUE)
  }
  while (inherits(parsed, "error")) {
    line_count <- line_count - 1
    parsed <- parse_lines(line_count)
  }
  list(
    line_count = line_count,
    statements = parse_lines(line_count, keep_source = FALSE),
    source_references = attr(parsed, "srcref"),
    syntax_error = syntax_error
  )
}

# Calls `evaluate(statement, text)` for each statement of `lines`, which start at `first_line` of `file`. The
# text from a syntax error on counts as one failed statement. Returns the list of the results.
trace_lines <- function(lines, file, first_line, envir, evaluate) {
  prefix <- parse_valid_prefix(lines)
  statements <- prefix$statements
  results <- lapply(seq_along(statements), function(index) {
    source_reference <- prefix$source_references[[index]]
    trace_state$location <- list(file = file, line = first_line + source_reference[[1]] - 1)
    text <- as.character(source_reference)
    # If the expression is nested too deeply for find_effects(), run-case analyzes its text.
    effects <- tryCatch(find_effects(statements[[index]]), error = function(error) NULL)
    location <- c(trace_state$location, if (is.null(effects)) list(text = paste(text, collapse = "\n")))
    trace_statement(location, effects, envir, function() evaluate(statements[[index]], text))
  })
  if (!is.null(prefix$syntax_error)) {
    remaining_text <- paste(lines[seq_along(lines) > prefix$line_count], collapse = "\n")
    location <- list(file = file, line = first_line + prefix$line_count, text = remaining_text)
    reason <- sub("^<text>:\\d+:\\d+: ([^\n]*).*", "\\1", prefix$syntax_error)
    trace_statement(location, NULL, envir, function() stop("syntax error: ", reason, call. = FALSE))
  }
  results
}

# knit.R is a script, so it cannot otherwise reach this environment.
options(referee.trace = hook_environment)
