package diagnose

import (
	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
)

// Action is a kind of repair. None deletes a CRD or a custom resource, or strips a finalizer.
type Action string

// The actions, as the manual names them.
const (
	CreateGroup        Action = "create the OperatorGroup"
	AdoptCSV           Action = "adopt the CSV, without restarting the operator"
	RestoreCSV         Action = "restore the CSV at the same version"
	RetryUnpack        Action = "retry the unpack"
	RetryPlan          Action = "retry the InstallPlan"
	ReplacePlan        Action = "replace the InstallPlan"
	ForgetPlan         Action = "have OLM make a new InstallPlan"
	RestartResolution  Action = "restart resolution"
	RecreateDeployment Action = "recreate the Deployment"
)

// Repair describes a repair. Carrying it out is left to the caller.
type Repair struct {
	Action Action
	// Subscription is the one to edit, or to prod OLM with.
	Subscription *v1alpha1.Subscription
	// CSV is the one to adopt or restore.
	CSV string
	// Predecessor is the CSV that the one to restore was replacing, if that is still there.
	Predecessor string
	// Plans are those to retry or delete.
	Plans       []*v1alpha1.InstallPlan
	Jobs        []*batchv1.Job
	Deployments []*appsv1.Deployment
}
