package catalog

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/klauspost/compress/gzhttp"
	ocv1 "github.com/operator-framework/operator-controller/api/v1"
	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/intstr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/kubectl-operator/kubectl-operator/internal/advice"
	"github.com/kubectl-operator/kubectl-operator/internal/kube"
)

const (
	catalogdService = "catalogd-service"
	httpsPort       = 443
	// Upstream's CA is in a Secret that catalogd mounts, and OpenShift's in a ConfigMap.
	secretCAKey    = "ca.crt"
	openShiftCA    = "openshift-service-ca.crt"
	openShiftCAKey = "service-ca.crt"
)

// A service is catalogd's Service, with what it takes to stand in for the cluster's network.
type service struct {
	cluster *kube.Cluster
	host    string
	port    intstr.IntOrString
	pods    []*corev1.Pod
	roots   *x509.CertPool
}

// addressOf returns the Service that serves a catalog, and the path of its content.
func addressOf(c *ocv1.ClusterCatalog, namespace string) (at Ref, path string, err error) {
	base, err := url.Parse(c.Status.URLs.Base)
	if err != nil {
		return at, "", fmt.Errorf("its address is malformed: %w", err)
	}
	at = Ref{Namespace: namespace, Name: catalogdService}
	if parts := strings.Split(base.Hostname(), "."); len(parts) > 2 && parts[2] == "svc" {
		at = Ref{Namespace: cmp.Or(namespace, parts[1]), Name: parts[0]}
	}
	if at.Namespace == "" {
		return at, "", advice.Errorf("its address, %s, names no Service", base).Try("Say where catalogd runs with --catalogd-namespace.")
	}
	return at, base.JoinPath("api/v1/all").Path, nil
}

func findService(ctx context.Context, cluster *kube.Cluster, at Ref) (*service, error) {
	var object *corev1.Service
	var pods []*corev1.Pod
	var serviceCA *corev1.ConfigMap
	var serviceCAErr error
	var group errgroup.Group
	group.Go(func() (err error) {
		object, err = kube.Get[corev1.Service](ctx, cluster, at.Namespace, at.Name)
		return err
	})
	group.Go(func() (err error) {
		pods, err = kube.List[corev1.Pod](ctx, cluster, client.InNamespace(at.Namespace))
		return err
	})
	serviceCA, serviceCAErr = kube.Get[corev1.ConfigMap](ctx, cluster, at.Namespace, openShiftCA)
	if err := group.Wait(); err != nil {
		return nil, fmt.Errorf("find catalogd: %w", err)
	}
	if object == nil {
		return nil, advice.Errorf("there is no Service %s", at).Try("Say where catalogd runs with --catalogd-namespace.")
	}
	s := &service{cluster: cluster, host: at.Name + "." + at.Namespace + ".svc", roots: x509.NewCertPool()}
	port := slices.IndexFunc(object.Spec.Ports, func(p corev1.ServicePort) bool { return p.Port == httpsPort })
	if port < 0 || len(object.Spec.Selector) == 0 {
		return nil, fmt.Errorf("the Service %s leads to no pods on port %d", at, httpsPort)
	}
	s.port = object.Spec.Ports[port].TargetPort
	s.pods = slices.DeleteFunc(pods, func(pod *corev1.Pod) bool {
		return !kube.IsReady(pod) || !labels.SelectorFromSet(object.Spec.Selector).Matches(labels.Set(pod.Labels))
	})
	if len(s.pods) == 0 {
		return nil, advice.Errorf("no pod of catalogd is ready").Try("See why.", advice.Kubectl("get", "pods", "-n", at.Namespace))
	}
	trusted := serviceCA != nil && s.roots.AppendCertsFromPEM([]byte(serviceCA.Data[openShiftCAKey]))
	mounted, secretErr := s.trustMountedCAs(ctx)
	if !trusted && !mounted {
		why := cmp.Or(secretErr, serviceCAErr, fmt.Errorf("it is neither in a Secret that its pods mount, as %s, nor in the ConfigMap %s", secretCAKey, openShiftCA))
		return nil, fmt.Errorf("find the CA of catalogd in namespace %s: %w", at.Namespace, why)
	}
	return s, nil
}

// trustMountedCAs reads only the Secrets of which a pod mounts the CA, so OpenShift's private key is left alone.
func (s *service) trustMountedCAs(ctx context.Context) (found bool, failure error) {
	read := map[string]bool{}
	for _, pod := range s.pods {
		for _, volume := range pod.Spec.Volumes {
			source := volume.Secret
			if source == nil || read[source.SecretName] ||
				(len(source.Items) > 0 && !slices.ContainsFunc(source.Items, func(item corev1.KeyToPath) bool { return item.Key == secretCAKey })) {
				continue
			}
			read[source.SecretName] = true
			secret, err := kube.Get[corev1.Secret](ctx, s.cluster, pod.Namespace, source.SecretName)
			failure = cmp.Or(failure, err)
			if secret != nil && s.roots.AppendCertsFromPEM(secret.Data[secretCAKey]) {
				found = true
			}
		}
	}
	return found, failure
}

// replicaPatience keeps a replica on a dead node from hiding the leader.
const replicaPatience = 20 * time.Second

// get asks one replica after another. Only the leader has content: the others answer 404, or do not listen.
func (s *service) get(ctx context.Context, path string) (io.ReadCloser, error) {
	var answers []string
	for _, pod := range s.pods {
		body, err := s.getFrom(ctx, pod, path)
		switch {
		case err == nil:
			return body, nil
		case errors.As(err, new(*tls.CertificateVerificationError)):
			return nil, fmt.Errorf("pod %s cannot prove that it is %s: %w", pod.Name, s.host, err)
		case ctx.Err() != nil || apierrors.IsForbidden(err) || apierrors.IsUnauthorized(err):
			return nil, err
		}
		// Not wrapped: a pod that is gone must not pass for an API that is not served.
		answers = append(answers, fmt.Sprintf("%s: %v", pod.Name, err))
	}
	return nil, transientError{fmt.Errorf("no pod of catalogd serves it (%s)", strings.Join(answers, "; "))}
}

func (s *service) getFrom(ctx context.Context, pod *corev1.Pod, path string) (io.ReadCloser, error) {
	transport := &http.Transport{
		DialContext: func(context.Context, string, string) (net.Conn, error) {
			ctx, cancel := context.WithTimeoutCause(ctx, replicaPatience, errors.New("no answer"))
			defer cancel()
			return s.cluster.DialPod(ctx, pod, s.portOf(pod))
		},
		TLSHandshakeTimeout: replicaPatience, ResponseHeaderTimeout: replicaPatience,
		TLSClientConfig:   &tls.Config{RootCAs: s.roots, MinVersion: tls.VersionTLS12},
		DisableKeepAlives: true,
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, (&url.URL{Scheme: "https", Host: s.host, Path: path}).String(), nil)
	if err != nil {
		return nil, err
	}
	response, err := gzhttp.Transport(transport).RoundTrip(request)
	if err != nil {
		return nil, err
	}
	if response.StatusCode != http.StatusOK {
		_ = response.Body.Close()
		return nil, errors.New(response.Status)
	}
	return response.Body, nil
}

func (s *service) portOf(pod *corev1.Pod) int {
	for _, container := range pod.Spec.Containers {
		for _, port := range container.Ports {
			if s.port.Type == intstr.String && port.Name == s.port.StrVal {
				return int(port.ContainerPort)
			}
		}
	}
	return s.port.IntValue()
}
