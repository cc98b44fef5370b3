package operand

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/json"
	"k8s.io/apimachinery/pkg/util/yaml"

	"github.com/kubectl-operator/kubectl-operator/internal/advice"
	"github.com/kubectl-operator/kubectl-operator/internal/kube"
)

type jsonSchema = apiextensionsv1.JSONSchemaProps

// apply sets the field, giving the value the type that the schema has for it.
// Where the schema is nil or silent, the value is read as YAML.
func (s Setting) apply(object *unstructured.Unstructured, schema *jsonSchema) error {
	if s.path[0].field == "metadata" {
		schema = metadataSchema()
	}
	_, err := s.set(object.Object, s.path, schema)
	return err
}

// metadataSchema covers what a CRD's own schema may not describe.
func metadataSchema() *jsonSchema {
	text := jsonSchema{Type: "string"}
	texts := jsonSchema{Type: "object", AdditionalProperties: &apiextensionsv1.JSONSchemaPropsOrBool{Schema: &text}}
	return &jsonSchema{Type: "object", Properties: map[string]jsonSchema{"metadata": {Type: "object", Properties: map[string]jsonSchema{
		"name": text, "namespace": text, "labels": texts, "annotations": texts,
		"finalizers": {Type: "array", Items: &apiextensionsv1.JSONSchemaPropsOrArray{Schema: &text}},
	}}}}
}

// set returns the JSON node with the value put at the path below it.
func (s Setting) set(node any, path []segment, schema *jsonSchema) (any, error) {
	if len(path) == 0 {
		return typedValue(s.value, schema)
	}
	inner, err := descend(schema, path[0])
	if err != nil {
		return nil, err
	}
	if name := path[0].field; name != "" {
		fields, ok := node.(map[string]any)
		if node == nil {
			fields = map[string]any{}
		} else if !ok {
			return nil, fmt.Errorf("what comes before %q is not an object", name)
		}
		fields[name], err = s.set(fields[name], path[1:], inner)
		return fields, err
	}
	items, ok := node.([]any)
	switch index := path[0].index; {
	case node != nil && !ok:
		return nil, fmt.Errorf("what comes before [%d] is not a list", index)
	case index > len(items):
		return nil, fmt.Errorf("the list has %s, so the next index is %d", advice.Count(len(items), "item"), len(items))
	case index == len(items):
		items = append(items, nil)
	}
	items[path[0].index], err = s.set(items[path[0].index], path[1:], inner)
	return items, err
}

func descend(schema *jsonSchema, step segment) (*jsonSchema, error) {
	var unknown *jsonSchema
	switch {
	case schema == nil || schema.Type == "":
		return unknown, nil
	case step.field == "" && schema.Type != "array":
		return nil, fmt.Errorf("what comes before [%d] is of type %s, not a list", step.index, schema.Type)
	case step.field == "" && schema.Items != nil:
		return schema.Items.Schema, nil
	case step.field == "":
		return unknown, nil
	case schema.Type != "object":
		return nil, fmt.Errorf("what comes before %q is of type %s, not an object", step.field, schema.Type)
	}
	if property, ok := schema.Properties[step.field]; ok {
		return &property, nil
	}
	if schema.AdditionalProperties != nil {
		return schema.AdditionalProperties.Schema, nil
	}
	if schema.XEmbeddedResource || (schema.XPreserveUnknownFields != nil && *schema.XPreserveUnknownFields) {
		return unknown, nil
	}
	fields := slices.Sorted(maps.Keys(schema.Properties))
	return nil, advice.Errorf("the schema has no field %q", step.field).Detail(advice.DidYouMean(step.field, fields), advice.List("fields", fields))
}

func typedValue(text string, schema *jsonSchema) (any, error) {
	if schema == nil {
		schema = &jsonSchema{}
	}
	if schema.Type == "string" || (text == "" && schema.Type == "") {
		return text, nil
	}
	// Decimal digits are a number in base ten, although YAML reads 010 as eight.
	if number, err := strconv.ParseInt(text, 10, 64); err == nil && (schema.XIntOrString || schema.Type == "integer" || schema.Type == "number") {
		return number, nil
	}
	if schema.XIntOrString {
		return text, nil
	}
	if schema.Type == "array" && !strings.HasPrefix(text, "[") {
		return typedList(text, schema)
	}
	if err := kube.CheckBounds([]byte(text)); errors.Is(err, kube.ErrOutOfBounds) {
		return nil, err
	}
	var value any
	// The YAML parser refuses some JSON.
	if err := yaml.Unmarshal([]byte(text), &value); err != nil && json.Unmarshal([]byte(text), &value) != nil {
		if schema.Type == "" {
			return text, nil
		}
		return nil, fmt.Errorf("the field is of type %s, and %q does not parse: %w", schema.Type, text, err)
	}
	if schema.Type != "" && !hasType(value, schema.Type) {
		return nil, fmt.Errorf("the field is of type %s, which %q is not", schema.Type, text)
	}
	return value, nil
}

// typedList reads a,b,c.
func typedList(text string, schema *jsonSchema) (any, error) {
	itemSchema, err := descend(schema, segment{})
	items := []any{}
	for _, word := range strings.FieldsFunc(text, func(r rune) bool { return r == ',' }) {
		item, itemErr := typedValue(strings.TrimSpace(word), itemSchema)
		items, err = append(items, item), errors.Join(err, itemErr)
	}
	return items, err
}

func hasType(value any, schemaType string) bool {
	switch value.(type) {
	case bool:
		return schemaType == "boolean"
	case int64:
		return schemaType == "integer" || schemaType == "number"
	case float64:
		return schemaType == "number"
	case []any:
		return schemaType == "array"
	case map[string]any:
		return schemaType == "object"
	default:
		return false
	}
}
