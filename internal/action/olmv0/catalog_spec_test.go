package olmv0

import (
	"strings"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/operator-framework/api/pkg/operators/v1alpha1"

	"github.com/kubectl-operator/kubectl-operator/internal/catalog"
)

var _ = Describe("a new catalog", func() {
	fileBased := map[string]string{"operators.operatorframework.io.index.configs.v1": "/catalog"}
	served := v1.Config{Labels: fileBased, Entrypoint: []string{"/bin/opm"}}
	restricted := &v1alpha1.GrpcPodConfig{SecurityContextConfig: v1alpha1.Restricted}

	DescribeTable("gets a pod", func(asked v1alpha1.SecurityConfig, image v1.Config, enforced bool, expected *v1alpha1.GrpcPodConfig) {
		Expect(AddCatalogRequest{SecurityContext: asked}.spec(&catalog.Image{Config: image}, enforced).GrpcPodConfig).To(Equal(expected))
	},
		Entry("that is restricted for a file-based image", nil, served, false, restricted),
		Entry("that OLM decides on for any other image", nil, v1.Config{}, false, nil),
		Entry("that is restricted where the namespace insists", nil, v1.Config{}, true, restricted),
		Entry("as the user asks", v1alpha1.Legacy, served, false, &v1alpha1.GrpcPodConfig{SecurityContextConfig: v1alpha1.Legacy}),
		Entry("with OLM's opm for an image that has none", nil, v1.Config{Labels: fileBased}, false,
			&v1alpha1.GrpcPodConfig{SecurityContextConfig: v1alpha1.Restricted, ExtractContent: &v1alpha1.ExtractContentConfig{CatalogDir: "/catalog"}}),
	)

	DescribeTable("gets an icon", func(content, mediaType string) {
		Expect(ParseIcon([]byte(content))).To(HaveField("MediaType", mediaType))
	},
		Entry(nil, "\x89PNG\r\n\x1a\n", "image/png"),
		Entry(nil, "\uFEFF<?xml version=\"1.0\"?>\r\n<!-- Ours -->\r\n<svg></svg>\r\n", "image/svg+xml"),
	)

	It("refuses an icon that is too large", func() {
		Expect(ParseIcon([]byte("GIF89a" + strings.Repeat("x", LargestIcon)))).Error().To(MatchError(ContainSubstring("larger than")))
	})
})
