# shellcheck shell=sh disable=SC2016,SC2154 # single quotes hold jq filters; the library sets $id
# shellcheck source=tests/e2e/actions.sh
. "$TEST_ROOT/e2e/actions.sh"
# shellcheck source=tests/e2e/descriptive_study.sh
. "$TEST_ROOT/e2e/descriptive_study.sh"
# shellcheck source=tests/e2e/repositories.sh
. "$TEST_ROOT/e2e/repositories.sh"

test_an_authors_push_gets_a_summary_annotations_and_the_report() {
  run_in_network_namespace test_an_authors_push_gets_a_summary_annotations_and_the_report && return
  create_study paper && mkdir -p paper/.github/workflows
  echo '{on: push, jobs: {audit: {runs-on: ubuntu-24.04, steps: [{uses: actions/checkout@v7}, {uses: journal/referee/pipelines/action@v1}]}}}' \
    >paper/.github/workflows/referee.yml
  commit_all paper
  run_workflow 0 paper referee.yml push
  assert_contains out "referee: reproduced"
  sed -i 's/"2.00"/"2.50"/; s/id: rain/id: "a,b ##[error]forged"/' paper/claims.yaml
  run_workflow 1 paper referee.yml push
  assert_contains out "::error title=a%2Cb ##[error]forged (failed),file=claims.yaml,line=4::The estimate is printed as 2.50"
  extract_artifact referee-report
  assert_json '.verdict == "failed"' referee-report/result.json && assert_contains referee-report/report.html 2.50
}

test_the_action_passes_a_regenerated_study() {
  run_in_network_namespace test_the_action_passes_a_regenerated_study && return
  create_descriptive_study paper && mkdir -p paper/.github/workflows
  echo '{on: push, jobs: {audit: {runs-on: ubuntu-24.04, steps: [{uses: actions/checkout@v7}, {uses: journal/referee/pipelines/action@v1}]}}}' \
    >paper/.github/workflows/referee.yml
  commit_all paper
  run_workflow 0 paper referee.yml push
  assert_contains out "referee: regenerated"
  assert_not_contains out "::error"
}

test_the_action_installs_dependencies_on_request() {
  run_in_network_namespace test_the_action_installs_dependencies_on_request && return
  start_repositories "$(format_package conda first 1.0)"
  create_study paper && mkdir -p paper/.github/workflows && sed -i '1i import first' paper/fit.py
  echo '{on: push, jobs: {audit: {runs-on: ubuntu-24.04, steps: [{uses: actions/checkout@v7},
    {uses: journal/referee/pipelines/action@v1, with: {install-dependencies: true}}]}}}' >paper/.github/workflows/referee.yml
  commit_all paper
  run_workflow 0 paper referee.yml push --env REFEREE_CONDA_CHANNEL="$REFEREE_CONDA_CHANNEL"
  assert_contains out "referee: reproduced"
}

test_a_batch_is_checked_in_a_matrix_and_gathered_into_one_table() {
  run_in_network_namespace test_a_batch_is_checked_in_a_matrix_and_gathered_into_one_table && return
  create_hosted_registry
  create_study lab/good && create_study lab/wrong && create_study "lab/is broken"
  sed -i 's/"2.00"/"2.50"/' lab/wrong/claims.yaml && echo 'claims: 3' >"lab/is broken/claims.yaml"
  commit_all lab && publish_repository lab lab/papers
  at=lab/papers@$(git -C lab rev-parse main)
  run_workflow 1 state verify.yml workflow_dispatch --input "sources=$at:good $at:wrong, $at:is broken lab/absent@${at#*@}"
  extract_artifact table
  assert_equal "$(cut -d , -f 2 table/table.csv | tr '\n' '|')" "verdict|reproduced|failed|not checked|no result|"
  assert_equal "$(referee list)" ""
  rm github/artifact.*
  run_workflow 0 state verify.yml workflow_dispatch --input "sources=$at:good" --input queue=true
  extract_artifact table && assert_contains table/table.csv :good,reproduced
  assert_contains out "$(referee list | cut -f 1 | grep .)"
}

test_passes_take_submissions_to_registered_and_each_step_has_only_its_own_secret() {
  run_in_network_namespace test_passes_take_submissions_to_registered_and_each_step_has_only_its_own_secret && return
  create_hosted_registry
  mkdir spy && printf '#!/bin/sh\necho "$1 ${2:-}" $(env | grep -o "[a-z]*-token-value" | sort -u) >>%s/seen\n[ "$1" != install-engines ] || exit 0\nexec %s "$@"\n' "$HOME" "$TEST_ROOT/referee" >spy/referee
  chmod +x spy/referee
  advance_to_submitted a && first=$id && advance_to_submitted b && advance_to_submitted c
  PATH=$HOME/spy:$PATH run_workflow 0 state reviewer.yml workflow_dispatch --input max_reviews=2 \
    --secret REFEREE_OPENAI_UPSTREAM_KEY=provider-token-value --secret REFEREE_ZULIP_API_KEY=zulip-token-value
  assert_equal "$(grep provider-token seen | cut -d ' ' -f 2 | sort -u | xargs) $(grep zulip-token seen | cut -d ' ' -f 1)" "next-pass run-engine notify-operator-alerts"
  assert_not_contains out neutral
  assert_github_requests 'map(select(.target | endswith("reviewer.yml/dispatches")) | [.token, .body.inputs.depth]) == [["workflow-token-value", "1"]]'
  assert_equal "$(referee list | wc -l)" 1
  run_workflow 0 state reviewer.yml schedule
  for id in $first $id; do assert_exit 0 referee consent --submission "$id"; done
  PATH=$HOME/spy:$PATH run_workflow 0 state reviewer.yml schedule
  for id in $first $id; do assert_state '.status == "registered"'; done
  assert_equal "$(grep archive-token seen | cut -d ' ' -f 1 | sort -u)" register
  assert_equal "$(grep -E 'run-engine|synthesize|next-pass' seen | grep -c main-token)" 0
  assert_contains seen "tool run-engine"

  ls github/artifact.*.90."packet-$id".zip
  assert_exit 0 referee --work-dir fetched fetch-packet --submission "$id"
  assert_exit 0 referee replay "$(cat out)"
  edit_github_state '.artifact_branch = "other"'
  assert_error_code packet.not_kept referee --work-dir again fetch-packet --submission "$id"
  run_workflow 0 state sweep.yml schedule
  git clone -q registry/database.git database
  run_workflow 0 database validate.yml schedule
  git -C database checkout -q -b edit && git -C database rm -qr entries && git -C database commit -qm Remove
  run_workflow 1 database validate.yml pull_request
  assert_contains out entries/
}

test_a_failed_job_keeps_its_packet_and_a_rerun_restores_it() {
  run_in_network_namespace test_a_failed_job_keeps_its_packet_and_a_rerun_restores_it && return
  create_hosted_registry
  advance_to_submitted s
  inject_github_fault '{match: "^PUT .*review.json", status: 502, times: 5}'
  run_workflow 1 state reviewer.yml workflow_dispatch
  assert_state '.status == "awaiting-review" and (.review_error | contains("502"))'
  assert_exit 0 referee --work-dir before fetch-packet --submission "$id"
  # A rerun of a failed job keeps its plan.
  sed -i "s/referee next-work .*/printf 'review=[\"$id\"]\\\\nregister=[]\\\\nleft=0\\\\nset_aside=0\\\\n' >>\"\$GITHUB_OUTPUT\"/" state/.github/workflows/reviewer.yml
  run_workflow 0 state reviewer.yml workflow_dispatch --env GITHUB_RUN_ATTEMPT=2
  assert_state '.status == "review-ready" and .review_attempts == 2'
  assert_exit 0 referee --work-dir after fetch-packet --submission "$id"
  diff -r "before/$id/calls" "after/$id/calls"
}

test_a_pass_refuses_to_run_where_its_log_would_be_public() {
  create_hosted_registry
  advance_to_reviewed s && create_study t
  edit_github_state '.repos["journal/referee-state"].private = false'
  for command in "next-work --matrix" auto "submit t" "run --apply"; do eval "assert_error_code registry.not_private referee $command"; done
  assert_exit 1 referee doctor
  assert_contains out "referee-state is not private"
}
