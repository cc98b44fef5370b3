// Package repo locates the source tree.
package repo

import (
	"errors"
	"os"
	"path/filepath"
)

// Root returns the top of the repository that holds the working directory.
func Root() (string, error) {
	dir, err := os.Getwd()
	if err != nil {
		return "", err
	}
	for {
		if _, err := os.Stat(filepath.Join(dir, "test", "tools", "olm", "go.mod")); err == nil {
			return dir, nil
		}
		parent := filepath.Dir(dir)
		if parent == dir {
			return "", errors.New("run this from inside the kubectl-operator repository")
		}
		dir = parent
	}
}
