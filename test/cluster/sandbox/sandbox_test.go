package sandbox

import (
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

func TestSandbox(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "Sandbox")
}

var _ = It("tells users of other systems why it cannot start, and what to do", func() {
	Expect(unsupportedOS("darwin")).To(MatchError(And(
		ContainSubstring("needs Linux namespaces, which darwin does not have"),
		ContainSubstring("virtual machine"),
		ContainSubstring("E2E_KUBECONFIG"),
	)))
})
