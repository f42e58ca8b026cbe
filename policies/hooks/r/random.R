# Creates /capture/unseeded if the process draws random numbers before it sets a seed.

random_state <- new.env()
random_state$is_seeded <- FALSE

# Compiled code often initializes the generator without drawing from it. The second element of the Mersenne
# Twister's state is then 624. Code that selects another generator, as for parallel streams, assigns its
# state.
check_unseeded_draws <- function(...) {
  state <- globalenv()$.Random.seed
  has_drawn <- is.integer(state) && length(state) == 626 && state[[2]] != 624L
  if (has_drawn && !random_state$is_seeded) file.create("/capture/unseeded", showWarnings = FALSE)
}

record_seed <- function(seed, frame) {
  check_unseeded_draws()
  is_from_clock <- grepl("Sys[.](time|Date|getpid)", format_call(get_hooked_call()))
  random_state$is_seeded <- !is.null(seed) && !is_from_clock
}

wrap_functions(baseenv(), "set.seed", wrap_with_entry_hook, record_seed)
reg.finalizer(random_state, check_unseeded_draws, onexit = TRUE)
