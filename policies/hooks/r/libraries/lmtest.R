# Captures the standard errors of coeftest() and the intervals of coefci().

add_hook("coeftest.default", function(table, frame) {
  source <- format_call(find_outermost_call("coeftest"))
  # The hook of sandwich() has stored the clusters of the covariance matrix, if it computed the matrix.
  clusters <- latest_covariance$clusters
  if (!isTRUE(all.equal(latest_covariance$std_errors, table[, 2]))) clusters <- NULL
  record_coefficient_table(
    frame$x,
    rename_coefficient_columns(table[, , drop = FALSE]),
    describe_errors(source, clusters)
  )
  df <- if (is.finite(frame$df) && frame$df > 0) frame$df
  write_coefficient_table(frame$x, source, table, df)
})

add_hook("coefci.default", function(bounds, frame) record_intervals(frame$x, bounds))
