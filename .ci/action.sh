#!/usr/bin/env bash
# Lints the workflows, recipes and scripts, then tests the Action's installer and,
# under act, the recipes. GitHub and the download sites are played by loopback servers.
set -euo pipefail
cd "$(dirname "$0")/.."

tools=${CI_TOOLS:-$PWD/.ci/tools}/action
if [ ! -x "$tools/bin/goreleaser" ]; then
  micromamba create -y -q -p "$tools" -c conda-forge act=0.2.87 actionlint=1.7.12 shellcheck=0.11.0 goreleaser=2.11.2
fi
export PATH=$tools/bin:$PATH

actionlint .github/workflows/*.yml docs/recipes/*.yml
shellcheck action/*.sh .ci/run .ci/action.sh .ci/release.sh

go mod download # the jobs under test have no network
go test -tags integration -count=1 -timeout 20m -v -run '^Test(Install|Act[A-Z])' ./eval/internal/github
