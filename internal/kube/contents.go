package kube

import (
	"context"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

const concurrentLists = 16

// Contents returns the metadata of a namespace's objects of every kind that can be deleted with it.
func (c *Cluster) Contents(ctx context.Context, namespace string) ([]metav1.PartialObjectMetadata, error) {
	groups, err := c.discovery.ServerPreferredNamespacedResourcesWithContext(ctx)
	if err != nil {
		return nil, err
	}
	var lists []*metav1.PartialObjectMetadataList
	reads, ctx := errgroup.WithContext(ctx)
	reads.SetLimit(concurrentLists)
	for _, group := range groups {
		for _, resource := range group.APIResources {
			// Endpoints follow their Services, and listing them draws a warning.
			if !slices.Contains(resource.Verbs, "list") || !slices.Contains(resource.Verbs, "delete") || resource.Kind == "Endpoints" {
				continue
			}
			list := &metav1.PartialObjectMetadataList{}
			list.SetGroupVersionKind(schema.FromAPIVersionAndKind(group.GroupVersion, resource.Kind+"List"))
			lists = append(lists, list)
			reads.Go(func() error { return c.List(ctx, list, client.InNamespace(namespace)) })
		}
	}
	if err := reads.Wait(); err != nil {
		return nil, err
	}
	var contents []metav1.PartialObjectMetadata
	for _, list := range lists {
		for _, item := range list.Items {
			item.APIVersion, item.Kind = list.APIVersion, strings.TrimSuffix(list.Kind, "List")
			contents = append(contents, item)
		}
	}
	return contents, nil
}

// ComesWithNamespace reports whether Kubernetes or OpenShift puts such an object into every namespace.
func ComesWithNamespace(object metav1.PartialObjectMetadata) bool {
	switch object.Kind {
	case "Event":
		return true
	case "ServiceAccount":
		return slices.Contains([]string{"default", "builder", "deployer"}, object.Name)
	case "ConfigMap":
		return object.Name == "kube-root-ca.crt" || object.Name == "openshift-service-ca.crt"
	case "RoleBinding":
		return strings.HasPrefix(object.Name, "system:")
	case "Secret":
		return strings.Contains(object.Name, "-dockercfg-")
	default:
		return false
	}
}
