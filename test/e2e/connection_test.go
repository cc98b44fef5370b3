package e2e_test

import (
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	. "github.com/kubectl-operator/kubectl-operator/test/e2e/harness"
	"github.com/kubectl-operator/kubectl-operator/test/internal/relay"
)

var _ = Describe("kubectl's connection flags", Label("connection"), func() {
	var s *Scenario
	BeforeEach(func() { s = NewScenario() })

	// variant writes the scenario's kubeconfig with a change.
	variant := func(edit func(config *clientcmdapi.Config, current *clientcmdapi.Context)) string {
		GinkgoHelper()
		path := s.Kubeconfig()
		config, err := clientcmd.LoadFromFile(path)
		Expect(err).NotTo(HaveOccurred())
		edit(config, config.Contexts[config.CurrentContext])
		Expect(clientcmd.WriteToFile(*config, path)).To(Succeed())
		return path
	}

	It("needs no kubeconfig until a command needs the cluster", func() {
		bare := s.WithEnv("KUBECONFIG=")
		Expect(bare.Run("version")).To(Pass(Stdout(`version.Info{GitVersion:"`, `Platform:"`)))
		Expect(bare.Run("install", "--help")).To(Pass(Stdout("kubectl operator install PACKAGE")))
		Expect(bare.Run("install")).To(ExitWith(2, StdoutShould(BeEmpty())))
		Expect(bare.Run("list")).To(FailWith("no cluster is configured"))
		Expect(bare.Run("list", "--kubeconfig", "absent")).To(FailWith("absent"))
		Expect(s.Kubectl("operator", "list")).To(Pass(Stderr(s.Namespace)))
	})

	It("honours --kubeconfig, --context, --as and --token on every command", func() {
		nobody := s.NewUser("nobody")
		path := variant(func(config *clientcmdapi.Config, current *clientcmdapi.Context) {
			other := *current
			other.Namespace = "elsewhere"
			config.Contexts["other"] = &other
			config.AuthInfos["blank"] = &clientcmdapi.AuthInfo{}
		})
		Expect(s.Run("list", "--kubeconfig", path, "--context", "other")).To(Pass(Stderr("elsewhere")))
		Expect(s.Run("upgrade", "app", "--kubeconfig", path, "--context", "other")).To(FailWith("list -A --kubeconfig " + path + " --context other"))
		Expect(s.Run("list", "--context", "absent")).To(FailWith(`"absent"`))

		for _, command := range []string{"install app", "upgrade app", "approve", "wait app", "uninstall app", "list", "list-operands app", "create operand app"} {
			Expect(s.Run(append(strings.Fields(command), "--as", nobody.Name)...)).To(FailWith("forbidden", nobody.Name))
		}
		Expect(s.Run("list", "--kubeconfig", path, "--user", "blank", "--token", nobody.Token)).To(FailWith("forbidden", nobody.Name))
		Expect(s.Run("list", "--kubeconfig", path, "--user", "blank", "--token", "wrong")).To(FailWith("credentials"))
	})

	It("reads a catalog with exec credentials, through a proxy", func() {
		app, _ := publishApp(s, "1.0.0")
		admin := s.NewAdmin()
		var tunnels atomic.Int32
		proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if "https://"+r.Host != s.Config.Host {
				http.Error(w, "only the cluster", http.StatusForbidden)
				return
			}
			tunnels.Add(1)
			tunnel(w, r.Host)
		}))
		DeferCleanup(proxy.Close)
		path := variant(func(config *clientcmdapi.Config, current *clientcmdapi.Context) {
			const version = "client.authentication.k8s.io/v1"
			config.Clusters[current.Cluster].ProxyURL = proxy.URL
			config.AuthInfos[current.AuthInfo] = &clientcmdapi.AuthInfo{Exec: &clientcmdapi.ExecConfig{
				APIVersion: version, InteractiveMode: clientcmdapi.NeverExecInteractiveMode, Command: "echo",
				Args: []string{fmt.Sprintf(`{"apiVersion": %q, "kind": "ExecCredential", "status": {"token": %q}}`, version, admin.Token)},
			}}
		})

		Expect(s.Run("install", app.Name, "--dry-run", "--kubeconfig", path)).To(Pass(StderrShould(Not(ContainSubstring("warning")))))
		Expect(tunnels.Load()).To(BeNumerically(">=", 2), "the API requests and the port-forward")
		Expect(admin.Requests()).To(ContainElement(HaveField("URI", ContainSubstring("/portforward"))))
	})
})

// tunnel answers an HTTP CONNECT.
func tunnel(w http.ResponseWriter, address string) {
	far, err := net.Dial("tcp", address)
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadGateway)
		return
	}
	defer far.Close()
	near, _, err := http.NewResponseController(w).Hijack()
	if err != nil {
		return
	}
	fmt.Fprint(near, "HTTP/1.1 200 OK\r\n\r\n")
	relay.Join(near, far)
}
