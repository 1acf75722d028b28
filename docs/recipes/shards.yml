# Evaluates on several machines, and gates the whole. Require the job "gate": a shard gives no verdict.
# On GitHub Enterprise Server, upload-artifact and download-artifact v4 and later do not work: use v3,
# without `overwrite` and `pattern`. It then downloads every artifact of the run.
name: evalgate

on:
  pull_request:
    types: [opened, synchronize, reopened, labeled, unlabeled]
  merge_group:
  push:
    branches: [main]

permissions:
  contents: read

jobs:
  shard:
    if: github.event.pull_request.state != 'closed' # label events fire after the merge too
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3]
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - id: shard
        uses: evalgate/evalgate@main
        with:
          shard: ${{ matrix.shard }}/3
      - uses: actions/upload-artifact@v7
        with:
          name: evalgate-shard-${{ matrix.shard }}
          path: ${{ steps.shard.outputs.results }}
          retention-days: 1
          overwrite: true

  gate:
    needs: shard
    # GitHub counts a skipped job as passed. This one runs regardless, and refuses a missing shard.
    if: always() && github.event.pull_request.state != 'closed'
    runs-on: ubuntu-latest
    permissions:
      contents: read
      pull-requests: write
      checks: read
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/download-artifact@v8
        with:
          pattern: evalgate-shard-*
          path: ${{ runner.temp }}/shards
      - uses: evalgate/evalgate@main
        with:
          merge: ${{ runner.temp }}/shards/**/results.json
