# shellcheck shell=sh disable=SC2016 # single quotes hold jq filters, R and shell
# shellcheck source=tests/e2e/stranger.sh
. "$TEST_ROOT/e2e/stranger.sh"

assert_failed_claims() { assert_json "[.claims[] | select(.verdict == \"failed\") | [.id, .mismatched, .canary.outcome]] == [$1]"; }
# increment_last_digit LINE: raises the last digit of that line of the paper by three.
increment_last_digit() { awk -v line="$1" 'NR == line { match($0, /[0-9][^0-9]*$/); $0 = substr($0, 1, RSTART - 1) (substr($0, RSTART, 1) + 3) % 10 substr($0, RSTART + 1) } 1' paper.md >altered.md; }

test_an_r_package_is_reproduced_and_caught() {
  skip_unless_r_installed sandwich
  create_r_package && write_paper_from outputs/tables/one.md
  assert_json '.verdict == "unverifiable" and (.claims | length == 5 and all(.basis == "captured" and (.explanation | contains("agrees with"))))'
  assert_exit 0 referee audit p --paper paper.md --json
  assert_json '(.claims | length == 6 and all(.basis == "captured" and .canary.outcome == "moved" and .anchor.status == "anchored"))
    and (.claims | map(.vcov) | unique) == ["HC1", "cluster"] and (.run.earlier_attempts[0] | contains("setwd"))
    and (.run.read | map(.name) | index("data/wages.csv")) and (.fixes[0] | contains("C:/Users/author/Dropbox/wages"))'
  packet=$(jq -r .packet out)
  assert_exit 0 referee replay "$packet"
  assert_exit 0 referee audit p --claims "$packet/claims.yaml" --no-canary --json && assert_json '.claims | length == 6'
  assert_exit 1 referee verify p --claims "$packet/claims.yaml" --json
  assert_json '.claims | all(.verdict == "unverifiable" and (.explanation | contains("name a data file")))'

  increment_last_digit 7 && assert_exit 1 referee audit p --paper altered.md --json && assert_failed_claims '["table-1-2-age", ["std_error"], null]'
  typed=$(sed -n 's/^| age |  | \(.*\) |$/\1/p' paper.md)
  sed -i "1a fits[[2]]\$coefficients[\"age\"] <- $typed" p/code/02_table.R
  assert_exit 1 referee audit p --paper paper.md --json && assert_failed_claims '["table-1-2-age", [], "hard-coded"]'
}

test_a_python_package_is_reproduced_and_caught() {
  skip_unless_python_installed statsmodels pandas
  create_python_package && write_paper_from stdout.txt
  assert_exit 0 referee audit p --paper paper.md --json
  assert_json '.claims | length == 6 and all(.basis == "captured") and (map(.model.method) | unique) == ["ols", "probit"]'
  increment_last_digit 4 && assert_exit 1 referee audit p --paper altered.md --json && assert_failed_claims '["table-1-2-school", ["estimate"], null]'
  typed=$(sed -n 's/^| school | \([^ ]*\) .*/\1/p' paper.md)
  sed -i "/^fits = /a fits[0]._results.params[1] = $typed" p/main.py
  assert_exit 1 referee audit p --paper paper.md --json && assert_failed_claims '["table-1-1-school", [], "hard-coded"]'
}

# assert_every_model_agrees COUNT: with no paper, each is refitted, with the run's own kind of error.
assert_every_model_agrees() {
  assert_json "(.captured | length) == $1 and (.claims | map(.inferred.model) | unique | length) == $1 and (.claims | all(.explanation | contains(\"agrees with\")))"
  # These tests have no standard error. The t-tests of scipy do not return theirs.
  assert_json '.claims | map(select((.model.method | IN("correlation", "chi-square", "anova") | not) and (.inferred.call | startswith("ttest") | not)))
    | length > 0 and all((.recomputed.std_error / .inferred.author[-1].std_error - 1 | fabs) < 1e-3)'
}

test_rs_hooks_capture_each_kind_of_model_and_change_nothing() {
  skip_unless_r_installed AER
  write_wages p/d.csv
  cat >p/fit.R <<'R'
suppressMessages(library(AER)); d <- read.csv("d.csv"); set.seed(1)
f <- function(w) lm(wage ~ poly(age, 2) + factor(union), d, subset = sample(240, 200), weights = school, model = w)
m <- f(FALSE); print(m$call); print(coeftest(m))
print(summary(glm(union ~ school + offset(age / 100), binomial("probit"), d))$coefficients)
print(coeftest(glm(age ~ school, poisson, d), vcovCL, cluster = ~state))
print(summary(ivreg(wage ~ union + age | school + age, data = d))$coefficients)
print(t.test(wage ~ union, d, var.equal = TRUE)); print(with(d, t.test(wage, age, paired = TRUE)))
print(cor.test(d$wage, d$age)); print(chisq.test(table(d$union, d$school > 12))); print(summary(aov(wage ~ factor(union) * age, d)))
print(runif(1)); print(ls()); print(warnings())
R
  assert_exit 1 referee audit p --json && assert_every_model_agrees 10
  (cd p && LC_ALL=C.UTF-8 Rscript fit.R) | diff - "$(jq -r .packet out)/run/stdout.txt"
}

test_pythons_hooks_capture_each_kind_of_model_and_change_nothing() {
  skip_unless_python_installed statsmodels pandas
  write_wages p/d.csv
  cat >p/fit.py <<'PYTHON'
import pandas as pd, statsmodels.api as sm, statsmodels.formula.api as smf
from scipy import stats
d = pd.read_csv("d.csv"); a, b = d.wage[d.union == 1], d.wage[d.union == 0]
for fit in [smf.wls("wage ~ C(union) * age", d, weights=d.school).fit().get_robustcov_results("HC3"),
            smf.ols("wage ~ school", d).fit(cov_type="cluster", cov_kwds={"groups": d.state.str[1:].astype(int)}),
            sm.Logit(d.union.values, sm.add_constant(d.school.values)).fit(disp=0),
            smf.glm("age ~ school", d, family=sm.families.Poisson()).fit()]:
    print(fit.params, fit.bse)
print(stats.ttest_ind(a, b, equal_var=False), stats.ttest_rel(d.wage, d.age), stats.spearmanr(d.wage, d.age), stats.linregress(d.age, d.wage), stats.f_oneway(a, b))
PYTHON
  assert_exit 1 referee audit p --json && assert_every_model_agrees 9
  (cd p && /usr/bin/python3 fit.py) | diff - "$(jq -r .packet out)/run/stdout.txt"
}

test_fixest_is_captured_from_a_mounted_environment() {
  [ -d "${FIXEST_ENV:-}/conda-meta" ] || skip_unless_installed "FIXEST_ENV, a conda environment with r-fixest"
  write_wages p/d.csv
  printf '%s\n' 'library(fixest); d <- read.csv("d.csv")' 'print(feols(wage ~ school + age | state, d, cluster = ~state))' \
    'print(summary(feols(wage ~ age | union ~ school, d), vcov = "hetero"))' 'print(summary(feols(wage ~ age, d[-1, ]), cluster = "state"))' >p/fit.R
  assert_exit 1 referee audit p --env "$FIXEST_ENV" --json && assert_every_model_agrees 3
  assert_not_contains "$(jq -r .packet out)/ledger.json" "$FIXEST_ENV"
}

# declare_claim METHOD FORMULA ESTIMATE SCRIPT: a claim on data.csv, whose run is that R.
declare_claim() {
  echo "$4" >s/fit.R
  echo "{run: {command: [Rscript, fit.R]}, claims: [{id: c, data: data.csv, method: $1, formula: $2, reported: {estimate: $3}}]}" >s/claims.yaml
  referee audit s --json 2>err | jq '.claims[0]' >out
}

test_the_canary_accuses_no_honest_author() {
  skip_unless_r_installed
  mkdir s && Rscript -e 'write.csv(women, "s/data.csv"); saveRDS(coef(lm(weight ~ height, women)), "s/cache.rds")'
  for script in 'print(coef(lm(weight ~ height, women)))' \
    'b <- coef(lm(weight ~ height, read.csv("data.csv"))); if (round(b[[2]], 2) != 3.45) stop("changed"); print(b)'; do
    declare_claim ols 'weight ~ height' 3.45 "$script" && assert_json '.verdict == "reproduced" and .canary.outcome == "does-not-apply"'
  done
  for script in 'with(women, print(cov(weight, height) / var(height)))' 'd <- read.csv("data.csv"); print(readRDS("cache.rds"))' \
    'write.csv(women, "data.csv"); print(with(read.csv("data.csv"), cov(weight, height) / var(height)))'; do
    declare_claim ols 'weight ~ height' 3.45 "$script" && assert_json '.verdict == "unverifiable" and .canary.outcome == "does-not-apply"'
  done
  declare_claim 'summary, variant: median' '~ weight' 135 'cat("median", median(read.csv("data.csv")$weight))' && assert_json '.verdict != "failed"'
  for script in 'cat("height", 3.45)' 'd <- read.csv("data.csv"); cat("height", 69 / 20)' 'm <- lm(weight ~ height, read.csv("data.csv")); cat("height", 3.45)'; do
    declare_claim ols 'weight ~ height' 3.45 "$script" && assert_json '.verdict == "failed" and .canary.outcome == "hard-coded"'
  done
}

test_chance_digits_a_bootstrap_and_an_unknown_estimator_accuse_nobody() {
  skip_unless_r_installed AER
  write_wages p/d.csv
  cat >p/fit.R <<'R'
d <- read.csv("d.csv"); m <- lm(wage ~ school, d); print(summary(m))
cat("spread", sd(replicate(20, coef(lm(wage ~ school, d[sample(240, replace = TRUE), ]))[[2]])), "\n")
print(lmtest::coeftest(AER::tobit(wage ~ age, left = 26, data = d)))
R
  (cd p && Rscript -e 'd <- read.csv("d.csv"); b <- coef(lm(wage ~ school, d))[[2]]; t <- lmtest::coeftest(AER::tobit(wage ~ age, left = 26, data = d))
    cat(sprintf("School paid (b = %.4f, SE = 0.4321, n = 240).\n\nRain did too (b = %.1f, SE = 0.9).\n\nAnd age (b = %.4f, SE = %.4f).\n", b, b, t[2, 1], t[2, 2]))') >paper.md
  assert_exit 1 referee audit p --paper paper.md --json
  assert_json '.claims | map(.verdict) == ["unverifiable", "unverifiable", "regenerated"] and .[0].canary.outcome == "unsteady" and .[1].inferred.model == null'
}

test_errors_that_referee_cannot_compute_are_named_and_not_the_authors_to_fix() {
  skip_unless_r_installed sandwich lmtest
  write_wages p/d.csv
  cat >p/fit.R <<'R'
d <- read.csv("d.csv"); m <- lm(wage ~ school + age, d)
tables <- list(lmtest::coeftest(m, sandwich::NeweyWest(m, lag = 4)), coef(summary(glm(age ~ school + wage, quasipoisson, d))))
rows <- lapply(tables, function(each) sprintf("| %s | %.5f |\n| | (%.5f) |", rownames(each), each[, 1], each[, 2]))
writeLines(c(rows[[1]], "", "Table 2. Ages", "", "| | (1) |", "|---|---|", rows[[2]]), "one.md")
R
  (cd p && Rscript fit.R && { printf 'Table 1. Wages\n\n| | (1) |\n|---|---|\n' && cat one.md && rm one.md; }) >paper.md
  printf '\nStandard errors in parentheses.\n' >>paper.md
  assert_exit 0 referee audit p --paper paper.md --json
  assert_json '.claims[3] | .verdict == "regenerated" and (.explanation | contains("NeweyWest(m, lag = 4)"))'
  assert_json '(.claims[:3] | all(.verdict == "reproduced" and .conventions == {dispersion: "estimated"})) and .fixes == []'
  sed '$s/^Standard/Robust standard/' paper.md >altered.md && assert_exit 1 referee audit p --paper altered.md --no-canary --json
  assert_json '.claims[:3] | all(.verdict == "unverifiable" and (.explanation | contains("calls its errors robust")))'
  increment_last_digit 8 && assert_exit 1 referee audit p --paper altered.md --json
  assert_json '[.claims[] | select(.verdict == "failed") | [.id, .reason]] == [["table-1-1-school", "differs_from_run"]]'
  # Classical errors under another name, and then typed results.
  (cd p && Rscript -e 'each <- coef(summary(lm(wage ~ school + age, read.csv("d.csv"))))
    cat("Table 1. Wages\n\n| | (1) |\n|---|---|\n", sprintf("| %s | %.5f |\n| | (%.5f) |\n", rownames(each), each[, 1], each[, 2]), sep = "")') >altered.md
  printf '\nNewey-West standard errors in parentheses.\n' >>altered.md
  assert_exit 1 referee audit p --paper altered.md --json
  assert_json '.claims | length == 3 and all(.verdict == "unverifiable" and (.explanation | contains("calls its errors Newey-West") and contains("not the errors of the run")))'
  sed -i "/^rows/i tables[[1]][2, 1] <- $(sed -n '7s/| school | \(.*\) |/\1/p' paper.md)" p/fit.R
  assert_exit 1 referee audit p --paper paper.md --json && assert_failed_claims '["table-1-1-school", [], "hard-coded"]'
}

test_intervals_from_rs_confint_are_known_for_profiles() {
  skip_unless_r_installed
  write_wages p/d.csv
  cat >p/fit.R <<'R'
m <- glm(union ~ school, binomial, read.csv("d.csv")); limits <- suppressMessages(confint(m, "school"))
cat(sprintf("School mattered (b = %.3f, SE = %.3f, 95%% CI [%.3f, %.3f], n = 240).\n", coef(m)[[2]], sqrt(vcov(m)[2, 2]), limits[1], limits[2]))
R
  (cd p && Rscript fit.R) >paper.md
  assert_exit 0 referee audit p --paper paper.md --no-canary --json && assert_json '.claims[0].conventions == {interval: "profile"}'
}

test_an_evidence_manifests_artifact_is_held_to_its_rules() {
  skip_unless_installed node
  create_study s && rm s/claims.yaml s/fit.py && echo 'It rose (b = 2.005, SE = 0.025).' >s/paper.md
  echo '{"schemaVersion": "peerproof.evidence-package.v1", "dataset": "data.csv", "outcome": "crop", "predictors": ["rain"], "artifact": "stdout-json"}' >s/peerproof.evidence.json
  set_output() {
    echo "require('fs').readFileSync('data.csv'); console.log(JSON.stringify({schemaVersion: 'lighthouse.author-result.v1', n: 8, pValue: 0, coefficient: 2.004762, $1}))" >s/fit.js
    assert_exit 1 referee audit s --json
  }
  set_output 'standardError: 0.024724' && assert_json '.verdict == "failed" and .claims[0].canary.outcome == "hard-coded"'
  set_output 'standardError: 0.024727' && assert_json '.verdict == "failed" and (.claims[0].explanation | contains("gives the standard error"))'
  set_output 'standardError: 0.024724, more: 1' && assert_json '.verdict == "unverifiable"'
}

test_a_table_must_not_misname_its_rows_or_errors_and_may_relabel_them() {
  skip_unless_r_installed haven
  write_wages d.csv && mkdir p && Rscript -e 'haven::write_dta(read.csv("d.csv"), "p/d.dta")'
  cat >p/fit.R <<'R'
install.packages("haven"); d <- haven::read_dta("d.dta"); View(d)
fit <- function(rows) coef(summary(lm(log(wage) ~ school + age + union, rows)))
for (i in 1:70) fit(d[-i, ])
table <- fit(d)[-1, ]
if (file.exists("cache.rds")) table <- readRDS("cache.rds") else saveRDS(table, "cache.rds")
writeLines(sprintf("| %s | %.3f |\n| | (%.4f) |", c("Years of study", "age", "union"), table[, 1], table[, 2]), "one.md")
R
  write_paper_from outputs/one.md && cp "$(jq -r .packet out)/run/outputs/one.md" p/as-printed.md
  assert_exit 0 referee audit p --paper paper.md --json && assert_json '.claims | length == 3 and all(.canary.outcome == "moved")'
  for edit in 's/| age/| AGE_/; s/| union/| age/; s/AGE_/union/' 's/^Standard errors/& clustered by state/'; do
    sed "$edit" paper.md >altered.md
    assert_exit 1 referee audit p --paper altered.md --json && assert_json '.verdict == "unverifiable" and (.claims[1].explanation | contains("But the"))'
  done
  (cd p && Rscript -e 'saveRDS(coef(summary(lm(log(wage) ~ school + age + union, haven::read_dta("d.dta"))))[-1, ], "cache.rds")')
  assert_exit 0 referee audit p --paper paper.md --json && assert_json '.summary | contains("3 of those that hold were not shown")'
}

test_a_column_with_a_model_in_each_row_is_not_tied_to_one_models_other_terms() {
  skip_unless_installed Rscript
  mkdir p && cat >p/fit.R <<'R'
set.seed(1)
d <- data.frame(x = rnorm(300), a = rnorm(300), b = rnorm(300), c = rnorm(300))
d$y <- 0.5 * d$x + 0.3 * d$a + 0.1 * d$b + rnorm(300)
fit <- summary(lm(y ~ ., d))$coefficients
print(fit)
cat(sprintf("ROW | %s | %.2f (%.2f) |\n", c("Base", "Urban"), fit[2:3, 1], fit[2:3, 2]), sep = "")
R
  format_table() { printf '%s\n' 'Table 1. Checks' '' '| Specification | Effect |' '|---|---|' && cat && printf '\nStandard errors in parentheses.\n'; }
  # Two rows have the digits of the first model's terms, and the others only its errors.
  { Rscript p/fit.R | sed -n 's/^ROW //p' && printf '| %s | 0.%d (0.06) |\n' Rural 71 Young 72 Old 73; } | format_table >paper.md
  assert_exit 1 referee audit p --paper paper.md --no-canary --json && assert_json '.tables[0] | .total == 10 and .unchecked == 10'
}
