# shellcheck shell=sh disable=SC2016 # single quotes hold jq filters and code
# Whether the run computed a number, or only repeated it.
# shellcheck source=tests/e2e/stranger.sh
. "$TEST_ROOT/e2e/stranger.sh"

# write_study LINE...: the study's script is these lines. Its outcome is the sum of two other columns.
write_study() {
  create_study s
  awk -F, -v OFS=, 'NR == 1 { print $0, "early", "late"; next } { print $0, NR % 3, $3 - NR % 3 }' s/data.csv >data.csv && mv data.csv s
  printf '%s\n' 'import csv, json, statistics' 'def read_column(name, path="data.csv"): return [float(row[name]) for row in csv.DictReader(open(path))]' "$@" >s/fit.py
}
fit_from_parts='print("slope", statistics.linear_regression(read_column("rain"), list(map(sum, zip(read_column("early"), read_column("late"))))).slope)'

test_a_stored_result_does_not_hold_if_the_data_are_never_read() {
  write_study 'print("slope", json.load(open("stored.json"))["b"])' && echo '{"b": 2.004762}' >s/stored.json
  assert_exit 1 referee audit s --json && assert_json '.verdict == "unverifiable" and (.claims[0].explanation | contains("stored.json"))'
  assert_exit 1 referee audit s --no-canary --json && assert_json '.claims[0].explanation | contains("never reads data.csv")'
}

test_a_stored_result_does_not_hold_though_the_data_are_read() {
  write_study 'read_column("crop")' 'print("slope", read_column("rain", "stored.csv")[0])' && printf '%s\n' rain,age 2.004762,0.1 3.5,0.2 >s/stored.csv
  assert_exit 1 referee audit s --json && assert_json '.verdict == "unverifiable" and (.claims[0].explanation | contains("stored.csv"))'
}

test_a_stored_result_does_not_hold_where_the_canary_cannot_change_the_data() {
  write_study 'open("data.csv.gz", "rb").read()' 'print("slope", json.load(open("stored.json"))["b"])' && echo '{"b": 2.004762}' >s/stored.json
  gzip s/data.csv && sed -i 's/data.csv/data.csv.gz/' s/claims.yaml
  assert_exit 1 referee audit s --json && assert_json '.claims[0].explanation | contains("may have read it from stored.json")'
}

test_stored_draws_that_average_to_the_estimate_do_not_hold() {
  write_study 'read_column("crop")' 'print("slope", statistics.mean(read_column("rain", "draws.csv")))'
  { echo rain && for _ in $(seq 20); do printf '%s\n' 1.504762 2.504762; done; } >s/draws.csv
  assert_exit 1 referee audit s --json && assert_json '.verdict == "unverifiable" and (.claims[0].explanation | contains("draws.csv"))'
}

test_a_result_that_is_stored_beside_the_data_in_a_workspace_does_not_hold() {
  skip_unless_r_installed && create_study s && rm s/fit.py
  (cd s && Rscript -e 'd <- read.csv("data.csv"); slope <- coef(lm(crop ~ rain, d))[[2]]; save(d, slope, file = "work.RData")')
  printf '%s\n' 'load("work.RData")' 'print(slope)' >s/fit.R
  sed -i 's/data.csv/work.RData/; s/^run:.*/run: {command: [Rscript, fit.R]}/' s/claims.yaml
  assert_exit 1 referee audit s --json && assert_json '.verdict == "unverifiable" and (.claims[0].explanation | contains("nothing shows"))'
}

test_data_that_the_run_builds_from_raw_data_hold() {
  write_study 'rows = list(zip(read_column("rain", "raw.csv"), map(sum, zip(read_column("early", "raw.csv"), read_column("late", "raw.csv")))))' \
    'with open("data.csv", "w") as file: csv.writer(file).writerows([("rain", "crop"), *rows])' \
    'print("slope", statistics.linear_regression(read_column("rain"), read_column("crop")).slope)'
  cut -d , -f 2,4,5 s/data.csv >s/raw.csv
  assert_exit 0 referee audit s --json && assert_json '.claims[0].canary.outcome == "moved"'
}

test_an_outcome_that_the_script_parses_from_text_holds() {
  write_study 'crop = [float(row["note"].split()[0]) for row in csv.DictReader(open("data.csv"))]' \
    'print("slope", statistics.linear_regression(range(1, 9), crop).slope)'
  awk -F, -v OFS=, '{ print $0, NR == 1 ? "note" : $3 " kg" }' s/data.csv >data.csv && mv data.csv s
  assert_exit 0 referee audit s --json && assert_json '.claims[0].canary.outcome == "moved"'
}

test_an_outcome_that_the_script_makes_from_other_columns_holds() {
  write_study "$fit_from_parts"
  assert_exit 0 referee audit s --json && assert_json '.claims[0].canary | .outcome == "moved" and (.explanation | contains("every column"))'
  assert_exit 0 referee replay "$(jq -r .packet out)"
}

test_such_a_script_is_not_accused_if_it_stops_on_changed_data() {
  write_study 'if sum(read_column("rain")) != 36: raise SystemExit(1)' "$fit_from_parts"
  assert_exit 1 referee audit s --json && assert_json '.verdict == "unverifiable"'
}

test_a_number_that_outlasts_a_change_to_every_column_is_hard_coded() {
  write_study 'read_column("crop")' 'print("slope", 4.009524 / 2)'
  assert_exit 1 referee audit s --json && assert_json '.verdict == "failed" and .claims[0].canary.outcome == "hard-coded"'
}

test_a_misprinted_odds_ratio_fails() {
  skip_unless_r_installed && write_wages p/d.csv
  printf '%s\n' 'm <- glm(union ~ school + age + wage, binomial, read.csv("d.csv")); table <- exp(cbind(coef(m), confint.default(m)))[-1, ]' \
    'cat(sprintf("| %s | %.3f | [%.3f, %.3f] |\n", rownames(table), table[, 1], table[, 2], table[, 3]), sep = "")' >p/fit.R
  { printf '%s\n' 'Table 1. Logistic regression' '' '| | OR | 95% CI |' '|---|---|---|' && (cd p && Rscript fit.R); } >paper.md
  assert_exit 0 referee audit p --paper paper.md
  sed -i 's/^| wage | 1/| wage | 4/' paper.md
  assert_exit 1 referee audit p --paper paper.md --json && assert_json '[.claims[] | select(.verdict == "failed") | .term] == ["wage"]'
}

test_models_past_the_limit_are_counted() {
  skip_unless_r_installed && write_wages p/d.csv
  echo 'd <- read.csv("d.csv"); for (i in 1:101) lm(wage ~ school, d[-i, ])' >p/fit.R
  assert_exit 1 referee audit p --json && assert_json '.summary | contains("fitted 101 models, of which referee kept 60 for a refit")'
  assert_contains err 'fitted 101 models'
}

test_the_canary_changes_binary_data_as_r_reads_them() {
  skip_unless_r_installed haven openxlsx && write_wages d.csv && mkdir p
  Rscript -e 'd <- read.csv("d.csv"); saveRDS(d[1:200, ], "p/d.rds"); saved <- d[21:240, ]; save(saved, file = "p/d.RData")
    openxlsx::write.xlsx(d[11:230, ], "p/d.xlsx"); haven::write_sav(d[1:180, ], "p/d.sav")'
  cat >p/fit.R <<'R'
load("d.RData")
tables <- sapply(list(readRDS("d.rds"), saved, openxlsx::read.xlsx("d.xlsx"), haven::read_sav("d.sav")),
  function(d) c(t(coef(summary(lm(wage ~ school, d)))[, 1:2])))
cells <- matrix(sprintf(c("%.4f", "(%.4f)"), tables), 4)
cat("| | (1) | (2) | (3) | (4) |", paste("|", c("Constant", "", "school", ""), "|", apply(cells, 1, paste, collapse = " | "), "|"), sep = "\n")
R
  { printf 'Table 1. Wages\n\n' && (cd p && Rscript fit.R) && printf '\nStandard errors in parentheses.\n'; } >paper.md
  assert_exit 0 referee audit p --paper paper.md --json
  assert_json '(.claims | length == 8 and all(.canary.outcome == "moved")) and ([.canary_changes[].file] | sort == ["d.RData", "d.rds", "d.sav", "d.xlsx"])'
}

test_a_declared_claim_on_binary_data_holds_only_if_its_number_moves() {
  skip_unless_r_installed && create_study s && rm s/fit.py
  (cd s && Rscript -e 'saveRDS(read.csv("data.csv"), "data.rds")' && rm data.csv)
  sed -i 's/data.csv/data.rds/; s/^run:.*/run: {command: [Rscript, fit.R]}/' s/claims.yaml
  echo 'd <- readRDS("data.rds"); cat("slope", cov(d$rain, d$crop) / var(d$rain))' >s/fit.R
  assert_exit 0 referee audit s --json && assert_json '.claims[0].canary.outcome == "moved"'
  echo 'd <- readRDS("data.rds"); cat("slope", 421 / 210)' >s/fit.R
  assert_exit 1 referee audit s --json && assert_json '.verdict == "unverifiable"'
}

test_the_canary_changes_binary_data_as_pandas_reads_them() {
  skip_unless_python_installed statsmodels && write_wages d.csv && mkdir p
  /usr/bin/python3 -c 'import pandas; pandas.read_csv("d.csv").to_pickle("p/d.pkl")'
  cat >p/main.py <<'PYTHON'
import pandas as pd, statsmodels.formula.api as smf
fit = smf.ols("wage ~ school + age", pd.read_pickle("d.pkl")).fit()
for term in ("school", "age"): print(f"| {term} | {fit.params[term]:.4f} |\n| | ({fit.bse[term]:.4f}) |")
PYTHON
  { printf 'Table 1. Wages\n\n| | (1) |\n' && (cd p && /usr/bin/python3 main.py) && printf '\nStandard errors in parentheses.\n'; } >paper.md
  assert_exit 0 referee audit p --paper paper.md --json && assert_json '.claims | length == 2 and all(.canary.outcome == "moved")'
}
