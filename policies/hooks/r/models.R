# Records the results of any fitted model, through R's generics.
#
# A library file may adapt a class by calling add_model_class() with these functions of the fit, all optional:
#   get_estimates  Returns a named vector, or a matrix with a column for each equation. The default is coef().
#   get_covariance The default is vcov().
#   describe       Returns fields of the description (see write_result()), which take precedence.

max_data_column_count <- 300

model_classes <- new.env()

add_model_class <- function(class_names, ...) {
  lapply(class_names, assign, list(...), model_classes)
}

# Returns the function `name` of the most specific class of `fit` that has one, or `default`.
find_class_function <- function(fit, name, default = NULL) {
  for (class_name in .class2(fit)) {
    class_function <- model_classes[[class_name]][[name]]
    if (!is.null(class_function)) return(class_function)
  }
  default
}

get_model_estimates <- function(fit) find_class_function(fit, "get_estimates", stats::coef)(fit)

# Identifies a model in every process that uses it, so that run-case can tell whether this run fitted it.
make_fit_key <- function(fit) try_or_null(make_value_key(as.double(unlist(get_model_estimates(fit)))))

# By family, without "quasi", and link.
glm_estimators <- list(
  "binomial logit" = "logit",
  "binomial probit" = "probit",
  "poisson log" = "poisson",
  "gaussian identity" = "ols"
)

# Returns NULL for any other family.
find_glm_estimator <- function(family) glm_estimators[[sub("^quasi", "", paste(family$family, family$link))]]

# Returns the named vector of those arguments, or elements of lists among them, that are single numbers.
collect_scalars <- function(...) {
  values <- c(list(), ...)
  is_scalar <- lengths(values) == 1 & vapply(values, is.numeric, NA) & nzchar(names(values))
  vapply(values[is_scalar], as.double, 0)
}

# Returns the statistics "n_NAME" for a named list of grouping vectors.
count_levels <- function(groups) {
  counts <- vapply(groups, function(group) length(unique(group)), 0)
  stats::setNames(counts, sprintf("n_%s", names(groups)))
}

describe_outcome <- function(y) {
  if (!(is.numeric(y) || is.logical(y)) || NCOL(y) != 1) return(NULL)
  mean <- sum(y) / length(y)
  c(outcome_mean = mean, outcome_sd = sqrt(sum((y - mean)^2) / (length(y) - 1)))
}

describe_likelihood <- function(log_likelihood, parameter_count, row_count) {
  c(
    log_likelihood = log_likelihood,
    aic = 2 * parameter_count - 2 * log_likelihood,
    bic = log(row_count) * parameter_count - 2 * log_likelihood
  )
}

get_generic_statistics <- function(fit) {
  log_likelihood <- try_or_null(stats::logLik(fit))
  row_count <- try_or_null(stats::nobs(fit))
  c(
    collect_scalars(list(n = row_count, df_residual = try_or_null(stats::df.residual(fit)))),
    if (length(log_likelihood) == 1) {
      sample_size <- c(attr(log_likelihood, "nobs"), row_count, NA)[[1]]
      describe_likelihood(as.double(log_likelihood), c(attr(log_likelihood, "df"), NA)[[1]], sample_size)
    }
  )
}

# Returns the fields of the description that the model's `call` gives. `frame` is that of the fitting
# function, or NULL.
describe_call <- function(call, frame) {
  data <- call[["data"]]
  weights <- call[["weights"]]
  selections <- c(
    if (is.call(data)) format_call(data),
    if (!is.null(call[["subset"]])) format_call(call[["subset"]])
  )
  # The fitting function may have evaluated the expression without forcing its argument.
  data_columns <- if (is.name(data)) names(frame[["data"]])
  list(
    name = format_call(call),
    weights = if (!is.null(weights)) format_call(weights),
    subset = if (length(selections)) paste(selections, collapse = " & "),
    data_columns = if (length(data_columns) <= max_data_column_count) data_columns
  )
}

get_outcome_name <- function(formula) {
  if (!is.call(formula) || length(unclass(formula)) != 3) return(NULL)
  left <- unclass(formula)[[2]]
  # fixest writes instruments as `y ~ x | endogenous ~ instrument`.
  if (is.call(left) && identical(left[[1]], as.name("~"))) get_outcome_name(left) else format_call(left)
}

merge_descriptions <- function(description, overrides) {
  statistics <- c(overrides$statistics, description$statistics)
  description <- as.list(description)
  description[names(overrides)] <- overrides
  description$statistics <- statistics[!duplicated(names(statistics))]
  description
}

describe_model <- function(fit, frame = NULL) {
  call <- try_or_null(stats::getCall(fit))
  overrides <- try_or_null(find_class_function(fit, "describe", return_null)(fit))
  description <- c(
    if (is.call(call)) describe_call(call, frame),
    list(
      class = class(fit)[[1]],
      outcome = try_or_null(get_outcome_name(stats::formula(fit))),
      fit_key = make_fit_key(fit),
      statistics = if (!"aic" %in% names(overrides$statistics)) get_generic_statistics(fit)
    )
  )
  merge_descriptions(description, overrides)
}

# The column names of ComputedTable, by a regex for the headings that libraries use.
coefficient_column_patterns <- c(
  estimate = "^(estimates?|value|coef|coefficients?|ame|emmean|lsmean)$",
  std_error = "^(std[. ]*err(or)?|se|se[(]coef[)]|(cluster|robust) s[.]?e[.]?)$",
  t = "^t([-. ](value|ratio))?$",
  z = "^z([-. ](value|ratio))?$",
  df = "^df$",
  p = "^(pr[(]>.*|p|p[-. ]?val(ue)?)$"
)

# If two headings have one meaning, as a naive and a robust standard error do, the last gets the plain name.
rename_headings <- function(headings) {
  for (name in names(coefficient_column_patterns)) {
    indexes <- grep(coefficient_column_patterns[[name]], headings, ignore.case = TRUE, perl = TRUE)
    headings[indexes] <- paste0("naive_", name)
    headings[indexes[length(indexes)]] <- name
  }
  headings
}

renamed_headings <- new.env()

rename_coefficient_columns <- function(table) {
  key <- paste(c("headings", colnames(table)), collapse = "\n")
  if (is.null(renamed_headings[[key]])) renamed_headings[[key]] <- rename_headings(colnames(table))
  colnames(table) <- renamed_headings[[key]]
  table
}

is_coefficient_table <- function(value) {
  length(dim(value)) == 2 && all(dim(value) > c(0, 1)) && !is.null(colnames(value)) &&
    !is.null(rownames(value)) && is.numeric(as.matrix(value))
}

# Returns the list of the coefficient tables in a model's summary. A model with several equations has a list
# of them, whose names are then the list's.
find_coefficient_tables <- function(summary) {
  if (!is.list(summary) || is.data.frame(summary)) return(list())
  for (name in c("coefficients", "coeftable", "tTable", "p.table", "table", "CoefTable", "coef")) {
    value <- summary[[name]]
    tables <- if (is.list(value) && !is.data.frame(value)) value else list(value)
    tables <- tables[vapply(tables, is_coefficient_table, NA)]
    if (length(tables)) return(tables)
  }
  list()
}

# ComputedModel's names for the scalars of summaries.
summary_statistic_names <- c(
  r.squared = "r_squared", adj.r.squared = "adj_r_squared", r.sq = "adj_r_squared", sigma = "sigma",
  deviance = "deviance", null.deviance = "null_deviance", pseudo.r.squared = "pseudo_r_squared",
  dev.expl = "deviance_explained", theta = "theta", scale = "scale", tau = "tau"
)

get_summary_statistics <- function(summary) {
  statistics <- collect_scalars(unclass(summary)[intersect(names(summary_statistic_names), names(summary))])
  names(statistics) <- summary_statistic_names[names(statistics)]
  f_test <- summary[["fstatistic"]]
  c(
    statistics,
    if (is.numeric(f_test) && length(f_test) == 3) stats::setNames(f_test, c("f", "f_df", "f_df2"))
  )
}

# Returns TRUE unless this process has recorded the same estimates, standard errors and p-values.
is_new_coefficient_table <- function(table) {
  is_compared <- !dimnames(table)[[2]] %in% c("t", "z", "term_sd")
  is_new_result(paste(dimnames(table)[[1]][[1]], sum(is_compared), make_value_key(table[, is_compared])))
}

# Records `table`, which has a row for each term of `fit`. `overrides` has the fields of the description that
# depend on the table, and is evaluated only if the table is stored. `frame` is set if the hooked call fitted
# the model.
record_coefficient_table <- function(fit, table, overrides = NULL, frame = NULL, directory = NULL) {
  is_fit <- !is.null(frame)
  if (!is_new_coefficient_table(table) && !is_fit) return()
  if (!reserve_result(c(try_or_null(get_outcome_name(stats::formula(fit))), rownames(table)), is_fit)) {
    return()
  }
  write_result("model", table, merge_descriptions(describe_model(fit, frame), overrides), is_fit, directory)
}

record_summary <- function(fit, summary, overrides = NULL, frame = NULL, directory = NULL) {
  tables <- find_coefficient_tables(summary)
  for (index in seq_along(tables)) {
    table <- rename_coefficient_columns(unclass(as.matrix(tables[[index]])))
    if (length(tables) > 1 && index > 1) rownames(table) <- paste0(names(tables)[index], ":", rownames(table))
    record_coefficient_table(
      fit,
      table,
      merge_descriptions(list(statistics = get_summary_statistics(summary)), overrides),
      frame,
      directory
    )
  }
}

# Returns the table of `estimates` with the standard errors of the matrix `covariance`, which may be NULL.
make_covariance_table <- function(estimates, covariance) {
  std_errors <- if (length(covariance)) sqrt(diag(as.matrix(covariance)))
  if (!is.null(names(std_errors))) std_errors <- std_errors[names(estimates)]
  cbind(estimate = estimates, std_error = if (length(std_errors) == length(estimates)) std_errors)
}

# A hook for a function that fits a model whose summary() is cheap, prints nothing and refits nothing.
record_summarized_fit <- function(fit, frame) record_summary(fit, summary(fit), frame = frame)

# A hook for any other function that fits a model.
record_fit <- function(fit, frame) {
  if (get_call_site()$is_auxiliary) return()
  estimates <- get_model_estimates(fit)
  if (!is.matrix(estimates)) {
    covariance <- try_or_null(find_class_function(fit, "get_covariance", stats::vcov)(fit))
    return(record_coefficient_table(fit, make_covariance_table(estimates, covariance), frame = frame))
  }
  for (equation in colnames(estimates)) {
    table <- cbind(estimate = stats::setNames(estimates[, equation], rownames(estimates)))
    # summary() makes a model of each equation.
    overrides <- list(name = paste(format_call(get_hooked_call()), equation), fit_key = make_value_key(table))
    if (inherits(fit, "mlm")) overrides$outcome <- equation
    record_coefficient_table(fit, table, overrides, frame)
  }
}

# Returns the description's fields for standard errors that the call `source` computed. `clusters` is a named
# list of cluster ids, an empty list if there are none, or NULL if that is unknown.
describe_errors <- function(source, clusters = NULL) {
  # A vector of ids has no name of its own.
  is_named <- !is.null(clusters) && !any(grepl("^(cluster|V\\d+|X\\d+)?$", c(names(clusters), "name")))
  list(
    name = source,
    clusters = if (is_named) as.character(names(clusters)),
    statistics = if (length(clusters)) c(count_levels(clusters), n_clusters = min(count_levels(clusters)))
  )
}

# Records the matrix `bounds` that confint() returned.
record_intervals <- function(fit, bounds) {
  if (!is.matrix(bounds) || ncol(bounds) != 2) return()
  if (isTRUE(grepl("^2[.]5 ?%", colnames(bounds)[1]))) colnames(bounds) <- c("ci_low", "ci_high")
  estimates <- get_model_estimates(fit)[rownames(bounds)]
  if (is.numeric(estimates)) record_coefficient_table(fit, cbind(estimate = unname(estimates), bounds))
}

# Writes the data frame `table` of quantities that are derived from a model, such as marginal effects.
# `labels` has an element for each of its rows.
write_derived_estimates <- function(kind, table, labels, description) {
  if (nrow(table) > max_table_row_count) return()
  values <- rename_coefficient_columns(make_numeric_matrix(table, labels))
  if (is_new_coefficient_table(values) && reserve_result(labels, FALSE)) {
    write_result(kind, values, description)
  }
}

# `fit` is NULL if the model is unknown.
record_derived_estimates <- function(fit, estimator, table, labels, kind = "model") {
  # The standard errors may come from another covariance matrix than the model's own.
  overrides <- list(estimator = estimator, clusters = NULL)
  write_derived_estimates(
    kind,
    table,
    labels,
    merge_descriptions(if (!is.null(fit)) describe_model(fit), overrides)
  )
}

# The `std_errors` and `clusters` of the latest covariance matrix, for a coeftest() call that uses it.
latest_covariance <- new.env()

record_covariance <- function(fit, source, covariance, clusters = NULL) {
  latest_covariance$std_errors <- sqrt(diag(covariance))
  latest_covariance$clusters <- clusters
  estimates <- get_model_estimates(fit)
  table <- make_covariance_table(estimates[!is.na(estimates)], covariance)
  record_coefficient_table(fit, table, describe_errors(source, clusters))
}
