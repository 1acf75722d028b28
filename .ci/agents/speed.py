"""The measurements of speed.sh. Each figure is the median of three runs, after one that records or warms up."""

import json
import os
import statistics
import subprocess
import time
from pathlib import Path


def run(*command):
    began = time.perf_counter()
    with open("output", "w") as output:
        _, status, usage = os.wait4(subprocess.Popen(command, stdout=output, stderr=output).pid, 0)
    if status:
        raise SystemExit(Path("output").read_text())
    return time.perf_counter() - began, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def measure(name, *command):
    wall, cpu, memory = map(statistics.median, zip(*(run(*command) for _ in range(3))))
    print(f"{name:52} {wall:6.2f} s, {cpu:6.2f} s of CPU, {memory:4.0f} MB in the largest process", flush=True)
    return wall, cpu


def texts(count):
    return [f"Ticket {i}: please refund A-1" for i in range(count)]  # three model calls each


def evalgate(client, count):
    scenarios = [{"id": f"s{i}", "text": text, "assert": ['answer contains "RF-7"']} for i, text in enumerate(texts(count))]
    Path("scenarios.json").write_text(json.dumps(scenarios))
    subject = {"command": ["python", "speed_agent.py"], "model_calls": f"calls-{client}", "workers": 2}
    Path("evalgate.yaml").write_text(json.dumps({"version": 1, "suites": [{"name": "s", "scenarios": "scenarios.json", "subject": subject}]}))
    run("evalgate", "run", "--record")
    return measure(f"evalgate, {client}, {count} scenarios", "evalgate", "run")


for client in ("http.client", "openai"):
    os.environ["CLIENT"] = client
    tests = [{"vars": {"text": text}, "assert": [{"type": "contains", "value": "RF-7"}]} for text in texts(200)]
    provider = {"id": "file://speed_agent.py", "config": {"client": client}}
    Path("promptfoo.json").write_text(json.dumps({"prompts": ["{{text}}"], "providers": [provider], "tests": tests}))
    promptfoo = [os.environ["PROMPTFOO"], "eval", "-c", "promptfoo.json", "--no-table", "--no-progress-bar", "--no-write", "-o", "promptfoo-out.json"]
    run(*promptfoo)
    theirs, ours = measure(f"promptfoo, {client}, 200 scenarios", *promptfoo), evalgate(client, 200)
    print(f"  {theirs[0] / ours[0]:.1f}x as fast, {theirs[1] / ours[1]:.1f}x by CPU time")

os.environ["CLIENT"] = "http.client"
evalgate("http.client", 2000)
