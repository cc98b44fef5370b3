package harness

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/kubectl-operator/kubectl-operator/test/fixture"
)

// An aspect is what matters about the objects of a kind, besides their names.
type aspect struct {
	kind   schema.GroupVersionKind
	fields []string
}

var aspects = []aspect{
	{namespaceKind, []string{"status.phase"}},
	{groupKind, []string{"spec"}},
	{subscriptionKind, []string{"metadata.annotations", "spec", "status.installedCSV"}},
	{csvKind, []string{"status.phase"}},
	{operatorKind, nil},
	{extensionKind, []string{"metadata.annotations", "metadata.labels", "spec", "status.install"}},
	{crdKind, []string{"spec.versions"}},
	{appsv1.SchemeGroupVersion.WithKind("Deployment"), []string{"spec.template.spec", "status.availableReplicas"}},
	{corev1.SchemeGroupVersion.WithKind("ServiceAccount"), nil},
	{rbacv1.SchemeGroupVersion.WithKind("ClusterRole"), []string{"rules"}},
	{rbacv1.SchemeGroupVersion.WithKind("ClusterRoleBinding"), []string{"subjects", "roleRef"}},
	{rbacv1.SchemeGroupVersion.WithKind("Role"), []string{"rules"}},
	{rbacv1.SchemeGroupVersion.WithKind("RoleBinding"), []string{"subjects", "roleRef"}},
}

// Inventory describes the scenario's objects, and those of its CRDs, a line for
// each. Siblings that are in the same state have equal inventories.
func (s *Scenario) Inventory(crds ...fixture.CRDBuilder) (lines []string) {
	GinkgoHelper()
	all := slices.Clone(aspects)
	for _, crd := range crds {
		all = append(all, aspect{crd.GVK(), []string{"spec"}})
	}
	anonymous := strings.NewReplacer(s.Group, "GROUP", s.ID, "ID")
	for _, each := range all {
		list := &unstructured.UnstructuredList{}
		list.SetGroupVersionKind(each.kind)
		found(s.Client.List(s.Ctx, list))
		for _, object := range list.Items {
			if (owner{Scenario: s}).named(&object) && !isDerived(&object) {
				lines = append(lines, digests.ReplaceAllString(anonymous.Replace(each.describe(&object)), "DIGEST"))
			}
		}
	}
	slices.Sort(lines)
	return lines
}

// digests matches how OLM v1 ends the names of roles: as much of the version as fits, and a digest.
var digests = regexp.MustCompile(`\.v[0-9.]*-[0-9a-z]{20,}`)

// unpackers matches the accounts of OLM v0's unpack Jobs, which are named after a digest of the image.
var unpackers = regexp.MustCompile(`^[0-9a-f]{63}$`)

// isDerived holds for copied CSVs, and for the accounts and roles that OLM names at random and removes at its leisure.
func isDerived(object *unstructured.Unstructured) bool {
	labels := object.GetLabels()
	byOLM := labels["olm.managed"] != "" || labels["olm.owner"] != "" || object.GetGenerateName() != ""
	return labels[v1alpha1.CopiedLabelKey] != "" || unpackers.MatchString(object.GetName()) || byOLM && object.GroupVersionKind().Group == rbacv1.GroupName
}

func (a aspect) describe(object *unstructured.Unstructured) string {
	GinkgoHelper()
	words := []string{a.kind.Kind, object.GetNamespace() + "/" + object.GetName()}
	for _, field := range a.fields {
		value, _, _ := unstructured.NestedFieldNoCopy(object.Object, strings.Split(field, ".")...)
		words = append(words, field+"="+string(must(json.Marshal(value))))
	}
	return strings.Join(words, " ")
}
