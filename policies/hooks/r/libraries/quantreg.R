# Captures rq(). Its standard errors come from the author's summary() call, which may run a bootstrap.

add_model_class(
  c("rq", "rqs"),
  get_covariance = return_null,
  describe = function(fit) {
    statistics <- collect_scalars(list(n = NROW(fit$residuals), tau = fit$tau))
    list(estimator = "quantile", statistics = statistics)
  }
)

add_hook("rq", record_fit)

add_summary_recorder("summary.rq", function(fit, fit_summary) {
  # summary() of several quantiles calls this method with a copy of the fit for each.
  record_summary(fit, fit_summary, list(name = paste0(format_call(fit$call), " tau= ", fit_summary$tau)))
})
