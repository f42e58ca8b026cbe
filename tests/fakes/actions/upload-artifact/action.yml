name: upload-artifact
description: Stands in for GitHub's action. It zips a file or a folder's contents into the stand-in for GitHub.
inputs:
  name: {description: name, default: artifact}
  path: {description: path, required: true}
  retention-days: {description: days, default: "0"}
  compression-level: {description: level, default: "6"}
  if-no-files-found: {description: what to do, default: warn}
  overwrite: {description: whether to, default: "false"}
runs:
  using: composite
  steps:
    - shell: sh
      env: {NAME: "${{ inputs.name }}", FILES: "${{ inputs.path }}", DAYS: "${{ inputs.retention-days }}"}
      run: |
        [ -e "$FILES" ] || exit 0
        if [ -d "$FILES" ]; then cd "$FILES" && set -- *; else set -- "$FILES"; fi
        python3 -m zipfile -c "$FAKE_GITHUB/artifact.$(date +%s%6N).$DAYS.$NAME.zip" "$@"
