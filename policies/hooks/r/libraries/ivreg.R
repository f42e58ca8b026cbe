# Captures ivreg().

add_model_class("ivreg", describe = function(fit) {
  c(
    list(
      estimator = if (is.null(fit$terms$instruments)) "ols" else "iv",
      fixed_effects = character(),
      statistics = describe_outcome(fit$y)
    ),
    if (is.null(fit$weights)) list(weights = "")
  )
})

add_hook("ivreg", function(fit, frame) {
  method <- if (is.null(frame$Z)) "ols" else "iv"
  directory <- write_regression(
    fit,
    "ivreg",
    method,
    frame$X,
    frame$Y,
    frame$weights,
    frame$offset,
    exogenous = frame$Z
  )
  write_covariance(fit, "ivreg", fit$sigma^2 * fit$cov.unscaled)
  record_summary(fit, summary(fit, diagnostics = FALSE), frame = frame, directory = directory)
})

add_summary_recorder("summary.ivreg", function(fit, fit_summary) {
  record_summary(fit, fit_summary)
  if (!is.null(fit_summary$diagnostics)) record_anova(fit, fit_summary$diagnostics)
})
