version: "2"

run:
  tests: true
  allow-parallel-runners: true

linters:
  default: standard
  enable: [bodyclose, depguard, errorlint, gocritic, misspell, nilerr, nolintlint, revive, unconvert, unparam]
  exclusions:
    presets: [std-error-handling]
  settings:
    depguard:
      rules:
        # Imports run one way: cli → eval → the engine (classifier, agent, triage) → shared packages.
        engine:
          files: ["${base-path}/engine/**", "${base-path}/internal/classifier/**", "${base-path}/internal/agent/**", "${base-path}/internal/triage/**"]
          deny:
            - {pkg: github.com/evalgate/evalgate/eval, desc: the engine does not know that it is graded}
            - {pkg: github.com/evalgate/evalgate/internal/config, desc: the engine does not know that it is graded}
            - {pkg: github.com/evalgate/evalgate/internal/cli, desc: the engine does not know that it is graded}
        gate:
          files: ["${base-path}/eval/**"]
          deny:
            - {pkg: github.com/evalgate/evalgate/internal/cli, desc: the gate links neither the other commands nor a database}
            - {pkg: github.com/evalgate/evalgate/internal/triage, desc: the gate links neither the other commands nor a database}
        results:
          files: ["${base-path}/eval/internal/{sample,stats,metric,result,report}/**", "!$test"]
          deny:
            - {pkg: github.com/evalgate/evalgate/eval/internal/subject, desc: what follows the graders reads only samples}
            - {pkg: github.com/evalgate/evalgate/eval/internal/grade, desc: what follows the graders reads only samples}
            - {pkg: github.com/evalgate/evalgate/internal/config, desc: what follows the graders reads only samples}
        client:
          files: ["${base-path}/internal/llm/**"]
          list-mode: lax
          allow: [github.com/evalgate/evalgate/internal/agent/transcript]
          deny:
            - {pkg: github.com/evalgate/evalgate/eval, desc: the model client knows no product}
            - {pkg: github.com/evalgate/evalgate/engine, desc: the model client knows no product}
            - {pkg: github.com/evalgate/evalgate/internal/classifier, desc: the model client knows no product}
            - {pkg: github.com/evalgate/evalgate/internal/agent, desc: the model client takes only the reader of usage from transcript}
            - {pkg: github.com/evalgate/evalgate/internal/triage, desc: the model client knows no product}
        shared:
          files: ["${base-path}/internal/**", "!${base-path}/internal/cli/**", "!${base-path}/internal/config/**", "!${base-path}/internal/classifier/**", "!${base-path}/internal/agent/**", "!${base-path}/internal/triage/**", "!${base-path}/internal/llm/**"]
          deny:
            - {pkg: github.com/evalgate/evalgate/eval, desc: shared packages know no product}
            - {pkg: github.com/evalgate/evalgate/engine, desc: shared packages know no product}
            - {pkg: github.com/evalgate/evalgate/internal/classifier, desc: shared packages know no product}
            - {pkg: github.com/evalgate/evalgate/internal/agent, desc: shared packages know no product}
            - {pkg: github.com/evalgate/evalgate/internal/triage, desc: shared packages know no product}
        github:
          files: ["!**/internal/githubrunner/**"]
          deny:
            - {pkg: github.com/sethvargo/go-githubactions, desc: go through internal/githubrunner to keep case text out of workflow commands}

formatters:
  enable: [gofmt]
