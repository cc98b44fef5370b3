package diagnose

import (
	"slices"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/operator-framework/api/pkg/operators/v1alpha1"

	"github.com/kubectl-operator/kubectl-operator/internal/check"
)

var _ = Describe("Examine", func() {
	var w *world
	BeforeEach(func() { w = newWorld() })

	It("makes one finding of a second OperatorGroup that breaks five operators", func() {
		for _, pkg := range []string{"b", "c", "d", "e"} {
			w.install(pkg)
		}
		for _, w.csv = range w.CSVs {
			w.fail(v1alpha1.CSVReasonTooManyOperatorGroups, "")
		}
		w.addGroup("second")
		report := w.examine()
		Expect(headlines(report)).To(Equal([]string{"error operator-group-multiple"}))
		Expect(only(report.Findings[0].Consequences, func(f check.Finding) bool { return f.Code == csvFailed.Code })).To(HaveLen(5))
	})

	It("keeps independent faults apart, with errors first", func() {
		w.DeadAPIServices = []APIService{{Name: packageAPI}}
		stuck(w.pod, "CrashLoopBackOff")
		_, w.csv = w.install("db")
		w.fail("Novel", "")
		Expect(headlines(w.examine())).To(Equal([]string{"error operator-pod-stuck", "error csv-failed", "warning package-server-down"}))
	})

	It("shows one package only the neighbours' faults that hit it", func() {
		w.install("db")
		stuck(w.pod, "CrashLoopBackOff")
		Expect(w.examine("db").Findings).To(BeEmpty())

		w.subscribe("typo")
		w.unresolved("no operators found in package typo in the catalog referenced by subscription typo")
		Expect(w.examine("db").Findings).To(ConsistOf(HaveField("Object.Name", "typo")))
	})

	It("does not fold across namespaces, except under what they share", func() {
		w.Name = ""
		w.subscribe("far").Namespace = "other"
		w.fail("Novel", "")
		Expect(headlines(w.examine())).To(Equal([]string{"error operator-group-missing", "error csv-failed"}))
		Expect(headlines(w.examine("app"))).To(Equal([]string{"error csv-failed"}))
	})

	It("reports a rule whose input is unread as skipped, and does not guess", func() {
		w.Groups, w.Unread[InputGroups] = nil, "you may not read OperatorGroups"
		report := w.examine()
		Expect(headlines(report)).To(And(ContainElement("skipped operator-group-missing"), HaveEach(HavePrefix("skipped "))))
		Expect(report.Faulty()).To(BeFalse())
	})

	It("offers no repair for what may pass", func() {
		w.sub.Status, w.sub.CreationTimestamp = v1alpha1.SubscriptionStatus{}, justNow
		w.unresolved(orphaned)
		Expect(w.examine().Findings).To(ConsistOf(And(HaveField("Severity", check.Info), HaveField("Repair", BeNil()))))
	})

	It("draws each link with its own health", func() {
		stuck(w.pod, "ImagePullBackOff")
		w.deployment.Status.AvailableReplicas, w.Catalogs, w.Unread[InputCatalogs] = 0, nil, "forbidden"
		links := mapped(w.examine().Chains[0].Links, func(link Link) string { return link.Object.Kind + " " + string(link.Health) })
		Expect(links).To(Equal([]string{
			"CatalogSource unknown", "Subscription healthy", "InstallPlan absent", "ClusterServiceVersion healthy", "Deployment waiting", "Pod broken",
		}))
	})
})

var _ = DescribeTable("Run lets a wait give up only on what is hopeless",
	func(stage func(*world), hopeless bool) {
		w := newWorld()
		stage(w)
		Expect(slices.ContainsFunc(Run(w.Snapshot), func(f Finding) bool { return f.Patience > 0 })).To(Equal(hopeless))
	},
	Entry("a missing native API", func(w *world) {
		w.lack(v1alpha1.RequirementStatus{Kind: "Route", Message: "Native API does not exist"})
	}, false),
	Entry("an old cluster", func(w *world) { w.lack(v1alpha1.RequirementStatus{Kind: v1alpha1.ClusterServiceVersionKind}) }, true),
	Entry("stalled resolution", func(w *world) { w.release(); w.unresolved(echo) }, false),
	Entry("failed resolution", func(w *world) { w.unresolved("something new") }, true),
	Entry("a plan that awaits approval", func(w *world) { w.planUpgrade(v1alpha1.InstallPlanPhaseRequiresApproval, "") }, false),
	Entry("a stale plan", func(w *world) {
		w.planUpgrade(v1alpha1.InstallPlanPhaseRequiresApproval, "")
		w.sub.Status.CurrentCSV = "app.v3"
	}, false),
	Entry("a failed plan", func(w *world) { w.planUpgrade(v1alpha1.InstallPlanPhaseFailed, "") }, true),
)
