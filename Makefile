# One setting for every build, so that they all share one build cache.
export CGO_ENABLED := 0

# Ginkgo processes for the end-to-end specs; each starts a cluster, of about 1 GB.
PROCS ?= 6
# OLM races with itself, so now and then a spec fails to stage its state. Ginkgo reports each retry.
ATTEMPTS ?= 3

BINDIR ?= $(or $(shell go env GOBIN),$(firstword $(subst :, ,$(shell go env GOPATH)))/bin)

VERSION_PACKAGE := github.com/kubectl-operator/kubectl-operator/internal/version
LDFLAGS = \
	-X $(VERSION_PACKAGE).gitVersion=$(shell git describe --tags --always --dirty 2>/dev/null) \
	-X $(VERSION_PACKAGE).gitCommit=$(shell git rev-parse HEAD 2>/dev/null) \
	-X $(VERSION_PACKAGE).gitCommitTime=$(shell TZ=UTC git log -1 --format=%cd --date=format-local:%Y-%m-%dT%H:%M:%SZ 2>/dev/null) \
	-X $(VERSION_PACKAGE).gitTreeState=$(if $(shell git status --porcelain 2>/dev/null),dirty,clean)

# Without a remote, goreleaser ignores the commit and the tag.
STAND_IN_REMOTE := GIT_CONFIG_COUNT=1 GIT_CONFIG_KEY_0=remote.origin.url GIT_CONFIG_VALUE_0=https://github.com/kubectl-operator/kubectl-operator

.DEFAULT_GOAL := build
.NOTPARALLEL:
.PHONY: help build docs unit e2e faults fuzz test bench lint vet tidy-check demo demo-shell demo-runner
.PHONY: install release-snapshot

help: ## List the targets
	@awk -F ':.*## ' '/^[a-z0-9-]+:.*## / { printf "  %-17s %s\n", $$1, $$2 }' $(MAKEFILE_LIST)

build: ## Build bin/kubectl-operator
	@echo "Building bin/kubectl-operator" >&2
	@go build -ldflags '$(LDFLAGS)' -o bin/kubectl-operator ./cmd/kubectl-operator

install: build ## Install the plugin into BINDIR (default: where `go install` puts programs)
	@mkdir -p "$(BINDIR)"
	install -m 755 bin/kubectl-operator "$(BINDIR)/kubectl-operator"
	@[ "$$(command -v kubectl-operator)" -ef "$(BINDIR)/kubectl-operator" ] || \
		echo "kubectl will not run it until $(BINDIR) is on your PATH, ahead of any other kubectl-operator." >&2

release-snapshot: ## Build the archives and the krew manifest into dist (TARGETS=linux_amd64,... for fewer platforms)
	sed '$(if $(TARGETS),s/^\( *targets:\).*/\1 [$(TARGETS)]/)' .goreleaser.yml | \
		$(if $(shell git remote),,$(STAND_IN_REMOTE)) hack/goreleaser release --config - --snapshot --clean --parallelism 1 --timeout 6h

docs: ## Generate docs/codes.md and docs/commands.md; a unit spec fails when one is out of date
	page=$$(go run ./hack/codes) && printf '%s\n' "$$page" > docs/codes.md
	page=$$(go run ./hack/commands) && printf '%s\n' "$$page" > docs/commands.md

unit: ## Run the specs that need no cluster
	go test ./...
	cd test && go test $$(go list ./... | grep -v '/e2e$$')

e2e: ## Run the end-to-end specs on real OLM (FOCUS=regexp, LABELS=filter, PROCS=n, ATTEMPTS=n, GINKGO_FLAGS=...)
	@cd test && go run ./cluster/prepare
	cd test && go tool ginkgo --procs=$(PROCS) --flake-attempts=$(ATTEMPTS) --timeout=2h $(if $(FOCUS),--focus="$$FOCUS" --fail-on-empty --silence-skips) \
		$(if $(LABELS),--label-filter="$$LABELS") $(GINKGO_FLAGS) ./e2e

faults: ## Kill each change after every write and disturb it in each other way, where make e2e takes a sample
	E2E_ALL_FAULTS=1 $(MAKE) e2e LABELS=faults ATTEMPTS=1

fuzz: ## Search beyond the fuzz targets' seeds (FOCUS=regexp, FUZZTIME=1m for each)
	hack/fuzz "$${FOCUS:-.}" "$${FUZZTIME:-1m}"

test: unit e2e ## Run all specs

bench: build ## Time the plugin on the test cluster (PEER=binary, ROWS=regexp, RUNS=n)
	@go -C test build -o ../bin/ ./bench ./bench/meter
	@bin/bench -peer="$$PEER" -rows="$$ROWS" $(if $(RUNS),-runs=$(RUNS))

lint: ## Run golangci-lint on all code, and actionlint on the workflows
	hack/actionlint .github/workflows/*.yml
	hack/golangci-lint run ./...
	cd test && ../hack/golangci-lint run ./...

vet: ## Run go vet on all code, and on the test cluster for systems that cannot run it
	go vet ./...
	cd test && go vet ./...
	cd test && for os in darwin windows; do GOOS=$$os go vet ./cluster/sandbox || exit; done

tidy-check: ## Check that every module is tidy
	@for module in go.mod test/go.mod test/tools/*/go.mod hack/tools/*/go.mod; do \
		echo "go mod tidy -diff: $$module"; go -C "$$(dirname "$$module")" mod tidy -diff || exit; \
	done

demo: build demo-runner ## Install, list, upgrade and uninstall an operator on a throwaway cluster
	@bin/demo

demo-shell: build demo-runner ## Open a shell on a throwaway cluster (REAL=1 adds real packages)
	@bin/demo -shell $(if $(REAL),-real)

demo-runner:
	@echo "Building bin/demo" >&2
	@go -C test build -o ../bin/demo ./demo
