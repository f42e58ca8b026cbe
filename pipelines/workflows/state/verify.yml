# Checks a batch of sources, one job for each, and gathers one table. With `queue` they are also submitted for review.
name: Verify

on:
  workflow_dispatch:
    inputs:
      sources:
        description: OWNER/NAME@COMMIT or OWNER/NAME@COMMIT:DIRECTORY, separated by spaces
        required: true
      queue:
        description: Submit each for review
        type: boolean
        default: false
      packages:
        description: Debian packages that their code needs
        default: ""
      install-dependencies:
        description: Download the R and Python libraries that their scripts need
        type: boolean
        default: false

permissions:
  contents: read

env:
  REFEREE_BUILD_SHA256: ${{ vars.REFEREE_BUILD_SHA256 }}

jobs:
  plan:
    runs-on: ubuntu-24.04
    outputs:
      jobs: ${{ steps.plan.outputs.jobs }}
    steps:
      - uses: OWNER/referee/pipelines/action@REF
        with:
          check: none
      - name: plan-batch
        id: plan
        env:
          SOURCES: ${{ inputs.sources }}
        run: |
          printf %s "$SOURCES" >sources.txt
          jobs=$(referee plan-batch sources.txt)
          echo "jobs=$jobs" >>"$GITHUB_OUTPUT"

  check:
    needs: plan
    name: ${{ matrix.job.source }}
    runs-on: ubuntu-24.04
    strategy:
      fail-fast: false
      matrix:
        job: ${{ fromJSON(needs.plan.outputs.jobs) }}
    env:
      REFEREE_REGISTRY: referee-registry.json
    steps:
      - uses: actions/checkout@v7
        with:
          sparse-checkout: referee-registry.json
          sparse-checkout-cone-mode: false
          persist-credentials: false
      - uses: actions/checkout@v7
        with:
          repository: ${{ matrix.job.repository }}
          ref: ${{ matrix.job.commit }}
          path: source
          token: ${{ secrets.REFEREE_SOURCE_TOKEN || github.token }}
          persist-credentials: false
      - uses: OWNER/referee/pipelines/action@REF
        id: check
        with:
          check: ${{ inputs.queue && 'submit' || 'auto' }}
          source: source
          project-path: ${{ matrix.job.folder }}
          packages: ${{ inputs.packages }}
          install-dependencies: ${{ inputs.install-dependencies }}
          artifact: ${{ matrix.job.artifact }}
      - name: enqueue
        if: inputs.queue
        env:
          GH_TOKEN: ${{ secrets.REFEREE_TOKEN }}
          REFEREE_ALLOW_STATE_WRITES: "1"
          PACKET: ${{ steps.check.outputs.packet }}
        run: |
          queued=$(referee enqueue --packet "$PACKET")
          printf '\nQueued: %s\n' "$queued" | tee -a "$GITHUB_STEP_SUMMARY"

  gather:
    needs: [plan, check]
    if: ${{ !cancelled() && needs.plan.result == 'success' }}
    runs-on: ubuntu-24.04
    steps:
      - uses: OWNER/referee/pipelines/action@REF
        with:
          check: none
      - uses: actions/download-artifact@v8
        with:
          pattern: result-*
          path: results
      - name: summarize
        env:
          JOBS: ${{ needs.plan.outputs.jobs }}
        run: |
          printf %s "$JOBS" >jobs.json
          referee summarize --batch jobs.json results >>"$GITHUB_STEP_SUMMARY"
          referee summarize --batch jobs.json results --format csv >table.csv
      - uses: actions/upload-artifact@v7
        with:
          name: table
          path: table.csv
          overwrite: true
