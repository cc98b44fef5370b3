package olmv0

import (
	"context"
	"fmt"
	"slices"
	"strings"

	operatorsv1 "github.com/operator-framework/api/pkg/operators/v1"
	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/kubectl-operator/kubectl-operator/internal/advice"
	"github.com/kubectl-operator/kubectl-operator/internal/kube"
	"github.com/kubectl-operator/kubectl-operator/internal/olm"
)

// readObjects reads OLM's objects in a namespace, or in all if it is empty.
func readObjects(ctx context.Context, c client.Client, namespace string, withPlans bool) (olm.Namespace, error) {
	state, in := olm.Namespace{Name: namespace}, client.InNamespace(namespace)
	var group errgroup.Group
	group.Go(func() (err error) {
		state.Subscriptions, err = kube.List[v1alpha1.Subscription](ctx, c, in)
		return err
	})
	group.Go(func() (err error) {
		state.CSVs, err = kube.List[v1alpha1.ClusterServiceVersion](ctx, c, in, kube.OriginalCSVs())
		return err
	})
	group.Go(func() (err error) {
		state.Groups, err = kube.List[operatorsv1.OperatorGroup](ctx, c, in)
		return err
	})
	if withPlans {
		group.Go(func() (err error) {
			state.InstallPlans, err = kube.List[v1alpha1.InstallPlan](ctx, c, in)
			return err
		})
	}
	err := group.Wait()
	return state, err
}

func readNamespace(ctx context.Context, c client.Client, namespace string) (olm.Namespace, error) {
	return readObjects(ctx, c, namespace, true)
}

// findInstalled returns the operator of a package, which must have a Subscription or a CSV.
func findInstalled(ctx context.Context, c client.Client, state olm.Namespace, pkg string) (olm.Operator, error) {
	operator := state.Operator(pkg)
	if !operator.Exists() {
		return operator, notInstalled(ctx, c, state, pkg)
	}
	return operator, nil
}

// notInstalled says where the package is instead, or what may have been meant.
func notInstalled(ctx context.Context, c client.Client, state olm.Namespace, pkg string) error {
	// Whoever may not look beyond the namespace gets the plainer message.
	everywhere, _ := kube.List[v1alpha1.Subscription](ctx, c)
	var elsewhere []string
	for _, subscription := range everywhere {
		if subscription.Spec != nil && subscription.Spec.Package == pkg && !slices.Contains(elsewhere, subscription.Namespace) {
			elsewhere = append(elsewhere, subscription.Namespace)
		}
	}
	if len(elsewhere) > 0 {
		return advice.Errorf("operator %q is not installed in namespace %q, but in %s", pkg, state.Name, quoted(elsewhere)).
			Try("Add -n " + elsewhere[0])
	}
	missing := advice.Errorf("operator %q is not installed in namespace %q", pkg, state.Name)
	var installed []string
	for _, operator := range state.Operators() {
		installed = append(installed, operator.Package)
		if operator.HasCSV(pkg) || slices.ContainsFunc(operator.Subscriptions, func(s *v1alpha1.Subscription) bool { return s.Name == pkg }) {
			return missing.Detail(fmt.Sprintf("that names an object of package %s; use the package's name", operator.Package))
		}
	}
	return missing.Detail(advice.DidYouMean(pkg, installed), advice.List("installed here", installed)).
		Try("See what is installed.", advice.Plugin("list", "-A"))
}

func quoted(names []string) string { return `"` + strings.Join(names, `", "`) + `"` }

// readGroupsAndSubscriptions reads them across the cluster, without the far larger CSVs.
func readGroupsAndSubscriptions(ctx context.Context, c client.Client) (everywhere olm.Namespace, err error) {
	if everywhere.Groups, err = kube.List[operatorsv1.OperatorGroup](ctx, c); err == nil {
		everywhere.Subscriptions, err = kube.List[v1alpha1.Subscription](ctx, c)
	}
	return everywhere, err
}

// isMissing reports whether a namespace is known not to exist. Whoever may not look is given the benefit of the doubt.
func isMissing(ctx context.Context, c client.Reader, namespace string) bool {
	live, err := kube.Get[corev1.Namespace](ctx, c, "", namespace)
	return live == nil && err == nil
}

// intactSubscription returns the Subscription through which an operator can be
// installed or upgraded, or says what must be repaired first.
func intactSubscription(operator olm.Operator) (*v1alpha1.Subscription, error) {
	subscription, csv := operator.Subscription(), operator.CSV()
	switch {
	case subscription == nil:
		return nil, advice.Errorf("%s is installed in namespace %q without a Subscription, and OLM does not take it over", csv.Name, operator.Namespace).
			Try("Remove it, keeping its data, and install the same version again.",
				advice.Plugin("uninstall", operator.Package, "--operand-strategy=ignore", "-n", operator.Namespace),
				advice.Plugin("install", operator.Package, "--version", csv.Name, "-n", operator.Namespace))
	case len(operator.Subscriptions) > 1:
		several := advice.Errorf("package %q has several Subscriptions in namespace %q", operator.Package, operator.Namespace)
		for _, each := range operator.Subscriptions {
			several.Detail(each.Name)
		}
		return nil, several.Try("Delete all but one.", advice.Kubectl("get", "subscriptions.operators.coreos.com", "-n", operator.Namespace))
	case csv == nil && subscription.Status.InstalledCSV != "":
		// OLM would resolve afresh from startingCSV, which can be a downgrade.
		return nil, advice.Errorf("the installed CSV %s has been deleted, and OLM would not bring back that version", subscription.Status.InstalledCSV).
			Try("Restore it first.", advice.Plugin("debug", operator.Package, "--fix", "-n", operator.Namespace))
	default:
		return subscription, nil
	}
}
