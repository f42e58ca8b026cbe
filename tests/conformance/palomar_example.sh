# shellcheck shell=sh
# The example submission from its run to its record, on the stand-in for GitHub. The real Codex reviews it, against
# a stand-in provider that gives the example's answers.
# shellcheck source=tests/conformance/palomar_example.lib
. "${0%/*}/palomar_example.lib"
mkdir example && cd example || exit

check_case() {
  name=$1
  shift
  if "$@" >/dev/null; then echo "ok example/$name"; else echo "FAIL example/$name"; fi
}
# The policy's commit is all that differs when the policy is not the real one.
substitute_policy_commit() { sed "s/$(git -C policy rev-parse main)/$(jq -r .policy_commit "$example/expected.json")/" "$1"; }
assert_same_bytes() { substitute_policy_commit "$1" | cmp - "$2"; }
assert_same_envelopes() {
  grep '^{"name":"[a-z_]*","sha256"' "$packet/prompts/$1.md" | jq -s 'map(del(.untrusted_text))' |
    jq -e --slurpfile due "$example/envelopes.json" ". == \$due[0].$1"
}

# A failed run of the same submission.
(
  mkdir ../failure && cd ../failure || exit
  host_example_on_github
  edit_github_state '.repos["PalomarRegistry/PalomarSubmission"].runs = []' && rm -r artifact-4*
  jq '.conclusion = "failure"' "$example/github-run.json" >run.json
  host_run run.json "$example/github-jobs.json" "$example/failure/mechanical-report.json"
  edit_record --slurpfile before "$example/failure/state.before.json" "\$before[0]"
  referee --registry registry ingest-failures >/dev/null
  git --git-dir registry/state.git show "main:submissions/$id/state.json" >after.json
  # Notes are free text, the time is the clock's, and the outbox is our own.
  print_stored_fields() { jq 'del(.operator_alerts, .events[-1].at, .events[-1].note)' "$1"; }
  check_case failure [ "$(print_stored_fields after.json)" = "$(print_stored_fields "$example/failure/state.after.json")" ]
)

if ! referee doctor --json | jq -e '.checks[] | select(.name == "codex") | .status == "ok"' >/dev/null; then
  echo "$([ -n "${CI:-}" ] && echo FAIL || echo skip) example: needs Codex: referee install-engines"
  exit
fi
REFEREE_ENGINES=${REFEREE_ENGINES:-${XDG_DATA_HOME:-$HOME/.local/share}/referee/engines}
export REFEREE_ENGINES
host_example_on_github

mkdir provider && write_example_plan >provider/plan.json
"$BUILD/tests/fake-provider" provider >/dev/null &
started="$started $!"
until [ -s provider/port ]; do kill -0 $! && sleep 0.05; done
PALOMAR_BROKER_UPSTREAM_ORIGIN=http://127.0.0.1:$(cat provider/port)
SOURCE_DATE_EPOCH=$(jq '.clock.review | fromdate' "$example/expected.json")
export PALOMAR_BROKER_UPSTREAM_ORIGIN SOURCE_DATE_EPOCH PALOMAR_OPENAI_UPSTREAM_KEY=a-dummy-key
referee run --submission "$id" >log 2>&1 || { cat log >&2 && exit 1; }

packet=.referee/$id
check_case "review digest" test "$(substitute_policy_commit "$packet/review.json" | referee digest -)" = "$(jq -r .review_digest "$example/expected.json")"
for file in review.json public-review.json spend.json mechanical-report.json workflow-run.json; do check_case "$file" assert_same_bytes "$packet/$file" "$example/$file"; done
for step in $(jq -r 'keys[]' "$example/envelopes.json"); do check_case "envelopes of $step" assert_same_envelopes "$step"; done
for pair in mechanical-report-sha256:mechanical_report_digest mechanical-report-bytes-sha256:mechanical_report_bytes_sha256 \
  workflow-run-sha256:workflow_run_bytes_sha256; do
  check_case "${pair%:*}" test "$(cat "$packet/${pair%:*}")" = "$(jq -r ".${pair#*:}" "$example/expected.json")"
done

set_clock() { jq --slurpfile due "$example/expected.json" ".test_clock = \$due[0].clock.$1" registry/referee-registry.json >edited && mv edited registry/referee-registry.json; }
# Notes are free text, and referee adds fields of its own.
assert_same_record() {
  referee status --submission "$id" --json >record.json
  substitute_policy_commit record.json | sed "s/$(referee digest "$packet/review.json")/$(jq -r .review_digest "$example/expected.json")/" |
    jq -e --slurpfile due "$1" 'del(.review_rubric, .render_receipt, .spend_origin, .events[].note) == ($due[0] | del(.events[].note))'
}
set_clock delivery
referee run --submission "$id" --apply >log 2>&1
check_case "state after delivery" assert_same_record "$example/state.review-ready.json"

# With another policy or render, every digest that covers them differs too, and all else must not.
mask_digests() { if [ -n "${PALOMAR_POLICY:-}" ] && [ -n "${PALOMAR_DATABASE_TOOLS:-}" ]; then cat; else sed -E 's/[0-9a-f]{64}/DIGEST/g'; fi; }
assert_same_file() {
  substitute_policy_commit "$(echo "$packet/database/$1" | sed -E 's|/[0-9a-f]{64}/|/*/|' | xargs -I PATTERN sh -c 'echo PATTERN')" | mask_digests >actual
  mask_digests <"$example/database/$1" | cmp - actual
}
edit_record '.registration_consent = true | .registration_consent_review_sha256 = .review_sha256'
set_clock registration
referee register --submission "$id" --dry-run --json >summary.json 2>log || { cat log >&2 && exit 1; }
check_case branch test "$(jq -r .branch summary.json)" = "$(jq -r .branch "$example/expected.json")"
for file in $(cd "$example/database" && find . -type f | cut -c 3-); do check_case "$file" assert_same_file "$file"; done
filter_paths() { grep -v "$([ -n "${PALOMAR_DATABASE_TOOLS:-}" ] && echo '^$' || echo ^renders/)" | mask_digests | LC_ALL=C sort; }
check_case "changed paths" test "$(cd "$packet/database" && find . -type f | cut -c 3- | filter_paths)" = "$(jq -r '.changed_paths[].path' "$example/expected.json" | filter_paths)"
