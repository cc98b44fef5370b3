package diagnose

import (
	"fmt"
	"time"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"

	"github.com/kubectl-operator/kubectl-operator/internal/advice"
	"github.com/kubectl-operator/kubectl-operator/internal/check"
	"github.com/kubectl-operator/kubectl-operator/internal/kube"
	"github.com/kubectl-operator/kubectl-operator/internal/olm"
)

// about starts a finding. The rule adds its code and severity.
func about(object kube.Ref, format string, args ...any) *Finding {
	return &Finding{Finding: check.Finding{Object: object, Summary: fmt.Sprintf(format, args...)}}
}

func (f *Finding) because(evidence ...string) *Finding {
	f.Evidence = append(f.Evidence, evidence...)
	return f
}

func (f *Finding) try(text string, commands ...string) *Finding {
	f.Fix = advice.Do(text, commands...)
	return f
}

func (f *Finding) graced(since time.Time, grace time.Duration) *Finding {
	f.GraceEnds = since.Add(grace)
	return f
}

func (f *Finding) hopelessAfter(patience time.Duration) *Finding {
	f.Patience = patience
	return f
}

func (f *Finding) repairedBy(repair Repair) *Finding {
	f.Repair = &repair
	return f
}

func each[T any](items []T, find func(T) *Finding) []Finding {
	var findings []Finding
	for _, item := range items {
		if finding := find(item); finding != nil {
			findings = append(findings, *finding)
		}
	}
	return findings
}

// once makes a rule of a function that finds at most one fault.
func once(find func(*Snapshot) *Finding) func(*Snapshot) []Finding {
	return func(s *Snapshot) []Finding { return each([]*Snapshot{s}, find) }
}

// eachOperator looks for a fault that hits only the operator it is found in.
func eachOperator(find func(*Snapshot, olm.Operator) *Finding) func(*Snapshot) []Finding {
	return func(s *Snapshot) []Finding {
		return each(s.operators, func(operator olm.Operator) *Finding {
			finding := find(s, operator)
			if finding != nil {
				finding.Package = operator.Package
			}
			return finding
		})
	}
}

// eachSubscribed is eachOperator for those that have a Subscription.
func eachSubscribed(find func(*Snapshot, olm.Operator, *v1alpha1.Subscription) *Finding) func(*Snapshot) []Finding {
	return eachOperator(func(s *Snapshot, operator olm.Operator) *Finding {
		if operator.Subscription() == nil {
			return nil
		}
		return find(s, operator, operator.Subscription())
	})
}

// eachCSV is eachOperator for their newest CSVs.
func eachCSV(find func(*Snapshot, *v1alpha1.ClusterServiceVersion) *Finding) func(*Snapshot) []Finding {
	return eachOperator(func(s *Snapshot, operator olm.Operator) *Finding {
		if operator.CSV() == nil || operator.CSV().DeletionTimestamp != nil {
			return nil
		}
		return find(s, operator.CSV())
	})
}

// eachSubscription looks for a fault of one Subscription that blocks the whole
// namespace, since OLM resolves all of them together.
func eachSubscription(find func(*Snapshot, *v1alpha1.Subscription) *Finding) func(*Snapshot) []Finding {
	return func(s *Snapshot) []Finding {
		return each(s.Subscriptions, func(subscription *v1alpha1.Subscription) *Finding {
			if subscription.Spec == nil {
				return nil
			}
			return find(s, subscription)
		})
	}
}
