// Package olmv1 installs OLM v1 on the test cluster, from the manifests of the
// releases that its two programs come from.
package olmv1

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	ocv1 "github.com/operator-framework/operator-controller/api/v1"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/tools/clientcmd"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/kubectl-operator/kubectl-operator/test/cluster"
	"github.com/kubectl-operator/kubectl-operator/test/cluster/controlplane"
	"github.com/kubectl-operator/kubectl-operator/test/cluster/tools"
	"github.com/kubectl-operator/kubectl-operator/test/internal/pki"
)

// Namespace is where a standard installation runs.
const Namespace = "olmv1-system"

// waitLimit allows for several clusters at once on a small machine.
const waitLimit = 3 * time.Minute

// Installation is OLM v1 on one cluster.
type Installation struct {
	cluster  *cluster.Cluster
	client   client.Client
	releases tools.OLMv1
	// authority is not the cluster's, so that clients have to find it.
	authority *pki.Authority

	layout Layout
	// crds, catalogd and controller are in the order of creation.
	crds, catalogd, controller []client.Object
	// policies are those that came with the ClusterExtension CRD.
	policies []client.Object
}

// Install compiles both controllers if need be, and returns once they are ready.
func Install(ctx context.Context, c *cluster.Cluster) (*Installation, error) {
	config, err := clientcmd.BuildConfigFromFlags("", c.Kubeconfig())
	if err != nil {
		return nil, err
	}
	config.QPS = -1
	i := &Installation{cluster: c}
	if i.releases, err = tools.ProvideOLMv1(ctx, os.Stderr); err != nil {
		return nil, err
	}
	err = errors.Join(c.AddProgram(controlplane.Catalogd, i.releases.Catalogd.Program), c.AddProgram(controlplane.OperatorController, i.releases.OperatorController.Program))
	if err != nil {
		return nil, err
	}
	if i.client, err = client.New(config, client.Options{}); err != nil {
		return nil, err
	}
	if i.authority, err = pki.NewAuthority("olmv1-ca"); err != nil {
		return nil, err
	}
	if err := i.load(); err != nil {
		return nil, err
	}
	return i, i.Restore(ctx)
}

func (i *Installation) load() error {
	ofCatalogd, err := read(i.releases.Catalogd, standard)
	if err != nil {
		return err
	}
	ofController, err := read(i.releases.OperatorController, standard)
	if err != nil {
		return err
	}
	if i.crds, err = i.adapt(slices.Concat(named(ofCatalogd, "clustercatalogs."), named(ofController, extensionCRD))); err != nil {
		return err
	}
	if i.controller, err = i.adapt(named(ofController, "operator-controller", "olmv1-cert")); err != nil {
		return err
	}
	return i.loadCatalogd(Upstream)
}

// Remove takes away the controllers and the API, with all of its objects.
func (i *Installation) Remove(ctx context.Context) error {
	// The controllers are still needed, for their finalizers.
	return i.delete(ctx, slices.Concat(i.catalogd, i.controller, i.crds))
}

// Restore undoes Remove.
func (i *Installation) Restore(ctx context.Context) error {
	if err := i.create(ctx, i.crds); err != nil {
		return err
	}
	for _, kind := range []string{"ClusterCatalog", ocv1.ClusterExtensionKind} {
		list := &unstructured.UnstructuredList{}
		list.SetGroupVersionKind(ocv1.GroupVersion.WithKind(kind + "List"))
		if err := await(ctx, func() error { return i.client.List(ctx, list) }); err != nil {
			return err
		}
	}
	if err := i.cluster.RefreshGarbageCollector(); err != nil {
		return err
	}
	if err := i.create(ctx, slices.Concat(i.catalogd, i.controller)); err != nil {
		return err
	}
	if err := i.awaitRollout(ctx, i.Deployment(controlplane.Catalogd)); err != nil {
		return err
	}
	return i.awaitRollout(ctx, i.Deployment(controlplane.OperatorController))
}

// Deployment names the Deployment of controlplane.Catalogd or OperatorController.
func (i *Installation) Deployment(name string) *appsv1.Deployment {
	deployment := &appsv1.Deployment{ObjectMeta: metav1.ObjectMeta{Namespace: Namespace, Name: name}}
	if name == controlplane.Catalogd {
		deployment.Namespace = i.layout.Namespace
	}
	return deployment
}

func (i *Installation) create(ctx context.Context, objects []client.Object) error {
	for _, object := range objects {
		if err := i.client.Create(ctx, object.DeepCopyObject().(client.Object)); client.IgnoreAlreadyExists(err) != nil {
			return fmt.Errorf("creating %s: %w", object.GetName(), err)
		}
	}
	return nil
}

// delete goes backwards, and waits for each object. Namespaces stay, being slow to go.
func (i *Installation) delete(ctx context.Context, objects []client.Object) error {
	for _, object := range slices.Backward(objects) {
		kind := object.GetObjectKind().GroupVersionKind().Kind
		if kind == "Namespace" {
			continue
		}
		// A Deployment's pod needs its rights to give up the Lease.
		propagation := metav1.DeletePropagationBackground
		if kind == "Deployment" {
			propagation = metav1.DeletePropagationForeground
		}
		if err := i.client.Delete(ctx, object, client.PropagationPolicy(propagation)); client.IgnoreNotFound(err) != nil {
			return err
		}
		err := await(ctx, func() error {
			if err := i.client.Get(ctx, client.ObjectKeyFromObject(object), object.DeepCopyObject().(client.Object)); !apierrors.IsNotFound(err) {
				return fmt.Errorf("%s %s is still there", kind, object.GetName())
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (i *Installation) awaitRollout(ctx context.Context, deployment *appsv1.Deployment) error {
	return await(ctx, func() error {
		if err := i.client.Get(ctx, client.ObjectKeyFromObject(deployment), deployment); err != nil {
			return err
		}
		status := deployment.Status
		done := slices.ContainsFunc(status.Conditions, func(c appsv1.DeploymentCondition) bool {
			return c.Type == appsv1.DeploymentAvailable && c.Status == corev1.ConditionTrue
		})
		if !done || status.ObservedGeneration < deployment.Generation || status.UpdatedReplicas != status.Replicas || status.ReadyReplicas == 0 {
			return fmt.Errorf("%s is not ready; its log ends:\n%s", deployment.Name, i.cluster.LogTail(deployment.Name))
		}
		return nil
	})
}

// await retries attempt until it succeeds, or else returns its last error.
func await(ctx context.Context, attempt func() error) error {
	ctx, cancel := context.WithTimeout(ctx, waitLimit)
	defer cancel()
	for {
		err := attempt()
		if err == nil {
			return nil
		}
		select {
		case <-ctx.Done():
			return err
		case <-time.After(100 * time.Millisecond):
		}
	}
}
