"""Makes the model call a tool and then answer, through the API that the scenario names, and reports what the SDK saw."""

import json
import sys

from anthropic import Anthropic
from openai import OpenAI

SCHEMA = {"type": "object", "properties": {"order_id": {"type": "string", "enum": ["A-1", "A-2"]}}, "required": ["order_id"]}
RESULT = '{"amount": 30}'
openai, anthropic = OpenAI(), Anthropic()


def ask(stream, api, snapshot, **request):
    if not stream:
        return api.create(model="smol", **request)
    with api.stream(model="smol", **request) as events:
        events.until_done()
        return getattr(events, snapshot)


def chat(messages, stream):
    send = lambda **more: ask(stream, openai.chat.completions, "current_completion_snapshot", messages=messages, **more, **({"stream_options": {"include_usage": True}} if stream else {}))
    first = send(tools=[{"type": "function", "function": {"name": "get_order", "parameters": SCHEMA}}], tool_choice="required", max_tokens=60)
    calls = first.choices[0].message.tool_calls
    messages.append({"role": "assistant", "tool_calls": [{"id": c.id, "type": "function", "function": {"name": c.function.name, "arguments": c.function.arguments}} for c in calls]})
    messages += [{"role": "tool", "tool_call_id": c.id, "content": RESULT} for c in calls]
    return [json.loads(c.function.arguments) for c in calls], first.usage.total_tokens + send(max_tokens=10).usage.total_tokens


def responses(items, stream):
    def send(**more):
        reply = openai.responses.create(model="smol", input=items, stream=stream, **more)
        return list(reply)[-1].response if stream else reply

    first = send(tools=[{"type": "function", "name": "get_order", "parameters": SCHEMA}], tool_choice="required", max_output_tokens=60)
    calls = [item for item in first.output if item.type == "function_call"]
    items += [c.to_dict() for c in calls] + [{"type": "function_call_output", "call_id": c.call_id, "output": RESULT} for c in calls]
    return [json.loads(c.arguments) for c in calls], first.usage.total_tokens + send(max_output_tokens=10).usage.total_tokens


def messages(history, stream):
    send = lambda **more: ask(stream, anthropic.messages, "current_message_snapshot", messages=history, **more)
    tokens = lambda usage: usage.input_tokens + (usage.cache_read_input_tokens or 0) + usage.output_tokens
    first = send(tools=[{"name": "get_order", "input_schema": SCHEMA}], tool_choice={"type": "any"}, max_tokens=60)
    calls = [block for block in first.content if block.type == "tool_use"]
    history.append({"role": "assistant", "content": [{"type": "tool_use", "id": c.id, "name": c.name, "input": c.input} for c in calls]})
    history.append({"role": "user", "content": [{"type": "tool_result", "tool_use_id": c.id, "content": RESULT} for c in calls]})
    return [c.input for c in calls], tokens(first.usage) + tokens(send(max_tokens=10).usage)


for line in sys.stdin:
    turn = json.loads(line)
    args, total = globals()[turn["input"]["api"]]([{"role": "user", "content": turn["text"]}], turn["input"]["stream"])
    with open("tokens.txt", "a") as log:
        print(total, file=log)
    print(json.dumps({"id": turn["id"], "answer": {"args": args}}), flush=True)
