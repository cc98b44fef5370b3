package olmv0

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/kubectl-operator/kubectl-operator/internal/advice"
	"github.com/kubectl-operator/kubectl-operator/internal/catalog"
	"github.com/kubectl-operator/kubectl-operator/internal/kube"
	"github.com/kubectl-operator/kubectl-operator/internal/olm"
	"github.com/kubectl-operator/kubectl-operator/internal/plan"
	"github.com/kubectl-operator/kubectl-operator/pkg/graph"
)

// InstallRequest says what to install. Empty fields leave the choice open.
type InstallRequest struct {
	Package  string
	Channel  string
	Version  graph.Selector
	Catalog  catalog.Ref
	Approval v1alpha1.Approval
	Targets  Targets
	Config   v1alpha1.SubscriptionConfig
	Env      []corev1.EnvVar
	// Operands are the kinds whose examples to create once the operator runs.
	Operands        []string
	CreateNamespace bool
	CreateGroup     bool
	Wait            bool
	Rules
}

// installation is an install being planned.
type installation struct {
	cluster *kube.Cluster
	reader  *catalog.Reader
	request InstallRequest
	plan    *plan.Plan
	state   olm.Namespace
	choice  choice
	mover   *mover
}

// PlanInstall plans an install, or the rest of one that was begun.
func PlanInstall(ctx context.Context, cluster *kube.Cluster, request InstallRequest) (*plan.Plan, error) {
	in := &installation{cluster: cluster, reader: catalog.NewReader(cluster), request: request, plan: &plan.Plan{}}
	defer in.reader.Close()
	suggested, err := in.locate(ctx)
	if err != nil {
		return nil, err
	}
	in.mover = &mover{session: newSession(cluster, in.state.Name, request.Rules), pkg: request.Package}
	in.plan.Aftermath = []advice.Fix{
		advice.Do("The operator stays in place. Once the cause is gone, run the same command again; or remove it.",
			advice.Plugin("uninstall", request.Package, "-n", in.state.Name)),
	}
	if operator := in.state.Operator(request.Package); operator.Exists() {
		return in.plan, in.resume(ctx, operator)
	}
	return in.plan, in.begin(ctx, suggested)
}

// locate settles the namespace and, unless the operator is there already, the bundle.
func (in *installation) locate(ctx context.Context) (suggested *corev1.Namespace, err error) {
	request := in.request
	if in.state, err = readNamespace(ctx, in.cluster, in.cluster.Namespace); err != nil || in.state.Operator(request.Package).Exists() {
		return suggested, err
	}
	source, err := chooseCatalog(ctx, in.reader, in.state, request.Package, request.Catalog)
	if err != nil {
		return nil, err
	}
	if in.choice, err = chooseBundle(ctx, source, request.Package, request.Channel, request.Version); err != nil {
		return nil, err
	}
	suggested, findings := plan.SuggestedNamespace(in.choice.csv)
	in.plan.Note(findings...)
	if suggested != nil && !in.cluster.NamespaceGiven && suggested.Name != in.state.Name {
		err = in.followSuggestion(ctx, suggested.Name)
	}
	return suggested, err
}

// begin plans a first install.
func (in *installation) begin(ctx context.Context, suggested *corev1.Namespace) error {
	subscription := in.newSubscription()
	if i := slices.IndexFunc(in.state.Subscriptions, func(s *v1alpha1.Subscription) bool { return s.Name == subscription.Name }); i >= 0 {
		return advice.Errorf("namespace %q already has a Subscription named %q, for another package", in.state.Name, subscription.Name).
			Try("Use another namespace with -n.", advice.Plugin("list", "-n", in.state.Name))
	}
	namespace, err := in.missingNamespace(ctx, suggested)
	if err != nil {
		return err
	}
	if namespace != nil {
		in.create(namespace, in.mover.removeIfEmpty)
	}
	scope, err := in.settleGroup(ctx)
	if err != nil {
		return err
	}
	if err := in.check(ctx, scope); err != nil {
		return err
	}
	policy := subscription.Spec.InstallPlanApproval
	in.plan.Note(warnOfNeighbours(in.state, policy, in.request.Package)...)
	in.plan.Manifests = append(in.plan.Manifests, subscription)
	held := subscription.DeepCopy()
	holdOnManual(held, policy)
	in.plan.Add(plan.Create(in.cluster, held, in.mover.unsubscribe))
	if namespace != nil {
		// A dry run creates no namespace for the other objects to be tried in.
		for i := range in.plan.Steps[1:] {
			in.plan.Steps[i+1].Try = nil
		}
	}
	return in.approveAndFinish(held, scope)
}

func (in *installation) create(manifest client.Object, remove func(context.Context, *plan.Run, client.Object) error) {
	in.plan.Manifests = append(in.plan.Manifests, manifest)
	in.plan.Add(plan.Create(in.cluster, manifest, remove))
}

func (in *installation) newSubscription() *v1alpha1.Subscription {
	spec := &v1alpha1.SubscriptionSpec{
		CatalogSource: in.choice.catalog.Ref.Name, CatalogSourceNamespace: in.choice.catalog.Ref.Namespace,
		Package: in.request.Package, Channel: in.choice.channel.Name,
		InstallPlanApproval: cmp.Or(in.request.Approval, v1alpha1.ApprovalManual),
		Config:              mergeConfig(in.request.Config, in.request.Env),
	}
	if !in.request.Version.IsZero() {
		spec.StartingCSV = in.choice.entry.Name
	}
	return subscriptionManifest(in.state.Name, in.request.Package, spec)
}

func subscriptionManifest(namespace, name string, spec *v1alpha1.SubscriptionSpec) *v1alpha1.Subscription {
	return &v1alpha1.Subscription{
		TypeMeta:   metav1.TypeMeta{APIVersion: v1alpha1.SchemeGroupVersion.String(), Kind: v1alpha1.SubscriptionKind},
		ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name},
		Spec:       spec,
	}
}

// approveAndFinish plans all that follows the Subscription.
func (in *installation) approveAndFinish(subscription *v1alpha1.Subscription, scope olm.Scope) error {
	entry := in.choice.entry
	in.plan.Summary = fmt.Sprintf("Install %s %s from channel %s of catalog %s into namespace %s (%s)",
		in.request.Package, entry.Version, in.choice.channel.Name, in.choice.catalog.Ref, in.state.Name, scope)
	wanted := wish{name: entry.Name, label: entry.Name, accepts: plan.Hop{To: entry}.Accepts}
	in.plan.Add(in.mover.approval(wanted))
	moving := map[string]string{}
	if successors, _ := in.choice.pkg.Successors(subscription.Spec.Channel, entry); len(successors) > 0 && in.request.Wait {
		moving[in.request.Package] = entry.Name
	}
	if olm.IntendedApproval(subscription) == v1alpha1.ApprovalAutomatic && !in.request.Version.IsZero() {
		in.plan.Note(warnOfDrift(entry.Version.String()))
	}
	return in.finish(subscription, entry.Name, in.choice.csv, scope, moving)
}

// finish plans the wait, the operands and the lasting approval policy, in that order.
func (in *installation) finish(subscription *v1alpha1.Subscription, name string, csv *v1alpha1.ClusterServiceVersion, scope olm.Scope, moving map[string]string) error {
	// Also when an earlier run gave the approval, a failure from here on leaves the operator in place.
	in.plan.Add(in.mover.awaitCurrent(name, in.request.Wait).Committing())
	in.plan.Finish(in.mover.conclude(outcomeInstalled))
	if err := in.planOperands(csv, scope); err != nil {
		return err
	}
	if olm.IntendedApproval(subscription) == v1alpha1.ApprovalAutomatic {
		back := &handOver{session: in.mover.session, before: in.state, packages: []string{in.request.Package}, moving: moving}
		if olm.IsHeld(subscription) {
			back.held = append(back.held, subscription)
		}
		back.addTo(in.plan)
	}
	return nil
}
