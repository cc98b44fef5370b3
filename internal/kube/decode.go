package kube

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"io"

	"github.com/go-json-experiment/json/jsontext"
	utilyaml "k8s.io/apimachinery/pkg/util/yaml"
	strictjson "sigs.k8s.io/json"
	"sigs.k8s.io/yaml"
)

// DecodeOne reads a file that holds one YAML or JSON document, as strictly as
// the API server: unknown, repeated and wrongly capitalised fields are errors.
// A file with no document leaves the target as it is.
func DecodeOne[T any](text []byte, target *T) error {
	documents := utilyaml.NewYAMLReader(bufio.NewReader(bytes.NewReader(text)))
	for decoded := false; ; {
		document, err := documents.Read()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err == nil {
			err = CheckBounds(document)
		}
		if err == nil {
			document, err = toPlainJSON(document)
		}
		if err == nil {
			err = CheckQuantities(document)
		}
		switch {
		case err != nil:
			return err
		case string(document) == "null":
			continue
		case decoded:
			return errors.New("it holds several documents, and only one is expected")
		case document[0] != '{':
			return errors.New("it must hold fields with their values, as in \"name: value\"")
		}
		if err := unmarshalStrictly(document, target); err != nil {
			return err
		}
		decoded = true
	}
}

// toPlainJSON gives equal documents the same text. JSON avoids the YAML
// parser, which refuses some of it, such as an emoji as Python escapes it.
func toPlainJSON(document []byte) ([]byte, error) {
	// Unlike encoding/json, this refuses broken text, which must not be replaced in silence.
	if !jsontext.Value(document).IsValid(jsontext.AllowDuplicateNames(true)) {
		return yaml.YAMLToJSONStrict(document)
	}
	var value any
	if err := unmarshalStrictly(document, &value); err != nil {
		return nil, err
	}
	return json.Marshal(value)
}

func unmarshalStrictly[T any](document []byte, target *T) error {
	faults, err := strictjson.UnmarshalStrict(document, target)
	return errors.Join(append(faults, err)...)
}
