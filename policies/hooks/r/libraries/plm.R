# Captures plm(), and the robust covariance matrices of its models.

describe_plm <- function(fit) {
  index <- attr(fit$model, "index")
  is_within <- fit$args$model == "within"
  effects <- switch(fit$args$effect, individual = 1, time = 2, twoways = 1:2)
  has_instruments <- length(attr(fit$formula, "rhs")) > 1
  list(
    estimator = if (has_instruments) "iv" else if (fit$args$model == "random") "gls" else "ols",
    # First differences remove fixed effects too.
    fixed_effects = if (is_within) names(index)[effects] else if (fit$args$model == "pooling") character(),
    statistics = count_levels(as.list(index))
  )
}

add_model_class("plm", describe = describe_plm)

record_plm_summary <- function(fit, fit_summary, frame = NULL) {
  statistics <- collect_scalars(list(
    r_squared = fit_summary$r.squared["rsq"],
    adj_r_squared = fit_summary$r.squared["adjrsq"],
    within_r_squared = if (fit$args$model == "within") fit_summary$r.squared["rsq"],
    f = fit_summary$fstatistic$statistic
  ))
  record_summary(fit, fit_summary, list(statistics = statistics), frame)
}

add_hook("plm", function(fit, frame) {
  if (inherits(fit, "plm")) record_plm_summary(fit, summary(fit), frame)
})

add_summary_recorder("summary.plm", record_plm_summary)

add_hook(sprintf("vcov%s.plm", c("BK", "DC", "HC", "NW", "SCC")), function(covariance, frame) {
  record_covariance(frame$x, format_call(get_hooked_call()), covariance)
})
