# Captures lm(), glm(), aov() and the tests of the stats package.

max_contingency_table_count <- 1e6

# `test` is an htest object, and `formula` refers to the names of `columns`. Returns the model's directory, or
# NULL if it was dropped.
write_test <- function(test, method, variant, formula, columns, estimate = NA) {
  directory <- create_model_directory()
  if (is.null(directory)) return(NULL)
  # A formula method calls the default method on vectors, so the variables' names are in the outer call.
  call <- find_outermost_call("test")
  if (is.null(call)) call <- get_hooked_call()
  model <- list(
    library = "stats",
    method = method,
    variant = variant,
    formula = formula,
    terms = method,
    estimate = estimate,
    n = length(columns[[1]]),
    variables = all.vars(call),
    call = format_call(call)
  )
  write_model(model, columns, directory = directory)
  write_error_set(directory, "the test", test$stderr, test$statistic, test$p.value, test$parameter)
  directory
}

# The columns of `table` are degrees of freedom, sum of squares, mean square, F and p-value.
write_anova <- function(fit, table) {
  model_frame <- fit$model
  factors <- attr(fit$terms, "factors")
  variables <- sanitize_names(names(model_frame)[seq_len(nrow(factors))])
  # referee cannot refit a model with a matrix variable, weights or an offset.
  is_supported <- all(vapply(model_frame, NCOL, 1) == 1) && ncol(model_frame) == nrow(factors)
  terms <- apply(factors > 0, 2, function(is_used) paste(quote_names(variables[is_used]), collapse = ":"))
  row_indexes <- match(gsub("`", "", colnames(factors)), gsub("`", "", trimws(rownames(table))))
  model <- list(
    call = format_call(fit$call),
    library = "stats",
    method = if (is_supported) "anova",
    variant = "type-1",
    n = nrow(model_frame),
    formula = paste(quote_names(variables[[1]]), "~", join_terms(attr(fit$terms, "intercept"), terms)),
    variables = all.vars(fit$terms),
    terms = gsub("`", "", terms),
    estimate = rep(NA, length(terms))
  )
  columns <- if (is_supported) stats::setNames(as.list(model_frame), variables)
  directory <- write_model(model, columns, rownames(model_frame))
  write_error_set(
    directory,
    "the table",
    statistic = table[row_indexes, 4],
    p = table[row_indexes, 5],
    df = table[row_indexes, 1],
    df2 = rep(fit$df.residual, length(row_indexes))
  )
}

get_column_deviations <- function(x) {
  row_count <- nrow(x)
  means <- .colMeans(x, row_count, ncol(x))
  sqrt(pmax.int(0, .colSums(x * x, row_count, ncol(x)) - row_count * means^2) / (row_count - 1))
}

# Returns the coefficient table of an lm or glm fit. It is several times faster than summary(). `x` is the
# design matrix, and `df` is Inf for z statistics.
make_qr_table <- function(fit, dispersion, df, x) {
  indexes <- seq_len(fit$rank)
  columns <- fit$qr$pivot[indexes]
  estimates <- fit$coefficients[columns]
  unscaled <- chol2inv(fit$qr$qr[indexes, indexes, drop = FALSE])
  std_errors <- sqrt(dispersion * unscaled[(indexes - 1) * (fit$rank + 1) + 1])
  statistics <- estimates / std_errors
  values <- c(
    estimates,
    std_errors,
    statistics,
    2 * stats::pt(-abs(statistics), df),
    get_column_deviations(x)[columns]
  )
  headings <- c("estimate", "std_error", if (is.finite(df)) "t" else "z", "p", "term_sd")
  matrix(values, fit$rank, dimnames = list(names(estimates), headings))
}

describe_lm <- function(fit) {
  residuals <- fit$residuals
  y <- fit$fitted.values + residuals
  weights <- if (is.null(fit$weights)) rep.int(1, length(y)) else fit$weights
  row_count <- fit$df.residual + fit$rank
  intercept_count <- attr(fit$terms, "intercept")
  residual_sum <- sum(weights * residuals^2)
  fitted <- fit$fitted.values
  model_sum <- sum(weights * (fitted - intercept_count * sum(weights * fitted) / sum(weights))^2)
  r_squared <- model_sum / (model_sum + residual_sum)
  model_df <- fit$rank - intercept_count
  log_weight_sum <- sum(log(weights[weights > 0]))
  log_likelihood <- (log_weight_sum - row_count * (log(2 * pi * residual_sum / row_count) + 1)) / 2
  statistics <- c(
    n = row_count,
    df_residual = fit$df.residual,
    sigma = sqrt(residual_sum / fit$df.residual),
    rmse = sqrt(residual_sum / row_count),
    deviance = residual_sum,
    # With an offset, summary() defines these differently in different versions of R.
    if (is.null(fit$offset)) {
      c(
        r_squared = r_squared,
        adj_r_squared = 1 - (1 - r_squared) * (row_count - intercept_count) / fit$df.residual,
        f = model_sum / model_df / (residual_sum / fit$df.residual),
        f_df = model_df,
        f_df2 = fit$df.residual
      )
    },
    describe_likelihood(log_likelihood, fit$rank + 1, row_count),
    describe_outcome(y)
  )
  c(
    list(estimator = "ols", fixed_effects = character(), statistics = statistics),
    if (is.null(fit$weights)) list(weights = "")
  )
}

# `pseudo_r_squared` is McFadden's.
compute_pseudo_r_squared <- function(fit, row_count) {
  log_likelihood <- fit$rank - fit$aic / 2
  null_log_likelihood <- log_likelihood - (fit$null.deviance - fit$deviance) / 2
  cox_snell <- 1 - exp((fit$deviance - fit$null.deviance) / row_count)
  c(
    pseudo_r_squared = 1 - log_likelihood / null_log_likelihood,
    pseudo_r_squared_adjusted = 1 - (log_likelihood - fit$rank) / null_log_likelihood,
    pseudo_r_squared_cox_snell = cox_snell,
    pseudo_r_squared_nagelkerke = cox_snell / (1 - exp(-fit$null.deviance / row_count)),
    pseudo_r_squared_tjur = mean(fit$fitted.values[fit$y == 1]) - mean(fit$fitted.values[fit$y == 0]),
    null_log_likelihood = null_log_likelihood
  )
}

has_fixed_dispersion <- function(fit) fit$family$family %in% c("binomial", "poisson")

describe_glm <- function(fit) {
  row_count <- fit$df.residual + fit$rank
  # logLik() counts the dispersion of these families as a parameter.
  parameter_count <- fit$rank + fit$family$family %in% c("gaussian", "Gamma", "inverse.gaussian")
  statistics <- c(
    n = row_count,
    df_residual = fit$df.residual,
    describe_likelihood(parameter_count - fit$aic / 2, parameter_count, row_count),
    deviance = fit$deviance,
    null_deviance = fit$null.deviance,
    df_null = fit$df.null,
    if (has_fixed_dispersion(fit)) {
      c(chi2 = fit$null.deviance - fit$deviance, compute_pseudo_r_squared(fit, row_count))
    },
    describe_outcome(fit$y)
  )
  c(
    list(
      estimator = c(find_glm_estimator(fit$family), "glm")[[1]],
      fixed_effects = character(),
      statistics = statistics
    ),
    if (all(fit$prior.weights == 1)) list(weights = "")
  )
}

# Many libraries' classes inherit from these two, and would be misdescribed.
add_model_class("lm", describe = function(fit) if (class(fit)[[1]] %in% c("lm", "aov")) describe_lm(fit))
add_model_class("glm", describe = function(fit) if (class(fit)[[1]] == "glm") describe_glm(fit))

add_hook("lm", function(fit, frame) {
  # With method = "model.frame", the value is a data frame.
  if (!inherits(fit, "lm") || get_call_site()$is_auxiliary) return()
  if (!identical(class(fit), "lm")) return(record_fit(fit, frame))
  directory <- write_regression(fit, "stats", "ols", frame$x, frame$y, frame$w, frame$offset)
  outcome <- get_outcome_name(fit$terms)
  is_stored <- reserve_result(c(outcome, names(fit$coefficients)))
  if (!is_stored && is.null(directory)) return()
  description <- describe_lm(fit)
  table <- make_qr_table(fit, description$statistics[["sigma"]]^2, fit$df.residual, frame$x)
  if (!is.null(directory)) write_coefficient_table(fit, "lm", table, fit$df.residual)
  if (!is_stored) return()
  # This is record_coefficient_table() without the generics, since a loop may fit thousands of small models.
  is_new_coefficient_table(table)
  fields <- describe_call(fit$call, frame)
  fields[names(description)] <- description
  fields[c("class", "outcome", "fit_key")] <- list("lm", outcome, make_value_key(fit$coefficients))
  write_result("model", table, fields, TRUE, directory)
})

add_hook("glm", function(fit, frame) {
  if (!inherits(fit, "glm") || get_call_site()$is_auxiliary) return()
  method <- find_glm_estimator(fit$family)
  directory <- write_regression(fit, "stats", method, frame$X, fit$y, fit$prior.weights, fit$offset)
  is_fixed <- has_fixed_dispersion(fit)
  dispersion <- if (is_fixed) 1 else sum((fit$weights * fit$residuals^2)[fit$weights > 0]) / fit$df.residual
  table <- make_qr_table(fit, dispersion, if (is_fixed) Inf else fit$df.residual, frame$X)
  if (!is.null(directory)) write_coefficient_table(fit, "glm", table, df = NULL)
  record_coefficient_table(fit, table, frame = frame, directory = directory)
})

add_hook("aov", function(fit, frame) {
  # With an Error() term, the fit is a list of strata.
  if (inherits(fit, "aovlist")) return(record_strata(fit))
  table <- stats::summary.aov(fit)[[1]]
  record_anova(fit, table)
  write_anova(fit, table)
})

record_strata <- function(fit) {
  for (stratum in summary(fit)) record_anova(NULL, stratum[[1]], is_fit = TRUE)
}

add_hook("anova.lm", function(table, frame) {
  # A comparison of several models has other columns.
  if (identical(names(table)[[2]], "Sum Sq")) write_anova(frame$object, table)
})

# The further arguments of record_test() that a default method has computed for the formula method that called
# it.
pending_test_details <- NULL

# A formula method calls the default method, and then sets the names of the data.
record_default_test <- function(test, frame, ...) {
  calls <- sys.calls()[seq_len(hook_state$hooked_frame_number)]
  is_formula_method <- function(call) is.name(call[[1]]) && endsWith(as.character(call[[1]]), ".test.formula")
  if (any(vapply(calls, is_formula_method, NA))) {
    pending_test_details <<- list(...)
  } else {
    record_test(test, TRUE, ...)
  }
}

record_formula_test <- function(test, frame) {
  details <- pending_test_details
  pending_test_details <<- NULL
  do.call(record_test, c(list(test, TRUE), details))
}

# Returns Cohen's d and the standard deviations. `y` is NULL for one sample, and `x` is centred on the null
# value.
describe_samples <- function(x, y) {
  if (is.null(y)) return(c(d = mean(x) / stats::sd(x), sd_1 = stats::sd(x)))
  variances <- c(stats::var(x), stats::var(y))
  df <- c(length(x), length(y)) - 1
  pooled_deviation <- sqrt(sum(df * variances) / sum(df))
  c(d = (mean(x) - mean(y)) / pooled_deviation, sd_1 = sqrt(variances[[1]]), sd_2 = sqrt(variances[[2]]))
}

add_hook("t.test.default", function(test, frame) {
  # A paired test has replaced `x` by the differences and `y` by NULL.
  x <- frame$x - frame$mu
  y <- frame$y
  estimate <- test$statistic * test$stderr
  directory <- if (is.null(y)) {
    write_test(test, "t-test", NULL, "~ value", list(value = x), estimate)
  } else {
    make_group <- function() factor(rep(c("first", "second"), c(length(x), length(y))))
    variant <- if (frame$var.equal) "pooled"
    write_test(
      test,
      "t-test",
      variant,
      "value ~ group",
      list(value = c(x, y), group = make_group()),
      estimate
    )
  }
  statistics <- c(n = length(x) + length(y), if (length(y)) c(n_1 = length(x), n_2 = length(y)))
  record_default_test(test, frame, describe_samples(x, y), statistics, directory)
})

add_hook("cor.test.default", function(test, frame) {
  variant <- switch(names(test$estimate), cor = "pearson", rho = "spearman")
  directory <- if (!is.null(variant)) {
    write_test(test, "correlation", variant, "~ x + y", list(x = frame$x, y = frame$y), test$estimate)
  }
  record_default_test(test, frame, NULL, c(n = length(frame$x)), directory)
})

add_hook("chisq.test", function(test, frame) {
  counts <- test$observed
  is_two_way <- length(dim(counts)) == 2
  directory <- if (is_two_way && sum(counts) <= max_contingency_table_count) {
    make_columns <- function() {
      list(a = factor(rep(row(counts), counts)), b = factor(rep(col(counts), counts)))
    }
    write_test(test, "chi-square", if (grepl("Yates", test$method)) "yates", "~ a + b", make_columns())
  }
  record_test(test, TRUE, NULL, c(n = sum(counts)), directory)
})

generic_tests <- sprintf(
  "%s.test",
  c("ansari", "bartlett", "fligner", "friedman", "kruskal", "ks", "mood", "quade", "var", "wilcox")
)
add_hook(paste0(generic_tests, ".default"), record_default_test)
add_hook(paste0(c(generic_tests, "cor.test", "t.test"), ".formula"), record_formula_test)
add_hook(
  sprintf(
    "%s.test",
    c("binom", "Box", "fisher", "mantelhaen", "mcnemar", "oneway", "poisson", "prop", "prop.trend", "shapiro")
  ),
  record_computed_test
)

# This records a test of any other library.
add_entry_hook("print.htest", function(test, frame) record_test(test, FALSE))
