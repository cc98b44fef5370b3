package olmv0

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	ocv1 "github.com/operator-framework/operator-controller/api/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/kubectl-operator/kubectl-operator/internal/catalog"
	"github.com/kubectl-operator/kubectl-operator/internal/check"
	"github.com/kubectl-operator/kubectl-operator/internal/kube"
	"github.com/kubectl-operator/kubectl-operator/internal/olm"
)

// csvChecks need no more of a bundle than its CSV, which most catalogs reveal.
var csvChecks = []check.Code{check.CodeInstallMode, check.CodeNativeAPI, check.CodeMinKubeVersion}

// preflight gathers the facts that the checks need. What a user may not read
// skips a check; any other failure to read is an error.
type preflight struct {
	cluster       *kube.Cluster
	serverVersion string
	served        map[olm.API]bool
	// checked holds the bundles that have had their csvChecks from the catalog.
	checked []string
}

func newPreflight(cluster *kube.Cluster) *preflight {
	return &preflight{cluster: cluster, served: map[olm.API]bool{}}
}

// fromCatalog checks a bundle as far as its catalog reveals it. The provided APIs count as served.
func (p *preflight) fromCatalog(ctx context.Context, source *catalog.Catalog, bundle olm.Traits, scope olm.Scope, provided []olm.API) ([]check.Finding, error) {
	csv, err := source.CSV(ctx, source.Packages[bundle.Package], bundle.Name)
	if errors.Is(err, catalog.ErrNoCSV) {
		return check.NotRun(fmt.Sprintf("cannot check %s ahead of its InstallPlan: %v", bundle.Name, err), csvChecks...), nil
	}
	if err != nil {
		return nil, err
	}
	p.checked = append(p.checked, bundle.Name)
	return p.csv(ctx, csv, scope, slices.Concat(provided, olm.OwnedAPIs(csv)))
}

func (p *preflight) csv(ctx context.Context, csv *v1alpha1.ClusterServiceVersion, scope olm.Scope, provided []olm.API) ([]check.Finding, error) {
	absent, unknown := p.absent(ctx, check.NativeAPIsOf(csv), provided, check.CodeNativeAPI)
	findings := slices.Concat(check.InstallMode(csv, scope), check.NativeAPIs(csv, absent), unknown)
	if csv.Spec.MinKubeVersion == "" {
		return findings, nil
	}
	if p.serverVersion == "" {
		var err error
		if p.serverVersion, err = p.cluster.ServerVersion(ctx); err != nil {
			skipped, err := skipIfForbidden(err, "read the cluster's version", check.CodeMinKubeVersion)
			return append(findings, skipped...), err
		}
	}
	return append(findings, check.MinKubeVersion(csv, p.serverVersion)...), nil
}

// absent returns the APIs that are neither served nor about to be provided.
func (p *preflight) absent(ctx context.Context, apis, provided []olm.API, code check.Code) (absent []olm.API, skipped []check.Finding) {
	for _, api := range apis {
		if p.served[api] || slices.Contains(provided, api) {
			continue
		}
		served, err := p.cluster.Serves(ctx, api.GVK())
		switch {
		case err != nil:
			skipped = append(skipped, check.NotRun(fmt.Sprintf("cannot tell whether the cluster serves %s: %v", api, err), code)...)
		case served:
			p.served[api] = true
		default:
			absent = append(absent, api)
		}
	}
	return absent, skipped
}

// clashes checks new bundles against the installations of the whole cluster.
func (p *preflight) clashes(ctx context.Context, state olm.Namespace, scope olm.Scope, bundles ...olm.Traits) ([]check.Finding, error) {
	if len(bundles) == 0 {
		return nil, nil
	}
	everywhere, err := readGroupsAndSubscriptions(ctx, p.cluster)
	findings, err := skipIfForbidden(err, "look for the same APIs in other namespaces", check.CodeClash)
	if len(findings) > 0 {
		everywhere = state
	}
	for _, bundle := range bundles {
		findings = append(findings, check.Clashes(bundle, scope, everywhere.Groups, everywhere.Subscriptions)...)
	}
	return findings, err
}

// newcomers is clashes for bundles that are not installed yet, which must keep clear of OLM v1 too.
func (p *preflight) newcomers(ctx context.Context, state olm.Namespace, scope olm.Scope, bundles ...olm.Traits) ([]check.Finding, error) {
	findings, err := p.clashes(ctx, state, scope, bundles...)
	if err != nil {
		return nil, err
	}
	underV1, err := p.extensionClashes(ctx, bundles...)
	return append(findings, underV1...), err
}

func (p *preflight) extensionClashes(ctx context.Context, bundles ...olm.Traits) (findings []check.Finding, err error) {
	extensions, err := kube.List[ocv1.ClusterExtension](ctx, p.cluster)
	if kube.IsNotServed(err) {
		return nil, nil
	}
	// The API server refuses before it looks whether it has the API.
	if apierrors.IsForbidden(err) {
		if served, unknown := p.cluster.Serves(ctx, ocv1.GroupVersion.WithKind(ocv1.ClusterExtensionKind)); unknown == nil && !served {
			return nil, nil
		}
	}
	var crds []*apiextensionsv1.CustomResourceDefinition
	if len(extensions) > 0 {
		crds, err = kube.List[apiextensionsv1.CustomResourceDefinition](ctx, p.cluster, client.HasLabels{olm.ExtensionNameLabel})
	}
	for _, bundle := range bundles {
		findings = append(findings, check.ExtensionClashes(bundle, extensions, crds)...)
	}
	skipped, err := skipIfForbidden(err, "look for the same APIs under OLM v1", check.CodeClash)
	return append(findings, skipped...), err
}
