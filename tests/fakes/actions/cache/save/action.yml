name: save
description: Stands in for GitHub's action.
inputs:
  path: {description: path, required: true}
  key: {description: key, required: true}
runs:
  using: composite
  steps:
    - id: copy
      shell: sh
      env: {FOLDER: "${{ inputs.path }}", KEY: "${{ inputs.key }}"}
      run: |
        kept=$FAKE_GITHUB/cache.$KEY
        cp -R "$FOLDER" "$kept"
