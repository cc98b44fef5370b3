package olmv1

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	ocv1 "github.com/operator-framework/operator-controller/api/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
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
	return (&rollout{cluster: u.cluster, subject: Subject{Name: u.live.Name}, accepted: u.awaited}).await(ctx, run)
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
		intended := extension.DeepCopy()
		unpin(intended)
		before := u.live.DeepCopy()
		unpin(before)
		// Another command may have set a limit since planning, which this one must not pass.
		if version := olm.SourceOf(intended).Version; extension.UID != u.live.UID || (version != olm.SourceOf(before).Version && version != olm.SourceOf(u.wanted).Version) {
			return fmt.Errorf("something else has set its version to %q; run the command again", version)
		}
		*extension = *intended
		if err := u.request.apply(extension); err != nil || hop == nil {
			return err
		}
		return pin(extension, *hop)
	}
}

// A detour is the value of olm.IntendedVersionAnnotation.
type detour struct {
	// Pinned tells a detour that is under way from one that someone has overridden since.
	Pinned   string `json:"pinned"`
	Intended string `json:"intended"`
}

func pin(extension *ocv1.ClusterExtension, hop graph.Range) error {
	source := extension.Spec.Source.Catalog
	mark, err := json.Marshal(detour{Pinned: hop.String(), Intended: source.Version})
	metav1.SetMetaDataAnnotation(&extension.ObjectMeta, olm.IntendedVersionAnnotation, string(mark))
	source.Version = hop.String()
	return err
}

func detourOf(extension *ocv1.ClusterExtension) (mark detour, current bool) {
	err := json.Unmarshal([]byte(extension.Annotations[olm.IntendedVersionAnnotation]), &mark)
	return mark, err == nil && mark.Pinned != "" && mark.Pinned == olm.SourceOf(extension).Version
}

// isOnItsWay reports whether an unfinished command has left the extension pinned to a hop.
func isOnItsWay(extension *ocv1.ClusterExtension) bool {
	_, current := detourOf(extension)
	return current
}

// unpin gives an extension back the version that it is meant to have.
func unpin(extension *ocv1.ClusterExtension) {
	if mark, current := detourOf(extension); current {
		extension.Spec.Source.Catalog.Version = mark.Intended
	}
	delete(extension.Annotations, olm.IntendedVersionAnnotation)
	delete(extension.Annotations, olm.NudgeAnnotation)
}

// nudge makes OLM try again now. It backs off for up to a quarter of an hour, and does not watch permissions.
func nudge(ctx context.Context, c client.Client, extension *ocv1.ClusterExtension) error {
	_, err := edit(ctx, c, extension, func(live *ocv1.ClusterExtension) error {
		metav1.SetMetaDataAnnotation(&live.ObjectMeta, olm.NudgeAnnotation, time.Now().UTC().Format(time.RFC3339Nano))
		return nil
	})
	if err != nil {
		return err
	}
	_, err = edit(ctx, c, extension, func(live *ocv1.ClusterExtension) error {
		delete(live.Annotations, olm.NudgeAnnotation)
		return nil
	})
	return err
}

func retryStep(c client.Client, extension *ocv1.ClusterExtension) plan.Step {
	return plan.Step{
		Verb: plan.VerbUpdate, Object: kube.RefTo(extension), Description: "Have OLM try " + kube.RefTo(extension).String() + " again",
		Do: func(ctx context.Context, _ *plan.Run) error { return nudge(ctx, c, extension) },
	}
}
