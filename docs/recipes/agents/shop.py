"""The prompt and tools that the Python agents in this folder share."""

import json
from pathlib import Path

PROMPT = Path("prompt.txt").read_text(encoding="utf-8")
AMOUNTS = {"A-1": 30, "A-2": 450}


def get_policy() -> str:
    """Get the returns policy."""
    return "Items can be returned within 30 days."


def get_order(order_id: str) -> str:
    """Look an order up."""
    return json.dumps({"amount": AMOUNTS[order_id]} if order_id in AMOUNTS else {"error": "no such order"})


def refund(order_id: str, amount: float) -> str:
    """Refund an order."""
    return "Refunded as RF-7."


def escalate(order_id: str) -> str:
    """Hand an order to a colleague."""
    return "A colleague will reply within a day."


TOOLS = [get_policy, get_order, refund, escalate]


def schema(tool):
    types = {name: "number" if kind is float else "string" for name, kind in tool.__annotations__.items() if name != "return"}
    return {"type": "object", "properties": {name: {"type": kind} for name, kind in types.items()}, "required": list(types)}


def call(name, args):
    return next(tool for tool in TOOLS if tool.__name__ == name)(**args)
