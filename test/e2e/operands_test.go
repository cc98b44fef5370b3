package e2e_test

import (
	"fmt"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/spf13/pflag"

	"github.com/kubectl-operator/kubectl-operator/pkg/action"
	. "github.com/kubectl-operator/kubectl-operator/test/e2e/harness"
	"github.com/kubectl-operator/kubectl-operator/test/fixture"
)

var _ = Describe("operands", Label("operands"), func() {
	var s *Scenario
	BeforeEach(func() { s = NewScenario() })

	It("lists each once, within the group's scope, whatever the CSV's phase", func() {
		widget, policy := s.CRD("Widget").Versions("v1", "v2"), s.CRD("Policy").ClusterScoped()
		app := s.Package("app", fixture.Owns(widget, policy)).Channel("stable", "1.0.0")
		a, b := s.In(s.NewNamespace("a")), s.In(s.NewNamespace("b"))
		s.CreateOperatorGroup("two", a.Namespace, b.Namespace)
		s.InstallPinned(s.Publish(app), app.Name, app.CSV("1.0.0"))
		Expect(s.Run("list-operands", app.Name)).To(Pass(StdoutShould(BeEmpty()), Stderr("No resources found")))
		Expect(s.Run("list-operands", app.Name, "-o", "json")).To(Pass(StdoutShould(MatchJSON(`{"apiVersion": "v1", "kind": "List", "items": []}`))))
		Expect(s.Run("list-operands", app.Name+"x")).To(FailWith("did you mean " + app.Name))

		b.CreateOperand(widget, "second", `{}`)
		a.CreateOperand(widget, "first", `{}`)
		s.CreateOperand(policy, "everywhere", `{}`)
		outside := s.CreateOperand(widget, "outside", `{}`)
		s.CreateOperatorGroup("breaks-the-csv")
		s.AwaitCSV(app.CSV("1.0.0"), "Failed")

		Expect(s.Run("list-operands", app.Name).Rows()).To(HaveExactElements(
			Equal([]string{"APIVERSION", "KIND", "NAMESPACE", "NAME", "AGE"}),
			ContainElements(s.Group+"/v1", "Policy", "everywhere"),
			ContainElements(s.Group+"/v2", "Widget", a.Namespace, "first"),
			ContainElements(s.Group+"/v2", "Widget", b.Namespace, "second")))

		By("asking the Go API")
		GinkgoT().Setenv("KUBECONFIG", a.Kubeconfig())
		configuration, flags := &action.Configuration{}, pflag.NewFlagSet("program", pflag.ContinueOnError)
		configuration.BindFlags(flags)
		Expect(flags.Parse([]string{"-n", s.Namespace})).To(Succeed())
		Expect(configuration.Load()).To(Succeed())
		Expect(action.NewOperatorListOperands(configuration).Run(s.Ctx, app.Name)).To(HaveField("Items", HaveLen(3)))

		By("piping into kubectl delete")
		Expect(s.WithStdin(s.Run("list-operands", app.Name, "-o", "json").Stdout).Kubectl("delete", "-f", "-")).To(Pass())
		a.CreateOperand(widget, "third", `{}`)
		Expect(a.WithStdin(s.Run("list-operands", app.Name, "-o", "yaml").Stdout).Kubectl("delete", "-f", "-")).To(Pass(Stdout("third")))
		Expect(s.Run("list-operands", app.Name)).To(Pass(StdoutShould(BeEmpty())))
		Expect(s.Exists(outside)).To(BeTrue())
	})

	It("creates them from examples, with the types of the schema", func() {
		widget := s.CRD("Widget").Schema(`{properties: {size: {type: integer, maximum: 9}, tag: {type: string}, paused: {type: boolean}}}`)
		policy, cluster := s.CRD("Policy").ClusterScoped(), s.CRD("Cluster")
		app := s.Package("app", fixture.Owns(widget, policy, cluster), fixture.InitializationResource(cluster.Object("main", `{first: true}`)),
			fixture.Examples(widget.Object("sample", `{size: 1, tag: a}`), policy.Object(s.Name("default"), `{}`))).Channel("stable", "1.0.0")
		s.Publish(app)
		spec := func(in *Scenario, name string) Result {
			return in.Kubectl("get", widget.Name(), name, "-o", "jsonpath={.spec}")
		}

		Expect(s.Run("install", app.Name, "--with-operand", "Gadget")).To(FailWith(`no kind "Gadget"`, "Widget"))
		expectBare(s)
		install := []string{"install", app.Name, "--with-operand", "cluster", "--with-operand", "Policy"}
		Expect(s.Run(install...)).To(Pass(Stdout(`cluster "main" created`, fmt.Sprintf("policy %q created", s.Name("default")))))
		Expect(s.Run(install...)).To(Pass(Stdout(`cluster "main" unchanged`)))
		Expect(s.Run("create", "operand", app.Name).Rows()).To(ContainElements(
			ContainElements("Cluster", "main", "initialization-resource"), ContainElements("Widget", "sample", "alm-examples")))

		create := func(in *Scenario, flags ...string) Result {
			return in.Run(append([]string{"create", "operand", app.Name, "widgets"}, flags...)...)
		}
		typed := []string{"--name", "typed", "--set", "spec.size=3", "--set", "spec.tag=10", "--set", "spec.paused=true"}
		Expect(create(s, typed...)).To(Pass(Stdout(`widget "typed" created`)))
		Expect(spec(s, "typed")).To(Pass(StdoutShould(MatchJSON(`{"size": 3, "tag": "10", "paused": true}`))))
		Expect(create(s, typed...)).To(Pass(Stdout("unchanged")))
		Expect(create(s, "--name", "typed")).To(FailWith("already exists"))

		Expect(create(s, "--set", "spec.size=big")).To(FailWith("type integer"))
		Expect(create(s, "--set", "spec.sise=1")).To(FailWith("did you mean size?"))
		Expect(create(s, "--set", "spec.size=10", "--dry-run=server")).To(FailWith("less than or equal to 9"))
		Expect(create(s.WithStdin("spec: {sise: 1}"), "-f", "-")).To(FailWith(`unknown field "spec.sise"`))
		Expect(create(s.WithStdin("metadata: {namespace: far}"), "-f", "-", "-n", s.Namespace)).To(FailWith(`the file says namespace "far"`))
		Expect(create(s, "--dry-run", "-o", "yaml")).To(Pass(Stdout("name: sample", "namespace: "+s.Namespace)))
		Expect(spec(s, "sample")).To(FailWith("not found"))

		By("working from a watched namespace, with a file")
		team := s.In(s.NewNamespace("team"))
		file := s.WriteFile("values.yaml", "spec:\r\n  size: 5\r\n")
		Eventually(func() Result { return create(team, "-f", file) }).Should(Pass())
		Expect(spec(team, "sample")).To(Pass(StdoutShould(MatchJSON(`{"size": 5, "tag": "a"}`))))
	})
})
