package olmv1

import (
	"context"
	"errors"
	"fmt"
	"time"

	ocv1 "github.com/operator-framework/operator-controller/api/v1"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/kubectl-operator/kubectl-operator/internal/advice"
	"github.com/kubectl-operator/kubectl-operator/internal/catalog"
	"github.com/kubectl-operator/kubectl-operator/internal/check"
	"github.com/kubectl-operator/kubectl-operator/internal/kube"
	"github.com/kubectl-operator/kubectl-operator/internal/olm"
	"github.com/kubectl-operator/kubectl-operator/internal/plan"
)

const (
	catalogInUse check.Code = "catalog-in-use"
	// catalogReadLimit is how long a deletion spends on finding out what the catalogs hold.
	catalogReadLimit = 15 * time.Second
)

// DeleteCatalogRequest says which catalog to delete, or with no name that all should go.
type DeleteCatalogRequest struct {
	Name           string
	IgnoreNotFound bool
	Wait           bool
}

// PlanDeleteCatalogs plans the deletion of ClusterCatalogs, which uninstalls nothing.
func PlanDeleteCatalogs(ctx context.Context, cluster *kube.Cluster, request DeleteCatalogRequest) (*plan.Plan, error) {
	catalogs, err := GetCatalogs(ctx, cluster, request.Name, labels.Everything())
	if err != nil && (!request.IgnoreNotFound || !errors.Is(err, errCatalogMissing)) {
		return nil, err
	}
	p := &plan.Plan{Summary: "There is no catalog to delete", Steps: []plan.Step{}, Manifests: []client.Object{}, Rehearsed: []string{}}
	if len(catalogs) == 0 {
		return p, nil
	}
	p.Summary = "Delete " + advice.Count(len(catalogs), "catalog")
	p.Note(catalogDependents(ctx, cluster, catalogs)...)
	for _, doomed := range catalogs {
		p.Add(plan.Delete(cluster, doomed.Raw, request.Wait).Quiet())
		p.Conclude(fmt.Sprintf("catalog %q deleted", doomed.Name))
		p.Manifests = append(p.Manifests, doomed.Raw)
	}
	return p, nil
}

// catalogDependents warns of the extensions that each catalog serves. It never stands in the way of a deletion.
func catalogDependents(ctx context.Context, cluster *kube.Cluster, catalogs []StoredCatalog) []check.Finding {
	ctx, cancel := context.WithTimeout(ctx, catalogReadLimit)
	defer cancel()
	extensions, err := kube.List[ocv1.ClusterExtension](ctx, cluster)
	if err != nil {
		return check.NotRun(fmt.Sprintf("cannot list ClusterExtensions: %v", err), catalogInUse)
	}
	content := catalog.NewCatalogd(cluster, "")
	defer content.Close()
	var findings []check.Finding
	for _, doomed := range catalogs {
		users, err := catalogUsers(ctx, content, doomed.ClusterCatalog, extensions)
		if len(users) == 0 {
			continue
		}
		verb, doubt := "serves", []string(nil)
		if err != nil {
			verb, doubt = "may serve", []string{fmt.Sprintf("its content cannot be read: %v", err)}
		}
		warning := check.Warnf(catalogInUse, "catalog %s %s %s; the operators keep running, but get no updates from it", doomed.Name, verb, advice.Count(len(users), "extension"))
		warning.Evidence = append(check.Abridge(users), doubt...)
		findings = append(findings, warning)
	}
	return findings
}

// catalogUsers names the extensions that select a catalog and whose package it
// holds. With an error, it has taken it to hold the packages that it could not look up.
func catalogUsers(ctx context.Context, content *catalog.Catalogd, c *ocv1.ClusterCatalog, extensions []*ocv1.ClusterExtension) (users []string, unread error) {
	if !olm.IsEnabled(c) || !olm.IsServing(c) {
		return nil, nil
	}
	for _, extension := range extensions {
		if selector, err := olm.CatalogSelectorOf(extension); err != nil || !selector.Matches(labels.Set(c.Labels)) {
			continue
		}
		pkg := olm.PackageOf(extension)
		var held *catalog.Catalog
		if unread == nil {
			held, unread = content.Open(ctx, c, pkg)
		}
		if unread != nil || held.Packages[pkg] != nil {
			users = append(users, kube.RefTo(extension).String())
		}
	}
	return users, unread
}
