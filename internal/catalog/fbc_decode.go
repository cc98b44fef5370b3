package catalog

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"reflect"

	utilyaml "k8s.io/apimachinery/pkg/util/yaml"
	"sigs.k8s.io/yaml"
)

// blobFile is what could be read of one file.
type blobFile struct {
	name   string
	blobs  []*blob
	faults []Fault
}

// decodeFile reads a stream of JSON or YAML documents.
func decodeFile(name string, text []byte) *blobFile {
	asJSON, asYAML := &blobFile{name: name}, &blobFile{name: name}
	isJSON := bytes.HasPrefix(bytes.TrimSpace(text), []byte("{"))
	if isJSON && asJSON.readJSON(text) {
		return asJSON
	}
	// YAML can start with a brace as well. It would drop all but the first of several JSON values, though.
	if asYAML.readYAML(text); isJSON && (len(asYAML.faults) > 0 || len(asYAML.blobs) <= len(asJSON.blobs) || !bytes.Contains(text, []byte("\n---"))) {
		return asJSON
	}
	return asYAML
}

// readJSON reports whether the syntax was sound.
func (f *blobFile) readJSON(text []byte) bool {
	decoder := json.NewDecoder(bytes.NewReader(text))
	for {
		start := len(text) - len(bytes.TrimLeft(text[decoder.InputOffset():], " \t\r\n"))
		document := &blob{}
		err := decoder.Decode(document)
		if errors.Is(err, io.EOF) {
			return true
		}
		if err == nil || errors.As(err, new(*json.UnmarshalTypeError)) {
			f.add(document, err, func() string { return fmt.Sprint("line ", lineAt(text, start)) })
			continue
		}
		// Only Unmarshal gives an offset that counts from a known place.
		if syntax, ok := errors.AsType[*json.SyntaxError](json.Unmarshal(text[start:], new(json.RawMessage))); ok {
			start, err = start+max(int(syntax.Offset)-1, 0), syntax
		}
		f.fault("", "line %d: not valid JSON: %v", lineAt(text, start), err)
		return false
	}
}

func (f *blobFile) readYAML(text []byte) {
	for _, lineEnd := range []string{"\r\n", "\r"} {
		text = bytes.ReplaceAll(text, []byte(lineEnd), []byte("\n"))
	}
	documents := utilyaml.NewYAMLReader(bufio.NewReader(bytes.NewReader(text)))
	for end := 0; ; {
		source, err := documents.Read()
		if err != nil {
			if !errors.Is(err, io.EOF) {
				f.fault("", "not valid YAML: %v", err)
			}
			return
		}
		body := bytes.TrimSuffix(source, []byte("\n"))
		start := end + max(bytes.Index(text[end:], body), 0)
		end = min(start+len(body), len(text))
		if len(source) > largestDocument {
			f.fault("", "line %d: %v", lineAt(text, start), tooLarge("the document", largestDocument))
			continue
		}
		converted, err := yaml.YAMLToJSON(source)
		if err != nil {
			// With the lines before it as blanks, the parser counts as an editor does.
			_, err = yaml.YAMLToJSON(append(bytes.Repeat([]byte("\n"), lineAt(text, start)-1), source...))
			f.fault("", "%v", err)
		} else if string(converted) != "null" {
			document := &blob{}
			f.add(document, json.Unmarshal(converted, document), func() string { return fmt.Sprint("line ", lineAt(text, start)) })
		}
	}
}

// add takes in a document, whose decoding may have met a value of the wrong type.
func (f *blobFile) add(document *blob, err error, where func() string) {
	mistyped, _ := errors.AsType[*json.UnmarshalTypeError](err)
	switch excess := document.excess(); {
	case document.Schema == "":
		f.fault("", "%s: the document has no schema; list the file in .indexignore if it is not part of the catalog", where())
	case !document.isKnown():
	case mistyped != nil:
		f.fault(document.owner(), "%s: in this %s, %s must be %s, not a %s", where(), document.Schema, mistyped.Field, spoken(mistyped.Type), mistyped.Value)
	case !document.isNamed():
		f.fault(document.owner(), "%s: this %s lacks its name or its package", where(), document.Schema)
	case excess != nil:
		f.fault(document.owner(), "%s: this %s is left out, since %v", where(), document.Schema, excess)
	default:
		document.file = f.name
		f.blobs = append(f.blobs, document)
	}
}

func (f *blobFile) fault(pkg, format string, args ...any) {
	f.faults = append(f.faults, Fault{File: f.name, Package: pkg, Problem: fmt.Sprintf(format, args...)})
}

func spoken(goType reflect.Type) string {
	switch goType.Kind() {
	case reflect.String:
		return "text in quotes"
	case reflect.Slice:
		return "a list"
	default:
		return "a set of fields"
	}
}

func lineAt(text []byte, offset int) int { return 1 + bytes.Count(text[:offset], []byte("\n")) }
