package olmv1

import (
	"context"
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/kubectl-operator/kubectl-operator/internal/advice"
	"github.com/kubectl-operator/kubectl-operator/internal/kube"
	"github.com/kubectl-operator/kubectl-operator/internal/plan"
)

// PlanUpdateCatalog plans a merge patch of a ClusterCatalog, and the wait for its new content.
func PlanUpdateCatalog(ctx context.Context, cluster *kube.Cluster, request CatalogRequest) (*plan.Plan, error) {
	existing, err := catalogNamed(ctx, cluster, request.Name)
	if err != nil {
		return nil, err
	}
	before, after, err := request.change(existing)
	if err != nil {
		return nil, err
	}
	desired, err := after.onto(existing.Raw)
	if err != nil {
		return nil, err
	}
	p := &plan.Plan{Summary: fmt.Sprintf("Catalog %s already is as asked", request.Name), Manifests: []client.Object{desired}}
	if changes := before.changesTo(after); len(changes) > 0 {
		p.Summary = "Update catalog " + request.Name
		// Left in place, an image that does not load blocks every extension once catalogd restarts.
		loadsAnew := !after.disabled && (before.disabled || before.image != after.image)
		p.Add(patchCatalog(cluster, existing.Raw, desired, changes, loadsAnew))
	}
	concludeCatalog(p, cluster, request.Name, request.Wait && request.setsSpec(), "updated")
	return p, nil
}

// change returns a catalog's settings before and after the request.
func (r CatalogRequest) change(existing StoredCatalog) (before, after catalogSettings, err error) {
	if existing.DeletionTimestamp != nil {
		return before, after, advice.Errorf("catalog %s is being deleted", r.Name).
			Try("Wait until it has gone, then create it.", advice.Plugin("olmv1", "delete", "catalog", r.Name))
	}
	before = catalogSettingsOf(existing.ClusterCatalog)
	after, err = r.over(before)
	return before, after, err
}

func patchCatalog(c client.Client, existing, desired *unstructured.Unstructured, changes []string, undoable bool) plan.Step {
	ref := kube.RefTo(existing)
	patch := func(ctx context.Context, from, to *unstructured.Unstructured, options ...client.PatchOption) error {
		if err := c.Patch(ctx, to.DeepCopy(), client.MergeFrom(from), append(options, client.FieldValidation("Strict"))...); err != nil {
			return fmt.Errorf("update %s: %w", ref, err)
		}
		return nil
	}
	return plan.Step{
		Verb: plan.VerbUpdate, Object: ref, Description: fmt.Sprintf("Update %s: %s", ref, strings.Join(changes, ", ")),
		Do: func(ctx context.Context, run *plan.Run) error {
			err := patch(ctx, existing, desired)
			if err == nil && undoable {
				run.OnFailure("restore "+ref.String(), func(ctx context.Context) error { return patch(ctx, desired, existing) })
			}
			return err
		},
		Try: func(ctx context.Context) error { return patch(ctx, existing, desired, client.DryRunAll) },
	}
}
