# shellcheck shell=sh disable=SC2016,SC2154 # single quotes hold jq filters; the library sets $id
# back ends: both

list_queued() { run_registry_git state show main:index/open.json | jq -r '.open | sort | join(" ")'; }
sort_words() { printf '%s\n' "$@" | sort | xargs; }
# assert_pass_summary STATUS SUMMARY [FLAGS]: SUMMARY is how many finished, failed, wait and are left.
assert_pass_summary() {
  exits=$1 summary=$2
  shift 2
  assert_exit "$exits" referee auto --json "$@"
  assert_json "[.finished, .failed, .waiting, .left] == [$summary]"
}

test_repeated_passes_take_every_consented_submission_to_registered() {
  create_registry
  ids=
  for name in a b c; do advance_to_submitted $name && ids="$ids $id"; done
  assert_pass_summary 0 0,0,0,3 --pass-seconds 0
  assert_pass_summary 0 2,0,0,1 --max-reviews 2
  assert_not_contains err neutral
  assert_pass_summary 0 1,0,0,0
  assert_pass_summary 0 0,0,0,0
  for id in $ids; do assert_exit 0 referee consent --submission "$id"; done
  rm -rf .referee
  assert_pass_summary 0 3,0,0,0
  for id in $ids; do assert_state '.status == "registered"'; done
  assert_pass_summary 0 0,0,0,0
  assert_equal "$(list_queued)" ""
  assert_exit 0 referee validate registry/database.git
}

test_passes_at_the_same_time_never_buy_one_review_twice() {
  create_registry
  ids=
  for name in a b c; do advance_to_submitted $name && ids="$ids $id"; done
  for worker in 1 2 3 4; do
    referee --work-dir "work-$worker" auto --json >"pass-$worker.json" 2>"pass-$worker.log" &
    workers="${workers:-} $!"
  done
  for worker in $workers; do wait "$worker" || fail "$(tail -n 5 pass-*.log)"; done
  assert_equal "$(jq -s 'map(.finished) | add' pass-*.json) $(find work-* -name review.json | wc -l)" "3 3"
  for id in $ids; do assert_state '.status == "review-ready" and .review_attempts == 1'; done
}

test_a_failing_review_backs_off_stops_at_three_and_can_be_run_by_hand() {
  create_registry
  fix_clock 2030-01-01T00:00:00Z
  advance_to_submitted s
  assert_pass_summary 1 0,1,0,0 --command false
  assert_state '.status == "awaiting-review" and .review_retry_after == "2030-01-01T00:30:00Z" and (.review_error | length > 0)'
  assert_pass_summary 0 0,0,0,0 --command false
  for hour in 01 02; do fix_clock "2030-01-01T$hour:00:00Z" && assert_pass_summary 1 0,1,0,0 --command false; done
  assert_state '.status == "review-failed" and .review_attempts == 3'
  assert_pass_summary 0 0,0,0,0
  assert_equal "$(list_queued)" ""
  assert_exit 0 referee run --submission "$id"
  assert_exit 0 referee run --submission "$id" --apply
  assert_equal "$(list_queued)" "$id"
}

test_a_pass_that_dies_is_counted_and_its_claim_lapses() {
  create_registry
  advance_to_submitted s
  for hour in 00 02 04; do
    fix_clock "2030-01-01T$hour:00:00Z"
    assert_exit 0 referee claim-work --submission "$id" --work review
    [ -s out ] || fail "no claim at $hour"
    assert_pass_summary 0 0,0,0,0
  done
  fix_clock 2030-01-01T06:00:00Z
  assert_pass_summary 1 0,1,0,0
  assert_state '.status == "review-failed"'
}

test_a_fault_of_the_machine_stops_the_pass_and_costs_no_attempt() {
  create_registry
  advance_to_submitted s
  assert_exit 2 referee auto --engine codex
  assert_contains err usage.engine
  assert_state '.status == "awaiting-review" and .review_attempts == 0 and .review_retry_after == null'
}

test_a_failure_never_undoes_a_withdrawal() {
  create_registry
  advance_to_submitted s
  claim=$(referee claim-work --submission "$id" --work review)
  assert_exit 0 referee withdraw --submission "$id"
  assert_exit 0 referee settle-work --submission "$id" --work review --claim "$claim"
  assert_state '.status == "withdrawn"'
}

test_bad_submissions_are_set_aside_and_the_rest_move() {
  create_registry
  edit_repo database edit_json schemas/entry.schema.json '.properties.title.pattern = "good$"'
  fix_clock 2030-01-01T00:00:00Z && advance_to_consented refused && refused=$id
  advance_to_submitted strange && strange=$id && edit_state '.status = "strange"'
  advance_to_submitted damaged && damaged=$id && edit_repo state sh -c "echo '{' >submissions/$id/state.json"
  fix_clock 2030-01-01T00:00:01Z && advance_to_consented good
  assert_pass_summary 1 1,3,0,0
  assert_contains err submission.unknown_status
  assert_state '.registered_entry == "REFEREE-2030-01-01-000001-v1"'
  id=$refused && assert_state '.status == "registration-paused" and .registration_failure.category == "deterministic"'
  assert_pass_summary 1 0,2,0,0
  assert_equal "$(list_queued)" "$(sort_words "$strange" "$damaged")"
}

test_a_review_under_an_older_contract_is_made_afresh_and_loses_its_consent() {
  create_registry
  advance_to_consented s
  edit_state '.review_schema_version = 2 | .review_attempts = 3'
  assert_pass_summary 0 1,0,0,0
  assert_state '.status == "review-ready" and .review_schema_version == 3 and .registration_consent == false'
}

test_the_index_is_trusted_for_a_week_and_rebuilt_when_damaged() {
  create_registry
  fix_clock 2030-01-01T00:00:00Z
  advance_to_submitted s
  assert_exit 0 referee rebuild-queue
  edit_repo state edit_json index/open.json '.open = []'
  assert_equal "$(referee list)" ""
  fix_clock 2030-01-08T00:00:00Z
  assert_equal "$(referee list | cut -f 1) $(list_queued)" "$id "
  for damage in '{' "{\"schema_version\": 1, \"rebuild_after\": \"2040-01-01T00:00:00Z\", \"open\": [\"$id\", \"$id\"]}"; do
    printf %s "$damage" >damaged.json && edit_repo state cp "$HOME/damaged.json" index/open.json
    assert_pass_summary 0 0,0,0,1 --max-reviews 0
    assert_equal "$(list_queued)" "$id"
  done
}

test_a_submission_that_needs_an_operator_raises_an_alert() {
  create_registry
  start_zulip '.zulip += {channel: "registry", topic: "alerts"}'
  advance_to_submitted s && edit_state '.review_attempts = 2'
  assert_pass_summary 1 0,1,0,0 --command false
  assert_pass_summary 0 0,0,0,0
  assert_exit 0 referee notify-operator-alerts
  assert_zulip_messages "length == 1 and (.[0].content | contains(\"referee run --submission $id\"))"
  assert_pass_summary 0 0,0,0,0
  assert_equal "$(list_queued)" ""
}

test_a_review_that_took_a_while_is_timed_for_the_status_page() {
  create_registry
  fix_clock 2030-01-01T00:00:00Z && advance_to_submitted s
  assert_exit 0 referee claim-work --submission "$id" --work review
  assert_exit 0 referee run --submission "$id"
  fix_clock 2030-01-01T00:01:30Z
  assert_exit 0 referee run --submission "$id" --apply
  assert_equal "$(run_registry_git state show main:index/review-timing.json | jq -c .seconds)" "[90]"
}

# DRAIN, if set, is how many submissions there are.
test_four_workers_killed_at_random_lose_nothing_and_register_nothing_twice() {
  create_registry
  count=${DRAIN:-8}
  for number in $(seq "$count"); do advance_to_submitted "s$number"; done
  list_with_status() { referee list --all | awk -F '\t' -v status="$1" '$5 == status { print $1 }'; }
  round=0
  while [ "$(list_with_status registered | wc -l)" -lt "$count" ]; do
    round=$((round + 1))
    [ "$round" -le $((count + 40)) ] || fail "$(referee list --all | cut -f 5 | sort | uniq -c; tail -n 5 pass-*.log)"
    # Each round is two hours on, when the claims of the dead have lapsed.
    fix_clock "$(date -ud "@$((1900000000 + round * 7200))" +%FT%TZ)"
    workers=
    for worker in 1 2 3 4; do
      # They live longer as rounds go by, so that a slow machine gets through too.
      seconds=$(awk -v seed="$round$worker" -v most="$((count > 50 ? 8 : 2 + round / 3))" 'BEGIN { srand(seed); print 0.05 + rand() * most }')
      timeout --signal KILL "$seconds" referee --work-dir "work-$worker" auto --max-reviews "$count" >"pass-$worker.log" 2>&1 &
      workers="$workers $!"
    done
    for worker in $workers; do wait "$worker" 2>/dev/null || true; done
    for id in $(list_with_status review-failed); do assert_exit 0 referee run --submission "$id" && assert_exit 0 referee run --submission "$id" --apply; done
    for id in $(list_with_status registration-paused); do
      if referee retry-registration --submission "$id" >out 2>err; then continue; fi
      # While it was paused another took its number, so an operator does as the error says.
      assert_contains err '[registration.overtaken]'
      assert_exit 0 sh -c "$(sed -n 's/.*next (operator): //p' err)"
      assert_exit 0 referee retry-registration --submission "$id"
    done
    for id in $(list_with_status review-ready); do [ -e "consented-$id" ] || { assert_exit 0 referee consent --submission "$id" && : >"consented-$id"; }; done
  done
  git clone -q registry/database.git database
  assert_equal "$(jq -r .submission.submission_id database/entries/* | sort | xargs)" "$(list_with_status registered | sort | xargs)"
  assert_exit 0 referee validate database
}
