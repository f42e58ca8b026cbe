# Maps each seed to a different one, in the run that tests whether a result depends on random numbers.

wrap_seed_function <- function(name, namespace) {
  set_seed <- get(name, namespace)
  set_shifted_seed <- function(seed, ...) {
    set_seed(if (!is.null(seed)) as.integer(seed) %% 1000000007L + 1L, ...)
  }
  replace_binding(name, set_shifted_seed, namespace)
}

wrap_seed_function("set.seed", baseenv())
run_when_loaded("dqrng", function(package) wrap_seed_function("dqset.seed", asNamespace(package)))
