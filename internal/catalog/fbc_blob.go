package catalog

import (
	"bytes"
	"encoding/json"
	"slices"

	fastjson "github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/kubectl-operator/kubectl-operator/internal/olm"
)

// The schemas of a file-based catalog. Others are allowed, and ignored.
const (
	schemaPackage      = "olm.package"
	schemaChannel      = "olm.channel"
	schemaBundle       = "olm.bundle"
	schemaDeprecations = "olm.deprecations"
)

// A blob is one document of a file-based catalog, of any schema. One type for
// all lets a large catalog be decoded in one pass, where opm's declcfg takes three.
type blob struct {
	Schema         string         `json:"schema"`
	Name           string         `json:"name"`
	Package        string         `json:"package"`
	DefaultChannel string         `json:"defaultChannel"`
	Description    string         `json:"description"`
	Image          string         `json:"image"`
	Properties     []olm.Property `json:"properties"`
	Entries        []blobEntry    `json:"entries"`

	file string
}

// blobEntry is an entry of a channel, or of a list of deprecations.
type blobEntry struct {
	Name      string   `json:"name"`
	Replaces  string   `json:"replaces"`
	Skips     []string `json:"skips"`
	SkipRange string   `json:"skipRange"`

	Reference struct{ Schema, Name string } `json:"reference"`
	Message   string                        `json:"message"`
}

// owner returns the package that the blob belongs to.
func (b *blob) owner() string {
	if b.Schema == schemaPackage {
		return b.Name
	}
	return b.Package
}

func (b *blob) isKnown() bool {
	return slices.Contains([]string{schemaPackage, schemaChannel, schemaBundle, schemaDeprecations}, b.Schema)
}

func (b *blob) isNamed() bool {
	return b.owner() != "" && (b.Name != "" || b.Schema == schemaDeprecations)
}

// decodeLine reads one JSON document. It returns what it could read of a mistyped one.
func decodeLine(text []byte, options fastjson.Options) (*blob, error) {
	document := &blob{}
	if fastjson.Unmarshal(text, document, options) == nil {
		return document, nil
	}
	// encoding/json is several times slower, but reads on past a mistyped field.
	document = &blob{}
	return document, json.Unmarshal(text, document)
}

// lenient accepts what opm does.
var lenient = fastjson.JoinOptions(fastjson.MatchCaseInsensitiveNames(true), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))

// skimming is lenient, but leaves out long property values, which are most of a catalog.
var skimming = fastjson.JoinOptions(lenient, fastjson.WithUnmarshalers(fastjson.UnmarshalFunc(func(text []byte, value *json.RawMessage) error {
	if len(text) <= 1<<10 {
		*value = bytes.Clone(text)
	}
	return nil
})))
