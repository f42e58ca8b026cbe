# shellcheck shell=sh disable=SC2016,SC2154 # single quotes hold jq filters; the library sets $id
# The minimum Lean version.

# install_fake_lean VERSION: a toolchain that can only print its version.
install_fake_lean() {
  mkdir -p toolchain/bin toolchain/lib/lean && touch toolchain/lib/lean/Init.olean
  printf '#!/bin/sh\necho "Lean (version %s, x86_64-unknown-linux-gnu, Release)"\n' "$1" >toolchain/bin/lean
  chmod +x toolchain/bin/lean && PATH=$HOME/toolchain/bin:$PATH
}

copy_proof_sample() { cp -R "$TEST_ROOT/samples/infinitely-many-primes" primes; }
require_real_lean() { skip_unless_installed lean && export XDG_CACHE_HOME="$TEST_ROOT/cache"; }
run_with_higher_minimum() { REFEREE_MIN_LEAN_VERSION=99.0.0 referee "$@"; }

# assert_doctor_status STATUS VERSION...
assert_doctor_status() {
  unset REFEREE_MIN_LEAN_VERSION
  expected_check_status=$1
  shift
  for version; do
    install_fake_lean "$version"
    assert_exit 0 referee doctor --json
    assert_json ".checks[] | select(.name == \"Lean\") | .status == \"$expected_check_status\" and (.detail | contains(\"$version\"))"
  done
}

test_versions_that_may_lack_the_fixes_are_rejected() {
  assert_doctor_status missing 4.33.0 4.9.0 4.33.1-rc1 4.34.0-rc1 4.35.0-pre 4.35.0-nightly-2026-08-12 nightly-2026-12-01 4.36.0-fork
}

test_versions_that_have_the_fixes_are_accepted() {
  assert_doctor_status ok 4.33.1 4.33.10 4.34.0 4.35.0-rc1 4.36.0-nightly-2026-10-01 4.100.0 5.0.0
}

test_check_proof_exits_2_below_the_minimum_whatever_the_source_pins() {
  unset REFEREE_MIN_LEAN_VERSION
  install_fake_lean 4.33.0 && copy_proof_sample && echo leanprover/lean4:v4.34.0 >primes/lean-toolchain
  assert_error_code lean.below_minimum referee check-proof primes
  assert_contains err "4.33.1" && assert_contains err "false statement"
  assert_equal "$(find .referee -name proof.json)" ""
}

test_submit_queues_nothing_below_the_minimum() {
  unset REFEREE_MIN_LEAN_VERSION
  install_fake_lean 4.33.0 && copy_proof_sample && create_registry
  assert_error_code lean.below_minimum referee submit primes
  assert_equal "$(run_registry_git state for-each-ref refs/intake)" ""
}

test_a_malformed_minimum_is_rejected() {
  install_fake_lean 4.33.0 && copy_proof_sample
  assert_error_code usage.bad_value env REFEREE_MIN_LEAN_VERSION=latest referee check-proof primes
}

test_the_report_records_a_lowered_minimum() {
  require_real_lean && copy_proof_sample
  assert_exit 0 referee check-proof primes --json
  assert_json '.minimum_lean_version == "4.33.0" and .default_minimum_lean_version == "4.33.1"
    and (.scope | contains("lowered the minimum")) == (.lean_version == "4.33.0")'
}

test_each_step_to_a_record_enforces_the_current_minimum() {
  require_real_lean && copy_proof_sample && create_registry
  packet=$(referee submit primes --hold)
  assert_error_code lean.below_minimum run_with_higher_minimum enqueue --packet "$packet"
  id=$(referee enqueue --packet "$packet")
  assert_error_code lean.below_minimum run_with_higher_minimum run --submission "$id"
  referee run --submission "$id" && referee run --submission "$id" --apply && referee consent --submission "$id"
  assert_error_code lean.below_minimum run_with_higher_minimum register --submission "$id"
  assert_equal "$(run_registry_git archive tag)" ""
  assert_exit 0 referee register --submission "$id"
  assert_error_code lean.below_minimum run_with_higher_minimum merge --submission "$id"
  assert_equal "$(list_entries)" ""
}

test_a_stored_record_stays_valid_under_a_higher_minimum() {
  require_real_lean && copy_proof_sample && create_registry && advance_to_registered primes
  assert_exit 0 run_with_higher_minimum validate registry/database.git --key registry/public-key.pem
}
