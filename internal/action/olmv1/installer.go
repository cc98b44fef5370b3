package olmv1

import (
	"context"
	"fmt"

	ocv1 "github.com/operator-framework/operator-controller/api/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/kubectl-operator/kubectl-operator/internal/advice"
	"github.com/kubectl-operator/kubectl-operator/internal/bundle"
	"github.com/kubectl-operator/kubectl-operator/internal/check"
	"github.com/kubectl-operator/kubectl-operator/internal/kube"
	"github.com/kubectl-operator/kubectl-operator/internal/olm"
)

// An installer is the generated ServiceAccount in whose name OLM applies an
// extension, with one role and one binding wherever it has rules. All share a name.
type installer struct {
	cluster              *kube.Cluster
	extension, namespace string
}

// installerKinds is in the order of deletion.
var installerKinds = []schema.GroupVersionKind{
	rbacv1.SchemeGroupVersion.WithKind("ClusterRoleBinding"), rbacv1.SchemeGroupVersion.WithKind("RoleBinding"),
	rbacv1.SchemeGroupVersion.WithKind("ClusterRole"), rbacv1.SchemeGroupVersion.WithKind("Role"),
	corev1.SchemeGroupVersion.WithKind("ServiceAccount"),
}

// generatedInstaller returns nil if the extension needs no account, or has one that is the user's own.
func (i *inspector) generatedInstaller(ctx context.Context, extension *ocv1.ClusterExtension) (generated *installer, err error) {
	name := olm.InstallerName(extension.Name)
	if !i.api.needsAccount || accountOf(extension) != name {
		return nil, nil
	}
	account, err := kube.Get[corev1.ServiceAccount](ctx, i.cluster, extension.Spec.Namespace, name)
	if account == nil || account.Labels[olm.InstallerLabel] == extension.Name {
		generated = &installer{cluster: i.cluster, extension: extension.Name, namespace: extension.Spec.Namespace}
	}
	return generated, err
}

func accountOf(extension *ocv1.ClusterExtension) string {
	return extension.Spec.ServiceAccount.Name //nolint:staticcheck // Required up to operator-controller 1.10.
}

func (in *installer) ref() kube.Ref {
	return kube.Ref{Kind: rbacv1.ServiceAccountKind, Namespace: in.namespace, Name: olm.InstallerName(in.extension)}
}

func (in *installer) marked() client.ListOption {
	return client.MatchingLabels{olm.InstallerLabel: in.extension}
}

// needs returns the rules that installing a release takes.
func (in *installer) needs(found *inspection, extension *ocv1.ClusterExtension) (bundle.Rules, error) {
	err := found.unread
	if err == nil {
		var rules bundle.Rules
		if rules, err = found.manifests.InstallerRules(in.extension, scopeOf(extension)); err == nil {
			return rules, nil
		}
	}
	return nil, underivable(found.Name, err)
}

func underivable(what string, cause error) error {
	return advice.Errorf("cannot derive the installer's permissions for %s from this workstation: %w", what, cause).
		Try("Install with an account of your own, named with -s/--service-account.")
}

// rules returns what the installer may do now.
func (in *installer) rules(ctx context.Context) (bundle.Rules, error) {
	rules := bundle.Rules{}
	clusterRoles, err := kube.List[rbacv1.ClusterRole](ctx, in.cluster, in.marked())
	if err != nil {
		return nil, err
	}
	for _, role := range clusterRoles {
		rules[bundle.ClusterWide] = role.Rules
	}
	roles, err := kube.List[rbacv1.Role](ctx, in.cluster, in.marked())
	for _, role := range roles {
		rules[role.Namespace] = role.Rules
	}
	return rules, err
}

// grants describes what the installer would gain, and fails if its names are taken.
func (in *installer) grants(ctx context.Context, held, wanted bundle.Rules) (lines []string, err error) {
	for _, manifest := range in.manifests(wanted) {
		live := kube.Blank(manifest.GetObjectKind().GroupVersionKind())
		err := in.cluster.Get(ctx, client.ObjectKeyFromObject(manifest), live)
		if client.IgnoreNotFound(err) != nil {
			return nil, err
		}
		if err == nil && live.GetLabels()[olm.InstallerLabel] != in.extension {
			return nil, advice.Errorf("%s exists, and was not generated for this extension", kube.RefTo(manifest)).
				Try("If it belongs to an account that you made for this, give -s " + in.ref().Name)
		}
	}
	for _, place := range wanted.Places() {
		where := "in namespace " + place
		if place == bundle.ClusterWide {
			where = "cluster-wide"
		}
		lines = append(lines, check.Gained(where, held.In(place), wanted[place])...)
	}
	return lines, nil
}

func (in *installer) manifests(rules bundle.Rules) []client.Object {
	name := in.ref().Name
	metadata := func(namespace string) metav1.ObjectMeta {
		return metav1.ObjectMeta{Namespace: namespace, Name: name, Labels: map[string]string{olm.InstallerLabel: in.extension}}
	}
	kind := func(kind string) metav1.TypeMeta {
		return metav1.TypeMeta{APIVersion: rbacv1.SchemeGroupVersion.String(), Kind: kind}
	}
	role := func(kind string) rbacv1.RoleRef {
		return rbacv1.RoleRef{APIGroup: rbacv1.GroupName, Kind: kind, Name: name}
	}
	subjects := []rbacv1.Subject{{Kind: rbacv1.ServiceAccountKind, Namespace: in.namespace, Name: name}}
	manifests := []client.Object{&corev1.ServiceAccount{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: rbacv1.ServiceAccountKind}, ObjectMeta: metadata(in.namespace)}}
	for _, place := range rules.Places() {
		if place == bundle.ClusterWide {
			manifests = append(manifests,
				&rbacv1.ClusterRole{TypeMeta: kind("ClusterRole"), ObjectMeta: metadata(place), Rules: rules[place]},
				&rbacv1.ClusterRoleBinding{TypeMeta: kind("ClusterRoleBinding"), ObjectMeta: metadata(place), RoleRef: role("ClusterRole"), Subjects: subjects})
		} else {
			manifests = append(manifests,
				&rbacv1.Role{TypeMeta: kind("Role"), ObjectMeta: metadata(place), Rules: rules[place]},
				&rbacv1.RoleBinding{TypeMeta: kind("RoleBinding"), ObjectMeta: metadata(place), RoleRef: role("Role"), Subjects: subjects})
		}
	}
	return manifests
}

func (in *installer) objects(ctx context.Context) ([]client.Object, error) {
	if !canOwn(in.extension) {
		return nil, nil
	}
	return installerObjects(ctx, in.cluster, in.marked())
}

func installerObjects(ctx context.Context, c client.Client, marked client.ListOption) (objects []client.Object, err error) {
	for _, kind := range installerKinds {
		found, err := kube.ListKind(ctx, c, kind, marked)
		if err != nil {
			return nil, fmt.Errorf("look for the installer's %s: %w", kind.Kind, err)
		}
		for _, object := range found {
			objects = append(objects, object)
		}
	}
	return objects, nil
}
