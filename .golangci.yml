version: "2"

run:
  timeout: 15m

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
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
    # Dependencies point downward only: each layer is denied those above it.
    depguard:
      rules:
        commands:
          files: ["**/internal/cmd/**"]
          deny:
            - pkg: github.com/kubectl-operator/kubectl-operator/cmd
            - pkg: github.com/kubectl-operator/kubectl-operator/pkg/action
        public-api:
          files: ["**/pkg/action/**"]
          deny:
            - pkg: github.com/kubectl-operator/kubectl-operator/cmd
            - pkg: github.com/kubectl-operator/kubectl-operator/internal/cmd
        ui:
          files: ["**/internal/ui/**"]
          deny:
            - pkg: github.com/kubectl-operator/kubectl-operator/cmd
            - pkg: github.com/kubectl-operator/kubectl-operator/pkg/action
            - pkg: github.com/kubectl-operator/kubectl-operator/internal/cmd
            - pkg: github.com/kubectl-operator/kubectl-operator/internal/action
        complete:
          files: ["**/internal/action/complete/**"]
          deny:
            - pkg: github.com/kubectl-operator/kubectl-operator/cmd
            - pkg: github.com/kubectl-operator/kubectl-operator/pkg/action
            - pkg: github.com/kubectl-operator/kubectl-operator/internal/cmd
            - pkg: github.com/kubectl-operator/kubectl-operator/internal/ui
        olmv0:
          files: ["**/internal/action/olmv0/**"]
          deny:
            - pkg: github.com/kubectl-operator/kubectl-operator/cmd
            - pkg: github.com/kubectl-operator/kubectl-operator/pkg/action
            - pkg: github.com/kubectl-operator/kubectl-operator/internal/cmd
            - pkg: github.com/kubectl-operator/kubectl-operator/internal/ui
            - pkg: github.com/kubectl-operator/kubectl-operator/internal/action/olmv1
        olmv1:
          files: ["**/internal/action/olmv1/**"]
          deny:
            - pkg: github.com/kubectl-operator/kubectl-operator/cmd
            - pkg: github.com/kubectl-operator/kubectl-operator/pkg/action
            - pkg: github.com/kubectl-operator/kubectl-operator/internal/cmd
            - pkg: github.com/kubectl-operator/kubectl-operator/internal/ui
            - pkg: github.com/kubectl-operator/kubectl-operator/internal/action/olmv0
        browse:
          files: ["**/internal/action/browse/**"]
          deny:
            - pkg: github.com/kubectl-operator/kubectl-operator/cmd
            - pkg: github.com/kubectl-operator/kubectl-operator/pkg/action
            - pkg: github.com/kubectl-operator/kubectl-operator/internal/cmd
            - pkg: github.com/kubectl-operator/kubectl-operator/internal/ui
            - pkg: github.com/kubectl-operator/kubectl-operator/internal/action/olmv
        plan:
          files: ["**/internal/plan/**"]
          deny:
            - pkg: github.com/kubectl-operator/kubectl-operator/cmd
            - pkg: github.com/kubectl-operator/kubectl-operator/pkg/action
            - pkg: github.com/kubectl-operator/kubectl-operator/internal/cmd
            - pkg: github.com/kubectl-operator/kubectl-operator/internal/ui
            - pkg: github.com/kubectl-operator/kubectl-operator/internal/action
        diagnose:
          files: ["**/internal/diagnose/**"]
          deny:
            - pkg: github.com/kubectl-operator/kubectl-operator/cmd
            - pkg: github.com/kubectl-operator/kubectl-operator/pkg/action
            - pkg: github.com/kubectl-operator/kubectl-operator/internal/cmd
            - pkg: github.com/kubectl-operator/kubectl-operator/internal/ui
            - pkg: github.com/kubectl-operator/kubectl-operator/internal/action
            - pkg: github.com/kubectl-operator/kubectl-operator/internal/plan
        check-and-operand:
          files: ["**/internal/check/**", "**/internal/operand/**", "**/internal/resolve/**", "**/internal/chart/**"]
          deny:
            - pkg: github.com/kubectl-operator/kubectl-operator/cmd
            - pkg: github.com/kubectl-operator/kubectl-operator/pkg/action
            - pkg: github.com/kubectl-operator/kubectl-operator/internal/cmd
            - pkg: github.com/kubectl-operator/kubectl-operator/internal/ui
            - pkg: github.com/kubectl-operator/kubectl-operator/internal/action
            - pkg: github.com/kubectl-operator/kubectl-operator/internal/plan
            - pkg: github.com/kubectl-operator/kubectl-operator/internal/diagnose
        bundle-and-catalog:
          files: ["**/internal/bundle/**", "**/internal/catalog/**"]
          deny:
            - pkg: github.com/kubectl-operator/kubectl-operator/cmd
            - pkg: github.com/kubectl-operator/kubectl-operator/pkg/action
            - pkg: github.com/kubectl-operator/kubectl-operator/internal/cmd
            - pkg: github.com/kubectl-operator/kubectl-operator/internal/ui
            - pkg: github.com/kubectl-operator/kubectl-operator/internal/action
            - pkg: github.com/kubectl-operator/kubectl-operator/internal/plan
            - pkg: github.com/kubectl-operator/kubectl-operator/internal/diagnose
            - pkg: github.com/kubectl-operator/kubectl-operator/internal/check
            - pkg: github.com/kubectl-operator/kubectl-operator/internal/operand
        kube:
          files: ["**/internal/kube/**"]
          deny:
            - pkg: github.com/kubectl-operator/kubectl-operator/cmd
            - pkg: github.com/kubectl-operator/kubectl-operator/pkg/action
            - pkg: github.com/kubectl-operator/kubectl-operator/internal/cmd
            - pkg: github.com/kubectl-operator/kubectl-operator/internal/ui
            - pkg: github.com/kubectl-operator/kubectl-operator/internal/action
            - pkg: github.com/kubectl-operator/kubectl-operator/internal/plan
            - pkg: github.com/kubectl-operator/kubectl-operator/internal/diagnose
            - pkg: github.com/kubectl-operator/kubectl-operator/internal/check
            - pkg: github.com/kubectl-operator/kubectl-operator/internal/operand
            - pkg: github.com/kubectl-operator/kubectl-operator/internal/bundle
            - pkg: github.com/kubectl-operator/kubectl-operator/internal/catalog
        vocabulary:
          files: ["**/internal/olm/**", "**/internal/advice/**", "!$test"]
          list-mode: lax
          allow: [github.com/kubectl-operator/kubectl-operator/pkg/graph]
          deny:
            - pkg: github.com/kubectl-operator/kubectl-operator
        graph:
          files: ["**/pkg/graph/**", "!$test"]
          deny:
            - pkg: github.com/kubectl-operator/kubectl-operator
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
