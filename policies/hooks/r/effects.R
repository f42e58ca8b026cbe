# Finds what a statement may read, write and call, from its syntax alone. StatementEffects in run-case's
# trace.hpp defines the fields.
#
# Every visitor takes a syntax `node`, the names that are certainly `bound` before it, and a `context`, and
# returns the names that are certainly bound after it. `context` has `effects`, the environment that collects
# the results, `enclosing_calls` and `is_in_function`.

max_string_bytes <- 400

# Returns "f" for f(), pkg::f() and object$f(), and "" if the function is computed.
get_function_name <- function(call) {
  callee <- call[[1]]
  is_qualified <- is.call(callee) && length(callee) == 3 &&
    as.character(callee[[1]])[[1]] %in% c("::", ":::", "$")
  if (is_qualified) callee <- callee[[3]]
  if (is.name(callee) || is.character(callee)) as.character(callee) else ""
}

is_call_to <- function(node, names) is.call(node) && get_function_name(node) %in% names

# Returns "x" for x, x$a, x[i, ] and names(x)[2].
get_base_name <- function(node) {
  while (is.call(node) && length(node) > 1) node <- node[[2]]
  if (is.name(node) || is.character(node)) as.character(node)
}

# Returns the variable that `call`, to the function `name`, modifies without an assignment arrow, or NULL.
get_modified_name <- function(call, name) {
  is_data_table_update <- grepl("^set(names|attr|key|keyv|order|orderv|colorder|DT|DF|nafill)?$", name) ||
    (name == "[" && any(vapply(as.list(call)[-1], is_call_to, TRUE, c(":=", "let"))))
  if (name == "%<>%" || is_data_table_update) return(get_base_name(call))
  is_literal <- length(call) > 1 && (is.character(call[[2]]) || (name == "data" && is.name(call[[2]])))
  if (name %in% c("assign", "delayedAssign", "data") && is_literal) as.character(call[[2]])
}

add_effect <- function(context, field, values) {
  assign(field, c(context$effects[[field]], values), context$effects)
}

visit_name <- function(node, bound, context) {
  if (!as.character(node) %in% bound) add_effect(context, "reads", as.character(node))
  bound
}

visit_constant <- function(node, bound, context) {
  if (!is.character(node) || is.na(node) || nchar(node, "bytes") >= max_string_bytes) return(bound)
  add_effect(context, "strings", node)
  add_effect(context, "string_calls", paste(context$enclosing_calls, collapse = " "))
  # A glue() template or a formula in a string names variables too.
  if (grepl("[{~]", node, useBytes = TRUE)) {
    add_effect(context, "reads", setdiff(strsplit(node, "[^[:alnum:]._]+", useBytes = TRUE)[[1]], bound))
  }
  if (any(c("get", "get0", "mget", "do.call", "exists") %in% context$enclosing_calls)) {
    add_effect(context, "reads", node)
  }
  bound
}

visit_assignment <- function(node, bound, context) {
  arguments <- as.list(node)[-1]
  is_partial <- is.call(arguments[[1]])
  is_nonlocal <- get_function_name(node) == "<<-"
  bound <- visit_nodes(c(arguments[2], if (is_partial) arguments[1]), bound, context)
  target <- get_base_name(arguments[[1]])
  if (!context$is_in_function || is_nonlocal) add_effect(context, "writes", target)
  if (is_partial || is_nonlocal) bound else c(bound, target)
}

visit_function <- function(node, bound, context) {
  parameters <- node[[2]]
  add_effect(context, "parameters", names(parameters))
  context$is_in_function <- TRUE
  visit_nodes(c(as.list(parameters), list(node[[3]])), c(bound, names(parameters)), context)
  bound
}

visit_for <- function(node, bound, context) {
  variable <- as.character(node[[2]])
  if (!context$is_in_function) add_effect(context, "writes", variable)
  visit_nodes(as.list(node)[-(1:2)], c(bound, variable), context)
  bound
}

visit_if <- function(node, bound, context) {
  parts <- as.list(node)[-1]
  for (index in seq_along(parts)) visit_nodes(parts[index], bound, context)
  bound
}

visit_block <- function(node, bound, context) visit_nodes(as.list(node)[-1], bound, context)

visit_member_access <- function(node, bound, context) {
  visit_nodes(as.list(node)[2], bound, context)
  bound
}

visit_qualified_name <- function(node, bound, context) {
  add_effect(context, "calls", as.character(node[[3]]))
  bound
}

visit_call <- function(node, bound, context) {
  effects <- context$effects
  name <- get_function_name(node)
  arguments <- as.list(node)[-1]
  if (!name %in% bound) add_effect(context, "calls", name)
  modified_name <- get_modified_name(node, name)
  if (any(modified_name %in% effects$parameters)) {
    effects$modifies_arguments <- TRUE
  } else {
    add_effect(context, "writes", modified_name)
  }
  has_computed_target <- name == "assign" && is.null(modified_name)
  if (name %in% c("source", "sys.source", "load", "list2env") || has_computed_target) {
    effects$has_unknown_writes <- TRUE
  }
  add_effect(context, "arguments", setdiff(as.character(Filter(is.name, arguments)), ""))
  context$enclosing_calls <- c(context$enclosing_calls, name)
  visit_nodes(c(if (is.call(node[[1]])) list(node[[1]]), arguments), bound, context)
  bound
}

select_visitor <- function(node) {
  if (is.name(node)) return(visit_name)
  if (!is.call(node)) return(visit_constant)
  switch(
    get_function_name(node),
    "<-" = , "=" = , "<<-" = if (length(node) == 3) visit_assignment else visit_call,
    "function" = visit_function,
    "for" = visit_for,
    "if" = visit_if,
    "{" = , "(" = visit_block,
    "$" = , "@" = visit_member_access,
    "::" = , ":::" = visit_qualified_name,
    visit_call
  )
}

# Visits the list `nodes` in order. An empty argument, as in x[i, ], is skipped.
visit_nodes <- function(nodes, bound, context) {
  for (index in seq_along(nodes)) {
    if (identical(nodes[[index]], quote(expr = ))) next
    visit <- select_visitor(nodes[[index]])
    bound <- visit(nodes[[index]], bound, context)
  }
  bound
}

find_effects <- function(statement) {
  effects <- new.env()
  context <- list(effects = effects, enclosing_calls = character(), is_in_function = FALSE)
  overwrites <- visit_nodes(list(statement), character(), context)
  # A method of an environment or an R6 object that is called for its side effect modifies that object.
  if (is.call(statement) && is_call_to(statement[[1]], "$")) {
    add_effect(context, "writes", get_base_name(statement[[1]]))
  }
  is_definition <- is_call_to(statement, c("<-", "=")) && !is.call(statement[[2]]) &&
    is_call_to(statement[[3]], c("function", "~"))
  list(
    reads = as_json_array(unique(effects$reads)),
    writes = as_json_array(unique(effects$writes)),
    overwrites = as_json_array(unique(overwrites)),
    calls = as_json_array(unique(effects$calls)),
    arguments = as_json_array(unique(effects$arguments)),
    modifies_arguments = isTRUE(effects$modifies_arguments),
    has_unknown_writes = isTRUE(effects$has_unknown_writes),
    strings = as_json_array(effects$strings),
    string_calls = as_json_array(effects$string_calls),
    is_definition = is_definition
  )
}
