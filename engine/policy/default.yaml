# The rules that apply when a suite names none. Copy this file to start your own.
# Score = base + urgency + each signal once, and at least 0.
version: default-2

base_points:
  outage: 50
  security: 50
  bug: 25
  access_request: 20
  billing: 20
  how_to: 15
  feature_request: 15
  spam: -100 # so that no wording lifts it out of the lowest band

urgency_points: {critical: 40, high: 25, normal: 10, low: 0}

signals:
  - id: data_at_risk
    points: 15
    any_of: [data loss, lost data, losing data, data corruption, corrupted data, data breach, data leak, ransomware, exfiltration]
    why: data may be lost or exposed
  - id: wide_impact
    points: 10
    any_of: [all customers, all users, every customer, every user, all regions, all tenants, whole company, entire company, company wide]
    why: many people are affected
  - id: production
    points: 5
    any_of: [production, prod]
    why: it concerns production
  - id: known_vulnerability
    points: 10
    any_of: [cve-, ghsa-, zero day, remote code execution, actively exploited]
    why: it names a known or severe vulnerability
  - id: contract
    points: 10
    any_of: [sla, breach of contract, legal action, lawyer, attorney, regulator, chargeback]
    why: a contract or the law is involved
  - id: can_wait
    points: -10
    any_of: [no rush, no hurry, not urgent, low priority, nice to have]
    why: the requester says that it can wait

priority_bands:
  - {min_score: 80, priority: 1}
  - {min_score: 45, priority: 2}
  - {min_score: 20, priority: 3}
  - {min_score: 1, priority: 4}
  - {min_score: 0, priority: 5}

sla_hours: {1: 1, 2: 4, 3: 24, 4: 72, 5: 168}

routing:
  1: [page_oncall, open_incident, notify_requester]
  2: [create_ticket, notify_requester]
  3: [create_ticket]
  4: [create_ticket]
  5: [archive]

human_review:
  min_confidence: 0.6
  min_confidence_for: {archive: 0.9, page_oncall: 0.75, open_incident: 0.75} # below it, the action is held
  always_for_categories: [security]
  always_for_priority: [1]

# Similar reports of one incident share these actions.
group: {actions: [page_oncall, open_incident], window: 1h}
