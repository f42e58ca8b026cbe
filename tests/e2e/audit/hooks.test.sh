# shellcheck shell=sh disable=SC2016 # single quotes hold jq filters, R and Python
# The hooks of policies/hooks, as the author's code sees them.
# shellcheck source=tests/e2e/stranger.sh
. "$TEST_ROOT/e2e/stranger.sh"

# audit_package: audits the package p, which has no paper, and sets $run_directory.
audit_package() {
  assert_exit 1 referee audit p --json --no-canary
  run_directory=$(jq -r .packet out)/run
}

test_r_hooks_neither_define_nor_use_global_names() {
  skip_unless_r_installed sandwich
  write_wages p/d.csv
  cat >p/main.R <<'R'
cat("initial names:", length(ls(all.names = TRUE)), exists("add_hook"), exists("write_model"), "\n")
write_model <- format_json <- paste <- function(...) stop("masked")
fit <- lm(wage ~ age, read.csv("d.csv"))
covariance <- sandwich::vcovCL(fit, ~state)
cat("final names:", ls(all.names = TRUE), "\n")
R
  audit_package
  assert_contains "$run_directory/stdout.txt" "initial names: 0 FALSE FALSE"
  assert_contains "$run_directory/stdout.txt" "final names: covariance fit format_json paste write_model"
  assert_json '.models | length == 1 and (.[0].errors | length == 2 and .[1].cluster != null)' "$run_directory/models.json"
}

test_python_hooks_shadow_no_module_of_the_author() {
  skip_unless_python_installed scipy
  mkdir p
  for module in capture effects imports libraries notebook reseed tracing; do echo "NAME = '$module'" >"p/$module.py"; done
  cat >p/main.py <<'PYTHON'
import sys
print("capture is loaded:", "referee_hooks.capture" in sys.modules)
from scipy import stats
stats.pearsonr([1, 2, 3, 4], [1, 3, 2, 5])
import capture, effects, imports, libraries, notebook, reseed, tracing
print(*(module.NAME for module in (capture, effects, imports, libraries, notebook, reseed, tracing)))
PYTHON
  # The second audit has a failing statement, so it runs the script under the tracer.
  for last_statement in pass '1 / 0'; do
    echo "$last_statement" >>p/main.py && audit_package
    assert_contains "$run_directory/stdout.txt" "capture is loaded: False"
    assert_contains "$run_directory/stdout.txt" "capture effects imports libraries notebook reseed tracing"
    assert_json '[.models[].method] == ["correlation"]' "$run_directory/models.json"
  done
}

test_a_test_passed_to_sapply_is_recorded_with_the_authors_call() {
  skip_unless_r_installed
  mkdir p && echo 'results <- sapply(list(matrix(c(15, 26, 37, 18), 2)), chisq.test)' >p/main.R
  audit_package
  assert_json '[.models[].call] == ["FUN(X[[i]], ...)"]' "$run_directory/models.json"
}

# assert_results FILTER: FILTER is true of the array of the tables that the hooks recorded.
assert_results() { assert_json ".tables | $1" "$run_directory/results.json"; }

test_r_results_are_recorded_with_their_labels_and_lines() {
  skip_unless_r_installed survival nlme estimatr && write_wages p/d.csv
  cat >p/models.R <<'R'
cox <- survival::coxph(survival::Surv(wage, union) ~ age, d)

mixed <- nlme::lme(wage ~ school, d, ~ 1 | state)
robust <- estimatr::lm_robust(wage ~ age, d, weights = school, clusters = state, subset = union == 1)
R
  cat >p/main.R <<'R'
d <- read.csv("d.csv")
source("models.R")
test <- wilcox.test(wage ~ union, d)
fits <- parallel::mclapply(c("age", "school"), function(name) lm(reformulate(name, "wage"), d), mc.cores = 2)
table <- lmtest::coeftest(fits[[1]], sandwich::vcovCL(fits[[1]], d$state))
write.csv(data.frame(term = c("exact", "rounded"), value = c(pi, 0.25)), "table.csv")
print(head(d))
R
  audit_package
  assert_results '.[0:4] | map([.model.estimator, .file, .line]) == [["cox", "models.R", 1], ["mixed", "models.R", 3], ["ols", "models.R", 4],
    ["Wilcoxon rank sum test with continuity correction", "main.R", 3]]'
  assert_results '.[2].model | .clusters == ["state"] and .weights == "school" and .subset == "union == 1" and .outcome == "wage"'
  assert_results 'map(select(.model.statistics.n_clusters == 24 and .line == 5)) | length == 2 and all(.kind == "model" and .model.captured != null)'
  assert_results 'map(select(.kind == "table") | .rows | map([.label, .values[0], .printed])) == [[["exact", 3.141592653589793, null], ["rounded", 0.25, ["0.25"]]]]'
}

test_r_hooks_change_neither_output_nor_random_numbers() {
  skip_unless_r_installed MASS && write_wages p/d.csv
  cat >p/main.R <<'R'
set.seed(1); d <- read.csv("d.csv")
summary(fit <- lm(wage ~ school, d[sample(240, replace = TRUE), ])); confint(fit); anova(fit); invisible(fit)
summary(MASS::polr(factor(school %% 3) ~ age, d)); chisq.test(d$union, d$school, simulate.p.value = TRUE)
saveRDS(d, path <- tempfile()); head(readRDS(path), 2); save(d, file = path); load(path)
tryCatch(print.default(stop("an argument failed")), error = conditionMessage); runif(1)
R
  audit_package
  assert_equal "$(cat "$run_directory/stdout.txt")" "$(cd p && Rscript main.R 2>/dev/null)"
  assert_json '.run.has_unseeded_draws == false'
}

test_fast_r_statistics_equal_those_of_the_generics() {
  skip_unless_r_installed && write_wages p/d.csv
  cat >p/main.R <<'R'
d <- read.csv("d.csv")
linear <- lm(wage ~ school + I(2 * school) + age, d, weights = school - 8)
gamma <- glm(wage ~ school, Gamma, d)
cat(sprintf("%.17g", c(coef(summary(linear))[3, 2], summary(linear)$adj.r.squared, BIC(linear), coef(summary(gamma))[2, 4], BIC(gamma))))
R
  audit_package
  assert_results '[.[0].rows[2].values[1], (.[0].model.statistics | .adj_r_squared, .bic), .[1].rows[1].values[3], .[1].model.statistics.bic] |
    [., ("'"$(cat "$run_directory/stdout.txt")"'" | split(" ") | map(tonumber))] | transpose | all(.[0] / .[1] - 1 | fabs < 1e-9)'
}

test_the_summary_of_a_stored_model_is_not_recorded_as_a_fit() {
  skip_unless_r_installed && mkdir p
  Rscript -e 'saveRDS(lm(weight ~ height, women), "p/fit.rds"); saveRDS(t.test(women$height), "p/test.rds")'
  echo 'summary(readRDS("fit.rds")); readRDS("test.rds")' >p/main.R
  audit_package
  assert_results 'map(.kind) | unique == ["table"]'
}

test_an_unseeded_r_bootstrap_is_bounded_and_reported() {
  skip_unless_r_installed && write_wages p/d.csv
  echo 'd <- read.csv("d.csv"); slopes <- replicate(150, coef(lm(wage ~ age, d[sample(240, replace = TRUE), ]))); lm(wage ~ age, d)' >p/main.R
  audit_package
  assert_json '.run.has_unseeded_draws and .run.dropped_result_count == 130 and (.summary | contains("results of 130 fits"))'
  assert_results 'length == 21'
}

test_python_results_are_recorded_with_their_labels_and_lines() {
  skip_unless_python_installed statsmodels && write_wages p/d.csv
  cat >p/main.py <<'PYTHON'
import multiprocessing, numpy as np, pandas as pd, scipy.stats, statsmodels.formula.api as smf
d = pd.read_csv("d.csv")
smf.logit("union ~ school", d).fit(disp=0).get_margeff()
scipy.stats.mannwhitneyu(d.wage, d.age)
print(d.head(), d.groupby("union").wage.agg(["mean", "std"]))
def fit_median(outcome): return smf.quantreg(f"{outcome} ~ age", d).fit().params.tolist()
with multiprocessing.get_context("fork").Pool(1) as pool: pool.map(fit_median, ["wage"])
np.random.rand()
PYTHON
  audit_package
  assert_results 'map([.kind, .model.estimator, .line]) == [["model", "logit", 3], ["model", "marginal_effects", 3],
    ["test", "Mann-Whitney U test", 4], ["table", null, 5], ["model", "quantile", 6]]'
  assert_json '.run.has_unseeded_draws'
}

test_malformed_results_are_ignored() {
  mkdir p && cat >p/main.py <<'PYTHON'
import json, os
valid = dict(kind="model", columns=["estimate"], labels=["x"], values=[1.5], statistic_names=[], statistics=[], is_fit=True, fit_key="")
lines = [json.dumps({**valid, **fields}) for fields in ({"values": [1, 2]}, {"kind": "other"}, {"statistics": [1]}, {"file": "/etc/x", "directory": "9"})]
with open("/capture/results/1", "w") as file: file.write("\n".join([*lines, lines[-1][:40]]))
os.symlink("/work/main.py", "/capture/results/2")
os.mkfifo("/capture/results/3")
PYTHON
  audit_package
  assert_results 'map([.file, .rows[0].values, .model.captured]) == [["", [1.5], null]]'
}

test_a_test_of_a_stored_model_is_not_recorded() {
  skip_unless_r_installed
  mkdir p && Rscript -e 'saveRDS(list(fit = lm(dist ~ speed, cars)), "p/stored.rds")'
  printf '%s\n' 'print(anova(readRDS("stored.rds")$fit))' 'print(anova(lm(mpg ~ wt, mtcars)))' >p/main.R
  audit_package
  assert_results 'map(select(.kind == "test").rows[0].label) == ["wt"]'
}
