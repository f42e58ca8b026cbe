# shellcheck shell=sh disable=SC2016,SC2034,SC2120 # single quotes hold jq filters and code; the suites use the variables
# Small packages with an error in their code.
# shellcheck source=tests/e2e/stranger.sh
. "$TEST_ROOT/e2e/stranger.sh"

read_data='d <- read.csv("data.csv")'
print_fit='print(coef(summary(lm(crop ~ rain, d))))'
python_imports='import pandas as pd, statsmodels.formula.api as smf'
python_fit='print(smf.ols("crop ~ rain", d).fit().params)'

# write_package SCRIPT LINE...: a package whose paper has the right slope of crop on rain.
write_package() {
  case $1 in *.py | *.ipynb) skip_unless_python_installed statsmodels pandas ;; *) skip_unless_r_installed knitr ;; esac
  if [ ! -d p ]; then
    create_study p && rm p/fit.py p/claims.yaml p/README.md
    echo 'Crops rose with rain (b = 2.005, SE = 0.025, n = 8).' >p/paper.md
  fi
  script=p/$1
  shift
  printf '%s\n' "$@" >"$script"
}
audit_package() { assert_exit 1 referee audit p --json "$@"; }
assert_claim_holds() { assert_json '.verdict == "unverifiable" and (.claims | length == 1 and .[0].verdict == "reproduced")'; }
assert_claim_depends_on() {
  assert_json ".claims | length == 1 and .[0].verdict == \"unverifiable\" and (.[0].explanation | contains(\"failed statement at $1\"))"
}
assert_claim_is_unconfirmed() { assert_json '.claims[0] | .verdict == "unverifiable" and (.explanation | contains("did not confirm"))'; }

# write_wrong_table LINE: the paper's slope is not the model's, and the script starts with LINE.
write_wrong_table() {
  skip_unless_r_installed && write_wages p/d.csv
  printf '%s\n' 'd <- read.csv("d.csv")' "$1" 'table <- coef(summary(lm(wage ~ school + age + union, d)))' \
    'cat(sprintf("| %s | %.3f |\n| | (%.3f) |\n", rownames(table), table[, 1], table[, 2]), sep = "")' >p/fit.R
  write_paper_from stdout.txt && sed -i 's/^| age | .*/| age | 0.777 |/' paper.md
  audit_package --paper paper.md
}
