package cmd

import (
	"context"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/kubectl-operator/kubectl-operator/internal/action/olmv0"
	"github.com/kubectl-operator/kubectl-operator/internal/kube"
	"github.com/kubectl-operator/kubectl-operator/internal/ui"
)

func newCatalog(env *env) *cobra.Command {
	group := asGroup(&cobra.Command{Use: "catalog", Aliases: []string{"catalogs"}, Short: "Add, list and remove catalogs"})
	group.AddCommand(newCatalogAdd(env), newCatalogList(env), newCatalogRemove(env))
	return group
}

func newCatalogList(env *env) *cobra.Command {
	type row = olmv0.CatalogStatus
	var output ui.Output
	var allNamespaces bool

	cmd := &cobra.Command{
		Use:   "list [NAME]",
		Short: "List the catalogs, and whether OLM can reach them",
		Example: `  kubectl operator catalog list -A
  kubectl operator catalog list -n olm -o wide`,
		Args: positional("[NAME]"),
		RunE: func(cmd *cobra.Command, args []string) error {
			return env.onCluster(cmd, func(ctx context.Context, cluster *kube.Cluster) error {
				namespace := namespaceOrAll(cluster, allNamespaces)
				catalogs, err := olmv0.ListCatalogs(ctx, cluster, namespace, argument(args, 0))
				if err != nil {
					return err
				}
				return ui.List(env.ui, output, ui.Listing[row]{
					Items: catalogs, Namespace: namespace, Name: func(r row) string { return r.Name },
					Columns: []ui.Column[row]{
						{Header: "NAME", Cell: func(r row) string { return r.Name }},
						{Header: "NAMESPACE", Cell: func(r row) string { return r.Namespace }, Hidden: !allNamespaces},
						{Header: "DISPLAY", Cell: func(r row) string { return r.DisplayName }},
						{Header: "TYPE", Cell: func(r row) string { return string(r.Type) }},
						{Header: "PUBLISHER", Cell: func(r row) string { return r.Publisher }},
						{Header: "AGE", Cell: func(r row) string { return ui.Age(r.Created) }},
						{Header: "STATE", Cell: func(r row) string { return r.State }},
						{Header: "PRIORITY", Cell: func(r row) string { return strconv.Itoa(r.Priority) }, Wide: true},
						{Header: "POLL", Cell: func(r row) string { return r.PollInterval }, Wide: true},
						{Header: "SOURCE", Cell: func(r row) string { return r.Source }, Wide: true},
					},
				})
			})
		},
	}
	bindAllNamespaces(cmd.Flags(), &allNamespaces)
	bindOutput(cmd, &output)
	return cmd
}

func newCatalogRemove(env *env) *cobra.Command {
	var request olmv0.RemoveCatalogRequest
	change := change{failure: "failed to remove catalog"}

	cmd := &cobra.Command{
		Use:   "remove NAME",
		Short: "Remove a catalog",
		Long: `Remove a catalog.

If Subscriptions use it, they are named and the removal needs your consent.
Their operators keep running.`,
		Example: `  kubectl operator catalog remove team-catalog --dry-run
  kubectl operator catalog remove team-catalog --yes`,
		Args: positional("NAME"),
		RunE: func(cmd *cobra.Command, args []string) error {
			request.Name, request.Yes, request.Wait = args[0], change.options.Yes, change.wait
			return change.run(cmd, env, planning(olmv0.PlanRemoveCatalog, request))
		},
	}
	cmd.Flags().BoolVar(&request.IgnoreNotFound, "ignore-not-found", false, "Succeed if there is no such catalog")
	change.bind(cmd)
	return cmd
}
