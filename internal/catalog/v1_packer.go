package catalog

import (
	"bufio"
	"bytes"
	"context"
	"encoding/binary"
	"encoding/gob"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"unique"

	"github.com/klauspost/compress/s2"
	"github.com/operator-framework/operator-registry/alpha/property"

	"github.com/kubectl-operator/kubectl-operator/internal/olm"
	"github.com/kubectl-operator/kubectl-operator/pkg/graph"
)

// buildPack turns a stream of JSON lines into a pack that is not yet in the cache.
// It holds one document at a time, and of the others only where they are.
func buildPack(stream io.Reader, store cache) (*pack, error) {
	file, err := store.draft()
	if err != nil {
		if file, err = os.CreateTemp("", "kubectl-operator-catalog-"); err != nil {
			return nil, err
		}
	}
	w := &packer{pack: &pack{file: file, draft: file.Name()}, owners: map[string]*gathered{}}
	// Where an open file can lose its name, even a killed command leaves nothing behind.
	if filepath.Dir(w.draft) != filepath.Clean(store.dir) && os.Remove(w.draft) == nil {
		w.draft = ""
	}
	if err := w.write(stream); err != nil {
		w.close()
		return nil, err
	}
	return w.pack, nil
}

type packer struct {
	*pack
	owners   map[string]*gathered
	checksum uint32
	written  int64
}

// gathered is what has come by of one package. catalogd interleaves them.
type gathered struct {
	documents []document
	bundles   []skimmed
}

// skimmed is enough of a bundle to chart its package, so that the long document need not be read again.
type skimmed struct {
	name     string
	declared []olm.Property
}

func (w *packer) Write(content []byte) (int, error) {
	n, err := w.file.Write(content)
	w.checksum, w.written = crc32.Update(w.checksum, crc32.IEEETable, content[:n]), w.written+int64(n)
	return n, err
}

func (w *packer) write(stream io.Reader) (err error) {
	compressed := s2.NewWriter(w, s2.WriterBlockSize(packBlock), s2.WriterConcurrency(1))
	if err := w.copyDocuments(compressed, stream); err != nil {
		return err
	}
	if w.index.Blocks, err = compressed.CloseIndex(); err != nil {
		return err
	}
	w.footer.Graphs = w.written
	if err := w.openStream(); err != nil {
		return err
	}
	if err := w.writeGraphs(); err != nil {
		return err
	}
	w.footer.Index = w.written
	if err := gob.NewEncoder(w).Encode(w.index); err != nil {
		return err
	}
	w.footer.Footer = w.written
	if err := binary.Write(w, binary.BigEndian, w.footer); err != nil {
		return err
	}
	return binary.Write(w, binary.BigEndian, w.checksum)
}

func (w *packer) copyDocuments(to io.Writer, from io.Reader) error {
	lines := bufio.NewScanner(newBudget("the catalog", largestCatalog).limit(from))
	lines.Buffer(make([]byte, packBlock), largestDocument)
	var offset int64
	// After a failed read, the last line is only the start of one.
	for number := 1; lines.Scan() && lines.Err() == nil; number++ {
		if number > mostDocuments {
			return fmt.Errorf("the catalog has more than %d documents", mostDocuments)
		}
		line := bytes.TrimSpace(lines.Bytes())
		if len(line) == 0 {
			continue
		}
		decoded, err := decodeLine(line, skimming)
		if err != nil && !errors.As(err, new(*json.UnmarshalTypeError)) {
			return fmt.Errorf("line %d is not valid JSON: %w", number, err)
		}
		w.gather(decoded, err == nil, document{Schema: unique.Make(decoded.Schema).Value(), Name: decoded.Name, Offset: offset, Length: int64(len(line))})
		if owner := decoded.owner(); owner != "" && len(w.owners[owner].documents) > mostParts {
			return tooManyDocuments(owner)
		}
		if _, err := to.Write(line); err != nil {
			return err
		}
		offset += int64(len(line))
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		return tooLarge("a document", largestDocument)
	}
	return lines.Err()
}

func (w *packer) gather(decoded *blob, sound bool, at document) {
	owner := w.owners[decoded.owner()]
	if owner == nil {
		owner = &gathered{}
		w.owners[decoded.owner()] = owner
	}
	owner.documents = append(owner.documents, at)
	if sound && decoded.Schema == schemaBundle && decoded.isNamed() && decoded.excess() == nil {
		declared := slices.DeleteFunc(decoded.Properties, func(p olm.Property) bool { return p.Type != property.TypePackage })
		owner.bundles = append(owner.bundles, skimmed{decoded.Name, slices.Clone(declared)})
	}
}

// writeGraphs charts one package at a time, and adds it to the index.
func (w *packer) writeGraphs() error {
	encoder := gob.NewEncoder(w)
	for _, name := range slices.Sorted(maps.Keys(w.owners)) {
		owner := w.owners[name]
		delete(w.owners, name)
		w.index.Packages = append(w.index.Packages, packed{Name: name, Documents: owner.documents})
		source, err := w.decode(name, slices.DeleteFunc(slices.Clone(owner.documents), func(d document) bool {
			return d.Schema != schemaChannel && d.Schema != schemaDeprecations
		}))
		if err != nil {
			return err
		}
		for _, each := range owner.bundles {
			source.blobs = append(source.blobs, &blob{Schema: schemaBundle, Package: name, Name: each.name, Properties: each.declared})
		}
		pkg := assembleServed(name, source.blobs)
		if pkg == nil {
			continue
		}
		pkg.Provider = w.providerOf(pkg)
		w.index.Packages[len(w.index.Packages)-1].Outline = new(outlineOf(pkg).stored())
		if err := encoder.Encode(pkg.stored()); err != nil {
			return err
		}
	}
	return nil
}

// providerOf asks the best bundle that has a CSV. Many catalogs keep only those of the heads.
func (w *packer) providerOf(pkg *Package) string {
	for _, entry := range pkg.Choices(graph.Filter{}, graph.Entry{}) {
		if csv, err := w.csv(context.Background(), pkg, entry.Name); err == nil {
			return csv.Spec.Provider.Name
		}
	}
	return ""
}

func outlineOf(pkg *Package) *Package {
	outline := *pkg
	outline.Channels, outline.Bundles = slices.Clone(pkg.Channels), map[string]Bundle{}
	for i, channel := range outline.Channels {
		outline.Channels[i].Entries = nil
		if head, ok := channel.Entry(pkg.Heads[channel.Name]); ok {
			outline.Channels[i].Entries = []graph.Entry{{Name: head.Name, Version: head.Version, Deprecation: head.Deprecation}}
			outline.Bundles[head.Name] = pkg.Bundles[head.Name]
		}
	}
	return &outline
}
