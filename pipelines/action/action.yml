name: referee
description: Audit a study or check a Lean proof, with a job summary, annotations and the report as an artifact.

inputs:
  check:
    description: audit, verify or check-proof; auto chooses by the source's files, and none only puts referee on PATH.
    default: auto
  source:
    description: The directory to check.
    default: .
  project-path:
    description: The directory of the source that holds the result, if it is not the top one.
    default: ""
  claims:
    description: The claims file, if it is not claims.yaml in the source.
    default: ""
  paper:
    description: The paper, if the claims file does not name it.
    default: ""
  fail-on:
    description: The verdict at which an audit fails, of failed, unverifiable, fragile and regenerated.
    default: ""
  packages:
    description: Debian packages that the study's code needs, separated by spaces.
    default: ""
  install-dependencies:
    description: If true, download the R and Python libraries that the study's scripts need. It needs micromamba or conda.
    default: "false"
  artifact:
    description: The name of the artifact that holds the report.
    default: referee-report

outputs:
  packet:
    description: The packet's directory.
    value: ${{ steps.check.outputs.packet }}

runs:
  using: composite
  steps:
    - name: Look for referee
      id: find
      shell: sh
      run: '"$GITHUB_ACTION_PATH/install" find'
    - name: Restore the build
      id: cache
      if: steps.find.outputs.key
      uses: actions/cache/restore@v5
      with:
        path: ${{ steps.find.outputs.prefix }}
        key: ${{ steps.find.outputs.key }}
    - name: Install referee
      if: steps.find.outputs.key
      shell: sh
      run: '"$GITHUB_ACTION_PATH/install" build'
    - name: Keep the build
      if: steps.find.outputs.key && steps.cache.outputs.cache-hit != 'true'
      uses: actions/cache/save@v5
      with:
        path: ${{ steps.find.outputs.prefix }}
        key: ${{ steps.find.outputs.key }}
    - name: Check
      id: check
      if: inputs.check != 'none'
      shell: sh
      env:
        CHECK: ${{ inputs.check }}
        SOURCE: ${{ inputs.source }}
        PROJECT_PATH: ${{ inputs.project-path }}
        CLAIMS: ${{ inputs.claims }}
        PAPER: ${{ inputs.paper }}
        FAIL_ON: ${{ inputs.fail-on }}
        PACKAGES: ${{ inputs.packages }}
        INSTALL_DEPENDENCIES: ${{ inputs.install-dependencies }}
        ARTIFACT: ${{ inputs.artifact }}
      run: '"$GITHUB_ACTION_PATH/install" needs && "$GITHUB_ACTION_PATH/check"'
    - name: Keep the report
      if: steps.check.outputs.result
      uses: actions/upload-artifact@v7
      with:
        name: ${{ inputs.artifact }}
        path: ${{ steps.check.outputs.result }}
        overwrite: true
    - name: Give the verdict
      if: inputs.check != 'none'
      shell: sh
      env:
        STATUS: ${{ steps.check.outputs.status }}
      run: exit "$STATUS"
