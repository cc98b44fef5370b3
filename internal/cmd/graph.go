package cmd

import (
	"cmp"
	"context"

	"github.com/spf13/cobra"

	"github.com/kubectl-operator/kubectl-operator/internal/action/browse"
	"github.com/kubectl-operator/kubectl-operator/internal/action/olmv0"
	"github.com/kubectl-operator/kubectl-operator/internal/action/olmv1"
	"github.com/kubectl-operator/kubectl-operator/internal/chart"
	"github.com/kubectl-operator/kubectl-operator/internal/kube"
	"github.com/kubectl-operator/kubectl-operator/internal/ui"
	"github.com/kubectl-operator/kubectl-operator/pkg/graph"
)

func newGraph(env *env) *cobra.Command {
	var request browse.GraphRequest
	cmd := graphIn(&browsing{}, env, &request.From, &request.To, func(ctx context.Context, browser *browse.Browser, cluster *kube.Cluster, pkg string) (*chart.Chart, error) {
		if request.Package = pkg; cluster != nil {
			installed, skipped, err := olmv0.InstallationOf(ctx, cluster, pkg)
			if err != nil {
				return nil, err
			}
			env.ui.Note(skipped...)
			request.Installed = installed
		}
		return browser.Graph(ctx, request)
	})
	cmd.Short = "Draw a channel, and the upgrade path that OLM will take"
	cmd.Long = cmd.Short + `.

The head is on top, and each entry replaces the one below it. The path starts
at --from, or else at the version that is installed in the namespace.

  ◉ start   ● hop   ○ entry   ◌ skipped   × unreachable`
	cmd.Flags().VarP(trimmed(&request.Channel), "channel", "c", "Channel to draw (default: the one you follow, or the package's default)")
	return cmd
}

func newV1Graph(env *env) *cobra.Command {
	source := browsingV1()
	var request browse.V1GraphRequest
	cmd := graphIn(source, env, &request.From, &request.To, func(ctx context.Context, browser *browse.Browser, cluster *kube.Cluster, pkg string) (*chart.Chart, error) {
		if request.Package = pkg; cluster != nil {
			installed, skipped, err := olmv1.InstallationOf(ctx, cluster, pkg)
			if err != nil {
				return nil, err
			}
			env.ui.Note(skipped...)
			request.Installed, request.Following = installed.Bundle, installed.Following
			if source.v1.selector == nil && source.catalog.Name == "" && installed.Catalogs != nil {
				browser.Library = source.v1.catalogd.In(installed.Catalogs)
			}
		}
		return browser.GraphV1(ctx, request)
	})
	cmd.Short = "Draw a package's channels, and the upgrade path that OLM v1 will take"
	cmd.Long = cmd.Short + `.

OLM v1 reads the channels as one, and always takes the highest version that an
edge leads to. What a first install gets is on top. The path starts at --from,
or else at the version that the package's extension has.

  ◉ start   ● hop   ○ entry   × unreachable`
	cmd.Flags().VarP(commaList(&request.Channels, "channels"), "channel", "c", "Channels to draw (default: those that the extension follows, or all)")
	hiddenAlias(cmd.Flags(), "channels", "channel")
	return underV1(cmd)
}

// A charter charts a package. When no path leads to the target, it returns both a chart and an error.
type charter func(ctx context.Context, browser *browse.Browser, cluster *kube.Cluster, pkg string) (*chart.Chart, error)

func graphIn(source *browsing, env *env, from, to *graph.Selector, draw charter) *cobra.Command {
	var format ui.ChartFormat
	cmd := &cobra.Command{
		Use: "graph PACKAGE",
		Example: `  kubectl operator graph prometheus
  kubectl operator graph prometheus --from 0.22.2 --to 0.32.0 -o json
  kubectl operator graph prometheus -o dot | dot -Tsvg > prometheus.svg`,
		Args: positional("PACKAGE"),
		RunE: func(cmd *cobra.Command, args []string) error {
			return source.ask(cmd, env, func(ctx context.Context, browser *browse.Browser, cluster *kube.Cluster) error {
				drawn, err := draw(ctx, browser, cluster, args[0])
				if drawn == nil {
					return err
				}
				return cmp.Or(env.ui.Chart(format, drawn), err)
			})
		},
	}
	flags := cmd.Flags()
	flags.Var(parsed(from, "version", graph.ParseSelector), "from", "Version to start at (default: the installed one)")
	flags.Var(parsed(to, "version", graph.ParseSelector), "to", "Version to stop at (default: as far as OLM goes)")
	flags.VarP(&format, "output", "o", "Output format: "+ui.ChartFormats)
	source.bind(cmd, "")
	return cmd
}
