package complete_test

import (
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

func TestComplete(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "complete")
}
