package olmv0

import (
	"context"
	"fmt"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	"k8s.io/apimachinery/pkg/api/equality"

	"github.com/kubectl-operator/kubectl-operator/internal/advice"
	"github.com/kubectl-operator/kubectl-operator/internal/catalog"
	"github.com/kubectl-operator/kubectl-operator/internal/olm"
	"github.com/kubectl-operator/kubectl-operator/pkg/graph"
)

// resume plans what remains of an install whose Subscription exists, which may be nothing.
func (in *installation) resume(ctx context.Context, operator olm.Operator) error {
	subscription, err := intactSubscription(operator)
	if err != nil {
		return err
	}
	if err := in.request.refuseChanges(operator); err != nil {
		return err
	}
	spec := subscription.Spec.DeepCopy()
	spec.InstallPlanApproval = olm.IntendedApproval(subscription)
	manifest := subscriptionManifest(subscription.Namespace, subscription.Name, spec)

	if csv := operator.CSV(); csv != nil {
		in.choice.csv, in.choice.entry = csv, entryOf(operator.Traits())
		if _, chosen := in.request.Targets.scope(in.state.Name); !chosen && len(in.state.Groups) == 0 {
			// A lost group comes back as it was, not as wide as the bundle allows.
			former, err := in.mover.scopeForGroup(ctx)
			if err != nil {
				return advice.Errorf("namespace %q has lost its OperatorGroup: %w", in.state.Name, err).Try("Say what to watch with --install-mode.")
			}
			in.request.Targets = targetsOf(former)
		}
		scope, err := in.settleGroup(ctx)
		if err != nil {
			return err
		}
		in.plan.Manifests = append(in.plan.Manifests, manifest)
		in.plan.Summary = fmt.Sprintf("%s %s is already installed in namespace %s", operator.Package, csv.Spec.Version, operator.Namespace)
		in.mover.resume(in.state, operator, csv.Name)
		return in.finish(subscription, csv.Name, csv, scope, nil)
	}
	if err := in.chooseSubscribed(ctx, subscription); err != nil {
		return err
	}
	scope, err := in.settleGroup(ctx)
	if err == nil {
		err = in.check(ctx, scope)
	}
	if err != nil {
		return err
	}
	in.plan.Manifests = append(in.plan.Manifests, manifest)
	return in.approveAndFinish(subscription, scope)
}

// chooseSubscribed settles on the bundle that an existing Subscription leads to.
func (in *installation) chooseSubscribed(ctx context.Context, subscription *v1alpha1.Subscription) error {
	source, err := in.reader.Open(ctx, olm.CatalogOf(subscription), subscription.Namespace)
	if err != nil {
		return err
	}
	if in.choice, err = chooseBundle(ctx, source, in.request.Package, subscription.Spec.Channel, graph.Named(subscription.Spec.StartingCSV)); err != nil {
		return fmt.Errorf("the existing Subscription %s leads nowhere: %w", subscription.Name, err)
	}
	if !in.request.Version.Matches(in.choice.entry) {
		return advice.Errorf("the existing Subscription %s is about to install %s, not %s", subscription.Name, in.choice.entry.Version, in.request.Version).
			Try("Remove it first.", advice.Plugin("uninstall", in.request.Package, "-n", subscription.Namespace))
	}
	return nil
}

// refuseChanges keeps install from altering an operator that is there, and names the command that does.
func (r InstallRequest) refuseChanges(operator olm.Operator) error {
	subscription := operator.Subscription()
	differs := func(how string, args ...any) *advice.Error {
		return advice.Errorf("operator %q is already installed in namespace %q, %s", operator.Package, operator.Namespace, fmt.Sprintf(how, args...))
	}
	upgrade := upgradeCommand(operator.Package, operator.Namespace)
	edit := advice.Kubectl("edit", "subscriptions.operators.coreos.com", subscription.Name, "-n", operator.Namespace)
	policy, config := olm.IntendedApproval(subscription), mergeConfig(r.Config, r.Env)
	switch {
	case !catalog.IsNamed(olm.CatalogOf(subscription), r.Catalog):
		return differs("from catalog %s", olm.CatalogOf(subscription)).Try("Change its source in the Subscription.", edit)
	case r.Channel != "" && r.Channel != subscription.Spec.Channel:
		return differs("on channel %q", subscription.Spec.Channel).Try("Switch channels.", upgrade("--channel", r.Channel))
	case operator.CSV() != nil && !r.isMetBy(operator):
		return differs("at version %s", operator.CSV().Spec.Version).Try("Upgrade it instead.", upgrade("--version", r.Version.String()))
	case r.Approval != "" && r.Approval != policy:
		if operator.CSV() == nil {
			return differs("with %s approval", policy).Try("Change the policy in the Subscription.", edit)
		}
		return differs("with %s approval", policy).
			Try("Change the policy.", upgrade("--approval", string(r.Approval), "--version", operator.CSV().Spec.Version.String()))
	case config != nil && !equality.Semantic.DeepEqual(config, subscription.Spec.Config):
		return differs("with another config").Try("Change the config in the Subscription.", edit)
	default:
		return nil
	}
}

// isMetBy reports whether the installed version is the requested one or, under
// Automatic approval, one that OLM has moved on to from there.
func (r InstallRequest) isMetBy(operator olm.Operator) bool {
	installed := entryOf(operator.Traits())
	if r.Version.Matches(installed) {
		return true
	}
	version, exact := r.Version.Version()
	return r.Approval == v1alpha1.ApprovalAutomatic && olm.IntendedApproval(operator.Subscription()) == r.Approval &&
		(!exact || version.LT(installed.Version))
}
