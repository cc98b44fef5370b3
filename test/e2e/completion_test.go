package e2e_test

import (
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	ocv1 "github.com/operator-framework/operator-controller/api/v1"

	. "github.com/kubectl-operator/kubectl-operator/test/e2e/harness"
	"github.com/kubectl-operator/kubectl-operator/test/fixture"
)

// withOwnBin puts ~/bin first on PATH.
func withOwnBin(s *Scenario) *Scenario {
	GinkgoHelper()
	return s.WithEnv("PATH=" + s.StartProgram("sh", "-c", `mkdir ~/bin && printf %s ~/bin:"$PATH"`).Wait().Stdout)
}

// withCompleter links the completer into a directory of the scenario's own, since all specs share the plugin's.
func withCompleter(s *Scenario) *Scenario {
	GinkgoHelper()
	s = withOwnBin(s)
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

// expectTab presses again after too short an answer, since a busy machine can miss the deadline.
func expectTab(s *Scenario, line string, want ...string) {
	GinkgoHelper()
	var words []string
	Eventually(func() int {
		words = tab(s, line)
		return len(words)
	}).WithTimeout(time.Minute).Should(BeNumerically(">=", len(want)), line)
	Expect(words).To(HaveExactElements(want), line)
}

var _ = Describe("Completion", Label("completion"), func() {
	It("offers through kubectl what the cluster has, as far as the line allows", func() {
		s := NewScenario()
		widget := s.CRD("Widget")
		app := s.Package("app", fixture.Owns(widget), fixture.Examples(widget.Object("small", "{}"))).
			Channel("stable", "1.0.0", "1.9.0", "1.10.0").Channel("fast", "1.10.0", "2.0.0").DefaultChannel("stable")
		addon := s.Package("addon").Channel("stable", "1.0.0")
		own, global := s.Publish(app), s.Global().PublishAs("global", fixture.Catalog(addon))
		s.InstallPinned(own, app.Name, app.CSV("1.0.0"), OnChannel("stable"))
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
			{"debug --contexts hanging ", ""},
			{"create operand ", "APP"},
			{"create operand APP ", "Widget"},
			{"create operand APP Widget/", "Widget/small"},
			{"catalog remove ", "OWN"},
			{"uninstall APP", "APP"},
			{"uninstall --context hanging ", ""},
			{"install --context refusing ", ""},
			{"install --context prompting ", ""},
		} {
			expectTab(shell, names.Replace(each[0]), strings.Fields(names.Replace(each[1]))...)
		}
		Expect(s.CSVNames()).To(ConsistOf(app.CSV("1.0.0")), "nothing was run")
		Expect(shell.StartProgramOnTerminal("sh", "-c", `kubectl __completeNoDesc operator install --context prompting ''; echo finished`).Wait()).
			To(Pass(Stdout("finished"), StdoutShould(Not(ContainSubstring("Password")))))

		By("pressing Tab in bash")
		// The first line stands in for the bash-completion package, which few test machines have.
		profile := s.WriteFile("bashrc", `_init_completion() { words=("${COMP_WORDS[@]}") cword=$COMP_CWORD cur=${COMP_WORDS[COMP_CWORD]}; }
source <(kubectl completion bash)
PS1='ready> '`)
		bash := shell.StartProgramOnTerminal("bash", "--rcfile", profile, "-i")
		bash.AwaitOutput("ready> ")
		Eventually(func() string {
			// Ctrl-U clears the line of an earlier try, which may have missed the deadline.
			return bash.Type("\x15kubectl operator upgra\ta\t--chan\tf\t").Result().Plain().Stdout
		}).WithPolling(3 * time.Second).Should(ContainSubstring("kubectl operator upgrade " + app.Name + " --channel fast"))

		By("asking once for the packages, and again only for a word that none continues")
		user := s.NewAdmin()
		counted := linked.As(user)
		expectTab(counted, "install ap", app.Name)
		cold := len(user.Requests())
		expectTab(counted, "describe ad", addon.Name)
		Expect(user.Requests()).To(HaveLen(cold))
		expectTab(counted, "install new")
		Eventually(user.Requests).Should(HaveLen(cold + 1))

		By("offering only what the user may see")
		expectTab(linked.As(s.NewTenant()), "upgrade "+app.Name+" -v ", "1.10.0", "1.9.0")
		expectTab(linked.As(s.NewUser("nobody")), "uninstall ap")

		Expect(shell.Run("completion", "uninstall", "--dir", "bin")).To(Pass(Stdout("deleted")))
		Expect(shell.Kubectl("__completeNoDesc", "operator", "insta").Stdout).To(Equal(":0\n"))
	})

	It("offers what OLM v1 has, whose commands also reach many clusters", Label("contexts"), func() {
		s := NewV1Scenario()
		widget := s.CRD("Widget")
		app := s.Package("app", fixture.Owns(widget), fixture.Examples(widget.Object("small", "{}"))).
			Channel("stable", "1.0.0", "1.9.0", "1.10.0").Channel("fast", "1.10.0", "2.0.0")
		addon := s.Package("addon").Channel("stable", "1.0.0")
		first, second := s.ServeAs("first", 0, app), s.ServeAs("second", 0, addon)
		s.CreateExtension(app.Name, AtVersion("1.9.0"), func(extension *ocv1.ClusterExtension) {
			extension.Name, extension.Spec.Source.Catalog.Channels = s.Name("mine"), []string{"stable"}
		})
		s.AwaitExtension(s.Name("mine"), "1.9.0")
		set := newContextSet(withCompleter(s))
		set.live("here", s.Namespace)
		set.live("there", "default")
		set.hanging("refusing").Close()
		shell := set.use()

		names := strings.NewReplacer("APP", app.Name, "ADDON", addon.Name, "FIRST", first.Name, "SECOND", second.Name, "MINE", s.Name("mine"),
			"LABEL", ocv1.MetadataNameLabel, "ACCOUNT", s.InstallerAccount())
		for _, each := range [][2]string{
			{"install ", "extension ADDON APP"},
			{"install --catalog FIRST a", "APP"},
			{"describe -l LABEL=SECOND ", "ADDON"},
			{"install APP -l LABEL=f", "LABEL=FIRST"},
			{"install APP --channels stable,", "stable,fast"},
			{"install extension new -p APP -c fast -v ", "2.0.0 1.10.0"},
			{"install APP -s adm", "ACCOUNT"},
			{"upgrade ", "MINE"},
			{"uninstall a", "APP"},
			{"upgrade APP -v ", "1.10.0"},
			{"update extension MINE -c fast -v ", "2.0.0 1.10.0"},
			{"update extension MINE -c f", "fast"},
			{"wait MINE -v ", "1.10.0 1.9.0 1.0.0"},
			{"delete extensions ", "MINE"},
			{"update catalog ", "FIRST SECOND"},
			{"create operand MINE ", "Widget"},
			{"install --context refusing a", ""},
		} {
			expectTab(shell, "olmv1 "+names.Replace(each[0]), strings.Fields(names.Replace(each[1]))...)
		}
		switched := shell.WithEnv("EXPERIMENTAL_USE_OLMV1_APIS=on")
		expectTab(switched, "uninstall ", s.Name("mine"))
		expectTab(switched, "olmv0 uninstall ")

		listed := shell.Run("olmv1", "list", "--outdated", "--all-contexts")
		Expect(listed).To(FailWith("context refusing: ", "1 of 3 contexts failed"))
		Expect(listed.Rows()).To(ConsistOf(ContainElements("CONTEXT", "NEWEST"), ContainElements("here", "1.10.0"), ContainElements("there", "1.10.0")))
		Expect(shell.Run("olmv1", "debug", "--contexts", "there,here", "-o", "jsonpath={.operators[*].context}")).To(Pass(StdoutShould(Equal("there here"))))
	})
})
