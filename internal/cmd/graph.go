package cmd

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/kubectl-operator/kubectl-operator/internal/action/browse"
	"github.com/kubectl-operator/kubectl-operator/internal/action/olmv0"
	"github.com/kubectl-operator/kubectl-operator/internal/chart"
	"github.com/kubectl-operator/kubectl-operator/internal/check"
	"github.com/kubectl-operator/kubectl-operator/internal/kube"
	"github.com/kubectl-operator/kubectl-operator/internal/ui"
	"github.com/kubectl-operator/kubectl-operator/pkg/graph"
)

const graphExamples = `  kubectl operator graph prometheus
  kubectl operator graph prometheus --from 0.22.2 --to 0.32.0 -o json
  kubectl operator graph prometheus -o dot | dot -Tsvg > prometheus.svg`

func newGraph(env *env) *cobra.Command {
	var source browsing
	var request browse.GraphRequest
	var format graphFormat

	cmd := &cobra.Command{
		Use:   "graph PACKAGE",
		Short: "Draw a channel, and the upgrade path that OLM will take",
		Long: `Draw a channel, and the upgrade path that OLM will take.

The head is on top, and each entry replaces the one below it. The path starts
at --from, or else at the version that is installed in the namespace.

  ◉ start   ● hop   ○ entry   ◌ skipped   × unreachable`,
		Example: graphExamples,
		Args:    positional("PACKAGE"),
		RunE: func(cmd *cobra.Command, args []string) error {
			request.Package = args[0]
			return source.ask(cmd, env, func(ctx context.Context, browser *browse.Browser, cluster *kube.Cluster) (err error) {
				if cluster != nil {
					if request.Installed, err = installationOf(ctx, env.ui, cluster, request.Package); err != nil {
						return err
					}
				}
				drawn, err := browser.Graph(ctx, request)
				return format.show(env.ui, drawn, err)
			})
		},
	}
	flags := cmd.Flags()
	flags.VarP(trimmed(&request.Channel), "channel", "c", "Channel to draw (default: the one you follow, or the package's default)")
	bindGraphFlags(flags, &request.From, &request.To, &format)
	source.bind(cmd, "")
	return cmd
}

func bindGraphFlags(flags *pflag.FlagSet, from, to *graph.Selector, format *graphFormat) {
	flags.Var(parsed(from, "version", graph.ParseSelector), "from", "Version to start at (default: the installed one)")
	flags.Var(parsed(to, "version", graph.ParseSelector), "to", "Version to stop at (default: as far as OLM goes)")
	flags.VarP(format, "output", "o", "Output format: "+graphFormats)
}

func noteUnseenVersion(screen *ui.UI) {
	screen.Note(check.NotRun("you may not see which version is installed", "installed-version")...)
}

// installationOf returns what the namespace has of a package, or nil.
func installationOf(ctx context.Context, screen *ui.UI, cluster *kube.Cluster, pkg string) (*browse.Installation, error) {
	installed, findings, err := olmv0.List(ctx, cluster, cluster.Namespace)
	if apierrors.IsForbidden(err) || len(findings) > 0 {
		noteUnseenVersion(screen)
		return nil, nil
	}
	for _, each := range installed {
		if entry, ok := each.Entry(); ok && each.Package == pkg {
			return &browse.Installation{Entry: entry, Catalog: each.Catalog, Channel: each.Channel}, nil
		}
	}
	return nil, err
}

const graphFormats = "dot, mermaid, wide, json, yaml, name, jsonpath=TEMPLATE and go-template=TEMPLATE"

// graphFormat is the value of -o, with the diagram languages added.
type graphFormat struct {
	ui.Format
	diagram string
}

func (f *graphFormat) Set(value string) error {
	f.diagram = strings.ToLower(strings.TrimSpace(value))
	if f.diagram == "dot" || f.diagram == "mermaid" {
		return nil
	}
	f.diagram = ""
	err := f.Format.Set(value)
	if err != nil && !strings.Contains(value, "=") {
		return errors.New("the formats are " + graphFormats)
	}
	return err
}

// show prints the chart, if there is one, also when the path failed.
func (f *graphFormat) show(screen *ui.UI, drawn *chart.Chart, failure error) error {
	if drawn == nil {
		return failure
	}
	return cmp.Or(f.print(screen, drawn), failure)
}

func (f *graphFormat) print(screen *ui.UI, drawn *chart.Chart) error {
	switch {
	case f.diagram == "dot":
		screen.DOT(drawn)
	case f.diagram == "mermaid":
		screen.Mermaid(drawn)
	case f.IsDocument():
		return screen.Document(f.Format, drawn)
	case f.IsName():
		for _, stop := range drawn.Path {
			screen.Result(stop.Name)
		}
	default:
		screen.Chart(drawn, f.String() == "wide")
	}
	return nil
}
