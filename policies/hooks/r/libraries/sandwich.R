# Captures the covariance matrices of vcovHC(), vcovCL(), NeweyWest() and the others that call sandwich().

# Set by meatCL(), which returns before the sandwich() call that uses its result.
pending_clusters <- NULL

add_hook("meatCL", function(meat, frame) {
  # After its first `p` columns, `cluster` holds the intersections of the cluster dimensions.
  pending_clusters <<- as.list(frame$cluster)[seq_len(frame$p)]
})

# Names a single vector of ids after the column that the call's `cluster` argument extracts, as in `d$firm`.
name_clusters <- function(clusters, call) {
  argument <- call[["cluster"]]
  if (length(clusters) == 1 && is.call(argument) && identical(argument[[1]], as.name("$"))) {
    names(clusters) <- as.character(argument[[3]])
  }
  clusters
}

add_hook("sandwich", function(covariance, frame) {
  clusters <- pending_clusters
  pending_clusters <<- NULL
  call <- find_outermost_call("vcov|sandwich|NeweyWest|HAC")
  named_clusters <- name_clusters(clusters, call)
  is_unclustered <- is.null(clusters) && grepl("vcovHC$", format_call(call[[1]]))
  try_or_null(
    record_covariance(frame$x, format_call(call), covariance, if (is_unclustered) list() else named_clusters)
  )
  write_covariance(frame$x, format_call(call), covariance, clusters)
})

add_hook(c("vcovBS.default", "vcovBS.glm", "vcovBS.lm"), function(covariance, frame) {
  record_covariance(frame$x, format_call(get_hooked_call()), covariance)
})
