package diagnose

import (
	"cmp"
	"slices"

	ocv1 "github.com/operator-framework/operator-controller/api/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/kubectl-operator/kubectl-operator/internal/kube"
	"github.com/kubectl-operator/kubectl-operator/internal/olm"
)

// extensionChain has every catalog that the extension selects: OLM does not record which one it used, and each can block it.
func (s *Snapshot) extensionChain(blamed sets.Set[kube.Ref]) Chain {
	own := extensionLink(s.extension)
	links := blame(slices.Concat(
		s.orNone(olm.ClusterCatalogKind, mapped(s.V1.catalogsOf(s.extension), clusterCatalogLink), InputClusterCatalogs),
		[]Link{own},
		s.workloadLinks(s.Deployments),
	), blamed)
	sound := own.Health == Healthy && !slices.ContainsFunc(links, func(link Link) bool {
		return link.Health == Broken || (link.Health == Waiting && link.Object.Kind == "Deployment")
	})
	return Chain{Package: olm.PackageOf(s.extension), Extension: s.extension.Name, Namespace: s.Name, Sound: sound, Links: links}
}

func clusterCatalogLink(catalog *ocv1.ClusterCatalog) Link {
	switch ref := kube.RefTo(catalog); {
	case catalog.DeletionTimestamp != nil:
		return linkTo(ref, "Terminating", false)
	case !olm.IsEnabled(catalog):
		return Link{Object: ref, State: "switched off", Health: Absent}
	case olm.IsServing(catalog):
		return linkTo(ref, "Serving", true)
	default:
		return linkTo(ref, "not serving", false)
	}
}

func extensionLink(extension *ocv1.ClusterExtension) Link {
	state := "not acted on"
	if extension.DeletionTimestamp != nil {
		state = "Terminating"
	} else if progressing := olm.Current(extension, extension.Status.Conditions, ocv1.TypeProgressing); progressing != nil {
		state = progressing.Reason
	}
	state += ", " + cmp.Or(olm.InstalledBundle(extension).Name, "nothing") + " installed"
	return linkTo(kube.RefTo(extension), state, olm.IsApplied(extension) && extension.DeletionTimestamp == nil)
}
