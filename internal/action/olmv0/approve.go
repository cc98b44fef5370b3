package olmv0

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/kubectl-operator/kubectl-operator/internal/advice"
	"github.com/kubectl-operator/kubectl-operator/internal/catalog"
	"github.com/kubectl-operator/kubectl-operator/internal/check"
	"github.com/kubectl-operator/kubectl-operator/internal/kube"
	"github.com/kubectl-operator/kubectl-operator/internal/olm"
	"github.com/kubectl-operator/kubectl-operator/internal/plan"
	"github.com/kubectl-operator/kubectl-operator/pkg/graph"
)

// ApproveRequest says whose next InstallPlan to approve.
type ApproveRequest struct {
	Package string
	// Version, if set, is the only one that may be approved.
	Version graph.Selector
	Wait    bool
	Rules
}

// PlanApprove plans the approval of one hop. It leaves the Subscription's spec alone, which GitOps tools own.
func PlanApprove(ctx context.Context, cluster *kube.Cluster, request ApproveRequest) (*plan.Plan, error) {
	state, err := readNamespace(ctx, cluster, cluster.Namespace)
	if err != nil {
		return nil, err
	}
	operator, err := findInstalled(ctx, cluster, state, request.Package)
	if err != nil {
		return nil, err
	}
	if _, err := intactSubscription(operator); err != nil {
		return nil, err
	}
	m := &mover{session: newSession(cluster, state.Name, request.Rules), pkg: request.Package, explain: true}
	p := &plan.Plan{Aftermath: []advice.Fix{waitFix(request.Package, state.Name)}}
	switch {
	case operator.CSV() == nil:
		err = m.planFirstApproval(ctx, p, state, request)
	case !request.Version.IsZero() && request.Version.Matches(entryOf(operator.Traits())):
		p.Summary = fmt.Sprintf("%s is already at %s", m.pkg, operator.CSV().Spec.Version)
		m.resume(state, operator, operator.CSV().Name)
		p.Add(m.awaitCurrent(operator.CSV().Name, request.Wait))
		p.Finish(m.conclude(outcomeUnchanged))
	default:
		err = m.planNextApproval(ctx, p, state, request)
	}
	return p, err
}

func (m *mover) planFirstApproval(ctx context.Context, p *plan.Plan, state olm.Namespace, request ApproveRequest) error {
	starting := state.Operator(m.pkg).Subscription().Spec.StartingCSV
	wanted := wish{name: starting, label: cmp.Or(starting, m.pkg), accepts: func(entry graph.Entry) bool {
		return request.Version.Matches(entry) && graph.Named(starting).Matches(entry)
	}}
	if !request.Version.IsZero() {
		wanted.label = fmt.Sprintf("%s %s", m.pkg, request.Version)
	}
	p.Summary = fmt.Sprintf("Approve the install of %s in namespace %s", wanted.label, m.namespace)
	if waiting := state.BestWaitingPlan(m.pkg); waiting != nil {
		if change, _ := olm.ChangeTo(waiting, m.pkg); graph.Named(starting).Matches(entryOf(change.Traits)) && !wanted.accepts(entryOf(change.Traits)) {
			return advice.Errorf("InstallPlan %s installs %s %s, not %s", waiting.Name, m.pkg, change.Version, request.Version).
				Try("Set the Subscription's startingCSV to the version that you want, and run this again.")
		}
	}
	p.Add(m.approval(wanted))
	p.Add(m.awaitCurrent(wanted.label, request.Wait))
	p.Finish(m.conclude(outcomeInstalled))
	return m.preview(ctx, p, state, func(change olm.Change) bool { return wanted.accepts(entryOf(change.Traits)) })
}

func (m *mover) planNextApproval(ctx context.Context, p *plan.Plan, state olm.Namespace, request ApproveRequest) error {
	reader := catalog.NewReader(m.cluster)
	defer reader.Close()
	it, err := m.chart(ctx, reader, state, state.Operator(m.pkg), goal{version: request.Version, steps: 1})
	outOfReach := errors.As(err, new(*graph.NoPathError)) || errors.As(err, new(heldError))
	if outOfReach && request.Version.IsZero() {
		p.Note(check.Warnf(check.CodeVersion, "%v", err))
	} else if err != nil {
		return err
	}
	it.explain = true
	next := it.route.Target()
	if waiting := state.BestWaitingPlan(m.pkg); it.route.Uncharted && waiting != nil && len(it.route.Hops) > 0 {
		change, _ := olm.ChangeTo(waiting, m.pkg)
		next = entryOf(change.Traits)
	}
	if !request.Version.Matches(next) {
		return advice.Errorf("the next hop of %s is %s, not %s, and approve takes only one", m.pkg, next.Version, request.Version).
			Try("Walk all the way.", advice.Plugin("upgrade", m.pkg, "--version", request.Version.String(), "-n", m.namespace))
	}
	p.Summary = fmt.Sprintf("Approve the next hop of %s in namespace %s", m.pkg, m.namespace)
	if len(it.route.Hops) == 0 {
		p.Summary = fmt.Sprintf("Nothing waits for approval for %s %s", m.pkg, it.route.From.Version)
	} else if it.route.Uncharted && !request.Version.IsZero() {
		it.route.Uncharted, it.route.Hops = false, []graph.Entry{next}
	}
	if err := it.judge(ctx, p, state); err != nil {
		return err
	}
	it.walk(p, state, request.Wait)
	return nil
}

// approval returns the step that approves a plan which is no hop of a route.
func (m *mover) approval(wanted wish) plan.Step {
	return plan.Step{
		Verb: plan.VerbApprove, Description: "Check and approve the InstallPlan for " + wanted.label,
		Do: func(ctx context.Context, run *plan.Run) error { return m.approve(ctx, run, wanted) },
	}
}
