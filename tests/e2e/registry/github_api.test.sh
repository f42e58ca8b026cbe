# shellcheck shell=sh disable=SC2016,SC2154 # single quotes hold jq filters; lib.sh sets $id
# back ends: github

get_status() { referee status --submission "$id"; }

test_a_failed_read_is_never_absence() {
  create_registry
  advance_to_submitted s
  assert_error_code submission.unknown referee status --submission aaaaaaaaaaaa
  assert_error_code github.bad_token env GH_TOKEN=another-token referee status --submission "$id"
  assert_error_code github.no_token env GH_TOKEN= referee list
  inject_github_fault '{match: "contents", status: 502, times: 5}'
  assert_exit 75 get_status
  inject_github_fault '{match: "contents", status: 403, body: {message: "Resource not accessible"}}'
  assert_error_code github.refused get_status
  edit_github_state '.repos["journal/state"].hidden = true'
  assert_error_code github.refused get_status
  assert_error_code github.refused referee list
}

test_outages_and_rate_limits_are_waited_out_within_bounds() {
  create_registry
  advance_to_submitted s
  inject_github_fault '{match: "contents", status: 503, times: 1}, {match: "contents", status: 429, headers: {"retry-after": "1"}},
    {match: "contents", status: 403, body: {message: "You have exceeded a secondary rate limit."}},
    {match: "contents", status: 403, headers: {"x-ratelimit-remaining": "0", "x-ratelimit-reset": (now | floor | tostring)}}'
  assert_exit 0 get_status
  assert_contains err "waiting 1 s"
  assert_equal "$(grep -c waiting err)" 3
  inject_github_fault '{match: "contents", status: 403, headers: {"x-ratelimit-remaining": "0", "x-ratelimit-reset": (now + 3000 | floor | tostring)}}'
  assert_exit 75 get_status
  assert_contains err github.rate_limited
}

test_a_write_whose_answer_is_lost_happens_once() {
  create_registry
  advance_to_reviewed s
  
  for command in 'run --apply' consent; do
    edit_github_state '.faults = [{match: "^PUT .*state.json", apply: true, status: 502}]'
    # shellcheck disable=SC2086 # a command and its flag
    assert_exit 0 referee $command --submission "$id"
  done
  inject_github_fault '{match: "^POST .*/pulls", apply: true, status: 502}, {match: "^PUT .*/merge", apply: true, status: 502}'
  assert_exit 75 referee register --submission "$id"
  rm -r .referee
  for command in register merge; do assert_exit 0 referee "$command" --submission "$id"; done
  assert_not_contains err fetch-mechanical
  inject_github_fault '{match: "^PUT .*state.json", apply: true, status: 502}'
  assert_exit 0 referee finalize --submission "$id"
  assert_state '[.events[].status] == ["awaiting-review", "review-ready", "review-ready", "registered"]'
  assert_github_requests 'map(select(.method == "POST" and (.target | endswith("/pulls")))) | length == 1'
}

test_a_read_that_lags_behind_our_own_write_is_not_believed() {
  create_registry
  advance_to_consented s
  stale=$(run_registry_git state show "main:submissions/$id/state.json" | base64 -w 0)
  inject_github_fault "{match: \"^GET .*$id/state.json\", skip: 3, times: 2, status: 200,
    body: {content: \"$stale\", sha: \"$(run_registry_git state rev-parse "main:submissions/$id/state.json")\"}}"
  assert_exit 0 referee register --submission "$id"
  assert_json '.faults[0].times == 0' github/github.json
}

test_a_record_of_megabytes_and_a_list_of_many_pages_go_through() {
  create_registry
  advance_to_submitted s
  edit_state '.ballast = ("x" * 3000000)'
  edit_github_state '.most_per_page = 2'
  for command in run 'run --apply' consent register merge finalize; do
    # shellcheck disable=SC2086 # a command and its flag
    assert_exit 0 referee $command --submission "$id"
  done
  assert_state '.status == "registered" and (.ballast | length) == 3000000'
  assert_github_requests 'any(.query.page == "5")'
}

test_nothing_is_written_without_the_guard() {
  create_registry
  advance_to_reviewed s
  : >github/requests.jsonl
  export REFEREE_ALLOW_STATE_WRITES=true
  for command in "submit s" "run --submission $id --apply" "withdraw --submission $id"; do
    # shellcheck disable=SC2086 # a command and its flags
    assert_error_code registry.writes_not_allowed referee $command
  done
  assert_contains err "export REFEREE_ALLOW_STATE_WRITES=1"
  assert_exit 0 referee run --submission "$id"
  assert_github_requests 'all(.method == "GET" or (.target | endswith("upload-pack")))'
}

test_no_token_is_on_a_command_line_or_in_a_file() {
  create_registry
  mkdir bin && printf '#!/bin/sh\necho "$*" >>%s/git-arguments\nexec %s "$@"\n' "$HOME" "$(command -v git)" >bin/git && chmod 755 bin/git
  PATH=$HOME/bin:$PATH
  advance_to_registered s
  assert_contains git-arguments push
  for token in "$GH_TOKEN" "$REFEREE_ARCHIVE_TOKEN"; do
    for place in git-arguments .referee; do
      assert_not_contains "$place" "$token"
      assert_not_contains "$place" "$(printf 'x-access-token:%s' "$token" | base64 | cut -c 1-40)"
    done
  done
  assert_github_requests 'all(.token == "archive-token-value" or (.target | contains("journal/archive") | not))'
  assert_github_requests 'all(.token != "archive-token-value" or (.target | test("journal/(state|database)") | not))'
}

test_a_withdrawal_that_lands_before_any_write_wins() {
  create_registry
  advance_to_consented s
  cp -a registry saved && cp github/github.json saved.json
  withdraw="git clone -q $HOME/registry/state.git $HOME/racer && cd $HOME/racer && sed -i '0,/review-ready/s//withdrawn/' submissions/*/state.json &&
    git -c user.name=t -c user.email=t@localhost commit -qam withdraw && git push -q"
  for write in 0 1 2 3 4; do
    rm -rf registry racer && cp -a saved registry && cp saved.json github/github.json
    edit_github_state --arg run "$withdraw" ".faults = [{match: \"^PUT .*state.json\", skip: $write, run: \$run}]"
    assert_error_code submission.withdrawn sh -ec "referee register --submission $id; referee merge --submission $id"
    assert_state '.status == "withdrawn"'
    assert_equal "$(list_entries) $(run_registry_git database branch --format '%(refname:short)')" " main"
  done
}

test_only_a_clean_request_validated_on_its_very_head_is_merged() {
  create_registry
  advance_to_consented s
  assert_exit 0 referee register --submission "$id"
  assert_equal "$(cat out)" https://github.com/journal/database/pull/1
  green="{event: \"pull_request\", status: \"completed\", conclusion: \"success\", run_attempt: 1}"
  edit_github_state ".repos[\"journal/database\"].runs = [$green + {run_number: 9, head_sha: \"other\"}]"
  for validation in null '"pending"'; do
    edit_github_state ".validation = $validation"
    assert_exit 75 referee merge --submission "$id" --wait 0
    assert_contains err merge.pending
  done
  fix_clock 2099-01-01T00:00:00Z
  assert_exit 75 referee merge --submission "$id" --wait 0
  assert_contains err merge.stuck
  edit_github_state ".validation = \"failure\" | .repos[\"journal/database\"].runs += [$green + {run_number: 6, head_sha: \"$(run_registry_git database rev-parse "submission-$id-v1")\"}]"
  assert_error_code merge.invalid referee merge --submission "$id"
  edit_github_state '.validation = "success" | .strict = true'
  inject_github_fault '{match: "/runs", status: 403}'
  assert_error_code github.refused referee merge --submission "$id"
  assert_equal "$(list_entries)" ""

  edit_repo database sh -c 'echo More. >>README.md'
  for command in merge finalize; do assert_exit 0 referee "$command" --submission "$id"; done
  assert_github_requests 'map(select(.target | endswith("update-branch"))) | length == 1'
  assert_exit 0 referee validate registry/database.git
}

test_a_merge_that_is_always_refused_stops_with_the_reason() {
  create_registry
  advance_to_consented s
  assert_exit 0 referee register --submission "$id"
  inject_github_fault '{match: "^PUT .*/merge", status: 405, times: 100}'
  assert_error_code merge.refused referee merge --submission "$id"
  assert_contains err "GitHub says"
  assert_github_requests 'map(select(.target | endswith("/merge"))) | length == 3'
}

test_an_archive_that_cannot_be_shown_safe_stops_registration_before_it_takes_an_identifier() {
  create_registry
  advance_to_consented s
  assert_error_code github.no_token env -u REFEREE_ARCHIVE_TOKEN referee register --submission "$id"
  edit_github_state '.repos["journal/archive"] = {admin: false, actions: true}'
  assert_error_code archive.not_set_up referee register --submission "$id"
  edit_github_state '.repos["journal/archive"] = {admin: true} | .faults = [{match: "rulesets", status: 403, times: 9}]'
  assert_error_code archive.not_set_up referee auto
  assert_exit 1 referee doctor
  assert_state '.status == "review-ready" and .registration_attempt == null and .registration_attempts == 0'
  assert_equal "$(run_registry_git archive tag)" ""
}

test_a_request_from_a_fork_with_our_branch_name_is_ignored() {
  create_registry
  advance_to_consented s
  edit_github_state ".repos[\"journal/database\"].pulls = [{number: 1, state: \"open\", base: {ref: \"main\"},
    head: {ref: \"submission-$id-v1\", repo: {full_name: \"stranger/database\"}}}]"
  assert_exit 0 referee register --submission "$id"
  assert_state '.registration_pr == 2'
}

test_a_pass_reads_its_queue_in_a_few_requests_and_fails_if_it_cannot() {
  create_registry
  for name in a b c d e; do advance_to_submitted $name; done
  : >github/requests.jsonl
  assert_exit 0 referee list
  assert_equal "$(wc -l <out)" 5
  assert_github_requests 'length <= 10'
  rm -rf .cache && advance_to_submitted f && assert_exit 0 referee withdraw --submission "$id" && assert_exit 0 referee rebuild-queue && rm -rf .cache
  assert_exit 0 referee list
  assert_equal "$(git --git-dir "$(echo .cache/referee/git/*.git)" cat-file --batch-all-objects --batch-check | grep -c blob)" 6
  inject_github_fault '{match: "git/ref/heads/main", status: 401}'
  assert_error_code github.bad_token referee auto
}

test_a_rebuild_that_a_submission_overtakes_is_refused() {
  create_registry
  advance_to_submitted s
  edit_github_state --arg run "git clone -q $HOME/registry/state.git $HOME/racer && cd $HOME/racer && sed -i 's/\"$id\"/&, \"newcomer0000\"/' index/open.json &&
    git -c user.name=t -c user.email=t@localhost commit -qam admit && git push -q" '.faults = [{match: "^PUT .*open.json", run: $run}]'
  assert_exit 75 referee rebuild-queue
  run_registry_git state show main:index/open.json >index.json
  assert_contains index.json newcomer0000
}

test_another_pass_is_asked_for_only_after_progress_with_work_left() {
  create_registry
  edit_github_state '.old_dispatch = true'
  for name in a b c d; do advance_to_submitted $name; done
  assert_exit 0 referee auto --self-dispatch --max-reviews 1
  assert_contains err REFEREE_SELF_DISPATCH_TOKEN
  export REFEREE_SELF_DISPATCH_TOKEN="$GH_TOKEN"
  for flags in "0" "1 --dispatch-depth 4" "1 --dispatch-depth 2" "1"; do
    # shellcheck disable=SC2086 # a value and a flag
    assert_exit 0 referee auto --self-dispatch --max-reviews $flags
  done
  assert_github_requests 'map(select(.target | endswith("reviewer.yml/dispatches")) | .body.inputs) == [{depth: "3", max_reviews: "1"}]'
}

test_a_queue_too_long_for_a_command_line_is_written() {
  create_registry
  advance_to_submitted s
  edit_repo state edit_json index/open.json '.rebuild_after = "2099-01-01T00:00:00Z" | .open += [range(9000) + 100000000000 | tostring]'
  advance_to_submitted t
  assert_equal "$(run_registry_git state show main:index/open.json | jq '.open | length')" 9002
}

test_doctor_checks_each_repository_and_token() {
  create_registry
  assert_exit 0 referee doctor
  edit_github_state '.repos["journal/state"].hidden = true | .repos["journal/database"].read_only = true | .repos["journal/archive"].actions = true'
  assert_exit 1 referee doctor --json
  assert_json '[.checks[] | select(.needed and .status != "ok").name] == ["state", "database", "queue", "archive"]'
}
