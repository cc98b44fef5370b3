package e2e_test

import (
	"crypto/rand"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	certutil "k8s.io/client-go/util/cert"

	"github.com/kubectl-operator/kubectl-operator/test/bridge"
	. "github.com/kubectl-operator/kubectl-operator/test/e2e/harness"
	"github.com/kubectl-operator/kubectl-operator/test/fixture"
)

var _ = Describe("reading from catalogd", Ordered, func() {
	var s *Scenario
	var app *fixture.PackageBuilder
	var catalog *ClusterCatalog
	var reader *User

	BeforeAll(func() {
		RequireTestCluster("it counts requests, and moves catalogd")
		s = NewV1Scenario()
		app = s.Package("app").Channel("stable", "1.0.0")
		catalog = s.Serve(app, incompressible())
		// These are the rights that docs/permissions.md lists.
		reader = s.NewUser("reader")
		s.GrantEverywhere(reader, fixture.Rule("olm.operatorframework.io", "clustercatalogs", "get", "list"), fixture.Rule("", "services", "get"),
			fixture.Rule("", "pods", "list"), fixture.Rule("", "pods/portforward", "get", "create"), fixture.Rule("", "configmaps", "get"))
	})

	entries := func() []string {
		paths, _ := filepath.Glob(filepath.Join(s.CacheDir(), "kubectl-operator", "catalogs", "*"))
		return paths
	}
	describe := func(as *Scenario, flags ...string) Result {
		return as.Run(append([]string{"olmv1", "describe", app.Name, "-c", catalog.Name}, flags...)...)
	}
	// dialled describes the package, and returns the pods that this took port-forwards to.
	dialled := func(version string, flags ...string) (pods []string) {
		GinkgoHelper()
		before := len(reader.Requests())
		Expect(describe(s.As(reader), flags...)).To(Pass(Stdout(version + " (by Example)")))
		for _, request := range reader.Requests()[before:] {
			if pod, found := strings.CutSuffix(request.URI, "/portforward"); found {
				pods = append(pods, filepath.Base(pod))
			}
		}
		return pods
	}

	It("needs upstream's CA, and says so", func() {
		Expect(describe(s.As(reader))).To(FailWith("find the CA of catalogd in namespace olmv1-system", "forbidden"))
		s.In("olmv1-system").Grant(reader, fixture.Rule("", "secrets", "get"))
		Expect(describe(s.As(reader), "--catalogd-namespace", s.Namespace)).To(FailWith("there is no Service "+s.Namespace+"/catalogd-service", "--catalogd-namespace"))
	})

	It("caches a catalog until it is republished", func() {
		Expect(dialled("1.0.0", "--no-cache")).To(HaveLen(1))
		Expect(entries()).To(BeEmpty())
		Expect(dialled("1.0.0")).To(HaveLen(1))
		Expect(dialled("1.0.0")).To(BeEmpty())
		Expect(os.Truncate(entries()[0], 2000)).To(Succeed())
		Expect(dialled("1.0.0")).To(HaveLen(1))

		app.Channel("stable", "1.1.0")
		catalog.Republish()
		Expect(dialled("1.1.0")).To(HaveLen(1))
		Expect(dialled("1.1.0")).To(BeEmpty())
	})

	It("caches neither half a catalog nor one that changed under it", func() {
		Expect(os.RemoveAll(s.CacheDir())).To(Succeed())
		var cuts atomic.Int32
		cut := bridge.Cut(32<<10, func() { cuts.Add(1) })
		faulty, faults := s.As(reader).Faulty(cut)
		Expect(describe(faulty)).To(FailWith("cannot read catalog "+catalog.Name, "cut off"))
		Expect(entries()).To(BeEmpty())

		republish := sync.OnceFunc(func() {
			app.Channel("stable", "1.2.0")
			catalog.Republish()
		})
		cuts.Store(0)
		faults.Set(bridge.On(bridge.PortForwards, func(response http.ResponseWriter, request *http.Request, next http.Handler) {
			defer GinkgoRecover()
			if cuts.Load() == 0 {
				cut(response, request, next)
				return
			}
			republish()
			next.ServeHTTP(response, request)
		}))
		Expect(describe(faulty)).To(Pass(Stdout("1.2.0 (by Example)")))
		Expect(entries()).To(BeEmpty())
	})

	It("passes a follower in OpenShift's layout, and refuses another CA's certificate", func() {
		s.UseOpenShiftCatalogdLayout()
		follower := s.AddCatalogdFollower()
		Expect(dialled("1.2.0", "--no-cache")).To(HaveExactElements(follower.Name, Not(Equal(follower.Name))))

		ca := &corev1.ConfigMap{}
		Expect(s.In(follower.Namespace).Get("openshift-service-ca.crt", ca)).To(BeTrue())
		other, _, err := certutil.GenerateSelfSignedCertKey("catalogd-service.openshift-catalogd.svc", nil, nil)
		Expect(err).NotTo(HaveOccurred())
		s.Update(ca, func() { ca.Data["service-ca.crt"] = string(other) })
		Expect(describe(s.As(reader))).To(FailWith("cannot prove that it is catalogd-service.openshift-catalogd.svc", "unknown authority"))
		Expect(entries()).To(BeEmpty())
	})
})

// incompressible is a document of a foreign schema that makes a download long enough to be cut.
func incompressible() fixture.Content {
	var text strings.Builder
	for text.Len() < 256<<10 {
		text.WriteString(rand.Text())
	}
	return fixture.File("padding.json", `{"schema": "example.padding", "text": "`+text.String()+`"}`)
}
