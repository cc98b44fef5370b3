package olmv1

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	ocv1 "github.com/operator-framework/operator-controller/api/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/kubectl-operator/kubectl-operator/test/cluster/controlplane"
)

const (
	extensionCRD       = "clusterextensions.olm.operatorframework.io"
	watchNamespaceGate = "--feature-gates=SingleOwnNamespaceInstallSupport=true"
)

// CRD is a release of the ClusterExtension API.
type CRD struct {
	// newer takes it from catalogd's release, in which the ServiceAccount is optional.
	newer bool
	// experimental adds config.
	experimental bool
}

// The releases at hand. V15 is that of the running operator-controller.
var (
	V15              = CRD{}
	V15Experimental  = CRD{experimental: true}
	V111             = CRD{newer: true}
	V111Experimental = CRD{newer: true, experimental: true}
)

// ServeCRD swaps the ClusterExtension CRD and its admission policies. Under
// V15Experimental, operator-controller honours watchNamespace.
func (i *Installation) ServeCRD(ctx context.Context, crd CRD) error {
	release, featureSet := i.releases.OperatorController, standard
	if crd.newer {
		release = i.releases.Catalogd
	}
	if crd.experimental {
		featureSet = experimental
	}
	manifests, err := read(release, featureSet)
	if err != nil {
		return err
	}
	definition := named(manifests, extensionCRD)[0]
	if err := i.replaceSpec(ctx, definition); err != nil {
		return err
	}
	if err := i.delete(ctx, i.policies); err != nil {
		return err
	}
	if i.policies, err = i.adapt(named(manifests, "clusterextension-serviceaccount-deprecated")); err != nil {
		return err
	}
	if err := i.create(ctx, i.policies); err != nil {
		return err
	}
	if err := i.setGate(ctx, crd == V15Experimental); err != nil {
		return err
	}
	return await(ctx, func() error {
		if served := i.servedCRD(ctx); served != crd {
			return fmt.Errorf("the API server still validates against %+v", served)
		}
		return nil
	})
}

func (i *Installation) replaceSpec(ctx context.Context, definition *unstructured.Unstructured) error {
	patch, err := json.Marshal([]map[string]any{
		{"op": "replace", "path": "/spec", "value": definition.Object["spec"]},
		{"op": "replace", "path": "/metadata/annotations", "value": definition.GetAnnotations()},
	})
	if err != nil {
		return err
	}
	return i.client.Patch(ctx, definition, client.RawPatch(types.JSONPatchType, patch))
}

func (i *Installation) setGate(ctx context.Context, enabled bool) error {
	deployment := i.Deployment(controlplane.OperatorController)
	var changed bool
	err := retry.RetryOnConflict(retry.DefaultRetry, func() error {
		if err := i.client.Get(ctx, client.ObjectKeyFromObject(deployment), deployment); err != nil {
			return err
		}
		args := &deployment.Spec.Template.Spec.Containers[0].Args
		if changed = slices.Contains(*args, watchNamespaceGate) != enabled; !changed {
			return nil
		}
		if *args = slices.DeleteFunc(*args, func(arg string) bool { return arg == watchNamespaceGate }); enabled {
			*args = append(*args, watchNamespaceGate)
		}
		return i.client.Update(ctx, deployment)
	})
	if err != nil || !changed || *deployment.Spec.Replicas == 0 {
		return err
	}
	return i.awaitRollout(ctx, deployment)
}

// servedCRD tells the release by what the API server accepts, which lags behind the CRD.
func (i *Installation) servedCRD(ctx context.Context) CRD {
	accepts := func(spec ocv1.ClusterExtensionSpec) bool {
		spec.Namespace = Namespace
		spec.Source = ocv1.SourceConfig{SourceType: ocv1.SourceTypeCatalog, Catalog: &ocv1.CatalogFilter{PackageName: "probe"}}
		content, err := runtime.DefaultUnstructuredConverter.ToUnstructured(&spec)
		probe := &unstructured.Unstructured{Object: map[string]any{"spec": content}}
		probe.SetGroupVersionKind(ocv1.GroupVersion.WithKind(ocv1.ClusterExtensionKind))
		probe.SetName("probe")
		return err == nil && i.client.Create(ctx, probe, client.DryRunAll, client.FieldValidation(metav1.FieldValidationStrict)) == nil
	}
	return CRD{
		newer: accepts(ocv1.ClusterExtensionSpec{}),
		experimental: accepts(ocv1.ClusterExtensionSpec{
			ServiceAccount: ocv1.ServiceAccountReference{Name: "probe"}, //nolint:staticcheck // Older releases require it.
			Config:         &ocv1.ClusterExtensionConfig{ConfigType: ocv1.ClusterExtensionConfigTypeInline, Inline: &apiextensionsv1.JSON{Raw: []byte(`{"watchNamespace": "probe"}`)}},
		}),
	}
}
