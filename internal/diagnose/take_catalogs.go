package diagnose

import (
	"cmp"
	"context"
	"slices"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/kubectl-operator/kubectl-operator/internal/advice"
	"github.com/kubectl-operator/kubectl-operator/internal/kube"
	"github.com/kubectl-operator/kubectl-operator/internal/olm"
	"github.com/kubectl-operator/kubectl-operator/internal/packagesv1"
)

// globalNamespaceOf finds the global namespace among the catalogs that OLM reports on, which even a tenant can see.
func globalNamespaceOf(subscriptions []*v1alpha1.Subscription) string {
	for _, subscription := range subscriptions {
		for _, health := range subscription.Status.CatalogHealth {
			if ref := health.CatalogSourceRef; ref != nil && ref.Namespace != subscription.Namespace {
				return ref.Namespace
			}
		}
	}
	return ""
}

// readCatalogs avoids the API's Go type, which panics on an empty updateStrategy.
func (t *taker) readCatalogs(ctx context.Context, in client.InNamespace) error {
	type catalogSource struct {
		Metadata metav1.ObjectMeta `json:"metadata"`
		Spec     struct {
			Image   string `json:"image"`
			Address string `json:"address"`
		} `json:"spec"`
		Status v1alpha1.CatalogSourceStatus `json:"status"`
	}
	sources, err := listAs[catalogSource](ctx, t.client, v1alpha1.SchemeGroupVersion.WithKind(v1alpha1.CatalogSourceKind), in)
	for _, source := range sources {
		state := Catalog{
			Namespace: source.Metadata.Namespace, Name: source.Metadata.Name, Created: source.Metadata.CreationTimestamp.UTC(),
			Source: cmp.Or(source.Spec.Address, source.Spec.Image), Reason: source.Status.Reason, Message: source.Status.Message,
		}
		if connection := source.Status.GRPCConnectionState; connection != nil {
			state.State, state.Connected = connection.LastObservedState, connection.LastConnectTime.UTC()
		}
		t.Catalogs = append(t.Catalogs, state)
	}
	return err
}

func (t *taker) readOffers(ctx context.Context) error {
	manifests, err := kube.List[packagesv1.PackageManifest](ctx, t.client, t.in)
	subscribed, unresolved := sets.New[string](), sets.New[string]()
	for _, subscription := range t.Subscriptions {
		subscribed.Insert(subscription.Spec.Package)
		if subscription.Status.CurrentCSV == "" {
			unresolved.Insert(subscription.Spec.Package)
		}
	}
	misspellings := sets.List(unresolved)
	for _, manifest := range manifests {
		meant := slices.ContainsFunc(misspellings, func(typed string) bool { return advice.DidYouMean(typed, []string{manifest.Name}) != "" })
		if !subscribed.Has(manifest.Name) && !meant {
			continue
		}
		t.Offers = append(t.Offers, Offer{
			Package: manifest.Name, Catalog: manifest.Status.CatalogSource, CatalogNamespace: manifest.Status.CatalogSourceNamespace,
			DefaultChannel: manifest.Status.DefaultChannel,
			Channels: mapped(manifest.Status.Channels, func(channel packagesv1.PackageChannel) Channel {
				return Channel{Name: channel.Name, Head: channel.CurrentCSV, Entries: mapped(channel.Entries, func(e packagesv1.ChannelEntry) string { return e.Name })}
			}),
		})
	}
	return err
}

func (t *taker) readUnpackJobs(ctx context.Context, in client.InNamespace) error {
	err := listInto(t.client, &t.UnpackJobs, trimJob, in, labelled(olm.UnpackLabel))(ctx)
	t.UnpackJobs = only(t.UnpackJobs, func(job *batchv1.Job) bool { return job.Status.Succeeded == 0 })
	return err
}

// unpackJobName matches the hash that OLM names an unpack Job after.
var unpackJobName = pattern(`^[0-9a-f]{58}`)

// readRefusals reads Events, since a Job's status does not say why it has no pod.
func (t *taker) readRefusals(ctx context.Context, in client.InNamespace) error {
	events, err := kube.List[corev1.Event](ctx, t.client, in, client.MatchingFields{"reason": "FailedCreate", "involvedObject.kind": "Job"})
	for _, event := range events {
		if unpackJobName().MatchString(event.InvolvedObject.Name) {
			if t.Refusals == nil {
				t.Refusals = map[types.UID]string{}
			}
			t.Refusals[event.InvolvedObject.UID] = event.Message
		}
	}
	return err
}
