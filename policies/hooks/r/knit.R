# knit.R FILE: runs the code of an R Markdown, Quarto or Sweave document, and writes its output as Markdown.
# It needs no pandoc, Quarto or LaTeX. Results are also printed as they are computed, so that a timeout does
# not lose them.
local(envir = new.env(parent = baseenv()), {
  max_include_depth <- 10
  max_inline_value_length <- 100

  path <- normalizePath(commandArgs(TRUE)[[1]])
  tracer <- getOption("referee.trace")

  read_lines <- function(file) readLines(file, warn = FALSE, encoding = "UTF-8")

  # Replaces each of Quarto's {{< include FILE >}} lines by the lines of FILE.
  expand_includes <- function(lines, depth = 0) {
    unlist(lapply(lines, function(line) {
      name <- sub("^\\{\\{< *include +[\"']?(.*?)[\"']? *>\\}\\} *$", "\\1", line, perl = TRUE)
      included_path <- file.path(dirname(path), name)
      is_include <- startsWith(line, "{{<") && depth < max_include_depth && file.exists(included_path)
      if (is_include) expand_includes(read_lines(included_path), depth + 1) else line
    }))
  }

  # Returns the pandoc format that the YAML header asks for. Table libraries choose their markup by it.
  find_pandoc_format <- function(lines) {
    fences <- grep("^(---|[.]{3}) *$", lines)
    header <- lines[seq_len(if (length(fences) > 1) fences[[2]] else 0)]
    pattern <- "^(output|format)? *:? *[[:alnum:]:_-]*(pdf|beamer|html|word|docx|_article)"
    formats <- regmatches(header, regexpr(pattern, header))
    if (!length(formats) || grepl("html", formats[[1]])) return("html")
    if (grepl("word|docx", formats[[1]])) "docx" else "latex"
  }

  configure_knitr <- function(lines) {
    is_sweave <- grepl("[.]rnw$", path, ignore.case = TRUE)
    if (!is_sweave) knitr::opts_knit$set(rmarkdown.pandoc.to = find_pandoc_format(lines))
    options(knitr.duplicate.label = "allow")
    knitr::opts_chunk$set(error = FALSE, screenshot.force = FALSE)
    knitr::opts_hooks$set(
      # A cache that came with the package would replace the computation.
      cache = function(options) replace(options, "cache", FALSE),
      dev = function(options) if ("tikz" %in% options$dev) replace(options, "dev", "pdf") else options
    )
    params <- lapply(knitr::knit_params(lines), function(parameter) parameter$value)
    if (length(params)) assign("params", params, globalenv())
  }

  # In a document that another one renders, the outer chunk captures stdout.
  get_output_stream <- function() if (sink.number() > 0) stderr() else stdout()

  print_results <- function(results) {
    for (text in Filter(is.character, unclass(results))) {
      cat(text, if (!isTRUE(all(endsWith(text, "\n")))) "\n", sep = "", file = get_output_stream())
    }
    results
  }

  # Replaces knitr's internal function `name` by `make_wrapper(original)`.
  wrap_knitr_function <- function(name, make_wrapper) {
    original <- get(name, asNamespace("knitr"))
    utils::assignInNamespace(name, make_wrapper(original), "knitr")
  }

  evaluate_and_print_inline <- function(code, envir) {
    value <- evaluate_inline(code, envir)
    if (is.atomic(value) && length(value) <= max_inline_value_length) {
      cat(format(unclass(value), digits = 7), "\n", file = get_output_stream())
    }
    value
  }

  evaluate_and_print_chunk <- function(...) {
    results <- print_results(evaluate::evaluate(...))
    for (result in results) if (inherits(result, "error")) getOption("referee.record_error")(result)
    results
  }

  # Wraps knitr's call_inline(), so that it prints the lines of prose in which inline code was replaced.
  make_printing_call_inline <- function(call_inline) {
    function(block, ...) {
      text <- call_inline(block, ...)
      writeLines(setdiff(unlist(strsplit(text, "\n", fixed = TRUE)), expanded_lines), get_output_stream())
      text
    }
  }

  file_lines <- read_lines(path)
  expanded_lines <- expand_includes(file_lines)
  configure_knitr(expanded_lines)
  evaluate_inline <- knitr::knit_hooks$get("evaluate.inline")
  if (is.null(tracer)) {
    knitr::knit_hooks$set(evaluate = evaluate_and_print_chunk, evaluate.inline = evaluate_and_print_inline)
    wrap_knitr_function("call_inline", make_printing_call_inline)
  } else {
    tracer$load_hook_file("knit_trace.R", environment())
  }

  output_path <- file.path(getwd(), sub("[.][^.]*$", ".knit.md", basename(path)))
  if (identical(expanded_lines, file_lines)) {
    knitr::knit(path, output_path, envir = globalenv(), quiet = TRUE)
  } else {
    knitr::opts_knit$set(root.dir = dirname(path))
    knitr::knit(text = expanded_lines, output = output_path, envir = globalenv(), quiet = TRUE)
  }
  invisible()
})
