# Captures marginal effects, comparisons and predictions. Those for each observation are not recorded.

record_marginal_estimates <- function(estimator, result, frame) {
  if (!is.data.frame(result) || (!is.null(result[["rowid"]]) && anyDuplicated(result[["term"]]))) return()
  if (!is.null(result[["rowid"]]) && is.null(result[["term"]])) return()
  table <- as.data.frame(unclass(result)[vapply(result, is.atomic, NA)], check.names = FALSE)
  headings <- c(estimate = "estimate", std.error = "std_error", statistic = "statistic", p.value = "p")
  if (isTRUE(all.equal(frame$conf_level, 0.95))) {
    headings <- c(headings, conf.low = "ci_low", conf.high = "ci_high")
  }
  headings <- headings[names(headings) %in% names(table)]
  # The columns that identify a row precede the estimate.
  label_columns <- table[setdiff(names(table)[seq_len(match("estimate", names(table)) - 1)], "rowid")]
  labels <- do.call(paste, c(unname(lapply(label_columns, as.character)), list(character(nrow(table)))))
  labels <- trimws(sub(" (mean[(])?(dY/dX|1 - 0)[)]?", "", labels))
  record_derived_estimates(frame$model, estimator, stats::setNames(table[names(headings)], headings), labels)
}

add_hook(c("comparisons", "slopes"), function(...) record_marginal_estimates("marginal_effects", ...))
add_hook("predictions", function(...) record_marginal_estimates("marginal_means", ...))
add_hook("hypotheses", function(...) record_marginal_estimates("linear_hypothesis", ...))
