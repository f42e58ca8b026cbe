# shellcheck shell=sh
# What end-to-end tests share. Each starts in an empty directory of its own, which is also its home.

HOME=$(mktemp -d)
export HOME
cd "$HOME" || exit
started=
# shellcheck disable=SC2086 # a list of process ids
trap 'kill $started 2>/dev/null || true; cp "$HOME/github/requests.jsonl" "$TEST_ROOT/results/$$.jsonl" 2>/dev/null || true
  chmod -R u+rwX "$HOME"; rm -rf "$HOME"' EXIT
export GIT_AUTHOR_NAME=test GIT_AUTHOR_EMAIL=test@localhost GIT_COMMITTER_NAME=test GIT_COMMITTER_EMAIL=test@localhost
# conda-forge's Lean, which .ci/run installs, is below the policy's minimum. lean_version.test.sh tests the default.
export REFEREE_MIN_LEAN_VERSION=4.33.0

# shellcheck source=tests/e2e/github.sh
. "$TEST_ROOT/e2e/github.sh"

fail() {
  echo "$*" >&2
  exit 1
}

# skip_unless_installed PROGRAM: skip the test, by name, without it.
skip_unless_installed() {
  command -v "$1" >/dev/null && return
  echo "needs $1"
  exit 77
}

# assert_exit STATUS COMMAND...: run it, keeping stdout in ./out and stderr in ./err.
assert_exit() {
  expected_status=$1
  shift
  actual_status=0
  "$@" >"$HOME/out" 2>"$HOME/err" || actual_status=$?
  [ "$actual_status" -eq "$expected_status" ] || fail "$(head -c 1500 "$HOME/out"; tail -n 12 "$HOME/err"; echo "exit $actual_status, not $expected_status: $*")"
}

# assert_error_code CODE COMMAND...: it exits 2 with that error code.
assert_error_code() {
  code=$1
  shift
  assert_exit 2 "$@"
  assert_contains "$HOME/err" "[$code]"
}

assert_contains() { grep -qF -- "$2" "$1" || fail "$(tail -n 12 "$1"; echo "$1 lacks: $2")"; }
assert_not_contains() {
  [ -e "$1" ] || fail "there is no $1"
  if grep -rqF -- "$2" "$1"; then fail "$1 holds: $2"; fi
}
assert_equal() { [ "$1" = "$2" ] || fail "'$1' is not '$2'"; }
# assert_json FILTER [FILE]: jq finds it true of the last command's output, or of FILE.
assert_json() { [ "$(jq "$1" "${2:-$HOME/out}")" = true ] || fail "$(jq -c . "${2:-$HOME/out}" | head -c 3000; echo; echo "not true: $1")"; }

# start_in_background COMMAND...: it is ended with the test. Its id is in $!.
start_in_background() {
  "$@" &
  started="$started $!"
}

# wait_until COMMAND...: wait up to a minute for it to succeed.
wait_until() {
  for _ in $(seq 1200); do
    if "$@"; then return; fi
    sleep 0.05
  done
  fail "never came true: $*"
}

skip_unless_browser_installed() {
  skip_unless_installed chromium && skip_unless_installed node
  [ -d "$TEST_ROOT/node_modules" ] || skip_unless_installed "playwright-core and axe-core (make build/browser/node_modules)"
}

# create_study NAME: a package that is reproduced. R gives its slope as 2.004762, with a standard error of 0.024724.
create_study() {
  mkdir -p "$1"
  printf '%s\n' plot,rain,crop a,1,3.1 b,2,4.9 c,3,7.2 d,4,8.8 e,5,11.1 f,6,13.0 g,7,14.9 h,8,17.2 >"$1/data.csv"
  cat >"$1/fit.py" <<'PYTHON'
import csv, statistics
rows = list(csv.DictReader(open("data.csv")))
slope = statistics.linear_regression([float(r["rain"]) for r in rows], [float(r["crop"]) for r in rows]).slope
print("slope", slope)
PYTHON
  cat >"$1/claims.yaml" <<'YAML'
paper: README.md
run: {command: [python3, fit.py]}
claims:
  - id: rain
    data: data.csv
    method: ols
    formula: crop ~ rain
    term: rain
    reported: {estimate: "2.00", std_error: "0.025", n: 8}
YAML
  printf '# Rain and crops in %s\nThe data are invented. Run fit.py with Python 3.10.\n' "$1" >"$1/README.md"
  echo "Free for any use." >"$1/LICENSE"
}

# create_registry: a new one, on the back end that $BACKEND names. Its repositories are in ./registry either way.
create_registry() {
  export REFEREE_REGISTRY="$HOME/registry"
  assert_exit 0 referee init "$REFEREE_REGISTRY"
  [ "$BACKEND" = github ] || return 0
  key_id=$(jq .signing_key_id "$REFEREE_REGISTRY/referee-registry.json")
  start_github "$TEST_ROOT/fakes/fake-github"
  for name in state database policy archive; do host_repository "$name" "journal/$name"; done
  edit_github_state '.repos = {"journal/state": {private: true}, "journal/archive": {admin: true}}'
  write_github_profile github '{repositories: ({state, database, policy, archive} | with_entries(.value = "journal/" + .key))}'
  edit_json "$REFEREE_REGISTRY/referee-registry.json" ".signing_key_id = $key_id"
}
fix_clock() { edit_json "$HOME/registry/referee-registry.json" ".test_clock = \"$1\""; }
list_entries() { run_registry_git database ls-tree --name-only main entries/; }
edit_state() { edit_repo state edit_json "submissions/$id/state.json" "$1"; }
# assert_github_requests FILTER: of the list of all that GitHub has been asked.
assert_github_requests() {
  jq -s 'map(del(.reply))' "$HOME/github/requests.jsonl" >"$HOME/calls.json"
  assert_json "$1" "$HOME/calls.json"
}

# inject_crash_at N: the next `run_with_injected_crash` command is killed at the Nth moment that lies just before or just after a write.
# With CRASH_INTERRUPT exported, it is interrupted instead.
inject_crash_at() {
  signal=${CRASH_INTERRUPT:+INT}
  echo "$1" >"$HOME/countdown"
  [ -d "$HOME/github" ] || return 0
  edit_github_state ".faults = [{match: \"^(PUT|DELETE|POST(?!.*upload-pack))\", skip: $((($1 - 1) / 2)), apply: ($1 % 2 == 0), status: 500,
    run: \"echo 0 >$HOME/countdown; kill -${signal:-KILL} -\$(cat $HOME/doomed)\"}]"
}
run_with_injected_crash() {
  preload=$TEST_ROOT/fakes/fake-crash.so
  if [ -d "$HOME/github" ]; then preload=; fi
  # shellcheck disable=SC2016 # the inner shell expands these
  LD_PRELOAD=$preload CRASH_COUNTDOWN=$HOME/countdown setsid -w env --default-signal sh -ec 'echo $$ >"$HOME/doomed"; eval "$1"' - "$1" >"$HOME/doomed.log" 2>&1
}
# shellcheck disable=SC2016 # the inner shell expands it
wait_for_crashed_processes() { wait_until sh -c '! pgrep --session "$(cat "$HOME/doomed")" --runstates D,R,S >/dev/null'; }

# assert_recovers_from_every_crash COMMANDS CHECK: from the present state, kills COMMANDS at each moment in turn, and runs
# CHECK after they have been run again. Sets $moments.
assert_recovers_from_every_crash() {
  mkdir saved && cp -a registry .referee saved
  if [ -d github ]; then cp -a github saved; fi
  moments=0
  while :; do
    rm -rf registry .referee && cp -a saved/registry saved/.referee .
    if [ -d github ]; then rm -rf github/repos && cp -a saved/github/repos saved/github/github.json github; fi
    inject_crash_at $((moments + 1))
    if run_with_injected_crash "$1"; then break; fi
    [ "$(cat countdown)" -le 0 ] || fail "$(cat doomed.log)"
    wait_for_crashed_processes
    moments=$((moments + 1))
    # Left by the killed writer, and otherwise removed only after a wait.
    find registry -name '*.lock' -delete
    sh -ec "$1" >rerun.log 2>&1 || fail "$(tail -n 5 doomed.log rerun.log; echo "after moment $moments")"
    "$2"
  done
}

# Each of these takes a directory one step further than the last, and sets $id.
advance_to_submitted() {
  [ -d "$1" ] || create_study "$1"
  assert_exit 0 referee submit "$@"
  id=$(cat "$HOME/out")
}
advance_to_reviewed() {
  advance_to_submitted "$@"
  assert_exit 0 referee run --submission "$id"
}
advance_to_delivered() {
  advance_to_reviewed "$@"
  assert_exit 0 referee run --submission "$id" --apply
}
advance_to_consented() {
  advance_to_delivered "$@"
  assert_exit 0 referee consent --submission "$id"
}
advance_to_registered() {
  advance_to_consented "$@"
  for command in register merge finalize; do assert_exit 0 referee "$command" --submission "$id"; done
}

# start_provider [PLAN]: a stand-in for both providers, described in tests/fakes/provider.cpp, and keys that only it sees.
start_provider() {
  mkdir "$HOME/provider"
  : >"$HOME/provider/requests.jsonl"
  set_provider_plan "${1:-"{}"}"
  start_in_background "$TEST_ROOT/fakes/fake-provider" "$HOME/provider"
  wait_until test -s "$HOME/provider/port"
  key=planted-key-$(od -An -N12 -tx1 /dev/urandom | tr -d ' ')
  REFEREE_BROKER_UPSTREAM_ORIGIN=http://127.0.0.1:$(cat "$HOME/provider/port")
  export REFEREE_BROKER_UPSTREAM_ORIGIN REFEREE_OPENAI_UPSTREAM_KEY="$key" REFEREE_ANTHROPIC_UPSTREAM_KEY="$key"
}
set_provider_plan() { printf '%s\n' "$1" >"$HOME/plan.json" && mv "$HOME/plan.json" "$HOME/provider/plan.json"; }
# assert_provider_requests FILTER: of the list of all that the provider has received.
assert_provider_requests() {
  jq -s . "$HOME/provider/requests.jsonl" >"$HOME/requests.json"
  assert_json "$1" "$HOME/requests.json"
}

# start_zulip: a stand-in for it, named in the registry's profile.
start_zulip() {
  mkdir "$HOME/zulip" && printf zulip-key-value >"$HOME/zulip/key"
  start_in_background "$TEST_ROOT/fakes/fake-zulip" "$HOME/zulip"
  wait_until test -s "$HOME/zulip/port"
  edit_json "$HOME/registry/referee-registry.json" ".zulip.url = \"http://127.0.0.1:$(cat "$HOME/zulip/port")\" | ${1:-.}"
  export REFEREE_ZULIP_EMAIL=bot@zulip.test PALOMAR_ZULIP_EMAIL=bot@zulip.test
  export REFEREE_ZULIP_API_KEY=zulip-key-value PALOMAR_ZULIP_API_KEY=zulip-key-value
}
# assert_zulip_messages FILTER: of the list of all that Zulip has taken.
assert_zulip_messages() {
  python3 -c 'import json, sys, urllib.parse; print(json.dumps([dict(urllib.parse.parse_qsl(form.strip())) for form in sys.stdin]))' \
    <"$HOME/zulip/messages" >"$HOME/messages.json"
  assert_json "$1" "$HOME/messages.json"
}

skip_unless_engines_installed() {
  export REFEREE_ENGINES="$TEST_ROOT/engines"
  [ -d "$REFEREE_ENGINES" ] && return
  echo "needs Codex and Claude Code: referee install-engines"
  exit 77
}

# assert_state FILTER: of the record of submission $id.
assert_state() {
  assert_exit 0 referee status --submission "$id" --json
  assert_json "$1"
}

run_registry_git() {
  name=$1
  shift
  git --git-dir "$REFEREE_REGISTRY/$name.git" "$@"
}

# edit_repo NAME COMMAND...: run it in a clone of one of the registry's repositories, and push the result.
edit_repo() {
  clone=$(mktemp -d "$HOME/clone.XXXXXX")
  git clone -q "$REFEREE_REGISTRY/$1.git" "$clone"
  shift
  (cd "$clone" && "$@" && git add -A && git commit -qm edit && git push -q)
}

# edit_json FILE FILTER
edit_json() {
  jq "$2" "$1" >"$HOME/edited.json"
  cat "$HOME/edited.json" >"$1"
}

# tamper_with_packet PACKET FILE FILTER: edit a JSON file as a forger would, mending every receipt that names it.
tamper_with_packet() {
  before=$(sha256sum <"$1/$2" | cut -c 1-64)
  edit_json "$1/$2" "$3"
  after=$(sha256sum <"$1/$2" | cut -c 1-64)
  grep -rlF "$before" "$1/receipts" | while read -r receipt; do
    sed -i "s/$before/$after/; s/\"seal\": \".*\"/\"seal\": \"$(printf %064d 0)\"/" "$receipt"
    sed -i "s/\"seal\": \".*\"/\"seal\": \"$(sha256sum <"$receipt" | cut -c 1-64)\"/" "$receipt"
  done
}
