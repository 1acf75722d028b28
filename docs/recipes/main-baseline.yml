# Keeps the result of each commit on main, as the baseline of suites that cannot be run again on
# the base: commands, hosted models, generated predictions and fresh recordings.
#
# GitHub drops a cache that is unused for a week, so add main-baseline-keep.yml too. If the baseline is
# lost, run this workflow on main by hand. Give each suite a `max_drop`: without a baseline it then exits 2.
name: evalgate

on:
  pull_request:
    types: [opened, synchronize, reopened, labeled, unlabeled]
  merge_group:
  push:
    branches: [main]
  workflow_dispatch:

permissions:
  contents: read
  pull-requests: write
  checks: read

jobs:
  gate:
    if: github.event.pull_request.state != 'closed' # label events fire after the merge too
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
        with:
          fetch-depth: 10
          persist-credentials: false
      # The base's result or, if its run has not ended yet, its nearest ancestor's. Never a later commit's.
      - id: ancestors
        run: |
          keys=$(git log --first-parent --skip=1 -9 --format=evalgate-main-%H-)
          printf 'keys<<END\n%s\nEND\n' "$keys" >>"$GITHUB_OUTPUT"
      - id: main
        uses: actions/cache/restore@v5
        with:
          path: ${{ runner.temp }}/evalgate-main
          key: evalgate-main-${{ github.event.merge_group.base_sha || github.event.before || github.sha }}-
          restore-keys: ${{ steps.ancestors.outputs.keys }}
      - id: gate
        uses: evalgate/evalgate@main
        with:
          baseline: ${{ steps.main.outputs.cache-matched-key && format('{0}/evalgate-main/results.json', runner.temp) || '' }}
      # A pass replaces the baseline, and so does the first result. A commit that fails keeps its
      # parent's, or a regression that nobody accepted would become the standard.
      - id: replace
        if: >-
          !cancelled() && github.ref == 'refs/heads/main' && (steps.gate.outputs.verdict == 'passed' ||
          !steps.main.outputs.cache-matched-key && (steps.gate.outputs.accuracy || steps.gate.outputs.pass-rate))
        env:
          RESULTS: ${{ steps.gate.outputs.results }}
        run: mkdir -p "$RUNNER_TEMP/evalgate-main" && cp "$RESULTS" "$RUNNER_TEMP/evalgate-main/"
      - if: >-
          !cancelled() && github.ref == 'refs/heads/main' &&
          (steps.replace.outcome == 'success' || steps.main.outputs.cache-matched-key)
        uses: actions/cache/save@v5
        with:
          path: ${{ runner.temp }}/evalgate-main
          key: evalgate-main-${{ github.sha }}-${{ github.run_id }}-${{ github.run_attempt }}
