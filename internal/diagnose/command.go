package diagnose

import (
	"strings"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	ocv1 "github.com/operator-framework/operator-controller/api/v1"

	"github.com/kubectl-operator/kubectl-operator/internal/advice"
	"github.com/kubectl-operator/kubectl-operator/internal/kube"
	"github.com/kubectl-operator/kubectl-operator/internal/olm"
)

// on returns a kubectl command that acts on one object.
func on(verb string, object kube.Ref, flags ...string) string {
	resource := strings.ToLower(object.Kind)
	if object.Kind == v1alpha1.SubscriptionKind {
		// Knative and Open Cluster Management have Subscriptions too.
		resource = "subscriptions.operators.coreos.com"
	}
	words := []string{verb, resource, object.Name}
	if object.Namespace != "" {
		words = append(words, "-n", object.Namespace)
	}
	return advice.Kubectl(append(words, flags...)...)
}

func mergePatch(object kube.Ref, patch string) string {
	return on("patch", object, "--type=merge", "-p", patch)
}

// logOf returns the command that reads the log of one of OLM's Deployments or, if that is out of sight, finds it.
func (s *Snapshot) logOf(name string) string {
	switch deployment := withName(s.OLM.Deployments, name); {
	case deployment != nil:
		return advice.Kubectl("logs", "deployment/"+name, "--tail=200", "-n", deployment.Namespace)
	case s.V1 != nil:
		return advice.Kubectl("get", "deployments", "-A", "--field-selector", "metadata.name="+name)
	default:
		return findPods(name)
	}
}

// findPods takes a part of OLM v0, whose namespace depends on the distribution.
func findPods(name string) string { return advice.Kubectl("get", "pods", "-A", "-l", "app="+name) }

func (s *Snapshot) uninstallKeepingData(pkg string) string {
	return advice.Plugin("uninstall", pkg, "--operand-strategy=ignore", "-n", s.Name)
}

func (f Finding) repairCommand() string {
	if f.Package == "" {
		return advice.Plugin("debug", "--fix", "-n", f.Namespace)
	}
	return advice.Plugin("debug", f.Package, "--fix", "-n", f.Namespace)
}

func v1Command(args ...string) string { return advice.Plugin(append([]string{"olmv1"}, args...)...) }

func updateExtension(extension *ocv1.ClusterExtension, flags ...string) string {
	return v1Command(append([]string{"update", "extension", extension.Name}, flags...)...)
}

func versionsOf(extension *ocv1.ClusterExtension) string {
	return v1Command("search", "catalog", "--package", olm.PackageOf(extension), "--list-versions")
}

func enable(catalog *ocv1.ClusterCatalog) string {
	return v1Command("update", "catalog", catalog.Name, "--available=true")
}

// retryNow cuts short OLM's back-off, which grows to a quarter of an hour. Any change to the object does.
func retryNow(extension *ocv1.ClusterExtension) string {
	return on("annotate", kube.RefTo(extension), "--overwrite") + ` retried="$(date +%s)"`
}
