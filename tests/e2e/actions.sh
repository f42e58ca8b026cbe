# shellcheck shell=sh disable=SC2016,SC2154 # single quotes hold jq filters; the library sets $github_url
# Running the shipped workflows with act, on this machine.

# run_in_network_namespace NAME: runs that test again in a network namespace that has nothing but loopback. Fails inside it.
run_in_network_namespace() {
  skip_unless_installed act && skip_unless_installed ip
  [ -z "${ISOLATED:-}" ] || return 1
  as_user=
  if [ "$(id -u)" -ne 0 ]; then as_user="--map-current-user --keep-caps"; fi
  # shellcheck disable=SC2086 # flags
  ISOLATED=1 unshare --net $as_user sh -euc 'ip link set lo up; exec setpriv --ambient-caps=-all sh -euc "$@"' - \
    '. "$TEST_ROOT/e2e/lib.sh"; . "$TEST_ROOT/e2e/registry/actions.test.sh"; "$1"' - "$1" || exit
}

# create_hosted_registry: a registry from `init --github` on the stand-in, with a checkout of its state in ./state.
create_hosted_registry() {
  export REFEREE_REGISTRY="$HOME/registry"
  assert_exit 0 referee init registry --github journal --referee journal/referee@v1
  start_github "$TEST_ROOT/fakes/fake-github"
  for name in state database policy archive; do host_repository "$name" "journal/referee-$name"; done
  edit_github_state '.repos = {"journal/referee-state": {private: true}, "journal/referee-archive": {admin: true}}
    | .tokens["workflow-token-value"] = {login: "github-actions", id: 14, type: "Bot"}'
  edit_json registry/referee-registry.json ".github = {api_url: \"$github_url\", git_url: \"$github_url\", poll_seconds: 0.01}"
  edit_repo state cp "$HOME/registry/referee-registry.json" .
  git clone -q registry/state.git state
}

# run_workflow STATUS DIRECTORY FILE EVENT [FLAGS]: run it with none of this shell's secrets. The log is in ./out.
run_workflow() {
  exits=$1 directory=$2 file=$3
  shift 3
  mkdir -p "$HOME/action" "$HOME/github" && cp -R "$TEST_ROOT/pipelines" "$HOME/action"
  for action in checkout@v7 upload-artifact@v7 download-artifact@v8 cache@v5; do
    set -- "$@" --local-repository "actions/$action=$TEST_ROOT/fakes/actions/${action%@*}"
  done
  assert_exit "$exits" env -i HOME="$HOME" PATH="$PATH" act "$@" --directory "$HOME/$directory" --workflows "$HOME/$directory/.github/workflows/$file" \
    --platform ubuntu-24.04=-self-hosted --no-cache-server --container-daemon-socket - --local-repository "journal/referee@v1=$HOME/action" \
    --env FAKE_GITHUB="$HOME/github" --secret GITHUB_TOKEN=workflow-token-value --secret REFEREE_TOKEN=main-token-value \
    --secret REFEREE_ARCHIVE_TOKEN=archive-token-value --secret REFEREE_SIGNING_KEY="$(cat "$HOME/registry/signing-key.pem" 2>/dev/null || echo none)"
}

# extract_artifact NAME: unpack the newest of that name into ./NAME.
extract_artifact() { rm -rf "$1" && python3 -m zipfile -e "$(printf '%s\n' "$HOME"/github/artifact.*."$1".zip | tail -n 1)" "$1"; }
