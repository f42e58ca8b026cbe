# Captures lme() and gls().

add_model_class(
  "lme",
  get_estimates = function(fit) fit$coefficients$fixed,
  describe = function(fit) {
    deviations <- lapply(
      as.matrix(fit$modelStruct$reStruct),
      function(variances) fit$sigma * sqrt(variances[[1]])
    )
    deviations <- c(unlist(deviations), residual = fit$sigma)
    statistics <- c(
      count_levels(as.list(fit$groups)),
      stats::setNames(deviations, paste0("sd_", names(deviations))),
      stats::setNames(deviations^2, paste0("var_", names(deviations)))
    )
    list(estimator = "mixed", statistics = statistics)
  }
)
add_model_class("gls", describe = function(fit) list(estimator = "gls"))

add_hook(c("gls", "lme.formula"), record_summarized_fit)
