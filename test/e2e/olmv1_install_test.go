package e2e_test

import (
	"fmt"
	"net/http"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	ocv1 "github.com/operator-framework/operator-controller/api/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-operator/kubectl-operator/test/bridge"
	. "github.com/kubectl-operator/kubectl-operator/test/e2e/harness"
	"github.com/kubectl-operator/kubectl-operator/test/fixture"
)

var _ = Describe("olmv1 install", Label("olmv1"), func() {
	var s *Scenario
	var widget fixture.CRDBuilder
	BeforeEach(func() {
		s = NewV1Scenario()
		widget = s.CRD("Widget")
	})

	It("shows the installer's permissions, grants them with consent, and is safe to repeat", func() {
		binding := fmt.Sprintf(`{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: looks},
			roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: view}, subjects: [{kind: Group, name: %s}]}`, s.Name("team"))
		app := s.Package("app", fixture.Owns(widget), fixture.Examples(widget.Object("sample", `{size: 1}`)), fixture.ConfigMap("settings"), fixture.Manifest(binding),
			fixture.ClusterRole(s.Name("reader"), fixture.Rule("", "nodes", "get")), fixture.ClusterPermissions(fixture.Rule("", "secrets", "list"))).
			Channel("stable", "1.0.0", "1.1.0").Channel("fast", "2.0.0")
		s.Serve(app)
		home := app.Name + "-system"

		admin := s.NewAdmin()
		Expect(runV1(s.As(admin), "install", app.Name)).To(FailWith("Allow secrets: list, cluster-wide", "Allow deployments.apps: create, in namespace "+home, "--yes"))
		Expect(runV1(s.As(admin), "install", app.Name, "--dry-run", "All")).To(Pass(Stdout(fmt.Sprintf("extension %q created (dry run)", app.Name)), Stderr(app.CSV("2.0.0"))))
		Expect(runV1(s.As(admin), "install", app.Name, "--dry-run", "-o", "yaml")).To(Pass(Stdout("kind: Namespace", "kind: ClusterRoleBinding", "kind: ClusterExtension")))
		Expect(writesOf(admin)).To(BeEmpty())
		rehearsals := func() (count int) {
			for _, request := range admin.Requests() {
				if strings.Contains(request.URI, "clusterextensions?dryRun=All") {
					count++
				}
			}
			return count
		}
		for flag, submitted := range map[string]int{"--dry-run": 0, "--dry-run All": 1, "--dry-run=All": 1} {
			before := rehearsals()
			Expect(runV1(s.As(admin), append([]string{"install", app.Name, "-n", s.Namespace}, strings.Fields(flag)...)...)).To(Pass())
			Eventually(rehearsals).Should(Equal(before+submitted), flag)
		}

		Expect(s.StartOnTerminal("olmv1", "install", app.Name, "-v", "1.*").Answer("Grant these permissions?", "y").Wait().Plain()).
			To(Pass(Stdout(extensionLine(app.Name, "created"), fmt.Sprintf("operator %q created", app.Name))))
		expectExtension(s, app.Name, "1.1.0")
		Expect(s.Extension(app.Name).Spec).To(And(HaveField("Namespace", home), HaveField("Source.Catalog.Version", "1.x")))
		for _, rule := range installerRules(s, app.Name) {
			Expect([][]string{rule.Verbs, rule.APIGroups, rule.Resources}).NotTo(ContainElement(ContainElement(BeElementOf("*", "escalate"))))
		}
		for _, denied := range [][]string{{"get", "secrets", "-A"}, {"delete", "clusterroles/admin"}, {"create", "deployments", "-n", "default"}} {
			Expect(s.Kubectl(append([]string{"auth", "can-i", "--as", "system:serviceaccount:" + home + ":" + app.Name + "-installer"}, denied...)...)).To(ExitWith(1, Stdout("no")))
		}

		Expect(runV1(s.As(admin), "install", app.Name, "-v", "1.x")).To(Pass(Stdout(extensionLine(app.Name, "unchanged"))))
		Expect(writesOf(admin)).To(BeEmpty())
		Expect(runV1(s, "install", app.Name, "-v", "2.0.0", "-y")).To(FailWith("already exists", "version: 1.x → 2.0.0", "olmv1 upgrade"))
		Expect(runV1(s, "wait", app.Name, "-v", "~1.1")).To(Pass(Stdout("ready", app.CSV("1.1.0"))))
		Expect(runV1(s, "wait", app.Name, "-v", "2.x", "--timeout", "2s")).To(FailWith("timed out", "in place of 1.1.0"))
		Expect(runV1(s, "list", "--no-headers").Rows()).To(ContainElement(ContainElements(app.Name, home, "1.1.0", "Ready")))

		Expect(runV1(s, "create", "operand", app.Name)).To(Pass(Stdout("Widget", "sample")))
		Expect(runV1(s, "create", "operand", app.Name, "Widget", "--set", "spec.size=4")).To(Pass(Stdout(`widget "sample" created`)))
		Expect(runV1(s, "list-operands", app.Name, "-o", "jsonpath={.items[*].metadata.namespace}")).To(Pass(Stdout(s.Namespace)))
	})

	It("takes the long form with the user's own account, and the suggested namespace in the short one", func() {
		app := s.Package("app").Channel("stable", "1.0.0", "1.1.0").Channel("fast", "2.0.0")
		tenant := s.Package("tenant", fixture.SuggestedNamespace(s.Name("asked"))).Channel("stable", "1.0.0")
		catalog, name := s.Serve(app, tenant), s.Name("mine")
		long := []string{"install", "extensions", name, "-p", app.Name, "-n", s.Namespace}
		Expect(runV1(s, append(long, "-s", "nobody")...)).To(FailWith(`has no ServiceAccount "nobody"`))
		Expect(runV1(s, "install", "extension", name)).To(ExitWith(2, Stderr("--package-name")))

		long = append(long, "-s", s.InstallerAccount(), "-c", "stable", "--labels", "team=data", "-l", ocv1.MetadataNameLabel+"="+catalog.Name, "--crd-upgrade-safety-enforcement", "None")
		var previewed ocv1.ClusterExtension
		runV1(s, append(long, "--dry-run=All", "-o", "json")...).Decode(&previewed)
		Expect(previewed.Spec.Source.Catalog).To(HaveField("Channels", []string{"stable"}))
		Expect(s.Extension(name)).To(BeNil())
		Expect(runV1(s, long...)).To(Pass(StdoutShould(Equal(extensionLine(name, "created")))))
		expectExtension(s, name, "1.1.0")
		Expect(runV1(s, "get", "extension", "-l", "team=data").Rows()).To(HaveExactElements(
			HaveExactElements("NAME", "INSTALLED", "BUNDLE", "VERSION", "SOURCE", "TYPE", "INSTALLED", "PROGRESSING", "AGE", "PROBLEM"),
			HaveExactElements(name, app.CSV("1.1.0"), "1.1.0", "Catalog", "True", "True", Not(BeEmpty()))))
		Expect(runV1(s, "get", "extension", name, "-o", "jsonpath={.kind}")).To(Pass(StdoutShould(Equal("ClusterExtension"))))
		Expect(runV1(s, "wait", app.Name)).To(Pass(Stdout(name)))

		Expect(s.WithEnv("EXPERIMENTAL_USE_OLMV1_APIS=on").Run("install", tenant.Name, "--yes")).To(Pass())
		Expect(s.Extension(tenant.Name).Spec.Namespace).To(Equal(s.Name("asked")))
		Expect(runV1(s, "get", "extensions", "-o", "jsonpath={.kind}")).To(Pass(StdoutShould(Equal("ClusterExtensionList"))))
		Expect(s.WithEnv("EXPERIMENTAL_USE_OLMV1_APIS=on").Run("approve", "x")).To(ExitWith(2, Stderr("kubectl operator olmv0 approve x")))
		Expect(s.WithEnv("EXPERIMENTAL_USE_OLMV1_APIS=on").Run("get", "operators", "-A")).To(ExitWith(2, Stderr("kubectl operator olmv0 get operators -A")))
		Expect(s.WithEnv("EXPERIMENTAL_USE_OLMV1_APIS=on").Run("catalog", "list")).To(ExitWith(2, Stderr("olmv0 catalog list", "kubectl operator get catalogs")))
		Expect(s.WithEnv("EXPERIMENTAL_USE_OLMV1_APIS=on").Run("olmv0", "list")).To(Pass(Stderr("No resources found in")))

		Expect(runV1(s, "delete", "extensions", "--all")).To(Pass(Stdout(extensionLine(name, "deleted"), extensionLine(tenant.Name, "deleted"))))
		Expect(s.Get(s.InstallerAccount(), &corev1.ServiceAccount{})).To(BeTrue())
		Expect(runV1(s, "delete", "extension", "-a")).To(Pass(Stderr("no extension")))
	})

	It("refuses what OLM would retry for ever, with nothing created", Label(StagesFaults), func() {
		own := fixture.InstallModes(v1alpha1.InstallModeTypeOwnNamespace)
		needy := s.Package("needy").Channel("stable", "1.0.0", "1.1.0", "2.0.0").Version("2.0.0", fixture.RequiresPackage("base", ">=1.0.0")).Version("1.1.0", own)
		local := s.Package("local", own).Channel("stable", "1.0.0")
		odd := s.Package("odd").Channel("stable", "1.0.0", "2.0.0", "3.0.0").Version("3.0.0", fixture.OwnsAPIService(s.Group, "Metric")).Version("2.0.0", fixture.UnsupportedManifest("limits"))
		lost := s.Package("lost", fixture.MissingBundleImage()).Channel("stable", "1.0.0")
		twin := s.Package("twin").Channel("stable", "1.0.0")
		gadget := s.CRD("Gadget")
		holder, rival := s.Package("holder", fixture.Owns(widget)).Channel("stable", "1.0.0"), s.Package("rival", fixture.Owns(widget, gadget)).Channel("stable", "1.0.0")
		first, second := s.Serve(needy, local, odd, lost, twin, holder, rival), s.ServeAs("second", 0, twin)
		s.CreateExtension(holder.Name)
		s.AwaitExtension(holder.Name, "1.0.0")
		s.Create(gadget.Definition())

		admin := s.NewAdmin()
		install := func(args ...string) Result {
			return runV1(s.As(admin), append([]string{"install", "--yes"}, args...)...)
		}
		Expect(install(needy.Name + "x")).To(FailWith("no catalog offers", "did you mean "+needy.Name))
		Expect(install(needy.Name, "-v", "^3")).To(FailWith(`no version "^3"`, "2.0.0, 1.1.0, 1.0.0"))
		Expect(install(needy.Name, "-c", "stabel")).To(FailWith("did you mean stable"))
		Expect(install(needy.Name, "-v", "soon")).To(ExitWith(2, Stderr("neither a version")))
		Expect(install(needy.Name)).To(FailWith("has dependencies", "newest version that would work is 1.0.0"))
		Expect(install(local.Name)).To(FailWith("AllNamespaces", "needs OLM v0", "olmv0 install "+local.Name))
		Expect(install(local.Name, "-c", "stable", "-v", "1.0.0")).To(FailWith("olmv0 install " + local.Name + " --channel stable --version 1.0.0"))
		Expect(install(local.Name, "--watch-namespace", s.Namespace)).To(FailWith("no spec.config"))
		Expect(install(twin.Name, "--config-file", s.WriteFile("config.yaml", "watchNamespace: a"))).To(FailWith("no spec.config"))
		Expect(install(odd.Name)).To(FailWith("APIService", "newest version that would work is 1.0.0"))
		Expect(install(lost.Name)).To(FailWith("cannot derive", "-s/--service-account"))
		Expect(install(twin.Name)).To(FailWith("several catalogs", first.Name, second.Name, "--catalog"))
		Expect(install(twin.Name, "--catalog", second.Name, "--dry-run")).To(Pass(Stderr("from catalog " + second.Name)))
		Expect(install(rival.Name)).To(FailWith(fmt.Sprintf("belongs to extension %q", holder.Name), "CRD "+gadget.Name()+" exists, and OLM v1 did not install it"))

		broken := s.CreateClusterCatalog("broken", strings.Replace(first.Image, "@", "-missing@", 1))
		detour := ocv1.MetadataNameLabel + "!=" + broken.Name
		Expect(install(odd.Name, "-v", "1.0.0")).To(FailWith(fmt.Sprintf("catalog %q is not serving", broken.Name), detour))
		Expect(writesOf(admin)).To(BeEmpty())
		Expect(install(odd.Name, "-v", "1.0.0", "--catalog-selector", detour)).To(Pass())
	})

	It("takes back an install that OLM cannot apply, and leaves one whose pods fail", Label(StagesFaults), func() {
		app := s.Package("app", fixture.Owns(widget), fixture.Manifest(`{apiVersion: v1, kind: Service, metadata: {name: portless}}`)).Channel("stable", "1.0.0")
		crashing := s.Package("crashing", fixture.CrashingOperator("out of luck")).Channel("stable", "1.0.0")
		s.Serve(app, crashing)
		crash := s.Start("olmv1", "install", crashing.Name, "--yes")

		Expect(runV1(s, "install", app.Name, "--yes")).To(And(FailWith("portless", "Clean up"), StdoutShould(Not(ContainSubstring("extension")))))
		Expect(s.Extension(app.Name)).To(BeNil())
		Eventually(remainsOf).WithArguments(s, app.Name).Should(BeEmpty())
		Expect(hasNamespace(s, app.Name+"-system")).To(BeFalse())

		Expect(crash.Wait()).To(FailWith("CrashLoopBackOff", "olmv1 debug "+crashing.Name))
		Expect(runV1(s, "get", "extension", crashing.Name)).To(Pass(Stdout("Deployment " + crashing.Deployment())))
	})

	It("keeps a new CRD that has gained an object when it takes an install back", Label(StagesFaults), func() {
		gadget := s.CRD("Gadget")
		app := s.Package("app", fixture.Owns(widget, gadget), fixture.Manifest(`{apiVersion: v1, kind: Service, metadata: {name: portless}}`)).Channel("stable", "1.0.0")
		s.Serve(app)
		deletion := bridge.HoldFirst(func(r *http.Request) bool {
			return r.Method == http.MethodDelete && strings.Contains(r.URL.Path, "/clusterextensions/")
		})
		behind, _ := s.Faulty(deletion.Fault)
		install := behind.Start("olmv1", "install", app.Name, "--yes")
		Eventually(deletion.Reached()).Should(BeClosed())
		data := s.CreateOperand(widget, "data", `{size: 3}`)
		deletion.Release()

		Expect(install.Wait()).To(FailWith("portless", "Clean up"))
		Expect(s.Extension(app.Name)).To(BeNil())
		Eventually(remainsOf).WithArguments(s, app.Name).Should(ConsistOf(HaveSuffix("/" + widget.Name())))
		Expect(s.Exists(data)).To(BeTrue())
		Expect(data.GetDeletionTimestamp()).To(BeNil())
	})
})
