package e2e_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	ocv1 "github.com/operator-framework/operator-controller/api/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	. "github.com/kubectl-operator/kubectl-operator/test/e2e/harness"
)

var _ = Describe("compatibility", Label("compat", "olmv1"), func() {
	It("runs a script for OLM v1, from create catalog to delete catalog", func() {
		RequireTestCluster("it deletes every extension and catalog")
		s := NewV1Scenario()
		kindOf := func(result Result) string {
			GinkgoHelper()
			var object metav1.TypeMeta
			Expect(result).To(Pass())
			result.Decode(&object)
			return object.Kind
		}
		app := s.Package("app").Channel("stable", "1.0.0", "1.1.0").Channel("fast", "1.1.0", "1.10.0").DefaultChannel("stable")
		tool := s.Package("tool").Channel("stable", "0.1.0")
		gold, spare, extension := s.Name("gold"), s.Name("a-spare"), s.Name("extension")
		image := s.PushCatalog(gold, app, tool).Image

		By("creating catalogs")
		Expect(runV1(s, "get", "catalog")).To(findNothing("No resources found"))
		Expect(runV1(s, "create", "catalog", gold, image, "--dry-run", "All")).To(printExactly("catalog %q created (dry run)", gold))
		Expect(kindOf(runV1(s, "create", "catalog", gold, image, "--dry-run=All", "-o", "yaml"))).To(Equal("ClusterCatalog"))
		Expect(runV1(s, "create", "catalog", gold, image, "--image", image+"-overridden", "--priority", "10", "--labels", "tier=gold", "--cleanup-timeout", "30s")).
			To(printExactly("catalog %q created", gold))
		Expect(runV1(s, "create", "catalog", spare, image, "--available", "false", "--priority", "20", "--source-poll-interval-minutes", "30", "--labels", "tier=spare,team=a")).
			To(printExactly("catalog %q created", spare))
		Expect(clusterCatalogNamed(s, spare).Spec.Source.Image.PollIntervalMinutes).To(HaveValue(Equal(30)))
		catalogColumns := []string{"NAME", "AVAILABILITY", "PRIORITY", "LASTUNPACKED", "SERVING", "AGE"}
		goldRow := HaveExactElements(gold, "Available", "10", anAge, "True", anAge)
		Expect(leadingCells(runV1(s, "get", "catalogs"), catalogColumns...)).To(HaveExactElements(goldRow, ContainElements(spare, "Unavailable", "20")))
		Expect(leadingCells(runV1(s, "get", "catalog", "-l", "tier=gold"), catalogColumns...)).To(ConsistOf(goldRow))
		Expect(kindOf(runV1(s, "get", "catalog", "-o", "json"))).To(Equal("ClusterCatalogList"))
		Expect(kindOf(runV1(s, "get", "catalog", gold, "-o", "yaml"))).To(Equal("ClusterCatalog"))

		By("searching them")
		Expect(leadingCells(runV1(s, "search", "catalogs", "--catalogd-namespace", "olmv1-system", "--timeout", "2m"), "PACKAGE", "CATALOG", "PROVIDER", "CHANNELS")).
			To(Equal([][]string{{app.Name, gold, "Example", "fast,stable"}, {tool.Name, gold, "Example", "stable"}}))
		Expect(leadingCells(runV1(s, "search", "catalog", "--catalog", gold, "--package", app.Name, "--list-versions"), "PACKAGE", "CATALOG", "PROVIDER", "VERSION")).
			To(Equal([][]string{{app.Name, gold, "Example", "1.10.0"}, {app.Name, gold, "Example", "1.1.0"}, {app.Name, gold, "Example", "1.0.0"}}))
		Expect(runV1(s, "search", "catalog", "--package", tool.Name, "-o", "yaml")).To(Pass(Stdout("schema: olm.package\n", "schema: olm.channel\n", "schema: olm.bundle\n")))

		By("installing an extension")
		Expect(runV1(s, "get", "extension")).To(findNothing("No resources found"))
		install := []string{
			"install", "extension", extension, "-p", app.Name, "-n", s.Namespace, "-s", s.InstallerAccount(), "-c", "stable", "-v", "1.0.0", "-l", "tier=gold",
			"--labels", "team=a,tier=test", "--upgrade-constraint-policy", "SelfCertified", "--crd-upgrade-safety-enforcement", "None", "--cleanup-timeout", "30s",
		}
		Expect(runV1(s, append(install, "--dry-run", "All")...)).To(printExactly("extension %q created (dry run)", extension))
		Expect(kindOf(runV1(s, append(install, "--dry-run", "All", "-o", "json")...))).To(Equal("ClusterExtension"))
		Expect(s.Extension(extension)).To(BeNil())
		Expect(runV1(s, install...)).To(printExactly("extension %q created", extension))
		Expect(s.Extension(extension)).To(And(
			HaveField("ObjectMeta.Labels", And(HaveKeyWithValue("team", "a"), HaveKeyWithValue("tier", "test"))),
			HaveField("ObjectMeta.ManagedFields", ContainElement(HaveField("Manager", "kubectl-operator"))),
			HaveField("Spec.Namespace", s.Namespace), HaveField("Spec.ServiceAccount.Name", s.InstallerAccount()),
			HaveField("Spec.Install.Preflight.CRDUpgradeSafety.Enforcement", ocv1.CRDUpgradeSafetyEnforcementNone),
			HaveField("Spec.Source.Catalog", Equal(&ocv1.CatalogFilter{
				PackageName: app.Name, Version: "1.0.0", Channels: []string{"stable"}, UpgradeConstraintPolicy: ocv1.UpgradeConstraintPolicySelfCertified,
				Selector: &metav1.LabelSelector{MatchLabels: map[string]string{"tier": "gold"}},
			}))))

		By("installing as older releases did")
		Expect(runV1(s, "install", tool.Name, "-n", s.Namespace, "--yes")).To(Pass(Stdout(`operator "` + tool.Name + "\" created\n")))
		extensionColumns := []string{"NAME", "INSTALLED BUNDLE", "VERSION", "SOURCE TYPE", "INSTALLED", "PROGRESSING", "AGE"}
		extensionRow := HaveExactElements(extension, app.CSV("1.0.0"), "1.0.0", "Catalog", "True", "True", anAge)
		Expect(leadingCells(runV1(s, "get", "extensions"), extensionColumns...)).To(HaveExactElements(extensionRow, ContainElement(tool.Name)))
		Expect(leadingCells(runV1(s, "get", "extension", "-l", "team=a"), extensionColumns...)).To(ConsistOf(extensionRow))
		Expect(kindOf(runV1(s, "get", "extension", "-o", "yaml"))).To(Equal("ClusterExtensionList"))
		Expect(kindOf(runV1(s, "get", "extension", extension, "-o", "json"))).To(Equal("ClusterExtension"))
		Expect(runV1(s, "uninstall", tool.Name)).To(Pass(Stdout(`deleted operator "` + tool.Name + "\"\n")))

		By("updating the extension")
		update := []string{"update", "extension", extension, "-v", "1.1.0", "--labels", "tier="}
		Expect(runV1(s, append(update, "--dry-run", "All")...)).To(printExactly("extension %q updated (dry run)", extension))
		Expect(kindOf(runV1(s, append(update, "--dry-run", "All", "-o", "yaml")...))).To(Equal("ClusterExtension"))
		Expect(runV1(s, update...)).To(printExactly("extension %q updated", extension))
		Expect(s.Extension(extension)).To(And(HaveField("Status.Install.Bundle.Version", "1.1.0"),
			HaveField("Spec.Source.Catalog.Channels", ConsistOf("stable")), HaveField("ObjectMeta.Labels", And(HaveKey("team"), Not(HaveKey("tier"))))))
		Expect(runV1(s, "update", "extension", extension, "-v", "1.1.0", "--ignore-unset=false")).To(printExactly("extension %q updated", extension))
		Expect(s.Extension(extension).Spec.Source.Catalog).
			To(Equal(&ocv1.CatalogFilter{PackageName: app.Name, Version: "1.1.0", UpgradeConstraintPolicy: ocv1.UpgradeConstraintPolicyCatalogProvided}))
		Expect(runV1(s, "update", "extension", extension)).To(printExactly("extension %q unchanged", extension))

		By("updating a catalog")
		update = []string{"update", "catalog", spare, "--source-poll-interval-minutes", "-1", "--labels", "team="}
		Expect(runV1(s, append(update, "--dry-run", "All")...)).To(printExactly("catalog %q updated (dry run)", spare))
		Expect(runV1(s, update...)).To(printExactly("catalog %q updated", spare))
		Expect(clusterCatalogNamed(s, spare)).To(And(HaveField("Spec.Priority", BeEquivalentTo(20)), HaveField("Spec.Source.Image.PollIntervalMinutes", BeNil()),
			HaveField("ObjectMeta.Labels", And(HaveKey("tier"), Not(HaveKey("team"))))))
		Expect(runV1(s, "update", "catalog", spare, "--image", image, "--available", "false", "--ignore-unset=false")).To(printExactly("catalog %q updated", spare))
		Expect(clusterCatalogNamed(s, spare).Spec.Priority).To(BeZero())

		By("deleting")
		Expect(runV1(s, "delete", "extension", extension, "--all")).To(ExitWith(2))
		Expect(runV1(s, "delete", "extension", extension, "--dry-run", "All")).To(printExactly("extension %q deleted (dry run)", extension))
		Expect(kindOf(runV1(s, "delete", "extension", extension, "--dry-run", "All", "-o", "json"))).To(Equal("ClusterExtension"))
		Expect(runV1(s, "delete", "extension", "-a")).To(printExactly("extension %q deleted", extension))
		Expect(s.Extension(extension)).To(BeNil())
		Expect(runV1(s, "delete", "catalog", spare, "--dry-run", "All")).To(printExactly("catalog %q deleted (dry run)", spare))
		Expect(runV1(s, "delete", "catalog", spare)).To(printExactly("catalog %q deleted", spare))
		Expect(runV1(s, "delete", "catalog", "-a")).To(printExactly("catalog %q deleted", gold))
		Expect(runV1(s, "get", "catalog")).To(findNothing("No resources found"))
		for _, noun := range []string{"extension", "catalog"} {
			Expect(runV1(s, "delete", noun, "--all")).To(Pass(StdoutShould(BeEmpty())))
		}
	})
})
