package controlplane

import (
	"context"
	_ "embed"
	"encoding/base64"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"text/template"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/kubectl-operator/kubectl-operator/test/cluster/node"
	"github.com/kubectl-operator/kubectl-operator/test/internal/manifest"
)

// Names of OLM's Deployments, and of their logs.
const (
	OLMOperator     = "olm-operator"
	CatalogOperator = "catalog-operator"
	PackageServer   = "packageserver"
)

var olmDeployments = []string{OLMOperator, CatalogOperator, PackageServer}

//go:embed olm.yaml
var olmManifests string

// olmPrograms ties OLM's processes to the pods of its Deployments, so that
// scaling one to zero stops it as it would on any cluster.
func (c *controlPlane) olmPrograms() map[string]node.Program {
	const packageServerPort = 15443
	return map[string]node.Program{
		"localhost/" + OLMOperator: {
			LogFile: c.Log(OLMOperator),
			Command: []string{c.Tools.OLM, "--namespace=" + OLMNamespace, "--writeStatusName=", "--writePackageServerStatusName="},
		},
		"localhost/" + CatalogOperator: {
			LogFile: c.Log(CatalogOperator),
			Command: []string{c.Tools.Catalog, "--namespace=" + OLMNamespace, "--writeStatusName=", "--set-workload-user-id"},
		},
		"localhost/" + PackageServer: {
			LogFile: c.Log(PackageServer),
			Port:    packageServerPort,
			Command: []string{
				c.Tools.PackageServer, "--global-namespace=" + OLMNamespace,
				"--bind-address=127.0.0.1", "--secure-port=" + strconv.Itoa(packageServerPort),
				"--tls-cert-file=" + servingCert, "--tls-private-key-file=" + servingKey,
			},
		},
	}
}

// installCRDs comes before the controller manager, whose garbage collector
// would otherwise take half a minute to notice them.
func (c *controlPlane) installCRDs(ctx context.Context) error {
	files, err := filepath.Glob(filepath.Join(c.Tools.OLMCRDs, "*.yaml"))
	if err != nil {
		return err
	}
	for _, file := range files {
		content, err := os.ReadFile(file)
		if err != nil {
			return err
		}
		if err := c.create(ctx, string(content)); err != nil {
			return err
		}
	}
	return c.await(ctx, "kube-apiserver", func() error { return c.get(ctx, "/apis/operators.coreos.com/v1alpha1/subscriptions") })
}

func (c *controlPlane) installOLM(ctx context.Context) error {
	var manifests strings.Builder
	err := template.Must(template.New("olm").Parse(olmManifests)).Execute(&manifests, struct {
		CABundle    string
		Deployments []string
	}{base64.StdEncoding.EncodeToString(c.ca), olmDeployments})
	if err != nil {
		return err
	}
	if err := c.create(ctx, manifests.String()); err != nil {
		return err
	}
	err = c.await(ctx, PackageServer, func() error { return c.get(ctx, "/apis/packages.operators.coreos.com/v1/packagemanifests") })
	if err != nil {
		return err
	}
	return c.await(ctx, OLMOperator, func() error { return c.globalGroupIsReconciled(ctx) })
}

func (c *controlPlane) globalGroupIsReconciled(ctx context.Context) error {
	group := &unstructured.Unstructured{}
	group.SetAPIVersion("operators.coreos.com/v1")
	group.SetKind("OperatorGroup")
	if err := c.client.Get(ctx, client.ObjectKey{Namespace: OperatorsNamespace, Name: "global-operators"}, group); err != nil {
		return err
	}
	if targets, _, _ := unstructured.NestedStringSlice(group.Object, "status", "namespaces"); len(targets) == 0 {
		return errors.New("the global OperatorGroup has no status")
	}
	return nil
}

// create retries each object, since its API may not be served just yet.
func (c *controlPlane) create(ctx context.Context, manifests string) error {
	objects, err := manifest.Parse(manifests)
	if err != nil {
		return err
	}
	for _, object := range objects {
		err := c.await(ctx, "kube-apiserver", func() error {
			return c.client.Create(ctx, object, client.FieldValidation(metav1.FieldValidationStrict))
		})
		if err != nil {
			return fmt.Errorf("creating %s %s: %w", object.GetKind(), object.GetName(), err)
		}
	}
	return nil
}
