# Captures felm().

add_model_class("felm", describe = function(fit) {
  c(
    list(
      estimator = if (is.null(fit$stage1)) "ols" else "iv",
      fixed_effects = as.character(names(fit$fe)),
      statistics = c(n = fit$N, count_levels(c(fit$fe, fit$clustervar)), describe_outcome(fit$response))
    ),
    if (is.null(fit$weights)) list(weights = "")
  )
})

record_felm_summary <- function(fit, fit_summary, frame = NULL) {
  is_clustered <- "Cluster s.e." %in% colnames(fit_summary$coefficients)
  statistics <- collect_scalars(list(
    r_squared = fit_summary$r2,
    adj_r_squared = fit_summary$r2adj,
    within_r_squared = fit_summary$P.r.squared,
    sigma = fit_summary$rse,
    f = fit_summary$fstat
  ))
  overrides <- list(clusters = if (is_clustered) names(fit$clustervar), statistics = statistics)
  record_summary(fit, fit_summary, overrides, frame)
}

add_hook("felm", function(fit, frame) {
  for (model in Filter(length, list(fit, fit$stage1))) {
    for (outcome in model$lhs) record_felm_summary(model, summary(model, lhs = outcome), frame)
  }
})

add_summary_recorder("summary.felm", record_felm_summary)
