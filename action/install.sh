# shellcheck shell=bash
# Sets the step's output "program": the release's binary at a release tag, else
# one built from this source. Written for bash 3.2 and for Git's bash on Windows.
set -euo pipefail

# Whatever goes wrong here means "could not evaluate", never "the gate failed".
finish() {
  if [ -z "$installed" ]; then
    echo "::error title=evalgate::could not get the evalgate program; the lines above say why"
    printf 'verdict=error\nstatus=2\n' >>"$GITHUB_OUTPUT"
    exit 2
  fi
}
installed=
trap finish EXIT

# fetch URL FILE
fetch() {
  curl --fail --silent --show-error --location --retry 3 --connect-timeout 20 --max-time 600 --output "$2" "$1"
}

# verify FILE NAME LIST succeeds if LIST gives the SHA-256 of FILE for NAME.
verify() {
  local want got
  want=$(awk -v name="$2" '$2 == name { print $1 }' "$3")
  if command -v sha256sum >/dev/null; then
    got=$(sha256sum <"$1")
  else
    got=$(shasum -a 256 <"$1")
  fi
  [ -n "$want" ] && [ "$want" = "${got%% *}" ]
}

# release_tag prints the release that this source is, if any. A branch or a commit
# is always built: a user who pins a commit does not want a release file, which can be replaced.
release_tag() {
  local ref=${EVALGATE_REF:-} exact='^v[0-9]+\.[0-9]+\.[0-9]+(-[a-z]+\.?[0-9]*)?$' moving='^v[0-9]+(\.[0-9]+)?$'
  if [[ $ref =~ $moving ]]; then
    ref=$(cat "$root/action/release")
  fi
  if [[ $ref =~ $exact ]]; then
    echo "$ref"
  fi
}

# download_release TAG
download_release() {
  local from=$GITHUB_SERVER_URL/$EVALGATE_REPOSITORY/releases/download/$1 name=evalgate-action_${os}_$arch$exe
  if ! fetch "$from/checksums.txt" "$work/checksums.txt" || ! fetch "$from/$name" "$work/download"; then
    echo "The binary of $1 could not be fetched."
    return 1
  fi
  if ! verify "$work/download" "$name" "$work/checksums.txt"; then
    rm -f "$work/download"
    echo "::warning title=evalgate::$name of $1 does not match its checksum and was not run"
    return 1
  fi
  chmod +x "$work/download" && mv "$work/download" "$program" && echo "Fetched and verified evalgate $1."
}

# find_go sets go to a program that can build this module.
find_go() {
  local version name
  version=$(awk '/^[0-9a-f]+ / { sub(/\.[a-z]+-.*/, "", $2); print $2; exit }' action/go.sha256)
  go=go
  export GOTOOLCHAIN=local
  if go list -m >/dev/null 2>&1; then
    return
  fi
  # From 1.21 on, Go fetches and verifies a newer one by itself.
  if GOTOOLCHAIN=$version go list -m >/dev/null 2>&1; then
    GOTOOLCHAIN=$version
    return
  fi
  name=$version.$os-$arch.$archive
  echo "The runner has no Go that can build evalgate: fetching $name for this step alone."
  fetch "${EVALGATE_GO_MIRROR:-https://go.dev/dl}/$name" "$work/$name"
  if ! verify "$work/$name" "$name" action/go.sha256; then
    echo "$name does not match its checksum and was not unpacked."
    return 1
  fi
  # By a relative name, since tar takes C: for a host.
  if [ "$archive" = zip ]; then
    (cd "$work" && unzip -q "$name")
  else
    (cd "$work" && tar -xzf "$name")
  fi
  unset GOROOT
  go=$work/go/bin/go$exe
}

build() {
  cd "$root"
  # The caller's settings are for the caller's code. Its proxy and caches are kept.
  export GOWORK=off GO111MODULE=on GOFLAGS=-mod=readonly CGO_ENABLED=0
  unset GOEXPERIMENT
  find_go
  echo "Building evalgate with $("$go" env GOVERSION)."
  # The compiler is faster with more memory, and without debug tables that the linker would drop.
  GOGC=400 GOOS=$("$go" env GOHOSTOS) GOARCH=$("$go" env GOHOSTARCH) \
    "$go" build -buildvcs=false -gcflags=all=-dwarf=false -ldflags='-s -w' -o "$program" ./cmd/eval
}

exe='' archive=tar.gz
case $RUNNER_OS in
  Windows) os=windows exe=.exe archive=zip ;;
  macOS) os=darwin ;;
  *) os=linux ;;
esac
case $RUNNER_ARCH in
  X64) arch=amd64 ;;
  ARM64) arch=arm64 ;;
  *) arch=$RUNNER_ARCH ;;
esac
root=${GITHUB_ACTION_PATH//\\//}
work=$(mktemp -d "${RUNNER_TEMP//\\//}/evalgate.XXXXXX")
program=$work/evalgate$exe

# Inside another composite action the runner gives the outer one's repository and ref. The path is always this one's.
downloaded='/_actions/([^/]+/[^/]+)/(.+)$'
if [[ $root =~ $downloaded ]]; then
  EVALGATE_REPOSITORY=${BASH_REMATCH[1]} EVALGATE_REF=${BASH_REMATCH[2]}
fi

tag=$(release_tag)
if [ -z "$tag" ] || ! download_release "$tag"; then
  build
fi
echo "program=$program" >>"$GITHUB_OUTPUT"
installed=yes
