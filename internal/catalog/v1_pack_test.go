package catalog

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing/iotest"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/kubectl-operator/kubectl-operator/pkg/graph"
)

func bundleLine(pkg, version string, properties ...string) string {
	properties = append(properties, fmt.Sprintf(`{"type":"olm.package","value":{"packageName":%q,"version":%q}}`, pkg, version))
	return fmt.Sprintf(`{"image":"example.com/%s:%s","name":"%[1]s.v%[2]s","package":%[1]q,"properties":[%[3]s],"schema":"olm.bundle"}`, pkg, version, strings.Join(properties, ","))
}

var servedLines = []string{
	`{"schema":"olm.package","name":"app","defaultChannel":"stable","description":"From the package."}`,
	`{"schema":"olm.channel","package":"app","name":"stable","entries":[{"name":"app.v1.0.0"},{"name":"app.v1.1.0","replaces":"app.v1.0.0"},{"name":"app.v2.0.0"}]}`,
	`{"schema":"olm.deprecations","package":"app","entries":[{"reference":{"schema":"olm.bundle","name":"app.v2.0.0"},"message":"Loses data."}]}`,
	bundleLine("app", "1.0.0", `{"type":"olm.bundle.object","value":{"data":"`+
		base64.StdEncoding.EncodeToString([]byte(`{"kind":"ClusterServiceVersion","spec":{"displayName":"Old"}}`))+`"}}`),
	bundleLine("app", "1.1.0", `{"type":"olm.csv.metadata","value":{"provider":{"name":"Acme"},"description":"`+strings.Repeat("long ", packBlock)+`"}}`,
		`{"type":"olm.package.required","value":{"packageName":"db","versionRange":">1.0.0"}}`, `{"type":"olm.deprecated","value":{}}`),
	bundleLine("app", "2.0.0"),
	`{"Schema":"olm.channel","Package":"db","Name":"beta","Entries":[{"name":"db.v0.1.0"}]}`,
	`{"schema":"olm.channel","package":"db","name":"odd","entries":"none"}`,
	bundleLine("db", "0.1.0"),
	`{"schema":"example.note","entries":7}`,
}

var _ = Describe("a pack", func() {
	var store cache
	stream := strings.Join(servedLines, "\n") + "\n"

	BeforeEach(func() { store = newCache(filepath.Join(GinkgoT().TempDir(), "cache"), "digest") })

	build := func(text string) *pack {
		GinkgoHelper()
		built, err := buildPack(strings.NewReader(text), store)
		Expect(err).NotTo(HaveOccurred())
		DeferCleanup(built.close)
		built.keep(store)
		return built
	}
	entries := func() []string {
		paths, _ := filepath.Glob(filepath.Join(store.dir, "*"))
		return paths
	}
	expectContent := func(p *pack) {
		GinkgoHelper()
		Expect(p.outlines()).To(HaveLen(2))
		Expect(p.outlines()["app"]).To(And(HaveField("Provider", "Acme"), HaveField("Heads", map[string]string{"stable": "app.v1.1.0"})))
		packages, faults, err := p.whole("team", "app")
		Expect(err).NotTo(HaveOccurred())
		Expect(faults).To(BeEmpty())
		app := packages["app"]
		Expect(graph.Versions(app.Choices(graph.Filter{}, graph.Entry{}))).To(Equal([]string{"1.1.0", "1.0.0", "2.0.0"}))
		Expect(app.Bundles["app.v1.1.0"]).To(And(HaveField("Image", "example.com/app:1.1.0"), HaveField("Requires", HaveLen(1)), HaveField("Barred", false)))
		Expect(p.graphs()).To(HaveKeyWithValue("app", HaveField("Package", app.Package)))

		Expect(p.csv(context.Background(), app, "app.v1.0.0")).To(And(HaveField("Spec.DisplayName", "Old"), HaveField("Spec.Description", "From the package.")))
		Expect(p.csv(context.Background(), app, "app.v1.1.0")).To(HaveField("Spec.Description", HaveLen(5*packBlock)))
		Expect(p.csv(context.Background(), app, "app.v2.0.0")).Error().To(MatchError(ErrNoCSV))

		packages, faults, _ = p.whole("team", "db")
		Expect(packages["db"].Channels).To(ConsistOf(HaveField("Name", "beta")))
		Expect(faults).To(ConsistOf(HaveField("Problem", "odd: in this olm.channel, entries must be a list, not a string")))
		packages, _, _ = p.whole("team", "absent")
		Expect(packages).To(BeEmpty())
	}

	It("answers alike when new and when cached, in whatever order the documents came", func() {
		random := rand.New(rand.NewPCG(1, 2))
		for range 5 {
			var shuffled string
			for _, i := range random.Perm(len(servedLines)) {
				shuffled += servedLines[i] + "\n"
			}
			expectContent(build(shuffled))
			cached, err := cachedPack(store)
			Expect(err).NotTo(HaveOccurred())
			expectContent(cached)
			cached.close()
		}
		Expect(entries()).To(HaveLen(1))
	})

	It("reads a last line that has no end, and an empty catalog", func() {
		Expect(build(strings.Join(servedLines[:9], "\r\n\n")).outlines()["db"].Heads).To(HaveKeyWithValue("beta", "db.v0.1.0"))
		Expect(build("").outlines()).To(BeEmpty())
	})

	It("works without a cache, and leaves no file", func() {
		temporary := GinkgoT().TempDir()
		GinkgoT().Setenv("TMPDIR", temporary)
		store = cache{}
		built := build(stream)
		expectContent(built)
		built.close()
		Expect(os.ReadDir(temporary)).To(BeEmpty())
	})

	It("stores nothing of a stream that is cut, even between two documents", func() {
		for _, length := range []int{0, 10, len(servedLines[0]) + 1, len(stream)} {
			_, err := buildPack(cuttable{io.MultiReader(strings.NewReader(stream[:length]), iotest.ErrReader(io.ErrUnexpectedEOF))}, store)
			Expect(errors.As(err, new(transientError))).To(BeTrue(), "cut at %d: %v", length, err)
		}
		Expect(entries()).To(BeEmpty())
	})

	It("refuses what is no catalog, for good", func() {
		_, err := buildPack(cuttable{strings.NewReader(servedLines[0] + "\n<html>\n")}, store)
		Expect(err).To(MatchError(HavePrefix("line 2 is not valid JSON")))
		Expect(errors.As(err, new(transientError))).To(BeFalse())
	})

	It("is a miss wherever it is damaged", func() {
		build(stream)
		path := entries()[0]
		sound, err := os.ReadFile(path)
		Expect(err).NotTo(HaveOccurred())
		for at := len(sound) - 1; at >= 0; at -= len(sound) / 20 {
			for _, damaged := range []string{string(sound[:at]), string(sound[:at]) + string([]byte{^sound[at]}) + string(sound[at+1:])} {
				Expect(os.WriteFile(path, []byte(damaged), 0o600)).To(Succeed())
				Expect(cachedPack(store)).Error().To(HaveOccurred())
			}
		}
	})
})
