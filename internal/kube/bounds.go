package kube

import (
	"errors"
	"fmt"

	"go.yaml.in/yaml/v3"
)

// The limits of a document that a user supplies, both far above what the API server stores.
const (
	LargestDocument = 8 << 20
	DeepestNesting  = 100
)

// ErrOutOfBounds says that a document exceeds a limit.
var ErrOutOfBounds = errors.New("it is beyond the limits")

// CheckBounds refuses YAML or JSON that is malformed, too deep, or too large
// once its aliases are expanded. It does not expand them.
func CheckBounds(document []byte) error {
	var root yaml.Node
	if err := yaml.Unmarshal(document, &root); err != nil {
		return err
	}
	size := 0
	var measure func(node *yaml.Node, depth int) error
	measure = func(node *yaml.Node, depth int) error {
		if node.Alias != nil {
			node = node.Alias
		}
		switch size += len(node.Value) + 1; {
		case size > LargestDocument:
			return fmt.Errorf("%w: larger than %d MiB with its aliases expanded", ErrOutOfBounds, LargestDocument>>20)
		case depth > DeepestNesting:
			return fmt.Errorf("%w: nested more than %d levels deep", ErrOutOfBounds, DeepestNesting)
		}
		for _, child := range node.Content {
			if err := measure(child, depth+1); err != nil {
				return err
			}
		}
		return nil
	}
	return measure(&root, 0)
}
