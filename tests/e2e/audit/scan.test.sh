# shellcheck shell=sh disable=SC2016 # single quotes hold jq filters and LaTeX

run_latex() { pdflatex -interaction batchmode -halt-on-error "$1" >/dev/null || fail "$(tail -n 20 "${1%.tex}.log")"; }
format_document() { printf '%s\n' '\documentclass{article}\usepackage{graphicx}\begin{document}' "$@" '\end{document}'; }
right='It held, t(28) = 2.20, p = .036.'
wrong='It failed, t(44) = 1.71, p = .03.'

test_tables_and_sentences_that_latex_typeset_are_read_cell_for_cell() {
  skip_unless_installed pdflatex && skip_unless_installed pdftotext
  for layout in '1 onecolumn' '2 twocolumn' '3 12pt'; do
    # shellcheck disable=SC2086 # a seed and an option
    python3 "$TEST_ROOT/e2e/typeset.py" $layout >truth.json
    run_latex paper.tex
    for paper in paper.tex paper.pdf; do
      assert_exit 0 referee scan $paper --json
      jq --slurpfile truth truth.json '[.results[] | select(.table) | {table: .table.name, column: .table.column} +
        if .estimate then {row: .table.row[:3], estimate, std_error, statistic, p, stars: (if .p then null else .stars // "" end)} else {n, r_squared} end
        | with_entries(select(.value))] as $read | ($truth[0] | map(select(.row == "Con") |= del(.stars))) as $truth
        | ($read | map(select(.row == "Con") |= del(.stars))) as $read | {missed: ($truth - $read), wrong: ($read - $truth)}' out >differences.json
      assert_json '. == {missed: [], wrong: []}' differences.json
      assert_json '[.results[] | select(.statistic and .p and (.table | not)) | [.test, .df, .statistic, .p, .consistent]] | length >= 34 and unique ==
        [["F", ["3", "96"], "5.47", ".002", true], ["chi2", ["3"], "48.60", "1.59e-10", true], ["t", ["28"], "-2.20", ".036", true]]'
    done
    assert_json 'all(.results[].where; .page > 0 and .box.left < .box.right and .box.top < .box.bottom)'
  done
}

test_a_scanned_or_broken_paper_is_unread_and_never_clean() {
  skip_unless_installed pdflatex && skip_unless_installed pdftotext
  format_document "$wrong" >text.tex && run_latex text.tex && pdftoppm -r 40 -png -singlefile text.pdf page
  picture='\noindent\makebox[0pt][l]{Stamp}\smash{\raisebox{-22cm}{\includegraphics[width=20cm]{page}}}'
  format_document "$picture" >scanned.tex && run_latex scanned.tex
  format_document "$right \\newpage $picture" >half.tex && run_latex half.tex
  head -c 3000 text.pdf >cut.pdf && printf '%%PDF-1.4\n%%%%EOF\n' >hollow.pdf && echo "$right" >not.docx && : >empty.txt && printf 'caf\351' >latin.txt
  for paper in scanned.pdf cut.pdf hollow.pdf not.docx empty.txt latin.txt absent.md; do
    assert_exit 2 referee scan $paper --json
    assert_json '.results == [] and (.papers[0].unread | length > 10)'
  done
  assert_exit 1 referee scan half.pdf && assert_contains out 'these pages are images: 2'
  echo "$right" >right.txt
  assert_exit 1 referee scan right.txt cut.pdf --csv && assert_contains out 'Not read'
}

test_word_is_read_with_its_changes_accepted_and_its_symbols() {
  python3 - <<'PYTHON'
import zipfile
run = lambda text, style="": f'<w:r><w:rPr>{style}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'
raised = '<w:vertAlign w:val="superscript"/>'
cell = lambda *lines: "<w:tc>" + "".join(f"<w:p>{run(line)}</w:p>" for line in lines) + "</w:tc>"
body = ('<w:p><w:r><w:sym w:font="Symbol" w:char="F063"/></w:r>' + run("2", raised) + run("(1) = 4.") + "<w:del><w:r><w:delText>11</w:delText></w:r></w:del>"
  + f"<w:ins>{run('90')}</w:ins>" + run(", p = .03") + run("7", raised) + f"</w:p><w:p>{run('Table 3. Pay')}</w:p><w:tbl><w:tr>" + cell("Age") + cell("0.42***", "(0.35)")
  + "</w:tr><w:tr>" + cell("N") + cell("1,200") + f"</w:tr></w:tbl><w:p>{run('Standard errors in parentheses. *** p &lt; .01')}</w:p>")
with zipfile.ZipFile("paper.docx", "w") as package:
    package.writestr("word/document.xml", f'<w:document xmlns:w="w"><w:body>{body}</w:body></w:document>')
PYTHON
  assert_exit 1 referee scan paper.docx --json
  assert_json '.results | map([.test, .statistic // .estimate // .n, .p // .std_error, .consistent, .table.name])
    == [["chi2", "4.90", ".03", true, null], ["coefficient", "0.42", "0.35", false, "Table 3"], ["n", "1200", null, null, "Table 3"]]'
}

test_a_worksheet_is_read_as_its_formats_display_it() {
  skip_unless_installed Rscript
  Rscript -e 'library(openxlsx); book <- createWorkbook(); addWorksheet(book, "Pay")
    writeData(book, 1, "Wages", 2, 1); writeData(book, 1, data.frame(term = c("Age", "Sex"), b = c(-0.4249, 1), se = 0.125), 2, 3)
    addStyle(book, 1, createStyle(numFmt = "0.00"), 4:5, 3); saveWorkbook(book, "table.xlsx")'
  assert_exit 0 referee scan table.xlsx --json
  assert_json '.tables | map([.name, .caption, (.rows[] | [.label, .cells[].text])])
    == [["Pay", "Wages", ["Age", "-0.42", "0.125"], ["Sex", "1.00", "0.125"]]]'
}

test_offsets_and_digests_lead_back_to_the_text() {
  printf 'Título\n\n%s\n' "$right" >paper.md
  assert_exit 0 referee scan paper.md --json
  excerpt=$(referee scan paper.md --text | head -c "$(jq '.results[0].where.end' out)" | tail -c "$(jq '.results[0].where | .end - .start' out)")
  assert_equal "$excerpt" 't(28) = 2.20, p = .036'
  assert_json ".results[0].where | .line == 3 and .sha256 == \"$(printf %s "$excerpt" | sha256sum | cut -c 1-64)\""
}

test_latex_reads_only_inputs_near_the_paper_and_ends_whatever_its_macros() {
  mkdir -p project/paper project/tables && echo "$wrong" >private.tex && echo "$right" >project/tables/one.tex
  ln -s ../../private.tex project/paper/link.tex
  format_document '\input{../tables/one} \input{../../private} \input{link} \def\a{\a x}\a' >project/paper/main.tex
  assert_exit 1 referee scan project/paper/main.tex --json
  assert_json '(.results | map(.where.file)) == ["../tables/one.tex"] and (.papers[0].gaps | length == 2)'
  format_document '\def\a#1{\a{#1x}\a{#1y}}\a{}' >bomb.tex
  assert_exit 2 referee scan bomb.tex && assert_contains out 'expand to over 50 times its size'
}

test_a_papers_text_stays_text_in_csv_and_in_the_report() {
  create_study s
  printf '%s\n' "<script>alert(1)</script> $wrong It rose, b = 2.00, SE = 0.025, n = 8." '' 'Table 1. Pay' '=cmd()    0.42**' '          (0.15)' >paper.txt
  assert_exit 1 referee scan paper.txt --csv && assert_contains out ",'=cmd(),"
  assert_exit 0 referee verify s --paper paper.txt --json
  assert_json '.summary | contains("1 inconsistent")'
  report=$(jq -r .report out)
  assert_not_contains "$report" '<script>alert' && assert_contains "$report" 'It rose, <mark>b = 2.00, SE = 0.025, n = 8</mark>'
}

# anchor_claim KEYS: the usual study's claim, with more keys, held to $paper.
anchor_claim() {
  [ -d s ] || create_study s
  echo "claims: [{id: c, data: data.csv, method: ols, formula: crop ~ rain, $1}]" >s/claims.yaml
  referee verify s ${paper:+--paper "$paper"} --json 2>err | jq '.claims[0]' >out
}

test_a_claim_is_anchored_only_where_the_paper_prints_it() {
  skip_unless_installed pdflatex && skip_unless_installed pdftotext
  anchor_claim 'reported: {estimate: 2.00}' && assert_json '.verdict == "reproduced" and .anchor.status == "transcription"'
  format_document 'Another page has 2.005 on it.\newpage Each efficient day of rain added 2.00 tons (SE 0.025), and the drought $-2.0$.' >paper.tex && run_latex paper.tex
  paper=paper.pdf
  anchor_claim 'quote: Each efficient day of rain added 2.00 tons, page: 2, reported: {estimate: 2.00, std_error: .025}'
  assert_json '.verdict == "reproduced" and (.anchor | .status == "anchored" and .where.page == 2 and .where.box != null)'
  anchor_claim 'quote: added 2.00 tons, where: p. 1, reported: {estimate: 2.00}' && assert_json '.anchor.explanation == "The quote is on page 2, not on page 1."'
  for keys in 'quote: rain added 2.0, reported: {estimate: 2.00}' 'quote: rain took 2.00 tons, reported: {estimate: 2.00}' 'quote: added 2.00 tons, reported: {estimate: 2.005}'; do
    anchor_claim "$keys" && assert_json '.anchor.status == "unanchored" and .anchor.where == null'
  done
  anchor_claim 'reported: {estimate: 2.0, std_error: 0.025}' && assert_json '.verdict == "unverifiable" and .anchor.not_printed == ["estimate"]'
  paper=paper.md
  for text in 'Rain, b = 0.025, SE = 2.00.' 'b = 3.10, SE = 0.025. See Section 2.00.' 'Rain, b = 2.00, SE = 0.90. Sun, b = 1.00, SE = 0.025.' \
    'It rose by 9.50 tons.' 'b = 9.50, SE = 0.025. ![x](a.png){width=2.00in}'; do
    echo "$text" >paper.md
    anchor_claim 'reported: {estimate: 2.00, std_error: 0.025}' && assert_json '.verdict == "unverifiable" and .anchor.status == "unanchored"'
  done
  paper=paper.pdf
  anchor_claim 'reported: {estimate: 2.00, df: 6}' && assert_json '.verdict == "reproduced" and (.explanation | contains("does not print the df 6"))'
}

# set_proposals QUOTE STATISTIC...: the stand-in's answer has a t test with p .03 for each pair.
set_proposals() {
  jq -n '$ARGS.positional | {answer: {results: [range(0; length; 2) as $i | {quote: .[$i], page: null, test: "t", df: ["44"], statistic_relation: "=",
    statistic: .[$i + 1], p_relation: "=", p: ".03", estimate: null, std_error: null, ci_low: null, ci_high: null, n: null}]}}' --args "$@" >provider/plan.json
}

test_a_model_only_adds_what_the_paper_bears_out_and_is_labelled() {
  start_provider
  words='With 44 degrees of freedom the t came to 1.71, whose p is .03'
  create_study s && printf '%s\n' "$words. It rose by 2.00 in 8 plots, give or take 0.025." "$wrong" >paper.txt
  set_proposals "$words" 1.71 "$words" 2.71 'An invented t of 1.71 on 44, p .03' 1.71 "$wrong" 1.71
  assert_exit 1 referee scan paper.txt && assert_exit 0 referee verify s --paper paper.txt
  [ ! -s provider/requests.jsonl ] || fail "the paper was sent unasked"
  assert_exit 0 referee verify s --paper paper.txt --read-with gpt-5.6-sol --require-live --json
  assert_json '.performed_by["propose-claims"] == "live" and .performed_by["extract-claims"] == "rules" and (.paper.refused_proposals | length == 2)
    and (.model_calls["propose-claims"] | .request_id == "req_1" and .response_id == "resp_1")
    and (.paper.results | map([.found_by, .consistent])) == [["rules", false], ["live", false]]'
  assert_json '.body | .store == false and .text.format.strict and .tools == null' provider/requests.jsonl
  earlier=$(jq -r .packet out)
  assert_exit 0 referee replay "$earlier" && assert_not_contains "$earlier" "$REFEREE_OPENAI_UPSTREAM_KEY"

  for plan in '{"reply": {"status": 503}}' '{"answer": {"results": [], "verdict": "reproduced"}}'; do
    echo "$plan" >provider/plan.json
    assert_exit 75 referee scan paper.txt --read-with gpt-5.6-sol --require-live
    assert_exit 1 referee scan paper.txt --read-with gpt-5.6-sol --json && assert_json '.papers[0].model_call == null and (.results | length == 1)'
  done
  assert_exit 1 referee scan paper.txt --read-with gpt-5.6-sol --recorded "$earlier" --json && assert_json '.results[1].found_by == "recorded"'
  echo More. >>paper.txt
  assert_exit 1 referee scan paper.txt --recorded "$earlier" --json && assert_json '.results | length == 1'
}
