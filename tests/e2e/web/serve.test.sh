# shellcheck shell=sh disable=SC2016,SC2154 # single quotes hold jq filters; lib.sh sets $id
# shellcheck source=tests/e2e/repositories.sh
. "$TEST_ROOT/e2e/repositories.sh"

# start_server FLAGS...: sets $url and $server.
start_server() {
  : >url
  start_in_background sh -c 'exec referee serve --port 0 "$@" >url 2>>server.log' - "$@"
  server=$!
  wait_until test -s url
  url=$(sed 's/0\.0\.0\.0/127.0.0.1/' url)
}
stop_server() { kill "$server" && wait "$server"; }
# assert_response STATUS PATH CURL-FLAGS...: the body is left in ./out.
assert_response() {
  expected_status=$1 path=$2
  shift 2
  actual_status=$(curl -s --path-as-is -o out -w '%{http_code}' "$@" "$url$path")
  [ "$actual_status" = "$expected_status" ] || fail "$(head -c 600 out; echo; tail -n 3 server.log; echo "$path gave $actual_status, not $expected_status")"
}
assert_post_response() {
  printf %s "$3" >body.json
  expected_status=$1 path=$2
  shift 3
  assert_response "$expected_status" "$path" -H 'content-type: application/json' --data-binary @body.json "$@"
}
# format_paper_request NAME TYPE TEXT
format_paper_request() { jq -nc --arg name "$1" --arg type "$2" --arg text "$3" '{paper: {$name, mimeType: $type, base64: ($text | @base64)}}'; }
upload_package() { assert_response 201 /api/packages -H 'content-type: application/zip' --data-binary "@$1" && jq '{package: .id}' out; }
generous='--audits-per-minute 1000 --audits-per-day 100000 --scans-per-minute 1000 --scans-per-day 100000'
run_browser() { node "$TEST_ROOT/e2e/browser.js" "$@"; }
# create_sleeping_package: writes sleeper.zip, whose run lasts ten minutes and has $marker in its command line.
create_sleeping_package() {
  marker=sleeper-$$
  mkdir sleeper && echo "exec sh -c 'sleep 600; : $marker'" >sleeper/run.sh && python3 -m zipfile -c sleeper.zip sleeper
}
# has_audit_state ID STATE: the status list is left in ./out.
has_audit_state() { assert_response 200 "/api/audits?ids=$1" && [ "$(jq -r '.audits[0].state' out)" = "$2" ]; }
unusual_paper_name="-O'Brien & Müller [2027]: <rain>, crops and a title that runs past sixty characters.md"

test_a_browser_shows_an_uploads_report_with_its_file_names() {
  skip_unless_browser_installed
  create_study many && echo '# <img src=x onerror=alert(1)>' >many/README.md
  for i in $(seq 49); do echo "  - {id: c$i, data: data.csv, method: ols, formula: crop ~ rain, reported: {estimate: $([ "$i" = 7 ] && echo 2.50 || echo 2.00)}}"; done >>many/claims.yaml
  echo 'It rose (b = 2.00, SE = 0.025, n = 8). <b>But</b> t(44) = 1.71, p = .03.' >"$unusual_paper_name"
  python3 -m zipfile -c many.zip many
  start_server
  run_browser upload "$url" "$unusual_paper_name"
  python3 -m zipfile -e packet.zip . && assert_exit 0 referee replay packet && assert_not_contains packet "$PWD" && assert_contains packet/request.json many.zip
  assert_equal "$(jq -r .source.paper.name packet/ledger.json)" "$unusual_paper_name"
  cmp report.html packet/report.html
  referee letter packet 2>/dev/null | cmp - letter.md
}

test_a_browser_finds_the_samples_misprint_at_phone_width() {
  skip_unless_browser_installed && skip_unless_installed Rscript
  start_server && run_browser sample "$url"
}

test_a_browser_says_that_a_paper_may_not_belong_to_its_package() {
  skip_unless_browser_installed && skip_unless_installed Rscript
  python3 -m zipfile -c street-trees.zip "$TEST_ROOT/samples/street-trees"
  start_server && run_browser unrelatedPaper "$url" "$TEST_ROOT/samples/california-schools/paper.md"
}

test_a_browser_scans_a_paper_and_searches_its_printed_numbers() {
  skip_unless_browser_installed
  : >empty.pdf
  { for df in 20 21 22 23 24; do printf 'It rose, t(%s) = 2.20, p = .04.\n\n' "$df"; done && echo 'It fell, t(44) = −1.71, p = .03.'; } >"$unusual_paper_name"
  start_server && run_browser scan "$url" "$unusual_paper_name"
}

test_a_browser_deletes_an_audit_after_confirmation() {
  skip_unless_browser_installed
  start_server && run_browser deletion "$url"
  assert_equal "$(ls -A .referee/served/audits)" ''
}

test_a_browser_states_the_expiry_and_shows_no_dead_link() {
  skip_unless_browser_installed
  start_server --keep 1 && run_browser expiry "$url"
}

test_a_browser_reattaches_after_a_reload_and_cancels_with_a_button() {
  skip_unless_browser_installed
  create_sleeping_package && start_server && run_browser reattach "$url" "$marker"
  assert_equal "$(ls -A .referee/served/audits)" ''
}

test_a_browser_reports_a_stopped_server() {
  skip_unless_browser_installed
  create_sleeping_package && start_server && run_browser restart "$url" "$server"
}

test_a_browser_gets_no_advice_to_pass_a_flag_of_audit() {
  skip_unless_browser_installed
  create_study s && rm s/claims.yaml && sed -i '1i import absent_library' s/fit.py && python3 -m zipfile -c needs-library.zip s
  echo 'plain text' >invalid.tar.gz
  start_server --audits-per-minute 1 && run_browser advice "$url"
}

test_a_report_on_the_page_names_no_flag_for_a_timeout() {
  create_sleeping_package && start_server --timeout 0.5
  assert_post_response 200 /api/audits/upload "$(upload_package sleeper.zip)" && assert_contains out '(--timeout)'
  assert_response 200 "/api/audits/$(jq -r .id out)/report.html"
  assert_contains out 'was stopped after 0.5 s' && assert_not_contains out '(--timeout)'
}

test_audits_are_kept_until_deleted_only_on_loopback() {
  start_server && assert_response 202 /api/audits/quartet/start -X POST && audit_id=$(jq -r .id out)
  wait_until has_audit_state "$audit_id" finished
  stop_server && touch -d '1 year ago' ".referee/served/audits/$audit_id"
  start_server && has_audit_state "$audit_id" finished && assert_json '.audits[0] | has("expiresAt") and .expiresAt == null'
  export REFEREE_TOKEN=sixteen-or-more-letters
  stop_server && start_server --trust-proxy && assert_response 404 "/api/audits/$audit_id" -H "x-referee-token: $REFEREE_TOKEN"
}

test_the_status_of_an_audit_gives_its_expiry_time() {
  start_server --keep-seconds 5000 && assert_response 200 /api/audits/quartet -X POST && audit_id=$(jq -r .id out)
  # Earlier releases stored no status file.
  rm ".referee/served/audits/$audit_id/status.json"
  assert_response 200 "/api/audits?ids=audit_unknown,../audits,$audit_id"
  assert_json '.audits | length == 1 and (.[0] | .verdict != null and ((.expiresAt | fromdate) - now - 5000 | fabs) < 60)'
}

test_listing_and_deleting_audits_need_the_token_and_the_same_origin() {
  export REFEREE_TOKEN=sixteen-or-more-letters
  token="x-referee-token: $REFEREE_TOKEN"
  start_server && assert_response 200 /api/audits/quartet -X POST -H "$token" && audit_id=$(jq -r .id out)
  assert_response 200 /api/token -X POST -H "$token" -D head && cookie=$(grep -o 'referee_links=[^;]*' head)
  assert_response 401 "/api/audits?ids=$audit_id" && assert_response 401 "/api/audits/$audit_id" -X DELETE -b "$cookie"
  assert_response 403 "/api/audits/$audit_id" -X DELETE -H "$token" -H 'origin: http://other.example'
  assert_response 200 "/api/audits/$audit_id" -X DELETE -H "$token" && assert_response 404 "/api/audits/$audit_id" -X DELETE -H "$token"
}

test_rejected_files_do_not_count_towards_the_rate_limits() {
  create_study s && python3 -m zipfile -c s.zip s
  start_server --audits-per-minute 1 --scans-per-minute 1
  extract=/api/claims/extract
  assert_post_response 415 $extract "$(format_paper_request a.exe text/plain x)"
  assert_post_response 400 $extract "$(format_paper_request a.txt text/plain '')" && assert_json '.error.summary | test("a.txt. is empty")'
  assert_post_response 200 $extract "$(format_paper_request a.pdf application/pdf %PDF-1.4)" && assert_json '.papers[0].unread != null'
  assert_post_response 200 $extract "$(format_paper_request a.txt text/plain Text.)"
  assert_post_response 429 $extract "$(format_paper_request a.txt text/plain Text.)"
  assert_response 415 /api/packages -H 'content-type: application/zip' -d text
  assert_post_response 415 /api/audits/upload "$(upload_package s.zip | jq ". + $(format_paper_request a.pdf application/pdf x)")"
  assert_post_response 200 /api/audits/upload "$(upload_package s.zip)"
  assert_response 429 /api/audits/quartet -X POST
}

test_an_uploaded_papers_name_loses_only_its_directories_and_control_characters() {
  start_server
  assert_post_response 200 /api/claims/extract "$(format_paper_request "../x/.Zoë's$(printf '\t') *draft*.md" text/markdown Text.)"
  assert_equal "$(jq -r '.papers[0].name' out)" "Zoë's *draft*.md"
}

test_only_the_operators_switch_installs_an_uploads_dependencies() {
  start_repositories "$(format_package conda first 1.0)"
  create_study s && sed -i '1i import first' s/fit.py && python3 -m zipfile -c s.zip s
  start_server && assert_post_response 200 /api/audits/upload "$(upload_package s.zip | jq '.installDependencies = true')" && assert_json '.verdict == "unverifiable"'
  assert_equal "$(cat "$requests")" '' && stop_server
  start_server --install-dependencies && assert_post_response 200 /api/audits/upload "$(upload_package s.zip)" && assert_json '.verdict == "reproduced"'
}

test_a_browser_keeps_its_token_but_never_its_consent() {
  skip_unless_browser_installed
  start_provider '{"reply": {"status": 401, "chunks": ["{}"]}}'
  echo 'It rose, t(44) = 1.71, p = .03.' >'My paper.md'
  export REFEREE_TOKEN=sixteen-or-more-letters
  start_server --read-with gpt-5.6-sol
  run_browser token "$url"
  assert_provider_requests 'length == 1' && assert_contains server.log propose-claims
}

test_a_browser_goes_from_a_submission_to_its_public_record() {
  skip_unless_browser_installed
  create_registry && start_server
  REFEREE_SERVE_URL=$url && export REFEREE_SERVE_URL && advance_to_submitted s
  run_browser submission "$(grep -o 'http://.*' err)"
}

test_the_stream_has_the_ledgers_events_and_an_audit_outlasts_a_restart_until_it_expires() {
  start_server --heartbeat 0.01
  assert_response 200 /api/audits/demo/stream -X POST && assert_contains out ': heartbeat'
  sed -n '/^event: timeline/{n;s/^data: //p}' out | jq -s . >events.json
  sed -n '/^event: audit-complete/{n;s/^data: //p}' out >ledger.json
  assert_equal "$(jq -S . events.json)" "$(jq -S .timeline ledger.json)" && assert_not_contains ledger.json "$HOME"
  audit=/api/audits/$(jq -r .id ledger.json)
  stop_server && start_server && assert_response 200 "$audit" && assert_json '.verdict == "fragile"'
  stop_server && start_server --keep 1 && assert_response 200 /api/audits/real-world -X POST && later=/api/audits/$(jq -r .id out) && assert_response 404 "$audit"
  stop_server && start_server --keep-seconds 0.001 && assert_response 404 "$later" && assert_equal "$(ls -A .referee/served/audits)" ''
}

test_a_disconnect_ends_the_run_and_frees_its_seat() {
  create_sleeping_package && start_server --max-at-once 1
  upload_package sleeper.zip >request.json
  start_in_background curl -sN -H 'content-type: application/json' --data-binary @request.json -o stream "$url/api/audits/upload/stream"
  client=$!
  wait_until pgrep -f "$marker" >/dev/null
  assert_response 503 /api/audits/demo -X POST
  kill "$client"
  wait_until sh -c "! pgrep -f 'sleep 600; : [s]${marker#s}' && [ -z \"\$(ls -A .referee/served/audits)\" ]" >/dev/null
  assert_response 200 /api/audits/demo -X POST
}

test_other_sites_and_bad_bodies_are_refused() {
  # shellcheck disable=SC2086 # flags
  start_server $generous --max-package 1M
  assert_response 403 / -H 'host: rebound.example'
  for header in 'origin: http://other.example' 'origin: null' 'origin: http://127.0.0.1:1' 'sec-fetch-site: cross-site'; do assert_response 403 /api/audits/demo -X POST -H "$header"; done
  for path in /../referee /%2e%2e/referee //etc/passwd /api/audits/audit_none /registry/; do assert_response 404 $path; done
  extract=/api/claims/extract
  assert_post_response 200 $extract "$(format_paper_request a.md text/markdown 't(28) = 2.20, p = .50')" && assert_json '.results[0].consistent == false'
  assert_post_response 415 $extract "$(format_paper_request a.pdf text/plain x)" && assert_post_response 415 $extract "$(format_paper_request a.pdf application/pdf x)" && assert_post_response 415 $extract "$(format_paper_request a.exe text/plain x)"
  assert_post_response 400 $extract '{"paper": {"name": "a.txt", "mimeType": "text/plain", "base64": "eA"}}' && assert_post_response 400 $extract '{'
  prlimit --pid "$server" --data=$((400 << 20)) --cpu=20
  assert_post_response 413 $extract "{\"paper\": {\"name\": \"a.txt\", \"mimeType\": \"text/plain\", \"base64\": \"$(head -c 15728643 /dev/zero | base64 -w 0)\"}}"
  assert_response 413 $extract -H 'content-type: application/json' -H 'content-length: 30000000' -d x && assert_response 415 $extract -d x
  assert_response 413 /api/packages -H 'content-type: application/zip' --data-binary @body.json
  python3 -c 'import zipfile as z; z.ZipFile("out.zip", "w").writestr("../x", ""); z.ZipFile("big.zip", "w", z.ZIP_DEFLATED).writestr("x", bytes(20 << 20))'
  for zip in out.zip big.zip; do assert_post_response 422 /api/audits/upload "$(upload_package $zip)" && assert_json '.error.code == "zip.invalid"'; done
  python3 -c "import socket; s = socket.create_connection(('127.0.0.1', ${url##*:})); s.settimeout(60); s.send(b'GET / HT'); assert b' 400 ' in s.recv(99)"
}

test_beyond_loopback_needs_a_token_and_uploads_their_own_switch() {
  for flag in '--host 0.0.0.0' --trust-proxy '--public-url https://a.example' '--read-with m'; do
    # shellcheck disable=SC2086 # a flag and its value
    assert_error_code serve.no_token referee serve --port 0 $flag
  done
  export REFEREE_TOKEN=sixteen-or-more-letters
  token="x-peerproof-token: $REFEREE_TOKEN"
  start_server --trust-proxy --public-url https://a.example --audits-per-minute 1
  assert_response 200 /api/health -H 'host: a.example' && assert_json '.tokenRequired and (.runsUploadedCode | not)'
  assert_response 200 /api/token -X POST -H "$token" -D head && assert_contains head HttpOnly && assert_not_contains head "$REFEREE_TOKEN"
  cookie=$(grep -o 'referee_links=[^;]*' head)
  assert_response 401 /api/audits/demo -X POST && assert_response 401 /api/audits/demo -X POST -b "$cookie"
  assert_response 403 /api/packages -X POST -H "$token"
  assert_response 200 /api/audits/quartet -X POST -H "$token" -H 'x-forwarded-for: 192.0.2.1' && audit=/api/audits/$(jq -r .id out)
  assert_response 401 "$audit" && assert_response 200 "$audit/report.html" -b "$cookie" -D head && assert_contains head 'content-security-policy: sandbox'
  assert_response 200 "$audit/packet.zip" -b "$cookie" && python3 -m zipfile -e out . && assert_not_contains packet "$PWD" && assert_not_contains packet samples/
  assert_response 429 /api/audits/quartet -X POST -H "$token" -H 'x-forwarded-for: 192.0.2.9, 192.0.2.1'
  assert_response 200 /api/audits/quartet -X POST -H "$token" -H 'x-forwarded-for: 192.0.2.2'
  stop_server && start_server --audits-per-minute 1 && assert_response 200 /api/audits/quartet -X POST -H "$token"
  assert_response 429 /api/audits/quartet -X POST -H "$token" -H 'x-forwarded-for: 192.0.2.3'
}

test_a_paper_reaches_a_provider_only_with_consent_the_switch_and_the_token() {
  start_provider '{"answer": {"results": []}}'
  export REFEREE_TOKEN=sixteen-or-more-letters
  token="x-referee-token: $REFEREE_TOKEN" plain=$(format_paper_request a.txt text/plain 'Some text.')
  consenting=$(echo "$plain" | jq '.sendPaperToModel = true')
  start_server && assert_post_response 403 /api/claims/extract "$consenting" -H "$token"
  stop_server && start_server --read-with gpt-5.6-sol --model-calls-per-day 1
  assert_post_response 401 /api/claims/extract "$consenting" && assert_post_response 200 /api/claims/extract "$plain" -H "$token" && assert_provider_requests 'length == 0'
  assert_post_response 200 /api/claims/extract "$consenting" -H "$token" && assert_json '.papers[0].model_call.performed_by == "live"'
  assert_post_response 429 /api/claims/extract "$consenting" -H "$token" && assert_provider_requests 'length == 1'
}

test_only_the_links_holder_sees_consents_or_withdraws_and_nothing_unregistered_is_public() {
  create_registry && create_study first && sed -i '1s/$/ <script>/' first/README.md && advance_to_registered first
  advance_to_submitted second && key="x-referee-key: $(sed -n 's/.*submissions.*#//p' err)"
  assert_exit 0 referee run --submission "$id" && assert_exit 0 referee run --submission "$id" --apply
  start_server && own=/api/submissions/$id
  assert_response 404 "$own" && assert_post_response 404 "$own/withdraw" '{}' -H 'x-referee-key: guess'
  assert_response 200 "$own" -H "$key" && assert_json '.review.summary != null and (tostring | test("scores|internal_notes|severity|push_proof") | not)'
  review=$(jq '{review_sha256}' out)
  assert_post_response 403 "$own/consent" "$review" -H "$key" -H 'origin: http://other.example' && assert_post_response 400 "$own/consent" '{}' -H "$key"
  assert_post_response 422 "$own/consent" "{\"review_sha256\": \"$(printf %064d 0)\"}" -H "$key"
  assert_post_response 200 "$own/consent" "$review" -H "$key" && assert_json '.registration_consent and (.files_are_public | not)'
  assert_exit 0 referee register --submission "$id"

  assert_exit 0 referee site public && assert_not_contains public 'crops in second' && assert_not_contains public "$id" && assert_not_contains public/index.html '<script>'
  python3 -c 'import xml.dom.minidom as x; assert len(x.parse("public/feed.xml").getElementsByTagName("entry")) == 1'
  assert_response 200 /registry/ && cmp out public/index.html
  assert_error_code site.not_ours referee site first
  rm -r public/records && assert_exit 0 referee site public && test -d public/records
  assert_response 404 /registry/records/none.html && assert_contains out '<h1>'
  assert_post_response 200 "$own/withdraw" '{}' -H "$key" && assert_json '.status == "withdrawn" and .files_are_public'
}

test_a_crowd_leaves_it_answering_with_no_stray_process() {
  # shellcheck disable=SC2086 # flags
  start_server $generous
  python3 "$TEST_ROOT/e2e/load.py" "${url##*:}" 5 >out && assert_json '.["200"] > 100 and .["400"] > 0 and .["503"] > 0 and .["500"] == null'
  wait_until sh -c "! pgrep -P $server && ! ls -d .referee/served/*/.scratch-* 2>&1" >/dev/null
  assert_response 200 /api/audits/demo -X POST
}

test_an_uploaded_tar_archive_is_audited_with_or_without_its_name() {
  create_study s && tar -czf s.tar.gz s && start_server
  for name in '"my study.tar.gz"' null; do
    assert_response 201 /api/packages -H 'content-type: application/octet-stream' --data-binary @s.tar.gz
    assert_post_response 200 /api/audits/upload "$(jq "{package: .id, packageName: $name}" out)"
    assert_json '.verdict == "reproduced"'
  done
}

test_an_upload_that_is_no_archive_is_rejected() {
  start_server
  assert_response 201 /api/packages -H 'content-type: application/gzip' --data-binary 'plain text'
  assert_post_response 422 /api/audits/upload "$(jq '{package: .id}' out)"
  assert_json '.error.code == "archive.invalid"'
}
