package diagnose

import (
	"time"

	ocv1 "github.com/operator-framework/operator-controller/api/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubectl-operator/kubectl-operator/internal/advice"
	"github.com/kubectl-operator/kubectl-operator/internal/check"
	"github.com/kubectl-operator/kubectl-operator/internal/kube"
	"github.com/kubectl-operator/kubectl-operator/internal/olm"
)

var clusterCatalogFailing = Rule{
	Code: "cluster-catalog-failing", Stage: StageCatalog, Shared: true, Needs: []Input{InputClusterCatalogs},
	Meaning: "catalogd cannot pull or read a catalog's image. While it still serves earlier content, this is a warning.",
	Causes:  causes(extensionCatalogUnusable),
	Find: eachClusterCatalog(func(_ *Snapshot, catalog *ocv1.ClusterCatalog) *Finding {
		progressing := olm.Current(catalog, catalog.Status.Conditions, ocv1.TypeProgressing)
		if !olm.IsEnabled(catalog) || progressing == nil || progressing.Reason == ocv1.ReasonSucceeded {
			return nil
		}
		finding := about(kube.RefTo(catalog), "catalog %s does not load", catalog.Name).because(linesOf(progressing.Message)...).
			try("Check the image's name, and that catalogd has the registry's credentials and trusts its certificate.").
			hopelessAfter(patienceWithPull(progressing.Message))
		if containsAny(progressing.Message, "error storing fbc", "missing the required label") {
			finding.try("The image must hold a valid file-based catalog. OLM v1 reads neither SQLite indexes nor bundle images.").hopelessAfter(patienceBrief)
		}
		if progressing.Status == metav1.ConditionFalse {
			finding.hopelessAfter(patienceFinal)
		}
		if olm.IsServing(catalog) {
			finding.Severity = check.Warning
			return finding.because("its earlier content is still served")
		}
		return finding.because("until it is repaired, disabled or deleted, no extension that selects it resolves")
	}),
}

// patienceWithPull is short when the registry has answered, and longer when it may just be out of reach for now.
func patienceWithPull(message string) time.Duration {
	if containsAny(message, "manifest unknown", "name unknown", "not found", "unauthorized", "denied", "x509", "HTTP response to HTTPS client") {
		return patienceBrief
	}
	return patienceStartup
}

var clusterCatalogLoading = Rule{
	Code: "cluster-catalog-loading", Stage: StageCatalog, Shared: true, Needs: []Input{InputClusterCatalogs},
	Meaning: "catalogd has reported nothing on a catalog's present spec for five minutes.",
	Causes:  causes(extensionCatalogUnusable),
	Find: eachClusterCatalog(func(s *Snapshot, catalog *ocv1.ClusterCatalog) *Finding {
		if !olm.IsEnabled(catalog) || olm.Current(catalog, catalog.Status.Conditions, ocv1.TypeProgressing) != nil {
			return nil
		}
		return about(kube.RefTo(catalog), "catalogd has not loaded catalog %s yet", catalog.Name).graced(lastEdit(catalog), patienceRollout).
			try("It loads one catalog at a time. See that it runs, and read its log.", s.logOf(catalogd))
	}),
}

var clusterCatalogDisabled = Rule{
	Code: "cluster-catalog-disabled", Stage: StageAdvisory, Severity: check.Info, Shared: true, Needs: []Input{InputClusterCatalogs},
	Meaning: "A catalog is switched off, so extensions do not see its packages.",
	Find: eachClusterCatalog(func(_ *Snapshot, catalog *ocv1.ClusterCatalog) *Finding {
		if olm.IsEnabled(catalog) {
			return nil
		}
		return about(kube.RefTo(catalog), "catalog %s is switched off", catalog.Name).try("Switch it on, unless this is on purpose.", enable(catalog))
	}),
}

var extensionCatalogUnusable = Rule{
	Code: "extension-catalog-unusable", Stage: StageResolution,
	Meaning: "One of the catalogs that the extension selects cannot be read, which stops it even if its package is in another.",
	Find: eachSetback(setbackCatalog, func(s *Snapshot, extension *ocv1.ClusterExtension, found setback) *Finding {
		name := found.catalog()
		if name == "" {
			return about(kube.RefTo(extension), "OLM cannot read the catalogs of extension %s", extension.Name).hopelessAfter(patienceStartup).
				try("Look at the catalogs.", v1Command("get", "catalog"))
		}
		finding := about(kube.RefTo(extension), "extension %s is held up by catalog %s", extension.Name, name).graced(lastEdit(extension), patienceBrief).
			try("Repair the catalog, switch it off, or have the extension pass it over.",
				v1Command("update", "catalog", name, "--available=false"), updateExtension(extension, "--catalog-selector", selectorWithout(extension, name)))
		finding.catalog = name
		// A catalog that does not serve is loading, or has a finding of its own.
		if catalog := withName(s.V1.Catalogs, name); catalog != nil && olm.IsServing(catalog) {
			since := meta.FindStatusCondition(catalog.Status.Conditions, ocv1.TypeServing).LastTransitionTime.Time
			finding.because("catalogd says that it serves the catalog").graced(later(since, lastEdit(extension)), patienceBrief).hopelessAfter(patienceStartup).
				try("Check that operator-controller reaches catalogd, and trusts its certificate.", s.logOf(operatorController))
		}
		return finding
	}),
}

// selectorWithout returns an extension's catalog selector, less one catalog.
func selectorWithout(extension *ocv1.ClusterExtension, catalog string) string {
	exclusion := ocv1.MetadataNameLabel + "!=" + catalog
	if selector, err := olm.CatalogSelectorOf(extension); err == nil && !selector.Empty() {
		return selector.String() + "," + exclusion
	}
	return exclusion
}

// pointAtCatalogs adds what an extension's view of the catalogs leaves out.
func (f *Finding) pointAtCatalogs(s *Snapshot, extension *ocv1.ClusterExtension) *Finding {
	if selector, err := olm.CatalogSelectorOf(extension); err == nil && !selector.Empty() {
		f.because("it looks only in catalogs that match " + selector.String())
	}
	if len(s.V1.catalogsOf(extension)) == 0 && s.whyUnread(InputClusterCatalogs) == "" {
		f.because("there is no ClusterCatalog for it to look in")
	}
	disabled := only(s.V1.catalogsOf(extension), func(catalog *ocv1.ClusterCatalog) bool { return !olm.IsEnabled(catalog) })
	f.Fix.Commands = append(f.Fix.Commands, mapped(disabled, enable)...)
	return f.because(advice.List("catalogs that are switched off", mapped(disabled, (*ocv1.ClusterCatalog).GetName)))
}
