package olmv0

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/kubectl-operator/kubectl-operator/internal/advice"
	"github.com/kubectl-operator/kubectl-operator/internal/catalog"
	"github.com/kubectl-operator/kubectl-operator/internal/check"
	"github.com/kubectl-operator/kubectl-operator/internal/kube"
	"github.com/kubectl-operator/kubectl-operator/internal/plan"
)

const (
	codeCatalogImage check.Code = "catalog-image"
	codePullSecret   check.Code = "pull-secret"

	// imagePatience is how long a registry that the workstation may be cut off from gets to answer.
	imagePatience = 10 * time.Second
)

// PlanAddCatalog plans a new CatalogSource, or the wait for one that an earlier run created.
func PlanAddCatalog(ctx context.Context, cluster *kube.Cluster, request AddCatalogRequest) (*plan.Plan, error) {
	ref := catalog.Ref{Namespace: cluster.Namespace, Name: request.Name}
	existing, err := kube.Get[v1alpha1.CatalogSource](ctx, cluster, ref.Namespace, ref.Name)
	if err != nil {
		return nil, err
	}
	if existing != nil {
		if differences := request.differences(existing.Spec); len(differences) > 0 {
			return nil, advice.Errorf("there already is a different catalog %s", ref).Detail(differences...).
				Try("Choose another name, or change that one.", advice.Kubectl("edit", "catalogsource", ref.Name, "-n", ref.Namespace))
		}
	}
	p := &plan.Plan{Summary: fmt.Sprintf("Add catalog %s from %s", ref, request.Image)}
	manifest, err := catalogManifest(ctx, cluster, request, p)
	if err != nil {
		return nil, err
	}
	p.Manifests = []client.Object{manifest}
	result := fmt.Sprintf("catalogsource %q unchanged", ref.Name)
	if existing == nil {
		// The result line must wait until the catalog works.
		p.Add(plan.Create(cluster, manifest, func(ctx context.Context, run *plan.Run, created client.Object) error {
			return removeCatalog(ctx, run, cluster, created, true)
		}).Quiet())
		result = fmt.Sprintf("created catalogsource %q", ref.Name)
	}
	if request.Wait {
		p.Add(awaitCatalog(cluster, ref))
	}
	if len(p.Steps) == 0 {
		p.Add(plan.Idle(fmt.Sprintf("Leave catalog %s as it is", ref)))
	}
	p.EndWith(result)
	return p, nil
}

// catalogManifest builds the CatalogSource, and notes in the plan what may keep it from working.
func catalogManifest(ctx context.Context, cluster *kube.Cluster, request AddCatalogRequest, p *plan.Plan) (*unstructured.Unstructured, error) {
	namespace, err := kube.Get[corev1.Namespace](ctx, cluster, "", cluster.Namespace)
	if err == nil && namespace == nil {
		return nil, advice.Errorf("there is no namespace %q", cluster.Namespace).Try("Create it first.", advice.Kubectl("create", "namespace", cluster.Namespace))
	}
	if err := unlessForbidden(err); err != nil {
		return nil, err
	}
	restricted := namespace != nil && namespace.Labels["pod-security.kubernetes.io/enforce"] == "restricted"
	if restricted && request.SecurityContext == v1alpha1.Legacy {
		return nil, advice.Errorf("namespace %q enforces restricted Pod Security, which refuses a legacy catalog's pod", cluster.Namespace).
			Try("Drop --security-context, or use another namespace.")
	}
	findings, err := checkPullSecrets(ctx, cluster, request.PullSecrets)
	if err != nil {
		return nil, err
	}
	image, warnings := inspectImage(ctx, request)
	p.Note(append(findings, warnings...)...)

	fields, err := runtime.DefaultUnstructuredConverter.ToUnstructured(&v1alpha1.CatalogSource{
		TypeMeta:   metav1.TypeMeta{APIVersion: v1alpha1.SchemeGroupVersion.String(), Kind: v1alpha1.CatalogSourceKind},
		ObjectMeta: metav1.ObjectMeta{Namespace: cluster.Namespace, Name: request.Name},
		Spec:       request.spec(image, restricted),
	})
	delete(fields, "status")
	if request.Icon.Data == "" {
		// The Go type cannot leave it out.
		unstructured.RemoveNestedField(fields, "spec", "icon")
	}
	return &unstructured.Unstructured{Object: fields}, err
}

// inspectImage returns a blank image for one that is out of reach.
func inspectImage(ctx context.Context, request AddCatalogRequest) (image *catalog.Image, findings []check.Finding) {
	if request.PollInterval > 0 && strings.Contains(request.Image, "@") {
		findings = append(findings, check.Warnf(codeCatalogImage, "polling finds nothing new in an image that is pinned by its digest"))
	}
	ctx, cancel := context.WithTimeout(ctx, imagePatience)
	defer cancel()
	image, err := catalog.FetchImage(ctx, request.Image)
	if err != nil {
		unread := check.Warnf(codeCatalogImage, "going on without the image's labels: the cluster may reach what this machine cannot")
		unread.Evidence = []string{err.Error()}
		return &catalog.Image{}, append(findings, unread)
	}
	return image, findings
}

func checkPullSecrets(ctx context.Context, cluster *kube.Cluster, names []string) ([]check.Finding, error) {
	var findings []check.Finding
	for _, name := range names {
		// Only the metadata: the credentials are none of this command's business.
		secret := &metav1.PartialObjectMetadata{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "Secret"}}
		err := cluster.Get(ctx, client.ObjectKey{Namespace: cluster.Namespace, Name: name}, secret)
		if apierrors.IsNotFound(err) {
			findings = append(findings, check.Warnf(codePullSecret, "namespace %q has no Secret %q", cluster.Namespace, name))
		} else if err != nil {
			return skipIfForbidden(err, "read Secrets", codePullSecret)
		}
	}
	return findings, nil
}
