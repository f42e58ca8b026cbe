# Captures lavaan(), which sem(), cfa() and growth() call. Its classes have only S4 methods.

add_hook("lavaan", function(fit, frame) {
  if (!isS4(fit) || get_call_site()$is_auxiliary || !lavaan::lavInspect(fit, "converged")) return()
  parameters <- lavaan::parameterEstimates(fit, standardized = TRUE)
  labels <- trimws(paste(parameters$lhs, parameters$op, parameters$rhs, parameters[["group"]]))
  if (!reserve_result(labels)) return()
  headings <- c(
    est = "estimate", se = "std_error", z = "z", pvalue = "p", ci.lower = "ci_low", ci.upper = "ci_high",
    std.all = "standardized"
  )
  headings <- headings[names(headings) %in% names(parameters)]
  table <- as.matrix(as.data.frame(parameters)[names(headings)])
  dimnames(table) <- list(labels, headings)
  description <- list(
    name = format_call(get_hooked_call()),
    class = "lavaan",
    estimator = "structural_equations",
    statistics = c(n = lavaan::lavInspect(fit, "ntotal"))
  )
  write_result("model", table, description, is_fit = TRUE)
})
