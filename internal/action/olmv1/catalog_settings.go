package olmv1

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	ocv1 "github.com/operator-framework/operator-controller/api/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/kubectl-operator/kubectl-operator/internal/advice"
	"github.com/kubectl-operator/kubectl-operator/internal/catalog"
	"github.com/kubectl-operator/kubectl-operator/internal/olm"
)

// CatalogRequest says what a ClusterCatalog should be like. What is nil or empty was omitted.
type CatalogRequest struct {
	Name, Image string
	Priority    *int32
	Available   *bool
	// PollMinutes turns polling off when it is zero.
	PollMinutes *int
	// Labels are added, or removed if their value is empty.
	Labels map[string]string
	// ResetOmitted makes an update restore the defaults of all that was omitted, but for the image.
	ResetOmitted bool
	Wait         bool
}

// ValidateCatalogName rejects a name that catalogd could not put in its label.
func ValidateCatalogName(name string) error {
	if len(validation.IsDNS1123Subdomain(name))+len(validation.IsValidLabelValue(name)) > 0 {
		return fmt.Errorf("%q cannot name a catalog: use up to 63 lower-case letters, digits, inner dashes and dots", name)
	}
	return nil
}

// ParseCatalogImage checks a reference by OLM v1's rules, which assume neither a registry nor a tag.
func ParseCatalogImage(text string) (string, error) {
	image, err := catalog.ParseImage(text)
	if err != nil {
		return "", err
	}
	registry, repository, hasPath := strings.Cut(image, "/")
	switch {
	case !hasPath || (!strings.ContainsAny(registry, ".:") && registry != "localhost"):
		return "", fmt.Errorf("image %q needs its registry in front, such as docker.io/", text)
	case !strings.Contains(repository, ":"):
		return "", fmt.Errorf("image %q needs a tag or a digest, such as :latest", text)
	default:
		return image, nil
	}
}

// catalogSettings are the parts of a ClusterCatalog that a request can set. Their zero values are the defaults.
type catalogSettings struct {
	image       string
	priority    int32
	disabled    bool
	pollMinutes int
	labels      map[string]string
}

func catalogSettingsOf(c *ocv1.ClusterCatalog) catalogSettings {
	settings := catalogSettings{priority: c.Spec.Priority, disabled: !olm.IsEnabled(c), labels: c.Labels}
	if source := c.Spec.Source.Image; source != nil {
		settings.image = source.Ref
		if source.PollIntervalMinutes != nil {
			settings.pollMinutes = *source.PollIntervalMinutes
		}
	}
	return settings
}

// over returns what the request makes of a catalog's settings.
func (r CatalogRequest) over(before catalogSettings) (catalogSettings, error) {
	after := before
	if r.ResetOmitted {
		after = catalogSettings{image: before.image}
	}
	if r.Image != "" {
		after.image = r.Image
	}
	if r.Priority != nil {
		after.priority = *r.Priority
	}
	if r.Available != nil {
		after.disabled = !*r.Available
	}
	if r.PollMinutes != nil {
		after.pollMinutes = *r.PollMinutes
	}
	if after.pollMinutes > 0 && strings.Contains(after.image, "@") {
		return after, advice.Errorf("OLM v1 does not poll an image that is pinned by its digest").
			Try("Name the image by a tag, or pass --source-poll-interval-minutes=0.")
	}
	if name, given := r.Labels[ocv1.MetadataNameLabel]; given && name != r.Name {
		return after, fmt.Errorf("label %s always holds the catalog's name", ocv1.MetadataNameLabel)
	}

	kept := maps.Clone(before.labels)
	maps.DeleteFunc(kept, func(key, _ string) bool { return r.ResetOmitted && key != ocv1.MetadataNameLabel })
	after.labels = relabelled(kept, r.Labels)
	return after, nil
}

func (r CatalogRequest) setsSpec() bool {
	return r.Image != "" || r.Priority != nil || r.Available != nil || r.PollMinutes != nil || r.ResetOmitted
}

// changesTo describes each difference from other settings.
func (s catalogSettings) changesTo(next catalogSettings) []string {
	var lines []string
	differ := func(field, from, to string) {
		if from != to {
			lines = append(lines, fmt.Sprintf("%s %s -> %s", field, from, to))
		}
	}
	differ("image", s.image, next.image)
	differ("priority", fmt.Sprint(s.priority), fmt.Sprint(next.priority))
	differ("available", fmt.Sprint(!s.disabled), fmt.Sprint(!next.disabled))
	differ("poll interval", fmt.Sprintf("%dm", s.pollMinutes), fmt.Sprintf("%dm", next.pollMinutes))
	keys := slices.AppendSeq(slices.Collect(maps.Keys(s.labels)), maps.Keys(next.labels))
	slices.Sort(keys)
	for _, key := range slices.Compact(keys) {
		differ("label "+key, s.label(key), next.label(key))
	}
	return lines
}

func (s catalogSettings) label(key string) string {
	if value, ok := s.labels[key]; ok {
		return fmt.Sprintf("%q", value)
	}
	return "none"
}

// onto returns a copy of an object with the settings. It is untyped, so that fields of other API releases survive.
func (s catalogSettings) onto(original *unstructured.Unstructured) (*unstructured.Unstructured, error) {
	object, mode := original.DeepCopy(), ocv1.AvailabilityModeAvailable
	if s.disabled {
		mode = ocv1.AvailabilityModeUnavailable
	}
	if object.SetLabels(s.labels); len(s.labels) == 0 {
		object.SetLabels(nil)
	}
	for path, value := range map[string]any{
		"spec.priority": int64(s.priority), "spec.availabilityMode": string(mode), "spec.source.type": string(ocv1.SourceTypeImage),
		"spec.source.image.ref": s.image, "spec.source.image.pollIntervalMinutes": int64(s.pollMinutes),
	} {
		if err := unstructured.SetNestedField(object.Object, value, strings.Split(path, ".")...); err != nil {
			return nil, err
		}
	}
	if s.pollMinutes == 0 {
		unstructured.RemoveNestedField(object.Object, "spec", "source", "image", "pollIntervalMinutes")
	}
	return object, nil
}
