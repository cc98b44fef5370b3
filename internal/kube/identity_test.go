package kube_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"k8s.io/client-go/rest"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	"github.com/kubectl-operator/kubectl-operator/internal/kube"
)

var _ = DescribeTable("a cluster's identity changes", func(change func(*rest.Config)) {
	cluster := &kube.Cluster{Config: &rest.Config{Host: "https://one.example.com"}}
	before := cluster.Identity()
	Expect(cluster.Identity()).To(Equal(before))
	change(cluster.Config)
	Expect(cluster.Identity()).NotTo(Equal(before))
},
	Entry("with the server", func(c *rest.Config) { c.Host = "https://two.example.com" }),
	Entry("with the token", func(c *rest.Config) { c.BearerToken = "token" }),
	Entry("with the certificate", func(c *rest.Config) { c.CertData = []byte("certificate") }),
	Entry("under --as", func(c *rest.Config) { c.Impersonate.UserName = "other" }),
	Entry("with the credential plugin", func(c *rest.Config) { c.ExecProvider = &clientcmdapi.ExecConfig{Args: []string{"--role", "other"}} }),
)
