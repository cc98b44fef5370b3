package complete

import (
	"context"
	"slices"
	"strings"

	operatorsv1 "github.com/operator-framework/api/pkg/operators/v1"
	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/kubectl-operator/kubectl-operator/internal/action/olmv0"
	"github.com/kubectl-operator/kubectl-operator/internal/catalog"
	"github.com/kubectl-operator/kubectl-operator/internal/kube"
	"github.com/kubectl-operator/kubectl-operator/internal/olm"
	"github.com/kubectl-operator/kubectl-operator/internal/operand"
)

// V0 asks the package server, which is quicker than a catalog that is not in the cache, and open to every user.
var V0 = Shelf{name: "olmv0", read: func(ctx context.Context, cluster *kube.Cluster, line Line, query catalog.Query) ([]*catalog.Catalog, error) {
	return catalog.Listed(cluster, line.namespace(cluster)).Read(ctx, query)
}}

// OperatorGroups completes those of the namespace.
var OperatorGroups = objects(operatorsv1.GroupVersion.WithKind(operatorsv1.OperatorGroupKind))

// Operators completes the packages that are installed in the namespace.
var Operators = onCluster(func(ctx context.Context, cluster *kube.Cluster, line Line) ([]string, error) {
	return operatorsIn(ctx, cluster, line.namespace(cluster))
})

// OperatorsAnywhere looks beyond the namespace unless one was named, or the user may not.
var OperatorsAnywhere = onCluster(func(ctx context.Context, cluster *kube.Cluster, line Line) ([]string, error) {
	if line.AllNamespaces || !cluster.NamespaceGiven {
		if names, err := operatorsIn(ctx, cluster, ""); !apierrors.IsForbidden(err) {
			return names, err
		}
	}
	return operatorsIn(ctx, cluster, cluster.Namespace)
})

func operatorsIn(ctx context.Context, cluster *kube.Cluster, namespace string) ([]string, error) {
	installed, _, err := olmv0.List(ctx, cluster, namespace)
	return each(installed, func(operator olmv0.Installed) string { return operator.Package }), err
}

// ServingOperators adds those that watch the namespace from another.
var ServingOperators = onCluster(func(ctx context.Context, cluster *kube.Cluster, _ Line) ([]string, error) {
	csvs, err := kube.List[v1alpha1.ClusterServiceVersion](ctx, cluster, client.InNamespace(cluster.Namespace))
	operators := olm.Namespace{Name: cluster.Namespace, CSVs: csvs}.Operators()
	return each(operators, func(operator olm.Operator) string { return operator.Package }), err
})

// WaitingOperators completes the packages that wait for approval.
var WaitingOperators = onCluster(func(ctx context.Context, cluster *kube.Cluster, _ Line) ([]string, error) {
	waiting, err := olmv0.ListWaiting(ctx, cluster, cluster.Namespace)
	return each(waiting, func(row olmv0.Waiting) string { return row.Package }), err
})

// WaitingVersions completes the version of the line's package that waits for approval.
var WaitingVersions = onCluster(func(ctx context.Context, cluster *kube.Cluster, line Line) ([]string, error) {
	waiting, err := olmv0.ListWaiting(ctx, cluster, cluster.Namespace)
	waiting = slices.DeleteFunc(waiting, func(row olmv0.Waiting) bool { return row.Package != line.Package || row.Stale != "" })
	return each(waiting, func(row olmv0.Waiting) string { return row.Version }), err
})

// UpgradeChannels completes the channels in the catalog that the line's operator follows.
var UpgradeChannels = subscribed(func(ctx context.Context, line Line, _ olmv0.Installed) ([]string, error) {
	return V0.Channels(ctx, line)
})

// UpgradeVersions completes the later versions in the line's channel, or else in the one that the operator follows.
var UpgradeVersions = subscribed(func(ctx context.Context, line Line, operator olmv0.Installed) ([]string, error) {
	if len(line.Channels) == 0 && operator.Channel != "" {
		line.Channels = []string{operator.Channel}
	}
	installed, _ := operator.Entry()
	return V0.versionsAbove(ctx, line, installed)
})

// subscribed narrows the line to the catalog of its operator's Subscription.
func subscribed(read func(context.Context, Line, olmv0.Installed) ([]string, error)) Source {
	return onCluster(func(ctx context.Context, cluster *kube.Cluster, line Line) ([]string, error) {
		installed, _, err := olmv0.List(ctx, cluster, cluster.Namespace)
		i := slices.IndexFunc(installed, func(operator olmv0.Installed) bool { return operator.Package == line.Package })
		if i < 0 {
			return nil, err
		}
		if line.Catalog, err = catalog.ParseRef(installed[i].Catalog); err != nil {
			return nil, err
		}
		return read(ctx, line, installed[i])
	})
}

// CatalogSources completes the catalogs that live in the namespace.
var CatalogSources = onCluster(func(ctx context.Context, cluster *kube.Cluster, line Line) ([]string, error) {
	catalogs, err := olmv0.ListCatalogs(ctx, cluster, line.namespace(cluster), "")
	return each(catalogs, func(source olmv0.CatalogStatus) string { return source.Name }), err
})

// VisibleCatalogs completes those that offer the namespace the line's package, or any.
func VisibleCatalogs(ctx context.Context, line Line) ([]string, error) {
	line.Catalog = catalog.Ref{}
	catalogs, err := V0.catalogs(ctx, line, catalog.Outlines)
	bearers := map[string]int{}
	for _, source := range catalogs {
		bearers[source.Ref.Name]++
	}
	return each(catalogs, func(source *catalog.Catalog) string {
		if bearers[source.Ref.Name] == 1 && strings.HasPrefix(source.Ref.Name, line.Word) {
			return source.Ref.Name
		}
		return source.String()
	}), err
}

// OperandKinds completes the kinds of the operator's examples, and after a slash the examples.
var OperandKinds = onCluster(func(ctx context.Context, cluster *kube.Cluster, line Line) ([]string, error) {
	examples, err := olmv0.ListExamples(ctx, cluster, line.Package)
	return line.kindsOf(examples), err
})

func (l Line) kindsOf(examples []operand.Example) []string {
	if strings.Contains(l.Word, "/") {
		return each(examples, operand.Example.String)
	}
	return each(examples, func(example operand.Example) string { return example.Object.GetKind() })
}

// InstallModes completes the modes, and the namespaces of those that take some.
func InstallModes(ctx context.Context, line Line) ([]string, error) {
	const single, multi = "SingleNamespace=", "MultiNamespace="
	switch {
	case strings.HasPrefix(line.Word, single):
		return after(ctx, single, Namespaces, line)
	case strings.HasPrefix(line.Word, multi):
		return after(ctx, multi, Several(Namespaces), line)
	default:
		return []string{"AllNamespaces", "OwnNamespace", single, multi}, nil
	}
}
