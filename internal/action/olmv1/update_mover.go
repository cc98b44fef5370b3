package olmv1

import (
	"context"
	"errors"
	"fmt"
	"slices"

	ocv1 "github.com/operator-framework/operator-controller/api/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/kubectl-operator/kubectl-operator/internal/advice"
	"github.com/kubectl-operator/kubectl-operator/internal/kube"
	"github.com/kubectl-operator/kubectl-operator/internal/olm"
	"github.com/kubectl-operator/kubectl-operator/internal/operand"
	"github.com/kubectl-operator/kubectl-operator/internal/plan"
	"github.com/kubectl-operator/kubectl-operator/pkg/graph"
)

// Position returns the bundle that OLM has applied.
func (u *update) Position(ctx context.Context) (graph.Entry, error) {
	var extension ocv1.ClusterExtension
	if err := u.cluster.Get(ctx, client.ObjectKeyFromObject(u.live), &extension); err != nil {
		return graph.Entry{}, fmt.Errorf("read extension %q: %w", u.live.Name, err)
	}
	return olm.InstalledBundle(&extension), nil
}

// Stage returns what a hop needs first: the removal of doomed operands, and the installer's new permissions.
func (u *update) Stage(move plan.Hop) ([]plan.Step, plan.Step) {
	return u.hops[u.indexOf(move)].preparations, u.writeStep(fmt.Sprintf("Update %s %s → %s", u.live.Name, move.From.Version, move.To.Version))
}

// Start pins the hop's version. The last hop gets the final settings instead.
func (u *update) Start(ctx context.Context, run *plan.Run, move plan.Hop) error {
	i := u.indexOf(move)
	if err := u.guardLosses(ctx, u.hops[i]); err != nil {
		return err
	}
	run.Commit()
	u.awaited = u.namesFrom(i)
	if i == len(u.hops)-1 {
		return u.write(ctx, nil)
	}
	return u.write(ctx, new(graph.Exactly(move.To.Version)))
}

// Settle waits until the hop runs.
func (u *update) Settle(ctx context.Context, run *plan.Run) error {
	run.Commit()
	return newRollout(u.cluster, u.live.Name, u.awaited...).await(ctx, run)
}

func (u *update) indexOf(move plan.Hop) int {
	return slices.IndexFunc(u.hops, func(h *hop) bool { return h.Name == move.To.Name })
}

// namesFrom includes the later hops, to which another run may have gone on.
func (u *update) namesFrom(i int) (names []string) {
	for _, each := range u.hops[i:] {
		names = append(names, each.Name)
	}
	return names
}

// guardLosses compares the CRDs once more: consent covered the objects that were listed, and no others.
func (u *update) guardLosses(ctx context.Context, next *hop) error {
	crds, err := typesOf(ctx, u.cluster, u.live.Name)
	if err != nil {
		return err
	}
	doomed, err := operand.Find(ctx, u.cluster, operand.Everywhere, next.drops(crds)...)
	doomed = slices.DeleteFunc(doomed, func(object *unstructured.Unstructured) bool { return slices.Contains(next.consented, object.GetUID()) })
	if err != nil || len(doomed) == 0 {
		return err
	}
	return advice.Errorf("stopped before %s, which drops a CRD: objects of it have appeared since the command began", next.Name).Detail(operand.Describe(doomed)...)
}

// holdStep pins the installed version, so that OLM does not run ahead once the installer has more permissions.
func (u *update) holdStep(installed graph.Entry) plan.Step {
	return plan.Step{
		Verb: plan.VerbUpdate, Object: kube.RefTo(u.live), Description: fmt.Sprintf("Hold %s at %s", u.live.Name, installed.Version),
		Do: func(ctx context.Context, _ *plan.Run) error {
			_, err := edit(ctx, u.cluster, u.live, func(extension *ocv1.ClusterExtension) error {
				if isOnItsWay(extension) || olm.InstalledBundle(extension).Name != installed.Name {
					return nil
				}
				return pin(extension, graph.Exactly(installed.Version))
			})
			return err
		},
	}
}

func (u *update) writeStep(description string) plan.Step {
	return plan.Step{Verb: plan.VerbUpdate, Object: kube.RefTo(u.live), Description: description, Try: func(ctx context.Context) error {
		_, err := edit(ctx, u.cluster, u.live, u.changeTo(nil), client.DryRunAll)
		return err
	}}
}

// write applies the settings, with a hop's pin in place of the version unless that is nil.
func (u *update) write(ctx context.Context, hop *graph.Range) error {
	var stalled bool
	changed, err := edit(ctx, u.cluster, u.live, func(extension *ocv1.ClusterExtension) error {
		stalled = !olm.IsApplied(extension)
		return u.changeTo(hop)(extension)
	})
	if err != nil || changed || !stalled {
		return err
	}
	return nudge(ctx, u.cluster, u.live)
}

func (u *update) changeTo(hop *graph.Range) func(*ocv1.ClusterExtension) error {
	return func(extension *ocv1.ClusterExtension) error {
		before := u.live.DeepCopy()
		u.resume(before)
		u.resume(extension)
		// Another command may have set a limit since planning, which this one must not pass.
		asPlanned := func(planned *ocv1.ClusterExtension) bool {
			return equality.Semantic.DeepEqual(extension.Spec.Source, planned.Spec.Source)
		}
		if extension.UID != u.live.UID || (!asPlanned(before) && !asPlanned(u.wanted)) {
			return errors.New("something else has changed its version, channels or catalogs; run the command again")
		}
		if err := u.request.apply(extension); err != nil || hop == nil {
			return err
		}
		return pin(extension, *hop)
	}
}
