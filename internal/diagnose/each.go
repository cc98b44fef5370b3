package diagnose

import (
	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	ocv1 "github.com/operator-framework/operator-controller/api/v1"

	"github.com/kubectl-operator/kubectl-operator/internal/olm"
)

func each[T any](items []T, find func(T) *Finding) []Finding {
	var findings []Finding
	for _, item := range items {
		if finding := find(item); finding != nil {
			findings = append(findings, *finding)
		}
	}
	return findings
}

// firstOf is each, stopping at the first finding.
func firstOf[T any](items []T, find func(T) *Finding) *Finding {
	for _, item := range items {
		if finding := find(item); finding != nil {
			return finding
		}
	}
	return nil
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

// eachExtension looks for a fault of an extension that is not being deleted.
func eachExtension(find func(*Snapshot, *ocv1.ClusterExtension) *Finding) func(*Snapshot) []Finding {
	return once(func(s *Snapshot) *Finding {
		if s.extension.DeletionTimestamp != nil {
			return nil
		}
		return find(s, s.extension)
	})
}

// eachClusterCatalog looks for a fault of a catalog that is not being deleted.
func eachClusterCatalog(find func(*Snapshot, *ocv1.ClusterCatalog) *Finding) func(*Snapshot) []Finding {
	return func(s *Snapshot) []Finding {
		return each(s.V1.Catalogs, func(catalog *ocv1.ClusterCatalog) *Finding {
			if catalog.DeletionTimestamp != nil {
				return nil
			}
			return find(s, catalog)
		})
	}
}
