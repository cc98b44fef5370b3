package cmd

import (
	"context"
	"fmt"

	ocv1 "github.com/operator-framework/operator-controller/api/v1"
	"github.com/spf13/cobra"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/kubectl-operator/kubectl-operator/internal/action/browse"
	"github.com/kubectl-operator/kubectl-operator/internal/kube"
	"github.com/kubectl-operator/kubectl-operator/internal/olm"
	"github.com/kubectl-operator/kubectl-operator/internal/ui"
)

func newV1Graph(env *env) *cobra.Command {
	source := browsingV1()
	var request browse.V1GraphRequest
	var format graphFormat

	cmd := underV1(&cobra.Command{
		Use:   "graph PACKAGE",
		Short: "Draw a package's channels, and the upgrade path that OLM v1 will take",
		Long: `Draw a package's channels, and the upgrade path that OLM v1 will take.

OLM v1 reads the channels as one, and always takes the highest version that an
edge leads to. What a first install gets is on top. The path starts at --from,
or else at the version that the package's extension has.

  ◉ start   ● hop   ○ entry   × unreachable`,
		Example: graphExamples,
		Args:    positional("PACKAGE"),
		RunE: func(cmd *cobra.Command, args []string) error {
			request.Package = args[0]
			return source.ask(cmd, env, func(ctx context.Context, browser *browse.Browser, cluster *kube.Cluster) error {
				extension, err := extensionFollowing(ctx, env.ui, cluster, request.Package)
				if err != nil {
					return err
				}
				request.Installed = olm.InstalledBundle(extension)
				if request.Following, err = olm.FilterOf(extension); err != nil {
					return fmt.Errorf("extension %s: %w", extension.Name, err)
				}
				if selector, err := olm.CatalogSelectorOf(extension); err == nil && !selector.Empty() && source.v1.selector == nil && source.catalog.Name == "" {
					browser.Library = source.v1.catalogd.In(selector)
				}
				drawn, err := browser.GraphV1(ctx, request)
				return format.show(env.ui, drawn, err)
			})
		},
	})
	flags := cmd.Flags()
	flags.VarP(commaList(&request.Channels, "channels"), "channel", "c", "Channels to draw (default: those that the extension follows, or all)")
	hiddenAlias(flags, "channels", "channel")
	bindGraphFlags(flags, &request.From, &request.To, &format)
	source.bind(cmd, "")
	return cmd
}

// extensionFollowing returns the extension of a package, which is blank if it has none or there is no cluster.
func extensionFollowing(ctx context.Context, screen *ui.UI, cluster *kube.Cluster, pkg string) (*ocv1.ClusterExtension, error) {
	found := &ocv1.ClusterExtension{}
	if cluster == nil {
		return found, nil
	}
	extensions, err := kube.List[ocv1.ClusterExtension](ctx, cluster)
	if apierrors.IsForbidden(err) {
		noteUnseenVersion(screen)
	} else if err != nil {
		return nil, fmt.Errorf("list ClusterExtensions: %w", err)
	}
	for _, each := range extensions {
		// Of several, at most one gets the package's CRDs.
		if olm.SourceOf(each).PackageName == pkg && found.Status.Install == nil {
			found = each
		}
	}
	return found, nil
}
