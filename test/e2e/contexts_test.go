package e2e_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	. "github.com/kubectl-operator/kubectl-operator/test/e2e/harness"
)

// contextSet is a kubeconfig whose contexts lead to the scenario's cluster, or to servers that are down.
type contextSet struct {
	*clientcmdapi.Config
	scenario *Scenario
	original clientcmdapi.Context
}

func newContextSet(s *Scenario) contextSet {
	GinkgoHelper()
	config, err := clientcmd.LoadFromFile(s.Kubeconfig())
	Expect(err).NotTo(HaveOccurred())
	original := *config.Contexts[config.CurrentContext]
	config.Contexts, config.CurrentContext = map[string]*clientcmdapi.Context{}, ""
	return contextSet{Config: config, scenario: s, original: original}
}

// live adds a context for a namespace. The first is the current one.
func (c contextSet) live(name, namespace string) *clientcmdapi.Context {
	added := c.original
	added.Namespace, c.Contexts[name] = namespace, &added
	if c.CurrentContext == "" {
		c.CurrentContext = name
	}
	return &added
}

// hanging adds a context whose server takes requests and answers none.
func (c contextSet) hanging(name string) *httptest.Server {
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }))
	DeferCleanup(server.Close)
	c.Clusters[name] = &clientcmdapi.Cluster{Server: server.URL}
	c.live(name, "default").Cluster = name
	return server
}

// prompting adds a context whose credential plugin asks for a password.
func (c contextSet) prompting(name string) {
	c.AuthInfos[name] = &clientcmdapi.AuthInfo{Exec: &clientcmdapi.ExecConfig{
		APIVersion: "client.authentication.k8s.io/v1", InteractiveMode: clientcmdapi.IfAvailableExecInteractiveMode,
		Command: "sh", Args: []string{"-c", "echo Password: >&2; { echo Password: >/dev/tty; } 2>&-; read password"},
	}}
	c.live(name, "default").AuthInfo = name
}

// use returns the scenario with this kubeconfig.
func (c contextSet) use() *Scenario {
	GinkgoHelper()
	text, err := clientcmd.Write(*c.Config)
	Expect(err).NotTo(HaveOccurred())
	return c.scenario.WithEnv("KUBECONFIG=" + c.scenario.WriteFile("contexts.yaml", string(text)))
}

var _ = Describe("Many clusters", Label("contexts"), func() {
	It("merges what they answer, and reports those that do not without waiting for them", func() {
		s := NewScenario()
		app := s.Package("app").Channel("stable", "1.0.0", "1.1.0")
		catalog := s.Publish(app)
		s.InstallPinned(catalog, app.Name, app.CSV("1.0.0"))
		set := newContextSet(s)
		set.live("west", s.Namespace)
		set.live("east", s.Namespace)
		set.live("empty", s.NewNamespace("empty"))
		set.hanging("refusing").Close()
		set.prompting("prompting")
		// More than are worked on at once.
		for i := range 10 {
			set.hanging(fmt.Sprint("a-hanging-", i))
		}
		many := set.use()

		By("adding a column, in the order given")
		Expect(many.Run("list", "--contexts", "west, empty,east,west").Rows()).To(HaveExactElements(
			Equal(strings.Fields("CONTEXT PACKAGE SUBSCRIPTION INSTALLED CSV CURRENT CSV STATUS PHASE AGE")),
			ContainElements("west", app.CSV("1.0.0")), ContainElements("east", app.CSV("1.0.0"))))
		Expect(many.Run("list", "--outdated", "--no-headers", "--contexts", "empty", "-n", s.Namespace).Rows()).To(HaveExactElements(
			ContainElements("empty", app.Name, "1.0.0", "1.1.0")))
		Expect(many.Run("get", "operators", "-o", "name", "--contexts", "east")).To(Pass(StdoutShould(Equal("east " + app.Name + "\n"))))
		Expect(many.Run("list", "--contexts", "empty")).To(Pass(StdoutShould(BeEmpty()), Stderr("No resources found")))
		Expect(many.Run("list", "--contexts", "east,wets")).To(And(FailWith(`no context "wets"`, "west"), StdoutShould(BeEmpty())))

		By("examining each, with hints that lead to it")
		broken := s.In(s.NewNamespace("broken"))
		broken.CreateOperatorGroup("one")
		broken.CreateOperatorGroup("two")
		set.live("broken", broken.Namespace)
		many = set.use()
		Expect(many.Run("debug", "--contexts", "west,empty")).To(Pass(StdoutShould(MatchRegexp(`(?s)^== Context west ==\n%s .*\n\n== Context empty ==\nNo errors`, app.Name))))
		broken.Subscribe(catalog, app.Name)
		Eventually(func() Result { return many.Run("debug", "--contexts", "west,broken") }).Should(ExitWith(3, StdoutShould(MatchRegexp(`kubectl .* --context broken\n`))))
		Expect(many.Run("debug", "--contexts", "west,refusing,broken", "-o", `jsonpath={.operators[*].context} {.findings[-1].context} {.failed[*].context}`)).
			To(And(FailWith("1 of 3 contexts failed"), StdoutShould(Equal("west broken broken refusing"))))
		delete(set.Contexts, "broken")
		many = set.use()

		By("printing rows while others hang")
		listing := many.Start("list", "--all-contexts", "--request-timeout", "1h").AwaitOutput("west").AwaitOutput("east").AwaitOutput("context refusing")
		Expect(listing.Result()).NotTo(Stderr("a-hanging"))
		Expect(listing.Signal(os.Interrupt).Wait()).To(ExitWith(130))

		By("giving up on them, in the document too")
		result := many.Run("list", "--all-contexts", "-o", "jsonpath={.items[*].context} {.items[0].version} {.failed[-2:].context}")
		Expect(result).To(FailWith("context a-hanging-9: ", "did not answer within 10s", "cluster-info --context refusing", "12 of 15 contexts failed"))
		Expect(result.Stdout).To(Equal("east west 1.0.0 prompting refusing"))
	})
})
