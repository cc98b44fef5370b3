package cmd

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/kubectl-operator/kubectl-operator/internal/check"
	"github.com/kubectl-operator/kubectl-operator/internal/kube"
)

// readInput reads a text file, or standard input for "-". A byte order mark
// selects the encoding, since PowerShell redirects output to UTF-16.
func readInput(cmd *cobra.Command, path string, limit int) ([]byte, error) {
	source := cmd.InOrStdin()
	if path != "-" {
		file, err := os.Open(path)
		if err != nil {
			return nil, err
		}
		defer func() { _ = file.Close() }()
		source = file
	}
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(source, unicode.BOMOverride(transform.Nop)), int64(limit)+1))
	if len(text) > limit {
		return nil, fmt.Errorf("%s is larger than %d MiB", path, limit>>20)
	}
	return text, err
}

// readConfig returns what parse makes of --config-file, or the zero value if there is none or it is empty.
func readConfig[T any](cmd *cobra.Command, env *env, path string, parse func([]byte) (T, error)) (config T, err error) {
	if path == "" {
		return config, nil
	}
	text, err := readInput(cmd, path, kube.LargestDocument)
	if err != nil {
		return config, fmt.Errorf("--config-file: %w", err)
	}
	if len(bytes.TrimSpace(text)) == 0 {
		env.ui.Note(check.Warnf("config", "--config-file %s is empty, so it sets nothing", path))
		return config, nil
	}
	if config, err = parse(text); err != nil {
		return config, fmt.Errorf("--config-file %s: %w", path, err)
	}
	return config, nil
}

// expandHome does what a shell leaves undone in --flag=~/path, and in the words that it asks to have completed.
func expandHome(path string) (string, error) {
	rest, found := strings.CutPrefix(path, "~/")
	if !found {
		return path, nil
	}
	home, err := os.UserHomeDir()
	return filepath.Join(home, rest), err
}
