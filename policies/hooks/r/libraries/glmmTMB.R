# Captures glmmTMB().

add_model_class(
  "glmmTMB",
  get_estimates = function(fit) glmmTMB::fixef(fit)$cond,
  get_covariance = function(fit) stats::vcov(fit)$cond,
  describe = function(fit) {
    groups <- as.list(fit$modelInfo$reTrms$cond$flist)
    if (length(groups)) list(estimator = "mixed", statistics = c(df_residual = NA, count_levels(groups)))
  }
)

add_hook("glmmTMB", record_fit)
