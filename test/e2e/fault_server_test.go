package e2e_test

import (
	"net/http"
	"os"
	"sync"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/kubectl-operator/kubectl-operator/test/bridge"
	. "github.com/kubectl-operator/kubectl-operator/test/e2e/harness"
)

var _ = DescribeTableSubtree("With a failing API server", Label("faults"), func(group string, destroy []string, newScenario func() *Scenario, stage func(*stagedChange)) {
	Context("and an operator", Ordered, func() {
		var c *stagedChange
		command := func(words ...string) []string { return append([]string{group}, words...) }

		BeforeAll(func() {
			c = newStagedChange(newScenario())
			stage(c)
		})

		It("ends at Ctrl-C, whichever request goes unanswered", func() {
			for _, words := range [][]string{
				command("upgrade", c.app.Name, "--dry-run", "--no-cache"),
				append(command(destroy...), c.app.Name, "--dry-run=server"),
				command("list-operands", c.app.Name),
				command("debug", c.app.Name),
			} {
				var tried sync.Map
				untried := func(request *http.Request) bool {
					_, known := tried.Load(request.URL.Path)
					return !known
				}
				for ended := false; !ended; {
					silent := make(chan string, 1)
					behind, _ := c.Faulty(bridge.On(bridge.Turns(untried, func(turn int) bool { return turn == 1 }),
						func(response http.ResponseWriter, request *http.Request, next http.Handler) {
							tried.Store(request.URL.Path, true)
							silent <- request.URL.Path
							bridge.Hang(response, request, next)
						}))
					process := behind.Start(words...)
					Eventually(func() bool { return len(silent) > 0 || !process.Running() }).WithPolling(10 * time.Millisecond).Should(BeTrue())
					if ended = len(silent) == 0; ended {
						Expect(process.Wait()).To(Pass())
						continue
					}
					path := <-silent
					Eventually(process.Signal(os.Interrupt).Running).WithTimeout(hangLimit).WithPolling(10*time.Millisecond).Should(BeFalse(), "waiting for %s", path)
					Expect(process.Result()).To(ExitWith(130, Stderr("interrupted")), "waiting for %s", path)
				}
			}
		})

		It("ends at --timeout, and says what the server did", func() {
			type failure struct {
				fault bridge.Fault
				cause string
			}
			Together([]failure{
				{bridge.Hang, "no answer"},
				{bridge.Answer(http.StatusTooManyRequests), bridge.Complaint},
				{bridge.On(bridge.Watches, bridge.Answer(http.StatusServiceUnavailable)), bridge.Complaint},
			}, func(each failure) {
				behind, _ := c.Faulty(each.fault)
				process := behind.Start(command("wait", c.app.Name, "--version", "1.3.0", "--timeout", "5s")...)
				Eventually(process.Running).WithTimeout(5*time.Second + hangLimit).Should(BeFalse())
				Expect(process.Result()).To(FailWith("timed out after 5s", each.cause))
			})
		})

		It("is not put off by an aggregated API that is down", func() {
			RequireTestCluster("it breaks discovery")
			broken := &unstructured.Unstructured{Object: map[string]any{"spec": map[string]any{
				"group": "metrics." + c.Group, "version": "v1", "groupPriorityMinimum": int64(100), "versionPriority": int64(100),
				"service": map[string]any{"namespace": c.Namespace, "name": "absent"},
			}}}
			broken.SetAPIVersion("apiregistration.k8s.io/v1")
			broken.SetKind("APIService")
			broken.SetName("v1.metrics." + c.Group)
			c.Create(broken)
			DeferCleanup(c.Delete, broken)
			Eventually(c.Kubectl).WithArguments("get", "--raw", "/apis/metrics."+c.Group+"/v1").Should(FailWith("ServiceUnavailable"))

			Expect(c.Run(command("list-operands", c.app.Name)...)).To(Pass(Stdout("first", "second")))
			Expect(c.Run(command("upgrade", c.app.Name, "--version", "1.1.0", "--yes")...)).To(Pass())
			Expect(c.Run(command("debug", c.app.Name)...)).To(Pass())
			Expect(c.Run(append(command(destroy...), c.app.Name)...)).To(Pass())
			Expect(hasCRD(c.Scenario, c.widget)).To(BeFalse())
			Expect(c.Run(command("install", c.app.Name, "--yes", "-n", c.Namespace)...)).To(Pass())
		})
	})
},
	Entry("under OLM v0", "olmv0", []string{"uninstall", "--delete-all", "--yes"}, NewScenario, stageUpgrade),
	Entry("under OLM v1", "olmv1", []string{"uninstall", "--yes"}, NewV1Scenario, stageV1Upgrade),
)
