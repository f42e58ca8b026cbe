# What costs the whole registry, and so is done once a week.
name: Sweep

on:
  schedule:
    - cron: 43 3 * * 0
  workflow_dispatch:

permissions:
  contents: read

env:
  REFEREE_BUILD_SHA256: ${{ vars.REFEREE_BUILD_SHA256 }}
  REFEREE_REGISTRY: referee-registry.json
  REFEREE_ALLOW_STATE_WRITES: "1"

jobs:
  sweep:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v7
        with:
          sparse-checkout: referee-registry.json
          sparse-checkout-cone-mode: false
          persist-credentials: false
      - uses: OWNER/referee/pipelines/action@REF
        with:
          check: none
      - name: rebuild-queue
        env:
          GH_TOKEN: ${{ secrets.REFEREE_TOKEN }}
        run: referee rebuild-queue
      - name: star-registered
        if: ${{ !cancelled() }}
        env:
          GH_TOKEN: ${{ secrets.REFEREE_TOKEN }}
          REFEREE_ARCHIVE_TOKEN: ${{ secrets.REFEREE_ARCHIVE_TOKEN }}
        run: referee star-registered
      - name: doctor
        if: ${{ !cancelled() }}
        env:
          GH_TOKEN: ${{ secrets.REFEREE_TOKEN }}
          REFEREE_ARCHIVE_TOKEN: ${{ secrets.REFEREE_ARCHIVE_TOKEN }}
          REFEREE_SIGNING_KEY: ${{ secrets.REFEREE_SIGNING_KEY }}
        run: referee doctor --engine checklist
