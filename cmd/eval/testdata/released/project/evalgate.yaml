version: 1
baseline: baseline.json
relabel: fail
prices:
  small: {input: 1, output: 4, cache_read: 0.1, cache_write: 1.25, cache_write_1h: 2, also: [tiny], tiers: [{above: 200000, input: 2}]}
suites:
  - name: model
    cases: cases.csv
    columns: &columns {id: key, text: ticket, label: queue, max_priority: deadline, critical: vital, requester: sender}
    subject:
      builtin: {model: triage.model, rules: rules.yaml}
    gate:
      min: {accuracy: 50%, priority_compliance: 0.5}
      max: {decisions_changed: 0, latency_p99_ms: 60000}
      max_drop: {accuracy: 0, macro_f1: 1%, weighted_f1: 0.01}
  - name: column
    cases: cases.csv
    columns: *columns
    labelled: true
    relabel: report
    subject: {column: guess}
  - name: predictions
    cases: cases.csv
    columns: *columns
    rules: rules.yaml
    subject: {predictions: predictions.jsonl}
    gate:
      max: {errors: 1}
  - name: command
    cases: cases.csv
    columns: *columns
    subject: {command: [program, script.txt], workers: 1, timeout: 1m, startup: 1m, batch: false}
    inputs: [src]
    cache: answers
  - name: openai
    cases: cases.csv
    columns: *columns
    rules: rules.yaml
    varies: false
    cache: answers
    subject:
      openai:
        model: small
        api_key_env: KEY
        prompt: prompt.yaml
        labels: [billing, outage]
        max_tokens: 100
        max_chars: 1000
        temperature: 0
        extra_body: {seed: 1}
        concurrency: 2
        timeout: 1m
        retries: 1
    gate:
      max_growth: {cost_per_1000_usd: 0%}
  - name: anthropic
    cases: cases.csv
    columns: *columns
    cache: answers
    subject:
      anthropic: {model: tiny, api_key_env: KEY}
  - name: agent
    transcripts: runs.jsonl
    task: case
    trials: 2
    varies: false
    requires_env: [PATH]
    workflow: refund.md
    checks: {the order is open: 'result.status == "open"'}
    assert: ['len(calls) < 3']
    expect:
      match: in_order
      args: subset
      calls: [{name: get_order, matchers: {id: {regex: '^A-'}}}]
      forbid: [delete_order]
      ignore_tools: [think]
    require:
      before: [{first: get_order, then: refund, optional: true}]
      max_calls: 3
      max_calls_of: {refund: 1}
      max_identical_calls: 1
      no_tool_errors: true
      no_result_matches: '^Error'
      answer_matches: Done
    gate:
      min: {pass_rate: 0.75, pass_hat_2: 0.5, verified_share: 0.5}
      max_growth: {cost_per_run_usd: 0%, tokens_per_run: 0, calls_per_run: 0}
