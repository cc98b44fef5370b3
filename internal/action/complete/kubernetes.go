package complete

import (
	"context"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/kubectl-operator/kubectl-operator/internal/kube"
)

// Entries of the kubeconfig.
var (
	Contexts = inKubeconfig(func(config clientcmdapi.Config) map[string]*clientcmdapi.Context { return config.Contexts })
	Clusters = inKubeconfig(func(config clientcmdapi.Config) map[string]*clientcmdapi.Cluster { return config.Clusters })
	Users    = inKubeconfig(func(config clientcmdapi.Config) map[string]*clientcmdapi.AuthInfo { return config.AuthInfos })
)

// Objects of Kubernetes itself.
var (
	Namespaces = objects(corev1.SchemeGroupVersion.WithKind("Namespace"))
	Secrets    = objects(corev1.SchemeGroupVersion.WithKind("Secret"))
)

func inKubeconfig[T any](entries func(clientcmdapi.Config) map[string]T) Source {
	return func(_ context.Context, line Line) ([]string, error) {
		config, err := line.Connection.ToRawKubeConfigLoader().RawConfig()
		return slices.Sorted(maps.Keys(entries(config))), err
	}
}

// objects names the objects of a kind.
func objects(kind schema.GroupVersionKind) Source {
	return inMetadata(kind, func(object metav1.ObjectMeta) []string { return []string{object.Name} })
}

// labelsOf completes a selector with the labels that objects of a kind have.
func labelsOf(kind schema.GroupVersionKind) Source {
	return Several(inMetadata(kind, func(object metav1.ObjectMeta) (pairs []string) {
		for key, value := range object.Labels {
			pairs = append(pairs, key+"="+value)
		}
		return pairs
	}))
}

func inMetadata(kind schema.GroupVersionKind, wordsOf func(metav1.ObjectMeta) []string) Source {
	return onCluster(func(ctx context.Context, cluster *kube.Cluster, _ Line) ([]string, error) {
		var list metav1.PartialObjectMetadataList
		list.SetGroupVersionKind(kind.GroupVersion().WithKind(kind.Kind + "List"))
		err := cluster.List(ctx, &list, client.InNamespace(cluster.Namespace))
		var words []string
		for _, object := range list.Items {
			words = append(words, wordsOf(object.ObjectMeta)...)
		}
		slices.Sort(words)
		return words, err
	})
}
