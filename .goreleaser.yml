version: 2
project_name: kubectl-operator

builds:
  - main: ./cmd/kubectl-operator
    env: [CGO_ENABLED=0]
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]
    flags: [-trimpath]
    mod_timestamp: "{{ .CommitTimestamp }}"
    ldflags:
      - -s -w
      - -X {{ .ModulePath }}/internal/version.gitVersion=v{{ .Version }}
      - -X {{ .ModulePath }}/internal/version.gitCommit={{ .FullCommit }}
      - -X {{ .ModulePath }}/internal/version.gitCommitTime={{ .CommitDate }}
      - -X {{ .ModulePath }}/internal/version.gitTreeState={{ .GitTreeState }}

archives:
  - formats: [tar.gz]
    format_overrides:
      - goos: windows
        formats: [zip]

checksum:
  name_template: checksums.txt

release:
  github:
    owner: kubectl-operator
    name: kubectl-operator
