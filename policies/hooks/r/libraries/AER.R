# Captures ivreg(), which has the same result and local variables as its successor in the ivreg package.

include_library("ivreg")
