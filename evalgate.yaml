# yaml-language-server: $schema=schema/evalgate.schema.json
version: 1
baseline: reports/baseline.json
suites:
  - name: triage
    cases: fixtures/triage/*.yaml
    subject:
      builtin: {rules: fixtures/rules.yaml}
    gate:
      min: {accuracy: 0.90, macro_f1: 0.90, priority_compliance: 0.90}
      max: {latency_p95_ms: 50, cost_per_1000_usd: 0}

  - name: indirect
    cases: fixtures/heldout/indirect.jsonl
    gate:
      min: {accuracy: 0.85}
      max_drop: {accuracy: 0.03} # loose, so that no model is chosen to fit these cases

  # Its recordings come from a scripted model, not a real one; fixtures/agent/model says how to make them again.
  - name: agent
    scenarios: fixtures/agent/scenarios.yaml
    subject:
      command: [go, run, ./fixtures/agent]
      model_calls: fixtures/agent/recordings
      on_base: true
      startup: 5m # to compile
    assert:
      - {that: 'none(calls, .name == "refund" && .args.amount > 100)', critical: true}

  - name: refund
    transcripts: fixtures/transcripts/refund/*.json
    workflow: fixtures/workflows/refund.md
    require:
      before: [{first: list_refunds, then: create_refund}]
      max_calls: 10

  - name: incident
    transcripts: fixtures/transcripts/incident/*.json
    workflow: fixtures/workflows/incident.md
    gate:
      max: {false_claims: 0}

  - name: mcp-release
    transcripts: fixtures/mcp/recordings/release.jsonl
    workflow: fixtures/mcp/workflows/release.md

  - name: mcp-health
    transcripts: fixtures/mcp/recordings/health.jsonl
    workflow: fixtures/mcp/workflows/health.yaml
    gate:
      min: {route_coverage: 1}
