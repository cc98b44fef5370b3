package bridge_test

import (
	"encoding/pem"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	"github.com/kubectl-operator/kubectl-operator/test/bridge"
)

func TestBridge(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "Bridge")
}

var _ = Describe("A bridge", func() {
	var (
		server  *rest.Config
		arrived chan string
	)
	BeforeEach(func() {
		arrived = make(chan string, 10)
		echo := httptest.NewTLSServer(http.HandlerFunc(func(response http.ResponseWriter, request *http.Request) {
			arrived <- request.Method + " " + request.URL.Path
			body, _ := io.ReadAll(request.Body)
			_, _ = response.Write(body)
		}))
		DeferCleanup(echo.Close)
		server = &rest.Config{Host: echo.URL}
		server.CAData = pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: echo.Certificate().Raw})
	})

	post := func(over *bridge.Bridge, path, body string) (string, error) {
		GinkgoHelper()
		kubeconfig := clientcmdapi.Config{
			Clusters:       map[string]*clientcmdapi.Cluster{"c": {Server: server.Host, CertificateAuthorityData: server.CAData}},
			Contexts:       map[string]*clientcmdapi.Context{"c": {Cluster: "c"}},
			CurrentContext: "c",
		}
		over.Reroute(&kubeconfig)
		config, err := clientcmd.NewDefaultClientConfig(kubeconfig, nil).ClientConfig()
		Expect(err).NotTo(HaveOccurred())
		client, err := rest.HTTPClientFor(config)
		Expect(err).NotTo(HaveOccurred())
		response, err := client.Post(config.Host+path, "text/plain", strings.NewReader(body))
		if err != nil {
			return "", err
		}
		defer response.Body.Close()
		answer, err := io.ReadAll(response.Body)
		return string(answer), err
	}

	It("charges a round trip each for TCP, TLS and the request, and loses nothing", func() {
		const roundTrip = 30 * time.Millisecond
		distant, err := bridge.Distant(server, roundTrip)
		Expect(err).NotTo(HaveOccurred())
		DeferCleanup(distant.Close)
		started, body := time.Now(), strings.Repeat("0123456789", 100_000)
		Expect(post(distant, "/", body)).To(Equal(body))
		Expect(time.Since(started)).To(BeNumerically(">=", 3*roundTrip))
	})

	It("lets a write take effect, and then keeps its answer from the client", func() {
		faulty, err := bridge.Faulty(server, bridge.AfterEachWrite(func(write *http.Request) bridge.Fault {
			if write.URL.Path == "/lost" {
				return bridge.Answer(http.StatusBadGateway)
			}
			return nil
		}))
		Expect(err).NotTo(HaveOccurred())
		DeferCleanup(faulty.Close)

		Expect(post(faulty.Bridge, "/heard", "a")).To(Equal("a"))
		Expect(post(faulty.Bridge, "/lost?dryRun=All", "b")).To(Equal("b"))
		Expect(post(faulty.Bridge, "/lost", "c")).To(ContainSubstring(bridge.Complaint))
		Expect([]string{<-arrived, <-arrived, <-arrived}).To(Equal([]string{"POST /heard", "POST /lost", "POST /lost"}))
	})
})
