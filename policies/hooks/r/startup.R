# Entry point of the R hooks. R sources it through R_TESTS, even under --vanilla, before any profile, when
# only the base package is attached.
#
# All hook files share the private environment below. Its parent is baseenv(), so the author's session and
# the hooks cannot see or mask each other's names. The code must run on R 4.0.
local(envir = new.env(parent = baseenv()), {
  hook_environment <- environment()
  hook_directory <- dirname(Sys.getenv("R_TESTS"))

  # Evaluates `file`, a path relative to this directory, in `envir`. Unlike sys.source(), it does not depend
  # on the session's `encoding` option.
  load_hook_file <- function(file, envir = hook_environment) {
    connection <- file(file.path(hook_directory, file), "r", encoding = "native.enc")
    on.exit(close(connection))
    eval(parse(connection, keep.source = FALSE), envir)
  }

  replace_binding <- function(name, value, namespace) {
    unlockBinding(name, namespace)
    assign(name, value, namespace)
    lockBinding(name, namespace)
  }

  # Calls `action(package)` now if the namespace of `package` is loaded, and otherwise when it loads.
  run_when_loaded <- function(package, action) {
    if (isNamespaceLoaded(package)) {
      action(package)
    } else {
      setHook(packageEvent(package, "onLoad"), function(...) action(package))
    }
  }

  # Returns the command-line arguments that precede --args.
  list_interpreter_arguments <- function() {
    arguments <- commandArgs()
    arguments[seq_len(match("--args", arguments, length(arguments) + 1) - 1)]
  }

  # Returns the file that --file or -f names, or NA. R's front end has encoded each space as ~+~.
  find_main_script <- function(arguments) {
    file_options <- sub("^--file=", "", grep("^--file=", arguments, value = TRUE))
    gsub("~+~", " ", c(file_options, arguments[match("-f", arguments) + 1])[[1]], fixed = TRUE)
  }

  # Returns the id of the trace's innermost open statement, or NULL in a run that stops at its first error.
  get_statement_id <- function() {
    id <- Sys.getenv("REFEREE_STATEMENT")
    if (nzchar(id)) as.integer(id)
  }

  load_hook_file("json.R")
  if (dir.exists("/capture")) {
    lapply(load_hook_file, X = c(
      "hooks.R", "location.R", "capture.R", "regression.R", "results.R", "models.R", "tests.R", "tables.R",
      "random.R", "readers.R", "methods.R", "libraries.R"
    ))
  }
  load_hook_file("shims.R")
  if (nzchar(Sys.getenv("REFEREE_RESEED"))) load_hook_file("reseed.R")
  if (!is.null(get_statement_id())) {
    load_hook_file("effects.R")
    load_hook_file("trace.R")
    load_hook_file("trace_scripts.R")
  }
})
