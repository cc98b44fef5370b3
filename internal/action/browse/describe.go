package browse

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"

	"github.com/kubectl-operator/kubectl-operator/internal/catalog"
	"github.com/kubectl-operator/kubectl-operator/internal/check"
	"github.com/kubectl-operator/kubectl-operator/internal/olm"
	"github.com/kubectl-operator/kubectl-operator/internal/operand"
	"github.com/kubectl-operator/kubectl-operator/internal/plan"
	"github.com/kubectl-operator/kubectl-operator/pkg/graph"
)

// Description is all that a catalog says about one version of a package.
type Description struct {
	Package string `json:"package"`
	Source
	Version        string   `json:"version"`
	CSV            string   `json:"csv"`
	Image          string   `json:"image,omitempty"`
	Channel        string   `json:"channel"`
	DefaultChannel string   `json:"defaultChannel"`
	Channels       []string `json:"channels"`

	DisplayName        string                     `json:"displayName,omitempty"`
	Provider           string                     `json:"provider,omitempty"`
	Repository         string                     `json:"repository,omitempty"`
	InstallModes       []v1alpha1.InstallModeType `json:"installModes,omitempty"`
	MinKubeVersion     string                     `json:"minKubeVersion,omitempty"`
	ProvidedAPIs       []ProvidedAPI              `json:"providedAPIs,omitempty"`
	Dependencies       []olm.Requirement          `json:"dependencies,omitempty"`
	SuggestedNamespace string                     `json:"suggestedNamespace,omitempty"`
	Examples           []operand.Example          `json:"examples,omitempty"`
	Deprecations       []Deprecation              `json:"deprecations,omitempty"`
	Description        string                     `json:"description,omitempty"`
	// LongDescription is Markdown.
	LongDescription string `json:"longDescription,omitempty"`
}

// ProvidedAPI is an API that an operator serves.
type ProvidedAPI struct {
	olm.API
	Description string `json:"description,omitempty"`
}

// Deprecation is a publisher's warning about a package, a channel or a version.
type Deprecation struct {
	Subject string `json:"subject"`
	Name    string `json:"name"`
	Message string `json:"message"`
}

// Describe describes the version that an install with the same channel and version would get.
func (b *Browser) Describe(ctx context.Context, name, channelName string, version graph.Selector) (*Description, error) {
	outline, err := b.one(ctx, name, "")
	if err != nil {
		return nil, err
	}
	if pkg := outline.Packages[name]; version.IsZero() {
		if channel, head, known := outline.Head(ctx, pkg, channelName); known {
			return b.describe(ctx, outline, pkg, channel, head)
		}
	}
	source, pkg, err := b.charted(ctx, outline, name)
	if err != nil {
		return nil, err
	}
	channel, entry, err := source.Select(pkg, channelName, version)
	// A bundle is the same in every channel that has it.
	if ambiguous, ok := errors.AsType[*graph.AmbiguousError](err); ok && ambiguous.Subject == graph.SubjectChannel && !version.IsZero() && !version.IsRange() {
		channel, entry, err = source.Select(pkg, ambiguous.Choices[0], version)
	}
	if err != nil {
		return nil, catalog.ExplainChoice(err, pkg.Package, version)
	}
	return b.describe(ctx, source, pkg, channel, entry)
}

func (b *Browser) describe(ctx context.Context, source *catalog.Catalog, pkg *catalog.Package, channel graph.Channel, entry graph.Entry) (*Description, error) {
	bundle := pkg.Bundles[entry.Name]
	d := &Description{
		Package: pkg.Name, Source: sourceOf(source, nil), Version: entry.Version.String(), CSV: entry.Name, Image: bundle.Image,
		Channel: channel.Name, DefaultChannel: pkg.DefaultChannel, Deprecations: deprecationsOf(pkg.Package, channel, entry),
	}
	for _, each := range pkg.Channels {
		d.Channels = append(d.Channels, each.Name)
	}
	csv, err := source.CSV(ctx, pkg, entry.Name)
	switch {
	case errors.Is(err, catalog.ErrNoCSV):
		b.note(check.NotRun(fmt.Sprintf("the catalog does not reveal the CSV of %s, so its install modes, examples and descriptions are unknown", entry.Name), codeMetadata)...)
	case err != nil:
		return nil, err
	default:
		b.note(d.addCSV(csv)...)
	}
	traits := bundle.Traits
	if source.Uncharted != "" {
		b.note(check.NotRun("dependencies on packages are unknown: "+source.Uncharted, check.CodeDependencies)...)
		if csv != nil {
			traits = olm.TraitsOf(csv)
		}
	}
	d.Dependencies = traits.Requires
	for _, api := range traits.Provides {
		d.provide(api, "")
	}
	slices.SortFunc(d.ProvidedAPIs, func(a, b ProvidedAPI) int { return cmp.Compare(a.String(), b.String()) })
	return d, nil
}

func (d *Description) addCSV(csv *v1alpha1.ClusterServiceVersion) []check.Finding {
	d.DisplayName, d.Provider, d.Repository = csv.Spec.DisplayName, csv.Spec.Provider.Name, csv.Annotations["repository"]
	d.Description, d.LongDescription = shortDescription(csv), csv.Spec.Description
	d.MinKubeVersion = csv.Spec.MinKubeVersion
	if suggested, _ := plan.SuggestedNamespace(csv); suggested != nil {
		d.SuggestedNamespace = suggested.Name
	}
	for _, mode := range csv.Spec.InstallModes {
		if mode.Supported {
			d.InstallModes = append(d.InstallModes, mode.Type)
		}
	}
	for _, crd := range csv.Spec.CustomResourceDefinitions.Owned {
		d.provide(olm.APIOf(crd), crd.Description)
	}
	for _, service := range csv.Spec.APIServiceDefinitions.Owned {
		d.provide(olm.API{Group: service.Group, Version: service.Version, Kind: service.Kind}, service.Description)
	}
	var err error
	if d.Examples, err = operand.Examples(csv); err != nil {
		return []check.Finding{check.Warnf(codeMetadata, "%v", err)}
	}
	return nil
}

func (d *Description) provide(api olm.API, description string) {
	if !slices.ContainsFunc(d.ProvidedAPIs, func(p ProvidedAPI) bool { return p.API == api }) {
		d.ProvidedAPIs = append(d.ProvidedAPIs, ProvidedAPI{API: api, Description: description})
	}
}

// shortDescription falls back on the first paragraph of the long one that is prose.
func shortDescription(csv *v1alpha1.ClusterServiceVersion) string {
	for _, text := range append([]string{csv.Annotations["description"]}, strings.Split(csv.Spec.Description, "\n\n")...) {
		if text = strings.Join(strings.Fields(text), " "); text != "" && !strings.ContainsAny(text[:1], "#<![") {
			return text
		}
	}
	return ""
}

func deprecationsOf(pkg graph.Package, channel graph.Channel, entry graph.Entry) []Deprecation {
	return slices.DeleteFunc([]Deprecation{
		{"package", pkg.Name, pkg.Deprecation},
		{"channel", channel.Name, channel.Deprecation},
		{"version", entry.Version.String(), deprecationOf(entry)},
	}, func(d Deprecation) bool { return d.Message == "" })
}
