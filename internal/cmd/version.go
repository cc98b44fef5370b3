package cmd

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/kubectl-operator/kubectl-operator/internal/ui"
	"github.com/kubectl-operator/kubectl-operator/internal/version"
)

func newVersion(env *env) *cobra.Command {
	var format ui.Format
	cmd := &cobra.Command{
		Use:     "version",
		Short:   "Print the plugin's version",
		Example: "  kubectl operator version -o json",
		Args:    positional(),
		RunE: func(*cobra.Command, []string) error {
			if format.IsDocument() {
				return env.ui.Document(format, version.Get())
			}
			env.ui.Result(fmt.Sprintf("%#v", version.Get()))
			return nil
		},
	}
	bindFormat(cmd.Flags(), &format)
	return cmd
}
