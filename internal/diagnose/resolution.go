package diagnose

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-operator/kubectl-operator/internal/advice"
	"github.com/kubectl-operator/kubectl-operator/internal/check"
	"github.com/kubectl-operator/kubectl-operator/internal/kube"
	"github.com/kubectl-operator/kubectl-operator/internal/olm"
)

// Without exactly one group OLM gives up on the namespace, and no Subscription says so.
var groupCount = Rule{Code: "operator-group-count", Stage: StageGroup, Find: func(s *Snapshot) []Finding {
	if len(s.Groups) == 1 || len(s.Subscriptions) == 0 {
		return nil
	}
	finding := check.Finding{
		Object:  kube.Ref{Kind: "Namespace", Name: s.Name},
		Summary: fmt.Sprintf("namespace %q has %s, and OLM needs exactly one", s.Name, advice.Count(len(s.Groups), "OperatorGroup")),
		Fix:     advice.Do("Create or delete OperatorGroups until there is one.", advice.Kubectl("get", "operatorgroups", "-n", s.Name)),
	}
	for _, group := range s.Groups {
		finding.Evidence = append(finding.Evidence, fmt.Sprintf("%s: %s", group.Name, olm.ScopeOf(group)))
	}
	return []Finding{{Finding: finding, Patience: patienceRetry}}
}}

var resolutionFailed = Rule{Code: "resolution-failed", Stage: StageResolution, Find: func(s *Snapshot) []Finding {
	// OLM writes the same condition on every Subscription of the namespace.
	subscription, condition := firstWith(s, v1alpha1.SubscriptionResolutionFailed)
	if subscription == nil || isEchoOfUpgrade(s, condition.Message) {
		return nil
	}
	return []Finding{{Patience: patienceRetry, Finding: check.Finding{
		Object:   kube.RefTo(subscription),
		Summary:  fmt.Sprintf("OLM cannot resolve the Subscriptions of namespace %q", s.Name),
		Evidence: []string{condition.Message},
		Fix: advice.Do("Repair or remove what the message names. One broken Subscription or catalog blocks the whole namespace.",
			advice.Kubectl("get", "subscriptions,catalogsources", "-n", s.Name)),
	}}}
}}

var unreferencedCSV = regexp.MustCompile(`clusterserviceversion (\S+) exists and is not referenced by a subscription`)

// isEchoOfUpgrade recognises the failure that OLM reports while an old and a
// new CSV coexist, and often leaves behind once the old one is gone.
func isEchoOfUpgrade(s *Snapshot, message string) bool {
	matches := unreferencedCSV.FindAllStringSubmatch(message, -1)
	for _, operator := range s.Operators() {
		orphaned := operator.Subscription() == nil || operator.Subscription().Status.CurrentCSV == ""
		if orphaned && slices.ContainsFunc(matches, func(match []string) bool { return operator.HasCSV(match[1]) }) {
			return false
		}
	}
	return len(matches) > 0 || strings.Contains(message, "lister caches incoherent")
}

func firstWith(s *Snapshot, kind v1alpha1.SubscriptionConditionType) (*v1alpha1.Subscription, v1alpha1.SubscriptionCondition) {
	for _, subscription := range s.Subscriptions {
		if condition := subscription.Status.GetCondition(kind); condition.Status == corev1.ConditionTrue {
			return subscription, condition
		}
	}
	return nil, v1alpha1.SubscriptionCondition{}
}
