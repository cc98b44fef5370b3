package diagnose

import (
	"context"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	ocv1 "github.com/operator-framework/operator-controller/api/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/kubectl-operator/kubectl-operator/internal/advice"
	"github.com/kubectl-operator/kubectl-operator/internal/kube"
)

// The APIs of OLM v1's previews, each with the resource to list.
var retired = []struct {
	kind     schema.GroupVersionKind
	resource string
}{
	{schema.GroupVersionKind{Group: ocv1.GroupVersion.Group, Version: "v1alpha1", Kind: ocv1.ClusterExtensionKind}, "clusterextensions"},
	{schema.GroupVersionKind{Group: "operators.operatorframework.io", Version: "v1alpha1", Kind: "Operator"}, "operators"},
}

// ExplainAbsence replaces the error of a command for one version of OLM, if the cluster lacks that version.
func ExplainAbsence(ctx context.Context, cluster *kube.Cluster, needsV1 bool, cause error) error {
	if cause == nil || ctx.Err() != nil {
		return cause
	}
	v0, v1 := v1alpha1.SchemeGroupVersion.WithKind(v1alpha1.SubscriptionKind), ocv1.GroupVersion.WithKind(ocv1.ClusterExtensionKind)
	needed, other, name := v0, v1, "v0"
	if needsV1 {
		needed, other, name = v1, v0, "v1"
	}
	if served, err := cluster.Serves(ctx, needed); served || err != nil {
		return cause
	}
	absence := advice.Errorf("OLM %s is not installed: the cluster does not serve %s", name, needed.GroupVersion())
	for _, preview := range retired {
		if served, _ := cluster.Serves(ctx, preview.kind); served {
			absence.Detail("it has a preview of OLM v1, with the retired "+preview.kind.Kind+" API of "+preview.kind.GroupVersion().String()).
				Try("Upgrade to operator-controller 1.0 or later. Until then, use kubectl.", advice.Kubectl("get", preview.resource+"."+preview.kind.Group))
		}
	}
	switch served, _ := cluster.Serves(ctx, other); {
	case served && needsV1:
		return absence.Try("It has OLM v0, so use the olmv0 commands.", advice.Plugin("olmv0", "--help"))
	case served:
		return absence.Try("It has OLM v1, so use the olmv1 commands.", advice.Plugin("olmv1", "--help"))
	default:
		return absence.Try("Install OLM, or choose another cluster with --context.", advice.Kubectl("config", "get-contexts"))
	}
}
