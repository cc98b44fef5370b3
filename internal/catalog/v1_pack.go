package catalog

import (
	"cmp"
	"context"
	"encoding/binary"
	"encoding/gob"
	"errors"
	"hash/crc32"
	"io"
	"os"
	"runtime"
	"slices"
	"strings"

	"github.com/klauspost/compress/s2"
	"github.com/operator-framework/api/pkg/operators/v1alpha1"
)

const (
	packEntry = "pack"
	// packBlock is large enough for a package's versions to share their text, and quick to unpack.
	packBlock = 256 << 10
)

// A pack is a whole catalog in one file, of which a question reads only its part:
//
//	the documents as they were served, compressed in blocks
//	the graphs of all packages
//	the index
//	the footer
//	a checksum of all that
type pack struct {
	file *os.File
	// draft is the file's path as long as it is not in the cache.
	draft  string
	footer packFooter
	index  packIndex
	stream io.ReaderAt
}

// packFooter holds the offsets of a pack's parts.
type packFooter struct{ Graphs, Index, Footer int64 }

type packIndex struct {
	// Packages is sorted by name. Documents of no package come under the empty name.
	Packages []packed
	// Blocks is the s2 index of the documents.
	Blocks []byte
}

// packed is what the index knows of a package.
type packed struct {
	Name string
	// Outline has only the heads as entries. It is nil for a package with no channels.
	Outline   *storedPackage
	Documents []document
}

// A document is a place in the catalog's stream.
type document struct {
	Schema, Name   string
	Offset, Length int64
}

// cachedPack checks the whole file, so that no later read can meet damage.
func cachedPack(store cache) (*pack, error) {
	if store.dir == "" {
		return nil, os.ErrNotExist
	}
	file, err := os.Open(store.path(packEntry))
	if err != nil {
		return nil, err
	}
	p := &pack{file: file}
	if err := p.load(); err != nil {
		p.close()
		return nil, err
	}
	touch(file.Name())
	return p, nil
}

func (p *pack) load() error {
	info, err := p.file.Stat()
	if err != nil {
		return err
	}
	var tail struct {
		Footer   packFooter
		Checksum uint32
	}
	end := info.Size() - int64(binary.Size(tail))
	if end < 0 || binary.Read(p.part(end, info.Size()), binary.BigEndian, &tail) != nil {
		return errDamaged
	}
	sum, at := crc32.NewIEEE(), tail.Footer
	if _, err := io.CopyBuffer(sum, p.part(0, info.Size()-crc32.Size), make([]byte, packBlock)); err != nil {
		return err
	}
	if sum.Sum32() != tail.Checksum || !slices.IsSorted([]int64{0, at.Graphs, at.Index, at.Footer}) || at.Footer != end {
		return errDamaged
	}
	p.footer = at
	if err := gob.NewDecoder(p.part(at.Index, at.Footer)).Decode(&p.index); err != nil {
		return err
	}
	return p.openStream()
}

func (p *pack) openStream() (err error) {
	p.stream, err = s2.NewReader(p.part(0, p.footer.Graphs), s2.ReaderMaxBlockSize(packBlock)).ReadSeeker(true, p.index.Blocks)
	return err
}

// part stays valid when keep reopens the file.
func (p *pack) part(from, to int64) *io.SectionReader { return io.NewSectionReader(p, from, to-from) }

func (p *pack) ReadAt(buffer []byte, offset int64) (int, error) { return p.file.ReadAt(buffer, offset) }

// keep moves a new pack into the cache, if it can.
func (p *pack) keep(store cache) {
	if store.dir == "" || p.draft == "" || p.footer.Footer > store.limit {
		return
	}
	if runtime.GOOS == "windows" {
		// It renames no file that is open.
		_ = p.file.Close()
		defer func() { p.file, _ = os.Open(cmp.Or(p.draft, store.path(packEntry))) }()
	}
	if os.Rename(p.draft, store.path(packEntry)) == nil {
		p.draft = ""
	}
	store.evict()
}

func (p *pack) close() {
	_ = p.file.Close()
	if p.draft != "" {
		_ = os.Remove(p.draft)
	}
}

func (p *pack) find(name string) packed {
	if i, found := slices.BinarySearchFunc(p.index.Packages, name, func(each packed, name string) int { return strings.Compare(each.Name, name) }); found {
		return p.index.Packages[i]
	}
	return packed{}
}

func (p *pack) outlines() map[string]*Package {
	packages := make(map[string]*Package, len(p.index.Packages))
	for _, each := range p.index.Packages {
		if each.Outline != nil {
			packages[each.Name] = each.Outline.restored()
		}
	}
	return packages
}

// graphs returns every package with all its entries. Their bundles have only names and versions.
func (p *pack) graphs() (map[string]*Package, error) {
	packages := map[string]*Package{}
	for decoder := gob.NewDecoder(p.part(p.footer.Graphs, p.footer.Index)); ; {
		var stored storedPackage
		if err := decoder.Decode(&stored); errors.Is(err, io.EOF) {
			return packages, nil
		} else if err != nil {
			return nil, err
		}
		packages[stored.Graph.Name] = stored.restored()
	}
}

// whole returns one package with all that is known of it, or none.
func (p *pack) whole(catalog, name string) (map[string]*Package, []Fault, error) {
	source, err := p.decode("catalog "+catalog, p.find(name).Documents)
	if err != nil {
		return nil, nil, err
	}
	packages := map[string]*Package{}
	if pkg := assembleServed(name, source.blobs); pkg != nil && p.find(name).Outline != nil {
		pkg.Provider = p.find(name).Outline.Provider
		packages[name] = pkg
	}
	return packages, source.faults, nil
}

// decode reads documents without their manifests. They are in the stream's order, so each block is unpacked once.
func (p *pack) decode(name string, documents []document) (*blobFile, error) {
	source := &blobFile{name: name}
	var text []byte
	for _, each := range documents {
		var err error
		if text, err = p.text(each, text); err != nil {
			return nil, err
		}
		decoded, err := decodeLine(text, lenient)
		dropManifests([]*blob{decoded})
		source.add(decoded, err, func() string { return each.Name })
	}
	return source, nil
}

// text reads a document, into the buffer if that is large enough.
func (p *pack) text(of document, buffer []byte) ([]byte, error) {
	if of.Length < 0 || of.Length > largestDocument {
		return nil, errDamaged
	}
	buffer = slices.Grow(buffer[:0], int(of.Length))[:of.Length]
	_, err := p.stream.ReadAt(buffer, of.Offset)
	return buffer, err
}

// blob returns a document of a package, which is empty if there is none.
func (p *pack) blob(pkg, schema, name string) (*blob, error) {
	documents := p.find(pkg).Documents
	i := slices.IndexFunc(documents, func(d document) bool { return d.Schema == schema && d.Name == name })
	if i < 0 {
		return &blob{}, nil
	}
	text, err := p.text(documents[i], nil)
	if err != nil {
		return nil, err
	}
	return decodeLine(text, lenient)
}

func (p *pack) csv(_ context.Context, pkg *Package, name string) (*v1alpha1.ClusterServiceVersion, error) {
	bundle, err := p.blob(pkg.Name, schemaBundle, name)
	if err != nil {
		return nil, err
	}
	csv, err := manifestProperties{properties: bundle.Properties}.csv(pkg, name)
	if err != nil || csv.Spec.Description != "" {
		return csv, err
	}
	if header, err := p.blob(pkg.Name, schemaPackage, pkg.Name); err == nil {
		csv.Spec.Description = header.Description
	}
	return csv, nil
}
