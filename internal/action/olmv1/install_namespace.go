package olmv1

import (
	"context"
	"strings"

	ocv1 "github.com/operator-framework/operator-controller/api/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/kubectl-operator/kubectl-operator/internal/advice"
	"github.com/kubectl-operator/kubectl-operator/internal/plan"
)

func defaultNamespace(pkg string) string {
	const suffix = "-system"
	return strings.ReplaceAll(pkg[:min(len(pkg), validation.DNS1123LabelMaxLength-len(suffix))], ".", "-") + suffix
}

func (in *installation) planNamespace(ctx context.Context) error {
	if err := requireWatched(ctx, in.cluster, in.extension); err != nil {
		return err
	}
	name := in.extension.Spec.Namespace
	if absent, err := plan.LacksNamespace(ctx, in.cluster, name); !absent {
		return err
	}
	namespace := plan.NewNamespace(name)
	if in.suggested != nil && in.suggested.Name == name {
		namespace = in.suggested
	}
	in.plan.Manifests = append(in.plan.Manifests, namespace)
	in.plan.Add(plan.Create(in.cluster, namespace, func(ctx context.Context, _ *plan.Run, created client.Object) error {
		err := in.requireUnused(ctx, func(extension *ocv1.ClusterExtension) bool { return extension.Spec.Namespace == name })
		if err == nil {
			err = plan.RequireEmpty(ctx, in.cluster, name)
		}
		if err == nil {
			_, err = plan.Remove(ctx, in.cluster, created)
		}
		return err
	}))
	return nil
}

// requireWatched refuses a namespace to watch that OLM could not put its roles into.
func requireWatched(ctx context.Context, c client.Reader, extension *ocv1.ClusterExtension) error {
	for _, target := range scopeOf(extension).Targets {
		absent, err := plan.LacksNamespace(ctx, c, target)
		if absent && target != extension.Spec.Namespace {
			return advice.Errorf("namespace %q, which the operator is to watch, does not exist", target).Try("Create it first.", advice.Kubectl("create", "namespace", target))
		}
		if err != nil {
			return err
		}
	}
	return nil
}
