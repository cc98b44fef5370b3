package olmv0

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/kubectl-operator/kubectl-operator/internal/olm"
	"github.com/kubectl-operator/kubectl-operator/internal/plan"
	"github.com/kubectl-operator/kubectl-operator/pkg/graph"
)

// A mover takes one operator through OLM v0's InstallPlans. It implements plan.Mover.
type mover struct {
	*session
	pkg string
	// explain shows each plan's contents, even when it changes only this operator.
	explain bool

	// approved is the plan that was last set going, if any.
	approved *v1alpha1.InstallPlan
	// settled is set once the operator has been seen to run, until the next approval.
	settled bool
	// agreed holds the CSVs of other operators that the user said yes to, or that --all has on its routes.
	agreed []string
}

func entryOf(traits olm.Traits) graph.Entry {
	return graph.Entry{Name: traits.Name, Version: traits.Version}
}

func (m *mover) Position(ctx context.Context) (graph.Entry, error) {
	snapshot, err := m.snapshot(ctx)
	if err != nil {
		return graph.Entry{}, err
	}
	operator := snapshot.Operator(m.pkg)
	if operator.CSV() == nil {
		return graph.Entry{}, fmt.Errorf("operator %q has been removed meanwhile", m.pkg)
	}
	return entryOf(operator.Traits()), nil
}

// Stage needs no preparation: a hop's manifests show only in its InstallPlan.
func (m *mover) Stage(hop plan.Hop) ([]plan.Step, plan.Step) {
	return nil, plan.Step{Verb: plan.VerbApprove, Description: fmt.Sprintf("Check and approve %s %s → %s", m.pkg, hop.From.Version, hop.To.Version)}
}

func (m *mover) Start(ctx context.Context, run *plan.Run, hop plan.Hop) error {
	wanted := wish{after: hop.From.Name, name: hop.To.Name, label: hop.To.Name, accepts: hop.Accepts}
	if hop.Loose {
		wanted.name, wanted.label = "", "a hop that does not pass "+hop.To.Version.String()
	}
	return m.approve(ctx, run, wanted)
}

// approve waits for the plan that fulfils the wish, vets it and approves it.
func (m *mover) approve(ctx context.Context, run *plan.Run, wanted wish) error {
	m.settled = false
	search := &planSearch{mover: m, wanted: wanted}
	var last vetting
	for {
		found, err := search.next(ctx, run)
		if err != nil {
			return err
		}
		if found == nil || found.Spec.Approved {
			m.approved = found
			run.Commit()
			return nil
		}
		if !last.covers(found) {
			if err := m.vet(ctx, run, found); err != nil {
				return err
			}
			last = vetting{plan: found, ended: time.Now()}
		}
		if m.approved, err = m.sign(ctx, run, found); m.approved != nil || err != nil {
			return err
		}
	}
}

// A vetting is a plan that has passed. OLM often touches a new plan once more,
// which fails the approval but changes no step.
type vetting struct {
	plan  *v1alpha1.InstallPlan
	ended time.Time
}

// vettingLasts is short, since the checks also depend on the cluster.
const vettingLasts = 2 * time.Second

func (v vetting) covers(waiting *v1alpha1.InstallPlan) bool {
	return time.Since(v.ended) < vettingLasts && v.plan.UID == waiting.UID && equality.Semantic.DeepEqual(v.plan.Status.Plan, waiting.Status.Plan)
}

// sign approves a plan as it was vetted, and returns it. It returns nil if anything has changed since.
func (s *session) sign(ctx context.Context, run *plan.Run, vetted *v1alpha1.InstallPlan) (signed *v1alpha1.InstallPlan, err error) {
	// A prompt may have taken minutes.
	snapshot, err := s.snapshot(ctx)
	if err != nil || snapshot.Staleness(vetted) != "" {
		return nil, err
	}
	signed = vetted.DeepCopy()
	signed.Spec.Approved = true
	err = s.cluster.Patch(ctx, signed, client.MergeFromWithOptions(vetted, client.MergeFromWithOptimisticLock{}))
	switch {
	case apierrors.IsConflict(err), apierrors.IsNotFound(err):
		return nil, nil
	case !apierrors.IsForbidden(err) && !apierrors.IsInvalid(err):
		// Even a request that seemed to fail may have got through.
		run.Commit()
	}
	if err != nil {
		return nil, fmt.Errorf("approve InstallPlan %s: %w", vetted.Name, err)
	}
	return signed, nil
}

// vet returns an error unless the plan moves only what it may and passes the preflight.
func (m *mover) vet(ctx context.Context, run *plan.Run, waiting *v1alpha1.InstallPlan) error {
	snapshot, err := m.snapshot(ctx)
	if err != nil {
		return err
	}
	findings, err := m.review(ctx, snapshot.Namespace, waiting)
	run.Note(findings...)
	if err != nil {
		return err
	}
	others := m.unnamed(waiting)
	if len(others) == 0 {
		return nil
	}
	agreed, err := run.Confirm(ctx, "OLM can only do this together. Move these other operators too?", describeChanges(snapshot.Namespace, others))
	if err != nil && !errors.Is(err, plan.ErrNobodyToAsk) {
		return err
	}
	if !agreed {
		return refuseBystanders(snapshot.Namespace, waiting, others, m.rules)
	}
	for _, change := range others {
		m.agreed = append(m.agreed, change.Name)
	}
	return nil
}

// unnamed returns a plan's changes to other operators that the user has not named.
func (m *mover) unnamed(waiting *v1alpha1.InstallPlan) []olm.Change {
	return slices.DeleteFunc(olm.Changes(waiting), func(change olm.Change) bool {
		return change.Package == m.pkg || change.Dependency ||
			slices.Contains(m.rules.AlsoUpgrade, change.Package) || slices.Contains(m.agreed, change.Name)
	})
}

// choosePlan returns the waiting plan to vet, or nil. That is the one that
// changes least, unless a wider one holds only agreed hops: leaving those for
// later would tie them to this operator's next hop.
func (m *mover) choosePlan(state olm.Namespace) *v1alpha1.InstallPlan {
	var chosen *v1alpha1.InstallPlan
	for _, fitting := range state.FittingPlans(m.pkg) {
		if chosen == nil || (len(m.agreed) > 0 && len(m.unnamed(fitting)) == 0 && len(olm.Changes(fitting)) > len(olm.Changes(chosen))) {
			chosen = fitting
		}
	}
	return chosen
}
