package cmd

import (
	"errors"
	"strconv"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/kubectl-operator/kubectl-operator/internal/action/olmv1"
)

func newV1CreateCatalog(env *env) *cobra.Command {
	var request olmv1.CatalogRequest
	change := change{failure: "failed to create catalog", bare: true}

	cmd := &cobra.Command{
		Use:     "catalog NAME IMAGE",
		Aliases: []string{"catalogs"},
		Short:   "Create a catalog, and wait until it is served",
		Long: `Create a catalog, and wait until it is served.

One whose image cannot be pulled or read is removed again, since it would block
every extension that selects it.`,
		Example: `  kubectl operator olmv1 create catalog team-catalog registry.example.com/team/catalog:latest

  # Ahead of other catalogs, and kept up to date
  kubectl operator olmv1 create catalog team-catalog registry.example.com/team/catalog:latest --priority 10 --source-poll-interval-minutes 30`,
		Args: positional("NAME", "[IMAGE]"),
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			request.Name, request.Wait = args[0], change.wait
			if err := olmv1.ValidateCatalogName(request.Name); err != nil {
				return usageError(cmd, err)
			}
			if len(args) > 1 {
				if request.Image, err = olmv1.ParseCatalogImage(args[1]); err != nil {
					return usageError(cmd, err)
				}
			}
			if request.Image == "" {
				return usagef(cmd, "IMAGE is missing")
			}
			return change.run(cmd, env, planning(olmv1.PlanCreateCatalog, request))
		},
	}
	bindCatalogSettings(cmd.Flags(), &request)
	change.bind(cmd)
	return cmd
}

func newV1UpdateCatalog(env *env) *cobra.Command {
	var request olmv1.CatalogRequest
	var ignoreUnset bool
	change := change{failure: "failed to update catalog", bare: true}

	cmd := &cobra.Command{
		Use:     "catalog NAME",
		Aliases: []string{"catalogs"},
		Short:   "Change a catalog, and wait until its new content is served",
		Long: `Change a catalog, and wait until its new content is served.

If a new image does not load, the change is taken back.`,
		Example: `  kubectl operator olmv1 update catalog team-catalog --priority 20 --labels tier=gold

  # Switch it off, and remove a label
  kubectl operator olmv1 update catalog team-catalog --available=false --labels tier=`,
		Args: positional("NAME"),
		RunE: func(cmd *cobra.Command, args []string) error {
			request.Name, request.Wait, request.ResetOmitted = args[0], change.wait, !ignoreUnset
			return change.run(cmd, env, planning(olmv1.PlanUpdateCatalog, request))
		},
	}
	bindCatalogSettings(cmd.Flags(), &request)
	cmd.Flags().BoolVar(&ignoreUnset, "ignore-unset", true, "Keep what is omitted; false resets it, labels included")
	change.bind(cmd)
	return cmd
}

func newV1DeleteCatalog(env *env) *cobra.Command {
	var request olmv1.DeleteCatalogRequest
	var all bool
	change := change{failure: "failed to delete catalog", bare: true}

	cmd := &cobra.Command{
		Use:     "catalog [NAME]",
		Aliases: []string{"catalogs"},
		Short:   "Delete a catalog, or all",
		Long: `Delete a catalog, or all.

A warning names the extensions that it serves. Their operators keep running.`,
		Example: `  kubectl operator olmv1 delete catalog team-catalog
  kubectl operator olmv1 delete catalog --all --dry-run`,
		Args: positional("[NAME]"),
		RunE: func(cmd *cobra.Command, args []string) error {
			request.Name, request.Wait = argument(args, 0), change.wait
			if all == (request.Name != "") {
				return usagef(cmd, "give either a NAME or --all")
			}
			return change.run(cmd, env, planning(olmv1.PlanDeleteCatalogs, request))
		},
	}
	cmd.Flags().BoolVarP(&all, "all", "a", false, "Delete every catalog")
	cmd.Flags().BoolVar(&request.IgnoreNotFound, "ignore-not-found", false, "Succeed if there is no such catalog")
	change.bind(cmd)
	return cmd
}

func bindCatalogSettings(flags *pflag.FlagSet, request *olmv1.CatalogRequest) {
	flags.Var(parsed(&request.Image, "image", olmv1.ParseCatalogImage), "image", "Image that holds the catalog")
	flags.Var(parsed(&request.Priority, "int", parseCatalogPriority), "priority", "Among catalogs that offer the same package, the highest wins (default 0)")
	flags.Var(parsed(&request.Available, "true|false", parseAvailability), "available", "Whether extensions see the catalog (default true)")
	flags.Var(parsed(&request.PollMinutes, "int", parsePollMinutes), "source-poll-interval-minutes", "How often to look for a new image under the tag; 0 or -1 never does")
	bindLabels(flags, &request.Labels)
}

func parseCatalogPriority(text string) (*int32, error) {
	priority, err := strconv.ParseInt(text, 10, 32)
	if err != nil {
		return nil, errors.New("write a whole number of 32 bits, such as 10 or -100")
	}
	return new(int32(priority)), nil
}

func parseAvailability(text string) (*bool, error) {
	available, err := strconv.ParseBool(text)
	if err != nil {
		return nil, errors.New("use one of true, false")
	}
	return &available, nil
}

func parsePollMinutes(text string) (*int, error) {
	minutes, err := strconv.ParseInt(text, 10, 32)
	if err != nil || minutes < -1 {
		return nil, errors.New("write a whole number of minutes, such as 30, or 0 for never")
	}
	return new(max(int(minutes), 0)), nil
}
