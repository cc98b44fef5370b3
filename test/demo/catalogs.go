package main

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/kubectl-operator/kubectl-operator/test/cluster"
	"github.com/kubectl-operator/kubectl-operator/test/cluster/controlplane"
	"github.com/kubectl-operator/kubectl-operator/test/fixture"
)

const catalogSource = `apiVersion: operators.coreos.com/v1alpha1
kind: CatalogSource
metadata: {name: %q}
spec:
  sourceType: grpc
  image: %q
  displayName: %q
  publisher: kubectl operator demo
  grpcPodConfig: {securityContextConfig: restricted}
`

const clusterCatalog = `apiVersion: olm.operatorframework.io/v1
kind: ClusterCatalog
metadata: {name: %q}
spec:
  source:
    type: Image
    image: {ref: %q}
`

func publishCatalogs(ctx context.Context, c *cluster.Cluster, realPackages, withV1 bool) error {
	if err := publish(ctx, c, "samples", "Sample Operators", samples(), withV1); err != nil || !realPackages {
		return err
	}
	data, err := fixture.OpenRealData(ctx)
	if err != nil {
		return err
	}
	packages, err := data.Packages()
	if err != nil {
		return err
	}
	return publish(ctx, c, "operatorhub", "OperatorHub Excerpt", packages, withV1)
}

// publish serves a global catalog, and waits until its packages are listed.
func publish(ctx context.Context, c *cluster.Cluster, name, displayName string, contents []fixture.Content, withV1 bool) error {
	fmt.Fprintf(os.Stderr, "Publishing the catalog %s/%s\n", controlplane.OLMNamespace, name)
	pushed, err := fixture.Catalog(contents...).Push(ctx, c.Registry(), name+":latest")
	if err != nil {
		return err
	}
	if _, err := kubectl(ctx, fmt.Sprintf(catalogSource, name, pushed.Image, displayName), "create", "-f", "-"); err != nil {
		return err
	}
	if withV1 {
		if err := serve(ctx, name, pushed.Image); err != nil {
			return err
		}
	}
	if _, err := kubectl(ctx, "", "wait", "catalogsource/"+name, "--timeout=3m",
		"--for=jsonpath={.status.connectionState.lastObservedState}=READY"); err != nil {
		return err
	}
	err = wait.PollUntilContextTimeout(ctx, 500*time.Millisecond, 3*time.Minute, true, func(ctx context.Context) (bool, error) {
		listing, err := kubectl(ctx, "", "get", "packagemanifests", "-l", "catalog="+name, "-o", "name")
		return bytes.Count(listing, []byte("\n")) >= len(pushed.Bundles), err
	})
	if err != nil {
		return fmt.Errorf("waiting for the packages of catalog %s: %w", name, err)
	}
	return nil
}

// serve offers a catalog to OLM v1.
func serve(ctx context.Context, name, image string) error {
	_, err := kubectl(ctx, fmt.Sprintf(clusterCatalog, name, image), "create", "-f", "-")
	if err == nil {
		_, err = kubectl(ctx, "", "wait", "clustercatalog/"+name, "--timeout=3m", "--for=condition=Serving")
	}
	return err
}

func kubectl(ctx context.Context, stdin string, args ...string) ([]byte, error) {
	var stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, "kubectl", append(args, "-n", controlplane.OLMNamespace)...)
	cmd.Stdin, cmd.Stderr = strings.NewReader(stdin), &stderr
	stdout, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("%s: %w\n%s", cmd, err, &stderr)
	}
	return stdout, nil
}
