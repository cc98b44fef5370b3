package cmd

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/kubectl-operator/kubectl-operator/internal/action/olmv0"
	"github.com/kubectl-operator/kubectl-operator/internal/kube"
	"github.com/kubectl-operator/kubectl-operator/internal/ui"
)

func newList(env *env) *cobra.Command {
	var output ui.Output
	var where contexts
	var allNamespaces, outdated bool

	cmd := &cobra.Command{
		Use:   "list",
		Short: "List the installed operators",
		Example: `  kubectl operator list
  kubectl operator list -A -o wide
  kubectl operator list -A --outdated
  kubectl operator list -A --contexts staging,production`,
		Args: positional(),
		RunE: func(cmd *cobra.Command, _ []string) error {
			if outdated {
				return listOn(cmd, env, &where, output, listOutdated(allNamespaces))
			}
			return listOn(cmd, env, &where, output, listInstalled(allNamespaces))
		},
	}
	cmd.Flags().BoolVar(&outdated, "outdated", false, "Show each operator's newest reachable version, and the hops to it")
	bindAllNamespaces(cmd.Flags(), &allNamespaces)
	where.bind(cmd)
	bindOutput(cmd, &output)
	return cmd
}

func listInstalled(allNamespaces bool) query[ui.Listing[olmv0.Installed]] {
	type row = olmv0.Installed
	return func(ctx context.Context, screen *ui.UI, cluster *kube.Cluster) (ui.Listing[row], error) {
		namespace := namespaceOrAll(cluster, allNamespaces)
		installed, findings, err := olmv0.List(ctx, cluster, namespace)
		screen.Note(findings...)
		return ui.Listing[row]{
			Items: installed, Namespace: namespace, Name: func(r row) string { return r.Package },
			Columns: []ui.Column[row]{
				{Header: "PACKAGE", Cell: func(r row) string { return r.Package }},
				{Header: "NAMESPACE", Cell: func(r row) string { return r.Namespace }, Hidden: namespace != ""},
				{Header: "SUBSCRIPTION", Cell: func(r row) string { return r.Subscription }},
				{Header: "INSTALLED CSV", Cell: func(r row) string { return r.InstalledCSV }},
				{Header: "CURRENT CSV", Cell: func(r row) string { return r.CurrentCSV }},
				{Header: "STATUS", Cell: func(r row) string { return string(r.Status) }},
				{Header: "PHASE", Cell: func(r row) string { return string(r.Phase) }},
				{Header: "AGE", Cell: func(r row) string { return ui.Age(r.Created) }},
				{Header: "VERSION", Cell: func(r row) string { return r.Version }, Wide: true},
				{Header: "CHANNEL", Cell: func(r row) string { return r.Channel }, Wide: true},
				{Header: "CATALOG", Cell: func(r row) string { return r.Catalog }, Wide: true},
				{Header: "APPROVAL", Cell: func(r row) string { return string(r.Approval) }, Wide: true},
			},
		}, err
	}
}
