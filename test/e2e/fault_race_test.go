package e2e_test

import (
	"net/http"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/kubectl-operator/kubectl-operator/test/bridge"
	. "github.com/kubectl-operator/kubectl-operator/test/e2e/harness"
)

var _ = Describe("An upgrade that another command overtakes", Label("faults"), func() {
	// overtake starts an upgrade, and runs a rival to its end just before the first write to the resource.
	overtake := func(c *stagedChange, resource string, slow, rival []string) Result {
		GinkgoHelper()
		write := bridge.HoldFirst(func(r *http.Request) bool { return bridge.Writes(r) && strings.Contains(r.URL.Path, resource) })
		behind, _ := c.Faulty(write.Fault)
		process := behind.Start(slow...)
		Eventually(write.Reached()).Should(BeClosed())
		Expect(c.Run(rival...)).To(Pass())
		write.Release()
		return process.Wait()
	}

	It("approves nothing beyond its own target under OLM v0", func() {
		c := newStagedChange(NewScenario())
		stageUpgrade(c)
		result := overtake(c, "/installplans/", []string{"upgrade", c.app.Name, "--version", "1.1.0"}, c.command)
		Expect(result).To(FailWith("expected "+c.app.CSV("1.1.0"), "Nothing more was approved"))
		c.expectDone()
		c.expectNothingLost()
	})

	It("does not pass that command's pin under OLM v1", func() {
		c := newStagedChange(NewV1Scenario())
		stageV1Upgrade(c)
		result := overtake(c, "/clusterextensions/", []string{"olmv1", "upgrade", c.app.Name, "--version", "1.3.0", "--yes"}, c.command)
		Expect(result).To(FailWith("something else has changed its version"))
		c.expectDone()
		c.expectNothingLost()
	})
})
