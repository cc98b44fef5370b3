package e2e_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	. "github.com/kubectl-operator/kubectl-operator/test/e2e/harness"
)

var _ = Describe("real operators", Label("real"), func() {
	var s *Scenario
	BeforeEach(func() { s = NewScenario() })

	It("cert-manager 1.4.0 installs pinned", func() {
		s.Publish(RealData().Package("cert-manager", "1.4.0", "1.4.1", "1.4.2", "1.4.3", "1.4.4"))
		Expect(s.Run("install", "cert-manager", "-v", "1.4.0")).To(Pass(Stdout(`installed csv is "cert-manager.v1.4.0"`)))
		expectRunning(s, "cert-manager.v1.4.0")
		s.AwaitSubscription("cert-manager", HaveField("Status.State", BeEquivalentTo("UpgradePending")))
		next := s.Subscription("cert-manager").Status.CurrentCSV
		expectPinned(s, "cert-manager.v1.4.0", next)
		Expect(s.Run("upgrade", "cert-manager", "--steps", "1", "--dry-run", "-o", "jsonpath={.routes[0].path[0].name}")).To(Pass(StdoutShould(Equal(next))))
	})

	It("prometheus 0.32.0 gets an own-namespace group and runs", func() {
		s.Publish(RealData().Package("prometheus", "0.32.0", "0.37.0"))
		Expect(s.Run("install", "prometheus", "-v", "0.32.0")).To(Pass())
		expectRunning(s, "prometheusoperator.0.32.0")
		Expect(s.OperatorGroups()).To(ConsistOf(HaveField("Spec.TargetNamespaces", []string{s.Namespace})))
	})

	It("flux lands in its suggested namespace", func() {
		s.Global().Publish(RealData().Package("flux", "2.3.0"))
		Expect(s.Run("install", "flux")).To(Pass())
		expectRunning(s.In("flux-system"), "flux.v2.3.0")
		expectBare(s)
		Expect(s.Run("uninstall", "flux", "-n", "flux-system", "-X")).To(Pass())
		Expect(s.Kubectl("delete", "namespace", "flux-system", "--wait=false")).To(Pass())
	})

	It("kuadrant-operator comes with its dependencies", func() {
		data := RealData()
		s.Publish(data.Package("kuadrant-operator", "0.11.1"), data.Package("authorino-operator", "0.13.0"),
			data.Package("limitador-operator", "0.11.0"), data.Package("dns-operator", "0.6.0"))
		dependencies := []string{"authorino-operator.v0.13.0", "limitador-operator.v0.11.0", "dns-operator.v0.6.0"}

		Expect(s.Run("install", "kuadrant-operator")).To(Pass(Stdout(dependencies...)))
		expectRunning(s, append(dependencies, "kuadrant-operator.v0.11.1")...)
		Expect(s.Run("uninstall", "kuadrant-operator", "--delete-dependencies", "--dry-run")).To(Pass(Stdout(dependencies...)))
	})

	It("cockroachdb goes from 2.0.9 to 2.1.11 in one command, and uninstalls", func() {
		s.Publish(RealData().Package("cockroachdb", "2.0.9", "2.1.1", "2.1.11"))
		Expect(s.Run("install", "cockroachdb", "-v", "2.0.9")).To(Pass())
		Expect(s.Run("upgrade", "cockroachdb")).To(Pass(Stderr("2.0.9 → 2.1.1 → 2.1.11")))
		expectRunning(s, "cockroachdb.v2.1.11")
		Expect(s.Run("uninstall", "cockroachdb")).To(Pass())
		Expect(s.CSVNames()).To(BeEmpty())
		Expect(s.Kubectl("get", "crd", "cockroachdbs.charts.helm.k8s.io")).To(Pass())
	})

	It("kong 0.8.0 is not called the latest, and cannot reach 0.9.0", func() {
		s.Publish(RealData().Package("kong", "0.8.0", "0.9.0"))
		Expect(s.Run("install", "kong", "-v", "0.8.0")).To(Pass())
		Expect(s.Run("upgrade", "kong")).To(Pass(Stderr("0.9.0 in channel alpha.1, with no upgrade path")))

		refusal := s.Run("upgrade", "kong", "-v", "0.9.0")
		Expect(refusal).To(FailWith("no upgrade path leads from 0.8.0 to 0.9.0"))
		runHints(s, refusal)
		expectRunning(s, "kong.v0.9.0")
	})

	It("etcd's v1beta1 CRDs are refused before approval", func() {
		s.Publish(RealData().Package("etcd", "0.9.4").KeepV1beta1CRDs())
		Expect(s.Run("install", "etcd", "-v", "0.9.4")).To(FailWith("etcdclusters.etcd.database.coreos.com is a CustomResourceDefinition of apiextensions.k8s.io/v1beta1"))
		expectBare(s)
	})
})
