package cmd

import (
	"bytes"
	"fmt"
	"io"
	"os"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	"github.com/spf13/cobra"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/kubectl-operator/kubectl-operator/internal/action/olmv0"
	"github.com/kubectl-operator/kubectl-operator/internal/check"
	"github.com/kubectl-operator/kubectl-operator/internal/kube"
)

// readInput reads a text file, or standard input for "-". A byte order mark
// selects the encoding, since PowerShell redirects output to UTF-16.
func readInput(cmd *cobra.Command, path string) ([]byte, error) {
	return readUpTo(cmd, path, kube.LargestDocument)
}

func readUpTo(cmd *cobra.Command, path string, limit int) ([]byte, error) {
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

func readConfig(cmd *cobra.Command, env *env, path string) (v1alpha1.SubscriptionConfig, error) {
	if path == "" {
		return v1alpha1.SubscriptionConfig{}, nil
	}
	text, err := readConfigFile(cmd, env, path)
	if err != nil {
		return v1alpha1.SubscriptionConfig{}, err
	}
	config, err := olmv0.ParseConfig(text)
	if err != nil {
		return config, fmt.Errorf("--config-file %s: %w", path, err)
	}
	return config, nil
}

func readConfigFile(cmd *cobra.Command, env *env, path string) ([]byte, error) {
	text, err := readInput(cmd, path)
	if err != nil {
		return nil, fmt.Errorf("--config-file: %w", err)
	}
	if len(bytes.TrimSpace(text)) == 0 {
		env.ui.Note(check.Warnf("config", "--config-file %s is empty, so it sets nothing", path))
	}
	return text, nil
}
