// Package pki makes the certificates of the test cluster.
package pki

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"net"
	"time"

	"k8s.io/client-go/util/keyutil"
)

// Authority is a self-signed CA.
type Authority struct {
	// PEM is its certificate.
	PEM []byte

	template *x509.Certificate
	key      *ecdsa.PrivateKey
}

// NewAuthority makes a CA with a key of its own.
func NewAuthority(name string) (a *Authority, err error) {
	a = &Authority{template: template(name)}
	a.template.IsCA, a.template.BasicConstraintsValid, a.template.KeyUsage = true, true, x509.KeyUsageCertSign
	if a.key, err = ecdsa.GenerateKey(elliptic.P256(), rand.Reader); err != nil {
		return nil, err
	}
	a.PEM, err = a.sign(a.template, a.key)
	return a, err
}

// Issue returns, as PEM, a key pair for servers and clients. Hosts are names or addresses.
func (a *Authority) Issue(name string, hosts ...string) (cert, key []byte, err error) {
	subject := template(name)
	subject.KeyUsage = x509.KeyUsageDigitalSignature
	subject.ExtKeyUsage = []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth, x509.ExtKeyUsageClientAuth}
	for _, host := range hosts {
		if ip := net.ParseIP(host); ip != nil {
			subject.IPAddresses = append(subject.IPAddresses, ip)
		} else {
			subject.DNSNames = append(subject.DNSNames, host)
		}
	}
	private, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return nil, nil, err
	}
	if cert, err = a.sign(subject, private); err != nil {
		return nil, nil, err
	}
	key, err = keyutil.MarshalPrivateKeyToPEM(private)
	return cert, key, err
}

func (a *Authority) sign(subject *x509.Certificate, key *ecdsa.PrivateKey) ([]byte, error) {
	der, err := x509.CreateCertificate(rand.Reader, subject, a.template, key.Public(), a.key)
	return pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der}), err
}

func template(name string) *x509.Certificate {
	return &x509.Certificate{Subject: pkix.Name{CommonName: name}, NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().AddDate(1, 0, 0)}
}
