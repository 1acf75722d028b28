name: evalgate
description: Tells on every pull request whether ticket triage or an agent workflow got worse.
branding:
  icon: check-square
  color: green

inputs:
  mode:
    description: gate to evaluate a change, or triage to label an issue.
    default: gate
  config:
    description: The configuration, relative to the working directory.
    default: evalgate.yaml
  working-directory:
    description: The folder to run in.
    default: .
  out:
    description: The folder for the reports, relative to the working directory.
    default: reports
  base:
    description: A branch, tag or commit to compare with, or "none". By default it is found from the event.
  baseline:
    description: An earlier results.json, for suites that cannot be run again on the base.
  token:
    description: Fetches the base, reads the label and writes the comment. The programs under test do not get it.
    default: ${{ github.token }}
  comment:
    description: When to comment on the pull request or issue, one of always, on-failure and never.
    default: always
  comment-key:
    description: Keeps the comments of several jobs apart. By default it is the configuration's path.
  accept-label:
    description: The label that accepts the changes which the comment lists, or "none".
    default: evalgate:accept
  report-only:
    description: If true, a failed gate is reported and the step passes. It still fails if it cannot evaluate.
    default: "false"
  record:
    description: Which of an agent's model calls to record, one of none, missing and all. It also deletes unused recordings.
    default: none
  trend-timeout:
    description: The most time to spend on the comment's trend, after the verdict is known. 0 turns the trend off.
    default: 1s
  shard:
    description: Evaluates part I of N, written I/N, without a verdict.
  merge:
    description: The shards' results.json, a path or glob a line. Merges them and gives the verdict.
  post-results:
    description: In a workflow_run job, the results.json of a fork's run. Posts it and evaluates nothing.
  cache:
    description: If true, a program that had to be built is kept in the Actions cache for later jobs.
    default: "true"
  suite:
    description: In triage mode, the suite whose classifier and rules label the issue. By default, the built-in ones.
  labels:
    description: In triage mode, the repository's label for a category, a priority or needs-human, as YAML.
  issue:
    description: In triage mode, the issue's number. By default it is the event's issue.
  dry-run:
    description: In triage mode, if true, reports the labels and writes nothing to the issue.
    default: "false"

outputs:
  verdict:
    description: passed, failed, error, partial for a shard, or skipped on a closed pull request.
    value: ${{ steps.gate.outputs.verdict || steps.build.outputs.verdict || steps.install.outputs.verdict }}
  status:
    description: 0 if passed, 1 if the gate failed, 2 if it could not evaluate. Report-only mode does not change it.
    value: ${{ steps.gate.outputs.status || steps.build.outputs.status || steps.install.outputs.status }}
  headline:
    description: The main reason, in a line.
    value: ${{ steps.gate.outputs.headline }}
  accuracy:
    description: The accuracy of the first suite that has one.
    value: ${{ steps.gate.outputs.accuracy }}
  macro-f1:
    description: The macro-F1 of the first suite that has one.
    value: ${{ steps.gate.outputs.macro-f1 }}
  pass-rate:
    description: The pass rate of the first suite that has one.
    value: ${{ steps.gate.outputs.pass-rate }}
  broke:
    description: How many cases and tasks broke; empty if nothing was compared.
    value: ${{ steps.gate.outputs.broke }}
  fixed:
    description: How many cases and tasks were fixed; empty if nothing was compared.
    value: ${{ steps.gate.outputs.fixed }}
  metrics:
    description: Every metric as JSON, by suite and name.
    value: ${{ steps.gate.outputs.metrics }}
  report:
    description: The path of REPORT.md.
    value: ${{ steps.gate.outputs.report }}
  results:
    description: The path of results.json.
    value: ${{ steps.gate.outputs.results }}
  junit:
    description: The path of the JUnit XML.
    value: ${{ steps.gate.outputs.junit }}
  html:
    description: The path of report.html.
    value: ${{ steps.gate.outputs.html }}
  comment-url:
    description: The address of the comment, if one was written.
    value: ${{ steps.gate.outputs.comment-url }}
  category:
    description: In triage mode, the issue's category.
    value: ${{ steps.gate.outputs.category }}
  priority:
    description: In triage mode, its priority, as a number; 1 is the most urgent.
    value: ${{ steps.gate.outputs.priority }}
  needs-human:
    description: In triage mode, true if a person should look at it.
    value: ${{ steps.gate.outputs.needs-human }}
  labels:
    description: In triage mode, the labels that were added, or that a dry run would add, as JSON.
    value: ${{ steps.gate.outputs.labels }}
  duplicates:
    description: In triage mode, the numbers of likely duplicates, as JSON.
    value: ${{ steps.gate.outputs.duplicates }}

runs:
  using: composite
  steps:
    - id: install
      name: Find evalgate
      shell: bash
      env:
        # The runner leaves these two empty inside run: and in a composite action's environment.
        EVALGATE_REF: ${{ github.action_ref }}
        EVALGATE_REPOSITORY: ${{ github.action_repository }}
        INPUT_MODE: ${{ inputs.mode }}
      run: source "$GITHUB_ACTION_PATH/action/install.sh" find
    - id: cache
      name: Restore evalgate
      if: steps.install.outputs.key && inputs.cache != 'false'
      continue-on-error: true
      uses: actions/cache/restore@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
      with:
        path: ${{ steps.install.outputs.program }}
        key: ${{ steps.install.outputs.key }}
    - id: build
      name: Build evalgate
      if: steps.install.outputs.key && steps.cache.outputs.cache-hit != 'true'
      shell: bash
      env:
        INPUT_MODE: ${{ inputs.mode }}
      run: source "$GITHUB_ACTION_PATH/action/install.sh" build
    # Saved now and not at the job's end: the gate may fail, and the programs under test could alter the file.
    - name: Save evalgate
      if: steps.build.outcome == 'success' && inputs.cache != 'false'
      continue-on-error: true
      uses: actions/cache/save@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
      with:
        path: ${{ steps.install.outputs.program }}
        key: ${{ steps.install.outputs.key }}
    - id: gate
      name: Run evalgate
      shell: bash
      env:
        EVALGATE_PROGRAM: ${{ steps.install.outputs.program }}
        INPUT_CONFIG: ${{ inputs.config }}
        INPUT_WORKING_DIRECTORY: ${{ inputs.working-directory }}
        INPUT_OUT: ${{ inputs.out }}
        INPUT_BASE: ${{ inputs.base }}
        INPUT_BASELINE: ${{ inputs.baseline }}
        INPUT_TOKEN: ${{ inputs.token }}
        INPUT_COMMENT: ${{ inputs.comment }}
        INPUT_COMMENT_KEY: ${{ inputs.comment-key }}
        INPUT_ACCEPT_LABEL: ${{ inputs.accept-label }}
        INPUT_REPORT_ONLY: ${{ inputs.report-only }}
        INPUT_RECORD: ${{ inputs.record }}
        INPUT_TREND_TIMEOUT: ${{ inputs.trend-timeout }}
        INPUT_SHARD: ${{ inputs.shard }}
        INPUT_MERGE: ${{ inputs.merge }}
        INPUT_POST_RESULTS: ${{ inputs.post-results }}
        INPUT_SUITE: ${{ inputs.suite }}
        INPUT_LABELS: ${{ inputs.labels }}
        INPUT_ISSUE: ${{ inputs.issue }}
        INPUT_DRY_RUN: ${{ inputs.dry-run }}
      run: source "$GITHUB_ACTION_PATH/action/run.sh"
