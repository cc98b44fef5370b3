package olmv1

import (
	"context"
	"errors"
	"fmt"
	"slices"

	ocv1 "github.com/operator-framework/operator-controller/api/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/kubectl-operator/kubectl-operator/internal/advice"
	"github.com/kubectl-operator/kubectl-operator/internal/kube"
	"github.com/kubectl-operator/kubectl-operator/internal/olm"
	"github.com/kubectl-operator/kubectl-operator/internal/operand"
)

// Subject names an extension.
type Subject struct {
	Name string
	// OrPackage lets the name be that of its package too, as in the short commands.
	OrPackage bool
}

var errNotInstalled = errors.New("is not installed")

// among returns the extension, or nil if there is none.
func (s Subject) among(extensions []*ocv1.ClusterExtension) (found *ocv1.ClusterExtension, err error) {
	var names []string
	for _, extension := range extensions {
		if extension.Name == s.Name {
			return extension, nil
		}
		if s.OrPackage && olm.PackageOf(extension) == s.Name {
			found, names = extension, append(names, extension.Name)
		}
	}
	if len(names) > 1 {
		return nil, advice.Errorf("several extensions install package %q", s.Name).Detail(advice.List("extensions", names)).Try("Name one of them.")
	}
	return found, nil
}

// requireAmong is among for an extension that must exist.
func (s Subject) requireAmong(extensions []*ocv1.ClusterExtension) (*ocv1.ClusterExtension, error) {
	found, err := s.among(extensions)
	if found != nil || err != nil {
		return found, err
	}
	missing := advice.Errorf("extension %q %w", s.Name, errNotInstalled)
	if i := slices.IndexFunc(extensions, func(e *ocv1.ClusterExtension) bool { return olm.PackageOf(e) == s.Name }); i >= 0 {
		return nil, missing.Detail(fmt.Sprintf("that is the package of extension %q", extensions[i].Name))
	}
	names := namesOf(extensions)
	return nil, missing.Detail(advice.DidYouMean(s.Name, names), advice.List("extensions", names))
}

func (s Subject) find(ctx context.Context, c client.Client) (*ocv1.ClusterExtension, error) {
	extensions, err := listExtensions(ctx, c)
	if err != nil {
		return nil, err
	}
	return s.requireAmong(extensions)
}

func listExtensions(ctx context.Context, c client.Client) ([]*ocv1.ClusterExtension, error) {
	extensions, err := kube.List[ocv1.ClusterExtension](ctx, c)
	if err != nil {
		return nil, fmt.Errorf("list ClusterExtensions: %w", err)
	}
	return extensions, nil
}

func namesOf(extensions []*ocv1.ClusterExtension) []string {
	names := make([]string, len(extensions))
	for i, extension := range extensions {
		names[i] = extension.Name
	}
	return names
}

func ownedBy(extension string) client.ListOption {
	return client.MatchingLabels(olm.OwnedBy(extension))
}

// canOwn reports whether objects can be labelled with an extension's name. A selector for any other is an error.
func canOwn(extension string) bool { return len(validation.IsValidLabelValue(extension)) == 0 }

// typesOf returns the CRDs that OLM has applied for an extension of that name, present or past.
func typesOf(ctx context.Context, c client.Client, extension string) ([]operand.Type, error) {
	if !canOwn(extension) {
		return nil, nil
	}
	crds, err := kube.List[apiextensionsv1.CustomResourceDefinition](ctx, c, ownedBy(extension))
	if err != nil {
		return nil, fmt.Errorf("list the CRDs of extension %q: %w", extension, err)
	}
	types := make([]operand.Type, len(crds))
	for i, crd := range crds {
		types[i] = operand.TypeOf(crd)
	}
	return types, nil
}

// isUnowned reports whether a CRD would survive its extension, as one does that was kept before.
func isUnowned(crd operand.Type) bool { return len(crd.CRD.OwnerReferences) == 0 }

// manifestOf returns an extension as one would keep it in Git.
func manifestOf(extension *ocv1.ClusterExtension) *ocv1.ClusterExtension {
	return &ocv1.ClusterExtension{
		TypeMeta:   metav1.TypeMeta{APIVersion: ocv1.GroupVersion.String(), Kind: ocv1.ClusterExtensionKind},
		ObjectMeta: metav1.ObjectMeta{Name: extension.Name, Labels: extension.Labels, Annotations: extension.Annotations},
		Spec:       extension.Spec,
	}
}
