package kube

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

const longestQuantity = 100

var (
	longExponent = regexp.MustCompile(`[eE][-+]?0*[1-9]\d{3}`)
	// The fields that are a quantity, and those that map names to quantities. Decoders ignore their case.
	quantityFields = []string{"sizeLimit", "divisor", "quantity", "perPod", "perContainer"}
	quantityMaps   = []string{"limits", "requests", "overhead", "allocatedResources"}
)

// CheckQuantities refuses JSON with a quantity such as 1e-30000000, which takes
// minutes to decode or to compare, and heeds no deadline meanwhile. Elsewhere such a
// text may be a commit's hash. Malformed JSON is left to its decoder.
func CheckQuantities(document []byte) error {
	tokens := tokensOf(document)
	for token, err := tokens.ReadToken(); err == nil; token, err = tokens.ReadToken() {
		if kind := token.Kind(); (kind == '"' || kind == '0') && isExcessive(token.String()) && holdsQuantity(tokens.StackPointer()) {
			return fmt.Errorf("%w: the quantity at %s has more than %d characters, or an exponent of more than 3 digits", ErrOutOfBounds, tokens.StackPointer(), longestQuantity)
		}
	}
	return nil
}

func isExcessive(text string) bool {
	text = strings.TrimSpace(text)
	return text != "" && strings.ContainsAny(text[:1], "+-.0123456789eE") && (len(text) > longestQuantity || longExponent.MatchString(text))
}

func holdsQuantity(at jsontext.Pointer) bool {
	among := func(fields []string, name string) bool {
		return slices.ContainsFunc(fields, func(field string) bool { return strings.EqualFold(field, name) })
	}
	return among(quantityFields, at.LastToken()) || among(quantityMaps, at.Parent().LastToken())
}
