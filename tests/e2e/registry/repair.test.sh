# shellcheck shell=sh disable=SC2016,SC2154 # single quotes hold jq filters; the library sets $id
# back ends: github
# shellcheck source=tests/e2e/palomar.sh
. "$TEST_ROOT/e2e/palomar.sh"

set_up_repairs() {
  create_palomar_registry
  printf '%s\n' '# Ours.' 'project:' "  license: 'MIT'  # as in LICENSE" >lab/formalization.yaml
  git -C lab commit -qam Metadata && git -C lab push -q "$HOME/github/repos/Lab/Project.git" main
  git -C library tag v1 && publish_repository library leanprover/lean4export
  mkdir -p verifier/scripts ruby/bin && cp "$TEST_ROOT/fakes/verifier.py" verifier/scripts/verify_submission.py
  echo 'AUTHORIZATION_RELATIONSHIPS = {"I was asked": "approved", "I maintain it": "maintainer"}' >verifier/scripts/submission_contract.py
  commit_all verifier && echo secret >verifier/untracked
  printf '#!/bin/sh\n' >ruby/bin/bundle && chmod -R a+rx ruby
  edit_github_state '.tokens["repair-token-value"] = {login: "repairer", id: 13, type: "User"}'
  export PATH="$HOME/ruby/bin:$PATH" PALOMAR_REPAIR_TOKEN=repair-token-value PALOMAR_SUBMISSION_CHECKOUT="$HOME/verifier" BUNDLE_GITHUB__COM=secret
}
# request_repair EDITS [FILTER]: a submission whose submitter asks for those, given as {field: value}.
request_repair() {
  create_verified_submission . '.status = "changes-required" | .repair = {revision: "0123456789abcdef", status: "queued"}'
  jq "{schema_version: 4, submission_id: .id, revision: .repair.revision, status: \"queued\", requested_at: .created_at, failure_digest: (\"a\" * 64),
    source: {repository, commit, formalization_path: \"formalization.yaml\"}, edits: ($1 | to_entries | map({field: .key, value}))} | ${2:-.}" record.json >repair.json
  edit_repo state sh -c "cp '$HOME/repair.json' submissions/$id && mkdir -p index &&
    jq -n '{schema_version: 1, open: [inputs | select(.status == \"queued\").submission_id]}' submissions/*/repair.json >index/repairs.json"
}
assert_repair() { run_registry_git state show "main:submissions/$id/repair.json" >repair.json && assert_json "$1" repair.json; }
run_fork_git() { git --git-dir "$(echo "$HOME"/github/repos/PalomarRepairs/*.git)" "$@"; }
count_open_repairs() { run_registry_git state show main:index/repairs.json | jq '.open | length'; }
good='{"review.status": "reviewed", "project.name": "A bound"}'

test_a_repair_that_passes_preflight_becomes_a_pull_request_whose_branch_goes_when_it_ends() {
  set_up_repairs
  request_repair "$good + {\"repository.substantive_formalization\": {id: \"community/library\", revision: \"$(git -C library rev-parse main)\"}}"
  for _ in 1 2; do assert_exit 0 referee repair-queue && assert_contains out pr-open; done
  inject_github_fault '{match: "pulls/1", status: 403, times: 4}'
  for _ in 1 2 3 4; do assert_exit 1 referee repair-queue && assert_contains out pr-open; done
  branch=palomar/repair-$id-0123456789abcdef
  assert_equal "$(run_fork_git show "$branch:formalization.yaml" | head -n 6 | tr '\n' '|')" "# Ours.|project:|  name: A bound|  license: 'MIT'  # as in LICENSE|review:|  status: reviewed|"
  assert_equal "$(run_fork_git log -1 --format='%aI %cI %P' "$branch")" "2029-01-01T00:00:00+00:00 2029-01-01T00:00:00+00:00 $commit"
  assert_github_requests 'map(select(.target | test("PalomarRepairs|Lab/Project/")) | select(.token != "").token) | unique == ["repair-token-value"]'
  edit_github_state '.repos["Lab/Project"].pulls[0] += {state: "closed", merged_at: "2030-01-01T00:00:00Z", merge_commit_sha: "'$ones'"}'
  assert_exit 0 referee repair-queue
  assert_repair '.status == "merged" and .pr_number == 1 and .merge_commit_sha == "'$ones'"'
  assert_state '.repair.status == "merged"'
  assert_equal "$(run_fork_git branch --format='%(refname)') $(count_open_repairs)" "refs/heads/main 0"
}

test_a_repair_that_fails_preflight_leaves_a_patch_and_nothing_public_and_the_preflight_sees_no_secret() {
  set_up_repairs
  request_repair '{"project.name": "A bound"}'
  assert_exit 0 referee repair-queue
  assert_repair '.status == "needs-input"'
  assert_equal "$(jq -r '.explanation | split(": ")[1]' repair.json)" \
    "BUNDLE_GEMFILE GIT_ALLOW_PROTOCOL GIT_CONFIG_COUNT GIT_CONFIG_KEY_0 GIT_CONFIG_VALUE_0 HOME LANG LC_ALL PATH TMPDIR TZ USER lo scripts"
  jq -j .patch repair.json | git -C lab apply && assert_contains lab/formalization.yaml "name: A bound"
  assert_github_requests 'all(.[]; .method != "POST" or (.target | endswith("upload-pack")))'
  edit_github_state '.repos["Lab/Project"].comparison = "diverged"'
  request_repair "$good"
  assert_exit 0 referee repair-queue
  assert_repair '.status == "needs-input" and (.explanation | contains("default branch")) and (.patch | contains("+review:"))'
}

test_a_request_outside_its_profile_fails_and_holds_up_no_other() {
  set_up_repairs
  request_repair '{"project.authors": ["A"]}' '.schema_version = 1'
  request_repair '{"lakefile": "x"}'
  request_repair "$good" '.source.formalization_path = "lakefile.toml"'
  request_repair "$good" '.revision = "ffffffffffffffff"'
  request_repair "$good" '.edits += .edits'
  request_repair "$good"
  assert_exit 1 referee repair-queue
  assert_equal "$(cut -f 2 out | xargs) $(count_open_repairs)" "failed failed failed failed failed pr-open 1"
}

test_a_fault_of_ours_is_tried_three_times_and_a_lack_of_set_up_is_not_counted() {
  set_up_repairs
  request_repair '{"review.status": "outage"}'
  for lack in PALOMAR_REPAIR_TOKEN PALOMAR_SUBMISSION_CHECKOUT; do assert_exit 1 env -u $lack referee repair-queue && assert_contains err $lack; done
  assert_exit 1 env GEM_HOME="$HOME" referee repair-queue && assert_contains err "would expose"
  inject_github_fault '{match: "GET /repos/Lab/Project$", status: 502, times: 20}'
  for _ in 1 2 3 4; do assert_exit 1 referee repair-queue && assert_contains out queued; done
  for step in 1:queued 2:queued 3:failed; do
    fix_clock "2030-01-01T0${step%:*}:00:00Z"
    assert_exit 1 referee repair-queue && assert_contains out "${step#*:}"
    assert_exit 0 referee repair-queue
  done
  assert_repair '.patch | contains("outage")'
}

test_nothing_is_pushed_to_a_fork_that_can_run_actions() {
  set_up_repairs
  edit_github_state '.new_fork = {actions: true}'
  request_repair "$good"
  assert_exit 1 referee repair-queue
  assert_contains err archive.unsafe
  assert_equal "$(run_fork_git branch --format='%(refname)')" refs/heads/main
}

assert_one_pull_request() {
  assert_repair '.status == "pr-open"' && assert_state '.repair.status == "pr-open"'
  assert_json '.repos["Lab/Project"].pulls | length == 1' github/github.json
}
test_a_kill_just_before_or_after_any_write_opens_one_pull_request() {
  set_up_repairs
  request_repair "$good"
  mkdir .referee
  assert_recovers_from_every_crash "referee repair-queue" assert_one_pull_request
  [ "$moments" -ge 10 ] || fail "only $moments moments"
}

test_an_old_failure_gets_new_guidance_and_keeps_its_identity() {
  set_up_repairs
  old='.status = "changes-required" | .failure = {mode: "preflight", run: {id: 9}, profile_version: 1, diagnostics: [{code: "formalization.missing_sections"}]}'
  create_verified_submission . "$old | .repair = {status: \"closed\"}"
  create_verified_submission . "$old | .failure.profile_version = 2"
  create_verified_submission . "$old"
  assert_exit 0 referee upgrade-repair-failures
  assert_equal "$(cat out)" "$id"
  assert_state '.status == "changes-required" and (.events | length == 1) and (.failure | .run.id == 9 and .profile_version == 4
    and .repair_draft.values == {"project.name": "Draft"} and .diagnostics[0].code == "formalization.invalid_field")'
  assert_exit 0 referee upgrade-repair-failures --submission "$id"
  assert_equal "$(cat out)" ""
}
