package main

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	operatorsv1 "github.com/operator-framework/api/pkg/operators/v1"
	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	"golang.org/x/sync/errgroup"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/kubectl-operator/kubectl-operator/internal/kube"
	"github.com/kubectl-operator/kubectl-operator/test/bench/usage"
	"github.com/kubectl-operator/kubectl-operator/test/cluster/controlplane"
)

const (
	fleetSize = 500
	// prototypeNamespace is a text that occurs in the prototype's objects only as their namespace.
	prototypeNamespace = "fleet-prototype"
	faultFound         = 3
)

// measureFleet compares 500 operators over 1,000 namespaces with a tenth of that. They are
// copies of one that OLM installed, and OLM stays stopped, since it would be busy for an hour.
func measureFleet(ctx context.Context, s *stage, results *report) error {
	prototype, err := s.installPrototype(ctx)
	if err != nil {
		return err
	}
	err = s.kubectl(ctx, fmt.Sprintf("scale deployment %s %s --replicas=0 -n %s", controlplane.OLMOperator, controlplane.CatalogOperator, controlplane.OLMNamespace))
	if err != nil {
		return err
	}
	var costs [2][]usage.Usage
	var requests [2][2]int
	verbs := []string{"list -A", "debug -A"}
	for step, span := range [][2]int{{0, fleetSize / 10}, {fleetSize / 10, fleetSize}} {
		if err := s.growFleet(ctx, prototype, span[0], span[1]); err != nil {
			return err
		}
		commands := make([]command, len(verbs))
		for i, verb := range verbs {
			commands[i] = s.plugin(verb, fleetNamespace(span[1]-1))
			commands[i].exitCode = faultFound
			if requests[step][i], err = s.countRequests(func() error { return s.do(ctx, commands[i]) }); err != nil {
				return err
			}
		}
		if costs[step], err = s.alternate(ctx, commands...); err != nil {
			return err
		}
	}
	for i, verb := range verbs {
		results.compare(tenthOfTheInput, fmt.Sprintf("`%s`, 500 operators over 1,000 namespaces", verb), costs[1][i], costs[0][i], linear)
		few, many := requests[0][i], requests[1][i]
		results.state(fmt.Sprintf("Requests of `%s`, paging aside", verb), fmt.Sprintf("%d for 50 operators, %d for 500", few, many), "no more", many <= few)
	}
	return nil
}

func fleetNamespace(i int) string { return fmt.Sprintf("fleet-%03d", i) }

// installPrototype returns the objects of a running operator, owners first.
func (s *stage) installPrototype(ctx context.Context) ([]*unstructured.Unstructured, error) {
	if err := s.sampleCatalog(ctx); err != nil {
		return nil, err
	}
	if err := s.createNamespace(ctx, prototypeNamespace); err != nil {
		return nil, err
	}
	if err := s.do(ctx, s.installSample(prototypeNamespace)); err != nil {
		return nil, err
	}
	var prototype []*unstructured.Unstructured
	for _, kind := range []schema.GroupVersionKind{
		operatorsv1.GroupVersion.WithKind(operatorsv1.OperatorGroupKind),
		v1alpha1.SchemeGroupVersion.WithKind(v1alpha1.SubscriptionKind),
		v1alpha1.SchemeGroupVersion.WithKind(v1alpha1.InstallPlanKind),
		v1alpha1.SchemeGroupVersion.WithKind(v1alpha1.ClusterServiceVersionKind),
		corev1.SchemeGroupVersion.WithKind("ServiceAccount"),
		appsv1.SchemeGroupVersion.WithKind("Deployment"),
	} {
		objects, err := kube.ListKind(ctx, s.client, kind, client.InNamespace(prototypeNamespace), client.MatchingFieldsSelector{Selector: notDefault})
		if err != nil {
			return nil, err
		}
		prototype = append(prototype, objects...)
	}
	return prototype, nil
}

// notDefault leaves out the ServiceAccount that each namespace gets anyway.
var notDefault = fields.OneTermNotEqualSelector("metadata.name", "default")

// growFleet adds operators, and an empty namespace for each, and waits until they run.
func (s *stage) growFleet(ctx context.Context, prototype []*unstructured.Unstructured, from, to int) error {
	return s.once(fmt.Sprintf("%d operators", to), func() error {
		group, copying := errgroup.WithContext(ctx)
		group.SetLimit(8)
		for i := from; i < to; i++ {
			group.Go(func() error { return s.createNamespace(copying, fmt.Sprintf("empty-%03d", i)) })
			group.Go(func() error { return s.copyOperator(copying, prototype, fleetNamespace(i)) })
		}
		if err := group.Wait(); err != nil {
			return err
		}
		return wait.PollUntilContextTimeout(ctx, time.Second, servingLimit, false, func(ctx context.Context) (bool, error) {
			deployments, err := kube.List[appsv1.Deployment](ctx, s.client)
			return !slices.ContainsFunc(deployments, func(d *appsv1.Deployment) bool { return d.Status.AvailableReplicas < *d.Spec.Replicas }), err
		})
	})
}

func (s *stage) copyOperator(ctx context.Context, prototype []*unstructured.Unstructured, namespace string) error {
	if err := s.createNamespace(ctx, namespace); err != nil {
		return err
	}
	// The objects refer to each other by UID.
	renames := []string{prototypeNamespace, namespace}
	renamed := func(original *unstructured.Unstructured, resourceVersion string) (*unstructured.Unstructured, error) {
		text, err := original.MarshalJSON()
		object := &unstructured.Unstructured{}
		if err == nil {
			err = object.UnmarshalJSON([]byte(strings.NewReplacer(renames...).Replace(string(text))))
		}
		object.SetResourceVersion(resourceVersion)
		return object, err
	}
	versions := make([]string, len(prototype))
	for i, original := range prototype {
		object, err := renamed(original, "")
		if err == nil {
			err = s.client.Create(ctx, object)
		}
		if err != nil {
			return err
		}
		renames, versions[i] = append(renames, string(original.GetUID()), string(object.GetUID())), object.GetResourceVersion()
	}
	for i, original := range prototype {
		if original.GroupVersionKind().Group != v1alpha1.GroupName {
			continue
		}
		object, err := renamed(original, versions[i])
		if err == nil {
			err = s.client.Status().Update(ctx, object)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
