package olmv0

import (
	"github.com/operator-framework/api/pkg/operators/v1alpha1"

	"github.com/kubectl-operator/kubectl-operator/internal/advice"
	"github.com/kubectl-operator/kubectl-operator/internal/olm"
)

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
