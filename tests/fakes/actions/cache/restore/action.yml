name: restore
description: Stands in for GitHub's action.
inputs:
  path: {description: path, required: true}
  key: {description: key, required: true}
outputs:
  cache-hit: {description: whether it was there, value: "${{ steps.copy.outputs.hit }}"}
runs:
  using: composite
  steps:
    - id: copy
      shell: sh
      env: {FOLDER: "${{ inputs.path }}", KEY: "${{ inputs.key }}"}
      run: |
        kept=$FAKE_GITHUB/cache.$KEY
        if [ -d "$kept" ]; then mkdir -p "${FOLDER%/*}" && cp -R "$kept" "$FOLDER" && echo hit=true >>"$GITHUB_OUTPUT"; fi
