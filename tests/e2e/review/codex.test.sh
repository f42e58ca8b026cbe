# shellcheck shell=sh disable=SC2016,SC2154 # single quotes hold code and jq filters; lib.sh sets $id and $key
# accounts: both

run_with_codex() { referee run --submission "$id" --engine codex --model gpt-5.6-sol "$@"; }
shell_output='.body.input[] | select(.type // "" | endswith("call_output")) | .output | tostring'

test_codex_completes_a_review_with_a_shell_call_and_no_key_inside() {
  skip_unless_engines_installed
  create_registry
  advance_to_submitted s
  start_provider
  # Everything that the shell can learn, and two things that it must not be able to do.
  look='cat fit.py; env; for p in /proc/[0-9]*; do cat $p/environ $p/cmdline; ls -l $p/fd; done 2>&1 | tr "\\0" " "
    grep -rhs "planted-key-[0-9a-f]" /home /tmp /etc /dev/shm /schema.json /workspace; grep -c : /proc/net/dev
    touch /tmp/new || echo NO"" WRITE; curl -sS http://127.0.0.1:8642/ || echo NO"" BROKER'
  set_provider_plan "$(jq -n --arg look "$look" '{steps: {methods: {shell: $look}}}')"
  assert_exit 0 run_with_codex --reasoning-effort high
  assert_contains err "Pass 2 of 5, methods: "
  assert_contains err "2000 tokens in and 200 out"
  assert_contains err '6000 tokens in and 600 out; $0.04 at list prices'
  jq -r "$shell_output" provider/requests.jsonl >seen
  for text in linear_regression 'NO WRITE' 'NO BROKER' CODEX_HOME; do assert_contains seen "$text"; done
  for place in seen out err .referee; do assert_not_contains "$place" "$key"; done
  assert_not_contains seen CAPABILITY=
  assert_provider_requests "length == 6 and all(.headers.authorization == \"Bearer $key\" and .body.reasoning.effort == \"high\")"
  assert_json '.reviewer_models == ["codex:gpt-5.6-sol"] and .outcome == "neutral"' ".referee/$id/review.json"
  assert_json '.passes[1] | .usage_status == "recorded" and .turns[0].input_tokens == 2000 and .broker.forwarded_requests == 2' ".referee/$id/spend.json"
  assert_contains ".referee/$id/raw/methods.events.jsonl" turn.completed
  assert_exit 0 referee run --submission "$id" --apply
  assert_exit 0 referee replay ".referee/$id"
}
