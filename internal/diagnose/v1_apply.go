package diagnose

import (
	"cmp"

	ocv1 "github.com/operator-framework/operator-controller/api/v1"

	"github.com/kubectl-operator/kubectl-operator/internal/advice"
	"github.com/kubectl-operator/kubectl-operator/internal/kube"
	"github.com/kubectl-operator/kubectl-operator/internal/olm"
)

var extensionPullFailed = Rule{
	Code: "extension-pull-failed", Stage: StageUnpack,
	Meaning: "operator-controller cannot pull the bundle's image.",
	Find: eachSetback(setbackPull, func(_ *Snapshot, extension *ocv1.ClusterExtension, found setback) *Finding {
		return about(kube.RefTo(extension), "the bundle image of package %s cannot be pulled", olm.PackageOf(extension)).hopelessAfter(patienceWithPull(found.message)).
			try("Mirror the image, give operator-controller the registry's credentials and certificate, or choose another version.", versionsOf(extension))
	}),
}

var extensionModeUnsupported = Rule{
	Code: "extension-mode-unsupported", Stage: StagePlan,
	Meaning: "The bundle cannot watch all namespaces, or the one that the extension names.",
	Find: eachUnsupported(setbackMode, "does not support this install mode",
		"Choose a version that does, or use OLM v0. --watch-namespace works where operator-controller has the gate SingleOwnNamespaceInstallSupport."),
}

var extensionFeatureUnsupported = Rule{
	Code: "extension-feature-unsupported", Stage: StagePlan,
	Meaning: "The bundle has APIServices, or webhooks that this operator-controller cannot serve.",
	Find: eachUnsupported(setbackFeature, "has webhooks or APIServices that this OLM v1 refuses",
		"Webhooks need operator-controller 1.6 or later, with a certificate provider. APIServices need OLM v0."),
}

var extensionBundleInvalid = Rule{
	Code: "extension-bundle-invalid", Stage: StagePlan,
	Meaning: "The bundle is malformed, or holds a kind of object that OLM v1 does not apply.",
	Find:    eachUnsupported(setbackBundle, "is not valid for OLM v1", "Choose another version, and tell the publisher."),
}

var extensionConfigInvalid = Rule{
	Code: "extension-config-invalid", Stage: StagePlan,
	Meaning: "The extension's `spec.config` does not suit the bundle.",
	Find: eachSetback(setbackConfig, func(_ *Snapshot, extension *ocv1.ClusterExtension, _ setback) *Finding {
		return about(kube.RefTo(extension), "the configuration of extension %s does not suit its bundle", extension.Name).hopelessAfter(patienceBrief).
			try("Correct it with --watch-namespace or --config-file.", updateExtension(extension, "--config-file", "config.yaml"))
	}),
}

var extensionNamespaceMissing = Rule{
	Code: "extension-namespace-missing", Stage: StagePlan, Uses: []Input{InputNamespaces},
	Meaning: "The namespace to install into does not exist.",
	Find: eachSetback(setbackNamespace, func(_ *Snapshot, extension *ocv1.ClusterExtension, found setback) *Finding {
		name := extension.Spec.Namespace
		if match := lostNamespace().FindStringSubmatch(found.message); match != nil {
			name = match[1]
		}
		return about(kube.RefTo(extension), "namespace %s of extension %s does not exist", name, extension.Name).
			graced(lastEdit(extension), patienceBrief).hopelessAfter(patienceBrief).try("Create it.", advice.Kubectl("create", "namespace", name), retryNow(extension))
	}),
}

var extensionAccountMissing = Rule{
	Code: "extension-account-missing", Stage: StagePlan,
	Meaning: "The ServiceAccount that installs the extension does not exist. operator-controller needs one up to 1.10.",
	Find:    eachInstaller(setbackAccount, "does not exist", "Create it with the rights that the bundle needs, then have OLM retry."),
}

var extensionForbidden = Rule{
	Code: "extension-forbidden", Stage: StagePlan,
	Meaning: "The installer account lacks a right that the bundle needs.",
	Find:    eachInstaller(setbackForbidden, "lacks rights", "Grant what the message names, then have OLM retry."),
}

// eachInstaller takes the remedy for an account of the user's own.
func eachInstaller(kind setbackKind, fault, remedy string) func(*Snapshot) []Finding {
	return eachSetback(kind, func(_ *Snapshot, extension *ocv1.ClusterExtension, _ setback) *Finding {
		account := extension.Spec.ServiceAccount.Name //nolint:staticcheck // Required up to 1.10.
		finding := about(kube.RefTo(extension), "installer account %s/%s of extension %s %s", extension.Spec.Namespace, account, extension.Name, fault).
			graced(lastEdit(extension), patienceBrief).hopelessAfter(patienceBrief)
		if account != olm.InstallerName(extension.Name) {
			return finding.try(remedy, retryNow(extension))
		}
		// Unlike upgrade, this moves no pin.
		return finding.try("Generate its rights anew, for the versions that the extension already admits.",
			updateExtension(extension, "--version", cmp.Or(olm.SourceOf(extension).Version, "latest")))
	})
}

var extensionCRDUnsafe = Rule{
	Code: "extension-crd-unsafe", Stage: StagePlan,
	Meaning: "The bundle changes a CRD in a way that could break existing objects, or that OLM cannot classify.",
	Find: eachSetback(setbackCRD, func(_ *Snapshot, extension *ocv1.ClusterExtension, _ setback) *Finding {
		return about(kube.RefTo(extension), "OLM holds a CRD change of package %s to be unsafe", olm.PackageOf(extension)).hopelessAfter(patienceBrief).
			try("Review the change against your objects. If it is harmless, switch the check off.",
				updateExtension(extension, "--crd-upgrade-safety-enforcement", string(ocv1.CRDUpgradeSafetyEnforcementNone)))
	}),
}

var contested = pattern(`(\w+) '([^']+)' already exists in namespace '([^']*)'`)

var extensionOwnerConflict = Rule{
	Code: "extension-owner-conflict", Stage: StagePlan,
	Meaning: "An object of the bundle already exists, and belongs to OLM v0, another extension or nobody.",
	Find: eachSetback(setbackOwner, func(_ *Snapshot, extension *ocv1.ClusterExtension, found setback) *Finding {
		finding := about(kube.RefTo(extension), "extension %s needs an object that is not its own", extension.Name).hopelessAfter(patienceBrief).
			try("Find its owner. Deleting a CRD destroys its objects; one that an extension left is adopted under the same extension name and namespace.")
		if match := contested().FindStringSubmatch(found.message); match != nil {
			finding.Fix.Commands = []string{on("get", kube.Ref{Kind: match[1], Name: match[2], Namespace: match[3]}, "--show-labels")}
		}
		return finding
	}),
}

var extensionFailing = Rule{
	Code: "extension-failing", Stage: StagePlan,
	Meaning: "OLM cannot apply the extension, for a reason that no other rule knows.",
	Find: eachSetback(setbackOther, func(s *Snapshot, extension *ocv1.ClusterExtension, _ setback) *Finding {
		return about(kube.RefTo(extension), "OLM cannot apply extension %s", extension.Name).graced(lastEdit(extension), patienceBrief).hopelessAfter(patienceStartup).
			try("Remove the cause that the message names. operator-controller's log may say more.", s.logOf(operatorController))
	}),
}
