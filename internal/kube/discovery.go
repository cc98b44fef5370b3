package kube

import (
	"context"
	"encoding/json"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/version"
)

// ServerVersion returns the API server's version, such as v1.34.3-eks-1.
func (c *Cluster) ServerVersion(ctx context.Context) (string, error) {
	body, err := c.discovery.RESTClient().Get().AbsPath("/version").DoRaw(ctx)
	if err != nil {
		return "", err
	}
	var info version.Info
	err = json.Unmarshal(body, &info)
	return info.GitVersion, err
}

// Serves reports whether the cluster serves a kind. It asks about that API
// group alone, so a broken aggregated API elsewhere does no harm.
func (c *Cluster) Serves(ctx context.Context, kind schema.GroupVersionKind) (bool, error) {
	path := "/apis/" + kind.GroupVersion().String()
	if kind.Group == "" {
		path = "/api/" + kind.Version
	}
	var resources metav1.APIResourceList
	err := c.discovery.RESTClient().Get().AbsPath(path).Do(ctx).Into(&resources)
	if apierrors.IsNotFound(err) {
		return false, nil
	}
	return slices.ContainsFunc(resources.APIResources, func(r metav1.APIResource) bool {
		return r.Kind == kind.Kind && !strings.Contains(r.Name, "/")
	}), err
}
