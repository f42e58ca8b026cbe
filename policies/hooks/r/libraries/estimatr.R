# Captures lm_robust(), lm_lin(), iv_robust() and difference_in_means().

describe_robust_fit <- function(fit) {
  f_test <- fit$fstatistic
  statistics <- collect_scalars(list(
    r_squared = fit$r.squared,
    adj_r_squared = fit$adj.r.squared,
    within_r_squared = fit$proj_r.squared,
    f = f_test[1],
    f_df = f_test[2],
    f_df2 = f_test[3],
    n_clusters = fit$nclusters
  ))
  list_variables <- function(is_used, argument) {
    if (isFALSE(is_used)) character() else if (length(all.vars(argument))) all.vars(argument)
  }
  c(
    list(
      estimator = if (inherits(fit, "iv_robust")) "iv" else "ols",
      outcome = fit$outcome[[1]],
      fixed_effects = list_variables(fit$fes, fit$call$fixed_effects),
      clusters = list_variables(fit$clustered, fit$call$clusters),
      statistics = statistics
    ),
    if (isFALSE(fit$weighted)) list(weights = "")
  )
}

add_model_class(c("difference_in_means", "iv_robust", "lm_robust"), describe = describe_robust_fit)

add_hook(c("difference_in_means", "iv_robust", "lm_lin", "lm_robust"), function(fit, frame) {
  is_95_percent <- fit$alpha == 0.05
  table <- cbind(
    estimate = fit$coefficients,
    std_error = fit$std.error,
    t = fit$statistic,
    df = fit$df,
    p = fit$p.value,
    ci_low = if (is_95_percent) fit$conf.low,
    ci_high = if (is_95_percent) fit$conf.high
  )
  record_coefficient_table(fit, table, frame = frame)
})
