# shellcheck shell=sh disable=SC2016,SC2154 # single quotes hold code and jq filters; lib.sh sets $id

# The study's own rubric, answered at once as ./plan.json says.
run_review() { referee run --submission "$id" --command "$TEST_ROOT/fakes/fake-provider --answer plan.json" "$@"; }
prepare_review() {
  create_registry
  advance_to_submitted s
  printf '%s\n' "${1:-"{}"}" >plan.json
  packet=.referee/$id
}
failing='{"steps": {"data": {"patch": {"outcome": "failure", "scores": {"data": 2},
  "findings": [{"severity": "error", "evidence": "data.csv", "message": "The plots are not independent."}],
  "internal_notes": [{"evidence": "data.csv", "message": "A private doubt."}]}}}}'

test_a_model_is_shown_paper_code_and_data_in_envelopes_before_the_closing_instruction() {
  prepare_review "$failing"
  assert_exit 0 run_review
  grep '^{"name":.*"untrusted_text"' "$packet/prompts/data.md" | jq -s . >envelopes.json
  assert_json '[.[] | .path // .name] == ["README.md", "mechanical_report", "README.md", "data.csv", "fit.py", "file_list", "previous_findings"]' envelopes.json
  assert_json ".[4].sha256 == \"$(sha256sum <s/fit.py | cut -c 1-64)\"" envelopes.json
  tail -n 8 "$packet/prompts/data.md" >end
  assert_contains end "do not comply"
  assert_not_contains end untrusted_text
  assert_contains "$packet/prompts/disclosure.md" "not independent"
  for file in prompts public-review.json; do assert_not_contains "$packet/$file" "private doubt"; done
  assert_not_contains "$packet/prompts" "\\\"$(id -un)\\\""
  assert_json '.outcome == "rejected" and .checks[2].internal_notes != []' "$packet/review.json"
}

test_the_text_of_a_pdf_is_shown_and_a_large_file_does_not_crowd_out_the_rest() {
  create_study s
  printf '%s\n' '%PDF-1.1' '1 0 obj<</Type/Catalog/Pages 2 0 R>>endobj 2 0 obj<</Type/Pages/Kids[3 0 R]/Count 1>>endobj' \
    '3 0 obj<</Type/Page/Parent 2 0 R/MediaBox[0 0 300 99]/Contents 4 0 R/Resources<</Font<</F<</Subtype/Type1/BaseFont/Helvetica>>>>>>>>endobj' \
    '4 0 obj<</Length 46>>stream' 'BT /F 9 Tf 9 50 Td (\122ain helps crops) Tj ET' 'endstream endobj trailer<</Root 1 0 R>>' >s/paper.pdf
  sed -i 's/^paper.*/paper: paper.pdf/' s/claims.yaml
  seq 200000 >s/a_long.py
  prepare_review
  assert_exit 0 run_review
  for text in "Rain helps crops" linear_regression TRUNCATED; do assert_contains "$packet/prompts/methods.md" "$text"; done
  [ "$(wc -c <"$packet/prompts/methods.md")" -lt 400000 ] || fail "the prompt is too long"
}

test_an_engine_without_research_cannot_pass_the_ceiling() {
  prepare_review '{"steps": {"literature_notability": {"patch": {"scores": {"literature": 5}}}}}'
  edit_repo policy edit_json rubrics/study.json '.steps |= [.[3] + {id: "literature_notability", score_keys: ["literature"]}] + .'
  assert_error_code review.score_ceiling run_review
  assert_contains err '`scores.literature` cannot be above 4'
  edit_json registry/referee-registry.json '.research[0].ceiling = 5'
  assert_exit 0 run_review
  edit_json registry/referee-registry.json '.research[0].ceiling = 4'
  assert_error_code review.policy_moved run_review --apply
  assert_exit 1 referee check-review "$packet/review.json" --rubric "$packet/policy/rubrics/study.json" --report "$packet/mechanical-report.json"
  assert_contains out review.score_ceiling
}

test_an_answer_that_holds_a_key_is_refused_and_stored_nowhere() {
  prepare_review
  export REFEREE_OPENAI_UPSTREAM_KEY=upstream-secret-value OPENAI_API_KEY=ambient-secret-value
  for change in '"patch": {"summary": "see upstream-secret-value"}' '"patch": {"summary": "ambient-\n secret-value"}' \
    '"text": "Prose with sk-secret-value-0123456789"' '"text": "{\"summary\": \"\\u0075pstream-secret-value\"}"'; do
    printf '{%s}' "$change" >plan.json
    assert_error_code review.credential run_review
    for place in err .referee; do assert_not_contains "$place" secret-value; done
  done
}

test_a_misbehaving_engine_is_refused_within_bounded_memory() {
  prepare_review
  check_case() {
    code=$1
    printf '#!/bin/sh\n%s\n' "$2" >engine && chmod 755 engine
    shift 2
    assert_error_code "$code" prlimit --data=300000000 referee run --submission "$id" --command ./engine "$@"
  }
  check_case engine.failed yes
  assert_contains err --max-output && assert_contains err '16 MB'
  check_case json.too_deep 'head -c 1000000 /dev/zero | tr "\0" "["'
  check_case json.duplicate_key "echo '{\"step\": 1, \"step\": 2}'"
  check_case json.syntax "printf '\`\`\`json\n{}\n\`\`\`'"
  check_case json.syntax 'echo {} {}'
  check_case json.syntax true
  check_case review.schema 'echo []'
  check_case json.too_large 'echo "{\"findings\": ["; yes 0, | head -c 15000000; echo "0]}"'
  check_case engine.failed 'sleep 1000' --timeout 0.5
  assert_contains err --timeout
  check_case engine.failed 'while sleep 1000 & do :; done; wait' --max-processes 20 --timeout 5
}

test_an_answer_is_kept_when_another_engine_is_tried_in_between() {
  prepare_review
  assert_exit 0 run_review
  first=$(referee digest "$packet/review.json")
  assert_error_code engine.failed referee run --submission "$id" --command false
  [ ! -e "$packet/review.json" ] || fail "the earlier review is still there"
  assert_exit 0 run_review
  assert_equal "$(grep -c 'kept the stored answer' err)" 5
  assert_equal "$(referee digest "$packet/review.json")" "$first"
  assert_json '.passes[5] | .discarded == "engine.failed" and .model == "command:false"' "$packet/spend.json"
}

test_delivery_refuses_each_forgery_and_a_review_older_than_a_failed_rerun() {
  prepare_review "$failing"
  assert_exit 0 run_review
  cp -a "$packet" honest
  check_case() {
    assert_error_code "$1" referee run --submission "$id" --apply
    rm -r "$packet" && cp -a honest "$packet"
  }
  clean='.outcome = "neutral" | .findings = [] | .scores.data = 4'
  softened=".outcome = \"neutral\" | .warnings = [] | .scores.data = 4 | .checks[2] |= ($clean)"
  edit_json "$packet/review.json" "$softened"
  assert_exit 0 referee check-review "$packet/review.json" --rubric "$packet/policy/rubrics/study.json" --report "$packet/mechanical-report.json"
  check_case packet.digest_mismatch
  tamper_with_packet "$packet" review.json "$softened"
  tamper_with_packet "$packet" passes/data.json "$clean"
  check_case review.not_derived
  tamper_with_packet "$packet" review.json '.reviewer_models = ["codex:gpt-5.6-sol"]'
  check_case review.not_derived
  tamper_with_packet "$packet" request.json '.engine = {kind: "codex", command: [], model: "gpt-5.6-sol"}'
  check_case review.not_derived
  tamper_with_packet "$packet" spend.json '.passes[0] += {usage_status: "recorded", turns: [{input_tokens: 1}]}'
  check_case review.not_derived
  echo '{"text": "Sorry."}' >plan.json
  assert_error_code json.syntax run_review --again
  check_case review.not_stored
  assert_error_code json.syntax referee run-engine --packet "$packet" --step conclusions --again
  check_case review.unanswered
  assert_state '.status == "awaiting-review"'
  assert_exit 0 referee run --submission "$id" --apply
}

test_a_fresh_review_resumes_without_its_flag_and_each_call_is_in_the_record_once() {
  prepare_review
  assert_exit 0 run_review
  assert_exit 0 run_review --apply
  echo '{"patch": {"summary": "Second."}, "steps": {"data": {"text": "Sorry."}}}' >plan.json
  assert_error_code json.syntax run_review --again
  assert_error_code review.not_stored referee run --submission "$id" --apply
  assert_contains err "--engine command --command"
  echo '{"patch": {"summary": "Second."}}' >plan.json
  assert_exit 0 run_review
  assert_not_contains err "Pass 2"
  assert_json 'all(.checks[]; .summary == "Second.")' "$packet/review.json"
  assert_exit 0 run_review --apply
  assert_state '[.spend[].passes[]] | length == 11'
}

test_a_policy_that_could_not_finish_is_refused_before_any_pass() {
  prepare_review
  edit_repo policy rm prompts/study/synthesis.md
  assert_error_code rubric.invalid run_review
  assert_contains err prompts/study/synthesis.md
  assert_not_contains err "Pass 1"
}

test_spend_reads_both_versions_from_a_record() {
  echo '{"status": "review-ready", "spend": [{"schema_version": 1, "model": "m", "usage": {"input_tokens": 7}, "usd": null},
    {"schema_version": 2, "model": "codex:gpt-5.6-sol", "passes": [{"step": "a", "usage_status": "recorded", "turns": [{"input_tokens": 200000,
    "cached_input_tokens": 0, "cache_write_input_tokens": 0, "output_tokens": 0, "reasoning_output_tokens": 0}]}]}]}' >record.json
  assert_exit 0 referee spend record.json
  assert_contains out "m, 7 tokens in and 0 out; no dollar figure"
  assert_contains out '$1.00'
}
