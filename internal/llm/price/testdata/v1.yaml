# Made-up prices in version 1 of the format, which later releases must keep reading.
version: 1
dated: 2026-01-05
models:
  house-model:
    input: 1
    output: 2
    cache_read: 0.5
    also: [house-alias]
    tiers:
      - {above: 1000000, input: 3}
  gpt-4o: {input: 0, output: 0}
