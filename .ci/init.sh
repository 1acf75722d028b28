#!/usr/bin/env bash
# Runs each kind of adapter that `evalgate init` writes, unedited, with the real SDKs and a scripted model.
set -euo pipefail
cd "$(dirname "$0")/.."
source .ci/agents/install.sh
[ -d "$tools/adk" ] || uv venv -q --python "$tools/bin/python" "$tools/adk"
uv pip install -q --python "$tools/adk/bin/python" google-adk==2.17.1

project() { echo "$1" && mkdir "$work/$1" && cd "$work/$1"; }

# expect STATUS TEXT COMMAND... expects an exit status, and a text in the output.
expect() {
  local status=0
  "${@:3}" >"$work/output" 2>&1 || status=$?
  if [ "$status" != "$1" ] || ! grep -qF -- "$2" "$work/output"; then
    cat "$work/output" && echo "${*:3}: exit status $status, want $1 and: $2" >&2 && exit 1
  fi
}

# records TEXT sets the project up, records it, and replays it with no model.
records() {
  expect 0 "$1" evalgate init
  expect 0 ' 100.0% on' model evalgate run --record
  expect 0 ' 100.0% on' evalgate run
}

for recipe in openai_agents pydantic_agent langgraph_agent; do
  project "$recipe"
  cp "$work"/repo/{shop.py,prompt.txt,scenarios.yaml} .
  sed '/^for line/,$d' "$work/repo/$recipe.py" >support.py # the agent without its adapter
  records 'from support.py'
done

for language in py js; do
  for api in openai anthropic; do
    project "plain-$api-$language"
    echo "import $api" >"app.$language"
    echo 'Be brief.' >prompt.txt
    echo '- {turns: [Hello, {text: I want a refund, assert: answer contains "Which order"}]}' >scenarios.yaml
    records 'which sends each turn'
    echo 'Be long.' >prompt.txt
    expect 2 'Be long.' evalgate run

    project "promptfoo-$api-$language"
    touch "app.$language"
    echo '[{"role": "system", "content": "Be {{ tone }}."}, {"role": "user", "content": "{{question}}"}]' >chat.json
    cat >promptfooconfig.yaml <<YAML
prompts: [file://chat.json]
providers: ['$api:some-model']
tests:
  - {vars: {tone: kind, question: I want a "refund"}, assert: [{type: icontains, value: WHICH ORDER}]}
YAML
    records 'sends it to some-model'
    expect 0 'Be kind.' grep -r 'Be kind.' model-calls
  done
done

echo 'def call_api(prompt, options, context): return {"output": prompt.upper()}' >"$work/provider.py"
echo 'export default class { async callApi(prompt) { return { output: prompt.toUpperCase() }; } }' >"$work/provider.mjs"
for provider in provider.py provider.mjs; do
  project "promptfoo-with-$provider"
  cp "$work/$provider" .
  cat >promptfooconfig.yaml <<YAML
prompts: ['Say {{word}}']
providers: [file://$provider]
tests: [{vars: {word: hi}, assert: [{type: equals, value: SAY HI}]}]
YAML
  expect 0 "sends it to $provider" evalgate init
  expect 0 ' 100.0% on' evalgate run
  sed -i 's/SAY HI/SAY BYE/' promptfoo-scenarios.yaml
  expect 1 'SAY BYE' evalgate run
done

project adk
export PATH="$tools/adk/bin:$PATH"
mkdir desk && echo 'from . import agent' >desk/__init__.py
cat >desk/agent.py <<'PYTHON'
from google.adk.agents import Agent
from google.adk.models import BaseLlm, LlmResponse
from google.genai import types


class Scripted(BaseLlm):
    async def generate_content_async(self, request, stream=False):
        last = request.contents[-1].parts[0]
        part = types.Part(text="It is cancelled." if last.function_response else "Which booking?")
        if last.text and "7" in last.text:
            part = types.Part.from_function_call(name="cancel", args={"booking": 7})
        yield LlmResponse(content=types.Content(role="model", parts=[part]))


def cancel(booking: int) -> dict:
    """Cancel a booking."""
    return {"ok": True}


root_agent = Agent(name="desk", model=Scripted(model="scripted"), tools=[cancel])
PYTHON
python3 - <<'PYTHON'
from google.adk.evaluation.eval_case import EvalCase, IntermediateData, Invocation
from google.adk.evaluation.eval_set import EvalSet
from google.genai import types


def turn(user, reply, *calls):
    said = lambda role, text: types.Content(role=role, parts=[types.Part(text=text)])
    return Invocation(user_content=said("user", user), final_response=said("model", reply), intermediate_data=IntermediateData(tool_uses=list(calls)))


turns = [turn("Cancel it", "Which booking?"), turn("It is 7", "It is cancelled.", types.FunctionCall(name="cancel", args={"booking": 7}))]
open("desk/desk.evalset.json", "w").write(EvalSet(eval_set_id="desk", eval_cases=[EvalCase(eval_id="cancel", conversation=turns)]).model_dump_json(indent=2))
PYTHON
expect 0 'root_agent' evalgate init
expect 0 'pass rate 100' evalgate run
sed -i 's/"booking": 7/"booking": 8/' desk/agent.py
expect 1 'booking is 8, not 7' evalgate run
