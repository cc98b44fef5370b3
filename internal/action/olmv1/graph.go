package olmv1

import (
	"context"
	"fmt"

	ocv1 "github.com/operator-framework/operator-controller/api/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/kubectl-operator/kubectl-operator/internal/check"
	"github.com/kubectl-operator/kubectl-operator/internal/olm"
	"github.com/kubectl-operator/kubectl-operator/pkg/graph"
)

// Installation is the bundle that an extension has, and what it follows.
type Installation struct {
	Bundle    graph.Entry
	Following graph.Filter
	// Catalogs is nil if the extension looks at all of them.
	Catalogs labels.Selector
}

// InstallationOf returns what the cluster has of a package, which is zero if it has none or the user may not know.
func InstallationOf(ctx context.Context, c client.Client, pkg string) (Installation, []check.Finding, error) {
	extensions, err := listExtensions(ctx, c)
	if apierrors.IsForbidden(err) {
		return Installation{}, check.UnseenVersion(), nil
	}
	if err != nil {
		return Installation{}, nil, err
	}
	found := &ocv1.ClusterExtension{}
	for _, each := range extensions {
		// Of several, at most one gets the package's CRDs.
		if olm.PackageOf(each) == pkg && found.Status.Install == nil {
			found = each
		}
	}
	installed := Installation{Bundle: olm.InstalledBundle(found)}
	if installed.Following, err = olm.FilterOf(found); err != nil {
		return Installation{}, nil, fmt.Errorf("extension %s: %w", found.Name, err)
	}
	if selector, err := olm.CatalogSelectorOf(found); err == nil && !selector.Empty() {
		installed.Catalogs = selector
	}
	return installed, nil, nil
}
