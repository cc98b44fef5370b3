package catalog

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"hash/crc32"
	"io"
	"os"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
)

// sealed adds the checksum, without which the fuzzer would never get past it.
func sealed(body []byte) []byte {
	return binary.BigEndian.AppendUint32(slices.Clone(body), crc32.ChecksumIEEE(body))
}

// shortStream is servedLines without its one long text, which would slow the fuzzer.
func shortStream() []byte {
	return []byte(strings.ReplaceAll(strings.Join(servedLines, "\n"), "long ", ""))
}

// expectBundles checks what the commands rely on: that each entry has its bundle.
func expectBundles(g Gomega, packages map[string]*Package) {
	for _, pkg := range packages {
		for _, channel := range pkg.Channels {
			for _, entry := range channel.Entries {
				g.Expect(pkg.Bundles).To(HaveKey(entry.Name))
			}
		}
	}
}

func FuzzCacheEntry(f *testing.F) {
	entry, _ := encodeEntry(packageSet(assemble(Ref{}, []*blobFile{decodeFile("file", shortStream())}).Packages))
	f.Add(entry[:len(entry)-crc32.Size], uint(7))
	f.Add([]byte{}, uint(0))
	f.Fuzz(func(t *testing.T, body []byte, damage uint) {
		entry := sealed(body)
		_, _ = decodeEntry[packageSet](entry)
		entry[damage%uint(len(entry))]++
		NewWithT(t).Expect(decodeEntry[packageSet](entry)).Error().To(MatchError(errDamaged))
	})
}

func FuzzCachedPack(f *testing.F) {
	store := newCache(f.TempDir())
	built, err := buildPack(bytes.NewReader(shortStream()), store)
	NewWithT(f).Expect(err).NotTo(HaveOccurred())
	content, _ := os.ReadFile(built.draft)
	built.close()
	f.Add(content[:len(content)-crc32.Size])
	f.Add(make([]byte, binary.Size(packFooter{})))
	f.Fuzz(func(t *testing.T, body []byte) {
		NewWithT(t).Expect(os.WriteFile(store.path(packEntry), sealed(body), 0o600)).To(Succeed())
		loaded, err := cachedPack(store)
		if err != nil {
			return
		}
		defer loaded.close()
		_, _ = loaded.graphs()
		for name, pkg := range loaded.outlines() {
			_, _, _ = loaded.whole("fuzz", name)
			for bundle := range pkg.Bundles {
				_, _ = loaded.csv(t.Context(), pkg, bundle)
			}
		}
	})
}

func FuzzCatalogStream(f *testing.F) {
	f.Add(shortStream())
	f.Add([]byte(appJSON + bundleLine("app", "3.0.0", nestedConstraint(3)) + "\nnull\n[]\n"))
	f.Fuzz(func(t *testing.T, stream []byte) {
		built, err := buildPack(bytes.NewReader(stream), cache{})
		if err != nil {
			return
		}
		defer built.close()
		g := NewWithT(t)
		var served, kept []string
		for line := range bytes.Lines(stream) {
			if line = bytes.TrimSpace(line); len(line) > 0 {
				served = append(served, string(line))
			}
		}
		g.Expect((&Catalog{csvs: built}).Documents("", func(document json.RawMessage) error {
			kept = append(kept, string(document))
			return nil
		})).To(Succeed())
		g.Expect(slices.Sorted(slices.Values(kept))).To(Equal(slices.Sorted(slices.Values(served))))
		for name := range built.outlines() {
			packages, _, err := built.whole("fuzz", name)
			g.Expect(packages, err).To(HaveKey(name))
			expectBundles(g, packages)
		}
	})
}

func FuzzCatalogFile(f *testing.F) {
	for _, seed := range []string{appYAML, appJSON, string(shortStream()), "{schema: olm.package}\n---\n[", "a: &a [*a]\r"} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		read := assemble(Ref{}, []*blobFile{decodeFile("file", text)})
		expectBundles(NewWithT(t), read.Packages)
		for _, pkg := range read.Packages {
			for name := range pkg.Bundles {
				_, _ = read.CSV(t.Context(), pkg, name)
			}
		}
	})
}

func FuzzImageLayer(f *testing.F) {
	f.Add(layerOf("configs/app.yaml", appYAML, "configs/.indexignore", "*.md", "manifests/a.yaml", "kind: A\n---\nkind: B"))
	f.Add(layerOf("configs/../../etc/passwd", "", "configs/a", "", "configs/a/b", ""))
	f.Add(layerClaiming("manifests/a.yaml", 10))
	f.Fuzz(func(t *testing.T, layer []byte) {
		g, image := NewWithT(t), imageOf(layer)
		manifests, _ := image.manifests()
		for _, each := range manifests {
			g.Expect(json.Valid(each)).To(BeTrue())
		}
		_ = image.walk(image.Dir(), largestCatalog, func(name string, _ io.Reader) error {
			g.Expect(strings.Split(name, "/")).NotTo(ContainElement(".."))
			return nil
		})
		if tree, err := image.files(""); err == nil {
			_, _ = (&files{tree: tree, root: "."}).Read(t.Context(), Query{})
		}
	})
}
