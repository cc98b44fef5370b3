package controlplane

import (
	"context"
	"net"
	"os"
	"strings"

	"github.com/kubectl-operator/kubectl-operator/test/cluster/sandbox"
)

const (
	apiPort    = "6443"
	apiAddress = sandbox.NodeIP + ":" + apiPort
	etcdURL    = "http://127.0.0.1:2379"
)

// auditPolicy logs each request once, on arrival, except the cluster's own.
const auditPolicy = `apiVersion: audit.k8s.io/v1
kind: Policy
omitStages: [ResponseStarted, ResponseComplete]
rules:
- level: None
  users: ["` + systemUser + `", "system:apiserver"]
- level: Metadata
`

// controllers leaves out node lifecycle, which would evict the stand-in node's
// pods, and whatever would only burn CPU here.
var controllers = []string{
	"clusterrole-aggregation", "daemonset", "deployment", "endpoint", "endpointslice", "garbagecollector",
	"job", "namespace", "replicaset", "resourcequota", "root-ca-cert-publisher", "serviceaccount",
	"serviceaccount-token", "statefulset", "ttl-after-finished",
}

func (c *controlPlane) startAPIServer(ctx context.Context) error {
	err := c.start(ctx, "etcd", c.Tools.Etcd,
		"--data-dir="+stateDir+"/etcd", "--unsafe-no-fsync", "--log-level=warn",
		"--listen-client-urls="+etcdURL, "--advertise-client-urls="+etcdURL, "--listen-peer-urls=http://127.0.0.1:2380")
	if err != nil {
		return err
	}
	const policyFile = stateDir + "/audit-policy.yaml"
	if err := os.WriteFile(policyFile, []byte(auditPolicy), 0o600); err != nil {
		return err
	}
	err = c.start(ctx, "kube-apiserver", c.Tools.APIServer,
		"--etcd-servers="+etcdURL,
		"--bind-address="+sandbox.NodeIP, "--advertise-address="+sandbox.NodeIP, "--secure-port="+apiPort,
		"--tls-cert-file="+servingCert, "--tls-private-key-file="+servingKey,
		"--service-cluster-ip-range="+sandbox.ServiceRange,
		"--token-auth-file="+tokenFile, "--client-ca-file="+caCert, "--authorization-mode=RBAC",
		"--service-account-issuer=https://kubernetes.default.svc",
		"--service-account-key-file="+servingKey, "--service-account-signing-key-file="+servingKey,
		"--enable-admission-plugins=OwnerReferencesPermissionEnforcement",
		"--disable-admission-plugins=TaintNodesByCondition",
		"--kubelet-preferred-address-types=InternalIP",
		"--audit-policy-file="+policyFile, "--audit-log-path="+c.Log("audit"),
		// The rest serves the aggregated PackageManifest API.
		"--proxy-client-cert-file="+servingCert, "--proxy-client-key-file="+servingKey,
		"--requestheader-client-ca-file="+caCert, "--requestheader-allowed-names="+servingName,
		"--requestheader-username-headers=X-Remote-User", "--requestheader-group-headers=X-Remote-Group",
		"--requestheader-extra-headers-prefix=X-Remote-Extra-")
	if err != nil {
		return err
	}
	return c.await(ctx, "kube-apiserver", func() error { return c.get(ctx, "/readyz") })
}

// superviseControllerManager starts it anew for each connection to RestartSocket.
func (c *controlPlane) superviseControllerManager(ctx context.Context) error {
	listener, err := net.Listen("unix", c.RestartSocket())
	if err != nil {
		return err
	}
	go func() {
		for {
			running, stop := context.WithCancel(ctx)
			if err := c.startControllerManager(running); err != nil {
				c.fail(err)
			}
			request, err := listener.Accept()
			stop()
			if err != nil {
				c.fail(err)
				return
			}
			request.Close()
		}
	}()
	return nil
}

func (c *controlPlane) startControllerManager(ctx context.Context) error {
	return c.start(ctx, "kube-controller-manager", c.Tools.ControllerManager,
		"--kubeconfig="+systemKubeconfig, "--leader-elect=false", "--secure-port=0",
		"--controllers="+strings.Join(controllers, ","),
		"--service-account-private-key-file="+servingKey, "--root-ca-file="+caCert,
		"--kube-api-qps=200", "--kube-api-burst=400")
}

func (c *controlPlane) get(ctx context.Context, path string) error {
	return c.clientset.Discovery().RESTClient().Get().AbsPath(path).MaxRetries(0).Do(ctx).Error()
}
