# Captures coxph(), survreg() and the log-rank test of survdiff().

add_model_class("coxph", describe = function(fit) {
  statistics <- collect_scalars(list(
    n = fit$n,
    events = fit$nevent,
    concordance = fit$concordance["concordance"],
    likelihood_ratio = 2 * diff(fit$loglik),
    wald = fit$wald.test,
    score = fit$score
  ))
  # clogit() calls coxph() with this method.
  list(estimator = if (!identical(fit$method, "exact")) "cox", statistics = statistics)
})
add_model_class("survreg", describe = function(fit) list(estimator = "survreg"))

add_hook(c("coxph", "survreg"), record_summarized_fit)

add_hook("survdiff", function(result, frame) {
  df <- sum(rowSums(as.matrix(result$exp)) > 0) - 1
  test <- list(
    statistic = c(chisq = result$chisq),
    parameter = c(df = df),
    p.value = stats::pchisq(result$chisq, df, lower.tail = FALSE),
    method = "Log-rank test",
    data.name = format_call(result$call$formula)
  )
  record_test(test, TRUE, statistics = c(n = sum(result$n), events = sum(result$obs)))
})
