package olmv0

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	"golang.org/x/sync/errgroup"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/kubectl-operator/kubectl-operator/internal/check"
	"github.com/kubectl-operator/kubectl-operator/internal/kube"
	"github.com/kubectl-operator/kubectl-operator/internal/olm"
)

// Installed is one Subscription, with the state of its CSV.
type Installed struct {
	Package      string                              `json:"package"`
	Namespace    string                              `json:"namespace"`
	Subscription string                              `json:"subscription"`
	InstalledCSV string                              `json:"installedCSV"`
	CurrentCSV   string                              `json:"currentCSV"`
	Status       v1alpha1.SubscriptionState          `json:"status"`
	Phase        v1alpha1.ClusterServiceVersionPhase `json:"phase"`
	Version      string                              `json:"version"`
	Channel      string                              `json:"channel"`
	Catalog      string                              `json:"catalog"`
	Approval     v1alpha1.Approval                   `json:"approval"`
	Created      time.Time                           `json:"created"`
}

// List returns the operators of a namespace, or of all if it is empty, ordered by package.
func List(ctx context.Context, c client.Client, namespace string) ([]Installed, []check.Finding, error) {
	var all olm.Namespace
	var skipped []check.Finding
	var group errgroup.Group
	group.Go(func() (err error) {
		all.Subscriptions, err = kube.List[v1alpha1.Subscription](ctx, c, client.InNamespace(namespace))
		return err
	})
	group.Go(func() (err error) {
		all.CSVs, err = kube.List[v1alpha1.ClusterServiceVersion](ctx, c, client.InNamespace(namespace), originals())
		skipped, err = skipIfForbidden(err, "list CSVs", "phase")
		return err
	})
	if err := group.Wait(); err != nil {
		return nil, nil, err
	}
	var rows []Installed
	for _, state := range all.Split() {
		for _, operator := range state.Operators() {
			for _, subscription := range operator.Subscriptions {
				rows = append(rows, installedRow(operator, subscription))
			}
		}
	}
	slices.SortStableFunc(rows, func(a, b Installed) int { return cmp.Compare(a.Package, b.Package) })
	return rows, skipped, nil
}

func installedRow(operator olm.Operator, subscription *v1alpha1.Subscription) Installed {
	row := Installed{
		Package: operator.Package, Namespace: operator.Namespace, Subscription: subscription.Name,
		InstalledCSV: subscription.Status.InstalledCSV, CurrentCSV: subscription.Status.CurrentCSV, Status: subscription.Status.State,
		Channel: subscription.Spec.Channel, Catalog: olm.CatalogOf(subscription).String(),
		Approval: subscription.GetInstallPlanApproval(), Created: subscription.CreationTimestamp.UTC(),
	}
	for _, csv := range operator.CSVs {
		if csv.Name == row.InstalledCSV {
			row.Phase, row.Version = csv.Status.Phase, csv.Spec.Version.String()
		}
	}
	return row
}

// Waiting is one operator's part in an InstallPlan that waits for approval.
type Waiting struct {
	Package      string   `json:"package"`
	Namespace    string   `json:"namespace"`
	InstalledCSV string   `json:"installedCSV"`
	CSV          string   `json:"csv"`
	Version      string   `json:"version"`
	InstallPlan  string   `json:"installPlan"`
	AlsoMoves    []string `json:"alsoMoves"`
	// Stale says why the plan must not be approved, or is empty.
	Stale   string    `json:"stale"`
	Created time.Time `json:"created"`
}

// ListWaiting returns what waits for approval in a namespace, or in all if it is empty.
// An operator shows with the plan that approve would take or, if all of its plans are stale, with those.
func ListWaiting(ctx context.Context, c client.Client, namespace string) ([]Waiting, error) {
	all, err := readNamespace(ctx, c, namespace)
	if err != nil {
		return nil, err
	}
	var rows []Waiting
	for _, state := range all.Split() {
		for _, waiting := range state.InstallPlans {
			if olm.IsWaiting(waiting) {
				rows = append(rows, waitingRows(state, waiting)...)
			}
		}
	}
	slices.SortStableFunc(rows, func(a, b Waiting) int { return cmp.Compare(a.Package, b.Package) })
	return rows, nil
}

func waitingRows(state olm.Namespace, waiting *v1alpha1.InstallPlan) []Waiting {
	var rows []Waiting
	changes := olm.Changes(waiting)
	for _, change := range changes {
		if best := state.BestWaitingPlan(change.Package); change.Dependency || (best != nil && best != waiting) {
			continue
		}
		row := Waiting{
			Package: change.Package, Namespace: state.Name, CSV: change.Name, Version: change.Version.String(),
			InstallPlan: waiting.Name, Stale: state.Staleness(waiting), Created: waiting.CreationTimestamp.UTC(),
			AlsoMoves: slices.DeleteFunc(packagesOf(changes), func(pkg string) bool { return pkg == change.Package }),
		}
		if installed := state.Operator(change.Package).CSV(); installed != nil {
			row.InstalledCSV = installed.Name
		}
		rows = append(rows, row)
	}
	return rows
}
