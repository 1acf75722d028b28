#!/usr/bin/env bash
# Tags a copy of this tree, gets evalgate from it both ways that users do, and
# tries each program outside the checkout. action.sh installs its tools.
set -euo pipefail
cd "$(dirname "$0")/.."
export PATH=${CI_TOOLS:-$PWD/.ci/tools}/action/bin:$PATH
module=github.com/evalgate/evalgate tag=v0.0.1
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
export GIT_AUTHOR_NAME=test GIT_AUTHOR_EMAIL=test@example.com GIT_COMMITTER_NAME=test GIT_COMMITTER_EMAIL=test@example.com
fail() { echo "release: $1" >&2 && exit 1; }

go mod download
mkdir "$scratch/source"
git ls-files -z --cached --others --exclude-standard | tar -c --null -T - | tar -x -C "$scratch/source"
cd "$scratch/source"
git init -q -b main && git add . && git commit -qm release && git tag "$tag" && git remote add origin "https://$module"

goreleaser check
sed -e 's/goos: \[.*/goos: [linux]/' -e "s/goarch: \[.*/goarch: [$(go env GOARCH)]/" .goreleaser.yaml >"$scratch/one-target.yaml"
goreleaser release --snapshot --config "$scratch/one-target.yaml"
mkdir "$scratch/archive" && tar -xzf dist/evalgate_*.tar.gz -C "$scratch/archive"

# The Action finds its programs by these names in the checksums.
for program in action triage; do
  sum=$(sha256sum dist/"$program"_linux_*/"evalgate-$program")
  grep -qx "${sum%% *}  evalgate-${program}_linux_$(go env GOARCH)" dist/checksums.txt || fail "checksums.txt lacks evalgate-$program"
done

# A module cache of its own, fed from the usual one, so that the made-up tag is not remembered.
# The flags are GoReleaser's, so that nothing is compiled twice.
cd "$scratch"
downloads=$(go env GOMODCACHE)/cache/download
GIT_CONFIG_COUNT=1 GIT_CONFIG_KEY_0="url.file://$scratch/source.insteadOf" GIT_CONFIG_VALUE_0="https://$module" \
  GOPRIVATE=$module GOPROXY="file://$downloads" GOSUMDB=off GOMODCACHE=$scratch/modules GOBIN=$scratch/installed \
  GOFLAGS='-trimpath -modcacherw' CGO_ENABLED=0 go install "$module/cmd/evalgate@$tag"

for way in archive installed; do
  evalgate=$scratch/$way/evalgate
  mkdir "$scratch/user-$way" && cd "$scratch/user-$way"
  [ "$("$evalgate" --version)" = "evalgate $tag" ] || fail "$way: wrong version"
  git init -q -b main
  "$evalgate" init
  grep -q "evalgate@$tag" .github/workflows/evalgate.yml || fail "$way: the workflow does not pin the release"
  actionlint
  "$evalgate" run >../piped
  TERM=xterm NO_COLOR='' script -qec "'$evalgate' run" /dev/null </dev/null >../terminal
  if grep -q $'\e' ../piped || ! grep -q $'\e\[[0-9;]*m' ../terminal; then
    fail "$way: colour is not for terminals alone"
  fi

  git add . && git commit -qm gate
  sed -i 's/label: billing/label: bug/' starter-cases.yaml
  status=0
  "$evalgate" run --base main || status=$?
  [ "$status" = 1 ] || fail "$way: a relabelled case gave status $status"
done
