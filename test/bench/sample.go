package main

import (
	"context"
	"strings"

	"github.com/kubectl-operator/kubectl-operator/test/cluster/controlplane"
	"github.com/kubectl-operator/kubectl-operator/test/fixture"
)

const samplePackage = "sample"

// pushSample pushes a catalog of one installable package, whose CSV has the size of a real one.
func (s *stage) pushSample(ctx context.Context) (image, error) {
	sample := fixture.Package(samplePackage, fixture.Described("Sample", strings.Repeat("Twenty bytes of it. ", 1000))).Channel("stable", "1.0.0")
	pushed, err := fixture.Catalog(sample).Push(ctx, s.cluster.Registry(), samplePackage+":latest")
	return image{ref: pushed.Digest, packages: 1}, err
}

// sampleCatalog offers the sample to every namespace.
func (s *stage) sampleCatalog(ctx context.Context) error {
	pushed, err := s.pushSample(ctx)
	if err != nil {
		return err
	}
	return s.publish(ctx, controlplane.OLMNamespace, samplePackage, pushed)
}

func (s *stage) installSample(namespace string) command {
	return s.plugin("install "+samplePackage+" --install-mode OwnNamespace -n "+namespace, "installed")
}

// sampleOperator installs the sample in the home namespace.
func (s *stage) sampleOperator(ctx context.Context) error {
	if err := s.sampleCatalog(ctx); err != nil {
		return err
	}
	return s.once("an operator", func() error { return s.do(ctx, s.installSample(homeNamespace)) })
}
