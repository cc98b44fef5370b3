package controlplane

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	"github.com/kubectl-operator/kubectl-operator/test/cluster/node"
	"github.com/kubectl-operator/kubectl-operator/test/cluster/sandbox"
	"github.com/kubectl-operator/kubectl-operator/test/internal/pki"
)

// Files on the sandbox's own /run, which vanishes with it.
const (
	stateDir          = "/run/cluster"
	caCert            = stateDir + "/ca.crt"
	servingCert       = stateDir + "/serving.crt"
	servingKey        = stateDir + "/serving.key"
	tokenFile         = stateDir + "/tokens.csv"
	systemKubeconfig  = stateDir + "/kubeconfig"
	serviceAccountDir = node.ServiceAccountDir
)

const (
	// systemUser is every part of the cluster itself.
	systemUser = "system:test-cluster"
	// servingName is also how the API server introduces itself as a proxy.
	servingName = "test-cluster"
)

func (c *controlPlane) writeCredentials(context.Context) error {
	authority, err := pki.NewAuthority("test-cluster-ca")
	if err != nil {
		return err
	}
	// All servers share one key pair.
	cert, key, err := authority.Issue(servingName, "127.0.0.1", sandbox.NodeIP, "localhost", "*."+OLMNamespace+".svc")
	if err != nil {
		return err
	}
	c.ca = authority.PEM
	adminToken, systemToken := rand.Text(), rand.Text()
	tokens := fmt.Sprintf("%s,%s,1,system:masters\n%s,%s,2,system:masters\n", adminToken, AdminUser, systemToken, systemUser)
	for path, content := range map[string][]byte{
		caCert:                           c.ca,
		servingCert:                      cert,
		servingKey:                       key,
		tokenFile:                        []byte(tokens),
		serviceAccountDir + "/ca.crt":    c.ca,
		serviceAccountDir + "/token":     []byte(systemToken),
		serviceAccountDir + "/namespace": []byte(OLMNamespace),
	} {
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			return err
		}
		if err := os.WriteFile(path, content, 0o600); err != nil {
			return err
		}
	}
	return errors.Join(
		c.writeKubeconfig(systemKubeconfig, apiAddress, systemUser, systemToken),
		c.writeKubeconfig(c.Kubeconfig(), c.APIServer, AdminUser, adminToken),
	)
}

func (c *controlPlane) writeKubeconfig(path, server, user, token string) error {
	const name = "test-cluster"
	return clientcmd.WriteToFile(clientcmdapi.Config{
		Clusters:       map[string]*clientcmdapi.Cluster{name: {Server: "https://" + server, CertificateAuthorityData: c.ca}},
		AuthInfos:      map[string]*clientcmdapi.AuthInfo{user: {Token: token}},
		Contexts:       map[string]*clientcmdapi.Context{name: {Cluster: name, AuthInfo: user, Namespace: "default"}},
		CurrentContext: name,
	}, path)
}
