package agreement_test

import (
	"context"
	"encoding/json"
	"io"

	. "github.com/onsi/gomega"
	"github.com/operator-framework/api/pkg/lib/version"
	operatorsv1 "github.com/operator-framework/api/pkg/operators/v1"
	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	v1listers "github.com/operator-framework/operator-lifecycle-manager/pkg/api/client/listers/operators/v1"
	listers "github.com/operator-framework/operator-lifecycle-manager/pkg/api/client/listers/operators/v1alpha1"
	"github.com/operator-framework/operator-lifecycle-manager/pkg/controller/registry"
	"github.com/operator-framework/operator-lifecycle-manager/pkg/controller/registry/resolver"
	"github.com/operator-framework/operator-lifecycle-manager/pkg/lib/operatorlister"
	"github.com/operator-framework/operator-registry/pkg/api"
	"github.com/operator-framework/operator-registry/pkg/client"
	"github.com/sirupsen/logrus"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/cache"

	"github.com/kubectl-operator/kubectl-operator/pkg/graph"
)

const namespace, catalogName = "operators", "catalog"

// served is one package as a catalog's gRPC API gives it to OLM.
type served struct {
	client.Interface
	pkg     *api.Package
	bundles []*api.Bundle
}

func (s served) ClientsForNamespaces(...string) map[registry.CatalogKey]client.Interface {
	return map[registry.CatalogKey]client.Interface{{Namespace: namespace, Name: catalogName}: s}
}

func (s served) GetPackage(context.Context, string) (*api.Package, error) { return s.pkg, nil }

func (s served) ListBundles(context.Context) (*client.BundleIterator, error) {
	return client.NewBundleIterator(&bundleStream{s.bundles}), nil
}

type bundleStream struct{ rest []*api.Bundle }

func (s *bundleStream) Recv() (*api.Bundle, error) {
	if len(s.rest) == 0 {
		return nil, io.EOF
	}
	next := s.rest[0]
	s.rest = s.rest[1:]
	return next, nil
}

// olmResolver is OLM v0's resolver, wired as its catalog operator wires it, over one namespace and one package.
type olmResolver struct {
	resolver            *resolver.Resolver
	pkg                 string
	subscriptions, csvs cache.Indexer
}

func newOLMResolver(catalog served) *olmResolver {
	store := func() cache.Indexer {
		return cache.NewIndexer(cache.MetaNamespaceKeyFunc, cache.Indexers{cache.NamespaceIndex: cache.MetaNamespaceIndexFunc})
	}
	r := &olmResolver{pkg: catalog.pkg.GetName(), subscriptions: store(), csvs: store()}
	sources, groups := store(), store()
	Expect(sources.Add(&v1alpha1.CatalogSource{ObjectMeta: named(catalogName)})).To(Succeed())
	Expect(groups.Add(&operatorsv1.OperatorGroup{ObjectMeta: named("group")})).To(Succeed())

	lister := operatorlister.NewLister()
	lister.OperatorsV1alpha1().RegisterCatalogSourceLister(namespace, listers.NewCatalogSourceLister(sources))
	lister.OperatorsV1alpha1().RegisterSubscriptionLister(namespace, listers.NewSubscriptionLister(r.subscriptions))
	lister.OperatorsV1alpha1().RegisterClusterServiceVersionLister(namespace, listers.NewClusterServiceVersionLister(r.csvs))
	lister.OperatorsV1().RegisterOperatorGroupLister(namespace, v1listers.NewOperatorGroupLister(groups))

	log := logrus.New()
	log.SetLevel(logrus.PanicLevel)
	provider := resolver.SourceProviderFromRegistryClientProvider(catalog, lister.OperatorsV1alpha1().CatalogSourceLister(), log)
	r.resolver = resolver.NewDefaultResolver(resolver.NewOperatorCacheProvider(lister, nil, provider, log), log)
	return r
}

// install returns the bundle that a new Subscription gets.
func (r *olmResolver) install(channel, startingCSV string) (string, error) {
	return r.resolve(r.subscription(channel, startingCSV))
}

// next returns the bundle that a Subscription moves to, or the installed one if it stays.
func (r *olmResolver) next(channel string, installed graph.Entry) (string, error) {
	csv := &v1alpha1.ClusterServiceVersion{ObjectMeta: named(installed.Name)}
	csv.Spec.Version = version.OperatorVersion{Version: installed.Version}
	subscription := r.subscription(channel, "")
	subscription.Status.InstalledCSV = installed.Name
	return r.resolve(subscription, csv)
}

func (r *olmResolver) subscription(channel, startingCSV string) *v1alpha1.Subscription {
	return &v1alpha1.Subscription{ObjectMeta: named(r.pkg), Spec: &v1alpha1.SubscriptionSpec{
		CatalogSourceNamespace: namespace, CatalogSource: catalogName, Package: r.pkg, Channel: channel, StartingCSV: startingCSV,
	}}
}

func (r *olmResolver) resolve(subscription *v1alpha1.Subscription, csvs ...any) (string, error) {
	Expect(r.subscriptions.Replace([]any{subscription}, "")).To(Succeed())
	Expect(r.csvs.Replace(csvs, "")).To(Succeed())
	chosen, err := r.resolver.Resolve([]string{namespace}, []*v1alpha1.Subscription{subscription})
	if len(chosen) == 0 {
		return subscription.Status.InstalledCSV, err
	}
	Expect(chosen).To(HaveLen(1))
	return chosen[0].Name, err
}

func named(name string) metav1.ObjectMeta { return metav1.ObjectMeta{Namespace: namespace, Name: name} }

// serve returns the messages for a graph, which no validation gets to reject: SQLite catalogs serve broken channels too.
func serve(pkg graph.Package) served {
	catalog := served{pkg: &api.Package{Name: pkg.Name, DefaultChannelName: pkg.DefaultChannel}}
	for _, channel := range pkg.Channels {
		for _, entry := range channel.Entries {
			bundle := &api.Bundle{
				PackageName: pkg.Name, ChannelName: channel.Name, CsvName: entry.Name, Version: entry.Version.String(),
				Replaces: entry.Replaces, Skips: entry.Skips, SkipRange: entry.SkipRange,
			}
			if entry.Barred {
				bundle.Properties = []*api.Property{{Type: "olm.deprecated", Value: "{}"}}
			}
			if entry.Deprecation != "" {
				bundle.Deprecation = &api.Deprecation{Message: entry.Deprecation}
			}
			catalog.bundles = append(catalog.bundles, bundle)
		}
	}
	return catalog
}

func asJSON(pkg graph.Package) func() string {
	return func() string { return string(must(json.Marshal(pkg))) }
}
