package check

import (
	"fmt"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	ocv1 "github.com/operator-framework/operator-controller/api/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/kubectl-operator/kubectl-operator/internal/advice"
	"github.com/kubectl-operator/kubectl-operator/internal/kube"
	"github.com/kubectl-operator/kubectl-operator/internal/olm"
)

// The checks in this file keep OLM v0 and v1 apart, since neither looks at what the other has installed.

// ExtensionClashes checks a new bundle of OLM v0 against the extensions, and the CRDs that OLM v1 has applied.
// Scopes do not matter to a CRD: both would keep writing it, and the extension would take it along.
func ExtensionClashes(bundle olm.Traits, extensions []*ocv1.ClusterExtension, crds []*apiextensionsv1.CustomResourceDefinition) []Finding {
	var findings []Finding
	for _, extension := range extensions {
		finding := Finding{Code: CodeClash, Severity: Error, Object: kube.RefTo(extension)}
		for _, crd := range crds {
			if crd.Labels[olm.ExtensionNameLabel] == extension.Name && isAmong(crd, bundle.Provides) {
				finding.Evidence = append(finding.Evidence, "both have CRD "+crd.Name)
			}
		}
		switch {
		case bundle.Package != "" && olm.PackageOf(extension) == bundle.Package:
			finding.Summary = fmt.Sprintf("the OLM v1 extension %q is already for package %s", extension.Name, bundle.Package)
		case len(finding.Evidence) > 0:
			finding.Summary = fmt.Sprintf("the OLM v1 extension %q already provides APIs of %s", extension.Name, bundle.Name)
		default:
			continue
		}
		finding.Evidence = Abridge(finding.Evidence)
		finding.Fix = advice.Do("Use that extension, or remove it and keep its data.", advice.Plugin("olmv1", "uninstall", extension.Name, "--keep-crds"))
		if extension.DeletionTimestamp != nil {
			finding.Fix = advice.Do("It is being deleted. Wait until it is gone.", advice.Plugin("olmv1", "uninstall", extension.Name))
		}
		findings = append(findings, finding)
	}
	return findings
}

// UsesOf says which operators of OLM v0 own or require a CRD.
func UsesOf(crd *apiextensionsv1.CustomResourceDefinition, csvs []*v1alpha1.ClusterServiceVersion) (uses []string) {
	for _, csv := range csvs {
		if csv.OwnsCRD(crd.Name) {
			uses = append(uses, fmt.Sprintf("%s in namespace %s also owns CRD %s", csv.Name, csv.Namespace, crd.Name))
		} else if isAmong(crd, NeededAPIsOf(csv)) {
			uses = append(uses, fmt.Sprintf("%s in namespace %s requires CRD %s", csv.Name, csv.Namespace, crd.Name))
		}
	}
	return uses
}

func isAmong(crd *apiextensionsv1.CustomResourceDefinition, apis []olm.API) bool {
	return olm.HasKind(apis, schema.GroupKind{Group: crd.Spec.Group, Kind: crd.Spec.Names.Kind})
}
