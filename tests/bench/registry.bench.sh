# shellcheck shell=sh

export REFEREE_REGISTRY="$PWD/now/registry" REFEREE_WORK_DIR="$PWD/now/packets"
mkdir now

# measure_step TITLE COMMAND: time it from the same state each time, and go on from the state after it.
measure_step() {
  rm -rf before && cp -a now before
  measure "$1" 10 "$2" "sh -c 'rm -rf now && cp -a before now && sync'"
}

referee init now/registry >/dev/null 2>&1
measure_step "Submit the California sample" "referee submit $SAMPLES/california-schools"
id=$(referee list | cut -f 1)
measure_step "Review it with the checklist (four passes)" "referee run --submission $id"
measure_step "Deliver" "referee run --submission $id --apply"
for command in consent register merge finalize; do measure_step "$command" "referee $command --submission $id"; done
measure_step "Replay the review" "referee replay now/packets/$id"

id=$(referee submit "$SAMPLES/seedling-growth" 2>/dev/null)
measure_step "Review a study under the model's rubric (five passes), instant engine" "referee run --submission $id --command '$BUILD/tests/fake-provider --answer'"
