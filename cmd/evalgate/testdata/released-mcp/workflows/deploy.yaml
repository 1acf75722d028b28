name: Deploy
input: {type: object, required: [service], properties: {service: {type: string}}}
steps:
  - name: plan
    instructions: List the actions for {{ input.service }}.
    tools: [list_actions]
    output: {type: object, required: [risk], properties: {risk: {enum: [low, high]}}}
    assert: ['result.live == false']
    next:
      - {when: output.risk == "high", to: approve}
      - to: end
  - name: approve
    instructions: Get approval for the {{ plan.risk }} risk to {{ input.service }}.
    retries: 1
