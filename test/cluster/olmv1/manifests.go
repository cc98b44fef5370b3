package olmv1

import (
	"encoding/base64"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/kubectl-operator/kubectl-operator/test/cluster/tools"
	"github.com/kubectl-operator/kubectl-operator/test/internal/manifest"
)

// PartAnnotation is on every object of the installation.
const PartAnnotation = "olm.operatorframework.io/feature-set"

const (
	standard     = "standard"
	experimental = "experimental"
)

// read returns a release's manifests as its publication stamps them, after
// replacing pairs of old and new text.
func read(release tools.Release, featureSet string, replacements ...string) ([]*unstructured.Unstructured, error) {
	content, err := os.ReadFile(filepath.Join(release.Manifests, featureSet+".yaml"))
	if err != nil {
		return nil, err
	}
	stamp := strings.NewReplacer(append(replacements, "git-version", release.Version, ":devel", ":"+release.Version)...)
	return manifest.Parse(stamp.Replace(string(content)))
}

// named keeps the objects that have one of the words in their name.
func named(objects []*unstructured.Unstructured, words ...string) []*unstructured.Unstructured {
	return slices.DeleteFunc(slices.Clone(objects), func(object *unstructured.Unstructured) bool {
		return !slices.ContainsFunc(words, func(word string) bool { return strings.Contains(object.GetName(), word) })
	})
}

// adapt does cert-manager's part, and puts the Deployment last, behind all it needs.
func (i *Installation) adapt(manifests []*unstructured.Unstructured) (objects []client.Object, err error) {
	var deployments []client.Object
	for _, object := range manifests {
		switch object.GetKind() {
		case "Certificate":
			secret, err := i.issue(object)
			if err != nil {
				return nil, err
			}
			objects = append(objects, secret)
		case "MutatingWebhookConfiguration":
			webhook := object.Object["webhooks"].([]any)[0].(map[string]any)
			err = errors.Join(err, unstructured.SetNestedField(webhook, base64.StdEncoding.EncodeToString(i.authority.PEM), "clientConfig", "caBundle"))
			objects = append(objects, object)
		case "Deployment":
			// A pod that starts beside the leader would try for the Lease only twice a minute.
			err = errors.Join(err, unstructured.SetNestedStringMap(object.Object, map[string]string{"type": string(appsv1.RecreateDeploymentStrategyType)}, "spec", "strategy"))
			unstructured.RemoveNestedField(object.Object, "spec", "minReadySeconds")
			deployments = append(deployments, object)
		default:
			objects = append(objects, object)
		}
	}
	return append(objects, deployments...), err
}

func (i *Installation) issue(certificate *unstructured.Unstructured) (*corev1.Secret, error) {
	name, _, _ := unstructured.NestedString(certificate.Object, "spec", "secretName")
	hosts, _, _ := unstructured.NestedStringSlice(certificate.Object, "spec", "dnsNames")
	cert, key, err := i.authority.Issue(certificate.GetName(), hosts...)
	return &corev1.Secret{
		ObjectMeta: metav1.ObjectMeta{Namespace: certificate.GetNamespace(), Name: name},
		Type:       corev1.SecretTypeTLS,
		Data:       map[string][]byte{corev1.TLSCertKey: cert, corev1.TLSPrivateKeyKey: key, caKey: i.authority.PEM},
	}, err
}
