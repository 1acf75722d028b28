version: one
base_points: {outage: 50, billing: 10}
signals:
  - {id: everyone, points: 10, any_of: [everyone]}
priority_bands:
  - {min_score: 50, priority: 1}
  - {min_score: 0, priority: 2}
sla_hours: {1: 1, 2: 24}
routing:
  1: [page_oncall]
  2: [create_ticket]
human_review: {min_confidence: 0.5}
