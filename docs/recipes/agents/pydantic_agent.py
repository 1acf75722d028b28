import json
import sys

from pydantic_ai import Agent

import shop

agent = Agent("openai-responses:gpt-4o", instructions=shop.PROMPT, tools=shop.TOOLS)

for line in sys.stdin:
    turn = json.loads(line)
    if not turn["history"]:  # a new trial
        messages = []
    result = agent.run_sync(turn["text"], message_history=messages)
    messages = result.all_messages()
    print(json.dumps({"id": turn["id"], "answer": result.output}), flush=True)
