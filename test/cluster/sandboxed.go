package cluster

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"log"
	"os"

	"github.com/go-logr/logr"
	ctrllog "sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/kubectl-operator/kubectl-operator/test/cluster/controlplane"
)

const (
	configVariable = "TEST_CLUSTER_SANDBOX"
	readyLine      = "ready\n"
)

// RunIfSandboxed runs the cluster and exits, if Start launched this process for
// that. Otherwise it returns at once.
func RunIfSandboxed() {
	encoded, sandboxed := os.LookupEnv(configVariable)
	if !sandboxed {
		return
	}
	var config controlplane.Config
	if err := json.Unmarshal([]byte(encoded), &config); err != nil {
		log.Fatalf("reading %s: %v", configVariable, err)
	}
	ctrllog.SetLogger(logr.Discard())

	// The parent holds the other end of stdin, so it closes even after kill -9.
	// Exiting as process 1 then takes every other process along.
	go func() {
		_, _ = io.Copy(io.Discard, os.Stdin)
		os.RemoveAll(config.Dir)
		os.Exit(0)
	}()
	err := controlplane.Run(context.Background(), config, func() { fmt.Print(readyLine) })
	log.Print(err)
	fmt.Println(err)
	os.Exit(1)
}
