version: 2
project_name: kubectl-operator

builds:
  - main: ./cmd/kubectl-operator
    env: [CGO_ENABLED=0]
    # On one line, which `make release-snapshot TARGETS=...` replaces.
    targets: [linux_amd64, linux_arm64, darwin_amd64, darwin_arm64, windows_amd64]
    # Trimming changes every compiled package, so only a snapshot can share the cache of `make build`.
    flags: ["-trimpath={{ not .IsSnapshot }}"]
    mod_timestamp: "{{ .CommitTimestamp }}"
    ldflags:
      - -s -w
      - -X {{ .ModulePath }}/internal/version.gitVersion=v{{ .Version }}
      - -X {{ .ModulePath }}/internal/version.gitCommit={{ .FullCommit }}
      - -X {{ .ModulePath }}/internal/version.gitCommitTime={{ .CommitDate }}
      - -X {{ .ModulePath }}/internal/version.gitTreeState={{ .GitTreeState }}

# Download scripts rely on these names, and on tar.gz for Windows too.
archives:
  - name_template: "{{ .ProjectName }}_v{{ .Version }}_{{ .Os }}_{{ .Arch }}"
    formats: [tar.gz]
    files: [LICENSE, README.md]

checksum:
  name_template: checksums.txt

krews:
  - name: operator
    homepage: https://github.com/{{ envOrDefault "GITHUB_REPOSITORY" "kubectl-operator/kubectl-operator" }}
    url_template: https://github.com/{{ envOrDefault "GITHUB_REPOSITORY" "kubectl-operator/kubectl-operator" }}/releases/download/{{ .Tag }}/{{ .ArtifactName }}
    short_description: Manage the operators of OLM v0 and v1
    description: |
      Finds, installs, pins, upgrades, debugs and removes the operators that the
      Operator Lifecycle Manager manages. It reads the catalog's upgrade graph,
      checks what it can before the first write, and waits until the operator runs.
    caveats: |
      For tab completion, run this once:
        kubectl operator completion install
      Before you uninstall the plugin, undo that:
        kubectl operator completion uninstall
    # krew's own index has another plugin of this name, so the manifest goes with the release.
    skip_upload: true

release:
  prerelease: auto
  extra_files:
    - glob: dist/krew/operator.yaml
