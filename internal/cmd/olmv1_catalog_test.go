package cmd_test

import (
	"errors"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/kubectl-operator/kubectl-operator/internal/cmd"
	"github.com/kubectl-operator/kubectl-operator/internal/ui"
)

var _ = DescribeTable("olmv1 refuses before it connects",
	func(line, cause string) {
		root := cmd.NewRoot(ui.New(strings.NewReader(""), GinkgoWriter, GinkgoWriter))
		root.SetArgs(append([]string{"olmv1", "--kubeconfig", "absent"}, strings.Fields(line)...))
		err := root.Execute()
		Expect(err).To(MatchError(ContainSubstring(cause)))
		Expect(errors.As(err, new(*cmd.UsageError))).To(BeTrue())
	},
	Entry(nil, "create catalog hub", "IMAGE is missing"),
	Entry(nil, "create catalogs Hub example.com/hub:1", "cannot name a catalog"),
	Entry(nil, "create catalog hub example.com/hub", "needs a tag"),
	Entry(nil, "update catalog hub --priority 3000000000", "32 bits"),
	Entry(nil, "update catalog hub --available maybe", "true, false"),
	Entry(nil, "update catalog hub --source-poll-interval-minutes 30m", "number of minutes"),
	Entry(nil, "update catalog hub --source-poll-interval-minutes -2", "number of minutes"),
	Entry(nil, "update catalogs hub --labels tier", "tier=VALUE"),
	Entry(nil, "update catalog hub --labels a=b,tier=go/ld", `"tier=go/ld" is not a label`),
	Entry(nil, "delete catalog", "either a NAME or --all"),
	Entry(nil, "delete catalogs hub -a", "either a NAME or --all"),
	Entry(nil, "get catalogs -l a=(", "--selector"),
	Entry(nil, "debug app --fix --yes", "no repairs for OLM v1"),
	Entry(nil, "debug --from a --save b", "cannot be combined"),
)
