package olmv1

import (
	"context"
	"slices"

	ocv1 "github.com/operator-framework/operator-controller/api/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/kubectl-operator/kubectl-operator/internal/advice"
	"github.com/kubectl-operator/kubectl-operator/internal/diagnose"
	"github.com/kubectl-operator/kubectl-operator/internal/kube"
	"github.com/kubectl-operator/kubectl-operator/internal/olm"
)

// DebugRequest says what to examine. With neither field, that is every extension and catalog.
type DebugRequest struct {
	// Name is an extension's, or else a package's.
	Name string
	// Namespace is where the extensions install into.
	Namespace string
}

// Take reads the snapshot that the request needs.
func (r DebugRequest) Take(ctx context.Context, cluster *kube.Cluster) (*diagnose.Snapshot, error) {
	if r == (DebugRequest{}) {
		return diagnose.TakeV1(ctx, cluster, nil)
	}
	return diagnose.TakeV1(ctx, cluster, func(all []*ocv1.ClusterExtension) ([]*ocv1.ClusterExtension, error) {
		return r.choose(all, "the cluster")
	})
}

// Narrow fits a saved snapshot of OLM v1 to the request.
func (r DebugRequest) Narrow(snapshot *diagnose.Snapshot) (*diagnose.Snapshot, error) {
	if r == (DebugRequest{}) || snapshot.OLM.Absent {
		return snapshot, nil
	}
	chosen, err := r.choose(snapshot.V1.Extensions, "the snapshot")
	return snapshot.Around(chosen), err
}

// Finds reports whether the cluster has an extension for the request, as far as the user may see.
func (r DebugRequest) Finds(ctx context.Context, c client.Client) bool {
	all, _ := kube.List[ocv1.ClusterExtension](ctx, c)
	_, err := r.choose(all, "the cluster")
	return err == nil
}

func (r DebugRequest) choose(all []*ocv1.ClusterExtension, place string) ([]*ocv1.ClusterExtension, error) {
	var names []string
	var chosen []*ocv1.ClusterExtension
	for _, extension := range all {
		if r.Namespace != "" && extension.Spec.Namespace != r.Namespace {
			continue
		}
		pkg := olm.PackageOf(extension)
		if names = append(names, extension.Name, pkg); r.Name == "" || r.Name == extension.Name || r.Name == pkg {
			chosen = append(chosen, extension)
		}
	}
	if i := slices.IndexFunc(chosen, func(extension *ocv1.ClusterExtension) bool { return extension.Name == r.Name }); i >= 0 {
		return chosen[i : i+1], nil
	}
	switch {
	case len(chosen) > 0:
		return chosen, nil
	case r.Name == "":
		return nil, advice.Errorf("%s has no extension in namespace %q", place, r.Namespace).Try("Leave out -n to examine all.")
	case r.Namespace != "":
		return nil, advice.Errorf("%s has no extension or package %q in namespace %q", place, r.Name, r.Namespace).
			Detail(advice.DidYouMean(r.Name, names)).Try("Leave out -n to look everywhere.")
	default:
		return nil, advice.Errorf("%s has no extension or package %q", place, r.Name).Detail(advice.DidYouMean(r.Name, names)).
			Try("If OLM v0 manages it, examine that.", advice.Plugin("olmv0", "debug", r.Name))
	}
}
