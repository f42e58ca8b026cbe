# shellcheck shell=sh disable=SC2016,SC2154 # single quotes hold jq filters; lib.sh sets $id
# shellcheck source=tests/e2e/descriptive_study.sh
. "$TEST_ROOT/e2e/descriptive_study.sh"

# back ends: both

# The schema is that of release 0.1.0, with one change by the operator.
create_older_registry() {
  create_registry
  edit_repo database edit_json schemas/entry.schema.json \
    'walk(if type == "array" then . - ["regenerated", "output"] else . end) | .properties.title.maxLength = 99'
}

test_a_regenerated_study_is_registered_after_the_migration() {
  create_older_registry && create_descriptive_study s && advance_to_consented s
  assert_error_code registration.invalid referee register --submission "$id"
  assert_contains err 'referee migrate'
  assert_exit 0 referee migrate
  for command in retry-registration register merge finalize; do assert_exit 0 referee "$command" --submission "$id"; done
  git clone -q registry/database.git public
  assert_json '.verification.verdict == "regenerated"' public/entries/*.json
  assert_exit 0 referee validate public
}

test_the_migration_keeps_the_operators_changes_and_runs_once() {
  create_older_registry
  assert_exit 0 referee migrate --json && assert_json '.status == "migrated"'
  run_registry_git database show main:schemas/entry.schema.json >schema.json
  assert_equal "$(jq -S . schema.json)" "$(jq -S '.properties.title.maxLength = 99' "$TEST_ROOT/policies/database/schemas/entry.schema.json")"
  assert_exit 0 referee migrate --json && assert_json '.status == "current"'
}
