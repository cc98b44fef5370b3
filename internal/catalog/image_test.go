package catalog

import (
	"archive/tar"
	"bytes"
	"context"
	"io"
	"log"
	"net/http/httptest"
	"strings"

	"github.com/google/go-containerregistry/pkg/name"
	imageregistry "github.com/google/go-containerregistry/pkg/registry"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/static"
	"github.com/google/go-containerregistry/pkg/v1/types"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

// layerOf archives pairs of a path and its content.
func layerOf(pairs ...string) []byte {
	var archive bytes.Buffer
	writer := tar.NewWriter(&archive)
	for i := 0; i < len(pairs); i += 2 {
		_ = writer.WriteHeader(&tar.Header{Name: pairs[i], Size: int64(len(pairs[i+1]))})
		_, _ = writer.Write([]byte(pairs[i+1]))
	}
	_ = writer.Close()
	return archive.Bytes()
}

// layerClaiming has only the header of a file.
func layerClaiming(path string, size int64) []byte {
	var archive bytes.Buffer
	_ = tar.NewWriter(&archive).WriteHeader(&tar.Header{Name: path, Size: size})
	return archive.Bytes()
}

func imageOf(layers ...[]byte) *Image {
	image := &Image{reference: "example.com/image", content: empty.Image}
	for _, layer := range layers {
		image.content, _ = mutate.AppendLayers(image.content, static.NewLayer(layer, types.DockerUncompressedLayer))
	}
	return image
}

var _ = Describe("a bundle's image", func() {
	It("gives every document of its manifests, and needs no registry for a digest that is cached", func(ctx context.Context) {
		image := imageOf(
			layerOf("manifests/a.yaml", "kind: Old", "manifests/gone.yaml", "kind: Gone", "metadata/annotations.yaml", "annotations: {}"),
			layerOf("./manifests/b.json", "\ufeff"+`{"kind":"C"} {"kind":"D"}`, "manifests/a.yaml", "---\nkind: A\n---\n# Nothing.\n---\nkind: B\n", "manifests/.wh.gone.yaml", ""))
		server := httptest.NewServer(imageregistry.New(imageregistry.Logger(log.New(io.Discard, "", 0))))
		DeferCleanup(server.Close)
		tag, err := name.NewTag(server.Listener.Addr().String() + "/bundle:v1")
		Expect(err).NotTo(HaveOccurred())
		Expect(remote.Write(tag, image.content)).To(Succeed())
		digest, err := image.content.Digest()
		Expect(err).NotTo(HaveOccurred())

		dir, pinned := GinkgoT().TempDir(), tag.Context().Digest(digest.String()).String()
		documents := HaveExactElements(MatchJSON(`{"kind":"A"}`), MatchJSON(`{"kind":"B"}`), MatchJSON(`{"kind":"C"}`), MatchJSON(`{"kind":"D"}`))
		Expect(BundleManifests(ctx, pinned, "")).To(documents)
		Expect(BundleManifests(ctx, tag.String(), dir)).To(documents)
		Expect(BundleManifests(ctx, tag.Context().Tag("absent").String(), dir)).Error().To(MatchError(HavePrefix("cannot read image")))
		server.Close()
		Expect(BundleManifests(ctx, pinned, dir)).To(documents)
	})

	DescribeTable("is refused", func(layer []byte, why string) {
		Expect(imageOf(layer).manifests()).Error().To(MatchError(ContainSubstring(why)))
	},
		Entry("with no manifests", layerOf("configs/app.yaml", appYAML), "is not a bundle"),
		Entry("with a malformed one", layerOf("manifests/a.yaml", "a: [b"), "a.yaml: "),
		Entry("with one nested without end", layerOf("manifests/a.yaml", "a: "+strings.Repeat("[", 100_000)), "depth"),
		Entry("when it is cut short", layerClaiming("manifests/a.yaml", 10), "unexpected EOF"),
		Entry("at the header of manifests that are too large", layerClaiming("manifests/a.yaml", largestBundle+1), "/manifests is larger than 256 MiB"),
		Entry("at the header of any file that is too large", layerClaiming("base", largestLayers+1), "the image is larger than 8 GiB"),
	)

	It("counts the files that a later layer hides", func() {
		hidden := imageOf(layerOf("large", strings.Repeat("x", 2<<20)), layerOf(".wh.large", ""))
		flattened := mutate.Extract(limitedImage{hidden.content, newBudget("the image", 1<<20)})
		DeferCleanup(flattened.Close)
		_, err := io.ReadAll(flattened)
		Expect(err).To(MatchError(ContainSubstring("the image is larger than 1 MiB")))
	})
})
