# shellcheck shell=sh disable=SC2016,SC2119 # single quotes hold jq filters, R and shell; the audits take no flags
# accounts: both
# shellcheck source=tests/e2e/stranger.sh
. "$TEST_ROOT/e2e/stranger.sh"
# shellcheck source=tests/e2e/repositories.sh
. "$TEST_ROOT/e2e/repositories.sh"

test_r_libraries_come_from_conda_and_then_from_cran() {
  skip_unless_r_installed
  start_repositories "$(format_package conda r-first 2.0)" "$(format_package cran first 3.0)" "$(format_package conda r-helper 1.0)" \
    "$(format_package cran Second 1.1 'depends: ["helper", "third"]')" "$(format_package cran third 1.0)"
  write_script fit.R 'library(first)' 'cat(first_version(), Second::Second_version())'
  audit_with_libraries && assert_finished_with '2.0 1.1'
  assert_json '[.packages[] | select(.source == "cran") | .name] == ["third", "Second"]' "$packet/environment.lock.json"
  assert_exit 0 referee replay "$packet"
}

test_python_libraries_come_from_conda_and_then_from_the_index() {
  skip_unless_python_installed pip setuptools wheel
  start_repositories "$(format_package conda pyjanitor 2.0 'module: "janitor"')" "$(format_package wheel pyjanitor 3.0 'module: "janitor"')" \
    "$(format_package wheel in-wheel 1.1 'depends: ["pyjanitor", "below"]')" "$(format_package wheel below 1.0)" \
    "$(format_package sdist in-source 1.9)" "$(format_package sdist in-source 1.10)"
  write_script fit.py 'import janitor, in_wheel, in_source' 'print(janitor.version, in_wheel.version, in_source.version)'
  audit_with_libraries && assert_finished_with '2.0 1.1 1.10'
  assert_json '[.packages[] | select(.source == "python") | .name] | sort == ["below", "in-source", "in-wheel"]' "$packet/environment.lock.json"
}

test_installation_scripts_run_in_the_sandbox_with_no_network() {
  skip_unless_r_installed
  probe='echo $(uname -n) $(sed -n \"s/:.*//p\" /proc/net/dev) >'
  start_repositories "$(format_package conda r-first 1.0 "install_script: \"$probe/env/base/probe\"")" \
    "$(format_package cran second 1.0 "install_script: \"$probe/env/libraries/probe; ! touch /env/base/changed\"")"
  write_script fit.R 'library(first); library(second)' 'for (layer in c("base", "libraries")) cat(readLines(file.path("/env", layer, "probe")), "| ")'
  audit_with_libraries && assert_finished_with 'sandbox lo | sandbox lo |'
}
