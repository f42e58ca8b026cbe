# Routes the package's scripts through trace.R, by replacing the base functions that run a file or end R.

base_functions <- mget(c("source", "sys.source", "library", "quit", ".First.sys"), baseenv())

is_package_script <- function(file) {
  is.character(file) && length(file) == 1 && file.exists(file) && startsWith(normalizePath(file), "/work/")
}

read_script_lines <- function(path, encoding) {
  is_utf8 <- encoding %in% c("unknown", "UTF-8", "utf-8", "UTF8")
  connection <- file(path, encoding = if (is_utf8) "native.enc" else encoding)
  on.exit(close(connection))
  sub("^\ufeff", "", readLines(connection, warn = FALSE), useBytes = TRUE)
}

# A script tests `sys.nframe() == 0` to detect that it is not being sourced, and tracing adds frames.
replace_frame_count <- function(condition) {
  str2lang(gsub("sys.nframe()", "0L", paste(deparse(condition), collapse = " "), fixed = TRUE))
}

# The first parameter is named `ofile`, because scripts read their path from that variable of source().
trace_file <- function(ofile, envir, is_printing, encoding = "UTF-8", chdir = FALSE) {
  path <- normalizePath(ofile)
  lines <- read_script_lines(path, encoding)
  if (chdir) {
    previous_directory <- setwd(dirname(path))
    on.exit(setwd(previous_directory))
  }
  results <- trace_lines(lines, path, 1, envir, function(statement, text) {
    if (identical(ofile, trace_state$main_file) && is_call_to(statement, "if")) {
      statement[[2]] <- replace_frame_count(statement[[2]])
    }
    result <- withVisible(eval(statement, envir))
    if (is_printing && result$visible) {
      if (isS4(result$value)) methods::show(result$value) else print(result$value)
    }
    result
  })
  invisible(if (length(results)) results[[length(results)]])
}

# knitr buffers what a chunk prints. A script that a chunk sources prints to stdout instead, so that the
# trace's offsets attribute the output to its statements.
trace_sourced_file <- function(...) {
  if (isTRUE(getOption("knitr.in.progress")) && !isTRUE(trace_state$is_redirected)) {
    connection <- file("/capture/trace/stdout", "a")
    sink(connection)
    sink_depth <- sink.number()
    trace_state$is_redirected <- TRUE
    on.exit({
      while (sink.number() >= sink_depth) sink()
      close(connection)
      trace_state$is_redirected <- FALSE
    })
  }
  trace_file(...)
}

trace_source <- function(file, local = FALSE, echo = FALSE, print.eval = echo, ..., chdir = FALSE,
                         encoding = "UTF-8") {
  envir <- if (isTRUE(local)) parent.frame() else if (is.environment(local)) local else globalenv()
  if (missing(file)) {
    base_functions$source(local = envir, echo = echo, print.eval = print.eval, ...)
  } else if (is_package_script(file)) {
    trace_sourced_file(file, envir, print.eval, encoding[[1]], chdir)
  } else {
    base_functions$source(file, envir, echo, print.eval, ..., chdir = chdir)
  }
}

trace_sys_source <- function(file, envir = baseenv(), chdir = FALSE, ...) {
  if (is_package_script(file)) {
    trace_sourced_file(file, envir, FALSE, chdir = chdir)
  } else {
    base_functions$sys.source(file, envir, chdir, ...)
  }
}

# One statement often attaches many libraries. Each call is traced alone, so that a missing library does not
# prevent the others from being attached.
trace_library <- function(...) {
  original_call <- as.call(c(base_functions$library, as.list(sys.call())[-1]))
  caller <- parent.frame()
  is_from_require <- sys.parent() > 0 && identical(sys.function(sys.parent()), original_require)
  is_from_library <- !environmentName(topenv(caller)) %in% c("R_GlobalEnv", "base")
  if (is_from_require || is_from_library || is.null(trace_state$location)) return(eval(original_call, caller))
  invisible(trace_statement(trace_state$location, NULL, globalenv(), function() eval(original_call, caller)))
}

trace_quit <- function(save = "default", status = 0, ...) {
  if (status != 0) stop("the script quit with status ", status, call. = FALSE)
  for (id in trace_state$open_statement_ids) write_event(list(end = list(statement = id)))
  base_functions$quit(save, 0, ...)
}

# Returns the path of the .Rprofile that R would read from the working directory, or NULL.
find_profile <- function(arguments) {
  is_disabled <- any(c("--vanilla", "--no-init-file") %in% arguments) || nzchar(Sys.getenv("R_PROFILE_USER"))
  if (!is_disabled) normalizePath(".Rprofile", mustWork = FALSE)
}

main_script <- find_main_script(list_interpreter_arguments())
profile_path <- find_profile(list_interpreter_arguments())
if (is_package_script(profile_path)) Sys.setenv(R_PROFILE_USER = "/dev/null")

# R would stop at an error in the profile or the main script. Both are therefore run from .First.sys(), once
# it has attached the default packages.
trace_session <- function() {
  base_functions$.First.sys()
  script_path <- if (!is.na(main_script)) normalizePath(main_script, mustWork = FALSE)
  if (is_package_script(profile_path)) {
    Sys.unsetenv("R_PROFILE_USER")
    trace_file(profile_path, globalenv(), FALSE)
  }
  if (!is_package_script(script_path)) return(invisible())
  options(warn = max(1, getOption("warn")))
  trace_state$main_file <- script_path
  trace_file(script_path, globalenv(), TRUE)
  base_functions$quit("no")
}

replace_binding("source", trace_source, baseenv())
replace_binding("sys.source", trace_sys_source, baseenv())
replace_binding("library", trace_library, baseenv())
replace_binding("quit", trace_quit, baseenv())
replace_binding("q", trace_quit, baseenv())
replace_binding(".First.sys", trace_session, baseenv())
