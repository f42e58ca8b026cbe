# Captures marginal means and their contrasts, which summary() computes when they are printed.

add_summary_recorder("summary_emm", function(grid, table) {
  if (!inherits(grid, "emmGrid")) return()
  table <- structure(unclass(table), class = "data.frame")
  is_label <- names(table) %in% names(grid@grid)
  labels <- do.call(paste, unname(c(table[is_label], if (!any(is_label)) list(rep("", nrow(table))))))
  names(table)[names(table) == attr(table, "estName")] <- "estimate"
  if (any(grepl("Confidence level used: 0.95", attr(table, "mesg"), fixed = TRUE))) {
    names(table)[match(attr(table, "clNames"), names(table))] <- c("ci_low", "ci_high")
  }
  is_contrast <- !is.null(table[["contrast"]])
  description <- list(
    name = format_call(grid@model.info$call),
    class = "emmGrid",
    estimator = if (is_contrast) "contrasts" else "marginal_means",
    outcome = get_outcome_name(grid@model.info$terms),
    fit_key = make_value_key(grid@bhat)
  )
  write_derived_estimates(if (is_contrast) "test" else "model", table[!is_label], labels, description)
})
