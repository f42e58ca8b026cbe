# Captures glm.nb(), rlm() and polr().

add_model_class("negbin", describe = function(fit) {
  list(estimator = "negative_binomial", statistics = c(theta = fit$theta, describe_outcome(fit$y)))
})
add_model_class("rlm", describe = function(fit) list(estimator = "robust"))
add_model_class(
  "polr",
  get_estimates = function(fit) c(fit$coefficients, fit$zeta),
  # Without a Hessian, vcov() would fit the model again.
  get_covariance = function(fit) if (!is.null(fit$Hessian)) stats::vcov(fit),
  describe = function(fit) list(estimator = paste0("ordered_", sub("logistic", "logit", fit$method)))
)

add_hook(c("glm.nb", "rlm.formula"), record_summarized_fit)
add_hook("polr", record_fit)
