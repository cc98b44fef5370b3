package cmd

import (
	"cmp"
	"context"
	"strings"

	ocv1 "github.com/operator-framework/operator-controller/api/v1"
	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/kubectl-operator/kubectl-operator/internal/action/olmv1"
	"github.com/kubectl-operator/kubectl-operator/internal/kube"
	"github.com/kubectl-operator/kubectl-operator/internal/ui"
)

func newV1List(env *env) *cobra.Command {
	var request olmv1.ListRequest
	var output ui.Output
	var where contexts

	cmd := &cobra.Command{
		Use:   "list",
		Short: "List the installed operators",
		Example: `  kubectl operator olmv1 list
  kubectl operator olmv1 list --outdated
  kubectl operator olmv1 list --contexts staging,production`,
		Args: positional(),
		RunE: func(cmd *cobra.Command, _ []string) error {
			return listOn(cmd, env, &where, output, func(ctx context.Context, screen *ui.UI, cluster *kube.Cluster) (ui.Listing[olmv1.Installed], error) {
				installed, findings, err := olmv1.List(ctx, cluster, request)
				if err == nil {
					screen.Note(findings...)
				}
				return extensionListing(installed, request.Outdated), err
			})
		},
	}
	cmd.Flags().BoolVar(&request.Outdated, "outdated", false, "Show each operator's newest reachable version, and the hops to it")
	// Extensions are cluster-scoped, and kubectl too accepts -A for such things.
	bindAllNamespaces(cmd.Flags(), new(bool))
	cmd.Flags().Lookup("all-namespaces").Hidden = true
	where.bind(cmd)
	bindOutput(cmd, &output)
	return cmd
}

func extensionListing(installed []olmv1.Installed, outdated bool) ui.Listing[olmv1.Installed] {
	type row = olmv1.Installed
	return ui.Listing[row]{
		Items: installed, Name: func(r row) string { return r.Name },
		Columns: []ui.Column[row]{
			{Header: "NAME", Cell: func(r row) string { return r.Name }},
			{Header: "PACKAGE", Cell: func(r row) string { return r.Package }},
			{Header: "NAMESPACE", Cell: func(r row) string { return r.Namespace }},
			{Header: "VERSION", Cell: func(r row) string { return cmp.Or(r.Version, "<none>") }},
			{Header: "NEWEST", Cell: func(r row) string { return cmp.Or(r.Newest, unknown) }, Hidden: !outdated},
			{Header: "PATH", Cell: func(r row) string { return cmp.Or(ui.Hops(r.Path), "<none>") }, Hidden: !outdated},
			{Header: "STATE", Cell: func(r row) string { return string(r.State) }},
			{Header: "AGE", Cell: func(r row) string { return ui.Age(r.Created) }},
			{Header: "RANGE", Cell: func(r row) string { return cmp.Or(r.Range, "<any>") }, Wide: true},
			{Header: "CHANNELS", Cell: func(r row) string { return cmp.Or(strings.Join(r.Channels, ","), "<all>") }, Wide: true},
			{Header: "PROBLEM", Cell: func(r row) string { return r.Problem }},
		},
	}
}

func newV1GetExtension(env *env) *cobra.Command {
	type row = olmv1.Installed
	var request olmv1.ListRequest
	var output ui.Output

	cmd := &cobra.Command{
		Use:     "extension [NAME]",
		Aliases: []string{"extensions"},
		Short:   "List the extensions, and why any is failing",
		Example: `  kubectl operator olmv1 get extensions
  kubectl operator olmv1 get extension cockroachdb -o yaml`,
		Args: positional("[NAME]"),
		RunE: func(cmd *cobra.Command, args []string) error {
			request.Name = argument(args, 0)
			return env.onCluster(cmd, func(ctx context.Context, cluster *kube.Cluster) error {
				installed, findings, err := olmv1.List(ctx, cluster, request)
				if err != nil {
					return err
				}
				env.ui.Note(findings...)
				objects := make([]*unstructured.Unstructured, len(installed))
				for i, each := range installed {
					objects[i] = each.Object
				}
				return ui.List(env.ui, output, ui.Listing[row]{
					Items: installed, Document: bareOrList(ocv1.GroupVersion.WithKind(ocv1.ClusterExtensionKind), objects), Name: func(r row) string { return ui.ObjectName(r.Object) },
					Columns: []ui.Column[row]{
						{Header: "NAME", Cell: func(r row) string { return r.Name }},
						{Header: "INSTALLED BUNDLE", Cell: func(r row) string { return r.Bundle }},
						{Header: "VERSION", Cell: func(r row) string { return r.Version }},
						{Header: "SOURCE TYPE", Cell: func(r row) string { return r.Extension.Spec.Source.SourceType }},
						{Header: "INSTALLED", Cell: func(r row) string { return string(r.Condition(ocv1.TypeInstalled)) }},
						{Header: "PROGRESSING", Cell: func(r row) string { return string(r.Condition(ocv1.TypeProgressing)) }},
						{Header: "AGE", Cell: func(r row) string { return ui.Age(r.Created) }},
						{Header: "PROBLEM", Cell: func(r row) string { return r.Problem }},
					},
				})
			})
		},
	}
	cmd.Flags().VarP(labelSelector(&request.Selector), "selector", "l", "List only those with these labels")
	bindOutput(cmd, &output)
	return cmd
}
