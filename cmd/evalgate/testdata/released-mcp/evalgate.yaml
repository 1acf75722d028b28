version: 1
suites:
  - {name: deploy, transcripts: recording.jsonl, workflow: workflows/deploy.yaml}
