package e2e_test

import (
	. "github.com/onsi/ginkgo/v2"

	. "github.com/kubectl-operator/kubectl-operator/test/e2e/harness"
)

// Every spec of the suite doubles as a healthy state for debug.
var _ = AfterEach(ExpectNoFalseAlarm)
