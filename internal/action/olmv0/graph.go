package olmv0

import (
	"context"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/kubectl-operator/kubectl-operator/internal/check"
	"github.com/kubectl-operator/kubectl-operator/internal/kube"
	"github.com/kubectl-operator/kubectl-operator/internal/olm"
)

// InstallationOf returns what the namespace has of a package, or nil if it has none or the user may not know.
func InstallationOf(ctx context.Context, cluster *kube.Cluster, pkg string) (*olm.Installation, []check.Finding, error) {
	installed, skipped, err := List(ctx, cluster, cluster.Namespace)
	if apierrors.IsForbidden(err) || len(skipped) > 0 {
		return nil, check.UnseenVersion(), nil
	}
	for _, each := range installed {
		if entry, ok := each.Entry(); ok && each.Package == pkg {
			return &olm.Installation{Entry: entry, Catalog: each.Catalog, Channel: each.Channel}, nil, nil
		}
	}
	return nil, nil, err
}
