# shellcheck shell=sh

# audit_swiss_table EXIT_CODE ROWS: audit a table of two models of R's swiss data, whose last rows are ROWS.
audit_swiss_table() {
  skip_unless_installed Rscript
  mkdir study
  printf '%s\n' 'print(summary(lm(Fertility ~ Education + Catholic, swiss)))' \
    'print(summary(lm(Fertility ~ Education, swiss[1:30, ])))' >study/analysis.R
  cat >paper.tex <<END
\\begin{table}\\caption{Fertility}\\begin{tabular}{lcc}
 & (1) & (2) \\\\
Education & -0.788 (0.129) & -0.755 (0.344) \\\\
Catholic & 0.111 (0.030) & \\\\
Constant & 74.234 (2.352) & 78.602 (3.725) \\\\
$2
\\end{tabular}\\end{table}
END
  assert_exit "$1" referee audit study --paper paper.tex --no-canary --json
}

test_a_sample_size_that_spans_two_models_is_not_confirmed_by_one() {
  audit_swiss_table 1 'Observations & \multicolumn{2}{c}{47}'
  assert_json '[.numbers[] | select(.status != "recomputed") | .text] == ["47"]'
}

test_an_r_squared_that_repeats_the_adjusted_one_is_not_confirmed() {
  # shellcheck disable=SC2016 # TeX mathematics
  audit_swiss_table 1 'R$^2$ & 0.555 & \\ Adjusted R$^2$ & 0.555 &'
  assert_json '[.numbers[] | select(.text == "0.555") | .status] == ["contradicted", "regenerated"]'
}
