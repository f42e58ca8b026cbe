# shellcheck shell=sh disable=SC2016 # single quotes hold jq filters
# shellcheck source=tests/e2e/descriptive_study.sh
. "$TEST_ROOT/e2e/descriptive_study.sh"

get_crop_mean() { awk -F ' [|] ' '/crop/ { print $2 }' s/paper.md; }
misprint_crop_mean() { sed -i "s/$(get_crop_mean)/41.275/" s/paper.md; }

test_a_table_that_the_code_prints_is_regenerated() {
  create_descriptive_study s
  assert_exit 0 referee audit s --json
  assert_json '.verdict == "regenerated" and .tables[0].regenerated == 6 and .numbers[0].source.file == "stdout"'
  packet=$(jq -r .packet out)
  assert_exit 0 referee replay "$packet"
  assert_exit 1 referee tool verdict --packet "$packet" --fail-on regenerated
}

test_a_misprint_fails_at_its_own_cell() {
  create_descriptive_study s && misprint_crop_mean
  assert_exit 1 referee audit s --json
  assert_json '[.claims[] | select(.verdict == "failed").id] == ["table-1-1-crop"] and .coverage.regenerated == 5'
}

test_a_number_that_is_typed_in_the_code_is_not_regenerated() {
  create_descriptive_study s
  sed -i "s/statistics.mean(values)/$(get_crop_mean) if name == 'crop' else &/" s/fit.py
  assert_exit 1 referee audit s --json
  assert_json '[.numbers[] | select(.status != "regenerated").reason] == ["typed_in_script"]'
}

test_a_difference_that_changes_between_runs_is_not_a_contradiction() {
  create_descriptive_study s
  sed -i "s/^import csv/&, random/; s/statistics.mean(values)/& + (1 + random.random() if name == 'crop' else 0)/" s/fit.py
  assert_exit 1 referee audit s --json
  assert_json '.verdict == "unverifiable" and any(.numbers[]; .reason == "nondeterministic")'
}

test_a_table_from_a_stale_cache_is_not_regenerated() {
  create_descriptive_study s && mv s/data.csv s/cache.csv && head -n 30 s/cache.csv >s/data.csv
  sed -i 's/^import csv/&, os/; s/open("data.csv")/open("cache.csv")/
    1a if not os.path.exists("cache.csv"):\n    open("cache.csv", "w").write(open("data.csv").read())' s/fit.py
  assert_exit 1 referee audit s --json
  assert_json '.verdict == "unverifiable" and all(.numbers[]; .reason == "stale_cache")'
}

test_deposited_outputs_are_compared_and_decide_nothing() {
  create_descriptive_study s && (cd s && python3 fit.py >table.md) && misprint_crop_mean
  echo 'raise SystemExit(1)' >s/fit.py
  assert_exit 1 referee audit s --json
  assert_json '.verdict == "unverifiable" and .coverage.unchecked == 6 and .deposited == {agreeing: 5, differing: 1}'
}

test_copying_the_inferred_claims_into_the_package_changes_no_verdict() {
  create_descriptive_study s && misprint_crop_mean
  assert_exit 1 referee audit s --json && cp "$(jq -r .packet out)/claims.yaml" s
  assert_exit 1 referee audit s --json
  assert_json '.verdict == "failed" and .source.claims_outdated == false'
}

test_inferred_claims_are_out_of_date_once_the_paper_is_corrected() {
  create_descriptive_study s && cp s/paper.md correct.md && misprint_crop_mean
  assert_exit 1 referee audit s --json && cp "$(jq -r .packet out)/claims.yaml" s && cp correct.md s/paper.md
  assert_exit 0 referee audit s --json
  assert_json '.fixes | any(contains("claims.yaml, which is out of date"))'
}

test_an_assertion_about_the_data_does_not_stop_the_run_on_changed_data() {
  create_descriptive_study s
  sed -i '2a assert sum(float(row["crop"]) for row in rows) < 1500' s/fit.py
  assert_exit 0 referee audit s --json
  assert_exit 0 jq -e '.exit_code == 0' "$(jq -r .packet out)/all-columns.json"
}

test_a_table_is_regenerated_if_the_code_rejects_changed_data_and_no_input_has_its_numbers() {
  create_descriptive_study s
  sed -i '2a if sum(float(row["crop"]) for row in rows) > 1500: raise SystemExit(1)' s/fit.py
  assert_exit 0 referee audit s --json
  assert_json '.coverage.regenerated == 6 and (.summary | contains("not shown to follow"))'
}

test_a_table_that_is_formatted_from_stored_values_is_not_regenerated() {
  create_descriptive_study s
  awk -F ' [|] ' '/^[|] [a-z]/ { printf "%s %.7f %.7f\n", substr($1, 3), $2 / 100, $3 / 100 }' s/paper.md >s/saved.txt
  cat >s/fit.py <<'PYTHON'
print("| | Mean | SD |\n|---|---|---|")
for name, mean, sd in map(str.split, open("saved.txt")):
    print(f"| {name} | {100 * float(mean):.3f} | {100 * float(sd):.3f} |")
PYTHON
  assert_exit 1 referee audit s --json
  assert_json '.coverage.total == 6 and all(.numbers[]; .reason == "possibly_stored" and .detail == "saved.txt")'
}

test_a_table_that_the_code_writes_to_a_word_file_is_regenerated() {
  create_descriptive_study s
  cat >s/fit.py <<'PYTHON'
import csv, statistics, zipfile
rows = list(csv.DictReader(open("data.csv")))
table = [["", "Mean", "SD"]]
for name in rows[0]:
    values = [float(row[name]) for row in rows]
    table.append([name, f"{statistics.mean(values):.3f}", f"{statistics.stdev(values):.3f}"])
cell = "<w:tc><w:p><w:r><w:t>{}</w:t></w:r></w:p></w:tc>".format
body = "".join("<w:tr>" + "".join(map(cell, row)) + "</w:tr>" for row in table)
namespace = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
with zipfile.ZipFile("table.docx", "w") as document:
    document.writestr("word/document.xml", f'<w:document xmlns:w="{namespace}"><w:body><w:tbl>{body}</w:tbl></w:body></w:document>')
PYTHON
  assert_exit 0 referee audit s --json
  assert_json '.coverage.regenerated == 6 and .numbers[0].source.file == "table.docx"'
}

test_a_table_from_a_stale_cache_with_a_computed_name_is_not_regenerated() {
  create_descriptive_study s
  sed -i 's/^import csv/&, os, pickle/; s/^rows = .*/path = "rows" + ".pkl"\nif not os.path.exists(path):\n    pickle.dump(list(csv.DictReader(open("data.csv"))), open(path, "wb"))\nrows = pickle.load(open(path, "rb"))/' s/fit.py
  (cd s && python3 fit.py >/dev/null && sed -i '31,$d' data.csv)
  assert_exit 1 referee audit s --json
  assert_json '.coverage.total == 6 and all(.numbers[]; .reason == "stale_cache")'
}

test_summarize_totals_the_coverage_of_a_directory_of_results() {
  create_descriptive_study s && mkdir results
  assert_exit 0 referee audit s --json && cp out results/first.json && cp out results/second.json
  assert_exit 0 referee summarize results --json
  assert_json '[.rows[][0]] == ["first", "second"] and .coverage.regenerated == 12'
}
