package cmd_test

import (
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/spf13/cobra"

	"github.com/kubectl-operator/kubectl-operator/internal/cmd"
	"github.com/kubectl-operator/kubectl-operator/internal/ui"
)

// printed runs a command line that must succeed, and returns its standard output.
func printed(args ...string) string {
	GinkgoHelper()
	var out strings.Builder
	root := cmd.NewRoot(ui.New(strings.NewReader(""), &out, GinkgoWriter))
	root.SetOut(&out)
	root.SetErr(GinkgoWriter)
	root.SetArgs(args)
	Expect(root.Execute()).To(Succeed())
	return out.String()
}

// everyCommand returns the root and all that help leads to.
func everyCommand() []*cobra.Command {
	root := cmd.NewRoot(ui.New(strings.NewReader(""), GinkgoWriter, GinkgoWriter))
	root.InitDefaultHelpCmd()
	all := []*cobra.Command{root}
	for i := 0; i < len(all); i++ {
		all = append(all, cmd.Subcommands(all[i])...)
	}
	return all
}

func wordsOf(command *cobra.Command) []string { return strings.Fields(command.CommandPath())[2:] }

var _ = Describe("Help", func() {
	DescribeTable("starts with a one-line purpose, has examples, and ends with kubectl's flags", func(v1 string) {
		GinkgoT().Setenv("EXPERIMENTAL_USE_OLMV1_APIS", v1)
		for _, command := range everyCommand() {
			help := printed(append(wordsOf(command), "--help")...)
			Expect(command.Short).To(MatchRegexp(`^[A-Z].{8,78}[^.]$`), command.CommandPath())
			Expect(help).To(HavePrefix(command.Short + ".\n\n"))
			Expect(help).To(MatchRegexp(`(?s)\nExamples:\n.*  kubectl operator .*\nFlags of kubectl:\n.*--context`), command.CommandPath())
			Expect(printed(append([]string{"help"}, wordsOf(command)...)...)).To(Equal(help))
		}
	}, Entry("with OLM v0 on top", ""), Entry("with OLM v1 on top", "on"))

	It("puts a command's own flags first", func() {
		Expect(printed("install", "-h")).To(MatchRegexp(`(?s)\nFlags:\n.*--watch.*\nFlags of every command:\n.*--timeout.*\nFlags of kubectl:\n.*--namespace.*--as-group`))
	})

	It("groups the root's commands", func() {
		Expect(printed("--help")).To(MatchRegexp(`(?s)\nChange:\n  install .*\nInspect:\n  list .*\nBrowse:\n.*\nOther:\n  completion .*  version `))
	})

	It("keeps the examples of olmv0 true whatever the environment selects", func() {
		Expect(printed("olmv0", "install", "--help")).To(And(ContainSubstring("kubectl operator olmv0 install cert-manager"), Not(ContainSubstring("operator install"))))
	})
})
