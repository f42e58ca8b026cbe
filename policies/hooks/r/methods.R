# Hooks the summary(), anova(), confint() and similar methods of every library, as its namespace registers
# them. This records the results of models whose fitting function has no hook, and any further standard
# errors.

summary_recorders <- new.env()

# Makes `record(fit, value)` record the values of methods that have the class `class_name`.
add_summary_recorder <- function(class_name, record) assign(class_name, record, summary_recorders)

record_method_value <- function(fit, value) {
  if (get_call_site()$is_auxiliary) return()
  for (class_name in class(value)) {
    if (!is.null(summary_recorders[[class_name]])) return(summary_recorders[[class_name]](fit, value))
  }
  if (inherits(value, "htest")) return(record_test(value, FALSE))
  if (inherits(value, "anova") && is.data.frame(value)) return(record_anova(fit, value))
  if (inherits(value, c("summary.aov", "summary.aovlist", "TukeyHSD", "summary.rqs", "listof"))) {
    return(lapply(unclass(value), function(part) {
      if (is.matrix(part)) record_anova(fit, part) else record_method_value(fit, part)
    }))
  }
  record_summary(fit, value)
}

# By generic, a function of the method's first argument and its value.
method_recorders <- list(
  summary = record_method_value,
  anova = record_method_value,
  Anova = record_method_value,
  drop1 = record_method_value,
  TukeyHSD = record_method_value,
  linearHypothesis = record_method_value,
  confint = record_intervals
)

wrap_method <- function(name, record, namespace) {
  force(record)
  wrap_function(name, namespace, function(original) {
    if (names(formals(original))[[1]] != "...") wrap_with_argument_hook(original, record)
  })
}

# Each row of the matrix `registrations` has a generic, a class, and the method's name or NA.
wrap_registered_methods <- function(registrations, namespace) {
  registrations <- registrations[registrations[, 1] %in% names(method_recorders), , drop = FALSE]
  method_names <- registrations[, 3]
  is_default_name <- is.na(method_names)
  method_names[is_default_name] <- paste(registrations[, 1], registrations[, 2], sep = ".")[is_default_name]
  is_first <- !duplicated(method_names)
  Map(wrap_method, method_names[is_first], method_recorders[registrations[is_first, 1]], list(namespace))
}

# This is not an entry hook, because it must also run for a namespace that a hook loads.
wrap_functions(baseenv(), "registerS3methods", replace_body, function(byte_code) {
  bquote({
    .(try_or_null)(.(wrap_registered_methods)(info, env))
    .(byte_code)
  })
})
