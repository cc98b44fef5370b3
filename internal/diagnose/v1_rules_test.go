package diagnose

import (
	"slices"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	ocv1 "github.com/operator-framework/operator-controller/api/v1"
	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// v1Faults adds to extensionFaults those that only a whole snapshot shows.
var v1Faults = append(slices.Clone(extensionFaults), []v1Fault{
	{"error olm-v1-absent", "olmv0 debug", 0, func(w *v1World) { *w.Snapshot = Snapshot{Taken: noon, V1: &V1{}, OLM: Platform{Absent: true}} }},
	{"error operator-controller-down", "scaled to zero", 0, func(w *v1World) {
		w.OLM.Deployments[0].Spec.Replicas, w.OLM.Deployments[0].Status.AvailableReplicas = new(int32(0)), 0
		w.extension.Generation++
		w.install("db")
		w.extension.DeletionTimestamp = &yesterday
	}},
	{"error catalogd-down", "CrashLoopBackOff", 0, func(w *v1World) {
		w.OLM.Deployments[1].Status.AvailableReplicas, w.OLM.Pods = 0, []*corev1.Pod{stuck(podOf(w.OLM.Deployments[1]), "CrashLoopBackOff")}
		w.catalog.Status = ocv1.ClusterCatalogStatus{}
		retrying(notServed)(w)
	}},
	{"warning cluster-catalog-failing", "earlier content", 0, func(w *v1World) {
		w.catalog.Status.Conditions[0].Reason, w.catalog.Status.Conditions[0].Message = ocv1.ReasonRetrying, "error storing fbc: error walking FBC root"
	}},
	{"error extension-namespace-missing", "create namespace team", 0, func(w *v1World) {
		accountMissing(w)
		w.V1.MissingNamespaces = []string{"team"}
	}},
	{"error cluster-catalog-terminating", "delete-server-cache", 0, func(w *v1World) {
		w.catalog.DeletionTimestamp, w.catalog.Finalizers = &yesterday, []string{"olm.operatorframework.io/delete-server-cache"}
	}},
	{"warning deprecated", "use another", 0, func(w *v1World) {
		w.report(ocv1.TypeChannelDeprecated, metav1.ConditionTrue, ocv1.ReasonDeprecated, "use another")
	}},
	{"info cluster-catalog-disabled", "--available=true", 0, func(w *v1World) {
		w.failCatalog(metav1.ConditionTrue, noImage)
		w.catalog.Spec.AvailabilityMode = ocv1.AvailabilityModeUnavailable
	}},
}...)

var _ = Describe("OLM v1's rules", func() {
	var w *v1World
	BeforeEach(func() { w = newV1World() })

	DescribeTable("find one root cause in a saved snapshot", func(staged v1Fault) {
		staged.stage(w)
		report := w.examine()
		Expect(headlines(report)).To(Equal([]string{staged.headline}))
		Expect(wordsOf(report.Findings[0])).To(ContainElement(ContainSubstring(staged.says)))
		Expect(report.Findings[0].Fix.Text).NotTo(BeEmpty())
	}, v1Entries(v1Faults))

	It("each have a case above, a code of their own, and a place before their consequences", func() {
		expectCoveredAndOrdered(V1Rules(), mapped(v1Faults, func(f v1Fault) string { return f.headline }))
	})

	DescribeTable("raise no false alarm",
		func(stage func(*v1World)) {
			stage(w)
			Expect(headlines(w.examine())).NotTo(ContainElement(Not(HavePrefix("info "))))
		},
		Entry("for a running extension", func(*v1World) {}),
		Entry("for a spec that was just edited", func(w *v1World) {
			w.extension.Generation, w.extension.ManagedFields = 2, []metav1.ManagedFieldsEntry{{Time: &justNow}}
		}),
		Entry("for an account that was just created", func(w *v1World) {
			accountMissing(w)
			w.extension.CreationTimestamp = justNow
		}),
		Entry("for a catalog that is loading", func(w *v1World) {
			w.catalog.Status, w.catalog.CreationTimestamp = ocv1.ClusterCatalogStatus{}, justNow
			retrying(notServed)(w)
		}),
		Entry("for a catalog that has just loaded", func(w *v1World) {
			w.catalog.Status.Conditions[1].LastTransitionTime = justNow
			retrying(notServed)(w)
		}),
		Entry("for a pod that is starting", func(w *v1World) {
			w.deployment.Status.AvailableReplicas, w.pod.CreationTimestamp, w.pod.Status.Conditions = 0, justNow, nil
		}),
		Entry("for a deprecation that is unknown", func(w *v1World) {
			w.report(ocv1.TypePackageDeprecated, metav1.ConditionUnknown, ocv1.ReasonDeprecationStatusUnknown, "catalog data unavailable")
		}),
	)

	It("give no grace for a write to the status", func() {
		accountMissing(w)
		w.extension.ManagedFields = []metav1.ManagedFieldsEntry{{Subresource: "status", Time: &justNow}}
		Expect(w.examine().Faulty()).To(BeTrue())
	})

	It("fold extensions under the catalog that blocks them, and no other", func() {
		hub := w.catalog
		w.addCatalog("other")
		w.failCatalog(metav1.ConditionTrue, noImage)
		hub.Status = w.catalog.Status
		slices.Reverse(w.V1.Catalogs)
		retrying(notServed)(w)
		w.install("db")
		retrying(notServed)(w)
		Expect(w.examine().Findings).To(HaveExactElements(
			And(HaveField("Object.Name", "other"), HaveField("Consequences", BeEmpty())),
			And(HaveField("Object.Name", "hub"), HaveField("Consequences", HaveLen(2))),
		))
	})

	It("show one extension neither its neighbours' faults nor catalogs that it does not select", func() {
		app := w.extension
		app.Spec.Source.Catalog.Selector = &metav1.LabelSelector{MatchLabels: w.catalog.Labels}
		w.addCatalog("other")
		w.failCatalog(metav1.ConditionTrue, noImage)
		w.install("db")
		stuck(w.pod, "CrashLoopBackOff")
		Expect(mapped(w.examine().Chains, func(chain Chain) bool { return chain.Sound })).To(Equal([]bool{true, false}))

		w.Snapshot = w.Around([]*ocv1.ClusterExtension{app})
		report := w.examine()
		Expect(report.Findings).To(BeEmpty())
		Expect(mapped(report.Chains[0].Links, func(link Link) string { return link.Object.String() })).
			To(Equal([]string{"ClusterCatalog hub", "ClusterExtension app", "Deployment team/manager", "Pod team/manager-abc-1"}))
	})

	It("save no inline configuration, even where OLM quotes it", func() {
		w.extension.Annotations = map[string]string{corev1.LastAppliedConfigAnnotation: "hunter2"}
		w.extension.Spec.Config = &ocv1.ClusterExtensionConfig{Inline: &apiextensionsv1.JSON{
			Raw: []byte(`{"watchNamespace": "team", "deploymentConfig": {"env": [{"name": "TOKEN", "value": "hunter2"}]}}`),
		}}
		terminal(ocv1.ReasonInvalidConfiguration, `invalid value "hunter2" in "team": 'hunter2' is not valid`)(w)
		Expect(encode(trimExtension(w.extension))).To(And(Not(ContainSubstring("hunter2")), ContainSubstring(`invalid value \"REDACTED\" in \"team\"`)))
	})
})
