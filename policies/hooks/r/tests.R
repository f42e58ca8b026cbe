# Records hypothesis tests and analysis-of-variance tables.

# ComputedTable's names for the statistics and estimates of an htest.
test_column_names <- c(
  t = "t", z = "z", Z = "z", F = "F", cor = "r", rho = "rho", tau = "tau", "odds ratio" = "odds_ratio"
)

get_test_statistic <- function(test) {
  statistic <- test[["statistic"]]
  if (length(statistic) != 1) return(NULL)
  name <- c(names(statistic), "")[[1]]
  is_chi_square <- grepl("chi|X-squared|K-squared", name, ignore.case = TRUE)
  column <- if (is_chi_square) "chi2" else if (name %in% names(test_column_names)) test_column_names[[name]]
  stats::setNames(statistic, c(column, "statistic")[[1]])
}

get_test_estimates <- function(test) {
  estimates <- test[["estimate"]]
  if (!is.numeric(estimates) || !length(estimates)) return(NULL)
  if (length(estimates) == 1) {
    name <- test_column_names[c(names(estimates), "")[[1]]]
    return(stats::setNames(estimates, if (is.na(name)) "estimate" else name))
  }
  means <- stats::setNames(estimates, paste0("mean_", seq_along(estimates)))
  c(if (length(means) == 2) c(estimate = means[[1]] - means[[2]]), means)
}

get_test_parameters <- function(test) {
  parameters <- unlist(test[["parameter"]])
  is_df <- grepl("df", names(parameters), ignore.case = TRUE)
  names(parameters)[is_df] <- c("df", "df2", "df3")[seq_len(sum(is_df))]
  parameters
}

# Records the htest `test`. `is_fit` is TRUE if the hooked call computed it. `extra_values` are further
# columns, and `statistics` are those of the description.
record_test <- function(test, is_fit, extra_values = NULL, statistics = NULL, directory = NULL) {
  interval <- test[["conf.int"]]
  level <- c(attr(interval, "conf.level"), 0.95)[[1]]
  interval_suffix <- if (abs(level - 0.95) > 1e-9) paste0("_", 100 * level)
  values <- c(
    get_test_statistic(test),
    if (length(test[["parameter"]])) get_test_parameters(test),
    p = unname(test[["p.value"]]),
    get_test_estimates(test),
    std_error = unname(test[["stderr"]]),
    if (length(interval) == 2) stats::setNames(interval, paste0(c("ci_low", "ci_high"), interval_suffix))
  )
  key <- make_value_key(values)
  outcome <- substr(paste(test[["data.name"]], collapse = " "), 1, 300)
  if ((!is_new_result(key) && !is_fit) || !reserve_result(outcome, is_fit)) return()
  values <- c(values, extra_values)
  description <- list(
    name = format_call(get_hooked_call()),
    class = "htest",
    estimator = trimws(gsub("\\s+", " ", paste(test[["method"]], collapse = " "))),
    outcome = outcome,
    fit_key = key,
    statistics = statistics
  )
  table <- matrix(values, 1, dimnames = list(outcome, names(values)))
  write_result("test", table, description, is_fit, directory)
}

# A hook for a function that returns an htest or an anova table.
record_computed_test <- function(test, frame) {
  if (inherits(test, "htest")) return(record_test(test, TRUE))
  # `object` is the model of a test that compares models.
  if (is.data.frame(test)) record_anova(frame$object, test, is_fit = is.null(frame$object))
}

# Records a data frame or matrix with a row for each effect or contrast. `fit` is the model that it tests, or
# NULL.
record_anova <- function(fit, table, is_fit = FALSE) {
  values <- make_numeric_matrix(table, trimws(rownames(table)))
  if (!length(values) || !is_new_result(make_value_key(values)) || !reserve_result(rownames(values), FALSE)) {
    return()
  }
  heading <- trimws(sub("(?s)\n.*", "", c(attr(table, "heading"), "Analysis of Variance")[[1]], perl = TRUE))
  description <- merge_descriptions(
    if (!is.null(fit)) describe_model(fit),
    list(name = format_call(get_hooked_call()), class = "anova", estimator = heading)
  )
  write_result("test", values, description, is_fit)
}
