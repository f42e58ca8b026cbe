# shellcheck shell=sh disable=SC2016,SC2317,SC2154 # single quotes hold jq filters; checks are called by name; the libraries set $id and $ones
# back ends: github
# shellcheck source=tests/e2e/palomar.sh
. "$TEST_ROOT/e2e/palomar.sh"

run_register() { referee register --submission "$id" "$@"; }
fork=PalomarArchive/Lab--Project--$(printf lab/project | sha256sum | cut -c 1-12)
list_tags() { git --git-dir "github/repos/$1.git" tag; }
assert_nothing_pushed() { assert_github_requests 'all(.target | endswith("receive-pack") | not)'; }
push_new_commit() { echo More. >>lab/README.md && commit_all lab && git -C lab push -q "$HOME/github/repos/Lab/Project.git" main; }

test_a_proof_is_registered_updated_and_starred_with_every_source_preserved() {
  create_palomar_registry
  prepare_registration
  assert_state '.mathlib_cache_available == false and .render_receipt.anchors == 1'
  assert_github_requests 'map(select(.target | startswith("/blob/")) | .token) == ["", ""]'
  for command in register merge finalize; do assert_exit 0 referee "$command" --submission "$id"; done
  result=PALOMAR-2030-01-01-000001
  assert_state ".registered_url == \"https://palomar-registry.org/entry.html?id=$result&version=1\""
  run_registry_git database show "main:entries/$result-v1.json" >entry.json
  assert_json '.abstract == "A bound." and .authors == [{name: "A. Person"}] and .provenance.mathematical_sources == [{relationship: "other"}]
    and .trust.reasons == ["Challenge exceeds the preferred audit surface"] and [.preservation.repositories[].source_repository] == ["community/library", "Lab/Project"]' entry.json
  assert_exit 1 run_registry_git database grep private-login main
  assert_equal "$(list_tags "$fork")" "palomar/$result-v1/$(git -C lab rev-parse main)"
  assert_json '[.repos | to_entries[] | select(.key | startswith("PalomarArchive")).value | [.admin, (.rulesets | length)]] == [[false, 1], [false, 1]]' github/github.json
  assert_json ".repos[\"PalomarRegistry/PalomarDatabase\"].pulls[0].title == \"Add $result v1: Lab/Project\"" github/github.json
  assert_github_requests 'map(select(.target | endswith("dispatches"))) | length == 1'

  push_new_commit
  prepare_registration ".existing_id = \"$result\"" ".existing_id = \"$result\""
  assert_exit 0 run_register
  assert_contains err "no longer administers"
  for command in merge finalize; do assert_exit 0 referee "$command" --submission "$id"; done
  assert_equal "$(cat out) $(list_tags "$fork" | wc -l)" "$result-v2 2"
  assert_exit 0 referee validate registry/database.git

  assert_exit 0 referee star-registered --dry-run
  assert_json '.stars == null' github/github.json
  inject_github_fault '{match: "^PUT /user/starred", status: 403}'
  assert_exit 1 referee star-registered
  assert_exit 0 referee star-registered
  assert_equal "$(cat out)" Lab/Project
  assert_state '.source_star.account == "PalomarArchivist"'
  assert_equal "$(referee star-registered)" ""
  assert_error_code registry.foreign_intake referee withdraw --submission "$id"
}

test_a_run_that_is_not_exactly_the_recorded_one_is_refused_before_any_clone() {
  create_palomar_registry
  create_verified_submission
  cp github/github.json honest.json
  for change in '.name = "Verify submission other"' '.display_title += " "' '.path = ".github/workflows/other.yml"' '.head_branch = "topic"' \
    '.event = "push"' '.conclusion = "failure"' '.html_url += "0"' '.head_sha = "abc"' '.run_attempt = 2' '.jobs = []' '.jobs += .jobs' \
    '.jobs[0].conclusion = "failure"'; do
    jq ".repos[\"PalomarRegistry/PalomarSubmission\"].runs[0] |= ($change)" honest.json >github/github.json
    assert_error_code mechanical.untrusted_run run_review
  done
  cp honest.json github/github.json && edit_github_state '.repos["PalomarRegistry/PalomarSubmission"].comparison = "diverged"'
  assert_error_code mechanical.untrusted_run run_review
  cp honest.json github/github.json && edit_github_state '.repos["PalomarRegistry/PalomarSubmission"].runs[0].artifact = "other"'
  assert_error_code mechanical.no_artifact run_review
  cp honest.json github/github.json && inject_github_fault '{match: "/blob/", status: 200, body: "other bytes"}'
  assert_exit 75 run_review
  assert_github_requests 'all(.target | contains(".git/") | not)'
}

test_a_report_of_a_toolchain_below_the_minimum_is_rejected() {
  create_palomar_registry && unset REFEREE_MIN_LEAN_VERSION
  for toolchain in v4.33.0 v4.34.0-rc1 nightly-2026-08-01; do
    create_verified_submission ".lean_toolchain = \"leanprover/lean4:$toolchain\""
    assert_error_code lean.below_minimum run_review
  done
}

test_a_report_that_is_not_of_the_record_or_the_source_is_refused() {
  create_palomar_registry
  for change in '.submission.submission_id = "aaaaaaaaaaaa"' '.workflow_url += "0"' ".source.commit = \"$ones\"" '.submission.authorization.evidence = "x"' \
    '.existing_id = "PALOMAR-2020-01-01-000001"'; do
    create_verified_submission "$change"
    assert_error_code mechanical.unbound run_review
  done
  create_verified_submission '.status = "fail"'
  assert_error_code mechanical.failed run_review
  for change in '.submission.requested_paths.project_path = "sub"' '.comparator.path = "other.json"' '.challenge.path = "../x"' \
    '.lakefile.format = "lean"' '.solution.module = "Other"' '.source.tree_url += "/"' '.project_dependencies += [{name: "here", path: "x"}]' \
    '.license.sha256 = .challenge.sha256' '.license.detected_identifier = "GPL-2.0"' '(.license.declared_identifier, .license.detected_identifier) = "ISC"'; do
    create_verified_submission "$change"
    assert_error_code mechanical.invalid run_review
  done
  assert_github_requests 'all(.target | endswith("dispatches") | not)'
}

# fail_render ERRORS: the renderer's run fails, with that list in its report.
fail_render() {
  mkdir -p failure && echo "{\"errors\": $1}" >failure/report.json && create_zip failure render.zip
  edit_github_state '.render.conclusion = "failure"'
}

test_a_missing_anchor_is_the_submitters_failure_and_costs_no_model_call() {
  create_palomar_registry
  create_verified_submission
  fail_render '[]'
  assert_exit 75 run_review
  fail_render '["TypeError in the renderer"]'
  assert_error_code render.failed run_review
  fail_render '["Verso output does not contain compared declaration: bound"]'
  edit_github_state '.old_dispatch = true'
  assert_error_code render.missing_anchor run_review
  assert_contains err "next (submitter)"
  [ ! -e ".referee/$id/calls" ] || fail "an engine ran"
  assert_state '.status == "awaiting-review"'
  assert_exit 0 run_review --apply
  assert_state '.status == "verification-failed" and (.failure.diagnostics[0] | .owner == "submitter" and (.summary | contains("`bound`")))'
}

test_registration_renders_again_when_the_packet_is_gone_and_before_it_reserves() {
  create_palomar_registry
  prepare_registration
  rm -r .referee
  assert_error_code render.missing run_register --dry-run
  assert_exit 0 run_register --dry-run --render-result render
  rm -r .referee
  fail_render '["Verso output does not contain compared declaration: bound"]'
  assert_error_code render.contradicted run_register
  assert_state '.status == "review-ready"'
  edit_state 'del(.render_receipt, .review_rubric)'
  assert_error_code render.missing_anchor run_register
  assert_state '.status == "verification-failed" and .registration_attempt == null'
}

test_a_render_of_anything_else_is_refused() {
  create_palomar_registry
  create_verified_submission
  check_case() {
    rm -rf spoilt && cp -R render spoilt && (cd spoilt && eval "$2")
    assert_error_code "$1" run_review --render-result spoilt
  }
  check_case render.invalid 'edit_json challenge-render.json ".source.challenge_path = \"Other.lean\""'
  check_case render.invalid 'echo >>bundle/Challenge/index.html'
  check_case render.invalid 'touch bundle/extra.js'
  check_case input.not_a_file 'ln -s /etc/hosts bundle/link'
  edit_github_state ".render.head_sha = \"$(git -C lab rev-parse main)\""
  assert_error_code render.invalid run_review
}

test_no_unauthorized_registration_fetches_or_publishes_anything() {
  create_palomar_registry
  prepare_registration
  rm -r .referee
  honest=$(run_registry_git state rev-parse main)
  : >github/requests.jsonl
  for case in 'technical_test:.test_submission = true' 'technical_test:.push_proof.method = "technical-team-test"' \
    'technical_test:.authorization.relationship = "technical-test"' 'unproved:.push_verified = false' 'unproved:.push_proof.binding = "separately-attested"' \
    'unproved:.push_proof.principal.id = 0' 'unproved:del(.push_proof.repository_id)' 'unproved:.push_proof.method = "local-account"'; do
    edit_state "${case#*:}"
    assert_error_code "authorization.${case%%:*}" run_register
    run_registry_git state update-ref refs/heads/main "$honest"
  done
  assert_github_requests 'all(.method == "GET" and (.target | contains("PalomarSubmissionState")))'
}

test_the_databases_own_validator_runs_in_a_sparse_checkout_before_anything_is_public() {
  create_palomar_registry
  prepare_registration
  for command in register merge; do assert_exit 0 referee "$command" --submission "$id"; done
  push_new_commit
  prepare_registration '.existing_id = "PALOMAR-2030-01-01-000001"' '.existing_id = "PALOMAR-2030-01-01-000001"'
  cat >validate.py <<'PYTHON'
import os, subprocess, sys
print(os.listdir("entries"), subprocess.getoutput("git status --short"), [name for name in os.environ if "TOKEN" in name], sys.argv[1])
sys.exit(0 if "--sparse-paths" in sys.argv else 1)
PYTHON
  edit_repo database sh -c "mkdir tools && cp '$HOME/validate.py' tools"
  : >github/requests.jsonl
  assert_error_code registration.invalid run_register
  assert_contains err "['PALOMAR-2030-01-01-000001-v2.json']  [] --since"
  assert_nothing_pushed
}

test_nothing_is_pushed_to_a_fork_that_is_not_safe() {
  create_palomar_registry
  prepare_registration '.project_dependencies = []'
  assert_error_code archive.wrong_account env PALOMAR_ARCHIVE_TOKEN="$GH_TOKEN" referee register --submission "$id"
  edit_github_state '.new_fork = {actions: true}'
  assert_error_code archive.unsafe run_register
  assert_json ".repos[\"$fork\"] | .admin and (.rulesets | length) == 0" github/github.json
  check_case() {
    edit_github_state ".repos[\"$fork\"] |= ($1)"
    assert_error_code archive.unsafe run_register
    assert_contains err "$2"
  }
  inject_github_fault '{match: "actions/permissions", status: 403}'
  check_case '.actions = false' "Actions is not shown to be off"
  check_case '.source = "other/network"' "not in the network"
  check_case '.source = "Lab/Project" | .admin = false' "not protected"
  check_case '.admin = true | .rulesets = [{id: 1, name: "Palomar immutable preservation tags"}] | .rulesets += .rulesets' "two rulesets"
  check_case '.rulesets |= .[:1] | .read_only = true' "cannot push"
  check_case '.read_only = false | .rulesets[0].enforcement = "disabled"' "not protected"
  inject_github_fault '{match: "actions/permissions", status: 404}'
  check_case '.rulesets[0].enforcement = "active"' "Actions is not shown to be off"
  assert_nothing_pushed
  git --git-dir "github/repos/$fork.git" tag "palomar/PALOMAR-2030-01-01-000001-v1/$(git -C lab rev-parse main)" \
    "$(git --git-dir "github/repos/$fork.git" commit-tree -m other 'main^{tree}')"
  assert_error_code registry.ref_conflict run_register
}

test_a_withdrawal_while_a_fork_is_made_stops_every_push() {
  create_palomar_registry
  prepare_registration
  edit_github_state --arg run "git clone -q $HOME/registry/state.git $HOME/racer && cd $HOME/racer && sed -i '0,/review-ready/s//withdrawn/' submissions/*/state.json &&
    git -c user.name=t -c user.email=t@localhost commit -qam withdraw && git push -q" '.faults = [{match: "^POST .*/forks", run: $run}]'
  assert_error_code submission.withdrawn run_register
  assert_nothing_pushed
  assert_github_requests 'map(select(.target | endswith("/forks"))) | length == 1'
}

test_the_next_holder_closes_a_withdrawn_request_and_a_late_withdrawal_is_named() {
  create_palomar_registry
  prepare_registration
  assert_exit 0 run_register
  edit_state '.status = "withdrawn"'
  push_new_commit
  prepare_registration
  assert_exit 0 run_register
  assert_equal "$(run_registry_git database branch --list 'submission-*' --format '%(refname:short)')" "submission-$id-v1"
  assert_exit 0 referee merge --submission "$id"
  edit_state '.status = "withdrawn"'
  assert_error_code registration.merged_but_withdrawn referee finalize --submission "$id"
  edit_state '.status = "review-ready"'
  assert_exit 0 referee finalize --submission "$id"
}

test_a_renamed_source_is_archived_under_its_networks_name_and_recorded_as_submitted() {
  create_palomar_registry
  prepare_registration '.project_dependencies = []'
  mkdir github/repos/New && mv github/repos/Lab/Project.git github/repos/New/Name.git
  edit_github_state '.repos["Lab/Project"].renamed_to = "New/Name" | .repos["New/Name"].source = "Root/Origin"'
  rm -r .referee
  assert_exit 0 run_register
  assert_state '.registration_attempt.preserved[0] | .source_repository == "Lab/Project" and (.archive | startswith("PalomarArchive/Root--Origin--"))'
  assert_github_requests 'any(.target == "/repos/New/Name/forks")'
}

test_an_attempt_of_version_2_keeps_its_identity_or_pauses_if_it_was_overtaken() {
  create_palomar_registry
  prepare_registration
  edit_state '.registration_attempt = {schema_version: 2, id: "PALOMAR-2029-06-06-000001", version: 1, first_registered_on: "2029-06-06",
    registered_at: "2029-06-06T01:00:00Z", review_sha256, source_repository: .repository, source_commit: .commit, existing_id: null}'
  edit_repo database sh -c 'mkdir -p registrations/days && echo "{\"last_serial\": 1}" >registrations/days/2029-06-06.json'
  assert_error_code registration.overtaken run_register
  assert_state '.status == "registration-paused" and .registration_failure.category == "deterministic"'
  edit_repo database rm -r registrations
  for command in retry-registration register merge finalize; do assert_exit 0 referee "$command" --submission "$id"; done
  assert_equal "$(cat out)" PALOMAR-2029-06-06-000001-v1
}

test_a_kill_just_before_or_after_any_write_to_a_fork_loses_nothing() {
  create_palomar_registry
  prepare_registration '.project_dependencies = []'
  assert_no_duplicates() {
    assert_equal "$(list_entries) $(list_tags "$fork" | wc -l)" "entries/PALOMAR-2030-01-01-000001-v1.json 1"
    assert_json "(.repos[\"$fork\"] | (.rulesets | length) == 1 and .admin == false) and (.repos[\"PalomarRegistry/PalomarDatabase\"].pulls | length == 1)" github/github.json
    assert_state '.status == "registered" and .registration_pr == 1'
  }
  assert_recovers_from_every_crash "for command in register merge finalize; do referee \$command --submission $id; done" assert_no_duplicates
  [ "$moments" -ge 32 ] || fail "only $moments moments"
}
