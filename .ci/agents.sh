#!/usr/bin/env bash
# Records and replays each agent in docs/recipes/agents, with its real SDK, against the scripted model.
# Then follows docs/gate-an-agent.md to a failing change. An argument selects the agents whose command contains it.
set -euo pipefail
cd "$(dirname "$0")/.."
source .ci/agents/install.sh

# gate STATUS FLAGS [TEXT...] expects an exit status, and each text in the output.
gate() {
  local want=$1 flags=$2 status=0 text
  # shellcheck disable=SC2086 # the flags are words
  model evalgate run $flags >"$work/output" 2>&1 || status=$?
  [ "$status" = "$want" ] || fail "run $flags: exit status $status, want $want"
  for text in "${@:3}"; do
    grep -qF -- "$text" "$work/output" || fail "run $flags: the output lacks: $text"
  done
}
fail() { cat "$work/output" && echo "$1" >&2 && exit 1; }

# Five scenarios make 12 model calls of 110 tokens each.
expect_figures() {
  python - <<'PYTHON' || fail "the figures are wrong"
import json
metrics = json.load(open("reports/results.json"))["suites"][0]["metrics"]
assert metrics["pass_rate"] == 1 and metrics["tokens_per_run"] == 12 * 110 / 5 and metrics["cost_per_run_usd"] > 0, metrics
PYTHON
}

while read -r agent; do
  [[ $agent == *"${1:-}"* ]] || continue
  echo "$agent"
  rm -rf recordings
  cat >evalgate.yaml <<YAML
version: 1
suites:
  - name: support
    scenarios: scenarios.yaml
    subject: {command: [${agent// /, }], model_calls: recordings, startup: 2m}
YAML
  gate 0 --record '12 newly recorded' </dev/null
  expect_figures
  gate 0 '' '12 model calls replayed' </dev/null
  expect_figures
done <<'AGENTS'
python openai_chat.py
python openai_chat.py --stream
python anthropic_messages.py
python anthropic_messages.py --stream
python openai_agents.py
python langgraph_agent.py
python pydantic_agent.py
node vercel.mjs
node vercel.mjs --anthropic
AGENTS

[[ guide == *"${1:-}"* ]] || exit 0
echo guide
# block INFO N prints the guide's Nth fenced block of that kind.
block() { awk -v open="\`\`\`$1" -v n="$2" '$0 == "```" { on = 0 } on; $0 == open { on = ++seen == n }' "$root/docs/gate-an-agent.md"; }
rm -rf recordings
block python 1 >agent.py
block yaml 1 >scenarios.yaml
block 'yaml evalgate' 1 >evalgate.yaml
printf '%s\n' reports __pycache__ >.gitignore
gate 0 --record
git init -q -b main && git add . && git -c user.name=test -c user.email=test@example.com commit -qm 'Gate the agent'
gate 0 '--base main'
sed -i '/go to a human/d' prompt.txt
gate 2 '--base main' '- Refunds over 100 EUR go to a human.' --record
gate 1 '--record --prune' large-refund
gate 1 '--base main' 'support on the base: 27 model calls replayed' 'a critical check failed in 3 of 9 runs' large-refund
