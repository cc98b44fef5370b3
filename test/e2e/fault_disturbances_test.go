package e2e_test

import (
	"fmt"
	"net/http"
	"os"
	"sync/atomic"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/kubectl-operator/kubectl-operator/test/bridge"
	. "github.com/kubectl-operator/kubectl-operator/test/e2e/harness"
)

// hangLimit is far longer than ending takes, and shorter than client-go's own time limits.
const hangLimit = 20 * time.Second

// A disturbance runs a change's command once, the hard way.
type disturbance struct {
	name string
	// run reports whether the command has yet to be repeated.
	run func(*stagedChange) (unfinished bool)
}

// runUntilWrite calls strike once the command's nth write has taken effect, and returns all of its writes.
func (c *stagedChange) runUntilWrite(n int, strike func(*Process, *bridge.FaultyBridge) bridge.Fault) (result Result, writes int) {
	GinkgoHelper()
	behind, way := c.Faulty()
	started := make(chan *Process, 1)
	var count atomic.Int64
	way.Set(bridge.AfterEachWrite(func(write *http.Request) bridge.Fault {
		defer GinkgoRecover()
		if int(count.Add(1)) != n {
			return nil
		}
		GinkgoWriter.Printf("Striking %s after write %d, %s %s\n", c.ID, n, write.Method, write.URL.Path)
		return strike(<-started, way)
	}))
	process := behind.Start(c.command...)
	started <- process
	return process.Wait(), int(count.Load())
}

// atWrite is a disturbance after the nth write. How often OLM needs a nudge
// varies, so a run may end before that.
func atWrite(name string, n int, outcome OmegaMatcher, strike func(*Process, *bridge.FaultyBridge) bridge.Fault) disturbance {
	return disturbance{fmt.Sprintf("%s after write %d", name, n), func(c *stagedChange) bool {
		result, writes := c.runUntilWrite(n, strike)
		if writes < n {
			AddReportEntry("missed", fmt.Sprintf("%s after write %d: this run had %d", name, n, writes))
			Expect(result).To(Pass())
		} else {
			Expect(result).To(outcome)
		}
		return result.ExitCode != 0
	}}
}

func killed(n int) disturbance {
	return atWrite("killed", n, ExitWith(-1), func(process *Process, way *bridge.FaultyBridge) bridge.Fault {
		way.Set(bridge.Hang)
		process.Signal(os.Kill)
		return bridge.Hang
	})
}

// interrupted silences the API server too, so a command that waits for anything never ends.
func interrupted(n int) disturbance {
	return atWrite("Ctrl-C", n, ExitWith(130, Stderr("interrupted at the step", "same command again")), func(process *Process, way *bridge.FaultyBridge) bridge.Fault {
		way.Set(bridge.Hang)
		signalled := time.Now()
		Eventually(process.Signal(os.Interrupt).Running).WithTimeout(hangLimit).WithPolling(time.Millisecond).Should(BeFalse())
		GinkgoWriter.Println("Ctrl-C took", time.Since(signalled))
		return bridge.Hang
	})
}

// misinformed tells the command that a write failed, although it did not.
func misinformed(n int) disturbance {
	return atWrite("a 502", n, Or(Pass(), FailWith(bridge.Complaint)), func(*Process, *bridge.FaultyBridge) bridge.Fault {
		return bridge.Answer(http.StatusBadGateway)
	})
}

// inRoughWeather throws in all that a client should get over.
var inRoughWeather = disturbance{"in rough weather", func(c *stagedChange) bool {
	var expired, throttled atomic.Int64
	behind, _ := c.Faulty(
		bridge.On(bridge.Counted(bridge.Turns(bridge.Any, func(turn int) bool { return turn%10 == 2 }), &throttled), bridge.Answer(http.StatusTooManyRequests)),
		bridge.On(bridge.FirstTries(bridge.Edits), bridge.Answer(http.StatusConflict)),
		bridge.On(bridge.Counted(bridge.FirstTries(bridge.Watches), &expired), bridge.Expire),
		bridge.On(bridge.Watches, bridge.Drop(5*time.Second)),
	)
	Expect(behind.Run(c.command...)).To(Pass())
	Expect(expired.Load()).To(BeNumerically(">", 0))
	Expect(throttled.Load()).To(BeNumerically(">", 0))
	return false
}}

// failedRead answers one read with a 500. The command may do without it, or stop.
func failedRead(n int) disturbance {
	return disturbance{fmt.Sprintf("a 500 for read %d", n), func(c *stagedChange) bool {
		var struck atomic.Int64
		behind, _ := c.Faulty(bridge.On(bridge.Counted(bridge.Turns(bridge.Reads, func(turn int) bool { return turn == n }), &struck), bridge.Answer(http.StatusInternalServerError)))
		result := behind.Run(c.command...)
		Expect(struck.Load()).To(BeEquivalentTo(1))
		Expect(result).To(Or(Pass(), FailWith(bridge.Complaint)))
		return result.ExitCode != 0
	}}
}

// raced runs the command twice at once. Both find the same cluster, and neither writes until the other is about to.
var raced = disturbance{"raced", func(c *stagedChange) bool {
	var arrived atomic.Int64
	bothReady := make(chan struct{})
	rivals := make([]*Process, 2)
	for i := range rivals {
		first := bridge.Turns(bridge.Writes, func(turn int) bool { return turn == 1 })
		behind, _ := c.Faulty(bridge.On(first, func(response http.ResponseWriter, request *http.Request, next http.Handler) {
			if int(arrived.Add(1)) == len(rivals) {
				close(bothReady)
			}
			select {
			case <-bothReady:
				next.ServeHTTP(response, request)
			case <-request.Context().Done():
			}
		}))
		rivals[i] = behind.Start(c.command...)
	}
	results := []Result{rivals[0].Wait(), rivals[1].Wait()}
	Expect(results).To(HaveEach(Or(Pass(), FailWith("same command again"))), "%s", results)
	Expect(results).To(ContainElement(Pass()), "%s", results)
	return false
}}
