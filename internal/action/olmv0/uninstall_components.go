package olmv0

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	operatorsv1 "github.com/operator-framework/api/pkg/operators/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/kubectl-operator/kubectl-operator/internal/bundle"
	"github.com/kubectl-operator/kubectl-operator/internal/check"
	"github.com/kubectl-operator/kubectl-operator/internal/kube"
	"github.com/kubectl-operator/kubectl-operator/internal/olm"
	"github.com/kubectl-operator/kubectl-operator/internal/plan"
)

// comebackTime is how soon OLM recreates an Operator object, when it does.
const comebackTime = time.Second

// planTracker removes what else OLM labelled for the operator, and then the
// Operator object, which OLM recreates for as long as anything has that label.
func (r *removal) planTracker(its *belongings) {
	if !r.request.DeleteOperator || its.tracker == nil {
		return
	}
	ref := kube.RefTo(its.tracker)
	step := plan.Delete(r.cluster, its.tracker, false)
	step.Description = "Delete " + ref.String() + " and its remaining components"
	if len(its.traces) > 0 {
		r.plan.Keep(ref, "OLM maintains it while "+strings.Join(its.traces, ", ")+" exists")
		step.Description, step.Object, step.Try = "Delete the remaining components of "+ref.String(), kube.Ref{}, nil
	}
	step.Do = (&sweep{cluster: r.cluster, its: its}).run
	r.plan.Add(step)
}

// noteShippedRBAC lists the cluster-wide roles and bindings that the bundle
// shipped as manifests. OLM neither removes them nor records who uses them.
func (r *removal) noteShippedRBAC(ctx context.Context, its *belongings) {
	applied := r.appliedPlan(its)
	if applied == nil {
		return
	}
	for _, step := range bundle.Steps(applied, olm.Change{Traits: its.Traits()}) {
		if kind := step.Resource.Kind; kind == "ClusterRole" || kind == "ClusterRoleBinding" {
			live := kube.Blank(rbacv1.SchemeGroupVersion.WithKind(kind))
			if r.cluster.Get(ctx, client.ObjectKey{Name: step.Resource.Name}, live) == nil && live.GetLabels()[olm.OwnerLabel] == "" {
				r.plan.Keep(kube.RefTo(live), "the bundle shipped it, and OLM does not record who else uses it")
			}
		}
	}
}

// A sweep empties an Operator object's list of components.
type sweep struct {
	cluster *kube.Cluster
	its     *belongings
	handled []corev1.ObjectReference
	deleted []types.UID
}

func (s *sweep) run(ctx context.Context, run *plan.Run) error {
	run.Commit()
	err := plan.AwaitNamed(ctx, run, s.cluster, s.its.tracker.Name, func(tracker *operatorsv1.Operator) (plan.Progress, error) {
		if tracker != nil {
			return s.advance(ctx, run, tracker)
		}
		return plan.Progress{Done: true, Lasting: comebackTime, Blocker: "OLM to let go of " + s.its.tracker.Name}, nil
	})
	if err == nil && len(s.deleted) > 0 {
		run.Announce(kube.RefTo(s.its.tracker), "deleted")
	}
	return err
}

func (s *sweep) advance(ctx context.Context, run *plan.Run, tracker *operatorsv1.Operator) (plan.Progress, error) {
	var left []corev1.ObjectReference
	if tracker.Status.Components != nil {
		for _, component := range tracker.Status.Components.Refs {
			if component.ObjectReference != nil && (component.Kind != "CustomResourceDefinition" || !slices.Contains(s.its.traces, component.Name)) {
				left = append(left, *component.ObjectReference)
			}
		}
	}
	for _, component := range left {
		if !slices.Contains(s.handled, component) {
			s.handled = append(s.handled, component)
			if err := s.dispose(ctx, run, component); err != nil {
				return plan.Progress{}, err
			}
		}
	}
	switch {
	case len(left) > 0:
		return plan.Progress{Blocker: fmt.Sprintf("%s %s to go", left[0].Kind, left[0].Name)}, nil
	case len(s.its.traces) > 0:
		return plan.Progress{Done: true}, nil
	case slices.Contains(s.deleted, tracker.UID):
		return plan.Progress{Blocker: kube.RefTo(tracker).String() + " to go"}, nil
	default:
		s.deleted = append(s.deleted, tracker.UID)
		_, err := plan.Remove(ctx, s.cluster, tracker)
		return plan.Progress{Blocker: kube.RefTo(tracker).String() + " to go"}, err
	}
}

// dispose deletes a component, or only takes our label off one that is not ours alone.
func (s *sweep) dispose(ctx context.Context, run *plan.Run, component corev1.ObjectReference) error {
	object, label := kube.Blank(component.GroupVersionKind()), olm.ComponentLabel(s.its.Package, s.its.Namespace)
	if err := s.cluster.Get(ctx, client.ObjectKey{Namespace: component.Namespace, Name: component.Name}, object); err != nil {
		return client.IgnoreNotFound(err)
	}
	shared := slices.ContainsFunc(slices.Collect(maps.Keys(object.GetLabels())), func(key string) bool {
		return key != label && strings.HasPrefix(key, olm.ComponentLabelPrefix)
	})
	// These hold data or history, and have had their own decision.
	protected := slices.Contains([]string{"CustomResourceDefinition", "Namespace", "InstallPlan"}, component.Kind)
	switch {
	case object.GetDeletionTimestamp() != nil:
		return nil
	case component.Kind == "Subscription" || component.Kind == "ClusterServiceVersion":
		return fmt.Errorf("%s has appeared since the command began: something is installing the operator again", kube.RefTo(object))
	case !shared && !protected:
		return plan.Delete(s.cluster, object, false).Do(ctx, run)
	case !protected:
		run.Note(check.Notef(check.CodeRemoval, "kept %s: another installation also uses it", kube.RefTo(object)))
	}
	unlabel := client.RawPatch(types.MergePatchType, fmt.Appendf(nil, `{"metadata":{"labels":{%q:null}}}`, label))
	return client.IgnoreNotFound(s.cluster.Patch(ctx, object, unlabel))
}
