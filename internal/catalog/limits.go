package catalog

import (
	"bytes"
	"fmt"

	"github.com/go-json-experiment/json/jsontext"
)

// The limits are far above what real catalogs and bundles need.
const (
	// largestCatalog bounds a download, and the catalog in an image.
	largestCatalog = 4 << 30
	// largestFile allows for a whole public catalog rendered into one file.
	largestFile = 1 << 30
	// largestDocument allows for bundles that embed their CRDs.
	largestDocument = 64 << 20
	// mostDocuments also bounds the files of an image.
	mostDocuments = 1_000_000
	// mostParts bounds a package's documents, a bundle's properties and a channel's entries, each of which is compared with the others.
	mostParts = 10_000
	// deepestProperty bounds the nesting of constraints. The parsers stop any other at 10,000 levels.
	deepestProperty = 100
	// largestBundle bounds a bundle's manifests, which are held in memory.
	largestBundle = 256 << 20
	// largestLayers bounds all that is unpacked of an image, its base included.
	largestLayers = 8 << 30
)

// excess returns the limit that a document breaks, or nil.
func (b *blob) excess() error {
	if max(len(b.Properties), len(b.Entries)) > mostParts {
		return fmt.Errorf("it has more than %d properties or entries", mostParts)
	}
	for _, each := range b.Properties {
		if !isManifest(each) && isDeeperThan(deepestProperty, each.Value) {
			return fmt.Errorf("its %s property is nested more than %d levels deep", each.Type, deepestProperty)
		}
	}
	return nil
}

func isDeeperThan(levels int, value []byte) bool {
	// A level takes two brackets, so nearly all values are too short.
	if len(value) <= 2*levels {
		return false
	}
	tokens := jsontext.NewDecoder(bytes.NewReader(value), lenient)
	for tokens.StackDepth() <= levels {
		if _, err := tokens.ReadToken(); err != nil {
			return false
		}
	}
	return true
}

func tooManyDocuments(pkg string) error {
	return fmt.Errorf("package %q has more than %d documents", pkg, mostParts)
}

func tooLarge(what string, limit int64) error {
	if limit >= 1<<30 {
		return fmt.Errorf("%s is larger than %d GiB", what, limit>>30)
	}
	return fmt.Errorf("%s is larger than %d MiB", what, limit>>20)
}
