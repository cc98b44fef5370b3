package olmv1

import (
	"context"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/kubectl-operator/kubectl-operator/test/cluster/controlplane"
)

const caKey = "ca.crt"

// Layout is where a distribution puts catalogd and its certificates.
type Layout struct {
	Namespace string
	secret    string
	// configMap, if set, holds the CA in place of the Secret.
	configMap string
}

// The layouts in use.
var (
	Upstream  = Layout{Namespace: Namespace}
	OpenShift = Layout{Namespace: "openshift-catalogd", secret: "catalogserver-cert", configMap: "openshift-service-ca.crt"}
)

// MoveCatalogd installs catalogd anew, and leaves nothing of it where it was.
func (i *Installation) MoveCatalogd(ctx context.Context, to Layout) error {
	if err := i.delete(ctx, i.catalogd); err != nil {
		return err
	}
	if err := i.loadCatalogd(to); err != nil {
		return err
	}
	if err := i.create(ctx, i.catalogd); err != nil {
		return err
	}
	return i.awaitRollout(ctx, i.Deployment(controlplane.Catalogd))
}

func (i *Installation) loadCatalogd(layout Layout) error {
	replacements := []string{Namespace, layout.Namespace}
	if layout.secret != "" {
		// Upstream takes the CAs of registries from that Secret, which here has none.
		replacements = append(replacements, "catalogd-service-cert-git-version", layout.secret, "--pull-cas-dir=/var/ca-certs", "--pull-cas-dir=")
	}
	manifests, err := read(i.releases.Catalogd, standard, replacements...)
	if err != nil {
		return err
	}
	i.layout = layout
	if i.catalogd, err = i.adapt(named(manifests, layout.Namespace, "catalogd")); err != nil || layout.configMap == "" {
		return err
	}
	secret := slices.IndexFunc(i.catalogd, func(object client.Object) bool { return object.GetName() == layout.secret })
	delete(i.catalogd[secret].(*corev1.Secret).Data, caKey)
	i.catalogd = slices.Insert(i.catalogd, secret, client.Object(&corev1.ConfigMap{
		ObjectMeta: metav1.ObjectMeta{Namespace: layout.Namespace, Name: layout.configMap},
		Data:       map[string]string{"service-ca.crt": string(i.authority.PEM)},
	}))
	return nil
}
