package olmv0

import (
	"context"
	"fmt"
	"slices"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	operatorsv2 "github.com/operator-framework/api/pkg/operators/v2"
	"golang.org/x/sync/errgroup"
	appsv1 "k8s.io/api/apps/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/kubectl-operator/kubectl-operator/internal/advice"
	"github.com/kubectl-operator/kubectl-operator/internal/bundle"
	"github.com/kubectl-operator/kubectl-operator/internal/check"
	"github.com/kubectl-operator/kubectl-operator/internal/kube"
	"github.com/kubectl-operator/kubectl-operator/internal/olm"
)

// crdsAtOnce keeps a bundle with dozens of CRDs from taking a round trip for each.
const crdsAtOnce = 16

// inspection is one change of a waiting plan, under the checks.
type inspection struct {
	*preflight
	plan     *v1alpha1.InstallPlan
	change   olm.Change
	state    olm.Namespace
	operator olm.Operator
	// provided are the APIs that the plan itself brings.
	provided  []olm.API
	manifests *bundle.Bundle
}

type inspectionCheck func(context.Context) ([]check.Finding, error)

// installPlan compares the real manifests of a waiting plan with the cluster.
func (p *preflight) installPlan(ctx context.Context, state olm.Namespace, waiting *v1alpha1.InstallPlan) ([]check.Finding, error) {
	var findings []check.Finding
	var inspections []*inspection
	var provided []olm.API
	for _, change := range olm.Changes(waiting) {
		i := &inspection{preflight: p, plan: waiting, change: change, state: state, operator: state.Operator(change.Package)}
		skipped, err := i.load(ctx)
		if err != nil {
			return nil, err
		}
		findings, inspections, provided = append(findings, skipped...), append(inspections, i), append(provided, i.provides()...)
	}
	for _, i := range inspections {
		i.provided = provided
		checks := []inspectionCheck{i.servedAPIs, i.upgradeable, i.newDependency, i.newAPIs}
		if i.manifests != nil {
			checks = append(checks, i.ownCSV, i.crds, i.selectors, i.rbac)
		}
		for _, run := range checks {
			found, err := run(ctx)
			if err != nil {
				return nil, err
			}
			findings = append(findings, found...)
		}
	}
	return findings, nil
}

func (i *inspection) load(ctx context.Context) (skipped []check.Finding, err error) {
	i.manifests, err = bundle.FromPlan(ctx, i.cluster, i.plan, i.change)
	codes := []check.Code{check.CodeStoredVersion, check.CodeSchema, check.CodeSelector, check.CodeRBAC}
	if !slices.Contains(i.checked, i.change.Name) {
		codes = append(codes, csvChecks...)
	}
	if apierrors.IsNotFound(err) {
		// The ConfigMap belongs to the CatalogSource, and goes when that is recreated.
		return nil, advice.Errorf("the manifests of InstallPlan %s are gone, so OLM could not carry it out: %w", i.plan.Name, err).
			Try("Delete it, and OLM makes a fresh one.", advice.Kubectl("delete", "installplan", i.plan.Name, "-n", i.plan.Namespace))
	}
	return skipIfForbidden(err, fmt.Sprintf("read the manifests of %s in namespace %q", i.change.Name, i.change.Unpacked.Namespace), codes...)
}

func (i *inspection) provides() []olm.API {
	apis := slices.Clone(i.change.Provides)
	if i.manifests == nil {
		return apis
	}
	for _, crd := range i.manifests.CRDs {
		for _, version := range crd.Spec.Versions {
			if version.Served {
				apis = append(apis, olm.API{Group: crd.Spec.Group, Version: version.Name, Kind: crd.Spec.Names.Kind})
			}
		}
	}
	return apis
}

func (i *inspection) ownCSV(ctx context.Context) ([]check.Finding, error) {
	return i.csv(ctx, i.manifests.CSV, i.state.ScopeOf(i.operator), i.provided)
}

func (i *inspection) newDependency(ctx context.Context) ([]check.Finding, error) {
	if !i.change.Dependency {
		return nil, nil
	}
	return i.newcomers(ctx, i.state, i.state.ScopeOf(i.operator), i.change.Traits)
}

// newAPIs is for an upgrade. OLM v0 itself minds only its own operators' APIs.
func (i *inspection) newAPIs(ctx context.Context) ([]check.Finding, error) {
	if i.operator.CSV() == nil {
		return nil, nil
	}
	had := olm.OwnedAPIs(i.operator.CSV())
	gained := slices.DeleteFunc(i.provides(), func(api olm.API) bool { return olm.HasKind(had, api.GVK().GroupKind()) })
	if len(gained) == 0 {
		return nil, nil
	}
	return i.extensionClashes(ctx, olm.Traits{Name: i.change.Name, Provides: gained})
}

func (i *inspection) servedAPIs(ctx context.Context) ([]check.Finding, error) {
	manifests := check.ManifestsOf(bundle.Steps(i.plan, i.change))
	var apis []olm.API
	for _, manifest := range manifests {
		if !slices.Contains(apis, manifest.API) {
			apis = append(apis, manifest.API)
		}
	}
	absent, skipped := i.absent(ctx, apis, i.provided, check.CodeServedAPI)
	return append(skipped, check.ServedAPIs(i.change.Name, manifests, absent)...), nil
}

func (i *inspection) upgradeable(ctx context.Context) ([]check.Finding, error) {
	if i.operator.CSV() == nil {
		return nil, nil
	}
	reported, err := kube.Get[operatorsv2.OperatorCondition](ctx, i.cluster, i.state.Name, i.operator.CSV().Name)
	if reported == nil {
		return skipIfForbidden(err, "read OperatorConditions", check.CodeUpgradeable)
	}
	return check.Upgradeable(reported), nil
}

func (i *inspection) selectors(ctx context.Context) ([]check.Finding, error) {
	live, err := kube.List[appsv1.Deployment](ctx, i.cluster, client.InNamespace(i.state.Name))
	if err != nil {
		return skipIfForbidden(err, "list Deployments", check.CodeSelector)
	}
	return check.Selectors(i.manifests.CSV, live), nil
}

func (i *inspection) crds(ctx context.Context) ([]check.Finding, error) {
	findings := make([][]check.Finding, len(i.manifests.CRDs))
	var reads errgroup.Group
	reads.SetLimit(crdsAtOnce)
	for n, next := range i.manifests.CRDs {
		reads.Go(func() (err error) {
			findings[n], err = i.crd(ctx, next)
			return err
		})
	}
	if err := reads.Wait(); err != nil {
		return skipIfForbidden(err, "read CRDs", check.CodeStoredVersion, check.CodeSchema)
	}
	return slices.Concat(findings...), ctx.Err()
}

func (i *inspection) crd(ctx context.Context, next *apiextensionsv1.CustomResourceDefinition) ([]check.Finding, error) {
	live, err := kube.Get[apiextensionsv1.CustomResourceDefinition](ctx, i.cluster, "", next.Name)
	if live == nil {
		return nil, err
	}
	findings := check.StoredVersions(live, next)
	for _, version := range check.RevalidatedVersions(live, next) {
		findings = append(findings, i.schema(ctx, live, version)...)
	}
	return findings, nil
}

func (i *inspection) schema(ctx context.Context, live *apiextensionsv1.CustomResourceDefinition, version apiextensionsv1.CustomResourceDefinitionVersion) []check.Finding {
	// Like OLM, this looks at every namespace: a CRD has no other scope.
	objects, err := kube.ListKind(ctx, i.cluster, schema.GroupVersionKind{Group: live.Spec.Group, Version: version.Name, Kind: live.Spec.Names.Kind})
	if err != nil {
		return check.NotRun(fmt.Sprintf("cannot list %s at version %s: %v", live.Name, version.Name, err), check.CodeSchema)
	}
	return check.Schema(live.Name, version, objects)
}

func (i *inspection) rbac(ctx context.Context) ([]check.Finding, error) {
	if i.operator.CSV() == nil {
		return nil, nil
	}
	// The old bundle's own roles and bindings survive only as their live namesakes.
	before := &bundle.Bundle{CSV: i.operator.CSV()}
	var err error
	if before.Roles, err = liveNamesakes(ctx, i.cluster, i.state.Name, i.manifests.Roles); err == nil {
		before.Bindings, err = liveNamesakes(ctx, i.cluster, i.state.Name, i.manifests.Bindings)
	}
	if err != nil {
		return skipIfForbidden(err, "read the operator's roles", check.CodeRBAC)
	}
	return check.RBACGain(i.change.Name, before.Rights(), i.manifests.Rights()), nil
}

// liveNamesakes reads the RBAC objects that have the kinds and names of the manifests.
func liveNamesakes[T any, P kube.Object[T]](ctx context.Context, c client.Reader, namespace string, manifests []P) ([]P, error) {
	var found []P
	for _, manifest := range manifests {
		live := kube.Blank(rbacv1.SchemeGroupVersion.WithKind(kube.RefTo(manifest).Kind))
		err := c.Get(ctx, client.ObjectKey{Namespace: namespace, Name: manifest.GetName()}, live)
		if apierrors.IsNotFound(err) {
			continue
		}
		object := P(new(T))
		if err == nil {
			err = runtime.DefaultUnstructuredConverter.FromUnstructured(live.Object, object)
		}
		if err != nil {
			return nil, err
		}
		found = append(found, object)
	}
	return found, nil
}
