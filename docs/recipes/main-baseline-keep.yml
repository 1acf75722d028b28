# Reads main's baseline twice a week, since GitHub drops a cache that is unused for a week.
# This is a workflow of its own because, in a public repository, GitHub disables a workflow that has
# a schedule after 60 days without activity. That must not turn off the gate.
name: evalgate baseline

on:
  schedule:
    - cron: "17 5 * * 1,4"

permissions: {}

jobs:
  keep:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/cache/restore@v5
        with:
          path: ${{ runner.temp }}/evalgate-main
          key: evalgate-main-${{ github.sha }}-
          restore-keys: evalgate-main-
