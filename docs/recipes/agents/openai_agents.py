import json
import sys

from agents import Agent, Runner, function_tool

import shop

agent = Agent(name="Support", model="gpt-4o", instructions=shop.PROMPT, tools=[function_tool(t) for t in shop.TOOLS])

for line in sys.stdin:
    turn = json.loads(line)
    result = Runner.run_sync(agent, [*turn["history"], {"role": "user", "content": turn["text"]}])
    print(json.dumps({"id": turn["id"], "answer": result.final_output}), flush=True)
