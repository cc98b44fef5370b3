package olmv0

import (
	"context"
	"fmt"
	"slices"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/kubectl-operator/kubectl-operator/internal/advice"
	"github.com/kubectl-operator/kubectl-operator/internal/check"
	"github.com/kubectl-operator/kubectl-operator/internal/diagnose"
	"github.com/kubectl-operator/kubectl-operator/internal/kube"
	"github.com/kubectl-operator/kubectl-operator/internal/olm"
	"github.com/kubectl-operator/kubectl-operator/internal/operand"
	"github.com/kubectl-operator/kubectl-operator/internal/plan"
	"github.com/kubectl-operator/kubectl-operator/pkg/graph"
)

// WaitRequest says which operator to wait for.
type WaitRequest struct {
	Package string
	Version graph.Selector
}

// PlanWait plans a wait, which writes nothing.
func PlanWait(ctx context.Context, cluster *kube.Cluster, request WaitRequest) (*plan.Plan, error) {
	// A watch would retry for ever where a list says at once that the cluster is out of reach.
	state, err := readNamespace(ctx, cluster, cluster.Namespace)
	if err != nil {
		return nil, err
	}
	m := &mover{session: newSession(cluster, state.Name, Rules{}), pkg: request.Package}
	label := strings.TrimSpace(request.Package + " " + request.Version.String())
	p := &plan.Plan{Summary: fmt.Sprintf("Wait for %s in namespace %s", label, state.Name)}
	if !state.Operator(request.Package).Exists() {
		p.Note(check.Notef(check.CodeNamespace, "so far, %v", notInstalled(ctx, cluster, state, request.Package)))
	}
	p.Add(plan.UntilRunning(label, func(ctx context.Context, run *plan.Run) error {
		err := m.await(ctx, run, request.progress)
		m.settled = err == nil
		return err
	}))
	p.Add(plan.Wait("Wait until its CRDs are established", m.awaitCRDs))
	p.Finish(m.conclude(outcomeReady))
	return p, nil
}

func (r WaitRequest) progress(snapshot *diagnose.Snapshot) (plan.Progress, error) {
	operator := snapshot.Operator(r.Package)
	if !operator.Exists() {
		return plan.Progress{Blocker: fmt.Sprintf("a Subscription to %s in namespace %s", r.Package, snapshot.Name)}, nil
	}
	if operator.CSV() != nil {
		installed := entryOf(operator.Traits())
		if r.Version.Matches(installed) {
			return r.rollout(snapshot, operator), nil
		}
		if version, exact := r.Version.Version(); exact && installed.Version.GT(version) {
			return plan.Progress{}, fmt.Errorf("%s is already at %s, past %s, and OLM does not downgrade", r.Package, installed.Version, version)
		}
	}
	progress := plan.Progress{
		Blocker: strings.TrimSpace("OLM to install " + r.Package + " " + r.Version.String()),
		Faults:  faults(snapshot, []string{r.Package}, slices.Concat(beforeApproval, afterApproval)...),
	}
	for i, fault := range progress.Faults {
		// Whoever is about to create the Subscription may be about to create its group and catalog too.
		if fault.Stage < diagnose.StageUnpack {
			progress.Faults[i].Patience *= 6
		}
	}
	if waiting := snapshot.BestWaitingPlan(r.Package); waiting != nil {
		change, _ := olm.ChangeTo(waiting, r.Package)
		progress.Blocker = fmt.Sprintf("someone to approve %s (%s)", change.Name, advice.Plugin("approve", r.Package, "-n", snapshot.Name))
	}
	return progress, nil
}

// rollout does not take an operator for ready while an approved plan is about to replace it.
func (r WaitRequest) rollout(snapshot *diagnose.Snapshot, operator olm.Operator) plan.Progress {
	awaited := olm.Change{Traits: olm.Traits{Package: r.Package}}
	if subscription := operator.Subscription(); subscription != nil && r.Version.IsZero() {
		if approved := snapshot.ApprovedPlan(subscription, subscription.Status.CurrentCSV); approved != nil && olm.IsUnderWay(approved) {
			awaited, _ = olm.ChangeTo(approved, r.Package)
		}
	}
	return rolloutProgress(snapshot, []olm.Change{awaited})
}

func (m *mover) awaitCRDs(ctx context.Context, run *plan.Run) error {
	snapshot, err := m.snapshot(ctx)
	if err != nil {
		return err
	}
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	watcher := kube.NewWatcher(ctx, m.cluster)
	types := operand.Described(snapshot.Operator(m.pkg).CSVs...)
	mirrors := make([]*kube.Mirror[apiextensionsv1.CustomResourceDefinition], len(types))
	for i, each := range types {
		mirrors[i] = kube.Watch[apiextensionsv1.CustomResourceDefinition](watcher, client.MatchingFields{"metadata.name": each.Name})
	}
	if err := watcher.Sync(); err != nil {
		return err
	}
	return run.Await(ctx, watcher.Changed(), func() (plan.Progress, error) {
		for i, mirror := range mirrors {
			if mirror.Err() != nil {
				run.Note(check.NotRun("you may not watch CRDs; OLM found them established before it started the operator", "crd-established")...)
			} else if !slices.ContainsFunc(mirror.Items(), kube.IsEstablished) {
				return plan.Progress{Blocker: "CRD " + types[i].Name + " to be established"}, nil
			}
		}
		return plan.Progress{Done: true}, nil
	})
}

func waitFix(pkg, namespace string) advice.Fix {
	return advice.Do("To follow it from here:", advice.Plugin("wait", pkg, "-n", namespace))
}
