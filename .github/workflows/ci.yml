name: ci

on:
  pull_request:
    types: [opened, synchronize, reopened, labeled, unlabeled]
  merge_group:
  push:
    branches: [main]

permissions:
  contents: read

concurrency:
  group: ci-${{ github.event.pull_request.number || github.sha }}
  cancel-in-progress: true

jobs:
  test:
    if: github.event.pull_request.state != 'closed' # label events fire after the merge too
    strategy:
      fail-fast: false
      matrix:
        stage: [vet, lint, test, race, integration]
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          go-version: "1.26"
      - if: matrix.stage == 'lint' || matrix.stage == 'integration'
        uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - run: .ci/run ${{ matrix.stage }}

  # The Action as users get it, with whatever Go each runner has.
  gate:
    if: github.event.pull_request.state != 'closed'
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    permissions:
      contents: read
      pull-requests: write
      checks: read
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: ./
        with:
          comment: ${{ matrix.os == 'ubuntu-latest' && 'always' || 'on-failure' }}
          comment-key: ${{ matrix.os }}
