// Package harness is what end-to-end specs are written with. Its helpers fail
// the spec themselves, so they return no errors.
package harness

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	operatorsv1 "github.com/operator-framework/api/pkg/operators/v1"
	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	operatorsv2 "github.com/operator-framework/api/pkg/operators/v2"
	ocv1 "github.com/operator-framework/operator-controller/api/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/runtime"
	clientgoscheme "k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	"sigs.k8s.io/controller-runtime/pkg/client"
	ctrllog "sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/kubectl-operator/kubectl-operator/test/cluster"
	"github.com/kubectl-operator/kubectl-operator/test/cluster/controlplane"
	"github.com/kubectl-operator/kubectl-operator/test/cluster/olmv1"
	"github.com/kubectl-operator/kubectl-operator/test/cluster/tools"
	"github.com/kubectl-operator/kubectl-operator/test/fixture"
	"github.com/kubectl-operator/kubectl-operator/test/internal/repo"
)

// Limits that only end a hang; no spec should come near them.
const (
	waitLimit    = 3 * time.Minute
	commandLimit = 6 * time.Minute
)

// programs is what the first Ginkgo process prepares for all.
type programs struct {
	Kubectl, Plugin string
	// PluginError fails only the specs that run the plugin.
	PluginError string
}

// suite is the state of this Ginkgo process.
var suite struct {
	programs
	// cluster is nil on an existing cluster.
	cluster *cluster.Cluster
	// v1 is nil until a spec asks for OLM v1, and on an existing cluster.
	v1              *olmv1.Installation
	kubeconfig      string
	registry        string
	globalNamespace string
	config          *rest.Config
	client          client.Client
}

// SetUpSuite gives each Ginkgo process a cluster of its own, since OLM throttles
// itself, or connects it to the one that E2E_KUBECONFIG names.
func SetUpSuite() bool {
	SetDefaultEventuallyTimeout(waitLimit)
	SetDefaultEventuallyPollingInterval(250 * time.Millisecond)
	ctrllog.SetLogger(GinkgoLogr)
	return SynchronizedBeforeSuite(prepare, connect)
}

func prepare(ctx context.Context) []byte {
	var prepared programs
	if os.Getenv("E2E_KUBECONFIG") == "" {
		paths, err := cluster.Prepare(ctx, os.Stderr)
		Expect(err).NotTo(HaveOccurred())
		prepared.Kubectl = paths.Kubectl
	} else {
		prepared.Kubectl = must(tools.Kubectl(ctx, os.Stderr))
	}
	if prepared.Plugin = os.Getenv("E2E_PLUGIN"); prepared.Plugin == "" {
		prepared.Plugin = filepath.Join(GinkgoT().TempDir(), "kubectl-operator")
		build := exec.CommandContext(ctx, "go", "build", "-o", prepared.Plugin, "./cmd/kubectl-operator")
		build.Dir, build.Env = must(repo.Root()), append(os.Environ(), "CGO_ENABLED=0")
		if output, err := build.CombinedOutput(); err != nil {
			prepared.PluginError = fmt.Sprintf("building the plugin: %v\n%s", err, output)
		}
	}
	return must(json.Marshal(prepared))
}

func connect(ctx context.Context, prepared []byte) {
	Expect(json.Unmarshal(prepared, &suite.programs)).To(Succeed())
	suite.globalNamespace = controlplane.OLMNamespace
	if suite.kubeconfig = os.Getenv("E2E_KUBECONFIG"); suite.kubeconfig == "" {
		suite.cluster = must(cluster.Start(ctx, io.Discard))
		DeferCleanup(suite.cluster.Stop)
		suite.kubeconfig, suite.registry = suite.cluster.Kubeconfig(), suite.cluster.Registry()
	} else {
		suite.registry = os.Getenv("E2E_REGISTRY")
		Expect(suite.registry).NotTo(BeEmpty(), "E2E_KUBECONFIG needs E2E_REGISTRY: a registry that this machine can push to and the cluster can pull from")
		suite.globalNamespace = cmp.Or(os.Getenv("E2E_GLOBAL_NAMESPACE"), suite.globalNamespace)
	}

	suite.config = must(clientcmd.BuildConfigFromFlags("", suite.kubeconfig))
	suite.config.QPS, suite.config.WarningHandler = -1, rest.NoWarnings{}
	scheme := runtime.NewScheme()
	types := runtime.NewSchemeBuilder(clientgoscheme.AddToScheme, apiextensionsv1.AddToScheme,
		v1alpha1.AddToScheme, operatorsv1.AddToScheme, operatorsv2.AddToScheme, ocv1.AddToScheme)
	Expect(types.AddToScheme(scheme)).To(Succeed())
	suite.client = must(client.New(suite.config, client.Options{Scheme: scheme}))
}

// GlobalNamespace is the namespace whose catalogs every namespace sees.
func GlobalNamespace() string { return suite.globalNamespace }

// Registry is where images are pushed.
func Registry() string { return suite.registry }

// RequireTestCluster skips the spec on an existing cluster.
func RequireTestCluster(because string) {
	GinkgoHelper()
	if suite.cluster == nil {
		Skip("needs the built-in test cluster: " + because)
	}
}

// RealData returns the real catalogs and bundles, or skips the spec.
func RealData() *fixture.RealData {
	GinkgoHelper()
	RequireTestCluster("real packages have fixed names, which could clash")
	data, err := fixture.OpenRealData(context.Background())
	if errors.Is(err, fixture.ErrNoRealData) {
		Skip(err.Error())
	}
	return must(data, err)
}

func must[T any](value T, err error) T {
	GinkgoHelper()
	Expect(err).NotTo(HaveOccurred())
	return value
}
