# Captures feols() and fixest's other estimators, and the covariance matrices that vcov() and summary()
# compute.

# The data of the latest fits, by row key. A later vcov() call may cluster by a column that the model lacks.
data_by_row_key <- list()
max_retained_data_count <- 31

retain_data <- function(fit, data) {
  retained <- c(stats::setNames(list(data), make_row_key(fit)), data_by_row_key)
  data_by_row_key <<- utils::head(retained, max_retained_data_count)
}

# Returns the cluster ids by dimension if the type of `covariance` is like "Clustered (a & b)", else NULL.
find_clusters <- function(fit, covariance) {
  type <- c(attr(covariance, "vcov_type"), attr(covariance, "type"), "")[[1]]
  prefix <- "Clustered ("
  if (!startsWith(type, prefix)) return(NULL)
  cluster_names <- strsplit(substr(type, nchar(prefix) + 1, nchar(type) - 1), " & ", fixed = TRUE)[[1]]
  lapply(stats::setNames(nm = cluster_names), function(name) {
    if (name %in% names(fit$fixef_id)) return(fit$fixef_id[[name]])
    data_by_row_key[[make_row_key(fit)]][[name]][fixest::obs(fit)]
  })
}

# Returns the part `type` of the model matrix, for the rows of the estimation sample.
get_model_matrix <- function(fit, data, type) {
  all_rows <- as.matrix(stats::model.matrix(fit, data = data, type = type, na.rm = FALSE))
  all_rows[fixest::obs(fit), , drop = FALSE]
}

# Returns the arguments `x` and `exogenous` of write_regression().
get_design <- function(fit, data) {
  if (is.null(fit$iv_endo_names)) return(list(x = get_model_matrix(fit, data, "rhs"), exogenous = NULL))
  endogenous <- get_model_matrix(fit, data, "iv.endo")
  has_exogenous <- length(fit$coefficients) > length(fit$iv_endo_names)
  x <- cbind(if (has_exogenous) get_model_matrix(fit, data, "iv.exo"), endogenous)
  is_exogenous <- !colnames(x) %in% colnames(endogenous)
  exogenous <- cbind(x[, is_exogenous, drop = FALSE], get_model_matrix(fit, data, "iv.inst"))
  # fixest names the coefficient of an endogenous regressor fit_NAME.
  colnames(x) <- ifelse(colnames(x) %in% names(fit$coefficients), colnames(x), paste0("fit_", colnames(x)))
  list(x = x, exogenous = exogenous)
}

describe_fixest <- function(fit) {
  is_linear <- fit$method == "feols"
  types <- c(
    r_squared = "r2", adj_r_squared = "ar2", within_r_squared = "wr2", adj_within_r_squared = "war2"
  )
  estimator <- if (is_linear) {
    if (is.null(fit$iv_endo_names) || isTRUE(fit$iv_stage == 1)) "ols" else "iv"
  } else if (is.list(fit$family)) {
    find_glm_estimator(fit$family)
  } else {
    c(poisson = "poisson", negbin = "negative_binomial", logit = "logit", gaussian = "ols")[[fit$family]]
  }
  # r2() would refit a nonlinear model.
  fit_statistics <- if (is_linear) {
    c(try_or_null(stats::setNames(fixest::r2(fit, types), names(types))), rmse = sqrt(fit$ssr / fit$nobs))
  } else {
    collect_scalars(
      list(pseudo_r_squared = 1 - fit$loglik / fit$ll_null, pseudo_r_squared_adjusted = fit$pseudo_r2)
    )
  }
  statistics <- c(
    fit_statistics,
    collect_scalars(list(squared_correlation = fit$sq.cor, theta = fit$theta)),
    if (length(fit$fixef_sizes)) stats::setNames(fit$fixef_sizes, paste0("n_", fit$fixef_vars)),
    if (length(fit$residuals)) describe_outcome(fit$fitted.values + fit$residuals)
  )
  c(
    list(
      estimator = c(estimator, "glm")[[1]],
      fixed_effects = as.character(fit$fixef_vars),
      statistics = statistics
    ),
    if (is.null(fit$weights)) list(weights = ""),
    # `split` selects the rows too.
    if (!is.null(fit$model_info$sample)) {
      list(subset = paste(unlist(fit$model_info$sample), collapse = " == "))
    }
  )
}

add_model_class("fixest", describe = describe_fixest)

# `fit_summary` is the value of summary() for one model. `frame` is set if the hooked call fitted it.
record_fixest_summary <- function(fit_summary, frame = NULL, directory = NULL) {
  if (is.null(fit_summary$coeftable)) return()
  table <- rename_coefficient_columns(unclass(as.matrix(fit_summary$coeftable)))
  describe <- function() {
    clusters <- try_or_null(find_clusters(fit_summary, fit_summary$cov.scaled))
    errors <- describe_errors(format_call(fit_summary$call), Filter(length, clusters))
    errors["clusters"] <- list(names(clusters))
    errors
  }
  record_coefficient_table(fit_summary, table, describe(), frame, directory)
}

write_feols <- function(fit, data, fit_summary) {
  # A model that is dropped needs no design matrix.
  delayedAssign("design", get_design(fit, data))
  has_varying_slopes <- any(fit$slope_flag != 0)
  directory <- write_regression(
    fit,
    library = "fixest",
    method = if (has_varying_slopes) NULL else if (is.null(design$exogenous)) "ols" else "iv",
    x = design$x,
    y = get_model_matrix(fit, data, "lhs"),
    weights = fit$weights,
    offset = fit$offset,
    absorbed = fit$fixef_id,
    exogenous = design$exogenous
  )
  table <- as.matrix(fit_summary$coeftable)
  write_coefficient_table(fit, "feols", table, df = NULL, find_clusters(fit, fit_summary$cov.scaled))
  directory
}

capture_fixest <- function(fit, frame) {
  if (inherits(fit, "fixest_multi")) return(lapply(as.list(fit), capture_fixest, frame))
  is_internal_fit <- !is.data.frame(frame$data) || is.null(fit$call_env) || isTRUE(fit$iv_stage == 1)
  if (is_internal_fit) return()
  retain_data(fit, frame$data)
  fit_summary <- summary(fit)
  directory <- if (fit$method == "feols") try_or_null(write_feols(fit, frame$data, fit_summary))
  record_fixest_summary(fit_summary, frame, directory)
  for (first_stage in fit_summary$iv_first_stage) record_fixest_summary(summary(first_stage), frame)
}

add_hook(c("feols", "feglm", "femlm", "fenegbin", "feNmlm"), capture_fixest)

add_summary_recorder("fixest", function(fit, fit_summary) {
  # The fitting function calls summary() before it returns, and its own hook records that fit.
  if (is.null(find_outermost_call("^(fixest::)?fe(ols|glm|mlm|negbin|Nmlm|pois)$"))) {
    record_fixest_summary(fit_summary)
  }
})

add_hook("vcov.fixest", function(covariance, frame) {
  fit <- frame$object
  # feols() calls vcov() before it returns. Its own hook records that fit, with the design matrix.
  if (!is_fit_recorded(fit) && fit$method == "feols") return()
  write_covariance(fit, "vcov", covariance, find_clusters(fit, covariance))
})
