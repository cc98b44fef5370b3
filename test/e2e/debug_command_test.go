package e2e_test

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	corev1 "k8s.io/api/core/v1"

	. "github.com/kubectl-operator/kubectl-operator/test/e2e/harness"
	"github.com/kubectl-operator/kubectl-operator/test/fixture"
)

var _ = Describe("debug: the command", Label(StagesFaults), func() {
	It("draws a healthy chain, finds the namespace itself, and saves no secrets", func() {
		const secret = "hunter2-do-not-share"
		s := NewScenario()
		app, source := debugApp(s, fixture.EditCSV(func(csv *v1alpha1.ClusterServiceVersion) {
			container := &csv.Spec.InstallStrategy.StrategySpec.DeploymentSpecs[0].Spec.Template.Spec.Containers[0]
			container.Env, container.Args = append(container.Env, corev1.EnvVar{Name: "KEY", Value: secret}), []string{"--key=" + secret}
		}))
		s.InstallPinned(source, app.Name, app.CSV("1.0.0"), func(sub *v1alpha1.Subscription) {
			sub.Annotations = map[string]string{corev1.LastAppliedConfigAnnotation: secret}
			sub.Spec.Config = &v1alpha1.SubscriptionConfig{Env: []corev1.EnvVar{{Name: "TOKEN", Value: secret}}}
		})

		elsewhere := s.In(s.NewNamespace("elsewhere"))
		var live Result
		Eventually(func() Result {
			live = elsewhere.Run("debug", app.Name, "--save", "snapshot.json")
			return live
		}).Should(Pass(StdoutShould(MatchRegexp(`^\S+ in namespace \S+\n  ✓ CatalogSource .*READY\n  ✓ Subscription .*\n  ✓ InstallPlan .*\n  ✓ CSV .*Succeeded\n  ✓ Deployment .*\n  ✓ Pod .*Running\n\nNo errors \(1 operator`))))
		Expect(os.ReadFile(filepath.Join(s.Home, "snapshot.json"))).NotTo(ContainSubstring(secret))
		Expect(s.WithEnv("KUBECONFIG=/absent").Run("debug", "--from", "snapshot.json")).To(Pass(StdoutShould(Equal(live.Stdout))))

		By("refusing what it cannot examine")
		Expect(elsewhere.Run("debug", app.Name, "-n", elsewhere.Namespace)).To(FailWith("not installed", "-n "+s.Namespace))
		Expect(s.Run("debug", app.Name+"x")).To(FailWith("did you mean " + app.Name))
		Expect(s.Run("debug", "-n", s.Name("absent"))).To(FailWith("does not exist"))
		Expect(s.Run("debug", "--save", "absent/snapshot.json")).To(FailWith("--save", "absent/snapshot.json"))
	})

	It("makes no more requests for more operators, and reads neither Secrets nor copies", func() {
		s := NewScenario()
		a, b, c := s.Package("a").Channel("stable", "1.0.0"), s.Package("b").Channel("stable", "1.0.0"), s.Package("c").Channel("stable", "1.0.0")
		source := s.Global().Publish(a, b, c)
		s.CreateOperatorGroup("all")
		requests := func() (uris []string) {
			user := s.NewUser("user" + strconv.FormatInt(time.Now().UnixNano(), 36))
			s.GrantEverywhere(user, fixture.Rule("*", "*", "get", "list"))
			Expect(s.As(user).Run("debug", "-A", "--save", "all.json").ExitCode).To(BeElementOf(0, 3))
			for _, request := range user.Requests() {
				uris = append(uris, request.URI)
			}
			return uris
		}
		s.Subscribe(source, a.Name)
		s.AwaitCSV(a.CSV("1.0.0"), v1alpha1.CSVPhaseSucceeded)
		few := requests()

		other := s.In(s.NewNamespace("other"))
		other.CreateOperatorGroup("own", other.Namespace)
		other.Subscribe(source, b.Name)
		other.Subscribe(source, c.Name)
		other.AwaitCSV(b.CSV("1.0.0"), v1alpha1.CSVPhaseSucceeded)
		other.AwaitCSV(c.CSV("1.0.0"), v1alpha1.CSVPhaseSucceeded)
		Eventually(other.CSV).WithArguments(a.CSV("1.0.0")).ShouldNot(BeNil())
		many := requests()

		// A lingering BundleUnpacking condition calls for three more lists, however many Subscriptions have it.
		aboutUnpacking := func(uri string) bool {
			return strings.Contains(uri, "bundle-unpack") || strings.Contains(uri, "/events")
		}
		Expect(slices.DeleteFunc(many, aboutUnpacking)).To(ConsistOf(slices.DeleteFunc(few, aboutUnpacking)))
		Expect(many).NotTo(ContainElement(ContainSubstring("secrets")))
		Expect(s.Run("debug", "--from", "all.json", "-n", other.Namespace).Stdout).To(And(ContainSubstring("2 operators"), Not(ContainSubstring(a.Name))))
	})

	It("explains an install that times out, before undoing it", func() {
		s := NewScenario()
		app, _ := debugApp(s)
		debugForbidPods(s)
		Expect(s.Run("install", app.Name, "--timeout", "30s")).To(FailWith("timed out", "[unpack-pod-refused]", "exceeded quota"))
		Expect(s.Subscriptions()).To(BeEmpty())
	})
})
