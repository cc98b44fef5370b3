package olmv1

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	ocv1 "github.com/operator-framework/operator-controller/api/v1"
	"golang.org/x/sync/errgroup"
	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/kubectl-operator/kubectl-operator/internal/catalog"
	"github.com/kubectl-operator/kubectl-operator/internal/chart"
	"github.com/kubectl-operator/kubectl-operator/internal/check"
	"github.com/kubectl-operator/kubectl-operator/internal/kube"
	"github.com/kubectl-operator/kubectl-operator/internal/olm"
	"github.com/kubectl-operator/kubectl-operator/pkg/graph"
)

// State is how an extension fares, in one word.
type State string

// The states.
const (
	Ready       State = "Ready"
	Progressing State = "Progressing"
	Failing     State = "Failing"
	Deleting    State = "Deleting"
)

// Installed is a summary of one extension.
type Installed struct {
	Name      string `json:"name"`
	Package   string `json:"package"`
	Namespace string `json:"namespace"`
	Bundle    string `json:"bundle,omitempty"`
	Version   string `json:"version,omitempty"`
	// Range and Channels are what the extension asks for.
	Range    string   `json:"range,omitempty"`
	Channels []string `json:"channels,omitempty"`
	State    State    `json:"state"`
	// Problem says why it is not Ready.
	Problem string    `json:"problem,omitempty"`
	Created time.Time `json:"created"`
	// Newest and Path are where an upgrade would end and how, if that was asked and is known.
	Newest string       `json:"newest,omitempty"`
	Path   []chart.Stop `json:"path,omitempty"`

	Extension *ocv1.ClusterExtension `json:"-"`
	// Object also has the fields of other releases of the API.
	Object *unstructured.Unstructured `json:"-"`
}

// ListRequest narrows a list of extensions, and widens what it says of them.
type ListRequest struct {
	Name     string
	Selector labels.Selector
	// Outdated looks for upgrades, which takes reading the catalogs.
	Outdated bool
}

// List returns extensions by name.
func List(ctx context.Context, cluster *kube.Cluster, request ListRequest) ([]Installed, []check.Finding, error) {
	var objects []*unstructured.Unstructured
	var catalogs []*ocv1.ClusterCatalog
	var deployments []*appsv1.Deployment
	var catalogsErr, deploymentsErr error
	var reads errgroup.Group
	reads.Go(func() (err error) {
		objects, err = kube.ListKind(ctx, cluster, ocv1.GroupVersion.WithKind(ocv1.ClusterExtensionKind))
		return err
	})
	reads.Go(func() error {
		catalogs, catalogsErr = kube.List[ocv1.ClusterCatalog](ctx, cluster)
		return nil
	})
	reads.Go(func() error {
		deployments, deploymentsErr = kube.List[appsv1.Deployment](ctx, cluster, client.MatchingLabels{olm.ExtensionKindLabel: ocv1.ClusterExtensionKind})
		return nil
	})
	if err := reads.Wait(); err != nil {
		return nil, nil, fmt.Errorf("list ClusterExtensions: %w", err)
	}
	owned := map[string][]*appsv1.Deployment{}
	for _, deployment := range deployments {
		owner := deployment.Labels[olm.ExtensionNameLabel]
		owned[owner] = append(owned[owner], deployment)
	}
	var rows []Installed
	var extensions []*ocv1.ClusterExtension
	for _, object := range objects {
		extension := &ocv1.ClusterExtension{}
		if err := runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, extension); err != nil {
			return nil, nil, fmt.Errorf("read extension %q: %w", object.GetName(), err)
		}
		extensions = append(extensions, extension)
		if cmp.Or(request.Name, extension.Name) == extension.Name && (request.Selector == nil || request.Selector.Matches(labels.Set(extension.Labels))) {
			row := summarize(extension, catalogs, owned[extension.Name])
			row.Object = object
			rows = append(rows, row)
		}
	}
	if request.Name != "" {
		if _, err := (Subject{Name: request.Name}).requireAmong(extensions); err != nil {
			return nil, nil, err
		}
	}
	slices.SortFunc(rows, func(a, b Installed) int { return strings.Compare(a.Name, b.Name) })
	var findings []check.Finding
	if deploymentsErr != nil && len(rows) > 0 {
		findings = check.NotRun("cannot tell whether the operators run: "+deploymentsErr.Error(), "deployments")
	}
	if !request.Outdated {
		return rows, findings, nil
	}
	return rows, append(findings, lookAhead(ctx, cluster, catalogs, rows)...), cmp.Or(catalogsErr, context.Cause(ctx))
}

func summarize(extension *ocv1.ClusterExtension, catalogs []*ocv1.ClusterCatalog, deployments []*appsv1.Deployment) Installed {
	source := olm.SourceOf(extension)
	row := Installed{
		Name: extension.Name, Package: source.PackageName, Namespace: extension.Spec.Namespace, Range: source.Version, Channels: source.Channels,
		State: Ready, Created: extension.CreationTimestamp.Time, Extension: extension,
	}
	if install := extension.Status.Install; install != nil {
		row.Bundle, row.Version = install.Bundle.Name, install.Bundle.Version
	}
	faults := faultsOf(extension, catalogs, deployments, nil)
	waiting := slices.IndexFunc(deployments, func(d *appsv1.Deployment) bool { return !kube.IsAvailable(d) })
	switch {
	case extension.DeletionTimestamp != nil:
		row.State = Deleting
	case !olm.IsApplied(extension) && len(faults) > 0 && olm.Current(extension, extension.Status.Conditions, ocv1.TypeProgressing) != nil:
		row.State, row.Problem = Failing, faults[0].Summary
	case !olm.IsApplied(extension):
		row.State, row.Problem = Progressing, "OLM has yet to apply it"
	case waiting >= 0:
		row.State, row.Problem = Progressing, "Deployment "+deployments[waiting].Name+" is not available"
		if len(faults) > 0 && !faults[0].MayPass(time.Now()) {
			row.State, row.Problem = Failing, faults[0].Summary
		}
	}
	return row
}

// lookAhead fills in where an upgrade would take each extension.
func lookAhead(ctx context.Context, cluster *kube.Cluster, catalogs []*ocv1.ClusterCatalog, rows []Installed) (findings []check.Finding) {
	catalogd := catalog.NewCatalogd(cluster, "")
	defer catalogd.Close()
	for i := range rows {
		row := &rows[i]
		if olm.InstalledBundle(row.Extension).Name == "" {
			continue
		}
		shelf, err := readShelf(ctx, catalogd, catalogs, row.Extension)
		var hops []release
		var newest release
		if err == nil {
			hops, newest, err = shelf.outlook(row.Extension)
		}
		if err != nil {
			findings = append(findings, check.NotRun(fmt.Sprintf("%s: %v", row.Name, err), check.CodeVersion)...)
			continue
		}
		row.Newest = newest.Version.String()
		for _, each := range hops {
			row.Path = append(row.Path, chart.Stop{Name: each.Name, Version: each.Version.String()})
		}
	}
	return findings
}

// outlook returns the route to the newest version, whatever the range. For a pin, that is where an upgrade moves it.
func (s shelf) outlook(extension *ocv1.ClusterExtension) (hops []release, newest release, err error) {
	intended := extension.DeepCopy()
	unpin(intended)
	asked, _ := olm.FilterOf(intended)
	filter, installed := graph.Filter{Channels: asked.Channels}, olm.InstalledBundle(extension)
	if asked.Range.IsPin() {
		move, err := s.movePin(asked, installed)
		if err != nil {
			return nil, newest, err
		}
		filter.Range, filter.SelfCertified = graph.Exactly(move.to), asked.SelfCertified
	}
	return s.route(filter, installed)
}
