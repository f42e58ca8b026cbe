name: checkout
description: Stands in for GitHub's action when it is given another repository. act itself copies a workflow's own.
inputs:
  repository: {description: repository, default: ""}
  ref: {description: commit, default: ""}
  path: {description: path, default: .}
  token: {description: token, default: ""}
  persist-credentials: {description: whether to, default: "true"}
runs:
  using: composite
  steps:
    - shell: sh
      env: {REPOSITORY: "${{ inputs.repository }}", REF: "${{ inputs.ref }}", TARGET: "${{ inputs.path }}"}
      run: |
        git init -q "$TARGET" && cd "$TARGET"
        git fetch -q --depth 1 "http://127.0.0.1:$(cat "$FAKE_GITHUB/port")/$REPOSITORY.git" "$REF" && git checkout -q FETCH_HEAD
