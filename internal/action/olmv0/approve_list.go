package olmv0

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/kubectl-operator/kubectl-operator/internal/olm"
)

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
