# Replaces the functions that need a network, a display or LaTeX, and records the errors and missing libraries
# that a script's exit status does not show.

# When `package` loads, replaces those of its functions that the arguments in `...` name.
replace_functions <- function(package, ...) {
  replacements <- list(...)
  run_when_loaded(package, function(package) {
    namespace <- asNamespace(package)
    for (name in intersect(names(replacements), names(namespace))) {
      replace_binding(name, replacements[[name]], namespace)
    }
  })
}

do_nothing <- function(...) invisible()

# Installing only warns, as it does when a repository lacks the package.
warn_offline <- function(...) warning("nothing can be installed in the sandbox")

# `pkg` is a bare name, a vector of names, or one string of library() calls.
attach_groundhog_packages <- function(pkg, ...) {
  argument <- substitute(pkg)
  is_bare_name <- is.name(argument) && !exists(as.character(argument), parent.frame(), mode = "character")
  packages <- if (is_bare_name) {
    as.character(argument)
  } else {
    unlist(strsplit(gsub("library|require|[\"']|[[:alnum:]_-]+/", "", pkg), "[^[:alnum:].]+"))
  }
  for (package in packages[nzchar(packages)]) library(package, character.only = TRUE)
}

create_empty_pdf <- function(file, ...) {
  pdf_file <- sub("[.]tex$", ".pdf", file)
  file.create(pdf_file)
  invisible(pdf_file)
}

replace_functions("utils", install.packages = warn_offline, update.packages = do_nothing, View = do_nothing)
replace_functions("remotes", install_github = warn_offline, install_version = warn_offline)
replace_functions("devtools", install_github = warn_offline, install_version = warn_offline)
replace_functions(
  "renv",
  restore = do_nothing,
  activate = do_nothing,
  load = do_nothing,
  install = warn_offline
)
replace_functions(
  "groundhog",
  set.groundhog.folder = do_nothing,
  meta.groundhog = do_nothing,
  groundhog.library = attach_groundhog_packages
)
# rmarkdown::render() has run all of a document's code before it calls LaTeX.
replace_functions("tinytex", latexmk = create_empty_pdf)

# A document's code does not need the library that supplies its output format.
run_when_loaded("rmarkdown", function(package) {
  namespace <- asNamespace(package)
  find_format <- get("create_output_format_function", namespace)
  find_format_or_html <- function(name) {
    tryCatch(
      find_format(name),
      packageNotFoundError = function(error) function(...) rmarkdown::html_fragment()
    )
  }
  replace_binding("create_output_format_function", find_format_or_html, namespace)
})

# require() lets a script finish without a library that it asks for. Each such library is recorded as a file
# in /capture/missing.
original_require <- require
require_and_record <- function(package, lib.loc = NULL, quietly = FALSE, warn.conflicts,
                               character.only = FALSE, ...) {
  name <- if (character.only) package else as.character(substitute(package))
  is_attached <- original_require(name, lib.loc, quietly, warn.conflicts, character.only = TRUE, ...)
  # Any other library calls require() to test for an optional dependency.
  script_callers <- c("R_GlobalEnv", "base", "pacman", "purrr")
  if (!is_attached && environmentName(topenv(parent.frame())) %in% script_callers) {
    file.create(file.path("/capture/missing", name), showWarnings = FALSE)
  }
  invisible(is_attached)
}
replace_binding("require", require_and_record, baseenv())

# A shell script, system() or a chunk option can ignore an error that ends a script of the package.
# /capture/error records the first such error.
record_error <- function(error) {
  if (dir.exists("/capture") && !file.exists("/capture/error")) {
    writeLines(enc2utf8(conditionMessage(error)), "/capture/error", useBytes = TRUE)
  }
}
options(referee.record_error = record_error)
is_running_file <- any(grepl("^--file=|^-f$", commandArgs())) && !"-e" %in% commandArgs()
if (is_running_file) globalCallingHandlers(error = record_error)
