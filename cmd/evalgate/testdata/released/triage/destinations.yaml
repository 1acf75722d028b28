version: 1
actions:
  page_oncall: {webhook: {url_env: HOOK}}
retry: {attempts: 1, backoff: 1ms, timeout: 15s}
