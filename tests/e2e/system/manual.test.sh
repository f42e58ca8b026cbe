# shellcheck shell=sh disable=SC2016 # backquotes are Markdown's
# A block marked `sh` is run as it stands. One marked `shell` needs a service or never ends, so only its options are checked.

list_code_blocks() { sed -n "/^\`\`\`$1\$/,/^\`\`\`\$/{/^\`\`\`/!p}" "$2"; }

# run_page_examples PAGE: in a directory that holds what the pages speak of.
run_page_examples() {
  list_code_blocks sh "$1" >"$HOME/script"
  [ -s "$HOME/script" ] || return 0
  rm -rf desk && mkdir -p desk/build desk/packages
  cd desk || exit
  ln -s "$TEST_ROOT/referee" build && cp -R "$TEST_ROOT/samples" . && cp -R "$HOME/my-study" "$HOME"/paper.* "$HOME/package.zip" .
  cp package.zip packages/1041.zip && cp package.zip packages/1042.zip
  assert_exit 0 sh -eux "$HOME/script"
  if grep -q 'packages/' "$HOME/script"; then assert_json '.claims | length == 1' packages/1042.json; fi
  cd "$HOME" || exit
}

test_the_commands_that_the_manual_shows_work() {
  skip_unless_installed pdflatex && skip_unless_installed lean && export XDG_CACHE_HOME="$TEST_ROOT/cache"
  create_study my-study && sed -i '/^paper:/d; s/"2.00"/"2.005"/' my-study/claims.yaml
  cp -R my-study bare && rm bare/claims.yaml && printf '%s\n' 'fit <- lm(crop ~ rain, read.csv("data.csv"))' 'summary(fit)' >bare/fit.R
  skip_unless_installed Rscript && rm bare/fit.py && sed -i 's/fit.py/fit.R/' bare/README.md && python3 -m zipfile -c package.zip bare
  printf '%s\n' '\documentclass{article}\begin{document}Crops rose with rain ($b = 2.005$, SE $= 0.025$, $N = 8$).\end{document}' >paper.tex
  pdflatex -interaction batchmode paper.tex >/dev/null
  for page in "$TEST_CHECKOUT"/README.md "$TEST_CHECKOUT"/docs/*.md; do run_page_examples "$page"; done
}

test_every_command_and_option_that_the_manual_shows_exists() {
  for page in "$TEST_CHECKOUT"/README.md "$TEST_CHECKOUT"/docs/*.md; do
    list_code_blocks shell "$page" | sed 's/ #.*//; s/ --registry palomar//' | grep -oE '\breferee [a-z][^|>)$]*' || true
    grep -oE '`referee [a-z][^`]*' "$page" | tr -d '`' || true
  done | grep -v '^referee tool' >shown
  [ "$(wc -l <shown)" -gt 30 ] || fail "too few were found"
  while read -r _ command rest; do
    assert_exit 0 referee "$command" --help
    for flag in $(echo "$rest" | grep -oE -- '--[a-z-]+' || true); do assert_contains out "$flag"; done
  done <shown
}

test_the_reference_has_every_command_and_the_manual_no_broken_link() {
  referee --help | sed -n '/^Check a result/,/^Every command/s/^  \([a-z][a-z-]*\).*/\1/p' >commands
  while read -r command; do assert_contains "$TEST_CHECKOUT/docs/commands.md" "\`$command"; done <commands
  for page in "$TEST_CHECKOUT"/README.md "$TEST_CHECKOUT"/docs/*.md; do
    for link in $(grep -oP '\]\(\K(?!https?:)[^)]+' "$page" || true); do
      target=${link%#*} && target=${page%/*}/${target:-${page##*/}}
      [ -e "$target" ] || fail "$page links to $link"
      case $link in *'#'*) sed -n 's/^##* //p' "$target" | tr 'A-Z ' 'a-z-' | tr -d "\`.,'" | grep -qx -- "${link#*#}" || fail "$page links to $link" ;; esac
    done
  done
}
