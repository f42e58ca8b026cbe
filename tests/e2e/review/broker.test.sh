# shellcheck shell=sh disable=SC2016,SC2154 # single quotes hold jq filters; lib.sh sets $key

good='{"model": "gpt-5.6-sol", "stream": true, "store": false, "input": []}'

# start_broker ARGUMENTS...: in front of the stand-in provider, at $url, until `stop_broker`.
start_broker() {
  [ -d provider ] || start_provider
  rm -f lifeline said && mkfifo lifeline
  start_in_background sh -c 'exec referee broker "$@" <lifeline >counted 2>said' - \
    --provider openai --model gpt-5.6-sol --origin "$REFEREE_BROKER_UPSTREAM_ORIGIN" "$@"
  broker_id=$!
  exec 4>lifeline
  printf '%s\n' "$key" the-capability >&4
  wait_until grep -qs listening said
  url=$(sed 's/.* //' said)/v1/responses
}
# stop_broker FILTER: which is true of the broker's summary.
stop_broker() {
  exec 4>&-
  wait "$broker_id"
  tail -n 1 counted | jq .summary >summary.json
  assert_json "$1" summary.json
}
send_post() { curl -sS --noproxy '*' -D head -o body -w '%{http_code}' -H "${auth:-Authorization: Bearer the-capability}" "$@" "$url" 4>&-; }
# assert_response STATUS REASON ARGUMENTS...
assert_response() {
  status=$1
  reason=$2
  shift 2
  assert_equal "$(send_post "$@")" "$status"
  assert_json ".error.type == \"palomar_broker_refusal\" and (.error.message | endswith(\"$reason\"))" body
}
edit_request() { printf '%s' "$good" | jq -c "$1"; }

test_the_key_is_swapped_in_and_only_listed_headers_pass_either_way() {
  start_broker
  set_provider_plan "$(jq -n --arg key "$key" '{reply: {headers: {"x-request-id": "r1", "set-cookie": "c", "retry-after": $key},
    chunks: ["data: echo " + $key[:9], $key[9:] + "\n"], pause: 0.05}}')"
  assert_equal "$(send_post -d "$good" -H 'Session-Id: s1' -H 'Cookie: mine' -H 'OpenAI-Project: other')" 200
  assert_provider_requests ".[0] | .bytes == ${#good} and .headers.authorization == \"Bearer $key\" and .headers[\"session-id\"] == \"s1\""
  for private in mine other the-capability; do assert_not_contains provider/requests.jsonl "$private"; done
  assert_contains head "x-request-id: r1"
  assert_not_contains head set-cookie
  assert_contains body "echo [redacted]"
  stop_broker '.responses_without_usage == 1 and .input_tokens == 50000 and .output_tokens == 4000 and .estimated_usd == 0.37'
  for place in head body counted said; do assert_not_contains "$place" "$key"; done
}

test_each_wrong_request_is_refused_and_none_reaches_the_provider() {
  start_broker --reasoning-effort high
  good=$(edit_request '.reasoning.effort = "high"')
  assert_response 405 "unexpected method" -X GET
  assert_response 411 "chunked request" -d "$good" -H 'Transfer-Encoding: chunked'
  assert_response 411 "no content length" -X POST
  assert_response 413 "oversized request body" -d "$good" -H 'Content-Length: 16777217'
  assert_response 404 "unexpected path" -d "$good" --request-target '/v1/responses?x=1'
  assert_response 404 "unexpected path" -d "$good" --request-target /v1/responses/compact
  assert_response 401 "bad capability" -d "$good" -H 'Authorization: Bearer the-capability'
  (auth="Authorization: Bearer $key" && assert_response 401 "bad capability" -d "$good")
  assert_response 403 "duplicate request field" -d '{"input": [{"a": 1, "\u0061": 2}]}'
  assert_response 403 "unparsable request body" -d '[]'
  for rule in 'model:.model = "other"' 'stream mode:.stream = 1' 'store mode:del(.store)' 'background:.background = true' \
    'previous_response_id:.previous_response_id = "r"' 'prompt:.prompt = {}' 'conversation:.conversation = ""' \
    'service tier:.service_tier = "PRIORITY"' 'reasoning effort:del(.reasoning)' 'tools:.tools = {}' 'tools:.tools = [{}]' \
    'tools:.tools = [{type: "web_search"}]' 'tools:.tools = [{type: "not_yet_invented"}]' 'tools:.tool_choice = {type: "web_search_preview"}' \
    'tools:.input = [{type: "additional_tools", tools: [{type: "namespace", tools: [{type: "not_yet_invented"}]}]}]' \
    'tools:.tools = [{type: "tool_search"}]' 'tools:.input = [{type: "item_reference", id: "x"}]' \
    'remote content:.input = [{content: [{type: "input_image", image_url: "https://example.invalid/x"}]}]'; do
    assert_response 403 "unexpected ${rule%%:*}" -d "$(edit_request "${rule#*:}")"
  done
  send_post -d '{' -H 'Content-Length: 100' --max-time 0.3 >/dev/null 2>&1 || true
  assert_provider_requests '. == []'
  assert_equal "$(send_post -d "$(edit_request '.background = false | .tools = [{type: "function", parameters: {properties: {tools: {type: "array"}}}}]')")" 200
  stop_broker '.requests == 1 and .refusals["unexpected tools"] == 8 and .refusals["truncated request body"] == 1'
}

test_claudes_search_passes_only_with_a_grant_and_nothing_else_hosted_does() {
  auth='x-api-key: the-capability'
  search='.tools = [{name: "StructuredOutput"}, {type: "web_search_20250305", name: "web_search"}]'
  start_broker --provider anthropic
  url=${url%/*}/messages
  assert_response 403 "unexpected tools" -d "$(edit_request "$search")"
  stop_broker '.requests == 0'
  start_broker --provider anthropic --research
  url=${url%/*}/messages
  assert_equal "$(send_post -d "$(edit_request "$search")")" 200
  assert_response 403 "unexpected tools" -d "$(edit_request '.messages = [{role: "system", tools: [{type: "web_fetch_20250910"}]}]')"
  assert_response 403 "unexpected mcp_servers" -d "$(edit_request '.mcp_servers = []')"
  assert_response 403 "unexpected service tier" -d "$(edit_request '.speed = "fast"')"
  assert_response 403 "unexpected remote content" -d "$(edit_request '.messages = [{content: [{source: {type: "url", url: "https://example.invalid"}}]}]')"
  stop_broker '.input_tokens == 1000 and .cached_input_tokens == 200 and .output_tokens == 100'
}

test_each_ceiling_is_reached_when_equal() {
  for ceiling in request:--max-requests=2 token:--max-tokens=2200 spend:--max-spend=0.014; do
    start_broker "${ceiling#*:}"
    assert_equal "$(send_post -d "$good")$(send_post -d "$good")" 200200
    assert_response 403 "${ceiling%:*} ceiling reached" -d "$good"
    stop_broker '.forwarded_requests == 2 and .estimated_usd == 0.0142 and .reasoning_output_tokens == 80'
  done
}

test_events_stream_as_they_come_and_only_four_requests_run_at_once() {
  start_broker
  set_provider_plan '{"reply": {"chunks": ["data: first\n", "data: second\n"], "pause": 100}}'
  for client in 1 2 3 4; do
    start_in_background curl -sN --noproxy '*' -o "stream$client" -H 'Authorization: Bearer the-capability' -d "$good" "$url" 4>&-
    wait_until grep -qs first "stream$client"
  done
  assert_response 403 "too many concurrent requests" -d "$good"
  stop_broker '.requests == 4 and .forwarded_requests == 0 and .responses_without_usage == 4'
}

test_a_provider_that_misbehaves_is_cut_off_and_counted() {
  start_broker --provider-timeout 1
  set_provider_plan '{"reply": {"status": 429, "headers": {"retry-after": "7"}, "chunks": ["slow down"]}}'
  assert_equal "$(send_post -d "$good")" 429
  assert_contains head "retry-after: 7"
  assert_contains body "slow down"
  set_provider_plan '{"reply": {"status": 307, "headers": {"location": "/elsewhere"}}}'
  assert_response 502 "upstream redirect" -d "$good"
  set_provider_plan '{"hang": 100}'
  assert_response 504 "upstream timeout" -d "$good"
  set_provider_plan '{"reply": {"chunks": ["data: one\n"], "cut": true}}'
  assert_exit 18 send_post -d "$good"
  set_provider_plan "{\"reply\": {\"chunks\": [\"$(printf %050000d 0)\"], \"repeat\": 1400}}"
  assert_exit 18 send_post -d "$good"
  [ "$(awk '/VmHWM/ {print $2}' "/proc/$broker_id/status")" -lt 50000 ] || fail "it held the reply in memory"
  stop_broker '.refusals == {"upstream redirect": 1, "upstream timeout": 1, "upstream truncated": 1, "oversized response": 1} and .forwarded_requests == 0'
}

test_the_key_goes_to_no_origin_but_the_provider_or_loopback() {
  for origin in https://example.invalid http://127.0.0.1.example.invalid http://localhost:1@example.invalid http://127.0.0.1:1/path; do
    assert_error_code broker.bad_origin referee broker --provider openai --model m --origin "$origin"
  done
}
