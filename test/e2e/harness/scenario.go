package harness

import (
	"context"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/kubectl-operator/kubectl-operator/test/bridge"
	"github.com/kubectl-operator/kubectl-operator/test/fixture"
)

// Scenario is one spec's share of the cluster. In, As, Behind, WithEnv and
// WithStdin return views of it, and leave the original as it is.
type Scenario struct {
	// ID is part of every name that the scenario makes.
	ID string
	// Namespace is where helpers act, and the default of the kubeconfig's context.
	Namespace string
	// Group is an API group of the scenario's own.
	Group string
	// Home is HOME, and the working directory, of the commands that it runs.
	Home string
	// Ctx lasts until the scenario is cleaned up.
	Ctx context.Context
	// Client and Config are the administrator's.
	Client client.Client
	Config *rest.Config

	user   *User
	env    []string
	stdin  string
	bridge *bridge.Bridge
	// v1 is set by NewV1Scenario.
	v1 bool
}

// NewScenario makes a namespace, and arranges for everything to be cleaned up.
func NewScenario() *Scenario {
	GinkgoHelper()
	id := drawID(6)
	ctx, cancel := context.WithCancel(context.Background())
	DeferCleanup(cancel)
	s := &Scenario{
		ID: id, Group: id + ".example.com", Home: GinkgoT().TempDir(),
		Ctx: ctx, Client: suite.client, Config: suite.config,
	}
	owner := s.claim()
	DeferCleanup(owner.cleanUp)
	DeferCleanup(func() {
		if CurrentSpecReport().Failed() {
			owner.dump()
		}
	})
	s.Namespace = s.NewNamespace("e2e")
	return s
}

// Sibling returns a scenario with a namespace, names, API group and Home of its
// own, for one of several cases that run Together. It is cleaned up with this one.
func (s Scenario) Sibling() *Scenario {
	GinkgoHelper()
	suffix := drawID(4)
	s.ID, s.Group, s.Home = s.ID+suffix, suffix+"."+s.Group, GinkgoT().TempDir()
	s.Namespace = s.Name("e2e")
	// Nobody else has this name, so it can exist only if client-go has repeated a request that got through.
	err := s.Client.Create(s.Ctx, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: s.Namespace}})
	Expect(client.IgnoreAlreadyExists(err)).To(Succeed())
	return &s
}

// Name makes a name unique. Whatever bears such a name is cleaned up, also a
// namespace or a global catalog that the plugin created.
func (s *Scenario) Name(base string) string { return base + "-" + s.ID }

// NewNamespace creates another namespace and returns its name.
func (s *Scenario) NewNamespace(base string) string {
	GinkgoHelper()
	s.Create(&corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: s.Name(base)}})
	return s.Name(base)
}

// Package starts a package with a unique name.
func (s *Scenario) Package(base string, options ...fixture.Option) *fixture.PackageBuilder {
	return fixture.Package(s.Name(base), options...)
}

// CRD starts a CRD in the scenario's API group.
func (s *Scenario) CRD(kind string) fixture.CRDBuilder { return fixture.CRD(s.Group, kind) }

// In acts in another namespace.
func (s Scenario) In(namespace string) *Scenario {
	s.Namespace = namespace
	return &s
}

// Global acts in the global catalog namespace.
func (s *Scenario) Global() *Scenario { return s.In(GlobalNamespace()) }
