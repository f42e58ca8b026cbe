# Captures the average marginal effects that summary() computes for margins().

# The result of margins() does not hold its model, so it is retained here.
latest_model <- NULL

add_entry_hook("margins", function(model, frame) latest_model <<- model)

add_summary_recorder("summary.margins", function(effects, table) {
  is_latest <- identical(attr(effects, "call"), try_or_null(stats::getCall(latest_model)))
  table <- structure(unclass(table), class = "data.frame")
  record_derived_estimates(if (is_latest) latest_model, "marginal_effects", table, table$factor)
})
