package olmv0

import (
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

func TestOLMv0(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "olmv0")
}
