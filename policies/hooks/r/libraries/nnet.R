# Captures multinom(). Its terms are named LEVEL:TERM, as vcov() names them.

flatten_levels <- function(values) {
  if (!is.matrix(values)) return(values)
  stats::setNames(c(t(values)), paste0(rep(rownames(values), each = ncol(values)), ":", colnames(values)))
}

add_model_class(
  "multinom",
  get_estimates = function(fit) flatten_levels(stats::coef(fit)),
  # Without a Hessian, vcov() would evaluate the data argument again.
  get_covariance = function(fit) if (!is.null(fit$Hessian)) stats::vcov(fit),
  describe = function(fit) list(estimator = "multinomial_logit", statistics = c(n = NROW(fit$residuals)))
)

add_hook("multinom", record_fit)

add_summary_recorder("summary.multinom", function(fit, fit_summary) {
  estimates <- flatten_levels(fit_summary$coefficients)
  std_errors <- flatten_levels(fit_summary$standard.errors)
  record_coefficient_table(
    fit,
    cbind(estimate = estimates, std_error = std_errors, z = estimates / std_errors)
  )
})
