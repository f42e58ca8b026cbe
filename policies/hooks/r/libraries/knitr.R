# Records the numeric values of inline code, each labelled by the text that precedes it.

record_inline_values <- function(block, values) {
  text_starts <- c(1, block$location[-length(values), 2] + 1)
  texts <- gsub("\\s+", " ", substring(block$input, text_starts, block$location[, 1] - 1))
  labels <- trimws(substring(texts, nchar(texts) - 200))
  is_number <- !is.na(values)
  if (any(is_number) && reserve_result(labels, FALSE)) {
    write_result("text", matrix(values[is_number], dimnames = list(labels[is_number], "")))
  }
}

# inline_exec() calls `hook_eval` once for each expression of a block of text.
add_entry_hook("inline_exec", function(block, frame) {
  evaluate <- frame$hook_eval
  if (!is.function(evaluate)) return()
  values <- numeric()
  frame$hook_eval <- function(code, envir) {
    value <- evaluate(code, envir)
    is_number <- is.numeric(value) && !is.object(value) && length(value) == 1
    values <<- c(values, if (is_number) value else NA)
    if (length(values) == length(block$code)) run_hook(record_inline_values, block, values, 0)
    value
  }
})
