// Package agreement_test holds pkg/graph against the code that OLM itself runs.
package agreement_test

import (
	"runtime/debug"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

func TestAgreement(t *testing.T) {
	// OLM's resolver decodes the same properties over and over, and makes much garbage.
	debug.SetGCPercent(400)
	RegisterFailHandler(Fail)
	RunSpecs(t, "Agreement with OLM")
}

func must[T any](value T, err error) T {
	GinkgoHelper()
	Expect(err).NotTo(HaveOccurred())
	return value
}
