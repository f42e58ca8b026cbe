# shellcheck shell=sh disable=SC2016 # single quotes hold jq filters and code

# write_script FILE LINE...: a script of the package ./p, which also has data/survey_results.csv.
write_script() {
  script=p/$1
  shift
  mkdir -p p/data "$(dirname "$script")" && printf 'x\n1.25\n' >p/data/survey_results.csv
  printf '%s\n' "$@" >"$script"
}

# assert_run FILTER: jq finds it true of the ledger's `run`.
assert_run() {
  assert_exit 1 referee audit p --json
  assert_json ".run | $1"
}

test_an_empty_setwd_is_filled_in() {
  skip_unless_installed Rscript
  for call in 'setwd()' 'setwd("")' 'setwd("path/to/replication")' 'setwd("<YOUR DIRECTORY>")'; do
    write_script code/main.R "$call" 'read.csv("data/survey_results.csv")'
    assert_run '.exit_code == 0 and .repairs.patches[0].after == "setwd(\"/work\")"'
  done
}

test_an_empty_chdir_in_a_notebook_is_filled_in() {
  write_script main.ipynb '{"cells": [{"cell_type": "code", "source": ["import os\n", "os.chdir(\"\")\n", "open(\"survey_results.csv\")"]}]}'
  assert_run '.exit_code == 0 and (.repairs.patches[0].after | contains("/work/data"))'
}

test_a_placeholder_in_a_variable_is_filled_in() {
  write_script main.py 'root = "/path/to/replication/"' 'open(root + "data/survey_results.csv")'
  assert_run '.exit_code == 0 and .repairs.patches[0].after == "root = \"/work/\""'
}

test_a_slightly_different_name_is_linked() {
  for name in Survey-Results survey_result survey_resluts; do
    write_script main.py 'import os' "open(os.path.join('data', '$name.csv'))"
    assert_run '.exit_code == 0 and any(.repairs.aliases[]; .target == "data/survey_results.csv")'
  done
}

test_a_name_that_differs_in_a_word_or_a_digit_is_not_linked() {
  for name in survey_results_clean survey_results2 survey_results_b survey; do
    write_script main.py "open('data/$name.csv')"
    assert_run '.exit_code == 1 and .repairs.aliases == []'
  done
}

test_a_name_with_two_similar_files_is_not_linked() {
  write_script main.py 'open("data/survey-results.csv")' && echo 2 >p/data/SurveyResults.csv
  assert_run '.exit_code == 1 and .repairs.aliases == []'
}

test_a_name_that_some_script_writes_is_not_linked() {
  write_script main.py 'open("data/survey-results.csv")'
  write_script scrape.py 'open("data/survey-results.csv", "w")'
  assert_run '.exit_code == 1 and .repairs.aliases == []'
}

test_a_computed_path_finds_a_decomposed_name() {
  write_script main.py 'open("data/" + "donn" + chr(233) + "es" + ".csv")'
  echo 1 >"p/data/$(printf 'donne\314\201es').csv"
  assert_run '.exit_code == 0 and (.repairs.aliases | length == 1)'
}

test_a_byte_order_mark_is_removed_from_an_r_script() {
  skip_unless_installed Rscript
  write_script main.R "$(printf '\357\273\277')d <- read.csv('data/survey_results.csv')"
  assert_run '.exit_code == 0 and .repairs.patches == [{file: "main.R", before: "\ufeff", after: ""}]'
}

test_an_absolute_path_in_the_r_profile_is_linked() {
  skip_unless_installed Rscript
  write_script code/main.R 'read.csv("data/survey_results.csv")'
  write_script .Rprofile 'setwd("C:/Users/author/study/")'
  assert_run '.exit_code == 0 and .repairs.aliases[0].path == "C:/Users/author/study"'
}

test_a_computed_output_directory_is_created() {
  write_script main.py 'import os' 'open("data/survey_results.csv")' 'base = os.path.join("out", "tables")' \
    'open(os.path.join(base, "one.txt"), "w").write("2.5")'
  assert_run '.exit_code == 0 and .written[0].path == "out/tables/one.txt"'
}

test_a_repair_applies_in_the_directory_of_its_step() {
  write_script a.py 'print(1)'
  write_script sub/b.py 'open("figures/f.txt", "w").write("2.5")'
  assert_exit 1 referee audit p --run 'python3 a.py && cd sub && python3 b.py' --json
  assert_json '.run | .exit_code == 0 and .written[0].path == "sub/figures/f.txt"'
}
