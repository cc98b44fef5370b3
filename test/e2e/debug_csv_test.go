package e2e_test

import (
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	operatorsv2 "github.com/operator-framework/api/pkg/operators/v2"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	. "github.com/kubectl-operator/kubectl-operator/test/e2e/harness"
	"github.com/kubectl-operator/kubectl-operator/test/fixture"
)

var _ = Describe("debug: CSVs and pods", Label(StagesFaults), func() {
	var s *Scenario
	BeforeEach(func() { s = NewScenario() })

	It("names each unmet requirement", func() {
		debugSubscribed(s, fixture.MinKubeVersion("9.0.0"), fixture.NativeAPI(s.Group, "v1", "Route"))
		Expect(debugFinds(s, "requirements-unmet")).To(debugSays("minKubeVersion (9.0.0)", "Route.v1."+s.Group))
	})

	It("finds a deleted CRD", func() {
		widgets := s.CRD("Widget")
		app := debugInstalled(s, fixture.Owns(widgets))
		// OLM may put the CRD back, or not look at the CSV again until that changes.
		Eventually(func() v1alpha1.ClusterServiceVersionPhase {
			Expect(s.Kubectl("delete", "crd", widgets.Name(), "--ignore-not-found")).To(Pass())
			Expect(s.Kubectl("annotate", "csv", app.CSV("1.0.0"), "--overwrite", "touched="+time.Now().Format(time.RFC3339))).To(Pass())
			return s.CSVPhase(app.CSV("1.0.0"))
		}).WithPolling(2 * time.Second).ShouldNot(Equal(v1alpha1.CSVPhaseSucceeded))
		Expect(debugFinds(s, "requirements-unmet")).To(debugSays(widgets.Name() + ": CRD is not present"))
	})

	It("finds a missing service account and a missing permission", func() {
		s.CreateOperatorGroup("own", s.Namespace)
		s.Create(&corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Name: "weak"}})
		rules := []rbacv1.PolicyRule{fixture.Rule("batch", "cronjobs", "create")}
		s.Create(&v1alpha1.ClusterServiceVersion{ObjectMeta: metav1.ObjectMeta{Name: "by-hand"}, Spec: v1alpha1.ClusterServiceVersionSpec{
			InstallModes: []v1alpha1.InstallMode{{Type: fixture.OwnNamespace, Supported: true}},
			InstallStrategy: v1alpha1.NamedInstallStrategy{StrategyName: v1alpha1.InstallStrategyNameDeployment, StrategySpec: v1alpha1.StrategyDetailsDeployment{
				DeploymentSpecs: []v1alpha1.StrategyDeploymentSpec{},
				Permissions:     []v1alpha1.StrategyDeploymentPermissions{{ServiceAccountName: "absent", Rules: rules}, {ServiceAccountName: "weak", Rules: rules}},
			}},
		}})
		Expect(debugFinds(s, "requirements-unmet")).To(debugSays("absent: Service account does not exist", "weak lacks the namespaced rule", "cronjobs"))
	})

	It("finds a second owner of a CRD", func() {
		app := debugInstalled(s, fixture.Owns(s.CRD("Widget")))
		s.Delete(s.Subscription(app.Name))
		rival := &v1alpha1.ClusterServiceVersion{ObjectMeta: metav1.ObjectMeta{Name: "by-hand"}, Spec: s.CSV(app.CSV("1.0.0")).Spec}
		rival.Spec.InstallStrategy.StrategySpec.Permissions = nil
		rival.Spec.InstallStrategy.StrategySpec.DeploymentSpecs[0].Name = "by-hand"
		s.Create(rival)
		Expect(debugFindsLater(s, "owner-conflict", "error")).To(debugSays(app.CSV("1.0.0") + " owns: Widget"))
	})

	It("finds a malformed bundle", func() {
		debugSubscribed(s, fixture.EditCSV(func(csv *v1alpha1.ClusterServiceVersion) {
			csv.Spec.InstallModes = append(csv.Spec.InstallModes, csv.Spec.InstallModes[0])
		}))
		Expect(debugFinds(s, "bundle-invalid")).To(debugSays("InstallMode"))
	})

	It("finds an operator that vetoes its upgrade, and how to overrule it", func() {
		app := s.Package("app").Channel("stable", "1.0.0", "2.0.0")
		debugUpgrading(s, app, func() {
			reported := &operatorsv2.OperatorCondition{ObjectMeta: metav1.ObjectMeta{Namespace: s.Namespace, Name: app.CSV("1.0.0")}}
			Eventually(s.Exists).WithArguments(reported).Should(BeTrue())
			s.Update(reported, func() {
				meta.SetStatusCondition(&reported.Spec.Conditions, metav1.Condition{Type: "Upgradeable", Status: "False", Reason: "Migrating", Message: "a migration is running"})
			})
			Eventually(func() bool { return s.Exists(reported) && len(reported.Status.Conditions) > 0 }).Should(BeTrue())
		})

		finding := debugFinds(s, "upgrade-vetoed")
		Expect(finding).To(And(debugSays("a migration is running"), debugExplains("rollout-incomplete")))
		debugPaste(s, finding)
		s.AwaitCSV(app.CSV("2.0.0"), v1alpha1.CSVPhaseSucceeded)
	})

	It("recreates a Deployment whose selector has changed", func() {
		app := s.Package("app").Channel("stable", "1.0.0", "2.0.0").Version("2.0.0", fixture.Selector("control-plane", "manager"))
		debugUpgrading(s, app, func() {})

		Expect(debugFinds(s, "deployment-selector-changed")).To(debugSays("new: control-plane=manager", "immutable"))
		debugRepairs(s)
		Expect(s.CSVNames()).To(ConsistOf(app.CSV("2.0.0")))
	})

	DescribeTable("follows the Deployment to the pod's own reason",
		func(fault fixture.Option, texts ...string) {
			app, _ := debugSubscribed(s, fault)
			Eventually(func() debugFinding { return debugFinds(s, "operator-pod-stuck", app.Name) }).Should(debugSays(texts...))
		},
		Entry("a missing image", fixture.MissingOperatorImage(), "ImagePullBackOff"),
		Entry("a crash", fixture.CrashingOperator("no such flag"), "CrashLoopBackOff", "no such flag"),
		Entry("no node", fixture.EditCSV(func(csv *v1alpha1.ClusterServiceVersion) {
			csv.Spec.InstallStrategy.StrategySpec.DeploymentSpecs[0].Spec.Template.Spec.NodeSelector = map[string]string{"gpu": "yes"}
		}), "Unschedulable", "node affinity/selector"),
	)

	It("finds an owned APIService that does not answer", func() {
		RequireTestCluster("it breaks discovery")
		debugSubscribed(s, fixture.EditCSV(func(csv *v1alpha1.ClusterServiceVersion) {
			csv.Spec.APIServiceDefinitions.Owned = []v1alpha1.APIServiceDescription{{
				Name: "meters", Group: s.Group, Version: "v1", Kind: "Meter", DeploymentName: csv.Spec.InstallStrategy.StrategySpec.DeploymentSpecs[0].Name,
			}}
		}))
		Expect(debugFindsLater(s, "api-service-failed", "error")).To(debugSays("v1." + s.Group))
	})

	It("takes a slow start for healthy, and one that never ends for a fault", func() {
		app, _ := debugSubscribed(s, fixture.SlowOperator(time.Hour))
		debugAdvises(s, "operator-pod-unready", "info", app.Name)
		debugFindsLater(s, "operator-pod-unready", "error")
	})

	It("finds the quota that refuses the operator's pods", func() {
		s.CreateOperatorGroup("own", s.Namespace)
		app, source := debugApp(s)
		s.Subscribe(source, app.Name, Manual())
		waiting := s.AwaitPendingPlan(app.CSV("1.0.0"))
		debugForbidPods(s)
		s.Approve(waiting)
		Expect(debugFinds(s, "operator-pods-refused")).To(debugSays("exceeded quota"))
	})
})
