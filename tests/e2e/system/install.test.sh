# shellcheck shell=sh

test_an_installed_tree_moves_and_has_a_manual_and_completion() {
  "$TEST_CHECKOUT/tools/install/install.sh" "$TEST_BUILD" first
  touch first/libexec/referee/tools/retired && "$TEST_CHECKOUT/tools/install/install.sh" "$TEST_BUILD" first
  test ! -e first/libexec/referee/tools/retired
  mv first 'moved à côté' && prefix="$PWD/moved à côté"
  assert_exit 0 "$prefix/bin/referee" audit "$prefix/libexec/referee/samples/seedling-growth" --json && assert_json '.verdict == "fragile"'
  assert_contains "$prefix/share/man/man1/referee.1" '.SS withdraw' && assert_contains "$prefix/share/man/man1/referee.1" 'fail\-on VERDICT'
  assert_contains "$prefix/share/man/man1/referee.1" 'Try again later' && assert_contains "$prefix/share/man/man1/referee.1" 'fBREFEREE_TRACE'
  test -e "$prefix/share/doc/referee/samples/california-schools/LICENSE"
  assert_completions() {
    bash -c '. "$0"; COMP_WORDS=("$@") COMP_CWORD=$(($# - 1)); _referee "$1"; echo "${COMPREPLY[*]}"' \
      "$prefix/share/bash-completion/completions/referee" "$prefix/bin/referee" "$@"
  }
  assert_equal "$(assert_completions --work-dir w fin)" finalize && assert_equal "$(assert_completions audit p --pap)" --paper
  assert_equal "$(assert_completions audit --fail-on f)" 'failed fragile' && assert_equal "$(assert_completions audit --engine c)" 'codex claude'
  assert_equal "$(assert_completions resolve)" resolve-registration-identity && assert_equal "$(assert_completions audit --key)" '' && assert_equal "$(assert_completions --v)" --version
  assert_equal "$(assert_completions tool plan-c)" plan-canary && assert_equal "$(assert_completions audit '')" '' && assert_equal "$(assert_completions --registry '')" ''
}

test_the_package_names_its_libraries_and_runs() {
  skip_unless_installed dpkg-shlibdeps
  assert_exit 0 "$TEST_CHECKOUT/tools/install/deb.sh" "$TEST_BUILD" .
  dpkg-deb --field referee_*.deb Depends >depends && assert_contains depends libgit2 && assert_contains depends libcurl4 && assert_contains depends bubblewrap
  dpkg-deb --extract referee_*.deb root
  assert_exit 0 root/usr/bin/referee verify root/usr/libexec/referee/samples/california-schools
}

test_the_build_finds_gcc_16_or_says_how_to_get_it() {
  mkdir bin && ln -s "$(command -v realpath)" bin
  printf '#!/bin/sh\necho 12\n' >bin/g++ && chmod +x bin/g++
  assert_exit 2 env -u CXX PATH="$PWD/bin" "$TEST_CHECKOUT/tools/setup/compiler.sh" gcc && assert_contains err 'GCC 16'
  printf '#!/bin/sh\necho 16.2.0\n' >bin/g++-16 && chmod +x bin/g++-16
  assert_exit 0 env -u CXX PATH="$PWD/bin" "$TEST_CHECKOUT/tools/setup/compiler.sh" gcc && assert_equal "$(cat out)" "$PWD/bin/g++-16"
}
