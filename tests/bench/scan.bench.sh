# shellcheck shell=sh

# write_prose PARAGRAPHS: each has about 600 bytes and one test.
write_prose() {
  awk -v count="$1" 'BEGIN {
    srand(count)
    for (i = 0; i < count; i++) {
      for (j = 0; j < 6; j++) printf "In %d the %d households of the sample were asked again, as Section %d describes in detail. ", 1990 + j, rand() * 900, j
      printf "The groups differed, %s = %.2f, p < 1.\n\n", i % 2 ? "t(" 20 + i % 90 ")" : "F(2, " 20 + i % 70 ")", 1 + rand() * 4
    }
  }'
}

for paragraphs in 100 1000 10000; do
  write_prose $paragraphs >paper.txt
  measure "Scan $(($(wc -c <paper.txt) / 1000)) kB of text with $paragraphs tests" 10 "referee scan paper.txt --json"
  measure "The same, with statcheck" 1 "Rscript -e 'invisible(statcheck::statcheck(readChar(\"paper.txt\", 1e8), messages = FALSE))'"
done

for terms in 1000 10000; do
  awk -v count=$terms 'BEGIN { for (i = 0; i < count; i++) printf "| x%d | 0.5** | -1.2 |\n| | (0.2) | (0.9) |\n", i }' >table.md
  measure "Scan one table of $terms terms" 5 "referee scan table.md --json"
done

if command -v pdflatex >/dev/null; then
  python3 "$TESTS/e2e/typeset.py" 1 twocolumn >/dev/null && pdflatex -interaction batchmode paper.tex >/dev/null
  for paper in paper.tex paper.pdf; do measure "Scan $paper, with twelve tables" 10 "referee scan $paper --json"; done
fi
