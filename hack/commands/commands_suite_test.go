package main

import (
	"os"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

func TestCommands(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "Commands")
}

var _ = It("finds docs/commands.md up to date", func() {
	Expect(os.ReadFile("../../docs/commands.md")).To(BeEquivalentTo(page()), "run make docs")
})
