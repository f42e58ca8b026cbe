# shellcheck shell=sh disable=SC2016,SC2154 # single quotes hold jq filters; lib.sh sets $id
# shellcheck source=tests/e2e/descriptive_study.sh
. "$TEST_ROOT/e2e/descriptive_study.sh"

assert_review() { assert_json "$1" ".referee/$id/review.json"; }

test_a_good_package_has_no_finding_and_the_review_names_its_engine_and_policy() {
  create_registry
  advance_to_reviewed s
  assert_review ".outcome == \"neutral\" and .warnings == [] and .policy_commit == \"$(run_registry_git policy rev-parse main)\""
  assert_review '.reviewer_models == ["checklist:fixed-rules"] and (.summary | contains("no model")) and .checks[0].declarations_checked == ["rain"]'
}

test_the_checklist_has_no_finding_for_a_regenerated_study() {
  create_registry
  create_descriptive_study s
  advance_to_reviewed s
  assert_json '.ledger.verdict == "regenerated"' ".referee/$id/mechanical-report.json"
  assert_review '.outcome == "neutral" and .warnings == [] and .checks[0].declarations_checked == ["table-1-regenerated"]'
}

test_each_checklist_rule_finds_its_fault() {
  create_registry
  check_case() {
    rm -rf s && create_study s
    (cd s && sh -c "$1")
    advance_to_reviewed s
    assert_review ".outcome == \"$2\" and any(.warnings[]; contains(\"$3\"))"
  }
  check_case 'sed -i s/2.00/2.10/ claims.yaml' revision_required 'is failed'
  check_case 'echo pass >fit.py' revision_required 'is unverifiable'
  check_case 'rm claims.yaml' revision_required 'No claim was checked'
  check_case 'mv LICENSE licensees.csv' revision_required 'no licence'
  check_case 'rm README.md' revision_required 'no README'
  check_case ': >README.md' revision_required 'README is empty'
  check_case 'sed -i /^paper/d claims.yaml' neutral 'names no paper'
  check_case 'echo "Run fit.py with Python 3.10." >README.md' neutral 'data availability'
  check_case 'echo "The data are invented. Run fit.py." >README.md' neutral 'software that the code needs'
  check_case 'echo "The data are invented. No dependencies." >README.md' neutral 'how to run'
  check_case 'printf "# /home/old/place\nsetwd(\"C:/Users/someone/study\")\n" >old.R' neutral '`old.R` line 2'
  assert_not_contains ".referee/$id/review.json" someone
  check_case 'echo id,email >contacts.csv' neutral 'suggest personal data'
  advance_to_reviewed "$TEST_ROOT/samples/seedling-growth"
  assert_review '.outcome == "neutral" and (.warnings | length == 1) and (.warnings[0] | contains("fragile"))'
}

test_run_changes_nothing_outside_the_packet_and_never_tells_the_outcome() {
  create_registry
  create_study s && rm s/LICENSE
  advance_to_submitted s
  cp -R registry before
  assert_exit 0 referee run
  assert_review '.outcome == "revision_required"'
  cat out err >said
  assert_not_contains said revision
  diff -r before registry
  assert_equal "$(stat -c %a ".referee/$id")" 700
}

test_the_rubric_is_data_at_a_pinned_commit() {
  create_registry
  create_study s && rm s/LICENSE
  advance_to_reviewed s
  strict=$(run_registry_git policy rev-parse main)
  edit_repo policy sed -i 's/`licence` (error)/`licence` (warning)/' prompts/checklist/documentation.md
  assert_error_code review.policy_moved referee run --submission "$id" --apply
  assert_exit 0 referee run --submission "$id"
  assert_review ".outcome == \"neutral\" and .policy_commit == \"$(run_registry_git policy rev-parse main)\""
  assert_exit 0 referee run --submission "$id" --policy-ref "$strict"
  assert_review ".outcome == \"revision_required\" and .policy_commit == \"$strict\""

  edit_repo policy edit_json rubrics/study-checklist.json 'del(.steps[2]) | .steps[1].score_keys = ["prose"] | .registry_scores = ["prose"]'
  assert_exit 0 referee run --submission "$id"
  assert_review '.scores == {prose: 3} and [.checks[].step] == ["verification", "documentation"]'
  assert_exit 0 referee replay ".referee/$id"
}

test_a_rubric_that_needs_judgement_refuses_the_checklist() {
  create_registry
  edit_repo policy edit_json rubrics/study-checklist.json '.needs_judgement = true'
  advance_to_submitted s
  assert_error_code engine.needs_model referee run --submission "$id"
}

test_a_second_run_keeps_its_answers() {
  create_registry
  advance_to_reviewed s
  assert_contains err "Pass 4 of 4"
  assert_exit 0 referee run --submission "$id"
  assert_not_contains err "Pass "
  assert_exit 0 referee run --submission "$id" --timeout 100
  assert_equal "$(grep -c 'kept the stored answer' err)" 4
}

test_an_engine_sees_the_source_read_only_and_never_the_submitter() {
  create_registry
  advance_to_submitted s
  printf '#!/bin/sh\ncat fit.py; touch new; ls -A "%s" /engine/*; env; cat\n' "$HOME" >engine && chmod 755 engine
  export PLANTED=planted-secret
  assert_error_code json.syntax referee run --submission "$id" --engine command --command ./engine
  raw=.referee/$id/raw/conclusions.txt
  assert_contains "$raw" linear_regression
  assert_contains "$raw" untrusted_text
  for private in planted-secret .referee submitter\" push_proof; do assert_not_contains "$raw" "$private"; done
  [ ! -e ".referee/$id/source/new" ] || fail "the engine wrote to the source"
}

test_a_failed_rerun_leaves_nothing_to_deliver() {
  create_registry
  advance_to_reviewed s
  assert_error_code engine.failed referee run --submission "$id" --command 'sh -c "echo out of credit >&2; exit 3"'
  assert_contains err "out of credit"
  assert_exit 2 referee run --submission "$id" --apply
  assert_state '.status == "awaiting-review"'
}

test_delivery_needs_a_stored_review_that_follows_from_the_answers() {
  create_registry
  create_study s && rm s/LICENSE
  advance_to_submitted s
  assert_error_code review.not_stored referee run --submission "$id" --apply
  assert_exit 0 referee run --submission "$id"
  tamper_with_packet ".referee/$id" review.json '.outcome = "neutral" | .requested_changes = []'
  assert_error_code review.not_derived referee run --submission "$id" --apply
  assert_exit 1 referee replay ".referee/$id"
  assert_contains err "review.json differs from the one derived from the answers in raw/"
  assert_state '.status == "awaiting-review"'
}

test_a_report_or_source_other_than_the_verified_one_is_refused() {
  create_registry
  advance_to_submitted other
  other=$id
  advance_to_submitted s
  edit_repo state edit_json "submissions/$id/state.json" ".run.id = \"$(run_registry_git state rev-parse "refs/intake/$other/run")\""
  assert_error_code mechanical.unbound referee run --submission "$id"
  advance_to_reviewed t
  tamper_with_packet ".referee/$id" mechanical-report.json ".source.commit = \"$(run_registry_git state rev-parse "refs/intake/$other/source")\""
  assert_error_code source.not_verified referee admit-case --packet ".referee/$id"
}
