# Posts the comment that a fork's run could not. It works once it is on the default branch.
# Its token can write, so never check out or run the pull request's code here.
# On GitHub Enterprise Server, upload-artifact and download-artifact v4 and later do not work, and v3
# cannot read another run. Download with `gh run download RUN --name evalgate-results --dir DIR` instead.
name: evalgate comment

on:
  workflow_run:
    workflows: [evalgate]
    types: [completed]

permissions:
  actions: read # the artifact
  pull-requests: write
  checks: read # a label that was added before the first comment

jobs:
  comment:
    if: >-
      github.event.workflow_run.event == 'pull_request' &&
      github.event.workflow_run.head_repository.full_name != github.repository &&
      contains(fromJSON('["success", "failure"]'), github.event.workflow_run.conclusion)
    runs-on: ubuntu-latest
    steps:
      - uses: actions/download-artifact@v8
        with:
          name: evalgate-results
          path: ${{ runner.temp }}/untrusted
          run-id: ${{ github.event.workflow_run.id }}
          github-token: ${{ github.token }}
      - uses: evalgate/evalgate@main
        with:
          post-results: ${{ runner.temp }}/untrusted/results.json
