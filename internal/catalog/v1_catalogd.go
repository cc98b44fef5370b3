package catalog

import (
	"context"
	"fmt"
	"sync"
	"time"

	ocv1 "github.com/operator-framework/operator-controller/api/v1"
	"k8s.io/apimachinery/pkg/api/meta"

	"github.com/kubectl-operator/kubectl-operator/internal/advice"
	"github.com/kubectl-operator/kubectl-operator/internal/kube"
	"github.com/kubectl-operator/kubectl-operator/internal/olm"
)

// Catalogd reads OLM v1's catalogs, downloading each at most once. It is safe for concurrent use.
type Catalogd struct {
	cluster   *kube.Cluster
	namespace string
	services  memo[Ref, *service]
	packs     memo[release, *pack]

	mutex  sync.Mutex
	opened []*pack
}

// A release is one content of a ClusterCatalog.
//
// catalogd swaps the content before it updates the status, so a download can be
// newer than its digest. The time of unpacking keeps a rollback from finding it.
type release struct {
	uid, image, unpacked string
}

func releaseOf(c *ocv1.ClusterCatalog) release {
	r := release{uid: string(c.UID)}
	if source := c.Status.ResolvedSource; source != nil && source.Image != nil {
		r.image = source.Image.Ref
	}
	if c.Status.LastUnpacked != nil {
		r.unpacked = c.Status.LastUnpacked.UTC().Format(time.RFC3339)
	}
	return r
}

// NewCatalogd returns a Catalogd, which must be closed. With no namespace, it
// looks for catalogd where each ClusterCatalog says that it is served.
func NewCatalogd(cluster *kube.Cluster, namespace string) *Catalogd {
	return &Catalogd{cluster: cluster, namespace: namespace}
}

// Close releases the downloads. The catalogs' CSVs cannot be read afterwards.
func (d *Catalogd) Close() {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	for _, each := range d.opened {
		each.close()
	}
	d.opened = nil
}

// Open returns a catalog that holds one package in full, or none if it lacks that one.
func (d *Catalogd) Open(ctx context.Context, c *ocv1.ClusterCatalog, pkg string) (*Catalog, error) {
	return d.read(ctx, c, Query{Package: pkg, Detail: Graphs})
}

func (d *Catalogd) read(ctx context.Context, c *ocv1.ClusterCatalog, query Query) (*Catalog, error) {
	content, err := d.pack(ctx, c)
	if err != nil {
		return nil, err
	}
	catalog := &Catalog{Ref: Ref{Name: c.Name}, Origin: Origin{Created: c.CreationTimestamp.Time, Priority: new(int(c.Spec.Priority))}, csvs: content}
	switch {
	case query.Detail != Graphs:
		catalog.Packages = content.outlines()
	case query.Package == "":
		catalog.Packages, err = content.graphs()
	default:
		catalog.Packages, catalog.Faults, err = content.whole(c.Name, query.Package)
	}
	if err != nil {
		return nil, fmt.Errorf("read catalog %s: %w", c.Name, err)
	}
	return catalog, nil
}

func (d *Catalogd) pack(ctx context.Context, c *ocv1.ClusterCatalog) (*pack, error) {
	if !olm.IsEnabled(c) || !olm.IsServing(c) {
		return nil, notServing(c)
	}
	wanted := releaseOf(c)
	return d.packs.get(wanted, func() (*pack, error) {
		var store cache
		if wanted.image != "" {
			store = newCache(d.cluster.CacheDir, wanted.uid, wanted.image, wanted.unpacked, d.cluster.Identity())
		}
		content, err := cachedPack(store)
		if err != nil {
			content, err = d.download(ctx, c, store)
		}
		if ctx.Err() != nil && err != nil {
			return nil, context.Cause(ctx)
		}
		if err != nil {
			return nil, fmt.Errorf("cannot read catalog %s: %w", c.Name, err)
		}
		d.mutex.Lock()
		defer d.mutex.Unlock()
		d.opened = append(d.opened, content)
		return content, nil
	})
}

func notServing(c *ocv1.ClusterCatalog) error {
	if !olm.IsEnabled(c) {
		return advice.Errorf("catalog %s is not serving, since it is set to Unavailable", c.Name).
			Try("Enable it.", advice.Plugin("olmv1", "update", "catalog", c.Name, "--available", "true"))
	}
	why := "catalogd has not unpacked it yet"
	if progress := meta.FindStatusCondition(c.Status.Conditions, ocv1.TypeProgressing); progress != nil && progress.Reason != ocv1.ReasonSucceeded {
		why = progress.Message
	}
	return advice.Errorf("catalog %s is not serving: %s", c.Name, why).Try("See its state.", advice.Plugin("olmv1", "get", "catalog", c.Name))
}
