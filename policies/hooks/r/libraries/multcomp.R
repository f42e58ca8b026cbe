# Captures the linear hypotheses that summary() tests for glht().

add_summary_recorder("summary.glht", function(hypotheses, result) {
  test <- result$test
  table <- data.frame(
    estimate = test$coefficients,
    std_error = test$sigma,
    statistic = test$tstat,
    p = c(test$pvalues)
  )
  names(table)[[3]] <- if (result$df > 0) "t" else "z"
  record_derived_estimates(result$model, "linear_hypothesis", table, names(test$coefficients), "test")
})
