#!/usr/bin/env bash
# Times 200 scenarios under evalgate's replay and under promptfoo with its cache on, on the same agent,
# and then 2,000 under evalgate. Run it on a quiet Linux machine. PROMPTFOO may name an installed promptfoo.
set -euo pipefail
cd "$(dirname "$0")/../.."
source .ci/agents/install.sh
if [ -z "${PROMPTFOO:-}" ]; then
  npm install --prefix "$tools/promptfoo" --no-audit --no-fund --loglevel error --save-exact promptfoo@0.123.1
  PROMPTFOO=$tools/promptfoo/node_modules/.bin/promptfoo
fi
export PROMPTFOO PROMPTFOO_CONFIG_DIR=$work/promptfoo PROMPTFOO_DISABLE_TELEMETRY=1 PROMPTFOO_DISABLE_UPDATE=1
cp "$root"/.ci/agents/speed*.py .
# A network of its own, with only loopback, keeps promptfoo from calling home.
unshare -rn sh -c 'ip link set lo up && exec model python speed.py'
