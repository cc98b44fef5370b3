package cmd

import (
	"errors"
	"io"
	"os"
	"strconv"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	"github.com/spf13/cobra"

	"github.com/kubectl-operator/kubectl-operator/internal/action/olmv0"
	"github.com/kubectl-operator/kubectl-operator/internal/catalog"
)

func newCatalogAdd(env *env) *cobra.Command {
	var request olmv0.AddCatalogRequest
	change := change{failure: "failed to add catalog"}

	cmd := &cobra.Command{
		Use:   "add NAME IMAGE",
		Short: "Add a catalog, and wait until its packages can be listed",
		Long: `Add a catalog, and wait until its packages can be listed.

The catalog serves its own namespace, or all if that is OLM's global catalog
namespace. One whose image cannot be pulled or served is removed again.`,
		Example: `  kubectl operator catalog add team-catalog registry.example.com/team/catalog:latest

  # For all namespaces, ahead of other catalogs, and kept up to date
  kubectl operator catalog add team-catalog registry.example.com/team/catalog:latest -n olm --priority 10 --poll-interval 30m`,
		Args: positional("NAME", "IMAGE"),
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			request.Name, request.Wait = args[0], change.wait
			if err := olmv0.ValidateCatalogName(request.Name); err != nil {
				return usageError(cmd, err)
			}
			if request.Image, err = catalog.ParseImage(args[1]); err != nil {
				return usageError(cmd, err)
			}
			return change.run(cmd, env, planning(olmv0.PlanAddCatalog, request))
		},
	}
	flags := cmd.Flags()
	flags.VarP(trimmed(&request.DisplayName), "display-name", "d", "Name to show (default: the image's label)")
	flags.VarP(trimmed(&request.Publisher), "publisher", "p", "Publisher to show (default: the image's label)")
	flags.Var(trimmed(&request.Description), "description", "What the catalog holds")
	flags.Var(parsed(&request.Icon, "file", readIcon), "icon", "PNG, JPEG, GIF or SVG file for consoles to show")
	flags.Var(parsed(&request.Priority, "int", parsePriority), "priority", "Among catalogs that offer the same package, the highest wins (default 0)")
	flags.Var(newDuration(&request.PollInterval, 0), "poll-interval", "How often OLM looks for a new image under the tag; 0 never does")
	flags.Var(commaList(&request.PullSecrets, "name"), "pull-secret", "Secret in the namespace for pulling the catalog and its bundles (repeatable)")
	flags.Var(choice(&request.SecurityContext, v1alpha1.Restricted, v1alpha1.Legacy), "security-context",
		"How the catalog's pod runs (default: restricted for a file-based catalog, and where the namespace enforces it)")
	change.bind(cmd)
	return cmd
}

func parsePriority(text string) (*int, error) {
	priority, err := strconv.Atoi(text)
	if err != nil {
		return nil, errors.New("write a whole number, such as 10 or -100")
	}
	return &priority, nil
}

func readIcon(path string) (v1alpha1.Icon, error) {
	file, err := os.Open(path)
	if err != nil {
		return v1alpha1.Icon{}, err
	}
	defer func() { _ = file.Close() }()
	content, err := io.ReadAll(io.LimitReader(file, olmv0.LargestIcon+1))
	if err != nil {
		return v1alpha1.Icon{}, err
	}
	return olmv0.ParseIcon(content)
}
