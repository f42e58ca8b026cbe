# shellcheck shell=sh disable=SC2016,SC2317,SC2154 # single quotes hold jq filters; checks are called by name; lib.sh sets $id

# back ends: both

assert_nothing_published() { assert_equal "$(run_registry_git database for-each-ref --format '%(refname)') $(run_registry_git archive for-each-ref) $(list_entries)" "refs/heads/main  "; }


test_a_study_goes_from_its_directory_to_a_record_whose_evidence_checks_out() {
  create_registry
  fix_clock 2030-05-06T23:59:59Z
  create_study s && mkdir -p s/empty s/a s/a.b && echo 1 >s/a/z && echo 2 >s/a.b/z && echo 3 >s/a-b && chmod +x s/fit.py
  advance_to_consented s
  assert_nothing_published
  assert_exit 0 referee register --submission "$id"
  assert_equal "$(list_entries)" ""
  assert_error_code finalize.not_merged referee finalize --submission "$id"
  assert_exit 0 referee merge --submission "$id"
  assert_exit 0 referee finalize --submission "$id" --pr 1
  stem=REFEREE-2030-05-06-000001-v1
  assert_state ".status == \"registered\" and .registered_entry == \"$stem\""

  git clone -q registry/database.git public
  entry=public/entries/$stem.json
  assert_json '.title == "Rain and crops in s" and .verification.verdict == "reproduced" and .registered_at == "2030-05-06T23:59:59Z"' "$entry"
  evidence=public/$(jq -r .verification.evidence_path "$entry")
  jq -r '.files[] | "\(.sha256)  \(.path)"' "$evidence/evidence-manifest.json" | (cd "$evidence" && sha256sum --check --strict)
  cmp "$evidence/review.json" ".referee/$id/public-review.json"
  assert_contains "public/$(jq -r .render.artifact_path "$entry")/index.html" 'id="claim-rain"'
  mkdir archived && run_registry_git archive archive "$(jq -r '.preservation.repositories[0].ref' "$entry")" | tar -x -C archived
  diff -r -x .gitkeep s archived
  [ -x archived/fit.py ] || fail "a mode was lost"
  for name in state database policy archive; do run_registry_git "$name" fsck --strict; done
  assert_exit 0 referee replay ".referee/$id"
  assert_exit 0 referee validate public
  assert_contains out "by 1 record"
}

test_the_public_record_holds_no_score_note_or_submitter() {
  create_registry
  create_study s && sed -i /^paper/d s/claims.yaml
  advance_to_consented s --notes private-words
  edit_state '.submitter = "private-login" | .push_proof.principal.login = "private-login"'
  for command in register merge; do assert_exit 0 referee "$command" --submission "$id"; done
  for name in database archive; do run_registry_git "$name" cat-file --batch-all-objects --batch; done >public
  assert_contains public "names no paper"
  for private in '"scores"' severity internal_notes submitter private-words private-login "$HOME"; do assert_not_contains public "$private"; done
  assert_exit 0 referee status --submission "$id"
  assert_contains out "names no paper"
  assert_not_contains out score
}

test_submit_leaves_out_what_git_would_ignore() {
  create_registry
  create_study s && mkdir s/cache && echo planted-secret | tee s/.draft >s/cache/x && printf '.draft\ncache/\n' >s/.gitignore
  advance_to_submitted s
  assert_contains err ".draft, cache"
  assert_equal "$(run_registry_git state ls-tree -r --name-only "refs/intake/$id/source" | xargs)" ".gitignore LICENSE README.md claims.yaml data.csv fit.py"
}

test_submit_keeps_tracked_and_given_files_and_leaves_out_credentials() {
  create_registry
  create_study s
  (cd s && echo '*.csv' >.gitignore && echo TOKEN=1 >.env && git init -q && git add -f data.csv)
  mv s/claims.yaml private-name.yaml && echo Text >private-name.md
  advance_to_registered s --claims private-name.yaml --paper private-name.md
  run_registry_git archive ls-tree -r --name-only "$(run_registry_git archive tag)" >archived
  for file in data.csv submitted/claims.yaml submitted/paper.md; do assert_contains archived "$file"; done
  assert_not_contains archived .env
  assert_exit 1 run_registry_git database grep private-name main
}

test_delivering_the_same_review_again_keeps_a_reserved_identifier() {
  create_registry
  advance_to_consented s
  assert_exit 0 referee register --submission "$id"
  assert_exit 0 referee run --submission "$id" --apply
  assert_exit 0 referee merge --submission "$id"
  assert_exit 0 referee list --all
  assert_contains out review-ready
}

test_a_refused_submission_changes_nothing() {
  create_registry
  cp -R registry before
  create_study s && echo 'surprise: 1' >>s/claims.yaml
  assert_error_code claims.invalid referee submit s
  diff -r before registry
  assert_error_code registry.not_empty referee init registry
}

test_enqueue_run_again_makes_no_second_submission() {
  create_registry
  advance_to_submitted s
  assert_exit 0 referee enqueue --packet .referee/submit-*
  assert_equal "$(cat out)" "$id"
  assert_equal "$(referee list | wc -l)" 1
}

test_list_shows_those_that_wait_oldest_first_and_reports_a_damaged_record() {
  create_registry
  fix_clock 2030-01-02T00:00:00Z && advance_to_submitted b && later=$id
  fix_clock 2030-01-01T00:00:00Z && advance_to_submitted a && earlier=$id
  advance_to_delivered c
  assert_exit 0 referee list
  assert_equal "$(cut -f 1 out | xargs)" "$earlier $later"
  edit_repo state sh -c "echo '{' >submissions/$later/state.json"
  assert_exit 1 referee list
  assert_equal "$(cut -f 1 out)" "$earlier"
  assert_contains err "submissions/$later/state.json"
}

test_nothing_is_registered_without_consent() {
  create_registry
  advance_to_reviewed s
  assert_error_code review.not_delivered referee consent --submission "$id"
  assert_exit 0 referee run --submission "$id" --apply
  assert_error_code consent.missing referee register --submission "$id"
  assert_error_code consent.missing referee tool register --submission "$id"
  assert_error_code consent.missing referee merge --submission "$id"
  assert_error_code consent.other_review referee consent --submission "$id" --review "$(printf %064d 0)"
  assert_nothing_published
}

test_consent_is_to_one_digest_and_a_new_delivery_clears_it() {
  create_registry
  advance_to_consented s
  assert_state ".registration_consent_review_sha256 == \"$(referee digest ".referee/$id/review.json")\""
  edit_repo policy sh -c 'echo More. >>README.md'
  assert_exit 0 referee run --submission "$id"
  assert_state '.registration_consent'
  assert_exit 0 referee run --submission "$id" --apply
  assert_state '.registration_consent == false and .registration_consent_review_sha256 == null'
  assert_error_code consent.missing referee register --submission "$id"
  assert_nothing_published
}

test_a_review_swapped_after_consent_is_refused() {
  create_registry
  advance_to_consented s
  edit_repo state edit_json "submissions/$id/review.json" '.summary = "Splendid."'
  assert_error_code review.digest_mismatch referee register --submission "$id"
  assert_nothing_published
}

test_a_blocking_review_cannot_be_registered_even_with_forged_consent() {
  create_registry
  create_study s && rm s/LICENSE
  advance_to_delivered s
  assert_error_code review.blocking referee consent --submission "$id"
  edit_state '.registration_consent = true | .registration_consent_review_sha256 = .review_sha256'
  assert_error_code review.blocking referee register --submission "$id"
  assert_nothing_published
}

test_no_rubric_can_register_a_study_whose_numbers_failed() {
  create_registry
  edit_repo policy sed -i 's/(error)/(warning)/' prompts/checklist/verification.md
  create_study s && sed -i s/2.00/2.10/ s/claims.yaml
  advance_to_consented s
  assert_error_code registration.unverified referee register --submission "$id"
  assert_nothing_published
}

test_a_record_that_the_schema_refuses_is_stopped_before_anything_is_public() {
  create_registry
  edit_repo database edit_json schemas/entry.schema.json '.properties.title.maxLength = 3'
  advance_to_consented s
  assert_error_code registration.invalid referee register --submission "$id"
  assert_contains err '`title`'
  assert_nothing_published
  assert_state '.status == "registration-paused"'
  stuck=$id
  edit_repo database edit_json schemas/entry.schema.json '.properties.title.maxLength = 300'
  advance_to_registered other
  for command in retry-registration register merge; do assert_exit 0 referee "$command" --submission "$stuck"; done
}

test_a_withdrawal_stops_every_later_step() {
  create_registry
  advance_to_reviewed s --notes private-words
  assert_exit 0 referee withdraw --submission "$id"
  assert_state '.status == "withdrawn" and .submitter == null and .context == null'
  assert_error_code submission.withdrawn referee deliver --packet ".referee/$id"
  assert_error_code submission.withdrawn referee run --submission "$id"
  assert_equal "$(referee list)" ""
  advance_to_consented t
  assert_exit 0 referee withdraw --submission "$id"
  assert_error_code submission.withdrawn referee register --submission "$id"
  assert_nothing_published
}

test_a_withdrawal_after_the_proposal_closes_it_and_its_identifier_is_never_reused() {
  create_registry
  fix_clock 2030-01-01T00:00:00Z
  advance_to_consented s
  assert_exit 0 referee register --submission "$id"
  assert_exit 0 referee withdraw --submission "$id"
  assert_error_code submission.withdrawn referee merge --submission "$id"
  assert_equal "$(run_registry_git database branch --format '%(refname:short)')" main
  advance_to_registered t
  assert_equal "$(list_entries)" entries/REFEREE-2030-01-01-000002-v1.json
  assert_error_code submission.past_recall referee withdraw --submission "$id"
}

test_a_withdrawal_racing_a_merge_never_leaves_both() {
  create_registry
  for round in 1 2 3 4 5 6; do
    advance_to_consented "s$round"
    assert_exit 0 referee register --submission "$id" --json
    stem=$(jq -r .entry out)
    referee merge --submission "$id" >/dev/null 2>&1 &
    merger=$!
    withdrew=0
    referee withdraw --submission "$id" >/dev/null 2>&1 && withdrew=1
    wait "$merger" || true
    assert_equal $((withdrew + $(list_entries | grep -c "$stem" || true))) 1
  done
}

test_only_the_validated_commit_is_merged() {
  create_registry
  advance_to_consented s
  assert_exit 0 referee register --submission "$id"
  edit_repo database sh -c "git checkout -q submission-$id-v1 && echo x >stray"
  for command in merge register; do assert_error_code registration.foreign_change referee "$command" --submission "$id"; done
  assert_equal "$(list_entries)" ""
  run_registry_git database branch -qD "submission-$id-v1"
  assert_error_code registration.request_closed referee register --submission "$id"
  for command in retry-registration register merge; do assert_exit 0 referee "$command" --submission "$id"; done
  assert_equal "$(run_registry_git database ls-tree --name-only main stray)" ""
}

test_each_step_is_safe_to_repeat() {
  create_registry
  advance_to_reviewed s
  for command in 'run --apply' consent register merge finalize; do
    # shellcheck disable=SC2086 # a command and its flag
    assert_exit 0 referee $command --submission "$id"
    before=$(run_registry_git state rev-parse main; run_registry_git database for-each-ref)
    # shellcheck disable=SC2086
    assert_exit 0 referee $command --submission "$id"
    assert_equal "$(run_registry_git state rev-parse main; run_registry_git database for-each-ref)" "$before"
  done
  for command in register merge; do assert_exit 0 referee "$command" --submission "$id"; done
  assert_equal "$(list_entries | wc -l)" 1
}

test_the_same_source_is_registered_once() {
  create_registry
  advance_to_registered s
  advance_to_consented s
  assert_error_code registration.duplicate referee register --submission "$id"
}

test_registration_needs_no_packet_from_the_review() {
  create_registry
  advance_to_consented s
  rm -rf .referee s
  for command in register merge finalize; do assert_exit 0 referee "$command" --submission "$id" --json; done
  assert_json '.version == 1 and (.id | test("-000001$"))'
}

test_fields_that_we_do_not_know_survive_every_write() {
  create_registry
  advance_to_submitted s
  edit_state '.from_elsewhere = {kept: [1, "é"]}'
  for command in run 'run --apply' consent register merge finalize; do
    # shellcheck disable=SC2086 # a command and its flag
    assert_exit 0 referee $command --submission "$id"
  done
  assert_state '.from_elsewhere == {kept: [1, "é"]}'
}

test_a_dry_run_builds_the_whole_change_and_writes_nothing() {
  create_registry
  advance_to_consented s
  before=$(run_registry_git state rev-parse main)
  assert_exit 0 referee register --submission "$id" --dry-run
  [ -f ".referee/$id/database/entries/$(cat out).json" ] || fail "no record"
  assert_nothing_published
  for command in register merge; do assert_exit 0 referee "$command" --submission "$id"; done
  [ "$(run_registry_git state rev-parse main)" != "$before" ] || fail "nothing was written"
  assert_exit 0 referee finalize --submission "$id" --dry-run
  assert_state '.status == "review-ready"'
}

test_an_update_keeps_the_identifier_and_its_date_and_takes_the_next_version() {
  create_registry
  fix_clock 2030-01-01T00:00:00Z
  mkdir s && create_study s/part && cp s/part/README.md s/part/LICENSE s
  advance_to_registered s --project-path part
  result=REFEREE-2030-01-01-000001
  assert_error_code registration.duplicate referee submit s --project-path part --update "$result"
  assert_error_code registration.bad_update referee submit s/part --update "$result"
  assert_error_code registration.bad_update referee submit s/part --update REFEREE-2030-01-01-000002
  fix_clock 2030-02-02T00:00:00Z
  echo More. >>s/README.md && advance_to_consented s --project-path part --update "$result-v1" && second=$id
  echo More. >>s/README.md && advance_to_consented s --project-path part --update "$result"
  assert_exit 0 referee register --submission "$second"
  assert_exit 75 referee register --submission "$id"
  assert_exit 0 referee registration-locks --json
  assert_json ".locks == [{lock: \"locks/results/$result.json\", entry: \"$result-v2\", submission_id: \"$second\", status: \"review-ready\",
    publication: \"published\", since: \"2030-02-02T00:00:00Z\"}]"
  for command in merge finalize; do assert_exit 0 referee "$command" --submission "$second"; done
  for command in register merge finalize; do assert_exit 0 referee "$command" --submission "$id"; done
  assert_equal "$(cat out)" "$result-v3"
  run_registry_git database show "main:entries/$result-v3.json" >entry.json
  assert_json '.first_registered_on == "2030-01-01" and .registered_at == "2030-02-02T00:00:00Z" and .source.project_path == "part"' entry.json
  assert_equal "$(referee registration-locks)" ""
  assert_exit 0 referee validate registry/database.git

  edit_repo database edit_json "registrations/results/$result.json" '.versions = [range(500) as $n | .versions[0]]'
  echo More. >>s/README.md
  assert_error_code registration.bad_update referee submit s --project-path part --update "$result"
  assert_contains err "500 versions"
}

test_a_reservation_that_spans_midnight_keeps_its_date() {
  create_registry
  fix_clock 2030-01-01T23:59:59Z
  edit_repo database edit_json schemas/entry.schema.json '.properties.title.maxLength = 3'
  advance_to_consented s
  assert_error_code registration.invalid referee register --submission "$id"
  edit_repo database edit_json schemas/entry.schema.json '.properties.title.maxLength = 300'
  fix_clock 2030-01-02T00:00:01Z
  edit_state '.status = "review-ready"' # as if it had been killed instead
  for command in register merge finalize; do assert_exit 0 referee "$command" --submission "$id"; done
  assert_equal "$(cat out)" REFEREE-2030-01-01-000001-v1
}

test_a_paused_reservation_that_nobody_saw_is_released() {
  create_registry
  fix_clock 2030-01-01T00:00:00Z
  edit_repo database edit_json schemas/entry.schema.json '.properties.title.pattern = "t$"'
  advance_to_consented s && paused=$id
  assert_error_code submission.wrong_status referee retry-registration --submission "$id"
  assert_error_code registration.invalid referee register --submission "$id"
  edit_state '.registration_attempts = 3'
  advance_to_registered t
  assert_equal "$(cat out)" REFEREE-2030-01-01-000001-v1
  id=$paused
  edit_repo database edit_json schemas/entry.schema.json 'del(.properties.title.pattern)'
  edit_repo state sh -c 'mkdir -p index && echo "{\"schema_version\": 1, \"open\": []}" >index/open.json'
  assert_exit 0 referee retry-registration --submission "$id"
  assert_state '.status == "review-ready" and .registration_attempt == null and .registration_attempts == 0 and .registration_error == null'
  assert_equal "$(run_registry_git state show main:index/open.json | jq -r '.open[]')" "$id"
  for command in register merge finalize; do assert_exit 0 referee "$command" --submission "$id"; done
  assert_equal "$(cat out)" REFEREE-2030-01-01-000002-v1
}

test_an_identifier_that_was_seen_is_replaced_only_on_an_operators_word() {
  create_registry
  fix_clock 2030-01-01T00:00:00Z
  advance_to_consented s && paused=$id
  assert_exit 0 referee register --submission "$id"
  edit_state '.status = "registration-paused"'
  resolve_identity() { referee resolve-registration-identity --submission "$paused" --identity "$@"; }
  assert_error_code registration.unresolved resolve_identity REFEREE-2030-01-01-000001 --authorize-replacement
  advance_to_registered t
  id=$paused
  assert_error_code registration.overtaken referee retry-registration --submission "$id"
  assert_error_code registration.unresolved resolve_identity REFEREE-2030-01-01-000002 --authorize-replacement
  assert_exit 0 resolve_identity REFEREE-2030-01-01-000001 --json
  assert_json '.tags[0].exists'
  assert_error_code registration.overtaken referee retry-registration --submission "$id"
  assert_exit 0 resolve_identity REFEREE-2030-01-01-000001 --authorize-replacement
  assert_state '.status == "registration-paused"'
  for command in retry-registration register merge finalize; do assert_exit 0 referee "$command" --submission "$id"; done
  assert_equal "$(cat out)" REFEREE-2030-01-01-000003-v1
  assert_exit 0 referee validate registry/database.git
}

test_a_withdrawal_wins_over_a_merge_that_died_after_announcing_itself() {
  create_registry
  advance_to_consented s
  assert_exit 0 referee register --submission "$id"
  edit_state '.registration_attempt.publication = "merging"'
  assert_exit 0 referee withdraw --submission "$id"
  assert_error_code submission.withdrawn referee merge --submission "$id"
  assert_equal "$(list_entries) $(run_registry_git database branch --format '%(refname:short)')" " main"
}

test_the_record_says_how_its_submitter_was_authorized() {
  create_registry
  advance_to_consented s
  due='["local-account", "'$(id -un)'"]'
  if [ "$BACKEND" = github ]; then due='["registry-token", "operator"]'; fi
  assert_state "[.push_proof, .registration_consent_by | [.method, .principal.login]] == [$due, $due] and .push_verified == false"
}

crash_from_delivery_to_record() {
  create_registry
  fix_clock 2030-01-01T00:00:00Z
  advance_to_reviewed s
  assert_no_duplicates() {
    assert_equal "$(list_entries) $(run_registry_git archive tag | wc -l) $(run_registry_git database branch | wc -l)" "entries/REFEREE-2030-01-01-000001-v1.json 1 1"
    if [ -d github ]; then assert_json '.repos["journal/database"].pulls | length == 1' github/github.json; fi
    [ "$(run_registry_git database for-each-ref refs/pull | wc -l)" -le 1 ] || fail "two requests"
    assert_state '.status == "registered" and .registration_pr == 1 and (.spend | length) == 1'
    assert_exit 0 referee validate registry/database.git
  }
  assert_recovers_from_every_crash "referee status --submission $id | grep -q 'Consent given' || { referee run --submission $id --apply; referee consent --submission $id; }
    for command in register merge finalize; do referee \$command --submission $id; done" assert_no_duplicates
  [ "$moments" -ge 24 ] || fail "only $moments moments"
}
test_a_kill_just_before_or_after_any_write_loses_nothing_and_doubles_nothing() { crash_from_delivery_to_record; }
test_an_interrupt_just_before_or_after_any_write_loses_nothing_and_doubles_nothing() {
  export CRASH_INTERRUPT=1
  crash_from_delivery_to_record
}

test_twenty_registrations_racing_on_one_day_get_serials_1_to_20() {
  create_registry
  fix_clock 2030-01-01T00:00:00Z
  ids=
  for n in $(seq 20); do advance_to_consented "s$n" && ids="$ids $id"; done
  racers=
  for id in $ids; do
    (
      until referee register --submission "$id"; do [ $? -eq 75 ] && sleep 1 || exit; done
      referee merge --submission "$id" && referee finalize --submission "$id"
    ) >"log-$id" 2>&1 &
    racers="$racers $!"
  done
  for racer in $racers; do wait "$racer" || fail "$(tail -qn 2 log-*)"; done
  assert_equal "$(list_entries | sed 's/.*-0*\([0-9]*\)-v1.json/\1/' | xargs)" "$(seq 20 | xargs)"
  assert_equal "$(run_registry_git state grep -l '^  "status": "registered"' main | wc -l)" 20
  assert_exit 0 referee validate registry/database.git
}
