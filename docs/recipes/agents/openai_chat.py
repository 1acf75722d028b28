import json
import sys

from openai import OpenAI

import shop

client = OpenAI()
tools = [{"type": "function", "function": {"name": t.__name__, "description": t.__doc__, "parameters": shop.schema(t)}} for t in shop.TOOLS]


def ask(messages):
    if "--stream" not in sys.argv:
        return client.chat.completions.create(model="gpt-4o", messages=messages, tools=tools)
    # Without include_usage a stream has no token counts, and its cost is unknown.
    with client.chat.completions.stream(model="gpt-4o", messages=messages, tools=tools, stream_options={"include_usage": True}) as stream:
        return stream.get_final_completion()


for line in sys.stdin:
    turn = json.loads(line)
    messages = [{"role": "system", "content": shop.PROMPT}, *turn["history"], {"role": "user", "content": turn["text"]}]
    while (reply := ask(messages).choices[0].message).tool_calls:
        messages.append(reply)
        for call in reply.tool_calls:
            result = shop.call(call.function.name, json.loads(call.function.arguments))
            messages.append({"role": "tool", "tool_call_id": call.id, "content": result})
    print(json.dumps({"id": turn["id"], "answer": reply.content}), flush=True)
