"""Writes the samples in this folder by running each package against a scripted model.

    pip install google-adk langchain langchain-openai pydantic-ai-slim inspect-ai \\
        anthropic boto3 openai-agents openinference-instrumentation-langchain
    python generate.py

The model looks up two orders at once, asks for a refund, which fails, and answers.
NAME.want.json holds the counts that the package itself reports for its samples.
"""
import asyncio, json, os, subprocess, sys, tempfile, threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from importlib.metadata import version
from pathlib import Path

HERE = Path(__file__).resolve().parent
PROMPT, ANSWER = "Refund order 7.", "It cannot be refunded."
STEPS = [[("get_order", {"id": 7}), ("get_order", {"id": 8})], [("refund", {"amount": 900})], []]


def get_order(id: int) -> dict:
    """Gets an order."""
    return {"total": 900}


def refund(amount: int) -> dict:
    """Refunds."""
    return {"refused": True}


class Model(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if "input" in request:
            step = [0, None, 1, 2][sum(item.get("type") == "function_call" for item in request["input"])]
        else:
            step = sum(m["role"] in ("assistant", "model") for m in request.get("messages") or request["contents"])
        calls, tokens = STEPS[step], 100 * (step + 1)
        if "contents" in request:
            parts = [{"functionCall": {"name": n, "args": a}} for n, a in calls] or [{"text": ANSWER}]
            reply = {"modelVersion": "gemini-2.5-flash", "responseId": f"r{step}",
                     "candidates": [{"content": {"role": "model", "parts": parts}, "finishReason": "STOP"}],
                     "usageMetadata": {"promptTokenCount": tokens, "cachedContentTokenCount": 40, "candidatesTokenCount": 10,
                                       "thoughtsTokenCount": 20, "totalTokenCount": tokens + 30}}
        elif "input" in request:
            items = [{"type": "function_call", "id": f"fc_{step}{i}", "call_id": f"call_{step}{i}", "name": n, "arguments": json.dumps(a)}
                     for i, (n, a) in enumerate(calls)]
            text = {"type": "message", "id": "msg", "role": "assistant", "status": "completed",
                    "content": [{"type": "output_text", "text": ANSWER, "annotations": []}]}
            reply = {"id": f"resp_{step}", "object": "response", "created_at": 1767607200, "status": "completed", "model": "gpt-4o", "output": items or [text],
                     "usage": {"input_tokens": tokens, "output_tokens": 30, "total_tokens": tokens + 30,
                               "input_tokens_details": {"cached_tokens": 40, "cache_write_tokens": 0}, "output_tokens_details": {"reasoning_tokens": 20}}}
        elif self.path.endswith("/messages"):
            blocks = [{"type": "tool_use", "id": f"toolu_{step}{i}", "name": n, "input": a} for i, (n, a) in enumerate(calls)]
            reply = {"id": f"msg_{step}", "type": "message", "role": "assistant", "model": "claude-haiku-4-5",
                     "content": blocks or [{"type": "text", "text": ANSWER}], "stop_reason": "tool_use" if calls else "end_turn",
                     "usage": {"input_tokens": tokens - 40, "cache_read_input_tokens": 40, "output_tokens": 30}}
        elif self.path.endswith("/converse"):
            blocks = [{"toolUse": {"toolUseId": f"use_{step}{i}", "name": n, "input": a}} for i, (n, a) in enumerate(calls)]
            reply = {"output": {"message": {"role": "assistant", "content": blocks or [{"text": ANSWER}]}},
                     "stopReason": "tool_use" if calls else "end_turn", "metrics": {"latencyMs": 5},
                     "usage": {"inputTokens": tokens - 40, "cacheReadInputTokens": 40, "outputTokens": 30, "totalTokens": tokens + 30}}
        else:
            message = {"role": "assistant", "content": None if calls else ANSWER}
            if calls:
                message["tool_calls"] = [{"id": f"call_{step}{i}", "type": "function", "function": {"name": n, "arguments": json.dumps(a)}}
                                         for i, (n, a) in enumerate(calls)]
            reply = {"id": f"chatcmpl-{step}", "object": "chat.completion", "created": 1767607200, "model": "gpt-4o",
                     "choices": [{"index": 0, "message": message, "finish_reason": "tool_calls" if calls else "stop"}],
                     "usage": {"prompt_tokens": tokens, "completion_tokens": 30, "total_tokens": tokens + 30,
                               "prompt_tokens_details": {"cached_tokens": 40}, "completion_tokens_details": {"reasoning_tokens": 20}}}
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(reply).encode())

    def log_message(self, *_):
        pass


def save(name, value):
    (HERE / name).write_text((value if isinstance(value, str) else json.dumps(value, separators=(",", ":"), default=str)) + "\n")


def want(name, package, tools, input, output, cache_read, **more):
    save(f"{name}.want.json", dict(package=f"{package} {version(package)}", tools=tools, input=input, output=output, cache_read=cache_read, **more))


def converse(name, send, request, history, calls_of, turn):
    """Logs each request with its response, as docs/transcripts.md advises. Returns the tools called and the responses."""
    lines, tools, responses = [], [], []
    while not responses or calls_of(responses[-1]):
        responses.append(send(**request))
        lines.append(json.dumps({"request": request, "response": responses[-1]}, separators=(",", ":"), default=lambda o: o.model_dump(mode="json")))
        tools += [tool for _, tool in calls_of(responses[-1])]
        request[history] += turn(responses[-1], [id for id, _ in calls_of(responses[-1])])
    save(f"{name}.log.jsonl", "\n".join(lines))
    return tools, responses


def providers(url):
    import anthropic, boto3, openai
    user = {"role": "user", "content": PROMPT}
    client = openai.OpenAI(base_url=url, api_key="none")
    tools, got = converse("openai-chat", client.chat.completions.create, dict(model="gpt-4o", messages=[user]), "messages",
                          lambda r: [(c.id, c.function.name) for c in r.choices[0].message.tool_calls or []],
                          lambda r, ids: [r.choices[0].message] + [{"role": "tool", "tool_call_id": id, "content": "ok"} for id in ids])
    want("openai-chat", "openai", tools, sum(r.usage.prompt_tokens for r in got), sum(r.usage.completion_tokens for r in got),
         sum(r.usage.prompt_tokens_details.cached_tokens for r in got))
    tools, got = converse("openai-responses", client.responses.create, dict(model="gpt-4o", input=[user]), "input",
                          lambda r: [(c.call_id, c.name) for c in r.output if c.type == "function_call"],
                          lambda r, ids: r.output + [{"type": "function_call_output", "call_id": id, "output": "ok"} for id in ids])
    want("openai-responses", "openai", tools, sum(r.usage.input_tokens for r in got), sum(r.usage.output_tokens for r in got),
         sum(r.usage.input_tokens_details.cached_tokens for r in got))
    tools, got = converse("anthropic", anthropic.Anthropic(base_url=url, api_key="none").messages.create,
                          dict(model="claude-haiku-4-5", max_tokens=99, messages=[user]), "messages",
                          lambda r: [(b.id, b.name) for b in r.content if b.type == "tool_use"],
                          lambda r, ids: [{"role": "assistant", "content": r.content},
                                          {"role": "user", "content": [{"type": "tool_result", "tool_use_id": id, "content": "ok"} for id in ids]}])
    cached = sum(r.usage.cache_read_input_tokens for r in got)
    want("anthropic", "anthropic", tools, sum(r.usage.input_tokens for r in got) + cached, sum(r.usage.output_tokens for r in got), cached)
    bedrock = boto3.client("bedrock-runtime", "us-east-1", endpoint_url=url, aws_access_key_id="none", aws_secret_access_key="none")
    tools, got = converse("bedrock", bedrock.converse, dict(modelId="amazon.nova-lite-v1:0", messages=[{"role": "user", "content": [{"text": PROMPT}]}]), "messages",
                          lambda r: [(b["toolUse"]["toolUseId"], b["toolUse"]["name"]) for b in r["output"]["message"]["content"] if "toolUse" in b],
                          lambda r, ids: [r["output"]["message"], {"role": "user", "content": [{"toolResult": {"toolUseId": id, "content": [{"text": "ok"}]}} for id in ids]}])
    total = lambda key: sum(r["usage"][key] for r in got)
    want("bedrock", "boto3", tools, total("totalTokens") - total("outputTokens"), total("outputTokens"), total("cacheReadInputTokens"))


def openai_agents(url):
    import agents, openai
    items = []

    class Collect(agents.TracingProcessor):
        on_trace_start = on_span_end = lambda _, item: items.append(item.export())
        on_trace_end = on_span_start = shutdown = force_flush = lambda *_: None
    agents.set_trace_processors([Collect()])  # in place of the one that uploads
    client = openai.AsyncOpenAI(base_url=url, api_key="none")
    for name, model in [("chat", agents.OpenAIChatCompletionsModel), ("responses", agents.OpenAIResponsesModel)]:
        items.clear()
        agent = agents.Agent(name="support", model=model("gpt-4o", client), tools=[agents.function_tool(get_order), agents.function_tool(refund)])
        result = agents.Runner.run_sync(agent, PROMPT)
        save(f"openai-agents.{name}.jsonl", "\n".join(json.dumps(item, separators=(",", ":")) for item in items))
    usage = result.context_wrapper.usage
    want("openai-agents", "openai-agents", [i.raw_item.name for i in result.new_items if i.type == "tool_call_item"],
         usage.input_tokens, usage.output_tokens, usage.input_tokens_details.cached_tokens)


def span_collector():
    from opentelemetry.sdk.trace import TracerProvider
    from opentelemetry.sdk.trace.export import SimpleSpanProcessor
    from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter
    provider, spans = TracerProvider(), InMemorySpanExporter()
    provider.add_span_processor(SimpleSpanProcessor(spans))
    return provider, lambda: "\n".join(s.to_json(indent=None) for s in spans.get_finished_spans())


def gemini_counts(usages):
    return (sum(u.prompt_token_count for u in usages), sum(u.total_token_count - u.prompt_token_count for u in usages),
            sum(u.cached_content_token_count for u in usages))


def gemini(url):
    from google import genai
    client = genai.Client(api_key="none", http_options={"base_url": url})
    contents, lines, responses = [genai.types.UserContent(PROMPT)], [], []
    while True:
        response = client.models.generate_content(model="gemini-2.5-flash", contents=contents)
        responses.append(response)
        lines.append(json.dumps({"request": {"contents": [c.model_dump(mode="json", exclude_none=True) for c in contents]},
                                 "response": response.model_dump(mode="json", exclude={"sdk_http_response"})}, separators=(",", ":")))
        if not response.function_calls:
            break
        results = [genai.types.Part.from_function_response(name=c.name, response=globals()[c.name](**c.args)) for c in response.function_calls]
        contents += [response.candidates[0].content, genai.types.UserContent(results)]
    save("gemini.log.jsonl", "\n".join(lines))
    want("gemini", "google-genai", [c.name for r in responses for c in r.function_calls or []], *gemini_counts([r.usage_metadata for r in responses]))


def adk(url):
    from google.adk import Agent
    from google.adk.evaluation.eval_case import EvalCase
    from google.adk.evaluation.eval_set import EvalSet
    from google.adk.evaluation.evaluation_generator import EvaluationGenerator
    from google.adk.models import Gemini
    from google.adk.runners import InMemoryRunner
    os.environ["GOOGLE_API_KEY"] = "none"
    runner = InMemoryRunner(Agent(name="support", model=Gemini(model="gemini-2.5-flash", base_url=url), tools=[get_order, refund]))

    async def run():
        await runner.run_debug(PROMPT, user_id="u", session_id="s", quiet=True)
        return await runner.session_service.get_session(app_name=runner.app_name, user_id="u", session_id="s")
    session = asyncio.run(run())
    save("adk.session.json", session.model_dump_json(exclude_none=True, by_alias=True))
    save("adk.events.jsonl", "\n".join(e.model_dump_json(exclude_none=True) for e in session.events))
    tools = [c.name for e in session.events for c in e.get_function_calls()]
    want("adk", "google-adk", tools, *gemini_counts([e.usage_metadata for e in session.events if e.usage_metadata]))
    case = EvalCase(eval_id="refund", conversation=EvaluationGenerator.convert_events_to_eval_invocations(session.events))
    save("evalset.adk.json", EvalSet(eval_set_id="support", eval_cases=[case]).model_dump_json(exclude_none=True))
    want("evalset", "google-adk", tools, 0, 0, 0)


def langchain(url):
    from langchain.agents import create_agent
    from langchain_core.callbacks import UsageMetadataCallbackHandler
    from langchain_core.load import dumpd
    from langchain_core.messages import messages_to_dict
    from langchain_openai import ChatOpenAI
    from langchain_core.tracers.run_collector import RunCollectorCallbackHandler
    from openinference.instrumentation.langchain import LangChainInstrumentor
    counter, runs, (provider, spans) = UsageMetadataCallbackHandler(), RunCollectorCallbackHandler(), span_collector()
    LangChainInstrumentor().instrument(tracer_provider=provider)
    agent = create_agent(ChatOpenAI(model="gpt-4o", base_url=url, api_key="none"), [get_order, refund])
    messages = agent.invoke({"messages": [("user", PROMPT)]}, {"callbacks": [counter, runs]})["messages"]
    save("langchain.to-dict.json", messages_to_dict(messages))
    save("langchain.dumpd.json", dumpd({"messages": messages}))
    save("langchain.model-dump.jsonl", "\n".join(m.model_dump_json() for m in messages))
    usage = counter.usage_metadata["gpt-4o"]
    tree = lambda run: {**run.model_dump(exclude={"child_runs", "extra"}), "extra": {"metadata": run.metadata}, "child_runs": [tree(c) for c in run.child_runs]}
    save("langsmith.run.json", json.dumps(tree(runs.traced_runs[0]), separators=(",", ":"), default=lambda o: o.model_dump() if hasattr(o, "model_dump") else str(o)))
    save("openinference.spans.jsonl", spans())
    for name, package in [("langchain", "langchain"), ("langsmith", "langsmith"), ("openinference", "openinference-instrumentation-langchain")]:
        want(name, package, [c["name"] for m in messages for c in getattr(m, "tool_calls", [])],
             usage["input_tokens"], usage["output_tokens"], usage["input_token_details"]["cache_read"])


def pydantic_ai(url):
    from pydantic_ai import Agent, InstrumentationSettings
    from pydantic_ai.models.openai import OpenAIChatModel
    from pydantic_ai.providers.openai import OpenAIProvider
    provider, spans = span_collector()
    Agent.instrument_all(InstrumentationSettings(tracer_provider=provider))
    result = Agent(OpenAIChatModel("gpt-4o", provider=OpenAIProvider(base_url=url, api_key="none")), tools=[get_order, refund]).run_sync(PROMPT)
    save("pydantic-ai.messages.json", result.all_messages_json().decode())
    save("pydantic-ai.spans.jsonl", spans())
    usage = result.usage
    want("pydantic-ai", "pydantic-ai-slim", [c.tool_name for m in result.all_messages() for c in getattr(m, "tool_calls", [])],
         usage.input_tokens, usage.output_tokens, usage.cache_read_tokens)


def inspect(url):
    from inspect_ai import Task, eval
    from inspect_ai.dataset import Sample
    from inspect_ai.log import write_eval_log
    from inspect_ai.model import ModelOutput, ModelUsage, get_model
    from inspect_ai.scorer import includes, model_graded_qa
    from inspect_ai.solver import generate, use_tools
    from inspect_ai.tool import ToolDef

    async def get(id: int): return "900"
    async def refuse(amount: int): return "refused"
    def grade(*_):
        output = ModelOutput.from_content("judge", "GRADE: I")
        output.usage = ModelUsage(input_tokens=5000, output_tokens=5, total_tokens=5005)
        return output
    tools = [ToolDef(get, "get_order", "Gets.", {"id": "Order"}), ToolDef(refuse, "refund", "Refunds.", {"amount": "Sum"})]
    judge = model_graded_qa(template="{answer}{instructions}", instructions="Grade.", model=get_model("mockllm/judge", custom_outputs=grade))
    task = Task([Sample(PROMPT, id="refund", target="cannot")], solver=[use_tools(tools), generate()], scorer=[includes(), judge], epochs=2)
    log, = eval(task, get_model("openai/gpt-4o", base_url=url, api_key="none", responses_api=False), log_dir="logs", display="none")
    write_eval_log(log, "log.json")
    save("inspect.log.json", json.loads(Path("log.json").read_text()))
    (HERE / "inspect.log.eval").write_bytes(Path(log.location).read_bytes())
    usage = log.samples[0].model_usage["openai/gpt-4o"]
    want("inspect", "inspect-ai", [c.function for m in log.samples[0].messages for c in getattr(m, "tool_calls", None) or []],
         usage.total_tokens - usage.output_tokens, usage.output_tokens, usage.input_tokens_cache_read,
         runs=len(log.samples), scores={s.name: s.metrics["accuracy"].value for s in log.results.scores})


def node(url):
    """Needs `npm install ai @ai-sdk/openai zod promptfoo` in the folder that NODE_PROJECT names."""
    project = Path(os.environ["NODE_PROJECT"])
    (project / "generate.mjs").write_text((HERE / "generate.mjs").read_text())
    subprocess.run(["node", "generate.mjs", url, HERE], cwd=project, check=True)


if __name__ == "__main__":
    server = HTTPServer(("127.0.0.1", 0), Model)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    os.chdir(tempfile.mkdtemp())
    for name in sys.argv[1:] or ["providers", "openai_agents", "gemini", "adk", "langchain", "pydantic_ai", "inspect", "node"]:
        globals()[name](f"http://127.0.0.1:{server.server_port}")
