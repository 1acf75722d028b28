# shellcheck shell=bash
# Gets the program that the Action runs. Written for bash 3.2 and for Git's bash on Windows.
#
#   install.sh find    sets the output "program", and at a release tag downloads it.
#                      Otherwise it sets "key", a hash of the source, for the Actions cache.
#   install.sh build   builds the program, when the cache lacks it.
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

sha256=(sha256sum)
command -v sha256sum >/dev/null || sha256=(shasum -a 256)

# verify FILE NAME LIST succeeds if LIST gives the SHA-256 of FILE for NAME.
verify() {
  local want got
  want=$(awk -v name="$2" '$2 == name { print $1 }' "$3")
  got=$("${sha256[@]}" <"$1")
  [ -n "$want" ] && [ "$want" = "${got%% *}" ]
}

# source_hash leaves out only what cannot be compiled in, so that a new folder of code cannot be missed.
source_hash() {
  cd "$root"
  find . \( -path './.*' -o -path ./docs -o -path ./fixtures -o -path ./reports -o -path ./README.md -o -path ./action/release \
    -o -name testdata -o -name '*_test.go' \) -prune -o -type f -exec "${sha256[@]}" {} + |
    LC_ALL=C sort | "${sha256[@]}" | awk '{ print $1 }'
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
  local from=$GITHUB_SERVER_URL/$EVALGATE_REPOSITORY/releases/download/$1 name=${asset}_${os}_$arch$exe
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
  local version name cached
  version=$(awk '/^[0-9a-f]+ / { sub(/\.[a-z]+-.*/, "", $2); print $2; exit }' action/go.sha256)
  go=go
  export GOTOOLCHAIN=local
  if go list -m >/dev/null 2>&1; then
    return
  fi
  # A hosted runner has several more, which are not on its PATH. The marker says that one is whole.
  for cached in "$tool_cache"/go/*/"$tool_arch"; do
    if [ -f "$cached.complete" ] && GOROOT='' "$cached/bin/go$exe" list -m >/dev/null 2>&1; then
      unset GOROOT
      go=$cached/bin/go$exe
      return
    fi
  done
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
    "$go" build -buildvcs=false -gcflags=all=-dwarf=false -ldflags='-s -w' -o "$program" "$package"
}

exe='' archive=tar.gz
case $RUNNER_OS in
  Windows) os=windows exe=.exe archive=zip ;;
  macOS) os=darwin ;;
  *) os=linux ;;
esac
case $RUNNER_ARCH in
  X64) arch=amd64 tool_arch=x64 ;;
  ARM64) arch=arm64 tool_arch=arm64 ;;
  *) arch=$RUNNER_ARCH tool_arch=$RUNNER_ARCH ;;
esac
# Triage has a program of its own, so that the gate never builds or downloads it.
case ${INPUT_MODE:-gate} in
  gate) asset=evalgate-action package=./cmd/eval ;;
  triage) asset=evalgate-triage package=./action/triage ;;
  *)
    echo "The input \`mode\` is neither \`gate\` nor \`triage\`; use one of them."
    exit
    ;;
esac
root=${GITHUB_ACTION_PATH//\\//}
temp=${RUNNER_TEMP//\\//}
tool_cache=${RUNNER_TOOL_CACHE:-$temp}
tool_cache=${tool_cache//\\//}
work=$(mktemp -d "$temp/evalgate.XXXXXX")
# The same path in every job, since the cache matches on it.
program=$temp/$asset$exe
rm -f "$program"

# Inside another composite action the runner gives the outer one's repository and ref. The path is always this one's.
downloaded='/_actions/([^/]+/[^/]+)/(.+)$'
if [[ $root =~ $downloaded ]]; then
  EVALGATE_REPOSITORY=${BASH_REMATCH[1]} EVALGATE_REF=${BASH_REMATCH[2]}
fi

if [ "$1" = build ]; then
  build
else
  tag=$(release_tag)
  if [ -z "$tag" ] || ! download_release "$tag"; then
    hash=$(source_hash)
    echo "key=$asset-$os-$arch-$hash" >>"$GITHUB_OUTPUT"
  fi
  echo "program=$program" >>"$GITHUB_OUTPUT"
fi
installed=yes
