import json
import sys

from langchain.agents import create_agent
from langgraph.checkpoint.memory import InMemorySaver

import shop

agent = create_agent("openai:gpt-4o", shop.TOOLS, system_prompt=shop.PROMPT, checkpointer=InMemorySaver())

for line in sys.stdin:
    turn = json.loads(line)
    # The graph keeps the conversation itself, so each trial needs its own thread.
    config = {"configurable": {"thread_id": f"{turn['id']}/{turn['trial']}"}}
    state = agent.invoke({"messages": [{"role": "user", "content": turn["text"]}]}, config)
    print(json.dumps({"id": turn["id"], "answer": state["messages"][-1].text}), flush=True)
