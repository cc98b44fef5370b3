package harness

import (
	"strings"

	. "github.com/onsi/ginkgo/v2"
	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"
)

// dump writes the scenario's OLM objects and pods to the failed spec's output.
func (o owner) dump() {
	for _, kind := range sweptKinds {
		if kind.Group == v1alpha1.GroupName || kind.Group == extensionKind.Group {
			for _, object := range o.owned(kind) {
				o.dumpObject(kind, client.ObjectKeyFromObject(object))
			}
		}
	}
	namespaces := []string{GlobalNamespace()}
	for _, namespace := range o.owned(namespaceKind) {
		namespaces = append(namespaces, namespace.Name)
	}
	for _, namespace := range namespaces {
		for _, pod := range o.In(namespace).Pods() {
			GinkgoWriter.Printf("--- Pod %s/%s: %s %s\n", namespace, pod.Name, pod.Status.Phase, WaitingReason(pod))
		}
	}
	if suite.cluster != nil {
		programs := []string{CatalogOperator, OLMOperator}
		if o.v1 {
			programs = []string{Catalogd, OperatorController}
		}
		for _, program := range programs {
			GinkgoWriter.Printf("--- End of the log of %s\n%s\n", program, suite.cluster.LogTail(program))
		}
	}
}

func (o owner) dumpObject(kind schema.GroupVersionKind, key client.ObjectKey) {
	object := &unstructured.Unstructured{}
	object.SetGroupVersionKind(kind)
	if err := o.Client.Get(o.Ctx, key, object); err != nil {
		GinkgoWriter.Printf("--- %s %s: %v\n", kind.Kind, key, err)
		return
	}
	bulky := []string{"apiVersion", "kind", "metadata", "status.plan", "status.bundleLookups", "status.catalogHealth"}
	if kind == csvKind {
		bulky = append(bulky, "spec", "status.conditions")
	}
	for _, path := range bulky {
		unstructured.RemoveNestedField(object.Object, strings.Split(path, ".")...)
	}
	GinkgoWriter.Printf("--- %s %s\n%s", kind.Kind, key, must(yaml.Marshal(object.Object)))
}
