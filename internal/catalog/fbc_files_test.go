package catalog

import (
	"context"
	"encoding/base64"
	"strings"
	"testing/fstest"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"golang.org/x/text/encoding/unicode"
)

const (
	appYAML = `schema: olm.package
name: app
defaultChannel: stable
---
schema: olm.channel
package: app
name: stable
entries:
- name: app.v1
- name: app.v2
  replaces: app.v1
---
schema: olm.bundle
package: app
name: app.v1
image: example.com/app:1
properties:
- {type: olm.package, value: {packageName: app, version: 1.0.0}}
---
schema: olm.bundle
package: app
name: app.v2
image: example.com/app:2
properties:
- {type: olm.package, value: {packageName: app, version: 2.0.0}}
- {type: olm.csv.metadata, value: {displayName: App}}
`
	appJSON = `{"schema": "olm.package", "name": "app", "defaultChannel": "stable"}
{"schema": "olm.channel", "package": "app", "name": "stable", "entries": [{"name": "app.v1"}, {"name": "app.v2", "replaces": "app.v1"}]}
{"schema": "olm.bundle", "package": "app", "name": "app.v1", "image": "example.com/app:1", "properties": [{"type": "olm.package", "value": {"packageName": "app", "version": "1.0.0"}}]}
{"schema": "olm.bundle", "package": "app", "name": "app.v2", "image": "example.com/app:2", "properties": [{"type": "olm.package", "value": {"packageName": "app", "version": "2.0.0"}}]}
`
)

// readTree reads a catalog from pairs of a path and its content.
func readTree(query Query, pairs ...string) *Catalog {
	GinkgoHelper()
	tree := fstest.MapFS{}
	for i := 0; i < len(pairs); i += 2 {
		tree[pairs[i]] = &fstest.MapFile{Data: []byte(pairs[i+1])}
	}
	catalogs, err := (&files{location: "catalog", tree: tree, root: "."}).Read(context.Background(), query)
	Expect(err).NotTo(HaveOccurred())
	return catalogs[0]
}

var _ = Describe("a file-based catalog", func() {
	crlf := func(text string) string { return strings.ReplaceAll(text, "\n", "\r\n") }
	utf16 := func(text string) string {
		encoded, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
		return encoded
	}
	edited := func(old, replacement string) string { return strings.Replace(appYAML, old, replacement, 1) }

	DescribeTable("reads the same", func(pairs ...string) {
		catalog := readTree(Query{}, pairs...)
		Expect(catalog.Faults).To(BeEmpty())
		Expect(catalog.Packages).To(Equal(readTree(Query{}, "app.yaml", appYAML).Packages))
		Expect(catalog.Packages["app"].Heads).To(Equal(map[string]string{"stable": "app.v2"}))
	},
		Entry("as JSON", "app.json", appJSON),
		Entry("as JSON with a BOM and CRLF", "app.json", "\uFEFF"+crlf(appJSON)),
		Entry("as YAML with a BOM and CRLF", "app.yaml", "\uFEFF"+crlf("---\n"+appYAML)),
		Entry("with bare carriage returns", "app.yaml", strings.ReplaceAll(appYAML, "\n", "\r")),
		Entry("as UTF-16", "app.yaml", utf16(crlf(appYAML))),
		Entry("as JSON documents between YAML's separators", "app.yaml", strings.ReplaceAll(appJSON, "\n", "\n---\n")),
		Entry("with comments and empty documents", "app.yaml", "# Ours\n---\n---\n"+appYAML+"---\n# End", "empty.yaml", ""),
		Entry("beside a schema of someone's own", "app.json", appJSON+`{"schema": "ours", "entries": 3}`),
		Entry("beside ignored files", "app/app.yaml", appYAML, "README.md", "Hello", "app/objects/crd.yaml", "kind: x",
			".indexignore", "\uFEFF*.md\r\n", "app/.indexignore", "# Not blobs\nobjects/\n", ".git/HEAD", "ref"),
	)

	DescribeTable("names the file and the fault, and keeps the other packages", func(content, problem string) {
		catalog := readTree(Query{}, "app/file", content, "other.yaml", strings.ReplaceAll(appYAML, "app", "other"))
		Expect(catalog.Faults).To(ContainElement(HaveField("Problem", ContainSubstring(problem))))
		Expect(catalog.Faults).To(HaveEach(HaveField("File", "app/file")))
		Expect(catalog.Packages).To(HaveKey("other"))
	},
		Entry(nil, strings.Replace(appJSON, `"stable", "entries"`, `"stable" "entries"`, 1), "line 2: not valid JSON"),
		Entry(nil, appJSON[:len(appJSON)-5], "line 4: not valid JSON"),
		Entry(nil, crlf(edited("  replaces:", "\treplaces:")), "line 11"),
		Entry(nil, "Just some notes", "line 1: the document has no schema"),
		Entry(nil, edited("name: stable", "name: 4.10"), "line 5: in this olm.channel, name must be text in quotes"),
		Entry(nil, edited("  replaces: app.v1\n", ""), "multiple channel heads"),
		Entry(nil, edited("- name: app.v1\n", "- name: app.v1\n  skipRange: <v1\n"), `bundle "app.v1": invalid skipRange "<v1"`),
		Entry(nil, edited("- name: app.v1\n", "- name: app.v1\n- name: app.v1\n"), `lists "app.v1" twice`),
		Entry(nil, edited("- name: app.v1\n", "- name: app.v0\n"), `lists "app.v0", but there is no such olm.bundle`),
		Entry(nil, edited("- name: app.v1\n", ""), `bundle "app.v1" is in no channel`),
		Entry(nil, edited("defaultChannel: stable", "defaultChannel: fast"), `default channel "fast" does not exist`),
		Entry(nil, edited("schema: olm.package", "schema: olm.pakage"), "no olm.package document"),
		Entry(nil, edited("version: 1.0.0", "version: v1.0.0"), "not semver"),
		Entry(nil, edited("version: 1.0.0", "version: 2.0.0"), "both have version 2.0.0"),
		Entry(nil, edited("image: example.com/app:1\n", ""), "has no image"),
		Entry(nil, appYAML+"---\n"+appYAML, "already defined in app/file"),
		Entry(nil, appYAML+"---\n{schema: olm.deprecations, package: app, entries: [{reference: {schema: olm.bundle, name: app.v3}, message: Old}]}", "does not exist"),
	)

	It("reports only the faults of the package that is asked for", func() {
		broken := strings.ReplaceAll(edited("  replaces: app.v1\n", ""), "app", "app-two")
		catalog := readTree(Query{Package: "app"}, "app.yaml", appYAML, "two.yaml", broken)
		Expect(catalog.Faults).To(BeEmpty())
		Expect(catalog.Packages).To(And(HaveLen(1), HaveKey("app")))
	})

	It("takes a CSV from its metadata, or from among the bundle's objects", func(ctx context.Context) {
		object := func(text string) string {
			return "- {type: olm.bundle.object, value: {data: " + base64.StdEncoding.EncodeToString([]byte(text)) + "}}\n"
		}
		catalog := readTree(Query{Package: "app"}, "app.yaml", appYAML)
		Expect(catalog.CSV(ctx, catalog.Packages["app"], "app.v2")).To(HaveField("Spec.DisplayName", "App"))
		Expect(catalog.CSV(ctx, catalog.Packages["app"], "app.v1")).Error().To(MatchError(ErrNoCSV))

		catalog = readTree(Query{Package: "app"}, "app.yaml", edited("version: 1.0.0}}\n",
			"version: 1.0.0}}\n"+object("kind: Service")+object("{\"kind\": \"ClusterServiceVersion\", \"spec\": {\"displayName\": \"Old\"}}")))
		Expect(catalog.CSV(ctx, catalog.Packages["app"], "app.v1")).To(HaveField("Spec.DisplayName", "Old"))
	})

	DescribeTable("is an image", func(location string, expected bool) { Expect(looksLikeImage(location)).To(Equal(expected)) },
		Entry(nil, "registry.example.com/team/catalog", true),
		Entry(nil, "localhost/catalog", true),
		Entry(nil, "team/catalog:v1", true),
		Entry(nil, "docker://registry.example.com/catalog@sha256:aa", true),
		Entry(nil, "catalog.yaml", false),
		Entry(nil, "catalogs/v4.20", false),
		Entry(nil, "./a.b/c:d", false),
	)
})
