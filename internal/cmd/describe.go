package cmd

import (
	"cmp"
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/kubectl-operator/kubectl-operator/internal/action/browse"
	"github.com/kubectl-operator/kubectl-operator/internal/kube"
	"github.com/kubectl-operator/kubectl-operator/internal/ui"
	"github.com/kubectl-operator/kubectl-operator/pkg/graph"
)

func newDescribe(env *env) *cobra.Command {
	var channel string
	var version graph.Selector
	cmd := describeIn(&browsing{}, env, func(ctx context.Context, browser *browse.Browser, pkg string) (*browse.Description, error) {
		return browser.Describe(ctx, pkg, channel, version)
	})
	cmd.Flags().VarP(trimmed(&channel), "channel", "C", "Channel to look in (default: the package's default, or one with the version)")
	bindVersion(cmd.Flags(), &version, "Version to describe, or a range such as 1.4.x (default: the channel's head)")
	return cmd
}

func newV1Describe(env *env) *cobra.Command {
	var filter graph.Filter
	cmd := underV1(describeIn(browsingV1(), env, func(ctx context.Context, browser *browse.Browser, pkg string) (*browse.Description, error) {
		return browser.DescribeV1(ctx, pkg, filter)
	}))
	flags := cmd.Flags()
	flags.VarP(commaList(&filter.Channels, "channels"), "channel", "C", "Channels to look in (default: all)")
	hiddenAlias(flags, "channels", "channel")
	flags.VarP(parsed(&filter.Range, "version", graph.ParseRange), "version", "v", "Version to describe, or a range such as 1.4.x (default: the one that OLM v1 prefers)")
	return cmd
}

func describeIn(source *browsing, env *env, describe func(context.Context, *browse.Browser, string) (*browse.Description, error)) *cobra.Command {
	var format ui.Format
	var long bool

	cmd := &cobra.Command{
		Use:   "describe PACKAGE",
		Short: "Show what a version of an operator provides and needs",
		Example: `  kubectl operator describe cert-manager
  kubectl operator describe prometheus --version 0.32.0 --with-long-description`,
		Args: positional("PACKAGE"),
		RunE: func(cmd *cobra.Command, args []string) error {
			return source.ask(cmd, env, func(ctx context.Context, browser *browse.Browser, _ *kube.Cluster) error {
				description, err := describe(ctx, browser, args[0])
				switch {
				case err != nil:
					return err
				case format.IsDocument():
					return env.ui.Document(format, description)
				case format.IsName():
					env.ui.Result(description.CSV)
				default:
					env.ui.Sections(sectionsOf(description, long)...)
				}
				return nil
			})
		},
	}
	flags := cmd.Flags()
	flags.BoolVarP(&long, "with-long-description", "L", false, "Add the long description")
	source.bind(cmd, "c")
	bindFormat(flags, &format)
	return cmd
}

func sectionsOf(d *browse.Description, long bool) []ui.Section {
	var channels, modes, dependencies, deprecations []string
	var apis, examples [][]string
	for _, name := range d.Channels {
		line := name
		if name == d.DefaultChannel {
			line += " (default)"
		}
		if name == d.Channel {
			line += " (shown)"
		}
		channels = append(channels, line)
	}
	for _, mode := range d.InstallModes {
		modes = append(modes, string(mode))
	}
	for _, api := range d.ProvidedAPIs {
		apis = append(apis, []string{api.Kind, api.GVK().GroupVersion().String(), api.Description})
	}
	for _, requirement := range d.Dependencies {
		dependencies = append(dependencies, requirement.String())
	}
	if d.MinKubeVersion != "" {
		dependencies = append(dependencies, "Kubernetes "+d.MinKubeVersion+" or later")
	}
	for _, example := range d.Examples {
		examples = append(examples, []string{example.String(), example.Object.GetAPIVersion()})
	}
	for _, each := range d.Deprecations {
		deprecations = append(deprecations, fmt.Sprintf("%s %s: %s", each.Subject, each.Name, each.Message))
	}
	sections := []ui.Section{
		{Title: "Package", Lines: []string{fmt.Sprintf("%s %s (by %s)", cmp.Or(d.DisplayName, d.Package), d.Version, cmp.Or(d.Provider, ui.Unknown))}},
		{Title: "Repository", Lines: []string{d.Repository}, Always: true},
		{Title: "Catalog", Lines: []string{d.CatalogTitle}},
		{Title: "Channels", Lines: channels},
		{Title: "Install Modes", Lines: modes, Always: true},
		{Title: "Description", Paragraphs: []string{d.Description}, Always: true},
		{Title: "Deprecations", Paragraphs: deprecations},
		{Title: "Provided APIs", Rows: apis},
		{Title: "Dependencies", Lines: dependencies},
		{Title: "Suggested Namespace", Lines: []string{d.SuggestedNamespace}},
		{Title: "Examples", Rows: examples},
	}
	if long {
		sections = append(sections, ui.Section{Title: "Long Description", Markdown: d.LongDescription, Always: true})
	}
	return sections
}
