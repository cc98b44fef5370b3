package diagnose

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	ocv1 "github.com/operator-framework/operator-controller/api/v1"
	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/kubectl-operator/kubectl-operator/internal/check"
)

var _ = Describe("OfExtension", func() {
	var w *v1World
	BeforeEach(func() { w = newV1World() })
	ofExtension := func() []Finding { return OfExtension(w.extension, w.V1.Catalogs, w.Deployments, w.Pods) }

	DescribeTable("puts the cause first, with its patience", func(staged v1Fault) {
		staged.stage(w)
		findings := ofExtension()
		Expect(headlines(Diagnosis{Findings: findings})).To(ContainElement(staged.headline))
		Expect(headlines(Diagnosis{Findings: findings})[0]).To(Equal(staged.headline))
		Expect(wordsOf(findings[0])).To(ContainElement(ContainSubstring(staged.says)))
		Expect(findings[0].Patience).To(Equal(staged.patience))
		Expect(findings[1:]).NotTo(ContainElement(HaveField("Patience", Not(BeZero()))))
	}, v1Entries(extensionFaults))

	It("finds nothing in a running extension, though it is deprecated and a catalog has since failed", func() {
		w.report(ocv1.TypePackageDeprecated, metav1.ConditionTrue, ocv1.ReasonDeprecated, "use another")
		w.failCatalog(metav1.ConditionTrue, noImage)
		Expect(ofExtension()).To(BeEmpty())
		Expect(OfExtension(w.extension, nil, nil, nil)).To(BeEmpty())
	})

	It("names a catalog that is switched off when nothing matches", func() {
		w.catalog.Spec.AvailabilityMode = ocv1.AvailabilityModeUnavailable
		retrying(`no bundles found for package "app"`)(w)
		Expect(ofExtension()).To(ConsistOf(HaveField("Fix.Commands", ContainElement("kubectl operator olmv1 update catalog hub --available=true"))))
	})

	It("does not give up over a broken pod whose successor is starting", func() {
		stuck(w.pod, "ImagePullBackOff")
		next := podOf(w.deployment)
		next.Name, next.CreationTimestamp, next.Status.Conditions = "manager-def-1", justNow, nil
		next.Labels[appsv1.DefaultDeploymentUniqueLabelKey], next.OwnerReferences[0].Name = "def", "manager-def"
		w.Pods = append(w.Pods, next)
		Expect(ofExtension()).To(ConsistOf(And(HaveField("Code", check.Code("operator-pod-unready")), HaveField("Object.Name", next.Name))))
	})
})

var _ = Describe("Finalizers", func() {
	widget := func(name string, deleted *metav1.Time, finalizers ...string) *unstructured.Unstructured {
		object := &unstructured.Unstructured{}
		object.SetKind("Widget")
		object.SetName(name)
		object.SetDeletionTimestamp(deleted)
		object.SetFinalizers(finalizers)
		return object
	}

	It("names the deleted objects that are held, and gives up only when nothing can release them", func() {
		objects := []*unstructured.Unstructured{widget("live", nil, "x"), widget("going", &yesterday), widget("a", &yesterday, "x"), widget("b", &yesterday, "y", "z")}
		Expect(Finalizers(objects[:2], true)).To(BeEmpty())
		Expect(Finalizers(objects, false)).To(HaveExactElements(And(
			HaveField("Summary", "Widget a waits for finalizer x"), HaveField("Evidence", []string{"Widget b waits for finalizer y, z"}), HaveField("Patience", BeZero()),
		)))
		Expect(Finalizers(objects, true)).To(HaveExactElements(HaveField("Patience", patienceBrief)))
	})
})
