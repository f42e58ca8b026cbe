# shellcheck shell=sh disable=SC2016,SC2154 # single quotes hold code and jq filters; lib.sh sets $id

test_a_lock_file_left_by_a_killed_writer_does_not_block_the_registry() {
  create_registry
  touch registry/state.git/refs/heads/main.lock
  advance_to_submitted s
  assert_state '.status == "awaiting-review"'
}

test_no_push_moves_an_archive_tag_or_rewrites_the_database() {
  create_registry
  advance_to_registered s
  git clone -q registry/database.git clone
  tag=refs/tags/$(run_registry_git archive tag)
  for push in "../registry/archive.git :$tag" "../registry/archive.git +main:$tag" "origin +main~:main"; do
    # shellcheck disable=SC2086 # a remote and a refspec
    assert_exit 1 git -C clone push $push
    assert_contains err "this registry only grows"
  done
}

test_validate_names_each_way_that_a_database_can_go_wrong() {
  create_registry
  advance_to_registered s
  advance_to_registered t
  # check_case HOW TEXT CODE: HOW is `amend` to spoil the last registration, or `commit` to follow it.
  check_case() {
    rm -rf clone && git clone -q registry/database.git clone
    (cd clone && eval "$3" && git add -A && git commit -qm spoilt "$([ "$1" = amend ] && echo --amend || echo --quiet)")
    assert_exit 1 referee validate clone --since HEAD~
    assert_contains err "$2"
  }
  check_case commit "is changed" 'edit_json entries/*1-v1.json ".title = \"Other\""'
  check_case commit "is removed" 'rm -r renders/*1-v1'
  check_case commit "is changed" 'chmod +x entries/*1-v1.json'
  check_case commit "adds one record, not 0" 'edit_json registrations/days/*.json ".last_serial = 1"'
  check_case amend "manifest" 'echo >>"$(echo evidence/*2-v1/*/workflow-run.json)"'
  check_case amend "does not follow" 'edit_json registrations/days/*.json ".last_serial = 3"'
  check_case amend "lacks registrations/submissions" "rm registrations/submissions/$id.json"
  check_case amend "also touches stray" 'echo y >stray'
  check_case amend "does not fit" 'edit_json entries/*2-v1.json ".review.outcome = \"rejected\""'
  check_case amend "dates" 'edit_json entries/*2-v1.json ".registered_at = \"2001-01-01T00:00:00Z\""'
  assert_exit 1 referee validate clone --since origin/main
  assert_contains err "history was rewritten"
  edit_repo database sh -c 'echo More. >>README.md'
  assert_exit 0 referee validate registry/database.git --json
  assert_json '.records == 2'
}
