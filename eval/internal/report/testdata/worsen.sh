#!/bin/sh
# Copies the repository's own suites to the folder $1, makes them worse, and gates that change.
# Its reports are the browser test's page, the README's excerpt and picture, and reports/example/REPORT.md.
set -eu
root=$(cd "$(dirname "$0")/../../../.." && pwd)
mkdir -p "$1/bin" && cd "$1"
go build -C "$root" -buildvcs=false -o "$PWD/bin/" ./cmd/eval ./fixtures/agent/model
cp -R "$root/fixtures" "$root/go.mod" "$root/evalgate.yaml" .
mkdir reports && cp "$root/reports/baseline.json" reports/
edit() { sed "$2" "$1" >edited && ! cmp -s edited "$1" && mv edited "$1" || { echo "$2 changes nothing in $1" >&2; exit 1; }; }

git init -q -b main
git add fixtures go.mod evalgate.yaml reports
git -c user.name=test -c user.email=test@example.com commit -qm base

edit fixtures/agent/prompt.txt '/Refunds over 100/d'
edit fixtures/rules.yaml 's/security: 50/security: 30/'
edit fixtures/transcripts/refund/cracked-teapot.json 's/get_refund_policy/get_faq/'
edit fixtures/transcripts/refund/dented-lamp.json 's/amount\\": 79.5/amount\\": 795/'
bin/model bin/eval --record --prune --base main >/dev/null || [ $? = 1 ]
bin/eval --base main || [ $? = 1 ]
