# Checks forked workers for unseeded draws, since they exit without running finalizers.

# With the default generator, mclapply() discards the parent's seed in each worker.
add_hook("mc.set.stream", function(value, frame) {
  if (is.null(globalenv()$.Random.seed)) random_state$is_seeded <- FALSE
})

add_entry_hook("sendMaster", check_unseeded_draws)
