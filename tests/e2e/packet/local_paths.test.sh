# shellcheck shell=sh disable=SC2016,SC2154 # single quotes hold jq filters; the library sets $id
# No packet contains a path of this machine, and its stages can still be rerun.

# assert_no_local_path PACKET: the name of $HOME also catches a relative path through it.
assert_no_local_path() {
  assert_not_contains "$1" "${HOME##*/}"
  assert_not_contains "$1" "${TEST_ROOT##*/}"
}

# rerun_stages PACKET STAGE...: from another directory, and with no registry in the environment.
rerun_stages() {
  packet=$(realpath "$1")
  shift
  for stage; do (cd / && assert_exit 0 env -u REFEREE_REGISTRY referee tool "$stage" --packet "$packet"); done
}

test_an_audit_with_every_path_option_records_no_local_path() {
  create_study s && python3 -m venv --without-pip venv && openssl genpkey -algorithm ed25519 -out key.pem
  echo 'import sys; print(sys.prefix, file=sys.stderr)' >>s/fit.py && referee bundle s >case.json
  assert_exit 0 referee audit "$HOME/s/" --claims "$HOME/s/claims.yaml" --paper="$HOME/s/README.md" --env "$HOME/venv" \
    --bundle "$HOME/case.json" --sign-key "$HOME/key.pem" --work-dir "../${HOME##*/}/work" --json
  packet=$(jq -r .packet out)
  assert_no_local_path "$packet"
  rerun_stages "$packet" admit-case extract-claims run-case
}

test_relative_paths_is_accepted_and_records_no_local_path() {
  create_study s
  assert_exit 0 referee verify "$HOME/s" --relative-paths --json
  assert_no_local_path "$(jq -r .packet out)"
}

test_a_commit_of_a_local_repository_records_no_local_path() {
  create_study s && git -C s init -q && git -C s add -A && git -C s commit -qm study
  assert_exit 0 referee verify "file://$HOME/s@$(git -C s rev-parse HEAD)" --json
  packet=$(jq -r .packet out)
  assert_no_local_path "$packet"
  rerun_stages "$packet" admit-case
}

test_a_pinned_package_records_no_local_path() {
  create_study s
  assert_exit 0 referee audit "$HOME/s" --copy-up-to 1 --json
  packet=$(jq -r .packet out)
  assert_no_local_path "$packet"
  rerun_stages "$packet" recompute run-case
}

test_a_pinned_packet_outside_its_work_directory_replays_and_explains_a_rerun() {
  create_study s
  assert_exit 0 referee verify s --copy-up-to 1 --json && cp -R "$(jq -r .packet out)" shared
  assert_exit 0 referee replay shared
  assert_error_code usage.not_found referee tool admit-case --packet shared
  assert_error_code packet.file_missing referee tool extract-claims --packet shared
  assert_contains err "work directory"
}

test_a_proof_records_no_local_path() {
  skip_unless_installed lean && export XDG_CACHE_HOME="$TEST_ROOT/cache" && mkdir libraries
  assert_exit 0 referee check-proof "$TEST_ROOT/samples/infinitely-many-primes" --libraries "$HOME/libraries" --json
  packet=$(jq -r .packet out)
  assert_no_local_path "$packet"
  assert_not_contains "$packet" "$(lean --print-prefix)/"
}

test_a_submission_and_its_review_record_no_local_path() {
  create_registry && create_study s && advance_to_submitted "$HOME/s" --registry "$REFEREE_REGISTRY"
  set -- --submission "$id" --registry="$REFEREE_REGISTRY" --work-dir "$HOME/.referee"
  assert_exit 0 referee run "$@" --command "$TEST_ROOT/fakes/fake-provider --answer"
  rerun_stages .referee/submit-* enqueue
  rerun_stages ".referee/$id" fetch-mechanical admit-case render-check synthesize
  assert_exit 0 referee run "$@" --apply
  for command in consent register merge finalize; do assert_exit 0 referee "$command" "$@"; done
  for packet in .referee/*; do assert_no_local_path "$packet"; done
  cp -R ".referee/$id" shared && assert_exit 0 referee replay shared
}

test_engines_with_one_base_name_do_not_share_answers() {
  create_registry && advance_to_submitted s && mkdir first second
  for directory in first second; do
    cp "$TEST_ROOT/fakes/fake-provider" "$directory/engine"
    assert_exit 0 referee run --submission "$id" --command "$directory/engine --answer"
    assert_not_contains err "kept the stored answer"
  done
}
