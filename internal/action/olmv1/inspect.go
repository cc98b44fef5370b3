package olmv1

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	ocv1 "github.com/operator-framework/operator-controller/api/v1"
	"golang.org/x/sync/errgroup"
	appsv1 "k8s.io/api/apps/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/kubectl-operator/kubectl-operator/internal/advice"
	"github.com/kubectl-operator/kubectl-operator/internal/bundle"
	"github.com/kubectl-operator/kubectl-operator/internal/catalog"
	"github.com/kubectl-operator/kubectl-operator/internal/check"
	"github.com/kubectl-operator/kubectl-operator/internal/kube"
	"github.com/kubectl-operator/kubectl-operator/internal/olm"
)

// serviceCA issues the certificates of webhooks on OpenShift.
var serviceCA = schema.GroupVersionKind{Group: "operator.openshift.io", Version: "v1", Kind: "ServiceCA"}

// An inspector checks releases against one cluster. It must be closed.
type inspector struct {
	cluster    *kube.Cluster
	overrides  check.Overrides
	api        servedAPI
	extensions []*ocv1.ClusterExtension
	catalogs   []*ocv1.ClusterCatalog
	catalogd   *catalog.Catalogd
	served     map[schema.GroupVersionKind]bool
}

// An inspection is what could be found out about a release.
type inspection struct {
	release
	// csv is nil if neither the catalog nor the image reveals it.
	csv *v1alpha1.ClusterServiceVersion
	// manifests is nil for the reason in unread, or if the catalog alone rules the release out.
	manifests *bundle.Bundle
	unread    error
	// crds are those of the release's CRDs that the cluster has already.
	crds     []*apiextensionsv1.CustomResourceDefinition
	findings []check.Finding
}

func newInspector(ctx context.Context, cluster *kube.Cluster, overrides check.Overrides) (*inspector, error) {
	i := &inspector{cluster: cluster, overrides: overrides, served: map[schema.GroupVersionKind]bool{}}
	var reads errgroup.Group
	reads.Go(func() (err error) {
		i.api, err = readAPI(ctx, cluster)
		return err
	})
	reads.Go(func() (err error) {
		i.extensions, err = listExtensions(ctx, cluster)
		return err
	})
	reads.Go(func() (err error) {
		i.catalogs, err = kube.List[ocv1.ClusterCatalog](ctx, cluster)
		return err
	})
	if err := reads.Wait(); err != nil {
		return nil, err
	}
	i.catalogd = catalog.NewCatalogd(cluster, "")
	return i, nil
}

func (i *inspector) close() { i.catalogd.Close() }

// describe reads a release's CSV from its catalog, or else from its image.
func (i *inspector) describe(ctx context.Context, r release) (*inspection, error) {
	found := &inspection{release: r}
	csv, err := r.offer.source.CSV(ctx, r.offer.Package, r.Name)
	if errors.Is(err, catalog.ErrNoCSV) {
		i.fetch(ctx, found)
		return found, context.Cause(ctx)
	}
	found.csv = csv
	return found, err
}

func (i *inspector) fetch(ctx context.Context, found *inspection) {
	if found.manifests != nil || found.unread != nil {
		return
	}
	documents, err := catalog.BundleManifests(ctx, found.offer.Bundles[found.Name].Image, i.cluster.CacheDir)
	if err == nil {
		found.manifests, err = bundle.Parse(documents)
	}
	if found.unread = err; err == nil {
		found.csv = found.manifests.CSV
	}
}

func (i *inspector) inspect(ctx context.Context, r release, extension *ocv1.ClusterExtension) (*inspection, error) {
	found, err := i.describe(ctx, r)
	if err != nil {
		return nil, err
	}
	return found, i.complete(ctx, found, extension)
}

// complete runs the checks, those that need no image first.
func (i *inspector) complete(ctx context.Context, found *inspection, extension *ocv1.ClusterExtension) error {
	found.findings = check.NoDependencies(found.offer.Bundles[found.Name].Traits)
	if found.csv == nil {
		found.findings = append(found.findings, check.NotRun(found.unread.Error(), check.CodeInstallMode, check.CodeClash, check.CodeUnsupported, check.CodeServedAPI)...)
		return nil
	}
	found.findings = append(found.findings, check.ExtensionMode(found.csv, scopeOf(extension), i.api.hasConfig)...)
	if i.rulesOut(found) {
		return nil
	}
	if i.fetch(ctx, found); found.manifests == nil {
		found.findings = append(found.findings, check.NotRun(found.unread.Error(), check.CodeUnsupported, check.CodeServedAPI)...)
	} else if err := i.checkManifests(ctx, found, extension); err != nil {
		return err
	}
	return i.checkCRDs(ctx, found, extension)
}

func (i *inspector) rulesOut(found *inspection) bool {
	_, err := i.overrides.Judge(found.findings)
	return err != nil
}

func (i *inspector) checkManifests(ctx context.Context, found *inspection, extension *ocv1.ClusterExtension) error {
	var shipped []check.Manifest
	var absent []olm.API
	for _, object := range found.manifests.Shipped {
		shipped = append(shipped, check.Manifest{API: olm.API(object.Kind), Name: object.Name})
		if served, err := i.serves(ctx, object.Kind); err != nil {
			return err
		} else if !served && object.IsSupported() {
			absent = append(absent, olm.API(object.Kind))
		}
	}
	var certManager, openShift bool
	var err error
	if len(found.csv.Spec.WebhookDefinitions) > 0 {
		if certManager, err = i.serves(ctx, bundle.Certificate); err == nil && !certManager {
			openShift, err = i.serves(ctx, serviceCA)
		}
	}
	deployments, listErr := kube.List[appsv1.Deployment](ctx, i.cluster, ownedBy(extension.Name))
	selectors := check.Selectors(found.csv, deployments)
	for n := range selectors {
		selectors[n].Fix = advice.Do("Remove the operator but not its data, and install this version.", advice.Plugin("olmv1", "uninstall", extension.Name, "--keep-crds"))
	}
	found.findings = slices.Concat(found.findings, check.Supported(found.manifests, certManager || openShift), check.ServedAPIs(found.Name, shipped, absent), selectors)
	return cmp.Or(err, listErr)
}

func (i *inspector) serves(ctx context.Context, kind schema.GroupVersionKind) (served bool, err error) {
	served, known := i.served[kind]
	if !known {
		if served, err = i.cluster.Serves(ctx, kind); err != nil {
			return false, fmt.Errorf("see whether the cluster serves %s: %w", kind.Kind, err)
		}
		i.served[kind] = served
	}
	return served, nil
}
