# Captures fits that have coef(), formula() and getCall() methods. The design matrix is stored instead of the
# author's formula, so that referee can refit any contrast or spline.

# By row key. The value is NULL for a model that was dropped.
model_directories <- new.env()

get_estimates <- function(fit) {
  estimates <- stats::coef(fit)
  estimates[!is.na(estimates)]
}

# Identifies a fit by its residuals if it has them, so that overwriting its coefficients retains its key. The
# key is a valid file name.
make_row_key <- function(fit) {
  estimates <- get_estimates(fit)
  values <- if (is.list(fit) && is.numeric(fit$residuals)) fit$residuals else estimates
  name_bytes <- as.double(charToRaw(paste(c(class(fit)[[1]], names(estimates)), collapse = " ")))
  sprintf("%a_%a_%.0f", sum(values^2), values[[1]], sum(name_bytes * seq_along(name_bytes)))
}

# /capture/keys/KEY names the directory of a model, for the processes that receive the fit from a worker.
is_fit_recorded <- function(fit) {
  key <- make_row_key(fit)
  if (exists(key, model_directories, inherits = FALSE)) return(TRUE)
  key_path <- file.path("/capture/keys", key)
  if (file.exists(key_path)) model_directories[[key]] <- readLines(key_path)
  !is.null(model_directories[[key]])
}

split_columns <- function(matrix) {
  columns <- lapply(seq_len(ncol(matrix)), function(index) matrix[, index])
  stats::setNames(columns, sanitize_names(colnames(matrix)))
}

# Returns `response ~ regressors | absorbed | endogenous ~ instruments`, without the parts that are empty.
format_regression_formula <- function(regressor_names, absorbed_names, exogenous_names, has_offset) {
  format_terms <- function(names) quote_names(sanitize_names(names))
  is_iv <- length(exogenous_names) > 0
  included_names <- if (is_iv) intersect(regressor_names, exogenous_names) else regressor_names
  has_intercept <- length(absorbed_names) > 0 || "(Intercept)" %in% included_names
  regressor_part <- join_terms(
    if (has_intercept) "1" else "0",
    format_terms(setdiff(included_names, "(Intercept)")),
    if (has_offset) "offset(`(offset)`)"
  )
  absorbed_part <- if (length(absorbed_names)) join_terms(quote_names(absorbed_names))
  instrument_part <- if (is_iv) {
    endogenous_terms <- format_terms(setdiff(regressor_names, included_names))
    instrument_terms <- format_terms(setdiff(exogenous_names, included_names))
    paste(join_terms(endogenous_terms), "~", join_terms(instrument_terms))
  }
  paste("`(outcome)` ~", paste(c(regressor_part, absorbed_part, instrument_part), collapse = " | "))
}

# Records `fit`. `method` is referee's name for the estimator; if it is NULL, only the estimates are stored.
# `x` is the design matrix, `y` the response, `absorbed` a named list of fixed-effect ids, and `exogenous` the
# matrix of exogenous regressors and instruments. Returns the model's directory, or NULL if it was dropped.
write_regression <- function(fit, library, method, x = NULL, y = NULL, weights = NULL, offset = NULL,
                             absorbed = NULL, exogenous = NULL) {
  key <- make_row_key(fit)
  directory <- model_directories[[key]] <- create_model_directory()
  if (is.null(directory)) return(NULL)
  estimates <- get_estimates(fit)
  model <- list(
    call = format_call(stats::getCall(fit)),
    library = library,
    method = method,
    terms = sanitize_names(names(estimates)),
    estimate = estimates,
    n = if (length(y)) length(y),
    tolerance = fit$control$epsilon,
    variables = all.vars(stats::formula(fit))
  )
  columns <- NULL
  if (!is.null(method)) {
    x <- x[, names(estimates), drop = FALSE]
    has_weights <- any(weights != 1)
    has_offset <- any(offset != 0)
    columns <- c(
      list("(outcome)" = as.double(y)),
      split_columns(x),
      if (length(exogenous)) split_columns(exogenous),
      lapply(absorbed, factor)
    )
    columns[["(weights)"]] <- if (has_weights) weights
    columns[["(offset)"]] <- if (has_offset) offset
    columns <- columns[!duplicated(names(columns)) & names(columns) != "(Intercept)"]
    model$weights <- if (has_weights) "`(weights)`"
    model$formula <- format_regression_formula(colnames(x), names(absorbed), colnames(exogenous), has_offset)
  }
  writeLines(directory, file.path("/capture/keys", key))
  write_model(model, columns, rownames(x), directory)
}

# Adds the standard errors of `table`, whose columns are estimate, standard error, statistic and optionally
# p-value. A fit that no hook has recorded is recorded here, without a method.
write_coefficient_table <- function(fit, source, table, df, clusters = NULL) {
  if (!is_fit_recorded(fit)) write_regression(fit, class(fit)[[1]], NULL)
  directory <- model_directories[[make_row_key(fit)]]
  if (is.null(directory)) return()
  table <- unclass(table)[names(get_estimates(fit)), , drop = FALSE]
  write_error_set(
    directory,
    source,
    std_error = table[, 2],
    statistic = table[, 3],
    p = if (ncol(table) > 3) table[, 4],
    df = rep(df, nrow(table)),
    clusters = clusters
  )
}

# Adds the standard errors of the matrix `covariance`.
write_covariance <- function(fit, source, covariance, clusters = NULL) {
  estimates <- get_estimates(fit)
  std_errors <- sqrt(diag(covariance))[names(estimates)]
  table <- cbind(estimates, std_errors, estimates / std_errors)
  write_coefficient_table(fit, source, table, fit$df.residual, clusters)
}
