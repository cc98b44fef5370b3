package e2e_test

import (
	"os"
	"regexp"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/operator-framework/operator-registry/pkg/api"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
	"sigs.k8s.io/controller-runtime/pkg/client"

	. "github.com/kubectl-operator/kubectl-operator/test/e2e/harness"
	"github.com/kubectl-operator/kubectl-operator/test/fixture"
)

var _ = Describe("The test cluster", Label("testcluster"), func() {
	var s *Scenario
	BeforeEach(func() { s = NewScenario() })

	awaitStuckPod := func(reason string) {
		GinkgoHelper()
		Eventually(s.Pods).Should(ContainElement(WithTransform(WaitingReason, MatchRegexp(reason))))
	}

	It("installs a Subscription, and upgrades it to a new release", func() {
		widget := s.CRD("Widget")
		app := s.Package("app", fixture.Owns(widget)).Channel("stable", "1.0.0")
		catalog := s.Publish(app)
		s.InstallPinned(catalog, app.Name, app.CSV("1.0.0"))
		operand := s.CreateOperand(widget, "kept", `{size: 3}`, "example.com/never-removed")

		app.Channel("stable", "1.1.0")
		catalog.Republish()
		s.Approve(s.AwaitPendingPlan(app.CSV("1.1.0")))

		s.AwaitCSV(app.CSV("1.1.0"), "Succeeded")
		Eventually(s.CSVNames).Should(ConsistOf(app.CSV("1.1.0")))
		Expect(s.Exists(operand)).To(BeTrue())
	})

	It("brings dependencies from a global catalog", func() {
		store := s.CRD("Store")
		base := s.Package("base", fixture.Owns(store)).Channel("stable", "1.0.0")
		app := s.Package("app", fixture.RequiresAPI(store), fixture.MinKubeVersion("1.30.0")).Channel("stable", "1.0.0")
		s.CreateOperatorGroup("all")
		s.Subscribe(s.Global().Publish(app, base), app.Name)

		s.AwaitCSV(app.CSV("1.0.0"), "Succeeded")
		s.AwaitCSV(base.CSV("1.0.0"), "Succeeded")
	})

	DescribeTable("forwards a port to a catalog's gRPC API", func(websockets string) {
		app := s.Package("app").Channel("stable", "1.0.0", "1.1.0")
		catalog := s.Publish(app)
		forward := s.WithEnv("KUBECTL_PORT_FORWARD_WEBSOCKETS="+websockets).
			StartProgram(KubectlPath(), "port-forward", "service/"+catalog.Name, ":50051").AwaitOutput("-> 50051")

		address := regexp.MustCompile(`127\.0\.0\.1:\d+`).FindString(forward.Result().Stdout)
		conn, err := grpc.NewClient(address, grpc.WithTransportCredentials(insecure.NewCredentials()))
		Expect(err).NotTo(HaveOccurred())
		DeferCleanup(conn.Close)
		head, err := api.NewRegistryClient(conn).GetBundle(s.Ctx, &api.GetBundleRequest{
			PkgName: app.Name, ChannelName: "stable", CsvName: app.CSV("1.1.0"),
		})
		Expect(err).NotTo(HaveOccurred())
		Expect(head.GetVersion()).To(Equal("1.1.0"))
		Expect(forward.Signal(os.Interrupt).Wait()).To(Pass())
	}, Entry("over WebSocket", "true"), Entry("over SPDY", "false"))

	It("reports the digest of the content image under extractContent", func() {
		app := s.Package("app").Channel("stable", "1.0.0")
		catalog := s.PublishAs("extracted", fixture.Catalog(app), ExtractContent())

		pod := s.Pods(client.MatchingLabels{"olm.catalogSource": catalog.Name})[0]
		Expect(pod.Status.InitContainerStatuses[1].ImageID).To(Equal(catalog.Image))
		Expect(pod.Status.ContainerStatuses[0].ImageID).NotTo(Equal(catalog.Image))
	})

	DescribeTable("shows why a pod does not run", func(fault fixture.Option, reason string) {
		RequireTestCluster("the stand-in node acts out the fault")
		app := s.Package("app", fault).Channel("stable", "1.0.0")
		s.CreateOperatorGroup("own", s.Namespace)
		s.Subscribe(s.Publish(app), app.Name)
		awaitStuckPod(reason)
	},
		Entry("a missing bundle image", fixture.MissingBundleImage(), `^ImagePullBackOff: .*/app-\w+-bundle@`),
		Entry("a missing operator image", fixture.MissingOperatorImage(), `^ImagePullBackOff: .*/app-\w{6}@`),
		Entry("a crashing operator", fixture.CrashingOperator("panic: no licence"), `^CrashLoopBackOff: .*container=manager`),
	)

	It("keeps a slow operator Installing", func() {
		RequireTestCluster("the stand-in node delays the pod")
		app := s.Package("app", fixture.SlowOperator(time.Hour)).Channel("stable", "1.0.0")
		s.CreateOperatorGroup("own", s.Namespace)
		s.Subscribe(s.Publish(app), app.Name)

		s.AwaitCSV(app.CSV("1.0.0"), "Installing")
		Eventually(s.Pods).WithArguments(client.MatchingLabels{"app": app.Name}).Should(ConsistOf(
			HaveField("Status.ContainerStatuses", ConsistOf(And(HaveField("State.Running", Not(BeNil())), HaveField("Ready", false))))))
	})

	It("crashes a catalog that opm rejects, with opm's reason in the log", func() {
		app := s.Package("app").Channel("stable", "1.0.0", "2.0.0").Version("2.0.0", fixture.Detached())
		catalog := s.CreateCatalogSource("broken", s.PushCatalog("broken", app).Image)

		awaitStuckPod("^CrashLoopBackOff")
		Expect(s.Kubectl("logs", "-l", "olm.catalogSource="+catalog.Name)).To(Pass(Stdout("multiple channel heads")))
	})

	It("stops and restarts parts of OLM", func() {
		app := s.Package("app").Channel("stable", "1.0.0")
		catalog := s.Publish(app)

		resume := s.Pause(PackageServer)
		Expect(s.Kubectl("get", "--raw", "/apis/packages.operators.coreos.com/v1")).To(FailWith("ServiceUnavailable"))
		resume()

		s.Pause(CatalogOperator)()
		s.Pause(OLMOperator)()
		s.InstallPinned(catalog, app.Name, app.CSV("1.0.0"))
	})

	It("limits a tenant, and records their requests", func() {
		tenant := s.NewTenant()
		Expect(s.As(tenant).Kubectl("get", "subscriptions,packagemanifests")).To(Pass())
		Expect(s.As(tenant).Kubectl("get", "catalogsources")).To(FailWith("Forbidden"))
		Expect(tenant.Requests()).To(ContainElement(HaveField("URI", ContainSubstring(s.Namespace+"/catalogsources"))))
	})

	It("answers prompts on a terminal", func() {
		terminal := s.StartProgramOnTerminal("sh", "-c", `test -t 0 && for i in 1 2; do printf 'Go on? '; read -r a; echo "got $a"; done`)
		Expect(terminal.Answer("Go on?", "yes").Answer("Go on?", "no").Wait().Plain()).To(Pass(Stdout("got yes\n", "got no\n")))
	})

	DescribeTable("installs a real bundle", func(pkg, version, csv string, targetsItself bool, options ...SubscriptionOption) {
		catalog := s.Publish(RealData().Package(pkg, version))
		if !targetsItself {
			s.CreateOperatorGroup("all")
		}
		s.InstallPinned(catalog, pkg, csv, options...)
		Expect(s.CSV(csv).Spec.Version.String()).To(Equal(version))
	},
		Entry("cert-manager", "cert-manager", "1.4.0", "cert-manager.v1.4.0", false, OnChannel("stable")),
		Entry("prometheus, with its CRDs converted", "prometheus", "0.32.0", "prometheusoperator.0.32.0", true),
		Entry("cockroachdb, whose CRD is in a protected group", "cockroachdb", "2.0.9", "cockroachdb.v2.0.9", false, OnChannel("stable")),
	)

	It("serves a whole real catalog", func() {
		catalog := s.Publish(RealData().Catalog("okderators"))
		listing := s.Kubectl("get", "packagemanifests", "-l", "catalog="+catalog.Name, "-o", "name")
		Expect(listing).To(Pass())
		Expect(listing.Rows()).To(HaveLen(16))
	})
})
