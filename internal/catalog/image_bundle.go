package catalog

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"

	"github.com/google/go-containerregistry/pkg/name"
	utilyaml "k8s.io/apimachinery/pkg/util/yaml"
)

// manifestsDir is where OLM v1 looks, whatever the image's labels say.
const manifestsDir = "/manifests"

// BundleManifests returns, as JSON, every document of a bundle image's manifests.
// A digest that is in the cache needs no network.
func BundleManifests(ctx context.Context, image, cacheDir string) ([][]byte, error) {
	if pinned, err := name.NewDigest(image); err == nil {
		return remember(newCache(cacheDir, pinned.DigestStr()), "manifests", func() ([][]byte, error) {
			fetched, err := FetchImage(ctx, image)
			if err != nil {
				return nil, err
			}
			return fetched.manifests()
		})
	}
	fetched, err := FetchImage(ctx, image)
	if err != nil {
		return nil, err
	}
	digest, err := fetched.content.Digest()
	if err != nil {
		return nil, err
	}
	return remember(newCache(cacheDir, digest.String()), "manifests", fetched.manifests)
}

func (i *Image) manifests() ([][]byte, error) {
	byFile := map[string][][]byte{}
	err := i.walk(manifestsDir, largestBundle, func(file string, content io.Reader) error {
		text, err := io.ReadAll(newBudget(file, largestDocument).limit(content))
		if err != nil {
			return err
		}
		if byFile[file], err = splitDocuments(text); err != nil {
			return fmt.Errorf("%s: %w", file, err)
		}
		return nil
	})
	var documents [][]byte
	for _, file := range slices.Sorted(maps.Keys(byFile)) {
		documents = append(documents, byFile[file]...)
	}
	switch {
	case err != nil:
		// Not wrapped: a failure to reach the registry must not pass for one to reach the cluster.
		return nil, fmt.Errorf("cannot read image %s: %s", i.reference, err.Error())
	case len(documents) == 0:
		return nil, fmt.Errorf("image %s is not a bundle: it has nothing in %s", i.reference, manifestsDir)
	default:
		return documents, nil
	}
}

func splitDocuments(text []byte) ([][]byte, error) {
	const lookahead = 4096
	decoder := utilyaml.NewYAMLOrJSONDecoder(bytes.NewReader(bytes.TrimPrefix(text, []byte("\ufeff"))), lookahead)
	var documents [][]byte
	for {
		var document json.RawMessage
		switch err := decoder.Decode(&document); {
		case errors.Is(err, io.EOF):
			return documents, nil
		case err != nil:
			return nil, err
		case len(document) > 0 && string(document) != "null":
			documents = append(documents, document)
		}
	}
}
