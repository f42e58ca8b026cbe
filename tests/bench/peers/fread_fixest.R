# What a user of data.table and fixest would write: fread_fixest.R KIND FILE prints x3's estimate and error.
arguments <- commandArgs(TRUE)
kind <- arguments[1]
library(fixest)
setFixest_nthreads(parallel::detectCores())
data.table::setDTthreads(percent = 100)
frame <- if (endsWith(arguments[2], ".dta")) haven::read_dta(arguments[2]) else data.table::fread(arguments[2])
regressors <- setdiff(grep("^x", names(frame), value = TRUE), if (kind == "iv") "x3")
formula <- as.formula(paste("y ~", paste(regressors, collapse = " + "), switch(kind, fe = "| firm + year", iv = "| x3 ~ z")))
fit <- if (kind == "logit") feglm(formula, frame, "logit", vcov = "hetero") else
  feols(formula, frame, vcov = if (kind == "fe") ~firm else "hetero")
term <- if (kind == "iv") "fit_x3" else "x3"
if (kind == "ols") {
  x <- model.matrix(fit)
  pulled <- x %*% (fit$cov.iid / fit$sigma2)
  print(range(coef(fit)[[term]] - pulled[, term] * resid(fit) / (1 - rowSums(pulled * x))))
}
print(c(coef(fit)[[term]], se(fit)[[term]]))
