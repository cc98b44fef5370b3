package e2e_test

import (
	"fmt"
	"os"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/operator-framework/api/pkg/operators/v1alpha1"

	. "github.com/kubectl-operator/kubectl-operator/test/e2e/harness"
	"github.com/kubectl-operator/kubectl-operator/test/fixture"
)

var _ = Describe("install", Label("install"), func() {
	var s *Scenario
	BeforeEach(func() { s = NewScenario() })

	It("installs the head with the old result lines, and changes nothing when repeated", func() {
		app, _ := publishApp(s, "1.0.0", "1.1.0")

		Expect(s.Run("install", app.Name, "-C")).To(Pass(StdoutShould(Equal(
			fmt.Sprintf("operatorgroup %q created\nsubscription %q created\n", s.Namespace, app.Name) + resultLine(app, "installed", "1.1.0")))))
		expectRunning(s, app.CSV("1.1.0"))
		Expect(s.OperatorGroups()).To(ConsistOf(HaveField("Spec.TargetNamespaces", BeEmpty())))
		Expect(s.Subscription(app.Name)).To(And(havePolicy("Manual"), HaveField("Spec.Config", BeNil()),
			HaveField("ObjectMeta.ManagedFields", ContainElement(HaveField("Manager", "kubectl-operator")))))

		admin := s.NewAdmin()
		Expect(s.As(admin).Run("install", app.Name, "-v", "1.1.0")).To(Pass(StdoutShould(Equal(resultLine(app, "installed", "1.1.0")))))
		Expect(s.As(admin).Run("install", app.Name, "-v", "1.0.0")).To(FailWith("already installed", "at version 1.1.0"))
		Expect(s.As(admin).Run("install", app.Name, "-a", "automatic")).To(FailWith("upgrade " + app.Name + " --approval Automatic"))
		Expect(s.As(admin).Run("install", app.Name, "--env", "A=1")).To(FailWith("another config"))
		Expect(writesOf(admin)).To(BeEmpty())
	})

	It("pins an exact version, whatever its CSV is called, with that version's install modes", func() {
		app := s.Package("app").Channel("stable", "1.0.0", "2.0.0").
			Version("1.0.0", fixture.CSVName(s.Name("legacy")+".9.9"), fixture.InstallModes(fixture.OwnNamespace), fixture.Deprecated("too old")).
			Deprecate("use another").DeprecateChannel("stable", "no more fixes")
		s.Publish(app)

		Expect(s.Run("install", app.Name, "--version", "v1.0.0")).To(Pass(Stdout(resultLine(app, "installed", "1.0.0")),
			Stderr("warning[deprecated]", "too old", "use another", "no more fixes")))
		Expect(s.OperatorGroups()).To(ConsistOf(HaveField("Spec.TargetNamespaces", []string{s.Namespace})))
		expectPinned(s, app.CSV("1.0.0"), app.CSV("2.0.0"))
	})

	It("lets OLM go on from the starting point under Automatic approval", func() {
		app, _ := publishApp(s, "1.0.0", "1.1.0", "1.2.0")
		command := []string{"install", app.Name, "-v", "1.0.0", "-a", "AUTOMATIC"}

		Expect(s.Run(command...)).To(Pass(Stdout(resultLine(app, "installed", "1.0.0")), Stderr("will not stay")))
		Expect(s.Subscription(app.Name)).To(havePolicy("Automatic"))
		Eventually(s.CSVNames).ShouldNot(ContainElement(app.CSV("1.0.0")))
		// OLM can stall for minutes between hops, until the Subscription changes.
		Expect(s.Kubectl("annotate", "subscription", app.Name, "touched=yes")).To(Pass())
		s.AwaitCSV(app.CSV("1.2.0"), "Succeeded")
		Expect(s.Run(command...)).To(Pass(Stdout(resultLine(app, "installed", "1.2.0"))))
	})

	It("chooses channel and version from the graph, and lists the choices otherwise", func() {
		app := s.Package("app").Channel("stable", "1.0.0", "1.1.0", "1.2.0").Channel("fast", "1.2.0", "2.0.0", "3.0.0").Channel("next", "2.0.0")
		s.Publish(app)
		manifest := func(flags ...string) Result {
			return s.Run(append([]string{"install", app.Name, "--dry-run=client", "-o", "yaml"}, flags...)...)
		}

		Expect(manifest("-v", "1.2.0")).To(Pass(Stdout("channel: stable", "startingCSV: "+app.CSV("1.2.0"))))
		Expect(manifest("-v", "3.0.0")).To(Pass(Stdout("channel: fast")))
		Expect(manifest("-v", ">=1.0, <1.2")).To(Pass(Stdout("startingCSV: " + app.CSV("1.1.0"))))
		Expect(s.Run("install", app.Name, "-v", "2.0.0")).To(FailWith("fast, next", "--channel"))
		Expect(s.Run("install", app.Name, "-v", "1.1.1")).To(FailWith("did you mean 1.1.0", "3.0.0, 2.0.0, 1.2.0, 1.1.0, 1.0.0"))
		Expect(s.Run("install", app.Name, "-c", "stable", "-v", "3.0.0")).To(FailWith("channels that have it: fast"))
		Expect(s.Run("install", app.Name, "-c", "stabel")).To(FailWith("did you mean stable?", "fast, next, stable"))
		Expect(s.Run("install", app.Name[1:])).To(FailWith("did you mean " + app.Name))
		expectBare(s)
	})

	It("takes the catalog of highest priority, and lists a tie", func() {
		offer := func(base, version string, priority int) *Catalog {
			return s.PublishAs(base, fixture.Catalog(s.Package("app").Channel("stable", version)), Priority(priority))
		}
		name := s.Name("app")
		low, high := offer("low", "3.0.0", -1), offer("high", "1.0.0", 5)
		Expect(s.Run("install", name, "--dry-run")).To(Pass(Stdout("1.0.0", high.Ref())))

		rival := offer("rival", "2.0.0", 5)
		Expect(s.Run("install", name)).To(And(FailWith(high.Ref(), rival.Ref(), "--catalog"), StderrShould(Not(ContainSubstring(low.Name)))))
		Expect(s.Run("install", name, "--dry-run", "--catalog", rival.Name)).To(Pass(Stdout("2.0.0")))
		Expect(s.Run("install", name, "--dry-run", "--catalog", low.Ref())).To(Pass(Stdout("3.0.0")))
		Expect(s.Run("install", name, "--catalog", "absent")).To(FailWith(`no ready catalog "absent"`, low.Ref()))
		Expect(s.In(s.NewNamespace("far")).Run("install", name, "--catalog", low.Ref())).To(FailWith("no ready catalog"))
		expectBare(s)
	})

	It("passes config to the operator's pods", func() {
		app, _ := publishApp(s, "1.0.0")
		Expect(s.Run("install", app.Name, "--config-file", s.WriteFile("bad.yaml", "nodeSelecter: {a: b}"))).To(FailWith(`unknown field "nodeSelecter"`))
		Expect(s.Run("install", app.Name, "--config-file", "absent.yaml")).To(FailWith("absent.yaml", "no such file"))
		Expect(s.Run("install", app.Name, "--config-file", s.WriteFile("empty.yaml", ""), "--dry-run")).To(Pass(Stderr("is empty")))
		expectBare(s)

		file := s.WriteFile("config.json", "\ufeff{\r\n\"resources\": {},\r\n\"env\": [{\"name\": \"FROM_FILE\", \"value\": \"1\"}]}\r\n")
		Expect(s.Run("install", app.Name, "--config-file", file, "--env", "NO_PROXY=a,b=c")).To(Pass())
		Expect(s.Kubectl("get", "subscription", app.Name, "-o", "jsonpath={.spec.config}")).To(Pass(StdoutShould(MatchJSON(
			`{"env": [{"name": "FROM_FILE", "value": "1"}, {"name": "NO_PROXY", "value": "a,b=c"}]}`))))
		Expect(s.Kubectl("get", "deployment", app.Deployment(), "-o", "jsonpath={..env}")).To(Pass(Stdout("FROM_FILE", "a,b=c")))
	})

	It("prints manifests that kubectl applies, and that approve then completes", func() {
		app := s.Package("app").Channel("stable", "1.0.0", "1.1.0")
		s.Global().Publish(app)
		there, admin := s.In(s.Name("gitops")), s.NewAdmin()
		command := []string{"install", app.Name, "-v", "1.0.0", "-n", there.Namespace, "--create-namespace"}

		Expect(s.As(admin).Run(append(command, "--dry-run=server")...)).To(Pass(Stdout("Create Namespace", "Create Subscription"), Stderr("skipped")))
		manifests := s.As(admin).Run(append(command, "--dry-run=client", "-o", "yaml")...)
		Expect(manifests).To(Pass(StdoutShould(Not(MatchRegexp(`status|creationTimestamp|config|annotations|null|\{\}`)))))
		Expect(writesOf(admin)).To(BeEmpty())

		Expect(s.WithStdin(manifests.Stdout).Kubectl("apply", "--validate=strict", "-f", "-")).To(Pass())
		Expect(there.Run("approve", app.Name, "--version", "1.0.0")).To(Pass(Stdout(resultLine(app, "installed", "1.0.0"))))
		expectRunning(there, app.CSV("1.0.0"))
	})

	It("finishes the job after Ctrl-C and after kill -9", func() {
		RequireTestCluster("it needs a slow operator")
		app := s.Package("app", fixture.SlowOperator(8*time.Second)).Channel("stable", "1.0.0")
		s.Publish(app)
		command := []string{"install", app.Name, "-a", "Automatic"}

		Expect(s.Start(command...).AwaitOutput("Check and approve").Signal(os.Interrupt).Wait()).To(ExitWith(130, Stderr("same command again")))
		Expect(s.Subscription(app.Name)).To(And(HaveField("Spec.InstallPlanApproval", v1alpha1.ApprovalManual),
			HaveField("ObjectMeta.Annotations", HaveKeyWithValue("kubectl-operator.github.io/intended-approval", "Automatic"))))
		s.Start(command...).AwaitOutput("Wait until").Signal(os.Kill).Wait()

		Expect(s.Run(command...)).To(Pass(Stdout(resultLine(app, "installed", "1.0.0"))))
		expectRunning(s, app.CSV("1.0.0"))
		Expect(s.Subscription(app.Name)).To(havePolicy("Automatic"))
	})

	It("shows live steps on a terminal, without colour under NO_COLOR, and reports in JSON", func() {
		app, _ := publishApp(s, "1.0.0")
		live := s.StartOnTerminal("install", app.Name).Wait()
		Expect(live).To(Pass(Stdout("\x1b[32m✓", "waiting for OLM to")))
		Expect(live.Plain()).To(StdoutShould(MatchRegexp(`✓ Wait until \S+ runs \d+s`)))
		Expect(s.WithEnv("NO_COLOR=1").StartOnTerminal("install", app.Name).Wait()).To(Pass(StdoutShould(Not(MatchRegexp(`\x1b\[[0-9;]*m`)))))

		var report struct {
			Outcome, Error string
			Results        []string
		}
		s.Run("install", app.Name, "-o", "json").Decode(&report)
		Expect(report).To(And(HaveField("Outcome", "succeeded"), HaveField("Results", ConsistOf(ContainSubstring("installed csv is")))))
		s.Run("install", app.Name, "-v", "2.0.0", "-o", "json").Decode(&report)
		Expect(report).To(And(HaveField("Outcome", "failed"), HaveField("Error", ContainSubstring("already installed"))))
	})
})
