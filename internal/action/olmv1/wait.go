package olmv1

import (
	"context"

	"github.com/kubectl-operator/kubectl-operator/internal/check"
	"github.com/kubectl-operator/kubectl-operator/internal/kube"
	"github.com/kubectl-operator/kubectl-operator/internal/olm"
	"github.com/kubectl-operator/kubectl-operator/internal/plan"
	"github.com/kubectl-operator/kubectl-operator/pkg/graph"
)

// WaitRequest says which extension to wait for.
type WaitRequest struct {
	Subject
	Version graph.Range
}

// PlanWait plans a wait, which writes nothing.
func PlanWait(ctx context.Context, cluster *kube.Cluster, request WaitRequest) (*plan.Plan, error) {
	// A watch would retry for ever where a list says at once that the cluster is out of reach.
	extensions, err := listExtensions(ctx, cluster)
	if err != nil {
		return nil, err
	}
	r := &rollout{cluster: cluster, subject: request.Subject, within: request.Version, expected: true}
	p := &plan.Plan{Summary: "Wait for " + r.goal()}
	if _, err := request.requireAmong(extensions); err != nil {
		p.Note(check.Notef(check.CodeVersion, "so far, %v", err))
	}
	p.Add(r.step())
	p.Finish(func(_ context.Context, run *plan.Run) error {
		run.Resultf("extension %q ready; installed bundle is %q", r.extension.Name, olm.InstalledBundle(r.extension).Name)
		return nil
	})
	return p, nil
}
