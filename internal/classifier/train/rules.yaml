# A start for your own rules: the points are guesses from the labels' names.
# Every key: https://github.com/evalgate/evalgate/blob/main/docs/rules.md
version: 1

base_points:

urgency_points: {critical: 40, high: 25, normal: 10, low: 0}

signals:
  - id: data_at_risk
    points: 25
    any_of: [data loss, data corruption, data breach, data leak]
    why: data may be lost or exposed
  - id: known_vulnerability
    points: 30
    any_of: [cve-, ghsa-, remote code execution]
    why: it names a known or severe vulnerability

priority_bands:
  - {min_score: 80, priority: 1}
  - {min_score: 45, priority: 2}
  - {min_score: 20, priority: 3}
  - {min_score: 0, priority: 4}

sla_hours: {1: 1, 2: 4, 3: 24, 4: 72}

routing:
  1: [create_ticket]
  2: [create_ticket]
  3: [create_ticket]
  4: [create_ticket]

human_review:
  min_confidence: 0.6 # the report of `evalgate train` shows what other values would do
  always_for_priority: [1]
