# The gate for a repository that takes pull requests from forks. fork-comment.yml posts what it uploads.
# On GitHub Enterprise Server, upload-artifact and download-artifact v4 and later do not work: use v3,
# without `overwrite`.
name: evalgate

on:
  pull_request:
    types: [opened, synchronize, reopened, labeled, unlabeled]
  merge_group:
  push:
    branches: [main]

permissions:
  contents: read
  pull-requests: write # GitHub lowers it to read on a fork
  checks: read

jobs:
  gate:
    if: github.event.pull_request.state != 'closed' # label events fire after the merge too
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - id: gate
        uses: evalgate/evalgate@main
      - if: ${{ !cancelled() && steps.gate.outputs.results }}
        uses: actions/upload-artifact@v7
        with:
          name: evalgate-results
          path: ${{ steps.gate.outputs.results }}
          retention-days: 1
          overwrite: true
