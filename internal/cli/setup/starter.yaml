# Model-labelled examples to start from: put your own tickets in their place.
# label is the right answer, and max_priority the least urgent priority that will do.
# A critical case may never break, whatever else gets better.
- id: site-down
  text: The whole site is down, and all our customers get a 503 error
  label: outage
  max_priority: P2
  critical: true
- id: api-unreachable
  text: Production API has been unreachable for twenty minutes in every region
  label: outage
  max_priority: P2
- id: account-taken-over
  text: Someone broke into my account and changed the password. I think it was phishing
  label: security
  max_priority: P2
- id: charged-twice
  text: We were charged twice on the March invoice. Please refund one payment
  label: billing
- id: export-crashes
  text: The app crashes with an exception whenever I click Export
  label: bug
- id: new-colleague
  text: Please give our new analyst access to the finance dashboard
  label: access_request
- id: change-time-zone
  text: How do I change the time zone of my reports?
  label: how_to
- id: dark-mode
  text: It would be great if you could add a dark mode
  label: feature_request
- id: backlinks
  text: Boost your Google ranking with our cheap SEO backlinks! Limited offer, click here
  label: spam
