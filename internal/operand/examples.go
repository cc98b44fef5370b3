package operand

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// Source is the annotation that an example comes from.
type Source string

// The sources of examples.
const (
	// Initialization is the object that the publisher expects to follow the install.
	Initialization Source = "initialization-resource"
	Samples        Source = "alm-examples"
)

// Example is an object that a CSV offers as a starting point.
type Example struct {
	Source Source                     `json:"source"`
	Object *unstructured.Unstructured `json:"object"`
}

// String returns KIND/NAME, which selects the example.
func (e Example) String() string { return e.Object.GetKind() + "/" + e.Object.GetName() }

// Examples returns a CSV's examples, the initialization resource first.
func Examples(csv *v1alpha1.ClusterServiceVersion) ([]Example, error) {
	var examples []Example
	for _, annotation := range []struct {
		source Source
		text   string
	}{
		{Initialization, csv.Annotations["operatorframework.io/initialization-resource"]},
		{Samples, cmp.Or(csv.Annotations["alm-examples"], csv.Annotations["olm.examples"])},
	} {
		text := strings.TrimSpace(annotation.text)
		if !strings.HasPrefix(text, "[") {
			text = "[" + text + "]"
		}
		var items []json.RawMessage
		if err := json.Unmarshal([]byte(text), &items); err != nil {
			return nil, fmt.Errorf("the %s annotation of %s is not valid JSON: %w", annotation.source, csv.Name, err)
		}
		for _, item := range items {
			// Scaffolding leaves empty objects behind, which have no kind.
			if object := new(unstructured.Unstructured); object.UnmarshalJSON(item) == nil {
				examples = append(examples, Example{Source: annotation.source, Object: object})
			}
		}
	}
	return examples, nil
}
