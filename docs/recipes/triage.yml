# Labels each new issue by category and priority. To try it on an old issue, run it by hand: that is a dry run.
name: evalgate triage

on:
  issues:
    types: [opened, edited, reopened]
  workflow_dispatch:
    inputs:
      issue:
        description: The issue's number
        required: true
  # Checks the settings, and caches the program, which an issue's run may not do.
  push:
    branches: [main]

permissions:
  contents: read
  issues: write

concurrency: evalgate-triage-${{ github.event.issue.number || github.run_id }}

jobs:
  triage:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: evalgate/evalgate@main
        with:
          mode: triage
          # suite: issues # the classifier and rules that the gate grades; without it, the built-in ones
          labels: |
            feature_request: enhancement
            how_to: question
          comment: never # always: also comments with the evidence and likely duplicates
          issue: ${{ inputs.issue }}
          dry-run: ${{ github.event_name == 'workflow_dispatch' }}
