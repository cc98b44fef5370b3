package diagnose

import (
	"context"
	"fmt"
	"slices"

	ocv1 "github.com/operator-framework/operator-controller/api/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/kubectl-operator/kubectl-operator/internal/kube"
	"github.com/kubectl-operator/kubectl-operator/internal/olm"
)

// TakeV1 is Take for OLM v1, where only ClusterExtensions must be readable.
// Unless choose is nil, the snapshot holds only what bears on those that it picks.
func TakeV1(ctx context.Context, c client.Client, choose func([]*ocv1.ClusterExtension) ([]*ocv1.ClusterExtension, error)) (*Snapshot, error) {
	snapshot := newSnapshot("")
	snapshot.V1 = &V1{}
	extensions, err := kube.List[ocv1.ClusterExtension](ctx, c)
	if kube.IsNotServed(err) {
		snapshot.OLM.Absent = true
		return snapshot, nil
	} else if err != nil {
		return nil, fmt.Errorf("list ClusterExtensions: %w", err)
	}
	if choose != nil {
		if extensions, err = choose(extensions); err != nil {
			return nil, err
		}
	}
	snapshot.V1.Extensions = mapped(extensions, trimExtension)

	t := &taker{Snapshot: snapshot, client: c}
	if len(installNamespaces(extensions)) == 1 {
		t.in = client.InNamespace(extensions[0].Spec.Namespace)
	}
	t.read(ctx, InputClusterCatalogs, listInto(c, &t.V1.Catalogs, trimClusterCatalog))
	t.read(ctx, InputOLM, t.readControllers)
	t.read(ctx, InputDeployments, listInto(c, &t.Deployments, trimDeployment, t.in, client.MatchingLabels{olm.ExtensionKindLabel: ocv1.ClusterExtensionKind}))
	if slices.ContainsFunc(extensions, func(extension *ocv1.ClusterExtension) bool { return setbackOf(extension).kind == setbackAccount }) {
		t.read(ctx, InputNamespaces, t.readMissingNamespaces)
	}
	t.reading.Wait()
	if choose != nil {
		t.Snapshot = t.Around(t.V1.Extensions)
	}
	if len(t.Deployments) > 0 {
		t.read(ctx, InputPods, t.readPods)
		t.reading.Wait()
	}
	return t.Snapshot, context.Cause(ctx)
}

func installNamespaces(extensions []*ocv1.ClusterExtension) sets.Set[string] {
	return sets.New(mapped(extensions, func(extension *ocv1.ClusterExtension) string { return extension.Spec.Namespace })...)
}

// readControllers goes by names, since the labels differ between releases.
func (t *taker) readControllers(ctx context.Context) error {
	for _, name := range []string{operatorController, catalogd} {
		if err := listInto(t.client, &t.OLM.Deployments, trimDeployment, client.MatchingFields{"metadata.name": name})(ctx); err != nil {
			return err
		}
	}
	return t.readOutages(ctx)
}

func (t *taker) readMissingNamespaces(ctx context.Context) error {
	namespaces, err := listMetadata(ctx, t.client, corev1.SchemeGroupVersion.WithKind("Namespace"))
	if err != nil {
		return err
	}
	missing := installNamespaces(t.V1.Extensions)
	for _, namespace := range namespaces {
		missing.Delete(namespace.Name)
	}
	t.V1.MissingNamespaces = sets.List(missing)
	return nil
}

// servesV1 reports whether the cluster has OLM v1, as far as the user can tell.
func servesV1(ctx context.Context, c client.Client) bool {
	_, err := listMetadata(ctx, c, ocv1.GroupVersion.WithKind(ocv1.ClusterExtensionKind), client.Limit(1))
	return unlessForbidden(err) == nil
}
