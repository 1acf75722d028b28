version: 2
project_name: evalgate

builds:
  - &build
    id: evalgate
    main: ./cmd/evalgate
    binary: evalgate
    env: [CGO_ENABLED=0]
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]
    flags: [-trimpath]
    ldflags: ["-s -w -X github.com/evalgate/evalgate/internal/console.version={{ .Tag }}"]
    mod_timestamp: "{{ .CommitTimestamp }}"
  - <<: *build
    id: action
    main: ./cmd/eval
    binary: evalgate-action
  - <<: *build
    id: triage
    main: ./action/triage
    binary: evalgate-triage

archives:
  - id: evalgate
    ids: [evalgate]
    name_template: "evalgate_{{ .Version }}_{{ .Os }}_{{ .Arch }}"
    formats: [tar.gz]
    format_overrides:
      - {goos: windows, formats: [zip]}
  # The Action's two programs, which action/install.sh fetches by these names.
  - id: action
    ids: [action]
    name_template: "evalgate-action_{{ .Os }}_{{ .Arch }}"
    formats: [binary]
  - id: triage
    ids: [triage]
    name_template: "evalgate-triage_{{ .Os }}_{{ .Arch }}"
    formats: [binary]

checksum:
  name_template: checksums.txt

git:
  ignore_tags: [v0, v1, v2] # they move

release:
  prerelease: auto
