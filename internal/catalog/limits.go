package catalog

import (
	"fmt"
	"io"
)

// The limits are far above what real catalogs and bundles need.
const (
	// largestCatalog bounds a download, and what an image may unpack to.
	largestCatalog = 4 << 30
	// largestFile allows for a whole public catalog rendered into one file.
	largestFile = 1 << 30
	// largestDocument allows for bundles that embed their CRDs.
	largestDocument = 64 << 20
	mostDocuments   = 1_000_000
	// largestBundle bounds a bundle's manifests, which are held in memory.
	largestBundle = 256 << 20
)

func tooLarge(what string, limit int64) error {
	if limit >= 1<<30 {
		return fmt.Errorf("%s is larger than %d GiB", what, limit>>30)
	}
	return fmt.Errorf("%s is larger than %d MiB", what, limit>>20)
}

// limited is io.LimitReader, but more than the limit is an error and not the end.
func limited(from io.Reader, limit int64, what string) io.Reader {
	return &limitedReader{from: from, left: limit, excess: tooLarge(what, limit)}
}

type limitedReader struct {
	from   io.Reader
	left   int64
	excess error
}

func (l *limitedReader) Read(buffer []byte) (int, error) {
	n, err := l.from.Read(buffer)
	if l.left -= int64(n); l.left < 0 {
		return 0, l.excess
	}
	return n, err
}
