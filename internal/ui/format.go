package ui

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	"k8s.io/cli-runtime/pkg/printers"
	"sigs.k8s.io/yaml"
)

// Format is the value of -o. The zero Format is the one for people.
type Format struct {
	name     string
	template printers.ResourcePrinter
}

// Set reads the flag's value, so that a bad template fails before anything is done.
func (f *Format) Set(value string) error {
	name, template, _ := strings.Cut(strings.TrimSpace(value), "=")
	f.name, f.template = strings.ToLower(name), nil
	switch f.name {
	case "", "json", "yaml", "name", "wide":
		if template == "" {
			return nil
		}
	case "jsonpath", "go-template":
		return f.setTemplate(template)
	}
	return fmt.Errorf("the formats are %s", Formats)
}

// Formats lists the values of -o.
const Formats = "json, yaml, name, wide, jsonpath=TEMPLATE and go-template=TEMPLATE"

func (f *Format) setTemplate(template string) error {
	switch {
	case template == "":
		return fmt.Errorf("write the template after %s=", f.name)
	case f.name == "jsonpath":
		printer, err := printers.NewJSONPathPrinter(template)
		if err != nil {
			return err
		}
		printer.AllowMissingKeys(true)
		f.template = printer
	default:
		printer, err := printers.NewGoTemplatePrinter([]byte(template))
		if err != nil {
			return err
		}
		printer.AllowMissingKeys(true)
		f.template = printer
	}
	return nil
}

func (f *Format) String() string { return f.name }

// Type names the flag's value in the help.
func (*Format) Type() string { return "format" }

// IsDocument reports whether the format prints a whole document rather than lines.
func (f *Format) IsDocument() bool { return f.name == "json" || f.name == "yaml" || f.template != nil }

// IsName reports whether the format prints only names.
func (f *Format) IsName() bool { return f.name == "name" }

// IsForPeople reports whether the format prints neither a document nor names.
func (f *Format) IsForPeople() bool { return !f.IsDocument() && !f.IsName() }

func (f *Format) isWide() bool { return f.name == "wide" }

// Document prints a value that marshals to a JSON object, in a format for which IsDocument holds.
func (u *UI) Document(format Format, document any) error {
	text, err := format.render(document)
	if err == nil {
		u.write(u.out, text)
	}
	return err
}

// Streamed is Document for one of several in a row.
func (u *UI) Streamed(format Format, document json.RawMessage) error {
	if format.name == "yaml" {
		u.write(u.out, "---\n")
	}
	return u.Document(format, document)
}

func (f *Format) render(document any) (string, error) {
	var encoded bytes.Buffer
	encoder := json.NewEncoder(&encoded)
	encoder.SetIndent("", "    ")
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(document); err != nil {
		return "", err
	}
	text := escapeControls(encoded.String())
	switch {
	case f.template != nil:
		var object unstructured.Unstructured
		if err := utiljson.Unmarshal([]byte(text), &object.Object); err != nil {
			return "", err
		}
		var printed strings.Builder
		err := f.template.PrintObj(&object, &printed)
		return safeText(printed.String()), err
	case f.name == "yaml":
		return toYAML(encoded.String())
	default:
		return text, nil
	}
}

// toYAML converts JSON, and escapes the marks of text direction, which YAML's
// writer would not. A NUL before each makes it use the quotes that allow escapes.
func toYAML(encoded string) (string, error) {
	var flag, escape []string
	for _, r := range encoded {
		if mark := string(r); unicode.Is(unicode.Bidi_Control, r) && !slices.Contains(flag, mark) {
			flag, escape = append(flag, mark, `\u0000`+mark), append(escape, `\0`+mark, escapeControls(mark))
		}
	}
	converted, err := yaml.JSONToYAML([]byte(escapeControls(strings.NewReplacer(flag...).Replace(encoded))))
	return strings.NewReplacer(escape...).Replace(string(converted)), err
}

// escapeControls escapes the control characters that JSON would let through as they are.
func escapeControls(encoded string) string {
	if !strings.ContainsFunc(encoded, isControl) {
		return encoded
	}
	var escaped strings.Builder
	for _, r := range encoded {
		if isControl(r) {
			fmt.Fprintf(&escaped, `\u%04x`, r)
		} else {
			escaped.WriteRune(r)
		}
	}
	return escaped.String()
}
