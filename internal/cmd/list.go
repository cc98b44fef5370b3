package cmd

import (
	"cmp"
	"context"
	"strings"

	"github.com/spf13/cobra"

	"github.com/kubectl-operator/kubectl-operator/internal/action/olmv0"
	"github.com/kubectl-operator/kubectl-operator/internal/action/olmv1"
	"github.com/kubectl-operator/kubectl-operator/internal/kube"
	"github.com/kubectl-operator/kubectl-operator/internal/ui"
)

// lister holds the flags of list.
type lister struct {
	output                  ui.Output
	where                   contexts
	allNamespaces, outdated bool
}

func newList(env *env) *cobra.Command {
	var l lister
	cmd := l.command(func(cmd *cobra.Command, _ []string) error {
		if l.outdated {
			return listOn(cmd, env, &l.where, l.output, l.outlooks)
		}
		return listOn(cmd, env, &l.where, l.output, l.operators)
	})
	cmd.Example = `  kubectl operator list
  kubectl operator list -A -o wide
  kubectl operator list -A --outdated
  kubectl operator list -A --contexts staging,production`
	return cmd
}

func newV1List(env *env) *cobra.Command {
	var l lister
	cmd := l.command(func(cmd *cobra.Command, _ []string) error { return listOn(cmd, env, &l.where, l.output, l.extensions) })
	cmd.Example = `  kubectl operator olmv1 list
  kubectl operator olmv1 list --outdated
  kubectl operator olmv1 list --contexts staging,production`
	// Extensions are cluster-scoped, and kubectl too accepts -A for such things.
	cmd.Flags().Lookup("all-namespaces").Hidden = true
	return cmd
}

func (l *lister) command(run func(*cobra.Command, []string) error) *cobra.Command {
	cmd := &cobra.Command{Use: "list", Short: "List the installed operators", Args: positional(), RunE: run}
	cmd.Flags().BoolVar(&l.outdated, "outdated", false, "Show each operator's newest reachable version, and the hops to it")
	bindAllNamespaces(cmd.Flags(), &l.allNamespaces)
	l.where.bind(cmd)
	bindOutput(cmd, &l.output)
	return cmd
}

func (l *lister) operators(ctx context.Context, screen *ui.UI, cluster *kube.Cluster) (ui.Listing[olmv0.Installed], error) {
	type row = olmv0.Installed
	namespace := namespaceOrAll(cluster, l.allNamespaces)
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

func (l *lister) extensions(ctx context.Context, screen *ui.UI, cluster *kube.Cluster) (ui.Listing[olmv1.Installed], error) {
	type row = olmv1.Installed
	installed, findings, err := olmv1.List(ctx, cluster, olmv1.ListRequest{Outdated: l.outdated})
	if err == nil {
		screen.Note(findings...)
	}
	return ui.Listing[row]{
		Items: installed, Name: func(r row) string { return r.Name },
		Columns: []ui.Column[row]{
			{Header: "NAME", Cell: func(r row) string { return r.Name }},
			{Header: "PACKAGE", Cell: func(r row) string { return r.Package }},
			{Header: "NAMESPACE", Cell: func(r row) string { return r.Namespace }},
			{Header: "VERSION", Cell: func(r row) string { return cmp.Or(r.Version, ui.None) }},
			{Header: "NEWEST", Cell: func(r row) string { return cmp.Or(r.Newest, ui.Unknown) }, Hidden: !l.outdated},
			{Header: "PATH", Cell: func(r row) string { return cmp.Or(ui.Hops(r.Path), ui.None) }, Hidden: !l.outdated},
			{Header: "STATE", Cell: func(r row) string { return string(r.State) }},
			{Header: "AGE", Cell: func(r row) string { return ui.Age(r.Created) }},
			{Header: "RANGE", Cell: func(r row) string { return cmp.Or(r.Range, "<any>") }, Wide: true},
			{Header: "CHANNELS", Cell: func(r row) string { return cmp.Or(strings.Join(r.Channels, ","), "<all>") }, Wide: true},
			{Header: "PROBLEM", Cell: func(r row) string { return r.Problem }},
		},
	}, err
}
