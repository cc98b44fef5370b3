version: "2"

run:
  timeout: 15m

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - durationcheck
    - errorlint
    - ginkgolinter
    - gocritic
    - intrange
    - misspell
    - nilerr
    - nolintlint
    - revive
    - unconvert
    - usestdlibvars
    - wastedassign
  settings:
    errcheck:
      exclude-functions:
        - fmt.Fprint
        - fmt.Fprintf
        - fmt.Fprintln
        # These return their receiver, for chaining.
        - (*github.com/kubectl-operator/kubectl-operator/internal/advice.Error).Detail
        - (*github.com/kubectl-operator/kubectl-operator/internal/advice.Error).Try
    ginkgolinter:
      forbid-focus-container: true
    nolintlint:
      require-explanation: true
      require-specific: true
    revive:
      enable-default-rules: true
      rules:
        - name: dot-imports
          disabled: true # Left to staticcheck.
    staticcheck:
      dot-import-whitelist:
        - github.com/onsi/ginkgo/v2
        - github.com/onsi/ginkgo/v2/dsl/core
        - github.com/onsi/ginkgo/v2/dsl/table
        - github.com/onsi/gomega
  exclusions:
    presets: [comments, common-false-positives, std-error-handling]

formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/kubectl-operator/kubectl-operator]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
