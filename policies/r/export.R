# export.R FILE: writes each data frame in an .rds or .RData file to /out/N, for referee to read.
# A text is ended by a NUL, and every number is a double.
path <- commandArgs(TRUE)[[1]]
objects <- if (endsWith(path, ".rds")) list(data = readRDS(path)) else mget(load(path, found <- new.env()), found)
frames <- Filter(is.data.frame, objects)

put_texts <- function(texts, out) {
  writeBin(as.double(length(texts)), out)
  writeBin(enc2utf8(as.character(texts)), out)
}
kind_of <- function(column) {
  if (!is.atomic(column) || NCOL(column) != 1 || inherits(column, "integer64")) return("unreadable")
  if (!is.null(attr(column, "contrasts"))) return("contrasts")
  if (is.ordered(column)) "ordered" else if (is.factor(column)) "factor" else typeof(column)
}

out <- file("/out/names", "wb")
put_texts(names(frames), out)
close(out)
for (i in seq_along(frames)) {
  frame <- frames[[i]]
  out <- file(file.path("/out", i - 1), "wb")
  put_texts(names(frame), out)
  writeBin(as.double(nrow(frame)), out)
  put_texts(if (is.character(attr(frame, "row.names"))) rownames(frame), out)
  for (column in unclass(frame)) {
    kind <- kind_of(column)
    if (kind == "character") column <- factor(column, sort(unique(column), method = "radix"))
    if (!kind %in% c("contrasts", "ordered", "factor", "character", "logical", "integer", "double")) column <- rep(NA, nrow(frame))
    put_texts(c(kind, levels(column)), out)
    writeBin(as.double(unclass(column)) - is.factor(column), out)
  }
  close(out)
}
