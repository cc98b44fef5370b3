name: Checks

on:
  push:
    branches: [main]
  pull_request:
  workflow_call:

permissions:
  contents: read

jobs:
  checks:
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
          cache-dependency-path: "**/go.sum"
      - name: Set up micromamba, which spares compiling Kubernetes and the linters
        uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - name: Cache the test cluster's programs
        uses: actions/cache@v4
        with:
          path: ~/.cache/kubectl-operator-test
          key: programs-${{ runner.arch }}-${{ hashFiles('test/tools/*/go.mod', 'test/cluster/tools/*.go', 'hack/tools/*/go.mod', 'hack/actionlint', 'hack/goreleaser') }}
          restore-keys: programs-${{ runner.arch }}-
      - name: Allow the user namespaces that the test cluster runs in
        run: sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      - run: .ci/run
      - name: Compile for the other systems of a release
        run: for os in darwin windows; do GOOS=$os go vet ./cmd/... || exit; done
