package catalog

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/joelanford/ignore"
	"golang.org/x/sync/errgroup"

	"github.com/kubectl-operator/kubectl-operator/internal/advice"
)

const ignoreFile = ".indexignore"

// files is a file-based catalog.
type files struct {
	location string
	tree     fs.FS
	// root is the one file to read, or "." for the whole tree.
	root string
	// prefix makes a path in the tree one that the user can open.
	prefix   string
	catalogs memo[fileQuery, *Catalog]
}

type fileQuery struct {
	pkg      string
	withCSVs bool
}

// OpenFiles returns the file-based catalog in a directory, a file or an image.
func OpenFiles(ctx context.Context, location, cacheDir string) (Library, error) {
	info, err := os.Stat(location)
	switch {
	case err == nil && info.IsDir():
		return &files{location: location, tree: os.DirFS(location), root: ".", prefix: location}, nil
	case err == nil:
		dir := filepath.Dir(location)
		return &files{location: location, tree: os.DirFS(dir), root: filepath.Base(location), prefix: dir}, nil
	case looksLikeImage(location):
		image, err := FetchImage(ctx, location)
		if err != nil {
			return nil, err
		}
		tree, err := image.files(cacheDir)
		return &files{location: location, tree: tree, root: ".", prefix: image.Dir()}, err
	case errors.Is(err, fs.ErrNotExist):
		return nil, advice.Errorf("there is no directory or file %q", location).
			Try("For an image, include its registry or its tag, as in registry.example.com/catalog:latest.")
	default:
		return nil, err
	}
}

func (f *files) Read(ctx context.Context, query Query) ([]*Catalog, error) {
	wanted := fileQuery{pkg: query.Package, withCSVs: query.Package != "" || query.Detail == Descriptions}
	catalog, err := f.catalogs.get(wanted, func() (*Catalog, error) { return f.read(ctx, wanted) })
	if err != nil {
		return nil, fmt.Errorf("read catalog %s: %w", f.location, err)
	}
	return []*Catalog{catalog}, nil
}

func (f *files) read(ctx context.Context, wanted fileQuery) (*Catalog, error) {
	paths, err := f.paths()
	if err != nil {
		return nil, err
	}
	decoded := make([]*blobFile, len(paths))
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, each := range paths {
		group.Go(func() error {
			if ctx.Err() == nil {
				decoded[i] = f.readFile(each, wanted)
			}
			return context.Cause(ctx)
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	catalog := assemble(Ref{Name: f.location}, decoded)
	if wanted.pkg == "" && len(catalog.Packages) == 0 {
		empty := advice.Errorf("it holds no package")
		for _, fault := range catalog.Faults[:min(len(catalog.Faults), 5)] {
			empty.Detail(fault.File + ": " + fault.Problem)
		}
		return nil, empty.Try("A file-based catalog is JSON or YAML with olm.package, olm.channel and olm.bundle documents.")
	}
	return catalog, nil
}

// paths lists the files that .indexignore leaves in.
func (f *files) paths() ([]string, error) {
	if f.root != "." {
		return []string{f.root}, nil
	}
	ignored, err := ignore.NewMatcher(unicodeFS{f.tree}, ignoreFile)
	if err != nil {
		return nil, err
	}
	var paths []string
	err = fs.WalkDir(f.tree, f.root, func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && entry.Name() == ".git":
			return fs.SkipDir
		case !entry.IsDir() && entry.Name() != ignoreFile && !ignored.Match(filepath.FromSlash(name), false):
			paths = append(paths, name)
		}
		return nil
	})
	return paths, err
}

func (f *files) readFile(name string, wanted fileQuery) *blobFile {
	file := &blobFile{name: filepath.Join(f.prefix, name)}
	text, err := readText(f.tree, name)
	if err != nil {
		file.fault("", "%v", err)
		return file
	}
	// Looking for a name is a hundred times faster than parsing.
	if !bytes.Contains(text, []byte(wanted.pkg)) {
		return file
	}
	file = decodeFile(file.name, text)
	if wanted.pkg != "" {
		file.blobs = slices.DeleteFunc(file.blobs, func(b *blob) bool { return b.owner() != wanted.pkg })
		file.faults = slices.DeleteFunc(file.faults, func(fault Fault) bool { return fault.Package != "" && fault.Package != wanted.pkg })
	}
	if !wanted.withCSVs {
		dropManifests(file.blobs)
	}
	return file
}

func dropManifests(blobs []*blob) {
	for _, each := range blobs {
		for i := range each.Properties {
			if isManifest(each.Properties[i]) {
				each.Properties[i].Value = nil
			}
		}
	}
}

// looksLikeImage keeps a mistyped path from being looked up on Docker Hub.
func looksLikeImage(location string) bool {
	if filepath.IsAbs(location) || strings.ContainsAny(location[:min(len(location), 1)], "./~") {
		return false
	}
	host, _, nested := strings.Cut(location, "/")
	return strings.Contains(location, ":") || (nested && (strings.Contains(host, ".") || host == "localhost"))
}
