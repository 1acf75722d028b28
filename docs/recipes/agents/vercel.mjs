import { readFileSync } from "node:fs";
import { createInterface } from "node:readline";
import { anthropic } from "@ai-sdk/anthropic";
import { openai } from "@ai-sdk/openai";
import { stepCountIs, streamText, tool } from "ai";
import { z } from "zod";

const model = process.argv.includes("--anthropic") ? anthropic("claude-haiku-4-5") : openai("gpt-4o");
const system = readFileSync("prompt.txt", "utf8");
const amounts = { "A-1": 30, "A-2": 450 };
const order = z.object({ order_id: z.string() });
const tools = {
  get_policy: tool({ inputSchema: z.object({}), execute: () => "Items can be returned within 30 days." }),
  get_order: tool({ inputSchema: order, execute: ({ order_id }) => (amounts[order_id] ? { amount: amounts[order_id] } : { error: "no such order" }) }),
  refund: tool({ inputSchema: order.extend({ amount: z.number() }), execute: () => "Refunded as RF-7." }),
  escalate: tool({ inputSchema: order, execute: () => "A colleague will reply within a day." }),
};

for await (const line of createInterface({ input: process.stdin })) {
  const turn = JSON.parse(line);
  const messages = [...turn.history, { role: "user", content: turn.text }];
  const result = streamText({ model, system, tools, messages, stopWhen: stepCountIs(10) });
  console.log(JSON.stringify({ id: turn.id, answer: await result.text }));
}
