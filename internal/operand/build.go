package operand

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	jsonpatch "github.com/evanphx/json-patch/v5"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/kubectl-operator/kubectl-operator/internal/advice"
	"github.com/kubectl-operator/kubectl-operator/internal/kube"
)

// Recipe says how to make an operand. Later fields override earlier ones.
type Recipe struct {
	// Kind is a kind, a plural or a short name, optionally followed by /EXAMPLE.
	Kind string
	// Values is a whole object if it has a kind, or else fields to merge into the example.
	Values   *unstructured.Unstructured
	Settings []Setting
	Name     string
}

// ParseValues reads the one YAML or JSON object of a file.
func ParseValues(text []byte) (*unstructured.Unstructured, error) {
	values := &unstructured.Unstructured{}
	if err := kube.DecodeOne(text, &values.Object); err != nil {
		return nil, err
	}
	if len(values.Object) == 0 {
		return nil, errors.New("it is empty")
	}
	if values.IsList() {
		return nil, advice.Errorf("it holds a list, not one object").Try("Restore saved operands with kubectl create -f.")
	}
	if _, _, err := unstructured.NestedString(values.Object, "metadata", "name"); err != nil {
		return nil, errors.New("metadata.name must be text: put it in quotes")
	}
	return values, nil
}

// Build makes the operand, and returns it with its type. It has a namespace only if the recipe gave one.
func (r Recipe) Build(types []Type, examples []Example) (*unstructured.Unstructured, Type, error) {
	kind, exampleName, _ := strings.Cut(r.Kind, "/")
	whole := r.Values != nil && r.Values.GetKind() != ""
	if kind == "" && whole {
		kind = r.Values.GroupVersionKind().GroupKind().String()
	}
	chosen, err := findType(types, strings.TrimSuffix(kind, "."))
	if err != nil {
		return nil, Type{}, err
	}
	var object *unstructured.Unstructured
	if whole {
		object, err = r.fromFile(chosen)
	} else {
		object, err = r.fromExample(chosen, examples, exampleName)
	}
	if err != nil {
		return nil, Type{}, err
	}
	for _, setting := range r.Settings {
		if err := setting.apply(object, chosen.schemaOf(object)); err != nil {
			return nil, Type{}, fmt.Errorf("--set %s: %w", setting, err)
		}
	}
	if r.Name == "" && object.GetName() == "" && object.GetGenerateName() != "" {
		return nil, Type{}, advice.Errorf("generateName would make another object on every run").Try("Give it a name with --name.")
	}
	object.SetName(cmp.Or(r.Name, object.GetName(), strings.ToLower(chosen.Kind.Kind)))
	if object.GetName() == "" {
		return nil, Type{}, errors.New("the operand's metadata is not an object")
	}
	if kind := object.GroupVersionKind().GroupKind(); kind != chosen.Kind.GroupKind() {
		return nil, Type{}, fmt.Errorf("the values make it a %s, not a %s", kind, chosen.Kind.GroupKind())
	}
	return object, chosen, nil
}

func (r Recipe) fromFile(chosen Type) (*unstructured.Unstructured, error) {
	object := r.Values.DeepCopy()
	if object.GetAPIVersion() == "" {
		object.SetAPIVersion(chosen.Kind.GroupVersion().String())
	}
	if kind := object.GroupVersionKind().GroupKind(); kind != chosen.Kind.GroupKind() {
		return nil, fmt.Errorf("the file holds a %s, not a %s", kind, chosen.Kind.GroupKind())
	}
	stripServerFields(object)
	return object, nil
}

func (r Recipe) fromExample(chosen Type, examples []Example, name string) (*unstructured.Unstructured, error) {
	object, err := r.chooseExample(chosen, examples, name)
	if err != nil {
		return nil, err
	}
	// The publisher's namespace is rarely the user's.
	object.SetNamespace("")
	stripServerFields(object)
	if r.Values == nil {
		return object, nil
	}
	base, err := object.MarshalJSON()
	if err != nil {
		return nil, err
	}
	patch, err := json.Marshal(r.Values.Object)
	if err != nil {
		return nil, err
	}
	merged, err := jsonpatch.MergePatch(base, patch)
	if err != nil {
		return nil, err
	}
	return object, object.UnmarshalJSON(merged)
}

func (r Recipe) chooseExample(chosen Type, all []Example, name string) (*unstructured.Unstructured, error) {
	examples := slices.DeleteFunc(slices.Clone(all), func(e Example) bool {
		return e.Object.GroupVersionKind().GroupKind() != chosen.Kind.GroupKind()
	})
	// Examples of one name differ in API version, and the stored version is the safe one.
	var named *unstructured.Unstructured
	var choices []string
	for _, example := range examples {
		if !slices.Contains(choices, example.String()) {
			choices = append(choices, example.String())
		}
		wanted := example.Object.GetName() == cmp.Or(name, r.Name)
		if wanted && (named == nil || example.Object.GroupVersionKind() == chosen.Kind && named.GroupVersionKind() != chosen.Kind) {
			named = example.Object
		}
	}
	switch {
	case named != nil:
		return named.DeepCopy(), nil
	case name != "":
		return nil, advice.Errorf("there is no example %s/%s", chosen.Kind.Kind, name).Detail(advice.List("examples", choices))
	case len(examples) > 0 && examples[0].Source == Initialization:
		return examples[0].Object.DeepCopy(), nil
	case len(choices) == 1 && examples[0].Object.GetName() != "":
		return r.chooseExample(chosen, examples, examples[0].Object.GetName())
	case len(choices) == 1:
		return examples[0].Object.DeepCopy(), nil
	case len(choices) > 1:
		return nil, advice.Errorf("there are several examples of %s", chosen.Kind.Kind).Detail(choices...).
			Try("Name one in place of the kind, as in " + choices[0] + ".")
	case r.Values == nil && len(r.Settings) == 0 && r.Name == "":
		return nil, advice.Errorf("the operator has no example of %s", chosen.Kind.Kind).
			Try("Give its fields to \"create operand\" with --set or --filename.")
	default:
		return kube.Blank(chosen.Kind), nil
	}
}

// stripServerFields also drops the owners, which a saved object has usually outlived:
// the garbage collector would delete it at once.
func stripServerFields(object *unstructured.Unstructured) {
	unstructured.RemoveNestedField(object.Object, "status")
	for _, field := range []string{"uid", "resourceVersion", "generation", "creationTimestamp", "managedFields", "selfLink", "ownerReferences", "deletionTimestamp"} {
		unstructured.RemoveNestedField(object.Object, "metadata", field)
	}
}
