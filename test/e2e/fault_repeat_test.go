package e2e_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	. "github.com/kubectl-operator/kubectl-operator/test/e2e/harness"
)

const (
	// casesAtOnce keeps OLM, which throttles itself, within the limits of a wait.
	casesAtOnce = 3
	// unattended is how long OLM is left alone with whatever a stopped command has set going.
	unattended = 3 * time.Second
	// fewestReads is how many reads any change makes.
	fewestReads = 8
)

// allFaults is set by make faults. Otherwise Ginkgo's seed picks a sample.
var allFaults = os.Getenv("E2E_ALL_FAULTS") != ""

// disturbancesFor returns the ways to disturb a command. A sample is one kill,
// and one of the other kinds, which the rows take in turn.
func disturbancesFor(writes, row int) []disturbance {
	seed := GinkgoRandomSeed()
	random := rand.New(rand.NewPCG(uint64(seed), uint64(row)))
	anyWrite := func() int { return 1 + random.IntN(writes) }
	kinds := []disturbance{interrupted(anyWrite()), inRoughWeather, misinformed(anyWrite()), raced, failedRead(1 + random.IntN(fewestReads))}
	if !allFaults {
		return []disturbance{killed(anyWrite()), kinds[(uint64(seed)+uint64(row))%uint64(len(kinds))]}
	}
	var kills []disturbance
	for n := range writes {
		kills = append(kills, killed(n+1))
	}
	return append(kills, kinds...)
}

// These are the longest specs, so they start first.
var _ = DescribeTable("A disturbed change ends as an undisturbed one does", Label("faults"), SpecPriority(1),
	func(row int, newScenario func() *Scenario, stage func(*stagedChange)) {
		s := newScenario()
		undisturbed := newStagedChange(s.Sibling())
		stage(undisturbed)
		result, writes := undisturbed.runUntilWrite(0, nil)
		Expect(result).To(Pass())
		undisturbed.expectDone()
		undisturbed.expectNothingLost()

		type trial struct {
			disturbance
			*stagedChange
		}
		disturbances := disturbancesFor(writes, row)
		for batch := range slices.Chunk(disturbances, casesAtOnce) {
			var trials []trial
			for _, each := range batch {
				trials = append(trials, trial{each, newStagedChange(s.Sibling())})
			}
			Together(trials, func(t trial) { stage(t.stagedChange) })
			Together(trials, func(t trial) {
				GinkgoWriter.Printf("Case %s is %s\n", t.ID, t.name)
				if t.run(t.stagedChange) {
					time.Sleep(unattended)
					// A run that failed in good order may have taken its new namespace back.
					Eventually(t.inventory).WithPolling(2 * time.Second).ShouldNot(ContainElement(ContainSubstring("Terminating")))
					t.expectNothingLost()
					Expect(t.Run(t.command...)).To(Pass(), "repeating, %s", t.name)
				}
				t.expectDone()
				t.expectNothingLost()
				Eventually(func(g Gomega) {
					g.Expect(t.inventory()).To(ConsistOf(undisturbed.inventory()))
				}).WithTimeout(time.Minute).WithPolling(2*time.Second).Should(Succeed(), t.name)
			})
		}
		AddReportEntry("cases", fmt.Sprintf("%d writes, %d disturbed runs", writes, len(disturbances)), ReportEntryVisibilityFailureOrVerbose)
	},
	Entry("install", 0, NewScenario, stageInstall),
	Entry("upgrade by two hops to a pin", 1, NewScenario, stageUpgrade),
	Entry("upgrade by two hops under Automatic", 2, NewScenario, stageChannelSwitch),
	Entry("uninstall with operands", 3, NewScenario, stageUninstall),
	Entry("olmv1 install", 4, NewV1Scenario, stageV1Install),
	Entry("olmv1 upgrade by two hops", 5, NewV1Scenario, stageV1Upgrade),
	Entry("olmv1 uninstall with operands", 6, NewV1Scenario, stageV1Uninstall),
	Entry("olmv1 uninstall, keeping the CRDs", 7, NewV1Scenario, stageV1UninstallKeeping),
)
