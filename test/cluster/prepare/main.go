// Command prepare provides the test cluster's programs ahead of the specs,
// because parallel Ginkgo would hide the progress of a long first build.
package main

import (
	"context"
	"fmt"
	"os"

	"github.com/kubectl-operator/kubectl-operator/test/cluster/sandbox"
	"github.com/kubectl-operator/kubectl-operator/test/cluster/tools"
)

func main() {
	if os.Getenv("E2E_KUBECONFIG") != "" {
		return
	}
	err := sandbox.Supported()
	if err == nil {
		_, err = tools.Provide(context.Background(), os.Stderr)
	}
	if err == nil {
		_, err = tools.ProvideOLMv1(context.Background(), os.Stderr)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}
