package diagnose

import (
	"slices"
	"strings"
	"time"

	ocv1 "github.com/operator-framework/operator-controller/api/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubectl-operator/kubectl-operator/internal/olm"
)

// A setback is why OLM v1 has not applied an extension's present spec.
type setback struct {
	kind    setbackKind
	message string
	// terminal is set when OLM will not try again.
	terminal bool
}

type setbackKind int

const (
	noSetback setbackKind = iota
	setbackUnseen
	setbackRollout
	setbackCatalog
	setbackTie
	setbackNoSuccessor
	setbackNoMatch
	setbackDependency
	setbackConfig
	setbackMode
	setbackFeature
	setbackCRD
	setbackOwner
	setbackAccount
	setbackNamespace
	setbackForbidden
	setbackPull
	setbackBundle
	setbackOther
)

// wordings tell setbacks apart, since nearly all have the reason Retrying.
// OLM wraps one error in another, so the first to match wins.
var wordings = []struct {
	kind      setbackKind
	fragments []string
}{
	{setbackCatalog, []string{"error walking catalogs", "is not being served", "cache for catalog"}},
	{setbackTie, []string{"in multiple catalogs with the same priority"}},
	{setbackNoSuccessor, []string{"error upgrading from currently installed version", "unable to upgrade to version"}},
	{setbackNoMatch, []string{"no bundles found for package", "desired version range", "desired catalog selector"}},
	{setbackDependency, []string{"has a dependency declared via property"}},
	{setbackConfig, []string{"invalid ClusterExtension configuration", "invalid bundle configuration", "invalid deploymentConfig", "invalid watch namespace"}},
	{setbackMode, []string{"install mode", "invalid target namespaces"}},
	{setbackFeature, []string{"webhookDefinitions are not supported", "apiServiceDefintions are not supported", "apiServiceDefinitions are not supported"}},
	{setbackCRD, []string{"validating upgrade for CRD"}},
	{setbackOwner, []string{"cannot be managed by operator-controller", "invalid ownership metadata", "revision object collisions"}},
	{setbackAccount, []string{"missing ServiceAccount", `" not found in namespace "`}},
	{setbackForbidden, []string{"pre-authorization failed", `forbidden: User "`, `forbidden: user "`, "cannot set blockOwnerDeletion"}},
	{setbackPull, []string{"error creating image source", "error getting manifest", "error copying image", "error parsing image reference"}},
	{setbackBundle, []string{"bundle contains unsupported resource", "error rendering bundle", "unsupported bundle", "error applying image"}},
}

var (
	lostNamespace = pattern(`namespaces? "([^"]+)" not found`)
	namedCatalog  = pattern(`catalog "([^"]+)"`)
)

// rolloutInProgress is RollingOut in operator-controller 1.6 and 1.7.
const rolloutInProgress = "RolloutInProgress"

func setbackOf(extension *ocv1.ClusterExtension) setback {
	progressing := olm.Current(extension, extension.Status.Conditions, ocv1.TypeProgressing)
	if progressing == nil {
		return setback{kind: setbackUnseen}
	}
	found := setback{message: progressing.Message, terminal: progressing.Status == metav1.ConditionFalse}
	// When OLM cannot tell what is installed, the cause is in that condition.
	if installed := olm.Current(extension, extension.Status.Conditions, ocv1.TypeInstalled); installed != nil &&
		installed.Status == metav1.ConditionUnknown && !strings.Contains(found.message, installed.Message) {
		found.message += ": " + installed.Message
	}
	switch progressing.Reason {
	case ocv1.ReasonSucceeded:
		return setback{}
	case ocv1.ReasonRollingOut, rolloutInProgress, ocv1.ReasonProgressDeadlineExceeded:
		found.kind = setbackRollout
	case ocv1.ReasonInvalidConfiguration:
		found.kind = setbackConfig
	default:
		found.kind = kindOf(found.message)
	}
	return found
}

func kindOf(message string) setbackKind {
	for _, wording := range wordings {
		if containsAny(message, wording.fragments...) {
			return wording.kind
		}
	}
	if lostNamespace().MatchString(message) {
		return setbackNamespace
	}
	return setbackOther
}

// catalog names the catalog that OLM could not read, if that is the setback.
func (b setback) catalog() string {
	if match := namedCatalog().FindStringSubmatch(b.message); match != nil && b.kind == setbackCatalog {
		return match[1]
	}
	return ""
}

// eachSetback looks at the extensions with one kind of setback, and puts OLM's words first in the evidence.
func eachSetback(kind setbackKind, find func(*Snapshot, *ocv1.ClusterExtension, setback) *Finding) func(*Snapshot) []Finding {
	return eachExtension(func(s *Snapshot, extension *ocv1.ClusterExtension) *Finding {
		found := s.setback()
		if found.kind != kind {
			return nil
		}
		finding := find(s, extension, found)
		finding.Evidence = append(linesOf(found.message), finding.Evidence...)
		if installed := olm.InstalledBundle(extension).Name; installed != "" {
			finding.because(installed + " is installed")
		}
		if found.terminal {
			finding.Patience, finding.GraceEnds = patienceFinal, time.Time{}
		}
		return finding
	})
}

// setback also uses what OLM's message leaves out: it blames the account for a missing namespace.
func (s *Snapshot) setback() setback {
	found := setbackOf(s.extension)
	if found.kind == setbackAccount && slices.Contains(s.V1.MissingNamespaces, s.extension.Spec.Namespace) {
		found.kind = setbackNamespace
	}
	return found
}
