package tools

import (
	"context"
	"io"
	"path/filepath"
)

var krewModule = module{name: "krew", upstream: "sigs.k8s.io/krew"}

// Krew returns kubectl's plugin manager. Only one spec needs it, so Provide leaves it out.
func Krew(ctx context.Context, progress io.Writer) (string, error) {
	dir, err := krewModule.provide(ctx, progress)
	return filepath.Join(dir, "krew"), err
}
