# shellcheck shell=sh disable=SC2016 # single quotes hold R
# Packages as strangers leave them: no claims.yaml, and the paths of another machine.

# write_wages FILE: 240 invented rows.
write_wages() {
  mkdir -p "$(dirname "$1")"
  awk 'BEGIN {
    print "person,wage,school,age,union,state"; seed = 7
    for (i = 1; i <= 240; i++) {
      for (j = 1; j <= 4; j++) u[j] = (seed = (seed * 16807) % 2147483647) / 2147483647
      school = 8 + int(u[1] * 10); age = 20 + int(u[2] * 40); union = u[3] < 0.1 + school / 30
      printf "p%d,%.2f,%d,%d,%d,s%d\n", i, 5 + 1.3 * school + 0.2 * age + 3 * union + (u[4] - 0.5) * school, school, age, union, i % 24
    }
  }' >"$1"
}

create_r_package() {
  write_wages p/data/wages.csv && mkdir p/code
  cat >p/code/01_clean.R <<'R'
setwd("C:/Users/author/Dropbox/wages")
d <- read.csv("data/wages.csv")
d$lw <- log(d$wage)
R
  cat >p/code/02_table.R <<'R'
fits <- list(lm(lw ~ school, d), lm(lw ~ school + age + union, d))
errors <- list(sandwich::vcovHC(fits[[1]], "HC1"), sandwich::vcovCL(fits[[2]], ~state))
cell <- function(i, term, value) if (term %in% names(coef(fits[[i]]))) value else ""
row <- function(...) cat("|", paste(c(...), collapse = " | "), "|\n", file = "tables/one.md", append = TRUE)
row("", "(1)", "(2)")
for (term in c("school", "age", "union", "(Intercept)")) {
  row(term, sapply(1:2, function(i) cell(i, term, sprintf("%.4f", coef(fits[[i]])[term]))))
  row("", sapply(1:2, function(i) cell(i, term, sprintf("(%.4f)", sqrt(diag(errors[[i]]))[term]))))
}
row("Observations", sapply(fits, nobs))
print(t.test(wage ~ union, d))
R
}

create_python_package() {
  write_wages p/wages.csv
  cat >p/main.py <<'PYTHON'
import pandas as pd
import statsmodels.formula.api as smf
d = pd.read_csv("/home/author/wages/wages.csv")
fits = [smf.ols("wage ~ school + age", d).fit(cov_type="HC1"), smf.probit("union ~ school + age", d).fit(disp=0)]
print("| | (1) | (2) |")
for term in ["school", "age", "Intercept"]:
    print("|", term, *(f"| {fit.params[term]:.3f}" for fit in fits), "|")
    print("|", *(f"| ({fit.bse[term]:.3f})" for fit in fits), "|")
print("| N | 240 | 240 |")
PYTHON
}

# write_paper_from FILE: the paper prints the table that a run wrote there.
write_paper_from() {
  assert_exit 1 referee audit p --json
  { printf 'Table 1. Wages\n\n' && grep '^|' "$(jq -r .packet out)/run/$1" && printf '\nStandard errors in parentheses.\n'; } >paper.md
}

skip_unless_python_installed() {
  for module; do /usr/bin/python3 -c "import $module" 2>/dev/null || skip_unless_installed "python3-$module"; done
}
skip_unless_r_installed() {
  skip_unless_installed Rscript
  for package; do Rscript -e "library($package)" >/dev/null 2>&1 || skip_unless_installed "r-cran-$package"; done
}
