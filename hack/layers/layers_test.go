// Package layers holds the code to the table of layers in docs/architecture.md.
package layers

import (
	"go/parser"
	"go/token"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

const (
	root   = "../.."
	module = "github.com/kubectl-operator/kubectl-operator/"
)

var row = regexp.MustCompile("(?m)^\\| (\\d+) \\| `([^`]+)` \\|")

func TestLayers(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "Layers")
}

var _ = It("finds each package in docs/architecture.md, above all that it imports", func() {
	layers, imports := documentedLayers(), ownImports()
	Expect(slices.Sorted(maps.Keys(layers))).To(ConsistOf(slices.Collect(maps.Keys(imports))))
	for importer, targets := range imports {
		for _, target := range targets {
			Expect(layers[target]).To(BeNumerically("<", layers[importer]), "%s imports %s", importer, target)
		}
	}
})

func documentedLayers() map[string]int {
	page, err := os.ReadFile(filepath.Join(root, "docs", "architecture.md"))
	Expect(err).NotTo(HaveOccurred())
	layers := map[string]int{}
	for _, cells := range row.FindAllStringSubmatch(string(page), -1) {
		layers[cells[2]], err = strconv.Atoi(cells[1])
		Expect(err).NotTo(HaveOccurred())
	}
	return layers
}

// ownImports maps each package of the plugin to the others that it imports.
// It reads the files itself, since go test's cache does not see what go list reads.
func ownImports() map[string][]string {
	imports := map[string][]string{}
	for _, top := range []string{"cmd", "internal", "pkg"} {
		Expect(fs.WalkDir(os.DirFS(root), top, func(file string, _ fs.DirEntry, err error) error {
			if err != nil || path.Ext(file) != ".go" || strings.HasSuffix(file, "_test.go") {
				return err
			}
			source, err := parser.ParseFile(token.NewFileSet(), filepath.Join(root, file), nil, parser.ImportsOnly)
			if err != nil {
				return err
			}
			own := imports[path.Dir(file)]
			for _, each := range source.Imports {
				if name, isOwn := strings.CutPrefix(strings.Trim(each.Path.Value, `"`), module); isOwn {
					own = append(own, name)
				}
			}
			imports[path.Dir(file)] = own
			return nil
		})).To(Succeed())
	}
	return imports
}
