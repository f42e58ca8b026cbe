# A minimal JSON writer, since the author's environment may have no JSON library.

# Marks `values` as a JSON array, whatever its length. NULL becomes an empty array.
as_json_array <- function(values) I(as.vector(if (is.null(values)) numeric() else values))

# Escaping is slow, and most strings are plain ASCII.
format_json_strings <- function(strings) {
  if (!any(grepl('[^ !#-[\\]-~]', strings, perl = TRUE, useBytes = TRUE))) return(sprintf('"%s"', strings))
  escaped <- iconv(enc2utf8(strings), "UTF-8", "UTF-8", "?")
  escaped <- gsub('(["\\\\])', "\\\\\\1", escaped)
  escaped <- gsub("\n", "\\n", escaped, fixed = TRUE)
  paste0('"', gsub("[[:cntrl:]]", " ", escaped), '"')[seq_along(strings)]
}

format_json_numbers <- function(numbers) {
  elements <- sprintf("%.17g", as.double(numbers))
  elements[!is.finite(numbers)] <- "null"
  elements
}

# A list becomes an object and a vector in I() an array. Any other vector must have one element.
format_json <- function(value) {
  if (is.null(value)) return("null")
  if (is.list(value)) {
    members <- paste0('"', names(value), '":', vapply(value, format_json, ""))[seq_along(value)]
    return(paste0("{", paste(members, collapse = ","), "}"))
  }
  elements <- if (is.character(value)) {
    format_json_strings(value)
  } else if (is.logical(value)) {
    ifelse(is.na(value), "null", tolower(value))
  } else {
    format_json_numbers(value)
  }
  if (inherits(value, "AsIs")) paste0("[", paste(elements, collapse = ","), "]") else elements
}
