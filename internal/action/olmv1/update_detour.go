package olmv1

import (
	"encoding/json"

	ocv1 "github.com/operator-framework/operator-controller/api/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubectl-operator/kubectl-operator/internal/olm"
	"github.com/kubectl-operator/kubectl-operator/pkg/graph"
)

// A detour is the value of olm.IntendedVersionAnnotation.
type detour struct {
	// Pinned tells a detour that is under way from one that someone has overridden since.
	Pinned   string `json:"pinned"`
	Intended string `json:"intended"`
}

func pin(extension *ocv1.ClusterExtension, hop graph.Range) error {
	source := extension.Spec.Source.Catalog
	mark, err := json.Marshal(detour{Pinned: hop.String(), Intended: source.Version})
	metav1.SetMetaDataAnnotation(&extension.ObjectMeta, olm.IntendedVersionAnnotation, string(mark))
	source.Version = hop.String()
	return err
}

func detourOf(extension *ocv1.ClusterExtension) (mark detour, current bool) {
	err := json.Unmarshal([]byte(extension.Annotations[olm.IntendedVersionAnnotation]), &mark)
	return mark, err == nil && mark.Pinned != "" && mark.Pinned == olm.SourceOf(extension).Version
}

// isOnItsWay reports whether an unfinished command has left the extension pinned to a hop.
func isOnItsWay(extension *ocv1.ClusterExtension) bool {
	_, current := detourOf(extension)
	return current
}

// unpin gives an extension back the version that it is meant to have.
func unpin(extension *ocv1.ClusterExtension) {
	if mark, current := detourOf(extension); current {
		extension.Spec.Source.Catalog.Version = mark.Intended
	}
	delete(extension.Annotations, olm.IntendedVersionAnnotation)
	delete(extension.Annotations, olm.NudgeAnnotation)
}
