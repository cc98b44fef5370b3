package e2e_test

import (
	"os"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/kubectl-operator/kubectl-operator/test/cluster"
	"github.com/kubectl-operator/kubectl-operator/test/e2e/harness"
)

func TestMain(m *testing.M) {
	cluster.RunIfSandboxed()
	os.Exit(m.Run())
}

func TestEndToEnd(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "End to end")
}

var _ = harness.SetUpSuite()

// Every spec of the suite doubles as a healthy state for debug.
var _ = AfterEach(harness.ExpectNoFalseAlarm)
