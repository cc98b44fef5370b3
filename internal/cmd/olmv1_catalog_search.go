package cmd

import (
	"context"
	"encoding/json"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/kubectl-operator/kubectl-operator/internal/action/browse"
	"github.com/kubectl-operator/kubectl-operator/internal/kube"
	"github.com/kubectl-operator/kubectl-operator/internal/ui"
)

func newV1SearchCatalog(env *env) *cobra.Command {
	source := browsingV1()
	var output ui.Output
	var pkg string
	var withVersions bool
	var timeout time.Duration

	cmd := &cobra.Command{
		Use:     "catalog",
		Aliases: []string{"catalogs"},
		Short:   "List what each catalog holds",
		Long: `List what each catalog holds.

JSON and YAML give the catalogs' own documents, as the stream of a file-based
catalog. A template is applied to each of them.`,
		Example: `  kubectl operator olmv1 search catalog
  kubectl operator olmv1 search catalog --package prometheus --list-versions
  kubectl operator olmv1 search catalog --package prometheus -o yaml`,
		Args: positional(),
		RunE: func(cmd *cobra.Command, _ []string) error {
			env.timeout = timeout
			return source.ask(cmd, env, func(ctx context.Context, browser *browse.Browser, _ *kube.Cluster) error {
				if output.Format.IsDocument() {
					return browser.Documents(ctx, pkg, func(document json.RawMessage) error { return env.ui.Streamed(output.Format, document) })
				}
				holdings, err := browser.Inventory(ctx, pkg, withVersions)
				if err != nil {
					return err
				}
				if output.Format.IsName() {
					holdings = slices.CompactFunc(holdings, func(a, b browse.Holding) bool { return a.Package == b.Package })
				}
				return ui.List(env.ui, output, inventoryListing(holdings, withVersions))
			})
		},
	}
	flags := cmd.Flags()
	flags.Var(trimmed(&pkg), "package", "Show only this package")
	flags.BoolVar(&withVersions, "list-versions", false, "List each version instead of the channels")
	flags.VarP(newDuration(&timeout, 5*time.Minute), "timeout", "t", "Give up after this long; 0 never does")
	source.v1.bind(flags, &source.catalog, "")
	bindOutput(cmd, &output)
	return cmd
}

func inventoryListing(holdings []browse.Holding, withVersions bool) ui.Listing[browse.Holding] {
	type row = browse.Holding
	return ui.Listing[row]{
		Items: holdings, Name: func(r row) string { return r.Package },
		Columns: []ui.Column[row]{
			{Header: "PACKAGE", Cell: func(r row) string { return r.Package }},
			{Header: "CATALOG", Cell: func(r row) string { return r.Catalog }},
			{Header: "PROVIDER", Cell: func(r row) string { return r.Provider }},
			{Header: "CHANNELS", Cell: func(r row) string { return strings.Join(r.Channels, ",") }, Hidden: withVersions},
			{Header: "VERSION", Cell: func(r row) string { return r.Version }, Hidden: !withVersions},
		},
	}
}
