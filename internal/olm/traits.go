package olm

import (
	"encoding/json"
	"slices"

	"github.com/blang/semver/v4"
	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// PropertiesAnnotation holds the properties that OLM copies from the catalog to a CSV.
const PropertiesAnnotation = "operatorframework.io/properties"

// Property is a typed fact about a bundle, as catalogs and CSVs carry it.
type Property struct {
	Type  string          `json:"type"`
	Value json.RawMessage `json:"value"`
}

// API is a kind at one version.
type API struct {
	Group   string `json:"group"`
	Version string `json:"version"`
	Kind    string `json:"kind"`
}

// GVK returns the API as apimachinery spells it.
func (a API) GVK() schema.GroupVersionKind { return schema.GroupVersionKind(a) }

// String returns Kind.version.group, as OLM writes it in olm.providedAPIs.
func (a API) String() string {
	if a.Group == "" {
		return a.Kind + "." + a.Version
	}
	return a.Kind + "." + a.Version + "." + a.Group
}

// Traits are what OLM's resolver knows of a bundle.
type Traits struct {
	// Name is the name of the CSV.
	Name     string         `json:"name"`
	Package  string         `json:"package"`
	Version  semver.Version `json:"version"`
	Provides []API          `json:"provides,omitempty"`
	Labels   []string       `json:"labels,omitempty"`
	Requires []Requirement  `json:"requires,omitempty"`
	Barred   bool           `json:"barred,omitempty"`
}

// Add takes in one property. Unknown and malformed ones add nothing.
func (t *Traits) Add(property Property) {
	var value struct {
		API
		PackageName  string `json:"packageName"`
		VersionRange string `json:"versionRange"`
		Label        string `json:"label"`
	}
	if json.Unmarshal(property.Value, &value) != nil && property.Type != "olm.deprecated" {
		return
	}
	switch property.Type {
	case "olm.package":
		t.Package = value.PackageName
		if version, err := semver.ParseTolerant(value.Version); err == nil {
			t.Version = version
		}
	case "olm.gvk":
		t.Provide(value.API)
	case "olm.label":
		t.Labels = append(t.Labels, value.Label)
	case "olm.deprecated":
		t.Barred = true
	case "olm.gvk.required":
		t.Require(Requirement{API: &value.API})
	case "olm.package.required":
		t.Require(Requirement{Package: &PackageRange{Name: value.PackageName, Range: value.VersionRange}})
	case "olm.label.required":
		t.Require(Requirement{Label: value.Label})
	case "olm.constraint":
		var requirement Requirement
		if json.Unmarshal(property.Value, &requirement) == nil {
			t.Require(requirement)
		}
	}
}

// Provide adds an API, once.
func (t *Traits) Provide(api API) {
	if !slices.Contains(t.Provides, api) {
		t.Provides = append(t.Provides, api)
	}
}

// Require adds a requirement, once.
func (t *Traits) Require(requirement Requirement) {
	if !slices.ContainsFunc(t.Requires, func(r Requirement) bool { return r.String() == requirement.String() }) {
		t.Requires = append(t.Requires, requirement)
	}
}

// addAnnotation takes in the properties as OLM writes them on CSVs and InstallPlans.
func (t *Traits) addAnnotation(annotation string) bool {
	var list struct {
		Properties []Property `json:"properties"`
	}
	if json.Unmarshal([]byte(annotation), &list) != nil {
		return false
	}
	for _, property := range list.Properties {
		t.Add(property)
	}
	return len(list.Properties) > 0
}

// TraitsOf reads a CSV's traits. One that OLM did not annotate has those of
// its spec, and no package.
func TraitsOf(csv *v1alpha1.ClusterServiceVersion) Traits {
	traits := Traits{Name: csv.Name}
	if !traits.addAnnotation(csv.Annotations[PropertiesAnnotation]) {
		traits.Provides = OwnedAPIs(csv)
		for _, crd := range csv.Spec.CustomResourceDefinitions.Required {
			traits.Require(Requirement{API: new(APIOf(crd))})
		}
	}
	traits.Version = csv.Spec.Version.Version
	return traits
}

// OwnedAPIs returns the APIs of the CRDs and APIServices that a CSV owns.
func OwnedAPIs(csv *v1alpha1.ClusterServiceVersion) []API {
	var apis []API
	for _, crd := range csv.Spec.CustomResourceDefinitions.Owned {
		apis = append(apis, APIOf(crd))
	}
	for _, service := range csv.Spec.APIServiceDefinitions.Owned {
		apis = append(apis, API{Group: service.Group, Version: service.Version, Kind: service.Kind})
	}
	return apis
}

// APIOf returns the API that a CSV's description of a CRD names.
func APIOf(crd v1alpha1.CRDDescription) API {
	return API{Group: schema.ParseGroupResource(crd.Name).Group, Version: crd.Version, Kind: crd.Kind}
}

// HasKind reports whether one of the APIs is of that kind, at any version.
func HasKind(apis []API, kind schema.GroupKind) bool {
	return slices.ContainsFunc(apis, func(api API) bool { return api.GVK().GroupKind() == kind })
}
