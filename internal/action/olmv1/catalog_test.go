package olmv1

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	ocv1 "github.com/operator-framework/operator-controller/api/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

var _ = Describe("A catalog's update", func() {
	const digest = "example.com/hub@sha256:0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef"
	patchFor := func(request CatalogRequest) ([]byte, error) {
		object := &unstructured.Unstructured{}
		Expect(object.UnmarshalJSON([]byte(`{"apiVersion": "olm.operatorframework.io/v1", "kind": "ClusterCatalog",
			"metadata": {"name": "hub", "labels": {"tier": "gold", "olm.operatorframework.io/metadata.name": "hub"}},
			"spec": {"future": true, "priority": 5, "availabilityMode": "Unavailable",
				"source": {"type": "Image", "image": {"ref": "example.com/hub:1", "pollIntervalMinutes": 10, "future": true}}}}`))).To(Succeed())
		stored, err := catalogFrom(object)
		Expect(err).NotTo(HaveOccurred())
		_, after, err := request.change(stored)
		if err != nil {
			return nil, err
		}
		desired, err := after.onto(object)
		Expect(err).NotTo(HaveOccurred())
		return client.MergeFrom(object).Data(desired)
	}

	DescribeTable("patches only what was asked",
		func(request CatalogRequest, patch string) { Expect(patchFor(request)).To(MatchJSON(patch)) },
		Entry("nothing", CatalogRequest{Priority: new(int32(5)), Labels: map[string]string{"absent": ""}}, `{}`),
		Entry("a zero", CatalogRequest{Priority: new(int32(0))}, `{"spec": {"priority": 0}}`),
		Entry("labels", CatalogRequest{Labels: map[string]string{"tier": "", "team": "a"}}, `{"metadata": {"labels": {"tier": null, "team": "a"}}}`),
		Entry("a digest", CatalogRequest{Image: digest, PollMinutes: new(0)}, `{"spec": {"source": {"image": {"ref": "`+digest+`", "pollIntervalMinutes": null}}}}`),
		Entry("a reset", CatalogRequest{ResetOmitted: true, Priority: new(int32(5))},
			`{"metadata": {"labels": {"tier": null}}, "spec": {"availabilityMode": "Available", "source": {"image": {"pollIntervalMinutes": null}}}}`),
	)

	DescribeTable("is refused",
		func(request CatalogRequest, cause string) {
			Expect(patchFor(request)).Error().To(MatchError(ContainSubstring(cause)))
		},
		Entry("to a digest while it polls", CatalogRequest{Image: digest}, "does not poll"),
		Entry("for catalogd's own label", CatalogRequest{Name: "hub", Labels: map[string]string{ocv1.MetadataNameLabel: ""}}, "always holds"),
	)

	It("is not done while the earlier content is served", func() {
		c := &ocv1.ClusterCatalog{ObjectMeta: metav1.ObjectMeta{Generation: 1}, Status: ocv1.ClusterCatalogStatus{Conditions: []metav1.Condition{
			{Type: ocv1.TypeServing, Status: metav1.ConditionTrue, ObservedGeneration: 1},
			{Type: ocv1.TypeProgressing, Status: metav1.ConditionTrue, Reason: ocv1.ReasonSucceeded, ObservedGeneration: 1},
		}}}
		Expect(catalogProgress(c).Done).To(BeTrue())
		c.Generation++
		Expect(catalogProgress(c).Done).To(BeFalse())
	})
})

var _ = DescribeTable("ParseCatalogImage",
	func(text, outcome string) {
		image, err := ParseCatalogImage(text)
		if err != nil {
			image = err.Error()
		}
		Expect(image).To(MatchRegexp(outcome))
	},
	Entry(nil, "docker://quay.io/team/catalog:v1", `^quay.io/team/catalog:v1$`),
	Entry(nil, "localhost/catalog:v1", `^localhost/catalog:v1$`),
	Entry(nil, "localhost:5000/catalog", "needs a tag"),
	Entry(nil, "team/catalog:v1", "needs its registry"),
	Entry(nil, "catalog:v1", "needs its registry"),
	Entry(nil, "quay.io/Team/catalog:v1", "is not an image"),
)
