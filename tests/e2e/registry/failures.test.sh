# shellcheck shell=sh disable=SC2016,SC2154 # single quotes hold jq filters; the library sets $id
# back ends: github
# shellcheck source=tests/e2e/palomar.sh
. "$TEST_ROOT/e2e/palomar.sh"

format_diagnostic() { echo "{code: \"a.b\", stage: \"s\", owner: \"$1\", summary: \"It broke.\", explanation: \"e\", next_action: \"n\", retryable: true, repairable: true}"; }
# create_failed_submission DIAGNOSTICS [REPORT_FILTER] [RECORD_FILTER]: a submission whose verification ended so.
create_failed_submission() {
  create_verified_submission ".status = \"fail\" | .diagnostics_schema_version = 1 | .diagnostics = [$1] | ${2:-.}" \
    ".status = \"verification-reporting\" | .run.url = \"$run_url/\(.run.id)\" | ${3:-.}"
  edit_run '.conclusion = "failure"'
}
edit_run() { edit_github_state ".repos[\"PalomarRegistry/PalomarSubmission\"].runs[-1] |= ($1)"; }
assert_record() { run_registry_git state show "main:submissions/$id/state.json" >record.json && assert_json "$1" record.json; }

test_the_status_follows_the_phase_and_the_owner_and_is_stored_in_one_write_with_its_alerts() {
  create_palomar_registry
  create_failed_submission "$(format_diagnostic submitter) + {unlisted: 1}, $(format_diagnostic provider)" && mixed=$id
  create_failed_submission "$(format_diagnostic submitter)" '.phase = "preparation"' && early=$id
  create_failed_submission "$(format_diagnostic palomar)" && operator_fault=$id
  create_failed_submission "$(format_diagnostic provider)" . '.status = "preflight-reporting" | .preflight_run = .run | del(.run)'
  edit_run ".name = \"Preflight submission $id\" | .display_title = .name | .artifact = \"preflight-report-$id\""
  assert_exit 0 referee ingest-failures
  assert_equal "$(cut -f 2 out | xargs)" "verification-failed changes-required verification-error preflight-failed"
  assert_github_requests 'map(select(.method == "PUT")) | length == 4'
  id=$mixed && assert_record '(.failure.diagnostics | map([.repairable, .unlisted]) == [[true, null], [false, null]])
    and (.operator_alerts | map(.diagnostic.owner) == ["provider"])'
  id=$early && assert_record '.operator_alerts == null'
  assert_exit 0 referee rebuild-queue
  run_registry_git state show main:index/open.json >index.json && assert_json ".open | length == 3 and index(\"$operator_fault\") and (index(\"$early\") | not)" index.json
  assert_exit 0 referee auto
}

test_a_report_that_cannot_be_trusted_is_never_the_submitters_fault() {
  create_palomar_registry
  for filter in '.source.commit = "'$ones'"' '.diagnostics = [limit(51; repeat(.diagnostics[0]))]' '.diagnostics[0].summary = "x" * 501' \
    '.diagnostics[0].owner = "nobody"' '.status = "pass"' '.diagnostics[0].explanation = env.GH_TOKEN' \
    '.formalization_profile_version = 2 | .formalization_repair_draft = {values: {"project.description": "d"}, origins: {}}'; do
    create_failed_submission "$(format_diagnostic submitter)" "$filter"
  done
  for filter in '.path = ".github/workflows/other.yml"' '.name = "Another"' '.zip = null'; do create_failed_submission "$(format_diagnostic submitter)" && edit_run "$filter"; done
  assert_exit 0 referee ingest-failures
  assert_equal "$(cut -f 2 out | uniq -c | xargs)" "10 verification-error"
  assert_record '.failure.diagnostics | map([.code, .owner, .retryable]) == [["palomar.diagnostics_unavailable", "palomar", true]]'
  run_registry_git state log -p >history && assert_not_contains history "$GH_TOKEN"
}

test_an_outage_leaves_the_failure_to_the_next_pass() {
  create_palomar_registry
  create_failed_submission "$(format_diagnostic submitter)"
  for status in 502 403 401; do
    edit_github_state ".faults = [{match: \"actions/runs\", status: $status, times: 5}]"
    assert_exit 1 referee ingest-failures
    assert_record '.status == "verification-reporting"'
  done
}

test_a_green_run_whose_report_failed_is_believed_to_have_failed() {
  create_palomar_registry
  create_failed_submission "$(format_diagnostic submitter)" . '.status = "awaiting-review"' && edit_run '.conclusion = "success"'
  assert_exit 1 referee auto --command "$TEST_ROOT/fakes/fake-provider --answer"
  assert_contains err "the submitter's to correct: It broke."
  assert_exit 0 referee ingest-failures
  assert_record '.status == "verification-failed"'
}

test_an_alert_is_sent_at_least_once_under_one_key_and_keeps_its_submission_queued() {
  create_palomar_registry
  create_failed_submission "$(format_diagnostic palomar)"
  assert_exit 0 referee ingest-failures
  assert_exit 1 referee notify-operator-alerts
  assert_contains err PALOMAR_ZULIP_EMAIL
  start_zulip
  for status in 429 500 400; do echo "$status" >zulip/status && assert_exit 1 referee notify-operator-alerts; done
  rm zulip/status
  inject_github_fault '{match: "^PUT", status: 502, times: 5}'
  assert_exit 1 referee notify-operator-alerts
  for _ in 1 2; do assert_exit 0 referee notify-operator-alerts; done
  assert_zulip_messages "length == 2 and (unique | length == 1) and (.[0] | .to == \"\\\"Palomar maintainers\\\"\" and .topic == \"operator alerts\"
    and (.content | startswith(\"[alert $id-1]\") and contains(\"$run_url/1)\") and contains(\"Lab/Project@\")))"
  assert_record '.operator_alerts[0].message_id == 2'
  assert_exit 0 referee rebuild-queue
  assert_contains out "0 open"
}

test_a_submitters_text_cannot_leave_its_code_block_and_no_token_is_rendered() {
  create_palomar_registry
  start_zulip
  token='status-token-of-the-submitter-01'
  create_failed_submission "$(format_diagnostic palomar) + {summary: \"a\\n\`\`\`\\r@**all** [x](https://example.org/?t=$token) ghp_$ones\", explanation: (\"\\u202e😀\" * 1000), next_action: (\"😀\" * 2000)}" . \
    ".token_sha256 = \"$(printf %s "$token" | sha256sum | cut -c 1-64)\" | .run.url = \"https://example.org/)@**all**\""
  assert_exit 0 referee ingest-failures
  assert_exit 0 referee notify-operator-alerts
  assert_zulip_messages '.[0].content | utf8bytelength <= 10000 and (test("status-token|ghp_|\r") | not) and (split("\n")
    | (.[0] | contains("@") | not) and .[1] == "```text" and .[-1] == "```" and all(.[2:-1][]; test("^[A-Z][a-z]+: ")) and length == 8)'
}
