package main

import (
	"os"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

func TestCodes(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "Codes")
}

var _ = It("finds docs/codes.md up to date", func() {
	Expect(os.ReadFile("../../docs/codes.md")).To(BeEquivalentTo(page()), "run make docs")
})
