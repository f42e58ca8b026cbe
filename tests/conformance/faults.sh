# shellcheck shell=sh
# Each case of the groups below in CORPUS/faults, against the checks in its case.json.

# run_command OUTPUT_FILE: run the case's command in the current directory, and print its exit code.
run_command() {
  output_file=$1
  eval "set -- $(jq -r '.command | @sh' case.json)"
  exit_code=0
  referee "$@" --json --work-dir "$case_directory/work" >"$output_file" 2>>"$case_directory/stderr" </dev/null || exit_code=$?
  echo "$exit_code"
}

# run_groups GROUP...
run_groups() {
  for group; do
    for case in "$CORPUS/faults/$group"/*/; do
      name=faults/$group/$(basename "$case")
      case_directory=$PWD/$name
      mkdir -p "$case_directory" && cp -R "$case" "$case_directory/case" && chmod -R u+w "$case_directory"
      (
        cd "$case_directory/case"
        exit_code=$(run_command ../result.json)
        : >../round-trip.json
        if jq -e .round_trip case.json >/dev/null &&
          cp "$(jq -r .packet ../result.json)/claims.yaml" "$(jq -r '.command[1]' case.json)"; then
          run_command ../round-trip.json >/dev/null
        fi
        jq -r --arg name "$name" --argjson exit_code "$exit_code" --slurpfile result ../result.json \
          --slurpfile round_trip ../round-trip.json -f "$TESTS/conformance/faults.jq" case.json
      ) || echo "FAIL $name: its output could not be checked"
    done
  done
}

# Two lists of about equal duration, one for each core.
run_groups verdicts &
run_groups running defaults papers
wait $!
