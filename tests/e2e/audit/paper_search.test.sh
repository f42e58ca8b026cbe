# shellcheck shell=sh disable=SC2016 # single quotes hold jq filters
# Finding the paper of a package that does not name one.

# write_document PATH [TEXT]: a document in the package `s`, in the format of its extension.
write_document() {
  mkdir -p "$(dirname "s/$1")"
  text=${2:-"Abstract: more rain raised the crop in every one of the plots of $1."}
  case $1 in
    *.tex) printf '\\documentclass{article}\\begin{document}\\begin{abstract}%s\\end{abstract}\\end{document}\n' "$text" >"s/$1" ;;
    *.pdf)
      printf '%s\n' '%PDF-1.4' '1 0 obj <</Type/Catalog/Pages 2 0 R>> endobj' '2 0 obj <</Type/Pages/Kids[3 0 R]/Count 1>> endobj' \
        '3 0 obj <</Type/Page/Parent 2 0 R/MediaBox[0 0 900 200]/Contents 4 0 R' \
        '/Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>>> endobj' \
        '4 0 obj <</Length 0>> stream' "BT /F 10 Tf 20 100 Td ($text) Tj ET" 'endstream endobj' 'trailer <</Root 1 0 R>>' '%%EOF' >"s/$1"
      ;;
    *) echo "$text" >"s/$1" ;;
  esac
}

# assert_paper PATH [FLAG...]: PATH is `null` for no paper.
assert_paper() {
  expected_path=$1
  shift
  assert_exit 1 referee verify s --json "$@"
  assert_equal "$(jq -r .source.paper.name out)" "$expected_path"
}

test_the_pdf_is_preferred_to_its_latex_source() {
  write_document ms/ms.pdf && write_document ms/ms.tex
  assert_paper ms/ms.pdf
}

test_a_document_in_a_manuscript_directory_is_selected() {
  write_document manuscript/rain.md
  assert_paper manuscript/rain.md
}

test_a_supplement_is_not_a_candidate() {
  for path in docs/rain.pdf docs/rain.tex docs/rain_SM.pdf docs/OnlineAppendix.pdf; do write_document "$path"; done
  assert_paper docs/rain.pdf
}

test_a_pdf_with_a_source_is_preferred_to_one_without() {
  write_document Final.pdf && write_document Final.Rmd '# References' && write_document Other-2017.pdf
  assert_paper Final.pdf
}

test_a_figure_is_not_selected() {
  write_document paper/effects.pdf 'Rain Crop 0 5 10' && write_document figures/paper.pdf
  assert_paper null
}

test_a_cited_paper_is_not_selected() {
  write_document lit/paper.pdf && write_document references/other_manuscript.pdf
  assert_paper null
}

test_rendered_code_is_not_selected() {
  write_document analysis.pdf && write_document analysis.Rmd '# References'
  assert_paper null
}

test_a_latex_fragment_is_not_selected() {
  write_document paper/rain.tex && echo 'Rain raised the crop.' >s/paper/discussion.tex
  assert_paper paper/rain.tex
}

test_a_document_without_an_abstract_or_a_suggestive_path_is_not_selected() {
  write_document docs/design.md 'The plots were assigned to their treatments by a random draw.'
  assert_paper null
}

test_equally_plausible_documents_are_listed_and_neither_is_selected() {
  write_document ms/rain.pdf && write_document ms/crops.pdf
  assert_paper null
  assert_json 'any(.timeline[]; .status == "warning" and (.detail | contains("ms/crops.pdf, ms/rain.pdf")))'
}

test_identical_copies_count_once() {
  write_document ms/paper_a.pdf && cp s/ms/paper_a.pdf s/ms/paper_b.pdf
  assert_paper ms/paper_a.pdf
}

test_the_search_is_confined_to_the_project_path() {
  write_document first/ms/ms.md && write_document second/ms/ms.md
  assert_paper second/ms/ms.md --project-path second
}
