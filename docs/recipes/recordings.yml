# Records the agent afresh on every pull request, and gates the recordings. In evalgate.yaml:
#
#   baseline: reports/baseline.json   # written by `evalgate baseline`, and committed
#   suites:
#     - name: agent
#       transcripts: runs/*.json      # not committed
#       requires_env: [MODEL_API_KEY] # on a fork the suite is "not evaluated"
#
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
  pull-requests: write
  checks: read

jobs:
  gate:
    if: github.event.pull_request.state != 'closed' # label events fire after the merge too
    runs-on: ubuntu-latest
    env:
      MODEL_API_KEY: ${{ secrets.MODEL_API_KEY }}
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - name: Record the agent
        if: env.MODEL_API_KEY != ''
        run: ./record.sh runs # yours: runs each task, and saves its transcript in runs/
      - id: gate
        uses: evalgate/evalgate@main
      - name: Keep the runs, step by step
        if: ${{ !cancelled() && steps.gate.outputs.html }}
        uses: actions/upload-artifact@v7
        with:
          name: evalgate-report
          path: ${{ steps.gate.outputs.html }}
          overwrite: true
