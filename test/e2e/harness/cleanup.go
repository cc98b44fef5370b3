package harness

import (
	"strings"
	"time"

	. "github.com/onsi/gomega"
	operatorsv1 "github.com/operator-framework/api/pkg/operators/v1"
	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	ocv1 "github.com/operator-framework/operator-controller/api/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/kubectl-operator/kubectl-operator/test/cluster/olmv1"
)

// finalizerPatience ends the wait for operator-controller, which cannot let go of
// an extension that was written for another release of its API.
const finalizerPatience = 5 * time.Second

var (
	namespaceKind    = corev1.SchemeGroupVersion.WithKind("Namespace")
	crdKind          = apiextensionsv1.SchemeGroupVersion.WithKind("CustomResourceDefinition")
	csvKind          = v1alpha1.SchemeGroupVersion.WithKind(v1alpha1.ClusterServiceVersionKind)
	subscriptionKind = v1alpha1.SchemeGroupVersion.WithKind(v1alpha1.SubscriptionKind)
	groupKind        = operatorsv1.SchemeGroupVersion.WithKind(operatorsv1.OperatorGroupKind)
	extensionKind    = ocv1.GroupVersion.WithKind(ocv1.ClusterExtensionKind)

	// sweptKinds are in the order of deletion: first what would bring the rest back.
	sweptKinds = []schema.GroupVersionKind{
		extensionKind,
		ocv1.GroupVersion.WithKind("ClusterCatalog"),
		subscriptionKind,
		v1alpha1.SchemeGroupVersion.WithKind(v1alpha1.InstallPlanKind),
		v1alpha1.SchemeGroupVersion.WithKind(v1alpha1.CatalogSourceKind),
		csvKind,
		crdKind,
		groupKind,
		rbacv1.SchemeGroupVersion.WithKind("ClusterRoleBinding"),
		rbacv1.SchemeGroupVersion.WithKind("ClusterRole"),
		namespaceKind,
	}
	operatorKind = operatorsv1.SchemeGroupVersion.WithKind("Operator")

	dropFinalizers = client.RawPatch(types.MergePatchType, []byte(`{"metadata":{"finalizers":null}}`))
)

// owner knows which objects are a scenario's. On the test cluster, which runs
// one spec at a time, those are all that came after it. On an existing cluster
// they are only those with its ID in their name or namespace.
type owner struct {
	*Scenario
	earlier sets.Set[types.UID]
}

func (s *Scenario) claim() owner {
	o := owner{Scenario: s, earlier: sets.New[types.UID]()}
	if suite.cluster != nil {
		for _, kind := range append([]schema.GroupVersionKind{operatorKind}, sweptKinds...) {
			for _, object := range o.list(kind) {
				o.earlier.Insert(object.UID)
			}
		}
	}
	return o
}

func (o owner) list(kind schema.GroupVersionKind) []metav1.PartialObjectMetadata {
	list := &metav1.PartialObjectMetadataList{}
	list.SetGroupVersionKind(kind)
	found(o.Client.List(o.Ctx, list))
	return list.Items
}

// owned leaves out copied CSVs, which OLM removes along with the original, and OLM v1 itself.
func (o owner) owned(kind schema.GroupVersionKind) (objects []*metav1.PartialObjectMetadata) {
	for _, object := range o.list(kind) {
		mine := o.named(&object) || suite.cluster != nil && !o.earlier.Has(object.UID)
		ofV1 := object.Annotations[olmv1.PartAnnotation] != "" || kind == crdKind && strings.HasSuffix(object.Name, "."+extensionKind.Group)
		if mine && object.Labels[v1alpha1.CopiedLabelKey] == "" && !ofV1 {
			object.SetGroupVersionKind(kind)
			objects = append(objects, &object)
		}
	}
	return objects
}

func (o owner) named(object metav1.Object) bool {
	name := object.GetNamespace() + "/" + object.GetName()
	return strings.Contains(name, "-"+o.ID) || strings.HasSuffix(name, "."+o.Group)
}

// cleanUp waits for whatever could load OLM or clash with the next spec. It does
// not wait for namespaces with unique names, which take seconds to go, nor for
// roles, which OLM may put back for an OperatorGroup that stays.
func (o owner) cleanUp() {
	Eventually(func() (left []string) {
		for _, kind := range sweptKinds {
			for _, object := range o.owned(kind) {
				o.remove(object)
				harmless := kind.Group == rbacv1.GroupName || kind == namespaceKind && o.named(object)
				if !harmless {
					left = append(left, kind.Kind+" "+client.ObjectKeyFromObject(object).String())
				}
			}
		}
		return left
	}).Should(BeEmpty(), "cleaning up")
	for _, operator := range o.owned(operatorKind) {
		o.remove(operator)
	}
}

func (o owner) remove(object *metav1.PartialObjectMetadata) {
	switch {
	case object.DeletionTimestamp == nil:
		Expect(client.IgnoreNotFound(o.Client.Delete(o.Ctx, object))).To(Succeed())
	case object.GroupVersionKind() == crdKind:
		o.releaseOperands(object.Name)
	case object.GroupVersionKind() == extensionKind && time.Since(object.DeletionTimestamp.Time) > finalizerPatience:
		Expect(client.IgnoreNotFound(o.Client.Patch(o.Ctx, object, dropFinalizers))).To(Succeed())
	}
}

// releaseOperands drops finalizers, since no operator is there to do so. Errors
// are expected while the CRD goes, and the caller tries again until it has.
func (o owner) releaseOperands(crdName string) {
	var crd apiextensionsv1.CustomResourceDefinition
	if o.Client.Get(o.Ctx, client.ObjectKey{Name: crdName}, &crd) != nil {
		return
	}
	for _, version := range crd.Spec.Versions {
		kind := schema.GroupVersionKind{Group: crd.Spec.Group, Version: version.Name, Kind: crd.Spec.Names.Kind}
		operands := &metav1.PartialObjectMetadataList{}
		operands.SetGroupVersionKind(kind)
		_ = o.Client.List(o.Ctx, operands)
		for _, operand := range operands.Items {
			operand.SetGroupVersionKind(kind)
			_ = o.Client.Patch(o.Ctx, &operand, dropFinalizers)
		}
	}
}
