#!/usr/bin/env bash
# Lints the workflows, recipes and scripts, then tests the Action's installer and, under act, the
# recipes. GitHub and the download sites are played by loopback servers. Needs Node.js 20 or later.
# Arguments are passed to go test: `-run StartUp -start-up` measures a first and a second job.
set -euo pipefail
cd "$(dirname "$0")/.."

tools=${CI_TOOLS:-$PWD/.ci/tools}/action
if [ ! -x "$tools/bin/goreleaser" ]; then
  micromamba create -y -q -p "$tools" -c conda-forge act=0.2.87 actionlint=1.7.12 shellcheck=0.11.0 goreleaser=2.11.2
fi
export PATH=$tools/bin:$PATH CACHE_LIBRARY=$tools/cache/node_modules/@actions/cache/lib/cache.js
if [ ! -f "$CACHE_LIBRARY" ]; then
  npm install --prefix "$tools/cache" --no-save --no-package-lock --ignore-scripts --no-audit --no-fund @actions/cache@6.3.0
fi

actionlint .github/workflows/*.yml docs/recipes/*.yml
shellcheck action/*.sh .ci/run .ci/action.sh .ci/release.sh

go mod download # the jobs under test have no network
go test -tags integration -count=1 -timeout 30m -v -run '^Test(Install|Act[A-Z])' ./eval/internal/github "$@"
