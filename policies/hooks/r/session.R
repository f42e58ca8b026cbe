# session.R FILE...: runs the scripts in order in one session, and prints their values as Rscript would.
local(envir = new.env(parent = baseenv()), {
  for (path in normalizePath(commandArgs(TRUE))) source(path, print.eval = TRUE)
})
