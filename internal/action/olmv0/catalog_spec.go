package olmv0

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	svg "github.com/h2non/go-is-svg"
	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/kubectl-operator/kubectl-operator/internal/catalog"
)

// LargestIcon keeps a CatalogSource well within what the API server stores.
const LargestIcon = 512 << 10

// AddCatalogRequest describes a catalog to add. Empty fields follow the image and the namespace.
type AddCatalogRequest struct {
	Name, Image                         string
	DisplayName, Publisher, Description string
	Icon                                v1alpha1.Icon
	Priority                            *int
	PollInterval                        time.Duration
	PullSecrets                         []string
	SecurityContext                     v1alpha1.SecurityConfig
	Wait                                bool
}

// ValidateCatalogName rejects a name from which OLM could not make a Service's.
func ValidateCatalogName(name string) error {
	if len(validation.IsDNS1123Subdomain(name))+len(validation.IsDNS1035Label(strings.ReplaceAll(name, ".", "-"))) > 0 {
		return fmt.Errorf("%q cannot name a catalog: use up to 63 lower-case letters, digits, inner dashes and dots, starting with a letter", name)
	}
	return nil
}

// ParseIcon reads an image file.
func ParseIcon(content []byte) (v1alpha1.Icon, error) {
	mediaType := http.DetectContentType(content)
	switch {
	case len(content) > LargestIcon:
		return v1alpha1.Icon{}, fmt.Errorf("it is larger than %d KiB", LargestIcon>>10)
	case svg.Is(bytes.TrimPrefix(content, []byte("\uFEFF"))):
		mediaType = "image/svg+xml"
	case !strings.HasPrefix(mediaType, "image/"):
		return v1alpha1.Icon{}, errors.New("it is not an image such as PNG, JPEG, GIF or SVG")
	}
	return v1alpha1.Icon{Data: base64.StdEncoding.EncodeToString(content), MediaType: mediaType}, nil
}

// spec returns the CatalogSource's spec, given the image, which is blank if it
// is out of reach, and whether the namespace enforces restricted Pod Security.
func (r AddCatalogRequest) spec(image *catalog.Image, restricted bool) v1alpha1.CatalogSourceSpec {
	spec := v1alpha1.CatalogSourceSpec{
		SourceType: v1alpha1.SourceTypeGrpc, Image: r.Image, Secrets: r.PullSecrets, Description: r.Description, Icon: r.Icon,
		DisplayName: cmp.Or(r.DisplayName, image.DisplayName()), Publisher: cmp.Or(r.Publisher, image.Publisher()),
	}
	if r.Priority != nil {
		spec.Priority = *r.Priority
	}
	if r.PollInterval > 0 {
		spec.UpdateStrategy = &v1alpha1.UpdateStrategy{RegistryPoll: &v1alpha1.RegistryPoll{RawInterval: r.PollInterval.String()}}
	}
	pod := v1alpha1.GrpcPodConfig{SecurityContextConfig: r.SecurityContext}
	// Only old SQLite indexes need to run as root.
	if r.SecurityContext == "" && (restricted || image.IsFileBased()) {
		pod.SecurityContextConfig = v1alpha1.Restricted
	}
	if image.IsFileBased() && !image.HasServer() {
		pod.ExtractContent = &v1alpha1.ExtractContentConfig{CatalogDir: image.Dir()}
	}
	if pod.SecurityContextConfig != "" {
		spec.GrpcPodConfig = &pod
	}
	return spec
}

// differences lists where an existing catalog departs from what was asked for in so many words.
func (r AddCatalogRequest) differences(existing v1alpha1.CatalogSourceSpec) []string {
	var lines []string
	differ := func(differs bool, format string, args ...any) {
		if differs {
			lines = append(lines, fmt.Sprintf(format, args...))
		}
	}
	security := cmp.Or(existing.GrpcPodConfig, &v1alpha1.GrpcPodConfig{}).SecurityContextConfig
	interval, _ := time.ParseDuration(pollInterval(existing))
	differ(r.Image != existing.Image, "its image is %q", existing.Image)
	differ(r.DisplayName != "" && r.DisplayName != existing.DisplayName, "its display name is %q", existing.DisplayName)
	differ(r.Publisher != "" && r.Publisher != existing.Publisher, "its publisher is %q", existing.Publisher)
	differ(r.Description != "" && r.Description != existing.Description, "its description is %q", existing.Description)
	differ(r.Icon.Data != "" && r.Icon != existing.Icon, "it has another icon")
	differ(r.Priority != nil && *r.Priority != existing.Priority, "its priority is %d", existing.Priority)
	differ(r.PollInterval > 0 && r.PollInterval != interval, "its poll interval is %q", pollInterval(existing))
	differ(len(r.PullSecrets) > 0 && !slices.Equal(r.PullSecrets, existing.Secrets), "its pull secrets are %q", existing.Secrets)
	differ(r.SecurityContext != "" && r.SecurityContext != security, "its security context is %q", security)
	return lines
}
