package e2e_test

import (
	"fmt"
	"regexp"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	. "github.com/kubectl-operator/kubectl-operator/test/e2e/harness"
	"github.com/kubectl-operator/kubectl-operator/test/fixture"
)

var _ = Describe("compatibility", Label("compat"), func() {
	It("runs a script for OLM v0, from catalog add to catalog remove", func() {
		s := NewScenario()
		widget, catalog := s.CRD("Widget"), s.Name("team")
		app := s.Package("app", fixture.Owns(widget), fixture.Described("The App", "All about the app."),
			fixture.Annotation("description", "An app."), fixture.Annotation("repository", "https://example.com/app"),
			fixture.InstallModes(fixture.OwnNamespace, fixture.MultiNamespace, fixture.AllNamespaces)).
			Channel("stable", "1.0.0", "1.1.0").Channel("fast", "1.0.0", "1.1.0", "2.0.0").DefaultChannel("stable")
		local := s.Package("local", fixture.InstallModes(fixture.OwnNamespace)).Channel("stable", "0.1.0")
		image := s.PushCatalog(catalog, app, local, catalogLabels("Team Catalog", "Labeller")).Image
		emptyNamespace := findNothing("No resources found in " + s.Namespace + " namespace.")
		madeByPlugin := HaveField("ObjectMeta.ManagedFields", ContainElement(HaveField("Manager", "kubectl-operator")))

		By("adding a catalog")
		Expect(s.Run("catalog", "list")).To(emptyNamespace)
		Expect(s.Run("catalog", "add", catalog, image, "-p", "The Team", "--cleanup-timeout", "30s", "-t", "3m")).To(printExactly("created catalogsource %q", catalog))
		Expect(s.Run("catalog", "add", catalog, image+"-other")).To(FailWith("failed to add catalog:"))
		Expect(leadingCells(s.Run("catalog", "list"), "NAME", "DISPLAY", "TYPE", "PUBLISHER", "AGE")).
			To(ConsistOf(HaveExactElements(catalog, "Team Catalog", "grpc", "The Team", anAge)))
		Expect(leadingCells(s.Run("catalog", "list", "-A"), "NAME", "NAMESPACE", "DISPLAY", "TYPE", "PUBLISHER", "AGE")).
			To(ContainElement(HaveExactElements(catalog, s.Namespace, "Team Catalog", "grpc", "The Team", anAge)))

		By("browsing it")
		available := []string{"NAME", "CATALOG", "CHANNEL", "LATEST CSV", "AGE"}
		localRow := HaveExactElements(local.Name, "Team Catalog", "stable", local.CSV("0.1.0"), anAge)
		Expect(leadingCells(s.Run("list-available", "-c", catalog), available...)).To(HaveExactElements(
			HaveExactElements(app.Name, "Team Catalog", "fast", app.CSV("2.0.0"), anAge),
			HaveExactElements(app.Name, "Team Catalog", "stable", app.CSV("1.1.0"), anAge), localRow))
		Expect(leadingCells(s.Run("list-available", local.Name, "-c", s.Namespace+"/"+catalog), available...)).To(ConsistOf(localRow))
		Expect(s.Run("describe", app.Name, "-c", catalog, "-C", "fast", "-L")).To(Pass(StdoutShould(MatchRegexp(
			`(?s)^%s.*\n== Long Description ==\nAll about the app\.\n`, regexp.QuoteMeta(
				"== Package ==\nThe App 2.0.0 (by Example)\n\n== Repository ==\nhttps://example.com/app\n\n== Catalog ==\nTeam Catalog\n\n"+
					"== Channels ==\nfast (shown)\nstable (default)\n\n== Install Modes ==\nOwnNamespace\nMultiNamespace\nAllNamespaces\n\n"+
					"== Description ==\nAn app.\n")))))
		Expect(s.Run("describe", app.Name)).To(Pass(Stdout("stable (default) (shown)\n"), StdoutShould(Not(ContainSubstring("Long Description")))))

		By("installing")
		Expect(s.Run("list")).To(emptyNamespace)
		Expect(s.Run("install", s.Name("absent"))).To(FailWith("failed to install operator:"))
		Expect(s.Run("upgrade", app.Name)).To(FailWith("failed to upgrade operator:"))
		Expect(s.Run("uninstall", app.Name)).To(FailWith("uninstall operator:"))
		watched := s.NewNamespace("watched")
		Expect(s.Run("install", app.Name, "--dry-run", "-o", "yaml")).To(Pass(Stdout("kind: OperatorGroup"), StdoutShould(Not(ContainSubstring("targetNamespaces")))))
		Expect(s.Run("install", local.Name, "--dry-run", "-o", "yaml")).To(Pass(StdoutShould(MatchRegexp(`targetNamespaces:\s+- %s\n`, s.Namespace))))
		Expect(s.In("default").Run("install", app.Name, "-n", s.Namespace, "-c", "stable", "-v", "1.0.0", "-w", s.Namespace+","+watched, "-C")).To(printExactly(
			"operatorgroup %q created\nsubscription %q created\noperator %[2]q installed; installed csv is %q", s.Namespace, app.Name, app.CSV("1.0.0")))
		Expect(s.OperatorGroups()).To(ConsistOf(And(madeByPlugin, HaveField("Spec.TargetNamespaces", ConsistOf(s.Namespace, watched)))))
		s.AwaitSubscription(app.Name, madeByPlugin, havePolicy(v1alpha1.ApprovalManual),
			HaveField("Status.State", BeEquivalentTo("UpgradePending")), HaveField("Status.CurrentCSV", app.CSV("1.1.0")))
		Expect(leadingCells(s.Run("list"), "PACKAGE", "SUBSCRIPTION", "INSTALLED CSV", "CURRENT CSV", "STATUS")).
			To(ConsistOf(HaveExactElements(app.Name, app.Name, app.CSV("1.0.0"), app.CSV("1.1.0"), "UpgradePending")))
		Expect(leadingCells(s.Run("list", "-A"), "PACKAGE", "NAMESPACE", "SUBSCRIPTION", "INSTALLED CSV", "CURRENT CSV", "STATUS")).
			To(ContainElement(HaveExactElements(app.Name, s.Namespace, app.Name, app.CSV("1.0.0"), app.CSV("1.1.0"), "UpgradePending")))

		By("upgrading")
		Expect(s.Run("upgrade", app.Name, "-c", "stable", "-t", "5m")).To(printExactly("operator %q upgraded; installed csv is %q", app.Name, app.CSV("1.1.0")))

		By("listing operands")
		Expect(s.Run("list-operands", app.Name)).To(findNothing("No resources found"))
		s.In(watched).CreateOperand(widget, "a", `{}`)
		s.CreateOperand(widget, "b", `{}`)
		Expect(leadingCells(s.Run("list-operands", app.Name), "APIVERSION", "KIND", "NAMESPACE", "NAME", "AGE")).To(HaveExactElements(
			HaveExactElements(s.Group+"/v1", "Widget", s.Namespace, "b", anAge), HaveExactElements(s.Group+"/v1", "Widget", watched, "a", anAge)))
		for _, format := range []string{"json", "yaml"} {
			var list unstructured.UnstructuredList
			s.Run("list-operands", app.Name, "-o", format).Decode(&list)
			Expect(&list).To(And(HaveField("GetAPIVersion()", "v1"), HaveField("GetKind()", "List"), HaveField("Items", HaveLen(2))))
		}

		By("uninstalling, and leaving the operands")
		Expect(s.Run("uninstall", app.Name, "-s", "abort")).To(FailWith("uninstall operator:"))
		Expect(s.Run("uninstall", app.Name, "-s", "ignore", "--delete-operator-groups", "--delete-operator-group-names", s.Namespace)).To(Pass(Stdout(
			fmt.Sprintf("widget \"b/%s\" orphaned\n", s.Namespace), fmt.Sprintf("widget \"a/%s\" orphaned\n", watched),
			fmt.Sprintf("subscription %q deleted\n", app.Name), fmt.Sprintf("clusterserviceversion %q deleted\n", app.CSV("1.1.0")),
			fmt.Sprintf("operatorgroup %q deleted\n", s.Namespace))))

		By("installing with an older release's flag, and removing everything")
		Expect(s.Run("install", app.Name, "-c", "fast", "-a", "Automatic", "-i", "AllNamespaces", "-C")).To(Pass(Stdout(resultLine(app, "installed", "2.0.0"))))
		Expect(s.Subscription(app.Name)).To(havePolicy(v1alpha1.ApprovalAutomatic))
		Expect(s.Run("uninstall", app.Name, "-X", "--yes")).To(printExactly(`widget "b" deleted
widget "a" deleted
subscription %[1]q deleted
clusterserviceversion %[2]q deleted
customresourcedefinition %[3]q deleted
operatorgroup %[4]q deleted
operator "%[1]s.%[4]s" deleted
operator %[1]q uninstalled`, app.Name, app.CSV("2.0.0"), widget.Name(), s.Namespace))
		expectBare(s)

		By("uninstalling what never got a CSV")
		s.Subscribe(&Catalog{Name: catalog, Namespace: s.Namespace}, s.Name("absent"))
		Expect(s.Run("uninstall", s.Name("absent"))).To(Pass(Stdout(fmt.Sprintf("csv for package %q not found\n", s.Name("absent")))))

		By("removing the catalog")
		Expect(s.Run("catalog", "remove", catalog)).To(printExactly("catalogsource %q removed", catalog))
	})
})
