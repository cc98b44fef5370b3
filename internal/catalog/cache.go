package catalog

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"encoding/gob"
	"errors"
	"fmt"
	"hash/crc32"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/kubectl-operator/kubectl-operator/internal/version"
)

const (
	// cacheFormat must change with the types that are stored.
	cacheFormat  = 4
	largestCache = 256 << 20

	draftPrefix = "partial-"
	// abandonedAfter tells the draft of a killed command from one that is being written.
	abandonedAfter = time.Hour
)

var errDamaged = errors.New("the cache entry is damaged")

// A cache keeps what was read from one immutable content. The zero cache keeps nothing.
// It never fails a command: whatever goes wrong with it is a miss.
type cache struct {
	dir     string
	content []string
	limit   int64
}

// newCache returns the cache for the content that the words identify.
func newCache(dir string, content ...string) cache {
	return cache{dir: dir, content: content, limit: largestCache}
}

func (c cache) path(name string) string {
	// Another build of the plugin may read the same catalog differently.
	key := sha256.Sum256(fmt.Appendf(nil, "%d %q %q %q", cacheFormat, version.Get().GitCommit, c.content, name))
	return filepath.Join(c.dir, fmt.Sprintf("%x", key))
}

// touch records that an entry was used.
func touch(path string) { _ = os.Chtimes(path, time.Time{}, time.Now()) }

// remember returns the stored value of that name, or else builds and stores it.
func remember[T any](c cache, name string, build func() (T, error)) (T, error) {
	if value, found := recall[T](c, name); found {
		return value, nil
	}
	value, err := build()
	if err == nil {
		record(c, name, value)
	}
	return value, err
}

func recall[T any](c cache, name string) (value T, found bool) {
	if c.dir == "" {
		return value, false
	}
	path := c.path(name)
	entry, err := os.ReadFile(path) //nolint:gosec // The path is the cache's own.
	if err != nil {
		return value, false
	}
	touch(path)
	value, err = decodeEntry[T](entry)
	return value, err == nil
}

func record[T any](c cache, name string, value T) {
	if c.dir == "" {
		return
	}
	if entry, err := encodeEntry(value); err == nil && int64(len(entry)) <= c.limit && c.writeAtomically(c.path(name), entry) == nil {
		c.evict()
	}
}

// encodeEntry uses gob, which reads a large catalog back several times faster than JSON.
// The value must hold no map but a packageSet.
func encodeEntry[T any](value T) ([]byte, error) {
	var body bytes.Buffer
	err := gob.NewEncoder(&body).Encode(value)
	return binary.BigEndian.AppendUint32(body.Bytes(), crc32.ChecksumIEEE(body.Bytes())), err
}

func decodeEntry[T any](entry []byte) (value T, err error) {
	end := len(entry) - crc32.Size
	if end < 0 || crc32.ChecksumIEEE(entry[:end]) != binary.BigEndian.Uint32(entry[end:]) {
		return value, errDamaged
	}
	err = gob.NewDecoder(bytes.NewReader(entry[:end])).Decode(&value)
	return value, err
}

// draft creates a file that becomes an entry when it is renamed.
func (c cache) draft() (*os.File, error) {
	if err := os.MkdirAll(c.dir, 0o700); err != nil {
		return nil, err
	}
	return os.CreateTemp(c.dir, draftPrefix)
}

func (c cache) writeAtomically(path string, content []byte) error {
	file, err := c.draft()
	if err != nil {
		return err
	}
	_, err = file.Write(content)
	if err = errors.Join(err, file.Close()); err == nil {
		err = os.Rename(file.Name(), path)
	}
	if err != nil {
		_ = os.Remove(file.Name())
	}
	return err
}

// evict removes the entries that were used longest ago, until the rest fit the limit.
func (c cache) evict() {
	entries, _ := os.ReadDir(c.dir)
	var files []fs.FileInfo
	for _, entry := range entries {
		switch info, err := entry.Info(); {
		case err != nil:
		case !strings.HasPrefix(info.Name(), draftPrefix):
			files = append(files, info)
		case time.Since(info.ModTime()) > abandonedAfter:
			_ = os.Remove(filepath.Join(c.dir, info.Name()))
		}
	}
	slices.SortFunc(files, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	var size int64
	for _, file := range files {
		if size += file.Size(); size > c.limit {
			_ = os.Remove(filepath.Join(c.dir, file.Name()))
		}
	}
}
