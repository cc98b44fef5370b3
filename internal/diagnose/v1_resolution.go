package diagnose

import (
	"fmt"
	"strings"

	ocv1 "github.com/operator-framework/operator-controller/api/v1"

	"github.com/kubectl-operator/kubectl-operator/internal/kube"
	"github.com/kubectl-operator/kubectl-operator/internal/olm"
)

var extensionNoMatch = Rule{
	Code: "extension-no-match", Stage: StageResolution,
	Meaning: "No catalog that the extension selects has its package in the channels and versions that it asks for.",
	Find: eachSetback(setbackNoMatch, func(s *Snapshot, extension *ocv1.ClusterExtension, _ setback) *Finding {
		return about(kube.RefTo(extension), "no bundle of package %s matches extension %s", olm.PackageOf(extension), extension.Name).hopelessAfter(patienceBrief).
			try("See what is on offer, and correct the version, channels or catalog selector. The package's name cannot be changed.", versionsOf(extension)).
			pointAtCatalogs(s, extension)
	}),
}

var extensionNoSuccessor = Rule{
	Code: "extension-no-successor", Stage: StageResolution,
	Meaning: "Neither the installed version nor a direct successor is on offer in the channels and versions that the extension asks for.",
	Find: eachSetback(setbackNoSuccessor, func(s *Snapshot, extension *ocv1.ClusterExtension, _ setback) *Finding {
		finding := about(kube.RefTo(extension), "no bundle that extension %s admits follows its installed version", extension.Name).hopelessAfter(patienceBrief)
		filter, _ := olm.FilterOf(extension)
		switch source, installed := olm.SourceOf(extension), olm.InstalledBundle(extension); {
		case filter.Range.IsPin() && filter.Range.Contains(installed.Version):
			finding.Summary = fmt.Sprintf("%s, at which extension %s is pinned, is not on offer where it looks", installed.Name, extension.Name)
			finding.try("Correct its channels or catalog selector, bring the catalog back, or upgrade to a version that is on offer.", versionsOf(extension))
		case source.Version != "" && !filter.SelfCertified:
			finding.try("If that version exists, go there hop by hop. Or jump, or go back, at your own risk.",
				v1Command("upgrade", extension.Name, "--version", source.Version),
				updateExtension(extension, "--upgrade-constraint-policy", string(ocv1.UpgradeConstraintPolicySelfCertified)))
		default:
			finding.try("See what is on offer, and correct the version, channels or catalog selector.", versionsOf(extension))
		}
		return finding.pointAtCatalogs(s, extension)
	}),
}

var tiedCatalogs = pattern(`same priority \[([^\]]+)\]`)

var extensionCatalogsTie = Rule{
	Code: "extension-catalogs-tie", Stage: StageResolution,
	Meaning: "Several catalogs of the same priority offer the extension's package, and OLM v1 does not choose.",
	Find: eachSetback(setbackTie, func(_ *Snapshot, extension *ocv1.ClusterExtension, found setback) *Finding {
		finding := about(kube.RefTo(extension), "several catalogs of the same priority offer package %s", olm.PackageOf(extension)).hopelessAfter(patienceBrief).
			try("Choose one for this extension, or give one a higher priority.")
		if match := tiedCatalogs().FindStringSubmatch(found.message); match != nil {
			for name := range strings.FieldsSeq(match[1]) {
				finding.Fix.Commands = append(finding.Fix.Commands, updateExtension(extension, "--catalog-selector", ocv1.MetadataNameLabel+"="+name))
			}
		}
		return finding
	}),
}

var extensionHasDependencies = Rule{
	Code: "extension-has-dependencies", Stage: StageResolution,
	Meaning: "The bundle declares dependencies. OLM v1 refuses it even if they are installed.",
	Find:    eachUnsupported(setbackDependency, "declares dependencies, which OLM v1 refuses", "Choose a version without them, or use OLM v0."),
}

// eachUnsupported is for bundles that only another version, or OLM v0, gets round.
func eachUnsupported(kind setbackKind, fault, remedy string) func(*Snapshot) []Finding {
	return eachSetback(kind, func(_ *Snapshot, extension *ocv1.ClusterExtension, _ setback) *Finding {
		return about(kube.RefTo(extension), "the bundle of package %s %s", olm.PackageOf(extension), fault).
			hopelessAfter(patienceBrief).try(remedy, versionsOf(extension))
	})
}
