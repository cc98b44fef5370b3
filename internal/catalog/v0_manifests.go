package catalog

import (
	"context"

	"github.com/blang/semver/v4"
	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubectl-operator/kubectl-operator/internal/olm"
	"github.com/kubectl-operator/kubectl-operator/internal/packagesv1"
	"github.com/kubectl-operator/kubectl-operator/pkg/graph"
)

// bundleKey names a bundle in a catalog. Two packages may use the same bundle name.
type bundleKey struct{ pkg, name string }

// heads holds the CSVs that PackageManifests describe.
type heads map[bundleKey]*v1alpha1.ClusterServiceVersion

func (h heads) csv(_ context.Context, pkg *Package, name string) (*v1alpha1.ClusterServiceVersion, error) {
	if csv, ok := h[bundleKey{pkg.Name, name}]; ok {
		return csv, nil
	}
	return nil, ErrNoCSV
}

// headsFirst spares a catalog's server the calls that PackageManifests can answer.
type headsFirst struct {
	heads csvSource
	rest  csvSource
}

func (h headsFirst) csv(ctx context.Context, pkg *Package, name string) (*v1alpha1.ClusterServiceVersion, error) {
	if csv, err := h.heads.csv(ctx, pkg, name); err == nil {
		return csv, nil
	}
	return h.rest.csv(ctx, pkg, name)
}

func refOf(manifest *packagesv1.PackageManifest) Ref {
	return Ref{Namespace: manifest.Status.CatalogSourceNamespace, Name: manifest.Status.CatalogSource}
}

// fromManifests builds an uncharted catalog from those manifests that belong to it.
func fromManifests(ref Ref, manifests []*packagesv1.PackageManifest, why string) *Catalog {
	csvs := heads{}
	catalog := &Catalog{Ref: ref, Packages: map[string]*Package{}, Uncharted: why, csvs: csvs}
	for _, manifest := range manifests {
		if refOf(manifest) != ref {
			continue
		}
		catalog.Origin = Origin{
			DisplayName: manifest.Status.CatalogSourceDisplayName, Publisher: manifest.Status.CatalogSourcePublisher,
			Created: manifest.CreationTimestamp.Time,
		}
		pkg := newPackage(manifest.Name)
		pkg.DefaultChannel, pkg.Deprecation = manifest.GetDefaultChannel(), messageOf(manifest.Status.Deprecation)
		for _, listed := range manifest.Status.Channels {
			addChannel(pkg, listed)
			csvs[bundleKey{pkg.Name, listed.CurrentCSV}] = headCSV(listed)
		}
		catalog.Packages[pkg.Name] = pkg
	}
	return catalog
}

func addChannel(pkg *Package, listed packagesv1.PackageChannel) {
	pkg.Heads[listed.Name] = listed.CurrentCSV
	channel := pkg.channel(listed.Name)
	channel.Deprecation = messageOf(listed.Deprecation)
	entries := listed.Entries
	if len(entries) == 0 { // Older package servers list only the head.
		entries = []packagesv1.ChannelEntry{{Name: listed.CurrentCSV, Version: listed.CurrentCSVDesc.Version.String()}}
	}
	for _, entry := range entries {
		version, _ := semver.ParseTolerant(entry.Version)
		channel.Entries = append(channel.Entries, graph.Entry{Name: entry.Name, Version: version, Deprecation: messageOf(entry.Deprecation)})
		pkg.Bundles[entry.Name] = Bundle{Traits: olm.Traits{Name: entry.Name, Package: pkg.Name, Version: version}}
	}
}

func headCSV(channel packagesv1.PackageChannel) *v1alpha1.ClusterServiceVersion {
	head := channel.CurrentCSVDesc
	return &v1alpha1.ClusterServiceVersion{
		ObjectMeta: metav1.ObjectMeta{Name: channel.CurrentCSV, Annotations: head.Annotations},
		Spec: v1alpha1.ClusterServiceVersionSpec{
			DisplayName: head.DisplayName, Description: head.LongDescription, Version: head.Version, Keywords: head.Keywords,
			Provider:     head.Provider,
			InstallModes: head.InstallModes, NativeAPIs: head.NativeAPIs, MinKubeVersion: head.MinKubeVersion,
			CustomResourceDefinitions: head.CustomResourceDefinitions, APIServiceDefinitions: head.APIServiceDefinitions,
		},
	}
}

func messageOf(deprecation *packagesv1.Deprecation) string {
	if deprecation == nil {
		return ""
	}
	return deprecation.Message
}
