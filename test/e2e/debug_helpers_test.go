package e2e_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	. "github.com/kubectl-operator/kubectl-operator/test/e2e/harness"
	"github.com/kubectl-operator/kubectl-operator/test/fixture"
)

// debugFinding is a finding as scripts read it.
type debugFinding struct {
	Code, Severity, Summary string
	Object                  struct{ Kind, Namespace, Name string }
	Evidence                []string
	Fix                     struct {
		Text     string
		Commands []string
	}
	Consequences []debugFinding
}

func debugFindings(result Result) []debugFinding {
	GinkgoHelper()
	var report struct{ Findings []debugFinding }
	result.Decode(&report)
	return report.Findings
}

// debugFinds waits until debug puts an error with that code first, and returns it.
func debugFinds(s *Scenario, code string, args ...string) debugFinding {
	GinkgoHelper()
	return debugAdvises(s, code, "error", args...)
}

// debugAdvises is debugFinds for a first finding of any severity.
func debugAdvises(s *Scenario, code, severity string, args ...string) debugFinding {
	GinkgoHelper()
	return debugAwait(code, severity, func() Result { return s.Run(append([]string{"debug", "-o", "json"}, args...)...) })
}

// debugFindsLater spares a spec a long grace period, by postdating a snapshot of the staged fault.
func debugFindsLater(s *Scenario, code, severity string) debugFinding {
	GinkgoHelper()
	return debugAwait(code, severity, func() Result { return debugLater(s, "debug") })
}

// debugLater examines the snapshot that a debug command saves, as if an hour had passed.
func debugLater(s *Scenario, command ...string) Result {
	GinkgoHelper()
	Expect(s.Run(append(command, "--save", "now.json")...)).To(Stderr("Saved the snapshot"))
	saved, err := os.ReadFile(filepath.Join(s.Home, "now.json"))
	Expect(err).NotTo(HaveOccurred())
	later := fmt.Sprintf(`"taken": %q`, time.Now().Add(time.Hour).Format(time.RFC3339))
	return s.WithStdin(regexp.MustCompile(`"taken": "[^"]*"`).ReplaceAllString(string(saved), later)).Run("debug", "--from", "-", "-o", "json")
}

func debugAwait(code, severity string, debug func() Result) (first debugFinding) {
	GinkgoHelper()
	exit := 0
	if severity == "error" {
		exit = 3
	}
	Eventually(func(g Gomega) {
		result := debug()
		g.Expect(result).To(ExitWith(exit))
		findings := debugFindings(result)
		g.Expect(findings).NotTo(BeEmpty(), "%s", result)
		first = findings[0]
		g.Expect([]string{first.Code, first.Severity}).To(Equal([]string{code, severity}), "%s", result)
	}).WithPolling(2 * time.Second).Should(Succeed())
	Expect(first.Object.Name).NotTo(BeEmpty())
	Expect(first.Fix.Text).NotTo(BeEmpty())
	return first
}

// debugSays matches a finding whose summary and evidence hold each of the texts.
func debugSays(texts ...string) OmegaMatcher {
	var each []OmegaMatcher
	for _, text := range texts {
		each = append(each, ContainSubstring(text))
	}
	return WithTransform(func(f debugFinding) string { return f.Summary + "\n" + strings.Join(f.Evidence, "\n") }, And(each...))
}

func debugExplains(code string) OmegaMatcher {
	return HaveField("Consequences", ContainElement(HaveField("Code", code)))
}

// debugPaste runs a finding's commands as a user would.
func debugPaste(s *Scenario, finding debugFinding) {
	GinkgoHelper()
	Expect(finding.Fix.Commands).NotTo(BeEmpty())
	for _, command := range finding.Fix.Commands {
		Expect(s.StartProgram("sh", "-c", command).Wait()).To(Pass())
	}
}

func debugRepairs(s *Scenario, args ...string) {
	GinkgoHelper()
	Expect(s.Run(append([]string{"debug", "--fix", "--yes"}, args...)...)).To(Pass(Stderr("Repair 1 fault"), Stdout("No errors")))
}

// debugApp publishes a package with one release.
func debugApp(s *Scenario, options ...fixture.Option) (*fixture.PackageBuilder, *Catalog) {
	GinkgoHelper()
	app := s.Package("app", options...).Channel("stable", "1.0.0")
	return app, s.Publish(app)
}

// debugSubscribed also subscribes to it, under an OperatorGroup for its own namespace.
func debugSubscribed(s *Scenario, options ...fixture.Option) (*fixture.PackageBuilder, *Catalog) {
	GinkgoHelper()
	s.CreateOperatorGroup("own", s.Namespace)
	app, source := debugApp(s, options...)
	s.Subscribe(source, app.Name)
	return app, source
}

// debugInstalled also waits until it runs, and its plan no longer puts back what a spec deletes.
func debugInstalled(s *Scenario, options ...fixture.Option) *fixture.PackageBuilder {
	GinkgoHelper()
	app, _ := debugSubscribed(s, options...)
	s.AwaitCSV(app.CSV("1.0.0"), v1alpha1.CSVPhaseSucceeded)
	s.AwaitSubscription(app.Name, HaveField("Status.InstalledCSV", app.CSV("1.0.0")))
	Eventually(s.InstallPlans).Should(HaveEach(HaveField("Status.Phase", v1alpha1.InstallPlanPhaseComplete)))
	// OLM can replay a plan that it has just completed, with no sign of that.
	Consistently(s.CSVNames, "5s").Should(ContainElement(app.CSV("1.0.0")))
	return app
}

// debugUpgrading installs 1.0.0, and approves 2.0.0 once prepare has run.
func debugUpgrading(s *Scenario, app *fixture.PackageBuilder, prepare func()) *v1alpha1.InstallPlan {
	GinkgoHelper()
	s.InstallPinned(s.Publish(app), app.Name, app.CSV("1.0.0"))
	prepare()
	waiting := s.AwaitPendingPlan(app.CSV("2.0.0"))
	s.Approve(waiting)
	return waiting
}

func debugPodOf(s *Scenario, app *fixture.PackageBuilder) types.UID {
	GinkgoHelper()
	pods := s.Pods(client.MatchingLabels{"app": app.Name})
	Expect(pods).To(HaveLen(1))
	return pods[0].UID
}

// debugForbidPods sets a quota of no pods, and waits until it applies.
func debugForbidPods(s *Scenario) *corev1.ResourceQuota {
	GinkgoHelper()
	quota := &corev1.ResourceQuota{
		ObjectMeta: metav1.ObjectMeta{Name: "no-pods"},
		Spec:       corev1.ResourceQuotaSpec{Hard: corev1.ResourceList{corev1.ResourcePods: resource.MustParse("0")}},
	}
	s.Create(quota)
	Eventually(func() bool { return s.Exists(quota) && len(quota.Status.Used) > 0 }).Should(BeTrue())
	return quota
}
