# shellcheck shell=sh disable=SC2016,SC2119,SC2154 # single quotes hold jq filters, R and shell; broken_package.sh sets variables
# Errors that the package's own code passes over, and the indirect ways in which a failure reaches a model.
# shellcheck source=tests/e2e/broken_package.sh
. "$TEST_ROOT/e2e/broken_package.sh"

test_an_error_that_a_shell_script_ignores_is_a_failure() {
  write_package clean.R 'write.csv(absent(), "data.csv")' && write_package clean.py 'absent().to_csv("data.csv")'
  write_package fit.R "$read_data" "$print_fit"
  for command in 'Rscript clean.R' 'python3 clean.py'; do
    write_package all.sh "$command" 'Rscript fit.R'
    audit_package --run 'sh all.sh' && assert_claim_is_unconfirmed && assert_json '.run.as_submitted | contains("ignored an error")'
  done
}

test_an_error_that_a_chunk_option_ignores_is_a_failure() {
  write_package fit.Rmd '```{r, error = TRUE}' "$read_data" 'd <- absent(d)' "$print_fit" '```'
  audit_package && assert_claim_is_unconfirmed
}

test_a_missing_interpreter_that_a_shell_script_ignores_is_a_failure() {
  write_package all.sh 'stata-mp -b do clean.do' 'Rscript fit.R' && write_package fit.R "$read_data" "$print_fit"
  audit_package --run 'sh all.sh' && assert_json '.run.summary | contains("stata-mp")'
}

test_an_error_that_the_code_handles_is_no_failure() {
  write_package fit.R 'try(absent(), silent = TRUE)' 'sapply("stats", require, character = TRUE)' 'system("Rscript -e \"stop()\"")' "$read_data" "$print_fit"
  assert_exit 0 referee audit p
}

test_a_script_that_a_notebook_runs_is_run() {
  write_package clean.py 'd = d[d.absent > 0]'
  write_package fit.ipynb "$(jq -n '{cells: [$ARGS.positional[] | {cell_type: "code", source: .}]}' --args "$python_imports" \
    'd = pd.read_csv("data.csv")' '%run -i clean.py' "$python_fit")"
  audit_package --run 'notebook fit.ipynb' && assert_claim_is_unconfirmed
}

test_taint_passes_through_attach() {
  write_package fit.R "$read_data" 'd <- absent(d)' 'attach(d)' 'print(coef(summary(lm(crop ~ rain))))'
  audit_package && assert_claim_is_unconfirmed
}

test_a_failed_method_taints_its_object() {
  write_package fit.py "$python_imports" 'class Study:' '    d = pd.read_csv("data.csv")' '    def clean(self): self.d = self.d[self.d.absent]' \
    '    def show(self): print(smf.ols("crop ~ rain", self.d).fit().params)' 'study = Study()' 'study.clean()' 'study.show()'
  audit_package && assert_claim_is_unconfirmed
}

test_a_failed_change_of_directory_taints_a_file_name_that_occurs_twice() {
  write_package fit.R 'setwd(absent())' "$read_data" "$print_fit" && mkdir p/new && echo plot,rain,crop >p/new/data.csv
  audit_package && assert_claim_is_unconfirmed
}

test_a_mismatch_on_a_file_with_a_similar_name_does_not_fail() {
  write_wrong_table '' && assert_json '.counts.failed == 1'
  mv p/d.csv p/country_data.csv && sed -i 's/"d.csv/"county_data.csv/' p/fit.R
  audit_package --paper paper.md && assert_json '.counts.failed == 0 and any(.claims[]; .explanation | contains("may hold other data"))'
}
