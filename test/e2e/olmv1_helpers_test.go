package e2e_test

import (
	"fmt"
	"slices"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	ocv1 "github.com/operator-framework/operator-controller/api/v1"
	rbacv1 "k8s.io/api/rbac/v1"

	. "github.com/kubectl-operator/kubectl-operator/test/e2e/harness"
)

// runV1 runs a command of the olmv1 group.
func runV1(s *Scenario, args ...string) Result {
	GinkgoHelper()
	return s.Run(append([]string{"olmv1"}, args...)...)
}

// expectExtension checks, without waiting, that an extension has a version and that its operator runs.
func expectExtension(s *Scenario, name, version string) {
	GinkgoHelper()
	Expect(s.Extension(name)).To(HaveField("Status.Install.Bundle.Version", version))
	Expect(s.Kubectl("get", "deployments", "-A", "-l", "olm.operatorframework.io/owner-name="+name, "-o", "jsonpath={.items[*].status.availableReplicas}")).
		To(Pass(StdoutShould(Equal("1"))))
}

// remainsOf names what OLM has applied for an extension, and its generated installer.
func remainsOf(s *Scenario, extension string) (names []string) {
	GinkgoHelper()
	for _, label := range []string{"olm.operatorframework.io/owner-name", "kubectl-operator.github.io/installer-for"} {
		result := s.Kubectl("get", "crd,deployments,serviceaccounts,services,configmaps,clusterroles,clusterrolebindings,roles,rolebindings", "-A", "-o", "name", "-l", label+"="+extension)
		Expect(result).To(Pass())
		names = append(names, slices.Concat(result.Rows()...)...)
	}
	return names
}

func installerRules(s *Scenario, extension string) []rbacv1.PolicyRule {
	GinkgoHelper()
	var role rbacv1.ClusterRole
	Expect(s.Get(extension+"-installer", &role)).To(BeTrue())
	return role.Rules
}

func extensionLine(name, change string) string { return fmt.Sprintf("extension %q %s\n", name, change) }

func clusterCatalogNamed(s *Scenario, name string) *ocv1.ClusterCatalog {
	GinkgoHelper()
	if object := (&ocv1.ClusterCatalog{}); s.Get(name, object) {
		return object
	}
	return nil
}
