package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"runtime/debug"
	"strings"
	"time"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	ocv1 "github.com/operator-framework/operator-controller/api/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/kubectl-operator/kubectl-operator/internal/catalog"
	"github.com/kubectl-operator/kubectl-operator/test/cluster/olmv1"
	"github.com/kubectl-operator/kubectl-operator/test/fixture"
)

const (
	catalogName = "operatorhub"
	tenfoldName = "tenfold"
	// homeNamespace is the kubeconfig's.
	homeNamespace = metav1.NamespaceDefault
	servingLimit  = 30 * time.Minute
)

// An image is a catalog in the cluster's registry.
type image struct {
	ref      string
	packages int
}

// pushOperatorHub pushes the real catalog, with further copies of each package under other names.
func (s *stage) pushOperatorHub(ctx context.Context, name string, copies int) (image, error) {
	err := s.once("the image "+name, func() error {
		// The benchmark's own garbage is not to be collected during a measurement.
		defer debug.FreeOSMemory()
		data, err := fixture.OpenRealData(ctx)
		if err != nil {
			return err
		}
		paths, err := filepath.Glob(filepath.Join(data.CatalogDir(catalogName), "*", "catalog.json"))
		if err != nil {
			return err
		}
		var files []fixture.Content
		for _, path := range paths {
			content, err := os.ReadFile(path)
			if err != nil {
				return err
			}
			pkg := filepath.Base(filepath.Dir(path))
			for i := range copies {
				renamed := copyName(pkg, i)
				files = append(files, fixture.File(renamed+"/catalog.json", strings.ReplaceAll(string(content), `"`+pkg+`"`, `"`+renamed+`"`)))
			}
		}
		pushed, err := fixture.Catalog(files...).Push(ctx, s.cluster.Registry(), name+":latest")
		s.images[name] = image{ref: pushed.Digest, packages: len(files)}
		return err
	})
	return s.images[name], err
}

// copyName avoids a bare number, since apicurio-registry-3 is a real package too.
func copyName(pkg string, number int) string {
	if number == 0 {
		return pkg
	}
	return fmt.Sprintf("%s-copy%d", pkg, number)
}

func (s *stage) catalogSource(ctx context.Context) error {
	pushed, err := s.pushOperatorHub(ctx, catalogName, 1)
	if err != nil {
		return err
	}
	return s.publish(ctx, homeNamespace, catalogName, pushed)
}

// publish serves an image to OLM v0, and waits until all of its packages are listed.
func (s *stage) publish(ctx context.Context, namespace, name string, pushed image) error {
	return s.once("CatalogSource "+name, func() error {
		err := s.client.Create(ctx, &v1alpha1.CatalogSource{
			ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name},
			Spec: v1alpha1.CatalogSourceSpec{
				SourceType: v1alpha1.SourceTypeGrpc, Image: pushed.ref,
				GrpcPodConfig: &v1alpha1.GrpcPodConfig{SecurityContextConfig: v1alpha1.Restricted},
			},
		})
		if err != nil {
			return err
		}
		return wait.PollUntilContextTimeout(ctx, time.Second, servingLimit, false, func(ctx context.Context) (bool, error) {
			listed, err := catalog.CountListed(ctx, s.client, catalog.Ref{Namespace: namespace, Name: name})
			return listed >= pushed.packages, err
		})
	})
}

func (s *stage) clusterCatalog(ctx context.Context) error { return s.serve(ctx, catalogName, 1) }

// serve serves copies of the real catalog to OLM v1, as one.
func (s *stage) serve(ctx context.Context, name string, copies int) error {
	pushed, err := s.pushOperatorHub(ctx, name, copies)
	if err != nil {
		return err
	}
	return s.serveImage(ctx, name, pushed)
}

func (s *stage) serveImage(ctx context.Context, name string, pushed image) error {
	if err := s.once("OLM v1", func() error { _, err := olmv1.Install(ctx, s.cluster); return err }); err != nil {
		return err
	}
	return s.once("ClusterCatalog "+name, func() error {
		err := s.client.Create(ctx, &ocv1.ClusterCatalog{
			ObjectMeta: metav1.ObjectMeta{Name: name},
			Spec:       ocv1.ClusterCatalogSpec{Source: ocv1.CatalogSource{Type: ocv1.SourceTypeImage, Image: &ocv1.ImageSource{Ref: pushed.ref}}},
		})
		if err != nil {
			return err
		}
		return s.kubectl(ctx, fmt.Sprintf("wait clustercatalog/%s --for=condition=Serving --timeout=%s", name, servingLimit))
	})
}
