# shellcheck shell=sh disable=SC2016 # single quotes hold jq filters, R and shell
# shellcheck source=tests/e2e/stranger.sh
. "$TEST_ROOT/e2e/stranger.sh"
# shellcheck source=tests/e2e/repositories.sh
. "$TEST_ROOT/e2e/repositories.sh"

start_with_one_library() {
  start_repositories "$(format_package conda first 1.0 "${1:-}")"
  write_script fit.py 'import first' 'print("version", first.version)'
}

test_without_the_flag_nothing_is_requested_and_the_advice_is_the_flag() {
  start_with_one_library
  assert_exit 1 referee audit p --json
  assert_json '.fixes[0] | contains("first") and contains("--install-dependencies")'
  assert_equal "$(cat "$requests")" ''
}

test_pinned_r_versions_are_honoured_where_they_can_be_had_and_recorded() {
  skip_unless_r_installed
  start_repositories "$(format_package conda r-first 1.0 'depends: ["r-below"]')" "$(format_package conda r-first 2.0)" "$(format_package conda r-below 1.0)" \
    "$(format_package conda r-below 2.0)" "$(format_package conda r-second 2.0)" "$(format_package archive second 1.5)" "$(format_package conda r-third 2.0)"
  write_script fit.R 'library(first); library(second); library(third)' 'cat(first_version(), below::below_version(), second_version(), third_version())'
  jq -n '{R: {Version: "3.1.0"}, Packages: ({first: "1.0", below: "1.0", second: "1.5", third: "0.1", unused: "1.0"} | map_values({Version: .}))}' >p/renv.lock
  audit_with_libraries && assert_finished_with '1.0 1.0 1.5 2.0'
  assert_json '.environment.libraries | map([.name, .declared, .used]) == [["R", "==3.1.0", "4.2.0"], ["below", "==1.0", "1.0"],
    ["first", "==1.0", "1.0"], ["second", "==1.5", "1.5"], ["third", "==0.1", "2.0"]]'
}

test_an_r_library_whose_pin_cannot_be_had_does_not_get_old_dependencies() {
  skip_unless_r_installed
  start_repositories "$(format_package conda r-first 2.0 'depends: ["r-below"]')" "$(format_package conda r-below 1.0)" "$(format_package conda r-below 2.0)"
  write_script fit.R 'library(first)' 'cat("below", below::below_version())'
  jq -n '{Packages: {first: {Version: "1.0"}, below: {Version: "1.0"}}}' >p/renv.lock
  audit_with_libraries && assert_finished_with 'below 2.0'
}

test_each_python_manifest_pins_a_version() {
  start_repositories "$(format_package conda first 1.0)" "$(format_package conda first 2.0)"
  for manifest in 'requirements.txt=First[extra] == 1.0  # a comment\r' 'pyproject.toml=[project]\nname = "p"\ndependencies = ["first<2"]' \
    'pyproject.toml=[tool.poetry.dependencies]\nfirst = "^1.0"' 'uv.lock=[[package]]\nname = "first"\nversion = "1.0"' \
    'environment.yml=dependencies:\n  - some-channel::first=1.0=build_0' 'environment.yml=dependencies:\n  - pip:\n    - first==1.0'; do
    rm -rf p && write_script fit.py 'import first' 'print("version", first.version)'
    printf '%b\n' "${manifest#*=}" >"p/${manifest%%=*}"
    audit_with_libraries && assert_finished_with 'version 1.0'
  done
}

test_pins_that_conflict_are_given_up_before_a_library_is() {
  start_repositories "$(format_package conda first 1.0 'depends: ["second <2"]')" "$(format_package conda second 1.0)" "$(format_package conda second 2.0)"
  write_script fit.py 'import first, second' 'print("both")'
  printf '%s\n' first==1.0 second==2.0 >p/requirements.txt
  audit_with_libraries && assert_finished_with both
}

test_a_required_range_of_runtimes_outranks_a_librarys_pin() {
  start_repositories "$(format_package conda python 3.9.0)" "$(format_package conda first 1.0 'depends: ["python <3.10"]')" "$(format_package conda first 2.0)"
  write_script fit.py 'import first' 'print("version", first.version)'
  printf '%s\n' '[project]' 'requires-python = ">=3.10"' 'dependencies = ["first==1.0"]' >p/pyproject.toml
  audit_with_libraries && assert_finished_with 'version 2.0'
}

test_only_code_that_the_plan_runs_names_libraries() {
  skip_unless_r_installed
  write_script main.R 'packages <- c("listed", "alsoListed"); labels <- c("inLabels")' 'for (name in packages) library(name, character.only = TRUE)' \
    'pacman::p_load(bare, "quoted", update = FALSE)' 'groundhog.library(c("dated"), "2020-01-01")' '# library(inComment)' \
    'plot(1, main = "inString::label library(inTitle)")' 'source("used.R")' 'read.csv("d.csv")'
  write_script used.R 'load_all <- function(names) { lapply(names, require, character.only = TRUE) }' 'load_all(c("throughFunction"))'
  write_script unused.R 'library(notRun)'
  assert_exit 0 referee bundle p --run 'Rscript main.R' && packet=$(echo .referee/*)
  assert_exit 0 referee tool find-dependencies --packet "$packet"
  assert_json '.libraries | map(.name) == ["R", "alsoListed", "bare", "dated", "listed", "pacman", "quoted", "throughFunction"]' "$packet/dependencies.json"
}

test_a_package_cannot_name_an_index_a_channel_or_a_url() {
  skip_unless_python_installed pip
  start_repositories "$(format_package wheel first 1.0)"
  write_script fit.py 'import first' 'print("version", first.version)'
  printf '%s\n' "--index-url $origin/chosen" "--extra-index-url $origin/chosen" "-f $origin/chosen" "other @ $origin/chosen/other.whl" \
    "$origin/chosen/direct.whl" "-r $origin/chosen/more.txt" first >p/requirements.txt
  printf '%s\n' "channels: [\"$origin/chosen\"]" "dependencies: [\"$origin/chosen::named\"]" >p/environment.yml
  audit_with_libraries && assert_finished_with 'version 1.0'
  assert_not_requested chosen
}

test_resolving_runs_no_build_code_of_an_archive_that_a_wheel_names() {
  skip_unless_python_installed pip setuptools wheel
  start_repositories "$(format_package sdist named 1.0 "install_script: \"open('$HOME/built', 'w')\"")" \
    "$(format_package wheel first 1.0 "depends: [\"named @ file://$HOME/repositories/python/named/named-1.0.tar.gz\"]")"
  write_script fit.py 'import first'
  audit_with_libraries && assert_json '.run.missing[0].names == ["first"]'
  [ ! -e built ] || fail "setup.py ran outside the sandbox"
}

test_the_operators_addresses_reach_neither_the_code_nor_the_packet() {
  skip_unless_r_installed
  start_repositories "$(format_package conda r-first 1.0)" "$(format_package cran second 1.0)"
  write_script fit.R 'library(first); library(second)' 'print(Sys.getenv())' 'cat(system("grep -r token-of-the /env", intern = TRUE), "searched")'
  audit_with_libraries && assert_finished_with searched
  assert_contains "$requests" token-of-the-operator && assert_not_contains "$packet" token-of-the-operator
}

test_a_library_that_an_error_names_is_installed_if_metadata_names_it() {
  skip_unless_r_installed
  start_repositories "$(format_package conda r-first 1.0 'suggests: ["lazy"], code: "use <- function() getExportedValue(\"lazy\", \"lazy_version\")()"')" \
    "$(format_package conda r-lazy 4.0)"
  write_script fit.R 'library(first)' 'cat("version", use())'
  audit_with_libraries && assert_finished_with 'version 4.0'
  assert_exit 0 referee replay "$packet"
}

test_a_name_that_only_the_run_makes_up_is_never_requested() {
  start_repositories
  write_script fit.py 'open("d.csv")' '__import__("sig" + "nal42")'
  audit_with_libraries && assert_json '.run.missing[0].names == ["signal42"]'
  assert_not_requested signal42
}

test_a_library_that_cannot_be_had_costs_only_the_statements_that_need_it() {
  skip_unless_r_installed
  start_repositories "$(format_package conda r-first 1.0)" "$(format_package cran broken 1.0 'install_script: "echo error: no compiler >&2; exit 1"')"
  write_script fit.R 'suppressMessages({ library(absent); library(broken); library(first) })' 'absent_function()' 'cat("version", first_version())'
  audit_with_libraries && assert_contains "$packet/run/stdout.txt" 'version 1.0'
  assert_json '.run.missing | map([.names, (.reason | test("neither|no compiler"))]) == [[["absent"], true], [["broken"], true]]'
}

test_a_repository_that_is_down_costs_only_its_libraries() {
  skip_unless_r_installed
  start_repositories "$(format_package conda r-first 1.0)"
  write_script fit.R 'library(second)' 'cat("version", first::first_version())'
  rm repositories/cran/src/contrib/PACKAGES
  audit_with_libraries && assert_contains "$packet/run/stdout.txt" 'version 1.0' && assert_json '.run.missing[0].reason | contains("CRAN repository failed")'
}

test_a_channel_that_is_down_is_an_error_to_retry() {
  start_with_one_library && rm repositories/conda/noarch/repodata.json
  assert_exit 75 referee audit p --install-dependencies && assert_contains err '[dependencies.unsolved]' && assert_not_contains err token-of-the-operator
}

test_a_file_that_differs_from_the_index_is_rejected() {
  start_with_one_library && echo changed >>repositories/conda/noarch/first-1.0-0.tar.bz2
  assert_error_code dependencies.digest_mismatch referee audit p --install-dependencies
}

test_a_package_that_is_an_r_library_is_installed_privately() {
  skip_unless_r_installed
  start_repositories "$(format_package conda r-own 9.0)"
  write_script analysis/fit.R 'library(own)' 'read.csv("../d.csv")' 'cat(describe())'
  write_script R/describe.R 'describe <- function() "private code"'
  printf '%s\n' 'Package: own' 'Version: 0.1' >p/DESCRIPTION && echo 'export(describe)' >p/NAMESPACE
  audit_with_libraries --run 'cd analysis && Rscript fit.R' && assert_finished_with 'private code'
  assert_equal "$(find .cache/referee -name 'own*' -o -name 'r-own*')" ''
}

test_a_package_that_is_a_python_library_is_installed_privately() {
  skip_unless_python_installed pip setuptools wheel
  start_repositories
  write_script scripts/fit.py 'import importlib.metadata, own' 'print(own.text, importlib.metadata.version("own-project"))'
  write_script src/own/__init__.py 'text = "private code"'
  printf '%s\n' '[project]' 'name = "own-project"' 'version = "0.3"' >p/pyproject.toml
  audit_with_libraries --run 'python3 scripts/fit.py' && assert_finished_with 'private code 0.3'
  assert_equal "$(find .cache/referee -name 'own*')" ''
}

test_concurrent_audits_build_an_environment_once() {
  start_with_one_library 'install_script: "sleep 1"'
  referee audit p --install-dependencies --json >other 2>other.err &
  audit_with_libraries && assert_finished_with 'version 1.0'
  wait $! || assert_json '.run.exit_code == 0' other
  assert_equal "$(cat err other.err | grep -c 'environment: installing')" 1
}

test_a_build_that_was_killed_is_made_again() {
  start_with_one_library 'install_script: "touch /env/started; sleep 2"'
  setsid referee audit p --install-dependencies >killed.log 2>&1 &
  wait_until sh -c 'test -n "$(find .cache -name started 2>/dev/null)"'
  kill -KILL -$!
  assert_exit 0 referee environments --json && assert_json '.layers | map(.summary) == ["unfinished"]'
  audit_with_libraries && assert_finished_with 'version 1.0'
}

test_a_pruned_environment_is_built_again_from_the_packets_lock() {
  start_with_one_library && audit_with_libraries
  assert_exit 0 referee environments prune --json && assert_json '.removed == []'
  assert_exit 0 referee environments prune --all --json && assert_json '.removed | length == 1'
  assert_exit 0 referee environments --json && assert_json '.layers == []'
  assert_error_code dependencies.not_cached referee tool run-case --packet "$packet"
  assert_exit 0 referee tool build-environment --packet "$packet"
  assert_exit 0 referee tool run-case --packet "$packet" && assert_exit 0 referee replay "$packet"
}

test_an_environment_in_use_is_not_pruned() {
  start_with_one_library && echo 'import time; time.sleep(3)' >>p/fit.py
  referee audit p --install-dependencies --json >audit.json 2>audit.log &
  wait_until grep -q 'Running in the sandbox' audit.log
  assert_exit 0 referee environments prune --all --json && assert_json '.removed == [] and (.in_use | length == 1)'
  wait $! || assert_json '.run.exit_code == 0' audit.json
}

test_a_submission_is_registered_from_an_installed_environment() {
  start_repositories "$(format_package conda first 1.0)"
  create_study s && sed -i '1i import first' s/fit.py
  create_registry && advance_to_registered s --install-dependencies
  assert_equal "$(list_entries | wc -l)" 1
}

test_the_flag_and_env_exclude_one_another() {
  write_script fit.py 'print(1)' && assert_error_code usage.invalid referee audit p --install-dependencies --env p
}
