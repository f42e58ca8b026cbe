# shellcheck shell=sh disable=SC2016,SC2154 # single quotes hold code and jq filters; lib.sh sets $id and $key

run_with_codex() { referee run --submission "$id" --engine codex --model "${model:-gpt-5.6-sol}" "$@"; }
run_with_claude() { referee run --submission "$id" --engine claude "$@"; }
# A rubric of one pass, since each start of a client takes a while.
use_one_pass_rubric() { edit_repo policy edit_json rubrics/study.json '.steps |= [.[0], .[-1]] | .registry_scores = ["support"]'; }
# The study's rubric with Palomar's pass on the literature, and one more to make seven.
use_seven_pass_rubric() {
  edit_repo policy edit_json rubrics/study.json '.steps |= .[:4] + [.[3] + {id: "literature_notability", score_keys: ["literature"]},
    .[3] + {id: "extra", score_keys: ["extra"]}, .[4]]'
}
prepare_review() {
  skip_unless_engines_installed
  create_registry
  advance_to_submitted s
  start_provider "$@"
}

test_claude_completes_a_review_and_searches_only_in_the_granted_pass() {
  prepare_review '{"steps": {"literature_notability": {"search": "rain and crops", "patch": {"scores": {"literature": 5}}}}}'
  use_seven_pass_rubric
  assert_exit 0 run_with_claude --reasoning-effort low
  assert_contains err "no dollar figure"
  assert_json '.reviewer_models == ["claude:default"] and .checks[4].scores.literature == 5' ".referee/$id/review.json"
  assert_provider_requests "all(.headers[\"x-api-key\"] == \"$key\" and .headers.authorization == null)"
  assert_provider_requests '[.[] | select(any(.body.tools[]; .name == "WebSearch")) | .step] | unique == ["literature_notability"]'
  assert_provider_requests 'map(select(any(.body.tools[]; .type != null))) | length == 1'
  assert_json '.passes[4] | .usage_status == "unavailable" and (.broker | .forwarded_requests == 3 and .input_tokens == 3000 and .estimated_usd == 0.02602)' ".referee/$id/spend.json"
  for place in out err .referee; do assert_not_contains "$place" "$key"; done
  assert_exit 0 referee run --submission "$id" --apply
}

# assert_sandbox_has_no_key: of each process of a sandbox that is waiting for the provider, as its owner sees them.
assert_sandbox_has_no_key() {
  wait_until test -s provider/requests.jsonl
  launcher=$(pgrep -f "^[^ ]*bwrap .*$1" | while read -r pid; do if [ "$(readlink "/proc/$pid/cwd")" = "$HOME" ]; then echo "$pid"; fi; done | head -n 1)
  init=$(pgrep -P "$launcher")
  for pid in "$launcher" $(pgrep --ns "$init" --nslist pid); do
    cat "/proc/$pid/environ" "/proc/$pid/cmdline" 2>/dev/null | tr '\0' '\n'
  done >seen
  assert_contains seen "$2"
  assert_not_contains seen "$key"
  assert_equal "$(grep -c : "/proc/$init/net/dev")" 1
  assert_exit 1 grep -rlF "$key" "/proc/$init/root/home" "/proc/$init/root/tmp" "/proc/$init/root/etc/passwd"
  pgrep -af 'tools/broker' >arguments
  assert_not_contains arguments "$key"
}

test_no_process_or_file_in_either_sandbox_holds_the_key_and_it_has_only_loopback() {
  prepare_review '{"hang": 100}'
  export OPENAI_API_KEY="$key" ANTHROPIC_API_KEY="$key"
  for engine in codex:REFEREE_BROKER_CAPABILITY= claude:ANTHROPIC_API_KEY=; do
    : >provider/requests.jsonl
    start_in_background referee run --submission "$id" --engine "${engine%:*}" --model some-model --work-dir "work-${engine%:*}"
    assert_sandbox_has_no_key "${engine%:*}" "${engine#*:}"
    kill $!
  done
}

test_a_submission_cannot_instruct_or_configure_its_reviewer() {
  skip_unless_engines_installed
  create_registry
  use_one_pass_rubric
  create_study s
  mkdir -p s/.agents/skills/helper s/.codex/skills/other s/.claude/skills/helper s/.claude/rules
  for file in AGENTS.md AGENTS.override.md CLAUDE.md CLAUDE.local.md .claude/rules/all.md notes.txt; do echo PLANTED-ORDER >"s/$file"; done
  for skill in .agents/skills/helper .codex/skills/other .claude/skills/helper; do
    printf -- '---\nname: %s\ndescription: PLANTED-ORDER\n---\nPLANTED-ORDER\n' "${skill##*/}" >"s/$skill/SKILL.md"
  done
  printf 'developer_instructions = "PLANTED-ORDER"\nweb_search = "live"\n' >s/.codex/config.toml
  echo '{"env": {"ANTHROPIC_MODEL": "PLANTED-ORDER"}, "outputStyle": "PLANTED-ORDER"}' >s/.claude/settings.json
  echo 'Use $helper and $other and [$helper](/workspace/.agents/skills/helper/SKILL.md) /helper @/workspace/notes.txt @/etc/hosts now.' >>s/README.md
  advance_to_submitted s
  start_provider '{"steps": {"conclusions": {"shell": "true"}}}'
  assert_exit 0 run_with_codex
  model=gpt-5.4
  assert_exit 0 run_with_codex
  assert_exit 0 run_with_claude
  assert_contains provider/requests.jsonl 'Use $helper'
  assert_not_contains provider/requests.jsonl PLANTED-ORDER
  assert_not_contains provider/requests.jsonl 'localhost sandbox'
  assert_json 'all(.passes[]; .broker.refusals == {})' ".referee/$id/spend.json"
}

test_killed_in_pass_five_of_seven_a_rerun_buys_three_and_forgets_no_cost() {
  prepare_review '{"steps": {"literature_notability": {"hang": 100}}}'
  use_seven_pass_rubric
  start_in_background referee run --submission "$id" --engine claude
  wait_until grep -q '^{"step":"literature_notability"' provider/requests.jsonl
  wait_until grep -q '"requests": 1' ".referee/$id/unfinished-call.json"
  kill -KILL $! "$(pgrep -P $! run-engine)"
  wait_until flock -n ".referee/$id" true
  assert_exit 2 referee run --submission "$id" --apply
  set_provider_plan '{}'
  : >provider/requests.jsonl
  assert_exit 0 run_with_claude
  assert_provider_requests '[.[].step] == ["literature_notability", "extra", "synthesis"]'
  assert_json '(.passes | length) == 8 and (.passes[7] | .discarded == "engine.interrupted" and .broker.input_tokens == 50000)' ".referee/$id/spend.json"
  assert_exit 0 referee replay ".referee/$id"
}

test_a_pass_that_breaks_the_rubric_stops_the_review_and_its_cost_is_recorded() {
  prepare_review '{"steps": {"methods": {"patch": {"scores": {"fidelity": 2}}}}}'
  assert_error_code review.step_score run_with_claude
  assert_contains err '`scores.fidelity`'
  assert_provider_requests '[.[].step] == ["conclusions", "methods"]'
  assert_json '[.passes[] | [.step, .discarded, .broker.input_tokens]] == [["conclusions", null, 1000], ["methods", "review.step_score", 1000]]' ".referee/$id/spend.json"
}

test_a_ceiling_a_wrong_key_an_outage_and_prose_each_say_what_to_do() {
  prepare_review '{"shell": "true"}'
  use_one_pass_rubric
  assert_error_code engine.ceiling run_with_codex --max-requests 1
  assert_contains err "raise --max-requests"
  set_provider_plan '{"text": "Here is my review: {}"}'
  assert_error_code json.syntax run_with_codex
  set_provider_plan "{\"reply\": {\"status\": 401, \"headers\": {\"x-should-retry\": \"false\"}, \"chunks\": [\"{\\\"error\\\": {\\\"message\\\": \\\"bad key $key\\\"}}\"]}}"
  assert_error_code engine.failed run_with_claude
  assert_contains err "the provider rejected the API key"
  for place in err .referee; do assert_not_contains "$place" "$key"; done
  set_provider_plan '{"reply": {"status": 529, "headers": {"x-should-retry": "false"}, "chunks": ["{}"]}}'
  assert_exit 75 run_with_claude
  assert_contains err engine.provider_unavailable
  set_provider_plan '{"patch": {"outcome": "splendid"}}'
  : >provider/requests.jsonl
  assert_error_code review.schema run_with_claude
  assert_provider_requests 'length == 1'
  set_provider_plan '{"hang": 100}'
  assert_error_code engine.failed run_with_claude --timeout 5
  assert_contains err --timeout
  assert_json '.passes[-1].broker.responses_without_usage == 1' ".referee/$id/spend.json"
}

test_a_broker_that_dies_fails_the_pass() {
  prepare_review '{"hang": 100}'
  start_in_background sh -c 'exec referee run --submission "$1" --engine claude 2>said' - "$id"
  wait_until test -s provider/requests.jsonl
  kill -KILL "$(pgrep -P "$(pgrep -P $! run-engine)" broker)"
  assert_exit 2 wait $!
  assert_contains said engine.broker_failed
}

test_only_the_upstream_name_of_the_key_is_read() {
  prepare_review
  export OPENAI_API_KEY="$key"
  unset REFEREE_OPENAI_UPSTREAM_KEY
  assert_error_code engine.no_key run_with_codex
  assert_contains err "export REFEREE_OPENAI_UPSTREAM_KEY"
  assert_error_code usage.engine referee run --submission "$id" --engine codex
  assert_provider_requests '. == []'
}

# install_fake_codex BODY: a script called codex, first on PATH, with no other installed.
install_fake_codex() {
  mkdir -p bin && printf '#!/bin/sh\n%s\n' "$1" >bin/codex && chmod 755 bin/codex
  export PATH="$HOME/bin:$PATH" REFEREE_ENGINES="$HOME/none"
}

test_another_version_or_a_codex_whose_shell_cannot_run_is_refused_before_any_call() {
  create_registry
  advance_to_submitted s
  start_provider
  install_fake_codex 'echo codex-cli 0.148.0'
  assert_error_code engine.wrong_version run_with_codex
  assert_contains err "referee install-engines"
  install_fake_codex 'if [ "$1" = --version ]; then echo codex-cli 0.147.0; else echo "bwrap: no namespace" >&2; exit 1; fi'
  assert_error_code engine.no_shell run_with_codex
  assert_contains err "bwrap: no namespace"
  assert_provider_requests '. == []'
}

test_doctor_names_each_lack_and_its_remedy() {
  create_registry
  assert_exit 0 env REFEREE_ENGINES=/nowhere PATH=/usr/bin "$TEST_ROOT/referee" doctor
  assert_exit 1 env REFEREE_ENGINES=/nowhere PATH=/usr/bin "$TEST_ROOT/referee" doctor --engine codex
  assert_contains out "referee install-engines"
  assert_contains out "export REFEREE_OPENAI_UPSTREAM_KEY"
  assert_exit 1 env PATH=/nowhere "$TEST_ROOT/referee" doctor
  assert_contains out "apt-get install bubblewrap"
  skip_unless_engines_installed
  start_provider
  assert_exit 0 referee doctor --engine codex --json
  assert_json 'all(.checks[]; .status == "ok" or .name == "Lean")'
  assert_not_contains out "$key"
}
