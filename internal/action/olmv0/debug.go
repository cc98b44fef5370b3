package olmv0

import (
	"context"
	"fmt"
	"slices"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/kubectl-operator/kubectl-operator/internal/advice"
	"github.com/kubectl-operator/kubectl-operator/internal/diagnose"
	"github.com/kubectl-operator/kubectl-operator/internal/kube"
)

// DebugRequest says what to examine: a package, or all of a namespace or the cluster.
type DebugRequest struct {
	Package       string
	AllNamespaces bool
}

// Take reads the snapshot that the request needs. Unless a namespace was given,
// it looks for a package beyond the context's.
func (r DebugRequest) Take(ctx context.Context, cluster *kube.Cluster) (*diagnose.Snapshot, error) {
	namespace := cluster.Namespace
	if r.AllNamespaces {
		namespace = ""
	}
	snapshot, err := diagnose.Take(ctx, cluster, namespace)
	switch {
	case err != nil:
		return nil, err
	case r.Package == "":
		return snapshot, requireNamespace(ctx, cluster, snapshot)
	case snapshot.OLM.Absent || snapshot.Installs(r.Package):
		return snapshot, nil
	}
	if !r.AllNamespaces && !cluster.NamespaceGiven {
		switch homes := homesOf(ctx, cluster, r.Package); {
		case len(homes) == 1:
			return diagnose.Take(ctx, cluster, homes[0])
		case len(homes) > 1:
			return diagnose.Take(ctx, cluster, "")
		}
	}
	switch {
	case r.findsTrace(snapshot):
		return snapshot, nil
	case r.AllNamespaces:
		return nil, r.absentFrom(snapshot, "any namespace")
	default:
		return nil, notInstalled(ctx, cluster, snapshot.Namespace, r.Package)
	}
}

// Narrow fits a saved snapshot to the request, and to a namespace if one was given.
func (r DebugRequest) Narrow(snapshot *diagnose.Snapshot, namespace string) (*diagnose.Snapshot, error) {
	switch {
	case snapshot.Name != "" && (r.AllNamespaces || (namespace != "" && namespace != snapshot.Name)):
		return nil, fmt.Errorf("the snapshot holds only namespace %q", snapshot.Name)
	case snapshot.Name == "" && namespace != "" && !r.AllNamespaces:
		snapshot = snapshot.Narrow(namespace)
		isAbout := func(f diagnose.Finding) bool {
			return f.Object.Namespace == namespace || f.Object.Name == namespace || f.Package != ""
		}
		if len(snapshot.Packages()) == 0 && !slices.ContainsFunc(diagnose.Examine(snapshot).Findings, isAbout) {
			return nil, fmt.Errorf("the snapshot has no operator in namespace %q", namespace)
		}
	}
	if r.Package != "" && !snapshot.OLM.Absent && !snapshot.Installs(r.Package) && !r.findsTrace(snapshot) {
		return nil, r.absentFrom(snapshot, "the snapshot")
	}
	return snapshot, nil
}

// Examine diagnoses what the request names.
func (r DebugRequest) Examine(snapshot *diagnose.Snapshot) diagnose.Diagnosis {
	if r.Package == "" {
		return diagnose.Examine(snapshot)
	}
	return diagnose.Examine(snapshot, r.Package)
}

// findsTrace reports whether there is something to say of a package that has been uninstalled.
func (r DebugRequest) findsTrace(snapshot *diagnose.Snapshot) bool {
	return slices.ContainsFunc(r.Examine(snapshot).Findings, func(f diagnose.Finding) bool { return f.Package == r.Package })
}

func (r DebugRequest) absentFrom(snapshot *diagnose.Snapshot, place string) error {
	return advice.Errorf("operator %q is not in %s", r.Package, place).Detail(advice.DidYouMean(r.Package, snapshot.Packages()))
}

// homesOf returns the namespaces that have a package. Whoever may not look beyond their own finds none.
func homesOf(ctx context.Context, c client.Client, pkg string) []string {
	everywhere, _ := readObjects(ctx, c, "", false)
	var homes []string
	for _, state := range everywhere.Split() {
		if state.Operator(pkg).Exists() {
			homes = append(homes, state.Name)
		}
	}
	return homes
}

// requireNamespace keeps a misspelled namespace from passing for a healthy one.
func requireNamespace(ctx context.Context, c client.Client, snapshot *diagnose.Snapshot) error {
	if snapshot.Name == "" || len(snapshot.Packages()) > 0 {
		return nil
	}
	if isMissing(ctx, c, snapshot.Name) {
		return advice.Errorf("namespace %q does not exist", snapshot.Name).Try("Examine the whole cluster.", advice.Plugin("debug", "-A"))
	}
	return nil
}
