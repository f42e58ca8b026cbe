name: download-artifact
description: Stands in for GitHub's action, which gives each artifact a folder unless there is only one.
inputs:
  pattern: {description: pattern, required: true}
  path: {description: path, required: true}
runs:
  using: composite
  steps:
    - shell: sh
      env: {PATTERN: "${{ inputs.pattern }}", TARGET: "${{ inputs.path }}"}
      run: |
        set -- "$FAKE_GITHUB"/artifact.*.$PATTERN.zip
        for zip; do
          name=${zip%.zip}
          if [ $# -eq 1 ]; then name=.; fi
          python3 -m zipfile -e "$zip" "$TARGET/${name##*.}"
        done
