package cmd_test

import (
	"os"
	"path/filepath"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/kubectl-operator/kubectl-operator/internal/cmd"
)

const tabKubeconfig = `
contexts: [{name: staging, context: {}}, {name: prod-eu, context: {}}, {name: prod-us, context: {}}]
users: [{name: alice, user: {}}]
`

const tabCatalog = `
{"schema": "olm.package", "name": "app", "defaultChannel": "stable"}
{"schema": "olm.channel", "package": "app", "name": "stable", "entries": [{"name": "app.v1.9.0"}, {"name": "app.v1.10.0", "replaces": "app.v1.9.0"}]}
{"schema": "olm.channel", "package": "app", "name": "old", "entries": [{"name": "app.v1.9.0"}]}
{"schema": "olm.channel", "package": "app", "name": "$(reboot)", "entries": [{"name": "app.v1.9.0"}]}
{"schema": "olm.bundle", "package": "app", "name": "app.v1.9.0", "image": "example.com/app:1", "properties": [{"type": "olm.package", "value": {"packageName": "app", "version": "1.9.0"}}]}
{"schema": "olm.bundle", "package": "app", "name": "app.v1.10.0", "image": "example.com/app:2", "properties": [{"type": "olm.package", "value": {"packageName": "app", "version": "1.10.0"}}]}
`

var _ = Describe("Tab", func() {
	DescribeTable("has a deliberate answer for every argument and flag", func(v1 string) {
		GinkgoT().Setenv("EXPERIMENTAL_USE_OLMV1_APIS", v1)
		var undecided []string
		for _, command := range everyCommand() {
			undecided = append(undecided, cmd.Undecided(command)...)
		}
		Expect(strings.Join(undecided, "\n")).To(BeEmpty(), "add them to tab_sources.go")
	}, Entry("with OLM v0 on top", ""), Entry("with OLM v1 on top", "on"))

	// The last word is cobra's directive: 0 offers files, 4 none, 2 more adds no space, and 32 more keeps the order.
	DescribeTable("completes without a cluster", func(line, want string) {
		home := GinkgoT().TempDir()
		Expect(os.WriteFile(filepath.Join(home, "config"), []byte(tabKubeconfig), 0o600)).To(Succeed())
		Expect(os.WriteFile(filepath.Join(home, "catalog.json"), []byte(tabCatalog), 0o600)).To(Succeed())
		GinkgoT().Setenv("HOME", home)
		GinkgoT().Setenv("KUBECONFIG", filepath.Join(home, "config"))
		Expect(strings.Fields(printed(strings.Split("__completeNoDesc "+line, " ")...))).To(Equal(strings.Fields(want)))
	},
		Entry(nil, "u", "upgrade uninstall :4"),
		Entry(nil, "olmv0 catalog ", "add list remove :4"),
		Entry(nil, "help catalog r", "remove :4"),
		Entry(nil, "install app --chan", "--channel :4"),
		Entry(nil, "install app -a ", "Manual Automatic :36"),
		Entry(nil, "install app -v nonsense --dry-run=s", "server :4"),
		Entry(nil, "install app --wait=f", "false :4"),
		Entry(nil, "install app --install-mode Si", "SingleNamespace= :6"),
		Entry(nil, "install app --skip-preflight=rbac,r", ":4"),
		Entry(nil, "install app --skip-preflight=all,r", "all,rbac :4"),
		Entry(nil, "install app --config-file ", ":0"),
		Entry(nil, "install app ", ":4"),
		Entry(nil, "install ", ":4"),
		Entry(nil, "list -o js", "json jsonpath= :4"),
		Entry(nil, "graph app -o m", "mermaid :4"),
		Entry(nil, "list --context p", "prod-eu prod-us :4"),
		Entry(nil, "list --kubeconfig ~/absent --context ", ":4"),
		Entry(nil, "list --user ", "alice :4"),
		Entry(nil, "describe --from-catalog ~/catalog.json ", "app :4"),
		Entry(nil, "describe --from-catalog ~/catalog.json app --channel ", "stable old :36"),
		Entry(nil, "describe --from-catalog ~/catalog.json app --version ", "1.10.0 1.9.0 :4"),
		Entry(nil, "graph --from-catalog ~/catalog.json app -c old --to ", "1.9.0 :4"),
		Entry(nil, "graph --from-catalog ~/catalog.json other --to ", ":4"),
	)

	DescribeTable("is what the completer's name asks for", func(argv, want []string, completing bool) {
		args, isRequest := cmd.Arguments(argv)
		Expect(args).To(Equal(want))
		Expect(isRequest).To(Equal(completing))
	},
		Entry(nil, []string{"/bin/kubectl_complete-operator", "uninstall", "app"}, []string{"__complete", "uninstall", "app"}, true),
		Entry(nil, []string{"kubectl_complete-operator.EXE"}, []string{"__complete", ""}, true),
		Entry(nil, []string{"kubectl-operator", "__complete", ""}, []string{"__complete", ""}, true),
		Entry(nil, []string{"kubectl-operator", "list"}, []string{"list"}, false),
	)

	DescribeTable("has a script for the binary's own name", func(shell, registration string) {
		Expect(printed("completion", shell)).To(ContainSubstring(registration))
		Expect(printed("completion", shell, "--no-descriptions")).To(ContainSubstring("__completeNoDesc"))
	},
		Entry(nil, "bash", "-F __start_kubectl-operator kubectl-operator"),
		Entry(nil, "zsh", "#compdef kubectl-operator"),
		Entry(nil, "fish", "complete -c kubectl-operator"),
		Entry(nil, "powershell", "-CommandName 'kubectl-operator'"),
	)
})
