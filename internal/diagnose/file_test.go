package diagnose

import (
	"os"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	operatorsv1 "github.com/operator-framework/api/pkg/operators/v1"
	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubectl-operator/kubectl-operator/internal/olm"
)

var _ = Describe("A snapshot file", func() {
	It("of version 1 still opens", func() {
		text, err := os.ReadFile("testdata/snapshot-v1.json")
		Expect(err).NotTo(HaveOccurred())
		snapshot, err := Decode(text)
		Expect(err).NotTo(HaveOccurred())
		report := Examine(snapshot)
		Expect(headlines(report)).To(Equal([]string{"error csv-orphaned"}))
		Expect(report.Chains[0].Links).To(ContainElement(And(HaveField("Object.Kind", "Pod"), HaveField("Health", Healthy))))
	})

	const header = `{"format": "kubectl-operator-snapshot", "version": 1, "taken": "2026-06-01T12:00:00Z"`
	DescribeTable("is refused with its cause",
		func(text, cause string) { Expect(Decode([]byte(text))).Error().To(MatchError(ContainSubstring(cause))) },
		Entry("empty", "", "not a snapshot"),
		Entry("another document", `{"kind": "Pod"}`, "not a snapshot"),
		Entry("cut short", header, "damaged: unexpected end"),
		Entry("newer", `{"format": "kubectl-operator-snapshot", "version": 2, "pods": 7}`, "format version 2"),
		Entry("without a version", `{"format": "kubectl-operator-snapshot"}`, "no format version"),
		Entry("without a time", `{"format": "kubectl-operator-snapshot", "version": 1}`, "when it was taken"),
		Entry("with a wrong type", header+`, "pods": 7}`, "damaged"),
		Entry("with a null object", header+`, "csvs": [null]}`, "holds null"),
		Entry("with a null extension", header+`, "olmv1": {"extensions": [null]}}`, "holds null"),
		Entry("too deep", header+`, "new": `+strings.Repeat("[", 100)+strings.Repeat("]", 100)+"}", "more than 100 levels"),
		Entry("with a quantity that takes minutes to round", header+`, "pods": [{"spec": {"overhead": {"cpu": "1e-300000000"}}}]}`, "the quantity at /pods/0/spec/overhead/cpu"),
		Entry("with one in a plan's manifest", header+`, "installPlans": [{"status": {"plan": [{"resource": {"manifest": "{\"sizeLimit\": 1e-300000000}"}}]}}]}`, "the quantity at /sizeLimit"),
		Entry("with half a Subscription", header+`, "subscriptions": [{}]}`, "has no spec"),
	)

	It("is not too deep for brackets in a message", func() {
		Expect(Decode([]byte(header + `, "unread": {"Pods": "\"` + strings.Repeat("[", 200) + `"}}`))).NotTo(BeNil())
	})

	It("takes no commit's hash for a number", func() {
		Expect(Decode([]byte(header + `, "olmv1": {"catalogs": [{"metadata": {"labels": {"commit": "1e3994967296"}}}]}}`))).NotTo(BeNil())
	})

	It("holds no environment values, wherever they hide", func() {
		const secret = "hunter2"
		env := []corev1.EnvVar{{Name: "TOKEN", Value: secret}}
		template := corev1.PodTemplateSpec{Spec: corev1.PodSpec{
			InitContainers: []corev1.Container{{Env: env}}, Containers: []corev1.Container{{Env: env, Args: []string{secret}}},
		}}
		leaky := metav1.ObjectMeta{
			Annotations: map[string]string{
				corev1.LastAppliedConfigAnnotation: secret,
				olm.PropertiesAnnotation:           propertiesOf("app", `{"type":"olm.bundle.object","value":"`+secret+`"}`),
			},
			ManagedFields: []metav1.ManagedFieldsEntry{{Manager: secret}},
		}
		csv := &v1alpha1.ClusterServiceVersion{ObjectMeta: leaky}
		csv.Spec.InstallStrategy.StrategySpec.DeploymentSpecs = []v1alpha1.StrategyDeploymentSpec{{Spec: appsv1.DeploymentSpec{Template: template}}}
		subscription := &v1alpha1.Subscription{ObjectMeta: leaky, Spec: &v1alpha1.SubscriptionSpec{Config: &v1alpha1.SubscriptionConfig{Env: env}}}
		inline := &v1alpha1.InstallPlan{ObjectMeta: leaky, Status: v1alpha1.InstallPlanStatus{
			BundleLookups: []v1alpha1.BundleLookup{{Properties: secret}},
			Plan: []*v1alpha1.Step{
				{Resource: v1alpha1.StepResource{Kind: v1alpha1.ClusterServiceVersionKind, Manifest: encode(csv)}},
				{Resource: v1alpha1.StepResource{Kind: v1alpha1.SubscriptionKind, Manifest: encode(subscription)}},
				{Resource: v1alpha1.StepResource{Kind: "Secret", Manifest: secret}},
			},
		}}

		Expect([]string{
			encode(trimCSV(csv)), encode(trimSubscription(subscription)), encode(trimPlan(inline)),
			encode(trimDeployment(&appsv1.Deployment{ObjectMeta: leaky, Spec: appsv1.DeploymentSpec{Template: template}})),
			encode(trimJob(&batchv1.Job{ObjectMeta: leaky, Spec: batchv1.JobSpec{Template: template}})),
			encode(trimPod(&corev1.Pod{ObjectMeta: leaky, Spec: template.Spec})),
			encode(trimGroup(&operatorsv1.OperatorGroup{ObjectMeta: leaky})),
		}).NotTo(ContainElement(ContainSubstring(secret)))
	})
})

var _ = DescribeTable("namespaceFlag",
	func(args []string, namespace string) {
		deployment := &appsv1.Deployment{}
		deployment.Spec.Template.Spec.Containers = []corev1.Container{{Args: args}}
		Expect(namespaceFlag(deployment)).To(Equal(namespace))
	},
	Entry("as two words", []string{"--namespace", "openshift-marketplace"}, "openshift-marketplace"),
	Entry("as one, with one dash", []string{"-debug", "-namespace=olm"}, "olm"),
	Entry("as a variable", []string{"--namespace", "$(NAMESPACE)"}, ""),
)
