package harness

import (
	"os"
	"path/filepath"
	"slices"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/kubectl-operator/kubectl-operator/test/fixture"
)

// Create creates an object, by default in the scenario's namespace. It waits
// for the API of a CRD that was just installed.
func (s *Scenario) Create(object client.Object) {
	GinkgoHelper()
	var namespaced bool
	Eventually(func() (err error) {
		namespaced, err = s.Client.IsObjectNamespaced(object)
		return err
	}).Should(Succeed())
	if namespaced && object.GetNamespace() == "" {
		object.SetNamespace(s.Namespace)
	}
	Expect(s.Client.Create(s.Ctx, object)).To(Succeed())
}

// CreateOperand creates a custom resource, such as CreateOperand(crd, "big", `{size: 3}`).
func (s *Scenario) CreateOperand(crd fixture.CRDBuilder, name, specYAML string, finalizers ...string) *unstructured.Unstructured {
	GinkgoHelper()
	object := crd.Object(name, specYAML)
	object.SetFinalizers(finalizers)
	s.Create(object)
	return object
}

// Get reads the named object into object, and reports whether it exists.
func (s *Scenario) Get(name string, object client.Object) bool {
	GinkgoHelper()
	return found(s.Client.Get(s.Ctx, client.ObjectKey{Namespace: s.Namespace, Name: name}, object))
}

// Exists reports whether an object is still there, and refreshes it if so.
func (s *Scenario) Exists(object client.Object) bool {
	GinkgoHelper()
	return found(s.Client.Get(s.Ctx, client.ObjectKeyFromObject(object), object))
}

func found(err error) bool {
	GinkgoHelper()
	if apierrors.IsNotFound(err) || meta.IsNoMatchError(err) {
		return false
	}
	return must(true, err)
}

// Update refreshes object, calls edit and writes it back, retrying on conflicts.
func (s *Scenario) Update(object client.Object, edit func()) {
	GinkgoHelper()
	s.modify(object, edit, func() error { return s.Client.Update(s.Ctx, object) })
}

// UpdateStatus is Update for the status.
func (s *Scenario) UpdateStatus(object client.Object, edit func()) {
	GinkgoHelper()
	s.modify(object, edit, func() error { return s.Client.Status().Update(s.Ctx, object) })
}

func (s *Scenario) modify(object client.Object, edit func(), write func() error) {
	GinkgoHelper()
	backoff := retry.DefaultRetry
	backoff.Steps = 50
	Expect(retry.RetryOnConflict(backoff, func() error {
		if err := s.Client.Get(s.Ctx, client.ObjectKeyFromObject(object), object); err != nil {
			return err
		}
		edit()
		return write()
	})).To(Succeed())
}

// Delete deletes an object and waits until it is gone.
func (s *Scenario) Delete(object client.Object) {
	GinkgoHelper()
	Expect(s.Client.Delete(s.Ctx, object)).To(Succeed())
	uid := object.GetUID()
	Eventually(func() bool { return s.Exists(object) && (uid == "" || object.GetUID() == uid) }).
		Should(BeFalse(), "%s is still there", object.GetName())
}

// Pods lists the namespace's pods.
func (s *Scenario) Pods(options ...client.ListOption) []corev1.Pod {
	GinkgoHelper()
	return listed(s, &corev1.PodList{}, options...).Items
}

// WaitingReason says why a pod's containers do not run, as "Reason: message".
func WaitingReason(pod corev1.Pod) string {
	for _, status := range slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses) {
		if waiting := status.State.Waiting; waiting != nil {
			return waiting.Reason + ": " + waiting.Message
		}
	}
	return ""
}

// WriteFile writes a file under Home, and returns its path.
func (s *Scenario) WriteFile(name, content string) string {
	GinkgoHelper()
	path := filepath.Join(s.Home, name)
	Expect(os.MkdirAll(filepath.Dir(path), 0o755)).To(Succeed())
	Expect(os.WriteFile(path, []byte(content), 0o600)).To(Succeed())
	return path
}

func listed[L client.ObjectList](s *Scenario, list L, options ...client.ListOption) L {
	GinkgoHelper()
	Expect(s.Client.List(s.Ctx, list, append(options, client.InNamespace(s.Namespace))...)).To(Succeed())
	return list
}

func find[T any](items []T, matches func(T) bool) *T {
	if i := slices.IndexFunc(items, matches); i >= 0 {
		return &items[i]
	}
	return nil
}
