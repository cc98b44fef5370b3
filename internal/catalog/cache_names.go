package catalog

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"time"
)

// recentFor is short, since nothing tells when such names have changed.
const recentFor = time.Minute

// RecentNames keeps a list of names in the cache for a minute. Unlike a catalog's
// content it can be out of date, so it may suggest but never decide.
type RecentNames struct{ path string }

// Recent returns the list that the words identify. An empty dir keeps nothing.
func Recent(dir string, key ...string) RecentNames {
	if dir == "" {
		return RecentNames{}
	}
	return RecentNames{path: filepath.Join(dir, fmt.Sprintf("names-%x", sha256.Sum256(fmt.Appendf(nil, "%q", key))))}
}

// Load returns the names, or nil if there are no recent ones.
func (r RecentNames) Load() []string {
	info, err := os.Stat(r.path)
	if err != nil || time.Since(info.ModTime()).Abs() > recentFor {
		return nil
	}
	entry, _ := os.ReadFile(r.path)
	names, _ := decodeEntry[[]string](entry)
	return names
}

// Store keeps the names if it can.
func (r RecentNames) Store(names []string) {
	if entry, err := encodeEntry(names); err == nil && r.path != "" {
		_ = newCache(filepath.Dir(r.path)).writeAtomically(r.path, entry)
	}
}
