package kube

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/go-json-experiment/json/jsontext"
	"go.yaml.in/yaml/v3"
)

// The limits of a document that a user supplies, both far above what the API server stores.
const (
	LargestDocument = 8 << 20
	DeepestNesting  = 100
)

// ErrOutOfBounds says that a document exceeds a limit.
var ErrOutOfBounds = errors.New("it is beyond the limits")

var (
	errTooLarge = fmt.Errorf("%w: larger than %d MiB, counting any aliases", ErrOutOfBounds, LargestDocument>>20)
	errTooDeep  = fmt.Errorf("%w: nested more than %d levels deep", ErrOutOfBounds, DeepestNesting)
)

// CheckBounds refuses YAML or JSON that is malformed, too deep, or too large
// once its aliases are expanded. It does not expand them.
func CheckBounds(document []byte) error {
	if len(document) > LargestDocument {
		return errTooLarge
	}
	if json.Valid(document) {
		return CheckNesting(document)
	}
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
			return errTooLarge
		case depth > DeepestNesting:
			return errTooDeep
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

// CheckNesting refuses JSON that is too deep. Malformed JSON is left to its decoder.
func CheckNesting(document []byte) error {
	tokens := tokensOf(document)
	for _, err := tokens.ReadToken(); err == nil; _, err = tokens.ReadToken() {
		if tokens.StackDepth() > DeepestNesting {
			return errTooDeep
		}
	}
	return nil
}

// tokensOf is as lenient as encoding/json, so that a check reaches all that it would decode.
func tokensOf(document []byte) *jsontext.Decoder {
	return jsontext.NewDecoder(bytes.NewReader(document), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
}
