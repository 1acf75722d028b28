import json
import sys

from anthropic import Anthropic

import shop

client = Anthropic()
tools = [{"name": t.__name__, "description": t.__doc__, "input_schema": shop.schema(t)} for t in shop.TOOLS]


def ask(messages):
    request = {"model": "claude-haiku-4-5", "max_tokens": 1024, "system": shop.PROMPT, "tools": tools, "messages": messages}
    if "--stream" not in sys.argv:
        return client.messages.create(**request)
    with client.messages.stream(**request) as stream:
        return stream.get_final_message()


for line in sys.stdin:
    turn = json.loads(line)
    messages = [*turn["history"], {"role": "user", "content": turn["text"]}]
    while (reply := ask(messages)).stop_reason == "tool_use":
        calls = [block for block in reply.content if block.type == "tool_use"]
        results = [{"type": "tool_result", "tool_use_id": c.id, "content": shop.call(c.name, c.input)} for c in calls]
        messages += [{"role": "assistant", "content": reply.content}, {"role": "user", "content": results}]
    answer = "".join(block.text for block in reply.content if block.type == "text")
    print(json.dumps({"id": turn["id"], "answer": answer}), flush=True)
