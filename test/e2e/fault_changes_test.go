package e2e_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	ocv1 "github.com/operator-framework/operator-controller/api/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	. "github.com/kubectl-operator/kubectl-operator/test/e2e/harness"
	"github.com/kubectl-operator/kubectl-operator/test/fixture"
)

// A stagedChange is a command, and a scenario that is ready for it.
type stagedChange struct {
	*Scenario
	app            *fixture.PackageBuilder
	widget, gadget fixture.CRDBuilder
	command        []string
	// kept are the custom resources that the command must not lose.
	kept []*unstructured.Unstructured
	// expectDone checks that the command has done its job, and no more.
	expectDone func()
}

// newStagedChange has a release beyond each target, for a run to overshoot to.
func newStagedChange(s *Scenario) *stagedChange {
	c := &stagedChange{Scenario: s, widget: s.CRD("Widget"), gadget: s.CRD("Gadget")}
	c.app = s.Package("app", fixture.Owns(c.widget, c.gadget), fixture.Examples(c.widget.Object("example", `{size: 1}`))).
		Channel("stable", "1.0.0", "1.1.0", "1.2.0", "1.3.0").
		Version("1.1.0", fixture.Permissions(fixture.Rule("batch", "jobs", "get"))).
		Version("1.2.0", fixture.ConfigMap("settings"))
	return c
}

func (c *stagedChange) inventory() []string { return c.Inventory(c.widget, c.gadget) }

func (c *stagedChange) createOperands() []*unstructured.Unstructured {
	GinkgoHelper()
	return []*unstructured.Unstructured{c.CreateOperand(c.widget, "first", `{size: 1}`), c.CreateOperand(c.widget, "second", `{size: 2}`)}
}

func (c *stagedChange) expectNothingLost() {
	GinkgoHelper()
	for _, object := range c.kept {
		now := object.DeepCopy()
		Expect(c.Exists(now)).To(BeTrue(), "%s is still there", object.GetName())
		Expect(now).To(And(HaveField("GetUID()", object.GetUID()), HaveField("GetDeletionTimestamp()", BeNil())))
	}
}

func stageInstall(c *stagedChange) {
	c.Global().Publish(c.app)
	target := c.In(c.Name("target"))
	c.command = []string{"install", c.app.Name, "--version", "1.1.0", "-n", target.Namespace, "--create-namespace", "--with-operand", "Widget"}
	c.expectDone = func() {
		expectRunning(target, c.app.CSV("1.1.0"))
		Expect(target.Subscription(c.app.Name)).To(havePolicy(v1alpha1.ApprovalManual))
		Expect(target.Get("example", c.widget.Object("", ""))).To(BeTrue())
	}
}

func stageUpgrade(c *stagedChange) {
	c.InstallPinned(c.Publish(c.app), c.app.Name, c.app.CSV("1.0.0"))
	c.kept = c.createOperands()
	c.command = []string{"upgrade", c.app.Name, "--version", "1.2.0"}
	c.expectDone = func() {
		expectRunning(c.Scenario, c.app.CSV("1.2.0"))
		Expect(c.Subscription(c.app.Name)).To(havePolicy(v1alpha1.ApprovalManual))
	}
}

// stageChannelSwitch has an Automatic Subscription, which the command holds and then hands back.
func stageChannelSwitch(c *stagedChange) {
	c.CreateOperatorGroup("own-namespace", c.Namespace)
	c.Subscribe(c.Publish(c.app.Channel("old", "1.1.0")), c.app.Name, OnChannel("old"))
	c.AwaitCSV(c.app.CSV("1.1.0"), v1alpha1.CSVPhaseSucceeded)
	c.AwaitSubscription(c.app.Name, HaveField("Status.InstalledCSV", c.app.CSV("1.1.0")))
	c.kept = c.createOperands()
	c.command = []string{"upgrade", c.app.Name, "--channel", "stable"}
	c.expectDone = func() {
		expectRunning(c.Scenario, c.app.CSV("1.3.0"))
		Expect(c.Subscription(c.app.Name)).To(havePolicy(v1alpha1.ApprovalAutomatic))
	}
}

// stageUninstall puts a Gadget outside the operator's scope, which a run that has lost track of that scope would destroy.
func stageUninstall(c *stagedChange) {
	c.InstallPinned(c.Publish(c.app), c.app.Name, c.app.CSV("1.3.0"))
	c.createOperands()
	c.kept = append(c.kept, c.In(c.NewNamespace("elsewhere")).CreateOperand(c.gadget, "foreign", `{}`))
	c.command = []string{"uninstall", c.app.Name, "--delete-all", "--yes", "--ignore-not-found"}
	c.expectDone = func() {
		expectBare(c.Scenario)
		Expect(hasCRD(c.Scenario, c.widget)).To(BeFalse())
	}
}

func stageV1Install(c *stagedChange) {
	c.Serve(c.app)
	c.command = []string{"olmv1", "install", c.app.Name, "--version", "1.1.0", "--yes"}
	c.expectDone = func() { c.expectExtensionAt("1.1.0") }
}

func stageV1Upgrade(c *stagedChange) {
	c.installExtension()
	c.kept = c.createOperands()
	c.command = []string{"olmv1", "upgrade", c.app.Name, "--version", "1.2.0", "--yes"}
	c.expectDone = func() { c.expectExtensionAt("1.2.0") }
}

func stageV1Uninstall(c *stagedChange) {
	c.installExtension()
	c.createOperands()
	c.command = []string{"olmv1", "uninstall", c.app.Name, "--yes", "--ignore-not-found"}
	c.expectDone = func() {
		Expect(c.Extension(c.app.Name)).To(BeNil())
		Expect(c.inventory()).NotTo(ContainElement(Or(HavePrefix("Deployment"), HavePrefix("CustomResourceDefinition"), ContainSubstring("installer"))))
	}
}

func stageV1UninstallKeeping(c *stagedChange) {
	c.installExtension()
	c.kept = c.createOperands()
	c.command = []string{"olmv1", "uninstall", c.app.Name, "--keep-crds", "--ignore-not-found"}
	c.expectDone = func() {
		Expect(c.Extension(c.app.Name)).To(BeNil())
		Expect(c.inventory()).NotTo(ContainElement(Or(HavePrefix("Deployment"), ContainSubstring("installer"))))
	}
}

// installExtension uses the plugin, so that there is a generated installer to extend and to remove.
func (c *stagedChange) installExtension() {
	GinkgoHelper()
	catalog := c.Serve(c.app)
	// Without a selector, it would be held up by the catalogs that siblings are still loading.
	selector := ocv1.MetadataNameLabel + "=" + catalog.Name
	Expect(c.Run("olmv1", "install", c.app.Name, "--version", "1.0.0", "-n", c.Namespace, "--catalog-selector", selector, "--yes")).To(Pass())
}

func (c *stagedChange) expectExtensionAt(version string) {
	GinkgoHelper()
	Expect(c.Extension(c.app.Name)).To(And(
		HaveField("Spec.Source.Catalog.Version", version), HaveField("Status.Install.Bundle.Version", version), HaveField("ObjectMeta.Annotations", BeEmpty())))
}
