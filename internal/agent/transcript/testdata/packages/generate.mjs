// The Node.js half of generate.py, which starts it with the scripted model's address.
import { readFileSync, writeFileSync } from "node:fs";
import { createOpenAI } from "@ai-sdk/openai";
import { generateText, readUIMessageStream, stepCountIs, streamText, simulateStreamingMiddleware, tool, wrapLanguageModel } from "ai";
import { z } from "zod";

const [url, folder] = process.argv.slice(2);
const save = (name, value) => writeFileSync(`${folder}/${name}`, JSON.stringify(value) + "\n");
const version = (name) => `${name} ${JSON.parse(readFileSync(`node_modules/${name}/package.json`)).version}`;

const messages = [{ role: "user", content: "Refund order 7." }];
const model = createOpenAI({ baseURL: url, apiKey: "none" }).chat("gpt-4o");
const request = {
  model, messages, stopWhen: stepCountIs(5),
  tools: {
    get_order: tool({ inputSchema: z.object({ id: z.number() }), execute: async () => ({ total: 900 }) }),
    refund: tool({ inputSchema: z.object({ amount: z.number() }), execute: async () => { throw new Error("refused"); } }),
  },
};
const result = await generateText(request);
const usage = result.totalUsage;
save("vercel.messages.json", { model: "gpt-4o", messages: [...messages, ...result.responseMessages], usage });
save("vercel.steps.json", { prompt: messages[0].content, steps: result.steps });
save("vercel.result.json", result);
let reply;
const streamed = streamText({ ...request, model: wrapLanguageModel({ model, middleware: simulateStreamingMiddleware() }) });
const messageMetadata = ({ part }) => (part.type === "finish" ? { model: "gpt-4o", totalUsage: part.totalUsage } : undefined);
for await (reply of readUIMessageStream({ stream: streamed.toUIMessageStream({ messageMetadata }) }));
save("vercel.ui.json", [{ id: "u", role: "user", parts: [{ type: "text", text: messages[0].content }] }, reply]);
save("vercel.want.json", {
  package: version("ai"), tools: result.steps.flatMap((s) => s.toolCalls.map((c) => c.toolName)),
  input: usage.inputTokens, output: usage.outputTokens, cache_read: usage.inputTokenDetails.cacheReadTokens,
});

Object.assign(process.env, { PROMPTFOO_DISABLE_TELEMETRY: "1", PROMPTFOO_DISABLE_UPDATE: "1", PROMPTFOO_CONFIG_DIR: ".promptfoo" });
const { evaluate } = await import("promptfoo");
const judge = { id: () => "judge", callApi: async () => ({ output: '{"pass":false,"score":0.25,"reason":"Curt"}', tokenUsage: { prompt: 5000, completion: 5, total: 5005 } }) };
await evaluate({
  prompts: ["Refund order {{order}}."], outputPath: "results.json",
  providers: [{ id: "openai:chat:gpt-4o", config: { apiBaseUrl: url, apiKey: "none" } }],
  tests: [{ description: "refund", vars: { order: 7 }, assert: [
    { type: "javascript", value: "output.length == 2", metric: "lookups" },
    { type: "llm-rubric", value: "Polite", metric: "tone", provider: judge },
  ] }],
}, { cache: false, repeat: 2 });
const file = JSON.parse(readFileSync("results.json")), rows = file.results.results, { tokenUsage, output } = rows[0].response;
save("promptfoo.results.json", file);
save("promptfoo.want.json", {
  package: version("promptfoo"), tools: output.map((c) => c.function.name), runs: rows.length,
  input: tokenUsage.prompt, output: tokenUsage.completion, cache_read: tokenUsage.completionDetails.cacheReadInputTokens,
  scores: { ...rows[0].namedScores, score: rows[0].score, pass: Number(rows[0].success) },
});
