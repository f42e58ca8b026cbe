# Finds the script and line of the top-level statement that is running, and the call site of a hooked
# function.

max_call_site_depth <- 6
max_cached_call_site_count <- 16
# The calls that print a part of an object, as opposed to a whole table.
print_method_pattern <- "^([.]prt[.]|print[.](?!table|simple.list|noquote|summaryDefault))"
# The library functions whose inner fits and tests are not results.
auxiliary_caller_pattern <- paste0(
  "^(\\w+::)?(Anova[.][\\w.]+|arima|geeglm|ivdiag|lav_\\w+|mylm|rma|rma[.](mv|uni)|summary[.]ivreg|",
  "svyglm[.][\\w.]+)[(]"
)

location_state <- new.env()
location_state$main_script <- normalizePath(find_main_script(list_interpreter_arguments()), mustWork = FALSE)
location_state$main_statement_index <- 1
# The calls of source() that may still be running, outermost first.
location_state$source_calls <- list()
location_state$recent_call_sites <- list()

statement_lines_by_path <- new.env()
call_sites <- new.env()

# Rscript and source() keep no source references, so the script is parsed again.
get_statement_line <- function(path, statement_index) {
  if (is.null(statement_lines_by_path[[path]])) {
    previous_options <- options(keep.parse.data = FALSE)
    on.exit(options(previous_options))
    references <- try_or_null(attr(parse(path, keep.source = TRUE), "srcref"))
    statement_lines_by_path[[path]] <- vapply(references, `[[`, 0L, 1)
  }
  statement_lines_by_path[[path]][statement_index]
}

is_source_call_running <- function(source_call) {
  source_call$frame_number <= sys.nframe() &&
    identical(sys.frame(source_call$frame_number), source_call$frame)
}

record_source_call <- function(file, frame) {
  if (!is.character(file) || !file.exists(file)) return()
  source_call <- list(
    path = normalizePath(file),
    frame = frame,
    frame_number = hook_state$hooked_frame_number
  )
  location_state$source_calls <- c(
    Filter(is_source_call_running, location_state$source_calls),
    list(source_call)
  )
}

# Returns the document that knitr is running, and the first line of the current chunk or paragraph.
get_knitr_location <- function() {
  knitr <- asNamespace("knitr")
  is_processing <- vapply(sys.calls(), function(call) identical(call[[1]], quote(process_file)), NA)
  # `i` is the index of the block that process_file() is running.
  lines <- try_or_null(knitr$current_lines(sys.frame(max(which(is_processing)))$i))
  list(file = normalizePath(knitr$current_input(dir = TRUE)), line = as.integer(sub("\\D.*", "", lines[1])))
}

# Returns a list of `file`, an absolute path, and `line`. Either may be NULL.
get_source_location <- function() {
  if (!is.null(hook_environment$trace_state$location)) return(hook_environment$trace_state$location)
  if (isTRUE(getOption("knitr.in.progress"))) return(try_or_null(get_knitr_location()))
  for (source_call in rev(location_state$source_calls)) {
    # `i` is the index of the statement that source() is evaluating.
    if (is_source_call_running(source_call)) {
      return(list(file = source_call$path, line = get_statement_line(source_call$path, source_call$frame$i)))
    }
  }
  path <- location_state$main_script
  if (!is.na(path)) list(file = path, line = get_statement_line(path, location_state$main_statement_index))
}

create_call_site <- function(location, calls) {
  call_texts <- vapply(calls, format_call, "")
  key <- paste(c("site", location$file, location$line, call_texts), collapse = " ")
  if (is.null(call_sites[[key]])) {
    call_sites[[key]] <- list2env(list(
      location = location,
      model_count = 0,
      result_count = 0,
      consecutive_drop_count = 0,
      replicates = new.env(),
      # boot() draws all of its samples before the first fit.
      is_in_boot = grepl("statistic(data, ", key, fixed = TRUE),
      is_in_print_method = any(grepl(print_method_pattern, call_texts[-length(calls)], perl = TRUE)),
      is_auxiliary = any(grepl(auxiliary_caller_pattern, call_texts[-length(calls)], perl = TRUE))
    ))
  }
  call_sites[[key]]
}

# Returns the environment that holds the `location` and the counters of the running hook's call site. A site
# is identified by its top-level statement and its innermost calls.
get_call_site <- function() {
  if (!is.null(hook_state$call_site)) return(hook_state$call_site)
  frame_number <- hook_state$hooked_frame_number
  calls <- if (frame_number > 0) sys.calls()[max(1, frame_number - max_call_site_depth + 1):frame_number]
  identity <- list(get_source_location(), calls)
  # Comparing calls is much faster than deparsing them.
  for (entry in location_state$recent_call_sites) {
    if (identical(entry$identity, identity)) return(hook_state$call_site <- entry$site)
  }
  site <- create_call_site(identity[[1]], calls)
  entries <- c(list(list(identity = identity, site = site)), location_state$recent_call_sites)
  location_state$recent_call_sites <- entries[seq_len(min(length(entries), max_cached_call_site_count))]
  hook_state$call_site <- site
}

# R calls this after each top-level statement, whose visible value it has printed without calling print().
finish_top_level_statement <- function(statement, value, is_successful, is_visible) {
  if (is_visible && is.numeric(value)) run_hook(record_table, value, NULL, 0)
  location_state$main_statement_index <- location_state$main_statement_index + 1
  # The cached calls may hold large arguments of do.call().
  location_state$recent_call_sites <- list()
  TRUE
}

addTaskCallback(finish_top_level_statement, name = "referee")
wrap_functions(baseenv(), c("source", "sys.source"), wrap_with_entry_hook, record_source_call)
