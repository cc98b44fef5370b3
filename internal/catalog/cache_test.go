package catalog

import (
	"errors"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"sync"
	"time"

	"github.com/blang/semver/v4"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-operator/kubectl-operator/internal/olm"
	"github.com/kubectl-operator/kubectl-operator/pkg/graph"
)

var _ = Describe("the cache", func() {
	var store cache

	BeforeEach(func() { store = newCache(filepath.Join(GinkgoT().TempDir(), "cache"), "uid", "digest") })

	// offer returns what the cache answers when it would otherwise build this value.
	offer := func(c cache, name, value string) string {
		GinkgoHelper()
		answer, err := remember(c, name, func() (string, error) { return value, nil })
		Expect(err).NotTo(HaveOccurred())
		return answer
	}
	entries := func() []string {
		paths, _ := filepath.Glob(filepath.Join(store.dir, "*"))
		return paths
	}

	It("keeps a value for the same content and name only", func() {
		offer(store, "a", "first")
		Expect(offer(store, "a", "second")).To(Equal("first"))
		Expect(offer(store, "b", "second")).To(Equal("second"))
		Expect(offer(newCache(store.dir, "uid", "another digest"), "a", "third")).To(Equal("third"))
		Expect(offer(newCache("", "uid", "digest"), "a", "fourth")).To(Equal("fourth"))
	})

	It("returns a package as it was stored", func() {
		pkg := newPackage("app")
		version := semver.MustParse("1.2.0-rc.1+build.5")
		pkg.Heads["stable"] = "app.v1"
		pkg.channel("stable").Entries = []graph.Entry{{Name: "app.v1", Version: version, Skips: []string{"app.v0"}, Barred: true}}
		pkg.Bundles["app.v1"] = Bundle{Image: "image", Traits: olm.Traits{Name: "app.v1", Version: version, Requires: []olm.Requirement{
			{Not: &olm.Compound{Parts: []olm.Requirement{{API: &olm.API{Kind: "Widget"}}, {All: &olm.Compound{}}}}},
		}}}
		packages := packageSet{"app": pkg, "bare": newPackage("bare")}
		entry, err := encodeEntry(packages)
		Expect(err).NotTo(HaveOccurred())
		Expect(decodeEntry[packageSet](entry)).To(Equal(packages))
	})

	It("stores no map, whose size gob would believe", func() {
		seen := map[reflect.Type]bool{}
		var inspect func(reflect.Type)
		inspect = func(t reflect.Type) {
			if seen[t] {
				return
			}
			seen[t] = true
			Expect(t.Kind()).NotTo(Equal(reflect.Map), t.String())
			if t.Kind() == reflect.Pointer || t.Kind() == reflect.Slice {
				inspect(t.Elem())
			}
			for i := 0; t.Kind() == reflect.Struct && i < t.NumField(); i++ {
				inspect(t.Field(i).Type)
			}
		}
		inspect(reflect.TypeFor[packIndex]())
		inspect(reflect.TypeFor[servedBundle]())
		Expect(seen).To(HaveKey(reflect.TypeFor[storedPackage]()))
	})

	It("stores nothing of a read that failed", func() {
		_, err := remember(store, "a", func() (string, error) { return "half", errors.New("cut") })
		Expect(err).To(MatchError("cut"))
		Expect(entries()).To(BeEmpty())
	})

	DescribeTable("rebuilds an entry", func(damage func([]byte) []byte) {
		offer(store, "a", "first")
		entry, err := os.ReadFile(entries()[0])
		Expect(err).NotTo(HaveOccurred())
		Expect(os.WriteFile(entries()[0], damage(entry), 0o600)).To(Succeed())
		Expect(offer(store, "a", "second")).To(Equal("second"))
		Expect(offer(store, "a", "third")).To(Equal("second"))
	},
		Entry("that is empty", func([]byte) []byte { return nil }),
		Entry("that is cut short", func(entry []byte) []byte { return entry[:len(entry)-1] }),
		Entry("with one letter changed", func(entry []byte) []byte { return []byte(strings.Replace(string(entry), "first", "fixst", 1)) }),
		Entry("of another type", func([]byte) []byte { entry, _ := encodeEntry(42); return entry }),
	)

	It("evicts the draft of a killed command, but not one that is being written", func() {
		store.limit = 2500
		var drafts []string
		for _, age := range []time.Duration{time.Minute, 2 * time.Hour} {
			draft, err := store.draft()
			Expect(err).NotTo(HaveOccurred())
			Expect(draft.Truncate(5000)).To(Succeed())
			Expect(draft.Close()).To(Succeed())
			Expect(os.Chtimes(draft.Name(), time.Time{}, time.Now().Add(-age))).To(Succeed())
			drafts = append(drafts, draft.Name())
		}
		store.evict()
		Expect(drafts[0]).To(BeAnExistingFile())
		Expect(drafts[1]).NotTo(BeAnExistingFile())
	})

	It("evicts what was used longest ago, and never stores what cannot fit", func() {
		store.limit = 2500
		large := strings.Repeat("x", 1000)
		offer(store, "used", large)
		offer(store, "unused", large)
		for _, path := range entries() {
			Expect(os.Chtimes(path, time.Time{}, time.Now().Add(-time.Hour))).To(Succeed())
		}
		offer(store, "used", "")
		offer(store, "new", large)
		offer(store, "huge", strings.Repeat(large, 3))
		Expect(entries()).To(HaveLen(2))
		Expect([]string{offer(store, "used", ""), offer(store, "new", ""), offer(store, "unused", "")}).To(Equal([]string{large, large, ""}))
	})

	It("leaves one whole entry after a race", func() {
		var group sync.WaitGroup
		for _, letter := range "abcdefgh" {
			group.Go(func() {
				_, _ = remember(store, "a", func() (string, error) { return strings.Repeat(string(letter), 1<<16), nil })
			})
		}
		group.Wait()
		Expect(entries()).To(HaveLen(1))
		Expect(offer(store, "a", "")).To(HaveLen(1 << 16))
	})

	It("answers although its directory cannot be made", func() {
		Expect(offer(newCache(filepath.Join(os.DevNull, "cache")), "a", "first")).To(Equal("first"))
	})
})

var _ = Describe("the identity of a catalog's content", func() {
	source := func(spec v1alpha1.CatalogSourceSpec) *v1alpha1.CatalogSource {
		source := &v1alpha1.CatalogSource{Spec: spec}
		source.UID = "uid"
		return source
	}
	pod := func(server, content string) *corev1.Pod {
		pod := &corev1.Pod{}
		pod.Spec.Containers = []corev1.Container{{Name: "registry-server"}}
		pod.Status.ContainerStatuses = []corev1.ContainerStatus{{Name: "registry-server", ImageID: server}}
		if content != "" {
			pod.Spec.InitContainers = []corev1.Container{{Name: "extract-content", Args: []string{"--catalog.from=/configs"}}}
			pod.Status.InitContainerStatuses = []corev1.ContainerStatus{{Name: "extract-content", ImageID: content}}
		}
		return pod
	}
	image := source(v1alpha1.CatalogSourceSpec{SourceType: v1alpha1.SourceTypeGrpc, Image: "catalog:latest"})

	DescribeTable("is", func(source *v1alpha1.CatalogSource, pod *corev1.Pod, expected []string) {
		Expect(contentOf(source, pod)).To(Equal(expected))
	},
		Entry("the served image's digest", image, pod("docker-pullable://catalog@sha256:aa", ""), []string{"uid", "aa"}),
		Entry("the extracted image's digest and directory", image, pod("opm@sha256:aa", "catalog@sha256:bb"), []string{"uid", "bb", "--catalog.from=/configs"}),
		Entry("never that of OLM's own opm", image, pod("opm@sha256:aa", "catalog:latest"), nil),
		Entry("unknown without a digest", image, pod("", ""), nil),
		Entry("unknown for a ConfigMap", source(v1alpha1.CatalogSourceSpec{SourceType: v1alpha1.SourceTypeConfigmap}), pod("server@sha256:aa", ""), nil),
		Entry("unknown without the CatalogSource", nil, pod("catalog@sha256:aa", ""), nil),
	)
})
