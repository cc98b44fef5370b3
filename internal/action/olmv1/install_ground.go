package olmv1

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	ocv1 "github.com/operator-framework/operator-controller/api/v1"
	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/kubectl-operator/kubectl-operator/internal/advice"
	"github.com/kubectl-operator/kubectl-operator/internal/check"
	"github.com/kubectl-operator/kubectl-operator/internal/kube"
	"github.com/kubectl-operator/kubectl-operator/internal/olm"
	"github.com/kubectl-operator/kubectl-operator/internal/plan"
)

// This file prepares the ground for a new extension: its namespace, its account and the CRDs that it inherits.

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

// requireUnused keeps a clean-up from pulling the ground from under an extension, such as that of a racing run.
func (in *installation) requireUnused(ctx context.Context, uses func(*ocv1.ClusterExtension) bool) error {
	extensions, err := listExtensions(ctx, in.cluster)
	if slices.ContainsFunc(extensions, uses) {
		return errors.New("an extension uses it by now")
	}
	return err
}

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

// planHandover lets the extension adopt CRDs that one of another name or namespace has left behind.
func (in *installation) planHandover(context.Context) error {
	if in.target == nil {
		return nil
	}
	name, namespace := in.extension.Name, in.extension.Spec.Namespace
	for _, crd := range in.target.crds {
		if len(check.CRDOwner(crd, name, namesOf(in.extensions))) > 0 {
			continue
		}
		if !in.resumed {
			in.plan.Note(check.Notef(check.CodeOperands, "the extension takes over CRD %s and its objects", crd.Name))
		}
		if crd.Annotations[olm.ReleaseNameAnnotation] == name && crd.Annotations[olm.ReleaseNamespaceAnnotation] == namespace {
			continue
		}
		in.plan.Add(plan.Step{
			Verb: plan.VerbUpdate, Object: kube.RefTo(crd), Description: fmt.Sprintf("Hand CRD %s over to extension %s", crd.Name, name),
			Do: func(ctx context.Context, _ *plan.Run) error {
				_, err := edit(ctx, in.cluster, crd, func(crd *apiextensionsv1.CustomResourceDefinition) error {
					if owner := metav1.GetControllerOf(crd); owner != nil && owner.Name != name {
						return fmt.Errorf("it belongs to %s %s by now", owner.Kind, owner.Name)
					}
					metav1.SetMetaDataAnnotation(&crd.ObjectMeta, olm.ReleaseNameAnnotation, name)
					metav1.SetMetaDataAnnotation(&crd.ObjectMeta, olm.ReleaseNamespaceAnnotation, namespace)
					crd.Labels = relabelled(crd.Labels, olm.OwnedBy(name))
					return nil
				})
				return err
			},
		})
	}
	return nil
}

// withdraw takes back an extension that OLM could not apply. Of its CRDs, only new and empty ones go too.
func (in *installation) withdraw(ctx context.Context, run *plan.Run, object client.Object) error {
	created := object.(*ocv1.ClusterExtension)
	if err := deleteKeepingCRDs(ctx, run, in.cluster, created); err != nil {
		return err
	}
	if err := run.AwaitGone(ctx, in.cluster, []client.Object{created}, false); err != nil {
		return err
	}
	types, err := typesOf(ctx, in.cluster, created.Name)
	for _, each := range types {
		isNew := !each.CRD.CreationTimestamp.Before(&created.CreationTimestamp)
		if err == nil && isNew && plan.StillEmpty(in.cluster, each)(ctx) == nil {
			_, err = plan.Remove(ctx, in.cluster, each.CRD)
		}
	}
	return err
}
