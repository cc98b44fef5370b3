package catalog

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"cmp"
	"compress/flate"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"runtime"
	"slices"
	"strings"

	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/remote"

	"github.com/kubectl-operator/kubectl-operator/internal/advice"
)

// Labels of a catalog's image.
const (
	configsLabel     = "operators.operatorframework.io.index.configs.v1"
	databaseLabel    = "operators.operatorframework.io.index.database.v1"
	displayNameLabel = "alpha.operators.operatorframework.io.index.display-name.v1"
	publisherLabel   = "alpha.operators.operatorframework.io.index.publisher.v1"
)

// Image is a catalog's or a bundle's image in a registry. Its layers are fetched only when its files are read.
type Image struct {
	Config v1.Config

	reference string
	content   v1.Image
}

// ParseImage checks a reference, and drops the scheme that other tools put before it.
func ParseImage(text string) (string, error) {
	for _, scheme := range []string{"docker://", "oci://", "https://", "http://"} {
		text = strings.TrimPrefix(text, scheme)
	}
	if _, err := name.ParseReference(text); err != nil {
		return "", fmt.Errorf("%q is not an image: write REGISTRY/REPOSITORY:TAG or REGISTRY/REPOSITORY@DIGEST, the repository in lower case", text)
	}
	return text, nil
}

// FetchImage reads an image's manifest and config, with the user's Docker credentials.
func FetchImage(ctx context.Context, reference string) (*Image, error) {
	reference, err := ParseImage(reference)
	if err != nil {
		return nil, err
	}
	content, err := fetchLinuxImage(ctx, reference)
	var config *v1.ConfigFile
	if err == nil {
		config, err = content.ConfigFile()
	}
	if err != nil {
		// Not wrapped: a failure to reach the registry must not pass for one to reach the cluster.
		return nil, advice.Errorf("cannot read image %s: %s", reference, err.Error()).
			Try("Check the reference. For a private image, log in with docker or podman first.")
	}
	return &Image{Config: config.Config, reference: reference, content: content}, nil
}

func fetchLinuxImage(ctx context.Context, reference string) (v1.Image, error) {
	parsed, err := name.ParseReference(reference)
	if err != nil {
		return nil, err
	}
	found, err := remote.Get(parsed, remote.WithContext(ctx), remote.WithAuthFromKeychain(authn.DefaultKeychain))
	if err != nil {
		return nil, err
	}
	if !found.MediaType.IsIndex() {
		return found.Image()
	}
	index, err := found.ImageIndex()
	if err != nil {
		return nil, err
	}
	manifest, err := index.IndexManifest()
	if err != nil {
		return nil, err
	}
	// A catalog is the same on every platform, so any will do. Attestations are not Linux images.
	candidates := slices.DeleteFunc(manifest.Manifests, func(d v1.Descriptor) bool {
		return !d.MediaType.IsImage() || (d.Platform != nil && d.Platform.OS != "linux")
	})
	if len(candidates) == 0 {
		return nil, errors.New("it has no variant for Linux")
	}
	native := slices.IndexFunc(candidates, func(d v1.Descriptor) bool { return d.Platform != nil && d.Platform.Architecture == runtime.GOARCH })
	return index.Image(candidates[max(native, 0)].Digest)
}

// DisplayName returns the name that the image's labels give the catalog, or "".
func (i *Image) DisplayName() string { return i.Config.Labels[displayNameLabel] }

// Publisher returns the publisher that the image's labels name, or "".
func (i *Image) Publisher() string { return i.Config.Labels[publisherLabel] }

// IsFileBased reports whether the image is labelled as a file-based catalog.
func (i *Image) IsFileBased() bool { return i.Config.Labels[configsLabel] != "" }

// HasServer reports whether the image runs anything. One that holds only files needs OLM's own opm.
func (i *Image) HasServer() bool { return len(i.Config.Entrypoint)+len(i.Config.Cmd) > 0 }

// Dir returns where a file-based catalog's files are in the image.
func (i *Image) Dir() string { return path.Join("/", cmp.Or(i.Config.Labels[configsLabel], "configs")) }

// files returns the catalog's files. They are kept as a zip archive, which is
// one cache entry, and never touches paths that the image chooses.
func (i *Image) files(cacheDir string) (fs.FS, error) {
	if !i.IsFileBased() && i.Config.Labels[databaseLabel] != "" {
		return nil, advice.Errorf("image %s is an SQLite index, not a file-based catalog", i.reference).
			Try("Convert it with opm migrate, or add it to a cluster and browse it there.")
	}
	digest, err := i.content.Digest()
	if err != nil {
		return nil, err
	}
	archive, err := remember(newCache(cacheDir, digest.String()), "files", i.repack)
	if err != nil {
		return nil, fmt.Errorf("unpack image %s: %w", i.reference, err)
	}
	return zip.NewReader(bytes.NewReader(archive), int64(len(archive)))
}

func (i *Image) repack() ([]byte, error) {
	var packed bytes.Buffer
	to := zip.NewWriter(&packed)
	to.RegisterCompressor(zip.Deflate, func(w io.Writer) (io.WriteCloser, error) { return flate.NewWriter(w, flate.BestSpeed) })
	err := i.walk(i.Dir(), largestCatalog, func(name string, content io.Reader) error {
		file, err := to.Create(name)
		if err == nil {
			_, err = io.Copy(file, content)
		}
		return err
	})
	err = errors.Join(err, to.Close())
	return packed.Bytes(), err
}

// walk visits the regular files under a directory, by their paths within it. Together they may not exceed the limit.
func (i *Image) walk(dir string, limit int64, visit func(name string, content io.Reader) error) error {
	layers := newBudget("the image", largestLayers)
	flattened := mutate.Extract(limitedImage{i.content, layers})
	defer func() { _ = flattened.Close() }()
	from := tar.NewReader(flattened)
	for size, count := int64(0), 1; ; count++ {
		header, err := from.Next()
		if errors.Is(err, io.EOF) {
			// A layer that was cut short, or fails its digest, is reported only after the archive's end.
			_, err = io.Copy(io.Discard, flattened)
			return err
		}
		if err != nil {
			return err
		}
		if header.Size > largestLayers {
			return layers.excess
		}
		if count > mostDocuments {
			return fmt.Errorf("it has more than %d files", mostDocuments)
		}
		relative, inside := strings.CutPrefix(path.Join("/", header.Name), strings.TrimSuffix(dir, "/")+"/")
		if !inside || header.Typeflag != tar.TypeReg {
			continue
		}
		if size += header.Size; header.Size > limit || size > limit {
			return tooLarge(dir, limit)
		}
		if err := visit(relative, from); err != nil {
			return err
		}
	}
}
