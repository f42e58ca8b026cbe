# shellcheck shell=sh disable=SC2016 # single quotes hold jq filters
# A stand-in for GitHub in $HOME/github, described in tests/fakes/github/main.cpp.

# start_github PROGRAM: sets $github_url, and tokens that only the stand-in knows.
start_github() {
  mkdir -p "$HOME/github/repos"
  echo '{"repos": {}, "validation": "success", "tokens": {"main-token-value": {"login": "operator", "id": 11, "type": "User"},
    "archive-token-value": {"login": "PalomarArchivist", "id": 12, "type": "User"}}}' >"$HOME/github/github.json"
  : >"$HOME/github/requests.jsonl"
  "$1" "$HOME/github" >/dev/null 3>&- &
  started="${started:-} $!"
  until [ -s "$HOME/github/port" ]; do kill -0 $! && sleep 0.01 || return; done
  github_url=http://127.0.0.1:$(cat "$HOME/github/port")
  export GH_TOKEN=main-token-value REFEREE_ARCHIVE_TOKEN=archive-token-value PALOMAR_ARCHIVE_TOKEN=archive-token-value
  export REFEREE_ALLOW_STATE_WRITES=1 PALOMAR_ALLOW_STATE_WRITES=1
}

# edit_github_state FILTER: edit its state.
edit_github_state() { jq "$@" "$HOME/github/github.json" >"$HOME/github/edited" && mv "$HOME/github/edited" "$HOME/github/github.json"; }
inject_github_fault() { edit_github_state ".faults += [$1]"; }

# write_github_profile BASE [JSON]: the registry's profile, aimed at the stand-in.
write_github_profile() {
  export REFEREE_REGISTRY="$HOME/registry"
  mkdir -p "$REFEREE_REGISTRY"
  jq -n --arg url "$github_url" "{extends: \"$1\", github: {api_url: \$url, git_url: \$url, poll_seconds: 0.01}} * ${2:-"{}"}" \
    >"$REFEREE_REGISTRY/referee-registry.json"
}

# host_repository NAME OWNER/REPO: serve the registry's NAME.git under that name.
host_repository() {
  mkdir -p "$HOME/github/repos/${2%/*}"
  ln -s "../../../registry/$1.git" "$HOME/github/repos/$2.git"
}

commit_all() { git -C "$1" -c init.defaultBranch=main init -q && git -C "$1" add -A && git -C "$1" commit -qm "${2:-Start}"; }
# publish_repository DIRECTORY OWNER/REPO
publish_repository() { git clone -q --bare "$1" "$HOME/github/repos/$2.git"; }
# create_zip DIRECTORY NAME
create_zip() { (cd "$1" && python3 -m zipfile -c "$HOME/github/$2" ./*); }

# host_palomar STATE POLICY DATABASE: directories that are committed, as Palomar's repositories.
host_palomar() {
  write_github_profile palomar
  git clone -q --bare "$1" "$HOME/registry/state.git" && host_repository state PalomarRegistry/PalomarSubmissionState
  git clone -q --bare "$2" "$HOME/registry/policy.git" && host_repository policy PalomarRegistry/PalomarPolicy
  git clone -q --bare "$3" "$HOME/registry/database.git" && host_repository database PalomarRegistry/PalomarDatabase
  edit_github_state '.repos += {"PalomarRegistry/PalomarSubmissionState": {private: true}, "PalomarRegistry/PalomarDatabase": {private: true}}'
}

# host_run RUN JOBS REPORT: a verification run, from those three files.
host_run() {
  run_id=$(jq .id "$1")
  mkdir "$HOME/artifact-$run_id" && cp "$3" "$HOME/artifact-$run_id/mechanical-report.json" && create_zip "$HOME/artifact-$run_id" "$run_id.zip"
  edit_github_state --slurpfile run "$1" --slurpfile jobs "$2" '.repos["PalomarRegistry/PalomarSubmission"].runs += [$run[0] |
    . + {jobs: $jobs[0].jobs, artifact: ("mechanical-report-" + .name[-12:]), zip: "\(.id).zip"}]'
}

# host_render DIRECTORY: what the renderer's workflow will make, from a directory that holds challenge-render.json and bundle/.
host_render() {
  rm -rf "$HOME/artifact-render" && mkdir "$HOME/artifact-render" && cp -R "$1" "$HOME/artifact-render/result"
  create_zip "$HOME/artifact-render" render.zip
  edit_github_state --slurpfile result "$1/challenge-render.json" '.render = ($result[0] |
    {id: (.workflow_url | split("/")[-1] | tonumber), html_url: .workflow_url, head_sha: .renderer_commit, conclusion: "success", zip: "render.zip"})'
}

# create_one_page_render DIRECTORY RESULT: a bundle of one page, with the renderer's account of it from that file.
create_one_page_render() {
  mkdir -p "$1/bundle/Challenge" && echo '<p>Challenge</p>' >"$1/bundle/Challenge/index.html"
  rows="[{\"bytes\":17,\"path\":\"Challenge/index.html\",\"sha256\":\"$(sha256sum <"$1/bundle/Challenge/index.html" | cut -c 1-64)\"}]"
  hash=$(printf %s "$rows" | sha256sum | cut -c 1-64)
  echo "{\"schema_version\": 1, \"artifact_tree_sha256\": \"$hash\", \"files\": $rows}" >"$1/bundle/artifact-manifest.json"
  jq ".artifact_tree_sha256 = \"$hash\"" "$2" >"$1/challenge-render.json"
}
