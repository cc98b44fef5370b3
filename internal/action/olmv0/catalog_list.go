package olmv0

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/kubectl-operator/kubectl-operator/internal/advice"
	"github.com/kubectl-operator/kubectl-operator/internal/kube"
	"github.com/kubectl-operator/kubectl-operator/internal/olm"
)

// CatalogStatus is one CatalogSource.
type CatalogStatus struct {
	Name        string              `json:"name"`
	Namespace   string              `json:"namespace"`
	DisplayName string              `json:"displayName"`
	Type        v1alpha1.SourceType `json:"type"`
	Publisher   string              `json:"publisher"`
	// State is that of OLM's connection to the catalog.
	State    string `json:"state"`
	Priority int    `json:"priority"`
	// Source is the address, the image or the ConfigMap that the content comes from.
	Source       string    `json:"source"`
	PollInterval string    `json:"pollInterval,omitempty"`
	Created      time.Time `json:"created"`
}

// ListCatalogs returns the catalogs of a namespace, or of all if it is empty. A name selects those that have it.
func ListCatalogs(ctx context.Context, c client.Client, namespace, name string) ([]CatalogStatus, error) {
	sources, err := kube.List[v1alpha1.CatalogSource](ctx, c, client.InNamespace(namespace))
	if err != nil {
		return nil, err
	}
	var rows []CatalogStatus
	for _, source := range sources {
		if spec := source.Spec; name == "" || source.Name == name {
			rows = append(rows, CatalogStatus{
				Name: source.Name, Namespace: source.Namespace, DisplayName: spec.DisplayName, Type: spec.SourceType, Publisher: spec.Publisher,
				State: olm.ConnectionState(source), Priority: spec.Priority, Source: cmp.Or(spec.Address, spec.Image, spec.ConfigMap),
				PollInterval: pollInterval(spec), Created: source.CreationTimestamp.UTC(),
			})
		}
	}
	if name != "" && len(rows) == 0 {
		return nil, noSuchCatalog(ctx, c, namespace, name)
	}
	return rows, nil
}

func pollInterval(spec v1alpha1.CatalogSourceSpec) string {
	if spec.UpdateStrategy == nil || spec.UpdateStrategy.RegistryPoll == nil {
		return ""
	}
	return spec.UpdateStrategy.RawInterval
}

// noSuchCatalog says where the catalog is instead, or what may have been meant.
func noSuchCatalog(ctx context.Context, c client.Client, namespace, name string) error {
	missing := advice.Errorf("namespace %q has no catalog %q", namespace, name)
	if namespace == "" {
		missing = advice.Errorf("there is no catalog %q", name)
	}
	// Whoever may not look beyond the namespace gets the plainer message.
	everywhere, _ := kube.List[v1alpha1.CatalogSource](ctx, c)
	if i := slices.IndexFunc(everywhere, func(s *v1alpha1.CatalogSource) bool { return s.Name == name }); i >= 0 {
		return missing.Try("There is one of that name in another namespace. Add -n " + everywhere[i].Namespace)
	}
	var names []string
	for _, source := range everywhere {
		names = append(names, source.Name)
	}
	return missing.Detail(advice.DidYouMean(name, names)).Try("See which catalogs there are.", advice.Plugin("catalog", "list", "-A"))
}
