# Attaches the hooks of each library when its namespace loads.
#
# The tables below name the functions for which a generic hook is enough. A library that needs more has a
# file, libraries/PACKAGE.R. It is evaluated in an environment of its own, in which it can call the functions
# of the other hook files, and these three:
#   add_hook(names, hook)        After one of the package's functions `names` returns, calls
#                                `hook(value, frame)` with its return value and its evaluation frame. Ignores
#                                a name that does not exist.
#   add_entry_hook(names, hook)  Calls `hook(value, frame)` before the function, with its first argument.
#   include_library(package)     Applies the library file of `package` to this package too.

# For record_summarized_fit().
summarized_fit_functions <- list(
  betareg = "betareg",
  geepack = "geeglm",
  mlogit = "mlogit",
  pscl = c("hurdle", "zeroinfl"),
  robustbase = c("glmrob", "lmrob"),
  stats = "nls"
)

# For record_fit().
fit_functions <- list(
  coxme = "coxme",
  metafor = c("rma", "rma.mv", "rma.uni"),
  mgcv = c("bam", "gam"),
  ordinal = c("clm", "clmm"),
  rms = c("cph", "lrm", "ols"),
  stats = "arima"
)

# For record_computed_test().
test_functions <- list(
  car = "leveneTest.default",
  lmtest = c("bgtest", "bptest", "dwtest", "lrtest.default", "resettest", "waldtest.default"),
  nortest = c("ad.test", "lillie.test"),
  plm = c("pFtest.plm", "phtest.panelmodel"),
  survey = c("svychisq.survey.design", "svyttest.default"),
  tseries = c("adf.test", "jarque.bera.test", "kpss.test")
)

# For record_tables().
table_functions <- list(
  data.table = c("fwrite", "print.data.table"),
  flextable = "flextable",
  gt = "gt",
  knitr = "kable",
  openxlsx = c("writeData", "writeDataTable"),
  pander = "pandoc.table.return",
  papaja = "apa_table.data.frame",
  pillar = "print.tbl",
  readr = "write_delim",
  tinytable = "tt",
  utils = "write.table",
  writexl = "write_xlsx",
  xtable = "print.xtable"
)

# For wrap_reader().
reader_functions <- list(
  arrow = c("read_feather", "read_parquet"),
  data.table = "fread",
  foreign = c("read.dta", "read.spss"),
  haven = c("read_dta", "read_por", "read_sas", "read_sav", "read_stata"),
  nanoparquet = "read_parquet",
  openxlsx = "read.xlsx.default",
  readr = c("read_csv", "read_csv2", "read_delim", "read_tsv"),
  readxl = "read_excel_",
  utils = "read.table"
)

library_file_packages <- sub("[.]R$", "", list.files(file.path(hook_directory, "libraries"), "[.]R$"))

load_library_hooks <- function(package) {
  namespace <- asNamespace(package)
  wrap_safely <- function(...) try_or_null(wrap_functions(namespace, ...))
  envir <- new.env(parent = hook_environment)
  envir$add_hook <- function(names, hook) wrap_safely(names, wrap_with_exit_hook, hook)
  envir$add_entry_hook <- function(names, hook) wrap_safely(names, wrap_with_entry_hook, hook)
  envir$include_library <- function(name) load_hook_file(sprintf("libraries/%s.R", name), envir)
  envir$add_hook(summarized_fit_functions[[package]], record_summarized_fit)
  envir$add_hook(fit_functions[[package]], record_fit)
  envir$add_hook(test_functions[[package]], record_computed_test)
  envir$add_entry_hook(table_functions[[package]], record_tables)
  wrap_safely(reader_functions[[package]], wrap_reader)
  if (package %in% library_file_packages) envir$include_library(package)
}

lapply(
  unique(c(
    library_file_packages,
    names(c(summarized_fit_functions, fit_functions, test_functions, table_functions, reader_functions))
  )),
  run_when_loaded,
  load_library_hooks
)
