# Makes knitr run a document statement by statement, through trace.R. It is evaluated in knit.R's environment.

# The document or child document that knitr is running, and the line of the latest code in it.
document <- list(path = path, lines = trimws(file_lines))
current_line <- 1

# Sets `document` and `current_line` to where `code` starts. Chunks run in order, so a match at or after the
# current line is preferred.
locate_code <- function(code, is_inline = FALSE) {
  input_path <- c(knitr::current_input(dir = TRUE), path)[[1]]
  if (file.exists(input_path) && normalizePath(input_path) != document$path) {
    document <<- list(path = normalizePath(input_path), lines = trimws(read_lines(input_path)))
    current_line <<- 1
  }
  lines <- document$lines
  has_code_at <- function(line) identical(lines[line + seq_along(code) - 1], trimws(code))
  candidates <- if (is_inline) {
    grep(sub("\n.*", "", code), lines, fixed = TRUE, useBytes = TRUE)
  } else {
    Filter(has_code_at, which(lines == trimws(code[1])))
  }
  current_line <<- c(candidates[candidates >= current_line], candidates, current_line)[[1]]
}

trace_code <- function(code, envir, evaluate, is_inline = FALSE) {
  locate_code(code, is_inline)
  # Copied, because a child document changes both while the statements run.
  file <- document$path
  first_line <- current_line
  tracer$trace_lines(code, file, first_line, envir, evaluate)
}

# Traces work that knitr does outside a chunk's statements: evaluating a chunk option, running another
# engine, whose code is `text`, or formatting results.
trace_knitr_step <- function(evaluate, text = NULL) {
  location <- list(file = document$path, line = current_line, text = text)
  tracer$trace_statement(location, NULL, globalenv(), evaluate)
}

trace_chunk <- function(code, envir, ...) {
  options <- list(...)
  options[c("stop_on_error", "keep_warning")] <- list(1L, TRUE)
  code <- unlist(strsplit(paste0(code, "\n"), "\n", fixed = TRUE))
  results <- trace_code(code, envir, function(statement, text) {
    results <- print_results(do.call(evaluate::evaluate, c(list(text, envir = envir), options)))
    for (result in results) {
      if (inherits(result, "warning")) tracer$record_warning(result)
      if (inherits(result, "error")) stop(result)
    }
    # Echoed code is dropped: split into statements, run-case would not recognize it as the document's lines.
    Filter(function(result) !inherits(result, "source"), unclass(results))
  })
  as.list(unlist(results, recursive = FALSE))
}

trace_inline_code <- function(code, envir) {
  evaluate <- function(statement, text) evaluate_and_print_inline(text, envir)
  results <- trace_code(code, envir, evaluate, is_inline = TRUE)
  if (length(results)) results[[length(results)]]
}

knitr::knit_hooks$set(evaluate = trace_chunk, evaluate.inline = trace_inline_code)

wrap_knitr_function("eval_lang", function(eval_lang) {
  function(x, ...) {
    if (!is.language(x)) return(x)
    tryCatch(eval_lang(x, ...), error = function(error) trace_knitr_step(function() stop(error)))
  }
})

wrap_knitr_function("call_block", function(call_block) {
  function(block) {
    code <- as.character(knitr::knit_code$get(block$params$label))
    if (length(code)) locate_code(code)
    engine_code <- if (!is.null(block$params$engine)) paste(code, collapse = "\n")
    text <- trace_knitr_step(function() call_block(block), engine_code)
    if (is.null(text)) "" else text
  }
})

wrap_knitr_function("call_inline", function(call_inline) {
  function(block, ...) {
    text <- trace_knitr_step(function() make_printing_call_inline(call_inline)(block, ...))
    if (is.null(text)) "" else text
  }
})
