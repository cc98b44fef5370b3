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
		all.CSVs, err = kube.List[v1alpha1.ClusterServiceVersion](ctx, c, client.InNamespace(namespace), kube.OriginalCSVs())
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
