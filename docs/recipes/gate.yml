name: evalgate

on:
  pull_request:
    types: [opened, synchronize, reopened, labeled, unlabeled] # the label evalgate:accept starts a run
  merge_group:
  push:
    branches: [main]

permissions:
  contents: read
  pull-requests: write # the comment
  checks: read # accepting by label where no comment can be written, as on a fork

jobs:
  gate:
    if: github.event.pull_request.state != 'closed' # label events fire after the merge too
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
        with:
          fetch-depth: 21 # optional: for the trend in the comment
          persist-credentials: false
      - uses: evalgate/evalgate@main
