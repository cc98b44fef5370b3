package kube

import (
	"net/http"

	operatorsv1 "github.com/operator-framework/api/pkg/operators/v1"
	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	operatorsv2 "github.com/operator-framework/api/pkg/operators/v2"
	ocv1 "github.com/operator-framework/operator-controller/api/v1"
	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client/apiutil"

	"github.com/kubectl-operator/kubectl-operator/internal/packagesv1"
)

// NewScheme returns the types that the plugin reads and writes, with one of the two sets for PackageManifests.
func NewScheme(packageTypes func(*runtime.Scheme) error) (*runtime.Scheme, error) {
	builder := runtime.NewSchemeBuilder(
		corev1.AddToScheme, appsv1.AddToScheme, batchv1.AddToScheme, rbacv1.AddToScheme, apiextensionsv1.AddToScheme,
		v1alpha1.AddToScheme, operatorsv1.AddToScheme, operatorsv2.AddToScheme, packageTypes, ocv1.AddToScheme,
	)
	scheme := runtime.NewScheme()
	return scheme, builder.AddToScheme(scheme)
}

// mapper knows the everyday kinds by heart, which spares each command two
// round trips of discovery. It discovers the others.
type mapper struct {
	meta.RESTMapper
	known *meta.DefaultRESTMapper
}

func newMapper(config *rest.Config, httpClient *http.Client) (meta.RESTMapper, error) {
	known := meta.NewDefaultRESTMapper(nil)
	add := func(scope meta.RESTScope, version schema.GroupVersion, kinds ...string) {
		for _, kind := range kinds {
			known.Add(version.WithKind(kind), scope)
		}
	}
	add(meta.RESTScopeRoot, corev1.SchemeGroupVersion, "Namespace")
	add(meta.RESTScopeRoot, apiextensionsv1.SchemeGroupVersion, "CustomResourceDefinition")
	add(meta.RESTScopeRoot, operatorsv1.GroupVersion, "Operator")
	add(meta.RESTScopeRoot, ocv1.GroupVersion, "ClusterExtension", "ClusterCatalog")
	add(meta.RESTScopeRoot, rbacv1.SchemeGroupVersion, "ClusterRole", "ClusterRoleBinding")
	add(meta.RESTScopeNamespace, rbacv1.SchemeGroupVersion, "Role", "RoleBinding")
	add(meta.RESTScopeNamespace, corev1.SchemeGroupVersion, "Pod", "ConfigMap", "Secret", "Service", "ServiceAccount")
	add(meta.RESTScopeNamespace, appsv1.SchemeGroupVersion, "Deployment")
	add(meta.RESTScopeNamespace, batchv1.SchemeGroupVersion, "Job")
	add(meta.RESTScopeNamespace, v1alpha1.SchemeGroupVersion, "Subscription", "InstallPlan", "ClusterServiceVersion", "CatalogSource")
	add(meta.RESTScopeNamespace, operatorsv1.GroupVersion, "OperatorGroup")
	add(meta.RESTScopeNamespace, operatorsv2.GroupVersion, "OperatorCondition")
	add(meta.RESTScopeNamespace, packagesv1.SchemeGroupVersion, "PackageManifest")

	discovered, err := apiutil.NewDynamicRESTMapper(config, httpClient)
	return mapper{RESTMapper: discovered, known: known}, err
}

func (m mapper) RESTMapping(kind schema.GroupKind, versions ...string) (*meta.RESTMapping, error) {
	if mapping, err := m.known.RESTMapping(kind, versions...); err == nil {
		return mapping, nil
	}
	return m.RESTMapper.RESTMapping(kind, versions...)
}
