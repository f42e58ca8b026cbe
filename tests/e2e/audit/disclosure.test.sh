# shellcheck shell=sh disable=SC2016 # single quotes hold jq filters
# Reports, plots and published files disclose no data row.

# create_fragile_study: ./s, whose result depends on the row labelled `Outlier Name`.
create_fragile_study() {
  create_study s
  printf '%s\n' plot,rain,crop a,1,3.1 b,2,2.9 c,3,3.2 d,4,2.8 e,5,3.1 'Outlier Name,20.37,17.23' >s/data.csv
  sed -i 's/reported: .*/reported: {estimate: "0.8"}/' s/claims.yaml
}

# save_plots FILE: verify ./s, and copy its plots.json to FILE.
save_plots() {
  assert_exit 0 referee verify s --json
  cp "$(jq -r .packet out)/plots.json" "$1"
}

test_plots_do_not_depend_on_the_order_of_rows() {
  create_study s
  printf 'claims:\n' >s/claims.yaml
  printf -- '- {id: %s, data: data.csv, method: %s, formula: ~ crop, reported: {n: 8}}\n' mean summary test t-test >>s/claims.yaml
  save_plots before.json
  { head -n 1 s/data.csv && tail -n +2 s/data.csv | sort -r; } >reversed.csv && mv reversed.csv s/data.csv
  save_plots after.json
  assert_json '.claims | length == 2' after.json
  cmp before.json after.json
}

test_plots_do_not_contain_the_extreme_values() {
  create_fragile_study
  save_plots plots.json
  assert_json '[.. | numbers | select((. - 20.37 | fabs) < 0.05 or (. - 17.23 | fabs) < 0.05)] == [] and .claims.rain.marked_bin != null' plots.json
}

test_the_report_names_a_row_by_its_line_and_not_its_label() {
  create_fragile_study
  assert_exit 0 referee audit s --json
  assert_json '.claims[0].robustness.crossing.label == "Outlier Name"'
  assert_contains "$(jq -r .report out)" 'row 6 (line 7 of data.csv)'
  assert_not_contains "$(jq -r .report out)" 'Outlier Name'
}

test_the_report_omits_the_value_that_the_canary_wrote() {
  create_study s
  assert_exit 0 referee audit s --json
  assert_contains "$(jq -r .report out)" '<code>crop</code> was changed in'
  assert_not_contains "$(jq -r .report out)" '>14.9<'
}

test_the_report_omits_the_leave_one_out_range_of_a_sum() {
  create_study s
  echo 'claims: [{id: sum, data: data.csv, method: summary, variant: sum, formula: ~ crop, reported: {estimate: 80.2}}]' >s/claims.yaml
  assert_exit 0 referee verify s --json
  assert_not_contains "$(jq -r .report out)" 'the estimate runs from'
}

test_the_report_omits_the_leave_one_out_range_of_a_mean_test() {
  create_study s
  echo 'claims: [{id: test, data: data.csv, method: t-test, formula: ~ crop, reported: {estimate: 10.025}}]' >s/claims.yaml
  assert_exit 0 referee verify s --json
  assert_json '.claims[0].robustness.loo_min != null'
  assert_not_contains "$(jq -r .report out)" 'the estimate runs from'
}

test_a_site_has_no_label_of_a_row() {
  create_fragile_study && create_registry
  advance_to_registered s
  assert_exit 0 referee site public
  grep -rq 'line 7 of data.csv' public || fail "the site does not have the result"
  assert_not_contains public 'Outlier Name'
}
