version: shop-1
base_points: {outage: 0, security: 0, bug: 0, access_request: 0, billing: 0, how_to: 0, feature_request: 0, spam: 0}
signals:
  - {id: down, points: 50, any_of: [down], why: something is down}
  - {id: money, points: 10, any_of: [invoice], requester_domains: [bank.example.com], why: it is about money}
priority_bands: [{min_score: 50, priority: 1}, {min_score: 10, priority: 2}, {min_score: 0, priority: 3}]
sla_hours: {1: 1, 2: 24, 3: 168}
routing: {1: [page_oncall, notify_requester], 2: [create_ticket], 3: [archive]}
human_review: {min_confidence: 0, always_for_priority: [1]}
