# Captures lmer(), glmer() and nlmer(). lmerTest calls them too, and its summary() adds the p-values.

describe_variances <- function(fit) {
  components <- as.data.frame(lme4::VarCorr(fit))
  is_variance <- is.na(components$var2)
  terms <- ifelse(components$var1 %in% c(NA, "(Intercept)"), "", paste0("_", components$var1))
  groups <- paste0(sub("^Residual$", "residual", components$grp), terms)
  variances <- stats::setNames(components$vcov, paste0("var_", groups))[is_variance]
  c(
    variances,
    stats::setNames(
      components$sdcor,
      ifelse(is_variance, paste0("sd_", groups), paste0("cor_", groups, "_", components$var2))
    ),
    if (length(variances) == 2 && "var_residual" %in% names(variances)) {
      c(icc = variances[[1]] / sum(variances))
    }
  )
}

add_model_class(
  "merMod",
  get_estimates = function(fit) lme4::fixef(fit),
  describe = function(fit) {
    statistics <- c(
      # The residual degrees of freedom do not give the p-values of a mixed model.
      df_residual = NA,
      count_levels(as.list(fit@flist)),
      describe_variances(fit),
      describe_outcome(fit@resp$y)
    )
    list(estimator = "mixed", statistics = statistics)
  }
)

add_hook(c("glmer", "lmer", "nlmer"), function(fit, frame) {
  # With devFunOnly = TRUE, the value is a function.
  if (isS4(fit)) record_fit(fit, frame)
})
