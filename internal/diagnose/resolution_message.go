package diagnose

import (
	"fmt"
	"slices"
	"strings"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"

	"github.com/kubectl-operator/kubectl-operator/internal/kube"
	"github.com/kubectl-operator/kubectl-operator/internal/olm"
)

var unreferencedCSV = pattern(`clusterserviceversion (\S+) exists and is not referenced by a subscription`)

// resolverMessage returns why resolution fails in the namespace, or "".
// Its clauses come in no fixed order, so rules match fragments of it.
func (s *Snapshot) resolverMessage() string {
	_, condition := s.firstWith(v1alpha1.SubscriptionResolutionFailed)
	// The groups themselves tell better, and sooner, whether their number is still wrong.
	aboutGroups := containsAny(condition.Message, "expected 1 OperatorGroup", "operatorGroups, expected 1")
	if aboutGroups || s.isEchoOfUpgrade(condition.Message) || s.isCorrected(condition.Message) {
		return ""
	}
	return condition.Message
}

// resolverSays reports whether the resolver's message has a clause, and not just one that starts like it.
func (s *Snapshot) resolverSays(format string, args ...any) bool {
	return strings.Contains(s.resolverMessage()+",", fmt.Sprintf(format, args...)+",")
}

// isEchoOfUpgrade recognises the failure that OLM reports while an old and a
// new CSV coexist, and often leaves behind once the old one is gone.
func (s *Snapshot) isEchoOfUpgrade(message string) bool {
	return len(s.orphansIn(message)) == 0 && (unreferencedCSV().MatchString(message) || strings.Contains(message, "lister caches incoherent"))
}

var unknownName = pattern(`no operators found (?:with name (\S+) )?(?:in channel (\S*) of package (\S+) in the catalog|in package (\S+) in the catalog|` +
	`from catalog (\S+) in namespace (\S+)) referenced by subscription ([^\s,]+)`)

// isCorrected recognises a failure over a name that the Subscription no longer
// has. OLM keeps it for as long as it unpacks the bundle that it then found.
func (s *Snapshot) isCorrected(message string) bool {
	return slices.ContainsFunc(unknownName().FindAllStringSubmatch(message, -1), func(match []string) bool {
		startingCSV, channel, pkg, catalog, catalogNamespace, name := match[1], match[2], match[3]+match[4], match[5], match[6], match[7]
		differs := func(said, now string) bool { return said != "" && said != now }
		return slices.ContainsFunc(s.Subscriptions, func(sub *v1alpha1.Subscription) bool {
			spec := sub.Spec
			return sub.Name == name && spec != nil && (differs(startingCSV, spec.StartingCSV) || differs(channel, spec.Channel) || differs(pkg, spec.Package) ||
				differs(catalog, spec.CatalogSource) || differs(catalogNamespace, spec.CatalogSourceNamespace))
		})
	})
}

// orphansIn returns the operators whose CSV the message calls unclaimed, and that no Subscription has claimed since.
func (s *Snapshot) orphansIn(message string) []olm.Operator {
	matches := unreferencedCSV().FindAllStringSubmatch(message, -1)
	return only(s.operators, func(operator olm.Operator) bool {
		claimed := slices.ContainsFunc(operator.Subscriptions, func(sub *v1alpha1.Subscription) bool { return sub.Status.CurrentCSV != "" })
		return !claimed && slices.ContainsFunc(matches, func(match []string) bool { return operator.HasCSV(match[1]) })
	})
}

// eachClause looks at each match of a pattern in the resolver's message.
func eachClause(expression string, find func(s *Snapshot, match []string) *Finding) func(*Snapshot) []Finding {
	clause := pattern(expression)
	return func(s *Snapshot) []Finding {
		message := s.resolverMessage()
		return each(clause().FindAllStringSubmatch(message, -1), func(match []string) *Finding {
			if finding := find(s, match); finding != nil {
				return finding.because(message)
			}
			return nil
		})
	}
}

// culprit returns the Subscription that the resolver's message names, or else the namespace.
func (s *Snapshot) culprit() kube.Ref {
	for _, subscription := range slices.Backward(s.Subscriptions) {
		if subscription.Status.InstalledCSV == "" && s.resolverSays("subscription %s exists", subscription.Name) {
			return kube.RefTo(subscription)
		}
	}
	return s.ref()
}
