package e2e_test

import (
	"fmt"
	"slices"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	. "github.com/kubectl-operator/kubectl-operator/test/e2e/harness"
	"github.com/kubectl-operator/kubectl-operator/test/fixture"
)

// publishApp publishes one package with a channel "stable" of these versions.
func publishApp(s *Scenario, versions ...string) (*fixture.PackageBuilder, *Catalog) {
	GinkgoHelper()
	app := s.Package("app").Channel("stable", versions...)
	return app, s.Publish(app)
}

// expectRunning checks, without waiting, that exactly these CSVs exist and have succeeded.
func expectRunning(s *Scenario, csvs ...string) {
	GinkgoHelper()
	Expect(s.CSVNames()).To(ConsistOf(csvs))
	for _, csv := range csvs {
		Expect(s.CSVPhase(csv)).To(Equal(v1alpha1.CSVPhaseSucceeded), csv)
	}
}

// expectPinned checks that OLM has planned the next version, and that nobody approves it.
func expectPinned(s *Scenario, installed, next string) {
	GinkgoHelper()
	s.AwaitPendingPlan(next)
	Consistently(s.CSVNames, "2s").Should(ContainElement(installed))
	Expect(s.CSVNames()).NotTo(ContainElement(next))
}

// expectBare checks that the namespace has nothing of an operator.
func expectBare(s *Scenario) {
	GinkgoHelper()
	Expect(s.Subscriptions()).To(BeEmpty())
	Expect(s.CSVNames()).To(BeEmpty())
	Expect(s.OperatorGroups()).To(BeEmpty())
	Eventually(s.InstallPlans).Should(BeEmpty())
}

// writesOf lists the requests by which a user changed anything.
func writesOf(user *User) (writes []string) {
	for _, request := range user.Requests() {
		if !slices.Contains([]string{"get", "list", "watch"}, request.Verb) && !strings.Contains(request.URI, "/portforward") && !strings.Contains(request.URI, "dryRun") {
			writes = append(writes, request.Verb+" "+request.URI)
		}
	}
	return writes
}

func hasCRD(s *Scenario, crd fixture.CRDBuilder) bool { return s.Exists(crd.Definition()) }

func hasNamespace(s *Scenario, name string) bool {
	namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: name}}
	return s.Exists(namespace) && namespace.DeletionTimestamp == nil
}

// resultLine is the line that ends a successful install or upgrade.
func resultLine(pkg *fixture.PackageBuilder, outcome, version string) string {
	return fmt.Sprintf("operator %q %s; installed csv is %q\n", pkg.Name, outcome, pkg.CSV(version))
}

func havePolicy(policy v1alpha1.Approval) OmegaMatcher {
	return And(HaveField("Spec.InstallPlanApproval", policy), HaveField("ObjectMeta.Annotations", BeEmpty()))
}

// runHints pastes the commands that a failure suggested into a shell.
func runHints(s *Scenario, failure Result) {
	GinkgoHelper()
	var commands []string
	for line := range strings.Lines(failure.Stderr) {
		if strings.HasPrefix(strings.TrimSpace(line), "kubectl ") {
			commands = append(commands, line)
		}
	}
	Expect(commands).NotTo(BeEmpty())
	Expect(s.StartProgram("sh", "-ec", strings.Join(commands, "")).Wait()).To(Pass())
}
