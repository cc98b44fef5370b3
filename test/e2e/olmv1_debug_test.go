package e2e_test

import (
	"os"
	"path/filepath"
	"slices"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	ocv1 "github.com/operator-framework/operator-controller/api/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	. "github.com/kubectl-operator/kubectl-operator/test/e2e/harness"
	"github.com/kubectl-operator/kubectl-operator/test/fixture"
)

func v1DebugLater(s *Scenario, args ...string) Result {
	GinkgoHelper()
	return debugLater(s, append([]string{"olmv1", "debug"}, args...)...)
}

func v1DebugFinds(s *Scenario, code string, args ...string) debugFinding {
	GinkgoHelper()
	return debugAwait(code, "error", func() Result { return v1DebugLater(s, args...) })
}

// fromCatalogs keeps an extension clear of the catalogs that a spec breaks.
func fromCatalogs(catalogs ...*ClusterCatalog) func(*ocv1.ClusterExtension) {
	among := metav1.LabelSelectorRequirement{Key: ocv1.MetadataNameLabel, Operator: metav1.LabelSelectorOpIn}
	for _, catalog := range catalogs {
		among.Values = append(among.Values, catalog.Name)
	}
	return func(extension *ocv1.ClusterExtension) {
		extension.Spec.Source.Catalog.Selector = &metav1.LabelSelector{MatchExpressions: []metav1.LabelSelectorRequirement{among}}
	}
}

func installedAs(account string) func(*ocv1.ClusterExtension) {
	return func(extension *ocv1.ClusterExtension) { extension.Spec.ServiceAccount.Name = account } //nolint:staticcheck // The running release requires it.
}

var _ = Describe("olmv1 debug", Label(StagesFaults), func() {
	It("tells apart all that OLM v1 retries for ever", func() {
		RequireTestCluster("it counts every finding of the cluster")
		s := NewV1Scenario()
		one := func(base string, options ...fixture.Option) *fixture.PackageBuilder {
			return s.Package(base, options...).Channel("stable", "1.0.0")
		}
		gadget, gizmo := s.CRD("Gadget"), s.CRD("Gizmo")
		plain, tied, hidden := one("plain"), one("tied"), one("hidden")
		orphan := s.Package("orphan").Channel("stable", "1.0.0", "2.0.0")
		leaping := s.Package("leaping").Channel("stable", "1.0.0", "2.0.0", "3.0.0")
		narrowing := s.Package("narrowing", fixture.Owns(gizmo.Schema(`{type: object, properties: {size: {type: integer}}}`))).
			Channel("stable", "1.0.0", "2.0.0").Version("2.0.0", fixture.Owns(gizmo.Schema(`{type: object, properties: {size: {type: string}}}`)))
		refused := []struct {
			code, says string
			pkg        *fixture.PackageBuilder
		}{
			{"extension-has-dependencies", "olm.package.required", one("needy", fixture.RequiresPackage(plain.Name, ">=1.0.0"))},
			{"extension-mode-unsupported", "OwnNamespace", one("local", fixture.InstallModes(v1alpha1.InstallModeTypeOwnNamespace))},
			{"extension-feature-unsupported", "webhookDefinitions", one("hooked", fixture.Owns(s.CRD("Hook")), fixture.Webhook(s.CRD("Hook")))},
			{"extension-feature-unsupported", "apiServiceDef", one("aggregated", fixture.OwnsAPIService("api."+s.Group, "Thing"))},
			{"extension-owner-conflict", gadget.Name(), one("rival", fixture.Owns(gadget))},
			{"extension-pull-failed", "unknown", one("lost", fixture.MissingBundleImage())},
			{"extension-bundle-invalid", "LimitRange", one("odd", fixture.UnsupportedManifest("limits"))},
			{"extension-failing", "Not_A_Name", one("misnamed", fixture.ConfigMap("Not_A_Name"))},
			{"operator-pod-stuck", "out of cheese", one("crashing", fixture.CrashingOperator("out of cheese"))},
			{"deprecated", "use another", one("old").Deprecate("use another")},
		}
		contents := []fixture.Content{plain, tied, orphan, leaping, narrowing}
		for _, each := range refused {
			contents = append(contents, each.pkg)
		}
		hub, mirror := s.Serve(contents...), s.ServeAs("mirror", 0, tied)
		off := s.CreateClusterCatalog("off", s.PushCatalog(s.Name("off"), hidden).Digest, func(c *ocv1.ClusterCatalog) { c.Spec.AvailabilityMode = ocv1.AvailabilityModeUnavailable })
		broken := s.CreateClusterCatalog("broken", Registry()+"/absent:"+s.ID)
		s.Create(gadget.Definition())
		s.Create(&corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Name: "weak"}})

		finding := func(code, object string, says ...string) OmegaMatcher {
			return And(HaveField("Code", code), HaveField("Object.Name", HavePrefix(object)), debugSays(says...))
		}
		named := func(base string) func(*ocv1.ClusterExtension) {
			return func(extension *ocv1.ClusterExtension) { extension.Name = s.Name(base) }
		}
		for _, pkg := range []string{leaping.Name, narrowing.Name} {
			s.CreateExtension(pkg, fromCatalogs(hub), AtVersion("1.0.0"))
		}
		for pkg, version := range map[string]string{leaping.Name: "3.0.0", narrowing.Name: "2.0.0"} {
			extension := s.AwaitExtension(pkg, "1.0.0")
			s.Update(extension, func() { AtVersion(version)(extension) })
		}
		s.CreateExtension(plain.Name, fromCatalogs(hub), named("future"), AtVersion("9.x"))
		s.CreateExtension(orphan.Name, fromCatalogs(hub), named("nameless"), AtVersion("1.0.0"), installedAs(s.Name("nameless")+"-installer"))
		s.CreateExtension(plain.Name, fromCatalogs(hub), named("weak"), installedAs("weak"))
		s.CreateExtension(plain.Name, fromCatalogs(hub), named("homeless"), func(e *ocv1.ClusterExtension) { e.Spec.Namespace = s.Name("nowhere") })
		s.CreateExtension(plain.Name, fromCatalogs(hub, broken))
		s.CreateExtension(tied.Name, fromCatalogs(hub, mirror))
		s.CreateExtension(hidden.Name, fromCatalogs(off))
		expected := []OmegaMatcher{
			finding("extension-no-successor", leaping.Name, "3.0.0", leaping.CSV("1.0.0")+" is installed"),
			finding("extension-crd-unsafe", narrowing.Name, gizmo.Name()),
			finding("extension-no-match", s.Name("future"), "9.x"),
			finding("extension-account-missing", s.Name("nameless"), "-installer"),
			finding("extension-forbidden", s.Name("weak"), "forbidden"),
			finding("extension-namespace-missing", s.Name("homeless"), s.Name("nowhere")),
			And(finding("cluster-catalog-failing", broken.Name, "unknown"), debugExplains("extension-catalog-unusable")),
			finding("extension-catalogs-tie", tied.Name, mirror.Name),
			finding("extension-no-match", hidden.Name, "switched off: "+off.Name),
			finding("cluster-catalog-disabled", off.Name),
		}
		for _, each := range refused {
			s.CreateExtension(each.pkg.Name, fromCatalogs(hub))
			expected = append(expected, finding(each.code, each.pkg.Name, each.says))
		}
		var findings []debugFinding
		Eventually(func() []debugFinding {
			findings = debugFindings(v1DebugLater(s))
			return findings
		}).WithPolling(2 * time.Second).Should(ConsistOf(expected))

		By("following its advice")
		about := func(object string) debugFinding {
			return findings[slices.IndexFunc(findings, func(f debugFinding) bool { return f.Object.Name == object })]
		}
		Expect(s.StartProgram("sh", "-c", about(s.Name("nameless")).Fix.Commands[0]+" --yes").Wait()).To(Pass())
		debugPaste(s, about(off.Name))
		s.AwaitExtension(s.Name("nameless"), "1.0.0")
		debugPaste(s, about(s.Name("homeless")))
		s.AwaitExtension(hidden.Name, "1.0.0")
		v1DebugFinds(s, "extension-account-missing", s.Name("homeless"))
		Expect(s.Run("olmv1", "get", "catalogs")).To(Pass(Stderr("catalog " + broken.Name + " does not load")))

		By("making no more requests for many extensions than for one")
		requests := func(base string, args ...string) int {
			user := s.NewUser(base)
			s.GrantEverywhere(user, fixture.Rule("*", "*", "get", "list"))
			Expect(s.As(user).Run(append([]string{"olmv1", "debug"}, args...)...)).To(ExitWith(3, Not(Stdout("skipped"))))
			Expect(user.Requests()).NotTo(ContainElement(HaveField("URI", ContainSubstring("secrets"))))
			return len(user.Requests())
		}
		// The one more is for the namespaces, which only a missing account calls for.
		Expect(requests("all")).To(Equal(requests("one", leaping.Name) + 1))
	})

	It("draws a healthy chain, replays it, and sees OLM v1 itself stop", func() {
		const secret = "hunter2-do-not-share"
		s := NewV1Scenario()
		app := s.Package("app", fixture.EditCSV(func(csv *v1alpha1.ClusterServiceVersion) {
			container := &csv.Spec.InstallStrategy.StrategySpec.DeploymentSpecs[0].Spec.Template.Spec.Containers[0]
			container.Env = append(container.Env, corev1.EnvVar{Name: "KEY", Value: secret})
		})).Channel("stable", "1.0.0")
		hub := s.Serve(app)
		extension := s.CreateExtension(app.Name, fromCatalogs(hub), func(e *ocv1.ClusterExtension) {
			e.Name, e.Annotations = s.Name("mine"), map[string]string{corev1.LastAppliedConfigAnnotation: secret}
		})
		var live Result
		Eventually(func() Result {
			live = s.Run("olmv1", "debug", app.Name, "--save", "snapshot.json")
			return live
		}).Should(Pass(StdoutShould(MatchRegexp(
			`^\S+ as extension mine-\S+ in namespace \S+\n  ✓ ClusterCatalog +catalog-\S+ +Serving\n  ✓ ClusterExtension .*Succeeded.*\n  ✓ Deployment .*\n  ✓ Pod .*Running\n\nNo errors \(1 operator`))))
		Expect(os.ReadFile(filepath.Join(s.Home, "snapshot.json"))).NotTo(ContainSubstring(secret))
		for _, version := range []string{"olmv0", "olmv1"} {
			Expect(s.WithEnv("KUBECONFIG=/absent").Run(version, "debug", extension.Name, "--from", "snapshot.json")).To(Pass(StdoutShould(Equal(live.Stdout))))
		}
		Expect(s.Run("olmv1", "debug", "-n", s.Namespace)).To(Pass(StdoutShould(Equal(live.Stdout))))
		Expect(s.Run("olmv1", "debug", app.Name+"x")).To(FailWith("did you mean " + app.Name))
		Expect(s.Run("olmv1", "debug", app.Name, "-n", "default")).To(FailWith(`in namespace "default"`))
		Expect(s.Run("debug", app.Name)).To(FailWith("olmv1 debug " + app.Name))

		By("skipping what the user may not read")
		reader := s.NewUser("reader")
		s.GrantEverywhere(reader, fixture.Rule(ocv1.GroupVersion.Group, "clusterextensions", "list"))
		Expect(s.As(reader).Run("olmv1", "debug", app.Name)).To(Pass(Stdout("? ClusterCatalog", "? Deployment", "rules skipped")))

		By("stopping operator-controller")
		s.Pause(OperatorController)
		s.Update(extension, func() { AtVersion("1.x")(extension) })
		Expect(v1DebugFinds(s, "operator-controller-down", app.Name)).To(debugExplains("extension-ignored"))
		Expect(s.Client.Delete(s.Ctx, extension)).To(Succeed())
		Expect(v1DebugFinds(s, "operator-controller-down", app.Name)).To(debugExplains("extension-terminating"))

		By("stopping catalogd")
		s.Pause(Catalogd)
		Expect(s.Client.Delete(s.Ctx, hub.Object())).To(Succeed())
		Expect(debugFindings(v1DebugLater(s, app.Name))).To(ContainElement(And(HaveField("Code", "catalogd-down"), debugExplains("cluster-catalog-terminating"))))
	})
})
