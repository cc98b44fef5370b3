package catalog

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/blang/semver/v4"
	"github.com/operator-framework/operator-registry/pkg/api"
	"golang.org/x/sync/errgroup"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/kubectl-operator/kubectl-operator/internal/olm"
	"github.com/kubectl-operator/kubectl-operator/pkg/graph"
)

// concurrentCalls hides the latency of the one call that each package needs.
const concurrentCalls = 256

// registry reads a catalog's gRPC API, which is the very input of OLM's resolver.
type registry struct{ client api.RegistryClient }

func (r registry) packages(ctx context.Context) (packageSet, error) {
	stream, err := r.client.ListBundles(ctx, &api.ListBundlesRequest{})
	if err != nil {
		return nil, err
	}
	return collect(ctx, r, stream.Recv, (*api.Bundle).GetPackageName, addEntry)
}

// outlines returns the packages without their entries, which takes a fraction of the time.
func (r registry) outlines(ctx context.Context) (packageSet, error) {
	stream, err := r.client.ListPackages(ctx, &api.ListPackageRequest{})
	if err != nil {
		return nil, err
	}
	return collect(ctx, r, stream.Recv, (*api.PackageName).GetName, func(*Package, *api.PackageName) {})
}

// outline returns one package without its entries, or none.
func (r registry) outline(ctx context.Context, name string) (packageSet, error) {
	packages := packageSet{name: newPackage(name)}
	err := r.describe(ctx, packages)
	// opm gives the case no status code of its own.
	if answer := status.Convert(err); answer.Code() == codes.NotFound || (answer.Code() == codes.Unknown && strings.HasSuffix(answer.Message(), "not found")) {
		return packageSet{}, nil
	}
	return packages, err
}

// collect reads a stream to its end, adds each message to its package, and describes the packages.
func collect[M any](ctx context.Context, r registry, receive func() (M, error), packageOf func(M) string, add func(*Package, M)) (packageSet, error) {
	packages := packageSet{}
	for {
		message, err := receive()
		if errors.Is(err, io.EOF) {
			return packages, r.describe(ctx, packages)
		}
		if err != nil {
			return nil, err
		}
		name := packageOf(message)
		if packages[name] == nil {
			packages[name] = newPackage(name)
		}
		add(packages[name], message)
	}
}

// describe adds what the streams lack: heads, default channels and deprecations.
func (r registry) describe(ctx context.Context, packages packageSet) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(concurrentCalls)
	for _, pkg := range packages {
		group.Go(func() error {
			message, err := r.client.GetPackage(ctx, &api.GetPackageRequest{Name: pkg.Name})
			if err != nil {
				return err
			}
			pkg.DefaultChannel, pkg.Deprecation = message.GetDefaultChannelName(), message.GetDeprecation().GetMessage()
			for _, channel := range message.GetChannels() {
				pkg.Heads[channel.GetName()] = channel.GetCsvName()
				pkg.channel(channel.GetName()).Deprecation = channel.GetDeprecation().GetMessage()
			}
			return nil
		})
	}
	return group.Wait()
}

// servedBundle is all that a registry says of one bundle, but for its edges.
type servedBundle struct {
	Bundle      Bundle
	Deprecation string
	// CSV is JSON, and is empty if the catalog has dropped it.
	CSV string
}

func (r registry) bundle(ctx context.Context, pkg *Package, name string) (servedBundle, error) {
	i := slices.IndexFunc(pkg.Channels, func(c graph.Channel) bool { _, has := c.Entry(name); return has || pkg.Heads[c.Name] == name })
	if i < 0 {
		return servedBundle{}, fmt.Errorf("package %q has no bundle %q", pkg.Name, name)
	}
	message, err := r.client.GetBundle(ctx, &api.GetBundleRequest{PkgName: pkg.Name, ChannelName: pkg.Channels[i].Name, CsvName: name})
	if err != nil {
		return servedBundle{}, fmt.Errorf("read %s from the catalog: %w", name, err)
	}
	return servedBundle{Bundle: bundleOf(message), Deprecation: message.GetDeprecation().GetMessage(), CSV: message.GetCsvJson()}, nil
}

func bundleOf(message *api.Bundle) Bundle {
	return Bundle{Traits: traitsOf(message), Image: message.GetBundlePath()}
}

func addEntry(pkg *Package, message *api.Bundle) {
	bundle, known := pkg.Bundles[message.GetCsvName()]
	if !known {
		bundle = bundleOf(message)
		pkg.Bundles[bundle.Name] = bundle
	}
	channel := pkg.channel(message.GetChannelName())
	channel.Entries = append(channel.Entries, graph.Entry{
		Name: bundle.Name, Version: bundle.Version, Barred: bundle.Barred,
		Replaces: message.GetReplaces(), Skips: message.GetSkips(), SkipRange: message.GetSkipRange(),
		Deprecation: message.GetDeprecation().GetMessage(),
	})
}

// traitsOf merges a bundle's properties with the fields that older registries use instead.
func traitsOf(message *api.Bundle) olm.Traits {
	traits := olm.Traits{Name: message.GetCsvName()}
	for _, property := range message.GetProperties() {
		traits.Add(olm.Property{Type: property.GetType(), Value: json.RawMessage(property.GetValue())})
	}
	for _, provided := range message.GetProvidedApis() {
		traits.Provide(apiOf(provided))
	}
	for _, required := range message.GetRequiredApis() {
		traits.Require(olm.Requirement{API: new(apiOf(required))})
	}
	for _, dependency := range message.GetDependencies() {
		addDependency(&traits, dependency)
	}
	traits.Package = message.GetPackageName()
	if version, err := semver.ParseTolerant(message.GetVersion()); err == nil {
		traits.Version = version
	}
	return traits
}

func addDependency(traits *olm.Traits, dependency *api.Dependency) {
	value := json.RawMessage(dependency.GetValue())
	switch kind := dependency.GetType(); kind {
	case "olm.package":
		var required struct{ PackageName, Version string }
		if json.Unmarshal(value, &required) == nil {
			traits.Require(olm.Requirement{Package: &olm.PackageRange{Name: required.PackageName, Range: required.Version}})
		}
	case "olm.gvk", "olm.label":
		traits.Add(olm.Property{Type: kind + ".required", Value: value})
	case "olm.constraint":
		traits.Add(olm.Property{Type: kind, Value: value})
	}
}

func apiOf(kind *api.GroupVersionKind) olm.API {
	return olm.API{Group: kind.GetGroup(), Version: kind.GetVersion(), Kind: kind.GetKind()}
}
