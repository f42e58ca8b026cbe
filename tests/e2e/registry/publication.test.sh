# shellcheck shell=sh disable=SC2016,SC2154 # single quotes hold jq filters; the library sets $id
# back ends: both
# Which files `submit` publishes, and how the submitter is told.

STUDY_FILES='LICENSE README.md claims.yaml data.csv fit.py'

create_repository() { git init -q "$1" && git -C "$1" add -A && git -C "$1" commit -q --allow-empty -m initial; }

# assert_stored_files SOURCE EXPECTED: EXPECTED lists the stored files other than $STUDY_FILES.
assert_stored_files() {
  create_registry
  assert_exit 0 referee submit "$1" && id=$(cat out)
  # shellcheck disable=SC2086 # lists of file names
  assert_equal "$(run_registry_git state ls-tree -r --name-only "refs/intake/$id/source" | LC_ALL=C sort | xargs)" \
    "$(printf '%s\n' $STUDY_FILES $2 | LC_ALL=C sort | xargs)"
}

test_a_subdirectory_obeys_the_rules_of_its_repository() {
  create_study r/s && echo confidential.csv >r/.gitignore && create_repository r
  echo /s/notes.txt >>r/.git/info/exclude && mkdir r/s/data && touch r/s/data/confidential.csv r/s/notes.txt r/s/untracked.txt
  assert_stored_files r/s 'data/.gitkeep untracked.txt'
  assert_contains err "data/confidential.csv, notes.txt"
  assert_exit 1 run_registry_git state grep confidential "refs/intake/$id/run"
}

test_a_nested_negation_restores_a_file() {
  create_study s && mkdir s/tables && echo '*.tsv' >s/.gitignore && echo '!kept.tsv' >s/tables/.gitignore && git init -q s
  touch s/tables/kept.tsv s/tables/other.tsv
  assert_stored_files s '.gitignore tables/.gitignore tables/kept.tsv'
}

test_a_tracked_file_in_an_ignored_directory_stays() {
  create_study r/s && mkdir r/s/raw && touch r/s/raw/tracked.txt && create_repository r
  echo raw/ >r/.gitignore && touch r/s/raw/untracked.txt
  assert_stored_files r/s raw/tracked.txt
}

test_a_commit_keeps_its_ignored_files() {
  create_study s && create_repository s && echo '*.csv' >s/.gitignore && create_repository s
  assert_stored_files "s@$(git -C s rev-parse HEAD)" .gitignore
}

test_a_submodule_has_its_own_rules() {
  mkdir library && echo '*.tmp' >library/.gitignore && touch library/tracked.log && create_repository library
  create_study r/s && echo '*.log' >r/.gitignore && create_repository r
  git -C r -c protocol.file.allow=always submodule -q add "$HOME/library" s/library && touch r/s/library/a.tmp r/s/library/b.log
  assert_stored_files r/s 'library/.gitignore library/b.log library/tracked.log'
}

test_a_linked_work_tree_obeys_the_shared_exclude_file() {
  create_study r && create_repository r && git -C r worktree add -q ../linked
  echo notes.txt >>r/.git/info/exclude && touch linked/notes.txt
  assert_stored_files linked ''
}

test_the_global_excludes_file_applies() {
  create_study s && create_repository s && mkdir -p .config/git && echo '*.bak' >.config/git/ignore && touch s/data.bak
  assert_stored_files s ''
}

test_names_are_not_read_as_pathspecs() {
  create_study s && echo '*.tmp' >s/.gitignore && touch 's/:(glob)a.tmp' 's/é *.tmp' s/:b
  assert_stored_files s '.gitignore :b'
}

test_an_archive_ignores_the_repository_around_the_work_directory() {
  create_study s && echo '*.tmp' >s/.gitignore && touch s/a.tmp && tar -cf s.tar s
  git init -q . && echo '*.csv' >.gitignore
  assert_stored_files s.tar .gitignore
}

test_no_command_in_the_repository_configuration_runs() {
  create_study s && echo '*.tmp' >s/.gitignore && echo '* filter=mark' >s/.gitattributes && create_repository s && touch s/a.tmp s/fit.py
  for key in core.fsmonitor core.pager filter.mark.clean; do git -C s config "$key" "touch $HOME/marker; cat"; done
  assert_stored_files s '.gitattributes .gitignore'
  [ ! -e marker ] || fail "a configured command ran"
}

test_the_rules_of_a_repository_that_another_account_owns_apply() {
  create_study r/s && echo '*.tmp' >r/.gitignore && create_repository r && touch r/s/a.tmp
  # Git's own switch for testing its ownership check, since only root could change the owner.
  mkdir bin && cat >bin/git <<SH && chmod +x bin/git
#!/bin/sh
case "\$PWD/ \$*" in *"$HOME/r/"*) export GIT_TEST_ASSUME_DIFFERENT_OWNER=1 ;; esac
exec $(command -v git) "\$@"
SH
  PATH=$HOME/bin:$PATH
  assert_exit 128 env -C r git status
  assert_stored_files r/s ''
}

test_a_corrupt_index_stops_the_submission() {
  create_registry && create_study s && create_repository s && echo corrupt >s/.git/index
  assert_error_code source.git_failed referee submit s
}

test_an_ignored_source_is_rejected() {
  create_registry && create_study r/s && echo s/ >r/.gitignore && create_repository r
  assert_error_code source.all_ignored referee submit r/s
}

assert_lists_study_files() {
  assert_contains "$1" "publishes 5 files"
  for name in $STUDY_FILES; do assert_contains "$1" "  $name"; done
}

test_submit_status_and_consent_list_the_public_files() {
  create_registry && advance_to_submitted s && assert_lists_study_files err
  assert_exit 0 referee run --submission "$id" && assert_exit 0 referee run --submission "$id" --apply
  assert_exit 0 referee status --submission "$id" && assert_lists_study_files out
  assert_exit 0 referee consent --submission "$id" && assert_lists_study_files err
}

test_the_submitter_view_lists_the_public_files() {
  create_registry && advance_to_submitted s && sed -n 's|.*/submissions/.*#||p' err >link-key
  assert_exit 0 referee submitter-view --submission "$id" <link-key
  assert_json ".public_files | join(\" \") == \"$STUDY_FILES\""
}
