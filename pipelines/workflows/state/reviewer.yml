# One pass over the queue, with a job for each submission. Passes may overlap, since each job claims its work.
# What a tool prints may tell a private outcome, so it goes to a file that only settle-work reads.
name: Pass

on:
  schedule:
    - cron: 17 * * * *
  workflow_dispatch:
    inputs:
      max_reviews:
        description: Start at most this many reviews
        default: "3"
      retry_registration:
        description: The id of a submission whose paused registration may go on
      depth:
        description: How many passes have led to this one
        default: "0"

permissions:
  contents: read
  actions: read

env:
  REFEREE_BUILD_SHA256: ${{ vars.REFEREE_BUILD_SHA256 }}
  REFEREE_REGISTRY: referee-registry.json
  REFEREE_ALLOW_STATE_WRITES: "1"
  MAX_REVIEWS: ${{ inputs.max_reviews || '3' }}

jobs:
  plan:
    runs-on: ubuntu-24.04
    outputs:
      review: ${{ steps.plan.outputs.review }}
      register: ${{ steps.plan.outputs.register }}
      left: ${{ steps.plan.outputs.left }}
      set_aside: ${{ steps.plan.outputs.set_aside }}
    steps:
      - uses: actions/checkout@v7
        with:
          sparse-checkout: referee-registry.json
          sparse-checkout-cone-mode: false
          persist-credentials: false
      - uses: OWNER/referee/pipelines/action@REF
        with:
          check: none
      - name: retry-registration
        if: inputs.retry_registration
        env:
          GH_TOKEN: ${{ secrets.REFEREE_TOKEN }}
          ID: ${{ inputs.retry_registration }}
        run: referee retry-registration --submission "$ID"
      - name: next-work
        id: plan
        env:
          GH_TOKEN: ${{ secrets.REFEREE_TOKEN }}
        run: referee next-work --matrix --max-reviews "$MAX_REVIEWS" >>"$GITHUB_OUTPUT"

  review:
    needs: plan
    if: needs.plan.outputs.review != '[]'
    runs-on: ubuntu-24.04
    # A claim lapses after two hours, and another pass would then buy the review too.
    timeout-minutes: 115
    strategy:
      fail-fast: false
      max-parallel: 4
      matrix:
        id: ${{ fromJSON(needs.plan.outputs.review) }}
    env:
      ID: ${{ matrix.id }}
      PACKET: .referee/${{ matrix.id }}
      HAS_KEY: ${{ secrets.REFEREE_OPENAI_UPSTREAM_KEY != '' || secrets.REFEREE_ANTHROPIC_UPSTREAM_KEY != '' }}
    steps:
      - uses: actions/checkout@v7
        with:
          sparse-checkout: referee-registry.json
          sparse-checkout-cone-mode: false
          persist-credentials: false
      - uses: OWNER/referee/pipelines/action@REF
        with:
          check: none
      - name: install-engines
        if: env.HAS_KEY == 'true'
        run: referee install-engines && { command -v pdftotext || sudo apt-get install -qq --yes poppler-utils; }
      - name: Claim the review
        env:
          GH_TOKEN: ${{ secrets.REFEREE_TOKEN }}
        run: |
          if [ "$GITHUB_RUN_ATTEMPT" -gt 1 ]; then set -- --rerun; fi
          claim=$(referee claim-work --submission "$ID" --work review --claim "review-$GITHUB_RUN_ID" "$@")
          echo "CLAIM=$claim" >>"$GITHUB_ENV"
      - name: Restore the packet
        if: env.CLAIM
        env:
          GH_TOKEN: ${{ github.token }}
        run: referee fetch-packet --submission "$ID" --if-any --json >>printed
      - name: open-review
        if: env.CLAIM
        env:
          GH_TOKEN: ${{ secrets.REFEREE_TOKEN }}
        run: referee tool open-review --submission "$ID" --json >>printed
      - name: fetch-mechanical
        if: env.CLAIM
        env:
          GH_TOKEN: ${{ secrets.REFEREE_TOKEN }}
        run: referee tool fetch-mechanical --packet "$PACKET" --json >>printed
      - name: admit-case
        if: env.CLAIM
        env:
          GH_TOKEN: ${{ secrets.REFEREE_TOKEN }}
        run: referee tool admit-case --packet "$PACKET" --json >>printed
      - name: render-check
        id: render
        if: env.CLAIM
        env:
          GH_TOKEN: ${{ secrets.REFEREE_TOKEN }}
        run: |
          # A source that cannot be rendered is not reviewed, and deliver tells its submitter why.
          if referee tool render-check --packet "$PACKET" --json >>printed; then
            echo rendered=yes >>"$GITHUB_OUTPUT"
          else
            test -e "$PACKET/render-failure.json"
          fi
      - name: run-engine
        id: engine
        if: steps.render.outputs.rendered
        env:
          REFEREE_OPENAI_UPSTREAM_KEY: ${{ secrets.REFEREE_OPENAI_UPSTREAM_KEY }}
          REFEREE_ANTHROPIC_UPSTREAM_KEY: ${{ secrets.REFEREE_ANTHROPIC_UPSTREAM_KEY }}
        run: |
          steps=$(referee tool next-pass --packet "$PACKET")
          for step in $steps; do
            referee tool run-engine --packet "$PACKET" --step "$step" --json >>printed
          done
      - name: Account for a review that stopped
        if: failure() && steps.engine.outcome == 'failure'
        run: referee tool synthesize --packet "$PACKET" --spend-only
      - name: synthesize
        if: steps.render.outputs.rendered
        run: referee tool synthesize --packet "$PACKET" --json >>printed
      - name: deliver
        if: env.CLAIM
        env:
          GH_TOKEN: ${{ secrets.REFEREE_TOKEN }}
          REFEREE_SIGNING_KEY: ${{ secrets.REFEREE_SIGNING_KEY }}
        run: referee tool deliver --packet "$PACKET" --json >>printed
      - name: Record the failure
        if: (failure() || cancelled()) && env.CLAIM
        env:
          GH_TOKEN: ${{ secrets.REFEREE_TOKEN }}
        run: touch printed && referee settle-work --submission "$ID" --work review --claim "$CLAIM" <printed
      - name: Pack the packet
        if: always() && env.CLAIM
        run: if [ -d "$PACKET" ]; then tar --create --gzip --file packet.tar.gz --directory .referee "$ID"; fi
      - name: Keep the packet
        if: always() && env.CLAIM
        uses: actions/upload-artifact@v7
        with:
          name: packet-${{ matrix.id }}
          path: packet.tar.gz
          retention-days: 90
          compression-level: 0
          if-no-files-found: ignore
          overwrite: true

  register:
    needs: plan
    if: needs.plan.outputs.register != '[]'
    runs-on: ubuntu-24.04
    timeout-minutes: 115
    strategy:
      fail-fast: false
      # A day's identifiers are given out one at a time.
      max-parallel: 1
      matrix:
        id: ${{ fromJSON(needs.plan.outputs.register) }}
    env:
      ID: ${{ matrix.id }}
    steps:
      - uses: actions/checkout@v7
        with:
          sparse-checkout: referee-registry.json
          sparse-checkout-cone-mode: false
          persist-credentials: false
      - uses: OWNER/referee/pipelines/action@REF
        with:
          check: none
      - name: Claim the registration
        env:
          GH_TOKEN: ${{ secrets.REFEREE_TOKEN }}
        run: |
          if [ "$GITHUB_RUN_ATTEMPT" -gt 1 ]; then set -- --rerun; fi
          claim=$(referee claim-work --submission "$ID" --work register --claim "register-$GITHUB_RUN_ID" "$@")
          echo "CLAIM=$claim" >>"$GITHUB_ENV"
      - name: Restore the packet
        continue-on-error: true
        if: env.CLAIM
        env:
          GH_TOKEN: ${{ github.token }}
        run: referee fetch-packet --submission "$ID" --if-any
      - name: register
        if: env.CLAIM
        env:
          GH_TOKEN: ${{ secrets.REFEREE_TOKEN }}
          REFEREE_ARCHIVE_TOKEN: ${{ secrets.REFEREE_ARCHIVE_TOKEN }}
          REFEREE_SIGNING_KEY: ${{ secrets.REFEREE_SIGNING_KEY }}
        run: referee register --submission "$ID" --json >>printed
      - name: merge
        if: env.CLAIM
        env:
          GH_TOKEN: ${{ secrets.REFEREE_TOKEN }}
        run: referee merge --submission "$ID" --wait 1800 --json >>printed
      - name: finalize
        if: env.CLAIM
        env:
          GH_TOKEN: ${{ secrets.REFEREE_TOKEN }}
        run: referee finalize --submission "$ID" --json >>printed
      - name: Record the failure
        if: (failure() || cancelled()) && env.CLAIM
        env:
          GH_TOKEN: ${{ secrets.REFEREE_TOKEN }}
        run: touch printed && referee settle-work --submission "$ID" --work register --claim "$CLAIM" <printed

  tend:
    needs: [plan, review, register]
    if: ${{ !cancelled() && needs.plan.result == 'success' }}
    runs-on: ubuntu-24.04
    permissions:
      contents: read
      actions: write
    env:
      HAS_ZULIP: ${{ secrets.REFEREE_ZULIP_API_KEY != '' }}
    steps:
      - uses: actions/checkout@v7
        with:
          sparse-checkout: referee-registry.json
          sparse-checkout-cone-mode: false
          persist-credentials: false
      - uses: OWNER/referee/pipelines/action@REF
        with:
          check: none
      - name: ingest-failures
        env:
          GH_TOKEN: ${{ secrets.REFEREE_TOKEN }}
        run: referee ingest-failures
      - name: notify-operator-alerts
        if: ${{ !cancelled() && env.HAS_ZULIP == 'true' }}
        env:
          GH_TOKEN: ${{ secrets.REFEREE_TOKEN }}
          REFEREE_ZULIP_EMAIL: ${{ secrets.REFEREE_ZULIP_EMAIL }}
          REFEREE_ZULIP_API_KEY: ${{ secrets.REFEREE_ZULIP_API_KEY }}
        run: referee notify-operator-alerts
      - name: dispatch-pass
        if: ${{ !cancelled() && needs.plan.outputs.left != '0' && needs.review.result != 'skipped' }}
        env:
          REFEREE_SELF_DISPATCH_TOKEN: ${{ github.token }}
          DEPTH: ${{ inputs.depth || '0' }}
        run: referee dispatch-pass --dispatch-depth "$DEPTH" --max-reviews "$MAX_REVIEWS"
      - name: Report what was set aside
        if: ${{ !cancelled() && needs.plan.outputs.set_aside != '0' }}
        run: echo "::error::Some records were set aside; the plan job names them" && exit 1
