package diagnose

import (
	"slices"
	"time"

	operatorsv1 "github.com/operator-framework/api/pkg/operators/v1"
	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	operatorsv2 "github.com/operator-framework/api/pkg/operators/v2"
	ocv1 "github.com/operator-framework/operator-controller/api/v1"
	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/kubectl-operator/kubectl-operator/internal/kube"
	"github.com/kubectl-operator/kubectl-operator/internal/olm"
)

// Snapshot is all that the rules see, of one namespace or, if it has no name,
// of the cluster. Users keep its JSON form: add fields, but never change one.
type Snapshot struct {
	Taken time.Time `json:"taken"`
	olm.Namespace
	OLM Platform `json:"olm"`

	Catalogs    []Catalog     `json:"catalogs,omitempty"`
	CatalogPods []*corev1.Pod `json:"catalogPods,omitempty"`
	// Offers has only the packages that are subscribed to, or spelled nearly so.
	Offers []Offer `json:"offers,omitempty"`

	// UnpackJobs and UnpackPods leave out those that succeeded.
	UnpackJobs []*batchv1.Job `json:"unpackJobs,omitempty"`
	UnpackPods []*corev1.Pod  `json:"unpackPods,omitempty"`
	// Refusals says why a Job, named by its UID, could not create its pod.
	Refusals map[types.UID]string `json:"refusals,omitempty"`

	Deployments []*appsv1.Deployment             `json:"deployments,omitempty"`
	Pods        []*corev1.Pod                    `json:"pods,omitempty"`
	Conditions  []*operatorsv2.OperatorCondition `json:"operatorConditions,omitempty"`
	// OtherGroups are those of the whole cluster, read only to explain a conflict.
	OtherGroups []*operatorsv1.OperatorGroup `json:"otherGroups,omitempty"`
	// Copies names the copied CSVs that a Subscription takes for its own.
	Copies []Copy `json:"copies,omitempty"`

	DeadAPIServices       []APIService         `json:"deadAPIServices,omitempty"`
	TerminatingNamespaces []*corev1.Namespace  `json:"terminatingNamespaces,omitempty"`
	TerminatingCRDs       []*metav1.ObjectMeta `json:"terminatingCRDs,omitempty"`
	Leftovers             []Leftover           `json:"leftovers,omitempty"`

	// V1 is set if the snapshot is of OLM v1, which shares only OLM, Deployments and Pods with v0's.
	V1 *V1 `json:"olmv1,omitempty"`

	// Unread says why an input is missing, wholly or in part.
	Unread map[Input]string `json:"unread,omitempty"`

	// operators saves each rule from sorting the objects of a namespace anew.
	operators []olm.Operator
	// extension is the one that this part of a snapshot is of.
	extension *ocv1.ClusterExtension
}

// Platform is OLM itself.
type Platform struct {
	Absent bool `json:"absent,omitempty"`
	// HasV1 is set when OLM v0 is absent, and OLM v1 is there instead.
	HasV1 bool `json:"hasV1,omitempty"`
	// GlobalNamespace holds the catalogs that all namespaces see. It is empty if unknown.
	GlobalNamespace string               `json:"globalNamespace,omitempty"`
	OpenShift       string               `json:"openShiftVersion,omitempty"`
	Deployments     []*appsv1.Deployment `json:"deployments,omitempty"`
	Pods            []*corev1.Pod        `json:"pods,omitempty"`
}

// Catalog is the state of a CatalogSource.
type Catalog struct {
	Namespace string    `json:"namespace"`
	Name      string    `json:"name"`
	Created   time.Time `json:"created"`
	// Source is its image or its address.
	Source string `json:"source,omitempty"`
	// State is that of OLM's connection to it, which last changed at Connected.
	State     string                   `json:"state,omitempty"`
	Connected time.Time                `json:"connected,omitzero"`
	Reason    v1alpha1.ConditionReason `json:"reason,omitempty"`
	Message   string                   `json:"message,omitempty"`
}

// Offer is a package as one catalog lists it.
type Offer struct {
	Package          string    `json:"package"`
	Catalog          string    `json:"catalog"`
	CatalogNamespace string    `json:"catalogNamespace"`
	DefaultChannel   string    `json:"defaultChannel"`
	Channels         []Channel `json:"channels"`
}

// Channel names a channel's CSVs. Old releases of OLM list no entries.
type Channel struct {
	Name    string   `json:"name"`
	Head    string   `json:"head"`
	Entries []string `json:"entries,omitempty"`
}

// Copy is a CSV that OLM copied from another namespace.
type Copy struct {
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
	From      string `json:"from"`
}

// APIService is an aggregated API that does not answer.
type APIService struct {
	Name    string    `json:"name"`
	Service kube.Ref  `json:"service"`
	Since   time.Time `json:"since"`
	Message string    `json:"message"`
}

// Leftover is an Operator object that has outlived its operator.
type Leftover struct {
	Package    string     `json:"package"`
	Namespace  string     `json:"namespace"`
	Components []kube.Ref `json:"components"`
}

// Input is a part of a snapshot that a user may be unable to read.
// Without Subscriptions there is no snapshot at all.
type Input string

// The inputs.
const (
	InputPlans       Input = "InstallPlans"
	InputCSVs        Input = "ClusterServiceVersions"
	InputGroups      Input = "OperatorGroups"
	InputOLM         Input = "OLM's Deployments"
	InputCatalogs    Input = "CatalogSources"
	InputCatalogPods Input = "catalog pods"
	InputOffers      Input = "PackageManifests"
	InputUnpackJobs  Input = "unpack Jobs"
	InputUnpackPods  Input = "unpack pods"
	InputEvents      Input = "Events"
	InputDeployments Input = "Deployments"
	InputPods        Input = "Pods"
	InputConditions  Input = "OperatorConditions"
	InputOtherGroups Input = "other namespaces' OperatorGroups"
	InputAPIServices Input = "APIServices"
	InputNamespaces  Input = "Namespaces"
	InputCRDs        Input = "CRDs"
	InputOperators   Input = "Operator objects"
	InputOpenShift   Input = "OpenShift's version"

	InputClusterCatalogs Input = "ClusterCatalogs"
)

// whyUnread returns the reason for the first of the inputs that is missing, or "".
func (s *Snapshot) whyUnread(inputs ...Input) string {
	for _, input := range inputs {
		if why := s.Unread[input]; why != "" {
			return why
		}
	}
	return ""
}

// split returns a snapshot of each namespace that has OLM's objects, or of each extension. What they share stays whole.
func (s *Snapshot) split() []*Snapshot {
	if s.V1 != nil {
		return s.splitExtensions()
	}
	deployments, pods := grouped(s.Deployments, (*appsv1.Deployment).GetNamespace), grouped(s.Pods, (*corev1.Pod).GetNamespace)
	var parts []*Snapshot
	for _, namespace := range s.Split() {
		part := *s
		part.Namespace, part.operators = namespace, namespace.Operators()
		part.Deployments, part.Pods = deployments[namespace.Name], pods[namespace.Name]
		parts = append(parts, &part)
	}
	return parts
}

// Narrow returns the snapshot as if it had been taken of one namespace.
func (s *Snapshot) Narrow(namespace string) *Snapshot {
	for _, part := range s.split() {
		if part.Name == namespace {
			return part
		}
	}
	empty := *s
	empty.Namespace = olm.Namespace{Name: namespace}
	return &empty
}

// Packages names the operators that have a Subscription or a CSV in any of the namespaces.
func (s *Snapshot) Packages() []string {
	var packages []string
	for _, namespace := range s.Split() {
		packages = append(packages, mapped(namespace.Operators(), func(operator olm.Operator) string { return operator.Package })...)
	}
	return packages
}

// Installs reports whether a package is among them.
func (s *Snapshot) Installs(pkg string) bool { return slices.Contains(s.Packages(), pkg) }

// covers reports whether a namespace is among those that the snapshot is of.
func (s *Snapshot) covers(namespace string) bool { return s.Name == "" || s.Name == namespace }

func (s *Snapshot) isTerminating() bool {
	return slices.ContainsFunc(s.TerminatingNamespaces, func(namespace *corev1.Namespace) bool { return namespace.Name == s.Name })
}

func (s *Snapshot) ref() kube.Ref { return kube.Ref{Kind: "Namespace", Name: s.Name} }
