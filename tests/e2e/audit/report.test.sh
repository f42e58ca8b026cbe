# shellcheck shell=sh disable=SC2016 # single quotes hold jq filters and LaTeX

# check_report SCENARIO: opens the report of the audit in the file `out`.
check_report() {
  node "$TEST_ROOT/e2e/report_browser.js" "$1" "file://$(jq -r .report out)"
}

test_a_pdf_is_handed_back_with_its_misprint_marked() {
  skip_unless_browser_installed && skip_unless_installed Rscript && skip_unless_installed pdftoppm
  assert_exit 1 referee audit "$TEST_ROOT/samples/street-trees" --json
  check_report checkMarkedPdf
}

test_a_wrong_n_is_filed_under_its_own_row() {
  skip_unless_browser_installed && skip_unless_installed Rscript
  sed 's/0\.221/0.212/; s/& 240               & 240               & 240/\& 240 \& 204 \& 240/' \
    "$TEST_ROOT/samples/street-trees/paper/paper.tex" >paper.tex
  assert_exit 1 referee audit "$TEST_ROOT/samples/street-trees" --paper paper.tex --json
  check_report checkWrongSampleSize
}

test_a_sideways_table_is_shown_upright_with_its_marks() {
  skip_unless_browser_installed && skip_unless_installed pdflatex && skip_unless_installed pdftoppm
  table='\begin{tabular}{l@{\hspace{3cm}}r@{\hspace{3cm}}r} Variable & Price & Entry\\[1cm]
    Subsidy & 0.412 & 0.310\\[1cm] Distance & 0.052 & 2.077\\[1cm] Income & 20.15 & 0.190\end{tabular}'
  printf '%s\n' '\documentclass{article}\usepackage{graphicx}\pagestyle{empty}\begin{document}' \
    "\\rotatebox{90}{\\parbox{12cm}{Table 1: Prices\\par $table}}\\newpage" \
    "\\rotatebox{270}{\\parbox{12cm}{Table 2: Prices\\par $table}}" '\end{document}' >paper.tex
  pdflatex -interaction batchmode -halt-on-error paper.tex >/dev/null
  create_study s && assert_exit 1 referee verify s --paper paper.pdf --json
  check_report checkSidewaysTables
}

test_a_paper_of_5000_numbers_can_be_searched_and_its_text_stays_text() {
  skip_unless_browser_installed
  awk 'BEGIN {
    print "It rose, b = 2.00, SE = 0.025, n = 8."
    for (table = 1; table <= 20; table++) {
      printf "\nTable %d: Means\n\n| Variable | A | B | C | D | E |\n|---|---|---|---|---|---|\n", table
      for (row = 1; row <= 50; row++) {
        printf "| %s |", row == 50 ? "\\<img src=x onerror=alert(x)\\>" : sprintf("Item %c%c", 65 + row / 26, 97 + row % 26)
        for (column = 1; column <= 5; column++) printf " %d.%02d%d |", table, row, column
        print ""
      }
    }
  }' >paper.md
  create_study s && assert_exit 0 referee verify s --paper paper.md --json
  check_report checkLongPaper
}

test_the_terminal_summary_leads_with_the_findings_and_omits_a_long_list() {
  create_study s
  for i in $(seq 30); do
    echo "  - {id: c$i, data: data.csv, method: ols, formula: crop ~ rain, reported: {estimate: $([ "$i" = 27 ] && echo 2.50 || echo 2.00)}}"
  done >>s/claims.yaml
  assert_exit 1 referee verify s
  assert_equal "$(head -n 1 out)" '30 of 31 claims confirmed, 1 failed.'
  assert_contains out 'estimate 2.50 (but recomputed' && assert_contains out 'The report has 30 more claims.'
}
