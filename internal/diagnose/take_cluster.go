package diagnose

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	operatorsv1 "github.com/operator-framework/api/pkg/operators/v1"
	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/kubectl-operator/kubectl-operator/internal/kube"
	"github.com/kubectl-operator/kubectl-operator/internal/olm"
)

func (t *taker) readOLM(ctx context.Context) error {
	deployments, err := kube.List[appsv1.Deployment](ctx, t.client, labelled(fmt.Sprintf("app in (%s, %s)", olmOperator, catalogOperator)))
	for _, deployment := range only(deployments, func(d *appsv1.Deployment) bool { return d.Name == d.Labels["app"] }) {
		t.OLM.Deployments = append(t.OLM.Deployments, trimDeployment(deployment))
		if deployment.Name == catalogOperator {
			t.OLM.GlobalNamespace = cmp.Or(namespaceFlag(deployment), deployment.Namespace)
		}
	}
	if err != nil {
		return err
	}
	return t.readOutages(ctx)
}

// readOutages reads the pods of OLM's Deployments that are down. They only add detail, so they may be forbidden.
func (t *taker) readOutages(ctx context.Context) error {
	for _, down := range only(t.OLM.Deployments, isDown) {
		pods, err := kube.List[corev1.Pod](ctx, t.client, client.InNamespace(down.Namespace))
		if err := unlessForbidden(err); err != nil {
			return err
		}
		t.OLM.Pods = append(t.OLM.Pods, mapped(podsOf(down, pods), trimPod)...)
	}
	return nil
}

// namespaceFlag returns the global namespace that the catalog operator was started with, or "".
func namespaceFlag(deployment *appsv1.Deployment) string {
	for _, container := range deployment.Spec.Template.Spec.Containers {
		words := strings.Fields(strings.ReplaceAll(strings.Join(slices.Concat(container.Command, container.Args), " "), "=", " "))
		for i := 1; i < len(words); i++ {
			if strings.TrimLeft(words[i-1], "-") == "namespace" && kube.ValidateNamespace(words[i]) == nil {
				return words[i]
			}
		}
	}
	return ""
}

// readPods must list all pods, since OLM gives an operator's no label.
func (t *taker) readPods(ctx context.Context) error {
	pods, err := kube.List[corev1.Pod](ctx, t.client, t.in, unfinished)
	owners := sets.New(mapped(t.Deployments, func(d *appsv1.Deployment) types.NamespacedName { return client.ObjectKeyFromObject(d) })...)
	t.Pods = mapped(only(pods, func(pod *corev1.Pod) bool { return owners.Has(deploymentOf(pod)) }), trimPod)
	return err
}

func (t *taker) readAPIServices(ctx context.Context) error {
	type apiService struct {
		Metadata metav1.ObjectMeta `json:"metadata"`
		Spec     struct {
			Service kube.Ref `json:"service"`
		} `json:"spec"`
		Status struct {
			Conditions []metav1.Condition `json:"conditions"`
		} `json:"status"`
	}
	services, err := listAs[apiService](ctx, t.client, schema.GroupVersionKind{Group: "apiregistration.k8s.io", Version: "v1", Kind: "APIService"})
	for _, api := range services {
		if available := meta.FindStatusCondition(api.Status.Conditions, "Available"); available != nil && available.Status == metav1.ConditionFalse {
			api.Spec.Service.Kind = "Service"
			t.DeadAPIServices = append(t.DeadAPIServices, APIService{
				Name: api.Metadata.Name, Service: api.Spec.Service, Since: available.LastTransitionTime.UTC(), Message: available.Reason + ": " + available.Message,
			})
		}
	}
	return err
}

func (t *taker) readNamespaces(ctx context.Context) error {
	if t.Name == "" {
		return listInto(t.client, &t.TerminatingNamespaces, trimNamespace, client.MatchingFields{"status.phase": string(corev1.NamespaceTerminating)})(ctx)
	}
	namespace, err := kube.Get[corev1.Namespace](ctx, t.client, "", t.Name)
	if namespace != nil && namespace.DeletionTimestamp != nil {
		t.TerminatingNamespaces = []*corev1.Namespace{trimNamespace(namespace)}
	}
	return err
}

func (t *taker) readCRDs(ctx context.Context) error {
	crds, err := listMetadata(ctx, t.client, apiextensionsv1.SchemeGroupVersion.WithKind("CustomResourceDefinition"))
	for _, crd := range crds {
		if crd.DeletionTimestamp != nil {
			t.TerminatingCRDs = append(t.TerminatingCRDs, new(trimMeta(crd.ObjectMeta)))
		}
	}
	return err
}

func (t *taker) readLeftovers(ctx context.Context) error {
	trackers, err := kube.List[operatorsv1.Operator](ctx, t.client)
	installed := sets.New[string]()
	for _, namespace := range t.Split() {
		for _, operator := range namespace.Operators() {
			installed.Insert(olm.OperatorName(operator.Package, operator.Namespace))
		}
	}
	for _, tracker := range trackers {
		pkg, namespace := splitOperatorName(tracker.Name)
		components := componentsOf(tracker)
		// A Subscription that was pointed at another package keeps its first label.
		subscribed := slices.ContainsFunc(components, func(ref kube.Ref) bool { return ref.Kind == v1alpha1.SubscriptionKind })
		if t.covers(namespace) && !installed.Has(tracker.Name) && len(components) > 0 && !subscribed {
			t.Leftovers = append(t.Leftovers, Leftover{Package: pkg, Namespace: namespace, Components: components})
		}
	}
	return err
}

func componentsOf(tracker *operatorsv1.Operator) (components []kube.Ref) {
	if tracker.Status.Components == nil {
		return nil
	}
	for _, ref := range tracker.Status.Components.Refs {
		if ref.ObjectReference != nil {
			components = append(components, kube.Ref{Kind: ref.Kind, Namespace: ref.Namespace, Name: ref.Name})
		}
	}
	return components
}

// readCopies looks at the names of copied CSVs, and only if a Subscription's CSV is not among the originals.
func (t *taker) readCopies(ctx context.Context) error {
	lost := sets.New[types.NamespacedName]()
	for _, subscription := range only(t.Subscriptions, func(sub *v1alpha1.Subscription) bool { return sub.Status.InstalledCSV != "" }) {
		lost.Insert(types.NamespacedName{Namespace: subscription.Namespace, Name: subscription.Status.InstalledCSV})
	}
	for _, csv := range t.CSVs {
		lost.Delete(client.ObjectKeyFromObject(csv))
	}
	if len(lost) == 0 {
		return nil
	}
	copies, err := listMetadata(ctx, t.client, v1alpha1.SchemeGroupVersion.WithKind(v1alpha1.ClusterServiceVersionKind), t.in, labelled(v1alpha1.CopiedLabelKey))
	for _, copied := range copies {
		if lost.Has(client.ObjectKeyFromObject(&copied)) {
			t.Copies = append(t.Copies, Copy{Namespace: copied.Namespace, Name: copied.Name, From: copied.Labels[v1alpha1.CopiedLabelKey]})
		}
	}
	return err
}

func (t *taker) readOpenShift(ctx context.Context) error {
	version := kube.Blank(schema.GroupVersionKind{Group: "config.openshift.io", Version: "v1", Kind: "ClusterVersion"})
	err := t.client.Get(ctx, client.ObjectKey{Name: "version"}, version)
	if kube.IsNotServed(err) {
		return nil
	}
	t.OLM.OpenShift, _, _ = unstructured.NestedString(version.Object, "status", "desired", "version")
	return err
}
