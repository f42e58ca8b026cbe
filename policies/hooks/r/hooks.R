# Wraps library functions, so that a hook runs before or after them.
#
# A hook's errors, warnings and messages are discarded, the random number generator is restored after it, and
# the functions that it calls run no hooks. It must not print, nor force an argument that the function has not
# evaluated.

hook_state <- new.env()
hook_state$is_running <- FALSE
hook_state$has_exhausted_site <- FALSE

muffle_condition <- function(condition) {
  tryInvokeRestart(if (inherits(condition, "warning")) "muffleWarning" else "muffleMessage")
}

return_null <- function(condition) NULL

# Returns the value of `expression`, or NULL if it fails.
try_or_null <- function(expression) tryCatch(expression, error = return_null)

finish_hook <- function(seed, jit_level) {
  if (!identical(seed, globalenv()$.Random.seed)) {
    if (is.null(seed)) rm(".Random.seed", envir = globalenv()) else assign(".Random.seed", seed, globalenv())
  }
  .Internal(enableJIT(jit_level))
  hook_state$is_running <- FALSE
}

# Returns a key for each fitted model in `value`, which may be a nested list of models.
list_model_keys <- function(value, depth = 3) {
  if (isS4(value)) return(if (is.numeric(attr(value, "beta"))) make_value_key(attr(value, "beta")))
  if (!is.list(value) || !length(value) || is.data.frame(value)) return(NULL)
  coefficients <- .subset2(value, match("coefficients", names(value), 1L))
  if (is.object(value)) return(if (is.numeric(coefficients)) make_value_key(coefficients))
  if (depth > 0) unlist(lapply(value, list_model_keys, depth - 1), use.names = FALSE)
}

# Whether the first argument of the hooked function is a model that was read from one of the package's files.
is_call_on_stored_model <- function(frame) {
  if (!length(hook_state$stored_model_keys) || !is.environment(frame)) return(FALSE)
  parameter <- names(formals(sys.function(hook_state$hooked_frame_number)))[[1]]
  any(try_or_null(list_model_keys(frame[[parameter]], 0)) %in% hook_state$stored_model_keys)
}

# Returns `hook(value, frame)`, or NULL if it fails. `frame_number` is that of the hooked function.
run_hook <- function(hook, value, frame, frame_number = sys.parent()) {
  if (hook_state$is_running) return(NULL)
  hook_state$is_running <- TRUE
  hook_state$hooked_frame_number <- frame_number
  hook_state$call_site <- NULL
  seed <- globalenv()$.Random.seed
  # Compiling the hooks would take longer than interpreting them.
  jit_level <- .Internal(enableJIT(0L))
  on.exit(finish_hook(seed, jit_level))
  tryCatch(
    withCallingHandlers(
      if ((!hook_state$has_exhausted_site || !skip_exhausted_site()) && !is_call_on_stored_model(frame)) {
        hook(value, frame)
      },
      warning = muffle_condition,
      message = muffle_condition
    ),
    error = return_null
  )
}

format_call <- function(call) {
  lines <- deparse(call, width.cutoff = 500L, backtick = TRUE, control = NULL, nlines = 4L)
  substr(if (length(lines) == 1) lines else paste(trimws(lines), collapse = " "), 1, 300)
}

# Returns the call of the function whose hook is running.
get_hooked_call <- function() sys.call(hook_state$hooked_frame_number)

# Returns the outermost call, down to the hooked one, whose function matches the regex `pattern`, or NULL.
find_outermost_call <- function(pattern) {
  calls <- sys.calls()[seq_len(hook_state$hooked_frame_number)]
  is_match <- grepl(pattern, vapply(calls, function(call) format_call(call[[1]]), ""), perl = TRUE)
  if (any(is_match)) calls[[which.max(is_match)]]
}

# Returns the result that a wrapper has stored in its `frame`, with its visibility, after the hook has run.
return_hooked_result <- function(hook, frame) {
  result <- frame$.referee_result
  rm(list = ".referee_result", envir = frame)
  run_hook(hook, result$value, frame, sys.parent())
  if (result$visible) result$value else invisible(result$value)
}

return_processed_result <- function(hook, frame, replaces_value) {
  argument <- frame$.referee_result[[1]]
  result <- frame$.referee_result[[2]]
  rm(list = ".referee_result", envir = frame)
  replacement <- run_hook(hook, argument, result$value, sys.parent())
  value <- if (replaces_value && !is.null(replacement)) replacement else result$value
  if (result$visible) value else invisible(value)
}

# Returns a copy of `original` whose body is `make_body(byte_code)`. The original byte code is evaluated in
# the copy's frame, so match.call() and parent.frame() return what they would without the hook.
replace_body <- function(original, make_body) {
  wrapper <- original
  body(wrapper, environment(original)) <- make_body(.Internal(bodyCode(original)))
  attributes(wrapper) <- attributes(original)
  wrapper
}

# The wrapper calls `hook(value, frame)` with the return value and the evaluation frame of `original`.
wrap_with_exit_hook <- function(original, hook) {
  replace_body(original, function(byte_code) {
    bquote({
      .referee_result <- .Internal(withVisible(.(byte_code)))
      .(return_hooked_result)(.(hook), .(environment)())
    })
  })
}

# The wrapper calls `hook(argument, value)` with the first argument of `original`, as it was on entry, and the
# return value. If `replaces_value` is TRUE, it returns the hook's value unless that is NULL.
wrap_with_argument_hook <- function(original, hook, replaces_value = FALSE) {
  parameter <- as.name(names(formals(original))[[1]])
  replace_body(original, function(byte_code) {
    bquote({
      .referee_result <- .(list)(
        if (!missing(.(parameter))) .(parameter),
        .Internal(withVisible(.(byte_code)))
      )
      .(return_processed_result)(.(hook), .(environment)(), .(replaces_value))
    })
  })
}

# The wrapper first calls `hook(value, frame)` with the value of its first argument. It forces that argument
# outside the hook, so that an error in it reaches the caller.
wrap_with_entry_hook <- function(original, hook) {
  parameter <- as.name(names(formals(original))[[1]])
  replace_body(original, function(byte_code) {
    bquote({
      if (!missing(.(parameter))) {
        .(parameter)
        .(run_hook)(.(hook), .(parameter), .(environment)())
      }
      .(byte_code)
    })
  })
}

# Binds `name` in `envir` to a promise for `transform(value)`, without forcing its present value.
transform_binding_lazily <- function(name, envir, transform) {
  force(transform)
  previous <- new.env()
  .Internal(importIntoEnv(previous, name, envir, name))
  is_locked <- bindingIsLocked(name, envir)
  if (is_locked) unlockBinding(name, envir)
  delayedAssign(name, transform(previous[[name]]), assign.env = envir)
  if (is_locked) lockBinding(name, envir)
}

# Replaces the function `name` of `namespace` by `wrap(original)` at its first use, since most are never used.
wrap_function <- function(name, namespace, wrap) {
  force(wrap)
  if (!exists(name, namespace, inherits = FALSE)) return()
  transform_binding_lazily(name, namespace, function(original) {
    wrapper <- if (typeof(original) == "closure" && !isS4(original)) try_or_null(wrap(original))
    if (is.null(wrapper)) original else wrapper
  })
}

# S3 dispatch reads the method table of the generic's namespace, not the namespace that defines the method.
update_registered_method <- function(name, namespace) {
  for (package in loadedNamespaces()) {
    method_table <- .getNamespace(package)[[".__S3MethodsTable__."]]
    if (is.null(method_table) || !exists(name, method_table, inherits = FALSE)) next
    transform_binding_lazily(name, method_table, function(method) {
      wrapper <- namespace[[name]]
      if (is.function(wrapper) && identical(environment(method), environment(wrapper))) wrapper else method
    })
  }
}

# Replaces each of the functions `names` that the loaded `namespace` has by `wrap(original, ...)`.
wrap_functions <- function(namespace, names, wrap, ...) {
  arguments <- list(...)
  force(wrap)
  for (name in names) {
    wrap_function(name, namespace, function(original) do.call(wrap, c(list(original), arguments)))
  }
  lapply(grep(".", names, fixed = TRUE, value = TRUE), update_registered_method, namespace)
}
