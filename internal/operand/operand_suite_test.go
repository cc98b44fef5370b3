package operand_test

import (
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

func TestOperand(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "operand")
}
