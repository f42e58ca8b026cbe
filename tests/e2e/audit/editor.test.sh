# shellcheck shell=sh disable=SC2016 # single quotes hold jq filters and Markdown
# shellcheck source=tests/e2e/descriptive_study.sh
. "$TEST_ROOT/e2e/descriptive_study.sh"

test_the_letter_has_a_misprint_a_figure_and_a_personal_column_but_no_value() {
  create_descriptive_study s
  sed -i 's/^| crop | [0-9.]*/| crop | 41.275/' s/paper.md
  printf '\n![Figure 1: Rain by plot](rain.svg)\n' >>s/paper.md
  echo 'open("rain.svg", "w").write("<svg/>")' >>s/fit.py
  printf 'id,email\n1,ann@example.org\n' >s/contacts.csv
  assert_exit 1 referee audit s --json
  assert_json '[.exhibits[] | [.name, .status, .scripts[0]]] == [["Table 1", "partial", "fit.py"], ["Figure 1", "full", "fit.py"]]'
  packet=$(jq -r .packet out)
  assert_contains "$packet/run/figures/rain.svg" '<svg/>'
  for private in "$HOME" ann@; do assert_not_contains "$packet/ledger.json" "$private"; done
  assert_exit 0 referee replay "$packet"
  assert_exit 0 referee letter "$packet"
  assert_contains out '1. Correct Table 1 or the code, since 1 number differs: `41.275`'
  assert_contains out '`contacts.csv` (`email`)'
}

test_a_readme_gives_the_same_checks_in_every_format() {
  create_study s && rm s/README.md && sed -i '/^paper/d' s/claims.yaml
  text='DATA AVAILABILITY: We collected data.csv. Run fit.py with Python 3, which takes a second.'
  list_outcomes() {
    assert_exit 0 referee audit s --no-canary --json
    jq -c '[.package_checks[] | select(.outcome != "passed").id]' out
    rm s/[Rr][Ee]*
  }
  echo "$text" >s/README.md && assert_equal "$(list_outcomes)" '["versions"]'
  printf '%s\r\n' "$text" | iconv -t UTF-16 >s/ReadMe.TXT && assert_equal "$(list_outcomes)" '["versions"]'
  python3 - "$text" <<'PYTHON'
import sys, zipfile
with zipfile.ZipFile("s/Readme.docx", "w") as document:
    document.writestr("word/document.xml", '<w:document xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main">'
                      f"<w:body><w:p><w:r><w:t>{sys.argv[1]}</w:t></w:r></w:p></w:body></w:document>")
PYTHON
  assert_equal "$(list_outcomes)" '["versions"]'
}

test_summarize_totals_the_coverage_of_a_batch() {
  create_descriptive_study s && mkdir -p results/a results/b
  assert_exit 0 referee audit s --json && cp out results/a/result.json
  jq '.numbers[0].status = "contradicted"' out >results/b/result.json
  jq -n '["a", "b", "absent"] | map({source: ., artifact: .})' >jobs.json
  assert_exit 0 referee summarize --batch jobs.json results
  assert_contains out "Total over the papers of 2 of 3 sources: 11 of 12 numbers confirmed, 1 differs."
  assert_exit 0 referee summarize --batch jobs.json results --json
  assert_json '.coverage.total == 12 and [.rows[][4:]] == [["6", "6", "0", "0"], ["6", "5", "1", "0"], ["", "", "", ""]]'
}
