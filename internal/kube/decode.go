package kube

import (
	"bufio"
	"bytes"
	"errors"
	"io"

	utilyaml "k8s.io/apimachinery/pkg/util/yaml"
	"sigs.k8s.io/json"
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
			document, err = yaml.YAMLToJSONStrict(document)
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
		faults, err := json.UnmarshalStrict(document, target)
		if err = errors.Join(append(faults, err)...); err != nil {
			return err
		}
		decoded = true
	}
}
