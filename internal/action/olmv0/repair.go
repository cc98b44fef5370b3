package olmv0

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/kubectl-operator/kubectl-operator/internal/advice"
	"github.com/kubectl-operator/kubectl-operator/internal/catalog"
	"github.com/kubectl-operator/kubectl-operator/internal/check"
	"github.com/kubectl-operator/kubectl-operator/internal/diagnose"
	"github.com/kubectl-operator/kubectl-operator/internal/kube"
	"github.com/kubectl-operator/kubectl-operator/internal/olm"
	"github.com/kubectl-operator/kubectl-operator/internal/plan"
)

// PlanRepairs plans the repairs that a report offers. Only root causes are
// repaired: their consequences may well clear with them.
func PlanRepairs(ctx context.Context, cluster *kube.Cluster, report diagnose.Diagnosis, rules Rules) (*plan.Plan, error) {
	p := &plan.Plan{}
	repairers := map[string]*repairer{}
	for _, finding := range report.Findings {
		if finding.Repair == nil {
			continue
		}
		if repairers[finding.Namespace] == nil {
			repairers[finding.Namespace] = &repairer{session: newSession(cluster, finding.Namespace, rules), plan: p}
		}
		if err := repairers[finding.Namespace].add(ctx, finding); err != nil {
			return nil, err
		}
	}
	// All writes come before any wait, since one fault can hide the end of another.
	count := 0
	for _, namespace := range slices.Sorted(maps.Keys(repairers)) {
		if r := repairers[namespace]; len(r.repaired) > 0 {
			count += len(r.repaired)
			p.Add(append(r.approvals, r.verify())...)
		}
	}
	p.Summary = "Repair " + advice.Count(count, "fault")
	return p, nil
}

// A repairer plans the repairs of one namespace.
type repairer struct {
	*session
	plan      *plan.Plan
	repaired  []diagnose.Finding
	approvals []plan.Step
}

func (r *repairer) add(ctx context.Context, finding diagnose.Finding) error {
	repair := finding.Repair
	switch repair.Action {
	case diagnose.CreateGroup:
		scope, err := r.scopeForGroup(ctx)
		if err != nil {
			r.plan.Note(check.Warnf(finding.Code, "no OperatorGroup can be chosen for namespace %q: %v", r.namespace, err))
			return context.Cause(ctx)
		}
		create := plan.Create(r.cluster, newGroup(scope), nil)
		create.Description += " (" + scope.String() + ")"
		r.plan.Add(create)
	case diagnose.AdoptCSV:
		r.adopt(repair)
	case diagnose.RestoreCSV:
		if unnamed, err := r.swept(ctx); err != nil || len(unnamed) > 0 {
			r.plan.Note(check.Finding{
				Code: finding.Code, Severity: check.Warning,
				Summary: fmt.Sprintf("not restoring %s, because its InstallPlan would also move %s", repair.CSV, strings.Join(unnamed, ", ")),
				Fix:     advice.Do("To allow this, add --also-upgrade " + strings.Join(slices.Concat(r.rules.AlsoUpgrade, unnamed), ",")),
			})
			return err
		}
		r.restore(repair)
	case diagnose.RetryUnpack:
		for _, job := range repair.Jobs {
			r.expectUnpack(catalog.Ref{Namespace: job.Namespace}, diagnose.UnpackedImage(&corev1.Pod{ObjectMeta: job.ObjectMeta, Spec: job.Spec.Template.Spec}))
			r.remove(job, "so that OLM unpacks the bundle again")
		}
		r.restart(repair.Subscription)
	case diagnose.RetryPlan:
		r.retry(repair.Plans[0])
	case diagnose.ReplacePlan:
		r.replace(repair.Plans[0])
		if err := r.warnIfAutomatic(ctx, repair.Plans[0]); err != nil {
			return err
		}
	case diagnose.ForgetPlan:
		r.forget(repair.Subscription)
	case diagnose.RestartResolution:
		r.restart(repair.Subscription)
	case diagnose.RecreateDeployment:
		for _, deployment := range repair.Deployments {
			r.remove(deployment, "so that OLM creates it anew; the operator restarts")
		}
	}
	r.repaired = append(r.repaired, finding)
	r.plan.Note(finding.Finding)
	return nil
}

// write adds a step of one request, once however many findings call for it.
func (r *repairer) write(verb plan.Verb, object client.Object, description, outcome string, request func(context.Context, client.Client) error) {
	ref := kube.RefTo(object)
	if slices.ContainsFunc(r.plan.Steps, func(step plan.Step) bool { return step.Object == ref && step.Description == description }) {
		return
	}
	r.plan.Add(plan.Step{
		Verb: verb, Object: ref, Description: description,
		Do: func(ctx context.Context, run *plan.Run) error {
			if err := request(ctx, r.cluster); err != nil {
				return err
			}
			run.Announce(ref, outcome)
			return nil
		},
		Try: func(ctx context.Context) error { return request(ctx, client.NewDryRunClient(r.cluster)) },
	})
}

func (r *repairer) remove(object client.Object, purpose string) {
	r.write(plan.VerbDelete, object, fmt.Sprintf("Delete %s, %s", kube.RefTo(object), purpose), "deleted", func(ctx context.Context, c client.Client) error {
		// By default a Job leaves its pods behind.
		_, err := plan.Remove(ctx, c, object, client.PropagationPolicy(metav1.DeletePropagationBackground))
		return err
	})
}

func (r *repairer) replace(stale *v1alpha1.InstallPlan) {
	step := plan.Delete(r.cluster, stale, false)
	step.Description = "Delete the unapproved " + step.Object.String()
	step.Do = func(ctx context.Context, run *plan.Run) error { return r.discard(ctx, run, stale) }
	r.plan.Add(step)
}

// warnIfAutomatic adds to the last step that OLM will not ask about the plan that replaces the stale one.
func (r *repairer) warnIfAutomatic(ctx context.Context, stale *v1alpha1.InstallPlan) error {
	state, err := readObjects(ctx, r.cluster, r.namespace, false)
	if err == nil && len(state.SubscriptionsWith(v1alpha1.ApprovalManual)) == 0 {
		r.plan.Steps[len(r.plan.Steps)-1].Description += fmt.Sprintf("; under Automatic approval, OLM then takes %s to the head of the channel",
			strings.Join(packagesOf(olm.Changes(stale)), ", "))
	}
	return err
}

func (r *repairer) restart(subscription *v1alpha1.Subscription) {
	ref := kube.RefTo(subscription)
	r.plan.Add(plan.Step{
		Verb: plan.VerbUpdate, Object: ref, Description: fmt.Sprintf("Touch %s, so that OLM resolves again", ref),
		Do: func(ctx context.Context, _ *plan.Run) error { return r.nudge(ctx, subscription) },
	})
}
