package catalog

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"github.com/blang/semver/v4"
	"github.com/operator-framework/operator-registry/alpha/property"

	"github.com/kubectl-operator/kubectl-operator/internal/olm"
	"github.com/kubectl-operator/kubectl-operator/pkg/graph"
)

// assemble builds a catalog from the files of a file-based one. It keeps what
// it can of a broken package, since its author wants to look at it.
func assemble(ref Ref, files []*blobFile) *Catalog {
	csvs := embedded{}
	catalog := &Catalog{Ref: ref, Packages: map[string]*Package{}, csvs: csvs}
	blobs := map[string][]*blob{}
	for _, file := range files {
		catalog.Faults = append(catalog.Faults, file.faults...)
		for _, each := range file.blobs {
			blobs[each.owner()] = append(blobs[each.owner()], each)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(blobs)) {
		a := &assembly{pkg: newPackage(name), blobs: blobs[name], csvs: csvs}
		if len(a.blobs) > mostParts {
			a.fault(a.blobs[0], "%v", tooManyDocuments(name))
		} else {
			a.build()
		}
		catalog.Faults = append(catalog.Faults, a.faults...)
		if len(a.pkg.Channels) > 0 {
			catalog.Packages[name] = a.pkg
		}
	}
	return catalog
}

// assembleServed builds a package as OLM v1 sees it, or returns nil if it has no channel.
// OLM v1 does not validate packages.
func assembleServed(name string, blobs []*blob) *Package {
	if len(blobs) == 0 {
		return nil
	}
	a := &assembly{pkg: newPackage(name), blobs: blobs, csvs: embedded{}, served: true}
	if a.build(); len(a.pkg.Channels) == 0 {
		return nil
	}
	a.pkg.adoptV1Rules()
	return a.pkg
}

// assembly is one package being built from its blobs.
type assembly struct {
	pkg    *Package
	blobs  []*blob
	csvs   embedded
	faults []Fault
	// served packages come from catalogd.
	served bool
}

func (a *assembly) fault(at *blob, format string, args ...any) {
	a.faults = append(a.faults, Fault{File: at.file, Package: a.pkg.Name, Problem: fmt.Sprintf(format, args...)})
}

// distinct returns the blobs of a schema, less those that repeat a name.
func (a *assembly) distinct(schema string) []*blob {
	var found []*blob
	first := map[string]*blob{}
	for _, each := range a.blobs {
		switch {
		case each.Schema != schema:
		case first[each.Name] != nil:
			a.fault(each, "%s %q is already defined in %s", schema, each.Name, first[each.Name].file)
		default:
			first[each.Name], found = each, append(found, each)
		}
	}
	return found
}

func (a *assembly) build() {
	header := &blob{file: a.blobs[0].file}
	if headers := a.distinct(schemaPackage); len(headers) > 0 {
		header = headers[0]
	}
	a.pkg.DefaultChannel = header.DefaultChannel
	bundles := a.distinct(schemaBundle)
	for _, each := range bundles {
		a.addBundle(each, header.Description)
	}
	for _, each := range a.distinct(schemaChannel) {
		a.addChannel(each)
	}
	for _, each := range a.distinct(schemaDeprecations) {
		a.deprecate(each)
	}
	if !a.served {
		a.checkHeader(header)
		a.checkBundles(bundles)
	}
}

func (a *assembly) addBundle(source *blob, description string) {
	declared, ok := declaredPackage(source)
	if !ok || declared.PackageName != a.pkg.Name {
		a.fault(source, "bundle %q needs one %s property that names its package and, in quotes, its version", source.Name, property.TypePackage)
	} else if _, err := semver.Parse(declared.Version); err != nil {
		a.fault(source, "bundle %q has version %q, which is not semver: %v", source.Name, declared.Version, err)
	}
	bundle := Bundle{Traits: olm.Traits{Name: source.Name}, Image: source.Image}
	manifests := manifestProperties{description: description}
	for _, each := range source.Properties {
		if isManifest(each) {
			manifests.properties = append(manifests.properties, each)
		} else {
			bundle.Add(each)
		}
	}
	if source.Image == "" && !slices.ContainsFunc(source.Properties, func(p olm.Property) bool { return p.Type == property.TypeBundleObject }) {
		a.fault(source, "bundle %q has no image", source.Name)
	}
	bundle.Package = a.pkg.Name
	a.pkg.Bundles[source.Name], a.csvs[bundleKey{a.pkg.Name, source.Name}] = bundle, manifests
}

// declaredPackage returns a bundle's olm.package property, of which it must have one.
func declaredPackage(bundle *blob) (declared property.Package, ok bool) {
	count := 0
	for _, each := range bundle.Properties {
		if each.Type == property.TypePackage {
			count++
			ok = json.Unmarshal(each.Value, &declared) == nil
		}
	}
	return declared, ok && count == 1
}

func (a *assembly) addChannel(source *blob) {
	channel := a.pkg.channel(source.Name)
	listed := map[string]bool{}
	for _, entry := range source.Entries {
		switch bundle, defined := a.pkg.Bundles[entry.Name]; {
		case listed[entry.Name]:
			a.fault(source, "channel %q lists %q twice", source.Name, entry.Name)
		case !defined:
			a.fault(source, "channel %q lists %q, but there is no such %s", source.Name, entry.Name, schemaBundle)
		default:
			channel.Entries = append(channel.Entries, graph.Entry{
				Name: entry.Name, Version: bundle.Version, Barred: bundle.Barred,
				Replaces: entry.Replaces, Skips: entry.Skips, SkipRange: entry.SkipRange,
			})
		}
		listed[entry.Name] = true
	}
	if a.served {
		return
	}
	if head, err := channel.Head(); err == nil {
		a.pkg.Heads[channel.Name] = head.Name
	}
	a.checkEdges(source)
}

func (a *assembly) deprecate(source *blob) {
	for _, entry := range source.Entries {
		target, found := entry.Reference, false
		mark := func(deprecation *string, schema string, named bool) {
			if target.Schema == schema && named {
				*deprecation, found = entry.Message, true
			}
		}
		mark(&a.pkg.Deprecation, schemaPackage, true)
		for i, channel := range a.pkg.Channels {
			mark(&a.pkg.Channels[i].Deprecation, schemaChannel, channel.Name == target.Name)
			for j := range channel.Entries {
				mark(&channel.Entries[j].Deprecation, schemaBundle, channel.Entries[j].Name == target.Name)
			}
		}
		if !found {
			a.fault(source, "%s %q is deprecated, but does not exist", target.Schema, target.Name)
		} else if entry.Message == "" {
			a.fault(source, "%s %q is deprecated without a message", target.Schema, target.Name)
		}
	}
}
