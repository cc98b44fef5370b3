package operand

import (
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// Fulfils reports whether a live object has every value of the wanted one. It may have more, such as defaults.
func Fulfils(live, wanted *unstructured.Unstructured) bool { return covers(live.Object, wanted.Object) }

func covers(live, wanted any) bool {
	switch wanted := wanted.(type) {
	case nil:
		return true
	case map[string]any:
		fields, _ := live.(map[string]any)
		for name, value := range wanted {
			if !covers(fields[name], value) {
				return false
			}
		}
		return true
	case []any:
		items, _ := live.([]any)
		if len(items) != len(wanted) {
			return false
		}
		for i, item := range wanted {
			if !covers(items[i], item) {
				return false
			}
		}
		return true
	default:
		return equality.Semantic.DeepEqual(live, wanted)
	}
}
