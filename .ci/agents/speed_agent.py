"""One agent for both tools. CLIENT chooses the openai package, or http.client, which costs next to nothing."""

import functools
import json
import os
import sys

import shop

TOOLS = [{"type": "function", "function": {"name": t.__name__, "parameters": shop.schema(t)}} for t in shop.TOOLS]


@functools.cache
def client():
    if os.environ["CLIENT"] == "openai":
        from openai import OpenAI

        sdk = OpenAI(api_key="none")
        return lambda request: sdk.chat.completions.create(**request).to_dict()

    from http.client import HTTPConnection

    host, path = os.environ["OPENAI_BASE_URL"].removeprefix("http://").split("/", 1)
    connection = HTTPConnection(host)

    def post(request):
        connection.request("POST", f"/{path}/chat/completions", json.dumps(request).encode())
        return json.load(connection.getresponse())

    return post


def answer(text):
    messages = [{"role": "system", "content": shop.PROMPT}, {"role": "user", "content": text}]
    while (reply := client()({"model": "gpt-4o", "messages": messages, "tools": TOOLS})["choices"][0]["message"]).get("tool_calls"):
        messages.append(reply)
        for call in reply["tool_calls"]:
            result = shop.call(call["function"]["name"], json.loads(call["function"]["arguments"]))
            messages.append({"role": "tool", "tool_call_id": call["id"], "content": result})
    return reply["content"]


def call_api(prompt, options, context):  # promptfoo's Python provider
    return {"output": answer(prompt)}


if __name__ == "__main__":
    for line in sys.stdin:
        turn = json.loads(line)
        print(json.dumps({"id": turn["id"], "answer": answer(turn["text"])}), flush=True)
