package olmv1

import (
	"context"
	"fmt"

	ocv1 "github.com/operator-framework/operator-controller/api/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubectl-operator/kubectl-operator/internal/diagnose"
	"github.com/kubectl-operator/kubectl-operator/internal/kube"
	"github.com/kubectl-operator/kubectl-operator/internal/olm"
	"github.com/kubectl-operator/kubectl-operator/internal/plan"
)

// concludeCatalog ends a plan with the wait for catalogd, if that is wanted, and then with the result line.
func concludeCatalog(p *plan.Plan, cluster *kube.Cluster, name string, wait bool, outcome string) {
	if wait {
		p.Add(plan.Step{
			Verb: plan.VerbWait, Description: fmt.Sprintf("Wait until catalogd has taken up catalog %s", name),
			Do: func(ctx context.Context, run *plan.Run) error { return awaitCatalog(ctx, run, cluster, name) },
		})
	}
	p.Conclude(fmt.Sprintf("catalog %q %s", name, outcome))
}

func awaitCatalog(ctx context.Context, run *plan.Run, cluster *kube.Cluster, name string) error {
	return plan.AwaitNamed(ctx, run, cluster, name, func(live *ocv1.ClusterCatalog) (plan.Progress, error) {
		if live == nil || live.DeletionTimestamp != nil {
			return plan.Progress{}, fmt.Errorf("something else has deleted catalog %s", name)
		}
		return catalogProgress(live), nil
	})
}

// catalogProgress goes by the present generation, since Serving stays True for earlier content.
func catalogProgress(c *ocv1.ClusterCatalog) plan.Progress {
	serving, progressing := olm.Current(c, c.Status.Conditions, ocv1.TypeServing), olm.Current(c, c.Status.Conditions, ocv1.TypeProgressing)
	if !olm.IsEnabled(c) {
		return plan.Progress{Done: serving != nil && serving.Status == metav1.ConditionFalse, Blocker: "catalogd to stop serving it"}
	}
	return plan.Progress{
		Done:    serving != nil && serving.Status == metav1.ConditionTrue && progressing != nil && progressing.Reason == ocv1.ReasonSucceeded,
		Blocker: "catalogd to serve it", Faults: diagnose.OfCatalog(c),
	}
}
