package olmv1

import (
	"cmp"
	"context"
	"fmt"

	ocv1 "github.com/operator-framework/operator-controller/api/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/kubectl-operator/kubectl-operator/internal/advice"
	"github.com/kubectl-operator/kubectl-operator/internal/check"
	"github.com/kubectl-operator/kubectl-operator/internal/kube"
	"github.com/kubectl-operator/kubectl-operator/internal/olm"
	"github.com/kubectl-operator/kubectl-operator/internal/plan"
)

// longestName is that of a Helm release, which an extension's name becomes.
const longestName = 53

// InstallRequest says what to install. Only the package is required.
type InstallRequest struct {
	Package string
	// Name is the extension's. Without it, the extension is named after its package.
	Name string
	// Namespace applies unless the command line names one. Without either, the bundle's suggestion does.
	Namespace string
	// ServiceAccount is generated if it is needed and not given.
	ServiceAccount string
	Settings
	SkipPreflight check.Overrides
	Wait          bool
}

type installation struct {
	*inspector
	request InstallRequest
	plan    *plan.Plan
	// extension is to be created, unless an earlier run has done so.
	extension *ocv1.ClusterExtension
	resumed   bool
	// installer is that of a resumed extension, if it is a generated one.
	installer *installer
	// target is nil if the catalogs cannot be read.
	target    *inspection
	suggested *corev1.Namespace
}

// PlanInstall plans the install of an extension, or the rest of one that was interrupted.
func PlanInstall(ctx context.Context, cluster *kube.Cluster, request InstallRequest) (*plan.Plan, error) {
	if cluster.NamespaceGiven {
		request.Namespace = cluster.Namespace
	}
	inspector, err := newInspector(ctx, cluster, request.SkipPreflight)
	if err != nil {
		return nil, err
	}
	defer inspector.close()
	in := &installation{inspector: inspector, request: request, plan: &plan.Plan{}}
	if err := in.draft(ctx); err != nil {
		return nil, err
	}
	if in.installer != nil {
		if restoring, err := in.installer.planRestoring(ctx); restoring != nil || err != nil {
			return restoring, err
		}
	}
	for _, stage := range []func(context.Context) error{in.predict, in.planNamespace, in.planAccount, in.planHandover, in.planExtension} {
		if err := stage(ctx); err != nil {
			return nil, err
		}
	}
	return in.plan, nil
}

// draft makes the extension, whose namespace may still be open, or finds it.
func (in *installation) draft(ctx context.Context) error {
	request := in.request
	if err := request.fit(in.api); err != nil {
		return err
	}
	existing, err := Subject{Name: cmp.Or(request.Name, request.Package), OrPackage: request.Name == ""}.among(in.extensions)
	if err != nil {
		return err
	}
	if existing != nil {
		in.extension, in.resumed = existing, true
		if in.installer, err = in.generatedInstaller(ctx, existing); err != nil {
			return err
		}
		return in.checkSameAsAsked()
	}
	name := cmp.Or(request.Name, request.Package)
	in.extension = &ocv1.ClusterExtension{
		TypeMeta:   metav1.TypeMeta{APIVersion: ocv1.GroupVersion.String(), Kind: ocv1.ClusterExtensionKind},
		ObjectMeta: metav1.ObjectMeta{Name: name},
		Spec: ocv1.ClusterExtensionSpec{
			Namespace: request.Namespace,
			Source:    ocv1.SourceConfig{SourceType: ocv1.SourceTypeCatalog, Catalog: &ocv1.CatalogFilter{PackageName: request.Package}},
		},
	}
	if in.api.needsAccount {
		in.extension.Spec.ServiceAccount.Name = cmp.Or(request.ServiceAccount, olm.InstallerName(name)) //nolint:staticcheck // This cluster requires it.
	}
	return request.apply(in.extension)
}

func (in *installation) checkSameAsAsked() error {
	request, existing := in.request, in.extension
	asked := existing.DeepCopy()
	if err := request.apply(asked); err != nil {
		return err
	}
	failure := advice.Errorf("extension %q already exists, with other settings", existing.Name)
	switch {
	case existing.DeletionTimestamp != nil:
		return advice.Errorf("extension %q is being deleted", existing.Name).Try("Finish that first.", advice.Plugin("olmv1", "uninstall", existing.Name))
	case olm.PackageOf(existing) != request.Package:
		return failure.Detail(fmt.Sprintf("it installs package %q", olm.PackageOf(existing))).
			Try("Choose another name.", advice.Plugin("olmv1", "install", "extension", "NAME", "-p", request.Package))
	case in.cluster.NamespaceGiven && request.Namespace != existing.Spec.Namespace,
		in.api.needsAccount && request.ServiceAccount != "" && request.ServiceAccount != accountOf(existing):
		return failure.Detail(fmt.Sprintf("its namespace is %q and its account %q, and neither can change", existing.Spec.Namespace, accountOf(existing))).
			Try("To install it anew, first remove it and keep its data.", advice.Plugin("olmv1", "uninstall", existing.Name, "--keep-crds"))
	case !equality.Semantic.DeepEqual(asked, existing):
		return failure.Detail(describeChanges(existing, asked)...).Try("Give the same flags to:", advice.Plugin("olmv1", "upgrade", existing.Name))
	default:
		return nil
	}
}

func (in *installation) planExtension(context.Context) error {
	extension, p := in.extension, in.plan
	if name := extension.Name; len(name) > longestName || len(validation.IsDNS1123Subdomain(name)) > 0 {
		return advice.Errorf("%q cannot name an extension: use up to %d lower-case letters, digits, dots and inner dashes", name, longestName).
			Try("Choose a name.", advice.Plugin("olmv1", "install", "extension", "NAME", "-p", in.request.Package))
	}
	r := newRollout(in.cluster, extension.Name)
	p.Summary = fmt.Sprintf("Install %s in namespace %s", in.request.Package, extension.Spec.Namespace)
	if in.target != nil {
		r.accepted = in.target.builds()
		p.Summary = fmt.Sprintf("Install %s from catalog %s in namespace %s", in.target.Name, in.target.offer.source, extension.Spec.Namespace)
	}
	p.Aftermath = []advice.Fix{debugFix(extension.Name)}
	p.Manifests = append(p.Manifests, manifestOf(extension))

	result := "created"
	switch {
	case !in.resumed:
		p.Add(plan.Create(in.cluster, extension, in.withdraw).Quiet())
	case olm.IsApplied(extension) && extension.Annotations[olm.NudgeAnnotation] == "":
		result = "unchanged"
	default:
		r.nudged = true
		p.Add(retryStep(in.cluster, extension).Committing())
	}
	if in.request.Wait {
		p.Add(plan.UntilRunning(r.goal(), func(ctx context.Context, run *plan.Run) error {
			if err := r.awaitApplied(ctx, run); err != nil {
				return err
			}
			run.Commit()
			return r.awaitRunning(ctx, run)
		}))
	} else {
		p.Note(notWaiting(extension.Name))
	}
	lines := []string{fmt.Sprintf("extension %q %s", extension.Name, result)}
	if in.request.Name == "" {
		lines = append(lines, fmt.Sprintf("operator %q %s", in.request.Package, result))
	}
	p.Conclude(lines...)
	return nil
}
