package controlplane

import (
	"context"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"time"

	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	"k8s.io/client-go/util/keyutil"

	"github.com/kubectl-operator/kubectl-operator/test/cluster/sandbox"
)

// Files on the sandbox's own /run, which vanishes with it.
const (
	stateDir          = "/run/cluster"
	caCert            = stateDir + "/ca.crt"
	servingCert       = stateDir + "/serving.crt"
	servingKey        = stateDir + "/serving.key"
	tokenFile         = stateDir + "/tokens.csv"
	systemKubeconfig  = stateDir + "/kubeconfig"
	serviceAccountDir = "/run/secrets/kubernetes.io/serviceaccount"
)

const (
	// systemUser is every part of the cluster itself.
	systemUser = "system:test-cluster"
	// servingName is also how the API server introduces itself as a proxy.
	servingName = "test-cluster"
)

func (c *controlPlane) writeCredentials(context.Context) error {
	ca, cert, key, err := newCertificates()
	if err != nil {
		return err
	}
	c.ca = ca
	adminToken, systemToken := rand.Text(), rand.Text()
	tokens := fmt.Sprintf("%s,%s,1,system:masters\n%s,%s,2,system:masters\n", adminToken, AdminUser, systemToken, systemUser)
	for path, content := range map[string][]byte{
		caCert:                           ca,
		servingCert:                      cert,
		servingKey:                       key,
		tokenFile:                        []byte(tokens),
		serviceAccountDir + "/ca.crt":    ca,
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

// newCertificates returns, as PEM, a CA and the one key pair that all servers share.
func newCertificates() (ca, cert, key []byte, err error) {
	from, until := time.Now().Add(-time.Hour), time.Now().AddDate(1, 0, 0)
	authority := &x509.Certificate{
		Subject: pkix.Name{CommonName: "test-cluster-ca"}, NotBefore: from, NotAfter: until,
		IsCA: true, BasicConstraintsValid: true, KeyUsage: x509.KeyUsageCertSign,
	}
	server := &x509.Certificate{
		Subject: pkix.Name{CommonName: servingName}, NotBefore: from, NotAfter: until,
		KeyUsage:    x509.KeyUsageDigitalSignature,
		ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth, x509.ExtKeyUsageClientAuth},
		IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1), net.ParseIP(sandbox.NodeIP)},
		DNSNames:    []string{"localhost", "*." + OLMNamespace + ".svc"},
	}
	caKey, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return nil, nil, nil, err
	}
	serverKey, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return nil, nil, nil, err
	}
	sign := func(template *x509.Certificate, subject *ecdsa.PrivateKey) ([]byte, error) {
		der, err := x509.CreateCertificate(rand.Reader, template, authority, subject.Public(), caKey)
		return pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der}), err
	}
	ca, caErr := sign(authority, caKey)
	cert, certErr := sign(server, serverKey)
	key, keyErr := keyutil.MarshalPrivateKeyToPEM(serverKey)
	return ca, cert, key, errors.Join(caErr, certErr, keyErr)
}
