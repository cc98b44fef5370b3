package diagnose

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"slices"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"

	"github.com/kubectl-operator/kubectl-operator/internal/advice"
	"github.com/kubectl-operator/kubectl-operator/internal/kube"
)

const (
	fileFormat = "kubectl-operator-snapshot"
	// fileVersion rises only when an older plugin would misread a file. Every earlier version stays readable.
	fileVersion = 1
)

type fileHeader struct {
	Format  string `json:"format"`
	Version int    `json:"version"`
}

// Encode returns a snapshot as a file.
func Encode(snapshot *Snapshot) ([]byte, error) {
	text, err := json.MarshalIndent(struct {
		fileHeader
		*Snapshot
	}{fileHeader{fileFormat, fileVersion}, snapshot}, "", " ")
	return append(text, '\n'), err
}

// Decode reads what Encode wrote, in this release or an earlier one.
func Decode(text []byte) (*Snapshot, error) {
	var header fileHeader
	switch err := json.Unmarshal(text, &header); {
	case err != nil && bytes.Contains(text, []byte(fileFormat)):
		return nil, damaged(err)
	case header.Format != fileFormat:
		return nil, advice.Errorf("it is not a snapshot").Try("Save one.", advice.Plugin("debug", "--save", "snapshot.json"))
	case header.Version > fileVersion:
		return nil, advice.Errorf("it has format version %d, and this plugin reads up to version %d", header.Version, fileVersion).Try("Upgrade the plugin.")
	case header.Version < 1:
		return nil, damaged(errors.New("it has no format version"))
	}
	if err := cmp.Or(kube.CheckNesting(text), kube.CheckQuantities(text)); err != nil {
		return nil, damaged(err)
	}
	snapshot := &Snapshot{}
	if err := cmp.Or(json.Unmarshal(text, snapshot), snapshot.validate()); err != nil {
		return nil, damaged(err)
	}
	return snapshot, nil
}

func damaged(cause error) error {
	return advice.Errorf("the snapshot is damaged: %w", cause).Try("Save it again, and copy it whole.")
}

// validate checks what the API server guarantees of live objects, and the rules rely on.
func (s *Snapshot) validate() error {
	switch {
	case s.Taken.IsZero():
		return errors.New("it does not say when it was taken")
	case hasNull(s.Subscriptions) || hasNull(s.InstallPlans) || hasNull(s.CSVs) || hasNull(s.Groups) || hasNull(s.OtherGroups) ||
		hasNull(s.Conditions) || hasNull(s.UnpackJobs) || hasNull(s.Deployments) || hasNull(s.OLM.Deployments) ||
		hasNull(slices.Concat(s.Pods, s.CatalogPods, s.UnpackPods, s.OLM.Pods)) || hasNull(s.TerminatingNamespaces) || hasNull(s.TerminatingCRDs) ||
		(s.V1 != nil && (hasNull(s.V1.Extensions) || hasNull(s.V1.Catalogs))):
		return errors.New("a list of objects holds null")
	case slices.ContainsFunc(s.Subscriptions, func(sub *v1alpha1.Subscription) bool { return sub.Spec == nil }):
		return errors.New("a Subscription has no spec")
	}
	for _, plan := range s.InstallPlans {
		for _, step := range plan.Status.Plan {
			// A step may hold a whole CSV, as text.
			if step != nil {
				if err := kube.CheckQuantities([]byte(step.Resource.Manifest)); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

func hasNull[T any](objects []*T) bool { return slices.Contains(objects, nil) }
