package catalog

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/kubectl-operator/kubectl-operator/internal/kube"
	"github.com/kubectl-operator/kubectl-operator/internal/olm"
)

// A site is the catalogs of one namespace, and their pods. A user may be allowed to see neither.
type site struct {
	sources             []*v1alpha1.CatalogSource
	pods                []*corev1.Pod
	sourcesErr, podsErr error
}

func survey(ctx context.Context, cluster *kube.Cluster, namespace string) *site {
	var s site
	var group sync.WaitGroup
	in := client.InNamespace(namespace)
	group.Go(func() { s.sources, s.sourcesErr = kube.List[v1alpha1.CatalogSource](ctx, cluster, in) })
	group.Go(func() {
		s.pods, s.podsErr = kube.List[corev1.Pod](ctx, cluster, in, client.HasLabels{olm.CatalogPodLabel})
	})
	group.Wait()
	return &s
}

// source returns a catalog's CatalogSource, or nil.
func (s *site) source(ref Ref) *v1alpha1.CatalogSource {
	for _, source := range s.sources {
		if client.ObjectKeyFromObject(source) == ref {
			return source
		}
	}
	return nil
}

// isDown reports whether OLM is known to have no connection to a catalog.
func (s *site) isDown(ref Ref) bool {
	source := s.source(ref)
	return source != nil && olm.ConnectionState(source) != olm.Connected
}

// servingPod returns the newest ready pod of a catalog.
func (s *site) servingPod(ref Ref) (*corev1.Pod, error) {
	// Whoever may not read the CatalogSource can still try its pod.
	switch source := s.source(ref); {
	case s.sourcesErr == nil && source == nil:
		return nil, errors.New("there is no such CatalogSource")
	case source != nil && source.Spec.Address != "":
		return nil, fmt.Errorf("only the cluster can reach its address, %s", source.Spec.Address)
	case apierrors.IsForbidden(s.podsErr):
		return nil, fmt.Errorf("you may not list pods in namespace %q", ref.Namespace)
	case s.podsErr != nil:
		return nil, s.podsErr
	}
	pods := slices.DeleteFunc(slices.Clone(s.pods), func(pod *corev1.Pod) bool {
		return pod.Namespace != ref.Namespace || pod.Labels[olm.CatalogPodLabel] != ref.Name || !kube.IsReady(pod)
	})
	if len(pods) == 0 {
		return nil, errors.New("no ready pod serves it")
	}
	return slices.MaxFunc(pods, func(a, b *corev1.Pod) int { return a.CreationTimestamp.Compare(b.CreationTimestamp.Time) }), nil
}

// contentOf returns words that change whenever what the pod serves does, or nil if there are none.
func contentOf(source *v1alpha1.CatalogSource, pod *corev1.Pod) []string {
	// The pod of a ConfigMap's catalog runs the same image whatever it serves.
	if source == nil || source.Spec.SourceType != v1alpha1.SourceTypeGrpc || source.Spec.Image == "" {
		return nil
	}
	holder := pod.Spec.Containers[0]
	for _, container := range pod.Spec.InitContainers {
		// Under extractContent the serving container is OLM's own opm. This one's arguments name the directory.
		if container.Name == "extract-content" {
			holder = container
		}
	}
	for _, status := range slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses) {
		if _, digest, found := strings.Cut(status.ImageID, "sha256:"); found && status.Name == holder.Name {
			return append([]string{string(source.UID), digest}, holder.Args...)
		}
	}
	return nil
}

func originOf(source *v1alpha1.CatalogSource) Origin {
	return Origin{
		DisplayName: source.Spec.DisplayName, Publisher: source.Spec.Publisher,
		Created: source.CreationTimestamp.Time, Priority: &source.Spec.Priority,
	}
}
