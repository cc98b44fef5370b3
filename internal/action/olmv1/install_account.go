package olmv1

import (
	"context"
	"fmt"

	ocv1 "github.com/operator-framework/operator-controller/api/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-operator/kubectl-operator/internal/advice"
	"github.com/kubectl-operator/kubectl-operator/internal/check"
	"github.com/kubectl-operator/kubectl-operator/internal/kube"
	"github.com/kubectl-operator/kubectl-operator/internal/plan"
)

func (in *installation) planAccount(ctx context.Context) error {
	extension, own := in.extension, in.request.ServiceAccount
	switch {
	case !in.api.needsAccount && own != "":
		in.plan.Note(check.Warnf(check.CodeRBAC, "leaving out ServiceAccount %q: this cluster's OLM v1 ignores it, and installs with its own cluster-admin rights", own))
		return nil
	case !in.api.needsAccount:
		return nil
	case own != "" && in.installer == nil:
		return in.requireAccount(ctx, own)
	case in.target == nil, in.resumed && in.installer == nil:
		return nil
	default:
		return in.planInstaller(ctx, &installer{cluster: in.cluster, extension: extension.Name, namespace: extension.Spec.Namespace})
	}
}

func (in *installation) requireAccount(ctx context.Context, name string) error {
	namespace := in.extension.Spec.Namespace
	account, err := kube.Get[corev1.ServiceAccount](ctx, in.cluster, namespace, name)
	if account != nil || err != nil {
		return err
	}
	return advice.Errorf("namespace %q has no ServiceAccount %q", namespace, name).
		Try("Name its namespace with -n, or leave out -s to have an account generated.")
}

func (in *installation) planInstaller(ctx context.Context, generated *installer) error {
	needs, err := generated.needs(in.target, in.extension)
	if err != nil {
		return err
	}
	held, err := generated.rules(ctx)
	if err != nil {
		return err
	}
	if in.plan.Grants, err = generated.grants(ctx, held, needs); err != nil {
		return err
	}
	step := generated.extend(needs, in.target.Name)
	step.Verb, step.Description = plan.VerbCreate, fmt.Sprintf("Create %s, with the roles to install %s", generated.ref(), in.target.Name)
	extend := step.Do
	step.Do = func(ctx context.Context, run *plan.Run) error {
		if in.resumed {
			return extend(ctx, run)
		}
		unclaimed := func(ctx context.Context) error {
			return in.requireUnused(ctx, func(e *ocv1.ClusterExtension) bool { return e.Name == generated.extension })
		}
		if err := unclaimed(ctx); err != nil {
			return fmt.Errorf("left %s alone: %w; run the command again", generated.ref(), err)
		}
		run.OnFailure("remove "+generated.ref().String()+" and its roles", func(ctx context.Context) error {
			if err := unclaimed(ctx); err != nil {
				return err
			}
			return generated.remove(ctx)
		})
		return generated.set(ctx, needs)
	}
	in.plan.Add(step)
	in.plan.Manifests = append(in.plan.Manifests, generated.manifests(needs)...)
	return nil
}
