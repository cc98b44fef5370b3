package cmd

import (
	"cmp"
	"context"
	"slices"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/kubectl-operator/kubectl-operator/internal/action/browse"
	"github.com/kubectl-operator/kubectl-operator/internal/kube"
	"github.com/kubectl-operator/kubectl-operator/internal/ui"
)

func newListAvailable(env *env) *cobra.Command { return listAvailableIn(&browsing{}, env) }

func newV1ListAvailable(env *env) *cobra.Command { return underV1(listAvailableIn(browsingV1(), env)) }

func listAvailableIn(source *browsing, env *env) *cobra.Command {
	var output ui.Output
	var allVersions bool

	cmd := &cobra.Command{
		Use:   "list-available [PACKAGE]",
		Short: "List the packages, channels and versions that catalogs offer",
		Example: `  kubectl operator list-available
  kubectl operator list-available prometheus --all-versions
  kubectl operator list-available --from-catalog ./catalog`,
		Args: positional("[PACKAGE]"),
		RunE: func(cmd *cobra.Command, args []string) error {
			return source.ask(cmd, env, func(ctx context.Context, browser *browse.Browser, cluster *kube.Cluster) error {
				if allVersions {
					versions, err := browser.Versions(ctx, argument(args, 0))
					if err != nil {
						return err
					}
					return ui.List(env.ui, output, versionListing(versions, source.namespace(cluster)))
				}
				channels, err := browser.Channels(ctx, argument(args, 0))
				if err != nil {
					return err
				}
				if output.Format.IsName() {
					channels = slices.CompactFunc(channels, func(a, b browse.Channel) bool { return a.Package == b.Package })
				}
				return ui.List(env.ui, output, channelListing(channels, source.namespace(cluster), cluster != nil))
			})
		},
	}
	cmd.Flags().BoolVar(&allVersions, "all-versions", false, "List every version, not only the head of each channel")
	source.bindForListing(cmd)
	bindOutput(cmd, &output)
	return cmd
}

func channelListing(channels []browse.Channel, namespace string, onCluster bool) ui.Listing[browse.Channel] {
	type row = browse.Channel
	return ui.Listing[row]{
		Items: channels, Namespace: namespace, Name: func(r row) string { return r.Package },
		Columns: []ui.Column[row]{
			{Header: "NAME", Cell: func(r row) string { return r.Package }},
			{Header: "CATALOG", Cell: func(r row) string { return r.CatalogTitle }},
			{Header: "CHANNEL", Cell: func(r row) string { return r.Channel }},
			{Header: "LATEST CSV", Cell: func(r row) string { return cmp.Or(r.LatestCSV, ui.None) }},
			{Header: "AGE", Cell: func(r row) string { return ui.Age(r.Created) }, Hidden: !onCluster},
			{Header: "DEFAULT", Cell: func(r row) string { return strconv.FormatBool(r.Default) }, Wide: true},
			{Header: "SOURCE", Cell: func(r row) string { return r.Catalog }, Wide: true, Hidden: !onCluster},
			{Header: "DEPRECATION", Cell: func(r row) string { return ui.Excerpt(r.Deprecation) }, Wide: true},
		},
	}
}

func versionListing(versions []browse.Version, namespace string) ui.Listing[browse.Version] {
	type row = browse.Version
	return ui.Listing[row]{
		Items: versions, Namespace: namespace, Name: func(r row) string { return r.CSV },
		Columns: []ui.Column[row]{
			{Header: "NAME", Cell: func(r row) string { return r.Package }},
			{Header: "CATALOG", Cell: func(r row) string { return r.CatalogTitle }},
			{Header: "CHANNEL", Cell: func(r row) string { return r.Channel }},
			{Header: "VERSION", Cell: func(r row) string { return r.Version }},
			{Header: "CSV", Cell: func(r row) string { return r.CSV }},
			{Header: "HEAD", Cell: func(r row) string { return strconv.FormatBool(r.Head) }, Wide: true},
			{Header: "SOURCE", Cell: func(r row) string { return r.Catalog }, Wide: true},
			{Header: "DEPRECATION", Cell: func(r row) string { return ui.Excerpt(r.Deprecation) }},
		},
	}
}
