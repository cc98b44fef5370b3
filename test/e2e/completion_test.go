package e2e_test

import (
	"os"
	"path/filepath"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	. "github.com/kubectl-operator/kubectl-operator/test/e2e/harness"
	"github.com/kubectl-operator/kubectl-operator/test/fixture"
)

// withCompleter links the completer into a directory of the scenario's own, since all specs share the plugin's.
func withCompleter(s *Scenario) *Scenario {
	GinkgoHelper()
	path := strings.TrimSpace(s.StartProgram("sh", "-c", "echo \"$PATH\"").Wait().Stdout)
	s = s.WithEnv("PATH=" + filepath.Join(s.Home, "bin") + string(os.PathListSeparator) + path)
	Expect(s.Kubectl("operator", "completion", "install", "--dir=~/bin")).To(Pass(Stdout("created"), StderrShould(BeEmpty())))
	return s
}

// tab asks kubectl what a shell would for a line, and returns the words that it offers.
func tab(s *Scenario, line string) []string {
	GinkgoHelper()
	result := s.Kubectl(strings.Split("__completeNoDesc operator "+line, " ")...)
	// These lines on stderr are kubectl's own, and shells drop them.
	Expect(result).To(Pass(StderrShould(MatchRegexp(`^(\[Debug\] .*\n)*Completion ended with directive: ShellCompDirective.*NoFileComp.*\n$`))))
	words := strings.Fields(result.Stdout)
	return words[:len(words)-1]
}

var _ = Describe("Completion", Label("completion"), func() {
	It("offers through kubectl what the cluster has, as far as the line allows", func() {
		s := NewScenario()
		widget := s.CRD("Widget")
		app := s.Package("app", fixture.Owns(widget), fixture.Examples(widget.Object("small", "{}"))).
			Channel("stable", "1.0.0", "1.9.0", "1.10.0").Channel("fast", "1.10.0", "2.0.0").DefaultChannel("stable")
		addon := s.Package("addon").Channel("stable", "1.0.0")
		own, global := s.Publish(app), s.Global().PublishAs("global", fixture.Catalog(addon))
		s.InstallPinned(own, app.Name, app.CSV("1.0.0"))
		s.AwaitPendingPlan(app.CSV("1.9.0"))
		other := s.NewNamespace("other")
		set := newContextSet(s)
		set.live("here", s.Namespace)
		set.live("there", other)
		set.hanging("hanging")
		set.hanging("refusing").Close()
		set.prompting("prompting")
		linked := withCompleter(s)
		set.scenario = linked
		shell := set.use()

		names := strings.NewReplacer("APP", app.Name, "ADDON", addon.Name, "OWN", own.Name, "GLOBAL", global.Name, "HERE", s.Namespace, "OTHER", other)
		for _, each := range [][2]string{
			{"insta", "install"},
			{"install a", "ADDON APP"},
			{"install --catalog OWN ", "APP"},
			{"describe -n OTHER a", "ADDON"},
			{"olmv0 get packages --context there -A ap", "APP"},
			{"install APP --channel ", "stable fast"},
			{"install APP --version ", "2.0.0 1.10.0 1.9.0 1.0.0"},
			{"install APP -c fast --version=", "2.0.0 1.10.0"},
			{"install ADDON --catalog ", "GLOBAL"},
			{"install --catalog HERE/", "HERE/OWN"},
			{"install APP --with-operand ", "Widget"},
			{"install APP -i MultiNamespace=HERE,OTHER", "MultiNamespace=HERE,OTHER"},
			{"list -n other-", "OTHER"},
			{"list --contexts here,h", "here,hanging"},
			{"upgrade ", "APP"},
			{"upgrade --context there ", ""},
			{"upgrade APP -c f", "fast"},
			{"upgrade APP -v ", "1.10.0 1.9.0"},
			{"upgrade APP -c fast -v ", "2.0.0 1.10.0"},
			{"approve ", "APP"},
			{"approve APP -v ", "1.9.0"},
			{"debug --context there a", "APP"},
			{"create operand ", "APP"},
			{"create operand APP ", "Widget"},
			{"create operand APP Widget/", "Widget/small"},
			{"catalog remove ", "OWN"},
			{"uninstall APP", "APP"},
			{"uninstall --context hanging ", ""},
			{"install --context refusing ", ""},
			{"install --context prompting ", ""},
		} {
			Expect(tab(shell, names.Replace(each[0]))).To(HaveExactElements(strings.Fields(names.Replace(each[1]))), each[0])
		}
		Expect(s.CSVNames()).To(ConsistOf(app.CSV("1.0.0")), "nothing was run")

		By("asking once for the packages, and again only for a word that none continues")
		user := s.NewAdmin()
		counted := linked.As(user)
		for range 3 {
			Expect(tab(counted, "install ap")).To(ConsistOf(app.Name))
		}
		Expect(user.Requests()).To(HaveLen(1))
		Expect(tab(counted, "install new")).To(BeEmpty())
		Expect(tab(counted, "install --no-cache ap")).To(ConsistOf(app.Name))
		Expect(user.Requests()).To(HaveLen(3))

		By("offering only what the user may see")
		Expect(tab(linked.As(s.NewTenant()), "upgrade "+app.Name+" -v ")).To(ConsistOf("1.10.0", "1.9.0"))
		Expect(tab(linked.As(s.NewUser("nobody")), "uninstall ap")).To(BeEmpty())

		Expect(shell.Run("completion", "uninstall", "--dir", "bin")).To(Pass(Stdout("deleted")))
		Expect(shell.Kubectl("__completeNoDesc", "operator", "insta").Stdout).To(Equal(":0\n"))
	})
})
