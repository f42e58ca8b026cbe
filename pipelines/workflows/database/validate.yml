# A record is merged only after this has passed on its pull request. Once a week it checks the whole database.
name: Validate

on:
  pull_request:
  schedule:
    - cron: 13 4 * * 0
  # A pull request can read a cached build only if it was made on main.
  push:
    branches: [main]

permissions:
  contents: read

env:
  REFEREE_BUILD_SHA256: ${{ vars.REFEREE_BUILD_SHA256 }}

jobs:
  validate:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v7
        with:
          fetch-depth: 0
          persist-credentials: false
      - uses: OWNER/referee/pipelines/action@REF
        with:
          check: none
      - name: What the request adds
        if: github.event_name == 'pull_request'
        run: referee validate . --since origin/main --key public-key.pem
      - name: All of it
        if: github.event_name == 'schedule'
        run: referee validate .
