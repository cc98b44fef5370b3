package olmv0

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	operatorsv1 "github.com/operator-framework/api/pkg/operators/v1"
	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubectl-operator/kubectl-operator/internal/advice"
	"github.com/kubectl-operator/kubectl-operator/internal/check"
	"github.com/kubectl-operator/kubectl-operator/internal/kube"
	"github.com/kubectl-operator/kubectl-operator/internal/olm"
)

// Targets are the namespaces that the user wants watched. The zero value leaves the choice open.
type Targets struct {
	Own bool
	// Namespaces holds one empty name for all namespaces.
	Namespaces []string
}

func (t Targets) scope(namespace string) (scope olm.Scope, chosen bool) {
	if t.Own {
		return olm.NewScope(namespace, namespace), true
	}
	return olm.NewScope(namespace, t.Namespaces...), len(t.Namespaces) > 0
}

func targetsOf(scope olm.Scope) Targets {
	if scope.All {
		return Targets{Namespaces: []string{""}}
	}
	return Targets{Namespaces: scope.Targets}
}

// ParseWatch reads a comma-separated list of namespaces. An empty one means all.
func ParseWatch(text string) ([]string, error) {
	if text == "" || text == `""` {
		return []string{""}, nil
	}
	namespaces := strings.FieldsFunc(text, func(r rune) bool { return r == ',' || r == ' ' })
	if len(namespaces) == 0 {
		return nil, errors.New("name at least one namespace")
	}
	for _, namespace := range namespaces {
		if err := kube.ValidateNamespace(namespace); err != nil {
			return nil, err
		}
	}
	return namespaces, nil
}

// ParseInstallMode reads MODE[=NAMESPACES], with the mode in any letter case.
func ParseInstallMode(text string) (Targets, error) {
	name, list, _ := strings.Cut(text, "=")
	is := func(mode v1alpha1.InstallModeType) bool {
		return strings.EqualFold(strings.TrimSpace(name), string(mode))
	}
	var namespaces []string
	if list = strings.TrimSpace(list); list != "" && list != `""` {
		var err error
		if namespaces, err = ParseWatch(list); err != nil {
			return Targets{}, err
		}
	}
	switch {
	case is(v1alpha1.InstallModeTypeAllNamespaces) && len(namespaces) == 0:
		return Targets{Namespaces: []string{""}}, nil
	case is(v1alpha1.InstallModeTypeOwnNamespace) && len(namespaces) == 0:
		return Targets{Own: true}, nil
	case is(v1alpha1.InstallModeTypeSingleNamespace) && len(namespaces) == 1, is(v1alpha1.InstallModeTypeMultiNamespace) && len(namespaces) > 0:
		return Targets{Namespaces: namespaces}, nil
	default:
		return Targets{}, errors.New("write AllNamespaces, OwnNamespace, SingleNamespace=NS or MultiNamespace=A,B")
	}
}

// chooseScope decides what an operator will watch: the flags, else the existing
// group, else the widest mode that needs no list. csv is nil when the catalog
// does not reveal it. Whether the bundle supports the result is a preflight check.
func chooseScope(state olm.Namespace, targets Targets, csv *v1alpha1.ClusterServiceVersion) (olm.Scope, error) {
	wanted, chosen := targets.scope(state.Name)
	if len(state.Groups) > 0 {
		return existingScope(state, wanted, chosen)
	}
	if chosen {
		return wanted, nil
	}
	own := olm.NewScope(state.Name, state.Name)
	if csv == nil {
		return own, nil
	}
	switch supported := olm.SupportedModes(csv); {
	case slices.Contains(supported, v1alpha1.InstallModeTypeAllNamespaces):
		return olm.NewScope(state.Name, ""), nil
	case slices.Contains(supported, v1alpha1.InstallModeTypeOwnNamespace), len(supported) == 0:
		return own, nil
	default:
		return own, advice.Errorf("%s can watch neither all namespaces nor its own; it supports only %v", csv.Name, supported).
			Try("Name the namespaces to watch with --watch.")
	}
}

func existingScope(state olm.Namespace, wanted olm.Scope, chosen bool) (olm.Scope, error) {
	group := state.Groups[0]
	existing := olm.ScopeOf(group)
	switch {
	case len(state.Groups) > 1:
		several := advice.Errorf("namespace %q has %d OperatorGroups, and OLM installs nothing unless there is exactly one", state.Name, len(state.Groups))
		for _, each := range state.Groups {
			several.Detail(fmt.Sprintf("%s: %s", each.Name, olm.ScopeOf(each)))
		}
		return existing, several.Try("Delete all but one.", advice.Kubectl("get", "operatorgroups", "-n", state.Name))
	case chosen && !wanted.SameTargets(existing):
		return existing, advice.Errorf("OperatorGroup %s is set to %s, not to %s", group.Name, existing, wanted).
			Try("It is never edited, since it governs every operator in the namespace. Drop --watch and --install-mode, or use another namespace with -n.")
	case !existing.All && len(existing.Targets) == 0:
		return existing, advice.Errorf("the selector of OperatorGroup %s matches no namespace, so OLM would fail the operator", group.Name).
			Try("Label a namespace to match it.", advice.Kubectl("get", "operatorgroup", group.Name, "-n", state.Name, "-o", "yaml"))
	default:
		return existing, nil
	}
}

func newGroup(scope olm.Scope) *operatorsv1.OperatorGroup {
	return &operatorsv1.OperatorGroup{
		TypeMeta:   metav1.TypeMeta{APIVersion: operatorsv1.GroupVersion.String(), Kind: operatorsv1.OperatorGroupKind},
		ObjectMeta: metav1.ObjectMeta{Name: scope.Namespace, Namespace: scope.Namespace},
		Spec:       operatorsv1.OperatorGroupSpec{TargetNamespaces: scope.Targets},
	}
}

// settleGroup decides the scope, and plans the OperatorGroup if there is none.
func (in *installation) settleGroup(ctx context.Context) (olm.Scope, error) {
	scope, err := chooseScope(in.state, in.request.Targets, in.choice.csv)
	if err != nil || len(in.state.Groups) > 0 {
		return scope, err
	}
	if !in.request.CreateGroup {
		return scope, advice.Errorf("namespace %q has no OperatorGroup, and OLM installs nothing without one", in.state.Name).
			Try("Drop --create-operator-group=false, and one is created.")
	}
	if _, chosen := in.request.Targets.scope(in.state.Name); !chosen && in.choice.csv == nil {
		in.plan.Note(check.Warnf(check.CodeInstallMode, "the install modes of %s are unknown, so it gets OwnNamespace; --install-mode chooses another", in.choice.entry.Name))
	}
	in.warnOfMissingTargets(ctx, scope)
	in.create(newGroup(scope), in.mover.removeIfUnused)
	return scope, nil
}
