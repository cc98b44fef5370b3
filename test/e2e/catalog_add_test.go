package e2e_test

import (
	"encoding/base64"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"sync"

	"github.com/google/go-containerregistry/pkg/crane"
	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/registry"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	. "github.com/kubectl-operator/kubectl-operator/test/e2e/harness"
	"github.com/kubectl-operator/kubectl-operator/test/fixture"
)

// catalogLabels are the labels that name a catalog and its publisher.
func catalogLabels(displayName, publisher string) fixture.Content {
	const prefix = "alpha.operators.operatorframework.io.index."
	return fixture.Catalog(fixture.Label(prefix+"display-name.v1", displayName), fixture.Label(prefix+"publisher.v1", publisher))
}

var _ = Describe("catalog add", func() {
	var s *Scenario
	var app *fixture.PackageBuilder
	var catalog string

	BeforeEach(func() {
		s = NewScenario()
		app, catalog = s.Package("app").Channel("stable", "1.0.0"), s.Name("added")
	})

	source := func() *v1alpha1.CatalogSource {
		GinkgoHelper()
		source := &v1alpha1.CatalogSource{}
		Expect(s.Get(catalog, source)).To(BeTrue())
		return source
	}

	It("sets every flag, under restricted Pod Security, and can be repeated", func() {
		namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: s.Namespace}}
		s.Update(namespace, func() {
			metav1.SetMetaDataLabel(&namespace.ObjectMeta, "pod-security.kubernetes.io/enforce", "restricted")
		})
		image := s.PushCatalog(catalog, app, catalogLabels("Labelled", "Labeller")).Image
		const icon = `<svg xmlns="http://www.w3.org/2000/svg"></svg>`
		add := []string{
			"catalog", "add", catalog, image, "-d", "Team Catalog", "--description", "Ours", "--icon", s.WriteFile("icon.svg", icon),
			"--priority", "-5", "--poll-interval", "30m", "--pull-secret", "absent", "--cleanup-timeout", "30s",
		}
		Expect(s.Run(append(add, "--security-context", "legacy")...)).To(FailWith("enforces restricted Pod Security"))
		Expect(s.Run(append(add, "--dry-run=server")...)).To(Pass(Stdout("Create CatalogSource")))
		Expect(s.Get(catalog, &v1alpha1.CatalogSource{})).To(BeFalse())

		Expect(s.Run(add...)).To(Pass(StdoutShould(Equal(fmt.Sprintf("created catalogsource %q\n", catalog))), Stderr(`has no Secret "absent"`)))
		Expect(s.Kubectl("get", "packagemanifests", "-o", "name")).To(Pass(Stdout(app.Name)))
		Expect(source().Spec).To(And(
			HaveField("DisplayName", "Team Catalog"), HaveField("Publisher", "Labeller"), HaveField("Description", "Ours"),
			HaveField("Icon", v1alpha1.Icon{Data: base64.StdEncoding.EncodeToString([]byte(icon)), MediaType: "image/svg+xml"}),
			HaveField("Priority", -5), HaveField("UpdateStrategy.RegistryPoll.RawInterval", "30m0s"), HaveField("Secrets", ConsistOf("absent")),
			HaveField("GrpcPodConfig.SecurityContextConfig", v1alpha1.Restricted)))

		Expect(s.Run(add...)).To(Pass(Stdout("unchanged")))
		Expect(s.Run("catalog", "add", catalog, image, "--priority", "1")).To(FailWith("different catalog", "its priority is -5"))
	})

	It("warns and goes on when only the cluster can read the image", func() {
		RequireTestCluster("its image only claims to hold opm")
		image := s.PushCatalog(catalog, app, fixture.WithServer(), catalogLabels("Labelled", "Labeller")).Image
		config := s.WriteFile("docker/config.json", `{"credsStore": "not-installed"}`)

		Expect(s.WithEnv("DOCKER_CONFIG="+filepath.Dir(config)).Run("create", "catalog", catalog, image, "-p", "Us")).
			To(Pass(Stdout("created catalogsource"), Stderr("going on without the image's labels")))
		Expect(source().Spec).To(And(HaveField("DisplayName", ""), HaveField("Publisher", "Us")))
		Expect(s.Run("list-available", "-c", catalog).Rows()).To(ContainElement(HaveExactElements(app.Name, catalog, "stable", app.CSV("1.0.0"), Not(BeEmpty()))))
	})

	It("reads the labels of a private image for other platforms, and no layer", func() {
		image, err := crane.Pull(s.PushCatalog(catalog, app, catalogLabels("Labelled", "Labeller")).Image)
		Expect(err).NotTo(HaveOccurred())
		var mutex sync.Mutex
		var private bool
		var fetched []string
		images := registry.New(registry.Logger(log.New(io.Discard, "", 0)))
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			mutex.Lock()
			defer mutex.Unlock()
			if user, password, _ := r.BasicAuth(); private && (user != "reader" || password != "secret") {
				w.Header().Set("WWW-Authenticate", `Basic realm="test"`)
				w.WriteHeader(http.StatusUnauthorized)
				return
			}
			fetched = append(fetched, r.URL.Path)
			images.ServeHTTP(w, r)
		}))
		DeferCleanup(server.Close)
		host := server.Listener.Addr().String()
		tag, err := name.NewTag(host + "/catalog:latest")
		Expect(err).NotTo(HaveOccurred())
		Expect(remote.WriteIndex(tag, mutate.AppendManifests(empty.Index,
			mutate.IndexAddendum{Add: empty.Image, Descriptor: v1.Descriptor{Platform: &v1.Platform{OS: "unknown", Architecture: "unknown"}}},
			mutate.IndexAddendum{Add: image, Descriptor: v1.Descriptor{Platform: &v1.Platform{OS: "linux", Architecture: "s390x"}}},
		))).To(Succeed())
		mutex.Lock()
		private, fetched = true, nil
		mutex.Unlock()

		add := []string{"catalog", "add", catalog, "docker://" + tag.String(), "--dry-run", "-o", "yaml"}
		Expect(s.Run(add...)).To(Pass(Stderr("going on without"), StdoutShould(Not(ContainSubstring("Labelled")))))
		s.WriteFile(".docker/config.json", fmt.Sprintf(`{"auths": {%q: {"username": "reader", "password": "secret"}}}`, host))
		Expect(s.Run(add...)).To(Pass(Stdout("displayName: Labelled", "publisher: Labeller", "image: "+tag.String())))

		config, err := image.ConfigName()
		Expect(err).NotTo(HaveOccurred())
		mutex.Lock()
		defer mutex.Unlock()
		Expect(fetched).NotTo(ContainElement(And(ContainSubstring("/blobs/"), Not(HaveSuffix(config.String())))))
	})

	It("gives up on images that cannot be pulled or served, and leaves nothing behind", func() {
		RequireTestCluster("its image only claims to hold opm")
		broken := s.PushCatalog(catalog, fixture.WithServer(), fixture.File("broken.json", `{"schema": "olm.channel", "package": "nowhere", "name": "stable"}`))
		// The timeout would give another message, so this also shows that each takes less than a minute.
		unpullable := s.Start("catalog", "add", s.Name("unpullable"), Registry()+"/absent:latest", "--timeout", "1m")
		unservable := s.Start("catalog", "add", s.Name("unservable"), broken.Image, "--timeout", "1m")

		Expect(unpullable.Wait()).To(And(FailWith("failed to add catalog: gave up", "ImagePullBackOff"), StdoutShould(BeEmpty())))
		Expect(unservable.Wait()).To(And(FailWith("failed to add catalog: gave up", "CrashLoopBackOff", "nowhere"), StdoutShould(BeEmpty())))
		Expect(s.Run("catalog", "list")).To(Pass(Stderr("No resources found in " + s.Namespace + " namespace.")))
		Expect(s.Pods(client.HasLabels{"olm.catalogSource"})).To(BeEmpty())
		Eventually(func() string { return s.Kubectl("get", "services,serviceaccounts", "-o", "name").Stdout }).ShouldNot(ContainSubstring(s.ID))
	})

	It("rejects bad input before it creates anything", func() {
		image := Registry() + "/absent:latest"
		for arguments, message := range map[string]string{
			"My_Catalog " + image:                       "cannot name a catalog",
			"good Not/An:Image:":                        "is not an image",
			"good":                                      "IMAGE is missing",
			"good " + image + " --priority high":        "whole number",
			"good " + image + " --poll-interval 10":     "with its unit",
			"good " + image + " --security-context all": "restricted, legacy",
			"good " + image + " --icon absent.png":      "absent.png",
			"good " + image + " --icon " + s.WriteFile("notes.txt", "text"): "not an image such as",
		} {
			Expect(s.Run(append([]string{"catalog", "add"}, strings.Fields(arguments)...)...)).To(ExitWith(2, Stderr(message)))
		}
		Expect(s.Run("catalog", "add", "good", image, "-n", s.Name("absent"))).To(FailWith("there is no namespace"))
		Expect(s.Run("catalog", "list", "-o", "name")).To(Pass(StdoutShould(BeEmpty())))
	})
})
