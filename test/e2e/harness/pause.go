package harness

import (
	"sync"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/kubectl-operator/kubectl-operator/test/cluster/controlplane"
)

// The parts of OLM, for Pause.
const (
	OLMOperator     = controlplane.OLMOperator
	CatalogOperator = controlplane.CatalogOperator
	PackageServer   = controlplane.PackageServer

	Catalogd           = controlplane.Catalogd
	OperatorController = controlplane.OperatorController
)

// Pause scales a part of OLM to zero, which ends its process, until resume is
// called or the spec ends.
func (s *Scenario) Pause(part string) (resume func()) {
	GinkgoHelper()
	RequireTestCluster("it stops " + part)
	scale := func(replicas int32) {
		GinkgoHelper()
		deployment := &appsv1.Deployment{ObjectMeta: metav1.ObjectMeta{Namespace: GlobalNamespace(), Name: part}}
		if part == Catalogd || part == OperatorController {
			deployment = olmV1().Deployment(part)
		}
		s.Update(deployment, func() { deployment.Spec.Replicas = &replicas })
		Eventually(func(g Gomega) {
			g.Expect(s.In(deployment.Namespace).Pods(client.MatchingLabels(deployment.Spec.Selector.MatchLabels))).To(HaveLen(int(replicas)))
			g.Expect(s.Exists(deployment)).To(BeTrue())
			g.Expect(deployment.Status.ReadyReplicas).To(Equal(replicas))
			if part == PackageServer {
				_, err := s.packageEntries("")
				g.Expect(err == nil).To(Equal(replicas > 0), "listing PackageManifests: %v", err)
			}
		}).Should(Succeed())
		if part == Catalogd && replicas > 0 {
			s.awaitCatalogContent()
		}
	}
	resume = sync.OnceFunc(func() { scale(1) })
	DeferCleanup(resume)
	scale(0)
	return resume
}
