package cmd

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"github.com/kubectl-operator/kubectl-operator/internal/action/browse"
	"github.com/kubectl-operator/kubectl-operator/internal/kube"
	"github.com/kubectl-operator/kubectl-operator/internal/ui"
)

func newSearch(env *env) *cobra.Command { return searchIn(&browsing{}, env) }

func newV1Search(env *env) *cobra.Command {
	cmd := underV1(searchIn(browsingV1(), env))
	cmd.Long += "\nTo look for the word \"catalog\" itself, put -- before it."
	cmd.AddCommand(newV1SearchCatalog(env))
	return cmd
}

func searchIn(source *browsing, env *env) *cobra.Command {
	type row = browse.Match
	var output ui.Output

	cmd := &cobra.Command{
		Use:   "search WORDS...",
		Short: "Find operators by what they do",
		Long: `Find operators by what they do.

A package matches if each word is in its name, display name, keywords, provider,
description or provided kinds, in any letter case. The best match comes first.`,
		Example: `  kubectl operator search database
  kubectl operator search tls certificate -o wide`,
		Args: func(cmd *cobra.Command, args []string) error {
			return positional("WORDS")(cmd, []string{strings.Join(args, " ")})
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			return source.ask(cmd, env, func(ctx context.Context, browser *browse.Browser, cluster *kube.Cluster) error {
				matches, err := browser.Search(ctx, strings.Join(args, " "))
				if err != nil {
					return err
				}
				return ui.List(env.ui, output, ui.Listing[row]{
					Items: matches, Namespace: source.namespace(cluster), Name: func(r row) string { return r.Package },
					Columns: []ui.Column[row]{
						{Header: "NAME", Cell: func(r row) string { return r.Package }},
						{Header: "CATALOG", Cell: func(r row) string { return r.CatalogTitle }, Hidden: cluster == nil},
						{Header: "VERSION", Cell: func(r row) string { return r.Version }},
						{Header: "PROVIDER", Cell: func(r row) string { return ui.Excerpt(r.Provider) }, Wide: true},
						{Header: "MATCHED", Cell: func(r row) string { return strings.Join(r.Matched, ", ") }, Wide: true},
						{Header: "DESCRIPTION", Cell: func(r row) string { return ui.Excerpt(r.Description) }},
					},
				})
			})
		},
	}
	source.bindForListing(cmd)
	bindOutput(cmd, &output)
	return cmd
}
