# shellcheck shell=sh disable=SC2016 # single quotes hold jq filters and LaTeX

# typeset_pdf NAME PREAMBLE BODY: writes NAME.pdf.
typeset_pdf() {
  skip_unless_installed pdflatex && skip_unless_installed pdftotext
  printf '%s\n' '\documentclass{article}\usepackage{graphicx}\pagestyle{empty}' "$2" '\begin{document}' "$3" '\end{document}' >"$1.tex"
  pdflatex -interaction batchmode -halt-on-error "$1.tex" >/dev/null || fail "$(tail -n 20 "$1.log")"
}

# format_glyph_mapping GLYPH=HEX...: prints a preamble that maps each glyph to that code point.
format_glyph_mapping() {
  printf '%s' '\input glyphtounicode \pdfgentounicode=1 '
  for pair; do printf '\\pdfglyphtounicode{%s}{%s}' "${pair%=*}" "${pair#*=}"; done
}

regression_table='\begin{tabular}{lrr}\hline Variable & Price & Entry\\\hline
  Subsidy & $-$0.412 & 0.310\\ & (0.101) & (0.140)\\ Distance & 0.052 & $-$2.077\\ & (0.061) & (0.944)\\
  Income & 20.15 & 0.190\\ Observations & 840 & 840\\\hline\end{tabular}'

assert_table_text() {
  assert_exit 0 referee scan "$1" --text
  assert_contains out 'Subsidy  -0.412  0.310' && assert_contains out 'Distance  0.052  -2.077'
  assert_contains out 'Income  20.15  0.190'
}

test_a_minus_is_recovered_whatever_its_font_maps_it_to() {
  for code_point in 0021 0023 0002 0032 004B 0020 F02D; do
    typeset_pdf paper "$(format_glyph_mapping minus=$code_point)" "$regression_table"
    assert_table_text paper.pdf
  done
}

test_a_minus_that_is_a_rule_is_recovered() {
  typeset_pdf paper '' "$(printf %s "$regression_table" | sed 's/\$-\$/\\rule[0.5ex]{6pt}{0.4pt}\\kern1pt /g')"
  assert_table_text paper.pdf
}

test_relations_operators_and_stars_are_recovered() {
  mapping=$(format_glyph_mapping equal=0035 less=002C greater=002E plusminus=0036 multiply=0033 asteriskmath=0021 lessequal=0023)
  typeset_pdf paper "$mapping" 'In a $2 \times 2$ design, $p = .03$, $p < .05$, $p > .10$, $p \leq .01$, $1.5 \pm 0.2$ and 0.41$^{**}$.'
  assert_exit 0 referee scan paper.pdf --text
  assert_contains out 'In a 2 × 2 design, p = .03, p < .05, p > .10, p <= .01, 1.5 ± 0.2 and 0.41**.'
}

test_punctuation_that_is_really_printed_is_not_a_sign() {
  typeset_pdf paper '' 'It cost \#1.25 or !0.75 in 20.15 cases.'
  assert_exit 0 referee scan paper.pdf --text
  assert_contains out 'It cost #1.25 or !0.75 in 20.15 cases.'
}

test_a_table_is_read_in_each_direction_beside_upright_text() {
  for angle in 90 180 270; do
    typeset_pdf paper "$(format_glyph_mapping minus=0021)" "An upright line. \\par\\rotatebox{$angle}{\\parbox{8cm}{The effects of the subsidy are below.\\par $regression_table}}"
    assert_table_text paper.pdf && assert_contains out 'An upright line.'
  done
}

test_a_page_with_a_rotate_attribute_is_read() {
  for angle in 90 270; do
    typeset_pdf paper "$(format_glyph_mapping minus=0021)\\pdfpageattr{/Rotate $angle}" "$regression_table"
    assert_table_text paper.pdf
  done
}

# Writes the table as picture.png, at 200 dots per inch.
render_table_picture() {
  skip_unless_installed tesseract
  typeset_pdf table '' "$regression_table"
  pdftoppm -r 200 -png -singlefile -x 380 -y 320 -W 560 -H 300 table.pdf picture
}

test_a_picture_of_a_table_is_recognized() {
  render_table_picture
  for angle in 0 90; do
    typeset_pdf paper '' "Table 1: Effects\\par\\includegraphics[width=2.8in,angle=$angle]{picture}\\par The text continues."
    assert_table_text paper.pdf
  done
}

test_a_picture_with_a_figure_caption_is_not_recognized() {
  render_table_picture
  typeset_pdf paper '' '\includegraphics[width=2.8in]{picture}\par Figure 1: Effects'
  assert_exit 0 referee scan paper.pdf --text && assert_not_contains out Subsidy
}

test_a_scanned_page_is_recognized_and_never_inconsistent() {
  skip_unless_installed tesseract
  typeset_pdf text '' 'The second of the three experiments failed, t(44) = 1.71, p = .03.'
  pdftoppm -r 200 -png -singlefile text.pdf page
  typeset_pdf paper '' '\noindent\hspace{-4cm}\smash{\raisebox{-22cm}{\includegraphics[width=20cm]{page}}}'
  referee scan paper.pdf --json >out || :
  assert_json '.results | length == 1 and (.[0] | .statistic == "1.71" and .ocr and .consistent != false)'
}

test_an_invisible_text_layer_over_a_scan_is_ocr() {
  typeset_pdf text '' 'A page.' && pdftoppm -r 110 -mono -singlefile -png text.pdf page
  prose=$(yes 'The plots were sown in spring and measured in autumn.' | head -n 8)
  typeset_pdf paper '' "\\noindent\\rlap{\\hspace{-4cm}\\smash{\\raisebox{-22cm}{\\includegraphics[width=20cm]{page}}}}\\pdfliteral page{3 Tr}$prose It failed, t(44) = 1.71, p = .03."
  referee scan paper.pdf --json >out || :
  assert_json '.results | length == 1 and .[0].ocr'
}
