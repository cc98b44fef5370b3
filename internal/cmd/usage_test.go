package cmd_test

import (
	"errors"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/kubectl-operator/kubectl-operator/internal/cmd"
	"github.com/kubectl-operator/kubectl-operator/internal/ui"
)

var _ = DescribeTable("A wrong command line is a usage error, before any kubeconfig is read", func(line, want string) {
	var out, errOut strings.Builder
	screen := ui.New(strings.NewReader(""), &out, &errOut)
	root := cmd.NewRoot(screen)
	root.SetArgs(append(strings.Fields(line), "--kubeconfig", "absent"))
	err := root.Execute()
	Expect(errors.As(err, new(*cmd.UsageError))).To(BeTrue(), "got %v", err)
	screen.Error(err)
	Expect(errOut.String()).To(ContainSubstring(want))
	Expect(out.String()).To(BeEmpty())
},
	Entry(nil, "instal app --channel x", "did you mean install?"),
	Entry(nil, "instal --help", "did you mean install?"),
	Entry(nil, "help catalog lst", "did you mean list?"),
	Entry(nil, "olmv0 catalog remov x -h", "did you mean remove?"),
	Entry(nil, "completion powershel", "did you mean powershell?"),
	Entry(nil, "catalog frobnicate", "commands: add, list, remove"),
	Entry(nil, "--bogus", "unknown flag: --bogus"),
	Entry(nil, "create operant", "did you mean operand?"),
	Entry(nil, "install", "PACKAGE is missing"),
	Entry(nil, "install app --chanel x", "did you mean --channel?"),
	Entry(nil, "install app --dry-run server", "--dry-run=VALUE"),
	Entry(nil, "install app --dry-run=yes", "none, client, server"),
	Entry(nil, "install app -v banana", "neither a version"),
	Entry(nil, "install app -a sometimes", "Manual, Automatic"),
	Entry(nil, "install app --install-mode SingleNamespace", "SingleNamespace=NS"),
	Entry(nil, "install app -w a --install-mode OwnNamespace", "cannot be combined"),
	Entry(nil, "install app -w Team_A", "not a namespace name"),
	Entry(nil, "install app --env DEBUG", "NAME=VALUE"),
	Entry(nil, "install app --catalog a/b/c", "NAMESPACE/NAME"),
	Entry(nil, "install app --skip-preflight=nope", "the checks are"),
	Entry(nil, "install app --with-operand Widget --wait=false", "running operator"),
	Entry(nil, "install app --timeout 30", "with its unit"),
	Entry(nil, "upgrade", "--all"),
	Entry(nil, "upgrade app --all", "--all"),
	Entry(nil, "upgrade --all -v 1.0.0", "cannot be combined"),
	Entry(nil, "upgrade app --version=", "it is empty"),
	Entry(nil, "upgrade app --steps 0", "1 or more"),
	Entry(nil, "approve -v 1.0.0", "needs a PACKAGE"),
	Entry(nil, "uninstall app -s keep", "abort, ignore, delete"),
	Entry(nil, "list --contexts=,", "one or more contexts"),
	Entry(nil, "list --contexts a --all-contexts", "cannot be combined"),
	Entry(nil, "list --contexts a --context b", "cannot be combined"),
	Entry(nil, "list --all-contexts --token t", "cannot be combined"),
	Entry(nil, "upgrade app --contexts a,b", "did you mean --context?"),
	Entry(nil, "debug --all-contexts --fix", "cannot be combined"),
	Entry(nil, "olmv1 debug --contexts a --save x", "cannot be combined"),
	Entry(nil, "olmv1 get extensoin", "did you mean extension?"),
	Entry(nil, "olmv1 install extensoin app", "did you mean extension?"),
	Entry(nil, "olmv1 install app --versio 1", "did you mean --version?"),
	Entry(nil, "olmv1 create catalog hub", "IMAGE is missing"),
	Entry(nil, "olmv1 create catalogs Hub example.com/hub:1", "cannot name a catalog"),
	Entry(nil, "olmv1 create catalog hub example.com/hub", "needs a tag"),
	Entry(nil, "olmv1 update catalog hub --priority 3000000000", "32 bits"),
	Entry(nil, "olmv1 update catalog hub --available maybe", "true, false"),
	Entry(nil, "olmv1 update catalog hub --source-poll-interval-minutes 30m", "number of minutes"),
	Entry(nil, "olmv1 update catalog hub --source-poll-interval-minutes -2", "number of minutes"),
	Entry(nil, "olmv1 update catalogs hub --labels tier", "tier=VALUE"),
	Entry(nil, "olmv1 update catalog hub --labels a=b,tier=go/ld", `"tier=go/ld" is not a label`),
	Entry(nil, "olmv1 delete catalog", "either a NAME or --all"),
	Entry(nil, "olmv1 delete catalogs hub -a", "either a NAME or --all"),
	Entry(nil, "olmv1 get catalogs -l a=(", "--selector"),
	Entry(nil, "olmv1 debug app --fix --yes", "no repairs for OLM v1"),
	Entry(nil, "olmv1 debug --from a --save b", "cannot be combined"),
	Entry(nil, "olmv1 search x --from-catalog . --selector a=b", "cannot be combined"),
	Entry(nil, "olmv1 search x --from-catalog . --catalog-selector a=b", "cannot be combined"),
	Entry(nil, "graph app -o svg", "dot, mermaid"),
	Entry(nil, "list -o xml", "the formats are"),
	Entry(nil, "list -o jsonpath={.items", "unclosed"),
)
